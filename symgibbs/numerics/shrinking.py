"""Make a counterexample small: fewer points first, then simpler numbers, for as long as it still refutes."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from flint import fmpq

from symgibbs.language.measures import Measure
from symgibbs.language.spaces import SampleSpace, Space, SpaceExpr
from symgibbs.numerics.arithmetic import Number, as_fraction
from symgibbs.numerics.drafts import Cell, Draft, has_weights
from symgibbs.numerics.points import Key, as_key
from symgibbs.numerics.problems import Problem, Trial

SIMPLE_VALUES = [0, 1, -1, 2, -2, fmpq(1, 2), fmpq(-1, 2)]
SIMPLE_WEIGHTS = [1, 2, 3, 0]  # a zero mass is kept only where it matters
SIMPLE_ENOUGH = 8


def shrunk(problem: Problem, trial: Trial, can_go_on: Callable[[], bool]) -> Trial:
    def improves(draft: Draft | None) -> bool:
        nonlocal trial
        if draft is None or not can_go_on():
            return False
        size, found = draft.size, problem.judge(draft)
        if found and found.refutes and found.is_finite >= trial.is_finite and found.draft.size <= size:
            trial = found
        return trial is found

    for _ in range(4):
        trial = _without_unread(problem, trial)
        before = trial
        while any(map(improves, _with_fewer_points(trial.draft))):
            pass
        for name in list(trial.draft.tables):
            any(map(improves, _with_a_simpler_table(trial.draft, name)))
        for cell in list(trial.draft.cells()):
            any(improves(trial.draft.changed(cell, value)) for value in _simpler_values(trial.draft, cell))
        if trial is before:
            break
    return _without_unread(problem, trial)


def _without_unread(problem: Problem, trial: Trial) -> Trial:
    """Without the values of functions at arguments that no longer occur."""
    draft = trial.draft.copy()
    reads: dict[Cell, None] = {}
    draft.reads = reads
    found = problem.judge(draft)
    draft.reads = None
    for name, table in draft.tables.items():
        if not has_weights(name[0]) and name[0].is_Symbol is not True:
            draft.tables[name] = {key: value for key, value in table.items() if (name, key) in reads}
    return found if found and found.refutes else trial


def complexity(trial: Trial) -> int:
    """Of its least simple number."""
    return max((_complexity(trial.draft[cell], []) for cell in trial.draft.cells()), default=0)


def _complexity(value: Number, simplest: list[Number]) -> int:
    exact = fmpq(value)
    return simplest.index(value) if value in simplest else len(simplest) + int(abs(exact.p) + exact.q)


def _simpler_values(draft: Draft, cell: Cell) -> Iterator[Number]:
    if cell[0][0] in draft.program.sizes:
        return
    value = draft[cell]
    simplest = SIMPLE_WEIGHTS if has_weights(cell[0][0]) else SIMPLE_VALUES
    candidates = dict.fromkeys([*simplest, *(_rounded(value, digits) for digits in (0, 1, 2, 3))])
    yield from (other for other in candidates if _complexity(other, simplest) < _complexity(value, simplest))


def _rounded(value: Number, digits: int) -> Number:
    """To so many significant digits; to the nearest power of ten for none."""
    if not value:
        return 0
    exact = as_fraction(value)
    unit = Fraction(10) ** (len(str(abs(exact.numerator))) - len(str(exact.denominator)) + 1 - max(digits, 1))
    near = round(exact / unit) * unit if digits else unit if exact > 0 else -unit
    return as_key(fmpq(*near.as_integer_ratio()))


def _with_a_simpler_table(draft: Draft, name: tuple) -> Iterator[Draft]:
    """Constant tables, and weights rounded to a small total."""
    table = draft.tables[name]
    if has_weights(name[0]):
        largest = max(map(as_fraction, table.values()))
        tops = (1, 2, 3, 4, 6, 10, 30, 100, 1000)
        options = [{k: w and max(1, round(as_fraction(w) * top / largest)) for k, w in table.items()} for top in tops]
        if type(name[0]) is Measure:
            options += [{k: _rounded(w, digits) for k, w in table.items()} for digits in (1, 2)]
    else:
        options = [dict.fromkeys(table, value) for value in (0, 1) if draft.changed((name, ()), value)][:1]
    for option in options if len(table) > 1 else ():
        if sum(_complexity(v, []) for v in option.values()) < sum(_complexity(v, []) for v in table.values()):
            twin = draft.copy()
            twin.tables[name] = option
            yield twin


def _with_fewer_points(draft: Draft) -> Iterator[Draft | None]:
    """Without one point of a space, whose name the last point takes; or with the points renamed 0, 1, ..."""
    for space, labels in draft.labels.items():
        *_, last = labels
        for label in reversed(labels) if len(labels) > 1 else ():
            yield _renamed(draft, space, {last: label, label: None}, list(labels)[:-1])
        if list(labels) != list(range(len(labels))):
            yield _renamed(draft, space, {label: k for k, label in enumerate(labels)}, range(len(labels)))


def _renamed(draft: Draft, space: Space, names: dict[Key, Key], labels: Iterable[Key]) -> Draft | None:
    def moved(key: Key, home: SpaceExpr | None) -> Key:
        if type(key) is not tuple or home is None:
            return names.get(key, key) if home == space else key
        homes = [home.base] * len(key) if isinstance(home, SampleSpace) else home.factors
        return _unless_removed(tuple(map(moved, key, homes)))

    twin = draft.copy()
    twin.labels[space] = dict.fromkeys(labels)
    twin.tables = {}
    for (unknown, source), table in draft.tables.items():
        if has_weights(unknown):
            home = unknown.space if source is None else unknown.target
            entries = {moved(key, home): value for key, value in table.items()}
            if source is not None and (source := moved(source, unknown.source)) is None:
                continue
        else:
            spaces = draft.program.argument_spaces.get(unknown, {})
            keys = (tuple(moved(part, spaces.get(k)) for k, part in enumerate(key)) for key in table)
            entries = dict(zip(map(_unless_removed, keys), table.values(), strict=True))
        entries.pop(None, None)
        if has_weights(unknown) and not any(entries.values()):
            return None
        twin.tables[unknown, source] = entries
    return twin


def _unless_removed(key: tuple[Key, ...]) -> Key:
    return None if any(part is None for part in key) else key
