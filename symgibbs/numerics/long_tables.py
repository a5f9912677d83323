"""Quick paths for measures on many points: masses as balls, each logarithm taken once, and sums inside flint."""

from functools import cached_property
from operator import mul, sub
from typing import Any

from flint import arb, ctx

from symgibbs.language.concrete import Finite, Rationals
from symgibbs.numerics.arithmetic import Number
from symgibbs.numerics.points import Key, Masses, as_key
from symgibbs.numerics.runs import Code, Run


class Balls(dict[Key, arb]):
    """A measure whose masses are all balls."""

    precision = 0

    @cached_property
    def logs(self) -> list[arb]:
        return list(map(arb.log, self.values()))

    @cached_property
    def order(self) -> list[Key]:
        return list(self)

    def logs_at(self, other: "Balls") -> list[arb]:
        if self.order == other.order:
            return self.logs
        return list(map(dict(zip(self, self.logs, strict=True)).__getitem__, other))


def keys(points: Rationals) -> Any:
    return points.values if type(points.values[0]) is int else list(map(as_key, points.values))


def as_balls(table: Finite, points: list[Key]) -> Balls | None:
    """A packed table as balls, or None if it repeats a point.

    They stay with the table, since sympy evaluates each term of a sum by a call of its own.
    """
    kept = vars(table).get("_balls")
    if kept is None or kept.precision < ctx.prec:
        values = table.args[0].values
        kept = Balls(zip(points, map(arb, values), strict=True))
        if len(kept) < len(values):
            return None
        if not all(values):
            kept = Balls((key, mass) for key, mass in kept.items() if not mass.is_zero())
        kept.precision = ctx.prec
        if not table.free:
            vars(table)["_balls"] = kept
    return kept


def mixture(rows: list[tuple[Number, Masses]]) -> Balls | None:
    """Σ weight·row, if the rows are balls on the same points."""
    if not rows or not all(type(row) is Balls and row.order == rows[0][1].order for _, row in rows):  # type: ignore
        return None
    try:
        weights = [arb(weight) for weight, _ in rows]
    except TypeError:  # a series
        return None
    columns = zip(*(row.values() for _, row in rows), strict=True)
    return Balls(zip(rows[0][1], [sum(map(mul, weights, column)) for column in columns], strict=True))


def mean_log_ratio(measure: Code, numerator: Code, denominator: Code, otherwise: Code) -> Code:
    """∫ log(dP/dQ) dM as a sum of differences of logarithms, where all three are balls and nothing is infinite."""

    def code(run: Run) -> Number:
        masses: Any = measure(run)
        if type(masses) is not Balls or run.has_inexact_points:
            return otherwise(run)
        above, below = numerator(run), denominator(run)
        if type(above) is not Balls or type(below) is not Balls or not masses.keys() <= above.keys() <= below.keys():
            return otherwise(run)
        return sum(map(mul, masses.values(), map(sub, above.logs_at(masses), below.logs_at(masses))))

    return code
