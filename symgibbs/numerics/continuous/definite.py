"""The value of one integral or sum with no free variable."""

from collections.abc import Iterator
from contextlib import suppress

from flint import ctx, fmpq

from symgibbs.errors import PrecisionNotReached, Undefined
from symgibbs.numerics.arithmetic import Uncertain, ball
from symgibbs.numerics.continuous.adaptive import Imprecise, Panel, Total
from symgibbs.numerics.continuous.calculus import expand, inner_atoms, substitute
from symgibbs.numerics.continuous.evaluation import plan
from symgibbs.numerics.continuous.formulas import INFINITY, MINUS_INFINITY, ZERO, Formula, Variable, failure, number
from symgibbs.numerics.continuous.functions import is_whole
from symgibbs.numerics.continuous.gauss import bits_of
from symgibbs.numerics.continuous.pieces import order, pieces
from symgibbs.numerics.continuous.progress import Progress
from symgibbs.numerics.continuous.sampling import ROUGH_BITS, InfiniteSample, sampled_panels
from symgibbs.numerics.continuous.spans import integer_span, spans

GUARD_BITS = 24
PRECISION_FACTORS = (1, 2, 4, 16)
MAX_DEPTH = 2
ROUGH_PANELS = 200
"""After so many, the size of an inner integral is taken from its bounds, if they are finite."""


class NeedsEstimate(PrecisionNotReached):
    """An integral has no proved bound, and estimates were not asked for."""


class Quadrature:
    """Evaluates integrals to `bits`, and remembers whether every error so far is a proved bound."""

    def __init__(self, bits: int, estimates: bool, progress: Progress) -> None:
        self.bits, self.estimates, self.progress = bits, estimates, progress
        self.is_bound, self.is_rough = True, False

    def evaluate(self, f: Formula, x: Variable, lower: Formula, upper: Formula) -> Formula:
        if x.is_diffuse + depth(f, x, diffuse_only=True) > MAX_DEPTH:
            raise PrecisionNotReached(f"integrals nested more than {MAX_DEPTH} deep are not computed; try doit()")
        try:
            result = self._accurate_total(f, x, lower, upper)
        except Undefined as error:
            return failure(error)
        if result.infinities:
            return INFINITY if 1 in result.infinities else MINUS_INFINITY
        return ZERO if result.value.contains(0) and _is_odd(f, x, lower, upper) else number(result.value)

    def _accurate_total(self, f: Formula, x: Variable, lower: Formula, upper: Formula) -> Total:
        """Raise the working precision for as long as rounding, and not the error of a constant, limits the result."""
        earlier = None
        for factor in PRECISION_FACTORS:
            try:
                with ctx.workprec(max(self.bits + GUARD_BITS, 64) * factor):
                    result = self._total(f, x, lower, upper)
            except Imprecise, Uncertain:
                if factor == PRECISION_FACTORS[-1] or f.is_sampled:
                    raise
                continue
            if result.is_accurate or f.is_sampled or (earlier and result.value.rad() * 2**16 > earlier.value.rad()):
                break
            earlier = result
        return result

    def _total(self, f: Formula, x: Variable, lower: Formula, upper: Formula) -> Total:
        result = Total(self.bits, self.progress.tick, ROUGH_PANELS if self.is_rough else None)
        parts = list(pieces(f, x, lower, upper))
        try:
            panels = [panel for part in parts for panel in self._panels(*part, x, result)]
            for point in {lower, *(end for _, _, end in parts if is_whole(end))} if x.is_integer else ():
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
            for span in integer_span(f, x, a, b) if x.is_integer else spans(*_standardised(f, x, a, b)):
                for infinity in span.divergences:
                    result.add(infinity)
                yield from span.panels()

    def _sample(self, f: Formula, x: Variable, point: Formula, bits: int) -> Formula:
        """f at a point, with more bits if its inner integrals cancel so far that nothing is left."""
        outer, precision = (self.bits, self.is_rough), ctx.prec
        try:
            for attempt in (bits, 3 * bits, 8 * self.bits):
                self.bits, self.is_rough = attempt, attempt <= ROUGH_BITS
                with ctx.workprec(max(precision, attempt + GUARD_BITS)), suppress(Uncertain):
                    value = substitute(f, x, point)
                    if value.is_special:
                        return value
                    rounded = value.value()
                    is_lost = attempt == bits > ROUGH_BITS + 8 and rounded.rel_accuracy_bits() < (
                        8 if depth(f, x) else bits
                    )
                    if rounded.is_finite() and not is_lost:
                        return number(rounded)
            raise Uncertain("the outer integrand of a nested integral is lost in rounding")
        finally:
            self.bits, self.is_rough = outer


def _standardised(f: Formula, x: Variable, a: Formula, b: Formula) -> tuple[Formula, Variable, Formula, Formula]:
    """Move a far or narrow factor exp(polynomial) to 0 and to scale 1. That only saves the search for it."""
    bell = next((factor for factor in f.atoms() if factor.kind == "exp" and factor.free), None)
    exponent = plan(bell.args[0]).coefficients if bell and len(f.terms) == 1 else []
    if len(exponent) < 3 or not exponent[-1] < 0:
        return f, x, a, b
    degree = len(exponent) - 1
    centre, octaves = -exponent[-2] / (degree * exponent[-1]), round(bits_of(ball(exponent[-1])) / degree)
    centre, scale = centre if type(centre) is fmpq else centre.mid().fmpq(), fmpq(2) ** -octaves
    if (abs(centre) < 8 * scale and abs(octaves) < 4) or not order(a, number(centre)) < 0 < order(b, number(centre)):
        return f, x, a, b
    z = Variable(is_diffuse=True)
    ends = [(end - number(centre)).scaled(1 / scale) for end in (a, b)]
    return substitute(f, x, number(centre) + z.formula.scaled(scale)).scaled(scale), z, ends[0], ends[1]


def _is_odd(f: Formula, x: Variable, lower: Formula, upper: Formula) -> bool:
    """Whether f is plainly odd about the middle of the domain. No precision could show that its integral is 0."""
    if x.is_integer or lower.is_special != upper.is_special:
        return False
    even = f + substitute(f, x, (ZERO if lower.is_special else lower + upper) - x.formula)
    return all(not expand(part, x).terms for part, _, _ in pieces(even, x, lower, upper))


def depth(f: Formula, x: Variable, diffuse_only: bool = False) -> int:
    """How deeply the integrals in f that depend on x are nested."""
    inner = [(a.args[0], a.build.variable) for a in inner_atoms(f, x) if a.kind == "integral"] if f.is_sampled else []
    return max(((y.is_diffuse or not diffuse_only) + depth(body, y, diffuse_only) for body, y in inner), default=0)
