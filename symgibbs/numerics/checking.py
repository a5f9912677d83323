"""`statement.check()`: both sides on an instance, or on seeded random ones. Agreement is evidence, never a proof."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from flint import ctx
from sympy import Basic, Derivative, Subs, Sum

from symgibbs.errors import PrecisionNotReached, SymgibbsError
from symgibbs.language.generators import DivergenceGenerator
from symgibbs.language.statements import Optimum
from symgibbs.language.terms import MeasureExpr, Quantity
from symgibbs.numerics import continuous
from symgibbs.numerics.arithmetic import NotFinite, Number
from symgibbs.numerics.claims import Reading
from symgibbs.numerics.display import as_markdown, formula, number_as_latex, number_as_text, plain, sides_as_text
from symgibbs.numerics.domains import Unmet
from symgibbs.numerics.infinite import read_on_infinite, unverified_hypotheses
from symgibbs.numerics.instances import Instance, read_instance, require_complete
from symgibbs.numerics.points import key_to_sympy
from symgibbs.numerics.precision import bits_for, explained, is_accurate, may_be_zero, refine
from symgibbs.numerics.replaying import HypothesisFails, StatementReplay, surfaced
from symgibbs.numerics.search import find_counterexample
from symgibbs.numerics.validation import require_generator

CONTINUOUS_DIGITS = 20
"""The most digits to which random continuous instances are checked."""


@dataclass(frozen=True)
class Check:
    holds: bool | None
    """None if the instance fails a hypothesis, or if no instance could be evaluated."""
    digits: int
    lhs: Any = None
    rhs: Any = None
    terms: dict[Basic, Any] = field(default_factory=dict)
    instance: Instance | None = None
    points: dict[Basic, Basic] = field(default_factory=dict)
    """The values of the free points at which the sides are given, or at which the hypothesis fails."""
    failed_hypothesis: Basic | None = None
    rigorous: bool = True
    """Whether the errors are proved bounds, and not estimates."""
    trials: int = 1
    is_random: bool = False
    reason: str = ""

    def __bool__(self) -> bool:
        return self.holds is True

    def _heading(self) -> str:
        status = {True: "holds", False: "fails", None: "not checked"}[self.holds]
        where = " on this instance" if self.lhs is not None else ""
        at = ", ".join(f"{plain(point)} = {plain(value)}" for point, value in self.points.items())
        notes = [self.reason, at and f"at {at}", "" if self.rigorous else "the errors are estimates"]
        return "; ".join(filter(None, [status + where, *notes]))

    def _lines(self) -> list[str]:
        lines = [] if self.lhs is None else sides_as_text(self.lhs, self.rhs, self.digits)
        lines += [f"{plain(term)} = {number_as_text(value, self.digits)}" for term, value in self.terms.items()]
        return [*str(self.instance).splitlines(), *lines] if self.is_random and self.instance else lines

    def __repr__(self) -> str:
        return "\n  ".join([self._heading(), *self._lines()])

    def _repr_markdown_(self) -> str:
        sides = {} if self.lhs is None else {r"\text{left-hand side}": self.lhs, r"\text{right-hand side}": self.rhs}
        rows = [*sides.items(), *((formula(term), value) for term, value in self.terms.items())]
        lines = [f"- ${name} = {number_as_latex(value, self.digits)}$" for name, value in rows]
        instance = [self.instance._repr_markdown_()] if self.is_random and self.instance else []
        return "\n\n".join([f"**{as_markdown(self._heading())}**", *instance, "\n".join(lines)])


def check(statement: Any, instance: Mapping[Any, Any] | None = None, digits: int = 50, *, seed: int = 0) -> Check:
    if instance is None:
        return _on_random_instances(statement, digits, seed)
    values = read_instance(instance)
    require_complete(values, statement)
    return _on_instance(statement, values, digits)


def _on_instance(statement: Any, values: dict[Any, Basic], digits: int, **options: bool) -> Check:
    bits, terms = bits_for(digits), _terms(statement)
    result = Check(None, digits, instance=Instance(values))
    try:
        with explained():
            for generator in (unknown for unknown in values if isinstance(unknown, DivergenceGenerator)):
                with ctx.workprec(100):
                    require_generator(generator, values[generator])
            reading = _reading(statement, values, terms, bits, **options)
    except HypothesisFails as failure:
        reason = f"the hypothesis {plain(failure.hypothesis)} fails on this instance"
        return replace(result, failed_hypothesis=failure.hypothesis, points=failure.points, reason=reason)
    except Unmet as error:
        return replace(result, failed_hypothesis=error.unknown, reason=str(error))
    if not all(is_accurate(number, bits) or may_be_zero(number) for number in _numbers(reading)):
        raise PrecisionNotReached(f"cancellation leaves fewer than {digits} digits of a term; ask for fewer")
    named = zip(terms, reading.terms, strict=True)
    return replace(
        result,
        holds=reading.holds,
        lhs=surfaced(reading.lhs, bits + 32),
        rhs=surfaced(reading.rhs, bits + 32),
        terms={term: surfaced(value, bits + 32) for term, value in named if value is not None},
        points={p: key if isinstance(key, Basic) else key_to_sympy(key) for p, key in reading.points.items()},
        rigorous=reading.rigorous,
        reason=reading.reason,
    )


def _reading(statement: Any, values: dict[Any, Basic], terms: list[Basic], bits: int, **options: bool) -> Reading:
    def is_good(reading: Reading) -> bool:
        accepts_zero = ctx.prec > zero_after
        return all(is_accurate(x, bits) or (accepts_zero and may_be_zero(x)) for x in _numbers(reading))

    try:
        replay = StatementReplay(statement, values, terms)
    except NotFinite:
        with ctx.workprec(100):
            unverified = unverified_hypotheses(statement.given, values, **options)
        zero_after, precisions = bits + 16, (bits + 16, 2 * bits, 4 * bits)
        reading = refine(lambda _: read_on_infinite(statement, values, terms, **options), is_good, precisions)
        return replace(reading, reason=", ".join(f"{plain(h)} is assumed" for h in unverified))
    zero_after = 4 * bits + 400
    return refine(lambda attempt: replay.read(exact=attempt > 1), is_good, replay.precisions(bits))


def _numbers(reading: Reading) -> Iterator[Number]:
    for part in (reading.lhs, reading.rhs, *reading.terms):
        yield from part.values() if isinstance(part, dict) else [part]


def _terms(statement: Any) -> list[Basic]:
    """The outermost quantities of the two sides."""

    def within(node: Basic) -> Iterator[Basic]:
        if isinstance(node, Quantity | Derivative | Subs | Sum):
            yield node
        elif not isinstance(node, MeasureExpr):
            yield from (term for part in node.args for term in within(part))

    claim = statement.inequality if isinstance(statement, Optimum) else statement
    return list(dict.fromkeys([*within(claim.lhs), *within(claim.rhs)]))


def _on_random_instances(statement: Any, digits: int, seed: int) -> Check:
    found = find_counterexample(statement, seed=seed, bits=bits_for(digits))
    if found.counterexample is not None:
        return replace(check(statement, found.counterexample, digits), trials=found.passed + 1, is_random=True)
    passed = 0
    for values in continuous.random_instances(statement, Random(seed)):
        try:
            result = _on_instance(statement, read_instance(values), min(digits, CONTINUOUS_DIGITS), estimates=False)
        except SymgibbsError:
            continue
        if result.holds is False and not result.reason:
            return replace(result, trials=found.passed + passed + 1, is_random=True)
        passed += result.holds is True
    total = found.passed + passed
    reason = f"{total} random instances agree" + (f", {passed} of them on infinite spaces" if passed else "")
    if found.undefined is not None:
        reason += "; a side is undefined on this one"
    if not total and found.undefined is None:
        reason = "no instance was found that meets the hypotheses and can be evaluated"
    return Check(True if total else None, digits, instance=found.undefined, trials=total, is_random=True, reason=reason)
