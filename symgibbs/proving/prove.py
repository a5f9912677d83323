"""The search for a proof: as stated, or with the fewest hypotheses added."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import process_time
from typing import Any

from sympy import Basic, Ge, Gt

from symgibbs.core.atoms import OutOfTime, Unsupported
from symgibbs.core.certificate import Summand
from symgibbs.core.check import SECONDS, Outcome, check, enter
from symgibbs.core.conditions import holds
from symgibbs.core.shannon import nodes_in
from symgibbs.errors import InvalidInput
from symgibbs.language.binding import canonical
from symgibbs.language.notation import plain
from symgibbs.language.statements import Identity, Inequality, Statement
from symgibbs.proving.certificates import find_certificate
from symgibbs.proving.missing import complexity, strict, suggestions
lazy from symgibbs.proving.shannon import certify

MAX_ROUNDS = 5


@dataclass(frozen=True)
class Attempt:
    """`outcome` is the core's word on the statement with `missing` added."""

    outcome: Outcome | None
    missing: tuple[Basic, ...] = ()
    reason: str = ""
    timed_out: bool = False

    @property
    def proved(self) -> bool:
        return self.outcome is not None and self.outcome.holds

    @property
    def certificate(self) -> tuple[Summand, ...]:
        return tuple(self.outcome.certificate) if self.outcome and self.proved else ()

    @property
    def regularity(self) -> tuple[Basic, ...]:
        return self.outcome.regularity if self.outcome and self.proved else ()


def prove(statement: Statement, seconds: float = SECONDS) -> Attempt:
    """A proof as stated, or else one that needs more hypotheses."""
    started = process_time()
    attempt = prove_as_stated(statement, seconds)
    return attempt if attempt.proved else prove_with_more(statement, attempt, seconds - (process_time() - started))


def prove_as_stated(statement: Statement, seconds: float = SECONDS) -> Attempt:
    try:
        return _attempt(statement, process_time() + seconds)
    except OutOfTime:
        return _out_of_time()


def follows(condition: Basic, given: Sequence[Basic]) -> bool:
    """Whether the core sees at once that the hypotheses imply a condition."""
    try:
        (scope,) = enter(Identity(0, 0, given), process_time() + SECONDS)
        return holds(condition, scope) and not scope.ledger.missing
    except OutOfTime, Unsupported:
        return False


def _out_of_time() -> Attempt:
    return Attempt(None, reason="the search for a proof ran out of time; allow more with seconds=", timed_out=True)


def _attempt(statement: Statement, deadline: float) -> Attempt:
    if any(True for _ in nodes_in(statement)):
        found = certify(statement, deadline - process_time())
        if isinstance(found, str):
            return Attempt(None, reason=found)
        if found is not None and (outcome := check(statement, found, deadline)).holds:
            return Attempt(outcome)
    outcome = check(statement, (), deadline)
    if not outcome.holds and not outcome.obstacle:
        outcome = find_certificate(statement, outcome, deadline)
    return Attempt(outcome, reason="" if outcome.holds else _explain(outcome))


def _explain(outcome: Outcome) -> str:
    if outcome.obstacle:
        return outcome.obstacle
    for hint in outcome.hints:
        point, reference = hint.condition.measure.point, hint.condition.reference
        if point.free_symbols <= outcome.statement.free and not hint.binders:
            return (
                f"a derivative with respect to {plain(reference)} may be anything at the free point {plain(point)}; "
                f"add almost_everywhere=({point}, {reference})"
            )
    if outcome.needs:
        return f"a side may be undefined or infinite: {plain(outcome.missing[0])} was not shown"
    if isinstance(outcome.statement, Identity):
        return "the two sides have different normal forms"
    return "no certificate was found that the gap is non-negative"


def prove_with_more(statement: Statement, failed: Attempt, seconds: float = SECONDS) -> Attempt:
    """Add what the core asks for until the proof goes through; then drop each addition that it can do without."""
    deadline, attempt, added = process_time() + seconds, failed, list[Basic]()
    try:
        for _ in range(MAX_ROUNDS):
            new = _next_hypotheses(statement.assuming(*added), attempt.outcome)
            if not new and (stricter := [strict(hypothesis) for hypothesis in added]) == added:
                return failed
            added = added + new if new else stricter
            attempt = _attempt(statement.assuming(*added), deadline)
            if attempt.outcome and attempt.proved:
                return _fewest(statement, added, attempt.outcome, deadline)
    except OutOfTime:
        return _out_of_time()
    except InvalidInput:  # what was asked for contradicts what is given
        pass
    return failed


def with_finite_sides(statement: Any, deadline: float) -> Any:
    """The statement with the hypotheses that make both of its sides defined and finite, as far as they are found."""
    for _ in range(MAX_ROUNDS):
        outcome = check(statement, (), deadline)
        if not outcome.needs or not (new := _next_hypotheses(statement, outcome)):
            break
        statement = statement.assuming(*new)
    return statement


def _next_hypotheses(statement: Any, outcome: Outcome | None) -> list[Basic]:
    """Other conditions often follow from absolute continuity, so that is asked for first."""
    known = {canonical(hypothesis) for hypothesis in statement.given} | _restatements(statement)
    needs = () if outcome is None else outcome.needs
    continuities = [need for need in needs if not need.condition.is_Relational]
    for group in (continuities, needs, () if outcome is None else outcome.hints):
        found = {canonical(h): h for need in dict.fromkeys(group) for h in suggestions(need, statement)}
        if new := [hypothesis for key, hypothesis in found.items() if key not in known]:
            return new
    return []


def _restatements(statement: Any) -> set[Basic]:
    """The claim itself is no hypothesis."""
    if not isinstance(statement, Inequality):
        return set()
    gap = statement.larger - statement.smaller
    forms = [
        kind(*sides, evaluate=False) for kind in (Ge, Gt) for sides in ((gap, 0), (statement.larger, statement.smaller))
    ]
    return {canonical(form) for relation in forms for form in (relation, relation.reversed, relation.reversedsign)}


def _fewest(statement: Statement, added: list[Basic], outcome: Outcome, deadline: float) -> Attempt:
    for hypothesis in sorted(added, key=complexity, reverse=True):
        others = [other for other in added if other != hypothesis]
        without = check(statement.assuming(*others), outcome.certificate, deadline)
        if without.holds:
            added, outcome = others, without
    return Attempt(outcome, tuple(added))
