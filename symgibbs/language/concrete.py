"""Measures, kernels and functions given by tables.

A float is read as the decimal that it prints as. Masses are never rescaled, but for floats that miss 1 by rounding
alone where a probability measure is needed.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from math import lcm
from typing import Any

from sympy import Add, And, Atom, Basic, Eq, Expr, Float, Piecewise, Rational, S, Tuple

from symgibbs.errors import InvalidInput
from symgibbs.language.binding import Node, Over, leaves
from symgibbs.language.measures import KernelExpr
from symgibbs.language.printable import term
from symgibbs.language.spaces import REALS, Coordinate, SpaceExpr, space_of
from symgibbs.language.terms import MeasureExpr, as_number

LONG_TABLE = 16
"""A longer list of numbers is packed into one atom."""

ROUNDING = 1e-12
"""How far from 1 a sum of doubles may be. Single precision is allowed `SINGLE_ROUNDING`."""
SINGLE_ROUNDING = 1e-6


def decimal_ratio(number: Any) -> tuple[int, int]:
    """The numerator and denominator of a rational number, or of the decimal that a float prints as."""
    if type(number) is float:
        return Decimal(repr(number)).as_integer_ratio()
    if isinstance(number, Rational):
        return number.p, number.q
    if isinstance(number, Float):
        number = float(number) if number._prec == 53 and Float(float(number)) == number else Decimal(str(number))
    return (Decimal(repr(float(number))) if isinstance(number, float) else number).as_integer_ratio()


class Rationals(Atom):
    """Many rationals, in lowest terms, as one leaf of an expression, so that sympy never walks through them."""

    numerators: tuple[int, ...]
    denominators: tuple[int, ...]
    tolerance: float
    """How far rounding may have moved their sum, if they were floats."""

    def __new__(cls, numerators: Iterable[int], denominators: Iterable[int], tolerance: float = 0) -> Rationals:
        packed = Atom.__new__(cls)
        packed.numerators, packed.denominators, packed.tolerance = tuple(numerators), tuple(denominators), tolerance
        return packed

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self._hashable_content()

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.numerators, self.denominators, self.tolerance

    def sort_key(self, order: Any = None) -> tuple[Any, ...]:
        return self.class_key(), (1, (str(self._hashable_content()),)), S.One.sort_key(), S.One

    def __len__(self) -> int:
        return len(self.numerators)

    def __iter__(self) -> Iterator[Rational]:
        return map(Rational, self.numerators, self.denominators)

    def _sympystr(self, printer: Any) -> str:
        return printer._print(list(self))

    _sympyrepr = _latex = _sympystr


def _rationals(entries: Sequence[Any]) -> Rationals | None:
    """None unless every entry is a finite rational or float."""
    kinds: set[Any] = set(map(type, entries))
    tolerance = max(map(_tolerance, entries)) if Float in kinds else ROUNDING * any(issubclass(k, float) for k in kinds)
    try:
        ratios = map(kinds.pop().as_integer_ratio if kinds in ({int}, {Fraction}) else decimal_ratio, entries)
        numerators, denominators = zip(*ratios, strict=True)
    except AttributeError, ValueError, OverflowError:  # a symbol, a tuple, a NaN or an infinity
        return None
    return Rationals(numerators, denominators, tolerance)


def _tolerance(entry: Any) -> float:
    return (
        0
        if not isinstance(entry, float | Float)
        else ROUNDING
        if getattr(entry, "_prec", 53) >= 53
        else SINGLE_ROUNDING
    )


def _packed(entries: Sequence[Any]) -> Basic:
    """The entries as a Tuple, or as one atom if they are many numbers."""
    return (len(entries) > LONG_TABLE and _rationals(entries)) or Tuple(*map(term, entries))


@lru_cache(maxsize=16)
def _first_points(count: int) -> Basic:
    return _packed(range(count))


def _as_list(table: Any, owner: str) -> list[Any]:
    """A list, an array or a matrix as (nested) lists."""
    if str(getattr(table, "dtype", "")) == "float32":
        return _from_single_precision(table)
    if hasattr(table, "tolist"):
        table = table.tolist()
    if isinstance(table, str | bytes | set | frozenset) or not isinstance(table, Iterable):
        raise InvalidInput(f"{owner} needs a list, an array or a dict, but got {table!r}")
    return list(table)


def _from_single_precision(array: Any) -> list[Any]:
    return [_from_single_precision(row) if row.ndim else Float(str(row), 9) for row in array]


def _is_list(entry: Any) -> bool:
    return isinstance(entry, list | tuple | Tuple) or getattr(entry, "ndim", 0) > 0


def indexed(table: Any, owner: str) -> dict[Any, Any] | list[Any]:
    """A vector as a list; an array of more dimensions as a dict from tuples of indices."""
    if isinstance(table, Mapping):
        return dict(table)
    if getattr(table, "is_Matrix", False) and 1 in table.shape:
        return list(table)
    entries = _as_list(table, owner)
    if not entries or not _is_list(entries[0]):
        return entries
    cells: dict[Any, Any] = {}
    for i, row in enumerate(indexed(entry, owner) for entry in entries):
        cells |= (
            {(i, *k): v for k, v in row.items()} if isinstance(row, dict) else {(i, j): v for j, v in enumerate(row)}
        )
    return cells


class Finite(MeasureExpr):
    """Given masses: `Finite([p0, p1, ...])` on 0, 1, ..., `Finite({point: mass})`, or a matrix of masses on pairs."""

    balls: Any = None
    """The evaluator's copy of a packed table, kept since sympy evaluates each term of a sum by a call of its own."""

    def __new__(cls, masses: Any, points: Any = None) -> Finite:
        if not isinstance(masses, Rationals):
            masses = indexed(masses, "Finite")
            if isinstance(masses, dict):
                masses, points = list(masses.values()), list(masses)
            masses = _packed(masses)
            _check_masses(masses)
        if not isinstance(points, Rationals):
            points = _first_points(len(masses)) if points is None else _packed(_as_list(points, "Finite"))
        if len(points) != len(masses):
            raise InvalidInput(f"Finite has {len(masses)} masses for {len(points)} points; give one for each")
        return Basic.__new__(cls, masses, points)

    @cached_property
    def free(self) -> frozenset[Basic]:
        return frozenset().union(*(part.free_symbols for part in self.args if not isinstance(part, Rationals)))

    @property
    def masses(self) -> dict[Basic, Expr]:
        masses: dict[Basic, Expr] = {}
        for point, mass in zip(self.args[1], self.args[0], strict=True):
            masses[point] = masses[point] + mass if point in masses else mass
        return masses

    @cached_property
    def space(self) -> SpaceExpr:
        return REALS if isinstance(self.args[1], Rationals) else space_of(self.args[1][0]) or REALS


