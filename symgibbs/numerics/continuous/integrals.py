"""Integrals and sums as formulas. One with no free variable is evaluated at once; the others wait as atoms.

Nesting is dear, so an inner integral is first rid of what can be done exactly, or apart from the outer variables.
"""

from dataclasses import dataclass

from flint import fmpq

from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.continuous.calculus import choose, derivative, expand, inner_atoms, separate, substitute
from symgibbs.numerics.continuous.definite import MAX_DEPTH, Quadrature, depth
from symgibbs.numerics.continuous.exact import Spike, elementary_integral, gaussian_terms, through_spikes
from symgibbs.numerics.continuous.formulas import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    ZERO,
    Atom,
    Formula,
    Variable,
    as_term,
    atom,
    total,
)
from symgibbs.numerics.continuous.functions import exp, is_whole

type Split = tuple[Formula, Formula]
"""The integral of some terms, and the terms that are left."""


@dataclass(frozen=True)
class Integral:
    """∫ … dx; for an integer x, the sum over it. Calling it with a body and two ends, both included, makes it."""

    quadrature: Quadrature
    variable: Variable
    closed_forms: bool

    def simplified(self, body: Formula, lower: Formula, upper: Formula) -> Formula:
        done = []
        for step in (self._by_parity, self._exactly, self._separated, self._swapped):
            if not body.is_special and body.terms:
                part, body = step(body, lower, upper)
                done.append(part)
        if not body.is_special and body.terms:
            outside, inside = separate(as_term(body), self.variable)
            body = outside * self(inside, lower, upper)
        return total((*done, body))

    def __call__(self, body: Formula, lower: Formula, upper: Formula) -> Formula:
        failures = [end for end in (lower, upper) if getattr(end, "error", None)]
        if failures or body.is_special or not body.terms:
            return total((body, *failures))
        if free := body.free - {self.variable} | lower.free | upper.free:
            traits = {"is_settled": False, "is_sampled": True, "is_finite": body.is_finite}
            return atom("integral", self, body, lower, upper, free=free, positivity=body.positivity, **traits)
        return self.quadrature.evaluate(body, self.variable, lower, upper)

    def _by_parity(self, body: Formula, lower: Formula, upper: Formula) -> Split:
        """With a factor (−1)^k, the even and the odd terms of a series are each smooth."""
        k = self.variable
        waves = (a.args[0] for a in inner_atoms(body, k) if a.kind in ("sin", "cos") and a.free == {k})
        if not (k.is_integer and upper is INFINITY and any(is_whole(phase / PI) for phase in waves)):
            return ZERO, body
        j = Variable(is_integer=True, bounds=(fmpq(0), None))
        halves = (substitute(body, k, lower + j.formula.scaled(2) + shift) for shift in (ZERO, ONE))
        return total(Integral(self.quadrature, j, self.closed_forms).simplified(f, ZERO, upper) for f in halves), ZERO

    def _exactly(self, body: Formula, lower: Formula, upper: Formula) -> Split:
        x = self.variable
        spiked, body = through_spikes(body, x, lower, upper)
        if not self.closed_forms or x.is_integer or body.is_special:
            return spiked, body
        is_inner = len(body.free | lower.free | upper.free | {x}) > 1
        if is_inner and (value := elementary_integral(body, x, lower, upper)) is not None:
            return spiked + value, ZERO
        exact, body = gaussian_terms(body, x) if lower is MINUS_INFINITY and upper is INFINITY else (ZERO, body)
        return spiked + exact, body

    def _separated(self, body: Formula, lower: Formula, upper: Formula) -> Split:
        """The terms f(x)·g(outer variables), where f has a finite integral."""
        x = self.variable
        if body.free <= {x} or lower.free or upper.free:
            return ZERO, body
        weights: dict[Formula, Formula] = {}
        for part in expand(body, x).summands():
            outside, inside = _factors(part, x)
            weights[inside] = weights.get(inside, ZERO) + outside
        values = {f: self.simplified(f, lower, upper) for f in weights if f.free <= {x}}
        if not values or any(value.is_special for value in values.values()):
            return ZERO, body
        others = total(weight * f for f, weight in weights.items() if f not in values)
        return total(weights[f] * value for f, value in values.items()), others

    def _swapped(self, body: Formula, lower: Formula, upper: Formula) -> Split:
        """∫w(x)·∫g(y)·k(x, y) dy dx = ∫g(y)·∫w(x)·k(x, y) dx dy, for w·k ≥ 0.

        That saves a level if the new inner integral is exact, or if g holds an integral.
        """
        x = self.variable
        if depth(body, x) < (1 if self.closed_forms else MAX_DEPTH):
            return ZERO, body
        done, kept = [], []
        for part in expand(body, x).summands():
            inner = next((a for a, n in next(iter(part.terms)) if n == 1 and _can_swap(a, x)), None)
            if inner is None:
                kept.append(part)
                continue
            (constant, w), (integrand, *ends), rest = separate(as_term(part / inner.formula), x), inner.args, []
            for summand in expand(integrand, inner.build.variable).summands():
                g, k = separate(summand, x)
                value = self._other_way(g, w * k, lower, upper, inner)
                if value is None or value.is_special:
                    rest.append(summand)
                else:
                    done.append(constant * value)
            kept.append(constant * w * inner.build.simplified(total(rest), *ends))
        return (total(done), total(kept)) if done else (ZERO, body)

    def _other_way(self, g: Formula, kernel: Formula, lower: Formula, upper: Formula, inner: Atom) -> Formula | None:
        y = inner.build.variable
        if not kernel.positivity or y not in kernel.free or depth(kernel, self.variable):
            return None
        marginal = self.simplified(kernel, lower, upper)
        return (
            None if marginal.is_sampled and not depth(g, y) else inner.build.simplified(g * marginal, *inner.args[1:])
        )

    def derivative(self, body: Formula, lower: Formula, upper: Formula, t: Variable) -> Formula:
        """Leibniz's rule. That the derivative may pass under the integral is not checked, so it is an estimate."""
        x, self.quadrature.is_bound = self.variable, False
        parts = [derivative(body, t), *(_jump(body, x, t, switch) for switch in _moving_jumps(body, x, t))]
        moving = [(end, side) for end, side in ((lower, -1), (upper, 1)) if t in end.free]
        at_ends = (substitute(body, x, end) * derivative(end, t).scaled(side) for end, side in moving)
        return total((self.simplified(total(parts), lower, upper), *at_ends))


def _factors(part: Formula, x: Variable) -> tuple[Formula, Formula]:
    """As `separate`, but an exponential is split too if no term of its exponent mixes x with another variable."""
    outside, inside = separate(part, x)
    for factor in inside.atoms() if len(inside.terms) == 1 else ():
        if factor.kind == "exp" and all(p.free == {x} or x not in p.free for p in factor.args[0].summands()):
            apart = total(p for p in factor.args[0].summands() if x not in p.free)
            return outside * exp(apart), inside * exp(-apart)
    return outside, inside


def _can_swap(factor: Atom, x: Variable) -> bool:
    return factor.kind == "integral" and x in factor.free and not any(x in end.free for end in factor.args[1:])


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
