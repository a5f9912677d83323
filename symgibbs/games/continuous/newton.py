"""Newton's method on the equations of an equilibrium whose shape is known.

The unknowns are the thresholds and Player 2's positive weights. At each threshold the rows on its two sides earn the
same, and the plan earns the same against all tight columns. Each equation is a sum of terms. It is first tried as
log(positive terms / negative terms) = 0 in the logarithms of the weights, which is nearly linear far into the tails;
then as it stands, which suits terms that nearly cancel or vanish. Redundant equations and unknowns, which ties bring,
are found by pivoting and left alone.
"""

from collections.abc import Collection
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from flint import arb

from symgibbs.games.continuous.plans import Plan, Setting, Term, thresholds

MOST_STEPS = 24

type Unknown = tuple[str, int]


class Outcome(NamedTuple):
    plan: Plan
    weights: list[arb]
    converged: bool
    determined: bool = False
    """Whether the equations fix every unknown."""


def newton(setting: Setting, plan: Plan, weights: list[arb], tight: Collection[int]) -> Outcome:
    """With no tight columns, the weights stay as they are, and only the thresholds move."""
    first = _iterate(setting, plan, weights, tight, logarithmic=True)
    if first.converged:
        return first
    second = _iterate(setting, plan, weights, tight, logarithmic=False)
    return second._replace(converged=all(weight >= 0 for weight in second.weights)) if second.converged else first


def _iterate(setting: Setting, plan: Plan, weights: list[arb], tight: Collection[int], logarithmic: bool) -> Outcome:
    support = sorted((j for j in tight if weights[j] > 0), key=weights.__getitem__)
    for _ in range(MOST_STEPS):
        units = {("y", k): plan[k].piece.unit(plan[k].upper) for k in thresholds(plan)}
        units |= {("p", j): arb(1) for j in support[:-1]}
        equations = [_balance(_indifference(setting, plan, weights, k), logarithmic) for k in thresholds(plan)]
        if len(tight) > 1:
            earnings = sorted(map(setting.earnings(plan).__getitem__, tight), key=lambda earned: earned.size)
            equations += [_balance(a.less(b), logarithmic) for a, b in pairwise(earnings)]
        rows = [[*(e.derivatives.get(key, 0) * unit for key, unit in units.items()), e.value] for e in equations]
        if not all(arb(entry).is_finite() for row in rows for entry in row):
            break
        moves, residual = _solve(rows, setting.tolerance)
        keys = list(units)
        changes = {keys[n]: move * units[keys[n]] for n, move in moves.items()}
        shifts = [arb(changes.get(("p", j), 0)) for j in range(len(weights))]
        weights = normalised([w * (s.exp() if logarithmic else 1 + s) for w, s in zip(weights, shifts, strict=True)])
        plan = _moved(plan, changes)
        if all(abs(move) < setting.tolerance**2 for move in moves.values()):
            return Outcome(plan, weights, residual < setting.tolerance**2, len(moves) == len(units))
    return Outcome(plan, weights, converged=False)


def idle_columns(setting: Setting, plan: Plan, weights: list[arb]) -> list[int]:
    """Those with a tiny weight that tells at no threshold. It is what rounding left of a zero."""
    idle = {j for j, weight in enumerate(weights) if 0 < weight < setting.tolerance}
    for k in thresholds(plan):
        sizes = [abs(term.value) for term in _indifference(setting, plan, weights, k)]
        idle = {j for j in idle if not sizes[j] > setting.tolerance * sum(sizes)}
    return sorted(idle)


def _indifference(setting: Setting, plan: Plan, weights: list[arb], k: int) -> list[Term]:
    piece, _, y, row = plan[k]
    factors = map(mul, setting.advantage(row, plan[k + 1].row), weights)
    return [
        Term(factor * density, {("y", k): factor * derivative, ("p", j): factor * density})
        for j, (factor, density, derivative) in enumerate(
            zip(factors, piece.densities(y), piece.derivatives(y), strict=True)
        )
    ]


def _balance(terms: list[Term], logarithmic: bool) -> Term:
    """A number that vanishes with the sum of the terms, and does not depend on their scale."""
    above, below = (sum((sign * t.value for t in terms if sign * t.value > 0), arb(0)) for sign in (1, -1))
    if logarithmic and above > 0 and below > 0:
        value, scales = (above / below).log(), [below if t.value < 0 else above for t in terms]
    else:
        size = above + below if above + below > 0 else arb(1)
        value, scales = (above - below) / size, [size] * len(terms)
    derivatives: dict[Unknown, arb] = {}
    for term, scale in zip(terms, scales, strict=True):
        for key, derivative in term.derivatives.items():
            derivatives[key] = derivatives.get(key, 0) + derivative / scale
    return Term(value, derivatives)


def _solve(rows: list[list[arb]], tolerance: arb) -> tuple[dict[int, arb], arb]:
    """Gauss–Jordan elimination with complete pivoting: the moves that the rows determine, and what is left unmet."""
    pending = [[(entry / max([arb(1), *(abs(arb(x)) for x in row[:-1])])).mid() for entry in row] for row in rows]
    solved: dict[int, list[arb]] = {}
    while pending and len(solved) < len(rows[0]) - 1:
        sizes = ((abs(entry), r, n) for r, row in enumerate(pending) for n, entry in enumerate(row[:-1]))
        size, r, n = max(sizes, key=lambda found: found[0])
        if not size > tolerance:
            break
        pivot = pending.pop(r)
        pivot = [(entry / pivot[n]).mid() for entry in pivot]
        for row in (*pending, *solved.values()):
            row[:] = [(entry - row[n] * other).mid() for entry, other in zip(row, pivot, strict=True)]
        solved[n] = pivot
    return {n: -row[-1] for n, row in solved.items()}, sum((abs(row[-1]) for row in pending), arb(0))


def _moved(plan: Plan, changes: dict[Unknown, arb]) -> Plan:
    """A threshold stops at the end of its piece, or short of it if the densities are singular there."""
    plan = list(plan)
    for k in thresholds(plan):
        piece, _, old, _ = plan[k]
        y = (old + changes.get(("y", k), 0)).mid()
        for end, regular, beyond in zip(
            piece.ends, piece.is_regular, (y <= piece.ends[0], y >= piece.ends[1]), strict=True
        ):
            if beyond:
                y = end if regular else (end + (old - end) / 256).mid()
        plan[k], plan[k + 1] = plan[k]._replace(upper=y), plan[k + 1]._replace(lower=y)
    return plan


def normalised(weights: list[arb]) -> list[arb]:
    total = sum(weight.mid() for weight in weights)
    return [(weight.mid() / total).mid() for weight in weights]
