"""An integrand on one piece of its domain, in the form that suits each part of that piece."""

from typing import NamedTuple

from flint import arb, ctx

from symgibbs.errors import PrecisionNotReached
from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.continuous.calculus import SWITCHES, Visit, choose, derivative, inner_atoms, rewrite
from symgibbs.numerics.continuous.evaluation import Around, Centre
from symgibbs.numerics.continuous.formulas import ONE, Atom, Formula, Variable, as_term, total
from symgibbs.numerics.continuous.germs import AtInfinity, Germ
from symgibbs.numerics.continuous.growths import Inconclusive

MAX_OPEN_SWITCHES = 4
_STARTS = [2 ** (2 << k) for k in range(9)]
_ORDERS = (0, 2, 5)


class Forms(NamedTuple):
    """The analytic formulas that an integrand may equal on an interval: one, unless a switch is `open` there."""

    formulas: list[Formula]
    open: Atom | None = None


class Asymptote(NamedTuple):
    germ: Germ
    start: int
    divergence: int


def forms(f: Formula, x: Variable, around: Around, allowance: int = MAX_OPEN_SWITCHES) -> Forms:
    """An empty list stands for too many formulas."""
    switch = None if f.is_settled else _first_switch(f, x)
    if switch is None:
        return Forms([balanced(f, x, around.at_centre)])
    side = _side(switch.args[0], x, around)
    if side:
        return forms(_chosen(f, x, switch, side > 0 and switch.kind == "cases"), x, around, allowance)
    if not allowance:
        return Forms([], switch)
    first, second = (forms(_chosen(f, x, switch, taken), x, around, allowance - 1) for taken in (True, False))
    return Forms(first.formulas and second.formulas and first.formulas + second.formulas, switch)


def _first_switch(f: Formula, x: Variable) -> Atom | None:
    if "switch" not in f.memo:
        f.memo["switch"] = next((a for a in inner_atoms(f, x) if a.kind in SWITCHES and a.args[0].is_settled), None)
    return f.memo["switch"]


def _chosen(f: Formula, x: Variable, switch: Atom, first: bool) -> Formula:
    if (switch, first) not in f.memo:
        f.memo[switch, first] = choose(f, x, switch, first)
    return f.memo[switch, first]


def _side(test: Formula, x: Variable, around: Around) -> int:
    """The sign of the test on the interval, or 0 if that is not certain."""
    values = [around(balanced(test, x, around.at_centre, whole=True))]
    if not (values[0] > 0 or values[0] < 0) and around.ends and is_monotone(test, x, around):
        values = [Centre(end)(test) for end in around.ends]
    return all(value > 0 for value in values) - all(value < 0 for value in values)


def is_monotone(test: Formula, x: Variable, around: Around) -> bool:
    try:
        slope = around(derivative(test, x))
    except Unsupported:
        return False
    return around(test).is_finite() and (slope > 0 or slope < 0)


def bracket(test: Formula, x: Variable, lower: arb, upper: arb) -> tuple[arb, arb] | None:
    """Two points, very close, on either side of the zero of a monotone test. By Newton's method."""
    slope, point = derivative(test, x), ((lower + upper) / 2).mid()
    gap = (upper - lower).mid() * arb(2) ** (12 - ctx.prec) + abs(point) * arb(2) ** (8 - ctx.prec)
    for _ in range(ctx.prec.bit_length() + 8):
        at = Centre(point)
        step = at(test) / at(slope)
        point, gap = (point - step).mid(), max(gap.mid(), (8 * step.rad()).mid())
        if not lower < point - gap < point + gap < upper:
            return None
        if abs(step) < gap:
            return (point - gap).mid(), (point + gap).mid()
    return None


def balanced(f: Formula, x: Variable, at: Centre, whole: bool = False) -> Formula:
    """f with the largest exponential at this point taken out of each sum.

    In log(p + q) = log p + log(1 + q/p) the exponents cancel exactly, and the sum stays near 1 on a wide interval.
    """
    if whole and len(f.terms) > 1:
        f = f.memo.get("term") or f.memo.setdefault("term", as_term(f))
    if "sums" not in f.memo:
        sums = [a for a in inner_atoms(f, x) if a.kind in ("log", "group") and _mixes_exponentials(a)]
        f.memo["sums"] = {factor: list(factor.args[0].summands()) for factor in sums}
    if not f.memo["sums"]:
        return f
    key = tuple(_largest(parts, at) for parts in f.memo["sums"].values())
    if key not in f.memo:
        f.memo[key] = _factored_out(f, x, dict(zip(f.memo["sums"], key, strict=True)))
    return f.memo[key]


def _mixes_exponentials(factor: Atom) -> bool:
    return factor.is_settled and len(factor.args[0].terms) > 1 and _has_exponential(factor.args[0])


def _has_exponential(f: Formula) -> bool:
    return any(a.free and (a.kind == "exp" or (a.kind == "group" and _has_exponential(a.args[0]))) for a in f.atoms())


def _largest(parts: list[Formula], at: Centre) -> int:
    sizes = [at(part).abs_upper() for part in parts]
    return max(range(len(parts)), key=sizes.__getitem__)


def _factored_out(f: Formula, x: Variable, pivots: dict[Atom, int]) -> Formula:
    def rule(factor: Atom, visit: Visit) -> Formula | None:
        if factor not in pivots:
            return None
        parts = [visit(part) for part in factor.args[0].summands()]
        pivot = parts[pivots[factor]]
        outside = next((a.formula for a in pivot.atoms() if a.kind == "exp" and len(pivot.terms) == 1), ONE)
        inverse = outside**-1
        return factor.build(outside * total(part * inverse for part in parts))

    return rewrite(f, x, rule)


def asymptote(f: Formula, x: Variable, direction: int, least: arb) -> Asymptote:
    """The behaviour of f as x → direction·∞, valid from a point beyond `least` on."""
    first = max(_STARTS[0], 2 * int(least.upper().ceil().fmpz()))
    for start in [first, *(later for later in _STARTS if later > first), first**2]:
        shape = balanced(f, x, Centre(arb(direction * start)))
        for order in _ORDERS:
            try:
                germ = AtInfinity(direction, arb(start), order)(shape)
                return Asymptote(germ, start, germ.divergence())
            except Inconclusive:
                continue
    raise PrecisionNotReached(
        "cannot tell whether an integral or a sum converges: the integrand has no usable expansion at one end; "
        "if it oscillates there, the integral of its absolute value may be infinite"
    )
