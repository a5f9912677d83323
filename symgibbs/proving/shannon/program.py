"""The linear program of a statement about entropies, on integers alone.

A set of variables is the bits of an integer. A vector maps a row to its coefficient. A row is a set, for its joint
entropy, plus a multiple of `BLOCK` that numbers the symbolic factor in front of it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple

import numpy as np

from symgibbs.core.shannon import ANYTHING, Independence, determined
from symgibbs.language.random_variables import MAX_DECLARED

BLOCK = 1 << MAX_DECLARED
type Vector = dict[int, Any]


class Term(NamedTuple):
    """H(first) + H(second) − H(their union) − H(condition): an information, or an entropy if the two are equal.

    `multiplier` numbers its symbolic factor. One that `vanishes` by a hypothesis can take a weight of either sign.
    """

    first: int
    second: int
    condition: int
    vanishes: bool = False
    multiplier: int = 0


class Multiplier(NamedTuple):
    """A scalar expression, with its vector. One of unknown sign can multiply only what vanishes."""

    value: Any
    vector: Vector
    nonnegative: bool


class Known(NamedTuple):
    """A vector that is known to be non-negative, or zero. `source` is the caller's."""

    vector: Vector
    vanishes: bool
    source: Any


@dataclass(frozen=True)
class Program:
    """Write `target` as a combination of what is known and of Shannon's inequalities, each times a multiplier."""

    target: Vector
    known: tuple[Known, ...]
    independences: tuple[Independence, ...]
    multipliers: tuple[Multiplier, ...]
    equality: bool = False
    """Whether only what vanishes may be used."""

    blocks: tuple[int, ...] = ()
    """After `merged`, the statement's variables that each bit stands for."""

    @cached_property
    def own_sets(self) -> frozenset[int]:
        """The sets that the target and the hypotheses mention, and the empty one."""
        return frozenset({0}.union(self.linear_sets, *((a | c, b | c, a | b | c, c) for a, b, c in self.bounded)))

    @cached_property
    def linear_sets(self) -> frozenset[int]:
        return frozenset(row % BLOCK for vector in (self.target, *(k.vector for k in self.known)) for row in vector)

    @property
    def larger_side(self) -> frozenset[int]:
        """The sets whose entropies the target adds."""
        return frozenset(row % BLOCK for row, a in self.target.items() if a > 0)

    @cached_property
    def closed_sets(self) -> frozenset[int]:
        """The target's sets, each with the variables that are functions of it."""
        return frozenset(determined(mask, self.independences) for mask in self.linear_sets)

    @cached_property
    def bounded(self) -> tuple[Independence, ...]:
        """The independences, with H(A | C) = 0 as I(A; A | C) = 0."""
        return tuple((a, a if b == ANYTHING else b, c) for a, b, c in self.independences)

    def projected(self) -> Program:
        """Without the variables that only independences mention. Most proofs need none of them, but some do."""
        kept = union(self.linear_sets)
        visible = ((a & kept, b if b == ANYTHING else b & kept, c) for a, b, c in self.independences if not c & ~kept)
        return replace(self, independences=tuple(dict.fromkeys((a, b, c) for a, b, c in visible if a & ~c and b & ~c)))

    def merged(self) -> Program:
        """With one bit for each class of variables that always occur together. This loses no proof."""
        blocks = [union(self.own_sets)]
        for mask in self.own_sets:
            blocks = [part for block in blocks for part in (block & mask, block & ~mask) if part]
        blocks.sort(key=lambda block: block & -block)
        short = {mask: sum(1 << bit for bit, block in enumerate(blocks) if block & mask) for mask in self.own_sets}

        def shorten(vector: Vector) -> Vector:
            return {row - row % BLOCK + short[row % BLOCK]: value for row, value in vector.items()}

        known = tuple(k._replace(vector=shorten(k.vector)) for k in self.known)
        independences = tuple(
            (short[a | c], b if b == ANYTHING else short[b | c], short[c]) for a, b, c in self.independences
        )
        return Program(shorten(self.target), known, independences, self.multipliers, self.equality, tuple(blocks))

    def original(self, term: Term) -> Term:
        """A term of the merged program, on the statement's variables."""
        a, b, c = (union(block for bit, block in enumerate(self.blocks) if mask >> bit & 1) for mask in term[:3])
        return term._replace(first=a, second=b, condition=c)

    def column(self, term: Term) -> Vector:
        first, second, condition, _, multiplier = term
        signs = {first: 1, condition: -1}
        if first != second:
            signs |= {second: 1, first | second: -1}
        signs.pop(0, None)
        if not multiplier:
            return signs
        factors = self.multipliers[multiplier].vector
        return {row + mask: a * sign for row, a in factors.items() for mask, sign in signs.items()}

    @cached_property
    def tight(self) -> np.ndarray | None:
        """Entropies that meet the hypotheses and make the target 0, so that every term of a proof is 0 on them.

        They come from the laws in which some variables copy one coin and the others are constant. None if one of
        these laws makes the target negative: then there is no proof.
        """
        size = len(self.blocks)
        if len(self.multipliers) > 1:
            return np.zeros(1 << size)
        copying = np.arange(1 << size)
        allowed = np.ones(1 << size, bool)
        for a, b, c in self.bounded:
            allowed &= (copying & a == 0) | (copying & b == 0) | (copying & c != 0)
        for known in self.known:
            values = _on_coins(known.vector, size)
            allowed &= values == 0 if known.vanishes else values >= 0
        values = _on_coins(self.target, size)
        if (values[allowed] < 0).any():
            return None
        return _meeting((allowed & (values == 0)).astype(float), size)


def union(sets: Iterable[int]) -> int:
    total = 0
    for mask in sets:
        total |= mask
    return total


def _on_coins(vector: Vector, size: int) -> np.ndarray:
    """A positive multiple of the vector's value for each set of copies of a coin, exactly."""
    entropies = {row: value for row, value in vector.items() if 0 < row < BLOCK}
    scale = lcm(*(value.denominator for value in entropies.values()))
    integers = [int(value * scale) for value in entropies.values()]
    weights = np.zeros(1 << size, np.int64 if sum(map(abs, integers)) < 2**62 else object)
    weights[list(entropies)] = integers
    return _meeting(weights, size)


def _meeting(weights: np.ndarray, size: int) -> np.ndarray:
    """For each set, the total weight of the sets that meet it."""
    inside = weights.copy()
    for bit in range(size):
        halves = inside.reshape(-1, 2, 1 << bit)
        halves[:, 1] += halves[:, 0]
    return inside[-1] - inside[::-1]
