"""Gauss–Legendre quadrature with a proved error.

If f is analytic and |f| ≤ M on the ellipse with foci ±1 whose semi-axes sum to ρ, the n-point rule on [−1, 1] errs by
at most 64·M / (15·(ρ − 1)·ρ^(2n − 1)). M comes from ball arithmetic on a box around the ellipse, so no peak is missed.
"""

from functools import lru_cache
from math import ceil, inf, log2
from operator import add, mul
from typing import NamedTuple

from flint import acb, arb, ctx

from symgibbs.errors import PrecisionNotReached
from symgibbs.numerics.continuous.adaptive import Imprecise, Outcome, Panel
from symgibbs.numerics.continuous.calculus import substitute
from symgibbs.numerics.continuous.evaluation import Around, AtNodes, Centre
from symgibbs.numerics.continuous.formulas import Formula, Special, Variable, number
from symgibbs.numerics.continuous.functions import NegativeArgument
from symgibbs.numerics.continuous.germs import Germ
from symgibbs.numerics.continuous.growths import UNBOUNDED, Beyond
from symgibbs.numerics.continuous.integrand import bracket, forms, is_monotone

USUAL, NARROWER, WIDER = 4, (2.75, 2), (6, 11, 32, 256, 2**16, 2**32)
"""Values of ρ."""
_SEMI_AXES = {rho: [(rho + side / arb(rho)) / 2 for side in (1, -1)] for rho in (USUAL, *NARROWER, *WIDER)}
MAX_TAIL_BITS = 2**16
_LOG2 = 0.6931471805599453


class Rule(NamedTuple):
    """How many nodes suffice, by a bound on |f| within `reach` of the interval."""

    degree: int
    ellipse: float
    ceiling: arb
    reach: arb


