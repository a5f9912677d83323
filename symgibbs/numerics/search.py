"""The seeded search for a counterexample.

Effort is counted in steps of the evaluator, so a search repeats exactly; `seconds` is only a cap. A counterexample is
returned only after `check` has replayed it, as a user would.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, islice
from random import Random
from time import process_time
from typing import Any

from flint import ctx, fmpq
from sympy import Basic

from symgibbs.numerics import other_searches
from symgibbs.numerics.arithmetic import NotFinite, Number
from symgibbs.numerics.drafts import Draft, Style, allowed, random_style
from symgibbs.numerics.exporting import exported
from symgibbs.numerics.instances import Instance
from symgibbs.numerics.problems import CANNOT_EVALUATE, Problem, Trial
from symgibbs.numerics.replaying import confirmed
from symgibbs.numerics.shrinking import SIMPLE_ENOUGH, complexity, shrunk

BITS = 192
GLANCE = (Style(points=2, sample=2), Style(points=3, sample=1, zeros=0.3), Style(points=2, sample=2, zeros=0.3))
GLANCE_STEPS = 1_500
SEARCH_STEPS = 28_000
DESCENT_STEPS = 22_000
SHRINKING_STEPS = 30_000
STEP_LIMIT = 8_000
"""Of one evaluation, for a statement of ordinary length."""


@dataclass
class Search:
    counterexample: Instance | None = None
    passed: int = 0
    """How many instances met the hypotheses and agreed with the claim."""
    export_undefined: Callable[[], Instance] | None = None

    @cached_property
    def undefined(self) -> Instance | None:
        """An instance that meets the hypotheses, and on which a side is undefined."""
        return self.export_undefined() if self.export_undefined else None


def find_counterexample(statement: Any, *, seed: int = 0, seconds: float = 5.0, bits: int = BITS) -> Search:
    return _search(statement, statement.given, seed, seconds, thorough=True, bits=max(bits, BITS))


def cross_check(statement: Any) -> Search:
    """A few small instances, zero masses included."""
    return _search(statement, statement.given, seed=1, seconds=2.0, thorough=False)


def find_instance(hypotheses: Iterable[Basic]) -> Instance | None:
    """An instance on which all the hypotheses hold."""
    return _search(None, list(hypotheses), seed=0, seconds=2.0, thorough=True).counterexample


def _search(statement: Any, given: Any, seed: int, seconds: float, thorough: bool, bits: int = BITS) -> Search:
    deadline, total = process_time() + seconds, Search()
    with ctx.workprec(bits):
        try:
            if (found := other_searches.on_entropies(statement, given, seed, seconds, thorough)) is not None:
                return Search(*found)
            solved = other_searches.solved_problems(statement, given) if thorough else ()
            for problem in chain(other_searches.problems(statement, given, seed, thorough), solved):
                _Hunt(problem, Random(seed), deadline, total).run(thorough)
                if total.counterexample is not None or process_time() > deadline:
                    break
        except NotFinite:
            with suppress(*CANNOT_EVALUATE):
                return Search(*other_searches.on_infinite_spaces(statement, given, seed, deadline, thorough))
        except CANNOT_EVALUATE:
            pass
    return total


class _Hunt:
    def __init__(self, problem: Problem, rng: Random, deadline: float, result: Search) -> None:
        self.problem, self.rng, self.deadline, self.result = problem, rng, deadline, result
        self.step_limit = STEP_LIMIT + 30 * problem.program.size
        self.tight: list[Trial] = []

    def run(self, thorough: bool) -> None:
        for trial in self._thorough() if thorough else self._glance():
            if self.problem.statement is None:
                self.result.counterexample = self._export(trial)
            elif trial.refutes:
                self.result.counterexample = self._presented(trial)
            else:
                self._note(trial)
            if self.result.counterexample is not None:
                return

    def _note(self, trial: Trial) -> None:
        if trial.reading is not None:
            self.result.passed += 1
            self.tight.append(trial)
        elif self.result.export_undefined is None and trial.draft.program is self.problem.program:
            self.result.export_undefined = lambda: self._export(trial)

    def _export(self, trial: Trial) -> Instance:
        with ctx.workprec(BITS):
            return Instance(exported(self.problem, trial))

    def _budget(self, steps: int) -> Callable[[], bool]:
        end = self.problem.steps + steps * self.problem.effort
        return lambda: self.problem.steps < end and process_time() < self.deadline

    def _draws(self, styles: Iterable[Style], steps: int, at_least: int) -> Iterator[Trial]:
        can_go_on = self._budget(steps)
        for number, style in enumerate(styles):
            if not can_go_on() and (number >= at_least or (number and process_time() > self.deadline)):
                return
            if trial := self.problem.draw(self.rng, style, self.step_limit):
                yield trial

    def _random_styles(self, trials: int, largest: int = 5) -> Iterator[Style]:
        return (random_style(self.rng, self.problem.program, min(2 + k // 8, largest)) for k in range(trials))

    def _glance(self) -> Iterator[Trial]:
        yield from self._draws(GLANCE, GLANCE_STEPS, at_least=2)
        if not self.tight:
            yield from self._draws(self._random_styles(8, largest=2), GLANCE_STEPS, at_least=2)

    def _thorough(self) -> Iterator[Trial]:
        yield from self._draws(GLANCE, GLANCE_STEPS, at_least=3)
        yield from self._draws(self._random_styles(600), SEARCH_STEPS, at_least=16)
        starts = sorted((t for t in self.tight if t.reading and 0 < t.reading.slack < 1), key=_slack)
        starts = starts[:2] + self.rng.sample(starts[2:], len(starts[2:]))
        can_go_on = self._budget(DESCENT_STEPS)
        for start in starts:
            if can_go_on() and (end := self._descend(start, can_go_on)).refutes:
                yield end

    def _descend(self, trial: Trial, can_go_on: Callable[[], bool]) -> Trial:
        """Move one number at a time towards where an inequality is tightest; a move that helps is made again."""
        cells = [cell for cell in trial.draft.cells() if cell[0][0] not in trial.draft.program.sizes]
        failures, patience = 0, 10 + 2 * len(cells)
        for moves in count():
            if not cells or failures > patience or moves > 4 * patience or not can_go_on():
                break
            cell, size = self.rng.choice(cells), fmpq(self.rng.choice((-1, 1)), self.rng.choice((1, 2, 4, 16, 64)))
            failures += 1
            for _ in range(6):
                moved = self.problem.judge(trial.draft.changed(cell, _moved(trial.draft, cell, size)))
                if moved and moved.refutes:
                    return moved
                if not (moved and moved.reading and _slack(moved) < _slack(trial)):
                    break
                failures *= _slack(moved) > 0.98 * _slack(trial)
                trial, size = moved, 2 * size
        return trial

    def _presented(self, trial: Trial) -> Instance | None:
        """The simplest counterexample near this one, with finite sides if a short search finds such."""
        self.deadline = max(self.deadline, process_time() + 1)
        style = trial.draft.style
        smaller = [replace(style, sample=k) for k in range(1, style.sample)] if self.problem.program.sizes else []
        finite = [] if trial.is_finite else [replace(s, zeros=0) for s in self._random_styles(12, largest=3)]
        rivals = self._draws([*(s for s in smaller for _ in range(2)), *finite], GLANCE_STEPS * 2, at_least=2)
        trial = next((rival for rival in rivals if rival.refutes and rival.is_finite), trial)
        candidates = [shrunk(self.problem, trial, self._budget(SHRINKING_STEPS))]
        if complexity(candidates[0]) > SIMPLE_ENOUGH:
            # One that barely fails, or rests on an equality, is lost when a single number changes: start afresh.
            plain = replace(trial.draft.style, masses="small", values="small", uneven=True)
            rivals = (t for t in self._draws([plain] * 60, SEARCH_STEPS // 4, at_least=1) if t.refutes and t.is_finite)
            candidates += [shrunk(self.problem, t, self._budget(SHRINKING_STEPS // 2)) for t in islice(rivals, 2)]
        for candidate in (*sorted(candidates, key=complexity), trial):
            try:
                if (instance := confirmed(self.problem.statement, exported(self.problem, candidate))) is not None:
                    return instance
            except CANNOT_EVALUATE:
                continue
        return None


def _slack(trial: Any) -> float:
    return trial.reading.slack


def _moved(draft: Draft, cell: Any, size: fmpq) -> Number:
    value, domain = fmpq(draft[cell]), allowed(cell[0][0])
    if domain.integer:
        return value + (1 if size > 0 else -1) * draft.rng.randint(1, 2)
    if len(domain.signs) < 3 and value:
        value = value * (1 + size) if size > 0 else value / (1 - size)
    else:
        value += size * max(abs(value), fmpq(1, 4))
    exact = abs(value)
    unit = fmpq(2) ** (exact.p.bit_length() - exact.q.bit_length() - 16)  # keeps the fractions short
    return (value / unit).floor() * unit if value.height_bits() > 24 else value
