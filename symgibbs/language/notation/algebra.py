"""LaTeX for sympy's own nodes, as a paper writes them, and the names of what is free and bound in a formula."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sympy import Add, Basic, Derivative, Expr, Mul, Rational, S, Subs, Sum, Symbol, Tuple, exp
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE, precedence

from symgibbs.language.binding import leaves
from symgibbs.language.integrals import Expect
from symgibbs.language.notation.names import Name, groups, math_name, parse_name
from symgibbs.language.references import Indices
from symgibbs.language.terms import Quantity

_LONGEST_NUMERATOR, _LONGEST_DENOMINATOR = 80, 200  # in characters of LaTeX


def bracketed(latex: str) -> str:
    tall = any(sign in latex for sign in (r"\frac", r"\int", r"\sum", r"\left", "^{("))
    return rf"\left({latex}\right)" if tall else f"({latex})"


class AlgebraWriter(LatexPrinter):
    """`notation` maps objects, or their names, to LaTeX. `order` lists terms as their author wrote them."""

    def __init__(self, notation: Mapping[Any, str] | None = None, order: Iterable[Basic] = ()) -> None:
        super().__init__()
        self.notation = dict(notation or {})
        self.written = {term: place for place, term in enumerate(order)}
        self.names: dict[Any, Name] = {}
        self.scope: dict[Basic, Name] = {}
        self.bound: frozenset[Basic] = frozenset()

    def write(self, term: Basic) -> str:
        """A formula of its own. A point that is free in one formula may be bound in the next."""
        with self.keeping_free(term, afresh=True):
            return self._print(term)

    @contextmanager
    def keeping_free(self, *terms: Basic, afresh: bool = False) -> Iterator[None]:
        """Inside, no bound variable takes the name of a symbol that is free in `terms`. `afresh` starts a formula."""
        outer, self.scope = self.scope, {} if afresh else self.scope
        free = {symbol for term in terms for symbol in term.free_symbols if isinstance(symbol, Symbol)}
        self.scope = {**{symbol: self.name(symbol) for symbol in sorted(free, key=_creation_key)}, **self.scope}
        try:
            yield
        finally:
            self.scope = outer

    @contextmanager
    def binding(self, variable: Basic, shown_as: Name | None = None) -> Iterator[None]:
        """Inside, the variable has a name that nothing else in scope has."""
        outer, self.scope = (self.scope, self.bound), dict(self.scope)
        self.bound = self.bound.union(leaves(variable))
        for symbol in leaves(variable):
            name = shown_as or self._wanted_name(symbol)
            taken = {*self.scope.values(), *(n for owner, n in self.names.items() if not isinstance(owner, Symbol))}
            while not shown_as and name in taken:
                name = name.primed()
            if symbol in self.scope and not shown_as:  # hidden, but a reader still has its name in mind
                self.scope[Tuple(symbol, len(self.scope))] = self.scope[symbol]
            self.scope[symbol] = name
        try:
            yield
        finally:
            self.scope, self.bound = outer

    def name(self, owner: Any) -> Name:
        """The name of a symbol, function, measure or space. The second owner of a name is primed."""
        if owner in self.scope:
            return self.scope[owner]
        if owner not in self.names:
            name = self._wanted_name(owner)
            while name in self.names.values() or name in self.scope.values():
                name = name.primed()
            self.names[owner] = name
        return self.names[owner]

    def _wanted_name(self, owner: Any) -> Name:
        stem = owner.name.rstrip("'")
        chosen = self.notation.get(owner) or self.notation.get(stem)
        return parse_name(chosen + owner.name[len(stem) :]) if chosen else math_name(owner.name)

    def listed(self, items: Iterable[Basic]) -> str:
        return ", ".join(map(self._print, items))

    def arguments(self, point: Basic) -> str:
        return bracketed(self.listed(leaves(point)) if isinstance(point, Tuple) else self._print(point))

    def _print_Symbol(self, symbol: Symbol, style: str = "plain") -> str:
        return str(self.name(symbol))

    _print_Dummy = _print_Symbol

    def _print_Tuple(self, items: Tuple) -> str:
        return bracketed(self.listed(items))

    def _print_AppliedUndef(self, call: AppliedUndef) -> str:
        return f"{self.name(call.func)}{bracketed(self.listed(call.args))}"

    def _print_Lambda(self, function: Any) -> str:
        with self.binding(function.signature):
            variable = function.signature[0] if len(function.signature) == 1 else function.signature
            return rf"{self._print(variable)} \mapsto {self._print(function.expr)}"

    def _print_exp(self, node: Expr, exp: None = None) -> str:
        return rf"\exp{bracketed(self._print(node.args[0]))}"

    def _print_log(self, node: Expr, exp: None = None) -> str:
        return rf"\log{bracketed(self._print(node.args[0]))}"

    def _print_Abs(self, node: Expr, exp: None = None) -> str:
        return rf"\left|{self._print(node.args[0])}\right|"

    def _print_Add(self, node: Add, order: None = None) -> str:
        terms = sorted(node.as_ordered_terms(), key=self._place)
        first = next((term for term in terms if not _is_negated(term)), terms[0])
        if _is_negated(terms[0]):
            terms.insert(0, terms.pop(terms.index(first)))
        text = self._factor(terms[0]) if terms[0].is_Add else self._print(terms[0])
        for term in terms[1:]:
            size = _negated(term) if _is_negated(term) else term
            text += f" {'-' if _is_negated(term) else '+'} {self._factor(size) if size.is_Add else self._print(size)}"
        return text

    def _place(self, term: Expr) -> int:
        """When the term was complete. Terms that the author did not just write keep sympy's order, and come first."""
        if term in self.written or isinstance(term, Quantity):
            return self.written.get(term, -1)
        return max((self._place(part) for part in term.args), default=-1)

    def _print_Mul(self, node: Expr) -> str:
        if _is_negated(node):
            size = _negated(node)
            return f"-{self._factor(size) if size.is_Add else self._print(size)}"
        above, below = _above_and_below(node)
        if not below:
            return self._product(above)
        denominator = self._print(below[0]) if len(below) == 1 else self._product(below)
        if any(map(_is_large, below)) and len(denominator) > _LONGEST_DENOMINATOR:  # a fraction cannot be broken
            return rf"{self._product(above)} \, " * bool(above) + f"{bracketed(denominator)}^{{-1}}"
        if any(map(_is_large, below)):
            return rf"\frac{{{self._print(above[0]) if len(above) == 1 else self._product(above)}}}{{{denominator}}}"
        small = [factor for factor in above if not _is_large(factor)]
        numerator = self._print(small[0]) if len(small) == 1 else self._product(small)
        if len(numerator) > _LONGEST_NUMERATOR:
            small, numerator = [], "1"
        rest = [factor for factor in above if factor not in small]
        return rf"\frac{{{numerator}}}{{{denominator}}}" + (f" {self._product(rest)}" if rest else "")

    def _product(self, factors: list[Expr]) -> str:
        factors = sorted(factors, key=lambda factor: (_bulk(factor), self._place(factor)))
        texts = [self._factor(factor, last=k == len(factors) - 1) for k, factor in enumerate(factors)]
        text = texts[0] if texts else "1"
        for previous, factor, following in zip(factors, factors[1:], texts[1:], strict=False):
            if following[0].isdigit() or (previous.is_Number and factor.is_Number):
                text += r" \cdot"
            elif not previous.is_Number:
                text += r" \,"
            text += f" {following}"
        return text

    def _factor(self, node: Expr, last: bool = True) -> str:
        loose = node.is_Add or _is_negated(node) or (is_open_ended(node) and not last)
        return bracketed(self._print(node)) if loose else self._print(node)

    def _print_Pow(self, node: Expr) -> str:
        base, power = node.args
        if power.is_Rational and power < 0:
            return self._print_Mul(node)
        if power is S.Half:
            return rf"\sqrt{{{self._print(base)}}}"
        text = self._print(base)
        closed = precedence(base) > PRECEDENCE["Pow"] and not is_open_ended(base) and not base.is_Function
        if not (
            closed
            or isinstance(base, AppliedUndef)
            or re.fullmatch(r"\w(_\{\w+\})?\(\w\)", text)
            or text.endswith(r"\right|")
        ) or has_superscript(text):
            text = bracketed(text)
        return f"{text}^{{{self.script(power)}}}"

    def script(self, node: Basic) -> str:
        """A term that is set small, where a slash reads better than a fraction."""
        above, below = _above_and_below(-node if _is_negated(node) else node) if isinstance(node, Expr) else ([], [])
        if len(below) != 1 or not below[0].is_Atom or any(map(_is_large, above)):
            return self._print(node)
        return f"{'-' * _is_negated(node)}{self._product(above)}/{self._print(below[0])}"

    def _print_Rational(self, number: Rational) -> str:
        size = str(abs(number.p)) if number.q == 1 else rf"\frac{{{abs(number.p)}}}{{{number.q}}}"
        return "-" * (number.p < 0) + size

    def _print_Sum(self, node: Sum) -> str:
        *inner, (index, first, last) = node.limits
        return self.summation(index, first, last, Sum(node.function, *inner) if inner else node.function)

    def summation(self, index: Symbol, first: Expr, last: Expr, body: Expr) -> str:
        ends = self._print(first), self._print(last)
        with self.binding(index):
            return rf"\sum_{{{self._print(index)}={ends[0]}}}^{{{ends[1]}}} {self._factor(body)}"

    def _print_Derivative(self, node: Derivative) -> str:
        operators = []
        for variable, count in reversed(node.variable_count):
            order = "" if count == 1 else f"^{{{self._print(count)}}}"
            name = self._print(variable)
            name = f"{{{name}}}" if order and has_superscript(name) else name
            operators.append(rf"\frac{{\mathrm{{d}}{order}}}{{\mathrm{{d}}{name}{order}}}")
        body = self._print(node.expr)
        return " ".join([*operators, bracketed(body) if node.expr.is_Add or node.expr.is_Mul else body])

    def _print_Piecewise(self, node: Any) -> str:
        *cases, (value, condition) = node.args
        texts = [rf"{self._print(value)} \text{{ if }} {self._print(condition)}" for value, condition in cases]
        last = r" \text{ otherwise}" if condition is S.true else rf" \text{{ if }} {self._print(condition)}"
        return rf"\left[{'; '.join([*texts, self._print(value) + last])}\right]"

    def _print_Subs(self, node: Subs) -> str:
        values = [self._print(value) for value in node.point]
        with self.binding(node.variables):
            at = ", ".join(f"{self._print(v)} = {value}" for v, value in zip(node.variables, values, strict=True))
            return rf"\left.{self._print(node.expr)}\right|_{{{at}}}"


