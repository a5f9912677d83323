"""Bound variables, written once: what is free, substitution without capture, and canonical names.

A binder among a node's arguments binds its variable in all the arguments before it, as in sympy's `Integral`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

from sympy import Basic, Derivative, Dummy, Integral, Lambda, Product, S, Subs, Sum, Symbol, Tuple, preorder_traversal
from sympy.core.function import AppliedUndef

from symgibbs.errors import InvalidInput
from symgibbs.language.printable import Printable, term
from symgibbs.language.spaces import Point, SpaceExpr, fit

type Builder = Callable[[Basic, list[Basic]], Basic]


class Over(Printable, Basic):
    """A binder `(variable, measure)`. The variable is a symbol or a tuple of them."""

    def __new__(cls, variable: Any, measure: Any) -> Over:
        if not getattr(measure, "is_measure", False):
            remedy = f"; apply the kernel to a point, as in {measure}(x)" if callable(measure) else ""
            raise InvalidInput(f"({variable}, {measure}) must be a pair (variable, measure){remedy}")
        return Basic.__new__(cls, as_variable(fit(variable, measure.space, measure)), measure)

    @property
    def variable(self) -> Basic:
        return self.args[0]

    @property
    def measure(self) -> Any:
        return self.args[1]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.args)


def as_binder(pair: Any) -> Over:
    if isinstance(pair, Over):
        return pair
    if not isinstance(pair, tuple | list | Tuple) or len(pair) != 2:
        raise InvalidInput(f"expected a pair (variable, measure), such as (y, P), but got {pair}")
    return Over(*pair)


def as_variable(variable: Any) -> Basic:
    variable = term(variable)
    symbols = leaves(variable)
    if not all(isinstance(symbol, Symbol) for symbol in symbols) or len(set(symbols)) < len(symbols):
        raise InvalidInput(f"{variable} cannot be bound; use a point, a Symbol, or a tuple of distinct ones")
    return variable


def leaves(variable: Basic) -> list[Basic]:
    return [leaf for part in variable for leaf in leaves(part)] if isinstance(variable, Tuple) else [variable]


class Node(Printable):
    """A node of ours whose arguments may bind variables. `subs` and `xreplace` never capture in it."""

    args: tuple[Any, ...]

    def bound_at(self, position: int) -> Basic | None:
        """The variable that the argument at `position` binds, if any."""
        argument = self.args[position]
        return argument.variable if isinstance(argument, Over) else None

    @cached_property
    def free(self) -> frozenset[Basic]:
        symbols: set[Basic] = set()
        for position, argument in enumerate(self.args):
            variable = self.bound_at(position)
            if variable is None:
                symbols |= argument.free_symbols
            else:
                symbols.difference_update(leaves(variable))
                symbols |= argument.measure.free if isinstance(argument, Over) else set()
        return frozenset(symbols)

    @property
    def free_symbols(self) -> set[Basic]:
        return set(self.free)

    def _eval_subs(self, old: Any, new: Any) -> Basic:
        # subs(simultaneous=True) passes through placeholders that are neither points nor measures.
        placeholder = isinstance(new, Basic) and any(d.name == "subs_m" for d in new.atoms(Dummy))
        return _substitute(self, {old: new}, _build_unchecked if placeholder else _build)

    def _xreplace(self, rule: Mapping[Any, Any]) -> tuple[Basic, bool]:
        if not isinstance(rule, Mapping):  # sympy's Transform, which answers only `in` and `[]`
            rule = {part: rule[part] for part in preorder_traversal(self) if part in rule}
        replaced = substitute(self, rule)
        return replaced, replaced is not self


def fresh(symbol: Symbol, taken: Iterable[Basic]) -> Symbol:
    """`symbol`, primed until no symbol in `taken` has its name."""
    names = {getattr(other, "name", None) for other in taken}
    name = symbol.name
    while name in names:
        name += "'"
    return symbol if name == symbol.name else renamed(symbol, name)


def renamed(symbol: Symbol, name: str) -> Symbol:
    return Point(name, symbol.space) if isinstance(symbol, Point) else Symbol(name, **symbol.assumptions0)


def fresh_point(space: SpaceExpr, *beside: Basic) -> Point:
    """A point of `space`, named after it, that is not free in any of `beside`."""
    name = getattr(space, "name", "z")[0].lower()
    letter = name if name.isalpha() and name in "uvwxyz" else "u"
    return fresh(Point(letter, space), {symbol for other in beside for symbol in other.free_symbols})


def substitute(expression: Any, replacements: Mapping[Any, Any]) -> Any:
    """Replace symbols, measures, kernels, functions or whole terms at once, renaming bound variables as needed.

    A function or a kernel is replaced by a `Lambda`, or by another function or kernel.
    """
    rule = {old: new if callable(new) else term(new) for old, new in replacements.items()}
    return _substitute(term(expression), rule, _build)


def _build(node: Basic, arguments: list[Basic]) -> Basic:
    if node.is_Mul and len(arguments) == 2 and S.One in arguments:  # a placeholder of subs may become a measure
        return arguments[1 - arguments.index(S.One)]
    return node.func(*arguments)


def _build_unchecked(node: Basic, arguments: list[Basic]) -> Basic:
    return Basic.__new__(type(node), *arguments) if isinstance(node, Printable) else node.func(*arguments)


def apply(function: Any, *arguments: Basic) -> Basic:
    """Call a function; a `Lambda` is applied without capture."""
    if not isinstance(function, Lambda):
        return function(*arguments)
    variables, values = leaves(function.signature), leaves(Tuple(*arguments))
    if len(function.signature) == len(arguments) == len(variables):
        values = list(arguments)
    if len(variables) != len(values):
        raise InvalidInput(f"{function} takes {len(variables)} arguments, but is applied to {arguments}")
    return substitute(function.expr, dict(zip(variables, values, strict=True)))


def _free(value: Any) -> set[Basic]:
    return value.free_symbols if isinstance(value, Basic) else set()


def _substitute(node: Any, rule: Mapping[Any, Any], build: Builder) -> Basic:
    if node in rule:
        return rule[node]
    if isinstance(node, Point):
        space = _substitute(node.space, rule, build) if len(node.space.args) > 1 else node.space
        return node if space is node.space else Point(node.name, space)
    if not node.args or not rule:
        return node
    if isinstance(node, Derivative):
        return _substitute_derivative(node, rule, build)

    def enter(symbol: Symbol, scope: list[Basic], outer: Mapping[Any, Any]) -> tuple[Symbol, Mapping[Any, Any]]:
        inner = {old: new for old, new in outer.items() if symbol not in _free(old)}
        new = _substitute(symbol, inner, build)
        if any(symbol in _free(value) or new in _free(value) for value in inner.values()):
            present = set().union(*(part.free_symbols for part in scope))
            arriving = set().union(*(_free(value) for old, value in inner.items() if _free(old) <= present))
            if symbol in arriving or new in arriving:
                new = fresh(new, present | arriving | set().union(*(part.atoms(Symbol) for part in node.args)))
        return new, inner if new is symbol else {**inner, symbol: new}

    arguments = _map_scoped(node, rule, enter, lambda part, inner: _substitute(part, inner, build), build)
    if isinstance(node, AppliedUndef) and node.func in rule:
        return apply(rule[node.func], *arguments)
    return node if all(new is old for new, old in zip(arguments, node.args, strict=True)) else build(node, arguments)


def _substitute_derivative(node: Derivative, rule: Mapping[Any, Any], build: Builder) -> Basic:
    """A derivative is taken first, and read at the variable's new value afterwards."""
    variables = list(dict.fromkeys(variable for variable, _ in node.variable_count))
    arriving = set().union(*(_free(new) for old, new in rule.items() if old not in variables))
    if not any(variable in rule or variable in arriving for variable in variables):
        body = _substitute(node.expr, rule, build)
        return node if body is node.expr else Derivative(body, *node.variable_count)
    taken = node.free_symbols.union(*map(_free, rule.values()))
    names = {variable: fresh(variable, taken) for variable in variables}
    body = _substitute(node.expr, {**rule, **names}, build)
    derivative = Derivative(body, *((names[variable], order) for variable, order in node.variable_count))
    return Subs(derivative, list(names.values()), [rule.get(variable, variable) for variable in variables])


