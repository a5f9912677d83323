"""Functions of formulas. Each simplifies as it builds, with log 0 = −∞ and exp(−∞) = 0."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from flint import arb, fmpq

from symgibbs.errors import Undefined
from symgibbs.numerics import elementary
from symgibbs.numerics.arithmetic import INF, NEG_INF, Unsupported, ball
from symgibbs.numerics.continuous.formulas import (
    INFINITY,
    MINUS_INFINITY,
    NONNEGATIVE,
    ONE,
    PI,
    POSITIVE,
    UNKNOWN,
    ZERO,
    Build,
    Formula,
    Special,
    as_term,
    atom,
    cases,
    factor_positivity,
    failure,
    if_zero,
    is_almost_never_zero,
    number,
    product,
    term,
    total,
)

MAX_PLAIN_POWER = 16
"""A higher power joins the exponential, where it can cancel against the other terms of the exponent."""
HALF = number(fmpq(1, 2))


class NegativeArgument(Undefined):
    """Unlike a pole, this holds on a whole neighbourhood of the point where it is met."""


def _at_special(f: Special, name: str, low: Formula | None, high: Formula | None) -> Formula:
    limit = f if f.error else high if f.direction > 0 else low
    return failure(Undefined(f"{name} of an infinite value is undefined")) if limit is None else limit


def exp(f: Formula) -> Formula:
    if isinstance(f, Special):
        return _at_special(f, "exp", ZERO, INFINITY)
    powers, rest = [], {}
    for monomial, c in f.terms.items():
        is_logarithm = len(monomial) == 1 and monomial[0][0].kind == "log" and monomial[0][1] == 1
        if is_logarithm and c.q == 1 and abs(c) <= MAX_PLAIN_POWER and _never_vanishes(monomial[0][0].args[0], c):
            powers.append(monomial[0][0].args[0] ** int(c.p))
        else:
            rest[monomial] = c
    if rest:
        positivity = POSITIVE if f.is_finite else NONNEGATIVE
        powers.append(atom("exp", exp, Formula(rest) if powers else f, numeric=arb.exp, positivity=positivity))
    return product(powers)


def _never_vanishes(base: Formula, exponent: fmpq) -> bool:
    return exponent > 0 or is_almost_never_zero(base)  # exp(-log 0) is oo, while 1/0 is undefined


def log(f: Formula) -> Formula:
    if isinstance(f, Special):
        return _at_special(f, "log", None, INFINITY)
    if not f.free and (direction := f.sign()) <= 0:
        reason = "a negative number has no real logarithm or fractional power"
        return failure(NegativeArgument(reason)) if direction else MINUS_INFINITY
    ((monomial, c),) = as_term(f).terms.items()
    parts, rest = [_log_rational(abs(c))], []
    for factor, n in monomial:
        if factor.kind == "exp":
            parts.append(factor.args[0])
        elif factor_positivity(factor, n) == POSITIVE:
            parts.append(_log_atom(term(fmpq(1), ((factor, 1),))).scaled(n))
        else:
            rest.append((factor, n))
    if len(rest) == 1 and rest[0][1] % 2 and _never_vanishes(rest[0][0].formula, fmpq(rest[0][1])):
        parts.append(_log_atom(term(c / abs(c), ((rest[0][0], 1),))).scaled(rest[0][1]))
    elif rest or c < 0:
        parts.append(_log_atom(term(c / abs(c), tuple(rest))) if rest else log(-ONE))
    return total(parts)


def _log_atom(f: Formula) -> Formula:
    return atom("log", log, f, numeric=arb.log, is_finite=f.is_finite and is_almost_never_zero(f))


def _log_rational(c: fmpq) -> Formula:
    return ZERO if c == 1 else _log_atom(number(c)) if c > 1 else -_log_atom(number(1 / c))


def power(base: Formula, exponent: Formula) -> Formula:
    n = exponent.rational
    if n is not None and base.rational is not None:
        return sampled(elementary.power)(base, exponent) if n.q == 1 or base.sign() <= 0 else _root(base.rational, n)
    if n is not None and n.q == 1 and (abs(n) <= MAX_PLAIN_POWER or base.is_special or not base.free):
        return base ** int(n.p)
    if base.is_special or exponent.is_special:
        return exp(exponent * log(base))
    at_zero = cases(exponent, ZERO, if_zero(exponent, ONE, ZERO**-1))
    if is_whole(exponent) and not base.positivity:
        return cases(
            base, exp(exponent * log(base)), if_zero(base, at_zero, cos(PI * exponent) * exp(exponent * log(-base)))
        )
    return if_zero(base, at_zero, exp(exponent * log(base)))


def _root(base: fmpq, exponent: fmpq) -> Formula:
    value = elementary.power(base, exponent)
    return exp(_log_rational(base).scaled(exponent)) if isinstance(value, arb) else number(value)


def sqrt(f: Formula) -> Formula:
    return power(f, HALF)


def is_whole(f: Formula) -> bool:
    """Whether f is plainly an integer: a polynomial with integer coefficients in variables of summation."""
    return all(
        c.q == 1 and all(getattr(factor, "is_integer", False) and n > 0 for factor, n in monomial)
        for monomial, c in f.terms.items()
    )


def absolute(f: Formula) -> Formula:
    if len(f.terms) == 1 and len(f.free) > 1 and len(monomial := next(iter(f.terms))) > 1:  # |xy| stays separable
        return product(absolute(term(fmpq(1), ((a, 1),))) ** n for a, n in monomial).scaled(abs(f.terms[monomial]))
    return cases(f, f, -f)


def maximum(a: Formula, b: Formula) -> Formula:
    if a is INFINITY or b is MINUS_INFINITY:
        return a
    return cases(a - b, a, b)


def minimum(a: Formula, b: Formula) -> Formula:
    return -maximum(-a, -b)


def _turned(f: Formula, quarters: int) -> Formula:
    """sin(f + quarters·π/2), with the whole quarter turns taken out of f."""
    if isinstance(f, Special):
        return _at_special(f, "a sine", None, None)
    turns = f.terms.get(next(iter(PI.terms)), fmpq(0)) * 2
    if turns.q == 1:
        f, quarters = f - PI.scaled(turns / 2), quarters + int(turns.p)
    f = total(part for part in f.summands() if not is_whole(part / PI.scaled(2)))
    if f.terms and max(f.terms.items(), key=lambda item: [(a.rank, n) for a, n in reversed(item[0])])[1] < 0:
        f, quarters = -f, 2 - quarters
    if quarters % 2:
        wave = atom("cos", cos, f, numeric=arb.cos) if f.terms else ONE
    else:
        wave = atom("sin", sin, f, numeric=arb.sin) if f.terms else ZERO
    return -wave if quarters % 4 > 1 else wave


def sin(f: Formula) -> Formula:
    return _turned(f, 0)


def cos(f: Formula) -> Formula:
    return _turned(f, 1)


def atan(f: Formula) -> Formula:
    if isinstance(f, Special):
        return _at_special(f, "atan", -PI * HALF, PI * HALF)
    return atom("atan", atan, f, numeric=arb.atan, positivity=f.positivity) if f.terms else ZERO


def erfc(f: Formula) -> Formula:
    """Written so that its decay is an exponential like any other, and 2 − erfc cancels exactly."""
    bell = exp(-f * f)
    return cases(f, bell * erfcx(f), number(2) - bell * erfcx(-f))


def erfcx(f: Formula) -> Formula:
    """exp(f²)·erfc(f)."""
    if isinstance(f, Special):
        return _at_special(f, "erfc", INFINITY, ZERO)
    return atom("erfcx", erfcx, f, numeric=partial(call, "erfcx"), positivity=POSITIVE) if f.terms else ONE


def call(name: str, z: Any) -> Any:
    """The function of this name, on one of flint's balls or series."""
    if name != "erfcx":
        return getattr(z, name)()
    if hasattr(z, "hypgeom_u") and z.real > 100:
        return (z * z).hypgeom_u(0.5, 0.5) * arb.pi().rsqrt()
    return (z * z).exp() * z.erfc()


