"""The root of an increasing function, enclosed rigorously: the function has opposite signs at the ends of the ball."""

from collections.abc import Callable

from flint import arb, ctx, fmpq

from symgibbs.numerics.arithmetic import Number, Uncertain, as_fraction, ball, divide, is_zero
from symgibbs.numerics.series import constant_term, derivative, variation

type Function = Callable[[Number], Number]


def enclose_root(function: Function, lower: arb, upper: arb) -> arb:
    """A ball that holds the root of the function's constant term. The search starts between the two ends."""

    def value(x: arb) -> arb:
        return ball(constant_term(function(x)))

    centre = _approximate_root(value, lower.mid(), upper.mid())
    radius = (abs(centre) + 1).mid() * arb(2) ** (8 - ctx.prec)
    for attempt in range(ctx.prec.bit_length()):
        below, above = (centre - radius).lower(), (centre + radius).upper()
        if value(below) < 0 < value(above):
            return below.union(above)
        radius *= 2 ** (4 << attempt // 2)
    raise Uncertain("the root of an equation could not be enclosed")


def _approximate_root(value: Function, lower: arb, upper: arb) -> arb:
    """The secant method, with a bisection whenever it leaves the bracket or slows down."""
    (x0, y0), (x1, y1) = (lower, value(lower)), (upper, value(upper))
    if not y0 < 0 < y1:
        return upper if y0 < 0 else lower
    steps = [2 * (upper - lower)] * 2
    for _ in range(4 * ctx.prec):
        x = (x1 - y1 * (x1 - x0) / (y1.mid() - y0.mid())).mid()
        if abs(x - x1) < (abs(x1) + 1) * arb(2) ** (4 - ctx.prec):
            break
        if not (lower < x < upper and 2 * abs(x - x1) < steps[-2]):
            x = ((lower + upper) / 2).mid()
        steps.append(abs(x - x1))
        (x0, y0), (x1, y1) = (x1, y1), (x, value(x))
        if y1.contains(0):
            break
        lower, upper = (x, upper) if y1 < 0 else (lower, x)
    return x1


def refined(function: Function, root: arb) -> Number:
    """The root as a rational if it is a simple one."""
    guess = fmpq(*as_fraction(root).limit_denominator(2 ** (ctx.prec // 4)).as_integer_ratio())
    is_rational = root.contains(guess) and is_zero(constant_term(function(guess)))
    return guess if is_rational else root


def with_derivatives(function: Function, root: Number, order: int) -> Number:
    """The root as a series. Each step of the chord method makes one more order right."""
    if order:
        slope = constant_term(derivative(function, root))
        for _ in range(order):
            root = root - divide(variation(function(root)), slope)
    return root
