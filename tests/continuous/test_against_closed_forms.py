"""Quadrature against textbook formulas, at locations up to 10⁶ and scales from 10⁻⁶ to 10⁶."""

from random import Random

import mpmath as mp
import pytest
from sympy import Abs, Rational, Symbol, log

from symgibbs import *

y = Symbol("y", real=True)
DIGITS = 50


def scale(rng):
    return Rational(rng.randint(100, 999), 100) * Rational(10) ** rng.randint(-6, 5)


def location(rng):
    return rng.choice([-1, 1]) * scale(rng)


def chance(rng):
    return 1 / (1 + scale(rng))


def kl_of(law):
    return lambda *values: KL(law(*values[: len(values) // 2]), law(*values[len(values) // 2 :]))


def kl_gamma(a, s, b, t):
    return (a - b) * mp.digamma(a) - mp.loggamma(a) + mp.loggamma(b) + b * mp.log(t / s) + a * (s / t - 1)


def kl_beta(a, b, c, d):
    logarithms = mp.log(mp.beta(c, d) / mp.beta(a, b))
    return logarithms + (a - c) * mp.digamma(a) + (b - d) * mp.digamma(b) + (c + d - a - b) * mp.digamma(a + b)


PAIR = (location, scale, location, scale)
FAMILIES = {
    "normal": (PAIR, kl_of(Normal), lambda m, s, n, t: mp.log(t / s) + (s**2 + (m - n) ** 2) / (2 * t**2) - 0.5),
    "cauchy": (PAIR, kl_of(Cauchy), lambda m, s, n, t: mp.log(((s + t) ** 2 + (m - n) ** 2) / (4 * s * t))),
    "laplace": (
        PAIR,
        kl_of(Laplace),
        lambda m, s, n, t: mp.log(t / s) + (abs(m - n) + s * mp.exp(-abs(m - n) / s)) / t - 1,
    ),
    "gamma": ((scale,) * 4, kl_of(Gamma), kl_gamma),
    "beta": ((scale,) * 4, kl_of(Beta), kl_beta),
    "poisson": ((scale,) * 2, kl_of(Poisson), lambda a, b: a * mp.log(a / b) + b - a),
    "geometric": (
        (chance,) * 2,
        kl_of(Geometric),
        lambda p, q: mp.log(p / q) + (1 / p - 1) * mp.log((1 - p) / (1 - q)),
    ),
    "hellinger": (
        PAIR,
        lambda m, s, n, t: SquaredHellinger(Normal(m, s), Normal(n, t)),
        lambda m, s, n, t: 2 - 2 * mp.sqrt(2 * s * t / (s**2 + t**2)) * mp.exp(-((m - n) ** 2) / (4 * (s**2 + t**2))),
    ),
    "total variation": (
        (location, location, scale),
        lambda m, n, s: TotalVariation(Normal(m, s), Normal(n, s)),
        lambda m, n, s: mp.erf(abs(m - n) / (s * mp.sqrt(8))),
    ),
    "folded normal": (
        (location, scale),
        lambda m, s: Expect(Abs(y), (y, Normal(m, s))),
        lambda m, s: s * mp.sqrt(2 / mp.pi) * mp.exp(-(m**2) / (2 * s**2)) + m * mp.erf(m / (s * mp.sqrt(2))),
    ),
    "quartic well": (
        (location, scale),
        lambda m, s: LogPartition(((y - m) / s) ** 4, (y, Lebesgue()), -1),
        lambda m, s: mp.log(2 * s * mp.gamma(1.25)),
    ),
    "moment of a mixture": (
        PAIR,
        lambda m, s, n, t: Expect(y**2, (y, Normal(m, s) / 2 + Laplace(n, t) / 2)),
        lambda m, s, n, t: (m**2 + s**2 + n**2 + 2 * t**2) / 2,
    ),
    "logarithm of a gamma variable": (
        (scale, scale),
        lambda a, s: Expect(log(y), (y, Gamma(a, s))),
        lambda a, s: mp.digamma(a) + mp.log(s),
    ),
}


def compare(name, seed):
    draws, term, formula = FAMILIES[name]
    rng = Random(f"{name} {seed}")
    values = [draw(rng) for draw in draws]
    result = value_of(term(*values), DIGITS, closed_forms=False)
    with mp.workdps(3 * DIGITS):
        expected = formula(*(mp.mpf(value.p) / value.q for value in values))
        assert result.rigorous
        assert abs(result.value - expected) <= result.error + abs(expected) * mp.mpf(10) ** (-2 * DIGITS), values
        assert result.error <= abs(expected) * mp.mpf(10) ** -DIGITS


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", FAMILIES)
def test_the_bound_holds_and_leaves_all_digits(name, seed):
    compare(name, seed)
