"""Families of sets in which to look for a proof, and the terms that each family offers."""

from collections.abc import Collection
from itertools import combinations

import numpy as np

from symgibbs.core.shannon import ANYTHING, Independence, determined
from symgibbs.proving.shannon.program import Program, Term, union


def uncrossed(family: Collection[int]) -> frozenset[int]:
    """With the union and the intersection of any two sets."""
    return frozenset(family).union(*((a | b, a & b) for a, b in combinations(family, 2)))


def with_prefixes(family: Collection[int], size: int) -> frozenset[int]:
    """With the sets that the chain rule reaches when it takes the variables in their order.

    This picks one proof of a symmetric statement, such as Han's or Shearer's, in place of the average of all.
    """
    return frozenset(mask & ((2 << bit) - 1) for mask in (*family, union(family)) for bit in range(size))


def lattice(family: Collection[int], size: int, limit: int) -> frozenset[int] | None:
    """All unions and intersections, or None if there are more than `limit`.

    If Shannon's inequalities give a proof at all, they give one among these sets: a polymatroid on them extends to
    every set by the value of the least member that contains it.
    """
    members = {0}
    for least in _least_members(family, size):
        members |= {member | least for member in members}
        if len(members) > limit:
            return None
    return frozenset(members)


def _least_members(family: Collection[int], size: int) -> list[int]:
    """For each variable, the intersection of the sets that hold it."""
    return [~union(~mask for mask in family if mask >> bit & 1) for bit in range(size)]


def all_terms(program: Program, family: Collection[int]) -> list[Term]:
    """Every conditional entropy and information whose joint entropies are all in the family."""
    sets = np.array(sorted(family))
    member = np.zeros(1 << len(program.blocks), bool)
    member[sets] = True
    down, across = sets[:, None], sets[None, :]
    rows, columns = np.nonzero((down < across) & member[down | across] & member[down & across])
    smaller, larger = sets[rows], sets[columns]
    condition = smaller & larger
    return _useful(program, np.where(condition == smaller, larger, smaller), larger, condition)


def elemental_terms(program: Program, members: Collection[int]) -> list[Term]:
    """The least terms of a lattice, of which all its others are sums."""
    size = len(program.blocks)
    sets = np.array(sorted(members))
    member = np.zeros(1 << size, bool)
    member[sets] = True
    bits = [1 << bit for bit in range(size)]
    addable = {bit: (sets & bit == 0) & member[sets | bit] for bit in bits}
    triples = []
    for i, j in combinations(bits, 2):
        below = sets[addable[i] & addable[j]]
        triples.append((below | i, below | j, below))
    for bit in bits:
        below = sets[sets & bit == 0][-1:]
        triples.append((below | bit, below | bit, below))
    return _useful(program, *map(np.concatenate, zip(*triples, strict=True)))


def _useful(program: Program, first: np.ndarray, second: np.ndarray, condition: np.ndarray) -> list[Term]:
    """The terms that can be in a proof, marked where a hypothesis makes them vanish."""
    if (h := program.tight) is None:
        return []
    kept = h[first] + h[second] == h[first | second] + h[condition]
    first, second, condition = first[kept], second[kept], condition[kept]
    fixed = determined(condition, program.independences)
    vanishes = (first & ~fixed == 0) | (second & ~fixed == 0)
    for known in program.independences:
        if known[1] != ANYTHING:
            vanishes |= _weakens(first, second, condition, known)
    rows = list(zip(first.tolist(), second.tolist(), condition.tolist(), vanishes.tolist(), strict=True))
    return [Term(*row, k) for k, m in enumerate(program.multipliers) for row in rows if m.nonnegative or row[-1]]


def _weakens(a: np.ndarray, b: np.ndarray, c: np.ndarray, known: Independence) -> np.ndarray:
    """Where I(a; b | c) is I(A; B | C) with some variables of A and B dropped, or moved into the condition."""
    A, B, C = known
    straight = (a & ~(A | c)) | (b & ~(B | c)) == 0
    crossed = (a & ~(B | c)) | (b & ~(A | c)) == 0
    return (C & ~c == 0) & (c & ~(A | B | C) == 0) & (straight | crossed)
