"""The terms of the normal form: sums of products of powers of atoms.

Every measure has a density against one implicit base measure per space, so a term is a function of its free
variables. Arithmetic is total: a power of zero is zero, whatever the exponent. Hence a/a is a⁰, the indicator of
a ≠ 0, and it stays in the product until `support` shows that it is 1. No step can divide by zero unnoticed.
"""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from itertools import count
from time import process_time
from typing import Any, NamedTuple


class Kind:
    # Points. A sort is None for a single point, or ("tuple", sorts), ("sample", size, sort) or ("index", size).
    VARIABLE = "variable"  # label: (name, sort)
    VALUE = "value"  # a number used as a point: body
    TUPLE = "tuple"  # parts
    COORDINATE = "coordinate"  # parts: sample, index; label: the path into a coordinate that is a tuple
    # Numbers. A variable or a coordinate may be one too.
    SYMBOL = "symbol"  # label: a Leaf
    PRIME = "prime"  # label: an integer above 1, under a root or a logarithm
    FUNCTION = "function"  # label: a Leaf; parts: arguments
    DENSITY = "density"  # label: a Leaf; parts: the point, then the parameters
    DELTA = "delta"  # the density of a point mass; parts: two points
    KRONECKER = "kronecker"  # parts: two indices of one sample
    SUM = "sum"  # body: an irreducible sum
    ABS = "abs"  # parts: one atom
    LOG = "log"  # log |a|, and 0 where a is; parts: one atom
    EXP = "exp"  # body: one product
    INTEGRAL = "integral"  # parts: bound variables; body: one connected product
    PRODUCT = "product"  # parts: a bound index; body: one atom
    TABLE = "table"  # a sample known at some indices; parts: index, point, index, point, ...


type Rational = int | Fraction
type Monomial = tuple[tuple[Atom, Rational], ...]
type Term = tuple[Rational, Monomial]
type Poly = dict[Monomial, Rational]
ONE: Poly = {(): 1}
NOTHING: frozenset[Atom] = frozenset()


class Unsupported(Exception):
    """The core cannot read this soundly, so the statement stays undecided."""


class OutOfTime(Exception):
    """The time allowed for a proof is spent."""


class Leaf(NamedTuple):
    """What is declared of a symbol, a function or a density."""

    name: Hashable
    sign: int = 0  # 1 if never negative, -1 if never positive
    nonzero: bool = False
    unit_mass: bool = False
    partials: tuple[int, ...] = ()  # the arguments in which a function has been differentiated


class Atom(int):
    """An indivisible factor. Equal atoms are one object, and its number orders it within products."""

    kind: str
    label: Any
    parts: tuple[Atom, ...]
    body: tuple[tuple[Monomial, Rational], ...]
    free: frozenset[Atom]  # variables and symbols
    variables: frozenset[Atom]
    points: frozenset[Atom]  # the free points at which something in it is read
    height: int  # above that of every bound variable in it
    tag: int  # kind and label
    shape: int  # the same for atoms that differ in their points alone


class Rule(NamedTuple):
    """For all `variables`: where the premises are non-zero, so are the conclusions."""

    variables: frozenset[Atom]
    premises: frozenset[Atom]
    conclusions: frozenset[Atom]


class Bound(NamedTuple):
    """For all `variables`: where the premises are non-zero, `gap` is non-negative, or positive if `strict`."""

    variables: frozenset[Atom]
    premises: frozenset[Atom]
    gap: Poly
    strict: bool


class World:
    """The atoms and the hypotheses of one proof."""

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline
        self.rules: list[Rule] = []
        self.bounds: list[Bound] = []
        self.values: dict[Atom, Poly] = {}
        self.memo: dict[Hashable, Any] = {}
        self.substituted: dict[Hashable, Term] = {}
        self.failed: set[Hashable] = set()  # questions of sign or support with no answer
        self.open: dict[Any, None] = {}  # those being asked
        self.doubtful: set[Any] = set()  # those that failed while another was open
        self.effort = 0  # questions asked for the outermost open one
        self.everywhere = Where(self, frozenset())
        self._atoms: dict[Hashable, Atom] = {}
        self._tags: dict[Hashable, int] = {}
        self._serial = count()

    def tick(self) -> None:
        if process_time() > self.deadline:
            raise OutOfTime

    def assume(self, hypothesis: Rule | Bound) -> None:
        known: list[Any] = self.rules if isinstance(hypothesis, Rule) else self.bounds
        if hypothesis not in known:
            known.append(hypothesis)
            self.failed.clear()

    def fresh(self, sort: Any = None) -> Atom:
        return self.atom(Kind.VARIABLE, (next(self._serial), sort))

    def unique(self) -> int:
        return next(self._serial)

    def all_of(self, kind: str) -> list[Atom]:
        return [atom for atom in self._atoms.values() if atom.kind == kind]

    def atom(self, kind: str, label: Any = None, parts: tuple[Atom, ...] = (), body: Poly | None = None) -> Atom:
        terms = tuple(sorted(body.items())) if body else ()
        key = (kind, label, parts, terms)
        atom = self._atoms.get(key)
        if atom is None:
            atom = self._atoms[key] = Atom(len(self._atoms) + 1)
            atom.kind, atom.label, atom.parts, atom.body = key
            atom.tag = self._tags.setdefault((kind, label[1] if kind == Kind.VARIABLE else label), len(self._tags))
            _describe(atom)
        return atom


