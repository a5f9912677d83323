"""The sign of an atom or of a sum, from its form and from the hypotheses."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from symgibbs.core import algebra, integration, renaming, support
from symgibbs.core.atoms import (
    NOTHING,
    ONE,
    Atom,
    Kind,
    Monomial,
    Poly,
    Term,
    Where,
    atoms_of,
    merge,
    minus,
    raised,
    scaled,
    single,
)

UNKNOWN, NONNEGATIVE, POSITIVE = range(3)
NEVER_NEGATIVE = {Kind.EXP, Kind.PRIME, Kind.ABS, Kind.DELTA, Kind.KRONECKER, Kind.DENSITY, Kind.PRODUCT}
MAX_HYPOTHESES_COMBINED = 3


def sign(atom: Atom, where: Where) -> int:
    """1 if the atom is never negative, -1 if it is never positive, and 0 if neither is shown."""
    if atom.kind in NEVER_NEGATIVE or integration.is_index(atom):
        return 1
    if atom.kind in (Kind.SYMBOL, Kind.FUNCTION) and atom.label.sign:
        return atom.label.sign
    if not where.world.bounds and atom.kind not in (Kind.SUM, Kind.INTEGRAL, Kind.LOG):
        return 0
    if not any(bound.premises for bound in where.world.bounds):
        where = where.world.everywhere
    return support.ask(("sign", atom, where.facts), where.world, lambda: _sign(atom, where))


def has_strict_sign(atom: Atom, where: Where) -> bool:
    if atom.kind == Kind.LOG and support.nonzero(atom.parts[0], where) and POSITIVE in _above_one(atom.parts[0], where):
        return True
    return any(_level(side, where, atom) == POSITIVE for side in _both_sides(atom))


def _sign(atom: Atom, where: Where) -> int:
    if atom.kind == Kind.INTEGRAL:
        plain = all(a.kind in (Kind.EXP, Kind.DENSITY, Kind.PRODUCT, Kind.DELTA) for a, _ in atom.body[0][0])
        if known := 1 if plain else term_sign(integration.opened(atom, where)[1], where):
            return known
    if atom.kind == Kind.LOG and any(levels := _above_one(atom.parts[0], where)):
        return 1 if levels[0] else -1
    sides = zip((1, -1), _both_sides(atom), strict=True)
    return next((direction for direction, side in sides if _level(side, where, atom, NONNEGATIVE)), 0)


def _both_sides(atom: Atom) -> tuple[Poly, Poly]:
    value = dict(atom.body) if atom.kind == Kind.SUM else single(atom)
    return value, scaled(value, -1)


def _above_one(atom: Atom, where: Where) -> tuple[int, int]:
    """How surely |atom| is above 1, and how surely below."""
    if atom.kind == Kind.PRIME:
        return POSITIVE, UNKNOWN
    gap = algebra.tidy(minus(scaled(single(atom), sign(atom, where)), ONE), where)
    return (_level(gap, where), _level(scaled(gap, -1), where)) if sign(atom, where) else (UNKNOWN, UNKNOWN)


def term_sign(term: Term, where: Where, unknown: Atom | None = None) -> int:
    result = 1 if term[0] >= 0 else -1
    inside = where.given(atoms_of(term[1]))
    for atom, exponent in term[1]:
        if exponent % 2:
            own = 0 if atom == unknown else sign(atom, inside)
            result *= own if exponent.denominator == 1 else own > 0
    return result


def is_nonnegative(poly: Poly, where: Where) -> bool:
    return _has_level(poly, where, NONNEGATIVE)


def is_positive(poly: Poly, where: Where) -> bool:
    return _has_level(poly, where, POSITIVE)


def _has_level(poly: Poly, where: Where, wanted: int) -> bool:
    term = algebra.factor(poly, where) if len(poly) < 50 else (0, ())
    if term[0] and term_sign(term, where) > 0 and (wanted < POSITIVE or support.nonzero_term(term, where)):
        return True
    if _level(algebra.tidy(poly, where), where, None, wanted) == wanted:
        return True
    return wanted < POSITIVE and not term[0] and algebra.is_zero(poly, where)


def _level(
    poly: Poly, where: Where, unknown: Atom | None = None, wanted: int = POSITIVE, budget: int = MAX_HYPOTHESES_COMBINED
) -> int:
    """A sum of non-negative terms, after non-negative multiples of the hypotheses are taken from it."""
    doubtful = [m for m, c in poly.items() if term_sign((c, m), where, unknown) <= 0]
    known = ((c, m) for m, c in poly.items() if unknown not in atoms_of(m))
    if not doubtful and (wanted < POSITIVE or any(support.nonzero_term(term, where) for term in known)):
        return wanted
    best = UNKNOWN if doubtful else NONNEGATIVE
    targets = doubtful[:1] or (list(poly) if len(poly) == 1 else [])
    for target in targets if budget else ():
        for gap, strict in _bounds_about(target, poly, where):
            for multiple in _multiples(target, poly[target], gap, where, unknown):
                rest = algebra.tidy(minus(poly, scaled(gap, *multiple)), where, divide=False)
                if target not in rest and (found := _level(rest, where, unknown, wanted, budget - 1)):
                    if found == wanted or _adds_something(multiple, gap, strict, where):
                        return wanted
                    best = NONNEGATIVE
    return best


def _adds_something(multiple: Term, gap: Poly, strict: bool, where: Where) -> bool:
    """Whether a non-negative multiple of a bound is positive."""
    if not support.nonzero_term(multiple, where):
        return False
    coefficient, monomial = (1, ()) if strict else algebra.factor(gap, where)
    return bool(coefficient) and where.facts.issuperset(atoms_of(monomial))


def _bounds_about(target: Monomial, poly: Poly, where: Where) -> Iterator[tuple[Poly, bool]]:
    shapes = {atom.shape for monomial in ([target] if target else poly) for atom, _ in monomial}
    points = NOTHING.union(*[atom.points for monomial in poly for atom, _ in monomial])
    for kink in {atom for monomial in poly for atom, exponent in monomial if atom.kind == Kind.ABS and exponent == 1}:
        yield from ((minus(single(kink), side), False) for side in _both_sides(kink.parts[0]))
    for bound in where.world.bounds:
        related = any(atom.shape in shapes for monomial in bound.gap for atom, _ in monomial)
        if len(bound.variables) < 4 and (related or (not target and () in bound.gap and not bound.variables)):
            for assignment in support.completions(bound.variables, {}, points, where.world):
                if support.premises_hold(bound.premises, frozenset(), assignment, where):
                    gap = renaming.substitute(bound.gap, assignment, where.world)
                    yield algebra.tidy(gap, where, divide=False) if assignment else gap, bound.strict


def _multiples(target: Monomial, coefficient: Any, gap: Poly, where: Where, unknown: Atom | None) -> Iterator[Term]:
    """Non-negative terms that turn a term of `gap` into the target."""
    for monomial, own in gap.items():
        if (not target and monomial) or (target and set(atoms_of(monomial)).isdisjoint(atoms_of(target))):
            continue
        ratio = (Fraction(coefficient) / own, tuple(item for item in merge(target, raised(monomial, -1)) if item[1]))
        if term_sign(ratio, where, unknown) > 0:
            yield ratio
