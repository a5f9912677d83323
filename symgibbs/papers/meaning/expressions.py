"""The number or the measure that a tree stands for."""

from fractions import Fraction
from itertools import takewhile

from sympy import Abs, Expr, Max, Min, Mul, Rational

from symgibbs.language.divergences import TotalVariation
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.papers.meaning import derivatives, expectations, integrals, laws, lookup, names, sums
from symgibbs.papers.meaning.arithmetic import add, exponential, logarithm, multiply, power, raised
from symgibbs.papers.meaning.calls import Call
from symgibbs.papers.meaning.families import variable_space
from symgibbs.papers.meaning.reading import Context, Law, Value, as_number
from symgibbs.papers.tex.syntax import NOTHING, Tree, gathered
from symgibbs.papers.tex.tokens import Unreadable, shortened


def evaluate(tree: Tree, context: Context) -> Value:
    if tree.kind == "law":
        return _law(names.unbracketed(tree.parts[0]), context)
    if tree.kind == "sum":
        return _sum(tree, context)
    if tree.kind in ("list", "relation", "nothing"):
        raise Unreadable(f"{shortened(str(tree)) or 'nothing'} stands where a number is needed")
    row = tree.spread("product")
    is_chained = {"\\times", "\\circ"} & set(tree.marks) or sum(names.unlabelled(part) is not None for part in row) > 1
    if "\\otimes" in tree.marks or (is_chained and not any(map(names.bracket, row[1:]))):
        context = context.but(wants_kernel=True)
    return multiply(factors(row, context), set(tree.marks), context)


def _law(tree: Tree, context: Context) -> Value:
    call = names.name_and_arguments(tree)
    if call and call[1].kind != "sum" and names.letter(call[0]) != "Leb":
        return lookup.resolve(Call.of(*call, context, wants_law=True))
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
    found: list[Tree] = []
    row = tree.spread("product")
    for factor, following in zip(row, [*row[1:], NOTHING], strict=True):
        if expectations.is_operator(factor, context) or factor.text == "/":
            break
        at, *given = names.cut(names.inside(following), "\\mid", ";")
        if names.is_name(factor) and (given or context.reading.scope.may_be_measure(factor)):
            found += filter(names.is_small, names.listed(at))
        elif factor.kind in ("fraction", "group"):
            found += _density_variables(factor, context)
    return found


def _sum(tree: Tree, context: Context) -> Value:
    now, terms = context.reading.now, list[tuple[str, Value]]()
    signed = list(zip(["+"] * (tree.parts[0].kind != "mark") + tree.marks, tree.operands, strict=True))
    start, free = len(now.open_ended), set[Tree]()
    while signed:
        sign, term = signed.pop(0)
        reaching = set(now.open_ended[start:]) - free
        terms.append((sign, context.value(integrals.with_whole_integrand(term, signed, context))))
        free |= _free_names(terms[-1][1], context, reaching)
    return add(terms, context)


def _free_names(value: Value, context: Context, reaching: set[Tree]) -> set[Tree]:
    """None of them may be the variable of an earlier operator that has no closing bracket."""
    now = context.reading.now
    symbols = (value.measure if isinstance(value, Law) else value).free_symbols
    free = {name for symbol in symbols if (name := now.free_points.get(symbol) or now.scalars.get(symbol))}
    if escaped := free & reaching:
        raise Unreadable(f"it is not clear how far the sum or expectation over {min(escaped)} reaches; add brackets")
    return free


def factors(row: list[Tree], context: Context) -> list[Value]:
    """The values of a row of factors, in the order in which they are written."""
    rest, values, now = list(row), list[Value](), context.reading.now
    start = len(now.open_ended)
    while rest or not values:
        mark = rest.pop(0).text if rest and rest[0].kind == "mark" else ""
        before, reaching = rest[:], set(now.open_ended[start:])
        value = _factor(rest, context.but(is_summand=False) if values and context.is_summand else context)
        _free_names(value, context, reaching)
        if not isinstance(value, Law) and not value.is_Number:
            context.spell(value, gathered("product", before[: len(before) - len(rest)]))
        if mark == "/" and rest and rest[0].kind != "mark":
            raise Unreadable("a/bc has two readings; write \\frac, or add brackets")
        values.append(1 / as_number(value, before[0]) if mark == "/" else value)
    return values


