"""The shape of an equilibrium, from the exact solution of the game whose outputs are grouped into cells."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from flint import arb, ctx, fmpq

from symgibbs.games.continuous.newton import normalised
from symgibbs.games.continuous.pieces import COARSE_BITS, Arc, Piece, between
from symgibbs.games.continuous.plans import Plan, Setting, Stretch, joined
from symgibbs.games.exact import Number
from symgibbs.games.finite import FiniteGame

MANTISSA_BITS = 96
TRUE_DEPTH, DEEPEST = 200, 800
"""Masses above 2^-200 are kept. The logarithms of smaller ones are shrunk in proportion, to reach 2^-800 at most."""


def sketch(setting: Setting) -> tuple[Plan, list[arb]]:
    """A rough plan and rough weights. The cells around its thresholds are split, for a better sketch next time."""
    cells = [(piece, *ends) for piece in setting.pieces for ends in pairwise(piece.grid)]
    with ctx.workprec(COARSE_BITS):
        masses = [cell for piece in setting.pieces for cell in piece.masses(piece.grid)]
    depths = [[_depth(mass) for mass in column] for column in zip(*masses, strict=True)]
    deepest = max(depth for column in depths for depth in column if depth is not None)
    shrink = (DEEPEST - TRUE_DEPTH) / (deepest - TRUE_DEPTH) if deepest > DEEPEST else arb(1)
    saddle = FiniteGame(setting.payoff, [_rounded(column, shrink) for column in depths]).saddle()
    mixes = [{row: share for row, share in enumerate(mix) if share} for mix in saddle.player1]
    plan: Plan = []
    for cell, mix, following in zip(cells, mixes, [*mixes[1:], {}], strict=True):
        plan += _lay_out(*cell, mix, plan[-1].row if plan else None, following)
    _refine(cells, mixes)
    weights = [_stretched(depth, 1 / shrink) for depth in map(_depth, map(arb, saddle.player2))]
    return joined(plan), normalised(weights)


def _depth(mass: arb) -> arb | None:
    return (-mass.mid().log_base(2)).mid() if mass > 0 else None


def _stretched(depth: arb | None, factor: arb) -> arb:
    if depth is None:
        return arb(0)
    return arb(2) ** -(TRUE_DEPTH + (depth - TRUE_DEPTH) * factor if depth > TRUE_DEPTH else depth)


def _rounded(depths: list[arb | None], shrink: arb) -> list[Number]:
    """A row of the channel that sums to exactly 1."""
    with ctx.workprec(MANTISSA_BITS):
        parts = [_stretched(depth, shrink).mid().man_exp() for depth in depths]
    row = [mantissa * fmpq(2) ** int(exponent) for mantissa, exponent in parts]
    row[row.index(max(row))] += 1 - sum(row)
    return row


def _lay_out(
    piece: Piece, lower: arb, upper: arb, mix: dict[int, fmpq], previous: int | None, following: dict[int, fmpq]
) -> Iterator[Stretch]:
    """The rows of a mixture side by side, in the order that fits their neighbours."""
    rows = sorted(mix, key=lambda row: (row != previous, row in following))
    cuts = [between(lower, upper, arb(share)) for share in accumulate(mix[row] for row in rows[:-1])]
    return (Stretch(piece, *ends, row) for ends, row in zip(pairwise([lower, *cuts, upper]), rows, strict=True))


def _refine(cells: list[tuple[Piece, arb, arb]], mixes: list[dict[int, fmpq]]) -> None:
    for k, (piece, lower, upper) in enumerate(cells):
        rows = {row for mix in mixes[max(k - 1, 0) : k + 2] for row in mix}
        if isinstance(piece, Arc) and len(rows) > 1:
            piece.add_points([between(lower, upper, arb(quarter) / 4) for quarter in (1, 2, 3)])
