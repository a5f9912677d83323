"""Instances: the concrete measures, kernels, functions and numbers that stand for a statement's unknowns."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from sympy import Basic, Expr, Float, Lambda, Rational, Symbol, Tuple
from sympy.core.function import FunctionClass, UndefinedFunction

from symgibbs.errors import InvalidInput
from symgibbs.language import services
from symgibbs.language.binding import substitute
from symgibbs.language.concrete import Channel, Finite, Table, as_probability, decimal_ratio, indexed
from symgibbs.language.generators import DivergenceGenerator, as_generator
from symgibbs.language.measures import Kernel, KernelExpr, Measure, ProbabilityMeasure
from symgibbs.language.printable import term
from symgibbs.language.spaces import Point, SampleSpace, Space, SpaceExpr, common_space, fit
from symgibbs.language.terms import MeasureExpr, as_measure, as_number
from symgibbs.numerics.display import sides_as_text, value_as_text
from symgibbs.numerics.stand_ins import unknowns_in


class Instance(Mapping[Any, Basic]):
    """The values of a statement's unknowns. A counterexample also has the values `lhs` and `rhs` of the sides."""

    def __init__(self, values: Mapping[Any, Basic], lhs: Any = None, rhs: Any = None, reason: str = "") -> None:
        self._values, self.lhs, self.rhs, self.reason = dict(values), lhs, rhs, reason

    def __getitem__(self, unknown: Any) -> Basic:
        return self._values[unknown]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __bool__(self) -> bool:
        return True  # a statement with no unknowns has an empty counterexample

    def __repr__(self) -> str:
        lines = [line for unknown, value in self.items() for line in value_as_text(unknown, value)]
        if self.lhs is not None:
            lines += sides_as_text(self.lhs, self.rhs)
        return "\n".join([*lines, self.reason] if self.reason else lines)

    def _repr_markdown_(self) -> str:
        return services.counterexample_markdown(self)


def read_instance(instance: Any) -> dict[Any, Basic]:
    """The instance as sympy objects, in none of which another key remains."""
    if not isinstance(instance, Mapping):
        raise InvalidInput(f"an instance is a dict such as {{P: [0.5, 0.5], lam: 2}}, but got {instance!r}")
    values = {}
    for unknown, value in instance.items():
        try:
            values[unknown] = without_floats(_read(unknown, value))
        except InvalidInput as error:
            raise type(error)(f"in the instance, {unknown}: {error}") from None
    values = _resolved(values)
    for unknown, value in values.items():
        values[unknown] = _fitted(unknown, value, values)
    return values


def without_floats(node: Basic) -> Basic:
    """Each float as the decimal that it prints as, before sympy can round a result made from it.

    A table keeps its floats: it may yet have to be rescaled, and nothing is computed from them by sympy.
    """
    atoms = node.atoms(Float, Finite)
    exact = {atom: atom if isinstance(atom, Finite) else Rational(*decimal_ratio(atom)) for atom in atoms}
    return substitute(node, exact) if any(isinstance(atom, Float) for atom in atoms) else node


def _read(unknown: Any, value: Any) -> Basic:
    if isinstance(unknown, Measure):
        return value if isinstance(value, MeasureExpr) else Finite(value)
    if isinstance(unknown, Kernel):
        if isinstance(value, MeasureExpr):
            return _kernel_from_measure(unknown, value)
        if isinstance(value, Lambda):
            as_measure(value.expr)
        return value if isinstance(value, KernelExpr | Lambda) else Channel(_rows(value, unknown.source))
    if isinstance(unknown, UndefinedFunction):
        return _function(value)
    if isinstance(unknown, DivergenceGenerator):
        return as_generator(_function(value))
    if isinstance(unknown, Space):
        return term(list(range(value) if isinstance(value, int) else value))
    if isinstance(unknown, Point):
        return term(value)
    if isinstance(unknown, Symbol):
        return as_number(value)
    raise InvalidInput("a key must be one of the statement's own measures, kernels, functions, symbols or points")


