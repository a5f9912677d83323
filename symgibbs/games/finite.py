"""Games with a finite channel, exactly.

Player 1's problem is a linear program: maximise v over the strategies s(i|y), subject to
Σ u[i][j] W[j][y] s(i|y) ≥ v for each column j. Its dual prices are an optimal strategy of Player 2.
"""

from collections.abc import Iterator, Sequence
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
        self.offset = max(min(map(min, payoff)), 0) + min(max(map(max, payoff)), 0)
        """Taken from every payoff, since a large common part would hide their differences from HiGHS."""
        rows, payoff_scale = integers([[u - self.offset for u in row] for row in payoff] if self.offset else payoff)
        masses, mass_scale = integers(channel)
        self.scale = payoff_scale * mass_scale
        self.outputs = list(zip(*masses, strict=True))
        self.gains = [[list(map(mul, row, output)) for row in rows] for output in self.outputs]
        """gains[y][i][j] / scale = (u[i][j] − offset) W[j][y]."""
        self.largest = max(max(map(abs, row)) for row in rows) or 1

    def scores(self, player2: list[Number]) -> tuple[list[list[int]], int]:
        """What each row earns from each output against this strategy, less the offset, over a common denominator."""
        (weights,), scale = integers([player2])
        return [[sum(map(mul, gain, weights)) for gain in gains] for gains in self.gains], scale * self.scale

    def saddle(self) -> Saddle:
        count = len(self.channel)
        choices = self._choices([range(len(self.payoff))] * len(self.outputs))
        columns, target = self._equations(choices)
        columns.append(dict.fromkeys(range(count), -self.scale))
        last = len(columns) - 1
        solution = _solved(minimise(columns, target, [0] * last + [-1], free=[last]))
        value, player2 = -solution.cost, [solution.prices[j] * self.scale for j in range(count)]
        if len(self.outputs) > 1 and not all(player2):
            best = self._choices(self.best_rows(player2))
            if len(best) - len(self.outputs) >= sum(map(bool, player2)):  # more ties than Player 2's weights explain
                choices, solution = best, self._undominated(best, value)
        player1: Table = [[0] * len(self.payoff) for _ in self.outputs]
        for k, (y, i) in enumerate(choices):
            player1[y][i] = solution.values.get(k, 0)
        return Saddle(
            self,
            value + self.offset,
            player1,
            player2,
            [j for j in range(count) if len(choices) + j not in solution.values],
        )

    def best_rows(self, player2: list[Number]) -> list[list[int]]:
        tops = [(max(scores), scores) for scores in self.scores(player2)[0]]
        return [[i for i, score in enumerate(scores) if score == top] for top, scores in tops]

    def _undominated(self, choices: list[tuple[int, int]], value: fmpq) -> Solution:
        """Of the saddle strategies, one that makes the most of Player 2's mistakes."""
        columns, target = self._equations(choices)
        target |= dict.fromkeys(range(len(self.channel)), value * self.scale)
        return _solved(
            minimise(columns, target, [-sum(self.gains[y][i]) for y, i in choices] + [0] * len(self.channel))
        )

    def _choices(self, rows: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
        """The pairs (output, row). Of the rows that gain the same from an output, only the first is kept."""
        firsts = {(y, *self.gains[y][i]): (y, i) for y, allowed in enumerate(rows) for i in reversed(allowed)}
        return sorted(firsts.values())

    def _equations(self, choices: list[tuple[int, int]]) -> tuple[list[dict[int, Any]], dict[int, Any]]:
        """A variable s(i|y) for each choice (y, i), then a surplus for each column. An equation for each column, then
        Σ s(i|y) = 1 for each output, scaled like its gains so that HiGHS tells the rows apart even if it is rare."""
        count = len(self.channel)
        target = {count + y: self.largest * max(output) or 1 for y, output in enumerate(self.outputs)}
        columns = [dict([*enumerate(self.gains[y][i]), (count + y, target[count + y])]) for y, i in choices]
        return columns + [{j: -1} for j in range(count)], target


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
