"""The outputs of a channel, cut into pieces on each of which every density has one smooth formula.

An `Atom` is a piece on which the likelihood ratios are constant: a point, or an interval such as the tail of Laplace
laws. Only the mixture that Player 1 plays there matters, so it is laid out on [0, 1], where a threshold stands for a
mixture. On an `Arc` the ratios vary.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from flint import arb, ctx
from sympy import Abs, Add, Expr, Max, Min, Piecewise, Poly, S, expand_mul, factor, log, real_roots
from sympy.core.relational import Relational

from symgibbs.errors import InvalidInput, PrecisionNotReached
from symgibbs.games.continuous.balls import function_of, remembering, to_exact, value_of
from symgibbs.games.continuous.laws import Density, Law, Y

MOST_ATOMS = 20_000
COARSE_BITS = 160
FAR_DOUBLINGS = 32
MOST_DOUBLINGS = 8000


class Atom:
    ends = (arb(0), arb(1))
    is_regular = (True, True)
    unseen = arb(0)

    def __init__(self, lower: Expr, upper: Expr, totals: list[arb], arc: Arc | None = None) -> None:
        self.lower, self.upper, self.totals = lower, upper, totals
        self.arc = arc
        """An interval as it lies on the real line."""
        self.grid = list(self.ends)

    def masses(self, points: list[arb]) -> list[list[arb]]:
        """For each cell between the points, its mass under each column."""
        return [[total * (b - a) for total in self.totals] for a, b in pairwise(points)]

    def densities(self, y: arb) -> list[arb]:
        return self.totals

    def derivatives(self, y: arb) -> list[arb]:
        return [arb(0)] * len(self.totals)

    def unit(self, y: arb) -> arb:
        """A length over which things change appreciably near y."""
        return arb(1)

    def samples(self, lower: arb, upper: arb) -> list[arb]:
        return [lower]


class Component(NamedTuple):
    """A summand of the density of a column. Components of one `family` are proportional."""

    column: int
    source: Density
    density: Callable[[arb], arb]
    slope: Callable[[arb], arb]
    family: int


class Arc:
    def __init__(self, lower: Expr, upper: Expr, laws: list[Law], negligible: arb) -> None:
        self.lower, self.upper, self.count, self.negligible = lower, upper, len(laws), negligible
        self.ends = (value_of(lower).mid(), value_of(upper).mid())
        self.components: list[Component] = []
        self.families: dict[Expr, int] = {}
        """Their numbers, by the derivative of their log-density."""
        inside = to_exact(between(*self.ends, arb(1) / 2))
        for j, law in enumerate(laws):
            for part in law.densities:
                if part.lower <= lower and upper <= part.upper and (formula := _branch(part.formula, inside)) != 0:
                    slope = _tidy(_log_slope(formula))
                    family = self.families.setdefault(slope, len(self.families))
                    density = remembering(function_of(formula, Y))
                    self.components.append(Component(j, part, density, function_of(slope, Y), family))
        self.relative_slope = cache(self._relative_slope)

    def masses(self, points: list[arb]) -> list[list[arb]]:
        return list(map(self._by_column, zip(*(c.source.masses(points) for c in self.components), strict=True)))

    def densities(self, y: arb) -> list[arb]:
        return self._by_column(c.density(y) for c in self.components)

    def derivatives(self, y: arb) -> list[arb]:
        return self._by_column(c.density(y) * c.slope(y) for c in self.components)

    def _by_column(self, values: Iterable[arb]) -> list[arb]:
        totals = [arb(0)] * self.count
        for component, value in zip(self.components, values, strict=True):
            totals[component.column] += value
        return totals

    def unit(self, y: arb) -> arb:
        return (1 / sum((c.density(y) + abs(c.slope(y)) for c in self.components), arb(0))).mid()

    def _relative_slope(self, family: int, other: int) -> Callable[[arb], arb]:
        """The derivative of the logarithm of their ratio. Balls would not see that its leading terms cancel."""
        slopes = list(self.families)
        return function_of(_tidy(slopes[family] - slopes[other]), Y)

    @cached_property
    def is_regular(self) -> tuple[bool, ...]:
        """Whether the densities are finite, positive and smooth at each end."""
        return tuple(end.is_finite() and self._is_accurate(end) for end in self.ends)

    def _is_accurate(self, y: arb) -> bool:
        values = [(c.density(y), c.slope(y)) for c in self.components]
        return all(density.rad() < density * self.negligible / 256 and slope.is_finite() for density, slope in values)

    @cached_property
    def grid(self) -> list[arb]:
        """Points that leave little mass in any cell."""
        points, pending = [self.ends[0]], [self.ends[1]]
        while pending:
            cell = [points[-1], pending[-1]]
            with ctx.workprec(COARSE_BITS):
                most = 1 / 8 if all(end.is_finite() for end in cell) else 1 / 256
                heavy = any(mass > most for mass in self.masses(cell)[0])
            if heavy or len(points) + len(pending) < 4:
                pending.append(between(cell[0], cell[1], arb(1) / 2))
            else:
                points.append(pending.pop())
            if len(points) + len(pending) > MOST_DOUBLINGS:
                raise PrecisionNotReached(f"a law between {self.lower} and {self.upper} is too concentrated to resolve")
        return points

    def add_points(self, points: list[arb]) -> None:
        for y in points:
            if self.grid[place := bisect_left(self.grid, y)] > y:
                self.grid.insert(place, y)

    def samples(self, lower: arb, upper: arb) -> list[arb]:
        """The ends, where the densities are regular, and points between them that reach far into the tails."""
        inside = self._ladder[bisect_right(self._ladder, lower) : bisect_left(self._ladder, upper)]
        left = [lower] if lower > self.ends[0] or self.is_regular[0] else []
        return left + inside + ([upper] if upper < self.ends[1] or self.is_regular[1] else [])

    @cached_property
    def edges(self) -> list[arb]:
        """Beyond these two points the mass is negligible, and best responses are only sampled."""
        return [edge for _, edge in self._approaches]

    @cached_property
    def unseen(self) -> arb:
        """A bound on the mass beyond the edges."""
        with ctx.workprec(COARSE_BITS + ctx.prec // 2):
            cells = [sorted(cell) for cell in zip(self.edges, self.ends, strict=True)]
            return sum((abs(mass) for cell in cells if cell[0] < cell[1] for mass in self.masses(cell)[0]), arb(0))

    @cached_property
    def _ladder(self) -> list[arb]:
        (left, _), (right, _) = self._approaches
        return sorted([*left, *self.grid[1:-1], *right])

    @cached_property
    def _approaches(self) -> list[tuple[list[arb], arb]]:
        starts = (self.grid[1], self.grid[-2])
        return [
            ([], e) if fine else self._approach(s, e)
            for s, e, fine in zip(starts, self.ends, self.is_regular, strict=True)
        ]

    def _approach(self, start: arb, end: arb) -> tuple[list[arb], arb]:
        """Points that run geometrically to a singular end, and one of them past which the mass looks negligible."""
        span = (self.grid[-2] - self.grid[1]) * (1 if end > start else -1)
        points, edge = [], None
        for k in range(MOST_DOUBLINGS):
            distance = (start - end) / 2 ** (k + 1) if end.is_finite() else span * 2**k / 8
            y = (distance + (end if end.is_finite() else start)).mid()
            if not self._is_accurate(y) or (edge is not None and k > FAR_DOUBLINGS):
                break
            points.append(y)
            if edge is None and sum(self.densities(y)) * abs(distance) < self.negligible / 256:
                edge = y
        return points, edge if edge is not None else [start, *points][-1]


type Piece = Atom | Arc


def between(lower: arb, upper: arb, fraction: arb) -> arb:
    """A point of the interval that moves from one end to the other with the fraction."""
    if lower.is_finite() and upper.is_finite():
        return (lower + fraction * (upper - lower)).mid()
    if lower.is_finite():
        return (lower + (1 + abs(lower)) * -(1 - fraction).log_base(2)).mid()
    return -between(-upper, -lower, 1 - fraction) if upper.is_finite() else (2 * fraction - 1).mid()


def cut(laws: list[Law], negligible: arb) -> list[Piece]:
    """The points, then the intervals, from left to right. Far points of a series are left out if negligible."""
    length = max(_length(law, negligible) for law in laws)
    atoms = [_point_masses(law, length) for law in laws]
    points = {point for masses in atoms for point in masses}
    if not all(isinstance(point, Expr) and point.is_real for point in points):
        raise InvalidInput("a channel with densities or irrational probabilities must have real numbers as outputs")
    pieces: list[Piece] = [Atom(y, y, [masses.get(y, arb(0)) for masses in atoms]) for y in sorted(points)]
    ends = {end for law in laws for part in law.densities for end in (part.lower, part.upper, *_kinks(part.formula))}
    for lower, upper in pairwise(sorted(ends)):
        arc = Arc(lower, upper, laws, negligible)
        if len(arc.families) > 1:
            pieces.append(arc)
        elif arc.families:
            pieces.append(Atom(lower, upper, arc.masses(list(arc.ends))[0], arc))
    return pieces


def _point_masses(law: Law, length: int) -> dict[Expr, arb]:
    """The atoms and the first terms of the series, without the zeros."""
    term = function_of(law.series, Y)
    masses = {S(k): term(k) for k in range(length if law.series != 0 else 0)}
    for point, mass in law.atoms.items():
        masses[point] = masses.get(point, 0) + value_of(mass)
    return {point: mass for point, mass in masses.items() if not mass.is_zero()}


def _length(law: Law, negligible: arb) -> int:
    """How many terms of the series hold all but a negligible mass."""
    if law.series == 0:
        return 0
    term = function_of(law.series, Y)
    left = 1 - sum(map(value_of, law.atoms.values()))
    left -= sum(part.masses([value_of(part.lower).mid(), value_of(part.upper).mid()])[0] for part in law.densities)
    for k in range(MOST_ATOMS):
        if left < negligible:
            return k
        left -= term(k)
    raise InvalidInput(
        f"a law of the channel has not reached mass 1 after {MOST_ATOMS} points; group its outputs into a table"
    )


def _cases(formula: Expr) -> Expr:
    return formula.replace(lambda e: isinstance(e, Abs | Max | Min) and e.has(Y), lambda e: e.rewrite(Piecewise))


def _kinks(formula: Expr) -> list[Expr]:
    sides = [relation.lhs - relation.rhs for relation in _cases(formula).atoms(Relational) if relation.has(Y)]
    if not all(side.is_polynomial(Y) for side in sides):
        raise InvalidInput(f"the density {formula} has cases that are not polynomial; write it as a sum over intervals")
    polynomials = [Poly(side, Y) for side in sides]
    return [root for p in polynomials for root in ([-p.TC() / p.LC()] if p.degree() == 1 else real_roots(p))]


def _branch(formula: Expr, inside: Expr) -> Expr:
    """The formula as it reads around this point."""
    cases = _cases(formula)
    return cases.xreplace({relation: relation.xreplace({Y: inside}) for relation in cases.atoms(Relational)})


def _log_slope(formula: Expr) -> Expr:
    """The derivative of the logarithm, factor by factor, so that the exponentials cancel."""
    if not formula.has(Y):
        return S.Zero
    if formula.is_Mul:
        return Add(*map(_log_slope, formula.args))
    base, exponent = formula.as_base_exp()
    return base.diff(Y) / base if exponent == 1 else exponent.diff(Y) * log(base) + exponent * _log_slope(base)


def _tidy(slope: Expr) -> Expr:
    """Rational functions get a canonical form, in factors, which balls enclose well near a pole."""
    if slope.is_polynomial(Y):
        return expand_mul(slope)
    return factor(slope) if slope.is_rational_function(Y) else slope
