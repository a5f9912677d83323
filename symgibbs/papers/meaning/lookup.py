"""What a name means here: a parameter, a definition, a declaration, standard notation, or nothing known."""

from dataclasses import replace

from sympy import Basic, Derivative, E, Subs, Symbol

from symgibbs.language.binding import substitute
from symgibbs.language.generators import Conjugate, ConjugateSlope, DivergenceGenerator, Slope
from symgibbs.language.measures import IID, Dirac
from symgibbs.papers.meaning import declared, definitions, entropies, names, points, standard, undeclared
from symgibbs.papers.meaning.arithmetic import power, size
from symgibbs.papers.meaning.calls import Call
from symgibbs.papers.meaning.generators import generator_of
from symgibbs.papers.meaning.reading import Closure, Context, Law, Value, as_number
from symgibbs.papers.meaning.scope import Declaration, Definition
from symgibbs.papers.tex.syntax import NOTHING, Tree, gathered
from symgibbs.papers.tex.tokens import Unreadable


def resolve(call: Call) -> Value:
    call.context.reading.now.looked_up.add(call.name)
    binding = points.binding_of(call.name, call.context)
    if isinstance(binding, Closure):
        return _parameter(call, binding)
    if binding is not None:
        if call.has_arguments or call.wants_law:
            raise Unreadable(f"{call.name} is a variable, but is used as a function or a measure")
        return points.numeric(binding, call.context)
    for attempt in (entropies.value_of, _conjugate_slope, _known, standard.value_of, _derivative, _decorated):
        value = attempt(call)
        if value is not None:
            return value
    return undeclared.value_of(call)


def _parameter(call: Call, parameter: Closure) -> Value:
    if names.is_name(parameter.tree):
        value = resolve(call.through(parameter))
        if isinstance(value, Law) and not call.given:
            parameter.context.spell(value.measure, parameter.tree)
        return value
    context = call.through(parameter._replace(tree=call.name)).context
    if call.wants_law or call.given or (call.has_arguments and names.letter(call.name) in names.MEASURE_LETTERS):
        return declared.read_at(context.law(parameter.tree, context.like), call)
    return (
        definitions.applied(Closure(parameter.tree, context), call)
        if call.has_arguments
        else context.value(parameter.tree)
    )


def best_definition(call: Call) -> definitions.Match | None:
    """The closest match, and of those the latest. In a definition, names keep the meanings that they had then."""
    entries = [entry for entry in call.context.reading.scope.about(call.name) if isinstance(entry, Definition)]
    matches = [match for entry in entries if (match := definitions.matching(entry, call))]
    time = call.context.time
    earlier = [match for match in matches if time is None or match.definition.time <= time]
    if earlier and time is not None and any(match.definition.time == time + 1 for match in matches):
        call.context.reading.doubt(f"{call.name} is defined both before and just after a definition that uses it")
    return min(earlier[::-1] or matches, key=lambda match: match.distance, default=None)


def _known(call: Call) -> Value | None:
    match = best_definition(call)
    declarations = [entry for entry in call.context.reading.scope.about(call.name) if isinstance(entry, Declaration)]
    if match and (not match.distance or _redefines(match.definition, call, declarations)):
        made, now = match.definition.time, call.context.time
        declarations = [entry for entry in declarations if entry.time > made and not made <= (now or 0) < entry.time]
    value = declared.value_of(call, declarations)
    if value is not None or match is None:
        return value
    if match.definition.problem and (value := standard.value_of(call)) is not None:
        call.context.reading.doubt(f"{call.name} has its usual meaning here, since its definition was not read")
        return value
    return definitions.unfolded(match, call)


def _redefines(definition: Definition, call: Call, declarations: list[Declaration]) -> bool:
    """With other arguments it is still the same name, unless that is a density's, whose arguments tell which."""
    is_density = any(entry.is_measure and entry.variables for entry in declarations)
    return definition.name == call.name and call.has_arguments and not is_density


def _decorated(call: Call) -> Value | None:
    """A script that is not part of the name: a power, a sample, a conjugate, or the point of a point mass."""
    name, context = call.name, call.context
    above, below, base = names.upper(name), names.lower(name), names.without_upper(name)
    wants_measure = call.wants_law or context.wants_measure
    if names.head(name) == "\\delta" and below != NOTHING and wants_measure:
        return Law(Dirac(points.point(below, context, or_number=not names.is_letter(below))))
    if above == NOTHING:
        return E if name.text in ("e", "\\mathrm{e}") and not call.has_arguments else None
    may_be_conjugate = above.text == "*" and call.has_arguments and names.letter(base) not in names.MEASURE_LETTERS
    if may_be_conjugate and (generator := generator_of(base, context)):
        return Conjugate(generator, declared.only_argument(call))
    first, *count = above.spread("product")
    if first.text == "\\otimes" or (wants_measure and above.text == "n"):
        sample = IID(context.law(base).measure, size(gathered("product", count or [above]), context))
        return declared.read_at(Law(sample), call)
    if _is_label(above, call) and names.letter(name) != "e":
        return None
    if names.letter(above) == "T" or (call.has_arguments and str(above) == "- 1"):
        raise Unreadable(f"{call} may be a transpose or an inverse")
    return power(as_number(resolve(replace(call, name=base)), base), context.number(above))


