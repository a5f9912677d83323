"""The number or the measure that a tree stands for."""

from fractions import Fraction

from sympy import Abs, Expr, Max, Min, Mul, Rational

from symgibbs.language.constructions import Marginal
from symgibbs.language.divergences import TotalVariation
from symgibbs.language.integrals import RN
from symgibbs.language.measures import IID
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.papers import laws, lookup, names, operators, points
from symgibbs.papers.arithmetic import add, exponential, logarithm, multiply, power, size
from symgibbs.papers.calls import Call
from symgibbs.papers.families import variable_space
from symgibbs.papers.reading import Closure, Context, Law, Value, as_number
from symgibbs.papers.syntax import NOTHING, Tree, gathered
from symgibbs.papers.tokens import Unreadable, shortened

_FUNCTIONS = ("\\log", "\\ln", "\\exp")
_BRACKETS = ("(", "[", "\\{")


def evaluate(tree: Tree, context: Context) -> Value:
    if tree.kind == "law":
        return _law(names.unbracketed(tree.parts[0]), context)
    if tree.kind == "sum":
        return _sum(tree, context)
    if tree.kind in ("list", "relation", "nothing"):
        raise Unreadable(f"{shortened(str(tree)) or 'nothing'} stands where a number is needed")
    factors = tree.spread("product")
    if {"\\otimes", "\\times", "\\circ"} & set(tree.marks) or sum(bool(names.unlabelled(part)) for part in factors) > 1:
        context = context.but(
            wants_kernel=all(part.kind != "group" for part in factors[1:]) or "\\otimes" in tree.marks
        )
    return multiply(_factors(factors, context), set(tree.marks), context)


def _law(tree: Tree, context: Context) -> Value:
    name, *rest = tree.spread("product")
    if (
        names.is_name(name)
        and names.letter(name) != "Leb"
        and (not rest or (len(rest) == 1 and _takes(name, rest[0], context, is_law=True)))
    ):
        return lookup.resolve(Call.of(name, rest[0].parts[0] if rest else NOTHING, context, wants_law=True))
    variables, context = list(dict.fromkeys(_density_variables(tree, context))), context.but(like=None)
    if not variables:
        return context.value(tree)
    with context.binding(variables, [variable_space(variable, context) for variable in variables]) as inner:
        value = inner.value(tree)
    if not isinstance(value, Law):
        return Law(laws.with_density(value, inner.points), tuple(variables))
    if value.measure.free & {*inner.points}:
        raise Unreadable(f"{shortened(str(tree))} mixes densities with measures")
    return value


def _density_variables(tree: Tree, context: Context) -> list[Tree]:
    """The variables of a product or a mixture of densities, such as `p(x) q(z | x)`."""
    if tree.kind in ("sum", "group"):
        return [variable for part in tree.operands for variable in _density_variables(part, context)]
    if tree.kind == "fraction":
        above, below = (_density_variables(part, context) for part in tree.parts)
        return [variable for variable in above if variable not in below]
    found, factors = [], tree.spread("product")
    for factor, following in zip(factors, [*factors[1:], NOTHING], strict=True):
        if names.head(factor) in ("\\int", "\\sum", *_FUNCTIONS) or factor.text == "/":
            break
        is_density = context.reading.scope.may_be_measure(factor) or "\\mid" in _inside(following).marks
        if names.is_name(factor) and following.kind == "group" and is_density:
            found += filter(names.is_small, names.listed(names.cut(following.parts[0], "\\mid", ";")[0]))
        elif factor.kind in ("fraction", "group"):
            found += _density_variables(factor, context)
    return found


def _inside(tree: Tree) -> Tree:
    return tree.parts[0] if tree.kind == "group" else NOTHING


def _sum(tree: Tree, context: Context) -> Value:
    now, terms = context.reading.now, list[tuple[str, Value]]()
    signed = list(zip(["+"] * (tree.parts[0].kind != "mark") + tree.marks, tree.operands, strict=True))
    reaching: set[Tree] = set()
    free: set[Tree] = set()
    while signed:
        sign, term = signed.pop(0)
        term = _with_whole_integrand(term, signed, context)
        start = len(now.open_ended)
        value = context.value(term)
        symbols = (value.measure if isinstance(value, Law) else value).free_symbols
        shown = {now.free_points.get(symbol) or now.scalars.get(symbol) for symbol in symbols}
        for variable in (shown & reaching) - free:
            raise Unreadable(
                f"it is not clear how far the sum or the expectation over {variable} reaches; add brackets"
            )
        free |= shown - {None}
        reaching.update(now.open_ended[start:])
        terms.append((sign, value))
    return add(terms, context)


