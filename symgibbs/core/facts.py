"""The quantities that are trusted to be non-negative. Every inequality is proved as a sum of these.

A divergence is given by a convex φ: either of the ratio, as in `FDivergence`, or of both densities and homogeneous
of degree 1, which needs no absolute continuity.
"""

from typing import Any

from sympy import Abs, Add, Basic, Derivative, Eq, Expr, Ge, Gt, Lambda, Le, S, Subs, exp, false, log, oo

from symgibbs.core import univariate
from symgibbs.core.certificate import Fact
from symgibbs.core.conditions import may_jump
from symgibbs.core.scope import AlmostEverywhere, Arbitrary
from symgibbs.language.binding import Over, apply, fresh_point
from symgibbs.language.divergences import KL, FDivergence
from symgibbs.language.generators import Conjugate, DivergenceGenerator, FGibbs, GeneratorAt, Slope
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import Mixture
from symgibbs.language.moments import mass
from symgibbs.language.references import Counting
from symgibbs.language.terms import MeasureExpr, MeasureSum

_POSITIVE, _SCALE = Arbitrary("tau", positive=True), Arbitrary("sigma", positive=True)
_REAL = Arbitrary("tau", real=True)


def _at_least(larger: Any, smaller: Any) -> Basic:
    return Ge(larger, smaller, evaluate=False)


def _defined(value: Expr) -> Basic:
    """sympy may cancel what makes it undefined, as in the square of a root, so it is read by itself."""
    return Eq(value, value, evaluate=False)


def _is_on_half_line(phi: Any) -> bool:
    return isinstance(phi, DivergenceGenerator) or len(phi.variables) == 2 or bool(phi.variables[0].is_nonnegative)


def _homogeneous(phi: Any) -> list[Basic]:
    if isinstance(phi, DivergenceGenerator) or len(phi.variables) == 1:
        return []
    return [Eq(apply(phi, _SCALE * _POSITIVE, _SCALE), _SCALE * apply(phi, _POSITIVE, S.One), evaluate=False)]


def convex(phi: Any, on_half_line: bool = True) -> list[Basic]:
    """Conditions under which φ is convex: generators and |affine| have weights ≥ 0, and the rest has φ″ ≥ 0."""
    if may_jump(phi):
        return [false]
    t, conditions, smooth = _POSITIVE if on_half_line else _REAL, _homogeneous(phi), []
    for term in Add.make_args(apply(phi, t, *[S.One] * len(conditions))):
        weight, shape = term.as_independent(t, as_Add=False)
        is_kink = isinstance(shape, Abs) and shape.args[0].is_polynomial(t) and shape.args[0].diff(t, 2) == 0
        if is_kink or (isinstance(shape, GeneratorAt) and shape.argument == t):
            conditions.append(_at_least(weight, 0))
        else:
            smooth.append(term)
    return [*conditions, _at_least(Derivative(Add(*smooth), (t, 2)), 0)]


def divergence(phi: Any, P: MeasureExpr, Q: MeasureExpr) -> Expr:
    if isinstance(phi, Lambda) and len(phi.variables) == 2:
        y = fresh_point((P + Q).space, P, Q, phi)
        return Expect(apply(phi, RN(P, P + Q, y), RN(Q, P + Q, y)), (y, P + Q))
    return KL(P, Q) if apply(phi, _POSITIVE) == _POSITIVE * log(_POSITIVE) else FDivergence(phi, P, Q)


class _BetweenMeasures(Fact):
    tight = "the two measures are equal"

    @property
    def zero_only_if(self) -> tuple[MeasureExpr, MeasureExpr]:
        return self.args[0], self.args[1]


class Divergence(_BetweenMeasures):
    reason = "Gibbs' inequality"

    @staticmethod
    def requires(P: MeasureExpr, Q: MeasureExpr) -> list[Basic]:
        return [_at_least(mass(P), mass(Q))]

    @staticmethod
    def define(P: MeasureExpr, Q: MeasureExpr) -> Expr:
        return KL(P, Q)


class UnnormalisedDivergence(_BetweenMeasures):
    reason = "Gibbs' inequality for finite measures"

    @staticmethod
    def define(P: MeasureExpr, Q: MeasureExpr) -> Expr:
        return KL(P, Q) - mass(P) + mass(Q)


