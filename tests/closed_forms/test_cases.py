"""Conditions, infinities, and what must be left unevaluated."""

import pickle

import pytest
from sympy import Abs, Derivative, Function, Lambda, Piecewise, Rational, Subs, Symbol, exp, log, nan, oo, sqrt, symbols

from symgibbs import *
from symgibbs.numerics.closed_forms import conditional_closed_form

x, y, t, m = symbols("x y t m", real=True)
a, b, s, p, q, alpha = symbols("a b s p q alpha", positive=True)
half = Rational(1, 2)
standard = Normal(0, 1)


@pytest.mark.parametrize(
    "infinite",
    [
        KL(standard, Exponential(a)),
        KL(Cauchy(0, 1), Normal(m, s)),
        KL(Poisson(a), Geometric(half)),
        KL(Bernoulli(half), standard),
        KL(Finite([half, half]), Finite([1, 0])),
        KL(IID(Uniform(0, 2), 9), IID(Uniform(0, 1), 9)),
        KL(Joint(Dirac(x), (x, standard)), ProductMeasure(standard, standard)),
        MutualInformation(Dirac(x), (x, standard)),
        ChiSquared(Normal(0, sqrt(2)), standard),
        FDivergence(Lambda(t, -log(t)), Uniform(0, 1), Uniform(0, 2)),
        LogPartition(y**4, (y, standard), a),
        Expect(y**2, (y, Cauchy(m, s))),
        Expect(1 / y**2, (y, standard)),
    ],
    ids=str,
)
def test_infinite(infinite):
    assert infinite.doit() == oo


@pytest.mark.parametrize(
    "node",
    [
        Expect(y, (y, Cauchy(0, 1))),
        Expect(1 / y, (y, standard)),
        Variance(y, (y, Cauchy(0, 1))),
        Expect(y, (y, Mixture(Normal(0, 1 / sqrt(x)), (x, Gamma(half, 2))))),  # Cauchy's law, with conditional mean 0
        Gibbs(y**2, (y, Lebesgue()), -1),
        KL(standard, Gibbs(y, (y, Lebesgue()), 1)),
        FDivergence(Lambda(t, t**2 - 1), Uniform(0, 2), Uniform(0, 1)),
        Expect((exp(-y) - exp(-2 * y)) / y, (y, Lebesgue(0, oo))),  # finite, though each term diverges
        KL(Pushforward((x, x), (x, standard)), ProductMeasure(standard, standard)),
        KL(Poisson(a), Counting()),
        KL(ProbabilityMeasure("P", Space("Y")), standard),
    ],
    ids=str,
)
def test_undefined_or_out_of_reach_is_left_alone(node):
    assert node.doit() == node
    assert conditional_closed_form(node) is None


def test_parts_are_evaluated():
    h = Function("h")
    assert Expect(h(y), (y, Gibbs(y**2, (y, Lebesgue()), half))).doit() == Expect(h(y), (y, standard))
    P = ProbabilityMeasure("P", Space("Y"))
    assert Expect(KL(Normal(x, 1), standard), (x, P)).doit() == Expect(x**2 / 2, (x, P))


def test_range_of_a_log_partition_function():
    K = LogPartition(y, (y, Gamma(a, b)), t)
    assert [K.doit().subs({a: 3, b: 2, t: at}) for at in (Rational(1, 4), half, 1)] == [3 * log(2), oo, oo]
    assert conditional_closed_form(K) == (-a * log(1 - b * t), (b * t < 1,))
    assert pickle.loads(pickle.dumps(K.doit())) == K.doit()


def test_derivatives_are_cumulants_only_inside_the_range():
    K = LogPartition(y, (y, Gamma(a, b)), t)
    assert Derivative(K, t, 2).doit().subs(t, 0) == a * b**2
    assert Derivative(K, t).doit().subs({b: 1, t: 2}) is nan
    assert conditional_closed_form(Subs(Derivative(K, t, 3), t, 0)) == (2 * a * b**3, ())


def test_a_value_on_a_boundary_gives_no_slope():
    K = LogPartition(y, (y, Uniform(0, 1)), t)
    assert K.doit().subs(t, 0).doit() == 0
    assert Derivative(K, t).doit().subs(t, 0).doit() != 0  # the slope is 1/2
    assert conditional_closed_form(Subs(Derivative(K, t), t, 0)) is None


def test_a_piece_left_unevaluated_is_not_expanded_again():
    divergence = KL(Bernoulli(p), Bernoulli(half))
    assert divergence.doit().doit() == divergence.doit()
    assert Derivative(divergence, p, 2).doit().subs(p, half) == 4


def test_a_mean_exists_only_where_the_gibbs_measure_does():
    assert Expect(y, (y, Gibbs(y, (y, Exponential(a)), t))).doit() == Piecewise((1 / (a + t), a + t > 0))


def test_scale_mixture_has_a_mean_only_with_light_tails():
    mean = Expect(y, (y, Mixture(Normal(0, 1 / sqrt(x)), (x, Gamma(a, 1))))).doit()
    assert [mean.subs(a, shape) for shape in (half, Rational(3, 4), 2)] == [nan, 0, 0]


def test_conditions_include_what_the_laws_require():
    u, v = symbols("u v")
    value, conditions = conditional_closed_form(KL(Exponential(u), Exponential(v)))
    assert (value, set(conditions)) == (log(u / v) - 1 + v / u, {u > 0, v > 0})


def test_renyi_is_infinite_past_its_range():
    value = Renyi(alpha, Normal(0, s), standard).doit()
    assert value.subs({alpha: 2, s: 2}) == oo
    assert (value.subs({alpha: 2, s: half}) - log(16 / Rational(7)) / 2).equals(0)


GRID = [0, Rational(1, 3), 1]


@pytest.mark.parametrize("divergence", [KL, ChiSquared, SquaredHellinger, TotalVariation])
def test_zero_masses_agree_with_direct_sums(divergence):
    u, v = symbols("u v")
    terms = {
        KL: lambda p, q: 0 if p == 0 else oo if q == 0 else p * log(p / q),
        ChiSquared: lambda p, q: 0 if p == q else oo if q == 0 else (p - q) ** 2 / q,
        SquaredHellinger: lambda p, q: (sqrt(p) - sqrt(q)) ** 2,
        TotalVariation: lambda p, q: Abs(p - q) / 2,
    }[divergence]
    formula = divergence(Bernoulli(u), Bernoulli(v)).doit()
    for first in map(Rational, GRID):
        for second in map(Rational, GRID):
            direct = terms(first, second) + terms(1 - first, 1 - second)
            assert float(formula.subs({u: first, v: second}).doit()) == pytest.approx(float(direct))


def test_a_formula_that_holds_on_the_boundary_has_no_condition():
    n = Symbol("n", positive=True, integer=True)
    assert Variance(y, (y, Binomial(n, p))).doit() == n * p * (1 - p)


def test_large_parameters_stay_small():
    value = KL(Gamma(10**9, 1), Gamma(10**9 + 500, 1)).doit()
    assert float(value.evalf(30)) == pytest.approx(500**2 / 2e9, rel=1e-5)
    assert KL(Normal(800.0, 1), standard).doit() == 320000


def test_a_derivative_in_the_integrand_does_not_hide_an_undefined_mean():
    scale, point = symbols("s y", real=True)
    heavy = Mixture(Normal(0, 1 / scale), (scale, Uniform(0, 1)))  # symmetric, with no mean
    assert conditional_closed_form(Expect(point * RN(heavy, heavy, point), (point, heavy))) is None