def _with_whole_integrand(term: Tree, later: list[tuple[str, Tree]], context: Context) -> Tree:
    """`∫ f + g dP` as `∫ (f + g) dP`. Takes the later terms that it needs."""
    factors = term.spread("product")
    signs = [position for position, factor in enumerate(factors) if names.head(factor) == "\\int"]
    unclosed = [position for position in signs if not operators.find_differential(factors[position + 1 :], context)]
    if not unclosed:
        return term
    start = unclosed[-1] + 1
    parts = [gathered("product", factors[start:])] if factors[start:] else []
    while later:
        sign, following = later.pop(0)
        rest = following.spread("product")
        found = operators.find_differential(rest, context)
        parts += [Tree("mark", sign), gathered("product", rest[: found[0]] if found else rest)]
        if found:
            whole = gathered(
                "product", [*factors[:start], Tree("group", "[", (gathered("sum", parts),)), *rest[found[0] :]]
            )
            return _with_whole_integrand(whole, later, context)
    raise Unreadable("an integral has no differential, such as dP(y)")


def _factors(trees: list[Tree], context: Context) -> list[Value]:
    """The values of a row of factors, in the order in which they are written."""
    rest, values = list(trees), list[Value]()
    now = context.reading.now
    start = len(now.open_ended)
    if not rest:
        raise Unreadable("an operator has nothing to act on")
    while rest:
        mark = rest.pop(0).text if rest[0].kind == "mark" else ""
        if not rest:
            raise Unreadable(f"nothing follows {mark}")
        before, reaching = rest[:], set(now.open_ended[start:])
        value = _factor(rest, context, is_first=not values)
        if not isinstance(value, Law):
            if not value.is_Number:
                context.spell(value, gathered("product", before[: len(before) - len(rest)]))
            if reaching & {now.free_points.get(symbol) for symbol in value.free_symbols}:
                raise Unreadable(
                    "it is not clear how far an expectation reaches; put square brackets around its integrand"
                )
        if mark == "/":
            if rest and rest[0].kind != "mark":
                raise Unreadable("a/bc has two readings; write \\frac, or add brackets")
            value = 1 / as_number(value, before[0])
        values.append(value)
    return values


def _factor(rest: list[Tree], context: Context, *, is_first: bool = False) -> Value:
    """Takes one factor, with all that it acts on, from `rest`."""
    tree = rest.pop(0)
    if (
        tree.text == "'"
        and tree.parts[0].kind == "group"
        and names.upper(conjugate := tree.parts[0].parts[0]).text == "*"
    ):
        tree = conjugate._replace(text="'")  # (f^*)'
    head = names.head(tree)
    if head == "\\#":
        return Law(Counting(context.reading.spaces.of(tree, names.letter(names.lower(tree)), context.like)))
    if head == "\\mathrm{Leb}":
        return Law(Lebesgue(*map(context.number, names.listed(names.unbracketed(names.lower(tree))))))
    if head == "\\int":
        return operators.integral(tree, rest, context, _factors)
    if head == "\\sum" or (head == "\\Sigma" and names.lower(tree).kind == "relation"):
        return operators.summation(tree, rest, context, _factors)
    if head in _FUNCTIONS:
        return _function(tree, rest, context, is_first)
    if head in ("\\min", "\\max") and tree.kind == "name" and rest and set(_inside(rest[0]).marks) == {","}:
        return (Min if head == "\\min" else Max)(*map(context.number, rest.pop(0).parts[0].operands))
    if head and operators.moment_named(tree, context):
        return _expectation(tree, rest, context)
    if names.is_name(tree):
        return _call(tree, rest, context)
    if tree.kind == "fraction":
        return _fraction(tree, rest, context)
    return _atom(tree, context)


def _atom(tree: Tree, context: Context) -> Value:
    if tree.kind == "number":
        return Rational(*Fraction(tree.text).as_integer_ratio())
    if tree.kind == "root":
        return power(context.number(tree.parts[1]), 1 / context.number(tree.parts[0]))
    if tree.kind == "group" and tree.text in _BRACKETS:
        start = len(context.reading.now.open_ended)
        value = context.value(tree.parts[0])
        del context.reading.now.open_ended[start:]
        return value
    if tree.kind == "group" and tree.text == "|":
        return Abs(context.number(tree.parts[0]))
    if tree.kind == "brace":
        context.reading.doubt("a brace under a sum is read as a bracket")
        return context.value(tree.parts[0])
    if tree.kind == "script" and tree.parts[0].text == "\\|":
        return _norm(tree, context)
    if tree.kind == "script" and not names.head(tree):
        base = context.value(tree.parts[0])
        return _raised(base, tree, context)
    what = "optima and limits are" if names.head(tree) in ("\\min", "\\max") else f"{shortened(str(tree))} is"
    raise Unreadable(f"{what} not read")


