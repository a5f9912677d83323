"""Integrals and sums as formulas. One with no free variable is evaluated at once; the others wait as atoms."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flint import arb, ctx

from symgibbs.errors import PrecisionNotReached, Undefined
from symgibbs.numerics.arithmetic import Uncertain, Unsupported
from symgibbs.numerics.continuous.adaptive import Imprecise, Panel, Total
from symgibbs.numerics.continuous.calculus import choose, derivative, expand, inner_atoms, separate, substitute
from symgibbs.numerics.continuous.exact import Spike, gaussian_terms, through_spikes
from symgibbs.numerics.continuous.formulas import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Atom,
    Formula,
    Variable,
    as_term,
    atom,
    failure,
    number,
    total,
)
from symgibbs.numerics.continuous.functions import is_whole
from symgibbs.numerics.continuous.pieces import pieces
from symgibbs.numerics.continuous.progress import Progress
from symgibbs.numerics.continuous.sampling import InfiniteSample, sampled_panels
from symgibbs.numerics.continuous.spans import integer_span, spans

GUARD_BITS = 24
PRECISION_FACTORS = (1, 2, 4, 16)
MAX_DEPTH = 2


class NeedsEstimate(PrecisionNotReached):
    """An integral has no proved bound, and estimates were not asked for."""


class Integrator:
    """Builds and evaluates integrals to `bits`, and remembers whether every error so far is a proved bound."""

    def __init__(self, bits: int, closed_forms: bool, estimates: bool, progress: Progress) -> None:
        self.bits, self.closed_forms, self.estimates, self.progress = bits, closed_forms, estimates, progress
        self.is_bound = True

    def integral(self, body: Formula, x: Variable, lower: Formula, upper: Formula) -> Formula:
        """∫ body dx, or for an integer x the sum from `lower` to `upper`, both included."""
        if body.is_special or not body.terms:
            return body
        spiked, body = through_spikes(body, x, lower, upper)
        exact = ZERO
        if self.closed_forms and lower is MINUS_INFINITY and upper is INFINITY:
            exact, body = gaussian_terms(body, x)
        swapped, body = self._swapped(body, x, lower, upper)
        if body.is_special or not body.terms:
            return total((spiked, exact, swapped, body))
        outside, inside = separate(as_term(body), x)
        return total((spiked, exact, swapped, outside * Binder(self, x)(inside, lower, upper)))

    def _swapped(self, body: Formula, x: Variable, lower: Formula, upper: Formula) -> tuple[Formula, Formula]:
        """∫w(x)·∫g(y)·k(x, y) dy dx = ∫g(y)·∫w(x)·k(x, y) dx dy for w·k ≥ 0, which saves a level if g has an integral."""
        if depth(body, x) < MAX_DEPTH:
            return ZERO, body
        done, kept = [], []
        for part in expand(body, x).summands():
            inner = next((a for a in part.atoms() if a.kind == "integral" and depth(a.formula, x) >= MAX_DEPTH), None)
            if (
                inner is None
                or any(x in end.free for end in inner.args[1:])
                or (inner, 1) not in next(iter(part.terms))
            ):
                kept.append(part)
                continue
            y, (sign, weight) = inner.build.variable, separate(as_term(part / inner.formula), x)
            for summand in expand(inner.args[0], y).summands():
                g, kernel = separate(summand, x)
                if depth(g, y) and (weight * kernel).positivity and not depth(weight * kernel, x):
                    done.append(
                        sign * self.integral(g * self.integral(weight * kernel, x, lower, upper), y, *inner.args[1:])
                    )
                else:
                    kept.append(sign * weight * self.integral(summand, y, *inner.args[1:]))
        return total(done), total(kept)

    def evaluate(self, f: Formula, x: Variable, lower: Formula, upper: Formula) -> Formula:
        if f.is_sampled and x.is_diffuse + depth(f, x, diffuse_only=True) > MAX_DEPTH:
            raise PrecisionNotReached(
                f"integrals nested more than {MAX_DEPTH} deep are not computed; try doit() for a closed form"
            )
        best = None
        for factor in PRECISION_FACTORS:
            try:
                with ctx.workprec(max(self.bits + GUARD_BITS, 64) * factor):
                    result = self._total(f, x, lower, upper)
            except Undefined as error:
                return failure(error)
            except (Imprecise, Uncertain):
                if factor == PRECISION_FACTORS[-1] or f.is_sampled:
                    raise
                continue
            is_stuck = best is not None and result.value.rad() * 2**16 > best.value.rad()  # by its own constants
            best = result
            if result.is_accurate or is_stuck or f.is_sampled:
                break
        if result.infinities:
            return INFINITY if 1 in result.infinities else MINUS_INFINITY
        return ZERO if result.value.contains(0) and _is_odd(f, x, lower, upper) else number(result.value)

    def _total(self, f: Formula, x: Variable, lower: Formula, upper: Formula) -> Total:
        result = Total(self.bits, self.progress.tick)
        try:
            panels = [panel for piece in pieces(f, x, lower, upper) for panel in self._panels(*piece, x, result)]
            if x.is_integer:
                ends = {end for piece in pieces(f, x, lower, upper) for end in piece[1:] if is_whole(end)} | {lower}
                for point in ends:
                    term = substitute(f, x, point)
                    result.add(term if term.is_special else term.value())
            if not (result.infinities and (f.positivity or (-f).positivity)):
                result.add_panels(panels)
        except InfiniteSample as sample:
            result.add(sample.value)
        return result

    def _panels(self, f: Formula, a: Formula, b: Formula, x: Variable, result: Total) -> Iterator[Panel]:
        if f.is_special:
            if x.is_diffuse or integer_span(ZERO, x, a, b):
                result.add(f)
        elif f.is_sampled:
            if not self.estimates:
                raise NeedsEstimate("a nested integral can only be estimated")
            self.is_bound = False
            yield from sampled_panels(f, x, a, b, lambda point, bits: self._sample(f, x, point, bits), result)
        elif f.terms:
            for span in integer_span(f, x, a, b) if x.is_integer else spans(f, x, a, b):
                for infinity in span.divergences:
                    result.add(infinity)
                yield from span.panels()

    def _sample(self, f: Formula, x: Variable, point: Formula, bits: int) -> Formula:
        """f at a point. Inner integrals get more bits when they cancel, so that a rough sample still has a size."""
        outer, precision = self.bits, ctx.prec
        try:
            for self.bits in (bits, max(2 * bits, outer), 4 * outer):  # noqa: B020
                with ctx.workprec(max(precision, self.bits + GUARD_BITS)), suppress(Uncertain):
                    value = substitute(f, x, point)
                    if value.is_special or (ball := value.value()).is_zero():
                        return value
                    if ball.rel_accuracy_bits() > bits - 14 or (self.bits > bits and ball.is_finite()):
                        return number(ball)
            raise Uncertain("the outer integrand of a nested integral is lost in rounding")
        finally:
            self.bits = outer


@dataclass(frozen=True)
class Binder:
    """What makes an integral over one variable from its body and its ends."""

    integrator: Integrator
    variable: Variable

    def __call__(self, body: Formula, lower: Formula, upper: Formula) -> Formula:
        if body.is_special or not body.terms or lower.is_special and lower.error or upper.is_special and upper.error:
            return total((body, *(end for end in (lower, upper) if end.is_special and end.error)))
        free = body.free - {self.variable} | lower.free | upper.free
        if not free:
            return self.integrator.evaluate(body, self.variable, lower, upper)
        traits: dict[str, Any] = {"is_settled": False, "is_sampled": True, "is_finite": body.is_finite}
        return atom("integral", self, body, lower, upper, free=free, positivity=body.positivity, **traits)

    def derivative(self, body: Formula, lower: Formula, upper: Formula, t: Variable) -> Formula:
        """Leibniz's rule. That the derivative may pass under the integral is not checked, so it is an estimate."""
        x, self.integrator.is_bound = self.variable, False
        parts = [derivative(body, t), *(_jump(body, x, t, a) for a in _moving_jumps(body, x, t))]
        ends = (
            substitute(body, x, end) * derivative(end, t).scaled(side)
            for end, side in ((lower, -1), (upper, 1))
            if t in end.free
        )
        return total((self.integrator.integral(total(parts), x, lower, upper), *ends))


