"""A statement prepared for a search: it builds random instances that meet the hypotheses, and judges them."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import Any

from sympy import Basic, Lambda

from symgibbs.errors import SymgibbsError, Undefined
from symgibbs.language.binding import substitute
from symgibbs.language.concrete import Channel, Finite, Table
from symgibbs.language.generators import DivergenceGenerator
from symgibbs.language.measures import Kernel, Measure
from symgibbs.language.spaces import Point, Space
from symgibbs.numerics.adjusting import adjusted
from symgibbs.numerics.arithmetic import EXACT, Infinity, NoOptimiser, Unsupported, to_sympy
from symgibbs.numerics.claims import Claim, Reading, hypotheses_of, str_key
from symgibbs.numerics.drafts import Draft, NeedsFormula, Style
from symgibbs.numerics.points import flattened, key_to_sympy
from symgibbs.numerics.program import Program
from symgibbs.numerics.runs import Run
from symgibbs.numerics.stand_ins import convex_family, defined_by, polynomial_family, unknowns_in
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


class Problem:
    """With no statement, every instance that meets the hypotheses passes. `fixed` gives some unknowns their values."""

    def __init__(self, statement: Any, given: Iterable[Basic], fixed: dict[Any, Basic] | None = None) -> None:
        self.statement, self.given, self.steps = statement, list(given), 0
        self.definitions, self.relations = defined_by(
            self.given, {getattr(statement, "variable", None), *(fixed or ())}
        )
        self._defined = list(self.definitions)
        self.definitions |= fixed or {}
        self._free = set().union(*(part.free_symbols for part in (statement, *self.given) if part is not None))
        self._generators = sorted((f for f in self._free if isinstance(f, DivergenceGenerator)), key=str_key)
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
        self._validators = validators(program, self._defined)
        for unknown in self._free:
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
            self.steps += sum(run.steps + 3 for run in self._runs) + self.program.size // 4
        return None

    def _judge(self, draft: Any, adjustments: int) -> Trial | None:
        while draft is not None:
            run = self.start(draft)
            sizes = [len(draft.points(space)) for space in self._enumerated]
            failures = ((hypothesis, hypothesis.failure(run)) for hypothesis in self.hypotheses)
            failure = next((pair for pair in failures if pair[1] is not None), None)
            if failure is None:
                trial = self._trial(draft, run)
                if sizes == [len(draft.points(space)) for space in self._enumerated]:  # else "for all" missed a point
                    return trial
            elif adjustments and sum(run.steps for run in self._runs) < draft.step_limit:
                draft, adjustments = adjusted(draft, *failure, self.start), adjustments - 1
            else:
                break
        return None

    @property
    def _enumerated(self) -> list[Space]:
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
        if " coefficient " not in need.function.name:
            try:
                spaces = self.program.argument_spaces[need.function]
                self.definitions[need.function] = polynomial_family(need.function, need.arguments, spaces)
            except Unsupported:
                return
            self._compile(self.program.smooth)

    def export(self, trial: Trial) -> dict[Any, Basic]:
        """The instance as sympy objects."""
        draft = trial.draft.copy()
        draft.step_limit *= 100
        run, program = Run(draft), self.program
        wanted = {u for u in self._free if not isinstance(u, Point)} | program.sizes | program.argument_spaces.keys()
        for definition in self.definitions.values():
            wanted |= unknowns_in(definition)
        values = {u: self._concrete(u, run) for u in sorted(wanted.difference(self.definitions), key=_reading_order)}
        hidden = {u for u in values if " coefficient " in u.name or u.is_Dummy is True}
        for unknown in sorted(self.definitions, key=lambda u: u in self._defined):
            values[unknown] = self._defined_value(unknown, values, run)
        instance = {u: values[u] for u in sorted(values.keys() - hidden, key=_reading_order)}
        carried = set().union(*(u.atoms(Space) for u in instance if isinstance(u, Measure | Kernel)))
        for space in self._enumerated:
            if space not in carried or any(isinstance(u, Measure | Kernel) for u in self._defined):
                instance[space] = key_to_sympy(tuple(draft.points(space)))
        points = trial.reading.points if trial.reading else {}
        return instance | {point: key_to_sympy(key) for point, key in points.items() if isinstance(point, Point)}

    def _concrete(self, unknown: Any, run: Run) -> Basic:
        draft: Any = run.model
        points = self.program.top.points
        if isinstance(unknown, Measure):
            return _finite(draft.masses(run, unknown), points(unknown.space)(run))
        if isinstance(unknown, Kernel):
            rows = {source: draft.masses(run, unknown, source) for source in points(unknown.source)(run)}
            return Channel({key_to_sympy(x): _finite(row, points(unknown.target)(run)) for x, row in rows.items()})
        if isinstance(unknown, Basic):
            return to_sympy(draft.value(unknown))
        entries = draft.tables.get((unknown, None), {})
        spaces = self.program.argument_spaces.get(unknown, {})
        is_complete = bool(spaces) and all(len(key) == len(spaces) for key in entries)
        if is_complete and len(every := list(run.tuples([points(spaces[k])(run) for k in sorted(spaces)]))) <= 64:
            entries = {key: draft.value(unknown, key) for key in {**dict.fromkeys(every), **entries}}
        table = {key_to_sympy(key): to_sympy(entries[key]) for key in sorted(entries, key=flattened)}
        return (
            Table(table)
            if is_complete
            else Table(table, to_sympy(min(entries.values(), key=abs, default=draft.draw(unknown))))
        )

    def _defined_value(self, unknown: Any, values: dict[Any, Basic], run: Run) -> Basic:
        definition = self.definitions[unknown]
        if unknown in self._defined and not isinstance(definition, Lambda):
            value = self.program.top.compile(unknown)(run)
            if type(value) in EXACT:
                return to_sympy(value)
            if isinstance(value, dict) and all(type(x) in EXACT for k, m in value.items() for x in (m, *flattened(k))):
                return _finite(value, self.program.top.points(unknown.space)(run))
        return substitute(definition, values)


def _finite(masses: dict[Any, Any], keys: list[Any]) -> Finite:
    return Finite({key_to_sympy(key): to_sympy(masses.get(key, 0)) for key in sorted({*keys, *masses})})


def _reading_order(unknown: Any) -> tuple[int, tuple[str, str]]:
    kinds = (Measure, Kernel, type, DivergenceGenerator, Basic)
    return next(rank for rank, kind in enumerate(kinds) if isinstance(unknown, kind)), str_key(unknown)
