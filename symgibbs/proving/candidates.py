"""Non-negative quantities that might add up to the gap of an inequality, the likeliest first."""

from collections.abc import Iterable, Iterator
from itertools import combinations, combinations_with_replacement, permutations, product
from typing import Any

from sympy import Abs, Basic, Derivative, Dummy, Eq, Expr, Lambda, Max, Mul, Pow, S, Symbol, exp, log, oo, sqrt
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symgibbs.core import facts
from symgibbs.core.conditions import gap
from symgibbs.errors import InvalidInput
from symgibbs.language.binding import Over, leaves, substitute
from symgibbs.language.constructions import Marginal, ProductMeasure
from symgibbs.language.divergences import KL
from symgibbs.language.generators import Conjugate, FGibbs, GeneratorAt, Slope
from symgibbs.language.gibbs import Gibbs, LogPartition
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import Joint, Mixture, Posterior, WithDensity
from symgibbs.language.moments import mass
from symgibbs.language.spaces import Point
from symgibbs.language.terms import MeasureExpr, MeasureSum, Quantity
from symgibbs.proving.survey import (
    P_DENSITY,
    Q_DENSITY,
    RATIO,
    Survey,
    as_divergence,
    distinct,
    opaque_leaves,
    parts,
    ratios_at,
    unfolded,
)

REAL = Dummy("t", real=True)
MAX_MEASURES = 12


def stages(survey: Survey, relations: list[Basic]) -> Iterator[list[Basic]]:
    """Batches of candidates. A candidate whose requirements fail is the caller's to drop."""
    closed = [
        r for r in relations if isinstance(r, Relational) and r.rel_op != "!=" and not isinstance(r.lhs, MeasureExpr)
    ]
    pointwise = [r for r in closed if any(isinstance(symbol, Point) for symbol in r.free_symbols)]
    bounds = [side * gap(r) for r in pointwise for side in ((1, -1) if isinstance(r, Eq) else (1,))]
    bounds = [instance for bound in bounds for instance in survey.instances(bound)]
    batches = (
        lambda: [*_as_written(survey), *bounds],
        lambda: _between_measures(survey, _tilts(survey), everything=False),
        lambda: [*_jensen(survey), *_tangents(survey)],
        lambda: [*_processing(survey), *_quadratic(survey), *_products(survey, bounds)],
        lambda: _between_measures(survey, [*_tilts(survey), *_companions(survey)], everything=True),
    )
    for position, batch in enumerate(batches):
        own = [r for r in closed if r not in pointwise] if position == 0 else []
        yield own + [integral for term in distinct(batch()) for integral in survey.integrated(term)]


def _built(kind: Any, *arguments: Any) -> list[Any]:
    """The term, unless its arguments are on the wrong spaces."""
    try:
        term = kind(*arguments)
        return [term] if term.is_sound() and term.definition is not None else []
    except InvalidInput:
        return []


def _integrals(survey: Survey) -> list[tuple[Expr, Over]]:
    return [(integral.integrand, integral.binders[0]) for integral in survey.all_of(Expect)]


def _plainly_signed(survey: Survey) -> Iterator[Expr]:
    for integral in survey.all_of(Expect):
        if any(isinstance(f, Abs | Max) or (f.is_Pow and f.exp.is_even) for f in Mul.make_args(integral.integrand)):
            yield integral


def _as_written(survey: Survey) -> Iterator[Expr]:
    for divergence in survey.all_of(KL):
        yield facts.Divergence(*divergence.args)
        yield facts.LogSum(*divergence.args)
    yield from _plainly_signed(survey)
    for optimiser in survey.all_of(FGibbs):
        for measure in _measures(survey):
            yield from _built(facts.Suboptimality, measure, optimiser)
    for slope in survey.all_of(Slope):
        if isinstance(slope.argument, RN) and isinstance(slope.argument.measure, FGibbs):
            yield facts.Clipping(slope.argument.measure, slope.argument.point)
    for applied in survey.all_of(GeneratorAt):
        f, t = applied.args
        yield from (facts.Tangent(f, t, slope.argument) for slope in survey.all_of(Slope) if slope.generator == f)
    for conjugate, ratio in product(survey.all_of(Conjugate), survey.all_of(RN)):
        for point in conjugate.free_symbols:
            if isinstance(point, Point) and point.space == ratio.measure.space:
                yield facts.FenchelYoung(*conjugate.args, RN(ratio.measure, ratio.reference, point))


