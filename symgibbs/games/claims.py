"""Claims about all games, which the prover cannot state. They are tested game by game, and never called proved."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import chain
from random import Random
from typing import Any

lazy from pylatexenc.latexencode import unicode_to_latex

from symgibbs.errors import InvalidInput
from symgibbs.games.game import ZeroSumGame
from symgibbs.games.samples import finite_games


@dataclass(frozen=True)
class GameClaim:
    """`holds(game, rng)` says whether `text` is true of one game. The `examples` are tried before the seeded games."""

    text: str
    holds: Callable[[ZeroSumGame, Random], bool]
    games: Callable[[Random], Iterable[ZeroSumGame]] = finite_games
    examples: tuple[tuple[Any, Any], ...] = ()
    name: str = ""
    source: str = ""
    expect: str = "certified"

    def __post_init__(self) -> None:
        if self.expect not in ("certified", "refuted"):
            raise InvalidInput(f"expect={self.expect!r}: a claim about games is 'certified' or 'refuted', never proved")

    def __str__(self) -> str:
        return self.text

    def but(self, **changes: Any) -> GameClaim:
        return replace(self, **changes)

    def verify(self, seed: int = 0, seconds: float | None = None) -> GameVerdict:
        """The games are few and small, so `seconds` changes nothing."""
        start, rng, checks = time.perf_counter(), Random(seed), 0
        for game in chain((ZeroSumGame(*example) for example in self.examples), self.games(rng)):
            if not self.holds(game, rng):
                return GameVerdict(self, checks, f"{game}\n{game.solve(15)}", time.perf_counter() - start)
            checks += 1
        if not checks:
            raise InvalidInput(f"the claim {self.text!r} has no games to be tested on")
        return GameVerdict(self, checks, None, time.perf_counter() - start)

    def latex(self) -> str:
        return self.verify().latex()

    def _repr_markdown_(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class GameVerdict:
    statement: GameClaim
    checks: int
    counterexample: str | None
    seconds: float
    missing = regularity = repairs = steps = ()
    residual = None

    @property
    def status(self) -> str:
        return "certified" if self.counterexample is None else "refuted"

    @property
    def reason(self) -> str:
        if self.counterexample is None:
            return f"it holds in each of {self.checks} games, which does not prove it for all games"
        return "it fails in this game"

    def __bool__(self) -> bool:
        raise TypeError("a verdict has no truth value; compare its status")

    def __repr__(self) -> str:
        return f"{self.status}: {self.reason}" + (f"\n{self.counterexample}" if self.counterexample else "")

    def latex(self) -> str:
        def text(words: str) -> str:
            return unicode_to_latex(words, unknown_char_policy="replace", unknown_char_warning=False)

        claim = self.statement
        parts = [rf"\paragraph{{{text(claim.name or 'Claim')} ({self.status}).}}", text(claim.text)]
        parts += [text(f"({claim.source}.)")] * bool(claim.source) + [text(f"{self.reason.capitalize()}.")]
        if self.counterexample:
            lines = (text(line).replace("  ", r"\ \ ") for line in self.counterexample.splitlines())
            parts += [r"\begin{flushleft}\small\ttfamily", "\\par\n".join(lines), r"\end{flushleft}"]
        return "\n".join(parts) + "\n"
