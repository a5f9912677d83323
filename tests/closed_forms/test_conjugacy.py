"""Gibbs measures, posteriors, channels and samples, against the formulas of the textbooks."""

import pytest
from sympy import Abs, Rational, Sum, Symbol, cancel, exp, log, sqrt, symbols

from symgibbs import *

x, y, t, m, theta = symbols("x y t m theta", real=True)
a, b, s, s0, p, lam = symbols("a b s s0 p lambda", positive=True)
n, k = symbols("n k", positive=True, integer=True)
i = Symbol("i")
z = (Space("Z") ** n).point("z")
total = Sum(z[i], (i, 1, n))
half = Rational(1, 2)
AT = {a: Rational(3, 2), b: Rational(2, 7), s: 3, s0: Rational(5, 4), p: Rational(1, 3), lam: 2, n: 7, m: -1}


def agree(found, expected):
    return cancel(found - expected) == 0 or float(found.subs(AT)) == pytest.approx(float(expected.subs(AT)), rel=1e-12)


@pytest.mark.parametrize(
    ("measure", "law"),
    [
        (Gibbs((y - m) ** 2, (y, Lebesgue()), lam), Normal(m, 1 / sqrt(2 * lam))),
        (Gibbs(y, (y, Normal(m, s)), t), Normal(m - t * s**2, s)),
        (Gibbs(Abs(y - m), (y, Lebesgue()), lam), Laplace(m, 1 / lam)),
        (Gibbs(y, (y, Gamma(a, b)), t), Gamma(a, b / (1 + b * t))),
        (Gibbs(log(y), (y, Beta(a, b)), t), Beta(a - t, b)),
        (Gibbs(y, (y, Poisson(a)), t), Poisson(a * exp(-t))),
        (Gibbs(y, (y, Geometric(p)), lam), Geometric(1 - (1 - p) * exp(-lam))),
        (Gibbs(y, (y, Binomial(n, p)), lam), Binomial(n, p / (p + (1 - p) * exp(lam)))),
        (Posterior(Poisson(x), (x, Gamma(a, b)), k), Gamma(a + k, b / (b + 1))),
        (Posterior(Binomial(n, x), (x, Beta(a, b)), k), Beta(a + k, b + n - k)),
        (Posterior(Normal(x, s), (x, Normal(0, s0)), y), Normal(y / (1 + s**2 / s0**2), s * s0 / sqrt(s**2 + s0**2))),
        (Posterior(IID(Bernoulli(x), n), (x, Beta(a, b)), z), Beta(a + total, b + n - total)),
        (Posterior(IID(Normal(x, 1), 4), (x, Normal(0, 1)), (1, 2, 3, 4)), Normal(2, 1 / sqrt(5))),
        (Mixture(Normal(a * x + b, s), (x, Normal(m, s0))), Normal(a * m + b, sqrt(a**2 * s0**2 + s**2))),
        (Pushforward(1 - 2 * x, (x, Uniform(0, 1))), Uniform(-1, 1)),
        (Pushforward(total / n, (z, IID(Exponential(a), n))), Gamma(n, 1 / (a * n))),
        (MeanMarginal(IID(Normal(m, s), n)), Normal(m, s)),
    ],
    ids=str,
)
def test_named_law_is_recognised(measure, law):
    found = measure.doit()
    assert type(found) is type(law)
    assert all(map(agree, found.args, law.args))


def test_finite_measures_become_tables():
    assert Gibbs(y, (y, Finite([1, 2])), log(2)).doit() == Finite([half, half])
    assert Mixture(Channel([[1 - p, p], [0, 1]])(x), (x, Finite([half, half]))).doit().masses[1] == (p + 1) / 2


def test_a_measure_with_the_moments_of_a_law_is_not_that_law():
    mixture = Normal(-1, 1) / 2 + Normal(1, 1) / 2
    assert mixture.doit() == mixture


@pytest.mark.parametrize(
    ("quantity", "formula"),
    [
        (MutualInformation(Normal(a * x, s), (x, Normal(m, s0))), log(1 + (a * s0 / s) ** 2) / 2),
        (LautumInformation(Normal(x, s), (x, Normal(m, s0))), (s0 / s) ** 2 - log(1 + (s0 / s) ** 2) / 2),
        (MutualInformation(IID(Normal(x, s), n), (x, Normal(m, s0))), log(1 + n * (s0 / s) ** 2) / 2),
        (KL(IID(Laplace(0, 1), n), IID(Laplace(1, 1), n)), n * exp(-1)),
        (
            KL(ProductMeasure(Normal(m, 1), Poisson(a)), ProductMeasure(Normal(0, 1), Poisson(1))),
            m**2 / 2 + a * log(a) - a + 1,
        ),
        (KL(Dirac(0) / 2 + Normal(m, 1) / 2, Dirac(0) / 2 + Normal(0, 1) / 2), m**2 / 4),
        (ChiSquared(Normal(-m, 1) / 2 + Normal(m, 1) / 2, Normal(0, 1)), (exp(m**2) + exp(-(m**2))) / 2 - 1),
        (Variance(y, (y, Mixture(Poisson(x), (x, Gamma(a, b))))), a * b * (1 + b)),
        (Variance(total, (z, IID(Gamma(a, b), n))), n * a * b**2),
        (Covariance(z[1], total, (z, IID(Normal(m, s), n))), s**2),
        (LogPartition(Sum(z[i] ** 2, (i, 1, n)), (z, IID(Normal(0, s), n)), -lam), -n * log(1 + 2 * lam * s**2) / 2),
    ],
    ids=str,
)
def test_channels_products_and_samples(quantity, formula):
    found = quantity.doit()
    assert not found.has(Normal, Gamma, Laplace)
    assert agree(found, formula)


def mean_estimation():
    risk = Sum((theta - z[i]) ** 2, (i, 1, n)) / n
    return risk, Gibbs(risk, (theta, Normal(0, s0)), 1 / lam), (z, IID(Normal(m, s), n))


def test_gibbs_algorithm_for_the_mean():
    risk, algorithm, data = mean_estimation()
    rho = 4 * s**2 * s0**2 / (n * lam * (lam + 2 * s0**2))
    assert cancel(GeneralizationError(risk, (theta, algorithm), data).doit() - lam * rho) == 0
    assert agree(MutualInformation(algorithm, data).doit(), log(1 + rho) / 2)
    assert agree(LautumInformation(algorithm, data).doit(), rho - log(1 + rho) / 2)


def test_gibbs_algorithm_and_one_sample():
    _, algorithm, data = mean_estimation()
    one_sample = Marginal(Posterior(algorithm, data, theta), 1)
    lautum = LautumInformation(one_sample, (theta, Mixture(algorithm, data)))
    rho = Rational(96, 130) / (10 + 9 * Rational(96, 130))
    found = lautum.subs({n: 10, m: 1, s: sqrt(2), s0: sqrt(3), lam: half}).doit()
    assert float(found) == pytest.approx(float(rho - log(1 + rho) / 2), rel=1e-12)
