"""Named probability laws, with the parameters, densities and supports of `sympy.stats`."""

from functools import cache
from importlib import import_module
from typing import Any, ClassVar

from sympy import Dummy, Eq, Expr, Max, Min, S, beta, binomial, floor, gamma, oo

from symgibbs.errors import InvalidInput
from symgibbs.language.binding import fresh_point
from symgibbs.language.concrete import Finite
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.measures import WithDensity
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.language.spaces import REALS, Point
from symgibbs.language.terms import MeasureExpr, as_number
lazy from symgibbs.language import laws_stats

LARGEST_BINOMIAL_TABLE = 2000


class NamedLaw(DerivedMeasure):
    """A probability measure. Its definition is a `Finite`, or a density against a reference measure."""

    space = REALS
    has_full_support: ClassVar[bool] = True
    """Whether the density is positive almost everywhere for its reference, whatever the parameters."""

    def validate(self) -> None:
        """Check the parameters only: the definition is built when it is first needed."""
        for name, value in zip(self.parameters, self.args, strict=True):
            if not (value.is_Rational or _may_be_real(as_number(value))):
                raise InvalidInput(f"{self} is not defined; {name} must be a finite real number, but is {value}")
        if S.false in self.requirements:
            raise InvalidInput(f"{self} is not defined; {self.requires.__doc__}")


def _may_be_real(value: Expr) -> bool:
    if isinstance(value, Point) and value.space.factors:
        return False
    return value is not S.NaN and value.is_real is not False


@cache
def _template(family: str) -> tuple[Expr, tuple[Dummy, ...]]:
    """The density of a family of `sympy.stats`, and the placeholders in it for the point and the parameters."""
    modules = (import_module(f"sympy.stats.{kind}_types") for kind in ("crv", "drv"))
    name = f"{family}Distribution"
    distribution = next(getattr(module, name) for module in modules if hasattr(module, name))
    point, *parameters = (Dummy() for _ in range(1 + len(distribution._argnames)))
    density = distribution(*parameters).pdf(point)
    return density.rewrite(beta, gamma), (point, *parameters)  # sympy turns some betas into Catalan numbers


def _density(family: str, point: Expr, *parameters: Expr) -> Expr:
    density, placeholders = _template(family)
    return density.xreplace(dict(zip(placeholders, (point, *parameters), strict=True)))


def _from_stats(family: str, reference: MeasureExpr, *parameters: Expr) -> WithDensity:
    y = fresh_point(REALS, *parameters)
    return WithDensity(_density(family, y, *parameters), (y, reference))


class Normal(NamedLaw):
    notation = r"\mathcal{N}\left($mean, {$std}^{2}\right)"

    @staticmethod
    def requires(mean: Expr, std: Expr) -> list[Any]:
        """the standard deviation must be positive"""
        return [std > 0]

    @staticmethod
    def define(mean: Expr, std: Expr) -> MeasureExpr:
        return _from_stats("Normal", Lebesgue(), mean, std)


class Exponential(NamedLaw):
    notation = r"\operatorname{Exp}\left($rate\right)"

    @staticmethod
    def requires(rate: Expr) -> list[Any]:
        """the rate must be positive"""
        return [rate > 0]

    @staticmethod
    def define(rate: Expr) -> MeasureExpr:
        return _from_stats("Exponential", Lebesgue(0, oo), rate)


class Gamma(NamedLaw):
    """Its mean is shape·scale."""

    notation = r"\operatorname{Gamma}\left($shape, $scale\right)"

    @staticmethod
    def requires(shape: Expr, scale: Expr) -> list[Any]:
        """the shape and the scale must be positive"""
        return [shape > 0, scale > 0]

    @staticmethod
    def define(shape: Expr, scale: Expr) -> MeasureExpr:
        return _from_stats("Gamma", Lebesgue(0, oo), shape, scale)


class Beta(NamedLaw):
    notation = r"\operatorname{Beta}\left($a, $b\right)"

    @staticmethod
    def requires(a: Expr, b: Expr) -> list[Any]:
        """both shapes must be positive"""
        return [a > 0, b > 0]

    @staticmethod
    def define(a: Expr, b: Expr) -> MeasureExpr:
        return _from_stats("Beta", Lebesgue(0, 1), a, b)


