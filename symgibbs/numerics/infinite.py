"""Read a statement on an instance with continuous or countable measures, at a few values of its free points."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from flint import ctx
from sympy import Basic, Rational, S, Symbol, Tuple

from symgibbs.errors import InvalidInput, PrecisionNotReached, Undefined
from symgibbs.language.binding import fresh_point, leaves, substitute
from symgibbs.language.concrete import Finite
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Measure, ProbabilityMeasure
from symgibbs.language.spaces import Point, SpaceExpr
from symgibbs.language.statements import Optimum
from symgibbs.language.terms import MeasureExpr
from symgibbs.numerics import continuous
from symgibbs.numerics.arithmetic import NotFinite, Unspecified, Unsupported
from symgibbs.numerics.claims import Reading, relates
from symgibbs.numerics.domains import require_allowed
from symgibbs.numerics.program import finite_value
from symgibbs.numerics.replaying import HypothesisFails

SOME_REALS = [S.One, Rational(1, 3), S(2), Rational(-3, 4), Rational(5, 7), S.Zero, S(7)]
PLACES = 2
"""At how many values of the free points a claim or a hypothesis is tested."""


def unverified_hypotheses(given: Iterable[Basic], values: dict[Any, Basic], **options: bool) -> list[Basic]:
    """The hypotheses that are not certain to hold. Raises if one certainly fails."""
    for unknown, value in values.items():
        if isinstance(unknown, Symbol) and not isinstance(unknown, Point):
            require_allowed(unknown, _enclose(value, **options))
        elif isinstance(unknown, ProbabilityMeasure) and not _has_mass_one(value, **options):
            raise InvalidInput(f"{unknown} needs a probability measure, but the mass of {value} is not 1")
    fixed = {key: value for key, value in values.items() if not isinstance(key, Point)}
    unverified = []
    for hypothesis in given:
        points = [symbol for symbol in hypothesis.free_symbols if isinstance(symbol, Point)]
        answers = []
        for place in islice(_places(points, values), PLACES):
            answers.append(_holds(substitute(substitute(hypothesis, fixed), place), **options))
            if answers[-1] is False:
                raise HypothesisFails(hypothesis, place)
        unverified += [hypothesis] if points or answers != [True] else []
    return unverified


def _has_mass_one(measure: Any, **options: bool) -> bool:
    if isinstance(measure, NamedLaw):
        return True
    return relates(_enclose(Expect(1, (fresh_point(measure.space), measure)), **options), "=", 1)[0]


def _enclose(expression: Basic, **options: bool) -> Any:
    try:
        return finite_value(expression)
    except NotFinite:
        return continuous.enclose(expression, ctx.prec, **options).value


def _holds(condition: Basic, **options: bool) -> bool | None:
    try:
        return bool(condition) if condition in (S.true, S.false) else continuous.holds(condition, **options)
    except PrecisionNotReached, Unsupported, Unspecified:
        return None
    except Undefined:
        return False


def _places(points: list[Point], values: dict[Any, Basic]) -> Iterator[dict[Basic, Basic]]:
    points = sorted(points, key=str)
    options = [_some_points(point.space, values, shift) for shift, point in enumerate(points)]
    for k in range(max(map(len, options), default=1)):
        yield {point: some[k % len(some)] for point, some in zip(points, options, strict=True)}


def _some_points(space: SpaceExpr, values: dict[Any, Basic], shift: int) -> list[Basic]:
    """The points of a table on this space, if the instance has one; otherwise a few reals."""
    for unknown, value in values.items():
        if isinstance(unknown, Measure) and unknown.space == space and isinstance(value, Finite):
            return list(value.masses)
    if factors := substitute(space, {size: values[size] for size in space.free_symbols}).factors:
        columns = [_some_points(factor, values, shift + k) for k, factor in enumerate(factors)]
        return [Tuple(*(column[k % len(column)] for column in columns)) for k in range(len(SOME_REALS))]
    return [SOME_REALS[(k + 2 * shift) % len(SOME_REALS)] for k in range(len(SOME_REALS))]


def read_on_infinite(statement: Any, values: dict[Any, Basic], terms: Iterable[Basic] = (), **options: bool) -> Reading:
    """A reading at which the claim fails, or else the first. Of an optimum, only the inequality is tested."""
    claim = statement.inequality if isinstance(statement, Optimum) else statement
    over = claim.almost_everywhere
    sides = [claim.lhs, claim.rhs]
    if isinstance(claim.lhs, MeasureExpr):
        sides = [continuous.measure_gap(*(substitute(side, values) for side in sides)), S.Zero]
    support = [RN(over.measure, over.measure, over.variable)] if over else []  # has no value off the support
    parts = [*sides, *terms, *support]
    points = {symbol for part in parts for symbol in part.free_symbols if isinstance(symbol, Point)}
    if over and not all(isinstance(v, Point) or v in values for v in leaves(over.variable)):
        raise Unsupported(f"give {over.variable} a value in the instance, at which the claim is to be checked")
    parts = [substitute(part, values) for part in parts]
    readings: list[Reading] = []
    trouble: Exception = Unspecified("the claim has no value at the points tried; give its free points values")
    for place in _places(list(points.difference(values)), values):
        try:
            found = continuous.enclose_all([substitute(part, place) for part in parts], ctx.prec, **options)
        except Undefined as error:
            trouble = error
            continue
        left, right, *rest = (enclosure.value for enclosure in found)
        holds, slack = relates(left, claim.relation, right)
        rigorous = all(enclosure.rigorous for enclosure in found)
        readings.append(Reading(left, right, holds, slack, "", place, rest[: len(rest) - len(support)], rigorous))
        if not holds or len(readings) == PLACES:
            break
    if not readings:
        raise trouble
    return readings[0] if readings[-1].holds else readings[-1]
