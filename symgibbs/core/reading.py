"""What the primitive numbers mean. Reading one records each condition without which it is undefined or infinite."""

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from typing import Any, NoReturn

import sympy
from sympy import (
    Abs,
    Add,
    Basic,
    Derivative,
    Expr,
    Ge,
    Gt,
    Max,
    Min,
    Mul,
    Ne,
    Pow,
    S,
    Subs,
    Sum,
    Symbol,
    Tuple,
    exp,
    log,
)
from sympy.core.function import AppliedUndef

from symgibbs.core import (
    algebra,
    conditions,
    densities,
    derivatives,
    integration,
    optimisers,
    places,
    quotients,
    renaming,
    signs,
    support,
)
from symgibbs.core.atoms import (
    ONE,
    Atom,
    Bound,
    Kind,
    Leaf,
    Poly,
    Term,
    Unsupported,
    accumulate,
    as_constant,
    as_poly,
    atoms_of,
    constant,
    minus,
    raised,
    scaled,
    single,
    times,
    whole,
)
from symgibbs.core.scope import Need, Scope
from symgibbs.language.binding import Over, fresh, leaves, substitute
from symgibbs.language.derived import Functional
from symgibbs.language.integrals import RN, Expect, InfiniteUnless
from symgibbs.language.measures import Dirac
from symgibbs.language.references import Indices
from symgibbs.language.spaces import Coordinate, Point, SampleSpace, SpaceExpr, space_of
from symgibbs.language.terms import AbsolutelyContinuous, Quantity

# Functions of which nothing is used but that they are defined: everywhere, or for positive arguments.
TOTAL = (sympy.sin, sympy.cos, sympy.atan, sympy.erf, sympy.erfc, sympy.sign, sympy.floor, sympy.ceiling)
ON_POSITIVES = (sympy.gamma, sympy.beta, sympy.loggamma)
AS_EXPONENTIALS = (sympy.sinh, sympy.cosh, sympy.tanh)


def unsupported(what: object) -> NoReturn:
    raise Unsupported(f"the prover cannot read {what}")


def total(polys: Iterable[Poly]) -> Poly:
    result: Poly = {}
    for poly in polys:
        accumulate(result, poly)
    return result


def number(expr: Any, scope: Scope) -> Poly:
    match expr:
        case sympy.Rational():
            return constant(whole(Fraction(expr.p, expr.q)))
        case Symbol() | Coordinate():
            value = point(expr, scope)
            if not scope.quantified.isdisjoint(value.variables):
                unsupported(f"a hypothesis on every value of {expr}")
            return renaming.as_number(value)
        case Add():
            return total(number(term, scope) for term in expr.args)
        case Mul():
            return _product(expr.args, scope)
        case Pow():
            return _power(expr.base, expr.exp, scope)
        case Quantity():
            return scope.once(expr, None, lambda near: _quantity(expr, near))
        case exp():
            return algebra.exp(number(expr.exp, scope), scope.where)
        case log():
            return _log(expr.args[0], scope, scope)
        case Abs():
            return as_poly(algebra.magnitude(factored(expr.args[0], scope), scope.where))
        case Max() | Min():
            first, second = expr.args[0], expr.func(*expr.args[1:])
            spread = Abs(first - second, evaluate=False) * (1 if isinstance(expr, Max) else -1)
            return scaled(total(number(part, scope) for part in (first, second, spread)), Fraction(1, 2))
        case Sum():
            return number(as_integral(expr), scope)
        case Derivative() | Subs():
            return _derivative(expr, scope) if isinstance(expr, Derivative) else _at_value(expr, scope)
        case AppliedUndef():
            scope.ledger.domains.setdefault(expr.func, set()).add(tuple(_domain(a, scope) for a in expr.args))
            return function(_declared(expr.func, expr), expr.args, scope)
    if expr is S.Exp1:
        return algebra.exp(ONE, scope.where)
    if isinstance(expr, sympy.NumberSymbol):
        return single(scope.world.atom(Kind.SYMBOL, _declared(expr, expr)))
    if isinstance(expr, AS_EXPONENTIALS):
        return number(expr.rewrite(exp, deep=False), scope)
    if isinstance(expr, ON_POSITIVES):
        for argument in expr.args:
            conditions.require(Gt(argument, 0, evaluate=False), scope)
        positive = not isinstance(expr, sympy.loggamma)
        return function(Leaf(expr.func.__name__, int(positive), positive), expr.args, scope)
    return function(Leaf(expr.func.__name__), expr.args, scope) if isinstance(expr, TOTAL) else unsupported(expr)


def factored(expr: Expr, scope: Scope) -> Term:
    return algebra.factor(number(expr, scope), scope.where)


