"""A floating-point search for joint laws that meet a statement's hypotheses and break its claim.

A trial gives each random variable one of a source's partitions, and each scalar one of a few values. A batch of trials
is an array, with a column for each of these unknowns. What is found here is only a suspect: it is checked exactly.
"""

from collections.abc import Callable, Iterator
from functools import cache, reduce
from math import prod
from typing import Any

import numpy as np
from sympy import Abs, Add, Basic, Max, Min, Mul, Pow, Rational, Symbol, exp, log
from sympy.core.relational import Relational

from symgibbs.language.measures import ProbabilityMeasure
from symgibbs.language.random_variables import Entropy, ShannonQuantity
from symgibbs.language.spaces import Point
from symgibbs.numerics.shannon_sources import Source

TOLERANCE = 1e-9
MAX_EXHAUSTIVE = 60_000
POPULATION = 256
PENALTY = 4
OPERATIONS: dict[type, Callable[..., Any]] = {
    Add: np.add,
    Mul: np.multiply,
    Pow: np.power,
    Max: np.maximum,
    Min: np.minimum,
    Abs: np.abs,
    exp: np.exp,
    log: np.log,
}
FRACTIONS = "0 1 2 1/2 3 -1 3/2 1/4 3/4 4 -2 -1/2 1/10 9/10 8 100"

type Comparison = tuple[Basic, str, Basic]