def _is_odd(f: Formula, x: Variable, lower: Formula, upper: Formula) -> bool:
    """Whether f is plainly odd about the middle of the domain. No precision could show that its integral is 0."""
    if x.is_integer or lower.is_special != upper.is_special:
        return False
    even = f + substitute(f, x, (ZERO if lower.is_special else lower + upper) - x.formula)
    return all(not expand(part, x).terms for part, _, _ in pieces(even, x, lower, upper))


def _moving_jumps(body: Formula, x: Variable, t: Variable) -> list[Atom]:
    switches = {a.args[0]: a for a in inner_atoms(body, x) if _may_jump(a) and {x, t} <= a.args[0].free <= body.free}
    if switches and x.is_integer:
        raise Unsupported("a sum whose terms jump with the parameter is not differentiated")
    return list(switches.values())


def _may_jump(factor: Atom) -> bool:
    """Whether it is a switch other than an absolute value, a maximum or a minimum."""
    if factor.kind != "cases":
        return False
    test, first, second = factor.args
    return first - second not in (test, test.scaled(2), -test, test.scaled(-2))


def _jump(body: Formula, x: Variable, t: Variable, switch: Atom) -> Formula:
    height = choose(body, x, switch, True) - choose(body, x, switch, False)
    return Spike(x.rank)(switch.args[0]) * derivative(switch.args[0], t) * height


def depth(f: Formula, x: Variable, diffuse_only: bool = False) -> int:
    """How deeply the integrals in f that depend on x are nested."""
    if not f.is_sampled:
        return 0
    levels = (
        (a.build.variable.is_diffuse or not diffuse_only) + depth(a.args[0], a.build.variable, diffuse_only)
        for a in inner_atoms(f, x)
        if a.kind == "integral"
    )
    return max(levels, default=0)
