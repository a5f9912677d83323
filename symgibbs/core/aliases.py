"""Hypotheses that define a measure, a kernel or a function are used by substitution."""

from typing import Any

from sympy import Basic, Eq, Lambda
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import leaves, substitute
from symgibbs.language.measures import Kernel, KernelAt, Measure
from symgibbs.language.spaces import Point, space_of


def without_aliases(statement: Any) -> Any:
    """The statement with its value in place of each measure, kernel or function that a hypothesis defines."""
    for hypothesis in statement.given:
        if not isinstance(hypothesis, Eq) or getattr(statement, "variable", None) in hypothesis.free_symbols:
            continue  # an equation that holds the variable of an optimum is a constraint
        for name, value in (hypothesis.args, hypothesis.args[::-1]):
            if (rule := _definition(name, value, statement)) is not None:
                others = [other for other in statement.given if other != hypothesis]
                return without_aliases(substitute(statement.but(given=others), rule))
    return statement


def _definition(name: Any, value: Basic, statement: Any) -> dict[Any, Basic] | None:
    if isinstance(name, Measure):
        key, points = name, []
    elif isinstance(name, KernelAt) and isinstance(name.kernel, Kernel):
        key, points = name.kernel, leaves(name.point)
    elif isinstance(name, AppliedUndef):
        key, points = name.func, list(name.args)
        if len({tuple(map(space_of, applied.args)) for applied in statement.atoms(key)}) > 1:
            return None
    else:
        return None
    generic = len({point for point in points if isinstance(point, Point)}) == len(points)
    closed = all(symbol in points for symbol in value.free_symbols if isinstance(symbol, Point))
    if not generic or not closed or value.has(key):
        return None
    return {key: Lambda(tuple(points), value) if points else value}
