"""Named probability laws, with the parameters and supports of `sympy.stats`."""

from typing import Any

from sympy import Expr, exp, pi, sqrt

from symgibbs.language.binding import fresh_point
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.measures import WithDensity
from symgibbs.language.references import Lebesgue
from symgibbs.language.spaces import REALS
from symgibbs.language.terms import MeasureExpr


class NamedLaw(DerivedMeasure):
    """A probability measure. Its definition is a `Finite`, or a density against a reference measure."""

    space = REALS
    has_full_support = True
    """Whether the density is positive almost everywhere for its reference, whatever the parameters."""

    def validate(self) -> None:
        pass


class Normal(NamedLaw):
    notation = r"\mathcal{N}\left($mean, {$std}^{2}\right)"

    @staticmethod
    def requires(mean: Expr, std: Expr) -> list[Any]:
        """the standard deviation must be positive"""
        return [std > 0]

    @staticmethod
    def define(mean: Expr, std: Expr) -> MeasureExpr:
        y = fresh_point(REALS, mean, std)
        return WithDensity(exp(-((y - mean) ** 2) / (2 * std**2)) / (std * sqrt(2 * pi)), (y, Lebesgue()))


Exponential = Gamma = Beta = Laplace = Uniform = Cauchy = Bernoulli = Binomial = Poisson = Geometric = Law = None
