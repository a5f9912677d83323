"""Exact solutions of the equations among the hypotheses that no table of fractions meets, such as a Gibbs mean."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from sympy import Basic, Eq, Expr, Gt, Lambda, Lt, Symbol, Tuple, exp, log
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import leaves, substitute
from symgibbs.language.derived import Functional
from symgibbs.language.divergences import KL
from symgibbs.language.gibbs import Gibbs
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import Measure
from symgibbs.language.moments import mass
from symgibbs.language.spaces import Point
from symgibbs.language.terms import MeasureExpr
from symgibbs.numerics.claims import str_key
from symgibbs.numerics.stand_ins import HIDDEN, are_distinct_points, defined_by, unknowns_in


class Solution(NamedTuple):
    """Under the `conditions`, the equation holds once `unknown` is `value`."""

    unknown: Any
    value: Basic
    conditions: list[Basic]


def solutions(given: list[Basic], keep: set[Any]) -> Iterator[Solution]:
    """Each way to solve an equation that defines no unknown. Its conditions include the other hypotheses."""
    definitions, relations = defined_by(given, keep)
    for equation in relations:
        if isinstance(equation, Eq):
            others = [hypothesis for hypothesis in given if hypothesis != equation]
            sides = [substitute(side, definitions) for side in equation.args]
            solvers = [_for_a_potential] if isinstance(equation.lhs, MeasureExpr) else [_for_a_measure, _without_a_tilt]
            for unknown, value, conditions in (solution for solve in solvers for solution in solve(*sides)):
                yield Solution(unknown, value, [*conditions, *others])


def _for_a_measure(lhs: Any, rhs: Any) -> Iterator[Solution]:
    """An equation that is affine in a measure holds at one mixture of two that miss it on opposite sides."""
    if not isinstance(lhs, Expr) or any(isinstance(s, Point) for s in lhs.free_symbols | rhs.free_symbols):
        return
    gap = lhs - rhs
    for side, other in ((lhs, rhs), (rhs, lhs)):
        if isinstance(logarithm := side.definition if isinstance(side, Functional) else side, log):
            gap = logarithm.args[0] - exp(other)
    for unknown in sorted((s for s in gap.free_symbols if isinstance(s, Measure)), key=str_key):
        if _is_affine(gap, unknown):
            low, high = (type(unknown)(f"{unknown.name}{HIDDEN}{k}", unknown.space) for k in range(2))
            below, above = (substitute(gap, {unknown: end}) for end in (low, high))
            mixture = (above * low + (-below) * high) / (above - below)
            yield Solution(unknown, mixture, [Lt(below, 0, evaluate=False), Gt(above, 0, evaluate=False)])


def _is_affine(term: Any, measure: Measure) -> bool:
    if isinstance(term, Functional):
        return measure not in term.free or _is_affine(term.definition, measure)
    holders = [part for part in term.args if measure in part.free_symbols]
    if isinstance(term, Expect) and len(holders) == 1 and holders != [term.integrand]:
        return holders[0].measure == measure
    is_linear = term.is_Add or (len(holders) == 1 and (term.is_Mul or isinstance(term, Expect)))
    return not holders or (is_linear and all(_is_affine(part, measure) for part in holders))


def _without_a_tilt(lhs: Any, rhs: Any) -> Iterator[Solution]:
    """Where a Gibbs measure is the one that it is compared with, the equation may be one between fractions."""
    sides = Tuple(lhs, rhs)
    for comparison in sorted(sides.atoms(RN, KL), key=str):
        tilt, target = sorted(comparison.args[:2], key=lambda measure: not isinstance(measure, Gibbs))
        for unknown, value, conditions in islice(_for_a_potential(tilt, target), 1):
            yield Solution(unknown, value, [*conditions, Eq(*_in_place(sides, tilt, target), evaluate=False)])


def _in_place(term: Basic, old: Basic, new: Basic) -> Any:
    """Unlike substitution, it reaches under the binders of the points in `old`."""
    return term.replace(lambda part: part == old, lambda _: new)


def _for_a_potential(lhs: Any, rhs: Any) -> Iterator[Solution]:
    """A probability measure that is equivalent to the reference is the Gibbs measure of its own log-density."""
    for tilt, target in ((lhs, rhs), (rhs, lhs)):
        if not isinstance(tilt, Gibbs):
            continue
        potential, (point, reference), rate = tilt.args
        factor, call = potential.as_independent(AppliedUndef, as_Add=False)
        if not (isinstance(call, AppliedUndef) and are_distinct_points(call.args) and point not in target.free):
            continue
        level = Symbol(f"{call.name}{HIDDEN}level", real=True)  # changes no tilt, but may give the function its sign
        value = Lambda(call.args, level - log(RN(target, reference, point)) / (rate * factor))
        is_open = call.func in unknowns_in(value) or any(isinstance(symbol, Point) for symbol in value.free_symbols)
        if not is_open and factor.free_symbols.isdisjoint(leaves(point)):
            is_probability = Eq(mass(target), 1, evaluate=False)
            yield Solution(call.func, value, [target << reference, reference << target, is_probability])
