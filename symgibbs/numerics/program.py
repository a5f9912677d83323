"""Compile a term once into closures, to run it on many finite instances.

A derived notion is compiled from its definition. Each integral and measure is computed once in a run for each value of
the bound variables that are free in it, so a chain of kernels costs the sum of its links and not their product.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from sympy import Basic, Derivative, Lambda, Product, Sum, Symbol, Tuple

from symgibbs.errors import Undefined
from symgibbs.language.binding import Node, leaves
from symgibbs.language.derived import Derived
from symgibbs.language.laws import NamedLaw
from symgibbs.language.spaces import REALS, Coordinate, Point, SampleSpace, Space, SpaceExpr, space_of
from symgibbs.numerics import condition_rules, generator_rules, measure_rules, number_rules
from symgibbs.numerics.arithmetic import EXACT, NotFinite, Number, Unsupported
from symgibbs.numerics.points import Key, as_key, flattened
from symgibbs.numerics.runs import Binder, Code, Model, Run, memoised

__all__ = ["NotFinite", "Program", "Run", "Scope", "finite_value"]

_RULES = number_rules.RULES | measure_rules.RULES | condition_rules.RULES | generator_rules.RULES


class Program:
    """Terms compiled together. `definitions` maps unknowns to terms; a model gives values to the others."""

    def __init__(self, definitions: Mapping[Any, Any] | None = None) -> None:
        self.definitions = definitions or {}
        self.slots: dict[Basic, int] = {}
        self.size = 0  # the number of terms compiled
        self.enumerated: set[Space] = set()
        """The spaces whose every point is visited."""
        self.sizes: set[Basic] = set()
        self.smooth: set[Basic] = set()
        """The generators that must be strictly convex and differentiable."""
        self.argument_spaces: dict[Any, dict[int, SpaceExpr]] = {}
        """For each function, the abstract space of each argument that shows one."""
        self.has_real_points = False
        """Whether a number stands for a point of an abstract space."""
        self.plain_points: set[Basic] = set()
        """The plain symbols that are bound to a measure on an abstract space."""
        self.has_numeric_points = False
        """Whether a point of an abstract space stands for a number."""
        self._scopes: dict[frozenset[Basic], Scope] = {}
        self.top = self.scope(frozenset())

    def scope(self, bound: frozenset[Basic]) -> Scope:
        if bound not in self._scopes:
            self._scopes[bound] = Scope(self, bound)
        return self._scopes[bound]


class Scope:
    """The compiler, at a place where the variables `bound` have values."""

    def __init__(self, program: Program, bound: frozenset[Basic]) -> None:
        self.program, self.bound = program, bound
        self._compiled: dict[Basic, Code] = {}

    def compile(self, node: Basic) -> Code:
        """Code for a number, a measure or a condition."""
        code = self._compiled.get(node)
        if code is None:
            code = self._compiled[node] = self._compile(node)
        return code

    def _compile(self, node: Any) -> Code:
        program = self.program
        program.size += 1
        if node in program.definitions and node not in self.bound:
            space: Any = getattr(node, "space", REALS)
            return memoised(program.top.on(program.definitions[node], space), [])
        rule = _rule(node.__class__)
        if not isinstance(node, Node | Sum | Product | Derivative):
            return rule(node, self)
        used = self.bound.intersection(node.free if isinstance(node, Node) else node.free_symbols)
        if used != self.bound:
            return program.scope(used).compile(node)
        return memoised(rule(node, self), [program.slots[variable] for variable in used])

    def on(self, node: Any, space: SpaceExpr) -> Code:
        """Code for a measure that is used on `space`, to which its points then belong."""
        code = self.compile(node)
        if getattr(node, "space", space) == space or not is_abstract(space):
            return code
        self.program.has_real_points = True

        def admitted(run: Run) -> Any:
            masses = code(run)
            run.model.admit(space, masses)
            return masses

        return admitted

    def bind(self, variable: Basic) -> tuple[Binder, Scope]:
        slots = self.program.slots

        def shape(part: Basic) -> Any:
            return tuple(map(shape, part)) if isinstance(part, Tuple) else slots.setdefault(part, len(slots))

        symbols = leaves(variable)
        binder = Binder(shape(variable), [slots[symbol] for symbol in symbols])
        return binder, self.program.scope(self.bound.union(symbols))

    def over(self, over: Any) -> tuple[Code, Binder, Scope]:
        """The measure of a binder, and the scope under it."""
        if not isinstance(over.variable, Point) and is_abstract(over.measure.space):
            self.program.plain_points.update(leaves(over.variable))
        return self.on(over.measure, space_of(over.variable) or REALS), *self.bind(over.variable)

    def point(self, node: Basic) -> Code:
        """Code for the key of a point."""
        if node in self.bound:
            slot = self.program.slots[node]
            return lambda run: run[slot]
        if isinstance(node, Symbol) and node in self.program.definitions:
            return self.program.top.point(self.program.definitions[node])
        if isinstance(node, Tuple):
            parts = [self.point(part) for part in node]
            return lambda run: tuple([part(run) for part in parts])
        if isinstance(node, Coordinate):
            whole, index = self.point(node.point), self.compile(node.index)
            return lambda run: _coordinate(whole(run), as_key(index(run)))
        number = self.compile(node)

        def key(run: Run) -> Key:
            value = number(run)
            if type(value) in EXACT:
                return as_key(value)
            run.has_inexact_points = True
            return as_key(value, self._origin(node, run))

        return key

    def _origin(self, node: Basic, run: Run) -> Any:
        """How an inexact point was computed from exact ones."""
        if node.args and type(node) in number_rules.POINTWISE:
            return (type(node), *(self.point(argument)(run) for argument in node.args))
        return (node, *(run[self.program.slots[v]] for v in self.bound if v in node.free_symbols))

    def function(self, function: Lambda) -> Callable[[Run, tuple[Key, ...]], Any]:
        """Code for a `Lambda`, which takes its arguments as they come or flattened."""
        binder, inner = self.bind(function.signature)
        flat_binder, _ = self.bind(Tuple(*leaves(function.signature)))
        body, arity = inner.compile(function.expr), len(function.signature)

        def call(run: Run, arguments: tuple[Key, ...]) -> Any:
            if len(arguments) == arity:
                return binder.at(run, body, arguments)
            if arity == 1:
                return binder.at(run, body, (arguments,))
            return flat_binder.at(run, body, flattened(arguments))

        return call

    def size(self, node: Basic) -> Code:
        """Code for the size of a sample."""
        self.program.sizes |= node.free_symbols - self.bound
        return self.compile(node)

    def every(self, space: SpaceExpr) -> Code:
        """`points`, for a value or a truth that depends on which points there are."""
        self.program.enumerated |= space.atoms(Space)
        return self.points(space)

    def points(self, space: SpaceExpr) -> Code:
        """Code for all the points of a space."""
        if isinstance(space, Space):
            return lambda run: list(run.model.points(space))
        if isinstance(space, SampleSpace):
            base, size = self.points(space.base), self.size(space.size)
            return lambda run: list(run.tuples([base(run)] * measure_rules.sample_size(size(run))))
        factors = [self.points(factor) for factor in space.factors]
        return lambda run: list(run.tuples([factor(run) for factor in factors]))


def is_abstract(space: SpaceExpr) -> bool:
    return space != REALS if isinstance(space, Space) else any(part != REALS for part in space.atoms(Space))


def _coordinate(point: Key, index: Key) -> Key:
    if type(point) is not tuple or type(index) is not int or not 1 <= index <= len(point):
        raise Unsupported(f"the point {point} has no coordinate {index}; they are numbered from 1")
    return point[index - 1]


@lru_cache(maxsize=1024)
def _rule(kind: type) -> Callable[[Any, Scope], Code]:
    if issubclass(kind, Derived):
        return _derived
    return next((_RULES[base] for base in kind.__mro__ if base in _RULES), _unknown)


def _derived(node: Derived, scope: Scope) -> Code:
    if isinstance(node, NamedLaw) and node.has_full_support:  # known without building its density, which is slow
        raise NotFinite(f"{type(node).__name__} has infinitely many points")
    requirements = [scope.compile(condition) for condition in node.requirements]
    definition = scope.compile(node.definition)

    def code(run: Run) -> Any:
        try:
            for requirement in requirements:
                if not requirement(run):
                    raise Undefined(node.requires.__doc__ or "its parameters are out of range")
            return definition(run)
        except Undefined as error:
            error.place = node  # type: ignore[attr-defined]  # printed only if a user is to read it
            raise

    return code


def _unknown(node: Basic, scope: Scope) -> Code:
    raise NotFinite(f"{type(node).__name__} cannot be evaluated on a finite instance")


def finite_value(expression: Basic) -> Number:
    """The value of a closed term at flint's current precision."""
    return Program().top.compile(expression)(Run(Model()))
