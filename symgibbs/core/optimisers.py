"""What is known of a convex generator f, and of the measure G that optimises a problem regularised by it.

G has mass 1 and density r = `ConjugateSlope(f, s)` for s = −N − λh. Where r > 0, f′(r) = s; elsewhere f′(0) ≥ s.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from sympy import Basic, Derivative, Dummy, Eq, Expr, Ge, Gt, Lambda, Le, Lt, Max, Subs, Symbol, limit, log, oo, solve

from symgibbs.core import algebra, conditions, densities, places, reading, signs
from symgibbs.core.atoms import ONE, Kind, Leaf, Poly, minus, raised, scaled, single
from symgibbs.core.scope import AlmostEverywhere, Arbitrary, Scope
from symgibbs.language.binding import Node, apply, with_distinct_binders
from symgibbs.language.generators import ConjugateSlope, FGibbs, FNormaliser, GeneratorAt, Slope
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.moments import mass
from symgibbs.language.spaces import Point

_POSITIVE = Arbitrary("t", positive=True)


def number(expr: Any, scope: Scope) -> Poly:
    if isinstance(expr.generator, Lambda):
        _require_strictly_convex(expr.generator, scope)
    match expr:
        case GeneratorAt():
            conditions.require(Ge(expr.argument, 0, evaluate=False), scope)
            at_one = algebra.is_zero(minus(reading.number(expr.argument, scope), ONE), scope.where)
            return {} if at_one else reading.function(Leaf(expr.generator), [expr.argument], scope)
        case FNormaliser():
            require_posed(FGibbs(*expr.args), scope)
            return _normaliser(expr, scope)
        case Slope():
            return _slope(expr, scope)
        case ConjugateSlope():
            return _conjugate_slope(expr, scope)
    return reading.unsupported(expr)


def _require_strictly_convex(f: Lambda, scope: Scope) -> None:
    curvature = Derivative(apply(f, _POSITIVE), (_POSITIVE, 2))
    if conditions.may_jump(f) or not conditions.holds(Gt(curvature, 0, evaluate=False), scope):
        reading.unsupported(f"{f} as a generator, since it is not shown to be strictly convex")


def require_posed(optimiser: FGibbs, scope: Scope) -> None:
    """The cost must be defined, and the reference must be able to carry mass 1 whatever the generator."""
    _, cost, over, lam = optimiser.args
    if isinstance(optimiser.generator, Lambda):
        _require_strictly_convex(optimiser.generator, scope)
    reading.number(lam, scope)
    for _, _, inner in places.draws(over, scope):
        reading.number(cost, inner)
    conditions.require(Gt(mass(over.measure), 0, evaluate=False), scope)


@lru_cache(maxsize=64)
def inverse_slope(f: Lambda) -> tuple[Lambda, Expr, Expr] | None:
    """A formula that may invert f′, and the ends of the range of f′."""
    if f.has(Node):  # sympy's solver cannot rebuild these
        return None
    s, slope = Dummy("s"), apply(f, _POSITIVE).diff(_POSITIVE).cancel()
    try:
        (inverse,) = solve(slope - s, _POSITIVE, check=False, simplify=False)
        return Lambda(s, inverse), limit(slope, _POSITIVE, 0, "+"), limit(slope, _POSITIVE, oo)
    except NotImplementedError, ValueError:
        return None


def is_explicit(f: Any, scope: Scope) -> bool:
    """Whether f′ has an inverse that is checked here."""
    if not (isinstance(f, Lambda) and (found := inverse_slope(f))):
        return False
    before = len(scope.ledger.missing)
    round_trip = apply(found[0], apply(f, _POSITIVE).diff(_POSITIVE))
    inverts = conditions.holds(Eq(round_trip, _POSITIVE, evaluate=False), scope) and len(scope.ledger.missing) == before
    del scope.ledger.missing[before:]
    return inverts


def known_ranges(statement: Basic) -> Iterator[Basic]:
    """An optimiser exists only if its slopes stay below those of f."""
    for optimiser in (FGibbs(*node.args) for node in statement.atoms(FGibbs, FNormaliser)):
        found = inverse_slope(optimiser.generator) if isinstance(optimiser.generator, Lambda) else None
        if found and found[2].is_finite and all(symbol in statement.free_symbols for symbol in optimiser.free):
            slope, over = optimiser.with_density.density.argument, optimiser.with_density.over
            yield AlmostEverywhere(Lt(slope, found[2], evaluate=False), over)


def _normaliser(expr: FNormaliser, scope: Scope) -> Poly:
    """If N only scales the density, it is found from the mass at N = 0."""
    if scope.ledger.unfold and is_explicit(expr.generator, scope):
        f, cost, over, lam = with_distinct_binders(expr)
        inverse, *ends = inverse_slope(f)  # type: ignore[misc]
        rate = (inverse.expr.diff(*inverse.variables) / inverse.expr).cancel()
        if ends == [-oo, oo] and rate.is_Rational:
            return reading.number(log(Expect(apply(inverse, -lam * cost), over)) / rate, scope)
    name, symbols = densities.opaque(expr)
    return reading.function(Leaf(name), symbols, scope)


def _slope(expr: Slope, scope: Scope) -> Poly:
    ratio = expr.argument
    f, optimiser = expr.generator, ratio.measure if isinstance(ratio, RN) else None
    if not (isinstance(optimiser, FGibbs) and (f, ratio.reference) == (optimiser.generator, optimiser.over.measure)):
        conditions.require(Gt(ratio, 0, evaluate=False), scope)
        if isinstance(f, Lambda):
            return reading.number(Subs(Derivative(apply(f, _POSITIVE), _POSITIVE), _POSITIVE, ratio), scope)
        return reading.function(Leaf((Slope, f)), [ratio], scope)
    density = reading.factored(ratio, scope)
    name, symbols = densities.opaque(optimiser)
    excess = reading.function(Leaf((Slope, name), sign=1), [ratio.point, *symbols], scope)
    clipped = minus(excess, scaled(excess, 1, raised(density[1], 0)))
    return reading.total([reading.number(optimiser.slope_at(ratio.point), scope), clipped])


def _conjugate_slope(expr: ConjugateSlope, scope: Scope) -> Poly:
    if (scope.ledger.unfold or not expr.has(FNormaliser)) and is_explicit(expr.generator, scope):
        inverse, least, greatest = inverse_slope(expr.generator)  # type: ignore[misc]
        if greatest != oo:
            conditions.require(Lt(expr.argument, greatest, evaluate=False), scope)
        return reading.number(
            apply(inverse, expr.argument if least == -oo else Max(expr.argument, least, evaluate=False)), scope
        )
    slope = reading.number(expr.argument, scope)
    for normaliser in expr.argument.atoms(FNormaliser):
        optimiser = FGibbs(*normaliser.args)
        points = [s for s in expr.argument.free_symbols if isinstance(s, Point) and s.space == optimiser.space]
        for point in points if optimiser.generator == expr.generator else ():
            if algebra.is_zero(minus(reading.number(optimiser.slope_at(point), scope), slope), scope.where):
                return reading.number(RN(optimiser, optimiser.over.measure, point), scope)
    known = [atom for atom in scope.world.all_of(Kind.FUNCTION) if atom.label.name == (Slope, expr.generator)]
    if not any(signs.is_nonnegative(minus(single(atom), slope), scope.where) for atom in known if not atom.variables):
        scope.need(Le(expr.argument, Slope(expr.generator, Symbol("T", positive=True)), evaluate=False))
    return reading.function(Leaf((ConjugateSlope, expr.generator), sign=1), [expr.argument], scope)
