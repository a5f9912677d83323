"""sympy's functions on extended reals and on power series, with log 0 = −∞ and exp(−∞) = 0."""

from collections.abc import Callable
from functools import reduce
from math import comb, factorial
from typing import Any

import sympy
from flint import arb, arb_series, fmpq

from symgibbs.errors import Undefined
from symgibbs.numerics.arithmetic import (
    EXACT,
    INF,
    NEG_INF,
    Infinity,
    Number,
    Uncertain,
    Unsupported,
    ball,
    compare,
    divide,
    is_zero,
    sign,
)
from symgibbs.numerics.series import Series, compose, constant_term, total_order

MAX_EXACT_BITS = 20_000
"""A power or a factorial that would be longer than this is a ball."""


def _finite(x: arb) -> arb:
    if not x.is_finite():
        raise Uncertain("a function is evaluated too near a singularity, or at too large an argument")
    return x


def exp(x: Number) -> Number:
    kind = type(x)
    if kind is Infinity:
        return INF if x is INF else 0
    if kind is Series:
        value = exp(constant_term(x))
        return compose([divide(value, factorial(k)) for k in range(total_order(x) + 1)], x)
    return 1 if is_zero(x) else _finite(ball(x).exp())


def log(x: Number) -> Number:
    direction = sign(x)
    if direction < 0:
        raise Undefined("the logarithm of a negative number is undefined")
    if direction == 0:
        return NEG_INF
    kind = type(x)
    if kind is Series:
        at = constant_term(x)
        return compose([log(at), *(divide(-power(-at, -k), k) for k in range(1, total_order(x) + 1))], x)
    return INF if kind is Infinity else 0 if x == 1 else ball(x).log()


def as_integer(x: Number) -> int | None:
    """x, if it is known to be an integer."""
    if type(x) is int:
        return x
    return int(x.p) if type(x) is fmpq and x.q == 1 else None


def power(base: Number, exponent: Number) -> Number:
    whole = as_integer(exponent)
    if whole is not None:
        return divide(1, _natural_power(base, -whole)) if whole < 0 else _natural_power(base, whole)
    direction = sign(base)
    if direction < 0:
        if type(exponent) is arb and exponent.contains_integer():
            raise Uncertain("a negative number is raised to a power that may not be an integer")
        raise Undefined("a negative number has no real fractional power")
    if direction == 0 and sign(exponent) < 0:
        raise Undefined("division by zero")
    if type(exponent) is fmpq and type(base) in EXACT and direction and exponent.q < 64:
        exact, degree = fmpq(base), int(exponent.q)
        root = fmpq(exact.p.root(degree), exact.q.root(degree))
        return power(root if root**degree == exact else arb(exact).root(degree), int(exponent.p))
    return exp(exponent * log(base))


def _natural_power(base: Number, exponent: int) -> Number:
    if type(base) in EXACT:
        if exponent < 4 or exponent * (fmpq(base).height_bits() - 1) < MAX_EXACT_BITS:
            return base**exponent
        base = arb(base)
    if exponent < 2:
        return base if exponent else 1
    half = _natural_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def absolute(x: Number) -> Number:
    return x * sign(x) if type(x) in (Infinity, Series) else abs(x)


def _larger(a: Number, b: Number) -> Number:
    try:
        return a if compare(a, b) >= 0 else b
    except Uncertain:
        if Series in (type(a), type(b)):
            raise
        return ball(a).max(ball(b))


def maximum(*values: Number) -> Number:
    return reduce(_larger, values)


def minimum(*values: Number) -> Number:
    return -maximum(*(-value for value in values))


def floor(x: Number) -> Number:
    if type(x) is Series:
        whole = floor(constant_term(x))
        sign(x - whole)
        return whole
    if type(x) is Infinity:
        return x
    whole = x.floor().unique_fmpz() if type(x) is arb else fmpq(x).floor()
    if whole is None:
        raise Uncertain("a value is too close to an integer to be rounded")
    return int(whole)