def _conjugate_slope(call: Call) -> Value | None:
    if call.name.text != "'" or names.upper(call.name).text != "*":
        return None
    generator = generator_of(names.unprimed(names.without_upper(call.name)), call.context)
    return None if generator is None else ConjugateSlope(generator, declared.only_argument(call))


def _is_label(above: Tree, call: Call) -> bool:
    """Whether an upper script is part of a name that is not known with it."""
    context, base = call.context, names.without_upper(call.name)
    is_word = above.kind == "name" and not names.is_letter(above)
    if is_word or above.kind in ("group", "list") or call.wants_law or call.conditions:
        return True
    is_parameter = above in context.bindings and names.letter(above) in names.MEASURE_LETTERS
    is_known = base in context.bindings or context.reading.scope.latest(base) is not None
    is_index = call.has_arguments and names.is_name(above) and not is_known
    return is_parameter or is_index or context.reading.scope.is_measure(above)


def _derivative(call: Call) -> Value | None:
    """f′(t), for a generator or for a function of one number that the paper defines."""
    name, context, base = call.name, call.context, names.unprimed(call.name)
    if not name.text.startswith("'") or len(call.all_arguments) != 1 or names.letter(base) in names.MEASURE_LETTERS:
        return None
    if name.text == "'" and isinstance(generator := generator_of(base, context), DivergenceGenerator):
        return Slope(generator, declared.only_argument(call))
    match = best_definition(replace(call, name=base))
    if match is None or not names.is_small(match.definition.arguments):
        return None
    at, probe = declared.only_argument(call), Symbol(context.reading.name("\\mathrm{at}"), real=True)
    value = as_number(resolve(replace(call, name=base, arguments=context.held(probe))), base)
    if type(at) is Symbol and at not in value.free_symbols:
        return Derivative(substitute(value, {probe: at}), (at, len(name.text)))
    return Subs(Derivative(value, (probe, len(name.text))), probe, at)


def takes_arguments(name: Tree, group: Tree, context: Context) -> bool:
    """Whether a bracket after a name holds its arguments, or is a factor."""
    inside, stem = group.parts[0], names.split_conditions(name)[0]
    if inside.kind == "list" or stem != name:
        return True
    binding = points.binding_of(stem, context)
    is_point = names.is_letter(inside) and not _is_number(inside, context)
    if isinstance(binding, Closure):
        return (
            takes_arguments(binding.tree, group, binding.context)
            if names.is_name(binding.tree) and not is_point
            else is_point
        )
    if isinstance(binding, Basic):
        return False
    base = names.unprimed(names.without_upper(stem))
    for candidate in dict.fromkeys((stem, base)):
        if (verdict := _known_to_take(Call.of(candidate, inside, context), is_point)) is not None:
            return verdict
    if base in context.bindings:
        return takes_arguments(base, group, context)
    if group.text != "(":
        return standard.is_standard(name) or (not names.is_letter(name) or names.is_set_font(name))
    return _guessed_to_take(name, base, inside, context)


def _known_to_take(call: Call, is_point: bool) -> bool | None:
    for entry in reversed(call.context.reading.scope.about(call.name)):
        if isinstance(entry, Declaration):
            if entry.name == call.name or (entry.is_labelled and names.variable_labels(call.name)[0]):
                return entry.kind != "scalar" and (
                    is_point or not entry.is_measure or names.is_name(call.arguments.tree)
                )
        elif definitions.matching(entry, call):
            return entry.arguments != NOTHING or is_point
    return None


def _is_number(name: Tree, context: Context) -> bool:
    binding = context.bindings.get(name)
    if isinstance(binding, Closure):
        return not names.is_letter(binding.tree) or _is_number(*binding)
    return binding is None and name in context.reading.scope.scalars and not names.is_set(name)


def _guessed_to_take(name: Tree, base: Tree, inside: Tree, context: Context) -> bool:
    reading = context.reading
    if standard.is_standard(name) or not names.is_letter(name):
        return True
    if names.letter(name) == "e" and names.upper(name) != NOTHING:
        return False
    is_scalar = bool({name, base} & reading.bare) or ("scalar", base) in reading.facts
    if names.letter(name) in names.FUNCTION_LETTERS | names.MEASURE_LETTERS and not is_scalar:
        return True
    is_scalar = is_scalar or base in reading.scope.scalars
    if names.is_letter(inside) and not (is_scalar and (_is_number(inside, context) or inside in reading.bare)):
        return True
    if is_scalar and inside.kind != "number":
        return False
    if inside.kind == "number" or names.is_capital(name) or names.head(name) in ("o", "\\sigma"):
        return True
    raise Unreadable(
        f"{name}(...) may be a product or a function's value; write % symgibbs: scalar {name}, or function {name}(t)"
    )
