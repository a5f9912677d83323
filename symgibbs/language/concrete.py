"""Measures and kernels given by tables of masses."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from sympy import Add, Basic, Expr, Tuple

from symgibbs.errors import InvalidInput
from symgibbs.language.measures import KernelExpr
from symgibbs.language.printable import term
from symgibbs.language.spaces import REALS, SpaceExpr, space_of
from symgibbs.language.terms import MeasureExpr, as_number


class Finite(MeasureExpr):
    """Given masses: `Finite([p0, p1, ...])` on 0, 1, ..., or `Finite({point: mass})`."""

    def __new__(cls, masses: Any, points: Any = None) -> "Finite":
        if isinstance(masses, Mapping):
            masses, points = list(masses.values()), list(masses)
        masses = Tuple(*map(as_number, masses))
        if any(mass.is_extended_negative for mass in masses):
            raise InvalidInput(f"Finite({list(masses)}) has a negative mass")
        return Basic.__new__(cls, masses, Tuple(*map(term, range(len(masses)) if points is None else points)))

    @property
    def masses(self) -> dict[Basic, Expr]:
        return dict(zip(self.args[1], self.args[0], strict=True))

    @cached_property
    def space(self) -> SpaceExpr:
        return space_of(self.args[1][0]) or REALS


class Channel(KernelExpr):
    """A kernel given by rows: row k is the law of the output for the input k."""

    source = target = REALS

    def __new__(cls, rows: Any) -> "Channel":
        return Basic.__new__(cls, Tuple(*(row if isinstance(row, MeasureExpr) else Finite(row) for row in rows)))

    @property
    def rows(self) -> dict[Basic, MeasureExpr]:
        return {term(k): row for k, row in enumerate(self.args[0])}


def require_probability(measure: MeasureExpr, user: str) -> None:
    """Refuse a table of numbers that does not sum to 1 where a probability measure is needed."""
    if isinstance(measure, Finite) and not measure.free and abs(Add(*measure.masses.values()) - 1) > 1e-12:
        raise InvalidInput(f"{user} needs a probability measure, but the masses of {measure} do not sum to 1")
