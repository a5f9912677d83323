r"""Filling the `notation` template of a derived notion.

Where a template hides a bound variable, what depends on it is shown as a function: `h`, `h(x, \cdot)`, `W_{Y|X}` or
`y \mapsto y^2`.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from string import Template
from typing import Any

from sympy import Basic, Lambda, Tuple
from sympy.core.function import AppliedUndef

from symgibbs.errors import InvalidInput
from symgibbs.language.binding import Over, leaves
from symgibbs.language.measures import Kernel, KernelAt
from symgibbs.language.notation.algebra import AlgebraWriter, bracketed, has_superscript
from symgibbs.language.notation.names import Name, groups

DOT = Name(r"\cdot")
_SLOT = re.compile(r"\$\{?(\w+)")


def outermost(latex: str) -> list[str]:
    """The tokens of a formula that stand in no braces or brackets."""
    items, depth = [], 0
    for item in groups(re.sub(r"\\left(?![a-z])\\?.", "(", re.sub(r"\\right(?![a-z])\\?.", ")", latex))):
        depth -= item in ")]"
        items += [item] * (depth == 0)
        depth += item in "(["
    return items


class TemplateWriter(AlgebraWriter):
    def templated(self, node: Any, template: str) -> str:
        """Fill a template from the outermost binder inwards, so that each argument is written in its own scope."""
        slots = set(_SLOT.findall(template))
        if unknown := slots - set(node.named_arguments):
            raise InvalidInput(
                f"the notation of {type(node).__name__} uses ${min(unknown)}, which is not an argument; "
                f"use {', '.join('$' + name for name in node.named_arguments)}"
            )
        values: dict[str, str] = {}
        hidden: list[Basic] = []
        with ExitStack() as scopes:
            for position, (name, argument) in reversed(list(enumerate(node.named_arguments.items()))):
                if position >= len(node.args):
                    continue
                variable = node.bound_at(position) if hasattr(node, "bound_at") else None
                slot = f"{name}_measure" if isinstance(argument, Over) else name
                if variable is not argument and {slot, name} & slots:
                    shown = argument.measure if isinstance(argument, Over) else argument
                    values[name] = values[slot] = self.slot(node, shown, hidden, template, slot)
                if variable is not None and (name if variable is argument else f"{name}_variable") in slots:
                    scopes.enter_context(self.binding(variable))
                    values[name if variable is argument else f"{name}_variable"] = self._print(variable)
                elif variable is not None:
                    hidden.append(variable)
        latex = Template(re.sub(r"(\\[A-Za-z]+)\$", r"\1 $", template)).safe_substitute(values)
        return bracketed(latex) if {"+", "-"} & set(outermost(latex)) else latex

    def slot(self, node: Any, argument: Basic, hidden: Sequence[Basic], template: str, slot: str) -> str:
        """An argument, in brackets unless the template sets it apart."""
        found = re.search(rf"\$(\{{{slot}\}}|{slot}\b)", template)
        before, after = (template[: found.start()].rstrip(), template[found.end() :].lstrip()) if found else ("", "")
        in_script = before.count("{") > before.count("}") and bool(re.search(r"[_^]\{[^{}]*$", before))
        latex = self.function_of(argument, hidden, self.script if in_script else self._print)
        opens = re.search(r"([(\[{,;|]|\\,|\\mid|\\sim|\\mapsto)$", before)
        closes = re.match(r"[)\],;|]|\}(?![_^])|\\(right|middle|mid|,|\||sim|mapsto)", after)
        if opens and closes:
            return latex
        raised = re.match(r"\}?\^", after) and (has_superscript(latex) or r"\frac" in latex)
        return bracketed(latex) if raised or is_compound(latex) else latex

    def function_of(self, body: Basic, variables: Sequence[Basic], write: Callable[[Basic], str] | None = None) -> str:
        """`body` as a function of bound variables, outermost first."""
        write = write or self._print
        symbols = [symbol for variable in variables for symbol in leaves(variable)]
        if isinstance(body, Lambda):
            return bracketed(write(body))
        if body.free_symbols.isdisjoint(symbols):
            return write(body)
        places = self.places(body)
        own = [place for place in places if place in symbols]
        if not _tells_apart(own, symbols) or any(p.free_symbols & {*symbols} for p in places if p not in symbols):
            return self.as_map(body, symbols)
        if isinstance(body, AppliedUndef) and own == places:
            return str(self.name(body.func))
        with self.binding(Tuple(*symbols), DOT):
            return write(body)

    def as_map(self, body: Basic, symbols: list[Basic]) -> str:
        variable = symbols[0] if len(symbols) == 1 else Tuple(*symbols)
        with self.binding(variable):
            return bracketed(rf"{self._print(variable)} \mapsto {self._print(body)}")

    def places(self, body: Basic) -> list[Basic]:
        """The arguments of a term that is written as a name with arguments."""
        if isinstance(body, KernelAt) and isinstance(body.kernel, Kernel):
            return leaves(body.point)
        return list(body.args) if isinstance(body, AppliedUndef) else []


def _tells_apart(places: list[Basic], variables: list[Basic]) -> bool:
    """Whether a reader knows which variable goes in which empty place: by their order, or by their spaces."""
    spaces = {getattr(variable, "space", None) for variable in variables} - {None}
    return places == variables or (0 < len(places) == len(set(places)) and len(spaces) == len(variables))


def is_compound(latex: str) -> bool:
    """Operators and products are written with spaces, and names without."""
    return not {" ", "+", "-", r"\,", r"\int", r"\sum"}.isdisjoint(outermost(latex))
