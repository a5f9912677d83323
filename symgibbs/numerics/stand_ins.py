"""Terms that stand for unknowns in a search: families with random coefficients, and what a hypothesis defines."""

from collections.abc import Iterable
from itertools import combinations_with_replacement
from typing import Any

from sympy import Abs, Add, Basic, Dummy, Eq, Expr, Function, Lambda, Mul, Symbol, log
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import leaves
from symgibbs.language.measures import Kernel, KernelAt, Measure
from symgibbs.language.spaces import Point, SpaceExpr
from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.domains import domain_of
from symgibbs.numerics.points import Key, is_exact

_FAMILIES: dict[tuple[Basic, bool], tuple[Lambda, list[Basic]]] = {}


def convex_family(generator: Basic, smooth: bool) -> tuple[Lambda, list[Basic]]:
    """Convex functions with f(1) = 0, and the conditions on their coefficients.

    The square has a finite slope at 0, so that FGibbs clips; either it or t·log t makes every slope occur.
    """
    if (generator, smooth) not in _FAMILIES:
        t, tilt = Symbol("t", nonnegative=True), Dummy("tilt", real=True)
        a, b, c, d, kink = (Dummy(name, nonnegative=True) for name in "abcdk")
        f = a * (t - 1) ** 2 + b * t * log(t) + c * (t - 1) ** 2 / (t + 1) + tilt * (t - 1)
        kinked = f + d * (Abs(t - kink) - Abs(1 - kink))
        _FAMILIES[generator, smooth] = (Lambda(t, f), [a + b > 0]) if smooth else (Lambda(t, kinked), [])
    return _FAMILIES[generator, smooth]


def polynomial_family(function: Any, arguments: tuple[Key, ...], spaces: dict[int, SpaceExpr]) -> Lambda:
    """Polynomials in the real arguments, whose coefficients are tables in the others, of the function's sign."""
    domain = domain_of(function)
    if domain.integer or domain.rare or any(type(key) is tuple and not is_exact(key) for key in arguments):
        raise Unsupported(f"no family of formulas stands for {function}")
    is_real = [not is_exact(key) or (k not in spaces and type(key) is not tuple) for k, key in enumerate(arguments)]
    variables = [
        Point(f"u_{k + 1}", spaces[k]) if k in spaces and not real else Symbol(f"u_{k + 1}")
        for k, real in enumerate(is_real)
    ]
    reals = [variable for variable, real in zip(variables, is_real, strict=True) if real]
    others = [variable for variable in variables if variable not in reals]

    def coefficient(k: int, **assumptions: bool) -> Basic:
        name = f"{function.name} coefficient {k}"
        return Function(name, **assumptions)(*others) if others else Symbol(name, **assumptions)

    monomials = combinations_with_replacement([1, *reals], max(2, 5 - len(reals)))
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
        elif isinstance(side, AppliedUndef) and _are_distinct_points(side.args):
            yield side.func, Lambda(side.args, other)
        elif (
            isinstance(side, KernelAt) and isinstance(side.kernel, Kernel) and _are_distinct_points(leaves(side.point))
        ):
            yield side.kernel, Lambda((side.point,), other)
        for term in Add.make_args(side) if isinstance(side, Expr) else ():
            factor, symbol = term.as_coeff_Mul()
            if type(symbol) is Symbol and not symbol.is_integer:
                yield symbol, (other - side + term) / factor


def _are_distinct_points(terms: Any) -> bool:
    return all(isinstance(term, Point) for term in terms) and len(set(terms)) == len(terms)