class Trials:
    """Comparisons between entropies and scalars: the hypotheses, and a claim if there is one."""

    def __init__(self, hypotheses: list[Relational], claim: Comparison | None) -> None:
        self.hypotheses = [(h.lhs, h.rel_op, h.rhs) for h in hypotheses]
        self.claim = claim
        self.passed = 0  # trials so far that met the hypotheses and the claim
        sides = [side for c in (*self.hypotheses, *([claim] if claim else [])) for side in c[::2]]
        leaves = list(dict.fromkeys(leaf for side in sides for leaf in _leaves(side)))
        self.quantities = [leaf for leaf in leaves if isinstance(leaf, ShannonQuantity)]
        self.scalars = [leaf for leaf in leaves if isinstance(leaf, Symbol) and not isinstance(leaf, Point)]
        self.positions = sorted({v.position for q in self.quantities for group in q.groups for v in group})
        laws = {quantity.joint for quantity in self.quantities}
        self.applies = (
            len(self.quantities) + len(self.scalars) == len(leaves)
            and [isinstance(law, ProbabilityMeasure) for law in laws] == [True]
            and all(map(values_of, self.scalars))
        )

    def ranges(self, source: Source) -> list[int]:
        return [len(source)] * len(self.positions) + [len(values_of(scalar)) for scalar in self.scalars]

    def evaluate(self, source: Source, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each trial, how far the hypotheses are from holding, and the claim's margin: negative if it fails."""
        value = _Values(self, source, batch)
        with np.errstate(all="ignore"):
            unmet = sum((np.maximum(-value.margin(h), 0) for h in self.hypotheses), np.zeros(len(batch)))
            margin = value.margin(self.claim) if self.claim else -1.0
            undefined = ~np.isfinite(unmet + margin)
        self.passed += int((~undefined & (unmet == 0) & (margin >= 0)).sum())
        return np.where(undefined, 1e9, unmet), np.where(undefined, 0, margin)

    def suspects(self, source: Source, rng: np.random.Generator, rounds: int) -> Iterator[np.ndarray]:
        """Trials that seem to break the claim, each as simple as it can be made."""
        for batch in self._batches(source, rng, rounds):
            if len(hits := self.hits(source, batch)):
                yield self._shrunk(source, hits)

    def hits(self, source: Source, batch: np.ndarray) -> np.ndarray:
        unmet, margin = self.evaluate(source, batch)
        return batch[(unmet == 0) & (margin < 0)]

    def every(self, source: Source) -> np.ndarray:
        ranges = self.ranges(source)
        return np.indices(ranges).reshape(len(ranges), -1).T

    def sample(self, source: Source, rng: np.random.Generator, size: int) -> np.ndarray:
        """Random trials. In some, most variables are constant or repeat the one before, as hypotheses tend to need."""
        batch = rng.integers(self.ranges(source), size=(size, len(self.ranges(source))))
        plain = rng.random(batch.shape) < rng.random((size, 1)) ** 0.3
        repeats = rng.random(batch.shape) < rng.random((size, 1))
        for k in range(1, len(self.positions)):
            batch[:, k] = np.where(plain[:, k], batch[:, k - 1] * repeats[:, k], batch[:, k])
        return batch

    def _batches(self, source: Source, rng: np.random.Generator, rounds: int) -> Iterator[np.ndarray]:
        """Every trial, if they are few. Otherwise a population that walks towards the claim's failure."""
        if prod(self.ranges(source)) <= MAX_EXHAUSTIVE:
            yield self.every(source)
            return
        batch, scores = self.sample(source, rng, POPULATION), np.full(POPULATION, np.inf)
        for _ in range(rounds):
            changed = self._changed(source, rng, batch)
            unmet, margin = self.evaluate(source, changed)
            yield from [changed] if ((unmet == 0) & (margin < 0)).any() else []
            score = margin + PENALTY * unmet + (unmet > 0) / 20
            accepted = score <= scores + rng.exponential(0.15, POPULATION)
            batch[accepted], scores[accepted] = changed[accepted], score[accepted]

    def _changed(self, source: Source, rng: np.random.Generator, batch: np.ndarray) -> np.ndarray:
        """One unknown of each trial takes a new value; sometimes the variables that were equal to it follow."""
        changed, rows, count = batch.copy(), np.arange(len(batch)), len(self.positions)
        columns = rng.integers(batch.shape[1], size=len(batch))
        values = rng.integers(np.array(self.ranges(source))[columns])
        together = (columns < count) & (rng.random(len(batch)) < 0.2)
        followers = together[:, None] & (batch[:, :count] == batch[rows, columns][:, None])
        changed[:, :count] = np.where(followers, values[:, None], batch[:, :count])
        changed[rows, columns] = values
        return changed

    def _shrunk(self, source: Source, hits: np.ndarray) -> np.ndarray:
        """Lower numbers are simpler values, so lower one unknown at a time."""
        while len(hits):
            best = hits[hits.sum(axis=1).argmin()]
            lower = [(*best[:k], value, *best[k + 1 :]) for k in range(len(best)) for value in range(best[k])]
            hits = self.hits(source, np.array(lower, int).reshape(len(lower), len(best)))
        return best


class _Values:
    """The values of terms on a batch of trials."""

    def __init__(self, trials: Trials, source: Source, batch: np.ndarray) -> None:
        self.source = source
        columns = np.ascontiguousarray(batch.T)
        self.joins = {0: np.zeros(len(batch), int)}
        self.joins |= {1 << position: column for position, column in zip(trials.positions, columns, strict=False)}
        pairs = zip(trials.scalars, columns[len(trials.positions) :], strict=True)
        self.scalars = {scalar: np.array(values_of(scalar), float)[column] for scalar, column in pairs}

    def margin(self, comparison: Comparison) -> Any:
        """Negative where the comparison fails, and 0 where it is tight."""
        lhs, relation, rhs = comparison
        gap = (self.of(lhs) - self.of(rhs)) * (-1 if "<" in relation else 1)
        gap = np.where(abs(gap) < TOLERANCE, 0, gap)
        if relation in ("<", ">", "!="):
            return np.where(gap == 0, -0.1, abs(gap) if relation == "!=" else gap)
        return gap if relation in ("<=", ">=") else -abs(gap)

    def of(self, term: Any) -> Any:
        if isinstance(term, ShannonQuantity):
            a, c = term.masks[0], term.masks[-1]
            return self._entropy(a, c) - (0 if isinstance(term, Entropy) else self._entropy(a, c | term.masks[1]))
        if operation := OPERATIONS.get(type(term)):
            values = list(map(self.of, term.args))
            return reduce(operation, values) if len(values) > 1 else operation(*values)
        return self.scalars[term] if term in self.scalars else np.float64(term)

    def _entropy(self, mask: int, condition: int) -> np.ndarray:
        return self.source.entropies[self._join(mask | condition)] - self.source.entropies[self._join(condition)]

    def _join(self, mask: int) -> np.ndarray:
        if mask not in self.joins:
            self.joins[mask] = self.source.joins[self._join(mask & (mask - 1)), self.joins[mask & -mask]]
        return self.joins[mask]


def _leaves(term: Any) -> Iterator[Basic]:
    if type(term) in OPERATIONS:
        for argument in term.args:
            yield from _leaves(argument)
    elif not (term.is_Rational or term.is_NumberSymbol):
        yield term


@cache
def values_of(scalar: Symbol) -> list[Any]:
    """The values that a scalar's assumptions allow. The logarithms are for one that must equal an entropy."""
    values = [*map(Rational, FRACTIONS.split()), log(2), 2 * log(2), log(3)]
    facts = scalar.assumptions0.items()
    return [value for value in values if all(getattr(value, f"is_{name}") is truth for name, truth in facts)]