def _describe(atom: Atom) -> None:
    kind, free, variables, points, height = atom.kind, NOTHING, NOTHING, NOTHING, 0
    for child in [*atom.parts, *[factor for monomial, _ in atom.body for factor, _ in monomial]]:
        free, variables, points = free | child.free, variables | child.variables, points | child.points
        height = max(height, child.height)
    if kind in (Kind.VARIABLE, Kind.SYMBOL):
        free = frozenset((atom,))
        variables = free if kind == Kind.VARIABLE else NOTHING
    elif kind in (Kind.INTEGRAL, Kind.PRODUCT):
        free, variables = free.difference(atom.parts), variables.difference(atom.parts)
        points = frozenset([point for point in points if point.free.isdisjoint(atom.parts)])
    if kind in (Kind.VARIABLE, Kind.VALUE, Kind.COORDINATE, Kind.TUPLE):
        points, atom.shape = points if kind == Kind.TUPLE else points | {atom}, 0
    else:
        terms = [hash((abs(c), sum([hash((a.shape, e)) for a, e in monomial]))) for monomial, c in atom.body]
        atom.shape = hash((atom.tag, sum(terms), *[part.shape for part in atom.parts]))
    atom.free, atom.variables, atom.points, atom.height = free, variables, points, height


class Where(NamedTuple):
    """The places at which a result is claimed: those where every atom in `facts` is non-zero."""

    world: World
    facts: frozenset[Atom]

    def given(self, atoms: Iterable[Atom]) -> Where:
        return Where(self.world, self.facts.union([atom for atom in atoms if atom.kind != Kind.EXP]))


def atoms_of(monomial: Monomial) -> list[Atom]:
    return [atom for atom, _ in monomial]


def leaves(point: Atom) -> list[Atom]:
    return [leaf for part in point.parts for leaf in leaves(part)] if point.kind == Kind.TUPLE else [point]


def single(atom: Atom, exponent: Rational = 1) -> Poly:
    return {((atom, exponent),): 1}


def constant(value: Rational) -> Poly:
    return {(): value} if value else {}


def as_constant(poly: Poly) -> Rational | None:
    return poly.get((), 0) if len(poly) == (() in poly) else None


def as_poly(term: Term) -> Poly:
    return {term[1]: term[0]} if term[0] else {}


def whole(number: Rational) -> Rational:
    """An int where possible: fractions are slow to add and to hash."""
    return number.numerator if number.denominator == 1 else number


def is_natural(exponent: Rational) -> bool:
    return exponent.denominator == 1 and exponent > 0


def merge(first: Monomial, second: Monomial) -> Monomial:
    if not first or not second:
        return first or second
    exponents = dict(first)
    for atom, exponent in second:
        exponents[atom] = whole(exponents[atom] + exponent) if atom in exponents else exponent
    return tuple(sorted([item for item in exponents.items() if item[1] or item[0].kind not in (Kind.EXP, Kind.PRIME)]))


def raised(monomial: Monomial, exponent: Rational) -> Monomial:
    if exponent == 1:
        return monomial
    return tuple((a, whole(e * exponent)) for a, e in monomial if exponent or a.kind not in (Kind.EXP, Kind.PRIME))


def without(monomial: Monomial, *atoms: Atom) -> Monomial:
    return tuple(item for item in monomial if item[0] not in atoms)


def lowered(monomial: Monomial, atom: Atom) -> Monomial:
    """With one power of `atom` fewer, and no indicator left in its place."""
    return without(monomial, atom) if (atom, 1) in monomial else merge(monomial, ((atom, -1),))


def accumulate(total: Poly, poly: Poly, scale: Rational = 1, factor: Monomial = ()) -> Poly:
    """Add scale · factor · poly to `total`, in place."""
    for monomial, coefficient in poly.items():
        monomial = merge(monomial, factor)
        value = total.get(monomial, 0) + scale * coefficient
        if value:
            total[monomial] = whole(value)
        else:
            total.pop(monomial, None)
    return total


def scaled(poly: Poly, scale: Rational = 1, factor: Monomial = ()) -> Poly:
    return accumulate({}, poly, scale, factor)


def minus(first: Poly, second: Poly) -> Poly:
    return accumulate(dict(first), second, -1)


def times(first: Poly, second: Poly) -> Poly:
    if len(first) * len(second) > 200_000:
        raise Unsupported("the expanded product has too many terms")
    total: Poly = {}
    for monomial, coefficient in second.items():
        accumulate(total, first, coefficient, monomial)
    return total