def _map_scoped(
    node: Any, state: Any, enter: Callable[..., Any], visit: Callable[..., Any], build: Builder
) -> list[Any]:
    """Visit the arguments from the outermost binder inwards. `enter` renames a bound symbol and updates the state."""

    def bind(variable: Basic, scope: list[Basic]) -> Basic:
        nonlocal state
        if isinstance(variable, Tuple):
            parts = [bind(part, scope) for part in variable]
            return variable if all(new is old for new, old in zip(parts, variable, strict=True)) else Tuple(*parts)
        new, state = enter(variable, scope, state)
        return new

    arguments = list(node.args)
    if isinstance(node, Lambda):
        return [bind(node.signature, [node.expr]), visit(node.expr, state)]
    if isinstance(node, Subs):
        point = visit(node.point, state)
        variables = bind(node.variables, [node.expr])
        return [visit(node.expr, state), variables, point]
    for position in reversed(range(len(arguments))):
        argument, scope = arguments[position], arguments[:position]
        if isinstance(node, Sum | Product | Integral) and position > 0 and len(argument) == 3:
            ends = [visit(end, state) for end in argument[1:]]
            limits = Tuple(bind(argument[0], scope), *ends)
            arguments[position] = argument if limits == argument else limits
        elif isinstance(node, Node) and isinstance(argument, Over):
            measure = visit(argument.measure, state)
            variable = bind(argument.variable, scope)
            if measure is not argument.measure or variable is not argument.variable:
                arguments[position] = build(argument, [variable, measure])
        elif isinstance(node, Node) and node.bound_at(position) is not None:
            arguments[position] = bind(argument, scope)
        else:
            arguments[position] = visit(argument, state)
    return arguments


