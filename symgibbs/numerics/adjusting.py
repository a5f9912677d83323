"""Change a random instance, one number at a time, towards meeting a hypothesis that fails on it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from flint import fmpq

from symgibbs.errors import SymgibbsError
from symgibbs.language.measures import Kernel, KernelAt, Measure
from symgibbs.language.terms import AbsolutelyContinuous
from symgibbs.numerics.arithmetic import EXACT, Infinity, Number, as_fraction
from symgibbs.numerics.claims import Hypothesis
from symgibbs.numerics.condition_rules import compared
from symgibbs.numerics.drafts import Cell, Draft, allowed, has_weights
from symgibbs.numerics.points import Key, is_exact
from symgibbs.numerics.runs import Code, Run

type Runner = Callable[[Draft], Run]
CELLS_TRIED = 4


def adjusted(draft: Draft, hypothesis: Hypothesis, key: tuple[Key, ...], start: Runner) -> Draft | None:
    """A draft that is nearer to meeting the hypothesis where its free points are `key`, or None."""

    def at(code: Code, model: Draft) -> Any:
        return hypothesis.for_all.binder.at(start(model), code, key)

    def holds(model: Draft | None) -> bool:
        with suppress(SymgibbsError):
            return model is not None and hypothesis.holds_at(start(model), key)
        return False

    if isinstance(hypothesis.node, AbsolutelyContinuous):
        with suppress(SymgibbsError):
            return _dominated(draft, hypothesis, at)
    cells = _cells_read(draft, lambda: holds(draft))
    draft.rng.shuffle(cells)
    cells.sort(key=lambda cell: has_weights(cell[0][0]))  # a mass moves the others of its measure too
    fallback = None
    for cell in cells[:CELLS_TRIED] + cells[CELLS_TRIED:][-CELLS_TRIED:]:
        for value, is_root in _proposals(draft, cell, hypothesis, at):
            changed = draft.changed(cell, value)
            if holds(changed):
                return changed
            fallback = fallback or (changed if is_root and hypothesis.node.rel_op == "==" else None)
    return fallback or _with_full_support(draft, cells)


def _cells_read(draft: Draft, action: Callable[[], Any]) -> list[Cell]:
    draft.reads = {}
    try:
        action()
        return list(draft.reads)
    finally:
        draft.reads = None


def _dominated(draft: Draft, hypothesis: Hypothesis, at: Callable[[Code, Draft], Any]) -> Draft | None:
    """Give the reference the missing points, or take them from the measure, or fill the tables behind the reference."""
    node, scope = hypothesis.node, hypothesis.for_all.scope
    pairs = at(compared(node.measure, node.reference, scope), draft)
    missing = [point for point, (_, below) in pairs.items() if type(below) is int and not below]

    def table_of(measure: Any) -> dict[Key, Number] | None:
        if isinstance(measure, KernelAt) and isinstance(measure.kernel, Kernel):
            return draft.tables.get((measure.kernel, at(scope.point(measure.point), draft)))
        return draft.tables.get((measure, None)) if isinstance(measure, Measure) else None

    above, below = table_of(node.measure), table_of(node.reference)
    if below is not None and all(map(is_exact, missing)):
        draft.admit(node.reference.space, missing)
        below.update({point: max(below.values()) * fmpq(draft.rng.randint(1, 3), 2) for point in missing})
        return draft
    cells = _cells_read(draft, lambda: at(scope.compile(node.reference), draft))
    can_fill = any(has_weights(cell[0][0]) and not draft[cell] for cell in cells)
    if above is not None and (not can_fill or draft.rng.random() < 0.5):
        kept = [point for point in pairs if point not in missing]
        if not any(above.get(point) for point in kept):
            if can_fill or not kept or not all(map(is_exact, kept)):
                return _with_full_support(draft, cells)
            above.update({point: draft.weight(point) for point in kept})
        above.update(dict.fromkeys(missing, 0))
        return draft
    return _with_full_support(draft, cells)


def _with_full_support(draft: Draft, cells: list[Cell]) -> Draft | None:
    zeros = [(name, key) for name, key in cells if not draft[name, key]]
    for name, key in zeros:
        draft.tables[name][key] = draft.draw(name[0])
    return draft if zeros else None


def _proposals(draft: Draft, cell: Cell, hypothesis: Hypothesis, at: Any) -> Iterator[tuple[Number, bool]]:
    """Values for a cell: fresh ones, then the one that makes the two sides equal, and others on either side of it."""
    unknown, rng = cell[0][0], draft.rng
    is_equality = getattr(hypothesis.node, "rel_op", "") == "=="
    for _ in range(0 if is_equality else 2):
        yield draft.draw(unknown), False
    root = None
    with suppress(SymgibbsError):
        root = hypothesis.pairs and _root(draft, cell, lambda model: at(hypothesis.pairs, model), is_equality)
    if root is None:
        return
    if is_equality or rng.random() < 0.3:
        yield root, True
    if not is_equality:
        ratio = fmpq(rng.randint(1, 7), 8)
        step = rng.randint(1, 2) if allowed(unknown).integer else ratio
        root = root.floor() + fmpq(0) if allowed(unknown).integer else root
        yield from ((value, False) for value in (root + step, root - step, root * ratio, root / ratio, root))


def _root(draft: Draft, cell: Cell, pairs: Callable[[Draft], Any], exactly: bool) -> fmpq | None:
    """Where the first gap vanishes, if it is a ratio of linear functions of the cell, as a mean is of a weight."""
    start = fmpq(draft[cell])
    place = next((place for place, (left, right) in pairs(draft).items() if left is not right and left != right), None)
    samples = []
    for x in (start, *(start + step * (-1 if 1 not in allowed(cell[0][0]).signs else 1) for step in (1, 2))):
        changed = draft.changed(cell, x)
        left, right = (0, 0) if changed is None else pairs(changed).get(place, (0, 0))
        if changed is None or type(gap := left - right) is Infinity or (exactly and type(gap) not in EXACT):
            return None
        samples.append((x, gap if type(gap) in EXACT else _rounded(gap)))
    (x0, y0), (x1, y1), (x2, y2) = samples
    # A Möbius map keeps the cross-ratio of (root, x0, x1, x2) and (0, y0, y1, y2).
    first, second = y1 * (y0 - y2) * (x0 - x1), y2 * (y0 - y1) * (x0 - x2)
    if first == second:
        return None
    root = (first * x2 - second * x1) / (first - second)
    return root if type(gap) in EXACT else _rounded(root)


def _rounded(value: Number) -> fmpq:
    if not 1e-12 < abs(float(value)) < 1e12:
        return fmpq(0)
    return fmpq(*as_fraction(value).limit_denominator(10**4).as_integer_ratio())
