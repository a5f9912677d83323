"""The one place where a statement is accepted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import process_time
from typing import Any

from sympy import Basic, Expr, S

from symgibbs.core import (
    algebra,
    aliases,
    conditions,
    densities,
    hypotheses,
    infinity,
    optimisers,
    places,
    reading,
    regularity,
    shannon,
    signs,
)
from symgibbs.core.atoms import OutOfTime, Poly, Unsupported, World, as_poly, minus
from symgibbs.core.certificate import Fact, Lemma, Summand, is_valid
from symgibbs.core.scope import Ledger, Need, Scope
from symgibbs.language.binding import substitute
from symgibbs.language.generators import FGibbs, FNormaliser
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Dirac
from symgibbs.language.references import Counting
from symgibbs.language.statements import Identity, Inequality, Optimum, Statement
from symgibbs.language.terms import AbsolutelyContinuous, MeasureExpr

SECONDS = 5.0


@dataclass
class Outcome:
    statement: Statement
    certificate: Sequence[Summand]
    closes: bool = False  # the algebra works out, if every side condition is granted
    needs: tuple[Need, ...] = ()
    hints: tuple[Need, ...] = ()
    obstacle: str = ""
    on_finite_alphabets: bool = False
    lemmas: list[Outcome] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        return self.closes and not self.needs

    @property
    def missing(self) -> tuple[Basic, ...]:
        return tuple(dict.fromkeys(need.condition for need in self.needs))

    @cached_property
    def regularity(self) -> tuple[Basic, ...]:
        if self.on_finite_alphabets:
            return ()
        own = regularity.assumed_by(aliases.without_aliases(self.statement), [s.value for s in self.certificate])
        return regularity.distinct([*own, *(condition for lemma in self.lemmas for condition in lemma.regularity)])


def check(statement: Statement, certificate: Sequence[Summand] = (), deadline: float | None = None) -> Outcome:
    """Whether the statement holds under its hypotheses and the outcome's regularity. May raise `OutOfTime`."""
    if shannon.proves(statement, certificate):
        return Outcome(statement, certificate, closes=True, on_finite_alphabets=True)
    deadline = process_time() + SECONDS if deadline is None else deadline
    outcome = _attempt(statement, certificate, deadline, unfold=False)
    if not outcome.holds and statement.has(NamedLaw, FGibbs, FNormaliser):
        unfolded = _attempt(statement, certificate, deadline, unfold=True)
        return unfolded if unfolded.holds else outcome
    return outcome


def reads_within_supports(statement: Statement) -> bool:
    """Whether each derivative and each posterior is read only where all its versions agree."""
    try:
        outcome = check(statement)
    except OutOfTime:
        return False
    return not (outcome.obstacle or outcome.hints or any(need.has(Dirac) for need in outcome.missing))


def _attempt(statement: Any, certificate: Sequence[Summand], deadline: float, unfold: bool) -> Outcome:
    outcome = Outcome(statement, certificate)
    try:
        statement = stated = aliases.without_aliases(statement)
        for lemma in [summand.term for summand in certificate if isinstance(summand.term, Lemma)]:
            shown = _attempt(lemma.statement(statement.given), lemma.certificate, deadline, unfold)
            if not (shown.holds and lemma.applies_to(statement)):
                return replace(shown, statement=outcome.statement, certificate=certificate, closes=False)
            outcome.lemmas.append(shown)
            statement = statement.assuming(lemma.claim)
        certificate = [summand for summand in certificate if not isinstance(summand.term, Lemma)]
        scopes = enter(statement, deadline, unfold)
        outcome.closes = all([_closes(statement, certificate, scope) for scope in scopes])  # noqa: C419  all needs count
        if isinstance(stated, Optimum) and outcome.closes:
            at_optimiser = enter(Identity(0, 0, _fixed(stated), stated.almost_everywhere), deadline)
            outcome.closes = all(_is_feasible(stated, scope) for scope in at_optimiser)
            scopes += at_optimiser
        ledgers = list({id(scope.ledger): scope.ledger for scope in scopes}.values())
        outcome.needs = tuple(dict.fromkeys(need for ledger in ledgers for need in ledger.missing))
        outcome.hints = tuple(dict.fromkeys(hint for ledger in ledgers for hint in ledger.hints))
        for ledger in ledgers:
            _refuse_mixed_domains(ledger)
    except Unsupported as obstacle:
        outcome.closes, outcome.obstacle = False, str(obstacle)
    return outcome


