"""H(X, Y | Z) and I(X; Y | Z). Beside densities, they are those of the joint density that the formula is about."""

from collections.abc import Sequence

from sympy import Basic, Expr, S

from symgibbs.language.random_variables import Entropy, Information, random_variables
from symgibbs.papers.meaning import names, standard
from symgibbs.papers.meaning.calls import Call, written
from symgibbs.papers.meaning.families import chain_for, independent
from symgibbs.papers.meaning.reading import Closure, Context
from symgibbs.papers.meaning.scope import Declaration, Definition, Scope
from symgibbs.papers.tex.syntax import NOTHING, Tree
from symgibbs.papers.tex.tokens import Unreadable, shortened


def value_of(call: Call) -> Expr | None:
    letter, (arguments, context) = standard.unadorned(call.name), call.arguments
    if letter not in ("H", "I") or not call.has_arguments:
        return None
    main, *condition = names.cut(arguments, "\\mid")
    parts = main.operands if (letter, main.marks) == ("I", [","]) else names.cut(main, ";", "\\wedge", ":")
    fixed = [item for part in condition for item in names.listed(part) if fixes_a_variable(item)]
    others = [[item for item in names.listed(part) if item not in fixed] for part in condition]
    condition = [names.conditional(items) for items in others if items] if fixed else condition
    found = [variable_names(part, context) for part in (*parts, *condition)]
    if len(condition) > 1 or len(parts) != 1 + (letter == "I") or None in found:
        return None
    groups = [group for group in found if group] + ([] if condition else [[]])
    if all(_is_law(name, context.reading.scope) for group in groups for name in group):
        return None
    context.reading.now.conventions.add("nats")
    if fixed or ("linked",) in context.reading.facts:
        return _of_densities(call, groups, fixed)
    *made, given = variables(groups, context)
    return (Entropy if letter == "H" else Information)(*made, conditioned_on=given)


def fixes_a_variable(item: Tree) -> bool:
    """Such as the `X=x` of `H(Y | X=x)`."""
    if item.kind != "relation" or item.marks != ["="]:
        return False
    variable, value = item.operands
    return _is_plain_capital(variable) and value == names.recased(variable, capital=False)


def variable_names(tree: Tree, context: Context) -> list[Tree] | None:
    """The random variables in `X`, `X, Y`, `(X, Y)` or `XY`; None if anything else stands there."""
    tree, context = written(Closure(names.unbracketed(tree), context))
    if tree.kind in ("list", "product", "group") and set(tree.marks) <= {","}:
        parts = [variable_names(part, context) for part in tree.operands]
        is_applied = tree.kind == "product" and any(part.kind == "group" for part in tree.parts)
        return None if None in parts or is_applied else [name for part in parts for name in part or ()]
    scope = context.reading.scope
    definition = scope.latest(tree)
    if isinstance(definition, Definition) and definition.arguments == NOTHING and _is_of_variables(definition, scope):
        is_flat = not any(isinstance(scope.latest(name), Definition) for name in definition.mentions)
        is_tuple = is_flat and definition.body.kind == "group"
        if is_tuple and (members := variable_names(definition.body, context.but(bindings={}))):
            return members
        context.reading.doubt(f"{tree} is read as any random variable, without its definition at {definition.place}")
    if not _is_plain_capital(tree):
        return None
    indices = {name: written(Closure(name, context)).tree for name in names.script_names(tree)}
    if any(isinstance(context.bindings.get(name), Basic) for name in (tree, *indices)):
        raise Unreadable(
            f"{shortened(str(tree))} depends on a bound variable; a sum of entropies needs numbers as ends"
        )
    return [names.replaced(tree, indices)]


def _is_of_variables(definition: Definition, scope: Scope) -> bool:
    """Whether it defines a variable from others, and not a number or a measure that only shares its letter."""
    is_number = any(names.head(part) in (*names.FUNCTIONS, "e", "\\sum") for part in definition.body.walk())
    return not is_number and not _is_law(definition.name, scope)


def _is_law(name: Tree, scope: Scope) -> bool:
    if isinstance(entry := scope.latest(name), Definition):
        is_density = entry.form != "value" or "\\mid" in entry.arguments.marks
        return is_density or (entry.arguments == NOTHING and any(map(scope.may_be_measure, entry.mentions)))
    return scope.is_measure(name)


