"""How each condition is decided. One that a ball leaves open raises `Uncertain`."""

from typing import Any

from sympy import And, Basic, Not, Or, Tuple
from sympy.core.relational import Relational
from sympy.logic.boolalg import ITE, BooleanAtom

from symgibbs.language.terms import AbsolutelyContinuous, Condition, MeasureExpr, shared_space
from symgibbs.numerics.arithmetic import NotFinite, Number, Uncertain, compare
from symgibbs.numerics.long_tables import is_within
from symgibbs.numerics.points import flattened, number_at, require_distinct
from symgibbs.numerics.runs import Code, Run
lazy from symgibbs.numerics.program import Scope

SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
"""The signs of lhs − rhs for which a relation holds."""


def on_one_space(first: MeasureExpr, second: MeasureExpr, scope: Scope) -> tuple[Code, Code]:
    space = shared_space("a comparison", first, second)
    return scope.on(first, space), scope.on(second, space)


def compared(lhs: Basic, rhs: Basic, scope: Scope, as_numbers: bool = False) -> Code:
    """Code for the pairs of numbers that compare two numbers, points or measures, by the point where they do."""
    if isinstance(lhs, MeasureExpr):
        first, second = on_one_space(lhs, rhs, scope)

        def masses(run: Run) -> dict[Any, tuple[Number, Number]]:
            left, right = first(run), second(run)
            if run.has_inexact_points:
                require_distinct(left | right)
            return {key: (left.get(key, 0), right.get(key, 0)) for key in left | right}

        return masses
    if as_numbers or not ((lhs.is_Symbol and rhs.is_Symbol) or isinstance(lhs, Tuple) or isinstance(rhs, Tuple)):
        first, second = scope.compile(lhs), scope.compile(rhs)
        return lambda run: {None: (first(run), second(run))}
    first, second = scope.point(lhs), scope.point(rhs)
    return lambda run: dict(enumerate(zip(_numbers(first(run)), _numbers(second(run)), strict=True)))


def _numbers(key: Any) -> list[Number]:
    return list(map(number_at, flattened(key)))


def _relation(node: Relational, scope: Scope) -> Code:
    pairs, signs = compared(node.lhs, node.rhs, scope), SIGNS[node.rel_op]

    def code(run: Run) -> bool:
        doubt = None
        for left, right in pairs(run).values():
            try:
                if direction := compare(left, right):
                    return direction in signs
            except Uncertain as error:
                doubt = error
        if doubt:
            raise doubt
        return 0 in signs

    return code


def _absolutely_continuous(node: AbsolutelyContinuous, scope: Scope) -> Code:
    measure, reference = on_one_space(node.measure, node.reference, scope)

    def code(run: Run) -> bool:
        above, below = measure(run), reference(run)
        if run.has_inexact_points:
            require_distinct(above | below)
        return is_within(above, below)

    return code


def _connective(node: Basic, scope: Scope) -> Code:
    parts, combine = [scope.compile(part) for part in node.args], all if isinstance(node, And) else any
    return lambda run: combine(part(run) for part in parts)


def _negation(node: Not, scope: Scope) -> Code:
    inner = scope.compile(node.args[0])
    return lambda run: not inner(run)


def _by_relations(node: Any, scope: Scope) -> Code:
    if not hasattr(node, "relations"):
        raise NotFinite(f"{type(node).__name__} cannot be decided on a finite instance")
    return scope.compile(And(*node.relations))


RULES: dict[type, Any] = {
    BooleanAtom: lambda node, scope: lambda run: bool(node),
    Relational: _relation,
    AbsolutelyContinuous: _absolutely_continuous,
    And: _connective,
    Or: _connective,
    Not: _negation,
    ITE: lambda node, scope: scope.compile(node.to_nnf()),
    Condition: _by_relations,
}