class LogSum(Fact):
    reason, tight = "the log-sum inequality", "the two measures are proportional"

    @staticmethod
    def define(P: MeasureExpr, Q: MeasureExpr) -> Expr:
        return KL(P, Q) - mass(P) * log(mass(P) / mass(Q))


class DiscreteEntropy(Fact):
    """−∫ log(dP/dC) dP for a counting measure C, against which the density is a probability."""

    reason, tight = "the non-negativity of entropy", "the measure is a point mass"

    @staticmethod
    def requires(P: MeasureExpr, C: MeasureExpr) -> list[Basic]:
        return [_at_least(1, mass(P))]

    def is_sound(self) -> bool:
        return isinstance(self.args[1], Counting)

    @staticmethod
    def define(P: MeasureExpr, C: MeasureExpr) -> Expr:
        return -KL(P, C)


class Jensen(Fact):
    reason, tight = "Jensen's inequality", "the convex function is affine between the essential bounds of its argument"

    @staticmethod
    def requires(g: Expr, over: Over, phi: Any) -> list[Basic]:
        in_range = [AlmostEverywhere(_at_least(g, 0), over)] if _is_on_half_line(phi) else []
        return [Eq(mass(over.measure), 1, evaluate=False), *in_range, *convex(phi, _is_on_half_line(phi))]

    @staticmethod
    def define(g: Expr, over: Over, phi: Any) -> Expr:
        return Expect(apply(phi, g), over) - apply(phi, Expect(g, over))


class CauchySchwarz(Fact):
    reason, tight = "the Cauchy–Schwarz inequality", "the two functions are proportional"

    @staticmethod
    def requires(u: Expr, v: Expr, over: Over) -> list[Basic]:
        return [AlmostEverywhere(_defined(function), over) for function in (u, v)]

    @staticmethod
    def define(u: Expr, v: Expr, over: Over) -> Expr:
        return Expect(u**2, over) * Expect(v**2, over) - Expect(u * v, over) ** 2


class DataProcessing(Fact):
    reason = "the data-processing inequality"

    @staticmethod
    def requires(kernel: MeasureExpr, variable: Basic, phi: Any, P: MeasureExpr, Q: MeasureExpr) -> list[Basic]:
        return [AlmostEverywhere(Eq(mass(kernel), 1, evaluate=False), (variable, P + Q)), *convex(phi)]

    @staticmethod
    def define(kernel: MeasureExpr, variable: Basic, phi: Any, P: MeasureExpr, Q: MeasureExpr) -> Expr:
        return divergence(phi, P, Q) - divergence(phi, Mixture(kernel, (variable, P)), Mixture(kernel, (variable, Q)))


class Convexity(Fact):
    reason = "the joint convexity of the divergence"

    @staticmethod
    def requires(W: MeasureExpr, V: MeasureExpr, over: Over, phi: Any) -> list[Basic]:
        return convex(phi)

    @staticmethod
    def define(W: MeasureExpr, V: MeasureExpr, over: Over, phi: Any) -> Expr:
        return Expect(divergence(phi, W, V), over) - divergence(phi, Mixture(W, over), Mixture(V, over))


class Subadditivity(Fact):
    """Convexity for two sums of measures, term by term."""

    reason = "the joint convexity of the divergence"

    @staticmethod
    def requires(P: MeasureSum, Q: MeasureSum, phi: Any) -> list[Basic]:
        return convex(phi)

    def is_sound(self) -> bool:
        P, Q, _ = self.args
        return isinstance(P, MeasureSum) and isinstance(Q, MeasureSum) and len(P.args) == len(Q.args)

    @staticmethod
    def define(P: MeasureSum, Q: MeasureSum, phi: Any) -> Expr:
        return Add(*(divergence(phi, *pair) for pair in zip(P.args, Q.args, strict=True))) - divergence(phi, P, Q)


class Comparison(Fact):
    """The integral of a homogeneous function of two densities that is non-negative at every ratio."""

    reason = "an inequality in one variable, the ratio of the densities"

    @staticmethod
    def requires(P: MeasureExpr, Q: MeasureExpr, phi: Lambda) -> list[Basic]:
        return _homogeneous(phi)

    def is_sound(self) -> bool:
        phi = self.args[2]
        if len(phi.variables) != 2 or may_jump(phi):
            return False
        return univariate.is_nonnegative(apply(phi, _POSITIVE, S.One), _POSITIVE, S.Zero, oo)

    @staticmethod
    def define(P: MeasureExpr, Q: MeasureExpr, phi: Lambda) -> Expr:
        return divergence(phi, P, Q)


