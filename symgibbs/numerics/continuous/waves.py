"""Integrands that oscillate far out, such as cos(y)/(1 + y²): each harmonic is integrated by parts."""

from flint import acb, arb

from symgibbs.numerics.continuous.calculus import coefficients, expand, inner_atoms
from symgibbs.numerics.continuous.evaluation import Centre, plan, taylor
from symgibbs.numerics.continuous.formulas import ONE, PI, ZERO, Atom, Formula, Variable, product, term, total
from symgibbs.numerics.continuous.functions import HALF, cos
from symgibbs.numerics.continuous.gauss import NARROWER, Segment
from symgibbs.numerics.continuous.summation import expansion_order


def _is_wave(factor: Atom, x: Variable) -> bool:
    return factor.kind in ("sin", "cos") and x in factor.free and len(coefficients(factor.args[0], x) or ()) == 2


def _phase(wave: Atom) -> Formula:
    return wave.args[0] - PI * HALF if wave.kind == "sin" else wave.args[0]


def harmonics(f: Formula, x: Variable) -> tuple[Formula, list[Formula]]:
    """f as a part with no waves, plus terms with one sine or cosine each."""
    if not any(_is_wave(factor, x) for factor in inner_atoms(f, x)):
        return f, []
    terms = []
    for monomial, c in expand(f, x).terms.items():
        waves = [(factor, n) for factor, n in monomial if n > 0 and _is_wave(factor, x)]
        amplitude = term(c, tuple(pair for pair in monomial if pair not in waves))
        phases = {ZERO: ONE}
        for phase in (_phase(wave) for wave, n in waves for _ in range(n)):
            earlier, phases = phases, {}
            for old, weight in earlier.items():
                for new in (old + phase, old - phase):
                    phases[new] = phases.get(new, ZERO) + weight * HALF
        terms += [product([amplitude, weight, cos(phase)]) for phase, weight in phases.items()]
    summands = list(total(terms).summands())
    waving = [part for part in summands if any(_is_wave(factor, x) for factor in part.atoms())]
    return total(part for part in summands if part not in waving), waving


class Wave(Segment):
    """A segment on which the integrand is g(x)·cos(ωx + φ), with g slowly varying."""

    def refine(self, tolerance: arb, bits: int) -> arb | list:
        wave = next(factor for factor in self.f.atoms() if _is_wave(factor, self.x))
        phase = _phase(wave)
        frequency = plan(phase).polynomial[1]
        if self.open is not None or not self.bound.is_finite() or abs(frequency) * self.radius < bits:
            return super().refine(tolerance, bits)
        amplitude = self.f / wave.formula
        tolerance = max(tolerance, (self.centre(amplitude) / frequency).abs_upper() * arb(2) ** -bits)
        ceiling, reach = self.ceiling(amplitude, NARROWER[-1])
        found = expansion_order(ceiling * self.length, abs(frequency) * reach, tolerance)
        if not found:
            return self.split()
        order, remainder = found
        lower, upper = (_by_parts(amplitude, phase, frequency, end, order) for end in (self.lower, self.upper))
        return upper - lower + arb(0, remainder)


def _by_parts(amplitude: Formula, phase: Formula, frequency: arb, point: arb, order: int) -> arb:
    """Re e^(iφ)·Σ (−1)^j g^(j)/(iω)^(j+1): an antiderivative, but for the integral of g^(order)/ω^order."""
    factor, series = 1 / acb(0, frequency), acb(0)
    for j, c in enumerate(taylor(amplitude, point, order)):
        series += c * factor
        factor *= acb(0, (j + 1) / frequency)
    return (series * acb(0, Centre(point)(phase)).exp()).real
