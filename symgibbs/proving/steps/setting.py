"""The hypotheses of a proof, and the one place where its lines are put to the core."""

from collections.abc import Sequence
from copy import copy

from sympy import Abs, Basic, S, preorder_traversal

from symgibbs.core.atoms import OutOfTime
from symgibbs.core.certificate import Summand
from symgibbs.core.check import Outcome, check
from symgibbs.errors import SymgibbsError
from symgibbs.language.binding import Over, canonical, fresh_point
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import KernelAt, Posterior, ProbabilityMeasure
from symgibbs.language.statements import Identity, Inequality, Statement
from symgibbs.language.terms import AbsolutelyContinuous, MeasureExpr
from symgibbs.proving.steps.proof import Step, Words, joined


class Unchecked(Exception):
    """The core does not accept a line by itself, so a coarser one has to do."""


class Setting:
    def __init__(
        self, given: tuple[Basic, ...], almost_everywhere: Over | None = None, written: Sequence[Basic] = ()
    ) -> None:
        self.written = {term: place for place, term in enumerate(written)}
        self.given, self.almost_everywhere = given, almost_everywhere
        self._outcomes: dict[tuple[Statement, tuple[Summand, ...]], Outcome] = {}
        self._canonical: dict[Basic, Basic] = {}

    def equation(self, lhs: Basic, rhs: Basic) -> Identity:
        return Identity(lhs, rhs, self.given, self.almost_everywhere)

    def step(self, statement: Statement, grounds: Words, certificate: tuple[Summand, ...] = ()) -> Step | None:
        """The line, if the core accepts it under the hypotheses as they stand."""
        return Step(statement, grounds, certificate) if self._outcome(statement, certificate).holds else None

    def checked(self, statement: Statement, grounds: Words, certificate: tuple[Summand, ...] = ()) -> Step:
        if (step := self.step(statement, grounds, certificate)) is None:
            raise Unchecked
        return step

    def missing(self, statement: Statement) -> tuple[Basic, ...]:
        return self._outcome(statement, ()).missing

    def _outcome(self, statement: Statement, certificate: tuple[Summand, ...]) -> Outcome:
        if (statement, certificate) not in self._outcomes:
            try:
                self._outcomes[statement, certificate] = check(statement, certificate)
            except OutOfTime:
                self._outcomes[statement, certificate] = Outcome(statement, certificate)
        return self._outcomes[statement, certificate]

    def equal(self, lhs: Basic, rhs: Basic) -> bool:
        try:
            return self.step(self.equation(lhs, rhs), ()) is not None
        except SymgibbsError:  # a side has no value, or the two are on different spaces
            return False

    def dominates(self, reference: MeasureExpr, measure: MeasureExpr) -> bool:
        point = fresh_point(measure.space, measure, reference)
        return self.equal(Expect(RN(measure, reference, point), (point, reference)), Expect(1, (point, measure)))

    def has_mass_one(self, measure: MeasureExpr) -> bool:
        if isinstance(measure, ProbabilityMeasure | KernelAt | Posterior):
            return True
        return self.where_defined(measure).equal(Expect(1, (fresh_point(measure.space, measure), measure)), S.One)

    def where_defined(self, measure: MeasureExpr) -> Setting:
        """A posterior exists only at almost every observation."""
        posteriors = (part for part in preorder_traversal(measure) if isinstance(part, Posterior))
        seen = next((Over(p.point, p.evidence) for p in posteriors if p.point in measure.free), None)
        if seen is None:
            return self
        setting = copy(self)  # shares what the core has said
        setting.almost_everywhere = seen
        return setting

    def where_finite(self, statement: Identity | Inequality) -> tuple[Setting, Words]:
        """The core accepts a claim that holds because a divergence is +∞. The lines leave that case out."""
        needed = self.missing(self.equation(Abs(statement.lhs, evaluate=False), -Abs(statement.rhs, evaluate=False)))
        if not (needed := tuple(condition for condition in needed if isinstance(condition, AbsolutelyContinuous))):
            return self, ()
        setting = copy(self)
        setting.given = (*self.given, *needed)
        moving = any(symbol.is_Symbol for condition in needed for symbol in condition.free - statement.free)
        why = (
            "both sides are infinite" if isinstance(statement, Identity) else "an infinite divergence settles the claim"
        )
        assumed = joined((condition,) for condition in needed)
        return setting, ("We may assume that ", *assumed, f"{' off a null set' * moving}, since otherwise {why}. ")

    def key(self, term: Basic) -> Basic:
        """What two terms share when they differ only in the names of bound variables."""
        if term not in self._canonical:
            self._canonical[term] = canonical(term)
        return self._canonical[term]

    def same(self, first: Basic, second: Basic) -> bool:
        return first == second or (type(first) is type(second) and self.key(first) == self.key(second))
