"""Jensen's inequality, tangents, and what the convexity of a divergence gives."""

from collections.abc import Iterable, Iterator
from itertools import combinations, permutations, product
from typing import Any

from sympy import Abs, Add, Basic, Dummy, Expr, Lambda, Mul, Pow, S, Sum, exp, expand_mul, log, oo
from sympy.core.function import AppliedUndef

from symgibbs.core import facts
from symgibbs.language.binding import Over, leaves, substitute
from symgibbs.language.concrete import Finite
from symgibbs.language.constructions import Marginal, ProductMeasure
from symgibbs.language.generators import GeneratorAt
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import Joint, Mixture
from symgibbs.language.references import Indices
from symgibbs.language.terms import MeasureExpr, MeasureSum, Quantity
from symgibbs.proving.candidates.material import REAL, built, integrals_of, measures_of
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


def jensen(survey: Survey) -> Iterator[Expr]:
    for integrand, over in integrals_of(survey):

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


def of_averages(survey: Survey) -> Iterator[Expr]:
    """Jensen's inequality where a function is applied to an average of two terms, or of a sum's."""
    for node in survey.all_of(log, exp, Abs, Pow, GeneratorAt):
        for phi, argument in _shapes(node, lambda part: part.is_Add or part.has(Sum, AppliedUndef, RN)):
            yield from (facts.Jensen(g, over, phi) for g, over in _as_averages(argument))


def _as_averages(value: Expr) -> Iterator[tuple[Expr, Over]]:
    scale, total = value.as_independent(Sum, as_Add=False)
    if isinstance(total, Sum) and len(total.limits) == 1 and total.limits[0][1] == 1:
        index, _, size = total.limits[0]
        if size.is_positive and size.is_integer and index not in scale.free_symbols:
            yield size * scale * total.function, Over(index, Indices(size) / size)
    pairs: dict[Expr, Expr] = {}
    for term in Add.make_args(expand_mul(value)) if value.has(AppliedUndef, RN) else ():
        weight, part = term.as_independent(AppliedUndef, RN, as_Add=False)
        pairs[part] = pairs.get(part, S.Zero) + weight
    if len(pairs) == 2 and not any(
        weight.could_extract_minus_sign() and not weight.is_Add for weight in pairs.values()
    ):
        whole = Add(*pairs.values())
        coin, (first, second) = Dummy("c"), pairs
        yield whole * ((1 - coin) * first + coin * second), Over(coin, Finite([w / whole for w in pairs.values()]))


def _as_means(value: Expr, survey: Survey) -> Iterator[tuple[Expr, Over]]:
    """Ways to write a value that is affine in one integral as a mean."""
    value = unfolded(value)
    integrals = [leaf for leaf in opaque_leaves(value) if isinstance(leaf, Quantity)]
    if len(integrals) == 1 and isinstance(integral := integrals[0], Expect):
        g, over = integral.args
        if value.free_symbols.isdisjoint(leaves(over.variable)):
            g = substitute(value, {integral: g})
            yield g, over
            for other in measures_of(survey):
                if other.space == over.measure.space and other != over.measure:
                    yield g / RN(other, over.measure, over.variable), Over(over.variable, other)


def tangents(survey: Survey) -> Iterator[Expr]:
    for node in survey.all_of(log):
        for phi in (RATIO - 1 - log(RATIO), 1 / RATIO - 1 + log(RATIO)):
            yield facts.Elementary(Lambda(RATIO, phi), node.args[0], 0, oo)
    for node in survey.all_of(exp):
        yield facts.Elementary(Lambda(REAL, exp(REAL) - 1 - REAL), node.exp, -oo, oo)
    for node, sign in product(survey.all_of(Abs), (1, -1)):
        yield part_of_sign(node.args[0], sign)


def part_of_sign(value: Expr, sign: int) -> Expr:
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


def processing(survey: Survey) -> Iterator[Expr]:
    found = list(_divergences(survey))
    kernels = distinct(Mixture(*node.args[:2]) for node in survey.all_of(Mixture, Joint))
    for phi, P, Q in found:
        for mixture in kernels:
            yield from built(facts.DataProcessing, mixture.kernel, mixture.over.variable, phi, P, Q)
        for k in (1, 2) if len(P.space.factors) == 2 else ():
            projection = Marginal(P, k).definition
            yield facts.DataProcessing(projection.kernel, projection.over.variable, phi, P, Q)
        for (over, *_), other in product(survey.stacks, [None, *measures_of(survey)]):
            if not (P + Q).free_symbols.isdisjoint(leaves(over.variable)):
                yield from built(facts.Convexity, P, Q, (over.variable, other or over.measure), phi)
        joints = [m.definition if isinstance(m, ProductMeasure) else m for m in (P, Q)]
        if phi.has(Abs) and all(isinstance(joint, Joint) for joint in joints):  # one factor at a time
            for kernel, prior in permutations(joints):
                middle = Joint(kernel.kernel, (kernel.over.variable, prior.over.measure))
                yield from built(facts.Subadditivity, P + middle, middle + Q, phi)
        for first, second in _matched_sums(P, Q):
            yield facts.Subadditivity(MeasureSum(*first), MeasureSum(*second), phi)
    for (phi, A, B), (other, C, D) in combinations(found, 2):  # the triangle inequality is subadditivity too
        for first, second in ((A, B), (B, A)) if phi == other and phi.has(Abs) else ():
            for third, fourth in ((C, D), (D, C)):
                if second == third:
                    yield from built(facts.Subadditivity, first + third, second + fourth, phi)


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
