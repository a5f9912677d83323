"""Integrals and sums on which plain quadrature is silently wrong. Each is compared with its known value."""

import mpmath as mp
import pytest
import sympy
from sympy import Abs, Derivative, E, EulerGamma, Lambda, Max, Piecewise, Subs, cos, erf, exp, log, oo, pi, sin, sqrt
from sympy import Rational as R
from sympy.stats import LogNormal, StudentT, Zeta

from symgibbs import *

x, y, t = sympy.symbols("x y t", real=True)
BIG, SMALL, HALF = 10**6, R(1, 10**6), R(1, 2)


def integral(f, a=-oo, b=oo):
    return Expect(f, (y, Lebesgue(a, b)))


def series(f):
    return Expect(f, (y, Counting()))


def mean(f, law):
    return Expect(f, (y, law))


def image(g, law):
    return Pushforward(g, (y, law))


def assert_digits(term, expected, digits=40, **options):
    result = value_of(term, digits, **options)
    with mp.workdps(digits + 30):
        known = mp.mpf(sympy.N(expected, digits + 30)._mpf_) if expected else 0
        assert abs(result.value - known) <= result.error + abs(known) * mp.mpf(10) ** -(digits + 20)
        assert result.error <= abs(known) * mp.mpf(10) ** -digits
    return result


BOUNDED = {
    "peak on a plateau": (integral(1 + exp(-((BIG * (y - R(3, 10))) ** 2)), 0, 1), 1 + sqrt(pi) * SMALL),
    "two far wells": (integral(exp(-Abs(y**2 - BIG**2)) * Abs(y)), 2 - exp(-(BIG**2))),
    "narrow double exponential": (integral(exp(-(y - BIG) * BIG - exp(-(y - BIG) * BIG))), SMALL),
    "far tail": (integral(y * exp(-(y**2)), 10**7), exp(-(10**14)) / 2),
    "near pole": (integral(1 / (y**2 + SMALL**2), -1, 1), 2 * BIG * sympy.atan(BIG)),
    "flat top": (integral(exp(-(y**100))), 2 * sympy.gamma(R(101, 100))),
    "almost 1/y at 0": (integral(y ** (SMALL - 1), 0, 1), BIG),
    "almost 1/y at infinity": (integral(y ** (-1 - SMALL), 1), BIG),
    "logarithmic tail": (integral(1 / (y * log(y) ** 2), 2), 1 / log(2)),
    "two singular ends": (integral(log(y) * log(1 - y), 0, 1), 2 - pi**2 / 6),
    "irrational singular ends": (integral(1 / sqrt(2 - y**2), -sqrt(2), sqrt(2)), pi),
    "singular inside": (integral(log(y**2), -1, 1), -4),
    "removable singularity": (integral(y / (exp(y) - 1), 0), pi**2 / 6),
    "zeros of a sine": (integral(Abs(sin(y)), 0, 10), 7 + cos(10)),
    "removable singularity in a logarithm": (integral(log(1 + 2 * y) / y, 0, HALF), pi**2 / 12),
    "periodic denominator": (mean(2 / (1 + cos(y) ** 2) - sin(y) ** 2 / (1 + cos(y) ** 2), Laplace(0, 1)), 1),
    "kinks without end": (integral(exp(-y) * Abs(sin(y)), 0), sympy.coth(pi / 2) / 2),
    "kink with no formula": (
        integral(Max(exp(-y), y), 0, 1),
        (3 - sympy.LambertW(1) ** 2) / 2 - sympy.LambertW(1),
    ),
    "wave in a heavy tail": (mean(cos(y), Cauchy(0, 1)), 1 / E),
    "squared wave": (integral((sin(y) / y) ** 2), pi),
    "cancelling wave": (mean(cos(12 * y), Normal(0, 1)), exp(-72)),
    "odd integrand": (mean(y**3 - sin(y), Gibbs(y**4, (y, Lebesgue()), 1)), 0),
    "variance of a far peak": (Variance(y, (y, Normal(BIG**2, SMALL))), SMALL**2),
    "log of a normal tail": (mean(log((1 + erf(y / sqrt(2))) / 2), Normal(0, 1)), -1),
    "log odds": (mean(log(1 / (1 + exp(-y))) - log(1 - 1 / (1 + exp(-y))), Normal(3, 100)), 3),
    "rare event": (mean(Piecewise((1, y > 40), (0, True)), Normal(0, 1)), sympy.erfc(40 / sqrt(2)) / 2),
    "slow series": (series((y + 1) ** (-1 - SMALL)), sympy.zeta(1 + SMALL)),
    "cancelling series": (series(1 / (y + 1) - log(1 + 1 / (y + 1))), EulerGamma),
    "alternating series": (series((-1) ** y / (y + 1) ** 2), pi**2 / 12),
    "wide Poisson law": (mean(y**2, Poisson(10**12)), 10**24 + 10**12),
    "kink in a sum": (mean(Abs(y - 10), Poisson(10)), 2 * 10**11 * exp(-10) / sympy.factorial(10)),
    "long binomial": (KL(Binomial(10**4, HALF), Binomial(10**4, R(1, 4))), 5000 * log(R(4, 3))),
    "atom and density": (KL(Dirac(0) / 2 + Normal(0, 1) / 2, Dirac(0) / 4 + 3 * Normal(0, 1) / 4), log(R(4, 3)) / 2),
    "singular pair": (JensenShannon(Exponential(1), Poisson(1)), log(2)),
    "overlapping supports": (Renyi(HALF, Uniform(0, 2), Uniform(1, 3)), 2 * log(2)),
    "image with two branches": (KL(image(y**2, Normal(0, 1)), Gamma(HALF, 4)), log(2) / 2 - R(1, 4)),
    "image with an atom": (
        KL(image(Max(y, 0), Normal(0, 1)), image(Max(y, 0), Normal(0, 2))),
        log(2) / 2 - R(3, 16),
    ),
    "density at a point": (RN(Normal(0, 1), Normal(1, 1), 2), exp(-R(3, 2))),
    "posterior": (mean(y, Posterior(Poisson(x), (x, Gamma(2, 1)), 3)), R(5, 2)),
    "binary channel": (MutualInformation(Bernoulli(x), (x, Uniform(0, 1))), log(2) - HALF),
    "product": (KL(IID(Laplace(0, 1), 3), IID(Laplace(1, 1), 3)), 3 / E),
    "clipped optimiser": (mean(y, FGibbs(Lambda(t, (t - 1) ** 2), y, (y, Uniform(0, 1)), 16)), R(1, 6)),
    "normaliser": (FNormaliser(Lambda(t, -log(t)), y, (y, Uniform(0, 1)), 1), 1 / (E - 1)),
    "lognormal": (mean(y, Law(LogNormal("X", 0, 3))), exp(R(9, 2))),
    "zeta law": (mean(y, Law(Zeta("X", 4))), sympy.zeta(3) / sympy.zeta(4)),
}