def lgamma(f: Formula) -> Formula:
    """log Γ, for positive arguments."""
    if isinstance(f, Special):
        return _at_special(f, "log Γ", None, INFINITY)
    if not f.free and f.sign() <= 0:
        return failure(Unsupported("the gamma function of a variable is evaluated only where that is positive"))
    return ZERO if f.rational in (1, 2) else atom("lgamma", lgamma, f, numeric=arb.lgamma)


def digamma(f: Formula) -> Formula:
    return f if f.is_special else atom("digamma", digamma, f, numeric=arb.digamma)


def binomial(n: Formula, k: Formula) -> Formula:
    value = exp(lgamma(n + ONE) - lgamma(k + ONE) - lgamma(n - k + ONE))
    return cases(k + ONE, cases(n - k + ONE, value, ZERO), ZERO) if is_whole(n) and is_whole(k) else value


def provided_finite(f: Formula, error: Undefined) -> Formula:
    """1 where f is finite. Elsewhere it is undefined, with this error."""
    if isinstance(f, Special):
        return f if f.error else failure(error)
    if f.is_settled:
        return ONE
    return atom("deferred", _Finiteness(error), f, positivity=POSITIVE, is_finite=True)


class _Finiteness(NamedTuple):
    error: Undefined

    def __call__(self, f: Formula) -> Formula:
        return provided_finite(f, self.error)


@cache
def sampled(function: Callable[..., Any]) -> Build:
    """A function of numbers as a function of formulas. An integral of it can only be estimated."""

    def build(*args: Formula) -> Formula:
        if any(argument.free for argument in args):
            return atom("sampled", build, *args, is_sampled=True, positivity=UNKNOWN)
        try:
            values = [as_number(argument) for argument in args]
            result = function(*values)
        except Undefined as error:
            return failure(error)
        if not isinstance(result, arb) or any(argument.is_special for argument in args):
            return number(result)
        exact = [value if not isinstance(value, arb) else None for value in values]
        return atom("constant", build, *args, numeric=lambda *balls: ball(function(*map(_either, exact, balls))))

    return build


def _either(exact: Any, rounded: arb) -> Any:
    return rounded if exact is None else exact


def as_number(f: Formula) -> Any:
    """A constant as an fmpq, a ball or an infinity. Raises its error if it is undefined."""
    if f.is_special:
        return INF if f.sign() > 0 else NEG_INF
    return f.value() if f.rational is None else f.rational
