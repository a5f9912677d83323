"""Standard Borel spaces and their points.

`X * Y` holds pairs, so `X * Y * Z` is `(X * Y) * Z`. `Z ** n` holds samples of size n. Concrete measures and real
expressions live on `REALS`, which fits any space that is not a product.
"""

from typing import Any

from sympy import Basic, Expr, Integer, Symbol, Tuple
from sympy.core.symbol import Str

from symgibbs.errors import InvalidInput, SpaceMismatch
from symgibbs.language.printable import Printable, label, term


class SpaceExpr(Printable, Basic):
    @property
    def factors(self) -> tuple[SpaceExpr, ...]:
        """The spaces of a point's coordinates, when their number is known."""
        return ()

    @property
    def is_finite_set(self) -> bool:
        return all(isinstance(space, FiniteSpace) for space in self.atoms(Space))

    def point(self, name: str) -> Point:
        return Point(name, self)

    def __mul__(self, other: SpaceExpr) -> ProductSpace:
        return ProductSpace(self, other)

    def __pow__(self, size: Any) -> SampleSpace:
        return SampleSpace(self, size)


class Space(SpaceExpr):
    """Any standard Borel space."""

    def __new__(cls, name: str | Str) -> Space:
        return Basic.__new__(cls, label(name, cls.__name__))

    @property
    def name(self) -> str:
        return self.args[0].name


class FiniteSpace(Space):
    """Any finite alphabet."""


class RealLine(Space):
    """The space of concrete measures and of real expressions."""


REALS = RealLine("R")


class ProductSpace(SpaceExpr):
    def __new__(cls, first: SpaceExpr, second: SpaceExpr) -> ProductSpace:
        return Basic.__new__(cls, as_space(first), as_space(second))

    @property
    def factors(self) -> tuple[SpaceExpr, ...]:
        return self.args


class SampleSpace(SpaceExpr):
    def __new__(cls, base: SpaceExpr, size: Any) -> SampleSpace:
        return Basic.__new__(cls, as_space(base), sample_size(size))

    @property
    def base(self) -> SpaceExpr:
        return self.args[0]

    @property
    def size(self) -> Expr:
        return self.args[1]

    @property
    def factors(self) -> tuple[SpaceExpr, ...]:
        return (self.base,) * int(self.size) if self.size.is_Integer else ()


class Point(Symbol):
    """A symbol that ranges over a space."""

    _iterable = False
    __iter__ = None  # z[i] must not make a point look like a sequence
    space: SpaceExpr

    def __new__(cls, name: str, space: SpaceExpr) -> Point:
        point = Symbol.__xnew__(cls, label(name, "a point").name)
        point.space = as_space(space)
        return point

    def __getnewargs_ex__(self) -> tuple[tuple[str, SpaceExpr], dict[str, Any]]:
        return (self.name, self.space), {}

    def _hashable_content(self) -> tuple[str, SpaceExpr]:
        return (self.name, self.space)

    def _sympyrepr(self, printer: Any) -> str:
        return f"Point({self.name!r}, {printer._print(self.space)})"

    def _eval_subs(self, old: Basic, new: Basic) -> Point | None:
        return Point(self.name, self.space._subs(old, new)) if self.space.has(old) else None

    def __getitem__(self, index: Any) -> Expr:
        return Coordinate(self, index)


class Coordinate(Printable, Expr):
    """`z[i]`: coordinate i of a sample or a pair, from 1."""

    is_commutative = True
    _iterable = False
    __iter__ = None

    def __new__(cls, point: Any, index: Any) -> Expr:
        point, index = term(point), term(index)
        if not isinstance(index, Expr) or index.is_integer is False or index.is_positive is False:
            raise InvalidInput(f"{point}[{index}]: coordinates are numbered 1, 2, ...")
        space = space_of(point)
        if space is not None:
            coordinate_space(space, index)
        if isinstance(point, Tuple) and index.is_Integer:
            return point[int(index) - 1]
        return Expr.__new__(cls, point, index)

    @property
    def point(self) -> Basic:
        return self.args[0]

    @property
    def index(self) -> Expr:
        return self.args[1]

    def __getitem__(self, index: Any) -> Expr:
        return Coordinate(self, index)


