"""Counterexamples and numerical checks for statements made of entropies and scalars.

A counterexample is a small table of rational masses. Its entropies are rational combinations of the logarithms of
primes, which are linearly independent, so a hypothesis such as I(X; Z | Y) = 0 is checked exactly.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from math import prod
from time import process_time
from typing import Any, NamedTuple

import numpy as np
from sympy import Add, Basic, Expr, Ge, Integer, Rational, expand, factorint, log
from sympy.core.relational import Relational

from symgibbs.language.concrete import Finite
from symgibbs.language.random_variables import Entropy, OverVariables, ShannonQuantity, any_node, nested, variables_in
from symgibbs.language.statements import Identity, Inequality
from symgibbs.numerics.shannon_sources import SOURCES, TWO_BIASED_COINS, Source
from symgibbs.numerics.shannon_trials import Comparison, Trials, values_of

ROUNDS = 30
GLANCE = 48


class Finding(NamedTuple):
    """An instance that was looked for, if one was found, and the number of instances on which the claim held."""

    instance: dict[Basic, Any] | None
    passed: int


def trials_of(hypotheses: Iterable[Basic], statement: Any = None) -> Trials | None:
    """The search for a counterexample, or with no statement for any instance. None if more than entropies occur."""
    if statement is not None and any_node(statement) is None:
        return None
    relations = [relation for hypothesis in hypotheses for relation in getattr(hypothesis, "relations", [hypothesis])]
    if not all(isinstance(relation, Relational) for relation in relations):
        return None
    if statement is not None and not (isinstance(statement, Identity | Inequality) and not statement.almost_everywhere):
        return None
    trials = Trials(relations, None if statement is None else (statement.lhs, statement.relation, statement.rhs))
    return trials if trials.applies else None


def glance(trials: Trials) -> Finding:
    """A millisecond's check: copies of a fair coin, and some functions of two biased ones."""
    rng = np.random.default_rng(0)
    for source in (SOURCES[0], TWO_BIASED_COINS):
        few = prod(trials.ranges(source)) <= 2**12 and source is SOURCES[0]
        if len(hits := trials.hits(source, trials.every(source) if few else trials.sample(source, rng, GLANCE))):
            found = search(trials, seed=0, seconds=0.05).instance or _confirmed(trials, source, hits[0])
            return Finding(found, trials.passed)
    return Finding(None, trials.passed)


def search(trials: Trials, seed: int, seconds: float) -> Finding:
    """The simplest sources come first, so that what is found is small."""
    rng, deadline = np.random.default_rng(seed), process_time() + seconds
    for source in SOURCES:
        for suspect in trials.suspects(source, rng, ROUNDS):
            if (instance := _confirmed(trials, source, suspect)) is not None:
                return Finding(instance, trials.passed)
            if process_time() > deadline:
                break
        if process_time() > deadline:
            break
    return Finding(None, trials.passed)


def joint_laws(hypotheses: Iterable[Basic], like: OverVariables, seed: int) -> Iterator[Finite]:
    """Tables for the joint law of `like` that meet those hypotheses that are made of entropies alone."""
    relevant = [h for h in hypotheses if h.free_symbols == {like.joint} and trials_of([h])]
    everything = Entropy(variables_in(-1, like.names), (), like.joint)
    if (trials := trials_of([*relevant, Ge(everything, 0, evaluate=False)])) is None:
        return
    rng = np.random.default_rng(seed)
    for source in (TWO_BIASED_COINS, *SOURCES):
        for trial in trials.hits(source, trials.sample(source, rng, GLANCE))[:4]:
            if (instance := _confirmed(trials, source, trial)) is not None:
                yield instance[like.joint]


def _confirmed(trials: Trials, source: Source, trial: np.ndarray) -> dict[Basic, Any] | None:
    """The trial as an instance, if in exact arithmetic it meets the hypotheses and breaks the claim."""
    like, numbers = trials.quantities[0], trial.tolist()
    partitions = dict(zip(trials.positions, numbers, strict=False))
    weights = source.law([partitions.get(position, 0) for position in range(len(like.names))])
    scalars = {s: values_of(s)[k] for s, k in zip(trials.scalars, numbers[len(partitions) :], strict=True)}
    values = {quantity: exact_value(quantity, weights) for quantity in trials.quantities} | scalars
    if not all(_holds(hypothesis, values) for hypothesis in trials.hypotheses):
        return None
    if trials.claim and _holds(trials.claim, values) is not False:
        return None
    total = sum(weights.values())
    return {like.joint: Finite({nested(map(Integer, x)): Rational(w, total) for x, w in weights.items()}), **scalars}


def exact_value(quantity: ShannonQuantity, weights: Mapping[tuple[Any, ...], int]) -> Expr:
    """The quantity under the law with these integer weights, in the logarithms of primes."""
    total, exponents = sum(weights.values()), Counter[int]()
    for mask, sign in quantity.joint_entropies.items():
        marginal = Counter[tuple[Any, ...]]()
        for outcome, weight in weights.items():
            marginal[tuple(value for position, value in enumerate(outcome) if mask >> position & 1)] += weight
        for weight, times in ((total, total), *((weight, -weight) for weight in marginal.values())):
            exponents.update({prime: sign * times * power for prime, power in factorint(weight).items()})
    return Add(*(Rational(exponent, total) * log(prime) for prime, exponent in exponents.items() if exponent))


def _holds(comparison: Comparison, values: Mapping[Basic, Expr]) -> bool | None:
    lhs, relation, rhs = comparison
    gap = expand(lhs.xreplace(values) - rhs.xreplace(values))
    if gap == 0:
        return relation not in ("<", ">", "!=")
    if not (gap.is_positive or gap.is_negative):
        return None
    return relation == "!=" or (">" if gap.is_positive else "<") in relation
