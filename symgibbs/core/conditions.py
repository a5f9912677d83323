"""Whether a condition follows from the hypotheses."""

import sympy
from sympy import Basic, Eq, Expr, Ge, Le, Ne, Or, S
from sympy.core.relational import Relational

from symgibbs.core import algebra, places, quotients, reading, signs, support
from symgibbs.core.atoms import Poly, minus, scaled
from symgibbs.core.scope import AlmostEverywhere, Scope
from symgibbs.language.moments import mass
from symgibbs.language.terms import AbsolutelyContinuous, MeasureExpr


def gap(relation: Relational) -> Expr:
    """The larger side minus the smaller."""
    return relation.rhs - relation.lhs if isinstance(relation, Le | sympy.Lt) else relation.lhs - relation.rhs


def difference(relation: Relational, scope: Scope) -> Poly:
    """The gap. The sides are read apart, since sympy would cancel a term that is infinite in both."""
    value = minus(reading.number(relation.lhs, scope), reading.number(relation.rhs, scope))
    return scaled(value, -1) if isinstance(relation, Le | sympy.Lt) else value


def holds(condition: Basic, scope: Scope) -> bool:
    if isinstance(condition, AbsolutelyContinuous):
        return quotients.is_dominated(condition, scope)
    if isinstance(condition, AlmostEverywhere):
        relation, *binders = condition.args
        return all(holds(relation, inner) for inner in places.inside(binders, scope))
    if isinstance(condition, Or):
        return any(holds(part, scope) for part in sorted(condition.args, key=lambda c: not c.is_Relational))
    if not isinstance(condition, Relational):
        return condition is S.true
    value = difference(condition, scope)
    if isinstance(condition, Eq):
        return algebra.is_zero(value, scope.where)
    if isinstance(condition, Ne):
        return support.nonzero_term(algebra.factor(value, scope.where), scope.where)
    return (signs.is_nonnegative if isinstance(condition, Ge | Le) else signs.is_positive)(value, scope.where)


def require(condition: Basic, scope: Scope) -> None:
    if not holds(condition, scope):
        scope.need(condition)


def may_jump(function: Basic) -> bool:
    """Otherwise what holds for positive arguments holds at 0 too, if the function is defined there."""
    return function.has(sympy.sign, sympy.floor, sympy.ceiling)


def unit_mass(measure: MeasureExpr) -> Basic:
    return Eq(mass(measure), 1, evaluate=False)
