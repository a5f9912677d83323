"""Whether a repair still says something. Any false identity can be mended into lhs = lhs, or into 0 = 0."""

from collections import Counter
from itertools import combinations
from typing import Any

from sympy import Basic, Expr, S, Sum, Tuple, cancel, default_sort_key

from symgibbs.language.binding import Over, canonical
from symgibbs.language.random_variables import ShannonQuantity
from symgibbs.language.terms import MeasureExpr, Quantity
from symgibbs.proving.corollaries import compares_alike
from symgibbs.proving.residual import spread_terms
from symgibbs.repairs.screen import Screen
from symgibbs.repairs.sites import bound_by


def formal_sum(expr: Expr) -> dict[Basic, Expr]:
    """The coefficient of each term, using only that sums and integrals are linear."""
    total: dict[Basic, Expr] = {}
    for scalar, term in spread_terms(expr):
        key = canonical(term)
        total[key] = total.get(key, S.Zero) + scalar
    return {
        term: scalar for term, scalar in total.items() if scalar != 0 and not (scalar.is_Add and cancel(scalar) == 0)
    }


def degeneracies(statement: Any) -> Counter[str]:
    """Terms such as D(P ‖ P) and I(X; Y | X), and integrals and mixtures of what does not vary."""
    found: Counter[str] = Counter()
    for node in Tuple(statement.lhs, statement.rhs).atoms(Quantity, MeasureExpr, Sum):
        masks = node.masks if isinstance(node, ShannonQuantity) else ()
        repeats = compares_alike(node) or any(a & b for a, b in combinations(masks, 2))
        found["repeated"] += repeats and isinstance(node, Quantity)
        for position in range(1, len(node.args) if node.args[0] != 1 else 0):
            if bound := bound_by(node, position):
                scope = (part.measure if isinstance(part, Over) else part for part in node.args[:position])
                found["idle"] += all(part.free_symbols.isdisjoint(bound) for part in scope)
    return found


def has_content(repair: Any, refuted: Any, screen: Screen, may_shrink: bool) -> bool:
    """`may_shrink`: whether the edit is meant to take terms away. If not, they may cancel only in a long identity."""
    if canonical(repair.lhs) == canonical(repair.rhs) or degeneracies(repair) - degeneracies(refuted):
        return False
    if isinstance(repair.lhs, MeasureExpr):
        return True
    if may_shrink and 0 in (repair.lhs, repair.rhs) and any(degeneracies(repair).values()):
        return False
    terms, before = (formal_sum(claim.lhs - claim.rhs).keys() for claim in (repair, refuted))
    if before <= {S.One}:  # an identity between rational functions
        return bool(repair.lhs.free_symbols and repair.rhs.free_symbols)
    left, may_shrink = len(terms - {S.One}), may_shrink or (repair.relation == "=" and len(terms) > 3)
    if not left or (left < len(before - {S.One}) and not may_shrink):
        return False
    if len(terms) > 1 and any(map(screen.vanishes, terms - before)):
        return False
    return repair.relation == "=" or _is_informative(repair, refuted, screen)


def gist(repair: Any) -> Any:
    """What two repairs share if they are the same but for the side, the place or the scale of their terms."""
    if isinstance(repair.lhs, MeasureExpr) or not (terms := formal_sum(repair.lhs - repair.rhs)):
        return canonical(repair)
    unit = terms[min(terms, key=default_sort_key)]
    return frozenset((term, cancel(scalar / unit)) for term, scalar in terms.items()), repair.relation, repair.given


def _is_informative(repair: Any, refuted: Any, screen: Screen) -> bool:
    """An edited inequality must not hold merely because its sides have opposite signs."""
    if (repair.lhs, repair.rhs) == (refuted.lhs, refuted.rhs) or 0 in (refuted.lhs, refuted.rhs):
        return True
    smaller, larger = screen.values(repair.smaller), screen.values(repair.larger)
    return not (smaller and larger and all(x <= 0 for x in smaller) and all(x >= 0 for x in larger))
