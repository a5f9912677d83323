"""An inequality holds at once where its larger side is +∞, so there a divergence may be taken to be finite."""

from collections.abc import Callable
from typing import Any

from sympy import Add, Expr, Mul, Or, S

from symgibbs.core import conditions, hypotheses, places, reading, signs
from symgibbs.core.scope import Scope
from symgibbs.language.binding import Over
from symgibbs.language.derived import Functional
from symgibbs.language.integrals import Expect, InfiniteUnless
from symgibbs.language.terms import AbsolutelyContinuous

type Unbounded = tuple[InfiniteUnless, tuple[Over, ...]]


def assume_finite(larger: Expr, smaller: Expr, scope: Scope, new_scope: Callable[[], Scope]) -> bool:
    """Assume that the terms that could make larger − smaller +∞ are finite, if nothing else can go wrong."""
    found: list[Unbounded] = []
    alone = new_scope()
    for side, sign in ((larger, 1), (smaller, -1)):
        reading.number(_finite_part(side, sign, (), found, alone), alone)
    for term in found:
        own = new_scope()
        _assume(*term, own)
        alone.ledger.missing += own.ledger.missing
    if alone.ledger.missing or not found:
        return False
    for term in found:
        _assume(*term, scope)
    return True


def _finite_part(expr: Any, sign: int, binders: tuple[Over, ...], found: list[Unbounded], scope: Scope) -> Expr:
    """`expr` without the terms that may be +∞ and that count positively; these are added to `found`."""
    if isinstance(expr, Add):
        return Add(*(_finite_part(term, sign, binders, found, scope) for term in expr.args), evaluate=False)
    if isinstance(expr, Mul):
        plain = [f for f in expr.args if not f.has(Functional, Expect, InfiniteUnless)]
        scalars = [f for f in plain if f.free_symbols.isdisjoint(_bound(binders))]
        others, weight = [f for f in expr.args if f not in scalars], Mul(*scalars)
        for own in (1, -1) if len(others) == 1 else ():
            if signs.is_positive(reading.number(own * weight, scope), scope.where):
                return weight * _finite_part(others[0], sign * own, binders, found, scope)
    if isinstance(expr, Expect):
        return Expect(_finite_part(expr.integrand, sign, (*expr.binders, *binders), found, scope), *expr.binders)
    if isinstance(expr, Functional) and all(not c.free_symbols & _bound(binders) for c in expr.requirements):
        for condition in expr.requirements:
            conditions.require(condition, scope)
        return _finite_part(expr.definition, sign, binders, found, scope)
    if isinstance(expr, InfiniteUnless) and sign > 0 and _continuity(expr, scope) is not None:
        found.append((expr, binders))
        return S.Zero
    return expr


def _bound(binders: tuple[Over, ...]) -> set[Expr]:
    return {symbol for over in binders for symbol in over.variable.free_symbols}


def _continuity(term: InfiniteUnless, scope: Scope) -> AbsolutelyContinuous | None:
    """The absolute continuity without which the term is certainly +∞."""
    options = term.condition.args if isinstance(term.condition, Or) else [term.condition]
    fixed = [c for c in options if c.is_Relational and c.free_symbols.isdisjoint(scope.points)]
    needed = [c for c in options if not (c in fixed and conditions.holds(c.negated, scope))]
    return needed[0] if len(needed) == 1 and isinstance(needed[0], AbsolutelyContinuous) else None


def _assume(term: InfiniteUnless, binders: tuple[Over, ...], scope: Scope) -> None:
    fixed = frozenset().union(*(point.variables for point in scope.points.values()))
    for inner in places.inside(binders, scope):
        condition = _continuity(term, inner)
        for rule in [] if condition is None else hypotheses.continuity_rules(condition, inner, fixed):
            scope.world.assume(rule)
        scope.ledger.cache.clear()
        reading.number(term, inner)
