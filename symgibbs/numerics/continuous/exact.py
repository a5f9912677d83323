"""The two integrals that are done exactly: against a point mass, and of a polynomial times a Gaussian."""

from dataclasses import dataclass

from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.continuous.calculus import (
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
    total,
)
from symgibbs.numerics.continuous.functions import HALF, absolute, exp, sqrt
from symgibbs.numerics.continuous.roots import solve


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
        outside, inside = separate(part, x)
        factors = dict(next(iter(inside.terms))) if len(inside.terms) == 1 else {}
        degree = factors.pop(x, 0)
        if (
            len(factors) == 1
            and degree >= 0
            and (bell := next(iter(factors))).kind == "exp"
            and _quadratic(bell.args[0], x)
        ):
            polynomials.setdefault(bell.args[0], []).append((outside, degree))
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
