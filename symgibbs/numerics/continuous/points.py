"""Points: a formula, or a tuple of points. A coordinate is *diffuse* if its law, given the rest, has no atoms."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from sympy import Basic, Tuple

from symgibbs.errors import InvalidInput
from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.continuous.calculus import SWITCHES, choose, inner_atoms
from symgibbs.numerics.continuous.exact import Spike
from symgibbs.numerics.continuous.formulas import ONE, ZERO, Formula, Variable, if_zero, is_almost_never_zero, product
from symgibbs.numerics.continuous.functions import is_whole

type Bindings = Mapping[Basic, Any]
"""The point that each bound symbol stands for."""
type Function = Callable[[Any], Formula]


def flat(point: Any) -> list[Any]:
    return [leaf for part in point for leaf in flat(part)] if isinstance(point, tuple) else [point]


def shaped(values: Iterator[Any], like: Any) -> Any:
    return tuple(shaped(values, part) for part in like) if isinstance(like, tuple) else next(values)


def bind(bindings: Bindings, variable: Basic, point: Any) -> Bindings:
    if not isinstance(variable, Tuple):
        return {**bindings, variable: point}
    if not isinstance(point, tuple) or len(point) != len(variable):
        raise InvalidInput(f"the variable {variable} does not fit the points of its measure")
    for part, coordinate in zip(variable, point, strict=True):
        bindings = bind(bindings, part, coordinate)
    return bindings


def variables(measure: Any, bindings: Bindings) -> frozenset[Variable]:
    points = (bindings[symbol] for symbol in measure.free if symbol in bindings)
    return frozenset().union(*(coordinate.free for point in points for coordinate in flat(point)))


def diffuseness(point: Any, used: frozenset[Variable]) -> list[bool]:
    """Which coordinates are diffuse, given the variables in `used` and the earlier coordinates."""
    available: set[Variable] = set()
    kinds: list[bool] = []
    for coordinate in flat(point):
        own = {variable for variable in coordinate.free - used if variable.is_diffuse}
        available |= own
        kinds.append(bool(own) and len(available) > sum(kinds))
    return kinds


def by_cases(point: Any, f: Function) -> Formula:
    """f(point), one case of the point at a time: max(x, 0) is diffuse in one of them and an atom in the other."""
    for coordinate in flat(point):
        for x in () if coordinate.is_settled else coordinate.free:
            for switch in (a for a in inner_atoms(coordinate, x) if a.kind in SWITCHES and a.free <= coordinate.free):
                branches = ([choose(c, x, switch, first) for c in flat(point)] for first in (True, False))
                if x in switch.args[0].free:
                    return switch.build(switch.args[0], *(by_cases(shaped(iter(b), point), f) for b in branches))
    return f(point)


def matches(point: Any, other: Any) -> Formula:
    return product(if_zero(a - b, ONE, ZERO) for a, b in zip(flat(point), flat(other), strict=True))


def point_mass(at: Any, point: Any, diffuse: Any, spike: Spike) -> Formula:
    coordinates = zip(flat(at), flat(point), flat(diffuse), strict=True)
    return product(spike(a - b) if is_diffuse else matches(a, b) for a, b, is_diffuse in coordinates)


def integrality(point: Formula) -> Formula:
    if is_whole(point):
        return ONE
    if not point.free and (point.rational is not None or not point.value().contains_integer()):
        return ZERO
    if is_almost_never_zero(point) and any(variable.is_diffuse for variable in point.free):
        return ZERO
    raise Unsupported("cannot tell whether a point of a counting measure is an integer")
