"""A strategy of Player 1 as a `Plan`: stretches of the outputs, each with the row that is played on it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter, mul
from typing import NamedTuple

from flint import arb

from symgibbs.games.continuous.pieces import Piece
from symgibbs.games.exact import Number, Table


class Stretch(NamedTuple):
    piece: Piece
    lower: arb
    upper: arb
    row: int


type Plan = list[Stretch]


class Term(NamedTuple):
    """A number, and its derivatives by the unknowns on which it depends."""

    value: arb
    derivatives: dict[tuple[str, int], arb]


class Earnings(NamedTuple):
    """What a plan earns against a column: the payoff of its likeliest row, plus corrections from the other rows.

    Kept apart, the corrections have all their digits even when they are as small as exp(-10000).
    """

    constant: Number
    terms: list[Term]

    @property
    def size(self) -> arb:
        return sum((abs(term.value) for term in self.terms), arb(0)).mid()

    def less(self, other: Earnings) -> list[Term]:
        negated = [Term(-value, {key: -d for key, d in derivatives.items()}) for value, derivatives in other.terms]
        return [Term(arb(self.constant - other.constant), {}), *self.terms, *negated]


@dataclass(frozen=True)
class Setting:
    """A game at one working precision. Sums that cancel to within `tolerance` of their terms count as ties."""

    payoff: Table
    pieces: list[Piece]
    tolerance: arb

    def advantage(self, row: int, over: int) -> list[Number]:
        return [a - b for a, b in zip(self.payoff[row], self.payoff[over], strict=True)]

    def best_row(self, piece: Piece, y: arb, weights: list[arb], row: int) -> int:
        """A best response at y: `row`, unless it is beaten."""
        joint = list(map(mul, weights, piece.densities(y)))
        for rival in range(len(self.payoff)):
            if self.sign(map(mul, joint, self.advantage(rival, row))) > 0:
                row = rival
        return row

    def sign(self, terms: Iterable[arb]) -> int:
        terms = list(terms)
        total, margin = sum(terms), self.tolerance * sum(map(abs, terms)) / 2
        return (total > margin) - (total < -margin)

    def earnings(self, plan: Plan) -> list[Earnings]:
        masses = stretch_masses(plan)
        densities = {k: plan[k].piece.densities(plan[k].upper) for k in thresholds(plan)}
        result = []
        for j, shares in enumerate(row_shares(plan, masses)):
            constant = self.payoff[max(shares, key=shares.__getitem__)][j]
            terms = []
            for k, stretch in enumerate(plan):
                if change := self.payoff[stretch.row][j] - constant:
                    moves = {
                        ("y", n): sign * change * densities[n][j] for n, sign in ((k - 1, -1), (k, 1)) if n in densities
                    }
                    terms.append(Term(change * masses[k][j], moves))
            result.append(Earnings(constant, terms))
        return result


def by_piece(plan: Plan) -> Iterator[tuple[Piece, Plan]]:
    return ((piece, list(stretches)) for piece, stretches in groupby(plan, attrgetter("piece")))


def thresholds(plan: Plan) -> list[int]:
    """The stretches whose upper end can move."""
    return [k for k, (left, right) in enumerate(pairwise(plan)) if left.piece is right.piece]


def stretch_masses(plan: Plan) -> list[list[arb]]:
    return [cell for piece, run in by_piece(plan) for cell in piece.masses([run[0].lower, *(s.upper for s in run)])]


def row_shares(plan: Plan, masses: list[list[arb]]) -> list[dict[int, arb]]:
    """For each column, the probability of each row."""
    shares: list[dict[int, arb]] = [defaultdict(arb) for _ in masses[0]]
    for stretch, cell in zip(plan, masses, strict=True):
        for share, mass in zip(shares, cell, strict=True):
            share[stretch.row] += mass
    return shares


def joined(plan: Plan) -> Plan:
    """The plan with neighbours of one row made one, and each piece covered from end to end."""
    result = []
    for piece, run in by_piece(plan):
        blocks = [list(block)[-1] for _, block in groupby(run, attrgetter("row"))]
        cuts = [piece.ends[0], *(block.upper for block in blocks[:-1]), piece.ends[1]]
        result += [Stretch(piece, *ends, block.row) for ends, block in zip(pairwise(cuts), blocks, strict=True)]
    return result


def without_slivers(plan: Plan, tolerance: arb) -> Plan:
    movable = {k + side: plan[k].piece.unit(plan[k].upper) for k in thresholds(plan) for side in (0, 1)}
    return joined([s for k, s in enumerate(plan) if k not in movable or not s.upper < s.lower + tolerance * movable[k]])
