"""Proving that a plan is a best response at every output, and mending it where it is not."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from operator import mul

from flint import arb

from symgibbs.errors import PrecisionNotReached
from symgibbs.games.continuous.pieces import Arc, Atom, Component, Piece
from symgibbs.games.continuous.plans import Plan, Setting, Stretch, joined

CELLS_PER_SAMPLE, SPARE_CELLS = 40, 10_000
BISECTIONS = 40
type Factors = list[tuple[Component, arb]]
type Witnesses = dict[Piece, list[arb]]


def where_beaten(setting: Setting, plan: Plan, weights: list[arb]) -> Witnesses:
    """Outputs at which another row earns more. If there are none, it is proved that nowhere between the edges of
    an arc does a row gain more than the tolerance times the sizes of its terms."""
    found: Witnesses = defaultdict(list)
    for piece, lower, upper, row in plan:
        for rival in range(len(setting.payoff)):
            advantage = setting.advantage(rival, row)
            factors = [w * (a - setting.tolerance * abs(a)) for w, a in zip(weights, advantage, strict=True)]
            if isinstance(piece, Atom):
                witness = None if sum(map(mul, factors, piece.totals)) <= 0 else lower
            else:
                witness = _positive_point(piece, factors, piece.samples(lower, upper))
            if witness is not None:
                found[piece].append(witness)
    return found


def _positive_point(arc: Arc, factors: list[arb], samples: list[arb]) -> arb | None:
    """A point at which Σ factors[j]·p_j is positive, or None once it is shown to be nowhere so."""
    if not any(factor > 0 for factor in factors):
        return None
    merged = _merge_proportional(arc, factors, samples[0])
    if all(factor <= 0 for _, factor in merged):
        return None
    for y in samples:
        if sum(_terms(merged, y).values()) > 0:
            return y
    cells = [cell for cell in pairwise(samples) if arc.edges[0] < cell[1] and cell[0] < arc.edges[1]]
    for _ in range(CELLS_PER_SAMPLE * len(cells) + SPARE_CELLS):
        if not cells:
            return None
        lower, upper = cells.pop()
        middle = ((lower + upper) / 2).mid()
        terms = _terms(merged, middle)
        if sum(terms.values()) > 0:
            return middle
        if not _stays_negative(arc, merged, terms, lower, upper):
            cells += [(lower, middle), (middle, upper)]
    raise PrecisionNotReached(
        f"two rows earn too nearly the same around the observation {float(middle):.6g} to compare"
    )


def _merge_proportional(arc: Arc, factors: list[arb], y: arb) -> Factors:
    """A factor for one component of each family, since the terms of a family may cancel throughout."""
    merged: dict[int, arb] = defaultdict(arb)
    firsts: dict[int, Component] = {}
    for component in arc.components:
        if not (factor := factors[component.column]).is_zero():
            first = firsts.setdefault(component.family, component)
            merged[first.family] += factor * component.density(y) / first.density(y)
    return [(firsts[family], factor) for family, factor in merged.items()]


def _terms(factors: Factors, y: arb) -> dict[int, arb]:
    return {component.family: factor * component.density(y) for component, factor in factors}


def _stays_negative(arc: Arc, factors: Factors, terms: dict[int, arb], lower: arb, upper: arb) -> bool:
    """Enclose the sum, divided by the density of its largest term, from its `terms` in the middle of the cell."""
    largest = min(terms, key=terms.__getitem__)
    cell, radius = lower.union(upper), (upper - lower) / 2
    highest, derivative = arb(0), arb(0)
    for family, term in terms.items():
        slope = arc.relative_slope(family, largest)(cell)
        growth = (slope.abs_upper() * radius).exp()
        ends = (term * growth, term / growth)
        highest += ends[0].max(ends[1])
        derivative += ends[0].union(ends[1]) * slope
    if highest <= 0 or sum(terms.values()) + derivative.abs_upper() * radius <= 0:
        return True
    monotonic = derivative > 0 or derivative < 0
    return monotonic and sum(_terms(factors, upper if derivative > 0 else lower).values()) <= 0


def mended(setting: Setting, plan: Plan, weights: list[arb], witnesses: Witnesses) -> Plan:
    """The plan with better rows brought in, between rough thresholds."""
    return joined([new for old in plan for new in _mend(setting, old, weights, witnesses.get(old.piece))])


def _mend(setting: Setting, stretch: Stretch, weights: list[arb], witnesses: list[arb] | None) -> Iterator[Stretch]:
    piece, lower, upper, row = stretch
    if not witnesses:
        yield stretch
    elif isinstance(piece, Atom):  # a small share, so that the tie between the two rows becomes an equation
        cut = (upper - (upper - lower) / 1024).mid()
        yield Stretch(piece, lower, cut, row)
        yield Stretch(piece, cut, upper, setting.best_row(piece, lower, weights, row))
    else:
        points = sorted([*piece.samples(lower, upper), *(y for y in witnesses if lower < y < upper)])
        rows = [setting.best_row(piece, y, weights, row) for y in points]
        for (a, b), (left, right) in zip(pairwise(points), pairwise(rows), strict=True):
            if left != right:
                advantage = list(map(mul, weights, setting.advantage(right, left)))
                yield Stretch(piece, lower, lower := _crossing(piece, advantage, a, b), left)
        yield Stretch(piece, lower, upper, rows[-1])


def _crossing(piece: Piece, factors: list[arb], lower: arb, upper: arb) -> arb:
    for _ in range(BISECTIONS):
        middle = ((lower + upper) / 2).mid()
        lower, upper = (lower, middle) if sum(map(mul, factors, piece.densities(middle))) > 0 else (middle, upper)
    return middle
