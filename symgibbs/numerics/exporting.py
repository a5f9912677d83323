"""A trial as an instance of sympy objects, which a user can read and replay."""

from statistics import mode
from typing import Any

from sympy import Basic, Lambda, Symbol

from symgibbs.language.binding import apply, substitute
from symgibbs.language.concrete import Channel, Finite, Table
from symgibbs.language.generators import DivergenceGenerator
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import Kernel, Measure
from symgibbs.language.spaces import Point, Space
from symgibbs.numerics.arithmetic import EXACT, to_sympy
from symgibbs.numerics.claims import str_key
from symgibbs.numerics.drafts import Draft, has_weights
from symgibbs.numerics.points import Key, Masses, flattened, key_to_sympy
from symgibbs.numerics.problems import Problem, Trial
from symgibbs.numerics.runs import Run
from symgibbs.numerics.stand_ins import HIDDEN, unknowns_in

SHORT_TABLE = 64
"""A function with no more arguments than this is given at all of them."""


def exported(problem: Problem, trial: Trial) -> dict[Any, Basic]:
    draft, program = trial.draft.copy(), problem.program
    draft.step_limit *= 100
    wanted = {u for u in problem.free if not isinstance(u, Point)} | program.sizes | program.argument_spaces.keys()
    wanted = wanted.union(*map(unknowns_in, problem.definitions.values())).difference(problem.definitions)
    values = {unknown: _drawn(unknown, draft) for unknown in sorted(wanted, key=_reading_order)}
    for unknown in sorted(problem.definitions, key=lambda u: u in problem.defined):
        values[unknown] = _defined(unknown, values, draft)
        if (unknown not in problem.defined or isinstance(unknown, Symbol)) and values[unknown].has(Expect, RN):
            values[unknown] = _tabulated(values[unknown], draft)
    instance = {u: values[u] for u in sorted(values, key=_reading_order) if HIDDEN not in u.name}
    tables = [u for u, value in instance.items() if isinstance(value, Finite | Channel)]
    for space in problem.enumerated:
        if not any(space in unknown.atoms(Space) for unknown in tables):
            instance[space] = key_to_sympy(tuple(draft.points(space)))
    points = trial.reading.points if trial.reading else {}
    return instance | {point: key_to_sympy(key) for point, key in points.items() if isinstance(point, Point)}


def _reading_order(unknown: Any) -> tuple[int, tuple[str, str]]:
    kinds = (Measure, Kernel, type, DivergenceGenerator, Basic)
    return next(rank for rank, kind in enumerate(kinds) if isinstance(unknown, kind)), str_key(unknown)


def _every(space: Any, draft: Draft) -> list[Key]:
    return draft.program.top.points(space)(Run(draft))


def _finite(masses: Masses, keys: list[Key]) -> Finite:
    return Finite({key_to_sympy(key): to_sympy(masses.get(key, 0)) for key in sorted({*keys, *masses})})


def _drawn(unknown: Any, draft: Draft) -> Basic:
    if isinstance(unknown, Measure):
        return _finite(draft.masses(Run(draft), unknown), _every(unknown.space, draft))
    if isinstance(unknown, Kernel):
        rows = {x: draft.masses(Run(draft), unknown, x) for x in sorted(_every(unknown.source, draft))}
        return Channel({key_to_sympy(x): _finite(row, _every(unknown.target, draft)) for x, row in rows.items()})
    return to_sympy(draft.value(unknown)) if isinstance(unknown, Basic) else _table(unknown, draft)


def _table(function: Any, draft: Draft) -> Table:
    """Where the function was never read, it takes its commonest value."""
    entries = draft.tables.get((function, None), {})
    usual = mode(entries.values()) if entries else draft.draw(function)
    spaces = draft.program.argument_spaces.get(function, {})
    every = []
    if sorted(spaces) == list(range(len(spaces))) and spaces and all(len(key) == len(spaces) for key in entries):
        every = list(Run(draft).tuples([_every(spaces[k], draft) for k in sorted(spaces)]))
    is_complete = 0 < len(every) <= SHORT_TABLE
    entries = dict.fromkeys(every, usual) | entries if is_complete else entries
    table = {key_to_sympy(key): to_sympy(entries[key]) for key in sorted(entries, key=flattened)}
    return Table(table) if is_complete else Table(table, to_sympy(usual))


def _defined(unknown: Any, values: dict[Any, Basic], draft: Draft) -> Basic:
    """A number or a table if the value is rational, and otherwise its formula."""
    definition = draft.program.definitions[unknown]
    if not isinstance(definition, Lambda):
        value = draft.program.top.compile(unknown)(Run(draft))
        if type(value) in EXACT:
            return to_sympy(value)
        if has_weights(unknown) and all(type(x) in EXACT for key in value for x in (value[key], *flattened(key))):
            return _finite(value, _every(unknown.space, draft))
    return substitute(definition, {key: _everywhere(v) if isinstance(v, Table) else v for key, v in values.items()})


def _tabulated(solution: Any, draft: Draft) -> Basic:
    """The solution of an equation in exact numbers, where they have closed forms."""
    if not isinstance(solution, Lambda):
        return solution.doit()
    keys = map(key_to_sympy, Run(draft).tuples([_every(point.space, draft) for point in solution.variables]))
    return Table({key: apply(solution, *key).doit() for key in keys})


def _everywhere(table: Table) -> Table:
    """With its commonest value as the default, which makes the shortest formula."""
    usual = mode(table.entries.values()) if table.default is None else table.default
    return Table({key: value for key, value in table.entries.items() if value != usual}, usual)
