"""Estimates, for an integrand that is known only at points: it holds an inner integral, or a special function.

The part of the integrand that is explicit is integrated first, with proved bounds. That finds its peaks, singular ends
and heavy tails, and the mesh starts from there. Balls never underflow, so comparing samples climbs to other peaks
however far they are. Each patch is integrated by Clenshaw–Curtis, until its last Chebyshev coefficients are negligible.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

from flint import acb, arb, ctx, fmpq

from symgibbs.errors import PrecisionNotReached, SymgibbsError
from symgibbs.numerics.continuous.adaptive import Outcome, Panel, Total
from symgibbs.numerics.continuous.formulas import ONE, ZERO, Formula, Variable, number, product, total
from symgibbs.numerics.continuous.functions import exp
from symgibbs.numerics.continuous.gauss import bits_of
from symgibbs.numerics.continuous.growths import UNBOUNDED
from symgibbs.numerics.continuous.landmarks import hidden_peaks
from symgibbs.numerics.continuous.pieces import nearby_rational, order
from symgibbs.numerics.continuous.spans import Span, Stretch, integer_span, spans
from symgibbs.numerics.continuous.waves import Wave

ROUGH_BITS = 16
MARGIN = 256
FURTHEST = {(False, False): 2**40, (False, True): 2**4096, (True, False): 2**7, (True, True): 2**14}
"""How far to follow a tail, by whether its variable is a logarithm, and whether it falls."""
type Edges = tuple[Formula | None, Formula | None]
INSIDE: Edges = (None, None)
type Sample = Callable[[Formula, int], Formula]
"""The integrand at a point, to so many bits."""


class InfiniteSample(Exception):
    """The integrand is infinite or undefined at a point that has nothing special about it."""

    def __init__(self, value: Formula) -> None:
        self.value = value


class Curve:
    """The integrand in the variable of a span, with the factor that the change of variable brings."""

    def __init__(self, sample: Sample, stretches: tuple[Stretch, ...]) -> None:
        self.sample, self.stretches = sample, stretches
        self.rough = cache(lambda point: self(point, ROUGH_BITS).abs_upper())

    def __call__(self, point: fmpq, bits: int) -> arb:
        position, slope = number(point), arb(1)
        for anchor, scale, rate in reversed(self.stretches):
            distance = (position.value() * rate).exp().mid()
            position, slope = anchor + scale.scaled(distance.fmpq()), slope * distance * abs(scale.value())
        value = self.sample(position, bits)
        if value.is_special:
            raise InfiniteSample(value)
        if not (result := value.value() * slope).is_finite():
            raise PrecisionNotReached("an integrand is lost in rounding")
        return result


class Patch(Panel):
    """`edges` holds, for each end, the exact end of the domain if it is one: the integrand may be singular there."""

    def __init__(self, curve: Curve, lower: fmpq, upper: fmpq, edges: Edges = INSIDE, depth: int = 0) -> None:
        self.curve, self.lower, self.upper, self.edges, self.depth = curve, lower, upper, edges, depth
        steps = (0 if edges[0] is None else 1, 509, 1021 if edges[1] is None else 1020)
        self.heights = [curve.rough(lower + (upper - lower) * fmpq(step, 1021)) for step in steps]
        self.size = max(self.heights) * (upper - lower)
        self.bound = (self.size * (MARGIN if edges == INSIDE else MARGIN**4)).upper()

    def refine(self, tolerance: arb, bits: int) -> Outcome:
        is_steep = min(self.heights) > 0 and bits_of(max(self.heights) / min(self.heights)) > 2 * bits
        needed = int(max(ROUGH_BITS, min(bits, bits_of(self.size / tolerance)) + 6))
        value = None if is_steep else self._integrate(tolerance, needed, bits)
        return self._split() if value is None else value

    def _integrate(self, tolerance: arb, needed: int, bits: int) -> arb | None:
        """Double the degree for as long as the coefficients fall fast enough to promise success."""
        centre, radius = (self.lower + self.upper) / 2, (self.upper - self.lower) / 2
        inset = fmpq(1, 2 ** (bits + 16))  # the nodes stay just inside, since an end may be a singular point
        values: list[arb] = []
        degree, limit = 16, max(32, 2 ** int(1.4 * bits).bit_length() // 2)
        while True:
            values = [
                values[j // 2]
                if degree > 16 and j % 2 == 0
                else self.curve(centre + radius * (1 - inset) * node, needed)
                for j, node in enumerate(_cosines(degree, bits + 24))
            ]
            series = [c.real / degree for c in acb.dft(values + values[-2:0:-1])[: degree + 1]]
            size = max(value.abs_upper() for value in values) * radius
            error = max(abs(c).mid() for c in series[-3:]) * radius / 16
            goal = max(tolerance, (size * arb(2) ** -bits).mid(), (series[0].rad() * radius).mid())
            if error <= goal:
                halved = series[0] + series[degree] / (1 - degree**2)
                value = (halved + sum(2 * series[j] / (1 - j * j) for j in range(2, degree, 2))) * radius
                return value + arb(0, error + 8 * inset * size)
            hope = 1 + 16 / degree  # an entire function's coefficients fall faster and faster
            if degree >= limit or hope * bits_of(size / error) * limit < bits_of(size / goal) * degree:
                return None
            degree *= 2

    def _split(self) -> list[Panel]:
        if self.depth > 2 * ctx.prec:
            raise PrecisionNotReached("the outer integrand of a nested integral is singular inside its domain")
        middle = (self.lower + self.upper) / 2
        halves = ((self.lower, middle, (self.edges[0], None)), (middle, self.upper, (None, self.edges[1])))
        return [panel for half in halves for panel in self._half(*half)]

    def _half(self, lower: fmpq, upper: fmpq, edges: Edges) -> list[Panel]:
        edge, inner = (edges[1], lower) if edges[0] is None else (edges[0], upper)
        if edge is None or self.depth < 2:
            return [Patch(self.curve, lower, upper, edges, self.depth + 1)]
        curve = Curve(self.curve.sample, (*self.curve.stretches, Stretch(edge, number(inner) - edge, -1)))
        return [Patch(curve, fmpq(0), fmpq(4)), Horizon(curve, fmpq(4), 1, Patch)]


@cache
def _cosines(degree: int, precision: int) -> list[fmpq]:
    with ctx.workprec(precision):
        return [arb.cos_pi_fmpq(fmpq(j, degree)).mid().fmpq() for j in range(degree + 1)]


class Terms(Panel):
    """The integers k with lower < k ≤ upper."""

    def __init__(self, curve: Curve, lower: fmpq, upper: fmpq, edges: Any = None) -> None:
        self.curve, self.lower, self.upper = curve, lower, upper
        self.middle = fmpq(((lower + upper + 1) / 2).floor())
        height = max(curve.rough(k) for k in (lower + 1, self.middle, upper))
        self.bound = (height * (upper - lower) * MARGIN).upper() if height > 0 or upper - lower > 16 else UNBOUNDED

    def refine(self, tolerance: arb, bits: int) -> Outcome:
        if self.upper - self.lower > 16:
            return [Terms(self.curve, self.lower, self.middle), Terms(self.curve, self.middle, self.upper)]
        needed = int(min(bits, max(bits_of(self.bound / tolerance), ROUGH_BITS)))
        return sum(self.curve(fmpq(k + 1), needed + 8) for k in range(int(self.lower), int(self.upper)))


class Horizon(Panel):
    """All beyond direction·start. It is negligible when samples ever further out are, and still fall."""

    def __init__(self, curve: Curve, start: fmpq, direction: int, kind: Any) -> None:
        self.curve, self.start, self.direction, self.kind = curve, start, direction, kind
        steps = (1, 2) if curve.stretches else (1, 2, 4, 16, 2**8, 2**24)
        sizes = [curve.rough(direction * start * step) * start * step for step in steps]
        is_falling = sizes[-1].is_zero() or sizes[-1] < sizes[-2]
        self.bound = (max(size.upper() for size in sizes) * MARGIN).upper() if is_falling else UNBOUNDED

    def refine(self, tolerance: arb, bits: int) -> Outcome:
        if self.start > FURTHEST[bool(self.curve.stretches), self.bound.is_finite()]:
            raise PrecisionNotReached(
                "the outer integrand of a nested integral does not decay, so the integral may be infinite; "
                "try doit(), or the other order of integration"
            )
        ends = sorted([self.direction * self.start, self.direction * self.start * 2])
        return [
            self.kind(self.curve, *ends),
            Horizon(self.curve, self.start * 2, self.direction, self.kind),
        ]


def explicit_part(f: Formula) -> Formula:
    """f with a constant for all that can only be sampled."""
    parts = []
    for monomial, c in f.terms.items():
        factors = [number(abs(c))]
        for factor, n in monomial:
            if factor.is_settled and not factor.is_sampled:
                factors.append(factor.formula**n)
            elif factor.kind == "group" and n > 0:
                factors.append(explicit_part(factor.args[0]))
            elif factor.kind == "exp":
                factors.append(exp(total(p for p in factor.args[0].summands() if p.is_settled and not p.is_sampled)))
        parts.append(product(factors))
    return total(parts)


def _survey(f: Formula, x: Variable, a: Formula, b: Formula, result: Total) -> tuple[list[Span], list[Any]]:
    """Spans for the explicit part of f, and the segments on which that is not negligible."""
    explicit = explicit_part(f)
    for guide in (explicit, explicit / (ONE + x.formula**2)) if explicit.free else ():
        with suppress(SymgibbsError):
            found = integer_span(guide, x, a, b) if x.is_integer else list(spans(guide, x, a, b))
            if not any(span.divergences or span.kind is Wave for span in found):
                survey = Total(result.bits // 2, result.tick)
                survey.add_panels(panel for span in found for panel in span.panels())
                return found, survey.done
    return integer_span(ZERO, x, a, b) if x.is_integer else [Span(f, x, a, b)], []


def sampled_panels(f: Formula, x: Variable, a: Formula, b: Formula, sample: Sample, result: Total) -> Iterator[Panel]:
    (found, segments), peaks = _survey(f, x, a, b, result), hidden_peaks(f, x)
    kind: Any = Terms if x.is_integer else Patch
    for span in found:
        curve, ends = Curve(sample, span.stretches), ((-1, span.lower), (1, span.upper))
        cut = [part for part in segments if getattr(part, "x", None) is span.x]
        marks = {end.mid().fmpq() for part in cut for end in (part.lower, part.upper)}
        marks |= {mark for peak in peaks if (mark := _in_span(peak, span)) is not None}
        reach = max([fmpq(1), *(2 * abs(nearby_rational(end)) for _, end in ends if not end.is_special)])
        lower, upper = (
            side * max([reach, *(side * mark for mark in marks)]) if end.is_special else nearby_rational(end)
            for side, end in ends
        )
        yield from (Horizon(curve, max(side * lower, side * upper), side, kind) for side, end in ends if end.is_special)
        slack = (upper - lower) / 2 ** (ctx.prec - 16)
        points = [lower, *sorted(mark for mark in marks if lower + slack < mark < upper - slack), upper]
        edges = {point: end for point, end in ((lower, span.lower), (upper, span.upper)) if _is_edge(end, span, a, b)}
        yield from (kind(curve, left, right, (edges.get(left), edges.get(right))) for left, right in pairwise(points))


def _in_span(point: Formula, span: Span) -> fmpq | None:
    """The point in the variable of the span, if it is there."""
    position = point.value()
    for anchor, scale, rate in span.stretches:
        position = ((position - anchor.value()) / scale.value()).log() * rate
    if not position.is_finite() or not order(span.lower, number(position)) < 0 < order(span.upper, number(position)):
        return None
    return fmpq(position.mid().fmpq().floor()) if span.x.is_integer else position.mid().fmpq()


def _is_edge(end: Formula, span: Span, a: Formula, b: Formula) -> bool:
    """Whether this end of the span is a finite end of the whole domain."""
    for anchor, scale, _ in reversed(span.stretches):
        if end.terms:  # the finite end of a stretched span is s = 0
            return False
        end = anchor + scale
    return not end.is_special and end in (a, b)
