"""Searches for statements that random tables do not suit: those about entropies, and those on infinite spaces."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from time import process_time
from typing import Any

from flint import ctx
from sympy import Basic, Symbol, Tuple
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import Node
from symgibbs.language.laws import NamedLaw
from symgibbs.language.random_variables import OverVariables
from symgibbs.language.spaces import FiniteSpace, Point
from symgibbs.numerics import continuous
from symgibbs.numerics.arithmetic import to_sympy
from symgibbs.numerics.drafts import Style
from symgibbs.numerics.exporting import exported
from symgibbs.numerics.infinite import read_on_infinite, unverified_hypotheses
from symgibbs.numerics.instances import Instance
from symgibbs.numerics.problems import CANNOT_EVALUATE, Problem
from symgibbs.numerics.replaying import as_counterexample, confirmed
from symgibbs.numerics.stand_ins import unknowns_in

QUADRATURE_BITS = 80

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
    """Only a proved bound refutes, and only a claim that is made at every point."""
    passed, trials = 0, 24 if thorough else 2
    with ctx.workprec(QUADRATURE_BITS):
        for values in islice(_candidates(statement, given, Random(seed), trials), trials):
            if process_time() > deadline:
                break
            try:
                if unverified_hypotheses(given, values, estimates=False):
                    continue
                if statement is None:
                    return Instance(values), 0
                reading = read_on_infinite(statement, values, estimates=False)
            except CANNOT_EVALUATE:
                continue
            if not reading.holds and reading.rigorous and statement.almost_everywhere is None:
                return as_counterexample(values | reading.points, reading), passed
            passed += reading.holds
    return None, passed


def _candidates(statement: Any, given: Any, rng: Random, trials: int) -> Iterator[dict[Any, Basic]]:
    """Scalars that meet their hypotheses and the laws' requirements, beside named laws for any abstract measure."""
    whole = Tuple(*given) if statement is None else statement
    unknowns = {u for u in unknowns_in(whole) if not isinstance(u, Point)}
    scalars = sorted((u for u in unknowns if isinstance(u, Symbol)), key=str)
    conditions = [*given, *sorted((c for law in whole.atoms(NamedLaw) for c in law.requirements), key=str)]
    simple = [c for c in conditions if c.free_symbols.issubset(scalars) and not c.has(Node, AppliedUndef)]
    problem, seen = Problem(None, simple), []
    for number in range(3 * trials):
        others = [{}] if len(scalars) == len(unknowns) else list(continuous.random_instances(whole, rng))
        style = Style(sample=1 + number % 3, values=("small", "plain", "unit", "plain", "wide")[number % 5])
        if not others or (trial := problem.draw(rng, style, step_limit=1000)) is None:
            continue
        drawn = exported(problem, trial)
        values = others[number % len(others)] | {s: drawn.get(s, to_sympy(trial.draft.draw(s))) for s in scalars}
        if values not in seen:
            seen.append(values)
            yield values
