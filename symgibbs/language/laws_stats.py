"""Reading the random variables of `sympy.stats` as measures."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from sympy import Basic, Expr, Interval, Max, Min, Piecewise, Range, S, Sum
from sympy.stats.compound_rv import CompoundDistribution
from sympy.stats.crv import SingleContinuousDistribution
from sympy.stats.drv import SingleDiscreteDistribution
from sympy.stats.frv import SingleFiniteDistribution
from sympy.stats.rv import RandomSymbol

from symgibbs.errors import InvalidInput
from symgibbs.language import laws
from symgibbs.language.binding import fresh, fresh_point
from symgibbs.language.concrete import Finite
from symgibbs.language.measures import Dirac, Mixture, WithDensity
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.language.spaces import REALS, Point
from symgibbs.language.terms import MeasureExpr

_DISTRIBUTIONS = (SingleContinuousDistribution, SingleDiscreteDistribution, SingleFiniteDistribution)
_SUPPORTS: dict[str, Callable[[Any], Interval]] = {  # sympy 1.14 gives these (0, oo), where their mass is not 1
    "DavisDistribution": lambda law: Interval(law.mu, S.Infinity),
    "FrechetDistribution": lambda law: Interval(law.m, S.Infinity),
    "KumaraswamyDistribution": lambda law: Interval(0, 1),
}
type Wrap = Callable[[Basic], MeasureExpr]


def law_of(variable: Any, wrap: Wrap) -> MeasureExpr:
    """`wrap` makes a `Law` of a distribution that has no name of ours."""
    if isinstance(variable, _DISTRIBUTIONS):
        return _named(variable, wrap)
    if not isinstance(variable, Expr) or not variable.has(RandomSymbol):
        raise InvalidInput(
            f"Law needs a random variable of sympy.stats, such as Weibull('X', 1, 2), but got {variable}"
        )
    order = _parents_first(variable)
    if order == [variable]:
        return _named(_distribution(variable), wrap)
    points: dict[Basic, Point] = {}
    for each in order:
        taken = {*points.values(), *(s for other in order for s in _distribution(other).free_symbols)}
        points[each] = fresh(Point(each.symbol.name, REALS), taken | variable.free_symbols - set(order))
    conditionals = [(points[each], _named(_distribution(each).xreplace(points), wrap)) for each in order]
    law = conditionals.pop()[1] if variable in points else Dirac(variable.xreplace(points))
    for binder in reversed(conditionals):
        law = Mixture(law, binder)
    return law


def _parents_first(expression: Basic) -> list[RandomSymbol]:
    """The random variables in an expression, each after those that are among its parameters."""
    if isinstance(expression, RandomSymbol):
        return [*_parents_first(_distribution(expression)), expression]
    return list(dict.fromkeys(each for argument in expression.args for each in _parents_first(argument)))


def _distribution(variable: RandomSymbol) -> Basic:
    distribution = getattr(variable.pspace, "distribution", None)
    if isinstance(distribution, CompoundDistribution):
        distribution = distribution.args[0]
    if not isinstance(distribution, _DISTRIBUTIONS):
        raise InvalidInput(
            f"Law({variable}): only real variables with a distribution of their own are read, not vectors, matrices, "
            "processes or conditioned variables; build the measure with Joint, IID or WithDensity"
        )
    return distribution


def _named(distribution: Any, wrap: Wrap) -> MeasureExpr:
    name = type(distribution).__name__.removesuffix("Distribution")
    if name.endswith("Handmade"):  # sympy does not check that its mass is 1, so it is no named law
        return measure_of(distribution)
    ours = getattr(laws, name, None)
    if isinstance(ours, type) and issubclass(ours, laws.NamedLaw):
        size = len(ours.parameters)
        if distribution.args[size:] in ((), (1, 0)):  # the values of success and failure
            return ours(*distribution.args[:size])
    law = wrap(distribution)
    return law if isinstance(law.definition, Finite | WithDensity) else law.definition


def conditions_of(distribution: Any) -> list[Any]:
    """What the family's own `check` asks of its parameters. It tests them with `_value_check` and returns nothing."""
    found: list[Any] = []

    def collect(condition: Any, message: str) -> None:
        for part in condition if isinstance(condition, tuple | list) else [condition]:
            if part is None:
                raise InvalidInput(f"Law({distribution}): {message} Say so in the symbol, as in positive=True")
            found.append(S(part))

    check = type(distribution).check
    FunctionType(check.__code__, {**check.__globals__, "_value_check": collect})(*distribution.args)
    if isinstance(distribution, SingleContinuousDistribution) and isinstance(
        support := _support(distribution), Interval
    ):
        found += [support.start < support.end] if not any(end.is_infinite for end in support.args[:2]) else []
    return found


def _support(distribution: Any) -> Any:
    correction = _SUPPORTS.get(type(distribution).__name__)
    return distribution.set if correction is None else correction(distribution)


def measure_of(distribution: Any) -> MeasureExpr:
    y = fresh_point(REALS, distribution)
    if isinstance(distribution, SingleFiniteDistribution):
        if distribution.is_symbolic:
            raise InvalidInput(f"Law({distribution}) has a symbolic number of points; give that number a value")
        return Finite(dict(distribution.dict))
    support = _support(distribution)
    if isinstance(support, Interval):
        return WithDensity(_inside(distribution.pdf(y), y, support), (y, Lebesgue(support.start, support.end)))
    if support.is_FiniteSet or (isinstance(support, Range) and support.is_finite_set):
        return Finite({point: distribution.pdf(point) for point in support})
    if support == S.Naturals0:
        return WithDensity(distribution.pdf(y), (y, Counting()))
    if support == S.Naturals:
        return WithDensity(Min(y, 1) * distribution.pdf(Max(y, 1)), (y, Counting()))
    if support == S.Integers:
        negative = Mixture(Dirac(-y - 1), (y, WithDensity(distribution.pdf(-y - 1), (y, Counting()))))
        return WithDensity(distribution.pdf(y), (y, Counting())) + negative
    raise InvalidInput(f"Law({distribution}) lives on {support}, not an interval or the integers; use WithDensity")


def _inside(density: Expr, y: Point, support: Interval) -> Expr:
    """The density without the case that makes it zero outside its support."""
    if isinstance(density, Piecewise) and len(density.args) == 2 and not density.has(Sum):
        (value, condition), (other, _) = density.args
        bounds = {(relation.lts, relation.gts) for relation in condition.args if relation.is_Relational}
        if other == 0 and len(condition.args) == 2 and bounds == {(support.start, y), (y, support.end)}:
            return value
    return density
