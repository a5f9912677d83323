"""Variances, and variations of an expectation due to a change of measure."""

from sympy import Add, Basic, Expr

from symgibbs.language.binding import Over, fresh, fresh_point, leaves, substitute
from symgibbs.language.concrete import probability_binder
from symgibbs.language.derived import Functional
from symgibbs.language.integrals import Expect
from symgibbs.language.terms import MeasureExpr, shared_space


def mass(measure: MeasureExpr) -> Expect:
    return Expect(1, (fresh_point(measure.space, measure), measure))


class Variance(Functional):
    notation = r"\operatorname{Var}_{$over_variable \sim $over_measure}\left[$f\right]"

    @staticmethod
    def define(f: Expr, over: Over) -> Expr:
        over = probability_binder(over, "Variance")
        mean = Expect(f, over)
        return Expect((f - mean) ** 2, over)


class Covariance(Functional):
    notation = r"\operatorname{Cov}_{$over_variable \sim $over_measure}\left[$f, $g\right]"

    @staticmethod
    def define(f: Expr, g: Expr, over: Over) -> Expr:
        over = probability_binder(over, "Covariance")
        first, second = Expect(f, over), Expect(g, over)
        return Expect((f - first) * (g - second), over)


class Variation(Functional):
    """∫h dP1 − ∫h dP2: `Variation(h(y), y, P1, P2)`."""

    notation = r"G_{$h}\left($P1, $P2\right)"

    @staticmethod
    def define(h: Expr, variable: Basic, P1: MeasureExpr, P2: MeasureExpr) -> Expr:
        shared_space("Variation", P1, P2)
        first, second = Expect(h, (variable, P1)), Expect(h, (variable, P2))
        return Add(first, -second, evaluate=first != second)  # oo - oo must not cancel


class ExpectedVariation(Functional):
    """The integral of a variation over x: `ExpectedVariation(h(x, y), y, W1(x), W2(x), (x, P))`."""

    notation = r"\bar{G}_{$h}\left($W1, $W2, $over_measure\right)"

    @staticmethod
    def define(h: Expr, variable: Basic, W1: MeasureExpr, W2: MeasureExpr, over: Over) -> Expr:
        return Expect(Variation(h, variable, W1, W2), over)


class GeneralizationError(Functional):
    """The mean risk on a fresh dataset minus that on the training set: `(L, (theta, A(z)), (z, PZ))`."""

    notation = r"\overline{\overline{G}}_{$risk}\left($algorithm_measure, $over_measure\right)"

    @staticmethod
    def define(risk: Expr, algorithm: Over, over: Over) -> Expr:
        over = probability_binder(over, "GeneralizationError")
        training = Expect(risk, algorithm, over)
        taken = {*training.free, *leaves(over.variable), *leaves(algorithm.variable)}
        copies = {}
        for symbol in leaves(over.variable):
            copies[symbol] = fresh(symbol, taken)
            taken.add(copies[symbol])
        fresh_data = (substitute(over.variable, copies), over.measure)
        return Expect(substitute(risk, copies), algorithm, fresh_data, over) - training
