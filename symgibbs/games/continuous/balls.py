"""Between sympy expressions and balls, at flint's working precision."""

from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any

from flint import arb, ctx
from sympy import Expr, Float, S, Symbol, oo

from symgibbs.errors import InvalidInput, PrecisionNotReached, Undefined
from symgibbs.numerics.arithmetic import Infinity, Number, Uncertain, ball, rational, to_mpf, to_sympy
from symgibbs.numerics.elementary import CONSTANTS, FUNCTIONS
lazy from symgibbs.numerics.continuous import enclose


def value_of(constant: Expr) -> arb:
    if constant.is_infinite:
        return arb(float(constant))
    return ball(_compiled(constant, None)(0))


def function_of(formula: Expr, variable: Symbol) -> Callable[[Number], arb]:
    """The formula as a function of balls, which gives nan where it has no finite value."""
    return partial(_finite_or_nan, _compiled(formula, variable))


def remembering(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """For a function that is asked about the same exact points again and again, at one precision."""
    known: dict[tuple[Any, Any], arb] = {}

    def remembered(y: arb) -> arb:
        if not y.is_finite():
            return arb.nan()
        if (key := y.man_exp()) not in known:
            known[key] = function(y)
        return known[key]

    return remembered


def _finite_or_nan(function: Callable[[Number], Number], y: Number) -> arb:
    try:
        value = function(y)
    except Undefined, Uncertain:
        return arb.nan()
    return arb.nan() if isinstance(value, Infinity) else ball(value)


def _compiled(formula: Any, variable: Symbol | None) -> Callable[[Number], Number]:
    if formula == variable:
        return lambda y: y
    varies = variable in formula.free_symbols
    operation = (lambda *x: sum(x)) if formula.is_Add else (lambda *x: prod(x)) if formula.is_Mul else None
    if operation := operation or FUNCTIONS.get(formula.func):
        parts = [_compiled(argument, variable) for argument in formula.args]
        if varies:
            return lambda y: operation(*[part(y) for part in parts])
        value = operation(*[part(0) for part in parts])
    elif varies:
        raise InvalidInput(f"a density of the channel contains {formula}, which cannot be evaluated in a game")
    else:
        value = _constant(formula)
    return lambda y: value


def _constant(formula: Expr) -> Number:
    if formula.is_Rational:
        return rational(formula)
    if formula in CONSTANTS:
        return CONSTANTS[formula]()
    if isinstance(value := enclose(formula, ctx.prec).value, Infinity | float):
        raise InvalidInput(f"a law of the channel is not a probability measure: {formula} is infinite")
    return value


def to_exact(x: arb) -> Expr:
    """The midpoint."""
    return to_sympy(x.mid().fmpq()) if x.is_finite() else oo if x > 0 else -oo


def to_digits(x: arb, size: arb, tolerance: arb, digits: int) -> Expr:
    """A number that is known to about size·tolerance², to so many digits. Zero if it is that small."""
    if not abs(x).mid() > size * tolerance**2 * 2**16:
        return S.Zero
    if not (abs(x).mid() > size * tolerance and x.rel_accuracy_bits() > digits * 10 / 3 + 8):
        raise PrecisionNotReached(f"a result is lost in cancellation before its {digits} digits are known")
    return Float(to_mpf(x, ctx.prec), digits)