def with_distinct_binders(node: Node) -> list[Any]:
    """The node's arguments, with its own bound variables apart from each other and from what is free in it."""
    taken = set(node.free)

    def enter(symbol: Symbol, scope: list[Basic], rule: dict[Any, Any]) -> tuple[Symbol, dict[Any, Any]]:
        new = symbol
        if symbol in taken:
            new = fresh(symbol, taken.union(*(part.atoms(Symbol) for part in node.args)))
        taken.add(new)
        return new, rule if new is symbol else {**rule, symbol: new}

    return _map_scoped(node, {}, enter, lambda part, rule: _substitute(part, rule, _build), _build)


@lru_cache(maxsize=4096)
def canonical(expression: Basic) -> Basic:
    """The term with each bound variable named after its depth, so that `==` ignores bound names."""
    free_names = {getattr(symbol, "name", None) for symbol in expression.free_symbols}
    prefix = next(p for p in ("_" * k for k in count(1)) if not any(str(name).startswith(p) for name in free_names))

    def enter(symbol: Symbol, scope: list[Basic], state: tuple[dict[Any, Any], int]) -> Any:
        names, depth = state
        new = renamed(symbol, f"{prefix}{depth}")
        return new, ({**names, symbol: new}, depth + 1)

    def visit(node: Basic, state: tuple[dict[Any, Any], int]) -> Basic:
        if not node.args:
            return state[0].get(node, node)
        arguments = _map_scoped(node, state, enter, visit, _build)
        return node if arguments == list(node.args) else _build(node, arguments)

    return visit(expression, ({}, 0))
