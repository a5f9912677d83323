"""Closed forms against sums and quadrature of densities that are written here, apart from the package's."""

import math
from itertools import pairwise, product
from random import Random
from types import FunctionType

import pytest
from mpmath import fp
from sympy import Abs, Rational, Symbol, exp, log, oo, symbols

from symgibbs import *

y = Symbol("y", real=True)
INF = math.inf


def log_beta(a, b):
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def within(lower, upper, log_density):
    return lambda x: log_density(x) if lower < x < upper else -INF


def log_binomial(n, p):
    return within(-1, n + 1, lambda k: math.log(math.comb(int(n), k) * p**k * (1 - p) ** (n - k)))


LOG_DENSITY = {
    Normal: lambda m, s: lambda x: -(((x - m) / s) ** 2) / 2 - math.log(s * math.sqrt(2 * math.pi)),
    Laplace: lambda m, s: lambda x: -abs(x - m) / s - math.log(2 * s),
    Cauchy: lambda m, s: lambda x: -math.log(math.pi * s * (1 + ((x - m) / s) ** 2)),
    Exponential: lambda r: within(0, INF, lambda x: math.log(r) - r * x),
    Gamma: lambda a, b: within(0, INF, lambda x: (a - 1) * math.log(x) - x / b - math.lgamma(a) - a * math.log(b)),
    Beta: lambda a, b: within(0, 1, lambda x: (a - 1) * math.log(x) + (b - 1) * math.log(1 - x) - log_beta(a, b)),
    Uniform: lambda a, b: within(a, b, lambda x: -math.log(b - a)),
    Bernoulli: lambda p: log_binomial(1, p),
    Binomial: log_binomial,
    Poisson: lambda r: lambda k: k * math.log(r) - r - math.lgamma(k + 1),
    Geometric: lambda p: within(0, INF, lambda k: math.log(p) + (k - 1) * math.log(1 - p)),
}
DISCRETE = [Bernoulli, Binomial, Poisson, Geometric]
CONTINUOUS = [family for family in LOG_DENSITY if family not in DISCRETE]


def draw(family, rng):
    def between(lower, upper):
        return Rational(rng.randint(round(16 * lower), round(16 * upper)), 16)

    if family in (Normal, Laplace, Cauchy):
        return family(between(-2, 2), between(0.7, 2))
    if family is Uniform:
        return Uniform(start := between(-1, 0.5), start + between(0.25, 2))
    if family in (Gamma, Beta):
        return family(between(1.5, 4), between(1.5, 3))
    if family in (Exponential, Poisson):
        return family(between(0.5, 3))
    return family(*[rng.choice([4, 9])] * (family is Binomial), between(0.3, 0.8))


def integral(f, *laws):
    """Of f(x, log p(x), ...) against Lebesgue or counting measure."""
    logs = [LOG_DENSITY[type(law)](*map(float, law.args)) for law in laws]

    def at(x):
        return f(x, *(each(x) for each in logs))

    if type(laws[0]) in DISCRETE:
        return math.fsum(map(at, range(250)))
    cuts = sorted({-8, 0, 1, 8, *(float(parameter) for law in laws for parameter in law.args)})
    inner = sum(fp.quad(at, piece, maxdegree=4) for piece in pairwise(cuts))
    return inner + sum(
        fp.quad(lambda t, side=side: at(side * 8 / t) * 8 / t**2, [0, 0.1, 1], maxdegree=4) for side in (1, -1)
    )


def weighed(log_weight, value):
    return math.exp(log_weight) * value() if log_weight > -700 else 0.0


DIVERGENCES = {
    "KL": (KL, lambda P, Q: integral(lambda x, p, q: weighed(p, lambda: p - q), P, Q)),
    "Hellinger": (SquaredHellinger, lambda P, Q: 2 - 2 * integral(lambda x, p, q: math.exp((p + q) / 2), P, Q)),
    "Renyi": (
        lambda P, Q: Renyi(Rational(1, 3), P, Q),
        lambda P, Q: -1.5 * math.log(integral(lambda x, p, q: math.exp(p / 3 + 2 * q / 3), P, Q)),
    ),
}


