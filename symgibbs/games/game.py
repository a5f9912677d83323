"""Zero-sum games with a noisy observation.

Player 2 picks a column j and minimises. Player 1 sees an output of the channel, with the law `channel[j]`, picks a
row i and maximises. The payoff is `payoff[i][j]`. Rows, columns and outputs are numbered from 0.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from sympy import Expr, ImmutableMatrix, Rational, default_sort_key

from symgibbs.errors import InvalidInput
from symgibbs.language.concrete import Channel, Finite
from symgibbs.language.terms import MeasureExpr
lazy from symgibbs.games import exact
lazy from symgibbs.games.continuous.laws import read_law
lazy from symgibbs.games.continuous.solver import LawSolver
lazy from symgibbs.games.equilibrium import Equilibrium
lazy from symgibbs.games.exact import probabilities
lazy from symgibbs.games.tables import TableSolver

MOST_ENTRIES = 1_000_000
"""Of rows × columns × outputs."""
MOST_LAWS = 30
MOST_DIGITS = 1000


class ZeroSumGame:
    """`channel` has an entry for each column: a row of probabilities, or a law such as `Normal(-1, 2)`.

    >>> ZeroSumGame([[-8, 6], [2, -2]], [["3/4", "1/4"], ["1/4", "3/4"]]).solve().value
    14/17
    """

    def __init__(
        self,
        payoff: Any,
        channel: Any = None,
        *,
        rows: Sequence[Any] | None = None,
        columns: Sequence[Any] | None = None,
        outputs: Sequence[Any] | None = None,
    ) -> None:
        """`rows`, `columns` and `outputs` are names to print."""
        self._payoff = exact.table(payoff, "payoff")
        self.shape = (len(self._payoff), len(self._payoff[0]))
        self.rows, self.columns = _names(rows, self.shape[0], "rows"), _names(columns, self.shape[1], "columns")
        self.channel: tuple[Any, ...] | None = None
        self.outputs: tuple[Any, ...] | None = None
        """The outputs of a channel that is a table, in the order of Player 1's strategy."""
        self.laws: list[Any] = []
        if channel is None:
            self._solver = self._table_solver(None)
            return
        if isinstance(channel, Channel):
            channel = list(channel.rows.values())
        self.channel = tuple(exact.as_list(channel, "the channel"))
        if len(self.channel) != self.shape[1]:
            raise InvalidInput(
                f"the channel has {len(self.channel)} rows, but the payoff has {self.shape[1]} columns; give one each"
            )
        if any(isinstance(law, MeasureExpr) for law in self.channel):
            self._solver = self._law_solver(self.channel)
        else:
            self.outputs = tuple(range(len(exact.as_list(self.channel[0], "row 0 of the channel"))))
            self._solver = self._table_solver(self.channel)
        if outputs is not None:
            self.outputs = _names(outputs, len(self.outputs or ()), "outputs")

    def _table_solver(self, channel: Sequence[Any] | None) -> Any:
        if (entries := self.shape[0] * self.shape[1] * len(self.outputs or [0])) > MOST_ENTRIES:
            raise InvalidInput(
                f"rows × columns × outputs is {entries:,}, above the limit of {MOST_ENTRIES:,}; group some of them"
            )
        if channel is None:
            return TableSolver(self._payoff, None)
        count = len(self.outputs or ())
        return TableSolver(
            self._payoff, [probabilities(law, count, f"row {j} of the channel") for j, law in enumerate(channel)]
        )

    def _law_solver(self, channel: tuple[Any, ...]) -> Any:
        measures = [law if isinstance(law, MeasureExpr) else Finite(law) for law in channel]
        laws = self.laws = [read_law(measure, f"law {j} of the channel") for j, measure in enumerate(measures)]
        if all(law.is_table for law in laws):
            self.outputs = tuple(sorted({y for law in laws for y in law.atoms}, key=default_sort_key))
            return self._table_solver([[law.atoms.get(y, 0) for y in self.outputs] for law in laws])
        if max(self.shape) > MOST_LAWS:
            raise InvalidInput(
                f"with laws for a channel, a player may have {MOST_LAWS} actions at most; give a table instead"
            )
        return LawSolver(self._payoff, laws)

    def __repr__(self) -> str:
        channel = "" if self.channel is None else f", {_written(self.channel)}"
        return f"ZeroSumGame({_written(self._payoff)}{channel})"

    @cached_property
    def payoff(self) -> tuple[tuple[Rational, ...], ...]:
        return tuple(tuple(Rational(int(u.numerator), int(u.denominator)) for u in row) for row in self._payoff)

    def through(self, channel: Any) -> ZeroSumGame:
        """The same payoff, observed through another channel, or through None."""
        return ZeroSumGame(self._payoff, channel, rows=self.rows, columns=self.columns)

    def solve(self, digits: int = 50) -> Equilibrium:
        """A saddle point: exact for a table, otherwise to so many digits, or `PrecisionNotReached`."""
        equilibrium = self._solver.solve(self, _digits(digits))
        if self.channel is None:
            self.nash = equilibrium
        return equilibrium

    @cached_property
    def nash(self) -> Equilibrium:
        """The equilibrium when Player 1 sees nothing."""
        return (self if self.channel is None else self.through(None)).solve()

    @property
    def nash_value(self) -> Rational:
        return self.nash.value

    @property
    def minmax(self) -> Rational:
        """The value when Player 1 sees the column itself."""
        least = min(map(max, zip(*self._payoff, strict=True)))
        return Rational(int(least.numerator), int(least.denominator))

    def expected_payoff(self, player1: Any, player2: Any, digits: int = 50) -> Expr:
        return self._solver.expected_payoff(player1, self._player2(player2), _digits(digits))

    def joint_law(self, player1: Any, player2: Any, digits: int = 50) -> ImmutableMatrix:
        """The probability of each row and column together."""
        return self._solver.joint_law(player1, self._player2(player2), _digits(digits))

    def best_response(self, player2: Any, digits: int = 50) -> Any:
        """A pure strategy of Player 1 that earns the most against this one. It need not be a saddle strategy."""
        return self._solver.best_response(self._player2(player2), _digits(digits))

    def best_rows(self, player2: Any) -> Any:
        """For each output of a table, all the rows that earn the most. Their mixtures are the best responses."""
        if self.channel is not None and self.outputs is None:
            raise InvalidInput("best_rows needs a channel that is a table; best_response gives the decision regions")
        return self._solver.best_rows(self._player2(player2))

    def cost(self, player2: Any, digits: int = 50) -> Expr:
        """What this strategy costs Player 2 against a best response. The value of the game is its minimum."""
        return self._solver.cost(self._player2(player2), _digits(digits))

    def _player2(self, masses: Any) -> list[Any]:
        return probabilities(masses, self.shape[1], "Player 2's strategy")


def _written(item: Any) -> str:
    """Python that rebuilds a table or a list of laws."""
    if isinstance(item, Iterable) and not isinstance(item, str):
        return f"[{', '.join(map(_written, item))}]"
    return repr(str(item)) if "/" in str(item) and not isinstance(item, MeasureExpr) else str(item)


def _names(names: Sequence[Any] | None, count: int, what: str) -> tuple[Any, ...]:
    if names is not None and len(names) != count:
        raise InvalidInput(f"there are {len(names)} names for {count} {what}")
    return tuple(range(count) if names is None else names)


def _digits(digits: Any) -> int:
    if digits not in range(1, MOST_DIGITS + 1):
        raise InvalidInput(f"digits={digits!r} must be a whole number from 1 to {MOST_DIGITS}")
    return int(digits)
