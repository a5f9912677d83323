"""Reference measures: Lebesgue measure, and counting measures."""

from functools import cached_property
from typing import Any

from sympy import Basic, Expr, oo

from symgibbs.errors import InvalidInput
from symgibbs.language.spaces import REALS, SpaceExpr, as_space, sample_size
from symgibbs.language.terms import MeasureExpr, as_number


class Lebesgue(MeasureExpr):
    """Lebesgue measure on the reals, or on the interval from `lower` to `upper`."""

    space = REALS

    def __new__(cls, lower: Any = -oo, upper: Any = oo) -> Lebesgue:
        lower, upper = as_number(lower), as_number(upper)
        if lower == upper or (upper - lower).is_extended_negative:
            raise InvalidInput(f"Lebesgue({lower}, {upper}) is on an empty interval; give the lower end first")
        return Basic.__new__(cls, lower, upper)

    @property
    def lower(self) -> Expr:
        return self.args[0]

    @property
    def upper(self) -> Expr:
        return self.args[1]


class Counting(MeasureExpr):
    """Counting measure on 0, 1, 2, ...; `Counting(X)` counts every point of a countable space X."""

    def __new__(cls, space: SpaceExpr = REALS) -> Counting:
        return Basic.__new__(cls, as_space(space))

    @cached_property
    def space(self) -> SpaceExpr:
        return self.args[0]


class Indices(MeasureExpr):
    """Counting measure on 1, ..., n."""

    space = REALS

    def __new__(cls, size: Any) -> Indices:
        return Basic.__new__(cls, sample_size(size))

    @property
    def size(self) -> Expr:
        return self.args[0]