def _is_plain_capital(tree: Tree) -> bool:
    is_law = names.letter(tree) in ("P", "Q") and names.unlabelled(tree) is not None
    return names.is_capital(tree) and not names.is_set_font(tree) and not is_law


def _may_be_block(name: Tree) -> bool:
    """Such as `X^n`, `X_{1:n}` and `X_{<i}`, which contain other variables."""
    above, below = names.upper(name), names.lower(name)
    is_plain_index = below.kind in ("nothing", "number") or (names.is_name(below) and not names.is_capital(below))
    return (above.kind not in ("nothing", "group") and above.text != "*") or not is_plain_index


def variables(groups: Sequence[list[Tree]], context: Context) -> list[tuple[Basic, ...]]:
    """The random variables of these names. All those of one statement share a joint law."""
    reading, used = context.reading, [name for group in groups for name in group]
    reading.learn(*(("random", name) for name in used))
    everything = [name for (name,) in reading.known("random")]
    made = dict(zip(everything, random_variables([reading.name(str(name)) for name in everything]), strict=True))
    for name in used:
        reading.name(f"random {name}", "random variable")
        reading.now.spelling[made[name]] = str(name)
        if _may_be_block(name) and any(other != name and names.head(other) == names.head(name) for other in everything):
            reading.doubt(f"{name} is read as one random variable, unrelated to the others")
    return [tuple(made[name] for name in group) for group in groups]


def _of_densities(call: Call, groups: list[list[Tree]], fixed: list[Tree]) -> Expr | None:
    outer, values = call.arguments.context, [item.operands[1] for item in fixed]
    context = outer.but(bindings={name: outer.bindings[name] for name in values if name in outer.bindings})
    everything = list(
        dict.fromkeys([*(name for group in groups for name in group), *(item.parts[0] for item in fixed)])
    )
    family = _declared_law(everything, context) or _guessed_law(everything, context)
    if family is None:
        if any(isinstance(entry, Definition) for entry in context.reading.scope.about(call.name)):
            return None
        density = f"p({', '.join(str(names.recased(name, capital=False)) for name in everything)})"
        raise Unreadable(f"{call} needs the law of its variables, as in % symgibbs: probability {density}")

    def entropy(*chosen: list[Tree]) -> Expr:
        kept = [name for name in everything if any(name in group for group in chosen)]
        targets = [names.recased(name, capital=family.is_labelled) for name in kept]
        listed = names.conditional(targets, fixed if family.is_labelled else values)
        labelled = names.rescripted(family.name, listed, names.upper(family.name))
        law = labelled if family.is_labelled else names.applied(family.name, listed)
        return standard.entropy(context.law(law), context) if kept else S.Zero

    *parts, given = groups
    if len(parts) == 1:
        return entropy(*parts, given) - entropy(given)
    return entropy(parts[0], given) + entropy(parts[1], given) - entropy(*parts, given) - entropy(given)


def _declared_law(variables: list[Tree], context: Context) -> Declaration | None:
    families: dict[tuple[Tree, bool], list[Declaration]] = {}
    for entries in context.reading.scope.entries.values():
        for entry in entries:
            if isinstance(entry, Declaration) and entry.kind == "probability" and entry.variables:
                families.setdefault((entry.name, entry.is_labelled), []).append(entry)
    covering = [
        family[0]
        for (_, is_labelled), family in families.items()
        if chain_for(independent(family), {names.recased(name, capital=is_labelled) for name in variables}, set())
    ]
    return _the_one(covering)


def _guessed_law(variables: list[Tree], context: Context) -> Declaration | None:
    small = {names.recased(name, capital=False) for name in variables}
    uses = [use for (use,) in context.reading.known("request")]
    related = [
        use
        for use in uses
        if small & {names.recased(name, capital=False) for name in (*use.variables, *use.conditions)}
    ]
    return _the_one(list({(use.name, use.is_labelled): use for use in related}.values()))


def _the_one(laws: list[Declaration]) -> Declaration | None:
    """Among several, the law of the random variables is the one called p or P."""
    laws = [law for law in laws if law.name.text in ("p", "P")] if len(laws) > 1 else laws
    return laws[0] if len(laws) == 1 else None
