"""Terms that stand for unknowns in a search: families with random coefficients, and what a hypothesis defines."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any

from sympy import Abs, Add, Basic, Eq, Expr, Function, Lambda, Mul, Ne, Symbol, log
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import leaves
from symgibbs.language.measures import Kernel, KernelAt, Measure
from symgibbs.language.spaces import Point, SpaceExpr
from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.domains import domain_of

HIDDEN = " coefficient "
"""In the name of each unknown that is only a part of a family."""


@lru_cache(maxsize=64)
def convex_family(generator: Any, smooth: bool) -> tuple[Lambda, list[Basic]]:
    """Convex functions with f(1) = 0, and the conditions on their coefficients.

    The smooth ones are powers: above 1 the slope at 0 is finite, so that FGibbs can clip; below 1 it is −∞.
    """
    t = Symbol("t", nonnegative=True)

    def coefficients(names: str, **assumptions: bool) -> list[Symbol]:
        return [Symbol(f"{generator.name}{HIDDEN}{name}", **assumptions) for name in names]

    (tilt,), (scale, p) = coefficients("l", real=True), coefficients("sp", positive=True)
    if smooth:
        return Lambda(t, scale * (t**p - 1) / (p - 1) + tilt * (t - 1)), [Ne(p, 1)]
    a, b, c, d, kink = coefficients("abcdk", nonnegative=True)
    curved = a * (t - 1) ** 2 + b * t * log(t) + c * (t - 1) ** 2 / (t + 1)
    return Lambda(t, curved + d * (Abs(t - kink) - Abs(1 - kink)) + tilt * (t - 1)), []


def polynomial_family(function: Any, is_real: list[bool], spaces: dict[int, SpaceExpr], degree: int) -> Lambda:
    """Polynomials in the real arguments, whose coefficients are tables in the others, of the function's sign."""
    domain = domain_of(function)
    if domain.integer or domain.rare:
        raise Unsupported(f"no family of formulas stands for {function}")
    variables = [
        Point(f"u_{k + 1}", spaces[k]) if k in spaces and not real else Symbol(f"u_{k + 1}")
        for k, real in enumerate(is_real)
    ]
    reals = [variable for variable, real in zip(variables, is_real, strict=True) if real]
    others = [variable for variable in variables if variable not in reals]

    def coefficient(k: int, **assumptions: bool) -> Basic:
        name = f"{function.name}{HIDDEN}{k}"
        return Function(name, **assumptions)(*others) if others else Symbol(name, **assumptions)

    monomials = combinations_with_replacement([1, *reals], degree)
    body = Add(*(coefficient(k, real=True) * Mul(*monomial) for k, monomial in enumerate(monomials)))
    if len(domain.signs) < 3:
        body = domain.signs[0] * (body**2 + (0 if 0 in domain.signs else coefficient(-1, positive=True)))
    return Lambda(tuple(variables), body)


def unknowns_in(term: Basic) -> set[Any]:
    return term.free_symbols | {applied.func for applied in term.atoms(AppliedUndef)}


def defined_by(given: Iterable[Basic], keep: set[Any]) -> tuple[dict[Any, Basic], list[Basic]]:
    """The unknowns that equalities define, such as P in Eq(P, Gibbs(...)), and the other hypotheses."""
    definitions: dict[Any, Basic] = {}
    used, others = set(keep), []
    for hypothesis in given:
        for unknown, definition in _solutions(hypothesis) if isinstance(hypothesis, Eq) else ():
            parts = unknowns_in(definition)
            if unknown not in used and unknown not in parts and not any(isinstance(part, Point) for part in parts):
                definitions[unknown] = definition
                used |= {unknown, *parts}  # nothing that a definition reads is defined later, so there is no cycle
                break
        else:
            others.append(hypothesis)
    return definitions, others


def _solutions(equality: Eq) -> Iterable[tuple[Any, Basic]]:
    for side, other in (equality.args, equality.args[::-1]):
        if isinstance(side, Measure):
            yield side, other
        elif isinstance(side, AppliedUndef) and are_distinct_points(side.args):
            yield side.func, Lambda(side.args, other)
        elif isinstance(side, KernelAt) and isinstance(side.kernel, Kernel) and are_distinct_points(leaves(side.point)):
            yield side.kernel, Lambda((side.point,), other)
        for term in Add.make_args(side) if isinstance(side, Expr) else ():
            factor, symbol = term.as_coeff_Mul()
            if type(symbol) is Symbol and not symbol.is_integer:
                yield symbol, (other - side + term) / factor


def are_distinct_points(terms: Any) -> bool:
    return all(isinstance(term, Point) for term in terms) and len(set(terms)) == len(terms)
