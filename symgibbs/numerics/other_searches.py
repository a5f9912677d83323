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
from symgibbs.language.gibbs import Gibbs
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Measure, ProbabilityMeasure
from symgibbs.language.random_variables import OverVariables
from symgibbs.language.spaces import REALS, FiniteSpace, Point
from symgibbs.language.terms import AbsolutelyContinuous
from symgibbs.numerics import continuous
from symgibbs.numerics.arithmetic import to_sympy
from symgibbs.numerics.constraints import solutions
from symgibbs.numerics.drafts import Style
from symgibbs.numerics.exporting import exported
from symgibbs.numerics.infinite import read_on_infinite, unverified_hypotheses
from symgibbs.numerics.instances import Instance, read_instance
from symgibbs.numerics.precision import is_accurate, may_be_zero
from symgibbs.numerics.problems import CANNOT_EVALUATE, Problem
from symgibbs.numerics.replaying import as_counterexample, confirmed
from symgibbs.numerics.stand_ins import polynomial_family, unknowns_in
lazy from symgibbs.numerics import shannon

QUADRATURE_BITS = 80
SHOWN_BITS = 48

type Found = tuple[Instance | None, int]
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
        structural = [h for h in given if h.free_symbols == {node.joint} and shannon.trials_of([h])]
    if not structural:
        yield Problem(statement, given)
        return
    for law in islice(shannon.joint_laws(structural, node, seed), 12 if thorough else 1):
        yield Problem(statement, [h for h in given if h not in structural], {node.joint: law}, 1 / 8)


def solved_problems(statement: Any, given: Any) -> Iterator[Problem]:
    """Problems in which an equation among the hypotheses holds by construction."""
    if _over_variables(statement, given) is None:
        for unknown, value, conditions in islice(solutions(list(given), {getattr(statement, "variable", None)}), 2):
            yield Problem(statement, conditions, {unknown: value}, 1 / 2)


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
            is_known = all(is_accurate(side, SHOWN_BITS) or may_be_zero(side) for side in (reading.lhs, reading.rhs))
            if not reading.holds and reading.rigorous and is_known and statement.almost_everywhere is None:
                return as_counterexample(values | reading.points, reading), passed
            passed += reading.holds
    return None, passed


def _candidates(statement: Any, given: Any, rng: Random, trials: int) -> Iterator[dict[Any, Basic]]:
    """Scalars that meet their hypotheses and the laws' requirements, with formulas for the other unknowns."""
    whole = Tuple(*given) if statement is None else statement
    unknowns = {u for u in unknowns_in(whole) if not isinstance(u, Point)}
    scalars = {u for u in unknowns if isinstance(u, Symbol)}
    conditions = [*given, *sorted((c for law in whole.atoms(NamedLaw) for c in law.requirements), key=str)]
    problem = Problem(None, [c for c in conditions if c.free_symbols <= scalars and not c.has(Node, AppliedUndef)])
    calls = {call.func: call for call in sorted(whole.atoms(AppliedUndef), key=str)}
    seen = []
    for number in range(3 * trials):
        style = Style(sample=1 + number % 3, values=("small", "plain", "unit", "plain", "wide")[number % 5])
        if (trial := problem.draw(rng, style, step_limit=1000)) is None:
            continue
        laws = [] if scalars == unknowns else list(continuous.random_instances(whole, rng))
        formulas = laws[number % len(laws)] if laws else {}
        formulas |= {f: polynomial_family(f, [True] * len(calls[f].args), {}, 2) for f in calls if f not in formulas}
        formulas |= _dominated(given, rng)
        numbers = scalars.union(*(formula.free_symbols for formula in formulas.values()))
        drawn = {s: to_sympy(trial.draft.draw(s)) for s in sorted(numbers, key=str) if type(s) is Symbol}
        values = read_instance(formulas | drawn | exported(problem, trial))
        values = {unknown: value for unknown, value in values.items() if unknown in unknowns}
        if len(values) == len(unknowns) and values not in seen:
            seen.append(values)
            yield values


def _dominated(given: Any, rng: Random) -> dict[Any, Basic]:
    """For P ≪ Q with Q concrete, a tilt of Q."""
    u, tilts = Symbol("u"), {}
    for hypothesis in given:
        if isinstance(hypothesis, AbsolutelyContinuous) and isinstance(hypothesis.measure, Measure):
            reference = hypothesis.reference
            if reference.space == REALS and all(type(symbol) is Symbol for symbol in reference.free):
                tilt = Gibbs((u - rng.randint(0, 2)) ** 2, (u, reference), rng.randint(1, 3))
                is_normalised = isinstance(hypothesis.measure, ProbabilityMeasure)
                tilts[hypothesis.measure] = tilt if is_normalised else rng.randint(1, 3) * tilt
    return tilts
