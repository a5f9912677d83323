"""Squares, products of non-negative quantities, and the Cauchy–Schwarz inequality."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, product

from sympy import Abs, Derivative, Expr, Lambda, Max, Mul, Pow, S, Symbol, exp, log, sqrt

from symgibbs.core import facts
from symgibbs.language.binding import leaves, substitute
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import Joint
from symgibbs.language.moments import mass
from symgibbs.language.spaces import Point
from symgibbs.language.terms import MeasureExpr, Quantity
from symgibbs.proving.candidates.convexity import part_of_sign
from symgibbs.proving.candidates.material import integrals_of, measures_of
from symgibbs.proving.survey import P_DENSITY, Q_DENSITY, Survey, as_divergence, distinct


def plainly_signed(survey: Survey) -> Iterator[Expr]:
    for integral in survey.all_of(Expect):
        if any(isinstance(f, Abs | Max) or (f.is_Pow and f.exp.is_even) for f in Mul.make_args(integral.integrand)):
            yield integral


def _roots(integrand: Expr) -> list[Expr]:
    """Functions whose square is the integrand."""
    factors = [factor.as_base_exp() for factor in Mul.make_args(integrand)]
    if all(exponent.is_even for _, exponent in factors):
        root = Mul(*(base ** (exponent / 2) for base, exponent in factors))
        return [root, Abs(root, evaluate=False)]
    return [sqrt(integrand)] if not integrand.has(log) else []


def cauchy_schwarz_of_densities(function: Expr, weight: Expr, P: MeasureExpr, Q: MeasureExpr) -> Expr:
    """(∫ function)² ≤ ∫ function²/weight · ∫ weight, for expressions in the two densities."""
    over = mass(P + Q).binders[0]
    densities = {P_DENSITY: RN(P, P + Q, over.variable), Q_DENSITY: RN(Q, P + Q, over.variable)}
    root = sqrt(weight)
    return facts.CauchySchwarz(substitute(function / root, densities), substitute(root, densities), over)


def quadratic(survey: Survey) -> Iterator[Expr]:
    """Squares and products of integrals, if the statement is not linear in them."""
    nonlinear = any(node.args[0].has(Quantity) for node in survey.all_of(Pow, exp, Derivative))
    if (
        not nonlinear
        and not any(sum(factor.has(Quantity) for factor in node.args) > 1 for node in survey.all_of(Mul))
        and not survey.all_of(Joint)
    ):
        return
    for P, Q, phi in filter(None, map(as_divergence, survey.all_of(Expect))):
        if isinstance(phi, Abs):  # |p − q| = |√p − √q|·(√p + √q)
            yield cauchy_schwarz_of_densities(phi, (sqrt(P_DENSITY) + sqrt(Q_DENSITY)) ** 2, P, Q)
            yield (facts.divergence(Lambda((P_DENSITY, Q_DENSITY), phi), P, Q) - mass(P + Q)) ** 2
    yield from (first * second for first, second in combinations(list(plainly_signed(survey))[:6], 2))
    for integral, (over, *_) in product(survey.all_of(Expect), survey.stacks):
        if not integral.free_symbols.isdisjoint(leaves(over.variable)):
            yield facts.CauchySchwarz(integral, 1, over)
    integrals = integrals_of(survey)
    scales = [1, 2, S.Half, *(c for s in sorted(survey.free, key=str)[:4] if type(s) is Symbol for c in (s, 1 / s))]
    for (f, over), (g, other) in combinations(integrals, 2):
        if over.measure == other.measure and over.variable.is_Symbol == other.variable.is_Symbol:
            g = substitute(g, dict(zip(leaves(other.variable), leaves(over.variable), strict=False)))
            for u, v in zip(_roots(f), _roots(g), strict=False):
                yield facts.CauchySchwarz(u, v, over)
                yield from (
                    Expect((u - sign * c * v) ** 2, over) for c in scales for sign in (1, -1) if not isinstance(u, Abs)
                )
    for (f, _), (over, *_) in product(integrals, survey.stacks):  # the variance of what is already a deviation
        centred = _roots(f)[:1] if f.is_Pow and f.has(Quantity) else []
        yield from (
            facts.CauchySchwarz(u, 1, over) for u in centred if not u.free_symbols.isdisjoint(leaves(over.variable))
        )
    for f, over in integrals:
        yield from (facts.CauchySchwarz(u, 1, over) for u in [f, *_roots(f)])
        for other in measures_of(survey):  # |E_P u − E_Q u| against the spread of u and a divergence
            for u in _roots(f)[:1] if other.space == over.measure.space and other != over.measure else ():
                yield from (facts.CauchySchwarz(u, RN(other, over.measure, over.variable) - c, over) for c in (0, 1))


def products(survey: Survey, bounds: list[Expr]) -> Iterator[Expr]:
    """Products of quantities that the hypotheses or the assumptions make non-negative."""
    factors = bounds[:8]
    yield from (first * second for first, second in combinations_with_replacement(factors, 2))
    for (integrand, over), factor in product(integrals_of(survey), factors):
        points = [s for s in factor.free_symbols if isinstance(s, Point) and s.space == over.measure.space]
        for kink, sign, point in product(integrand.atoms(Abs), (1, -1), points if over.variable.is_Symbol else ()):
            yield Expect(substitute(factor, {point: over.variable}) * part_of_sign(kink.args[0], sign), over)
    means = distinct(mean for factor in factors for mean in survey.integrated(factor))[:8]
    yield from (first * second for first, second in combinations_with_replacement(means, 2))