def is_closed(value):
    return not value.has(*LOG_DENSITY)


@pytest.mark.parametrize(("name", "at_least"), [("KL", 24), ("Hellinger", 25), ("Renyi", 25)])
def test_divergences_within_and_across_families(name, at_least):
    rng, (divergence, numerically), compared = Random(name), DIVERGENCES[name], 0
    for first, second in [*product(CONTINUOUS, repeat=2), *product(DISCRETE, repeat=2)]:
        P, Q = draw(first, rng), draw(second, rng)
        value = divergence(P, Q).doit()
        if is_closed(value) and value != oo:
            assert float(value) == pytest.approx(numerically(P, Q), rel=1e-6), (P, Q)
            compared += 1
        elif value == oo and first is not Cauchy:
            outside = integral(lambda x, p, q: math.exp(p) * (q == -INF), P, Q)
            assert outside > (0 if name == "KL" else 0.999), (P, Q)
    assert compared >= at_least


@pytest.mark.parametrize("family", LOG_DENSITY, ids=lambda family: family.__name__)
def test_symbolic_forms_at_random_parameters(family):
    rng = Random(family.__name__)
    P, Q = draw(family, rng), draw(family, rng)
    first, second = (symbols(f"{name}:{len(P.args)}") for name in "pq")  # with no assumptions
    if family is Binomial:
        Q, second = Binomial(P.args[0], Q.args[1]), (first[0], second[1])
    law, values = family(*first), dict(zip(first + second, P.args + Q.args, strict=True))
    expected = {KL(law, family(*second)): DIVERGENCES["KL"][1](P, Q)}
    if family is not Cauchy:
        mean = integral(lambda x, p: weighed(p, lambda: x), P)
        expected[Variance(y, (y, law))] = integral(lambda x, p: weighed(p, lambda: (x - mean) ** 2), P)
        expected[Expect(y**3, (y, law))] = integral(lambda x, p: weighed(p, lambda: x**3), P)
    if family not in (Cauchy, Beta):
        expected[LogPartition(y, (y, law), Rational(1, 8))] = math.log(integral(lambda x, p: math.exp(p + x / 8), P))
    if family in CONTINUOUS:
        expected[KL(law, Lebesgue())] = integral(lambda x, p: weighed(p, lambda: p), P)
    for quantity, number in expected.items():
        value = quantity.doit().subs(values)
        assert is_closed(value), quantity
        assert float(value) == pytest.approx(number, rel=1e-6), quantity


@pytest.mark.parametrize(
    ("law", "integrand", "numerically"),
    [
        (Normal(1, 2), Abs(y - 2) * y, lambda x: abs(x - 2) * x),
        (Normal(1, 2), y * exp(-(y**2) + y), lambda x: x * math.exp(x - x * x)),
        (Gamma(3, 2), log(y) ** 2 / y, lambda x: math.log(x) ** 2 / x),
        (Exponential(2), y * exp(-(y**2)), lambda x: x * math.exp(-x * x)),
        (Beta(2, 3), log(y) * log(1 - y), lambda x: math.log(x) * math.log(1 - x)),
        (Uniform(-1, 2), y**2 * exp(-(y**2)), lambda x: x * x * math.exp(-x * x)),
        (Laplace(1, 2), Abs(y) * exp(y / 4), lambda x: abs(x) * math.exp(x / 4)),
        (Cauchy(1, 2), y**2 / (4 + (y - 1) ** 2), lambda x: x * x / (4 + (x - 1) ** 2)),
        (Poisson(2), y**2 * exp(y / 3), lambda k: k * k * math.exp(k / 3)),
        (Geometric(Rational(1, 3)), Abs(y - 3), lambda k: abs(k - 3)),
        (Binomial(70, Rational(1, 3)), y * exp(-y / 9), lambda k: k * math.exp(-k / 9)),
    ],
    ids=lambda value: "" if isinstance(value, FunctionType) else str(value),
)
def test_expectations(law, integrand, numerically):
    value = Expect(integrand, (y, law)).doit()
    assert is_closed(value)
    assert float(value) == pytest.approx(integral(lambda x, p: weighed(p, lambda: numerically(x)), law), rel=1e-7)
