"""The search for a certificate. Each proposal goes to the core, and the first that it accepts is the proof."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from sympy import Basic, Eq, Expr, Ge, Gt, Le, Mul, S, Symbol, Tuple, exp, log
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symgibbs.core import conditions
from symgibbs.core.aliases import without_aliases
from symgibbs.core.atoms import Unsupported
from symgibbs.core.certificate import Boundary, Fact, Lemma, Summand, is_nonnegative
from symgibbs.core.check import Outcome, check
from symgibbs.core.facts import ByBothSigns, BySquares
from symgibbs.core.hypotheses import relations_of
from symgibbs.core.scope import Need
from symgibbs.core.shannon import nodes_in
from symgibbs.errors import InvalidInput
from symgibbs.language.binding import Over
from symgibbs.language.derived import Functional
from symgibbs.language.divergences import TotalVariation
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.spaces import Point
from symgibbs.language.statements import Identity, Inequality, Optimum
from symgibbs.language.terms import MeasureExpr, Quantity
from symgibbs.proving import reductions
from symgibbs.proving.candidates import as_written, families, pointwise_bounds
from symgibbs.proving.linear import Frame, combination
from symgibbs.proving.survey import Survey, distinct, needed, opaque_leaves
from symgibbs.proving.weights import Weigher
lazy from symgibbs.proving.shannon import candidates_for

MAX_DEPTH = 3
type Certificate = list[Summand]


def find_certificate(statement: Any, outcome: Outcome, deadline: float, depth: int = 0) -> Outcome:
    """The outcome with a certificate that the core accepts, or else the one that is closest. May raise `OutOfTime`."""
    search = _Search(statement, deadline, depth)
    lemmas = search.side_lemmas(outcome.needs)
    if lemmas:
        outcome = check(statement, lemmas, deadline)
    if outcome.holds or outcome.needs or outcome.obstacle or isinstance(getattr(statement, "lhs", None), MeasureExpr):
        return outcome
    by_cases = cache(partial(_by_cases, statement, deadline, depth))
    with suppress(InvalidInput):  # a proposal that cannot be built is no fault of the statement
        for certificate in _Search(statement.assuming(*_claims(lemmas)), deadline, depth).proposals():
            if (proposed := check(statement, [*lemmas, *certificate], deadline)).holds:
                return proposed
            if any(summand.weight.as_numer_denom()[1].free_symbols for summand in certificate) and by_cases():
                break
        return by_cases() or outcome
    return outcome


def _by_cases(statement: Any, deadline: float, depth: int) -> Outcome | None:
    """A weight may divide by a scalar that the hypotheses allow to be zero, so that case is treated apart."""
    if depth or not isinstance(statement, Inequality):
        return None
    symbols = sorted(_scalars(statement), key=str)
    scalars = [conditions.gap(h) for h in statement.given if isinstance(h, Ge | Le) and h.free_symbols <= set(symbols)]
    scalars += [s for s in symbols if s.is_zero is None and (s.is_nonnegative or s.is_nonpositive)]
    binders = Tuple(*filter(None, [statement.almost_everywhere]))
    cases: Certificate = []
    for scalar in scalars[:3]:
        case = partial(Boundary, statement.larger, statement.smaller, binders=binders, scalar=scalar)
        goal = case(summands=Tuple()).statement([*statement.given, *_claims(cases)])
        if (shown := _shown(goal, deadline, depth + 1)).holds:
            cases.append(Summand(S.Zero, case(summands=_packed(shown))))
    rest = _shown(statement.assuming(*_claims(cases)), deadline, depth + 1) if cases else None
    return check(statement, [*cases, *rest.certificate], deadline) if rest and rest.holds else None


def _both_ways(weight: Expr, term: Basic, means: list[Expr]) -> Certificate:
    """The mean of what is zero at every point is non-negative, and so is its opposite."""
    if not means:
        return [Summand(weight, term)]
    if isinstance(term, Eq):
        return [Summand(weight, term), Summand(-weight, term, converse=True)]
    opposite = Expect(-term.integrand, *term.binders) if isinstance(term, Expect) else -term
    size, terms = (-weight, (opposite, term)) if weight.could_extract_minus_sign() else (weight, (term, opposite))
    return [Summand(size, terms[0]), Summand(size, terms[1], converse=True)]


def _shown(goal: Inequality, deadline: float, depth: int) -> Outcome:
    outcome = check(goal, (), deadline)
    return outcome if outcome.holds or outcome.obstacle else find_certificate(goal, outcome, deadline, depth)


def _scalars(statement: Any) -> set[Symbol]:
    return {symbol for symbol in statement.free if isinstance(symbol, Symbol) and not isinstance(symbol, Point)}


def _packed(outcome: Outcome) -> Tuple:
    return Tuple(*(Tuple(summand.weight, summand.term) for summand in outcome.certificate))


def _claims(lemmas: Certificate) -> list[Basic]:
    return [summand.term.claim for summand in lemmas]


class _Search:
    def __init__(self, statement: Any, deadline: float, depth: int) -> None:
        self.statement, self.deadline, self.depth = without_aliases(statement), deadline, depth
        self.relations = relations_of(self.statement.given)

    def lemma(self, larger: Expr, smaller: Expr, binders: tuple[Over, ...] = (), deeper: int = 1) -> Summand | None:
        """A proof that larger ≥ smaller, for almost every point of the binders."""
        over = self.statement.almost_everywhere
        stack = Tuple(*needed((*binders, *([] if over is None or over in binders else [over])), larger - smaller))
        if self.depth + deeper > MAX_DEPTH:
            return None
        goal = Lemma(larger, smaller, Tuple(), stack).statement(self.statement.given)
        outcome = _shown(goal, self.deadline, self.depth + deeper)
        return Summand(S.Zero, Lemma(larger, smaller, _packed(outcome), stack)) if outcome.holds else None

    def side_lemmas(self, needs: tuple[Need, ...]) -> Certificate:
        """Signs that a root or a logarithm needs, and that are theorems: a divergence under a square root."""
        if not all(need.condition.is_Relational for need in needs):
            return []
        goals: dict[tuple[Expr, tuple[Over, ...]], None] = {}
        for condition, binders in dict.fromkeys(needs):
            gap = conditions.gap(condition)
            quantities = [leaf for leaf in opaque_leaves(gap) if isinstance(leaf, Expect | Functional)]
            goals.update({(quantity, binders): None for quantity in quantities})
            if quantities and isinstance(condition, Ge) and gap.as_coeff_Mul()[1] not in quantities:
                goals[gap, binders] = None
        found = (
            self.lemma(goal, S.Zero, binders, deeper=int(goal.is_Add or self.depth == 0)) for goal, binders in goals
        )
        return [lemma for lemma in found if lemma is not None]

    def proposals(self) -> Iterator[Certificate]:
        """The cheapest first."""
        if isinstance(self.statement, Identity):
            yield from self._for_identity(self.statement)
            return
        claim = self.statement.inequality if isinstance(self.statement, Optimum) else self.statement
        frame, gap = Frame(self.statement, self.deadline), claim.larger - claim.smaller
        if (target := frame.vector(gap)) is None:
            return
        hypotheses = [r for r in self.relations if isinstance(r, Relational) and r.has(Quantity)]
        survey = Survey([claim.larger, claim.smaller, *hypotheses], gap.free_symbols | _scalars(self.statement))
        weigher = Weigher(frame, target, self.relations)
        if any(True for _ in nodes_in(claim)):
            weigher.add(candidates_for(self.statement))
        likely, others = families(survey, self.relations, gap)
        yield from weigher.with_more(as_written(survey, self.relations))
        yield from reductions.comparisons(gap)
        yield from self._in_one_variable(gap, frame)
        yield from self._as_product(gap)
        for family in likely:
            yield from weigher.with_more(family())
        yield from self._through(claim, survey)
        yield from self._through_monotone_maps(gap, frame, early=True)
        for family in [*others, lambda: list(reductions.above_total_variation(survey))]:
            yield from weigher.with_more(family())
        yield from weigher.single_terms()
        for fact in reductions.convex_in_a_parameter(gap) if not self.depth else ():
            if frame.equal(fact.definition, gap):
                yield from self._with_lemmas(fact, frame)
        yield from self._through_monotone_maps(gap, frame, early=False)
        yield from self._under_one_integral(gap, frame)

    def _under_one_integral(self, gap: Expr, frame: Frame) -> Iterator[Certificate]:
        for integrand, binder in reductions.under_one_integral(gap):
            if frame.equal(integral := Expect(integrand, binder), gap):
                yield [Summand(S.One, integral)]
                if lemma := self.lemma(integrand, S.Zero, (binder,)):
                    yield [lemma, Summand(S.One, integral)]

    def _as_product(self, gap: Expr) -> Iterator[Certificate]:
        for first, second in reductions.as_products(gap):
            if (one := self.lemma(first, S.Zero)) and (other := self.lemma(second, S.Zero)):
                yield [*(lemma for lemma in (one, other) if lemma.term.certificate), Summand(first, second)]

    def _through(self, claim: Inequality, survey: Survey) -> Iterator[Certificate]:
        is_plain = not claim.smaller.has(log, exp, RN) and not claim.larger.has(TotalVariation)
        stones = reductions.stepping_stones(claim.smaller, survey, pointwise_bounds(survey, self.relations))
        for stone in distinct(stones) if is_plain and not self.depth else ():
            if (low := self.lemma(stone, claim.smaller)) and (high := self.lemma(claim.larger, stone)):
                yield [low, high, Summand(S.One, stone - claim.smaller), Summand(S.One, claim.larger - stone)]

    def _for_identity(self, identity: Identity) -> Iterator[Certificate]:
        """From equations among the hypotheses, or as two inequalities."""
        relations = [r for r in self.relations if isinstance(r, Relational) and not isinstance(r.lhs, MeasureExpr)]
        if not any(r.rel_op in ("==", "<=", ">=") and r.has(Quantity, AppliedUndef) for r in relations):
            return
        frame = Frame(identity, self.deadline)
        survey = Survey([identity.lhs, identity.rhs], (identity.lhs - identity.rhs).free_symbols | _scalars(identity))
        equations = [r for r in relations if isinstance(r, Eq)]
        pointwise = [r for r in equations if any(isinstance(symbol, Point) for symbol in r.free_symbols)]
        means = [m for r in pointwise for zero in survey.instances(conditions.gap(r)) for m in survey.integrated(zero)]
        terms = [Summand(S.One, term) for term in [*(r for r in equations if r not in pointwise), *means]]
        columns = {summand.term: vector for summand in terms if (vector := frame.vector(summand.value))}
        weights = combination(frame.vector(identity.lhs - identity.rhs) or {}, list(columns.values()))
        if weights is not None:
            yield [
                s
                for weight, term in zip(weights, columns, strict=True)
                if weight
                for s in _both_ways(weight, term, means)
            ]
        if (upper := self.lemma(identity.lhs, identity.rhs)) and (lower := self.lemma(identity.rhs, identity.lhs)):
            yield [*upper.term.certificate, *(s._replace(converse=True) for s in lower.term.certificate)]

    def _with_lemmas(self, term: Expr, frame: Frame) -> Iterator[Certificate]:
        """A fact, after proofs of those of its requirements that are not plain."""
        lemmas: Certificate = []
        if not is_nonnegative(Mul(*(f for f in Mul.make_args(term) if not isinstance(f, Fact))), frame.scope):
            return
        for condition in next(f for f in Mul.make_args(term) if isinstance(f, Fact)).requirements:
            try:
                plain = frame.normal_form(conditions.gap(condition)) is not None and conditions.holds(
                    condition, frame.scope
                )
            except Unsupported:
                return
            if not plain:
                if isinstance(condition, Gt) or not (lemma := self.lemma(condition.gts, condition.lts)):
                    return
                lemmas.append(lemma)
        yield [*lemmas, Summand(S.One, term)]

    def _in_one_variable(self, gap: Expr, frame: Frame) -> Iterator[Certificate]:
        ends = [side for r in self.relations if isinstance(r, Relational) for side in r.args if side.is_Rational]
        for fact in reductions.in_one_variable(gap, ends):
            if gap.as_coeff_Add()[1].as_coeff_Mul()[1] != fact.args[1] and fact.is_sound():
                yield from self._with_lemmas(fact, frame)

    def _through_monotone_maps(self, gap: Expr, frame: Frame, early: bool) -> Iterator[Certificate]:
        """Roots and absolute values are undone early, since no sum of facts is likely to hold one."""
        for fact in dict.fromkeys(reductions.through_monotone_maps(gap)) if self.depth < MAX_DEPTH else ():
            if isinstance(fact, BySquares | ByBothSigns) == early:
                yield from self._with_lemmas(fact, frame)
