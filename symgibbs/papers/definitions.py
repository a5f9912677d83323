"""Using the paper's definitions. A parameter stands for its argument as that was written."""

from dataclasses import dataclass, replace

from sympy import Basic, Mul

from symgibbs.language.integrals import Expect
from symgibbs.language.measures import Posterior, WithDensity
from symgibbs.language.references import Counting
from symgibbs.language.spaces import Point
from symgibbs.papers import laws, names, points
from symgibbs.papers.calls import Call, open_condition, written
from symgibbs.papers.declared import default_arguments, read_at
from symgibbs.papers.families import variable_space
from symgibbs.papers.generators import regularised
from symgibbs.papers.reading import Closure, Context, Law, Shadowed, Value, as_number
from symgibbs.papers.scope import Definition
from symgibbs.papers.syntax import NOTHING, Tree
from symgibbs.papers.tokens import Unreadable


@dataclass
class Match:
    definition: Definition
    pairs: list[tuple[Tree, Closure]]
    distance: int
    """How many parameters stand for something of another letter."""


def _own_call(definition: Definition, context: Context) -> Call:
    return Call.of(definition.name, definition.arguments, context)


def _is_density(definition: Definition, call: Call) -> bool:
    is_written_so = names.letter(definition.name) in names.MEASURE_LETTERS or "\\mid" in definition.arguments.marks
    return definition.form != "value" or is_written_so or bool(definition.conditions) or call.wants_law


def matching(definition: Definition, call: Call) -> Match | None:
    in_name = names.match(
        definition.name, call.name, lambda part: part is not definition.name and definition.is_parameter(part)
    )
    if in_name is None or any(_is_label(found, call.context) and names.is_small(own) for own, found in in_name):
        return None
    pairs = [(own, Closure(found, call.context)) for own, found in in_name]
    own = _own_call(definition, call.context)
    expected, found = definition.arguments, call.arguments.tree
    if _is_density(definition, call) and (definition.conditions or own.after_bar or not call.at or not own.at):
        if not _fits(call.at, own.at) or (not _fits(call.given, definition.conditions or own.after_bar)):
            return None
        if call.given and not (definition.conditions or own.after_bar or call.may_be_constant):
            return None
        variables = definition.conditions or [closure.tree for closure in own.after_bar]
        labels = names.variable_labels(definition.name)[1] or variables
        for label, variable, value in zip(labels, variables, call.given, strict=False):
            pairs += [(variable or names.recased(label, capital=False), value)] if value else []
        pairs += [(variable.tree, value) for variable, value in zip(own.at, call.at, strict=False)]
    elif NOTHING not in (expected, found):
        in_arguments = names.match(expected, found, definition.is_parameter)
        if in_arguments is None:
            return None
        pairs += [(own, Closure(tree, call.arguments.context)) for own, tree in in_arguments]
    moved = [
        own for own, closure in pairs[len(in_name) :] if names.letter(own).lower() != names.letter(closure.tree).lower()
    ]
    if (
        moved
        and definition.form == "value"
        and names.head(definition.name) in ("p", "q")
        and not _has_labels(definition)
    ):
        return None  # p(x) and p(z) are different densities
    if len({(own, closure.tree) for own, closure in pairs}) > len({own for own, _ in pairs}):
        return None
    lacks_arguments = not call.has_arguments and not all(names.is_small(each.tree) for each in own.all_arguments)
    return Match(definition, pairs, len(moved) + sum(own != found for own, found in in_name) + lacks_arguments)


def _has_labels(definition: Definition) -> bool:
    return bool(names.variable_labels(definition.name)[0])


def _fits(found: tuple[object, ...] | list[Closure], expected: tuple[object, ...] | list[Closure]) -> bool:
    return not found or not expected or len(found) == len(expected)