class Laplace(NamedLaw):
    notation = r"\operatorname{Laplace}\left($loc, $scale\right)"

    @staticmethod
    def requires(loc: Expr, scale: Expr) -> list[Any]:
        """the scale must be positive"""
        return [scale > 0]

    @staticmethod
    def define(loc: Expr, scale: Expr) -> MeasureExpr:
        return _from_stats("Laplace", Lebesgue(), loc, scale)


class Cauchy(NamedLaw):
    notation = r"\operatorname{Cauchy}\left($loc, $scale\right)"
    requires = staticmethod(Laplace.requires)

    @staticmethod
    def define(loc: Expr, scale: Expr) -> MeasureExpr:
        return _from_stats("Cauchy", Lebesgue(), loc, scale)


class Uniform(NamedLaw):
    notation = r"\mathcal{U}\left($a, $b\right)"

    @staticmethod
    def requires(a: Expr, b: Expr) -> list[Any]:
        """give the lower end first, and the upper end above it"""
        return [a < b]

    @staticmethod
    def define(a: Expr, b: Expr) -> MeasureExpr:
        return WithDensity(1 / (b - a), (fresh_point(REALS, a, b), Lebesgue(a, b)))


class Bernoulli(NamedLaw):
    notation = r"\operatorname{Bern}\left($p\right)"
    has_full_support = False

    @staticmethod
    def requires(p: Expr) -> list[Any]:
        """p must be between 0 and 1"""
        return [p >= 0, p <= 1]

    @staticmethod
    def define(p: Expr) -> MeasureExpr:
        return Finite([1 - p, p])


class Binomial(NamedLaw):
    notation = r"\operatorname{Bin}\left($n, $p\right)"
    has_full_support = False

    @staticmethod
    def requires(n: Expr, p: Expr) -> list[Any]:
        """n must be one of 0, 1, 2, ..., and p between 0 and 1"""
        return [Eq(floor(n), n), n >= 0, p >= 0, p <= 1]

    @staticmethod
    def define(n: Expr, p: Expr) -> MeasureExpr:
        if n.is_Number and n <= LARGEST_BINOMIAL_TABLE:
            trials = int(n)
            return Finite([binomial(trials, k) * p**k * (1 - p) ** (trials - k) for k in range(trials + 1)])
        k = fresh_point(REALS, n, p)
        return WithDensity(binomial(n, k) * p**k * (1 - p) ** Max(n - k, 0), (k, Counting()))  # no 0**-1 past n


class Poisson(NamedLaw):
    notation = r"\operatorname{Poisson}\left($rate\right)"
    requires = staticmethod(Exponential.requires)

    @staticmethod
    def define(rate: Expr) -> MeasureExpr:
        return _from_stats("Poisson", Counting(), rate)


class Geometric(NamedLaw):
    """The number of trials up to the first success: 1, 2, ..."""

    notation = r"\operatorname{Geom}\left($p\right)"
    has_full_support = False

    @staticmethod
    def requires(p: Expr) -> list[Any]:
        """p must be positive and at most 1"""
        return [p > 0, p <= 1]

    @staticmethod
    def define(p: Expr) -> MeasureExpr:
        k = fresh_point(REALS, p)
        return WithDensity(Min(k, 1) * _density("Geometric", Max(k, 1), p), (k, Counting()))


class Law(NamedLaw):
    """The law of a random variable of `sympy.stats`, or of an expression in several."""

    notation = r"\mathcal{L}\left($distribution\right)"
    has_full_support = False

    def __new__(cls, distribution: Any) -> Any:
        return laws_stats.law_of(distribution, lambda known: NamedLaw.__new__(cls, known))

    def validate(self) -> None:
        if S.false in self.requirements:
            raise InvalidInput(f"{self} is not defined; its parameters are outside the range that sympy.stats allows")

    @staticmethod
    def requires(distribution: Any) -> list[Any]:
        return laws_stats.conditions_of(distribution)

    @staticmethod
    def define(distribution: Any) -> MeasureExpr:
        return laws_stats.measure_of(distribution)
