"""Seeded continuous and countable instances of a statement, chosen to be quick to evaluate."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from sympy import Add, Basic, Dummy, Expr, Integer, Lambda, Rational, Symbol, Tuple, log, oo
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import substitute
from symgibbs.language.generators import DivergenceGenerator
from symgibbs.language.laws import Gamma, Normal, Poisson
from symgibbs.language.measures import IID, Joint, Kernel, Measure, ProbabilityMeasure
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.language.spaces import REALS, Coordinate, FiniteSpace, Point, SampleSpace, SpaceExpr, space_of
from symgibbs.language.terms import MeasureExpr
from symgibbs.numerics.continuous.regularity import admissible_values

_T = Symbol("t", nonnegative=True)


class _Gaussian:
    """Linear channels and quadratic functions, so that inner integrals are exact."""

    reference: MeasureExpr = Lebesgue()

    def __init__(self, rng: Random, sizes: dict[Any, Any]) -> None:
        self.rng, self.sizes = rng, sizes

    def fraction(self, low: int, high: int) -> Rational:
        return Rational(self.rng.randint(4 * low, 4 * high), 4)

    def law(self, given: list[Expr]) -> MeasureExpr:
        return Normal(self.fraction(-1, 1) + Add(*(x * self.fraction(1, 2) / 2 for x in given)), self.fraction(1, 2))

    def function(self, arguments: list[Expr]) -> Expr:
        line = self.fraction(-1, 1) + Add(*(x * self.fraction(1, 2) for x in arguments))
        return (line**2 + Add(*(x**2 for x in arguments))) / 8 + 1

    def measure(self, space: SpaceExpr, given: list[Expr]) -> MeasureExpr:
        space = substitute(space, self.sizes)
        if isinstance(space, SampleSpace):
            return IID(self.measure(space.base, given), space.size)
        if not space.factors:
            return self.law(given)
        first = self.measure(space.factors[0], given)
        x = Point(f"x{len(given)}", first.space)
        return Joint(self.measure(space.factors[1], [*given, *self.coordinates(x, first.space)]), (x, first))

    def coordinates(self, point: Basic, space: SpaceExpr) -> list[Expr]:
        factors = enumerate(substitute(space, self.sizes).factors, start=1)
        return [leaf for k, factor in factors for leaf in self.coordinates(Coordinate(point, k), factor)] or [point]

    def point(self, space: SpaceExpr) -> Basic:
        factors = substitute(space, self.sizes).factors
        return Tuple(*map(self.point, factors)) if factors else Integer(self.rng.randint(1, 3))

    def of_points(self, spaces: list[SpaceExpr], body: Callable[[list[Expr]], Any]) -> Lambda:
        symbols = [Dummy(f"x{k}") for k in range(len(spaces))]
        coordinates = [leaf for pair in zip(symbols, spaces, strict=True) for leaf in self.coordinates(*pair)]
        return Lambda(tuple(symbols), body(coordinates))

    def value(self, symbol: Any) -> Basic:
        if isinstance(symbol, Kernel):
            return self.of_points([symbol.source], lambda given: self.measure(symbol.target, given))
        if isinstance(symbol, Measure):
            is_free = not isinstance(symbol, ProbabilityMeasure)
            return self.reference if is_free and not symbol.space.factors else self.measure(symbol.space, [])
        if isinstance(symbol, DivergenceGenerator):
            return Lambda(_T, _T * log(_T))
        if isinstance(symbol, Point):
            return self.point(symbol.space)
        values = [value for value in admissible_values(symbol) if abs(value) <= 2] or [Integer(1)]
        return self.rng.choice([value for value in values if value > 0] or values)


class _Linear(_Gaussian):
    """Linear functions and a normal reference, so that every tilt converges, whatever its sign."""

    reference = Normal(0, 2)

    def function(self, arguments: list[Expr]) -> Expr:
        return self.fraction(-1, 1) + Add(*(x * self.fraction(1, 2) / 2 for x in arguments))


class _HalfLine(_Gaussian):
    reference = Lebesgue(0, oo)

    def law(self, given: list[Expr]) -> MeasureExpr:
        return Gamma(self.fraction(1, 3), self.fraction(1, 2) / 2)


class _Countable(_Gaussian):
    reference = Counting()

    def law(self, given: list[Expr]) -> MeasureExpr:
        return Poisson(self.fraction(1, 3))


def random_instances(statement: Any, rng: Random) -> Iterator[dict[Any, Basic]]:
    """They need not meet the hypotheses, nor make each integral converge."""
    symbols = sorted(statement.free_symbols, key=str)
    spaces = [symbol.space for symbol in symbols if isinstance(symbol, Measure | Point)]
    spaces += [space for symbol in symbols if isinstance(symbol, Kernel) for space in symbol.args[1:]]
    if any(space.has(FiniteSpace) for space in spaces) or not any(isinstance(s, Measure | Kernel) for s in symbols):
        return
    sizes = {n: Integer(2) for part in statement.atoms(SampleSpace, IID) for n in part.size.free_symbols}
    is_scalar = (
        not sizes
        and not any(isinstance(symbol, Kernel) for symbol in symbols)
        and not any(space.factors for space in spaces)
    )
    calls = {call.func: call for call in sorted(statement.atoms(AppliedUndef), key=str)}
    if any(call.is_nonpositive or call.is_integer for call in calls.values()):
        return
    kinds = [_Gaussian, *([] if any(call.is_nonnegative for call in calls.values()) else [_Linear])]
    for kind in [*kinds, _HalfLine, _Countable] if is_scalar else kinds:
        family = kind(rng, sizes)
        instance = {symbol: sizes.get(symbol) or family.value(symbol) for symbol in symbols}
        for function, call in calls.items():
            instance[function] = family.of_points([space_of(part) or REALS for part in call.args], family.function)
        yield instance
