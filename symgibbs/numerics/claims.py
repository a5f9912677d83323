"""A statement compiled for finite instances: whether its hypotheses hold, and how its sides compare."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from flint import arb, ctx
from sympy import Basic, Tuple
from sympy.core.relational import Relational

from symgibbs.errors import InvalidInput, Undefined
from symgibbs.language.binding import leaves, substitute
from symgibbs.language.spaces import REALS, Point, Space
from symgibbs.language.statements import Optimum
from symgibbs.language.terms import MeasureExpr
from symgibbs.numerics.arithmetic import Infinity, NotFinite, NullOutput, Number, Uncertain, Unspecified, ball, is_zero
from symgibbs.numerics.condition_rules import SIGNS, compared
from symgibbs.numerics.measure_rules import has_mass_one
from symgibbs.numerics.points import Key, flattened
from symgibbs.numerics.program import Scope
from symgibbs.numerics.runs import Code, Run

CLAIMED_SIGNS = {**SIGNS, "=": (0,)}


class ForAll:
    """Some free points, and the scope in which they range over their spaces."""

    def __init__(self, symbols: Iterable[Basic], scope: Scope) -> None:
        self.points = sorted((s for s in symbols if isinstance(s, Point) and s not in scope.bound), key=str_key)
        if any(REALS in point.space.atoms(Space) for point in self.points):
            raise NotFinite("a free point ranges over all the reals")
        self._spaces = [scope.every(point.space) for point in self.points]
        self.binder, self.scope = scope.bind(Tuple(*self.points))

    def keys(self, run: Run) -> Iterable[tuple[Key, ...]]:
        return run.tuples([space(run) for space in self._spaces])


def str_key(unknown: Any) -> tuple[str, str]:
    return unknown.name, type(unknown).__name__


class Hypothesis:
    def __init__(self, node: Basic, scope: Scope) -> None:
        self.node = node
        self.for_all = ForAll(node.free_symbols, scope)
        self._holds = self.for_all.scope.compile(node)

    def holds_at(self, run: Run, key: tuple[Key, ...]) -> bool:
        try:
            return self.for_all.binder.at(run, self._holds, key)
        except NullOutput:
            return True
        except Unspecified as error:
            raise Uncertain(*error.args) from None
        except Undefined:
            return False

    def failure(self, run: Run) -> tuple[Key, ...] | None:
        """The values of the free points at which it fails. Raises `Uncertain` if it fails nowhere for certain."""
        doubt = None
        for key in self.for_all.keys(run):
            try:
                if not self.holds_at(run, key):
                    return key
            except Uncertain as error:
                doubt = error
        if doubt:
            raise doubt
        return None

    @cached_property
    def pairs(self) -> Code | None:
        """Code for the numbers that a relation compares."""
        node = self.node
        return compared(node.lhs, node.rhs, self.for_all.scope) if isinstance(node, Relational) else None


def hypotheses_of(given: Iterable[Basic], scope: Scope) -> list[Hypothesis]:
    return [Hypothesis(part, scope) for whole in given for part in getattr(whole, "relations", [whole])]


@dataclass
class Reading:
    """The two sides at some values of the free points. For measures they are dicts of masses."""

    lhs: Any
    rhs: Any
    holds: bool
    slack: float = 0.0
    """How far an inequality is from failing, relative to its sides."""
    reason: str = ""
    points: dict[Basic, Key] = field(default_factory=dict)
    terms: list[Number] = field(default_factory=list)
    rigorous: bool = True


def relates(left: Number, relation: str, right: Number) -> tuple[bool, float]:
    """False only if the relation certainly fails; True if it holds, or fails by less than half the working digits."""
    if left is right:
        return True, 1.0
    gap, allowed = left - right, CLAIMED_SIGNS[relation]
    if type(gap) is Infinity:
        return gap.direction in allowed, 1.0
    gap, scale = ball(gap), abs(ball(left)) + abs(ball(right))
    if gap > 0 or gap < 0:
        return (1 if gap > 0 else -1) in allowed, float(abs(gap.mid()) / scale.upper())
    if not gap.rad() <= (scale.upper() + 1) * arb(2) ** (-ctx.prec // 2):
        raise Uncertain("the two sides are not known well enough to be compared")
    return True, 1.0


class Claim:
    """The claim of a statement. A free point that the program defines is held at that value."""

    def __init__(self, statement: Any, top: Scope, terms: Iterable[Basic] = ()) -> None:
        comparison = statement.inequality if isinstance(statement, Optimum) else statement
        self.relation, self.compares_measures = comparison.relation, isinstance(comparison.lhs, MeasureExpr)
        over, fixed = statement.almost_everywhere, top.program.definitions
        free = comparison.lhs.free_symbols | comparison.rhs.free_symbols
        free |= statement.at.free if isinstance(statement, Optimum) else set()
        self._variables = leaves(over.variable) if over else []
        free = free.difference(self._variables) | (over.measure.free if over else set())
        self._for_all = ForAll(free.difference(fixed), top)
        scope = self._for_all.scope
        self._measure = None
        if over:
            self._pinned = {v: top.point(v) for v in self._variables if v in fixed}
            self._measure, self._binder, scope = scope.over(over)
            self._where = scope.point(Tuple(*self._variables))
        self._pairs = compared(comparison.lhs, comparison.rhs, scope, as_numbers=True)
        self._terms = [scope.compile(term) for term in terms]
        self._optimum = _OptimumChecks(statement, scope) if isinstance(statement, Optimum) else None

    def judge(self, run: Run) -> Reading:
        """A reading at which the claim fails, or else the tightest. Raises if it fails nowhere but has no value."""
        tightest, trouble = None, None
        for outcome in self._readings(run):
            if isinstance(outcome, Exception):
                trouble = outcome if trouble is None or isinstance(outcome, Undefined) else trouble
            elif not outcome.holds:
                return outcome
            elif tightest is None or outcome.slack < tightest.slack:
                tightest = outcome
        if trouble or tightest is None:
            raise trouble or InvalidInput("the claim is only for almost every point, and this one has no mass")
        return tightest

    def _readings(self, run: Run) -> Iterator[Any]:
        for key in self._for_all.keys(run):
            for outcome in self._for_all.binder.at(run, self._almost_everywhere, key):
                if isinstance(outcome, Reading):
                    outcome.points.update(zip(self._for_all.points, key, strict=True))
                if outcome is not None:
                    yield outcome

    def _almost_everywhere(self, run: Run) -> list[Any]:
        if self._measure is None:
            return [self._attempt(run)]
        try:
            return self._binder.each(run, self._at_point, self._measure(run))
        except (Undefined, Uncertain) as error:
            return [error]

    def _at_point(self, run: Run) -> Any:
        points = dict(zip(self._variables, self._where(run), strict=True))
        if any(flattened(points[variable]) != flattened(key(run)) for variable, key in self._pinned.items()):
            return None
        outcome = self._attempt(run)
        return replace(outcome, points=points) if isinstance(outcome, Reading) else outcome

    def _attempt(self, run: Run) -> Any:
        try:
            reading = self._read(run)
            reading.terms = [_if_specified(term, run) for term in self._terms]
            return reading if self._optimum is None else self._optimum.completed(reading, run)
        except (Undefined, Uncertain) as error:
            return error

    def _read(self, run: Run) -> Reading:
        pairs = self._pairs(run)
        if not self.compares_measures:
            left, right = pairs[None]
            return Reading(left, right, *relates(left, self.relation, right))
        holds = all(relates(left, "=", right)[0] for left, right in pairs.values())
        return Reading({key: pair[0] for key, pair in pairs.items()}, {k: pair[1] for k, pair in pairs.items()}, holds)


def _if_specified(term: Code, run: Run) -> Number | None:
    """A side can have a value where one of its terms, multiplied by 0, has none."""
    try:
        return term(run)
    except Undefined:
        return None


class _OptimumChecks:
    """What an optimum claims besides its inequality: the optimiser is feasible, and the only one."""

    def __init__(self, statement: Optimum, scope: Scope) -> None:
        variable, at = statement.variable, statement.at
        self._at, self._rivals = scope.on(at, variable.space), compared(variable, at, scope)
        constraints = [substitute(h, {variable: at}) for h in statement.given if variable in h.free_symbols]
        self._constraints = hypotheses_of(constraints, scope)

    def completed(self, reading: Reading, run: Run) -> Reading:
        if not reading.holds:
            return reading
        if not has_mass_one(self._at(run)):
            return replace(reading, holds=False, reason="the claimed optimiser is not a probability measure")
        if any(certainly_fails(constraint, run) for constraint in self._constraints):
            return replace(reading, holds=False, reason="the claimed optimiser does not meet the hypotheses")
        is_tie = reading.lhs is reading.rhs or is_zero(reading.lhs - reading.rhs)
        if is_tie and not all(relates(left, "=", right)[0] for left, right in self._rivals(run).values()):
            return replace(reading, holds=False, reason="another measure does exactly as well as the claimed optimiser")
        return reading


def certainly_fails(hypothesis: Hypothesis, run: Run) -> bool:
    try:
        return hypothesis.failure(run) is not None
    except Uncertain:
        return False
