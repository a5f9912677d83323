"""Sums over an alphabet, and from 1 to n. A sum reaches to the end of its term."""

import re
from dataclasses import replace

from sympy import Sum, Symbol, Tuple

from symgibbs.language.binding import fresh
from symgibbs.language.measures import Mixture
from symgibbs.language.references import Indices
from symgibbs.papers.meaning import integrals, laws, names, points
from symgibbs.papers.meaning.arithmetic import size
from symgibbs.papers.meaning.families import variable_space
from symgibbs.papers.meaning.reading import Context, Law, Value
from symgibbs.papers.tex.syntax import NOTHING, Tree, gathered
from symgibbs.papers.tex.tokens import Unreadable, shortened

MAX_WRITTEN_OUT = 12


def summation(sign: Tree, rest: list[Tree], context: Context, read: integrals.Factors) -> Value:
    body, rest[:] = rest[:], []
    if names.lower(sign).kind == "relation" and names.lower(sign).marks == ["="]:
        return _range(sign, gathered("product", body), context)
    variables = _variables(sign)
    while body and names.head(body[0]) == names.head(sign) and names.upper(body[0]) == NOTHING:
        variables += _variables(body.pop(0))
    context.reading.now.open_ended += variables
    spaces = [variable_space(names.unprimed(variable), context) for variable in variables]
    with context.binding(variables, spaces) as inner, context.nested():
        values = read(body, inner.but(is_summand=True))
    if any(isinstance(value, Law) for value in values):
        return integrals.mixture(values, [], inner.points)
    if not set(inner.points) <= Tuple(*values).free_symbols:
        raise Unreadable(f"what {shortened(str(sign))} sums does not show its variable; write it, or add brackets")
    return laws.summed(values, inner.points, context)


def _variables(sign: Tree) -> list[Tree]:
    variables, below = [], names.lower(sign)
    is_whole = names.upper(sign) == NOTHING and (below.kind != "list" or set(below.marks) == {","})
    for item in names.listed(below):
        if item.kind == "relation" and item.marks == ["\\in"]:
            item, domain = item.operands
            is_own_alphabet = domain.kind == "name" and names.letter(domain).lower() == names.letter(item)
            is_whole = is_whole and (is_own_alphabet or names.is_whole_space(domain))
        variables += [name for part in names.listed(names.unbracketed(item)) for name in part.spread("product")]
    if not is_whole or not variables or not all(map(names.is_small, variables)):
        raise Unreadable(f"{shortened(str(sign))} is not a sum over all the values of its variables")
    return variables


def _range(sign: Tree, body: Tree, context: Context) -> Value:
    """A short range with a number at each end is written out."""
    (index, start), end = names.lower(sign).operands, names.upper(sign)
    context.reading.now.open_ended.append(index)
    is_short = re.fullmatch(r"\d \d\d?", f"{start} {end}") and 0 <= int(end.text) - int(start.text) < MAX_WRITTEN_OUT
    if not names.is_small(index) or NOTHING in (end, body) or not (is_short or start.text == "1"):
        raise Unreadable(f"{shortened(str(sign))} is not a sum from 1 to n")
    if is_short:
        numbers = [Tree("number", str(k)) for k in range(int(start.text), int(end.text) + 1)]
        terms = [part for number in numbers for part in (Tree("mark", "+"), names.replaced(body, {index: number}))]
        return context.value(gathered("sum", terms))
    count = size(end, context)
    symbol = fresh(Symbol(context.reading.name(str(index)), positive=True, integer=True), context.bindings.values())
    value = context.but(bindings={**context.bindings, index: symbol, points.range_of(index): count}).value(body)
    if isinstance(value, Law):
        return replace(value, measure=Mixture(value.measure, (symbol, Indices(count))))
    return Sum(value, (symbol, 1, count))
