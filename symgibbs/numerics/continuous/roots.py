"""Exact zeros of formulas."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpq_poly

from symgibbs.numerics.continuous.calculus import coefficients, expand, separate
from symgibbs.numerics.continuous.formulas import (
    ONE,
    PI,
    ZERO,
    Atom,
    Formula,
    Variable,
    as_term,
    atom,
    distribute,
    number,
)
from symgibbs.numerics.continuous.functions import HALF, exp, log, power, sqrt

MAX_WAVE_ZEROS = 100


class Root(NamedTuple):
    point: Formula
    guards: tuple[Formula, ...] = ()
    """It is a zero where all of these are positive."""


def solve(f: Formula, variable: Variable) -> list[Root] | None:
    """All the real zeros of f in `variable`, or None if they cannot be written down."""
    if variable not in f.free:
        return []
    if (polynomial := coefficients(f, variable)) is not None:
        return _polynomial_roots(polynomial)
    ((monomial, _),) = as_term(f).terms.items()
    if len(monomial) == 1 and monomial[0][0].kind == "group" and len(f.terms) > 1:
        roots = _solve_sum(f, variable)
        return _solve_numerator(f, variable) if roots is None else roots
    roots = []
    for factor, _ in monomial:
        if variable in factor.free and factor.kind not in ("exp", "erfcx"):
            found = _invert(factor, ZERO, variable)
            if found is None:
                return None
            roots += found
    return roots


def _solve_sum(f: Formula, variable: Variable) -> list[Root] | None:
    """Zeros of a·g + b·h, where g/h is one function of the variable."""
    weights: dict[Formula, Formula] = {}
    for part in f.summands():
        outside, inside = separate(part, variable)
        weights[inside] = weights.get(inside, ZERO) + outside
    if f.positivity or (-f).positivity:
        return [] if f.positivity > 1 or (-f).positivity > 1 else None
    if len(weights) != 2:
        return None
    (g, a), (h, b) = sorted(weights.items(), key=lambda item: item[0] == ONE)
    if h != ONE and not (g.positivity > 1 and h.positivity > 1):
        return None
    ratio = g / h
    if variable not in ratio.free or len(ratio.terms) > 1:
        return None
    outside, inside = separate(ratio, variable)
    target, monomial = -b / (a * outside), next(iter(inside.terms))
    if len(inside.terms) > 1 or len(monomial) > 1:
        return None
    ((factor, n),) = monomial
    if abs(n) == 1:
        return _invert(factor, target**n, variable)
    roots = []
    for side in (ONE, -ONE):
        size = target * side**n
        found = _guarded(size, partial(_invert, factor, side * power(size, number(fmpq(1, n))), variable))
        if found is None:
            return None
        roots += found
    return roots


def _solve_numerator(f: Formula, variable: Variable) -> list[Root] | None:
    pole = next(((a, n) for monomial in f.terms for a, n in monomial if n < 0 and variable in a.free), None)
    if pole is None:
        return None
    return solve(expand(distribute(f, Formula({((pole[0], -pole[1]),): fmpq(1)})), variable), variable)


def _guarded(guard: Formula, find: Callable[[], list[Root] | None]) -> list[Root] | None:
    if not guard.free:
        return find() if guard.sign() > 0 else []
    roots = find()
    return roots and [Root(root.point, (guard, *root.guards)) for root in roots]


def _invert(factor: Atom, value: Formula, variable: Variable) -> list[Root] | None:
    """Where the atom equals `value`."""
    if factor is variable:
        return [Root(value)]
    inner = factor.args[0]
    if factor.kind == "exp":
        return _guarded(value, lambda: solve(inner - log(value), variable))
    if factor.kind in ("sin", "cos") and not value.terms:
        return _wave_zeros(inner + (PI * HALF if factor.kind == "cos" else ZERO), variable)
    if factor.kind in ("group", "log") or (factor.kind == "atan" and not value.terms):
        return solve(inner - (exp(value) if factor.kind == "log" else value), variable)
    return None


def _wave_zeros(phase: Formula, variable: Variable) -> list[Root] | None:
    """The zeros of sin(phase), if the phase is linear and the variable is bounded."""
    line = coefficients(phase, variable) or []
    if len(line) != 2 or phase.free != {variable} or any(end is None for end in variable.bounds):
        return None
    low, high = sorted(float(((line[0] + line[1].scaled(end)) / PI).value()) for end in variable.bounds)
    if not high - low < MAX_WAVE_ZEROS or abs(low) > 1e9:
        return None
    return [Root((PI.scaled(k) - line[0]) / line[1]) for k in range(int(low) - 1, int(high) + 2)]


def _polynomial_roots(polynomial: list[Formula]) -> list[Root] | None:
    if len(polynomial) <= 2:
        return [Root(-polynomial[0] / polynomial[1])] if len(polynomial) == 2 else []
    if not polynomial[0].terms:
        others = _polynomial_roots(polynomial[1:])
        return None if others is None else [Root(ZERO), *others]
    if len(polynomial) == 3:
        c, b, a = polynomial
        centre = -b * HALF / a
        spread = centre * centre - c / a
        if not spread.terms:
            return [Root(centre)]
        return _guarded(spread, lambda: [Root(centre - sqrt(spread)), Root(centre + sqrt(spread))])
    exact: list[Any] = [(c / polynomial[-1]).rational for c in polynomial]
    if any(c is None for c in exact):
        return None
    return [root for factor, _ in fmpq_poly(exact).factor()[1] for root in _irreducible_roots(factor)]


def _irreducible_roots(polynomial: Any) -> list[Root]:
    given = [number(c) for c in polynomial.coeffs()]
    if len(given) <= 3:
        return _polynomial_roots(given) or []

    def real_roots() -> list[arb]:
        return [root.real for root, _ in polynomial.complex_roots() if root.imag.is_zero()]

    return [
        Root(atom("constant", ("root", k), *given, numeric=lambda *_, k=k: real_roots()[k]))
        for k in range(len(real_roots()))
    ]


def real_roots(f: Formula, variable: Variable) -> list[Formula] | None:
    """The zeros of a formula in one variable."""
    key = ("roots", variable)
    if key not in f.memo:
        roots = solve(f, variable)
        f.memo[key] = roots and [root.point for root in roots if not root.point.is_special]
    return f.memo[key]