def enter(statement: Any, deadline: float, unfold: bool = False) -> list[Scope]:
    """The scopes in each of which the sides must be compared."""

    def start() -> list[Scope]:
        scope = Scope(World(deadline).everywhere, Ledger(unfold=unfold), {})
        hypotheses.assume_all([*statement.given, *(optimisers.known_ranges(statement) if unfold else ())], scope)
        over = statement.almost_everywhere
        return [scope] if over is None else places.inside([over], scope) or [scope]

    scopes = start()
    claim = statement.inequality if isinstance(statement, Optimum) else statement
    if isinstance(claim.lhs, MeasureExpr) or len(scopes) > 1:
        return scopes
    _remainder(claim.lhs, claim.rhs, (), scopes[0])
    if not any(need.condition.has(AbsolutelyContinuous) for need in scopes[0].ledger.missing):
        return scopes
    # An identity holds if both sides are +∞, so it is enough to show it where either is finite.
    cases = (
        [(claim.larger, claim.smaller)] if isinstance(claim, Inequality) else [(claim.lhs, S.Zero), (claim.rhs, S.Zero)]
    )
    lenient = []
    for larger, smaller in cases:
        lenient += start()
        if not infinity.assume_finite(larger, smaller, lenient[-1], lambda: start()[0]):
            return scopes
        _remainder(claim.lhs, claim.rhs, (), lenient[-1])
        if isinstance(claim, Identity) and lenient[-1].ledger.missing:
            return scopes
    return lenient


def _refuse_mixed_domains(ledger: Ledger) -> None:
    for function, domains in ledger.domains.items():
        if len(domains) > 1 and not ledger.constrained.isdisjoint((function, Counting)):
            raise Unsupported(f"{function} is read on several spaces, so what holds on one may fail on another")


def _closes(statement: Any, certificate: Sequence[Summand], scope: Scope) -> bool:
    if isinstance(statement, Optimum):
        return _closes(statement.inequality, certificate, scope) and _is_strict(statement, certificate, scope)
    if isinstance(statement.lhs, MeasureExpr):
        return equal_measures(statement.lhs, statement.rhs, scope)
    relations = hypotheses.relations_of(statement.given) if certificate else []
    relations += [summand.term for summand in certificate if shannon.follows(summand.term, statement.given)]
    if not all(is_valid(summand, relations, scope) for summand in certificate):
        return False
    if isinstance(statement, Inequality):
        return signs.is_nonnegative(_remainder(statement.larger, statement.smaller, certificate, scope), scope.where)
    if all(summand.vanishes and not summand.converse for summand in certificate):
        if algebra.is_zero(_remainder(statement.lhs, statement.rhs, certificate, scope), scope.where):
            return True
        if not scope.world.bounds:
            return False
    forward = _remainder(statement.lhs, statement.rhs, [s for s in certificate if not s.converse], scope)
    backward = _remainder(statement.rhs, statement.lhs, [s for s in certificate if s.converse], scope)
    return signs.is_nonnegative(forward, scope.where) and signs.is_nonnegative(backward, scope.where)


def _remainder(larger: Expr, smaller: Expr, certificate: Sequence[Summand], scope: Scope) -> Poly:
    taken = reading.total(reading.number(part, scope) for part in (smaller, *(s.value for s in certificate)))
    return minus(reading.number(larger, scope), taken)


def equal_measures(first: MeasureExpr, second: MeasureExpr, scope: Scope) -> bool:
    """Their densities agree. Every point is read, so that every need is recorded."""
    agreements = []
    for point, inner in places.points(first + second, scope):
        one, other = (as_poly(densities.density(measure, point, inner)) for measure in (first, second))
        agreements.append(algebra.is_zero(minus(one, other), inner.where))
    return all(agreements)


def _fixed(optimum: Optimum) -> list[Basic]:
    """The hypotheses that are not constraints. No lemma is among them: it may rest on a constraint."""
    return [hypothesis for hypothesis in optimum.given if optimum.variable not in hypothesis.free_symbols]


def _is_feasible(optimum: Optimum, scope: Scope) -> bool:
    """The optimiser is a probability measure that meets the constraints, and has a finite value."""
    constraints = [substitute(h, {optimum.variable: optimum.at}) for h in optimum.given if h not in _fixed(optimum)]
    reading.number(optimum.inequality.rhs, scope)
    return all(conditions.holds(condition, scope) for condition in (conditions.unit_mass(optimum.at), *constraints))


def _is_strict(optimum: Optimum, certificate: Sequence[Summand], scope: Scope) -> bool:
    """The gap is positive at every other measure."""
    variable = optimum.variable
    for weight, term, _ in certificate:
        pair = term.zero_only_if if isinstance(term, Fact) else None
        if not (pair and variable in pair and signs.is_positive(reading.number(S(weight), scope), scope.where)):
            continue
        if equal_measures(pair[1] if pair[0] == variable else pair[0], optimum.at, scope):
            return True
    return False
