"""A counterexample on the page: the value of each unknown, and of the two sides."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from mpmath import isinf, nstr
from sympy import Basic, Tuple

from symgibbs.language.concrete import Channel, Finite, Table
from symgibbs.language.measures import Kernel
from symgibbs.language.notation import formula
from symgibbs.language.notation.formulas import FormulaWriter
from symgibbs.language.printable import term
from symgibbs.language.spaces import SpaceExpr
from symgibbs.latex.media import Page, Row

DIGITS = range(6, 46, 3)


def instance_lines(instance: Any, writer: FormulaWriter, medium: Page) -> list[str]:
    entries = [entry for unknown, value in instance.items() for entry in _entries(unknown, value, writer)]
    rows = [Row(name, "=", value + ("." if k == len(entries) - 1 else ",")) for k, (name, value) in enumerate(entries)]
    lines = ["Take", medium.display(rows, is_claim=False)] if rows else []
    if any(isinstance(value, Finite | Channel) for value in instance.values()):
        lines.append("A measure is given by its masses, and a list of them starts at the point 0.")
    if instance.lhs is not None and instance.rhs is not None:
        pairs = [(_decimal(instance.lhs, digits), _decimal(instance.rhs, digits)) for digits in DIGITS]
        left, right = map(medium.inline, next((pair for pair in pairs if pair[0] != pair[1]), pairs[0]))
        lines.append(f"To the digits shown, the left-hand side is {left} and the right-hand side is {right}.")
    if instance.reason:
        lines.append(medium.text(f"Here {instance.reason.rstrip('.')}."))
    return lines


def _entries(unknown: Any, value: Any, writer: FormulaWriter) -> Iterator[tuple[str, str]]:
    name = writer.write(unknown) if isinstance(unknown, Basic) else str(writer.name(unknown))
    if isinstance(unknown, Kernel) and isinstance(value, Channel):
        yield from ((writer.kernel_at(unknown, point), writer.write(row)) for point, row in value.rows.items())
    elif isinstance(unknown, SpaceExpr) and isinstance(value, Tuple):
        yield name, rf"\{{{writer.listed(value)}\}}"
    elif isinstance(value, Table) and len(values := {*value.entries.values(), value.default} - {None}) == 1:
        yield name, writer.write(*values)
    else:
        elsewhere = isinstance(value, Table) and value.default is not None
        yield name, writer.write(value) + (rf", \text{{ else }} {writer.write(value.default)}" if elsewhere else "")


def _decimal(value: Any, digits: int) -> str:
    if isinstance(value, Mapping):
        masses = (rf"{formula(term(point))} \mapsto {_decimal(mass, digits)}" for point, mass in value.items())
        return rf"\{{{', '.join(masses)}\}}"
    if isinf(value):
        return r"+\infty" if value > 0 else r"-\infty"
    return re.sub(r"e\+?(-?\d+)", r" \\times 10^{\1}", re.sub(r"\.0(?=e|$)", "", nstr(value, digits)))
