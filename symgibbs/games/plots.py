"""Pictures of a game. Each function draws on `axes`, or on a new figure, and returns the axes."""

import io
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from math import nan
from typing import Any

from sympy import Rational

from symgibbs.errors import PrecisionNotReached
from symgibbs.figures import as_text, require_matplotlib, titled_axes
from symgibbs.games.display import label
from symgibbs.games.equilibrium import Equilibrium
from symgibbs.games.exact import exact
from symgibbs.games.game import ZeroSumGame
from symgibbs.games.rules import DecisionRule
from symgibbs.numerics.arithmetic import to_sympy
lazy from symgibbs.games.continuous.outline import bulk, heights

DIGITS = 6
STEPS = 24
MOST_NAMED = 10
"""Rows, columns and outputs get a legend or labels up to this number."""

type Family = Callable[[Any], Any]


def plot_value(game: ZeroSumGame, channel: Family, levels: Sequence[Any], axes: Any = None) -> Any:
    """The value through `channel(level)`, between its two bounds. A level that cannot be solved leaves a gap."""
    axes = titled_axes(axes, "The value against the noise", "noise", "value")
    values = [_or_gap(lambda level=level: game.through(channel(level)).solve(DIGITS).value) for level in levels]
    axes.axhline(float(game.minmax), color="0.3", linestyle="--", label="min-max bound")
    axes.plot(list(map(float, levels)), values, linewidth=2, label="value")
    axes.axhline(float(game.nash_value), color="0.3", linestyle=":", label="Nash value")
    axes.legend()
    return axes


def plot_cost(equilibrium: Equilibrium, axes: Any = None) -> Any:
    """Player 2's cost: of every strategy if there are two columns, else on the way from the optimum to each column."""
    game, shares = equilibrium.game, [Fraction(k, STEPS) for k in range(STEPS + 1)]
    best = [Fraction(float(mass)) for mass in equilibrium.player2]
    best = [mass / sum(best) for mass in best]
    names = [as_text(label("column", name)) for name in game.columns]
    if game.shape[1] == 2:
        axes = titled_axes(axes, "Player 2's cost", f"probability of {names[0]}", "cost")
        optimal = [Fraction(float(end)) for end in (equilibrium.player2_range or [best[:1]])[0]]
        shares = sorted({*shares, *optimal})
        axes.plot(shares, [_cost(game, [share, 1 - share]) for share in shares], linewidth=2, label="cost")
    else:
        axes, optimal = (
            titled_axes(axes, "Player 2's cost", "share of the way from the optimum to a column", "cost"),
            shares[:1],
        )
        for j, name in enumerate(names[:MOST_NAMED]):
            paths = ([(1 - t) * mass + t * (k == j) for k, mass in enumerate(best)] for t in shares)
            axes.plot(shares, [_cost(game, strategy) for strategy in paths], label=f"to {name}")
    axes.plot(optimal, [float(equilibrium.value)] * len(optimal), "o-", color="black", linewidth=3, label="optimal")
    axes.legend()
    return axes


def plot_decisions(equilibrium: Equilibrium, axes: Any = None) -> Any:
    """The rows that Player 1 plays, as colours stacked by their probabilities, under the laws of the observation."""
    game, strategy = equilibrium.game, equilibrium.player1
    axes = titled_axes(axes, "Player 1's decisions", "observation", "probability of each row")
    if isinstance(strategy, DecisionRule):
        left, right = _draw_laws(game, strategy, axes)
        bands = list(_bands(strategy, left, right, discrete=not any(law.densities for law in game.laws)))
        axes.set_xlim(left, right)
    else:
        mixes = [strategy] if game.outputs is None else strategy
        bands = [(y - 0.45, y + 0.45, dict(enumerate(mix))) for y, mix in enumerate(mixes)]
        if len(mixes) <= MOST_NAMED:
            axes.set_xticks(range(len(mixes)), [as_text(y) for y in game.outputs or ["none"]])
    handles = {}
    for lower, upper, mix in bands:
        played = {row: float(mass) for row, mass in mix.items() if mass}
        for (row, mass), top in zip(played.items(), accumulate(played.values()), strict=True):
            handles[row] = axes.fill_between([lower, upper], top - mass, top, color=f"C{row}", alpha=0.45, linewidth=0)
    axes.set_ylim(0, 1)
    entries = [(handles[row], as_text(label("row", game.rows[row]))) for row in sorted(handles)]
    if len(entries := entries + [(line, line.get_label()) for line in axes.lines]) <= 2 * MOST_NAMED:
        axes.legend(*zip(*entries, strict=True), loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    return axes


def _bands(rule: DecisionRule, left: float, right: float, discrete: bool) -> Iterator[tuple[float, float, Any]]:
    """Points are widened, so that they show."""
    for lower, upper, mix in rule.regions:
        margin = 0.5 if discrete else (right - left) / 200 * (lower == upper)
        yield max(float(lower) - margin, left), max(min(float(upper) + margin, right), left), mix


def _draw_laws(game: ZeroSumGame, rule: DecisionRule, axes: Any) -> tuple[float, float]:
    """Draw each column's law, to a common scale, over the bulk of the laws and the thresholds near it."""
    left, right = bulk(game.laws)
    width = right - left or 1
    near = [float(y) for y in rule.thresholds if left - 2 * width < y < right + 2 * width]
    left, right = min([left, *near]) - width / 10, max([right, *near]) + width / 10
    curves = [heights(law, left, right) for law in game.laws]
    top = max(height for curve in curves for _, height in curve) * 1.1
    for j, (name, curve) in enumerate(zip(game.columns, curves, strict=True)):
        style = ["-", "--", ":", "-."][j % 4] if game.laws[j].densities else ["o", "s", "^", "x"][j % 4]
        points, values = zip(*curve, strict=True) if curve else ((), ())
        name = f"law under {as_text(label('column', name))}"
        axes.plot(points, [value / top for value in values], style, color="black", markersize=3, label=name)
    return left, right


def overview(equilibrium: Equilibrium, file_format: str, noise: tuple[Family, Any] | None = None) -> bytes:
    """The three plots as a file. `noise` has the channel by its standard deviation; without it, outputs are erased."""
    figure = require_matplotlib().Figure(figsize=(14, 4), layout="constrained")
    first, second, third = figure.subplots(1, 3)
    game = equilibrium.game
    if noise:
        channel, level = noise
        levels = [(level or 1) * Rational(round(1000 * 100 ** (k / STEPS)), 10_000) for k in range(STEPS + 1)]
        plot_value(game, channel, levels, first).set(xlabel="standard deviation of the noise", xscale="log")
        if level:
            first.plot([float(level)], [float(equilibrium.value)], "o", color="black")
    else:
        rows = game.channel or [[int(j == y) for y in range(game.shape[1])] for j in range(game.shape[1])]
        shares = [Rational(k, STEPS) for k in range(STEPS + 1)]
        plot_value(
            game,
            lambda lost: [[*((1 - lost) * to_sympy(exact(p, "the channel")) for p in row), lost] for row in rows],
            shares,
            first,
        )
        first.set(xlabel=f"probability that the {'observation' if game.channel else 'column'} is hidden")
    plot_cost(equilibrium, second)
    plot_decisions(equilibrium, third)
    figure.savefig(picture := io.BytesIO(), format=file_format, dpi=120)
    return picture.getvalue()


def _cost(game: ZeroSumGame, strategy: list[Fraction]) -> float:
    return _or_gap(lambda: game.cost(strategy, DIGITS))


def _or_gap(compute: Callable[..., Any]) -> float:
    try:
        return float(compute())
    except PrecisionNotReached:
        return nan
