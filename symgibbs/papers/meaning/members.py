"""Which joint, marginal or conditional law of a declared family a name such as `p(z | x)` or `P_Y` stands for."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Basic

from symgibbs.papers.meaning import names, points
from symgibbs.papers.meaning.calls import Call, open_condition
from symgibbs.papers.meaning.families import Chain, chain_for, independent, variable_space
from symgibbs.papers.meaning.reading import Closure, Inputs, Law
from symgibbs.papers.meaning.scope import Declaration
from symgibbs.papers.tex.syntax import Tree
from symgibbs.papers.tex.tokens import Unreadable

type Request = tuple[Sequence[Tree], Sequence[Tree]]


def member(call: Call, family: list[Declaration], indices: list[Basic]) -> Law | None:
    """None, if the law does not follow from the family."""
    context, factors, is_labelled = call.context, independent(family), family[0].is_labelled
    targets, conditions = (names.variable_labels(call.name) if is_labelled else _request(call, factors)) or ((), ())
    chain = chain_for(factors, set(targets), set(conditions))
    if not targets or not chain or len({*targets, *conditions}) < len(targets) + len(conditions):
        return None
    is_alone = is_labelled and len(chain[0].variables) == 1
    context.reading.name(str(call.name) if is_alone else f"{family[0].name}(·)", "measure")
    others = [replace(factor, is_labelled=False) for factor in factors if factor is not chain[0]]
    if is_alone and not conditions and chain_for(others, set(targets), set()):
        context.reading.doubt(f"{call.name} is read as any law; if it is a marginal, define it")
    known, inputs = _values(call, conditions)
    network = Chain(chain, indices, context)
    ordered = tuple(sorted(targets, key=network.order.index))
    return Law(network.law(ordered, known), ordered, tuple(targets), inputs)


def _values(call: Call, conditions: Sequence[Tree]) -> tuple[dict[Tree, Basic], Inputs]:
    values = call.given if call.given and (conditions or not call.may_be_constant) else (None,) * len(conditions)
    if len(values) != len(conditions):
        raise Unreadable(f"{call} has another number of conditions than it was declared with")
    known: dict[Tree, Basic] = {}
    inputs: Inputs = ()
    for label, value in zip(conditions, values, strict=True):
        closure, opened = (value, ()) if value else open_condition(label, call.context)
        known[label] = points.point(*closure, variable_space(label, call.context))
        inputs += opened
    return known, inputs


def _request(call: Call, factors: list[Declaration]) -> Request | None:
    """Which of the family's variables the arguments stand for: by their letters, or in a lone law by their places."""
    variables = list(dict.fromkeys(name for factor in factors for name in (*factor.variables, *factor.conditions)))
    at, given = ([_variable(closure, variables) for closure in part if closure] for part in (call.at, call.given))
    if not at and not given and len(factors) == 1:
        return factors[0].variables, factors[0].conditions
    if set(at + given) <= set(variables) and len(set(at + given)) == len(at + given):
        missing = [variable for variable in variables if variable not in given]
        if not at and len(missing) > 1 and call.has_arguments:
            raise Unreadable(f"it is not clear which variable the dot in {call} stands for")
        return at or missing, given
    lone, *others = factors
    written = (at or list(lone.variables)) + given
    if others or lone.is_guessed or (len(written), len(given)) != (len(variables), len(lone.conditions)):
        return None
    if names.letter(lone.name) in ("p", "q"):  # these letters are shared by the densities of different variables
        if any(name in variables and name != place for name, place in zip(written, variables, strict=True)):
            return None
        call.context.reading.doubt(f"{call} is read as the declared {lone.name} at another point")
    return lone.variables, lone.conditions


def _variable(closure: Closure, variables: list[Tree]) -> Tree:
    """x for x, and also for x′, x_1 and X, unless another variable shares the letter."""
    alike = [name for name in variables if names.letter(name).lower() == names.letter(closure.tree).lower()]
    return alike[0] if len(alike) == 1 and alike[0].kind == "name" else closure.tree