def _is_label(tree: Tree, context: Context) -> bool:
    """A word or a capital in a script, as in `P_X` or `p_{data}`, is no value for the t of `P_t`."""
    if tree.kind == "list" or tree.text == "*" or tree.kind == "product" and all(map(names.is_capital, tree.parts)):
        return True
    return (
        names.is_name(tree)
        and not names.is_small(tree)
        and tree not in context.bindings
        and not context.reading.scope.about(tree)
    )


def unfolded(match: Match, call: Call) -> Value:
    definition = match.definition
    if definition.problem:
        raise Unreadable(f"the definition of {definition.name} at {definition.place} was not read")
    context, inputs = _inside(match, call)
    own = _own_call(definition, context)
    variables = [closure.tree for closure in own.at]
    if definition.form in ("optimiser", "normaliser"):
        value = regularised(definition, context)
        return read_at(_labelled(value, definition, inputs), call) if isinstance(value, Law) else value
    if definition.form != "value":
        return read_at(_labelled(_measure(definition, variables, context), definition, inputs), call)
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


def _at_points(definition: Definition, context: Context, inputs: tuple[tuple[Tree, Basic], ...], call: Call) -> Value:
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


def _inside(match: Match, call: Call) -> tuple[Context, tuple[tuple[Tree, Basic], ...]]:
    definition, outer = match.definition, call.context
    pairs, inputs = list(match.pairs), ()
    own = _own_call(definition, outer)
    variables = definition.conditions or [closure.tree for closure in own.after_bar]
    for label, variable in zip(names.variable_labels(definition.name)[1] or variables, variables, strict=False):
        variable = variable or names.recased(label, capital=False)
        if variable not in dict(pairs):
            closure, opened = open_condition(label, outer)
            pairs.append((variable, closure))
            inputs += opened
    kept = {name: Shadowed if isinstance(value, Closure) else value for name, value in outer.bindings.items()}
    return _bound(outer.but(bindings=kept, time=definition.time), pairs), inputs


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


def _labelled(law: Law, definition: Definition, inputs: tuple[tuple[Tree, Basic], ...]) -> Law:
    labels = names.variable_labels(definition.name)[0]
    if labels and len(labels) > 1 and sorted(labels) == sorted(law.labels):
        return replace(law, written=labels, inputs=inputs or law.inputs)
    return Law(law.measure, labels or law.labels, labels or law.written, inputs or law.inputs)


def _from_density(body: Tree, variables: list[Tree], context: Context) -> Law:
    with context.binding(variables, [variable_space(variable, context) for variable in variables]) as inner:
        return Law(laws.with_density(inner.number(body), inner.points), tuple(variables))


def _measure(definition: Definition, variables: list[Tree], context: Context) -> Law:
    if definition.form == "posterior":
        likelihood, prior = definition.body.operands[0], context.law(definition.body.operands[1])
        with laws.drawing(prior, prior.labels, context) as inner:
            kernel = laws.closed(inner.law(likelihood)).measure
        values = [value for value in definition.conditions if value]
        spaces = laws.coordinate_spaces(kernel.space, len(values) or 1, context)
        seen = [points.point(value, context, space) for value, space in zip(values, spaces, strict=False)]
        if not seen:
            raise Unreadable(f"the posterior {definition.name} needs a value for its condition, as in P_{{X|Y=y}}")
        return Law(Posterior(kernel, (laws.nested(inner.points), prior.measure), laws.nested(seen)))
    if definition.reference == NOTHING:
        law = _from_density(definition.body, variables, context)
    else:
        reference = laws.closed(context.law(definition.reference))
        ordered = [variables[position] for position in laws.positions(reference, variables)]
        with laws.drawing(reference, ordered, context) as inner:
            density = as_number(inner.number(definition.body), definition.body)
            law = Law(
                WithDensity(density, (laws.nested(inner.points), reference.measure)), tuple(ordered) or reference.labels
            )
    if definition.form == "proportional":
        with context.binding([], [law.measure.space]) as inner:
            return replace(law, measure=law.measure / Expect(1, (inner.points[0], law.measure)))
    return law
