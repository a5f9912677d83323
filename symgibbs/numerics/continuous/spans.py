"""The ends of a domain. A singular end, or one with a heavy tail, is stretched by x = a + c·exp(±s).

What is left are spans, on which the integrand is bounded and decays fast at any infinite end.
"""

from collections.abc import Iterator
from typing import NamedTuple

from flint import arb, ctx, fmpq

from symgibbs.errors import PrecisionNotReached
from symgibbs.numerics import elementary
from symgibbs.numerics.continuous.adaptive import Negligible, Outcome, Panel
from symgibbs.numerics.continuous.calculus import derivative, substitute
from symgibbs.numerics.continuous.formulas import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Formula,
    Special,
    Variable,
    number,
)
from symgibbs.numerics.continuous.functions import HALF, NegativeArgument, absolute, as_number, exp
from symgibbs.numerics.continuous.gauss import Segment, Tail
from symgibbs.numerics.continuous.growths import Beyond
from symgibbs.numerics.continuous.integrand import Asymptote, asymptote
from symgibbs.numerics.continuous.pieces import between
from symgibbs.numerics.continuous.summation import Range
from symgibbs.numerics.continuous.waves import Wave, harmonics

MAX_STRETCHES = 3


class Stretch(NamedTuple):
    """x = anchor + scale·exp(rate·s), for s > 0."""

    anchor: Formula
    scale: Formula
    rate: int

    def applied(self, f: Formula, x: Variable) -> tuple[Formula, Variable]:
        u, s = (Variable(is_diffuse=True, bounds=(fmpq(0), None)) for _ in range(2))
        shifted = substitute(f, x, self.anchor + self.scale * u.formula)  # polynomials expand: 1 - x is exact near 1
        distance = exp(s.formula.scaled(self.rate))
        return substitute(shifted, u, distance) * distance * absolute(self.scale), s


class SeriesTail(Tail):
    def refine(self, tolerance: arb, bits: int) -> Outcome:
        """Far enough out a sum is an integral: the two differ by at most ∫|f′|."""
        f, k = self.inner.f, self.inner.x
        if self.start.bit_length() > bits // 2 and f.is_settled and not self.germ.is_fast():
            slope = asymptote(derivative(f, k), k, 1, arb(0))
            is_bounded = slope.start <= self.start and not slope.divergence
            if is_bounded and (gap := Beyond(arb(self.start)).integral(slope.germ.terms)) <= tolerance:
                x = Variable(is_diffuse=True)
                rest = spans(substitute(f, k, x.formula), x, number(self.start), INFINITY)
                return [Negligible(gap), *(panel for span in rest for panel in span.panels())]
        return super().refine(tolerance, bits)


class Span(NamedTuple):
    f: Formula
    x: Variable
    lower: Formula
    upper: Formula
    stretches: tuple[Stretch, ...] = ()
    """From the original variable to x."""
    asymptotes: tuple[tuple[int, Asymptote], ...] = ()
    kind: type[Segment] = Segment

    @property
    def divergences(self) -> list[Formula]:
        return [(INFINITY, MINUS_INFINITY)[end.divergence < 0] for _, end in self.asymptotes if end.divergence]

    def panels(self) -> list[Panel]:
        cuts = {direction: arb(direction * end.start) for direction, end in self.asymptotes}
        lower = cuts[-1] if -1 in cuts else _ball(self.lower)
        inner = self.kind(self.f, self.x, lower, cuts[1] if 1 in cuts else _ball(self.upper))
        tail = SeriesTail if self.kind is Range else Tail
        tails = [tail(end.germ, end.start, side, inner) for side, end in self.asymptotes if not end.divergence]
        return [inner, *tails]


def _ball(end: Formula) -> arb:
    exact = end.rational
    return arb(exact.p) if exact is not None and exact.q == 1 else end.value()


def spans(f: Formula, x: Variable, a: Formula, b: Formula, stretches: tuple[Stretch, ...] = ()) -> Iterator[Span]:
    """Spans whose integrals add up to that of f from a to b."""
    singular = [(end, side) for end, side in ((a, 1), (b, -1)) if not end.is_special and _is_singular(f, x, end)]
    if singular:
        inside = substitute(f, x, between(a, b)) if stretches else ZERO  # undefined all along, not just at an end?
        if isinstance(inside, Special) and isinstance(inside.error, NegativeArgument):
            raise inside.error
        width = ONE if a.is_special or b.is_special else (b - a) * (HALF if len(singular) > 1 else ONE)
        for end, side in singular:
            yield from _stretched(f, x, Stretch(end, width.scaled(side), -1), stretches)
        if not a.is_special and not b.is_special:
            return
        a, b = (a, b - width) if a.is_special else (a + width, b)
    asymptotes = []
    for side, end, other in ((-1, a, b), (1, b, a)):
        if end.is_special:
            found = asymptote(f, x, side, arb(0) if other.is_special else side * other.value())
            if found.divergence or found.germ.is_fast():
                asymptotes.append((side, found))
            else:
                cut = number(side * found.start)
                yield from _heavy_tail(f, x, side, found, stretches)
                a, b = (cut, b) if side < 0 else (a, cut)
    yield Span(f, x, a, b, stretches, tuple(asymptotes))


def _is_singular(f: Formula, x: Variable, end: Formula) -> bool:
    point = end.value()
    gap = (abs(point) + arb(2) ** -ctx.prec) * arb(2) ** (8 - ctx.prec)
    return not Segment(f, x, point - gap, point + gap).bound.is_finite()


def _heavy_tail(f: Formula, x: Variable, side: int, end: Asymptote, stretches: tuple[Stretch, ...]) -> Iterator[Span]:
    steady, waves = harmonics(f, x)
    cut = number(side * end.start)
    lower, upper = (cut, INFINITY) if side > 0 else (MINUS_INFINITY, cut)
    for wave in waves:
        found = asymptote(wave, x, side, arb(end.start))
        if found.divergence:
            raise PrecisionNotReached("an oscillating integrand cannot be split into harmonics that converge")
        yield Span(wave, x, lower, upper, stretches, ((side, found),), Wave)
    if steady.terms:
        yield from _stretched(steady, x, Stretch(ZERO, cut, 1), stretches)


def _stretched(f: Formula, x: Variable, stretch: Stretch, stretches: tuple[Stretch, ...]) -> Iterator[Span]:
    if len(stretches) == MAX_STRETCHES:
        raise PrecisionNotReached("an integral converges too slowly at one end to be computed; try doit()")
    return spans(*stretch.applied(f, x), ZERO, INFINITY, (*stretches, stretch))


def integer_span(f: Formula, k: Variable, a: Formula, b: Formula) -> list[Span]:
    """The integers strictly between a, which is finite, and b."""
    before = elementary.floor(as_number(a))
    if b.is_special:
        return [Span(f, k, number(before), b, (), ((1, asymptote(f, k, 1, arb(before))),), Range)]
    last = -elementary.floor(as_number(-b)) - 1
    return [Span(f, k, number(before), number(last), kind=Range)] if last > before else []
