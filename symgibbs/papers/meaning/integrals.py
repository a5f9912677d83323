"""Integrals: which differential closes each, and which variables it binds."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from sympy import Basic, Expr, Mul

from symgibbs.language.binding import Over, leaves
from symgibbs.language.integrals import Expect
from symgibbs.language.measures import Mixture
from symgibbs.papers.meaning import laws, names
from symgibbs.papers.meaning.families import variable_space
from symgibbs.papers.meaning.reading import Context, Law, Value
from symgibbs.papers.meaning.scope import Declaration, Scope
from symgibbs.papers.tex.syntax import NOTHING, Tree, gathered
from symgibbs.papers.tex.tokens import Unreadable, shortened

type Factors = Callable[[list[Tree], Context], list[Value]]
DIFFERENTIALS = ("d", "\\mathrm{d}", "\\mathsf{d}", "\\mathit{d}")
_NO_DIFFERENTIAL = "an integral has no differential, such as dP(y)"


class Differential(NamedTuple):
    """`dP(y)` or `P(dy)`; or `dy`, which has no measure. It spans `length` factors."""

    measure: Tree
    variables: tuple[Tree, ...]
    length: int


def without_d(tree: Tree, signs: Sequence[str] = DIFFERENTIALS) -> Tree | None:
    """P for `dP`."""
    first, *rest = tree.spread("product") or [NOTHING]
    return gathered("product", rest) if rest and str(first) in signs else None


def differential(row: Sequence[Tree], scope: Scope) -> Differential | None:
    """The differential that the row begins with, if any."""
    if len(row) < 2:
        return None
    if row[0].text not in DIFFERENTIALS:
        return _of_small_set(*row[:2])
    first = row[1]
    if not (names.is_name(first) or names.bracket(first) or names.head(first) == "\\#"):
        return None
    is_scalar = scope.latest(first) == Declaration("scalar", first)
    if names.is_small(first) and not scope.may_be_measure(first) and (is_scalar or not scope.about(first)):
        return Differential(NOTHING, (first,), 2)
    end = 2
    while end < len(row) and names.unlabelled(row[end - 1]) and names.unlabelled(row[end]):  # dP_{Y|X} P_X
        end += 1
    written = names.inside(row[end]) if end < len(row) and row[end].text == "(" else NOTHING
    variables = tuple(names.listed(names.cut(written, "\\mid", ";")[0]))
    if not variables or not all(map(names.is_letter, variables)):
        return Differential(gathered("product", row[1:end]), (), end)
    is_call = end == 2 and names.is_letter(first)
    return Differential(gathered("product", row[1 : end + is_call]), variables, end + 1)


def _of_small_set(name: Tree, group: Tree) -> Differential | None:
    """`P(dy)`, `W(dy | x)` and `W(x, dy)`."""
    items = names.listed(names.inside(group))
    variables = [variable for item in items if (variable := without_d(item))]
    if not names.is_name(name) or not variables or not all(map(names.is_letter, variables)):
        return None
    given = [item for item in items if not without_d(item)]
    return Differential(names.applied(name, names.conditional(variables, given)), tuple(variables), 2)


def _closing(row: Sequence[Tree], scope: Scope) -> tuple[int, Differential] | None:
    """The differential that closes an integral whose sign stands just before the row, and its place."""
    depth = position = 0
    while position < len(row):
        found = differential(row[position : position + 8], scope)
        if found and depth == 0:
            return position, found
        depth += (names.head(row[position]) == "\\int") - bool(found)
        position += found.length if found else 1
    return None


def with_whole_integrand(term: Tree, later: list[tuple[str, Tree]], context: Context) -> Tree:
    """`∫ f + g dP` as `∫ (f + g) dP`. Takes the later terms that it needs."""
    row, scope = term.spread("product"), context.reading.scope
    starts = [k + 1 for k, factor in enumerate(row) if names.head(factor) == "\\int"]
    start = next((k for k in reversed(starts) if not _closing(row[k:], scope)), None)
    if start is None:
        return term
    parts = [gathered("product", row[start:])] if row[start:] else []
    while later:
        sign, following = later.pop(0)
        rest = following.spread("product")
        end = (_closing(rest, scope) or [len(rest)])[0]
        parts += [Tree("mark", sign), gathered("product", rest[:end])]
        if end < len(rest):
            integrand = Tree("group", "[", (gathered("sum", parts),))
            return with_whole_integrand(gathered("product", [*row[:start], integrand, *rest[end:]]), later, context)
    raise Unreadable(_NO_DIFFERENTIAL)


def integral(sign: Tree, rest: list[Tree], context: Context, read: Factors) -> Value:
    """Takes the integrand and its differentials from `rest`. ∫∫ f dP dQ is read as one integral."""
    scope, signs = context.reading.scope, [sign]
    if (found := _closing(rest, scope)) is None:
        raise Unreadable(_NO_DIFFERENTIAL)
    integrand, differentials = rest[: found[0]], list[Differential]()
    del rest[: found[0]]
    while following := differential(rest, scope):
        differentials.append(following)
        del rest[: following.length]
    while integrand and names.head(integrand[0]) == "\\int" and (inner := _closing(integrand[1:], scope)):
        if inner[0] + inner[1].length + 1 != len(integrand):
            break
        signs.append(integrand[0])
        integrand, differentials = integrand[1 : inner[0] + 1], [inner[1], *differentials]
    variables = [variable for entry in differentials for variable in entry.variables]
    for each in signs:
        _require_whole_space(each, variables)
    if not integrand:  # ∫ dP(y) f(y), as physicists write it
        integrand, rest[:] = rest[:], []
        context.reading.now.open_ended += variables if integrand else []
    with context.closing(), context.nested():
        return _integrated(integrand, differentials, context, read)


def _require_whole_space(sign: Tree, variables: Sequence[Tree]) -> None:
    domain, end = names.lower(sign), names.upper(sign)
    is_line = (str(domain), str(end).lstrip("+ ")) == ("- \\infty", "\\infty")
    is_whole = names.is_whole_space(domain) or set(names.listed(domain)) <= set(variables)
    if not is_line and not (is_whole and end == NOTHING):
        raise Unreadable(f"{shortened(str(sign))} is over a part of the space")


def _integrated(integrand: list[Tree], differentials: list[Differential], context: Context, read: Factors) -> Value:
    def needs_another(entry: Differential) -> bool:
        others = {variable for other in differentials if other is not entry for variable in other.variables}
        return not others.isdisjoint(entry.measure.walk())

    outermost_first = differentials[::-1]
    binders, plain, inner = list[Over](), list[Basic](), context
    with ExitStack() as stack:
        for measure, variables, _ in sorted(outermost_first, key=needs_another):
            if measure == NOTHING:
                inner = stack.enter_context(inner.binding(variables, [variable_space(variables[0], inner)]))
                plain += inner.points
                context.reading.now.conventions.add("Lebesgue")
            else:
                inner, binder = drawn(measure, variables, inner, stack, gathered("product", integrand))
                binders.insert(0, binder)
        values = read(integrand, inner.but(is_summand=bool(plain))) if integrand else []
    if plain and binders:
        raise Unreadable("one integral is against both a measure and a plain variable")
    if any(isinstance(value, Law) for value in values):
        return mixture(values, binders, plain)
    if plain:
        return laws.summed(values, plain, context)
    if any(laws.is_density(part) for value in values for part in Mul.make_args(value)):
        context.reading.doubt("a density is integrated against a measure that may be its reference")
    require_clear_dependence([Mul(*values)], binders, context)
    return Expect(Mul(*values), *binders)


def mixture(values: list[Value], binders: list[Over], summed: Sequence[Basic]) -> Law:
    """The integral of a kernel under the binders, or its sum over the points `summed`."""
    kernel, *others = (value for value in values if isinstance(value, Law))
    weights = [value for value in values if not isinstance(value, Law)]
    if others:
        raise Unreadable("a product of measures is integrated")
    if summed:
        binders, weights = laws.weights(weights, summed)
        binders.reverse()
    measure = Mul(*weights) * kernel.measure if Mul(*weights) != 1 else kernel.measure
    return replace(kernel, measure=reduce(Mixture, binders, measure))


def drawn(measure: Tree, named: Sequence[Tree], context: Context, stack: ExitStack, body: Tree) -> tuple[Context, Over]:
    """A context in which the named variables are drawn from the measure. With none, `P_X` binds X and x."""
    law = laws.closed(context.law(measure, variable_space(named[0], context) if len(named) == 1 else None))
    variables = [named[position] for position in laws.positions(law, named)] or law.labels
    inner = stack.enter_context(laws.drawing(law, variables, context))
    context.reading.now.open_ended += variables or [names.ANY_POINT]
    if not named:
        arguments = {item for part in body.walk() for item in names.listed(names.inside(part))}
        others = [names.recased(label, capital=not names.is_capital(label)) for label in variables]
        aliases = zip(variables, others, inner.points, strict=False)
        bindings = {other: point for label, other, point in aliases if not {label, other} <= arguments}
        inner = inner.but(bindings={**inner.bindings, **bindings}, is_anonymous=True)
    return inner, Over(laws.nested(inner.points), law.measure)


def require_clear_dependence(bodies: Sequence[Expr], binders: Sequence[Over], context: Context) -> None:
    """In an integrand that does not show the variable, an unknown letter may be a function of it."""
    reading, free = context.reading, set().union(*(body.free_symbols for body in bodies))
    variables = {leaf for binder in binders for leaf in leaves(binder.variable)}
    unknown = {name for symbol, name in reading.now.scalars.items() if symbol in free} - reading.scope.scalars
    if unknown and variables.isdisjoint(free.union(*(binder.measure.free for binder in binders))):
        name = min(unknown)
        raise Unreadable(f"{name} may be a constant or a function; write % symgibbs: scalar {name}, or its argument")