@pytest.mark.parametrize("name", BOUNDED)
def test_quadrature_gives_a_proved_bound(name):
    assert assert_digits(*BOUNDED[name], closed_forms=False).rigorous


ESTIMATED = {
    "kink on the diagonal": (Expect(Abs(x - y), (y, Uniform(0, 1)), (x, Uniform(0, 1))), R(1, 3)),
    "singular corner": (Expect(1 / (1 - x * y), (y, Lebesgue(0, 1)), (x, Lebesgue(0, 1))), pi**2 / 6),
    "far and narrow": (Expect(cos(x - y), (y, Normal(x, SMALL)), (x, Normal(BIG, SMALL))), exp(-(SMALL**2) / 2)),
    "sum of integrals": (Expect(y**2, (y, Laplace(x, 1)), (x, Poisson(2))), 8),
    "integral of sums": (Expect(y**2, (y, Poisson(x)), (x, Gamma(2, 1))), 8),
    "peak hidden in the inner integral": (
        Expect(1 + exp(-((1000 * (y - R(3, 10))) ** 2)), (y, Uniform(x, x + R(1, 1000))), (x, Uniform(0, 1))),
        1 + sqrt(pi) / 1000,
    ),
    "modes hidden in the inner integral": (
        Expect(exp(-((y - 100) ** 2)) + exp(-((y + 3000) ** 2)), (y, Uniform(x, x + 1)), (x, Lebesgue())),
        2 * sqrt(pi),
    ),
    "cumulant": (Subs(Derivative(LogPartition(y, (y, Gamma(2, 1)), t), t, 2), t, HALF), 8),
    "moving end": (Subs(Derivative(mean(y**2, Uniform(0, t)), t), t, 3), 2),
    "moving kink": (Subs(Derivative(KL(Laplace(t, 1), Laplace(0, 1)), t, 2), t, 1), 1 / E),
    "special function": (integral(y * sympy.besselj(0, y), 0, 1), sympy.besselj(1, 1)),
}


@pytest.mark.parametrize("name", ESTIMATED)
def test_an_estimate_is_right_and_says_that_it_is_one(name):
    assert not assert_digits(*ESTIMATED[name], digits=8, closed_forms=False).rigorous


