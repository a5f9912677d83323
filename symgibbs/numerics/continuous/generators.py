"""Conjugate slopes and the normaliser of `FGibbs`, for a generator whose slope can be inverted in closed form."""

from typing import Any

from flint import arb, fmpq
from sympy import Dummy, Lambda

from symgibbs.errors import Undefined
from symgibbs.language.binding import apply
from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.continuous.calculus import derivative, substitute
from symgibbs.numerics.continuous.formulas import INFINITY, ONE, ZERO, Formula, Variable, cases, failure, number
from symgibbs.numerics.continuous.functions import exp
from symgibbs.numerics.continuous.points import Bindings, bind
from symgibbs.numerics.continuous.roots import solve
from symgibbs.numerics.roots import enclose_root
lazy from symgibbs.numerics.continuous.reader import Reader

MAX_STEPS = 80
_T = Dummy("t", positive=True)


def conjugate_slope(reader: Reader, f: Lambda, s: Formula, bindings: Bindings) -> Formula:
    """The t with f′(t) = s; or 0 if s is below every slope, and ∞ if it is above."""
    t = Variable(is_diffuse=True, bounds=(fmpq(0), None))
    slope = derivative(reader.number(apply(f, _T), {**bindings, _T: t.formula}), t)
    roots = solve(slope - s, t)
    if roots is None:
        roots = solve(exp(slope) - exp(s), t)
    if roots is None:
        raise Unsupported(f"the slope of {f} has no inverse in closed form, which a continuous measure needs")
    best = cases(s - substitute(slope, t, ONE), INFINITY, ZERO)
    for point, guards in roots:
        value = point
        for guard in (point, *reversed(guards)):
            value = cases(guard, value, best)
        best = value
    return best


def normaliser(reader: Reader, node: Any, bindings: Bindings) -> Formula:
    f, h, (variable, measure), lam = node.args
    if not isinstance(f, Lambda):
        raise Unsupported(f"{f} has no value; give it one in the instance, such as Lambda(t, t*log(t))")

    def shortfall(n: arb) -> arb:
        def density(point: Any) -> Formula:
            cost = reader.number(lam, bindings) * reader.number(h, bind(bindings, variable, point))
            return conjugate_slope(reader, f, -number(n.fmpq()) - cost, bindings)

        mass = reader.measures.integral(measure, bindings, density)
        if mass.free:
            raise Unsupported("an FGibbs kernel is not computed for a continuous input")
        return 1 - mass.value() if not mass.is_special else mass.sign() * arb.neg_inf()

    lower, upper, trial = None, None, arb(fmpq(1, 7)).mid()
    for _ in range(MAX_STEPS):  # outwards until the mass crosses 1, then inwards until it is finite
        lower, upper = (lower, trial) if shortfall(trial) > 0 else (trial, upper)
        if lower is None or upper is None:
            trial = (trial + (abs(trial) + 1) * (-1 if lower is None else 1)).mid()
        elif shortfall(lower).is_finite():
            return number(enclose_root(shortfall, lower, upper))
        else:
            trial = ((lower + upper) / 2).mid()
    return failure(Undefined("no normaliser gives FGibbs the mass 1"))
