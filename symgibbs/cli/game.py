"""`symgibbs game`."""

import argparse
import json
from pathlib import Path
from typing import Any

lazy from sympy import Rational

from symgibbs.errors import InvalidInput
from symgibbs.output import require_writable, write_output
lazy from symgibbs import Dirac, Normal
lazy from symgibbs.games import plots
lazy from symgibbs.games.exact import exact
lazy from symgibbs.games.spreadsheet import read_game
lazy from symgibbs.numerics.arithmetic import to_sympy

HELP = "solve a zero-sum game in which Player 1 sees Player 2's action through a channel"
PLOT_FORMATS = (".png", ".pdf", ".svg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("payoff", type=Path, metavar="PAYOFF.csv", help="Player 1 picks a row and maximises; Player 2 picks a column")
    channel = parser.add_mutually_exclusive_group().add_argument
    channel("--channel", type=Path, metavar="FILE.csv", help="a row of probabilities for each column of the payoff")
    channel(
        "--gaussian", metavar="SIGMA", help="Player 1 sees the column's position plus noise of this standard deviation"
    )
    add(
        "--positions",
        metavar="A,B,...",
        help="with --gaussian, as in --positions=-1,0,4 (default: evenly from -1 to 1)",
    )
    add("--digits", type=int, default=50, help="with --gaussian (default: 50)")
    add("--json", action="store_true", help="print the equilibrium as JSON")
    add(
        "--plot",
        type=Path,
        metavar="FILE",
        help=f"draw the value, the cost and the decisions: {', '.join(PLOT_FORMATS)}",
    )


def run(arguments: argparse.Namespace) -> int:
    inputs = [path for path in (arguments.payoff, arguments.channel) if path]
    if arguments.positions is not None and arguments.gaussian is None:
        raise InvalidInput("--positions places the columns for --gaussian; give that too")
    game, noise = read_game(arguments.payoff, arguments.channel), None
    if arguments.plot:
        if arguments.plot.suffix.lower() not in PLOT_FORMATS:
            raise InvalidInput(f"--plot {arguments.plot}: the name must end in one of {', '.join(PLOT_FORMATS)}")
        require_writable(arguments.plot, inputs)
        plots.require_matplotlib()
    if arguments.gaussian is not None:
        noise = _Gaussian(_positions(arguments.positions, game.shape[1]), _number(arguments.gaussian, "--gaussian"))
        game = game.through(noise(noise.sigma))
    equilibrium = game.solve(arguments.digits)
    if arguments.json:
        print(json.dumps(equilibrium.as_json() | (noise.as_json() if noise else {}), indent=2))
    else:
        print(*([noise] if noise else []), equilibrium, sep="\n")
    if arguments.plot:
        picture = plots.overview(
            equilibrium, arguments.plot.suffix[1:].lower(), (noise, noise.sigma) if noise else None
        )
        write_output(arguments.plot, picture, inputs)
    return 0


class _Gaussian:
    """The channel as a function of the standard deviation."""

    def __init__(self, positions: list[Any], sigma: Any) -> None:
        if sigma < 0:
            raise InvalidInput(f"--gaussian {sigma}: a standard deviation cannot be negative")
        self.positions, self.sigma = positions, sigma

    def __call__(self, sigma: Any) -> list[Any]:
        return [Normal(position, sigma) if sigma else Dirac(position) for position in self.positions]

    def __str__(self) -> str:
        positions = ", ".join(map(str, self.positions))
        return f"Player 1 sees y: the column's position ({positions}) plus noise of standard deviation {self.sigma}"

    def as_json(self) -> dict[str, Any]:
        return {"positions": list(map(str, self.positions)), "sigma": str(self.sigma)}


def _positions(text: str | None, count: int) -> list[Any]:
    if text is None:
        return [Rational(2 * j, max(count - 1, 1)) - 1 for j in range(count)]
    if len(positions := [_number(part, "--positions") for part in text.split(",")]) != count:
        raise InvalidInput(f"--positions has {len(positions)} numbers, but the payoff has {count} columns")
    return positions


def _number(text: str, option: str) -> Any:
    return to_sympy(exact(text, option))
