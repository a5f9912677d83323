"""Non-negative quantities that might add up to the gap of an inequality, the likeliest first."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from typing import Any

from sympy import Abs, Basic, Derivative, Eq, Expr, Pow, exp, log
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symgibbs.core import facts
from symgibbs.core.conditions import gap
from symgibbs.language.constructions import Marginal, Pushforward
from symgibbs.language.divergences import KL
from symgibbs.language.generators import Conjugate, DivergenceGenerator, FGibbs, GeneratorAt, Slope
from symgibbs.language.integrals import RN
from symgibbs.language.measures import Joint, Mixture
from symgibbs.language.moments import Covariance, Variance
from symgibbs.language.spaces import Point
from symgibbs.language.terms import Quantity, Scaled
from symgibbs.proving.candidates.convexity import jensen, of_averages, processing, tangents
from symgibbs.proving.candidates.material import built, measures_of
from symgibbs.proving.candidates.measures import between_measures, companions, outputs, tilts, weighted
from symgibbs.proving.candidates.squares import plainly_signed, products, quadratic
from symgibbs.proving.survey import Survey, distinct

type Family = Callable[[], list[Basic]]


def _usable(relations: list[Basic]) -> tuple[list[Relational], list[Relational]]:
    """The hypotheses that order two numbers: those about no point, and those about every point."""
    ordering = [r for r in relations if isinstance(r, Relational) and r.rel_op != "!=" and isinstance(r.lhs, Expr)]
    pointwise = [r for r in ordering if any(isinstance(symbol, Point) for symbol in r.free_symbols)]
    return [r for r in ordering if r not in pointwise], pointwise


def pointwise_bounds(survey: Survey, relations: list[Basic]) -> list[Expr]:
    """What the hypotheses and the assumptions make non-negative at the statement's points."""
    gaps = [side * gap(r) for r in _usable(relations)[1] for side in ((1, -1) if isinstance(r, Eq) else (1,))]
    signed = [applied for applied in survey.all_of(AppliedUndef) if applied.is_nonnegative]
    return distinct([*(instance for bound in gaps for instance in survey.instances(bound)), *signed])


def as_written(survey: Survey, relations: list[Basic]) -> list[Basic]:
    """The hypotheses, and what is non-negative in the statement as it stands."""
    terms = [*_written_facts(survey), *pointwise_bounds(survey, relations)]
    return [*_usable(relations)[0], *_integrated(terms, survey)]


def families(survey: Survey, relations: list[Basic], gap: Expr) -> tuple[list[Family], list[Family]]:
    """Those that the form of the gap suggests, and the others. A candidate whose requirements fail is dropped later."""
    bounds = pointwise_bounds(survey, relations)
    compared = [measure for ratio in survey.all_of(RN) for measure in ratio.args[:2]]
    is_curved = any(node.base.has(Quantity) and node.exp.is_positive for node in gap.atoms(Pow))
    is_entropic = bool(survey.all_of(log))
    suggested: dict[Callable[[], Iterable[Expr]], Any] = {
        lambda: between_measures(survey, tilts(survey), everything=False): tilts(survey),
        lambda: processing(survey): any(m.has(Mixture, Joint, Marginal, Pushforward, Scaled) for m in compared),
        lambda: between_measures(survey, [*tilts(survey), *outputs(survey)], everything=True): is_entropic,
        lambda: products(survey, bounds): len(bounds) > 1,
        lambda: quadratic(survey): is_curved or gap.has(Variance, Covariance, Derivative),
        lambda: [*jensen(survey), *tangents(survey)]: gap.has(log, exp, Abs, Pow, DivergenceGenerator),
        lambda: of_averages(survey): False,
        lambda: [*between_measures(survey, [*tilts(survey), *companions(survey)], True), *weighted(survey)]: False,
    }
    ranked: tuple[list[Family], list[Family]] = [], []
    for terms, is_likely in suggested.items():
        ranked[not is_likely].append(partial(_drawn, terms, survey))
    return ranked


def _drawn(terms: Callable[[], Iterable[Expr]], survey: Survey) -> list[Basic]:
    return _integrated(terms(), survey)


def _integrated(terms: Iterable[Expr], survey: Survey) -> list[Basic]:
    return [integral for term in distinct(terms) for integral in survey.integrated(term)]


def _written_facts(survey: Survey) -> Iterator[Expr]:
    for divergence in survey.all_of(KL):
        yield facts.Divergence(*divergence.args)
        yield facts.LogSum(*divergence.args)
    yield from plainly_signed(survey)
    for optimiser in survey.all_of(FGibbs):
        for measure in measures_of(survey):
            yield from built(facts.Suboptimality, measure, optimiser)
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
