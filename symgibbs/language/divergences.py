"""Divergences between measures of any mass, and the informations made from them. Logarithms are natural."""

from typing import Any

from sympy import Abs, Basic, Expr, Ne, Or, log, sqrt

from symgibbs.language.binding import Over, apply, fresh_point
from symgibbs.language.concrete import probability_binder
from symgibbs.language.derived import Functional
from symgibbs.language.generators import as_generator
from symgibbs.language.integrals import RN, Expect, InfiniteUnless
from symgibbs.language.measures import Mixture
from symgibbs.language.spaces import Point
from symgibbs.language.terms import MeasureExpr, as_number, shared_space


def _point(user: str, P: MeasureExpr, Q: MeasureExpr, *beside: Basic) -> Point:
    return fresh_point(shared_space(user, P, Q), P, Q, *beside)


def _densities(user: str, P: MeasureExpr, Q: MeasureExpr, *beside: Basic) -> tuple[RN, RN, Over]:
    """Both densities with respect to P + Q, which dominates them whatever their supports."""
    y = _point(user, P, Q, *beside)
    return RN(P, P + Q, y), RN(Q, P + Q, y), Over(y, P + Q)


class KL(Functional):
    """∫ log(dP/dQ) dP, and +∞ unless P ≪ Q. It has no correction for mass, so it can be negative."""

    notation = r"D\left($P \,\middle\|\, $Q\right)"

    @staticmethod
    def define(P: MeasureExpr, Q: MeasureExpr) -> Expr:
        y = _point("KL", P, Q)
        return InfiniteUnless(P << Q, Expect(log(RN(P, Q, y), evaluate=False), (y, P)))


class FDivergence(Functional):
    """∫ f(dP/dQ) dQ for P ≪ Q, where f is a `Lambda` or a `DivergenceGenerator`."""

    notation = r"D_{$f}\left($P \,\middle\|\, $Q\right)"

    @staticmethod
    def define(f: Any, P: MeasureExpr, Q: MeasureExpr) -> Expr:
        y = _point("FDivergence", P, Q, as_generator(f))
        return Expect(apply(f, RN(P, Q, y)), (y, Q))


class ChiSquared(Functional):
    """∫ (p − q)²/q, and +∞ unless P ≪ Q."""

    notation = r"\chi^2\left($P \,\middle\|\, $Q\right)"

    @staticmethod
    def define(P: MeasureExpr, Q: MeasureExpr) -> Expr:
        y = _point("ChiSquared", P, Q)
        return InfiniteUnless(P << Q, Expect((RN(P, Q, y) - 1) ** 2, (y, Q)))


class TotalVariation(Functional):
    """½ ∫ |p − q|."""

    notation = r"\operatorname{TV}\left($P, $Q\right)"

    @staticmethod
    def define(P: MeasureExpr, Q: MeasureExpr) -> Expr:
        p, q, over = _densities("TotalVariation", P, Q)
        return Expect(Abs(p - q, evaluate=False), over) / 2


class SquaredHellinger(Functional):
    """∫ (√p − √q)²."""

    notation = r"H^2\left($P, $Q\right)"

    @staticmethod
    def define(P: MeasureExpr, Q: MeasureExpr) -> Expr:
        p, q, over = _densities("SquaredHellinger", P, Q)
        return Expect((sqrt(p) - sqrt(q)) ** 2, over)


class JensenShannon(Functional):
    """The mean of the divergences of P and Q from (P + Q)/2."""

    notation = r"\operatorname{JS}\left($P, $Q\right)"

    @staticmethod
    def define(P: MeasureExpr, Q: MeasureExpr) -> Expr:
        shared_space("JensenShannon", P, Q)
        return (KL(P, (P + Q) / 2) + KL(Q, (P + Q) / 2)) / 2


class Renyi(Functional):
    """log(∫ p^α q^(1−α)) / (α − 1)."""

    notation = r"D_{$alpha}\left($P \,\middle\|\, $Q\right)"

    @staticmethod
    def requires(alpha: Expr, P: MeasureExpr, Q: MeasureExpr) -> list[Any]:
        """the order must be positive and other than 1; the limit at 1 is KL"""
        return [as_number(alpha) > 0, Ne(alpha, 1)]

    @staticmethod
    def define(alpha: Expr, P: MeasureExpr, Q: MeasureExpr) -> Expr:
        p, q, over = _densities("Renyi", P, Q, alpha)
        affinity = Expect((q / p) ** (1 - alpha), (over.variable, P))
        return InfiniteUnless(Or(alpha < 1, P << Q), log(affinity, evaluate=False) / (alpha - 1))


class MutualInformation(Functional):
    """∫ KL(W(x), output law) dP(x): `MutualInformation(W(x), (x, P))`."""

    notation = r"I\left($W; $over_measure\right)"

    @staticmethod
    def define(W: MeasureExpr, over: Over) -> Expr:
        over = probability_binder(over, "MutualInformation")
        return Expect(KL(W, Mixture(W, over)), over)


class LautumInformation(Functional):
    """∫ KL(output law, W(x)) dP(x)."""

    notation = r"L\left($W; $over_measure\right)"

    @staticmethod
    def define(W: MeasureExpr, over: Over) -> Expr:
        over = probability_binder(over, "LautumInformation")
        return Expect(KL(Mixture(W, over), W), over)
