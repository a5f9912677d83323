"""A law of the observation, taken apart into point masses, masses on 0, 1, 2, ..., and densities."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from flint import arb, ctx
from sympy import Basic, Dummy, Expr, Float, S

from symgibbs.errors import InvalidInput
from symgibbs.games.continuous.balls import to_exact, value_of
from symgibbs.games.exact import exact
from symgibbs.language import laws
from symgibbs.language.binding import substitute
from symgibbs.language.concrete import Finite, as_probability
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.integrals import Expect
from symgibbs.language.measures import Dirac, Mixture, WithDensity
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.language.terms import MeasureExpr, MeasureSum, Scaled
from symgibbs.numerics.arithmetic import to_sympy

Y = Dummy("y", real=True)
type Tails = tuple[arb, arb]
LARGE_SHAPE = 20
"""Above this, flint's incomplete gamma and beta functions can take seconds and lose every bit."""


def _symmetric(z: arb, beyond: Callable[[arb], arb]) -> Tails:
    small = beyond(abs(z))
    return (small, 1 - small) if z < 0 else (1 - small, small)


def _series(ratio: Callable[[int], arb]) -> arb:
    """1 + r(0) + r(0)·r(1) + ..., for positive ratios that start below 1 and decrease."""
    total, term, k, small = arb(1), arb(1), 0, arb(2) ** -ctx.prec
    while (term := term * ratio(k)) > small:
        total, k = total + term, k + 1
    return total + arb(0).union(term / (1 - ratio(k)))


def _gamma_tails(x: arb, shape: arb) -> Tails:
    if x > shape:
        return 1 - (above := x.gamma_upper(shape, 1)), above
    if not (shape > LARGE_SHAPE and x > 0):
        return (below := x.gamma_lower(shape, 1)), 1 - below
    below = (shape * x.log() - x - (shape + 1).lgamma()).exp() * _series(lambda k: x / (shape + k + 1))
    return below, 1 - below


def _beta_tails(x: arb, a: arb, b: arb) -> Tails:
    if x > a / (a + b):
        return _beta_tails(1 - x, b, a)[::-1]
    if not (a > LARGE_SHAPE and b > LARGE_SHAPE and x > 0):
        return (below := x.beta_lower(a, b, 1)), 1 - below
    logarithm = a * x.log() + b * (-x).log1p() + (a + b).lgamma() - (a + 1).lgamma() - b.lgamma()
    below = logarithm.exp() * _series(lambda k: x * (a + b + k) / (a + k + 1))
    return below, 1 - below


TAILS: dict[type, Callable[..., Tails]] = {
    laws.Normal: lambda y, mean, std: _symmetric((y - mean) / std, lambda z: (z / arb(2).sqrt()).erfc() / 2),
    laws.Laplace: lambda y, loc, scale: _symmetric((y - loc) / scale, lambda z: (-z).exp() / 2),
    laws.Cauchy: lambda y, loc, scale: _symmetric((y - loc) / scale, lambda z: arb.atan2(arb(1), z) / arb.pi()),
    laws.Uniform: lambda y, a, b: ((y - a) / (b - a), (b - y) / (b - a)),
    laws.Exponential: lambda y, rate: (-(-rate * y).expm1(), (-rate * y).exp()),
    laws.Gamma: lambda y, shape, scale: _gamma_tails(y / scale, shape),
    laws.Beta: _beta_tails,
}
"""The masses below and above a point, each accurate however small it is. Other densities need quadrature."""


@dataclass(frozen=True)
class Density:
    """`formula`, in Y, from `lower` to `upper`. It is `weight` times the density of `named`, if that is given."""

    formula: Expr
    lower: Expr
    upper: Expr
    named: Basic | None = None
    weight: Expr = S.One

    def times(self, factor: Expr) -> Density:
        named = None if factor.has(Y) else self.named
        return Density(self.formula * factor, self.lower, self.upper, named, self.weight * factor)

    def masses(self, points: list[arb]) -> list[arb]:
        """The mass between each point of the support and the next."""
        if self.named is None:
            return [self._integral(*pair) for pair in pairwise(points)]
        weight, parameters = value_of(self.weight), list(map(value_of, self.named.args))
        return [weight * _between(*pair) for pair in pairwise([self._tails(y, parameters) for y in points])]

    def _tails(self, y: arb, parameters: list[arb]) -> Tails:
        if not y.is_finite():
            return (arb(0), arb(1)) if y < 0 else (arb(1), arb(0))
        return TAILS[type(self.named)](y, *parameters)

    def _integral(self, lower: arb, upper: arb) -> arb:
        if not lower < upper:
            return -self._integral(upper, lower) if upper < lower else arb(0)
        ends = max(to_exact(lower), self.lower), min(to_exact(upper), self.upper)
        return value_of(Expect(self.formula, (Y, Lebesgue(*ends))))


def _between(left: Tails, right: Tails) -> arb:
    return right[0] - left[0] if right[0] < left[1] else left[1] - right[1]


@dataclass
class Law:
    atoms: dict[Expr, Expr] = field(default_factory=dict)
    series: Expr = S.Zero
    """The mass of each Y = 0, 1, 2, ..., beside `atoms`."""
    densities: list[Density] = field(default_factory=list)

    @property
    def is_table(self) -> bool:
        return not self.densities and self.series == 0 and all(mass.is_Rational for mass in self.atoms.values())

    def add(self, other: Law, factor: Expr) -> None:
        for point, mass in other.atoms.items():
            self.atoms[point] = self.atoms.get(point, S.Zero) + mass * factor.xreplace({Y: point})
        self.series += other.series * factor
        self.densities += [density.times(factor) for density in other.densities if factor != 0]


def read_law(measure: MeasureExpr, place: str) -> Law:
    if measure.free_symbols:
        raise InvalidInput(f"{place} is {measure}; give values to {', '.join(sorted(map(str, measure.free_symbols)))}")
    measure = as_probability(measure, place)
    return _take_apart(substitute(measure, {x: to_sympy(exact(x, place)) for x in measure.atoms(Float)}), place)


def _take_apart(measure: Any, place: str) -> Law:
    if isinstance(measure, Finite):
        return Law(atoms=measure.masses)
    if isinstance(measure, Dirac):
        return Law(atoms={measure.point: S.One})
    if isinstance(measure, Lebesgue):
        return Law(densities=[Density(S.One, measure.lower, measure.upper)])
    if measure == Counting():
        return Law(series=S.One)
    if isinstance(measure, DerivedMeasure):
        law = _take_apart(measure.definition, place)
        if type(measure) in TAILS:
            law.densities = [Density(d.formula, d.lower, d.upper, measure) for d in law.densities]
        return law
    law = Law()
    for factor, part in _summands(measure, place):
        law.add(_take_apart(part, place), factor)
    return law


def _summands(measure: Any, place: str) -> list[tuple[Expr, MeasureExpr]]:
    if isinstance(measure, Scaled):
        return [(measure.weight, measure.measure)]
    if isinstance(measure, MeasureSum):
        return [(S.One, part) for part in measure.args]
    if isinstance(measure, WithDensity) and measure.over.variable.is_Symbol:
        return [(substitute(measure.density, {measure.over.variable: Y}), measure.over.measure)]
    if isinstance(measure, Mixture) and (mixing := _take_apart(measure.over.measure, place)).is_table:
        return [(mass, substitute(measure.kernel, {measure.over.variable: x})) for x, mass in mixing.atoms.items()]
    raise InvalidInput(
        f"{place} uses {measure}; a channel needs tables, named laws, densities or finite mixtures of them"
    )