def is_open_ended(node: Basic) -> bool:
    """Whether it would swallow whatever is written after it, as a sum does."""
    is_sum = isinstance(node, Expect) and isinstance(node.binders[-1].measure, Indices)
    return is_sum or isinstance(node, Sum | Derivative | Subs)


def has_superscript(latex: str) -> bool:
    """Whether another superscript would collide with one that the last symbol has."""
    items = groups(latex)
    items = items[:-2] if items[-2:-1] == ["_"] else items
    return items[-2:-1] == ["^"] or items[-1:] == ["'"]


def _creation_key(symbol: Symbol) -> tuple[str, str]:
    return symbol.name, repr((getattr(symbol, "space", None), sorted(symbol.assumptions0.items())))


def _is_negated(term: Basic) -> bool:
    coefficient = term.args[0] if term.is_Mul else term
    return bool(coefficient.is_Number and coefficient.is_extended_negative)


def _negated(term: Expr) -> Expr:
    """−term, without multiplying out a bracket."""
    if not term.is_Mul:
        return -term
    factors = [factor for factor in (-term.args[0], *term.args[1:]) if factor is not S.One]
    return Mul(*factors, evaluate=False)


def _above_and_below(node: Expr) -> tuple[list[Expr], list[Expr]]:
    above, below = [], []
    for factor in Mul.make_args(node):
        if factor.is_Rational:
            above += [S(factor.p)] * (factor.p != 1)
            below += [S(factor.q)] * (factor.q != 1)
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            below.append(factor.base if factor.exp == -1 else factor.func(factor.base, -factor.exp, evaluate=False))
        else:
            above.append(factor)
    return above, below


def _is_large(factor: Expr) -> bool:
    return factor.has(Quantity, Sum, AppliedUndef, exp)


def _bulk(factor: Expr) -> int:
    """Numbers come first in a product, then scalars, functions, densities and integrals."""
    kinds = [factor.is_Number, factor.is_Symbol, not _is_large(factor), isinstance(factor, AppliedUndef)]
    kinds += [
        not factor.has(Quantity, Sum),
        not factor.is_Add and not isinstance(factor, Expect | Sum | Derivative | Subs),
    ]
    return [*map(bool, kinds), not is_open_ended(factor), True].index(True)
