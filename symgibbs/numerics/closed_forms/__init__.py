"""Closed forms: what `doit()` gives.

Every integral is brought to a moment of an exponential family (`families.py`), in exact arithmetic (`algebra.py`),
one case of the parameters at a time (`cases.py`, `exploration.py`).
"""

from typing import Any

import sympy
from sympy import And, Basic, Expr, S

from symgibbs.language.concrete import Finite
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Named
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.language.terms import MeasureExpr, Quantity

MOST_PIECES = 6


class Piecewise(sympy.Piecewise):
    """One that has no derivative where it is infinite. sympy would give 0."""

    def _eval_derivative(self, variable: Basic) -> Expr:
        return self.func(*((S.NaN if e.is_infinite or e is S.NaN else e.diff(variable), c) for e, c in self.args))


def closed_form(node: Any) -> Any:
    """A formula, a named law or a table. Where there is none, the node with its parts evaluated."""
    if _is_abstract(node) or isinstance(node, NamedLaw | Finite | Lebesgue | Counting):
        return _by_parts(node)
    from symgibbs.numerics.closed_forms.exploration import explore, paths, pruned

    tree = explore(node)
    leaves = [leaf for _, leaf in paths(tree) if leaf.value is not S.NaN]
    if isinstance(node, MeasureExpr):
        values = {leaf.value for leaf in leaves}
        return values.pop() if len(values) == 1 and None not in values else _by_parts(node)
    for leaf in leaves:
        if leaf.is_boundary and leaf.value is not None and not leaf.value.is_infinite:
            leaf.value = None  # differentiating a value found on a boundary would give a wrong slope
    pieces = [([c for c, answer in path if answer], leaf.value) for path, leaf in paths(pruned(tree))]
    if all(value is None or value is S.NaN for _, value in pieces):
        return _by_parts(node)
    return _piecewise(pieces, node)


def conditional_closed_form(node: Any) -> tuple[Any, tuple[Basic, ...]] | None:
    """The closed form of an expression or a measure in its usual case, and all the relations that this case needs."""
    if _is_abstract(node):
        return None
    from symgibbs.numerics.closed_forms.exploration import condition, explore, paths, pruned

    found = [(path, leaf) for path, leaf in paths(pruned(explore(node))) if leaf.value not in (None, S.NaN)]
    if not found:
        return None
    path, leaf = min(found, key=lambda pair: (pair[1].is_boundary, pair[1].value in (S.Infinity, S.NegativeInfinity)))
    conditions = [*map(condition, leaf.requirements), *(c if answer else c.negated for c, answer in path)]
    return leaf.value, tuple(dict.fromkeys(conditions))


def _piecewise(pieces: list[tuple[list[Basic], Any]], node: Quantity) -> Expr:
    """Each piece holds where its conditions do and no earlier piece's."""
    if len(pieces) == 1:
        return pieces[0][1]
    last = pieces[-1][1]
    while len(pieces) > 1 and pieces[-2][1] == last:
        del pieces[-2]
    if len(pieces) > MOST_PIECES:
        pieces = [
            *pieces[: 1 + next(k for k, (_, value) in enumerate(pieces) if value not in (None, S.NaN))],
            ([], None),
        ]
        return _piecewise(pieces, node) if len(pieces) <= MOST_PIECES else node
    if last is S.NaN:
        del pieces[-1]
    kind = Piecewise if any(value in (S.Infinity, S.NegativeInfinity) for _, value in pieces) else sympy.Piecewise
    narrowest = ({relation.args: relation for relation in conditions}.values() for conditions, _ in pieces)
    return kind(
        *((node if value is None else value, And(*each)) for each, (_, value) in zip(narrowest, pieces, strict=True))
    )


def _is_abstract(node: Any) -> bool:
    return any(isinstance(symbol, Named) for symbol in node.free_symbols)


def _by_parts(node: Basic) -> Basic:
    parts = [closed_form(part) if isinstance(part, Quantity | MeasureExpr) else _by_parts(part) for part in node.args]
    return node if all(new is old for new, old in zip(parts, node.args, strict=True)) else node.func(*parts)