def _raised(base: Value, script: Tree, context: Context) -> Value:
    """`base` with the script that follows its closing bracket, if any."""
    above = names.upper(script)
    if script.kind != "script":
        return base
    if isinstance(base, Law) and above.spread("product")[:1] == [names.named("\\otimes")]:
        return Law(IID(base.measure, size(gathered("product", above.parts[1:]), context)))
    if isinstance(base, Law) and above == NOTHING and not script.text:
        points.require_sample(base.measure.space, names.lower(script), context)
        return Law(Marginal(base.measure, context.number(names.lower(script))), inputs=base.inputs)
    if script.text or names.lower(script) != NOTHING or above.text == "T":
        raise Unreadable(f"the script on {shortened(str(script))} is not a power")
    return power(as_number(base, script), context.number(above))


def _norm(tree: Tree, context: Context) -> Expr:
    """‖P − Q‖ in total variation or in L¹."""
    difference, kind = tree.parts[0].parts[0], str(names.lower(tree))
    if difference.marks != ["-"] or len(difference.operands) != 2 or kind not in ("1", "\\mathrm{TV}"):
        raise Unreadable("norms are read only as \\|P - Q\\|_{TV} and \\|P - Q\\|_1")
    if kind != "1":
        context.reading.doubt("the total variation norm is read with its factor 1/2")
    elif not all(context.reading.scope.about(name) or name.text in ("P", "Q") for name in difference.operands):
        raise Unreadable("norms are read only between declared measures")
    first, second = (laws.closed(context.law(operand)) for operand in difference.operands)
    distance = TotalVariation(*laws.aligned(first, second, context)) * (2 if kind == "1" else 1)
    return _raised(distance, names.rescripted(tree, NOTHING, names.upper(tree)), context)


def _group(tree: Tree) -> Tree | None:
    """The bracket that `tree` is, with or without a script."""
    group = tree.parts[0] if tree.kind == "script" else tree
    return group if group.kind == "group" and group.text in _BRACKETS else None


def _takes(name: Tree, following: Tree, context: Context, *, is_law: bool = False) -> bool:
    group = _group(following)
    if group is None or (is_law and following.kind != "group"):
        return False
    if is_law and group.parts[0].kind != "sum":
        return True
    return lookup.takes_arguments(name, group, context)


def _call(name: Tree, rest: list[Tree], context: Context) -> Value:
    if name.text in ("d", "\\mathrm{d}") and rest and names.is_name(rest[0]):
        raise Unreadable(f"the differential of {shortened(str(rest[0]))} stands outside any integral")
    if not rest or not _takes(name, rest[0], context):
        return lookup.resolve(Call.of(name, NOTHING, context))
    following = rest.pop(0)
    arguments = (following.parts[0] if following.kind == "script" else following).parts[0]
    start = len(context.reading.now.open_ended)
    value = lookup.resolve(Call.of(name, arguments, context))
    del context.reading.now.open_ended[start:]
    return _raised(value, following, context)


def _function(name: Tree, rest: list[Tree], context: Context, is_first: bool) -> Expr:
    """log and exp. Without brackets they act on one factor, or on a product of densities."""
    if not rest:
        raise Unreadable(f"{name} has no argument")
    context = context.but(wants_measure=False)
    if _group(rest[0]) and rest[0].kind == "script":
        raise Unreadable(f"{name}(a)^b has two readings; add brackets")
    is_closed = _group(rest[0]) is not None
    first = rest[0]
    factors = [as_number(_factor(rest, context), first)]
    while rest and not is_closed and not _ends_argument(rest[0], context):
        following = NOTHING if rest[0].kind == "mark" else rest[0]
        factors += [as_number(_factor(rest, context), following)] if following != NOTHING else []
        if following == NOTHING or not all(
            laws.is_density(part) for factor in factors for part in Mul.make_args(factor)
        ):
            raise Unreadable(f"it is not clear how far {name} reaches; put brackets around its argument")
        if is_first and context.is_summand:
            raise Unreadable(f"it is not clear how far {name} reaches; put brackets around its argument")
    argument, below = Mul(*factors), names.lower(name)
    if names.head(name) == "\\exp":
        value = exponential(argument)
    else:
        value = logarithm(argument)
        context.reading.now.conventions.add(
            "log e" if first.text == "e" else names.head(name) if below == NOTHING else "base"
        )
    if below != NOTHING:
        if names.head(name) != "\\log":
            raise Unreadable(f"{name} is not read")
        value /= logarithm(context.number(below))
    if names.upper(name).kind not in ("nothing", "number"):
        raise Unreadable(f"{name} is not read")
    return value if names.upper(name) == NOTHING else power(value, context.number(names.upper(name)))


