"""Extended real numbers: exact rationals where possible, balls otherwise, and the two infinities.

0·∞ = 0. Division by zero, ∞ − ∞ and ∞/∞ are undefined. Numbers are flint's own, with no wrapper, so `+`, `-` and `*`
run at its speed; divide with `divide`. A decision that a ball leaves open is never guessed: it raises `Uncertain`.
"""

from fractions import Fraction
from typing import Any

import mpmath
from flint import arb, fmpq
from mpmath.libmp import from_man_exp, from_rational
from sympy import Expr, Rational

from symgibbs.errors import InvalidInput, PrecisionNotReached, Undefined
from symgibbs.language.concrete import decimal_ratio

type Number = Any
"""An int, fmpq, arb, Infinity or Series."""

EXACT = (int, fmpq)


class Unspecified(Undefined):
    """A value that depends on the version of a derivative or a posterior. Zero times it is still zero."""


class NullOutput(Unspecified):
    """A posterior at an output of no mass."""


class NoOptimiser(Undefined):
    """An `FGibbs`, or the maximiser in a conjugate, does not exist. A proof may assume that it does."""


class Uncertain(PrecisionNotReached):
    """A sign or an equality that the working precision leaves open."""


class Unsupported(InvalidInput):
    """A term that has a meaning, but none that the evaluator can compute."""


class NotFinite(Unsupported):
    """A term that is not a finite sum."""


class Infinity:
    def __init__(self, direction: int) -> None:
        self.direction = direction

    def __repr__(self) -> str:
        return "oo" if self.direction > 0 else "-oo"

    def __neg__(self) -> Infinity:
        return NEG_INF if self is INF else INF

    def __add__(self, other: Number) -> Infinity:
        if other is -self:
            raise Undefined("oo - oo is undefined")
        return self

    __radd__ = __add__

    def __sub__(self, other: Number) -> Infinity:
        return self + -other

    def __rsub__(self, other: Number) -> Infinity:
        return -self + other

    def __mul__(self, other: Number) -> Number:
        return (0, self, -self)[sign(other)]

    __rmul__ = __mul__

    def sign(self) -> int:
        return self.direction


INF, NEG_INF = Infinity(1), Infinity(-1)


def sign(x: Number) -> int:
    kind = type(x)
    if kind is fmpq:
        x = x.p
    elif kind is not arb and kind is not int:
        return x.sign()
    if x > 0:
        return 1
    if x < 0:
        return -1
    if x == 0:
        return 0
    raise Uncertain("a value is too close to 0 for its sign to be known")


def compare(a: Number, b: Number) -> int:
    """The sign of a − b. An infinity equals itself."""
    if a is b:
        return 0
    return a.direction if type(a) is Infinity else -b.direction if type(b) is Infinity else sign(a - b)


def is_zero(x: Number) -> bool:
    """Whether x is known to be exactly zero."""
    return x.is_zero() if type(x) is arb else type(x) in EXACT and not x


def divide(a: Number, b: Number) -> Number:
    kind = type(b)
    if kind is Infinity:
        if type(a) is Infinity:
            raise Undefined("oo / oo is undefined")
        return 0
    if kind is not fmpq and kind is not arb and kind is not int:
        return a * b.reciprocal()
    if not (b if kind is not arb else sign(b)):
        raise Undefined("division by zero")
    if kind is int:
        b = fmpq(b)
    return a / b if type(a) in (fmpq, arb, int) else a * (1 / b)


def ball(x: Number) -> arb:
    return x if type(x) is arb else arb(x)


def rational(number: Expr) -> int | fmpq:
    """A sympy Rational, or a Float read as the decimal that it prints as."""
    p, q = decimal_ratio(number)
    return p if q == 1 else fmpq(p, q)


def as_fraction(x: Number) -> Fraction:
    """An exact number, or the midpoint of a ball."""
    exact = x.mid().fmpq() if type(x) is arb else fmpq(x)
    return Fraction(int(exact.p), int(exact.q))


def to_sympy(x: Number) -> Rational:
    return Rational(x) if type(x) is int else Rational(int(x.p), int(x.q))


def to_mpf(x: Number, bits: int) -> mpmath.mpf:
    """x, or its midpoint, rounded to `bits` whatever mpmath's own precision is."""
    if type(x) is Infinity:
        return x.direction * mpmath.inf
    if type(x) is arb:
        return mpmath.mp.make_mpf(from_man_exp(*map(int, x.mid().man_exp()), bits, "n"))
    exact = fmpq(x)
    return mpmath.mp.make_mpf(from_rational(int(exact.p), int(exact.q), bits, "n"))
