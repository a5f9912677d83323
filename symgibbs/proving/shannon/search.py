"""The search for a short proof: small families of sets first, and all of Shannon's inequalities last."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from time import monotonic, process_time
from typing import Any

from symgibbs.core.atoms import OutOfTime
from symgibbs.proving.shannon.candidates import all_terms, elemental_terms, lattice, uncrossed, with_prefixes
from symgibbs.proving.shannon.program import BLOCK, Known, Program, Term
from symgibbs.simplex import find_solution

type Proof = list[tuple[Any, Term | Known]]
"""Weights, with what they multiply."""

MAX_VARIABLES = 16
"""With more variables, after those that always occur together are merged, nothing is tried."""

MAX_COMPLETE = 12
"""Up to this many, or when the statement's sets generate no more sets than these have, every proof is in reach."""

SMALL_LATTICE = 32
MAX_FAMILY = 600
MAX_TERMS = 20_000
QUICK_TERMS = 4_000
LONG_PROOF = 5
MAX_BANS = 4
SIMPLEX_SECONDS = 0.5
"""The simplex method is quick or very slow on these programs. After this long the interior point method takes over."""


class GaveUp(Exception):
    """The statement is past a limit, so not all of Shannon's inequalities were tried. The message says which."""


def find_proof(program: Program, deadline: float) -> Proof | None:
    """A proof, on the statement's own variables, or None if Shannon's inequalities give none."""
    projected = program.projected()
    for view in [program] if projected.independences == program.independences else [projected, program]:
        merged = view.merged()
        if (size := len(merged.blocks)) > MAX_VARIABLES:
            raise GaveUp(f"it has {size} random variables, and the limit is {MAX_VARIABLES}; split it into lemmas")
        try:
            proof = _search(merged, deadline)
        except GaveUp:
            if view is program:
                raise
            continue
        if proof is not None:
            return [(weight, merged.original(part) if isinstance(part, Term) else part) for weight, part in proof]
    return None


def _search(program: Program, deadline: float) -> Proof | None:
    if program.tight is None:
        return None
    for terms in _candidates(program):
        if (proof := _solve(program, terms, deadline)) is not None:
            return _shortened(program, proof, deadline)
    return None


def _candidates(program: Program) -> Iterator[list[Term]]:
    """Lists of terms, of which the last has a proof if there is any."""
    own, size = program.own_sets | program.closed_sets, len(program.blocks)
    if small := lattice(own, size, SMALL_LATTICE):
        yield all_terms(program, small)
        return
    most = min(MAX_TERMS, size**2 * 2**size // 4)  # twice as many as the full program has
    for family in _families(program, own):
        if len(family) <= MAX_FAMILY and len(terms := all_terms(program, family)) <= most:
            yield terms
    if (members := lattice(own, size, 2**MAX_COMPLETE)) is None:
        raise GaveUp(f"no short proof was found, and the full search has a limit of {MAX_COMPLETE} random variables")
    yield elemental_terms(program, members)


def _families(program: Program, own: frozenset[int]) -> Iterator[frozenset[int]]:
    yield own
    if len(own) <= MAX_FAMILY:
        yield with_prefixes(own, len(program.blocks))
        larger_side = uncrossed(program.larger_side)
        yield own | larger_side
        yield uncrossed(own)
        if len(larger_side) <= MAX_FAMILY:
            yield own | uncrossed(larger_side)


def _solve(program: Program, terms: list[Term], deadline: float) -> Proof | None:
    """The combination of least total weight, which is a sparse one."""
    parts: list[Term | Known] = [*program.known, *terms]
    if program.equality:
        parts = [part for part in parts if part.vanishes]
    columns = [program.column(part) if isinstance(part, Term) else part.vector for part in parts]
    signed = [(1, part) for part in parts] + [(-1, part) for part in parts if part.vanishes]
    columns += [{row: -a for row, a in c.items()} for c, part in zip(columns, parts, strict=True) if part.vanishes]
    costs = [_cost(part) for _, part in signed]
    for interior in (False, True):
        seconds = min(deadline - process_time(), inf if interior else SIMPLEX_SECONDS)
        end = monotonic() + seconds  # the solver goes by the wall clock
        if (solution := find_solution(columns, program.target, costs, seconds=seconds, interior=interior)) is not None:
            return [(signed[k][0] * x, signed[k][1]) for k, x in solution.values.items()]
        if monotonic() < end:
            return None
    raise OutOfTime


def _cost(part: Term | Known) -> int:
    """A term that vanishes often shares its step with others. Of two terms, the one with fewer variables is plainer."""
    if isinstance(part, Known):
        return 200
    return (100 if part.vanishes else 200) + (part.first | part.second).bit_count()


def _shortened(program: Program, proof: Proof, deadline: float) -> Proof:
    """Solve again among the sets that the proof passes through, where terms merge by the chain rule."""
    with suppress(OutOfTime):
        while len(proof) > 2:
            attempts = (_solve(program, terms, deadline) for terms in _around(program, proof))
            if (shorter := next((other for other in attempts if other and len(other) < len(proof)), None)) is None:
                break
            proof = shorter
    return proof


def _around(program: Program, proof: Proof) -> Iterator[list[Term]]:
    """The terms among a proof's sets. For a long proof also the widest family that is still quick to solve.

    The least total weight may be that of an average of several short proofs. Without one of its terms, one is left.
    """
    family = program.own_sets.union(row % BLOCK for _, t in proof if isinstance(t, Term) for row in program.column(t))
    if len(family) > MAX_FAMILY or len(terms := all_terms(program, family)) > MAX_TERMS:
        return
    yield terms
    if len(proof) <= LONG_PROOF or all(part.vanishes for _, part in proof):
        return
    for sets in (program.own_sets, program.larger_side):
        wider = family | uncrossed(sets)
        if len(wider) <= MAX_FAMILY and len(more := all_terms(program, wider)) <= QUICK_TERMS:
            terms = more
            yield terms
            break
    for _, banned in proof[:MAX_BANS] if len(terms) <= QUICK_TERMS else ():
        yield [term for term in terms if term != banned]
