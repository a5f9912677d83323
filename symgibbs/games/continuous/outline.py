"""The rough shape of laws, for plots."""

from itertools import pairwise

from flint import arb, ctx

from symgibbs.games.continuous.balls import function_of
from symgibbs.games.continuous.laws import Law, Y
from symgibbs.games.continuous.pieces import COARSE_BITS, Atom, cut

NEGLIGIBLE = 2.0**-30
LIGHT = 0.01
POINTS = 600


def bulk(laws: list[Law]) -> tuple[float, float]:
    """An interval that leaves out only cells of little mass."""
    ends: list[float] = []
    with ctx.workprec(COARSE_BITS):
        for piece in cut(laws, arb(NEGLIGIBLE)):
            arc = piece.arc if isinstance(piece, Atom) else piece
            cells = [(piece.lower, piece.upper)] if arc is None else pairwise(arc.grid)
            for cell, masses in zip(cells, (arc or piece).masses((arc or piece).grid), strict=True):
                ends += map(float, cell) if any(mass > LIGHT for mass in masses) else []
    return min(ends, default=0), max(ends, default=1)


def heights(law: Law, left: float, right: float) -> list[tuple[float, float]]:
    """Points on the graph of the density, or, if there is none, of the masses."""
    with ctx.workprec(COARSE_BITS):
        if not law.densities:
            atoms = (piece for piece in cut([law], arb(NEGLIGIBLE)) if left <= piece.lower <= right)
            return [(float(atom.lower), float(atom.densities(arb(0))[0])) for atom in atoms]
        parts = [(float(part.lower), float(part.upper), function_of(part.formula, Y)) for part in law.densities]
        points = (left + (right - left) * (k + 0.5) / POINTS for k in range(POINTS))
        return [
            (y, sum(float(density(arb(y))) for lower, upper, density in parts if lower < y < upper)) for y in points
        ]
