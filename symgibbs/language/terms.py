"""The two kinds of term, measures and numbers, with the operators that combine measures."""

from collections import deque
from functools import cached_property
from typing import Any, NoReturn

from mpmath.libmp import prec_to_dps
from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from symgibbs.errors import InvalidInput
from symgibbs.language import services
from symgibbs.language.binding import Node
from symgibbs.language.printable import term
from symgibbs.language.spaces import SpaceExpr, common_space

recently_written: deque[Quantity] = deque(maxlen=64)
"""Python builds terms from left to right, and sympy forgets their order. This keeps it, for printing alone."""


class Quantity(Node, Expr):
    """A number, possibly infinite, made from measures. It has no sign assumptions: sympy would take it as finite."""

    is_commutative = True
    is_number = False

    def __init__(self, *arguments: Any) -> None:
        recently_written.append(self)

    def doit(self, **hints: Any) -> Expr:
        """A closed form, where there is one."""
        return services.closed_form(self)

    def evalf(self, n: int = 15, subs: Any = None, *, digits: int | None = None, **options: Any) -> Expr:
        """The value to `n` digits, all of them correct, or an error that says why not."""
        return services.evalf(self, n if digits is None else digits, subs)

    n = evalf

    def _eval_evalf(self, prec: int) -> Expr | None:
        return None if self.free else self.evalf(prec_to_dps(prec) + 2)


class MeasureExpr(Node, Basic):
    """A σ-finite measure. One with a free point in it is a kernel."""

    is_measure = True

    @cached_property
    def space(self) -> SpaceExpr:
        raise NotImplementedError

    def doit(self, **hints: Any) -> MeasureExpr:
        """A named law or a table of masses, where the measure is one."""
        return services.closed_form(self)

    def __add__(self, other: Any) -> MeasureExpr:
        return MeasureSum(self, other) if isinstance(other, MeasureExpr) else NotImplemented

    def __radd__(self, other: Any) -> MeasureExpr:
        return self if other == 0 else NotImplemented  # the start of sum(...)

    def __mul__(self, other: Any) -> MeasureExpr:
        if isinstance(other, MeasureExpr):
            raise InvalidInput(f"{self} * {other} is ambiguous; write ProductMeasure({self}, {other})")
        return Scaled(other, self)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> MeasureExpr:
        if isinstance(other, MeasureExpr):
            raise InvalidInput(f"measures cannot be divided; write RN({self}, {other}, y) for the derivative")
        return Scaled(1 / as_number(other), self)

    def __lshift__(self, other: Any) -> AbsolutelyContinuous:
        return AbsolutelyContinuous(self, other)

    def __rshift__(self, other: Any) -> AbsolutelyContinuous:
        return AbsolutelyContinuous(other, self)


class Scaled(MeasureExpr):
    """`a * P`, for a ≥ 0."""

    def __new__(cls, weight: Any, measure: MeasureExpr) -> Scaled:
        weight = as_number(weight)
        if weight.is_extended_negative or weight.is_infinite:
            raise InvalidInput(f"{weight} * {measure} is not a measure; the weight must be finite and non-negative")
        return Basic.__new__(cls, weight, as_measure(measure))

    @property
    def weight(self) -> Expr:
        return self.args[0]

    @property
    def measure(self) -> MeasureExpr:
        return self.args[1]

    @cached_property
    def space(self) -> SpaceExpr:
        return self.measure.space


class MeasureSum(MeasureExpr):
    """`P + Q`."""

    def __new__(cls, *measures: MeasureExpr) -> MeasureSum:
        parts = [part for m in measures for part in (m.args if isinstance(m, MeasureSum) else [as_measure(m)])]
        shared_space("a sum", *parts)
        return Basic.__new__(cls, *parts)

    @cached_property
    def space(self) -> SpaceExpr:
        return shared_space("a sum", *self.args)


class Condition(Node, Boolean):
    """Something that a statement assumes. Python cannot tell whether it is true."""

    def __bool__(self) -> NoReturn:
        raise TypeError(f"{self} is a hypothesis, with no truth value; pass it to a statement in given=[...]")


class AbsolutelyContinuous(Condition):
    """`P << Q`."""

    def __new__(cls, measure: MeasureExpr, reference: MeasureExpr) -> AbsolutelyContinuous:
        shared_space("<<", measure, reference)
        return Basic.__new__(cls, measure, reference)

    @property
    def measure(self) -> MeasureExpr:
        return self.args[0]

    @property
    def reference(self) -> MeasureExpr:
        return self.args[1]


def as_number(value: Any) -> Expr:
    value = term(value)
    if not isinstance(value, Expr) or getattr(value, "is_Matrix", False):
        remedy = f"; integrate against it, as in Expect(h(y), (y, {value}))" if isinstance(value, MeasureExpr) else ""
        raise InvalidInput(f"expected a number, but got {value}{remedy}")
    return value


def as_measure(value: Any) -> MeasureExpr:
    if not isinstance(value, MeasureExpr):
        remedy = f"; apply the kernel to a point, as in {value}(x)" if callable(value) else ""
        raise InvalidInput(f"expected a measure, but got {value}{remedy}")
    return value


def shared_space(user: str, *measures: Any) -> SpaceExpr:
    """The one space of `measures`."""
    first, *others = (as_measure(measure).space for measure in measures)
    if all(other == first for other in others):
        return first
    return common_space(first, *others, where=f"{user} of {' and '.join(map(str, measures))}")
