"""Using the paper's definitions. A parameter stands for its argument as that was written."""

from dataclasses import dataclass, replace

from sympy import Basic, Mul

from symgibbs.language.measures import Posterior, WithDensity
from symgibbs.language.references import Counting
from symgibbs.language.spaces import Point
from symgibbs.papers.meaning import laws, names, points
from symgibbs.papers.meaning.calls import Call, open_condition, written
from symgibbs.papers.meaning.declared import default_arguments, read_at
from symgibbs.papers.meaning.families import variable_space
from symgibbs.papers.meaning.generators import regularised
from symgibbs.papers.meaning.reading import Closure, Context, Inputs, Law, Shadowed, Value
from symgibbs.papers.meaning.scope import Definition
from symgibbs.papers.tex.syntax import NOTHING, Tree
from symgibbs.papers.tex.tokens import Unreadable


@dataclass
class Match:
    definition: Definition
    pairs: list[tuple[Tree, Closure]]
    distance: int
    """How many parameters stand for something of another letter."""


def _is_density(definition: Definition, call: Call) -> bool:
    is_written_so = names.letter(definition.name) in names.MEASURE_LETTERS or "\\mid" in definition.arguments.marks
    return definition.form != "value" or is_written_so or bool(definition.conditions) or call.wants_law


def matching(definition: Definition, call: Call) -> Match | None:
    def is_parameter(part: Tree) -> bool:
        return part is not definition.name and definition.is_parameter(part)

    in_name = names.match(definition.name, call.name, is_parameter)
    if in_name is None or any(names.is_small(own) and _is_label(found, call.context) for own, found in in_name):
        return None
    if (in_arguments := _matching_arguments(definition, call)) is None:
        return None
    pairs = [(own, Closure(found, call.context)) for own, found in in_name] + in_arguments
    moved = sum(names.letter(own).lower() != names.letter(found.tree).lower() for own, found in in_arguments)
    is_shared_letter = names.head(definition.name) in ("p", "q") and not names.unlabelled(definition.name)
    if moved and is_shared_letter and definition.form == "value":
        return None  # p(x) and p(z) are different densities
    if len({(own, found.tree) for own, found in pairs}) > len({own for own, _ in pairs}):
        return None
    lacks_arguments = not call.has_arguments and not all(map(names.is_small, names.listed(definition.arguments)))
    return Match(definition, pairs, moved + sum(own != found for own, found in in_name) + lacks_arguments)


def _matching_arguments(definition: Definition, call: Call) -> list[tuple[Tree, Closure]] | None:
    """A density or a kernel may be written without its point or its conditions."""
    at, conditions = definition.variables, definition.given
    if _is_density(definition, call) and (conditions or not call.at or not at):
        if call.at and at and len(call.at) != len(at):
            return None
        if call.given and len(call.given) != len(conditions) and (conditions or not call.may_be_constant):
            return None
        given = [(variable, value) for (_, variable), value in zip(conditions, call.given, strict=False) if value]
        return given + list(zip(at, call.at, strict=False))
    if NOTHING in (definition.arguments, call.arguments.tree):
        return []
    pairs = names.match(definition.arguments, call.arguments.tree, definition.is_parameter)
    return None if pairs is None else [(own, Closure(found, call.arguments.context)) for own, found in pairs]


def _is_label(tree: Tree, context: Context) -> bool:
    """A word or a capital in a script, as in `P_X` or `p_{data}`, is no value for the t of `P_t`."""
    if tree.kind == "list" or tree.text == "*" or (tree.kind == "product" and all(map(names.is_capital, tree.parts))):
        return True
    is_known = tree in context.bindings or bool(context.reading.scope.about(tree))
    return names.is_name(tree) and not names.is_small(tree) and not is_known


def unfolded(match: Match, call: Call) -> Value:
    definition = match.definition
    if definition.problem:
        raise Unreadable(f"the definition of {definition.name} at {definition.place} was not read")
    context, inputs = _inside(match, call)
    variables = definition.variables
    if definition.form in ("optimiser", "normaliser"):
        value = regularised(definition, context)
        return read_at(_labelled(value, definition, inputs), call) if isinstance(value, Law) else value
    if definition.form != "value":
        return read_at(_labelled(_measure(definition, context), definition, inputs), call)
    wants_measure = call.wants_law or (not call.at and (context.wants_measure or not context.points))
    if variables and wants_measure and _is_density(definition, call) and all(map(names.is_letter, variables)):
        return read_at(replace(_from_density(definition.body, variables, context), inputs=inputs), call)
    if not variables and call.wants_law:
        return read_at(_labelled(context.law(definition.body), definition, inputs), call)
    are_points = bool(variables) and all(map(names.is_small, variables))
    if are_points and not call.at and len(variables) == len(context.points):
        context = _bound(context, list(zip(variables, default_arguments(variables, call), strict=True)))
    if not variables and call.at:
        return _at_points(definition, context, inputs, call)
    value = context.value(definition.body)
    if isinstance(value, Law):
        return _labelled(value, definition, inputs)
    if are_points and _is_density(definition, call) and value.has(Counting) and not isinstance(value, Mul):
        at = [points.point(variable, context, or_number=True) for variable in variables]
        if len(value.atoms(Point) & {*at}) == len(at):
            return laws.as_mixture(value, at)
    return value


