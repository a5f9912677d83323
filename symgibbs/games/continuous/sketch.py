"""The shape of an equilibrium, from the exact solution of the game whose outputs are grouped into cells."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from flint import arb, ctx, fmpq

from symgibbs.games.continuous.newton import normalised
from symgibbs.games.continuous.pieces import COARSE_BITS, Arc, Piece, between
from symgibbs.games.continuous.plans import Plan, Setting, Stretch, joined
from symgibbs.games.exact import Number
from symgibbs.games.finite import FiniteGame

MANTISSA_BITS = 80
RARE = 1e-12
"""The first sketch leaves out points that are rarer than this, and gives each a best response afterwards."""
DEEPEST = 300
"""A mass 2^-d has the depth d. Greater depths than this would slow exact arithmetic, so they are shrunk."""
KNEES = ((8, 0), (100, 100))
"""The depths past which a cell's largest mass, and the ratios to it, are shrunk. The first pair keeps the order of all
the ratios, and suits laws that lie far apart. The second leaves alone the laws that overlap."""


def sketch(setting: Setting, attempt: int) -> tuple[Plan, list[arb]]:
    """A rough plan and rough weights. The cells around its thresholds are split, for a better sketch next time."""
    cells = [(piece, *ends) for piece in setting.pieces for ends in pairwise(piece.grid)]
    with ctx.workprec(COARSE_BITS):
        masses = [cell for piece in setting.pieces for cell in piece.masses(piece.grid)]
    overlap = any(len({float(mass) for mass in cell if mass > 1e-4}) > 1 for cell in masses)
    kept = [
        k
        for k, (piece, _, _) in enumerate(cells)
        if attempt or not overlap or isinstance(piece, Arc) or max(masses[k]) > RARE
    ]
    found, weights = _solve_cells(setting, [masses[k] for k in kept], *KNEES[(attempt + overlap) % len(KNEES)])
    solved = dict(zip(kept, found, strict=True))
    plan: Plan = []
    for k, (piece, lower, upper) in enumerate(cells):
        previous = plan[-1].row if plan else None
        mix = solved.get(k) or {setting.best_row(piece, lower, weights, previous or 0): fmpq(1)}
        plan += _lay_out(piece, lower, upper, mix, previous, solved.get(k + 1, {}))
    _refine([cells[k] for k in kept], found)
    return joined(plan), weights


def _solve_cells(
    setting: Setting, masses: list[list[arb]], mass_knee: int, ratio_knee: int
) -> tuple[list[dict[int, fmpq]], list[arb]]:
    """Player 1's mixture in each cell, and Player 2's weights."""
    depths = [list(map(_depth, cell)) for cell in masses]
    deepest = max(depth for cell in depths for depth in cell if depth is not None)
    shrink = DEEPEST / deepest if deepest > DEEPEST else arb(1)
    channel = map(_rounded, zip(*(_raised(cell, shrink, mass_knee, ratio_knee) for cell in depths), strict=True))
    saddle = FiniteGame(setting.payoff, list(channel)).saddle()
    mixes = [{row: share for row, share in enumerate(mix) if share} for mix in saddle.player1]
    return mixes, normalised([_stretched(_depth(arb(weight)), 1 / shrink, ratio_knee) for weight in saddle.player2])


def _depth(mass: arb) -> arb | None:
    return (-mass.mid().log_base(2)).mid() if mass > 0 else None


def _stretched(depth: arb | None, factor: arb, knee: int) -> arb:
    if depth is None:
        return arb(0)
    return arb(2) ** -(knee + (depth - knee) * factor if depth > knee else depth)


def _raised(depths: list[arb | None], shrink: arb, mass_knee: int, ratio_knee: int) -> list[arb]:
    """The masses of a cell. None stands for the depth of zero."""
    least = min((depth for depth in depths if depth is not None), default=None)
    if least is None:
        return [arb(0)] * len(depths)
    largest = _stretched(least, shrink, mass_knee)
    return [largest * _stretched(None if depth is None else depth - least, shrink, ratio_knee) for depth in depths]


def _rounded(masses: Sequence[arb]) -> list[Number]:
    """A row of the channel that sums to exactly 1."""
    with ctx.workprec(MANTISSA_BITS):
        parts = [(+mass).mid().man_exp() for mass in masses]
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
