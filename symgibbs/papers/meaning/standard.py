"""Notation that needs no definition: divergences, and the entropy and information of measures."""

import re
from collections.abc import Callable
from functools import partial

from sympy import Expr

from symgibbs.language import divergences
from symgibbs.language.constructions import ProductMeasure
from symgibbs.language.generators import DivergenceGenerator
from symgibbs.language.integrals import Expect
from symgibbs.papers.meaning import laws, names
from symgibbs.papers.meaning.arithmetic import logarithm
from symgibbs.papers.meaning.calls import Call, written
from symgibbs.papers.meaning.generators import generator_of
from symgibbs.papers.meaning.reading import Closure, Context, Law
from symgibbs.papers.tex.syntax import NOTHING, Tree
from symgibbs.papers.tex.tokens import Unreadable
from symgibbs.papers.tex.typography import commands

_DIVERGENCES = {
    "D|KL|DKL|[Dd]_KL|D_kl": divergences.KL,
    r"TV|[Dd]_TV|delta_TV": divergences.TotalVariation,
    r"chi\^2|[Dd]_chi\^2": divergences.ChiSquared,
    r"H\^2|Hel\^2|d_H\^2": divergences.SquaredHellinger,
    "JSD?|[Dd]_JSD?": divergences.JensenShannon,
}


def unadorned(name: Tree) -> str:
    """A name without its fonts."""
    return re.sub(r"\\math[a-z]+|[\\{} ]", "", str(name))


def is_standard(name: Tree) -> bool:
    return unadorned(name) in ("H", "I") or any(re.fullmatch(pattern, unadorned(name)) for pattern in _DIVERGENCES)


def value_of(call: Call) -> Expr | None:
    if not call.has_arguments or call.wants_law:
        return None
    arguments, context = call.arguments
    if unadorned(call.name) == "H" and len(call.all_arguments) == 1:
        return entropy(_of_a_measure(call, arguments), context)
    if unadorned(call.name) == "I" and arguments.marks == [";"]:
        return _information(call)
    divergence: Callable[..., Expr] | None
    divergence = next(
        (kind for pattern, kind in _DIVERGENCES.items() if re.fullmatch(pattern, unadorned(call.name))), None
    )
    if divergence is None and names.letter(call.name) == "D" and "\\|" in arguments.marks:
        divergence = _ordered_divergence(call)
    if divergence is None:
        if unadorned(call.name) in ("H", "I") or "\\|" in arguments.marks:
            raise Unreadable(f"{call} is not standard notation; write % symgibbs: define {call} = ...")
        return None
    if arguments.marks not in (["\\|"], [","], [";"], ["\\mid"], ["\\|", "\\mid"]):
        raise Unreadable(f"{call} does not have two arguments")
    first, second, *condition = arguments.operands
    context.reading.now.conventions |= {"nats"} if divergence is not divergences.TotalVariation else set()
    if divergence is divergences.SquaredHellinger:
        context.reading.doubt("the squared Hellinger distance is read without a factor 1/2; define it to be sure")
    context = context.but(wants_kernel=bool(condition))
    one = context.law(first)
    other = context.law(second, one.measure.space)
    if not condition:
        return divergence(*laws.aligned(laws.closed(one), laws.closed(other), context))
    prior = laws.closed(context.law(condition[0]))
    inputs = tuple(dict.fromkeys((*one.inputs, *other.inputs)))
    # Both kernels take the same point, so they are drawn as one pair.
    pair, over = laws.given(Law(ProductMeasure(*laws.aligned(one, other, context)), inputs=inputs), prior, context)
    return Expect(divergence(*pair.args), over)


def _ordered_divergence(call: Call) -> Callable[..., Expr] | None:
    """`D_f` for a generator or a function f, and `D_α`, Rényi's, for a number."""
    order, context = written(Closure(names.lower(call.name), call.context))
    if names.upper(call.name) != NOTHING or order == NOTHING:
        return None
    generator = generator_of(order, context)
    if generator is None and order.text == "f":
        context.reading.now.undeclared["f"] = "generator f"
        generator = DivergenceGenerator(context.reading.name("f", "function"))
    if generator is not None:
        return partial(divergences.FDivergence, generator)
    if names.is_name(order) and names.letter(order) not in commands("alpha beta gamma lambda"):
        return None
    value = context.number(order)
    return divergences.KL if value == 1 else partial(divergences.Renyi, value)


def _of_a_measure(call: Call, tree: Tree) -> Law:
    context = call.arguments.context
    is_unknown = names.is_name(tree) and tree not in context.bindings and not context.reading.scope.about(tree)
    if is_unknown and names.letter(tree) not in ("P", "Q", "q", "\\pi", "\\mu"):
        raise Unreadable(f"{call} may be the entropy of a law or of a number; write % symgibbs: probability {tree}")
    if tree.kind == "sum" and not any(map(context.reading.scope.may_be_measure, tree.walk())):
        raise Unreadable(f"{call} is not read: only plain random variables may stand in H and I")
    return laws.closed(context.law(tree))


def entropy(law: Law, context: Context) -> Expr:
    context.reading.now.conventions.add("nats")
    with laws.drawing(law, [names.recased(label, capital=False) for label in law.labels], context) as inner:
        point = laws.nested(inner.points)
        return -Expect(logarithm(laws.density(law.measure, point)), (point, law.measure))


def _information(call: Call) -> Expr:
    """`I(P_{Y|X}; P_X)`, in either order."""
    context = call.arguments.context.but(wants_kernel=True)
    prior, kernel = sorted(
        (context.law(closure.tree) for closure in call.all_arguments), key=lambda law: len(law.inputs)
    )
    if not kernel.inputs or prior.inputs:
        raise Unreadable(f"{call} needs random variables, or a kernel and the law of its input")
    context.reading.now.conventions.add("nats")
    return divergences.MutualInformation(*laws.given(kernel, prior, context))
