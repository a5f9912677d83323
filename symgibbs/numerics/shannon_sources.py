"""Small joint laws with structure: every variable is a function of one source with a few weighted outcomes.

Such a variable is a partition of the outcomes, and a tuple of variables is the join of their partitions. With the
joins and entropies in tables, thousands of laws are evaluated at once. Constants, copies, parities and noisy copies
are all among them, so that many meet a hypothesis of independence exactly, which a random table never does.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import log, prod
from operator import mul

import numpy as np

type Partition = tuple[int, ...]
"""The value of a variable at each outcome."""


@dataclass(frozen=True)
class Source:
    """Outcomes with integer weights. Its variables are the `basic` ones and their tuples."""

    weights: tuple[int, ...]
    basic: tuple[Partition, ...]

    @cached_property
    def partitions(self) -> list[Partition]:
        """The simplest first, so the constant is number 0."""
        found = {(0,) * len(self.weights)}
        for variable in self.basic:
            found |= {_numbered(zip(variable, other, strict=True)) for other in found}
        return sorted(found, key=lambda partition: (max(partition), partition))

    @cached_property
    def joins(self) -> np.ndarray:
        number = {partition: k for k, partition in enumerate(self.partitions)}
        return np.array([[number[_numbered(zip(a, b, strict=True))] for b in number] for a in number])

    @cached_property
    def entropies(self) -> np.ndarray:
        total = sum(self.weights)
        return np.array([sum(w / total * log(total / w) for w in self.law([k]).values()) for k in range(len(self))])

    def __len__(self) -> int:
        return len(self.partitions)

    def law(self, variables: Sequence[int]) -> dict[tuple[int, ...], int]:
        """The weight of each value of a tuple of variables, which are given by their numbers."""
        weights: Counter[tuple[int, ...]] = Counter()
        for outcome, weight in enumerate(self.weights):
            weights[tuple(self.partitions[k][outcome] for k in variables)] += weight
        return dict(sorted(weights.items()))


def _numbered(values: Iterable[Hashable]) -> Partition:
    numbers: dict[Hashable, int] = {}
    return tuple(numbers.setdefault(value, len(numbers)) for value in values)


def _functions(*weights: int) -> Source:
    """Every function of the outcome."""
    return Source(weights, tuple((0, *bits) for bits in product((0, 1), repeat=len(weights) - 1)))


def _linear(*digits: tuple[int, ...]) -> Source:
    """Every linear function of independent digits with these weights, modulo their prime number of values."""
    base = len(digits[0])
    outcomes = list(product(range(base), repeat=len(digits)))
    forms = tuple(tuple(sum(map(mul, form, outcome)) % base for outcome in outcomes) for form in outcomes)
    return Source(tuple(map(prod, product(*digits))), forms)


FAIR = (1, 1)
TWO_BIASED_COINS = _functions(1, 2, 2, 4)
SOURCES = (
    _functions(*FAIR),
    _linear(FAIR, FAIR),
    _functions(1, 1, 1),
    _functions(1, 1, 1, 1),
    _functions(1, 9),
    TWO_BIASED_COINS,
    _functions(1, 1, 2, 2),
    _linear(FAIR, FAIR, FAIR),
    _linear((1, 1, 1), (1, 1, 1)),
    _linear(FAIR, (1, 2), (1, 3)),
    _functions(1, 1, 9, 9),
    _functions(1, 9, 9, 81),
    _functions(1, 1, 1, 1, 2),
    _linear((1,) * 5, (1,) * 5),
    _linear(FAIR, FAIR, FAIR, FAIR),
)
