"""`verify`: the prover's word and the evaluator's, joined into one verdict."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from time import process_time
from typing import Any, NoReturn

from sympy import Basic

from symgibbs.core.check import reads_within_supports
from symgibbs.errors import InternalError, InvalidInput
from symgibbs.language import services
from symgibbs.language.integrals import RN
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Posterior
from symgibbs.language.notation import plain
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.language.statements import Identity, Optimum, Statement
from symgibbs.numerics import search
from symgibbs.proving.prove import Attempt, follows, prove_as_stated, prove_with_more
from symgibbs.proving.unused import unused_hypotheses
lazy from symgibbs.numerics.closed_forms import conditional_closed_form
lazy from symgibbs.numerics.closed_forms.densities import is_atomic
lazy from symgibbs.numerics.continuous import known_to_fail
lazy from symgibbs.proving.steps import steps

SECONDS = 10.0
FIRST_TRY = 1.0  # then a counterexample is sought, so that a false inequality does not wait for a long search


@dataclass(eq=False)
class Verdict:
    """What is known of a statement. `status` is proved, conditional, refuted or undecided."""

    statement: Any
    status: str
    attempt: Attempt = field(default=Attempt(None), repr=False)
    counterexample: Any = None
    checks: int = 0  # numerical instances on which the statement held
    reason: str = ""
    seconds: float = 0.0
    closed_form: Any = None  # the statement that was proved in its place, between the closed forms of its sides

    def __bool__(self) -> NoReturn:
        raise TypeError('a verdict may be undecided, so it has no truth value; compare verdict.status == "proved"')

    @property
    def _is_shown(self) -> bool:
        return self.status in ("proved", "conditional")

    @property
    def missing(self) -> tuple[Basic, ...]:
        """The hypotheses to add, if the verdict is conditional."""
        return self.attempt.missing if self._is_shown else ()

    @property
    def regularity(self) -> tuple[Basic, ...]:
        """What the proof assumes beyond the hypotheses. All of it holds on finite spaces."""
        return self.attempt.regularity if self._is_shown else ()

    @property
    def certificate(self) -> tuple[Any, ...]:
        return self.attempt.certificate if self._is_shown else ()

    @cached_property
    def steps(self) -> Any:
        """The proof, as a person would write it."""
        if not self._is_shown:
            return ()
        shown = self.statement.assuming(*self.missing) if self.closed_form is None else self.closed_form
        return steps(shown, self.certificate)

    @cached_property
    def residual(self) -> Any:
        """What is left of lhs − rhs, if the statement is not proved."""
        return None if self._is_shown else services.simplify(self.statement)

    @cached_property
    def repairs(self) -> list[Any]:
        """Proved statements one small edit away from a refuted one, the likeliest first."""
        return services.repairs(self.statement, self.counterexample) if self.status == "refuted" else []

    @cached_property
    def unused(self) -> tuple[Basic, ...]:
        """Hypotheses that can all be dropped, and the statement is still proved."""
        shown = self.statement.assuming(*self.missing) if self.closed_form is None else None
        return unused_hypotheses(shown, self.certificate) if self._is_shown and shown else ()

    def latex(self, **options: Any) -> str:
        return services.statement_latex(self, **options)

    def _repr_markdown_(self) -> str:
        return services.verdict_markdown(self)

    def __repr__(self) -> str:
        lines = [self.status + (f": {self.reason}" if self.reason else "")]
        lines += [f"  needs {plain(hypothesis)}" for hypothesis in self.missing]
        lines += [f"  assumes {plain(condition)}" for condition in self.regularity]
        if self.counterexample is not None:
            lines += [f"  {line}" for line in str(self.counterexample).splitlines()]
        changes = [repair.change.lines(repair) for repair in self.repairs]
        lines += [f"  {'or to' if k else 'did you mean to'} {change[0]}?" for k, change in enumerate(changes)]
        lines += dict.fromkeys(f"  {definition}" for change in changes for definition in change[1:])
        if self.status == "undecided":
            lines += [f"  left over: {plain(self.residual)}"] if self.residual else []
            lines.append(f"  held on {self.checks} numerical instances, which proves nothing")
        return "\n".join(lines)


def verify(statement: Statement, *, seconds: float = SECONDS, seed: int = 0) -> Verdict:
    """Prove or refute a statement within about `seconds` of processor time."""
    if not seconds > 0:
        raise InvalidInput(f"seconds={seconds!r} must be a positive number")
    started = process_time()
    verdict = _decide(statement, started + seconds, seed)
    verdict.seconds = process_time() - started
    return verdict


def _decide(statement: Statement, deadline: float, seed: int) -> Verdict:
    def share(part: float) -> float:
        return max(deadline - process_time(), 0) * part

    glance = search.cross_check(statement)
    if glance.counterexample is not None:
        return Verdict(statement, "refuted", counterexample=glance.counterexample)
    attempt = prove_as_stated(statement, share(0.6) if isinstance(statement, Identity) else min(share(0.3), FIRST_TRY))
    if attempt.proved:
        return _confirmed(statement, attempt, glance)
    if (in_closed_form := _by_closed_forms(statement, glance, share(0.5))) is not None:
        return in_closed_form
    found = search.find_counterexample(statement, seed=seed, seconds=share(0.5))
    if found.counterexample is not None:
        return Verdict(statement, "refuted", counterexample=found.counterexample)
    if attempt.timed_out and (attempt := prove_as_stated(statement, share(0.7))).proved:
        return _confirmed(statement, attempt, found)
    attempt = prove_with_more(statement, attempt, share(1))
    if not attempt.proved:
        return Verdict(statement, "undecided", checks=found.passed, reason=attempt.reason)
    completed = statement.assuming(*attempt.missing)
    if search.find_instance(completed.given) is None:
        needed = ", ".join(map(plain, attempt.missing))
        return Verdict(
            statement, "undecided", checks=found.passed, reason=f"it needs {needed}, which may be impossible"
        )
    return _confirmed(statement, attempt, search.cross_check(completed))


def _by_closed_forms(statement: Any, numbers: Any, seconds: float) -> Verdict | None:
    """A statement about named laws, proved between the closed forms of its sides."""
    if not statement.has(NamedLaw, Lebesgue, Counting) or isinstance(statement, Optimum):
        return None
    over = statement.almost_everywhere
    if over and any(not over.variable.free_symbols.isdisjoint(h.free_symbols) for h in statement.given):
        return None
    left, right = map(conditional_closed_form, (statement.lhs, statement.rhs))
    if left is None or right is None:
        return None
    (lhs, first), (rhs, second) = left, right
    reduced = statement.but(lhs=lhs, rhs=rhs)
    if reduced == statement or not all(follows(condition, statement.given) for condition in (*first, *second)):
        return None
    if _may_depend_on_versions(statement):
        return None
    attempt = prove_as_stated(reduced, seconds)
    return replace(_confirmed(statement, attempt, numbers), closed_form=reduced) if attempt.proved else None


def _may_depend_on_versions(statement: Statement) -> bool:
    """A closed form takes the continuous version of a density, but a statement must hold for every version."""
    laws = [ratio.reference for ratio in statement.atoms(RN)] + [law.kernel for law in statement.atoms(Posterior)]
    return not all(map(is_atomic, laws)) and not reads_within_supports(statement)


def _confirmed(statement: Statement, attempt: Attempt, numbers: Any) -> Verdict:
    """A proof becomes a verdict only if the evaluator agrees, and no regularity condition is known to fail."""
    if numbers.counterexample is not None:
        raise InternalError(
            f"symgibbs proved {statement}, but it fails on this instance:\n{numbers.counterexample}\n"
            "Please report this fault."
        )
    if numbers.undefined is not None:
        reason = f"the algebra works out, but a side is undefined on this instance:\n{numbers.undefined}"
        return Verdict(statement, "undecided", checks=numbers.passed, reason=reason)
    if statement.has(Lebesgue, Counting, NamedLaw):
        given = [*statement.given, *attempt.missing]
        if (failing := next((entry for entry in attempt.regularity if known_to_fail(entry, given)), None)) is not None:
            reason = f"the proof assumes {plain(failing)}, which fails"
            return Verdict(statement, "undecided", checks=numbers.passed, reason=reason)
    return Verdict(statement, "conditional" if attempt.missing else "proved", attempt, checks=numbers.passed)