def _at_points(definition: Definition, context: Context, inputs: Inputs, call: Call) -> Value:
    """A name that was defined with no argument: a measure at a point, or a function such as `g := f + h`."""
    if _is_density(definition, call) or names.is_set(call.at[0].tree):
        return read_at(_labelled(context.law(definition.body), definition, inputs), call)
    return applied(Closure(definition.body, context), call)


def applied(expression: Closure, call: Call) -> Value:
    """An expression in functions or measures, at the call's arguments."""
    at = tuple(points.point(*closure, or_number=True) for closure in call.all_arguments)
    value = expression.context.but(points=at, is_anonymous=True).value(expression.tree)
    if isinstance(value, Law):
        return read_at(value, call)
    if not any(point.free_symbols & value.free_symbols for point in at):
        raise Unreadable(f"{call} may be a product or a function's value; write \\cdot for a product")
    return value


def _inside(match: Match, call: Call) -> tuple[Context, Inputs]:
    pairs, outer = list(match.pairs), call.context
    inputs: Inputs = ()
    for label, variable in match.definition.given:
        if variable not in dict(pairs):
            closure, opened = open_condition(label, outer)
            pairs.append((variable, closure))
            inputs += opened
    kept = {name: Shadowed if isinstance(value, Closure) else value for name, value in outer.bindings.items()}
    return _bound(outer.but(bindings=kept, time=match.definition.time), pairs), inputs


def _bound(context: Context, pairs: list[tuple[Tree, Closure]]) -> Context:
    bindings = dict(context.bindings)
    for parameter, closure in pairs:
        key = names.split_conditions(parameter)[0]
        if parameter != closure.tree:
            bindings[key] = closure
        elif key in closure.context.bindings:
            bindings[key] = closure.context.bindings[key]
        else:
            bindings.pop(key, None)
        if written(closure).tree == parameter and not isinstance(written(closure).context.bindings.get(key), Basic):
            bindings.pop(key, None)
    return context.but(bindings=bindings)


def _labelled(law: Law, definition: Definition, inputs: Inputs) -> Law:
    labels = names.variable_labels(definition.name)[0]
    if labels and len(labels) > 1 and sorted(labels) == sorted(law.labels):
        return replace(law, written=labels, inputs=inputs or law.inputs)
    return Law(law.measure, labels or law.labels, labels or law.written, inputs or law.inputs)


def _from_density(body: Tree, variables: list[Tree], context: Context) -> Law:
    with context.binding(variables, [variable_space(variable, context) for variable in variables]) as inner:
        return Law(laws.with_density(inner.number(body), inner.points), tuple(variables))


def _measure(definition: Definition, context: Context) -> Law:
    if definition.form == "posterior":
        return _posterior(definition, context)
    if definition.reference == NOTHING:
        law = _from_density(definition.body, definition.variables, context)
    else:
        reference = laws.closed(context.law(definition.reference))
        ordered = tuple(definition.variables[k] for k in laws.positions(reference, definition.variables))
        with laws.drawing(reference, ordered, context) as inner:
            over = (laws.nested(inner.points), reference.measure)
            law = Law(WithDensity(inner.number(definition.body), over), ordered or reference.labels)
    return replace(law, measure=law.measure / laws.mass(law, context)) if definition.form == "proportional" else law


def _posterior(definition: Definition, context: Context) -> Law:
    likelihood, prior = definition.body.operands[0], context.law(definition.body.operands[1])
    with laws.drawing(prior, prior.labels, context) as inner:
        kernel = laws.closed(inner.law(likelihood)).measure
    if not definition.given:
        raise Unreadable(f"the posterior {definition.name} needs a condition, as in P_{{X|Y=y}}")
    seen = points.point_of(kernel.space, [Closure(variable, context) for _, variable in definition.given], context)
    return Law(Posterior(kernel, (laws.nested(inner.points), prior.measure), seen))