def _measures(survey: Survey) -> list[MeasureExpr]:
    """The measures that the statement integrates against or compares."""
    compared = [measure for ratio in survey.all_of(RN) for measure in ratio.args[:2]]
    return distinct([*(over.measure for _, over in _integrals(survey)), *compared])


def _tilts(survey: Survey) -> list[MeasureExpr]:
    """The measures for which a logarithm of an integral, or of a mixture's density, is the normalising constant."""
    found: list[MeasureExpr] = [
        Gibbs(h, over, -t) for h, over, t in (node.args for node in survey.all_of(LogPartition))
    ]
    normalised = {node.definition.args[0] for node in survey.all_of(LogPartition)}
    pending = [factor.as_base_exp()[0] for node in survey.all_of(log) for factor in Mul.make_args(node.args[0])]
    while pending:
        if isinstance(integral := unfolded(pending.pop()), Expect) and integral.integrand != 1:
            g, over = integral.args
            pending += Mul.make_args(g)
            if integral not in normalised and integral.free_symbols.isdisjoint(leaves(over.variable)):
                found.append(Gibbs(g.exp, over, -1) if isinstance(g, exp) else WithDensity(g / integral, over))
    for ratio in survey.all_of(RN):
        for mixture in ratio.args[:2]:
            if isinstance(mixture, Mixture) and ratio.point.free_symbols.isdisjoint(mixture.free_symbols):
                found.append(Posterior(mixture.kernel, mixture.over, ratio.point))
    return found


def _companions(survey: Survey) -> Iterator[MeasureExpr]:
    """Measures that a proof may pass through: outputs of kernels, marginals and their products."""
    for measure in _measures(survey):
        yield from parts(measure)
        for over, *_ in survey.stacks:
            if not measure.free_symbols.isdisjoint(leaves(over.variable)):
                yield Mixture(measure, over)
        if isinstance(measure, Joint):
            yield from (measure.kernel, measure.over.measure, Mixture(*measure.args))
        if len(measure.space.factors) == 2:
            yield ProductMeasure(Marginal(measure, 1), Marginal(measure, 2))


def _between_measures(survey: Survey, more: list[MeasureExpr], everything: bool) -> Iterator[Expr]:
    own = _measures(survey)
    pool = distinct([*own, *more])
    for space in dict.fromkeys(measure.space for measure in pool):
        group = [measure for measure in pool if measure.space == space][:MAX_MEASURES]
        for P, Q in permutations(group, 2):
            if everything or P in own:
                yield facts.Divergence(P, Q)
        for P, Q in permutations([measure for measure in group if measure in own], 2) if everything else ():
            yield from (facts.LogSum(P, Q), facts.UnnormalisedDivergence(P, Q))
    for (g, over), P in product(_integrals(survey), own) if everything or not survey.all_of(LogPartition) else ():
        if any(isinstance(factor, exp | AppliedUndef) for factor in Mul.make_args(g)) and P.space == over.measure.space:
            yield facts.UnnormalisedDivergence(P, WithDensity(g, over))


def _shapes(node: Any, moving: Any) -> Iterator[tuple[Any, Expr]]:
    """Ways to read a node as φ(g), up to sign, for a φ that may be convex."""
    if isinstance(node, GeneratorAt):
        yield node.generator, node.argument
    elif isinstance(node, log):
        yield Lambda(RATIO, -log(RATIO)), node.args[0]
        yield Lambda(RATIO, -log(RATIO)), 1 / node.args[0]
    elif isinstance(node, exp | Abs):
        yield Lambda(REAL, node.func(REAL)), node.args[0]
    elif isinstance(node, Pow) and not moving(node.exp):
        yield from ((Lambda(t, sign * t**node.exp), node.base) for t, sign in ((REAL, 1), (RATIO, 1), (RATIO, -1)))
    elif len(inner := [leaf for leaf in opaque_leaves(node) if moving(leaf)]) == 1 and node != inner[0]:
        yield from (
            (Lambda(t, sign * substitute(node, {inner[0]: t})), inner[0]) for t in (RATIO, REAL) for sign in (1, -1)
        )


