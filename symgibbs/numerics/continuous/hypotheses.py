"""Deciding a hypothesis on concrete measures."""

from sympy import And, Basic, Eq, Expr, Ne

from symgibbs.errors import PrecisionNotReached, Undefined
from symgibbs.language.binding import fresh_point
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.regularity import Regularity
from symgibbs.language.terms import MeasureExpr, shared_space
from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.continuous.enclosure import reading
from symgibbs.numerics.continuous.formulas import ONE, ZERO
from symgibbs.numerics.continuous.regularity import known_to_fail


def measure_gap(P: MeasureExpr, Q: MeasureExpr) -> Expr:
    """∫(p − q)²/(p + q), which is 0 exactly when the two measures, of finite mass, are equal.

    The mass is added and taken away, so that an integrand that is nothing but rounding has a scale to be small against.
    """
    y = fresh_point(shared_space("a comparison", P, Q), P, Q)
    return Expect(1 + (RN(P, P + Q, y) - RN(Q, P + Q, y)) ** 2, (y, P + Q)) - Expect(1, (y, P + Q))


def holds(condition: Basic, bits: int = 100, **options: bool) -> bool | None:
    """None if it cannot be told: the condition has free points, or two sides agree to all these bits."""
    if condition.free_symbols:
        return None
    if isinstance(condition, Regularity):
        return not known_to_fail(condition)
    if hasattr(condition, "relations"):
        condition = And(*condition.relations)
    if isinstance(condition, Eq | Ne) and isinstance(condition.lhs, MeasureExpr):
        condition = condition.func(measure_gap(*condition.args), 0, evaluate=False)
    try:
        with reading(bits, **options) as reader:
            answer = reader.when(condition, {}, lambda: ONE, lambda: ZERO)
            return answer.sign() > 0
    except PrecisionNotReached, Unsupported:
        return None
    except Undefined:
        return False
