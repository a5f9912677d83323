"""Names that stand for arbitrary measures, densities and functions, whether the paper declares them or not."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Basic, Expr, Function

from symgibbs.language.generators import DivergenceGenerator
from symgibbs.language.integrals import Expect
from symgibbs.papers import laws, names, points
from symgibbs.papers.calls import Call, open_condition, written
from symgibbs.papers.families import Chain, arbitrary, chain_for, independent, variable_space
from symgibbs.papers.reading import Closure, Context, Law, Value
from symgibbs.papers.scope import Declaration
from symgibbs.papers.syntax import NOTHING, Tree
from symgibbs.papers.tokens import Unreadable


def spelled_out(name: Tree, context: Context) -> Tree:
    """The name, with each parameter in its scripts replaced by what it stands for."""
    inside = {part: points.binding_of(part, context) for part in names.script_names(name) if not names.is_capital(part)}
    rule = {part: written(binding).tree for part, binding in inside.items() if isinstance(binding, Closure)}
    return (
        name._replace(parts=(name.parts[0], *(names.replaced(part, rule) for part in name.parts[1:]))) if rule else name
    )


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
    """The call's value by the latest declaration that covers it."""
    targets, _ = names.variable_labels(call.name)
    unlabelled = names.rescripted(call.name, NOTHING, names.upper(call.name))
    tried = set()
    exact = (spelled_out(call.name, call.context), unlabelled if targets else None)
    for declaration in sorted(reversed(declarations), key=lambda known: known.name not in exact):
        if (declaration.is_labelled and not targets) or (declaration.name, declaration.is_labelled) in tried:
            continue
        tried.add((declaration.name, declaration.is_labelled))
        index = indices(declaration.name, unlabelled if declaration.is_labelled else call.name, call)
        if index is None:
            continue
        family = [d for d in declarations if (d.name, d.is_labelled) == (declaration.name, declaration.is_labelled)]
        value = _instance(call, family, index)
        if value is not None:
            if declaration.is_guessed and declaration.kind != "scalar":
                call.context.reading.now.undeclared.setdefault(str(call.name), _comment(declaration, call))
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
        law = _member(call, [factor for factor in family if factor.variables and factor.is_measure], index)
    elif call.given and not call.may_be_constant:
        return None
    else:
        reading.name(text, "measure")
        space = reading.spaces.of(("measure", text), "S", context.like)
        law = Law(arbitrary(declaration.kind, text, index, space, context))
    return (
        None
        if law is None
        else read_at(law, call, is_density=bool(declaration.variables) and not declaration.is_labelled)
    )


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
        return [Closure(names.named("y"), context)]
    raise Unreadable(f"it is not clear at which point {call.name} is read; write its arguments")


def read_at(law: Law, call: Call, *, is_density: bool = False) -> Value:
    """The measure itself, or its density where the call gives a point."""
    at, context = call.at, call.context
    variables = tuple(closure.tree for closure in at)
    if len(at) == 1 and names.is_whole_space(variables[0]):
        with context.binding([], [law.measure.space]) as inner:
            return Expect(1, (inner.points[0], law.measure))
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
    order = laws.positions(replace(law, labels=law.labels, written=law.written or law.labels), _unnamed(len(at)))
    spaces = laws.coordinate_spaces(law.measure.space, len(at), context)
    found = [points.point(*at[position], space) for position, space in zip(order, spaces, strict=True)]
    return laws.density(laws.closed(law).measure, laws.nested(found))


def _unnamed(count: int) -> list[Tree]:
    return [names.PLACEHOLDER] * count


def _member(call: Call, family: list[Declaration], index: list[Basic]) -> Law | None:
    """The joint, marginal or conditional law that the call names, if it follows from the family."""
    context, factors = call.context, independent(family)
    request = names.variable_labels(call.name) if family[0].is_labelled else _request(call, factors)
    chain = request and chain_for(factors, set(request[0]), set(request[1]))
    if not request or not chain or len({*request[0], *request[1]}) < len(request[0]) + len(request[1]):
        return None
    targets, conditions = request
    values = call.given if call.given and (conditions or not call.may_be_constant) else (None,) * len(conditions)
    if len(values) != len(conditions):
        raise Unreadable(f"{call} has another number of conditions than it was declared with")
    known, inputs = {}, ()
    for label, value in zip(conditions, values, strict=True):
        closure, opened = (value, ()) if value else open_condition(label, context)
        known[label] = points.point(*closure, variable_space(label, context))
        inputs += opened
    shared = family[0].is_labelled and len(chain[0].variables) == 1
    context.reading.name(str(call.name) if shared else f"{family[0].name}(·)", "measure")
    if (
        family[0].is_labelled
        and not conditions
        and chain_for([replace(f, is_labelled=False) for f in factors if f is not chain[0]], set(targets), set())
    ):
        context.reading.doubt(f"{call.name} is read as any law; if it is a marginal, define it")
    network = Chain(chain, index, context)
    ordered = tuple(sorted(targets, key=network.order.index))
    return Law(network.law(ordered, known), ordered, tuple(targets), inputs)


def _request(call: Call, factors: list[Declaration]) -> tuple[Sequence[Tree], Sequence[Tree]] | None:
    """Which of the family's variables the arguments stand for: by their letters, or in a lone law by their places."""
    variables = list(dict.fromkeys(name for factor in factors for name in (*factor.variables, *factor.conditions)))
    at, given = ([_variable(closure, variables) for closure in part if closure] for part in (call.at, call.given))
    if not at and len(factors) == 1 and not given:
        return factors[0].variables, factors[0].conditions
    if not at and None not in given:
        missing = [variable for variable in variables if variable not in given]
        if len(missing) > 1 and call.has_arguments:
            raise Unreadable(f"it is not clear which variable the dot in {call} stands for")
        return missing, given
    if None not in (*at, *given):
        if len({*at, *given}) == len(at) + len(given):
            return at, given
    if len(factors) > 1 or factors[0].is_guessed:
        return None
    lone = factors[0]
    at = at or list(lone.variables)
    if (len(at), len(given)) != (len(lone.variables), len(lone.conditions)):
        return None
    if any(found not in (None, place) for found, place in zip((*at, *given), variables, strict=True)):
        if names.letter(lone.name) in ("p", "q"):
            return None
    if names.letter(lone.name) in ("p", "q"):
        call.context.reading.doubt(f"{call} is read as the declared {lone.name} at another point")
    return lone.variables, lone.conditions


def _variable(closure: Closure, variables: list[Tree]) -> Tree | None:
    """x for x, and also for x′, x_1 and X, unless another variable shares the letter."""
    tree = closure.tree
    if tree in variables:
        return tree
    alike = [name for name in variables if names.letter(name).lower() == names.letter(tree).lower()]
    is_plain = len(alike) == 1 and alike[0].kind == "name"
    return alike[0] if is_plain else None
