"""Integrals, sums and expectations: which variable each binds, and how far it reaches."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from sympy import Basic, Derivative, Expr, Mul, Subs, Sum, Symbol

from symgibbs.language.binding import Over, leaves, substitute
from symgibbs.language.integrals import Expect
from symgibbs.language.measures import Mixture
from symgibbs.language.moments import Covariance, Variance
from symgibbs.language.references import Indices
from symgibbs.papers import laws, names, points
from symgibbs.papers.arithmetic import size
from symgibbs.papers.families import variable_space
from symgibbs.papers.reading import Context, Law, Value, as_number
from symgibbs.papers.syntax import NOTHING, Tree, gathered
from symgibbs.papers.tokens import Unreadable, shortened

Factors = Callable[[list[Tree], Context], list[Value]]
DIFFERENTIALS = ("d", "\\mathrm{d}", "\\mathsf{d}", "\\mathit{d}")
_MOMENTS = {
    "E": Expect,
    "Var": Variance,
    "var": Variance,
    "\\mathbb{V}": Variance,
    "Cov": Covariance,
    "cov": Covariance,
}
MAX_UNROLLED = 12


class Differential(NamedTuple):
    """`dP(y)` or `P(dy)`; or `dy`, which has no measure. It spans `length` factors."""

    measure: Tree
    variables: tuple[Tree, ...]
    length: int


def without_d(tree: Tree, signs: Sequence[str] = DIFFERENTIALS) -> Tree | None:
    """P for `dP`."""
    first, *rest = tree.spread("product")
    return gathered("product", rest) if rest and str(first) in signs else None


def differential(factors: Sequence[Tree], context: Context | None) -> Differential | None:
    if len(factors) < 2:
        return None
    first, second = factors[:2]
    if names.is_name(first) and second.kind == "group" and first.text not in DIFFERENTIALS:
        items = names.listed(second.parts[0])
        variables = [variable for item in items if (variable := without_d(item)) and names.is_letter(variable)]
        if variables and len(variables) == sum(without_d(item) is not None for item in items):
            others = [item for item in items if without_d(item) is None]
            inside = [*names.with_commas(variables), *([names.BAR, *names.with_commas(others)] if others else [])]
            return Differential(
                gathered("product", [first, names.bracketed(gathered("list", inside))]), tuple(variables), 2
            )
    if first.kind != "name" or first.text not in DIFFERENTIALS:
        return None
    if not (
        names.is_name(second)
        or second.kind == "group"
        or names.head(second) == "\\#"
        or second.kind == "script"
        and second.parts[0].kind == "group"
    ):
        return None
    end = 2
    while end < len(factors) and _is_labelled(factors[end - 1]) and _is_labelled(factors[end]):
        end += 1
    if end < len(factors) and factors[end].kind == "group" and (variables := _variables(factors[end])):
        if not names.is_small(second) or _is_measure(second, context):
            is_call = end == 2 and names.is_letter(second)
            return Differential(gathered("product", factors[1 : end + is_call]), tuple(variables), end + 1)
    if names.is_small(second) and not _is_measure(second, context):
        return Differential(NOTHING, (second,), 2)
    return Differential(gathered("product", factors[1:end]), (), end)


def _is_labelled(tree: Tree) -> bool:
    return names.is_capital(tree) and bool(names.variable_labels(names.split_conditions(tree)[0])[0])


def _is_measure(name: Tree, context: Context | None) -> bool:
    entries = context.reading.scope.about(name) if context else ()
    return names.letter(name) in names.MEASURE_LETTERS or any(
        getattr(entry, "kind", "") != "scalar" for entry in entries
    )


def _variables(group: Tree) -> list[Tree]:
    items = names.listed(names.cut(group.parts[0], "\\mid", ";")[0])
    return items if group.text == "(" and all(map(names.is_letter, items)) else []


def find_differential(factors: Sequence[Tree], context: Context) -> tuple[int, Differential] | None:
    """The differential that closes an integral whose sign stands just before `factors`."""
    depth = position = 0
    while position < len(factors):
        found = differential(factors[position : position + 8], context)
        if found and depth == 0:
            return position, found
        depth += (names.head(factors[position]) == "\\int") - bool(found)
        position += found.length if found else 1
    return None


def _check_domain(sign: Tree, context: Context, variables: Sequence[Tree] = ()) -> None:
    domain, end = names.lower(sign), names.upper(sign)
    is_line = (str(domain), str(end).lstrip("+ ")) == ("- \\infty", "\\infty")
    is_whole = domain == NOTHING or names.is_whole_space(domain) or set(names.listed(domain)) <= set(variables)
    if not is_line and not (is_whole and end == NOTHING):
        raise Unreadable(f"{shortened(str(sign))} is over a part of the space")


def integral(sign: Tree, factors: list[Tree], context: Context, read: Factors) -> Value:
    """Takes the integrand and its differentials from `factors`."""
    signs = [sign]
    found = find_differential(factors, context)
    if found is None:
        raise Unreadable("an integral has no differential, such as dP(y)")
    position, last = found
    integrand, differentials = factors[:position], [last]
    del factors[: position + last.length]
    while following := differential(factors, context):
        differentials.append(following)
        del factors[: following.length]
    while integrand and names.head(integrand[0]) == "\\int" and (inner := find_differential(integrand[1:], context)):
        if inner[0] + inner[1].length + 1 != len(integrand):
            break
        signs.append(integrand[0])
        integrand, differentials = integrand[1 : inner[0] + 1], [inner[1], *differentials]
    if not integrand:  # as physicists write it
        integrand, factors[:] = factors[:], []
    variables = [variable for entry in differentials for variable in entry.variables]
    for each in signs:
        _check_domain(each, context, variables)
    context.reading.now.open_ended += variables if position == 0 else []
    return _integrate(integrand, differentials, context, read)


def _integrate(integrand: list[Tree], differentials: list[Differential], context: Context, read: Factors) -> Value:
    def is_needed_by_none(entry: Differential) -> bool:
        others = [other for other in differentials if other is not entry]
        return any(variable in set(entry.measure.walk()) for other in others for variable in other.variables)

    binders, plain = [], []
    with ExitStack() as stack:
        inner = context
        for entry in sorted(reversed(differentials), key=is_needed_by_none):
            if entry.measure == NOTHING:
                inner = stack.enter_context(inner.binding(entry.variables, [variable_space(entry.variables[0], inner)]))
                plain += inner.points
                context.reading.now.conventions.add("Lebesgue")
            else:
                inner, binder = _drawn(entry.measure, entry.variables, inner, stack, gathered("product", integrand))
                binders.insert(0, binder)
        values = read(integrand, inner.but(is_summand=bool(plain))) if integrand else [Mul()]
    if any(isinstance(value, Law) for value in values):
        return _mixture(values, binders, plain)
    if plain and binders:
        raise Unreadable("one integral is against both a measure and a plain variable")
    if plain:
        return laws.summed(values, plain, context)
    if any(laws.is_density(part) for value in values for part in Mul.make_args(value)):
        context.reading.doubt("a density is integrated against a measure that may be its reference")
    return _bound(Expect, [Mul(*values)], binders, context, is_labelled=True)


def _mixture(values: list[Value], binders: list[Over], plain: list[Basic]) -> Law:
    kernel, *others = (value for value in values if isinstance(value, Law))
    weights = [value for value in values if not isinstance(value, Law)]
    if others:
        raise Unreadable("a product of measures is integrated")
    if plain:
        binders, weights = laws.weights(weights, plain)
        binders.reverse()
    measure = Mul(*weights) * kernel.measure if Mul(*weights) != 1 else kernel.measure
    return replace(kernel, measure=reduce(Mixture, binders, measure))


def _drawn(
    measure: Tree, variables: Sequence[Tree], context: Context, stack: ExitStack, body: Tree
) -> tuple[Context, Over]:
    """A context in which the variables are drawn from the measure. Without any, the measure's own labels are bound."""
    like = variable_space(variables[0], context) if len(variables) == 1 else None
    law = laws.closed(context.law(measure, like))
    ordered = [variables[position] for position in laws.positions(law, variables)] or law.labels
    inner = stack.enter_context(laws.drawing(law, ordered, context))
    if not variables:
        written = set(body.walk())
        other_case = [names.recased(label, capital=not names.is_capital(label)) for label in ordered]
        aliases = zip(ordered, other_case, inner.points, strict=False)
        bindings = {
            other: point
            for label, other, point in aliases
            if not _is_argument(label, written) or not _is_argument(other, written)
        }
        inner = inner.but(bindings={**inner.bindings, **bindings}, is_anonymous=True)
    return inner, Over(laws.nested(inner.points), law.measure)


