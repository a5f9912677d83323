"""Cutting a domain at the kinks, jumps and singularities of an integrand."""

from collections.abc import Iterator
from functools import cmp_to_key
from itertools import pairwise

from flint import fmpq

from symgibbs.numerics.arithmetic import Uncertain
from symgibbs.numerics.continuous.calculus import SWITCHES, Visit, rewrite, substitute
from symgibbs.numerics.continuous.formulas import ONE, ZERO, Atom, Formula, Variable, number
from symgibbs.numerics.continuous.landmarks import critical_formulas
from symgibbs.numerics.continuous.roots import real_roots

type Piece = tuple[Formula, Formula, Formula]
"""An integrand and the ends of an open interval."""


def order(a: Formula, b: Formula) -> int:
    """The sign of a − b. Points that agree to the working precision are one point."""
    try:
        return 0 if a is b else (a - b).sign()
    except Uncertain:
        return 0


def nearby_rational(point: Formula) -> fmpq:
    return point.value().mid().fmpq() if point.rational is None else point.rational


def pieces(f: Formula, x: Variable, lower: Formula, upper: Formula) -> Iterator[Piece]:
    """Open intervals that fill the domain, each with f as it is there, free of every switch that can be solved."""
    roots = {root for formula in dict.fromkeys(critical_formulas(f, x)) for root in real_roots(formula, x) or ()}
    inside = sorted((r for r in roots if order(lower, r) < 0 < order(upper, r)), key=cmp_to_key(order))
    for a, b in pairwise([lower, *inside, upper]):
        if order(a, b):
            resolved = f if f.is_settled else _resolved(f, x, between(a, b))
            if resolved == f:
                yield f, a, b
            else:
                yield from pieces(resolved, x, a, b)


def between(a: Formula, b: Formula) -> Formula:
    if a.is_special and b.is_special:
        return ZERO
    if a.is_special or b.is_special:
        end, side = (nearby_rational(b), -1) if a.is_special else (nearby_rational(a), 1)
        return number(end + side * (abs(end) + 1))
    return number((nearby_rational(a) + nearby_rational(b)) / 2)


def _resolved(f: Formula, x: Variable, point: Formula) -> Formula:
    def rule(factor: Atom, visit: Visit) -> Formula | None:
        if factor.is_settled:
            return factor.formula
        if factor.kind in SWITCHES:
            test = factor.args[0]
            if test.free == {x} and test.is_settled and not test.is_sampled and real_roots(test, x) is not None:
                taken = factor.build(substitute(test, x, point), ONE, ZERO)
                return taken if taken.is_special else visit(factor.args[1 if taken.terms else 2])
        return None

    return rewrite(f, x, rule)
