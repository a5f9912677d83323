"""Quick paths for measures on many points: masses as balls, each logarithm taken once, and sums inside flint."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

from flint import arb, arb_mat, ctx, fmpq, fmpz_mat

from symgibbs.language.concrete import Finite, Rationals
from symgibbs.numerics.arithmetic import Number
from symgibbs.numerics.points import Key, Masses, as_key
from symgibbs.numerics.runs import Code, Run
from symgibbs.numerics.series import Series


class Balls(dict[Key, arb]):
    """A measure whose masses are balls. `row` holds them too, as a matrix of one row."""

    def __init__(self, points: Sequence[Key], row: arb_mat) -> None:
        super().__init__(zip(points, row.entries(), strict=True))
        self.points, self.row, self.precision = points, row, ctx.prec

    @cached_property
    def logs(self) -> arb_mat:
        return arb_mat(len(self), 1, list(map(arb.log, self.values())))

    def logs_at(self, points: Sequence[Key]) -> arb_mat:
        if points == self.points:
            return self.logs
        by_point = dict(zip(self.points, self.logs.entries(), strict=True))
        return arb_mat(len(points), 1, [by_point[point] for point in points])


def exact_values(table: Rationals) -> list[fmpq]:
    return list(map(fmpq, table.numerators, table.denominators))


def keys(points: Rationals) -> tuple[Key, ...]:
    return points.numerators if max(points.denominators) == 1 else tuple(map(as_key, exact_values(points)))


def as_balls(table: Finite, points: Sequence[Key]) -> Balls | None:
    """A packed table as balls, or None if it repeats a point."""
    kept = table.balls
    if kept is None or not ctx.prec <= kept.precision <= 2 * ctx.prec:
        numerators, denominators = table.args[0].numerators, table.args[0].denominators
        if not all(numerators):
            points, numerators, denominators = (
                tuple(compress(column, numerators)) for column in (points, numerators, denominators)
            )
        kept = Balls(points, _row(numerators, denominators))
        if len(kept) < len(points):
            return None
        if not table.free:
            table.balls = kept
    return kept


def _row(numerators: Sequence[int], denominators: Sequence[int]) -> arb_mat:
    common = max(denominators, default=1)
    if all(common % q == 0 for q in set(denominators)):
        weights = [p * (common // q) for p, q in zip(numerators, denominators, strict=True)]
        return arb_mat(fmpz_mat(1, len(weights), weights)) * (1 / arb(common))
    return arb_mat(1, len(numerators), list(map(fmpq, numerators, denominators)))


def mixture(rows: list[tuple[Number, Masses]]) -> Balls | None:
    """Σ weight·row, if the rows are balls."""
    tables = [row for weight, row in rows if isinstance(row, Balls) and type(weight) is not Series]
    if not rows or len(tables) < len(rows):
        return None
    points = tables[0].points
    if any(table.points != points for table in tables):
        totals: dict[Key, arb] = {}
        for weight, row in rows:
            totals.update({point: mass * weight + totals.get(point, 0) for point, mass in row.items()})
        return Balls(tuple(totals), arb_mat(1, len(totals), list(totals.values())))
    total = arb_mat(1, len(points))
    for (weight, _), table in zip(rows, tables, strict=True):
        total += table.row * arb(weight)
    return Balls(points, total)


def mean_log_ratio(measure: Code, numerator: Code, denominator: Code, otherwise: Code) -> Code:
    """∫ log(dP/dQ) dM as a difference of two scalar products, where all three are balls and nothing is infinite."""

    def code(run: Run) -> Number:
        masses = measure(run)
        if type(masses) is not Balls or run.has_inexact_points or not masses:
            return otherwise(run)
        above, below = numerator(run), denominator(run)
        if not (type(above) is type(below) is Balls and is_within(masses, above) and is_within(above, below)):
            return otherwise(run)
        return (masses.row * above.logs_at(masses.points) - masses.row * below.logs_at(masses.points))[0, 0]

    return code


def is_within(measure: Masses, reference: Masses) -> bool:
    if isinstance(measure, Balls) and isinstance(reference, Balls) and measure.points == reference.points:
        return True
    return measure.keys() <= reference.keys()