class Elementary(Fact):
    """φ(x), for a φ that is non-negative between two numbers."""

    reason = "an inequality in one variable"

    @staticmethod
    def requires(phi: Lambda, x: Expr, lower: Expr, upper: Expr) -> list[Basic]:
        ends = [kind(x, end, evaluate=False) for kind, end in ((Ge, lower), (Le, upper)) if end.is_finite]
        return ends or [_defined(x)]

    def is_sound(self) -> bool:
        phi, _, lower, upper = self.args
        t = _POSITIVE if lower >= 0 else _REAL
        return bool(lower < upper) and not may_jump(phi) and univariate.is_nonnegative(apply(phi, t), t, lower, upper)

    @staticmethod
    def define(phi: Lambda, x: Expr, lower: Expr, upper: Expr) -> Expr:
        return apply(phi, x)


class Tangent(Fact):
    reason = "the convexity of the generator"

    def is_sound(self) -> bool:
        return isinstance(self.args[0], DivergenceGenerator)

    @staticmethod
    def define(f: Any, t: Expr, at: Expr) -> Expr:
        return f(t) - f(at) - Slope(f, at) * (t - at)


class Taylor(Fact):
    """A function that is convex on the whole line lies above its tangent at 0."""

    reason = "convexity in the parameter"

    @staticmethod
    def requires(phi: Lambda, t: Expr) -> list[Basic]:
        return [_at_least(Derivative(apply(phi, _REAL), (_REAL, 2)), 0)]

    @staticmethod
    def define(phi: Lambda, t: Expr) -> Expr:
        return apply(phi, t) - apply(phi, S.Zero) - t * Subs(Derivative(apply(phi, _REAL), _REAL), _REAL, 0)


class FenchelYoung(Fact):
    reason = "the Fenchel–Young inequality"

    @staticmethod
    def requires(f: Any, s: Expr, t: Expr) -> list[Basic]:
        return [_at_least(t, 0)]

    @staticmethod
    def define(f: Any, s: Expr, t: Expr) -> Expr:
        return apply(f, t) + Conjugate(f, s) - s * t


class Suboptimality(_BetweenMeasures):
    """The Fenchel–Young gap of P at the slope of the optimiser G. The generator is strictly convex."""

    reason = FenchelYoung.reason

    @staticmethod
    def define(P: MeasureExpr, G: FGibbs) -> Expr:
        y, Q = fresh_point(G.space, P, G), G.over.measure
        return Expect(FenchelYoung(G.generator, G.slope_at(y), RN(P, Q, y)), (y, Q))


class Clipping(Fact):
    reason, tight = "the optimality condition where the density vanishes", "the density is positive"

    @staticmethod
    def define(G: FGibbs, point: Basic) -> Expr:
        return Slope(G.generator, RN(G, G.over.measure, point)) - G.slope_at(point)


class Monotone(Fact):
    """larger − smaller, given the same order after an increasing function."""

    @staticmethod
    def define(larger: Expr, smaller: Expr) -> Expr:
        return larger - smaller


class BySquares(Monotone):
    reason = "comparing squares"

    @staticmethod
    def requires(larger: Expr, smaller: Expr) -> list[Basic]:
        return [_at_least(larger, 0), _at_least(larger**2, smaller**2)]


class ByLogarithms(Monotone):
    reason = "comparing logarithms"

    @staticmethod
    def requires(larger: Expr, smaller: Expr) -> list[Basic]:
        return [Gt(larger, 0, evaluate=False), Gt(smaller, 0, evaluate=False), _at_least(log(larger), log(smaller))]


class ByExponentials(Monotone):
    reason = "comparing exponentials"

    @staticmethod
    def requires(larger: Expr, smaller: Expr) -> list[Basic]:
        return [_at_least(exp(larger, evaluate=False), exp(smaller, evaluate=False))]


class ByBothSigns(Fact):
    reason = "bounding the quantity and its opposite"

    @staticmethod
    def requires(bound: Expr, value: Expr) -> list[Basic]:
        return [_at_least(bound, value), _at_least(bound, -value)]

    @staticmethod
    def define(bound: Expr, value: Expr) -> Expr:
        return bound - Abs(value, evaluate=False)
