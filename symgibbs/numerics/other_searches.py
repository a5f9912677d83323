"""Searches for statements that random tables do not suit: those about entropies, and those on infinite spaces."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from sympy import Basic

from symgibbs.language.random_variables import OverVariables
from symgibbs.language.spaces import FiniteSpace
from symgibbs.numerics.instances import Instance
from symgibbs.numerics.problems import Problem
from symgibbs.numerics.replaying import confirmed

Found = tuple[Instance | None, int]
"""What was looked for, and the number of instances that passed."""


def _over_variables(statement: Any, given: Any) -> Any:
    """Some term about random variables, if there is one."""
    parts = [part for part in (statement, *given) if part is not None]
    spaces = (getattr(symbol, "space", None) for part in parts for symbol in part.free_symbols)
    if not any(space is not None and space.has(FiniteSpace) for space in spaces):
        return None
    return next((node for part in parts for node in part.atoms(OverVariables)), None)


def on_entropies(statement: Any, given: Any, seed: int, seconds: float, thorough: bool) -> Found | None:
    """None unless only entropies, informations and scalars occur."""
    if _over_variables(statement, given) is None:
        return None
    from symgibbs.numerics import shannon

    if (trials := shannon.trials_of(given, statement)) is None:
        return None
    values, passed = shannon.search(trials, seed, seconds) if thorough else shannon.glance(trials)
    if values is None:
        return None, passed
    return Instance(values) if statement is None else confirmed(statement, values), passed


def problems(statement: Any, given: Any, seed: int, thorough: bool) -> Iterator[Problem]:
    """One problem; or one for each of some joint laws, since no random table is a Markov chain."""
    node = _over_variables(statement, given)
    structural: list[Basic] = []
    if node is not None:
        from symgibbs.numerics import shannon

        structural = [h for h in given if h.free_symbols == {node.joint} and shannon.trials_of([h])]
    if not structural:
        yield Problem(statement, given)
        return
    for law in islice(shannon.joint_laws(structural, node, seed), 12 if thorough else 1):
        yield Problem(statement, [h for h in given if h not in structural], {node.joint: law})


def on_infinite_spaces(statement: Any, given: Any, seed: int, deadline: float, thorough: bool) -> Found:
    return None, 0
