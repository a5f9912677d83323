"""E, Var and Cov: under which law each is taken, over which variable, and how far it reaches."""

from collections.abc import Callable
from contextlib import ExitStack

from sympy import Basic, Expr

from symgibbs.language.binding import Over, leaves, substitute
from symgibbs.language.integrals import Expect
from symgibbs.language.moments import Covariance, Variance
from symgibbs.papers.meaning import integrals, names
from symgibbs.papers.meaning.arithmetic import raised
from symgibbs.papers.meaning.reading import Closure, Context, Law, Value, as_number
from symgibbs.papers.tex.syntax import NOTHING, Tree, gathered
from symgibbs.papers.tex.tokens import Unreadable, shortened

_MOMENTS = {
    "E": Expect,
    "Var": Variance,
    "var": Variance,
    "\\mathbb{V}": Variance,
    "Cov": Covariance,
    "cov": Covariance,
}


def moment_named(name: Tree, context: Context) -> Callable[..., Expr] | None:
    moment = _MOMENTS.get(names.head(name)) or _MOMENTS.get(names.letter(name))
    is_energy = names.head(name) == "\\mathcal{E}" or (names.head(name) == "E" and names.lower(name) == NOTHING)
    return None if not moment or is_energy or context.reading.scope.latest(names.split_conditions(name)[0]) else moment


def is_operator(tree: Tree, context: Context) -> bool:
    return names.head(tree) in ("\\int", "\\sum", *names.FUNCTIONS) or moment_named(tree, context) is not None


def expectation(name: Tree, rest: list[Tree], context: Context) -> Value:
    """Takes a bracket from `rest`; or else the term, up to the next expectation of the same name."""
    group, is_mean = names.bracket(rest[0]) if rest else None, names.letter(name) == "E"
    is_factor = group and is_mean and group.text == "(" and len(rest) > 1 and not is_operator(rest[1], context)
    if group is None or is_factor:
        if not is_mean or not rest:
            raise Unreadable(f"{shortened(str(name))} needs brackets around its argument")
        end = rest.index(name, 1) if name in rest[1:] else len(rest)
        body, rest[:] = gathered("product", rest[:end]), rest[end:]
        return _moment(name, [body], context)
    if is_mean and rest[0].kind == "script" and (group.text == "(" or group.parts[0].kind == "sum"):
        raise Unreadable("the power may be inside the expectation or outside it; add brackets")
    with context.closing():
        return raised(_moment(name, names.listed(group.parts[0]), context), rest.pop(0), context)


def _moment(name: Tree, bodies: list[Tree], context: Context) -> Value:
    moment = moment_named(name, context)
    if moment is None or names.lower(name) == NOTHING or names.upper(name) != NOTHING:
        raise Unreadable(f"{names.head(name)} does not say under which law; write {names.head(name)}_{{y \\sim P}}")
    if len(bodies) != 1 + (moment is Covariance):
        raise Unreadable("a conditional expectation is read only with its law, as in \\mathbb{E}_{y \\sim W(y | x)}")
    inner, binders = context, list[Over]()
    with ExitStack() as stack:
        for variables, measure in _draws(names.lower(name), context):
            inner, binder = integrals.drawn(measure, variables, inner, stack, gathered("list", bodies))
            binders.insert(0, binder)
        values = [inner.value(body) for body in bodies]
    if isinstance(values[0], Law) and moment is Expect:
        return integrals.mixture(values, binders, [])
    numbers = [as_number(value, body) for value, body in zip(values, bodies, strict=True)]
    if inner.is_anonymous:
        numbers = _with_implied_variable(numbers, binders[0], context)
    if moment is not Expect and len(binders) > 1:
        raise Unreadable("a variance is read under one measure; name the joint law")
    integrals.require_clear_dependence(numbers, binders, context)
    return moment(*numbers, *binders)


def _draws(subscript: Tree, context: Context) -> list[tuple[tuple[Tree, ...], Tree]]:
    """`x ∼ P, y ∼ W(y | x)`, `(x, y) ∼ P`, `x, y ∼ p(x, y)`, or measures alone."""
    items, unclear = names.listed(subscript), f"{shortened(str(subscript))} does not say what is drawn from which law"
    if subscript.kind == "list" and set(subscript.marks) - {",", ";"}:
        raise Unreadable(unclear)
    if not any(item.kind == "relation" for item in items):
        if not all(_is_clearly_a_law(item, context) for item in items):
            raise Unreadable(f"{unclear}; write y \\sim P, or declare the law")
        return [((), item) for item in items]
    draws, waiting = [], list[Tree]()
    for item in items:
        if item.kind != "relation" and item is not items[-1]:
            waiting.append(item)
            continue
        is_joint = "," in str(item) or len(names.variable_labels((item.parts or [item])[-1])[0]) > 1
        if item.marks != ["\\sim"] or (waiting and not is_joint):
            raise Unreadable(f"{unclear}; write (x, y) \\sim P, or x \\sim P, y \\sim P")
        variables, measure = item.operands
        draws.append(((*waiting, *names.listed(names.unbracketed(variables))), measure))
        waiting = []
    return draws


def _is_clearly_a_law(tree: Tree, context: Context) -> bool:
    is_known = isinstance(context.bindings.get(tree), Closure) or bool(context.reading.scope.about(tree))
    return is_known or not names.is_name(tree) or names.letter(tree) in names.MEASURE_LETTERS


def _with_implied_variable(bodies: list[Expr], binder: Over, context: Context) -> list[Expr]:
    """In `E_P[h(x, Y)]` the variable is the one capital, or else the one point, that nothing else binds."""
    free, written = set().union(*(body.free_symbols for body in bodies)), context.reading.now.free_points
    candidates = [point for point in free & written.keys() if point not in binder.measure.free]
    is_bound_outside = any(isinstance(point, Basic) and point in free for point in context.bindings.values())
    if free & set(leaves(binder.variable)) or not (candidates or is_bound_outside):
        return bodies
    candidates = [point for point in candidates if names.is_capital(written[point])] or candidates
    if len(candidates) != 1 or len(leaves(binder.variable)) > 1:
        raise Unreadable("it is not clear which variable an expectation is over; write \\mathbb{E}_{y \\sim P}")
    context.reading.now.open_ended.append(written[candidates[0]])
    context.reading.spaces.unify(binder.measure.space, candidates[0].space)
    return [substitute(body, {candidates[0]: binder.variable}) for body in bodies]
