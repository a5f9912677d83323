"""Samples of any size, symbolic ones too, read through totals Σ g(z[i]) and through a few single draws."""

from collections.abc import Callable
from itertools import pairwise
from math import inf, prod
from typing import Any

from sympy import And, Dummy, Expr, Piecewise, Sum, Symbol
from sympy.utilities.iterables import multiset_partitions

from symgibbs.language.spaces import Point
from symgibbs.numerics.closed_forms.algebra import Atom, NoClosedForm, Ratio
from symgibbs.numerics.closed_forms.cases import Split, finite
from symgibbs.numerics.closed_forms.formulas import Reader
from symgibbs.numerics.closed_forms.functions import Value
from symgibbs.numerics.closed_forms.integrals import Integrand, deeper, separate
from symgibbs.numerics.closed_forms.signs import NONNEGATIVE, POSITIVE

DRAW = Dummy("draw")
MOST_VALUES = 12
MOST_TOTALS_IN_A_PRODUCT = 8

type Integral = Callable[[Integrand], Value]
type Interval = tuple[Ratio | None, Ratio | None, bool]
"""Two ends, and whether it holds the integers from one to the other or the reals between them."""


class Reveal(Exception):
    """A coordinate is read by itself, so the sample must be drawn again with that coordinate set apart."""

    def __init__(self, sample: Sample, index: Ratio) -> None:
        self.sample, self.index = sample, index


class Sample:
    """`known` coordinates by their indices, and `unknown` many others, each among `values` or in one of `intervals`."""

    def __init__(
        self, case: Reader, size: Ratio, known: dict[Ratio, Any], law: Integral, free: Point | None = None
    ) -> None:
        self.case, self.size, self.known, self.free = case, size, known, free
        self.unknown, self.depth = size - len(known), case.depth
        self.values, self.intervals = _support(case, law)
        self.totals: dict[Expr, Atom] = {}
        """The total of each statistic, an expression in DRAW, over the unknown coordinates."""

    def coordinate(self, index: Ratio) -> Any:
        for other, point in self.known.items():
            if self.case.is_equal(index, other):
                return point
        if self.free is not None or any(variable.depth >= self.depth for variable in index.variables):
            raise NoClosedForm
        raise Reveal(self, index)

    def total(self, g: Integrand) -> Ratio:
        """Σ g(z[i]) over the whole sample."""
        total = sum((finite(g(point)) for point in self.known.values()), self.case.zero)
        if not self.unknown:
            return total
        with deeper(self.case):
            if self.intervals:
                return total + sum(
                    (self._within(each, g, len(self.intervals) == 1) for each in self.intervals), self.case.zero
                )
            draw, polynomial = self.case.variable(None, None), self.case.zero
            for value in self.values:  # on a finite set every function is a polynomial
                indicator = prod((draw.ratio - other) / (value - other) for other in self.values if other != value)
                polynomial += finite(g(value)) * indicator
            return total + self._of_statistics(polynomial, draw, True)

    def _within(self, interval: Interval, g: Integrand, is_whole: bool) -> Ratio:
        lower, upper, integers = interval
        draw = self.case.variable(lower, upper, is_integer=integers, is_open=not integers)
        try:
            summand = finite(g(draw.ratio))
        except Split as split:
            if split.variable is not draw:
                raise
            if any(variable.depth >= self.depth for variable in split.at.variables):
                raise NoClosedForm from None
            pieces = (lower, split.at - 1 if integers else split.at, integers), (split.at, upper, integers)
            return sum((self._within(piece, g, False) for piece in pieces), self.case.zero)
        ends = [(relation, end) for relation, end in ((DRAW.__ge__, lower), (DRAW.__le__, upper)) if end is not None]
        inside = is_whole or And(*(relation(self.case.expression(end)) for relation, end in ends))
        return self._of_statistics(summand, draw, inside)

    def _of_statistics(self, summand: Ratio, draw: Atom, inside: Any) -> Ratio:
        constant, statistics = separate(self.case, summand, draw)
        total = self.case.zero
        for statistic, weight in [(self.case.one, constant), *statistics.items()]:
            if any(other is not draw and other.depth >= max(self.depth, 1) for other in statistic.variables):
                raise NoClosedForm
            written = self.case.expression(statistic).xreplace({draw.head: DRAW})
            total += weight * self._total_of(written if inside is True else Piecewise((written, inside), (0, True)))
        return total

    def _total_of(self, statistic: Expr) -> Ratio:
        case = self.case
        if statistic == 1:
            return self.unknown
        if statistic not in self.totals:
            lower, upper, integers = self._range() if statistic == DRAW else (None, None, False)
            traits = {"lower": lower, "upper": upper, "is_integer": integers}
            if self.free is None:
                is_open = (
                    statistic == DRAW and bool(self.intervals) and not integers and case.holds(self.unknown, POSITIVE)
                )
                self.totals[statistic] = case.atom(Dummy(), depth=self.depth, is_open=is_open, **traits)
            else:
                self.totals[statistic] = case.atom(self._written_out(statistic), **traits)
        return self.totals[statistic].ratio

    def _written_out(self, statistic: Expr) -> Sum:
        if any(self.case.symbol(symbol).variables for symbol in statistic.free_symbols - {DRAW}) or self.free is None:
            raise NoClosedForm
        size = self.case.expression(self.size)
        taken = {symbol.name for symbol in statistic.free_symbols | size.free_symbols | {self.free}}
        index = next((Symbol(name) for name in "ijk" if name not in taken), Dummy("i"))
        return Sum(statistic.xreplace({DRAW: self.free[index]}), (index, 1, size))

    def _range(self) -> Interval:
        """Of the plain sum of the unknown coordinates."""
        if len(self.intervals) == 1:
            lower, upper, integers = self.intervals[0]
        elif self.values and all(value.rational is not None for value in self.values):
            lower, *_, upper = sorted(self.values * 2, key=lambda value: value.rational)  # type: ignore[arg-type,return-value]
            integers = all(value.integer is not None for value in self.values)
        else:
            return None, None, False
        return (
            None if lower is None else lower * self.unknown,
            None if upper is None else upper * self.unknown,
            integers,
        )

    def mean(self, integrand: Ratio, law: Integral) -> Value | None:
        """Over the unknown coordinates, of a polynomial in the totals times exponentials of them. Else None."""
        statistics = {atom: statistic for statistic, atom in self.totals.items()}
        terms = []
        for exponent, part in integrand.by_exponent().items():
            if not all(_is_polynomial(each, list(statistics)) for each in (exponent, part)):
                return None
            tilt = exponent.collect(list(statistics))
            if any(sum(powers) > 1 for powers in tilt):
                return None
            scale = finite(self.case.exp(tilt.pop((0,) * len(statistics), self.case.zero)))
            terms += [(scale * weight, tilt, powers) for powers, weight in part.collect(list(statistics)).items()]
        means = [self.case.multiply(weight, self._tilted_moment(law, tilt, powers)) for weight, tilt, powers in terms]
        if len(means) > 1 and any(isinstance(mean, float) for mean in means):
            raise NoClosedForm
        return self.case.add(means)

    def _tilted_moment(self, law: Integral, tilt: dict[tuple[int, ...], Ratio], powers: tuple[int, ...]) -> Value:
        """The derivatives of M(η)**n, where M is the normaliser of one tilted draw, by Faà di Bruno's formula."""
        case, statistics = self.case, list(self.totals)
        factors = [position for position, power in enumerate(powers) for _ in range(power)]
        if len(factors) > MOST_TOTALS_IN_A_PRODUCT:
            raise NoClosedForm
        moments: dict[tuple[int, ...], Value] = {}

        def one_draw(*positions: int) -> Value:
            def integrand(point: Ratio) -> Value:
                at = [case.real(statistic, {DRAW: point}) for statistic in statistics]
                exponent = sum((eta * at[unit.index(1)] for unit, eta in tilt.items()), case.zero)
                return finite(case.exp(exponent)) * prod(at[position] for position in positions)

            if positions not in moments:
                moments[positions] = law(integrand)
            return moments[positions]

        if one_draw() == inf and not factors:
            return case.power(inf, self.unknown)
        mass, total = finite(one_draw()), case.zero
        for blocks in multiset_partitions(len(factors)) if factors else [[]]:
            ways = prod(self.unknown - k for k in range(len(blocks)))
            total += (
                prod((finite(one_draw(*(factors[k] for k in block))) / mass for block in blocks), start=case.one) * ways
            )
        case.assume(mass, POSITIVE)
        return total * finite(case.power(mass, self.unknown))


