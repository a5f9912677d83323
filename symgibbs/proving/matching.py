"""Matching a term against a pattern whose measures, kernels, functions, symbols and points stand for any.

The walk only guesses their values. A guess counts if substituting it into the pattern gives the term again.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, permutations
from typing import Any

from sympy import Basic, Dummy, Expr, Lambda, Mul, Symbol, Tuple, solve
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import leaves, substitute
from symgibbs.language.measures import Kernel, KernelAt, Named
from symgibbs.language.random_variables import OverVariables, RandomVariable
from symgibbs.language.spaces import REALS, Point, Space
from symgibbs.language.terms import MeasureExpr
from symgibbs.proving.residual import is_scalar

MOST_ORDERS = 720


@dataclass(frozen=True)
class Match:
    """`values` has bound points and spaces too. Calls and scalars wait in `later` until their arguments are known."""

    values: Mapping[Any, Any] = field(default_factory=dict)
    later: tuple[tuple[Any, Any], ...] = ()

    def giving(self, unknown: Any, value: Any) -> Match:
        """The first value of an unknown stands."""
        return replace(self, values={unknown: value, **self.values})


def guesses(pattern: Any, term: Any, match: Match) -> Iterator[Match]:
    if isinstance(pattern, Space | Named | Point | RandomVariable):
        if isinstance(pattern, MeasureExpr) == isinstance(term, MeasureExpr):
            yield _with_spaces(pattern, term, match).giving(pattern, term)
    elif _is_call(pattern) or is_scalar(pattern):
        if isinstance(pattern, MeasureExpr) == isinstance(term, MeasureExpr):
            yield replace(_with_spaces(pattern, term, match), later=(*match.later, (pattern, term)))
    elif isinstance(pattern, OverVariables) and type(pattern) is type(term):
        yield from _in_order(pattern.args[:-1], term.args[:-1], match.giving(pattern.joint, term.joint))
    elif pattern.is_Mul:
        (scalar, factors), (other, rest) = _factors(pattern), _factors(term)
        yield from in_any_order(factors, rest, replace(match, later=(*match.later, (scalar, other))), exactly=True)
    elif type(pattern) is type(term) and len(pattern.args) == len(term.args):
        if pattern.is_Add or pattern.has(RandomVariable):
            yield from in_any_order(pattern.args, term.args, match, exactly=True)
        else:
            yield from _in_order(pattern.args[::-1], term.args[::-1], match)


def _is_call(pattern: Any) -> bool:
    return isinstance(pattern, AppliedUndef) or (isinstance(pattern, KernelAt) and isinstance(pattern.kernel, Kernel))


def _factors(term: Any) -> tuple[Expr, list[Expr]]:
    parts = Mul.make_args(term) if isinstance(term, Expr) else ()
    return Mul(*filter(is_scalar, parts)), [part for part in parts if not is_scalar(part)]


def _with_spaces(pattern: Any, term: Any, match: Match) -> Match:
    if hasattr(pattern, "space") and getattr(term, "space", REALS) != REALS:
        return next(guesses(pattern.space, term.space, match), match)
    return match


def _in_order(patterns: Sequence[Any], terms: Sequence[Any], match: Match) -> Iterator[Match]:
    if not patterns:
        yield match
    for first in guesses(patterns[0], terms[0], match) if patterns else ():
        yield from _in_order(patterns[1:], terms[1:], first)


def in_any_order(patterns: Sequence[Any], terms: Sequence[Any], match: Match, exactly: bool = False) -> Iterator[Match]:
    """Each pattern against a term of its own."""
    if len(patterns) == len(terms) or not exactly:
        for chosen in islice(permutations(terms, len(patterns)), MOST_ORDERS):
            yield from _in_order(patterns, chosen, match)


def solved(match: Match) -> dict[Any, Any]:
    """The values of all the unknowns that the match determines."""
    values = dict(match.values)
    for pattern, term in sorted(match.later, key=lambda pair: (_is_call(pair[0]), len(pair[0].free_symbols))):
        if _is_call(pattern):
            is_kernel = isinstance(pattern, KernelAt)
            head, points = (pattern.kernel, leaves(pattern.point)) if is_kernel else (pattern.func, pattern.args)
            values.setdefault(head, _abstracted(term, [values.get(point) for point in points]))
        elif len(unknown := pattern.free_symbols - values.keys()) == 1 and isinstance(term, Expr):
            symbol, root, side = unknown.pop(), Dummy(), Dummy()
            for value in solve(pattern.xreplace({**values, symbol: root}) - side, root, rational=False)[:1]:
                values[symbol] = value.xreplace({side: term})
    return values


def _abstracted(term: Basic, points: Sequence[Any]) -> Lambda:
    return Lambda(tuple(point if isinstance(point, Symbol | Tuple) else Dummy() for point in points), term)


def instantiated(node: Any, values: Mapping[Any, Any]) -> Any:
    """The node with the spaces and the bound names that the match found, and the values of its free unknowns."""
    taken = node.atoms(Symbol) - values.keys()
    names = {
        old: new
        for old, new in values.items()
        if isinstance(old, Space) or (isinstance(old, Point) and new.is_Symbol and new not in taken)
    }
    rule = {_renamed(old, names): new for old, new in values.items() if old not in names}
    return substitute(_renamed(node, names), rule)


def _renamed(node: Any, names: Mapping[Basic, Basic]) -> Any:
    if node in names or not isinstance(node, Basic):
        return names.get(node, node)
    if isinstance(node, Point):
        return Point(node.name, _renamed(node.space, names))
    parts = [_renamed(part, names) for part in node.args]
    return node if parts == list(node.args) else node.func(*parts)
