"""Notation that needs no definition: divergences, and the entropy and information of random variables."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from sympy import Basic, Expr

from symgibbs.language import divergences
from symgibbs.language.constructions import ProductMeasure
from symgibbs.language.generators import DivergenceGenerator
from symgibbs.language.integrals import Expect
from symgibbs.language.random_variables import Entropy, Information, random_variables
from symgibbs.papers import laws, names
from symgibbs.papers.arithmetic import logarithm
from symgibbs.papers.calls import Call, written
from symgibbs.papers.families import chain_for, independent
from symgibbs.papers.generators import generator_of
from symgibbs.papers.reading import Closure, Context, Law
from symgibbs.papers.scope import Declaration, Definition
from symgibbs.papers.syntax import NOTHING, Tree, gathered
from symgibbs.papers.tokens import Unreadable, shortened
from symgibbs.papers.typography import commands

_DIVERGENCES = {
    "D|KL|DKL|[Dd]_KL|D_kl": divergences.KL,
    r"TV|[Dd]_TV|delta_TV": divergences.TotalVariation,
    r"chi\^2|[Dd]_chi\^2": divergences.ChiSquared,
    r"H\^2|Hel\^2|d_H\^2": divergences.SquaredHellinger,
    "JSD?|[Dd]_JSD?": divergences.JensenShannon,
}


def _bare(name: Tree) -> str:
    """A name without its fonts."""
    return re.sub(r"\\math[a-z]+|[\\{} ]", "", str(name))


def is_standard(name: Tree) -> bool:
    return _bare(name) in ("H", "I") or any(re.fullmatch(pattern, _bare(name)) for pattern in _DIVERGENCES)


def value_of(call: Call) -> Expr | None:
    if not call.has_arguments or call.wants_law:
        return None
    arguments, context = call.arguments
    if _bare(call.name) == "H" and len(call.all_arguments) == 1:
        return _entropy(_of_a_measure(call, arguments), context)
    if _bare(call.name) == "I" and arguments.marks == [";"]:
        return _information(call)
    divergence = next((kind for pattern, kind in _DIVERGENCES.items() if re.fullmatch(pattern, _bare(call.name))), None)
    if divergence is None and names.letter(call.name) == "D" and "\\|" in arguments.marks:
        divergence = _ordered_divergence(call)
    if divergence is None:
        if _bare(call.name) in ("H", "I") or "\\|" in arguments.marks:
            raise Unreadable(f"{call} is not standard notation; write % symgibbs: define {call} = ...")
        return None
    if arguments.marks not in (["\\|"], [","], [";"], ["\\mid"], ["\\|", "\\mid"]):
        raise Unreadable(f"{call} does not have two arguments")
    first, second, *condition = arguments.operands
    context.reading.now.conventions |= {"nats"} if divergence is not divergences.TotalVariation else set()
    if divergence is divergences.SquaredHellinger:
        context.reading.doubt("the squared Hellinger distance is read without a factor 1/2; define it to be sure")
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
    if names.is_name(tree) and tree not in context.bindings and not context.reading.scope.about(tree):
        if names.letter(tree) not in ("P", "Q", "q", "\\pi", "\\mu"):
            raise Unreadable(f"{call} may be the entropy of a law or of a number; write % symgibbs: probability {tree}")
    return laws.closed(context.law(tree))


def _entropy(law: Law, context: Context) -> Expr:
    context.reading.now.conventions.add("nats")
    spaces = laws.coordinate_spaces(law.measure.space, len(law.labels) or 1, context)
    with context.binding([], spaces) as inner:
        point = laws.nested(inner.points)
        return -Expect(logarithm(laws.density(law.measure, point)), (point, law.measure))


def _information(call: Call) -> Expr:
    """`I(P_{Y|X}; P_X)`, in either order."""
    context = call.arguments.context
    prior, kernel = sorted(
        (context.law(closure.tree) for closure in call.all_arguments), key=lambda law: len(law.inputs)
    )
    if not kernel.inputs or prior.inputs:
        raise Unreadable(f"{call} needs random variables, or a kernel and the law of its input")
    context.reading.now.conventions.add("nats")
    return divergences.MutualInformation(*laws.given(kernel, prior, context))


def variable_names(tree: Tree, context: Context) -> list[Tree] | None:
    """The random variables in `X`, `X, Y`, `(X, Y)` or `XY`; None if anything else stands there."""
    tree, context = written(Closure(names.unbracketed(tree), context))
    if tree.kind in ("list", "product", "group") and set(tree.marks) <= {","}:
        parts = [variable_names(part, context) for part in tree.operands]
        is_applied = tree.kind == "product" and any(part.kind == "group" for part in tree.parts)
        return None if None in parts or is_applied else [name for part in parts for name in part or ()]
    entries = [
        entry
        for entry in context.reading.scope.about(tree)
        if entry.name == tree or getattr(entry, "is_labelled", False) and names.variable_labels(tree)[0]
    ]
    if entries and isinstance(entries[-1], Definition):
        is_tuple = entries[-1].body.kind == "group" and tree not in entries[-1].mentions
        return variable_names(entries[-1].body, context.but(bindings={})) if is_tuple else None
    if (
        not names.is_capital(tree)
        or names.is_set_font(tree)
        or any(getattr(entry, "is_measure", False) for entry in entries)
    ):
        return None
    if names.letter(tree) in ("P", "Q") and names.variable_labels(names.split_conditions(tree)[0])[0]:
        return None
    if tree in context.bindings or any(
        isinstance(context.bindings.get(name), Basic) for name in names.script_names(tree)
    ):
        raise Unreadable(
            f"{shortened(str(tree))} depends on a bound variable; sums of entropies are read only over 1, ..., 3 and the like"
        )
    rule = {name: written(Closure(name, context)).tree for name in names.script_names(tree)}
    return [names.replaced(tree, rule)]


def variables(groups: Sequence[list[Tree]], context: Context) -> list[tuple[Basic, ...]]:
    reading = context.reading
    reading.learn(*(("random", name) for group in groups for name in group))
    everything = sorted(fact[1] for fact in reading.facts if fact[0] == "random")
    made = dict(zip(everything, random_variables([reading.name(str(name)) for name in everything]), strict=True))
    for name in (name for group in groups for name in group):
        reading.name(str(name), "random variable")
        reading.now.spelling[made[name]] = str(name)
        if (
            names.upper(name).kind not in ("nothing", "group")
            and names.upper(name).text != "*"
            or any(
                part.kind in ("sum", "list", "group") or part.text in ("<", "\\le") for part in names.lower(name).walk()
            )
        ):
            reading.doubt(f"{name} is read as one random variable, unrelated to the others")
    return [tuple(made[name] for name in group) for group in groups]


def of_random_variables(call: Call) -> Expr | None:
    """H(X, Y | Z) and I(X; Y | Z). Beside densities, they are those of the declared joint density."""
    letter = _bare(call.name)
    if letter not in ("H", "I") or not call.has_arguments:
        return None
    arguments, context = call.arguments
    main, *condition = names.cut(arguments, "\\mid")
    parts = names.cut(main, ";", "\\wedge", ":")
    parts = main.operands if letter == "I" and main.marks == [","] else parts
    groups = [variable_names(part, context) for part in (*parts, *condition)]
    if len(condition) > 1 or len(parts) != 1 + (letter == "I") or None in groups:
        return None
    known = [group for group in groups if group] + ([] if condition else [[]])
    context.reading.now.conventions.add("nats")
    if ("linked",) in context.reading.facts:
        is_defined = any(isinstance(entry, Definition) for entry in context.reading.scope.about(call.name))
        return _of_densities(call, known, is_defined)
    *found, given = variables(known, context)
    return Entropy(*found, conditioned_on=given) if letter == "H" else Information(*found, conditioned_on=given)


def _of_densities(call: Call, groups: list[list[Tree]], is_defined: bool) -> Expr | None:
    context = call.arguments.context.but(bindings={})
    *parts, given = ([names.recased(name, capital=False) for name in group] for group in groups)
    everything = list(dict.fromkeys(name for group in (*parts, given) for name in group))
    spell = _joint_density(everything, context)
    if spell is None:
        if is_defined:
            return None
        raise Unreadable(
            f"{call} stands beside measures, but the law of its variables is not declared; write % symgibbs: probability p({', '.join(map(str, everything))})"
        )

    def entropy(*chosen: list[Tree]) -> Expr:
        kept = [name for name in everything if any(name in group for group in chosen)]
        return _entropy(context.law(spell(kept)), context) if kept else 0

    if len(parts) == 1:
        return entropy(*parts, given) - entropy(given)
    return entropy(parts[0], given) + entropy(parts[1], given) - entropy(*parts, given) - entropy(given)


def _joint_density(variables: list[Tree], context: Context):  # type: ignore[no-untyped-def]
    """How the one declared law that covers these variables is written for some of them."""
    families: dict[tuple[Tree, bool], list[Declaration]] = {}
    for entries in context.reading.scope.entries.values():
        for entry in entries:
            if isinstance(entry, Declaration) and entry.kind == "probability" and entry.variables:
                families.setdefault((entry.name, entry.is_labelled), []).append(entry)
    capitals = [names.recased(name, capital=True) for name in variables]
    covering = [
        key
        for key, family in families.items()
        if chain_for(independent(family), set(capitals if key[1] else variables), set())
    ]
    covering = [key for key in covering if key[0].text in ("p", "P")] if len(covering) > 1 else covering
    if len(covering) != 1:
        return None
    name, is_labelled = covering[0]

    def spell(kept: list[Tree]) -> Tree:
        listed = gathered(
            "list", names.with_commas([names.recased(variable, capital=is_labelled) for variable in kept])
        )
        return names.rescripted(name, listed, names.upper(name)) if is_labelled else names.applied(name, listed)

    return spell
