"""What is known of a convex generator f, and of the measure G that optimises a problem regularised by it.

G has mass 1 and density r = `ConjugateSlope(f, s)` for s = −N − λh. Where r > 0, f′(r) = s; elsewhere f′(0) ≥ s.
"""

from typing import Any

from sympy import Derivative, Dummy, Ge, Gt, Lambda, Le, Subs, Symbol

from symgibbs.core import algebra, densities, reading, support
from symgibbs.core.atoms import FUNCTION, ONE, Leaf, Poly, minus, raised, scaled, single
from symgibbs.core.scope import Scope
from symgibbs.language.binding import apply
from symgibbs.language.generators import ConjugateSlope, FGibbs, FNormaliser, GeneratorAt, Slope
from symgibbs.language.integrals import RN
from symgibbs.language.moments import mass
from symgibbs.language.spaces import Point


def number(expr: Any, scope: Scope) -> Poly:
    if isinstance(expr.generator, Lambda):
        _require_strictly_convex(expr.generator, scope)
    match expr:
        case GeneratorAt():
            reading.require(Ge(expr.argument, 0, evaluate=False), scope)
            at_one = algebra.is_zero(minus(reading.number(expr.argument, scope), ONE), scope.where)
            return {} if at_one else reading.function(Leaf(expr.generator), [expr.argument], scope)
        case FNormaliser():
            require_posed(FGibbs(*expr.args), scope)
            name, symbols = densities.opaque(expr)
            return reading.function(Leaf(name), symbols, scope)
        case Slope():
            return _slope(expr, scope)
        case ConjugateSlope():
            return _conjugate_slope(expr, scope)
    return reading.unsupported(expr)


def _require_strictly_convex(f: Lambda, scope: Scope) -> None:
    t = Dummy("t", positive=True)
    if not reading.holds(Gt(Derivative(apply(f, t), (t, 2)), 0, evaluate=False), scope):
        reading.unsupported(f"{f} as a generator, since it is not shown to be strictly convex")


def require_posed(optimiser: FGibbs, scope: Scope) -> None:
    """The cost must be defined, and the reference must be able to carry mass 1 whatever the generator."""
    _, cost, over, lam = optimiser.args
    if isinstance(optimiser.generator, Lambda):
        _require_strictly_convex(optimiser.generator, scope)
    reading.number(lam, scope)
    for _, _, inner in densities.draws(over, scope):
        reading.number(cost, inner)
    reading.require(Gt(mass(over.measure), 0, evaluate=False), scope)


def _slope(expr: Slope, scope: Scope) -> Poly:
    ratio = expr.argument
    optimiser = ratio.measure if isinstance(ratio, RN) else None
    if not isinstance(optimiser, FGibbs) or (optimiser.generator, optimiser.over.measure) != (expr.generator, ratio.reference):
        reading.require(Gt(ratio, 0, evaluate=False), scope)
        if isinstance(expr.generator, Lambda):
            t = Dummy("t", positive=True)
            return reading.number(Subs(Derivative(apply(expr.generator, t), t), t, ratio), scope)
        return reading.function(Leaf((Slope, expr.generator)), [ratio], scope)
    density = reading.factored(ratio, scope)
    name, symbols = densities.opaque(optimiser)
    excess = reading.function(Leaf((Slope, name), sign=1), [ratio.point, *symbols], scope)
    clipped = minus(excess, scaled(excess, 1, raised(density[1], 0)))
    return reading.total([reading.number(optimiser.slope_at(ratio.point), scope), clipped])


def _conjugate_slope(expr: ConjugateSlope, scope: Scope) -> Poly:
    slope = reading.number(expr.argument, scope)
    for normaliser in expr.argument.atoms(FNormaliser):
        optimiser = FGibbs(*normaliser.args)
        points = [s for s in expr.argument.free_symbols if isinstance(s, Point) and s.space == optimiser.space]
        for point in points if optimiser.generator == expr.generator else ():
            if algebra.is_zero(minus(reading.number(optimiser.slope_at(point), scope), slope), scope.where):
                return reading.number(RN(optimiser, optimiser.over.measure, point), scope)
    known = [atom for atom in scope.world.all_of(FUNCTION) if atom.label.name == (Slope, expr.generator)]
    if not any(support.level(minus(single(atom), slope), scope.where) for atom in known if not atom.variables):
        scope.need(Le(expr.argument, Slope(expr.generator, Symbol("T", positive=True)), evaluate=False))
    return reading.function(Leaf((ConjugateSlope, expr.generator), sign=1), [expr.argument], scope)