def _is_argument(name: Tree, written: set[Tree]) -> bool:
    return any(part.kind == "group" and name in names.listed(part.parts[0]) for part in written)


def _bound(
    moment: Callable[..., Expr], bodies: list[Expr], binders: list[Over], context: Context, is_labelled: bool = False
) -> Expr:
    free = set().union(*(body.free_symbols for body in bodies))
    used = free.union(*(binder.measure.free for binder in binders))
    scalars = context.reading.now.scalars
    if not used & {leaf for binder in binders for leaf in leaves(binder.variable)}:
        unknown = [
            scalars[symbol] for symbol in free & scalars.keys() if scalars[symbol] not in context.reading.scope.scalars
        ]
        if unknown:
            raise Unreadable(
                f"{unknown[0]} may be a constant or a function; write % symgibbs: scalar {unknown[0]}, or give its argument"
            )
    return moment(*bodies, *binders)


def moment_named(name: Tree, context: Context) -> Callable[..., Expr] | None:
    moment = _MOMENTS.get(names.head(name)) or _MOMENTS.get(names.letter(name))
    is_own = context.reading.scope.latest(names.split_conditions(name)[0]) is not None
    if (
        moment is None
        or is_own
        or names.head(name) == "\\mathcal{E}"
        or (names.head(name) == "E" and names.lower(name) == NOTHING)
    ):
        return None
    return moment


