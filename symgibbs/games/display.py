"""Equilibria as text, as Markdown with mathematics, and as JSON."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from flint import fmpq
from sympy import Expr, Float, latex, oo

from symgibbs.games.rules import DecisionRule, Region
lazy from symgibbs.games.equilibrium import Equilibrium

LONG_FRACTION = 10**6


def _digits(number: Expr) -> str:
    """flint prints integers of any length, which Python refuses to."""
    return str(fmpq(number.p, number.q)) if number.is_Rational else str(number)


def _plain_number(number: Expr) -> str:
    return _digits(number) + (f" ≈ {Float(number, 6)}" if number.is_Rational and number.q > LONG_FRACTION else "")


def _latex_number(number: Expr) -> str:
    if not number.is_Rational:
        return latex(number, full_prec=True)
    return re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", _plain_number(number)).replace("≈", r"\approx")


def _escaped(name: Any) -> str:
    return re.sub(r"[^\w .,-]|_", lambda found: f"&#{ord(found[0])};", str(name))


class Style(NamedTuple):
    number: Callable[[Expr], str]
    name: Callable[[Any], str]
    mathematics: str
    at_most: str


TEXT = Style(_plain_number, str, "{}", " ≤ ")
MARKDOWN = Style(_latex_number, _escaped, "${}$", r" \le ")


def text(equilibrium: Equilibrium) -> str:
    lines = []
    for title, entries in _sections(equilibrium, TEXT):
        width = max(len(key) for key, _ in entries)
        lines += [title, *(f"  {key:{width}}  {entry}" for key, entry in entries)]
    return "\n".join(lines)


def markdown(equilibrium: Equilibrium) -> str:
    return "\n\n".join(
        "\n".join([f"| {title} | |", "|:--|:--|", *(f"| {key} | {entry} |" for key, entry in entries)])
        for title, entries in _sections(equilibrium, MARKDOWN)
    )


def _sections(equilibrium: Equilibrium, style: Style) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    game = equilibrium.game
    numbers = {"value": equilibrium.value}
    if game.channel is not None:
        numbers |= {"Nash value": game.nash_value, "gain from observing": equilibrium.gain}
    numbers["min-max bound"] = game.minmax
    if not equilibrium.is_exact:
        numbers["duality gap, at most"] = equilibrium.gap
    title = "Equilibrium, exact" if equilibrium.is_exact else f"Equilibrium, to {equilibrium.digits} digits"
    yield title, [(key, _number(number, style)) for key, number in numbers.items()]
    yield "Player 1 (rows, maximises)", list(_player1(equilibrium, style))
    which = "the only optimal strategy" if equilibrium.unique else "one of many optimal strategies"
    yield f"Player 2 (columns, minimises): {which}", list(_player2(equilibrium, style))


def _number(number: Expr, style: Style) -> str:
    return style.mathematics.format(style.number(number))


def _player1(equilibrium: Equilibrium, style: Style) -> Iterator[tuple[str, str]]:
    game, strategy = equilibrium.game, equilibrium.player1
    names = [style.name(label("row", name)) for name in game.rows]
    if isinstance(strategy, DecisionRule):
        yield from _rule(strategy, names, style)
    elif game.outputs is None:
        yield from ((name, _number(mass, style)) for name, mass in zip(names, strategy, strict=True))
    else:
        for output, mix in zip(game.outputs, strategy, strict=True):
            yield f"on seeing {style.name(output)}", _mixture(enumerate(mix), names, style)


def _rule(rule: DecisionRule, names: list[str], style: Style) -> Iterator[tuple[str, str]]:
    """Long thresholds get names, so that the regions stay readable."""
    floats = dict.fromkeys(end for region in rule.regions for end in region[:2] if end.is_Float)
    symbols = {end: f"t{k}" if style is TEXT else f"t_{{{k}}}" for k, end in enumerate(floats)}
    for region in rule.regions:
        where = _region(region, lambda end: symbols.get(end) or style.number(end), style)
        yield where, _mixture(region.mix.items(), names, style)
    yield from ((f"threshold {style.mathematics.format(t)}", _number(end, style)) for end, t in symbols.items())


def _region(region: Region, show: Callable[[Expr], str], style: Style) -> str:
    lower, upper, _ = region
    if lower == upper:
        return style.mathematics.format(f"y = {show(lower)}")
    parts = [*([show(lower)] if lower != -oo else []), "y", *([show(upper)] if upper != oo else [])]
    return style.mathematics.format(style.at_most.join(parts)) if len(parts) > 1 else "always"


def _mixture(masses: Iterable[tuple[int, Expr]], names: list[str], style: Style) -> str:
    played = [(names[row], mass) for row, mass in masses if mass != 0]
    if len(played) == 1:
        return played[0][0]
    return ", ".join(f"{name} with probability {_number(mass, style)}" for name, mass in played)


def _player2(equilibrium: Equilibrium, style: Style) -> Iterator[tuple[str, str]]:
    for j, (name, mass) in enumerate(zip(equilibrium.game.columns, equilibrium.player2, strict=True)):
        least, most = equilibrium.player2_range[j] if equilibrium.player2_range else (mass, mass)
        spread = f"  (optimal from {_number(least, style)} to {_number(most, style)})" if least != most else ""
        yield style.name(label("column", name)), _number(mass, style) + spread


def label(kind: str, name: Any) -> str:
    return f"{kind} {name}" if str(name).isdecimal() else str(name)


def as_json(equilibrium: Equilibrium) -> dict[str, Any]:
    """Numbers are strings, so that fractions and long decimals survive."""
    game, strategy = equilibrium.game, equilibrium.player1
    if isinstance(strategy, DecisionRule):
        zeros = dict.fromkeys(range(game.shape[0]), "0")
        strategy = [{"lower": a, "upper": b, "mix": list((zeros | mix).values())} for a, b, mix in strategy.regions]
    fields = ("value", "nash_value", "minmax", "gain", "gap", "player2", "unique", "player2_range", "thresholds")
    result = {name: getattr(equilibrium, name) for name in fields}
    result |= {"player1": strategy, "joint_law": equilibrium.joint_law.tolist()}
    return _strings(result | {"rows": game.rows, "columns": game.columns, "outputs": game.outputs})


def _strings(item: Any) -> Any:
    if isinstance(item, dict):
        return {key: _strings(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return list(map(_strings, item))
    return item if item is None or isinstance(item, int) else _digits(item) if isinstance(item, Expr) else str(item)