def function(label: Leaf, arguments: Iterable[Basic], scope: Scope) -> Poly:
    return single(scope.world.atom(Kind.FUNCTION, label, tuple(point(argument, scope) for argument in arguments)))


def _declared(name: Any, expr: Expr) -> Leaf:
    sign = 1 if expr.is_nonnegative else -1 if expr.is_nonpositive else 0
    return Leaf(name, sign, expr.is_zero is False)


def _domain(argument: Basic, scope: Scope) -> Any:
    if isinstance(argument, Tuple):
        return tuple(_domain(part, scope) for part in argument)
    over = next((over for over in scope.binders if argument in leaves(over.variable)), None)
    return space_of(argument) or (over and (over.measure.space if over.variable == argument else over))


def point(expr: Any, scope: Scope) -> Atom:
    world = scope.world
    if isinstance(expr, Tuple):
        return world.atom(Kind.TUPLE, parts=tuple(point(part, scope) for part in expr))
    if isinstance(expr, Symbol) and expr in scope.points:
        return scope.points[expr]
    if isinstance(expr, Point):
        names = (("free", expr, k) for k in range(10**6))
        sort = places.sort_of(expr.space, scope)
        return renaming.new_point(sort, lambda own: world.atom(Kind.VARIABLE, (next(names), own)), world)
    if isinstance(expr, Symbol):
        atom = world.atom(Kind.SYMBOL, _declared(expr, expr))
        if expr.is_integer and expr.is_positive:
            world.assume(Bound(frozenset(), frozenset(), minus(single(atom), ONE), False))
        return renaming.as_point(world.values.get(atom, single(atom)), scope.where)
    if isinstance(expr, Coordinate):
        return _coordinate(expr, scope)
    return renaming.as_point(number(expr, scope), scope.where)


def _coordinate(expr: Coordinate, scope: Scope) -> Atom:
    sample, index = point(expr.point, scope), point(expr.index, scope)
    position = as_constant(dict(index.body)) if index.kind == Kind.VALUE else None
    if sample.kind == Kind.TUPLE and isinstance(position, int) and 1 <= position <= len(sample.parts):
        return sample.parts[position - 1]
    space: SpaceExpr | None = space_of(expr.point)
    if sample.kind == Kind.TUPLE or not isinstance(space, SampleSpace):
        unsupported(f"the coordinate {expr}")
    if index.kind == Kind.VALUE and not index.variables and (expr.index.is_integer or isinstance(position, int)):
        for gap in (expr.index - 1, space.size - expr.index):
            if not signs.is_nonnegative(number(gap, scope), scope.where):
                scope.need(Ge(gap, 0, evaluate=False))
    elif not integration.is_index(index) or index.label[1][1] != places.size_atom(space.size, scope):
        unsupported(f"the index of {expr}, which is not known to be one of 1, ..., {space.size}")
    return renaming.coordinate(sample, index, places.sort_of(space.base, scope), scope.world)


def _product(factors: tuple[Expr, ...], scope: Scope) -> Poly:
    """0·∞ = 0, so a logarithm or a divergence need be finite only where the other factors are not zero."""
    unbounded = [factor for factor in factors if _may_be_infinite(factor)]
    result = reduce(times, (number(factor, scope) for factor in factors if factor not in unbounded), ONE)
    alive = scope.given(atoms_of(algebra.factor(result, scope.where)[1])) if unbounded else scope
    for base, exponent in (factor.as_base_exp() for factor in unbounded):
        if isinstance(base, log):
            value = _log(base.args[0], scope, alive)
        else:
            quotients.compared(base.definition.condition, scope)  # the measures must exist all the same
            value = number(base, alive)
        result = reduce(times, [value] * exponent, result)
    return result


def _may_be_infinite(factor: Expr) -> bool:
    base, exponent = factor.as_base_exp()
    definition = base.definition if isinstance(base, Functional) and not base.requirements else None
    is_divergence = isinstance(definition, InfiniteUnless) and isinstance(definition.condition, AbsolutelyContinuous)
    return (is_divergence or isinstance(base, log)) and exponent in range(1, 9)


def _log(argument: Expr, scope: Scope, alive: Scope) -> Poly:
    """The logarithm must be defined on `scope`, and finite on `alive`."""
    term = factored(argument, scope)
    if signs.term_sign(term, scope.where) <= 0 or not support.nonzero_term(term, alive.where):
        scope.need(Gt(argument, 0, evaluate=False))
    return algebra.log(term, scope.where.given(atoms_of(term[1]))) if term[0] else {}


