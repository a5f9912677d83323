"""Closed forms: what `doit()` gives.

Every integral is brought to a moment of an exponential family (`families.py`), in exact arithmetic (`algebra.py`),
one case of the parameters at a time (`cases.py`, `exploration.py`).
"""

from collections.abc import Iterable
from typing import Any

import sympy
from sympy import And, Basic, Expr, S

from symgibbs.language.concrete import Finite
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Named
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.language.terms import MeasureExpr, Quantity
from symgibbs.numerics.closed_forms.exploration import Leaf, Tree, condition, explore, paths, pruned

MOST_PIECES = 6
_INFINITIES = (S.Infinity, S.NegativeInfinity)


class Piecewise(sympy.Piecewise):
    """A closed form with a piece that is infinite, or that is the node itself."""

    def doit(self, **hints: Any) -> Expr:
        """The node has been tried: evaluating it again would nest this inside itself without end."""
        return self

    def _eval_derivative(self, variable: Basic) -> Expr:
        """There is none where the value is infinite. sympy would give 0."""
        return self.func(*((S.NaN if e.is_infinite or e is S.NaN else e.diff(variable), c) for e, c in self.args))


def closed_form(node: Any) -> Any:
    """A formula, a named law or a table. Where there is none, the node with its parts evaluated."""
    if _is_abstract(node) or isinstance(node, NamedLaw | Finite | Lebesgue | Counting):
        return _by_parts(node)
    tree = explore(node)
    leaves = [leaf for _, leaf in paths(tree) if leaf.value is not S.NaN]
    if isinstance(node, MeasureExpr):
        values = {leaf.value for leaf in leaves}
        return values.pop() if len(values) == 1 and None not in values else _by_parts(node)
    for leaf in leaves:
        if leaf.is_boundary and leaf.value not in _INFINITIES:
            leaf.value = None  # differentiating a value found on a boundary would give a wrong slope
    tree = pruned(tree)
    if (usual := _usual_case(tree)) is None:
        return _by_parts(node)
    pieces = _pieces(tree)
    if len(pieces) > MOST_PIECES:
        pieces = [(usual[0].value, And(*usual[1])), (None, S.true)]
    kind = Piecewise if any(value is None or value in _INFINITIES for value, _ in pieces) else sympy.Piecewise
    return kind(*((node if value is None else value, where) for value, where in pieces))


def conditional_closed_form(node: Any) -> tuple[Any, tuple[Basic, ...]] | None:
    """The closed form of an expression or a measure in its usual case, and all the relations that this case needs."""
    if _is_abstract(node) or (usual := _usual_case(pruned(explore(node)))) is None:
        return None
    leaf, conditions = usual
    return leaf.value, tuple(dict.fromkeys([*map(condition, leaf.requirements), *conditions]))


def _usual_case(tree: Tree) -> tuple[Leaf, list[Basic]] | None:
    found = [(leaf, path) for path, leaf in paths(tree) if leaf.value not in (None, S.NaN)]
    if not found:
        return None
    leaf, path = min(found, key=lambda pair: (pair[0].is_boundary, pair[0].is_limit, pair[0].value in _INFINITIES))
    return leaf, [relation if answer else relation.negated for relation, answer in path]


def _pieces(tree: Tree) -> list[tuple[Any, Basic]]:
    """Each piece holds where its condition does and no earlier one does. Where none does, there is no value."""
    *pieces, last = [(leaf.value, _narrowest(c for c, answer in path if answer)) for path, leaf in paths(tree)]
    while pieces and pieces[-1][0] == last[0]:
        pieces.pop()
    return pieces if last[0] is S.NaN else [*pieces, last]


def _narrowest(relations: Iterable[Basic]) -> Basic:
    """A later relation between the same two sides implies an earlier one."""
    return And(*{relation.args: relation for relation in relations}.values())


def _is_abstract(node: Any) -> bool:
    return any(isinstance(symbol, Named) for symbol in node.free_symbols)


def _by_parts(node: Basic) -> Basic:
    parts = [closed_form(part) if isinstance(part, Quantity | MeasureExpr) else _by_parts(part) for part in node.args]
    return node if all(new is old for new, old in zip(parts, node.args, strict=True)) else node.func(*parts)
