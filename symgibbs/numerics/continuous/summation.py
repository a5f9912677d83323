"""Sums over ranges of integers: term by term where the range is short, and by Euler–Maclaurin where it is long."""

from flint import arb, fmpq

from symgibbs.numerics.continuous.adaptive import Imprecise, Outcome, Panel
from symgibbs.numerics.continuous.calculus import substitute
from symgibbs.numerics.continuous.evaluation import NAN, AtNodes, Centre, taylor
from symgibbs.numerics.continuous.formulas import Formula, Variable, number, total
from symgibbs.numerics.continuous.gauss import Segment

SHORT = 48


def expansion_order(size: arb, scale: arb, tolerance: arb) -> tuple[int, arb] | None:
    """The least even m for which size·m!/scale^m is within the tolerance, and that remainder."""
    order = 0
    while order == 0 or not size <= tolerance:
        if not (order + 2 < scale and size.is_finite()):
            return None
        size *= (order + 1) * (order + 2) / scale**2
        order += 2
    return order, size


class Range(Segment):
    """The integers k with lower < k ≤ upper, where both ends are integers."""

    def __init__(self, f: Formula, x: Variable, lower: arb, upper: arb, depth: int = 0) -> None:
        self.first, self.last = int(lower.fmpq()) + 1, int(upper.fmpq())
        super().__init__(f, x, arb(self.first), upper, depth)

    @property
    def length(self) -> arb:
        return arb(self.last - self.first + 1)

    def refine(self, tolerance: arb, bits: int) -> Outcome:
        if self.last - self.first < SHORT:
            return self._term_by_term()
        if self.open is None and (self.forms[0].is_special or self.last - self.first > 2 * bits):
            return super().refine(tolerance, bits)
        return self.split()

    def _explain(self) -> None:
        """Between the integers a summand need not be defined."""

    def _term_by_term(self) -> Outcome:
        points = range(self.first, self.last + 1)
        is_plain = self.open is None and not self.forms[0].is_special
        values = (
            AtNodes([arb(k - self.first) for k in points], Centre(self.lower))(self.forms[0])
            if is_plain
            else [NAN] * len(points)
        )
        exact = total(
            substitute(self.f, self.x, number(k)) for k, v in zip(points, values, strict=True) if not v.is_finite()
        )
        value = exact if exact.is_special else exact.value() + sum(v for v in values if v.is_finite())
        if isinstance(value, arb) and not value.is_finite():
            raise Imprecise("a summand is lost in rounding")
        return value

    def integrate(self, form: Formula, tolerance: arb, bits: int) -> tuple[arb] | None:
        """The remainder after m derivatives is at most 4·∫|f^(m)|/(2π)^m, and Cauchy's estimate bounds f^(m)."""
        rule = self.rule(form, tolerance, bits)
        found = rule and expansion_order(4 * rule.ceiling * self.length, 2 * arb.pi() * rule.reach, tolerance)
        if not rule or not found:
            return None
        order, remainder = found
        first, last = taylor(form, self.lower, order), taylor(form, self.upper, order)
        corrections = sum((last[m - 1] - first[m - 1]) * (fmpq.bernoulli(m) / m) for m in range(2, order + 1, 2))
        value = self.apply(form, rule) + (first[0] + last[0]) / 2 + corrections + arb(0, remainder)
        return (value,) if value.is_finite() else None

    def split(self) -> list[Panel]:
        middle = self.middle().floor().unique_fmpz()
        if middle is None or not self.first <= middle < self.last:
            raise Imprecise("a summand changes too fast, too far out")
        return [self.like(arb(self.first - 1), arb(middle)), self.like(arb(middle), self.upper)]