@lru_cache(maxsize=256)
def _nodes(degree: int, precision: int) -> tuple[list[arb], list[arb]]:
    """The nodes of an even rule in order, and the weights of the first half."""
    with ctx.workprec(precision):
        nodes, weights = zip(*(arb.legendre_p_root(degree, k, weight=True) for k in range(degree // 2)), strict=True)
        return [*nodes, *(-node for node in reversed(nodes))], list(weights)


def _rounded_degree(degree: float) -> int:
    """Few distinct degrees are used, since nodes are costly at high precision."""
    step = 4 if degree < 128 else 2 ** (int(degree).bit_length() - 3)
    return max(1, ceil(degree / step)) * step


def bits_of(ratio: arb) -> float:
    """About log₂ of a positive ball; ∞ if it is not finite."""
    if 1e-300 < (rough := abs(float(ratio))) < 1e300:
        return log2(rough)
    if not ratio.is_finite():
        return inf
    return float(ratio.abs_upper().log()) / _LOG2 if not ratio.is_zero() else -inf


class Segment(Panel):
    def __init__(self, f: Formula, x: Variable, lower: arb, upper: arb, depth: int = 0) -> None:
        self.f, self.x, self.lower, self.upper, self.depth = f, x, lower, upper, depth
        self.centre, self.radius = Centre((lower + upper) / 2), (upper - lower) / 2
        self.around = Around(self.centre, arb(0, self.radius.abs_upper()), (lower, upper))
        self.forms, self.open = forms(f, x, self.around)
        self.bound = arb(0) if self.forms else UNBOUNDED
        for form in self.forms:
            size = UNBOUNDED if form.is_special else self.around(form) * self.length
            self.bound = max(self.bound, size.abs_upper()) if size.is_finite() else UNBOUNDED

    @property
    def length(self) -> arb:
        return 2 * self.radius

    def like(self, lower: arb, upper: arb) -> Segment:
        return type(self)(self.f, self.x, lower, upper, self.depth + 1)

    def refine(self, tolerance: arb, bits: int) -> Outcome:
        if self.open is not None:
            return self._split_at_switch()
        (form,) = self.forms
        if form.is_special:
            return form
        share = self.centre(form) * self.length
        if not share.is_finite():
            self._explain()
        elif self.bound.is_finite():
            if 16 * share.rad() > self.bound:
                return arb(0, self.bound)
            tolerance = max(tolerance, share.abs_upper() * arb(2) ** -bits)
            if bits_of(self.bound / tolerance) < 3 * bits + 30 and (value := self.integrate(form, tolerance, bits)):
                return value[0]
        return self.split()

    def integrate(self, form: Formula, tolerance: arb, bits: int) -> tuple[arb] | None:
        rule = self.rule(form, tolerance, bits)
        return rule and (self.apply(form, rule),)

    def ceiling(self, form: Formula, ellipse: float) -> tuple[arb, arb]:
        """A bound on |form| in the box around an ellipse, and how far that box reaches beyond the interval."""
        radius = self.radius.abs_upper()
        wide, high = (radius * semi_axis for semi_axis in _SEMI_AXES[ellipse])
        value = Around(self.centre, acb(arb(0, wide), arb(0, high)))(form)
        return value.abs_upper() if value.is_finite() else UNBOUNDED, wide - radius

    def rule(self, form: Formula, tolerance: arb, bits: int) -> Rule | None:
        """The cheapest rule that meets the tolerance, unless halving the interval promises to be cheaper."""
        scale, limit = self.radius * 5 / tolerance, 0.42 * bits + 20

        def attempt(ellipse: float) -> tuple[float, float, arb, arb]:
            ceiling, reach = self.ceiling(form, ellipse)
            return (bits_of(ceiling * scale) / log2(ellipse) + 1) / 2, ellipse, ceiling, reach

        best = attempt(USUAL)
        on_interval = bits_of(self.bound / tolerance)
        is_roomy = 4 * best[0] < 1.3 * on_interval + 12  # the bound grew little on leaving the interval
        for ellipse in WIDER if is_roomy else NARROWER:
            if best[0] < 10 or on_interval / (2 * log2(ellipse)) > min(best[0], limit):
                break
            if (other := attempt(ellipse))[0] >= best[0] and best[0] < inf:
                break
            best = other
        return Rule(_rounded_degree(max(best[0], 1)), *best[1:]) if best[0] <= limit else None

    def apply(self, form: Formula, rule: Rule) -> arb:
        nodes, weights = _nodes(rule.degree, -(-ctx.prec // 64) * 64)
        values = AtNodes(nodes, self.centre, self.radius)(form)
        error = 64 * rule.ceiling / (15 * (rule.ellipse - 1) * arb(rule.ellipse) ** (2 * rule.degree - 1))
        value = (sum(map(mul, weights, map(add, values, reversed(values)))) + arb(0, error)) * self.radius
        if not value.is_finite():
            raise Imprecise("an integrand is lost in rounding")
        return value

    def _explain(self) -> None:
        """The integrand is not finite at the centre. Raise if it is undefined all around there."""
        value = substitute(self.f, self.x, number(self.centre.x.mid().fmpq()))
        if isinstance(value, Special) and value.error and not _may_be_isolated(value):
            raise value.error
        if not value.is_special:
            raise Imprecise("an integrand is lost in rounding")

    def middle(self) -> arb:
        """The midpoint; on an interval that spans many scales, the geometric mean."""
        if (self.lower >= 1 and self.upper > 8 * self.lower) or (self.upper <= -1 and self.lower < 8 * self.upper):
            return arb(2) ** round(bits_of(self.lower * self.upper) / 2) * (1 if self.lower > 0 else -1)
        return self.centre.x.mid()

    def split(self) -> list[Panel]:
        middle = self.middle()
        if not self.lower < middle < self.upper or self.depth > 4 * ctx.prec + 200:
            raise Imprecise(
                f"an integrand is singular, or too close to it, near {middle.str(10, radius=False)}; "
                "cut the domain at that point with Lebesgue(a, b)"
            )
        return [self.like(self.lower, middle), self.like(middle, self.upper)]

    def _split_at_switch(self) -> Outcome:
        test = self.open.args[0] if self.open else self.f
        if not self.centre(test).is_finite():
            self._explain()
        if is_monotone(test, self.x, self.around) and (gap := bracket(test, self.x, self.lower, self.upper)):
            return [self.like(self.lower, gap[0]), self.like(*gap), self.like(gap[1], self.upper)]
        return self.split()


def _may_be_isolated(value: Special) -> bool:
    return not isinstance(value.error, NegativeArgument) and isinstance(value.error, ArithmeticError)


class Tail(Panel):
    """All beyond `start`, in the direction of the germ. `inner` is a segment of the kind to cut it into."""

    def __init__(self, germ: Germ, start: int, direction: int, inner: Segment) -> None:
        self.germ, self.start, self.direction, self.inner = germ, start, direction, inner
        self.bound = Beyond(arb(start)).integral(germ.terms)

    def refine(self, tolerance: arb, bits: int) -> Outcome:
        if self.start.bit_length() > MAX_TAIL_BITS:
            raise PrecisionNotReached("an integral or a sum converges too slowly to be computed; try doit()")
        end, gained = self.start**2, bits - bits_of(self.bound / tolerance)
        if gained > 1 and self.germ.is_fast():  # the decay so far tells how much further to go
            end = min(end, self.start * ceil(max(5, 4.4 * bits / gained)) // 4)
        ends = sorted([self.direction * self.start, self.direction * end])
        return [self.inner.like(*map(arb, ends)), type(self)(self.germ, end, self.direction, self.inner)]