def _power(base: Expr, exponent: Expr, scope: Scope) -> Poly:
    term, order = factored(base, scope), algebra.tidy(number(exponent, scope), scope.where)
    fixed = as_constant(order)
    signed = (fixed is not None and fixed.denominator == 1) or signs.term_sign(term, scope.where) > 0
    may_vanish = fixed > 0 if fixed is not None else signs.is_positive(order, scope.where)
    if not (signed and (may_vanish or support.nonzero_term(term, scope.where))):
        scope.need((Ge if may_vanish else Ne if signed else Gt)(base, 0, evaluate=False))
    return algebra.power(term, order, scope.where)


def as_integral(expr: Sum) -> Expr:
    """The outermost sum as an integral over 1, ..., n."""
    *inner, (index, first, last) = expr.limits
    body, size = Sum(expr.function, *inner) if inner else expr.function, last - first + 1
    if not (size.is_integer and size.is_positive and first.is_integer):
        unsupported(f"a sum from {first} to {last}, which may be empty or infinite")
    counter = Symbol(index.name, positive=True, integer=True)  # the index's own assumptions do not survive a shift
    shifted = fresh(counter, size.free_symbols | first.free_symbols | (body.free_symbols - {index}))
    return Expect(substitute(body, {index: shifted + first - 1}), (shifted, Indices(size)))


def _derivative(expr: Derivative, scope: Scope) -> Poly:
    before = len(scope.ledger.missing)
    value = number(expr.expr, scope)
    if len(scope.ledger.missing) > before:
        return {}  # nothing is proved without what the body needs, so that is asked for first
    for symbol, order in expr.variable_count:
        parameter = _open_parameter(symbol, scope) if isinstance(symbol, Symbol) and order.is_Integer else None
        if parameter is None:
            unsupported(f"a derivative in {symbol}, which may not be free to move both ways")
        for _ in range(order):
            value = derivatives.differentiate(value, parameter, scope.where)
    return value


def _open_parameter(symbol: Symbol, scope: Scope) -> Atom | None:
    """The atom of a scalar, if all that is assumed of it holds in a neighbourhood of its value."""
    atom = min(point(symbol, scope).free, default=None)
    if atom is None or atom.kind != Kind.SYMBOL or number(symbol, scope) != single(atom):
        return None
    has_edge = symbol.is_integer or (atom.label.sign and not atom.label.nonzero)
    return None if has_edge or atom.label.name in scope.ledger.pinned else atom


def _at_value(expr: Subs, scope: Scope) -> Poly:
    """The body is read for every real number of the value's sign."""
    inner, values = scope, {}
    for symbol, value in zip(expr.variables, expr.point, strict=True):
        if point(value, scope).variables and quotients.has_quotient(expr.expr):
            unsupported(f"{expr}, which may read a density on a diagonal")
        sign = next((s for s in (1, -1) if signs.is_positive(number(s * value, scope), scope.where)), 0)
        atom = scope.world.atom(Kind.SYMBOL, Leaf(scope.world.unique(), sign, sign != 0))
        inner, values[atom] = inner.bind(symbol, scope.world.atom(Kind.VALUE, body=single(atom))), point(value, scope)
    return renaming.substitute(number(expr.expr, inner), values, scope.world)


def _quantity(expr: Any, scope: Scope) -> Poly:
    match expr:
        case Functional():
            for condition in expr.requirements:
                conditions.require(condition, scope)
            return number(expr.definition, scope)
        case Expect():
            return _nested_integral(expr.integrand, expr.binders, scope)
        case InfiniteUnless():
            conditions.require(expr.condition, scope)
            return number(expr.value, scope)
        case RN():
            return _ratio(expr, scope)
    return optimisers.number(expr, scope)


def _nested_integral(integrand: Expr, binders: tuple[Over, ...], scope: Scope) -> Poly:
    if not binders:
        return number(integrand, scope)
    return places.integral(binders[-1], lambda inner: _nested_integral(integrand, binders[:-1], inner), scope)


def _ratio(expr: RN, scope: Scope) -> Poly:
    """p/q where q ≠ 0. Elsewhere it is an unknown number, since a statement must hold for every version."""
    conditions.require(expr.measure << expr.reference, scope)
    at = point(expr.point, scope)
    p, q = densities.density(expr.measure, at, scope), densities.density(expr.reference, at, scope)
    for measure in (expr.measure, expr.reference):
        quotients.refuse_singular(measure, at, [p, q], scope)
    quotient = times(as_poly(p), as_poly(algebra.term_power(q, -1, scope.where)))
    if quotients.has_mass(q, at, scope):
        return quotient
    scope.ledger.hints.append(Need(Dirac(expr.point) << expr.reference, scope.binders))
    symbols = sorted((s for s in expr.free if isinstance(s, Symbol)), key=str)
    version = function(Leaf(scope.world.unique(), sign=1), symbols, scope)
    return total([quotient, version, scaled(version, -1, raised(q[1], 0)) if q[0] else {}])