EXACT_INSIDE = {
    "Gaussian channel": (MutualInformation(Normal(x, 1), (x, Normal(0, 2))), log(5) / 2),
    "exponential channel": (MutualInformation(Exponential(x), (x, Exponential(1))), 1 - EulerGamma),
    "marginal": (KL(Marginal(Joint(Normal(x, 1), (x, Normal(0, 1))), 2), Normal(0, 1)), (1 - log(2)) / 2),
    "maximum": (Expect(Max(x, y), (y, Exponential(1)), (x, Exponential(2))), R(7, 6)),
    "closed form of the whole": (Expect(log(y), (y, Gamma(2, x)), (x, Exponential(1))), 1 - 2 * EulerGamma),
}


@pytest.mark.parametrize("name", EXACT_INSIDE)
def test_an_exact_inner_integral_keeps_the_bound(name):
    assert assert_digits(*EXACT_INSIDE[name]).rigorous


def test_a_channel_with_no_closed_form_is_three_integrals_deep():
    channel = (Normal(x, 1), (x, Uniform(-1, 1)))
    assert_digits(MutualInformation(*channel) + LautumInformation(*channel), R(1, 3), digits=10)


@pytest.mark.parametrize("name", ["two singular ends", "atom and density", "kink in a sum"])
def test_three_hundred_digits(name):
    assert_digits(*BOUNDED[name], digits=300, closed_forms=False)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (KL(Cauchy(0, 1), Normal(0, 1)), oo),
        (KL(Uniform(0, 1 + SMALL**9), Uniform(0, 1)), oo),
        (KL(Poisson(3), Geometric(HALF)), oo),
        (KL(Dirac(0) / 2 + Normal(0, 1) / 2, Normal(0, 1)), oo),
        (KL(Lebesgue(), 2 * Lebesgue()), -oo),
        (ChiSquared(Normal(0, sqrt(2)), Normal(0, 1)), oo),
        (MutualInformation(Dirac(x), (x, Normal(0, 1))), oo),
        (integral(exp(-(y**2) + SMALL**3 * y**4)), oo),
        (integral(1 / (y * log(y)), 2), oo),
        (integral(sympy.tan(y), 0, pi / 2), oo),
        (series(1 / (y + 1)), oo),
        (mean(log(y), Poisson(100)), -oo),
        (mean(y**2, Law(StudentT("X", 2))), oo),
        (Expect(exp(x * y**2 / 10**4), (y, Normal(0, 1)), (x, Normal(0, 1))), oo),
    ],
    ids=str,
)
def test_infinite_values(term, expected):
    assert value_of(term, 15, closed_forms=False).value == expected


@pytest.mark.parametrize(
    ("term", "error", "words"),
    [
        (mean(y, Cauchy(0, 1)), Undefined, "oo - oo"),
        (mean(1 / y, Normal(10, 1)), Undefined, "oo - oo"),
        (integral(1 / sin(y), 1, 4), Undefined, "oo - oo"),
        (series((-1) ** y / (y + 1)), Undefined, "oo - oo"),
        (Expect(x * y, ((x, y), ProductMeasure(Cauchy(0, 1), Normal(0, 1)))), Undefined, "oo - oo"),
        (mean(sin(y) / y, Poisson(1)), Undefined, "division by zero"),
        (integral(sqrt(y), -1, 1), Undefined, "negative"),
        (integral(1, 0) / integral(2, 0), Undefined, "oo / oo"),
        (RN(Normal(0, 1), Marginal(ProductMeasure(Normal(0, 1), Lebesgue()), 1), 0), Undefined, "σ-finite"),
        (RN(Normal(0, 1), Exponential(1), 2), Undefined, "does not exist"),
        (Subs(Derivative(mean(Abs(t) * y, Uniform(0, 1)), t), t, 0), Undefined, "kink"),
        (mean(1, Gibbs(y, (y, Lebesgue()), 1)), Divergent, "partition function"),
        (KL(Normal(0, 1), Gibbs(-y, (y, Exponential(1)), 1) + Normal(0, 1)), Divergent, "partition function"),
        (integral(sin(y) / y, 0), PrecisionNotReached, "oscillates"),
        (Expect(sin(x * y * t), *((v, Uniform(0, 1)) for v in (x, y, t))), PrecisionNotReached, "nested"),
        (mean(y, WithDensity(1 + 2 * cos(y), (y, Lebesgue(0, 6)))), InvalidInput, "negative"),
        (mean(sympy.floor(y), Normal(0, 1)), InvalidInput, "floor"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_what_has_no_value_says_why(term, error, words):
    with pytest.raises(error, match=words):
        value_of(term, 15, closed_forms=False)
