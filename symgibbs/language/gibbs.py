"""Gibbs measures and their log-partition function.

`Gibbs(h, (y, Q), lam)` has density exp(−lam·h − K) with respect to Q, where K = `LogPartition(h, (y, Q), -lam)`.
It exists when K is finite.
"""

from sympy import Expr, exp, log

from symgibbs.language.binding import Over
from symgibbs.language.derived import DerivedMeasure, Functional
from symgibbs.language.integrals import Expect
from symgibbs.language.measures import WithDensity
from symgibbs.language.terms import MeasureExpr, as_number


class LogPartition(Functional):
    """log ∫ exp(t·h) dQ."""

    notation = r"K_{$h, $over_measure}\left($t\right)"

    @staticmethod
    def define(h: Expr, over: Over, t: Expr) -> Expr:
        return log(Expect(exp(as_number(t) * as_number(h), evaluate=False), over), evaluate=False)


class Gibbs(DerivedMeasure):
    """The probability measure of density proportional to exp(−lam·h) with respect to Q."""

    notation = r"P^{\left($h, $over_measure, $lam\right)}"
    has_unit_mass = True

    @staticmethod
    def define(h: Expr, over: Over, lam: Expr) -> MeasureExpr:
        minus_lam = -as_number(lam)
        return WithDensity(exp(minus_lam * as_number(h) - LogPartition(h, over, minus_lam), evaluate=False), over)
