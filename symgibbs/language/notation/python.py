"""Terms as the Python that builds them: `str(term)` needs sympy, symgibbs and the names of `namespace(term)`."""

import re
import unicodedata
from keyword import iskeyword
from typing import Any

from sympy import Basic, Symbol, Tuple, oo, preorder_traversal
from sympy.core.function import AppliedUndef
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from symgibbs.language.measures import Named
from symgibbs.language.notation.dispatch import method_for
from symgibbs.language.spaces import REALS, ProductSpace, SampleSpace, Space
from symgibbs.language.terms import MeasureSum, Scaled


def namespace(term: Basic) -> dict[str, Any]:
    """The objects that `str(term)` names. A name that Python refuses, or that two objects share, gains a `_`."""
    named = [part.func if isinstance(part, AppliedUndef) else part for part in _named_parts(term)]
    reserved = {type(part).__name__ for part in preorder_traversal(term) if not isinstance(part, AppliedUndef)}
    objects: dict[str, Any] = {}
    for part in sorted(dict.fromkeys(named), key=lambda part: not part.name.isidentifier()):
        name = unicodedata.normalize("NFKC", part.name).replace("'", "_prime")
        name = name if name.isidentifier() else re.sub(r"[\W_]+", "_", name).strip("_")
        name = name if name.isidentifier() else f"_{name}"
        while iskeyword(name) or name in objects or name in reserved:
            name += "_"
        objects[name] = part
    return objects


def _named_parts(term: Basic) -> list[Basic]:
    if isinstance(term, Symbol | Named | Space):
        return [term]
    inside = [part for argument in term.args for part in _named_parts(argument)]
    return [term, *inside] if isinstance(term, AppliedUndef) else inside


class _ExactPrinter(StrPrinter):
    def __init__(self, term: Basic) -> None:
        super().__init__()
        self.names = {part: name for name, part in namespace(term).items()}

    def _print(self, expr: Any, **options: Any) -> str:
        if isinstance(expr, Symbol | Named | Space) and expr in self.names:
            return self.names[expr]
        if isinstance(expr, AppliedUndef) and expr.func in self.names:
            return f"{self.names[expr.func]}({self.stringify(expr.args, ', ')})"
        return super()._print(expr, **options)

    def _print_Mul(self, product: Any) -> str:
        number, rest = product.as_coeff_Mul()
        if number == 1 or not rest.is_Mul or not any(factor.as_base_exp()[0].is_Add for factor in rest.args):
            return super()._print_Mul(product)
        # Written next to a bracket, the number would be multiplied into it.
        size = "" if abs(number) == 1 else f"{self._print(abs(number))}*"
        return f"{'-' * bool(number < 0)}{size}({self._print(rest)})"

    def _print_Rational(self, number: Any) -> str:
        return str(number.p) if number.q == 1 else f"Rational({number.p}, {number.q})"


def as_python(node: Basic, printer: StrPrinter) -> str:
    if isinstance(node, Named | Space):
        return node.name
    if type(printer) is StrPrinter and printer._print_level == 1:  # inside sympy's own terms, its spelling holds
        printer = _ExactPrinter(node)
    return method_for(_Spelling(printer), "_spell_", node)(node)


class _Spelling:
    def __init__(self, printer: StrPrinter) -> None:
        self.printer, self.text = printer, printer._print

    def _call(self, node: Basic, *arguments: str) -> str:
        return f"{type(node).__name__}({', '.join(arguments)})"

    def _list(self, items: Any) -> str:
        return f"[{', '.join(map(self.text, items))}]"

    def _operand(self, node: Basic) -> str:
        compound = isinstance(node, MeasureSum | Scaled | ProductSpace | SampleSpace)
        return f"({self.text(node)})" if compound else self.text(node)

    def _spell_Basic(self, node: Any) -> str:
        return self._call(node, *map(self.text, node.args))

    def _spell_ProductSpace(self, node: Any) -> str:
        return "*".join(map(self._operand, node.args))

    def _spell_SampleSpace(self, node: Any) -> str:
        return f"{self._operand(node.base)}**{self.printer.parenthesize(node.size, PRECEDENCE['Pow'])}"

    def _spell_Coordinate(self, node: Any) -> str:
        if isinstance(node.point, Tuple):
            return self._spell_Basic(node)
        return f"{self.text(node.point)}[{self.text(node.index)}]"

    def _spell_Over(self, node: Any) -> str:
        return f"({self.text(node.variable)}, {self.text(node.measure)})"

    def _spell_KernelAt(self, node: Any) -> str:
        function, point = node.args
        parts = point if isinstance(point, Tuple) and len(point) > 1 else [point]
        return f"{self.text(function)}({', '.join(map(self.text, parts))})"

    _spell_GeneratorAt = _spell_KernelAt

    def _spell_Scaled(self, node: Any) -> str:
        if node.weight.is_Rational and node.weight.p == 1 and node.weight.q > 1:
            return f"{self._operand(node.measure)}/{node.weight.q}"
        weight = self.printer.parenthesize(node.weight, PRECEDENCE["Add"])
        return f"{weight}*{self._operand(node.measure)}"

    def _spell_MeasureSum(self, node: Any) -> str:
        return " + ".join(map(self.text, node.args))

    def _spell_AbsolutelyContinuous(self, node: Any) -> str:
        return " << ".join(map(self.text, node.args))

    def _spell_Finite(self, node: Any) -> str:
        masses = node.masses
        if list(masses) == list(range(len(masses))):
            return self._call(node, self._list(masses.values()))
        return self._call(node, "{" + ", ".join(f"{self.text(k)}: {self.text(m)}" for k, m in masses.items()) + "}")

    def _spell_Channel(self, node: Any) -> str:
        rows = node.rows
        if list(rows) == list(range(len(rows))):
            return self._call(node, self._list(rows.values()))
        return self._call(node, "{" + ", ".join(f"{self.text(k)}: {self.text(m)}" for k, m in rows.items()) + "}")

    def _spell_Lebesgue(self, node: Any) -> str:
        return "Lebesgue()" if node.args == (-oo, oo) else self._spell_Basic(node)

    def _spell_Counting(self, node: Any) -> str:
        return "Counting()" if node.space == REALS else self._spell_Basic(node)

    def _spell_Statement(self, node: Any) -> str:
        if hasattr(node, "objective"):
            parts = [self.text(node.objective), self.text(node.variable), f"at={self.text(node.at)}"]
            parts.append(f"sense={node.sense!r}")
        else:
            parts = [self.text(node.lhs), *[repr(node.relation)] * (node.relation != "="), self.text(node.rhs)]
        if node.given:
            parts.append(f"given={self._list(node.given)}")
        if node.almost_everywhere:
            parts.append(f"almost_everywhere={self.text(node.almost_everywhere)}")
        defaults = {"name": "", "source": "", "expect": "proved"}
        parts += [f"{key}={getattr(node, key)!r}" for key, usual in defaults.items() if getattr(node, key) != usual]
        return self._call(node, *parts)
