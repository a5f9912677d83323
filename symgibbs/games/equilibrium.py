"""The result of solving a game."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sympy import Expr, ImmutableMatrix

from symgibbs.games import display
lazy from symgibbs.games.gain import GainInDivergences, gain_in_divergences
lazy from symgibbs.games.game import ZeroSumGame

type Ranges = tuple[tuple[Expr, Expr], ...]


@dataclass(frozen=True, repr=False, eq=False)
class Equilibrium:
    """A saddle point: `player1` earns at least `value` against every column, and none earns more against `player2`."""

    game: ZeroSumGame
    value: Expr
    gain: Expr
    """The value less the Nash value."""
    player1: Any
    """A probability vector with no channel, one for each output with a table, a `DecisionRule` otherwise."""
    player2: tuple[Expr, ...]
    gap: Expr
    """A bound on the duality gap of the strategies, before they are rounded. Zero when they are exact."""
    digits: int
    find_joint_law: Callable[[], ImmutableMatrix]
    find_unique: Callable[[], bool]
    find_range: Callable[[], Ranges] | None

    @property
    def nash_value(self) -> Expr:
        return self.game.nash_value

    @property
    def minmax(self) -> Expr:
        return self.game.minmax

    @property
    def is_exact(self) -> bool:
        return self.find_range is not None

    @cached_property
    def unique(self) -> bool:
        """Whether Player 2 has no other optimal strategy."""
        return self.find_unique()

    @cached_property
    def player2_range(self) -> Ranges | None:
        """The least and the most that optimal strategies put on each column. None if they are many, and not exact."""
        if self.unique:
            return tuple((mass, mass) for mass in self.player2)
        return self.find_range() if self.find_range else None

    @cached_property
    def joint_law(self) -> ImmutableMatrix:
        """The probability of each row and column together."""
        return self.find_joint_law()

    @property
    def thresholds(self) -> tuple[Expr, ...]:
        return getattr(self.player1, "thresholds", ())

    def gain_in_divergences(self, lam: Any = 1, reference: Any = None) -> GainInDivergences:
        """The gain as a variation of the expected payoff, written with four relative entropies."""
        return gain_in_divergences(self, lam, reference)

    def as_json(self) -> dict[str, Any]:
        return display.as_json(self)

    def __repr__(self) -> str:
        return display.text(self)

    def _repr_markdown_(self) -> str:
        return display.markdown(self)
