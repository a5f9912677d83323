"""Games with a finite channel, exactly.

Player 1's problem is a linear program: maximise v over the strategies s(i|y), subject to
Σ u[i][j] W[j][y] s(i|y) ≥ v for each column j. Its dual prices are an optimal strategy of Player 2.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import lcm
from operator import mul, sub
from typing import Any

from flint import fmpq, fmpz_mat

from symgibbs.errors import InternalError
from symgibbs.games.exact import Number, Table
from symgibbs.simplex import Solution, minimise


def integers(table: Table) -> tuple[list[list[int]], int]:
    """The table times its least common denominator, and that denominator."""
    if all(type(cell) is int for row in table for cell in row):
        return table, 1
    scale = lcm(*{int(cell.denominator) for row in table for cell in row})
    return [[int(cell.numerator) * (scale // int(cell.denominator)) for cell in row] for row in table], scale


class FiniteGame:
    """`channel[j][y]` is the probability of the output y under column j."""

    def __init__(self, payoff: Table, channel: Table) -> None:
        self.payoff, self.channel = payoff, channel
        rows, payoff_scale = integers(payoff)
        masses, mass_scale = integers(channel)
        self.scale = payoff_scale * mass_scale
        self.outputs = list(zip(*masses, strict=True))
        self.gains = [[list(map(mul, row, output)) for row in rows] for output in self.outputs]
        """gains[y][i][j] / scale = u[i][j] W[j][y]."""
        self.largest = max(max(map(abs, row)) for row in rows) or 1

    def scores(self, player2: list[Number]) -> Table:
        """What each row earns from each output, against this strategy."""
        (weights,), scale = integers([player2])
        return [[fmpq(sum(map(mul, gain, weights)), scale * self.scale) for gain in gains] for gains in self.gains]

    def saddle(self) -> "Saddle":
        rows, count, outputs = len(self.payoff), len(self.channel), len(self.outputs)
        # An output's equation is scaled like its gains, so that HiGHS tells the rows apart even for a rare output.
        target = {count + y: self.largest * max(output) or 1 for y, output in enumerate(self.outputs)}
        columns = [dict([*enumerate(gain), total]) for total in target.items() for gain in self.gains[total[0] - count]]
        columns += [{j: -1} for j in range(count)] + [dict.fromkeys(range(count), -self.scale)]
        last = len(columns) - 1
        solution = _solved(minimise(columns, target, [0] * last + [-1], free=[last]))
        player1 = [[solution.values.get(y * rows + i, 0) for i in range(rows)] for y in range(outputs)]
        player2 = [solution.prices[j] * self.scale for j in range(count)]
        tight = [j for j in range(count) if outputs * rows + j not in solution.values]
        return Saddle(self, -solution.cost, player1, player2, tight)


@dataclass(frozen=True)
class Saddle:
    """`tight` has the columns against which `player1` earns the value and no more."""

    game: FiniteGame
    value: fmpq
    player1: Table
    player2: list[fmpq]
    tight: list[int]

    def is_unique(self) -> bool:
        """Player 2's optimal strategies are those on the tight columns to which `player1` is a best response."""
        ties = self._advantages(among_played=True)
        if (fmpz_mat(ties).rank() if ties else 0) == len(self.tight) - 1:
            return True
        return all(point == self.player2 for point in self._extremes())

    def ranges(self) -> list[tuple[fmpq, fmpq]]:
        points = list(self._extremes())
        return [(min(masses), max(masses)) for masses in zip(*points, strict=True)]

    def _extremes(self) -> Iterator[list[fmpq]]:
        ties = self._advantages(among_played=True)
        for point in extreme_strategies(len(self.tight), self._advantages(among_played=False), ties):
            masses = dict(zip(self.tight, point, strict=True))
            yield [masses.get(j, fmpq(0)) for j in range(len(self.player2))]

    def _advantages(self, among_played: bool) -> list[list[int]]:
        """For each output, by how much a row that is played beats each other row, column by column."""
        advantages = []
        for gains, mix in zip(self.game.gains, self.player1, strict=True):
            played = next(gain for gain, mass in zip(gains, mix, strict=True) if mass)
            for gain, mass in zip(gains, mix, strict=True):
                if bool(mass) == among_played and gain != played:
                    advantages.append(list(map(list(map(sub, played, gain)).__getitem__, self.tight)))
        return advantages


def extreme_strategies(size: int, at_least_zero: Table, zero: Table) -> Iterator[list[fmpq]]:
    """Among the probability vectors on which these linear forms are ≥ 0 and = 0, those of least and most of each mass.

    There are few masses and many forms, so each is found as the prices of the dual program.
    """
    free = [*zero, [1] * size]
    forms = [*free, *dict.fromkeys(tuple(form) for form in at_least_zero if min(form) < 0)]
    columns: list[dict[int, Any]] = [dict(enumerate(form)) for form in forms] + [{j: 1} for j in range(size)]
    cost = [-(k == len(zero)) for k in range(len(columns))]
    for j in range(size):
        for sign in (1, -1):
            prices = _solved(minimise(columns, {j: sign}, cost, free=range(len(free)))).prices
            yield [-prices[k] for k in range(size)]


def _solved(solution: Solution | None) -> Solution:
    if solution is None:
        raise InternalError("the linear program of a game has no solution, against the minimax theorem")
    return solution
