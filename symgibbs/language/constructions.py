"""Products, images and marginals of measures."""

from functools import reduce
from typing import Any

from sympy import Basic, Expr, Symbol, Tuple

from symgibbs.language.binding import Over, fresh, fresh_point, substitute
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.measures import Dirac, Joint, Mixture
from symgibbs.language.references import Indices
from symgibbs.language.spaces import REALS, Point, SpaceExpr, coordinate_count
from symgibbs.language.terms import MeasureExpr, as_measure


class ProductMeasure(DerivedMeasure):
    """The law of an independent pair. More factors nest to the left."""

    notation = r"$P \otimes $Q"

    def __new__(cls, *factors: MeasureExpr, **named: Any) -> Any:
        return reduce(cls, factors) if len(factors) > 2 else super().__new__(cls, *factors, **named)

    @staticmethod
    def define(P: MeasureExpr, Q: MeasureExpr) -> MeasureExpr:
        return Joint(Q, (fresh_point(as_measure(P).space, as_measure(Q)), P))


class Pushforward(DerivedMeasure):
    """The law of `image` when the variable has the given law: `Pushforward(g(y), (y, M))`."""

    notation = r"\left($over_variable \mapsto $image\right)_{\#} $over_measure"

    @staticmethod
    def define(image: Basic, over: Over) -> MeasureExpr:
        points = _as_points(over.variable, over.measure.space, over.variable.free_symbols | image.free_symbols)
        return Mixture(Dirac(substitute(image, points)), (substitute(over.variable, points), over.measure))


class Marginal(DerivedMeasure):
    """The law of one coordinate, counted from 1."""

    notation = r"\left($M\right)_{$index}"

    @staticmethod
    def define(M: MeasureExpr, index: Expr) -> MeasureExpr:
        z = fresh_point(as_measure(M).space, index)
        return Mixture(Dirac(z[index]), (z, M))


class MeanMarginal(DerivedMeasure):
    """The average of the laws of a sample's coordinates."""

    notation = r"\overline{$M}"

    @staticmethod
    def define(M: MeasureExpr) -> MeasureExpr:
        size = coordinate_count(as_measure(M).space)
        index = fresh(Symbol("i", positive=True, integer=True), M.free)
        return Mixture(Marginal(M, index), (index, Indices(size))) / size


def _as_points(variable: Basic, space: SpaceExpr, taken: set[Basic]) -> dict[Basic, Basic]:
    """Points in place of the plain symbols of a bound variable, so that the image has a space."""
    if isinstance(variable, Tuple):
        parts = (_as_points(part, factor, taken) for part, factor in zip(variable, space.factors, strict=True))
        return {old: new for part in parts for old, new in part.items()}
    if isinstance(variable, Point) or space == REALS:
        return {}
    return {variable: fresh(Point(variable.name, space), taken - {variable})}