def _factor(rest: list[Tree], context: Context) -> Value:
    """Takes one factor, with all that it acts on, from `rest`."""
    if not rest:
        raise Unreadable("an operator has nothing to act on")
    tree = _first(rest, context)
    head = names.head(tree)
    if head == "\\int":
        return integrals.integral(tree, rest, context, factors)
    if head == "\\sum" or (head == "\\Sigma" and names.lower(tree).kind == "relation"):
        return sums.summation(tree, rest, context, factors)
    if head in names.FUNCTIONS:
        with context.nested():
            return _function(tree, rest, context.but(wants_measure=False))
    if tree.text in ("\\min", "\\max") and rest and set(names.inside(rest[0]).marks) == {","}:
        return (Min if head == "\\min" else Max)(*map(context.number, names.inside(rest.pop(0)).operands))
    if expectations.moment_named(tree, context):
        return expectations.expectation(tree, rest, context)
    if tree.text == "'" and names.upper(conjugate := names.inside(tree.parts[0])).text == "*":
        return _call(conjugate._replace(text="'"), rest, context)  # (f^*)'
    if names.is_name(tree) and head != "\\mathrm{Leb}":
        return _call(tree, rest, context)
    if tree.kind == "fraction" and (derivative := derivatives.derivative(tree, rest, context)) is not None:
        return derivative
    with context.closing():
        return _atom(tree, context)


def _first(rest: list[Tree], context: Context) -> Tree:
    """Takes one tree from `rest`, or several letters that the paper defines as one name."""
    letters = list(takewhile(names.is_letter, rest[: names.LONGEST_COMPOUND]))
    for end in range(len(letters), 1, -1):
        if context.reading.scope.about(word := names.compound(letters[:end])):
            if any(letter in context.bindings for letter in letters[:end]):
                raise Unreadable(f"{gathered('product', letters[:end])} may be one name or a product here")
            del rest[:end]
            return word
    return rest.pop(0)


def _atom(tree: Tree, context: Context) -> Value:
    head, below = names.head(tree), names.lower(tree)
    match tree.kind, tree.text, tree.parts:
        case "number", digits, _:
            return Rational(*Fraction(digits).as_integer_ratio())
        case "fraction", _, (numerator, denominator):
            return multiply([context.value(numerator), 1 / context.number(denominator)], set(), context)
        case "root", _, (order, body):
            return power(context.number(body), 1 / context.number(order))
        case "group", "|", (body,):
            return Abs(context.number(body))
        case "group", "(" | "[" | "\\{", (body,):
            return context.value(body)
        case "brace", _, (body,):
            context.reading.doubt("a brace under a sum is read as a bracket")
            return context.value(body)
        case "script", _, (base, *_) if not head:
            return _norm(tree, context) if base.text == "\\|" else raised(context.value(base), tree, context)
    if head == "\\#":
        return Law(Counting(context.reading.spaces.of(tree, names.letter(below), context.like)))
    if head == "\\mathrm{Leb}" and len(ends := names.listed(names.unbracketed(below))) in (0, 2):
        return Law(Lebesgue(*map(context.number, ends)))
    raise Unreadable("optima are not read" if head in ("\\min", "\\max") else f"{shortened(str(tree))} is not read")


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
    return raised(distance, names.rescripted(tree, NOTHING, names.upper(tree)), context)


def _call(name: Tree, rest: list[Tree], context: Context) -> Value:
    if name.text in integrals.DIFFERENTIALS and rest and names.is_name(rest[0]):
        raise Unreadable(f"the differential of {shortened(str(rest[0]))} stands outside any integral")
    group = names.bracket(rest[0]) if rest else None
    with context.closing():
        if group is None or not lookup.takes_arguments(name, group, context):
            return lookup.resolve(Call.of(name, NOTHING, context))
        return raised(lookup.resolve(Call.of(name, group.parts[0], context)), rest.pop(0), context)


def _function(name: Tree, rest: list[Tree], context: Context) -> Expr:
    """log and exp, with a base below or a power above."""
    head, below, above = names.head(name), names.lower(name), names.upper(name)
    if above.kind not in ("nothing", "number") or (below != NOTHING and head != "\\log") or not rest:
        raise Unreadable(f"{shortened(str(name))} is not read here")
    if head != "\\exp":
        context.reading.now.conventions.add("log e" if rest[0].text == "e" else head if below == NOTHING else "base")
    argument = _argument(name, rest, context)
    value = exponential(argument) if head == "\\exp" else logarithm(argument)
    value = value if below == NOTHING else value / logarithm(context.number(below))
    return value if above == NOTHING else power(value, context.number(above))


def _argument(function: Tree, rest: list[Tree], context: Context) -> Expr:
    """Without brackets, log and exp act on one factor, or on a product of densities that holds no sum's weight."""
    first = rest[0]
    if names.bracket(first) and first.kind == "script":
        raise Unreadable(f"{function}(a)^b has two readings; add brackets")
    argument = as_number(_factor(rest, context), first)
    while rest and not names.bracket(first):
        mark, following = (rest[0].text, rest[1:] or rest) if rest[0].kind == "mark" else ("", rest)
        if mark != "/" and (expectations.is_operator(following[0], context) or (mark and first.kind == "number")):
            break
        argument = argument * as_number(_factor(rest, context), first) if not mark else argument
        if mark or context.is_summand or not all(map(laws.is_density, Mul.make_args(argument))):
            raise Unreadable(f"it is not clear how far {function} reaches; put brackets around its argument")
    return argument