def _is_polynomial(ratio: Ratio, variables: list[Atom]) -> bool:
    return all(ratio.coefficients_in(variable) is not None for variable in variables)


def _support(case: Reader, law: Integral) -> tuple[list[Ratio], list[Interval]]:
    """The few values or the disjoint intervals that integrating against the law visits."""
    points: dict[Ratio, None] = {}

    def visit(point: Any) -> Value:
        points[finite(point)] = None
        return case.zero

    law(visit)
    values, intervals = [], []
    for point in points:
        inner = [variable for variable in point.variables if variable.depth > case.depth]
        line = point.coefficients_in(inner[0]) if len(inner) == 1 else None
        if not inner:
            values.append(point)
        elif line and len(line) == 2 and (inner[0].is_open or line[1] == case.one):
            ends = [None if end is None else line[0] + line[1] * end for end in (inner[0].lower, inner[0].upper)]
            case.assume(line[1] ** 2, POSITIVE)
            lower, upper = ends[:: case.sign(line[1])]
            intervals.append((lower, upper, inner[0].is_integer))
        else:
            raise NoClosedForm
    if (values and intervals) or len(values) > MOST_VALUES or any(value.rational is None for value in values):
        raise NoClosedForm
    for (_, upper, integers), (lower, _, _) in pairwise(intervals):
        if upper is None or lower is None:
            raise NoClosedForm
        case.assume(lower - upper, POSITIVE if integers else NONNEGATIVE)
    return values, intervals
