"""What every node of ours shares: checked arguments, and printing hooks that win over sympy's dispatch by name."""

from typing import Any

from sympy import Basic, Tuple, sympify
from sympy.core.symbol import Str
from sympy.core.sympify import SympifyError
from sympy.printing.precedence import PRECEDENCE
lazy from sympy.printing.pretty.stringpict import prettyForm

from symgibbs.errors import InvalidInput
lazy from symgibbs.language.notation import plain
lazy from symgibbs.language.notation.formulas import FormulaWriter, notation_precedence
lazy from symgibbs.language.notation.python import as_python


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
    """The printers are imported late, because they know the nodes that derive from this class."""

    @property
    def precedence(self) -> int:
        """How tightly the notation binds, so that sympy's printers put it in brackets under an exponent."""
        return notation_precedence(self)

    def _sympystr(self, printer: Any) -> str:
        return as_python(self, printer)

    def _latex(self, printer: Any) -> str:
        if isinstance(printer, FormulaWriter):
            return printer.own(self)
        if not hasattr(printer, "symgibbs_writer"):  # one for the whole formula, so that its names stay apart
            printer.symgibbs_writer = FormulaWriter(printer._settings.get("symbol_names"))
        return printer.symgibbs_writer.write(self)

    def _pretty(self, printer: Any) -> Any:
        text = plain(self) if printer._use_unicode else str(self)
        return prettyForm(text, binding=prettyForm.ATOM if self.precedence > PRECEDENCE["Pow"] else prettyForm.MUL)

    def _sympyrepr(self: Any, printer: Any) -> str:
        return f"{type(self).__name__}({', '.join(map(printer._print, self.args))})"
