"""Divergences between the measures of a statement, and those that a proof may pass through."""

from collections.abc import Iterator
from itertools import permutations, product

from sympy import Expr, Mul, exp, log
from sympy.core.function import AppliedUndef

from symgibbs.core import facts
from symgibbs.language.binding import fresh_point, leaves
from symgibbs.language.constructions import Marginal, MeanMarginal, ProductMeasure
from symgibbs.language.gibbs import Gibbs, LogPartition
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import IID, Joint, Mixture, Posterior, WithDensity
from symgibbs.language.spaces import SampleSpace
from symgibbs.language.terms import MeasureExpr, MeasureSum
from symgibbs.proving.candidates.material import integrals_of, measures_of
from symgibbs.proving.survey import Survey, distinct, parts, unfolded

MAX_MEASURES = 12


def tilts(survey: Survey) -> list[MeasureExpr]:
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


def outputs(survey: Survey) -> Iterator[MeasureExpr]:
    """The law of the output of each kernel, under each binder of its input."""
    for measure, (over, *_) in product(measures_of(survey), survey.stacks):
        if not measure.free_symbols.isdisjoint(leaves(over.variable)):
            yield Mixture(measure, over)


def companions(survey: Survey) -> Iterator[MeasureExpr]:
    """Measures that a proof may pass through: outputs, parts, marginals and their products."""
    yield from outputs(survey)
    for measure in measures_of(survey):
        yield from parts(measure)
        if isinstance(measure, Joint):
            yield from (measure.kernel, measure.over.measure, Mixture(*measure.args))
        if isinstance(measure.space, SampleSpace) and not isinstance(measure, IID):
            yield IID(MeanMarginal(measure), measure.space.size)
        if len(measure.space.factors) == 2:
            yield ProductMeasure(Marginal(measure, 1), Marginal(measure, 2))


def weighted(survey: Survey) -> Iterator[Expr]:
    """Divergences to measures that are not normalised: an integrand or the argument of a logarithm is the density."""
    own, integrals = measures_of(survey), integrals_of(survey)
    signed = [WithDensity(g, over) for g, over in integrals if g.is_positive or isinstance(g, exp)]
    yield from (facts.LogSum(P, Q) for P, Q in permutations(signed[:4], 2) if P.space == Q.space)
    for (g, (variable, P)), Q in product(integrals, own):
        if isinstance(g, log) and not g.has(RN) and P.space == Q.space:
            for reference in dict.fromkeys((Q, MeasureSum(*parts(Q)) if len(parts(Q)) > 1 else Q)):
                yield facts.UnnormalisedDivergence(P, WithDensity(g.args[0], (variable, reference)))
    for whole in own:  # a part of a sum has a bounded density
        for part, weight in parts(whole).items() if len(parts(whole)) > 1 else ():
            y = fresh_point(whole.space, whole)
            yield Expect(facts.ByExponentials(-log(weight), log(RN(part, whole, y))), (y, part))


def between_measures(survey: Survey, more: list[MeasureExpr], everything: bool) -> Iterator[Expr]:
    own = measures_of(survey)
    pool = distinct([*own, *more])
    for space in dict.fromkeys(measure.space for measure in pool):
        group = [measure for measure in pool if measure.space == space][:MAX_MEASURES]
        for P, Q in permutations(group, 2):
            if everything or P in own:
                yield facts.Divergence(P, Q)
        for P, Q in permutations([measure for measure in group if measure in own], 2) if everything else ():
            yield from (facts.LogSum(P, Q), facts.UnnormalisedDivergence(P, Q))
    for (g, over), P in product(integrals_of(survey), own) if everything or not survey.all_of(LogPartition) else ():
        if any(isinstance(factor, exp | AppliedUndef) for factor in Mul.make_args(g)) and P.space == over.measure.space:
            yield facts.UnnormalisedDivergence(P, WithDensity(g, over))