def _ends_argument(tree: Tree, context: Context) -> bool:
    if tree.kind == "mark":
        return tree.text != "/"
    return names.head(tree) in ("\\int", "\\sum", *_FUNCTIONS) or bool(
        names.head(tree) and operators.moment_named(tree, context)
    )


def _expectation(name: Tree, rest: list[Tree], context: Context) -> Value:
    if not rest:
        raise Unreadable(f"{shortened(str(name))} has no integrand")
    group, following = _group(rest[0]), rest[0]
    is_mean = names.letter(name) == "E"
    if group is None or (is_mean and group.text == "(" and len(rest) > 1 and not _ends_argument(rest[1], context)):
        if not is_mean:
            raise Unreadable(f"{shortened(str(name))} needs brackets around its argument")
        if any(names.head(tree) == names.head(name) for tree in rest[1:]) and names.head(rest[0]) != names.head(name):
            end = next(position for position, tree in enumerate(rest) if names.head(tree) == names.head(name))
            end = end if rest[end] == name else len(rest)
        else:
            end = len(rest)
        body, rest[:] = gathered("product", rest[:end]), rest[end:]
        value = operators.expectation(name, [body], context)
        draws = [item.operands[0] for item in names.listed(names.lower(name)) if item.kind == "relation"]
        context.reading.now.open_ended += [
            variable for draw in draws for variable in names.listed(names.unbracketed(draw))
        ]
        return value
    if is_mean and following.kind == "script" and (group.text == "(" or group.parts[0].kind == "sum"):
        raise Unreadable("the power may be inside the expectation or outside it; add brackets")
    del rest[0]
    start = len(context.reading.now.open_ended)
    value = operators.expectation(name, names.listed(group.parts[0]), context)
    del context.reading.now.open_ended[start:]
    return _raised(value, following, context)


def _fraction(tree: Tree, rest: list[Tree], context: Context) -> Value:
    above, below = tree.parts
    sign, *differentiated = above.spread("product")
    variable = (
        operators.without_d(below, (names.head(sign),))
        if names.head(sign) in (*operators.DIFFERENTIALS, "\\partial")
        else None
    )
    if variable is None:
        value = context.value(above)
        return multiply([value, 1 / context.number(below)], set(), context)
    is_measure = (
        names.letter(variable) in names.MEASURE_LETTERS
        or not names.is_small(variable)
        or context.reading.scope.about(variable)
    )
    if differentiated and is_measure and sign.kind == "name" and sign.text != "\\partial":
        return _radon_nikodym(gathered("product", differentiated), variable, rest, context)
    order = names.upper(sign).text or "1"
    if order not in "1234" or names.upper(variable) != names.upper(sign):
        raise Unreadable(f"{shortened(str(tree))} is not a derivative that can be read")
    end = next((position for position, factor in enumerate(rest) if names.head(factor) == "|"), len(rest))
    if not differentiated:
        differentiated, rest[:] = rest[:end], rest[end:]
    place = names.lower(rest.pop(0)) if rest and names.head(rest[0]) == "|" else NOTHING
    variable = names.rescripted(variable, names.lower(variable), NOTHING)
    return operators.derivative(variable, int(order), gathered("product", differentiated), place, context)


def _radon_nikodym(above: Tree, below: Tree, rest: list[Tree], context: Context) -> Value:
    first = laws.closed(context.law(above))
    second = laws.closed(context.law(below, first.measure.space))
    measure, reference = laws.aligned(first, second, context)
    following = rest[0] if rest and _group(rest[0]) else NOTHING
    written = names.listed((_group(following) or names.bracketed(NOTHING)).parts[0])
    if written and all(map(names.is_letter, written)):
        del rest[0]
        at = [Closure(written[position], context) for position in laws.positions(first, written)]
    elif above.kind == "product" and above.parts[-1].kind == "group" and first.labels:
        following, at = NOTHING, [Closure(label, context) for label in first.labels]
    else:
        following, at = (
            NOTHING,
            [context.held(point) for point in context.points] or [Closure(names.named("y"), context)],
        )
    spaces = laws.coordinate_spaces(measure.space, len(at), context)
    point = laws.nested([points.point(*closure, space) for closure, space in zip(at, spaces, strict=True)])
    return _raised(RN(measure, reference, point), following, context)