def expectation(name: Tree, bodies: list[Tree], context: Context) -> Value:
    moment, subscript = moment_named(name, context), names.lower(name)
    if moment is None or subscript == NOTHING or names.upper(name) != NOTHING:
        raise Unreadable(f"{names.head(name)} does not say under which law; write {names.head(name)}_{{y \\sim P}}")
    if len(bodies) != 1 + (moment is Covariance):
        raise Unreadable("conditional expectations are read only with their law, as in \\mathbb{E}_{y \\sim W(y | x)}")
    draws = _draws(subscript, context)
    known = set(context.reading.now.free_points)
    with ExitStack() as stack:
        inner, binders = context, list[Over]()
        for variables, measure in draws:
            inner, binder = _drawn(measure, variables, inner, stack, Tree("list", "", tuple(bodies)))
            binders.insert(0, binder)
        values = [inner.value(body) for body in bodies]
    if isinstance(values[0], Law) and moment is Expect:
        return _mixture(values, binders, [])
    numbers = [as_number(value, body) for value, body in zip(values, bodies, strict=True)]
    if inner.is_anonymous:
        numbers = _with_implied_variable(numbers, binders[0], context, known)
    if moment is not Expect and len(binders) > 1:
        raise Unreadable("a variance is read under one measure; name the joint law")
    return _bound(moment, numbers, binders, context)


def _draws(subscript: Tree, context: Context) -> list[tuple[tuple[Tree, ...], Tree]]:
    """`x ∼ P, y ∼ W(y | x)`, `(x, y) ∼ P`, `x, y ∼ p(x, y)`, or a measure alone."""
    draws, waiting = [], list[Tree]()
    items = names.listed(subscript)
    if set(subscript.marks if subscript.kind == "list" else ()) - {",", ";"}:
        raise Unreadable(f"the law of {shortened(str(subscript))} is not named")
    if not any(item.kind == "relation" for item in items):
        for item in items:
            is_known = (
                item in context.bindings
                and not isinstance(context.bindings[item], Basic)
                or context.reading.scope.about(item)
            )
            if names.is_name(item) and not is_known and names.letter(item) not in names.MEASURE_LETTERS:
                raise Unreadable(f"{item} under an expectation may be a variable or a law; write {item} \\sim P")
        return [((), item) for item in items]
    for item in items:
        if item.kind != "relation":
            waiting.append(item)
            continue
        if item.marks != ["\\sim"]:
            raise Unreadable(f"{shortened(str(item))} does not say from which law a variable is drawn")
        variables, measure = item.operands
        if waiting and "," not in str(measure) and len(names.variable_labels(measure)[0]) < 2:
            raise Unreadable(f"{shortened(str(subscript))} may be one joint draw or several; write (x, y) \\sim P")
        draws.append(((*waiting, *names.listed(names.unbracketed(variables))), measure))
        waiting = []
    if waiting:
        raise Unreadable(f"the law of {shortened(str(waiting[0]))} is not named")
    return draws


