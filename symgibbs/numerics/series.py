"""Derivatives by truncated power series. A series may have series in an older variable as its coefficients."""

from collections.abc import Callable, Sequence
from itertools import count
from math import factorial

from flint import fmpq

from symgibbs.numerics.arithmetic import Infinity, Number, Uncertain, divide, is_zero, sign

_variables = count()


class Series:
    __slots__ = ("coefficients", "variable")

    def __init__(self, variable: int, coefficients: list[Number]) -> None:
        self.variable, self.coefficients = variable, coefficients

    def _treats_as_constant(self, other: Number) -> bool:
        if type(other) is Infinity:
            raise Uncertain("an infinite value is being differentiated")
        return type(other) is not Series or other.variable < self.variable

    def __add__(self, other: Number) -> Series:
        own = self.coefficients
        if self._treats_as_constant(other):
            return Series(self.variable, [own[0] + other, *own[1:]])
        if other.variable > self.variable:
            return other + self
        return Series(self.variable, [a + b for a, b in zip(own, other.coefficients, strict=True)])

    def __mul__(self, other: Number) -> Number:
        own = self.coefficients
        if self._treats_as_constant(other):
            return 0 if is_zero(other) else Series(self.variable, [a * other for a in own])
        if other.variable > self.variable:
            return other * self
        theirs = other.coefficients
        return Series(self.variable, [sum(own[j] * theirs[k - j] for j in range(k + 1)) for k in range(len(own))])

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Series:
        return self * -1

    def __sub__(self, other: Number) -> Series:
        return self + -other

    def __rsub__(self, other: Number) -> Series:
        return -self + other

    def sign(self) -> int:
        """The sign near the point of expansion."""
        direction = sign(constant_term(self))
        if not direction:
            raise Uncertain("a derivative is taken where a value passes through 0, so it may not exist")
        return direction

    def reciprocal(self) -> Series:
        self.sign()
        inverse = divide(1, constant_term(self))
        taylor = [inverse]
        for _ in range(total_order(self)):
            taylor.append(-taylor[-1] * inverse)
        return compose(taylor, self)


def constant_term(x: Number) -> Number:
    return constant_term(x.coefficients[0]) if type(x) is Series else x


def variation(x: Number) -> Number:
    """x without its constant term. Subtracting the ball would leave its radius behind."""
    return Series(x.variable, [variation(x.coefficients[0]), *x.coefficients[1:]]) if type(x) is Series else 0


def total_order(x: Number) -> int:
    """The powers of `variation(x)` above this one vanish."""
    orders: dict[int, int] = {}
    pending = [x]
    while pending:
        part = pending.pop()
        if type(part) is Series:
            orders[part.variable] = len(part.coefficients) - 1
            pending += part.coefficients
    return sum(orders.values())


def compose(taylor: Sequence[Number], x: Series) -> Series:
    """f(x), from the Taylor coefficients of f at the constant term of x."""
    step, total = variation(x), taylor[-1]
    for coefficient in reversed(taylor[:-1]):
        total = step * total + coefficient
    return total


def derivative(function: Callable[[Number], Number], at: Number, order: int = 1) -> Number:
    variable = next(_variables)
    value = function(Series(variable, [at, fmpq(1), *[0] * (order - 1)]))
    if type(value) is Infinity:
        raise Uncertain("an infinite value is being differentiated")
    if type(value) is not Series or value.variable != variable:
        return 0
    return value.coefficients[order] * factorial(order)