def _jensen(survey: Survey) -> Iterator[Expr]:
    for integrand, over in _integrals(survey):

        def moving(node: Basic, variables: Any = leaves(over.variable)) -> bool:  # noqa: B008
            return not node.free_symbols.isdisjoint(variables)

        core = Mul(*filter(moving, Mul.make_args(integrand)))
        yield from (facts.Jensen(g, over, phi) for phi, g in _shapes(core, moving))
    for node in survey.all_of(log, exp, Abs, Pow, GeneratorAt, Mul):
        for phi, argument in _shapes(node, lambda part: part.has(Quantity)):
            for g, over in _as_means(argument, survey):
                yield facts.Jensen(g, over, phi)
                if isinstance(node, exp):  # the square of the same bound at half the exponent
                    both_sides = Expect(exp(g / 2), over) + exp(Expect(g / 2, over))
                    yield facts.Jensen(g / 2, over, phi) * both_sides


def _as_means(value: Expr, survey: Survey) -> Iterator[tuple[Expr, Over]]:
    """Ways to write a value that is affine in one integral as a mean."""
    value = unfolded(value)
    integrals = [leaf for leaf in opaque_leaves(value) if isinstance(leaf, Quantity)]
    if len(integrals) == 1 and isinstance(integral := integrals[0], Expect):
        g, over = integral.args
        if value.free_symbols.isdisjoint(leaves(over.variable)):
            g = substitute(value, {integral: g})
            yield g, over
            for other in _measures(survey):
                if other.space == over.measure.space and other != over.measure:
                    yield g / RN(other, over.measure, over.variable), Over(over.variable, other)


def _tangents(survey: Survey) -> Iterator[Expr]:
    for node in survey.all_of(log):
        for phi in (RATIO - 1 - log(RATIO), 1 / RATIO - 1 + log(RATIO)):
            yield facts.Elementary(Lambda(RATIO, phi), node.args[0], 0, oo)
    for node in survey.all_of(exp):
        yield facts.Elementary(Lambda(REAL, exp(REAL) - 1 - REAL), node.exp, -oo, oo)
    for node, sign in product(survey.all_of(Abs), (1, -1)):
        yield _part_of_sign(node.args[0], sign)


def _part_of_sign(value: Expr, sign: int) -> Expr:
    return facts.Elementary(Lambda(REAL, Abs(REAL) + sign * REAL), value, -oo, oo)


def _divergences(survey: Survey) -> Iterator[tuple[Any, MeasureExpr, MeasureExpr]]:
    """Each integral that compares two measures, by the function that may be convex: its own or the opposite."""
    for integral in survey.all_of(Expect):
        if (found := as_divergence(integral)) is not None:
            P, Q, phi = found
            of_ratio = phi.subs({P_DENSITY: RATIO, Q_DENSITY: 1})
            if isinstance(of_ratio, GeneratorAt):
                yield of_ratio.generator, P, Q
            for sign in () if isinstance(of_ratio, GeneratorAt) else (1,) if phi.has(log, Abs) else (1, -1):
                needs_continuity = len(ratios_at(integral)) == 1
                yield (
                    Lambda(RATIO, sign * of_ratio) if needs_continuity else Lambda((P_DENSITY, Q_DENSITY), sign * phi),
                    P,
                    Q,
                )


def _processing(survey: Survey) -> Iterator[Expr]:
    found = list(_divergences(survey))
    kernels = distinct(Mixture(*node.args[:2]) for node in survey.all_of(Mixture, Joint))
    for phi, P, Q in found:
        for mixture in kernels:
            yield from _built(facts.DataProcessing, mixture.kernel, mixture.over.variable, phi, P, Q)
        for k in (1, 2) if len(P.space.factors) == 2 else ():
            projection = Marginal(P, k).definition
            yield facts.DataProcessing(projection.kernel, projection.over.variable, phi, P, Q)
        for (over, *_), other in product(survey.stacks, [None, *_measures(survey)]):
            if not (P + Q).free_symbols.isdisjoint(leaves(over.variable)):
                yield from _built(facts.Convexity, P, Q, (over.variable, other or over.measure), phi)
        for first, second in _matched_sums(P, Q):
            yield facts.Subadditivity(MeasureSum(*first), MeasureSum(*second), phi)
    for (phi, A, B), (other, C, D) in combinations(found, 2):  # the triangle inequality is subadditivity too
        for first, second in ((A, B), (B, A)) if phi == other and phi.has(Abs) else ():
            for third, fourth in ((C, D), (D, C)):
                if second == third:
                    yield from _built(facts.Subadditivity, first + third, second + fourth, phi)