def _with_implied_variable(bodies: list[Expr], binder: Over, context: Context, known: set[Basic]) -> list[Expr]:
    """In `E_P[h(x, Y)]` the variable is the one capital, or else the one point, that nothing else binds."""
    free = set().union(*(body.free_symbols for body in bodies))
    written = context.reading.now.free_points
    candidates = [point for point in free & written.keys() if point not in binder.measure.free]
    if free & set(leaves(binder.variable)) or not free - context.reading.now.scalars.keys():
        return bodies
    candidates = [point for point in candidates if names.is_capital(written[point])] or candidates
    if len(candidates) != 1 or len(leaves(binder.variable)) > 1:
        if candidates or free & {point for point in context.bindings.values() if isinstance(point, Basic)}:
            raise Unreadable("it is not clear which variable an expectation is over; write \\mathbb{E}_{y \\sim P}")
        return bodies
    context.reading.spaces.unify(binder.measure.space, candidates[0].space)
    return [substitute(body, {candidates[0]: binder.variable}) for body in bodies]


def summation(sign: Tree, factors: list[Tree], context: Context, read: Factors) -> Value:
    """Takes the rest of the term from `factors`."""
    body, factors[:] = factors[:], []
    below = names.lower(sign)
    if below.kind == "relation" and below.marks == ["="]:
        return _range(sign, body, context, read)
    variables = _summed_variables(sign)
    while body and names.head(body[0]) == names.head(sign) and names.upper(body[0]) == NOTHING:
        variables += _summed_variables(body.pop(0))
    context.reading.now.open_ended += variables
    spaces = [variable_space(_plain(variable), context) for variable in variables]
    with context.binding(variables, spaces) as inner:
        values = read(body, inner.but(is_summand=True))
    if any(isinstance(value, Law) for value in values):
        return _mixture(values, [], list(inner.points))
    if not set(inner.points) <= set().union(*(value.free_symbols for value in values)):
        raise Unreadable(f"what {shortened(str(sign))} sums does not show its variable; write it, or add brackets")
    return laws.summed(values, inner.points, context)


def _plain(variable: Tree) -> Tree:
    return names.rescripted(variable, names.lower(variable), names.upper(variable), "")


def _summed_variables(sign: Tree) -> list[Tree]:
    variables = []
    below = names.lower(sign)
    for item in names.listed(below):
        domain = NOTHING
        if item.kind == "relation" and item.marks == ["\\in"]:
            item, domain = item.operands
        variables += [name for part in names.listed(names.unbracketed(item)) for name in part.spread("product")]
        is_own = domain.kind == "name" and names.letter(domain).lower() == names.letter(item)
        if domain != NOTHING and not names.is_whole_space(domain) and not is_own:
            variables.append(domain)
            break
    is_restricted = below.kind == "list" and set(below.marks) != {","}
    if not variables or names.upper(sign) != NOTHING or is_restricted or not all(map(names.is_small, variables)):
        raise Unreadable(f"{shortened(str(sign))} is not a sum over all the values of its variables")
    return variables


def _range(sign: Tree, body: list[Tree], context: Context, read: Factors) -> Value:
    """From 1 to n. A short range with a number at each end is written out."""
    (index, start), end = names.lower(sign).operands, names.upper(sign)
    context.reading.now.open_ended.append(index)
    if not names.is_small(index) or end == NOTHING or not body:
        raise Unreadable(f"{shortened(str(sign))} is not a sum that can be read")
    if re.fullmatch(r"\d \d\d?", f"{start} {end}") and 0 <= int(end.text) - int(start.text) < MAX_UNROLLED:
        numbers = [Tree("number", str(k)) for k in range(int(start.text), int(end.text) + 1)]
        terms = [names.replaced(gathered("product", body), {index: number}) for number in numbers]
        return context.value(gathered("sum", [part for term in terms for part in (Tree("mark", "+"), term)]))
    if start.text != "1":
        raise Unreadable(f"{shortened(str(sign))} does not start from 1")
    count, symbol = size(end, context), Symbol(context.reading.name(str(index)), positive=True, integer=True)
    while symbol in context.bindings.values():
        symbol = Symbol(symbol.name + "'", positive=True, integer=True)
    inner = context.but(bindings={**context.bindings, index: symbol, points.range_of(index): count})
    value = inner.value(gathered("product", body))
    if isinstance(value, Law):
        return replace(value, measure=Mixture(value.measure, (symbol, Indices(count))))
    return Sum(value, (symbol, 1, count))


def derivative(variable: Tree, order: int, body: Tree, place: Tree, context: Context) -> Expr:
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
