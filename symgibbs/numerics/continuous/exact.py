"""The inner integrals that are done exactly: against a point mass, and of a polynomial times exp(ax² + bx + c)."""

from dataclasses import dataclass
from math import perm

from flint import fmpq

from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.continuous.calculus import (
    choose,
    coefficients,
    derivative,
    expand,
    inner_atoms,
    replace,
    separate,
    substitute,
)
from symgibbs.numerics.continuous.formulas import (
    NONNEGATIVE,
    ONE,
    PI,
    POSITIVE,
    ZERO,
    Formula,
    Variable,
    atom,
    cases,
    number,
    total,
)
from symgibbs.numerics.continuous.functions import HALF, absolute, exp, sqrt
from symgibbs.numerics.continuous.roots import solve

MAX_SWITCHES = 4


@dataclass(frozen=True)
class Spike:
    """Dirac's δ, for integrals over variables of this rank or later. With none of them in it, it is zero."""

    rank: float

    def __call__(self, g: Formula) -> Formula:
        if not g.terms:
            raise Unsupported("this image measure has no density")
        if not any(variable.is_diffuse and variable.rank >= self.rank for variable in g.free):
            return ZERO
        return atom("spike", self, g, is_settled=False, positivity=NONNEGATIVE)


def through_spikes(body: Formula, x: Variable, lower: Formula, upper: Formula) -> tuple[Formula, Formula]:
    """The integral of the terms h·δ(g), which is Σ h/|g′| over the zeros of g; and the other terms."""
    done = []
    while x.is_diffuse and not body.is_settled:
        spike = next((a for a in inner_atoms(body, x) if a.kind == "spike"), None)
        if spike is None:
            break
        (g,), others = spike.args, replace(body, x, spike, ZERO)
        roots = solve(g, x) if g.free <= body.free else None
        if roots is None:
            raise Unsupported(
                "the density of an image measure is found only when the map can be inverted in closed form; "
                "give the density with WithDensity"
            )
        weight = (replace(body, x, spike, ONE) - others) / absolute(derivative(g, x))
        for point, guards in roots:
            value = substitute(weight, x, point)
            for guard in (point - lower, upper - point, *reversed(guards)):
                value = cases(guard, value, ZERO)
            done.append(value)
        body = others
    return total(done), body


def gaussian_terms(body: Formula, x: Variable) -> tuple[Formula, Formula]:
    """The integral over the line of the terms xⁿ·exp(ax² + bx + c), and the other terms."""
    if body.is_special or not any(_quadratic(a.args[0], x) for a in inner_atoms(body, x) if a.kind == "exp"):
        return ZERO, body
    polynomials: dict[Formula, list[tuple[Formula, int]]] = {}
    others = []
    for part in expand(body, x).summands():
        if (found := _power_and_exponent(part, x)) and _quadratic(found[2], x):
            polynomials.setdefault(found[2], []).append(found[:2])
        else:
            others.append(part)
    if not polynomials or (others and body.free == {x}):
        return ZERO, body
    return total(_moments(_quadratic(exponent, x), terms) for exponent, terms in polynomials.items()), total(others)


def _quadratic(exponent: Formula, x: Variable) -> list[Formula]:
    """The coefficients of a concave quadratic; none for anything else."""
    if ("quadratic", x) not in exponent.memo:
        found = coefficients(exponent, x) or []
        exponent.memo["quadratic", x] = found if len(found) == 3 and (-found[2]).positivity == POSITIVE else []
    return exponent.memo["quadratic", x]


def _moments(quadratic: list[Formula], terms: list[tuple[Formula, int]]) -> Formula:
    c, b, a = quadratic
    variance = -HALF / a
    mean = b * variance
    moments = [ONE, mean]
    for n in range(2, max(degree for _, degree in terms) + 1):
        moments.append(mean * moments[-1] + variance.scaled(n - 1) * moments[-2])
    mass = sqrt(PI.scaled(2) * variance) * exp(c + b * mean * HALF)
    return mass * total(weight * moments[degree] for weight, degree in terms)


def elementary_integral(body: Formula, x: Variable, lower: Formula, upper: Formula) -> Formula | None:
    """The integral of terms xⁿ·exp(ax + b), with switches that are linear in x, if it is surely finite."""
    if body.is_special:
        return body
    switches = [] if body.is_settled else [a for a in inner_atoms(body, x) if a.kind == "cases" and x in a.args[0].free]
    if not switches:
        parts = [_elementary_term(part, x, lower, upper) for part in expand(body, x).summands()]
        return None if any(part is None for part in parts) else total(filter(None, parts))
    line = coefficients(switches[0].args[0], x) or []
    if len(line) != 2 or line[1].free or len({switch.args[0] for switch in switches}) > MAX_SWITCHES:
        return None
    root = -line[0] / line[1]
    left, right = (choose(body, x, switches[0], line[1].sign() == side) for side in (-1, 1))
    values: list[Formula] = []
    for part in ((left, lower, upper), (right, lower, upper), (left, lower, root), (right, root, upper)):
        is_unreachable = (not values and upper.is_special) or (len(values) == 1 and lower.is_special)
        if (value := ZERO if is_unreachable else elementary_integral(part[0], x, *part[1:])) is None:
            return None
        values.append(value)
    return cases(upper - root, cases(root - lower, values[2] + values[3], values[1]), values[0])


def _elementary_term(part: Formula, x: Variable, lower: Formula, upper: Formula) -> Formula | None:
    if (found := _power_and_exponent(part, x)) is None:
        return None
    (outside, degree, exponent), line = found, coefficients(found[2], x)
    if line is None or len(line) > 2:
        return None
    if len(line) == 1:
        is_bounded = not (lower.is_special or upper.is_special)
        return (
            outside * (upper ** (degree + 1) - lower ** (degree + 1)).scaled(fmpq(1, degree + 1))
            if is_bounded
            else None
        )
    rate = line[1]
    grows = (rate.positivity == POSITIVE) - ((-rate).positivity == POSITIVE)
    if not grows or (upper if grows > 0 else lower).is_special:
        return None
    terms = (x.formula ** (degree - j) * (-rate) ** -j * number(perm(degree, j)) for j in range(degree + 1))
    antiderivative = total(terms) * exp(exponent) / rate
    at_lower, at_upper = (ZERO if end.is_special else substitute(antiderivative, x, end) for end in (lower, upper))
    return outside * (at_upper - at_lower)


def _power_and_exponent(part: Formula, x: Variable) -> tuple[Formula, int, Formula] | None:
    """c, n and A, if the term is c·xⁿ·exp(A) with n ≥ 0."""
    outside, inside = separate(part, x)
    factors = dict(next(iter(inside.terms)))
    degree = factors.pop(x, 0)
    if len(inside.terms) > 1 or degree < 0 or any(factor.kind != "exp" for factor in factors):
        return None
    return outside, degree, total(factor.args[0] for factor in factors)