def _analytic(name: str, limits: tuple[Any, Any] = (None, None), domain: Any = None) -> Callable[[Number], Number]:
    """flint's function of this name, with its limits at −∞ and +∞ and a test of its domain."""

    def function(x: Number) -> Number:
        if type(x) is Infinity:
            limit = limits[x is INF]
            if limit is None:
                raise Undefined(f"{name}({x}) is undefined")
            return limit() if callable(limit) else limit
        if domain is not None and not domain(constant_term(x)):
            raise Undefined(f"{name} is evaluated outside its domain")
        if type(x) is not Series:
            return _finite(getattr(ball(x), name)())
        length = total_order(x) + 1
        variable = arb_series([ball(constant_term(x)), 1], prec=length)
        expansion = getattr(variable, name)() if hasattr(variable, name) else None
        if expansion is None or expansion.prec < length:
            raise Unsupported(f"derivatives of {name} of order {length - 1} cannot be evaluated")
        return compose([_finite(expansion[k]) for k in range(length)], x)

    return function


def _is_no_pole(x: Number) -> bool:
    whole = as_integer(x)
    return whole is None or whole > 0


def _is_within_one(x: Number) -> bool:
    return sign(1 - absolute(x)) >= 0


_inexact_gamma = _analytic("gamma", (None, INF), _is_no_pole)


def gamma(x: Number) -> Number:
    whole = as_integer(x)
    return factorial(whole - 1) if whole is not None and 0 < whole < MAX_EXACT_BITS // 10 else _inexact_gamma(x)


def binomial(n: Number, k: Number) -> Number:
    top, bottom = as_integer(n), as_integer(k)
    if top is not None and bottom is not None and top >= 0 and (top < MAX_EXACT_BITS or not 0 <= bottom <= top):
        return comb(top, bottom) if bottom >= 0 else 0
    return divide(gamma(n + 1), gamma(k + 1) * gamma(n - k + 1))


def _polygamma(order: Number, x: Number) -> Number:
    if as_integer(order) is None or type(x) in (Series, Infinity):
        raise Unsupported("polygamma is evaluated only for whole orders, and is not differentiated")
    k = int(order)
    return _finite(ball(x).digamma() if k == 0 else (-1) ** (k + 1) * factorial(k) * arb(k + 1).zeta(ball(x)))


FUNCTIONS: dict[type, Callable[..., Number]] = {
    sympy.exp: exp,
    sympy.log: log,
    sympy.Pow: power,
    sympy.Abs: absolute,
    sympy.Max: maximum,
    sympy.Min: minimum,
    sympy.sign: sign,
    sympy.re: lambda x: x,
    sympy.im: lambda x: 0,
    sympy.floor: floor,
    sympy.ceiling: lambda x: -floor(-x),
    sympy.Mod: lambda a, b: a - b * floor(divide(a, b)),
    sympy.Heaviside: lambda x, at_zero: (at_zero, 1, 0)[sign(x)],
    sympy.KroneckerDelta: lambda a, b: 0 if sign(a - b) else 1,
    sympy.sin: _analytic("sin"),
    sympy.cos: _analytic("cos"),
    sympy.tan: _analytic("tan"),
    sympy.asin: _analytic("asin", domain=_is_within_one),
    sympy.acos: _analytic("acos", domain=_is_within_one),
    sympy.atan: _analytic("atan", (lambda: -arb.pi() / 2, lambda: arb.pi() / 2)),
    sympy.sinh: lambda x: divide(exp(x) - exp(-x), 2),
    sympy.cosh: lambda x: divide(exp(x) + exp(-x), 2),
    sympy.tanh: lambda x: 1 - divide(2, exp(2 * x) + 1),
    sympy.asinh: lambda x: log(x + power(x * x + 1, fmpq(1, 2))),
    sympy.atanh: lambda x: divide(log(1 + x) - log(1 - x), 2),
    sympy.erf: _analytic("erf", (-1, 1)),
    sympy.erfc: _analytic("erfc", (2, 0)),
    sympy.LambertW: _analytic("lambertw", (None, INF)),
    sympy.gamma: gamma,
    sympy.loggamma: _analytic("lgamma", (None, INF), lambda x: sign(x) > 0),
    sympy.polygamma: _polygamma,
    sympy.factorial: lambda x: gamma(x + 1),
    sympy.binomial: binomial,
    sympy.catalan: lambda n: divide(binomial(2 * n, n), n + 1),
    sympy.beta: lambda a, b: divide(gamma(a) * gamma(b), gamma(a + b)),
}

CONSTANTS: dict[sympy.Basic, Callable[[], Number]] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.EulerGamma: arb.const_euler,
    sympy.Catalan: arb.const_catalan,
    sympy.oo: lambda: INF,
    -sympy.oo: lambda: NEG_INF,
}
