"""The search for a certificate. Each proposal goes to the core, and the first that it accepts is the proof."""

from collections.abc import Iterator
from typing import Any

from sympy import Basic, Eq, Expr, Ge, Gt, Le, Mul, S, Symbol, Tuple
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
from symgibbs.language.binding import Over, leaves
from symgibbs.language.derived import Functional
from symgibbs.language.integrals import Expect
from symgibbs.language.spaces import Point
from symgibbs.language.statements import Identity, Inequality, Optimum
from symgibbs.language.terms import MeasureExpr, Quantity
from symgibbs.proving import reductions
from symgibbs.proving.candidates import stages
from symgibbs.proving.linear import Frame, combination
from symgibbs.proving.survey import Survey, needed, opaque_leaves
from symgibbs.proving.weights import Weigher

MAX_DEPTH = 3
Certificate = list[Summand]


def find_certificate(statement: Any, outcome: Outcome, deadline: float, depth: int = 0) -> Outcome:
    """The outcome with a certificate that the core accepts, or else the one that is closest. May raise `OutOfTime`."""
    search = _Search(statement, deadline, depth)
    lemmas = search.side_lemmas(outcome.needs)
    if lemmas:
        outcome = check(statement, lemmas, deadline)
    if outcome.holds or outcome.needs or outcome.obstacle or isinstance(getattr(statement, "lhs", None), MeasureExpr):
        return outcome
    for certificate in _Search(statement.assuming(*_claims(lemmas)), deadline, depth).proposals():
        proposed = check(statement, [*lemmas, *certificate], deadline)
        if proposed.holds:
            return proposed
    return _by_cases(statement, deadline, depth) or outcome


def _by_cases(statement: Any, deadline: float, depth: int) -> Outcome | None:
    """A weight may divide by a scalar that the hypotheses allow to be zero, so that case is treated apart."""
    if depth or not isinstance(statement, Inequality):
        return None
    symbols = sorted((s for s in statement.free if type(s) is Symbol), key=str)
    scalars = [conditions.gap(h) for h in statement.given if isinstance(h, Ge | Le) and h.free_symbols <= set(symbols)]
    scalars += [s for s in symbols if s.is_zero is None and (s.is_nonnegative or s.is_nonpositive)]
    binders = Tuple(*filter(None, [statement.almost_everywhere]))
    cases: Certificate = []
    try:
        for scalar in scalars[:3]:
            goal = Boundary(statement.larger, statement.smaller, Tuple(), binders, scalar).statement(
                [*statement.given, *_claims(cases)]
            )
            if (shown := _shown(goal, deadline, depth + 1)).holds:
                cases.append(
                    Summand(S.Zero, Boundary(statement.larger, statement.smaller, _packed(shown), binders, scalar))
                )
        rest = _shown(statement.assuming(*_claims(cases)), deadline, depth + 1) if cases else None
    except InvalidInput:  # a case that the other hypotheses rule out
        return None
    return check(statement, [*cases, *rest.certificate], deadline) if rest and rest.holds else None


def _shown(goal: Inequality, deadline: float, depth: int) -> Outcome:
    outcome = check(goal, (), deadline)
    return outcome if outcome.holds or outcome.obstacle else find_certificate(goal, outcome, deadline, depth)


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
        statement = self.statement
        if isinstance(statement, Identity):
            yield from self._for_identity(statement)
            return
        claim = statement.inequality if isinstance(statement, Optimum) else statement
        frame, gap = Frame(statement, self.deadline), claim.larger - claim.smaller
        if (target := frame.vector(gap)) is None:
            return
        over = statement.almost_everywhere
        hypotheses = [r for r in self.relations if isinstance(r, Relational) and r.has(Quantity)]
        survey = Survey(
            [claim.larger, claim.smaller, *hypotheses],
            [
                *gap.free_symbols,
                *statement.free_symbols - _points(statement.given),
                *(leaves(over.variable) if over else ()),
            ],
        )
        weigher = Weigher(frame, target, self.relations)
        if any(True for _ in nodes_in(statement)):
            from symgibbs.proving.shannon import candidates_for

            weigher.add(candidates_for(statement))
        for position, batch in enumerate(stages(survey, self.relations)):
            if weigher.add(batch):
                yield from weigher.certificates()
            if position == 0:
                yield from (
                    certificate for certificate in reductions.comparisons(gap) if certificate[-1].term.is_sound()
                )
                yield from self._in_one_variable(gap, frame)
            if position == 2:
                yield from self._through_monotone_maps(gap, frame, early=True)
        yield from weigher.single_terms()
        yield from self._through_monotone_maps(gap, frame, early=False)
        for integrand, binder in reductions.under_one_integral(gap):
            if frame.equal(integral := Expect(integrand, binder), gap):
                yield [Summand(S.One, integral)]
                if lemma := self.lemma(integrand, S.Zero, (binder,)):
                    yield [lemma, Summand(S.One, integral)]

    def _for_identity(self, identity: Identity) -> Iterator[Certificate]:
        """From equations among the hypotheses, or as two inequalities."""
        relations = [r for r in self.relations if isinstance(r, Relational) and not isinstance(r.lhs, MeasureExpr)]
        if not any(r.rel_op in ("==", "<=", ">=") and r.has(Quantity, AppliedUndef) for r in relations):
            return
        frame = Frame(identity, self.deadline)
        equations = {r: v for r in relations if isinstance(r, Eq) and (v := frame.vector(conditions.gap(r)))}
        weights = combination(frame.vector(identity.lhs - identity.rhs) or {}, list(equations.values()))
        if weights is not None:
            yield [Summand(weight, equation) for weight, equation in zip(weights, equations, strict=True) if weight]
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


def _points(hypotheses: tuple[Basic, ...]) -> set[Basic]:
    return {symbol for hypothesis in hypotheses for symbol in hypothesis.free_symbols if isinstance(symbol, Point)}
