"""Player 1's strategies for an observation on the real line."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from sympy import Expr, S, oo

from symgibbs.errors import InvalidInput
from symgibbs.games.exact import exact
from symgibbs.numerics.arithmetic import to_sympy


class Region(NamedTuple):
    """From `lower` to `upper`, row i is played with probability `mix[i]`. Rows that are not played are left out."""

    lower: Expr
    upper: Expr
    mix: dict[int, Expr]


@dataclass(frozen=True)
class DecisionRule:
    """Regions from left to right. One that is a single point overrides any other; else the first that fits decides."""

    regions: tuple[Region, ...]

    @classmethod
    def from_thresholds(cls, thresholds: Sequence[Any], rows: Sequence[int]) -> DecisionRule:
        """Play `rows[0]` up to the first threshold, `rows[1]` from there up to the second, and so on."""
        ends = [-oo, *(to_sympy(exact(threshold, "the list of thresholds")) for threshold in thresholds), oo]
        if len(rows) != len(ends) - 1 or ends != sorted(set(ends)):
            raise InvalidInput(f"the thresholds {list(thresholds)} must increase, and be one fewer than the rows")
        return cls(tuple(Region(*pair, {row: S.One}) for pair, row in zip(pairwise(ends), rows, strict=True)))

    @classmethod
    def joining(cls, regions: Sequence[Region]) -> DecisionRule:
        """The rule in which neighbours that play alike are one region. Points among intervals stay apart."""
        intervals = [region for region in regions if region.lower != region.upper]
        runs = (list(run) for _, run in groupby(intervals or regions, attrgetter("mix")))
        joined = [Region(run[0].lower, run[-1].upper, run[0].mix) for run in runs]
        points = [region for region in regions if intervals and region.lower == region.upper]
        return cls(tuple(sorted(joined + points, key=lambda region: region[:2])))

    @property
    def thresholds(self) -> tuple[Expr, ...]:
        """Where each region ends, but for the one that reaches furthest."""
        return tuple(sorted({region.upper for region in self.regions}))[:-1]

    @property
    def rows(self) -> tuple[int | None, ...]:
        """The row of each region. None where Player 1 mixes."""
        return tuple(next(iter(region.mix)) if len(region.mix) == 1 else None for region in self.regions)

    def __call__(self, observation: Any) -> dict[int, Expr]:
        return self.between(observation, observation)

    def between(self, lower: Any, upper: Any) -> dict[int, Expr]:
        fitting = [region for region in self.regions if region.lower <= lower and upper <= region.upper]
        if not fitting:
            where = f"the observation {lower}" if lower == upper else f"observations between {lower} and {upper}"
            raise InvalidInput(f"the rule has no region for {where}")
        return min(fitting, key=lambda region: region.lower != region.upper).mix
