"""Fractions that are derivatives: dP/dQ, and d/dt."""

from sympy import Derivative, Expr, Subs, Symbol

from symgibbs.language.integrals import RN
from symgibbs.papers.meaning import laws, names, points
from symgibbs.papers.meaning.arithmetic import raised
from symgibbs.papers.meaning.integrals import DIFFERENTIALS, without_d
from symgibbs.papers.meaning.reading import Closure, Context, Value
from symgibbs.papers.tex.syntax import NOTHING, Tree, gathered
from symgibbs.papers.tex.tokens import Unreadable, shortened


def derivative(fraction: Tree, rest: list[Tree], context: Context) -> Value | None:
    """Takes what it acts on, and the place where it is read, from `rest`. None for an ordinary fraction."""
    sign, *body = fraction.parts[0].spread("product")
    variable = without_d(fraction.parts[1], [names.head(sign)])
    if variable is None or names.head(sign) not in (*DIFFERENTIALS, "\\partial"):
        return None
    scope = context.reading.scope
    is_measure = not names.is_small(variable) or scope.may_be_measure(variable) or scope.about(variable)
    if body and is_measure and variable not in scope.scalars and sign.text in DIFFERENTIALS:
        return _radon_nikodym(gathered("product", body), variable, rest, context)
    order = names.upper(sign).text or "1"
    if order not in ("1", "2", "3", "4") or names.upper(variable) != names.upper(sign):
        raise Unreadable(f"{shortened(str(fraction))} is not a derivative that can be read")
    if not body:
        end = next((position for position, factor in enumerate(rest) if names.head(factor) == "|"), len(rest))
        body, rest[:] = rest[:end], rest[end:]
    place = names.lower(rest.pop(0)) if rest and names.head(rest[0]) == "|" else NOTHING
    return _ordinary(gathered("product", body), names.without_upper(variable), int(order), place, context)


def _ordinary(body: Tree, variable: Tree, order: int, place: Tree, context: Context) -> Expr:
    symbol = context.number(variable)
    if type(symbol) is not Symbol:
        raise Unreadable(f"a derivative is taken in {shortened(str(variable))}, which is not a plain number")
    value = context.but(bindings={**context.bindings, variable: symbol}).number(body)
    if symbol not in value.free_symbols:
        raise Unreadable(f"it is not clear how {shortened(str(body))} depends on {variable}")
    if place == NOTHING:
        return Derivative(value, (symbol, order))
    if place.marks != ["="] or place.parts[0] != variable:
        raise Unreadable(f"a derivative is read at a place such as {variable}=0, not at {shortened(str(place))}")
    return Subs(Derivative(value, (symbol, order)), symbol, context.number(place.parts[2]))


def _radon_nikodym(above: Tree, below: Tree, rest: list[Tree], context: Context) -> Value:
    """Its point is written after it, or in its numerator, or is that of the integral around it."""
    first = laws.closed(context.law(above))
    measure, reference = laws.aligned(first, laws.closed(context.law(below, first.measure.space)), context)
    written = names.listed(names.inside(names.bracket(rest[0]) or NOTHING)) if rest else []
    script = NOTHING
    if written and all(map(names.is_letter, written)):
        script, at = rest.pop(0), [Closure(written[position], context) for position in laws.positions(first, written)]
    elif above.kind == "product" and above.parts[-1].kind == "group" and first.labels:
        at = [Closure(label, context) for label in first.labels]
    else:
        at = [context.held(point) for point in context.points] or [Closure(names.ANY_POINT, context)]
    return raised(RN(measure, reference, points.point_of(measure.space, at, context)), script, context)
