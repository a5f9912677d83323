"""What every node of ours shares: checked arguments, and printing hooks that win over sympy's dispatch by name."""

from typing import Any

from sympy import Basic, Tuple, sympify
from sympy.core.symbol import Str
from sympy.core.sympify import SympifyError

from symgibbs.errors import InvalidInput


def term(value: Any) -> Basic:
    """`value` as a sympy object. Text is never parsed."""
    if isinstance(value, Basic):
        return value
    if isinstance(value, tuple | list):
        return Tuple(*map(term, value))
    try:
        converted = sympify(value, strict=True)
    except SympifyError:
        converted = None
    if not isinstance(converted, Basic):
        remedy = f"apply it to a point, as in {value}(y)" if callable(value) else "use a Symbol or a number"
        raise InvalidInput(f"{value!r} is not an expression; {remedy}")
    return converted


def label(name: Any, owner: str) -> Str:
    if isinstance(name, Str):
        return name
    if not isinstance(name, str) or not name.strip():
        raise InvalidInput(f"{owner} needs a name as text, such as 'P', but got {name!r}")
    return Str(name)


class Printable:
    def _sympystr(self, printer: Any) -> str:
        from symgibbs.language.notation import as_text

        return as_text(self, printer)

    def _latex(self, printer: Any) -> str:
        from symgibbs.language.notation import as_latex

        return as_latex(self, printer)

    def _pretty(self, printer: Any) -> Any:
        from symgibbs.language.notation import as_pretty

        return as_pretty(self, printer)

    def _sympyrepr(self: Any, printer: Any) -> str:
        return f"{type(self).__name__}({', '.join(map(printer._print, self.args))})"