def _matched_sums(P: MeasureExpr, Q: MeasureExpr) -> Iterable[tuple[list[MeasureExpr], list[MeasureExpr]]]:
    """Ways to split both measures into as many terms."""
    first, second = parts(P), parts(Q)

    def terms(weights: dict[MeasureExpr, Expr]) -> list[MeasureExpr]:
        return [weight * part for part, weight in weights.items()]

    def shares(whole: MeasureExpr, weights: dict[MeasureExpr, Expr]) -> list[MeasureExpr]:
        return [(weight / sum(weights.values())) * whole for weight in weights.values()]

    if len(first) > 1:
        yield terms(first), shares(Q, first)
    if len(second) > 1:
        yield shares(P, second), terms(second)
    if 1 < len(first) == len(second) <= 3:
        yield from ((terms(first), list(order)) for order in permutations(terms(second)))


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


def _quadratic(survey: Survey) -> Iterator[Expr]:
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
    yield from (first * second for first, second in combinations(list(_plainly_signed(survey))[:6], 2))
    for tilt in survey.all_of(LogPartition, Gibbs) if survey.all_of(Derivative) else ():
        h, over, t = tilt.args
        yield facts.CauchySchwarz(h, 1, (over.variable, Gibbs(h, over, -t) if isinstance(tilt, LogPartition) else tilt))
    for integral, (over, *_) in product(survey.all_of(Expect), survey.stacks):
        if not integral.free_symbols.isdisjoint(leaves(over.variable)):
            yield facts.CauchySchwarz(integral, 1, over)
    integrals = _integrals(survey)
    scales = [1, 2, S.Half, *(c for s in sorted(survey.free, key=str)[:4] if type(s) is Symbol for c in (s, 1 / s))]
    for (f, over), (g, other) in combinations(integrals, 2):
        if over.measure == other.measure and over.variable.is_Symbol == other.variable.is_Symbol:
            g = substitute(g, dict(zip(leaves(other.variable), leaves(over.variable), strict=False)))
            for u, v in zip(_roots(f), _roots(g), strict=False):
                yield facts.CauchySchwarz(u, v, over)
                yield from (
                    Expect((u - sign * c * v) ** 2, over) for c in scales for sign in (1, -1) if not isinstance(u, Abs)
                )
    for f, over in integrals:
        yield from (facts.CauchySchwarz(u, 1, over) for u in [f, *_roots(f)])
        for other in _measures(survey):  # |E_P u − E_Q u| against the spread of u and a divergence
            for u in _roots(f)[:1] if other.space == over.measure.space and other != over.measure else ():
                yield from (facts.CauchySchwarz(u, RN(other, over.measure, over.variable) - c, over) for c in (0, 1))


def _products(survey: Survey, bounds: list[Expr]) -> Iterator[Expr]:
    """Products of quantities that the hypotheses or the assumptions make non-negative."""
    factors = distinct([*bounds, *(f for f in survey.all_of(AppliedUndef) if f.is_nonnegative)])[:8]
    yield from (first * second for first, second in combinations_with_replacement(factors, 2))
    for (integrand, over), factor in product(_integrals(survey), factors):
        points = [s for s in factor.free_symbols if isinstance(s, Point) and s.space == over.measure.space]
        for kink, sign, point in product(integrand.atoms(Abs), (1, -1), points if over.variable.is_Symbol else ()):
            yield Expect(substitute(factor, {point: over.variable}) * _part_of_sign(kink.args[0], sign), over)
    means = distinct(mean for factor in factors for mean in survey.integrated(factor))[:8]
    yield from (first * second for first, second in combinations_with_replacement(means, 2))
