"""Finding an equilibrium: sketch its shape, solve its equations, and check it against every deviation."""

from operator import mul
from typing import NamedTuple

from flint import arb

from symgibbs.errors import PrecisionNotReached, Undefined
from symgibbs.games.continuous.newton import Outcome, idle_columns, newton, normalised
from symgibbs.games.continuous.pieces import Arc
from symgibbs.games.continuous.plans import Earnings, Plan, Setting, Stretch, joined, stretch_masses, without_slivers
from symgibbs.games.continuous.responses import mended, where_beaten
from symgibbs.games.continuous.sketch import sketch
from symgibbs.games.finite import extreme_strategies

MOST_SKETCHES = 5
MOST_REPAIRS = 10
FADED = 1e-6
LEAST_WEIGHT = arb(2) ** -(2**48)
"""Below this, Newton's method has run away."""


class Found(NamedTuple):
    plan: Plan
    weights: list[arb]
    earnings: list[Earnings]
    unique: bool


def equilibrium(setting: Setting) -> Found:
    for attempt in range(MOST_SKETCHES):
        if found := _complete(setting, *sketch(setting, attempt)):
            return found
    raise PrecisionNotReached(
        "no equilibrium could be confirmed; group the outputs into a table, which is solved exactly"
    )


def _complete(setting: Setting, plan: Plan, weights: list[arb]) -> Found | None:
    """The equilibrium near a sketch, if a few changes of shape lead to it."""
    tight = {j for j, weight in enumerate(weights) if weight > 0}
    beaten_shapes = set()
    for _ in range(MOST_REPAIRS):
        outcome = newton(setting, plan, weights, tight)
        if (fading := _fading(weights, outcome)) is not None:
            weights = normalised([arb(0) if j == fading else weight for j, weight in enumerate(weights)])
            tight.remove(fading)
            continue
        if not all(weight == 0 or weight > LEAST_WEIGHT for weight in outcome.weights):
            return None
        before, weights = plan, outcome.weights
        plan = without_slivers(outcome.plan, setting.tolerance)
        if len(plan) == len(before) and not outcome.converged:
            plan = _without_fading_stretches(before, plan)
        if len(plan) < len(before):
            continue
        if outcome.converged and (idle := idle_columns(setting, plan, weights)):
            weights = normalised([arb(0) if j in idle else weight for j, weight in enumerate(weights)])
            continue
        if outcome.converged:
            earnings = setting.earnings(plan)
            played = min((earnings[j] for j in tight), key=lambda earned: earned.size)
            signs = [setting.sign(term.value for term in earned.less(played)) for earned in earnings]
            if min(signs) < 0:
                tight.add(signs.index(-1))
                continue
            level = [j for j, sign in enumerate(signs) if sign == 0]
            if not (unique := outcome.determined and all(weights[j] > 0 for j in level)):
                weights, unique = _centre(setting, plan, weights, level)
                tight |= set(level)
        witnesses = where_beaten(setting, plan, weights)
        if not witnesses or (shape := tuple(stretch.row for stretch in plan)) in beaten_shapes:
            return Found(plan, weights, earnings, unique) if outcome.converged and not witnesses else None
        beaten_shapes.add(shape)
        plan = mended(setting, plan, weights, witnesses)
        for piece, points in witnesses.items():
            if isinstance(piece, Arc) and outcome.converged:
                piece.add_points(points)
    return None


def _fading(before: list[arb], outcome: Outcome) -> int | None:
    """The column whose weight Newton's method drove to zero or below, if the plan kept its shape."""
    if outcome.converged or any(not stretch.lower < stretch.upper for stretch in outcome.plan):
        return None
    ratios = {j: outcome.weights[j] / weight for j, weight in enumerate(before) if weight > 0}
    column = min(ratios, key=ratios.__getitem__)
    return column if ratios[column] < FADED else None


def _without_fading_stretches(before: Plan, after: Plan) -> Plan:
    """A threshold that runs off to a singular end never arrives, but the mass beyond it dwindles."""
    sizes = zip(after, map(sum, stretch_masses(before)), map(sum, stretch_masses(after)), strict=True)
    kept = [
        s
        for s, old, new in sizes
        if not (new < old * FADED and (s.lower == s.piece.ends[0] or s.upper == s.piece.ends[1]))
    ]
    return joined(kept) if {s.piece for s in kept} == {s.piece for s in after} else after


def _centre(setting: Setting, plan: Plan, weights: list[arb], level: list[int]) -> tuple[list[arb], bool]:
    """The middle of the weights on these columns to which the plan is a best response, and whether they are alone."""
    scales = [weights[j] if weights[j] > 0 else arb(1) for j in level]
    forms = []
    for piece, lower, upper, row in plan:
        advantages = [setting.advantage(row, rival) for rival in range(len(setting.payoff))]
        for densities in map(piece.densities, piece.samples(lower, upper)):
            for advantage in advantages:
                terms = [scale * densities[j] * advantage[j] for j, scale in zip(level, scales, strict=True)]
                if any(term < 0 for term in terms):
                    grain = max(map(abs, terms)) * setting.tolerance**2
                    forms.append([int((term / grain).mid().floor().unique_fmpz()) + 2 for term in terms])
    try:
        masses = list(zip(*extreme_strategies(len(level), forms, []), strict=True))
    except Undefined:  # there are none, so the plan is about to be mended
        return weights, False
    means = [mean if (mean := arb(sum(column))) > setting.tolerance else arb(0) for column in masses]
    if len(kept := [j for j, mean in zip(level, means, strict=True) if mean > 0]) < len(level):
        return _centre(setting, plan, weights, kept)  # the columns that are ruled out may have hidden smaller terms
    centre = dict(zip(level, map(mul, scales, means), strict=True))
    unique = all(arb(max(column) - min(column)) < setting.tolerance for column in masses)
    return normalised([centre.get(j, arb(0)) for j in range(len(weights))]), unique


def best_response(setting: Setting, weights: list[arb]) -> Plan:
    plan = [Stretch(p, *p.ends, setting.best_row(p, p.samples(*p.ends)[0], weights, 0)) for p in setting.pieces]
    for _ in range(MOST_REPAIRS + len(setting.payoff)):
        if not (witnesses := where_beaten(setting, plan, weights)):
            return plan
        outcome = newton(setting, mended(setting, plan, weights, witnesses), weights, ())
        if not outcome.converged:
            break
        plan = without_slivers(outcome.plan, setting.tolerance)
    raise PrecisionNotReached("the thresholds of the best response could not be confirmed")