def _check_masses(masses: Any) -> None:
    if not len(masses):
        raise InvalidInput("Finite needs at least one mass")
    if isinstance(masses, Rationals) and min(masses.numerators) >= 0:
        return
    for position, mass in enumerate(map(as_number, masses)):
        if mass.is_extended_negative if not mass.is_Rational else mass.p < 0:
            raise InvalidInput(f"Finite has the negative mass {mass} at position {position}; masses must be 0 or more")
        if not mass.is_Rational and (mass is S.NaN or mass.is_infinite or mass.is_extended_real is False):
            raise InvalidInput(f"Finite has the mass {mass} at position {position}; masses must be finite and real")


def as_probability(measure: MeasureExpr, user: str) -> MeasureExpr:
    """Refuse a table of numbers that does not sum to 1, unless it is floats that miss by rounding: rescale those."""
    if not isinstance(measure, Finite):
        return measure
    masses, points = measure.args
    table = masses if isinstance(masses, Rationals) else _rationals(masses) or _rationals([Add(*masses)])
    if table is None:
        return measure
    common = lcm(*set(table.denominators))
    weights = [p * (common // q) for p, q in zip(table.numerators, table.denominators, strict=True)]
    total = sum(weights)
    if total != common and abs(total - common) > common * Fraction(table.tolerance):
        shown = Float(Rational(total, common)) if table.tolerance else Rational(total, common)
        raise InvalidInput(f"{user} needs a probability measure, but its masses sum to {shown}; make them sum to 1")
    if not table.tolerance or len(table) != len(masses):
        return measure
    return Finite([Fraction(weight, total) for weight in weights], points)


def probability_binder(over: Over, user: str) -> Over:
    measure = as_probability(over.measure, user)
    return over if measure is over.measure else Over(over.variable, measure)


class Channel(KernelExpr):
    """A kernel given by rows: row k is the law of the output for the input k. `Channel({input: row})` names inputs."""

    def __new__(cls, rows: Any, inputs: Any = None) -> Channel:
        if isinstance(rows, Mapping):
            rows, inputs = list(rows.values()), list(rows)
        rows = _as_list(rows, "Channel")
        if not isinstance(inputs, Rationals):
            inputs = _packed(range(len(rows)) if inputs is None else _as_list(inputs, "Channel"))
        if not rows or len(inputs) != len(rows):
            raise InvalidInput(
                f"Channel has {len(rows)} rows for {len(inputs)} inputs; give at least one, one for each"
            )
        if len({len(row) for row in rows if isinstance(row, list | tuple)}) > 1:
            raise InvalidInput("the rows of Channel have different lengths; write 0 for an output that cannot occur")
        laws = Tuple(*(_as_row(row, position) for position, row in enumerate(rows)))
        channel = Basic.__new__(cls, laws, inputs)
        channel.source, channel.target = space_of(next(iter(inputs))) or REALS, laws[0].space
        return channel

    @property
    def rows(self) -> dict[Basic, MeasureExpr]:
        return dict(zip(self.args[1], self.args[0], strict=True))


def _as_row(row: Any, position: int) -> MeasureExpr:
    try:
        law = row if isinstance(row, MeasureExpr) else Finite(row)
    except InvalidInput as error:
        raise InvalidInput(f"row {position} of Channel: {error}") from None
    return as_probability(law, f"row {position} of Channel")


class Table(Node, Basic):
    """A function given by its values: `Table([v0, v1, ...])`, a matrix, or `Table({(x, y): value}, default=0)`.

    With no default it is an error to read it anywhere else.
    """

    def __new__(cls, entries: Any, default: Any = S.NaN) -> Table:
        entries = dict(entries) if isinstance(entries, Tuple) else indexed(entries, "Table")
        pairs = entries.items() if isinstance(entries, dict) else enumerate(entries)
        cells = (Tuple(Tuple(*leaves(term(key))), as_number(value)) for key, value in pairs)
        return Basic.__new__(cls, Tuple(*cells), as_number(default))

    @cached_property
    def entries(self) -> dict[Tuple, Expr]:
        """The values, by flat tuples of arguments."""
        return dict(self.args[0].args)

    @property
    def default(self) -> Expr | None:
        return None if self.args[1] is S.NaN else self.args[1]

    def __call__(self, *arguments: Any) -> Expr:
        flat = [part for argument in arguments for part in _coordinates(term(argument))]
        cases = [(value, And(*map(Eq, flat, key))) for key, value in self.entries.items() if len(key) == len(flat)]
        value = Piecewise(*cases, (self.args[1], True))
        if value is S.NaN:
            raise InvalidInput(f"the table has no value at {', '.join(map(str, arguments))}; add one, or a default")
        return value

    def _sympystr(self, printer: Any) -> str:
        entries = {key[0] if len(key) == 1 else key: value for key, value in self.entries.items()}
        return f"Table({printer._print(entries)}{'' if self.default is None else f', default={self.default}'})"


def _coordinates(point: Basic) -> list[Basic]:
    size = len(point) if isinstance(point, Tuple) else len((space_of(point) or REALS).factors)
    return [leaf for k in range(size) for leaf in _coordinates(Coordinate(point, k + 1))] if size else [point]