def _kernel_from_measure(kernel: Kernel, measure: MeasureExpr) -> Lambda:
    """A measure with a free point of the source in it is a kernel, and one with none is a constant kernel."""
    points = [symbol for symbol in measure.free if isinstance(symbol, Point)]
    if len(points) > 1 or any(point.space != kernel.source for point in points):
        raise InvalidInput(f"say which point is the input, as in Lambda(x, {measure})")
    return Lambda(points[0] if points else Point("x", kernel.source), measure)


def _rows(table: Any, source: SpaceExpr) -> Any:
    """An array has one axis for each coordinate of a pair or a sample, before the output's."""
    if isinstance(source, Space) or isinstance(table, Mapping):
        return table
    rows: dict[Any, dict[Any, Any]] = {}
    cells = indexed(table, "a kernel")
    for index, mass in cells.items() if isinstance(cells, dict) else ():
        rows.setdefault(index[:-1], {})[index[-1]] = mass
    return rows or table


def _function(value: Any) -> Basic:
    if isinstance(value, Lambda | Table):
        return value
    if isinstance(value, FunctionClass) and not isinstance(value, UndefinedFunction):
        return Lambda(u := Symbol("u"), value(u))
    if callable(value) or (isinstance(value, Expr | int | float) and not getattr(value, "is_Matrix", False)):
        raise InvalidInput("give a function as a sympy Lambda, such as Lambda(y, y**2), or as a list or dict of values")
    return Table(value)


def _resolved(values: dict[Any, Basic]) -> dict[Any, Basic]:
    """Values may mention other keys, as in {P: Bernoulli(p), p: 0.3}."""
    for _ in range(len(values) + 1):
        pending = {key: values.keys() & unknowns_in(value) for key, value in values.items()}
        if not any(pending.values()):
            return values
        values = {key: substitute(value, {k: values[k] for k in pending[key]}) for key, value in values.items()}
    cycle = ", ".join(str(key) for key, needs in pending.items() if needs)
    raise InvalidInput(f"in the instance, the values of {cycle} depend on each other; give one of them outright")


def _fitted(unknown: Any, value: Basic, values: dict[Any, Basic]) -> Basic:
    """The value with its points nested as the unknown's space nests them, and of mass 1 if it must be."""

    def concrete(space: SpaceExpr) -> SpaceExpr:
        return substitute(space, {size: values[size] for size in space.free_symbols & values.keys()})

    def on(measure: Any, space: SpaceExpr) -> Any:
        if isinstance(measure, Finite) and not isinstance(space, Space):
            return Finite(measure.args[0], [point(key, space) for key in measure.args[1]])
        common_space(measure.space, space, where=f"the value of {unknown}")
        return measure

    def point(key: Basic, space: SpaceExpr) -> Basic:
        is_single = isinstance(space, SampleSpace) and space.size == 1 and not isinstance(key, Tuple)
        return fit(Tuple(key) if is_single else key, space, unknown)

    if isinstance(unknown, Measure):
        value = on(value, concrete(unknown.space))
        return as_probability(value, str(unknown)) if isinstance(unknown, ProbabilityMeasure) else value
    if isinstance(value, Channel):
        source, target = concrete(unknown.source), concrete(unknown.target)
        if not all(isinstance(space, Space) for space in (source, target, value.source, value.target)):
            return Channel({point(key, source): on(row, target) for key, row in value.rows.items()})
    return point(value, concrete(unknown.space)) if isinstance(unknown, Point) else value


def require_complete(values: dict[Any, Basic], subject: Basic) -> None:
    needed = unknowns_in(subject).union(*map(unknowns_in, values.values()))
    missing = sorted((u for u in needed if u not in values and not isinstance(u, Point)), key=str)
    if missing:
        spare = [str(key) for key in values if key not in needed and not isinstance(key, Space)]
        near = get_close_matches(str(missing[0]), spare, n=1, cutoff=0.9)
        hint = f"; its {near[0]} has the name but other assumptions or another space" if near else ""
        raise InvalidInput(f"there is no value for {', '.join(map(str, missing))}; give one in the instance{hint}")
