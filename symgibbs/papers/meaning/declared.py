"""Names that stand for arbitrary measures, densities and functions, whether the paper declares them or not."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Basic, Expr, Function

from symgibbs.language.generators import DivergenceGenerator
from symgibbs.papers.meaning import laws, names, points
from symgibbs.papers.meaning.calls import Call, written
from symgibbs.papers.meaning.families import arbitrary
from symgibbs.papers.meaning.members import member
from symgibbs.papers.meaning.reading import Closure, Context, Law, Value
from symgibbs.papers.meaning.scope import Declaration
from symgibbs.papers.tex.syntax import Tree
from symgibbs.papers.tex.tokens import Unreadable


def spelled_out(name: Tree, context: Context) -> Tree:
    """The name, with each parameter in its scripts replaced by what it stands for."""
    inside = {part: points.binding_of(part, context) for part in names.script_names(name) if not names.is_capital(part)}
    rule = {part: written(binding).tree for part, binding in inside.items() if isinstance(binding, Closure)}
    return names.rescripted(name, names.replaced(names.lower(name), rule), names.replaced(names.upper(name), rule))


def _is_bound(tree: Tree, context: Context) -> bool:
    tree, context = written(Closure(tree, context))
    return isinstance(context.bindings.get(tree), Basic)


def indices(pattern: Tree, name: Tree, call: Call) -> list[Basic] | None:
    """The points in the scripts of a name such as `W_x`, or None if it is another name than `pattern`.

    A small letter in a script is a mere label, unless the statement binds it somewhere.
    """
    context, reading = call.context, call.context.reading
    pairs = names.match(pattern, name, lambda part: part is not pattern and names.is_small(part))
    if pairs is None:
        return [] if pattern == spelled_out(name, context) else None
    own = {closure.tree for closure in call.all_arguments}
    bound = [label for label, found in pairs if _is_bound(found, context) and found not in own]
    for label, found in pairs:
        shown = written(Closure(found, context)).tree
        is_variant = shown.text.startswith("'") and names.head(shown) == names.head(label)
        if shown != label and label not in bound and not is_variant and ("index", pattern, label) not in reading.facts:
            return [] if pattern == spelled_out(name, context) else None
        bound += [label] if is_variant and shown != label else []
    reading.learn(*(("index", pattern, label) for label in bound))
    indexed = [(label, found) for label, found in pairs if ("index", pattern, label) in reading.facts]
    seen = {part for _, found in indexed for part in found.walk()}
    if any(names.is_small(part) and _is_bound(part, context) for part in set(names.script_names(name)) - seen - own):
        raise Unreadable(f"it is not clear how {call} depends on its index")
    return [points.argument(Closure(found, context), (pattern, label)) for label, found in indexed]


def value_of(call: Call, declarations: Sequence[Declaration]) -> Value | None:
    """The call's value by a declaration of that very name, or else by the latest that covers it."""
    families: dict[tuple[Tree, bool], list[Declaration]] = {}
    for declaration in declarations:
        families.setdefault((declaration.name, declaration.is_labelled), []).append(declaration)
    unlabelled = names.unlabelled(call.name)
    exact = [(spelled_out(call.name, call.context), False), (unlabelled, True)]
    for key in sorted(families, key=lambda key: (key not in exact, -families[key][-1].time)):
        name, latest = unlabelled if key[1] else call.name, families[key][-1]
        index = None if name is None else indices(key[0], name, call)
        if index is not None and (value := _instance(call, families[key], index)) is not None:
            if latest.is_guessed and latest.kind != "scalar":
                call.context.reading.now.undeclared.setdefault(str(call.name), _comment(latest, call))
            return value
    return None


def _comment(declaration: Declaration, call: Call) -> str:
    is_simple = all(names.is_small(closure.tree) for closure in call.all_arguments)
    is_plain = declaration.is_measure and (declaration.is_labelled or not declaration.variables)
    return f"{declaration.kind} {call.name if is_plain or not is_simple else call}"


def _instance(call: Call, family: list[Declaration], index: list[Basic]) -> Value | None:
    declaration, context = family[-1], call.context
    text, reading = str(declaration.name), context.reading
    if declaration.kind == "scalar" and not index:
        return None if call.has_arguments else points.scalar(declaration.name, context)
    if declaration.kind == "generator":
        return DivergenceGenerator(reading.name(text, "function"))(only_argument(call))
    if not declaration.is_measure:
        return _function(call, declaration, index)
    if declaration.variables:
        law = member(call, [factor for factor in family if factor.variables and factor.is_measure], index)
        return None if law is None else read_at(law, call, is_density=not declaration.is_labelled)
    if call.given and not call.may_be_constant:
        return None
    space = reading.spaces.of(("measure", reading.name(text, "measure")), "S", context.like)
    return read_at(Law(arbitrary(declaration.kind, text, index, space, context)), call)


def only_argument(call: Call) -> Expr:
    if len(call.all_arguments) != 1:
        raise Unreadable(f"{call} needs one argument")
    return call.arguments.context.number(call.arguments.tree)


def _function(call: Call, declaration: Declaration, index: list[Basic]) -> Expr:
    reading, text = call.context.reading, str(declaration.name)
    if call.wants_law or call.conditions:
        raise Unreadable(f"{call} is a function, where a measure is needed")
    variables = (*declaration.variables, *declaration.conditions)
    closures = call.all_arguments
    if not closures and declaration.kind == "function":
        closures = default_arguments(variables, call)
    if len(closures) != reading.now.arities.setdefault(text, len(variables) or len(closures)):
        raise Unreadable(f"{call.name} is written with different numbers of arguments")
    values = [points.argument(closure, (text, position)) for position, closure in enumerate(closures)]
    return Function(reading.name(text, "function"))(*index, *values)


def default_arguments(variables: Sequence[Tree], call: Call) -> list[Closure]:
    """The arguments of a function that is written without them: the variables of the integral around it."""
    context = call.context
    by_name = [Closure(variable, context) for variable in variables]
    bound = [context.bindings.get(variable) for variable in variables]
    if len(variables) in (0, len(context.points)) and context.points:
        if set(bound) == set(context.points):
            return by_name
        if context.is_anonymous or not any(bound):
            return [context.held(point) for point in context.points]
    elif variables and not context.is_anonymous:
        return by_name
    elif not variables:
        return [Closure(names.ANY_POINT, context)]
    raise Unreadable(f"it is not clear at which point {call.name} is read; write its arguments")


def read_at(law: Law, call: Call, *, is_density: bool = False) -> Value:
    """The measure itself, or its density where the call gives a point."""
    at, context = call.at, call.context
    variables = tuple(closure.tree for closure in at)
    if len(at) == 1 and names.is_whole_space(variables[0]):
        return laws.mass(law, context)
    if len(at) == 1 and names.is_set(variables[0]) and variables[0] not in at[0].context.bindings:
        context.reading.doubt(f"the set {variables[0]} is read as every set")
        return law
    if call.wants_law and at:
        labels = tuple(variables[position] for position in laws.positions(law, variables))
        return replace(law, labels=labels, written=variables)
    if not at and is_density and context.points and not (call.wants_law or context.wants_measure):
        at = default_arguments([names.recased(label, capital=False) for label in law.written or law.labels], call)
    if not at:
        return law
    ordered = [at[position] for position in laws.positions(law, [names.PLACEHOLDER] * len(at))]
    return laws.density(laws.closed(law).measure, points.point_of(law.measure.space, ordered, context))
