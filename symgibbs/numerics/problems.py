"""A statement prepared for a search: it builds random instances that meet the hypotheses, and judges them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from sympy import Basic

from symgibbs.errors import SymgibbsError, Undefined
from symgibbs.language.generators import DivergenceGenerator
from symgibbs.language.spaces import Space
from symgibbs.numerics.adjusting import adjusted
from symgibbs.numerics.arithmetic import Infinity, NoOptimiser, Unsupported
from symgibbs.numerics.claims import Claim, Hypothesis, Reading, hypotheses_of, str_key
from symgibbs.numerics.drafts import Draft, NeedsFormula, Style
from symgibbs.numerics.points import is_exact
from symgibbs.numerics.program import Program
from symgibbs.numerics.runs import Code, Run
from symgibbs.numerics.stand_ins import HIDDEN, convex_family, defined_by, polynomial_family
from symgibbs.numerics.validation import validators

CANNOT_EVALUATE = (SymgibbsError, RecursionError, OverflowError)
MAX_ADJUSTMENTS = 40


@dataclass
class Trial:
    """A draft that certainly meets the hypotheses. It has no reading if a side is undefined on it."""

    draft: Draft
    reading: Reading | None

    @property
    def refutes(self) -> bool:
        return self.reading is not None and not self.reading.holds

    @property
    def is_finite(self) -> bool:
        return self.reading is not None and Infinity not in (type(self.reading.lhs), type(self.reading.rhs))


def _evaluated_everywhere(equality: Any) -> Code:
    return lambda run: equality.for_all.binder.each(run, equality.pairs, list(equality.for_all.keys(run)))


class Problem:
    """With no statement, every instance that meets the hypotheses passes. `fixed` gives some unknowns their values."""

    def __init__(
        self, statement: Any, given: Iterable[Basic], fixed: dict[Any, Basic] | None = None, effort: float = 1
    ) -> None:
        self.statement, self.given, self.steps = statement, list(given), 0
        self.definitions, self.relations = defined_by(
            self.given, {getattr(statement, "variable", None), *(fixed or ())}
        )
        self.defined = list(self.definitions)
        self.definitions |= fixed or {}
        self.effort = effort  # its share of a search that tries several problems
        self.free = set().union(*(part.free_symbols for part in (statement, *self.given) if part is not None))
        self._generators = sorted((f for f in self.free if isinstance(f, DivergenceGenerator)), key=str_key)
        self._compile(smooth=set())
        if self.program.smooth.intersection(self._generators):
            self._compile(self.program.smooth)

    def _compile(self, smooth: set[Basic]) -> None:
        conditions = []
        for generator in self._generators:
            self.definitions[generator], more = convex_family(generator, generator in smooth)
            conditions += more
        self.program = program = Program(self.definitions)
        self.hypotheses = hypotheses_of([*conditions, *self.relations], program.top)
        self.claim = None if self.statement is None else Claim(self.statement, program.top)
        self._validators = validators(program, self.defined)
        for equality in self.given:
            if equality not in self.relations:  # it defines an unknown, which must then have a value at every point
                self._validators.append(_evaluated_everywhere(Hypothesis(equality, program.top)))
        for unknown in self.free:
            for space in (getattr(unknown, name, None) for name in ("space", "source", "target")):
                if space is not None and not isinstance(space, Space):
                    program.top.points(space)  # notes the sizes of samples

    def start(self, draft: Draft) -> Run:
        run = Run(draft)
        self._runs.append(run)
        return run

    def draw(self, rng: Random, style: Style, step_limit: int) -> Trial | None:
        """A trial on a random instance that is adjusted to meet the hypotheses, if that succeeds."""
        while True:
            program = self.program
            trial = self.judge(Draft(program, rng, style, step_limit), MAX_ADJUSTMENTS)
            if self.program is program:
                return trial

    def judge(self, draft: Draft | None, adjustments: int = 0) -> Trial | None:
        """None if the draft does not certainly meet the hypotheses, or if the claim cannot be decided on it."""
        if draft is None or draft.program is not self.program:
            return None
        self._runs: list[Run] = []
        try:
            return self._judge(draft, adjustments)
        except NeedsFormula as need:
            self._use_formula(need)
        except CANNOT_EVALUATE:
            pass
        finally:
            self.steps += sum(run.steps + 8 for run in self._runs) + self.program.size // 4
        return None

    def _judge(self, draft: Any, adjustments: int) -> Trial | None:
        while draft is not None:
            run = self.start(draft)
            sizes = [len(draft.points(space)) for space in self.enumerated]
            failures = ((hypothesis, hypothesis.failure(run)) for hypothesis in self.hypotheses)
            failure: Any = next((pair for pair in failures if pair[1] is not None), None)
            if failure is None:
                trial = self._trial(draft, run)
                if sizes == [len(draft.points(space)) for space in self.enumerated]:  # else "for all" missed a point
                    return trial
            elif adjustments and sum(run.steps for run in self._runs) < draft.step_limit:
                draft, adjustments = adjusted(draft, failure[0], failure[1], self.start), adjustments - 1
            else:
                break
        return None

    @property
    def enumerated(self) -> list[Space]:
        return sorted(self.program.enumerated, key=str_key)

    def _trial(self, draft: Draft, run: Run) -> Trial:
        for validate in self._validators:
            validate(run)
        try:
            return Trial(draft, self.claim.judge(run) if self.claim else Reading(0, 0, holds=True))
        except NoOptimiser:
            raise
        except Undefined:
            return Trial(draft, None)

    def _use_formula(self, need: NeedsFormula) -> None:
        function, spaces = need.function, self.program.argument_spaces[need.function]
        if HIDDEN in function.name or any(type(key) is tuple and not is_exact(key) for key in need.arguments):
            return
        is_real = [
            not is_exact(key) or (k not in spaces and type(key) is not tuple) for k, key in enumerate(need.arguments)
        ]
        with suppress(Unsupported):
            self.definitions[function] = polynomial_family(function, is_real, spaces, max(2, 5 - sum(is_real)))
            self._compile(self.program.smooth)
