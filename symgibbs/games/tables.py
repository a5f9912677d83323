"""The questions that one asks of a game, answered exactly when its channel is a table."""

from functools import partial
from itertools import chain
from operator import mul
from typing import Any

from flint import fmpq
from sympy import Expr, ImmutableMatrix, S

from symgibbs.errors import InvalidInput
from symgibbs.games.equilibrium import Equilibrium
from symgibbs.games.exact import Number, Table, as_list, probabilities
from symgibbs.games.finite import FiniteGame, Saddle
from symgibbs.numerics.arithmetic import to_sympy


class TableSolver:
    """With no channel there is a single output, and Player 1's strategy is a single probability vector."""

    def __init__(self, payoff: Table, channel: Table | None) -> None:
        self.observes = channel is not None
        self.game = FiniteGame(payoff, channel or [[1]] * len(payoff[0]))

    def solve(self, game: Any, digits: int) -> Equilibrium:
        saddle = self.game.saddle()
        value = to_sympy(saddle.value)
        return Equilibrium(
            game=game,
            value=value,
            gain=value - game.nash_value if self.observes else S.Zero,
            player1=self._shown(saddle.player1),
            player2=tuple(map(to_sympy, saddle.player2)),
            gap=S.Zero,
            digits=digits,
            find_joint_law=partial(self._joint_law, saddle.player1, saddle.player2),
            find_unique=saddle.is_unique,
            find_range=partial(_ranges, saddle),
        )

    def best_response(self, player2: list[Number], digits: int) -> Any:
        count = len(self.game.payoff)
        return self._shown([[int(i == rows[0]) for i in range(count)] for rows in self.game.best_rows(player2)])

    def best_rows(self, player2: list[Number]) -> Any:
        rows = tuple(map(tuple, self.game.best_rows(player2)))
        return rows if self.observes else rows[0]

    def cost(self, player2: list[Number], digits: int) -> Expr:
        scores, scale = self.game.scores(player2)
        return to_sympy(fmpq(sum(map(max, scores)), scale) + self.game.offset)

    def expected_payoff(self, player1: Any, player2: list[Number], digits: int) -> Expr:
        scores, scale = self.game.scores(player2)
        return to_sympy(sum(map(mul, chain(*self._read(player1)), chain(*scores)), fmpq(0)) / scale + self.game.offset)

    def joint_law(self, player1: Any, player2: list[Number], digits: int) -> ImmutableMatrix:
        return self._joint_law(self._read(player1), player2)

    def _joint_law(self, player1: Table, player2: list[Number]) -> ImmutableMatrix:
        columns = list(zip(player2, self.game.channel, strict=True))
        rows = zip(*player1, strict=True)
        return ImmutableMatrix([[to_sympy(p * sum(map(mul, law, row))) for p, law in columns] for row in rows])

    def _shown(self, player1: Table) -> Any:
        mixes = tuple(tuple(map(to_sympy, mix)) for mix in player1)
        return mixes if self.observes else mixes[0]

    def _read(self, player1: Any) -> Table:
        size, outputs = len(self.game.payoff), len(self.game.outputs)
        if not self.observes:
            return [probabilities(player1, size, "Player 1's strategy")]
        if len(mixes := as_list(player1, "Player 1's strategy")) != outputs:
            raise InvalidInput(
                f"Player 1's strategy has {len(mixes)} rows, but needs one for each of {outputs} outputs"
            )
        return [probabilities(mix, size, f"Player 1's strategy at output {y}") for y, mix in enumerate(mixes)]


def _ranges(saddle: Saddle) -> tuple[tuple[Expr, Expr], ...]:
    return tuple((to_sympy(least), to_sympy(most)) for least, most in saddle.ranges())
