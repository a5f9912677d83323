"""Convex generators f, and what is written with them: D_f, f′, f*, (f*)′ and the optimiser that f regularises."""

from typing import Any

from sympy import Expr, Lambda, Symbol

from symgibbs.language.generators import DivergenceGenerator, FGibbs, FNormaliser
from symgibbs.papers.meaning import laws, names
from symgibbs.papers.meaning.calls import written
from symgibbs.papers.meaning.reading import Closure, Context, Law
from symgibbs.papers.meaning.scope import Declaration, Definition
from symgibbs.papers.tex.syntax import NOTHING, Tree
from symgibbs.papers.tex.tokens import Unreadable


def generator_of(name: Tree, context: Context) -> Any:
    """A declared generator, or a function of one number that the paper defines; else None."""
    name, context = written(Closure(name, context))
    entry = context.reading.scope.latest(name)
    if entry == Declaration("generator", name):
        return DivergenceGenerator(context.reading.name(str(name), "function"))
    if not isinstance(entry, Definition) or entry.arguments == NOTHING or not names.is_small(entry.arguments):
        return None
    ratio = Symbol(context.reading.name("\\mathrm{ratio}"), nonnegative=True)
    held = context.held(ratio)
    inside = context.but(bindings={**context.bindings, **held.context.bindings})
    return Lambda(ratio, inside.number(names.applied(name, held.tree)))


def regularised(definition: Definition, context: Context) -> Law | Expr:
    """The `optimiser` or the `normaliser` of f, h(y), Q(y), λ."""
    f, cost, reference, weight = definition.body.operands
    generator, law = generator_of(f, context), laws.closed(context.law(reference))
    if generator is None:
        raise Unreadable(f"{f} is not a generator; write % symgibbs: generator {f}")
    with laws.drawing(law, law.labels, context) as inner:
        parts = generator, inner.number(cost), (laws.nested(inner.points), law.measure), context.number(weight)
    return Law(FGibbs(*parts)) if definition.form == "optimiser" else FNormaliser(*parts)
