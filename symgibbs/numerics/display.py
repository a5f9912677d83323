"""Values and instances as text for people."""

import re
from itertools import islice
from typing import Any

from mpmath import nstr
from sympy import Basic, Lambda, Tuple

from symgibbs.language.concrete import Channel, Finite, Table
from symgibbs.language.spaces import Space
lazy from symgibbs.language import notation

SHOWN_DIGITS = 12
SHOWN_ENTRIES = 40


def plain(term: Any) -> str:
    return notation.plain(term) if isinstance(term, Basic) else str(term)


def formula(term: Basic) -> str:
    return notation.formula(term)


def as_markdown(text: str) -> str:
    """Text in which no character has a meaning."""
    return re.sub(r"[\\`*_\[\]<>&$~]", lambda match: f"&#{ord(match[0])};", text)


def _listed(entries: dict[Any, Any], show: Any = plain) -> str:
    """(a, b) for the points 0, 1; otherwise {point: a, ...}."""
    is_list = list(entries) == list(range(len(entries)))
    shown = list(entries.items())[:SHOWN_ENTRIES]
    items = [show(value) if is_list else f"{plain(key)}: {show(value)}" for key, value in shown]
    text = ", ".join(items + ["…"] * (len(entries) > SHOWN_ENTRIES))
    return f"({text})" if is_list else f"{{{text}}}"


def _arguments(key: Basic) -> str:
    return ", ".join(map(plain, key)) if isinstance(key, Tuple) else plain(key)


def value_as_text(unknown: Any, value: Basic) -> list[str]:
    name = plain(unknown) if isinstance(unknown, Basic) else unknown.name
    if isinstance(value, Channel):
        rows = list(value.rows.items())[:SHOWN_ENTRIES]
        return [f"{name}({_arguments(key)}) = {_measure(row)}" for key, row in rows]
    if isinstance(value, Table):
        cells = [f"{name}({_arguments(key)}) = {plain(entry)}" for key, entry in value.entries.items()]
        return [", ".join(cells + ([] if value.default is None else [f"elsewhere {name} = {plain(value.default)}"]))]
    if isinstance(value, Lambda):
        return [f"{name}({_arguments(value.signature)}) = {plain(value.expr)}"]
    return [f"{name} = {{{_arguments(value)}}}" if isinstance(unknown, Space) else f"{name} = {_measure(value)}"]


def _measure(value: Basic) -> str:
    return _listed(value.masses) if isinstance(value, Finite) else plain(value)


def number_as_text(value: Any, digits: int = SHOWN_DIGITS) -> str:
    """An mpmath number, or a dict of them."""
    if isinstance(value, dict):
        return _listed(value, lambda mass: number_as_text(mass, digits))
    return nstr(value, digits).removesuffix(".0").replace("+inf", "∞").replace("inf", "∞")


def number_as_latex(value: Any, digits: int) -> str:
    if isinstance(value, dict):
        masses = (rf"{formula(point)} \mapsto {number_as_latex(mass, digits)}" for point, mass in value.items())
        return rf"\{{{', '.join(islice(masses, SHOWN_ENTRIES))}{', …' * (len(value) > SHOWN_ENTRIES)}\}}"
    return re.sub(r"e\+?(-?\d+)", r" \\times 10^{\1}", number_as_text(value, digits)).replace("∞", r"\infty")


def sides_as_text(lhs: Any, rhs: Any, digits: int = SHOWN_DIGITS) -> list[str]:
    """With more digits if the sides differ only beyond these."""
    lengths = (digits, 2 * digits, 4 * digits)
    digits = next((k for k in lengths if number_as_text(lhs, k) != number_as_text(rhs, k)), digits)
    return [f"lhs = {number_as_text(lhs, digits)}", f"rhs = {number_as_text(rhs, digits)}"]