def as_space(space: Any) -> SpaceExpr:
    """A space; a tuple of spaces stands for their product."""
    if isinstance(space, tuple | list) and space:
        return as_space(space[-1]) if len(space) == 1 else ProductSpace(as_space(space[:-1]), space[-1])
    if not isinstance(space, SpaceExpr):
        raise InvalidInput(f"{space!r} is not a space; make one with Space('Y')")
    return space


def sample_size(size: Any) -> Expr:
    size = term(size)
    if not (isinstance(size, Expr) and size.is_integer and size.is_positive):
        raise InvalidInput(
            f"the sample size {size} must be a positive integer, such as 3 or Symbol('n', positive=True, integer=True)"
        )
    return size


def coordinate_count(space: SpaceExpr) -> Expr:
    if isinstance(space, SampleSpace):
        return space.size
    if isinstance(space, ProductSpace):
        return Integer(2)
    raise SpaceMismatch(f"points of {space} have no coordinates; use a space such as {space}**n or X*{space}")


def coordinate_space(space: SpaceExpr, index: Expr) -> SpaceExpr:
    if (index - coordinate_count(space)).is_positive:
        raise SpaceMismatch(f"points of {space} have no coordinate {index}; the last is {coordinate_count(space)}")
    if isinstance(space, SampleSpace):
        return space.base
    if index.is_Integer:
        return space.factors[int(index) - 1]
    return common_space(*space.factors, where=f"coordinate {index} of {space}")


def space_of(point: Basic) -> SpaceExpr | None:
    """The space of a point, or None for a plain symbol, which takes any."""
    if isinstance(point, Point):
        return point.space
    if isinstance(point, Symbol):
        return None
    if isinstance(point, Coordinate):
        whole = space_of(point.point)
        return None if whole is None else coordinate_space(whole, point.index)
    if isinstance(point, Tuple):
        spaces = [space_of(part) or REALS for part in point]
        return SampleSpace(spaces[0], len(spaces)) if len(spaces) != 2 and len(set(spaces)) == 1 else as_space(spaces)
    return REALS


def _meet(first: SpaceExpr, second: SpaceExpr) -> SpaceExpr | None:
    if first == second:
        return first
    if isinstance(first, Space) and isinstance(second, Space):
        return second if first == REALS else first if second == REALS else None
    if isinstance(first, SampleSpace) and isinstance(second, SampleSpace):
        base = _meet(first.base, second.base) if first.size == second.size else None
        return None if base is None else SampleSpace(base, first.size)
    if len(first.factors) == len(second.factors) == 2:
        left, right = map(_meet, first.factors, second.factors)
        return None if left is None or right is None else ProductSpace(left, right)
    return None


def common_space(first: SpaceExpr, *others: SpaceExpr, where: object) -> SpaceExpr:
    for other in others:
        met = _meet(first, other)
        if met is None:
            raise SpaceMismatch(f"{where} mixes the spaces {first} and {other}; both must be on one space")
        first = met
    return first


def fit(point: Any, space: SpaceExpr, user: object) -> Basic:
    """`point` as a point of `space`, on which `user` lives. A flat (x, y, z) is read as ((x, y), z)."""
    point = term(point)
    if isinstance(point, Tuple):
        parts = list(point)
        if isinstance(space, ProductSpace) and len(parts) > 2:
            parts = [Tuple(*parts[:-1]), parts[-1]]
        if len(parts) == len(space.factors) > 0:
            return Tuple(*(fit(part, factor, user) for part, factor in zip(parts, space.factors, strict=True)))
        raise SpaceMismatch(f"{user} needs a point of {space}, but got the tuple {point}")
    if not isinstance(point, Expr):
        raise SpaceMismatch(f"{user} needs a point of {space}, but got {point}")
    own = space_of(point)
    if own is not None and _meet(own, space) is None:
        raise SpaceMismatch(f"{user} needs a point of {space}, but {point} is a point of {own}")
    return point
