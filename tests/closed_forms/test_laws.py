import pickle

import pytest
from mpmath import fp
from sympy import I, Interval, Rational, Symbol, lambdify, oo, stats, symbols

from symgibbs import *

y = Symbol("y", real=True)
a, b = symbols("a b")
third = Rational(1, 3)
PARAMETERS = {
    "Normal": (1, 2),
    "Exponential": (2,),
    "Gamma": (3, 2),
    "Beta": (Rational(3, 2), Rational(5, 2)),
    "Laplace": (1, 2),
    "Uniform": (-1, 3),
    "Bernoulli": (third,),
    "Binomial": (5, third),
    "Poisson": (2,),
    "Geometric": (third,),
}
MEANS = [1, Rational(1, 2), 6, Rational(3, 8), 1, 1, third, 5 * third, 2, 3]


@pytest.mark.parametrize(("name", "mean"), list(zip(PARAMETERS, MEANS, strict=True)))
def test_parameters_are_those_of_sympy_stats(name, mean):
    law = globals()[name](*PARAMETERS[name])
    assert Law(getattr(stats, name)("X", *PARAMETERS[name])) == law
    assert Expect(1, (y, law.definition)).doit() == 1
    assert Expect(y, (y, law.definition)).doit() == mean
    assert pickle.loads(pickle.dumps(law)) == law == law.func(*law.args)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Normal(0, -1), "standard deviation must be positive"),
        (lambda: Normal(oo, 1), "mean must be a finite real number"),
        (lambda: Cauchy(I, 1), "finite real number"),
        (lambda: Normal(0), "Normal.mean, std"),
        (lambda: Normal("0", 1), "not an expression"),
        (lambda: Uniform(2, 1), "lower end first"),
        (lambda: Bernoulli(1.5), "between 0 and 1"),
        (lambda: Binomial(2.5, third), "one of 0, 1, 2"),
        (lambda: Geometric(0), "positive"),
        (lambda: Gamma(a, b).subs(a, 0), "shape and the scale"),
        (lambda: Law(stats.Weibull("X", a, b)).subs(a, -1), "outside the range"),
        (lambda: Law(y), "random variable of sympy.stats"),
        (lambda: Law(stats.MultivariateNormal("X", [0, 0], [[1, 0], [0, 1]])), "Joint"),
    ],
)
def test_bad_parameters(build, message):
    with pytest.raises(InvalidInput, match=message):
        build()


def test_requirements_of_symbolic_parameters():
    assert Gamma(a, b).requirements == Law(stats.Weibull("X", a, b)).requirements == (a > 0, b > 0)
    assert Law(stats.Arcsin("X", a, b)).requirements == (a < b,)


@pytest.mark.parametrize(
    "variable",
    [stats.Kumaraswamy("X", 2, 3), stats.Frechet("X", 2, 3, 1), stats.Davis("X", 2, 3, 1), stats.QuadraticU("X", 0, 2)],
    ids=lambda variable: type(variable.pspace.distribution).__name__,
)
def test_mass_is_one_on_the_true_support(variable):
    definition = Law(variable).definition
    point, reference = definition.over
    ends = [float(reference.lower) + 0.01, float(reference.lower) + 1, float(reference.upper)]
    assert fp.quad(lambdify(point, definition.density, "mpmath"), ends) == pytest.approx(1, abs=0.02)


def test_expressions_and_compound_laws():
    X = stats.Normal("X", 1, 3)
    assert Law(X + 2 * stats.Normal("Y", 0, 2)).doit() == Normal(1, 5)
    assert Law(stats.Normal("Y", X, 4)).doit() == Normal(1, 5)
    assert Law(stats.Die("D", 2) - stats.Die("E", 2)).doit().masses == {k: Rational(2 - abs(k), 4) for k in (-1, 0, 1)}


def test_a_handmade_density_is_not_taken_to_have_mass_one():
    assert Expect(1, (y, Law(stats.ContinuousRV(y, y, Interval(0, 1))))).doit() == Rational(1, 2)


def test_a_law_with_a_point_in_it_is_a_kernel():
    x = Space("X").point("x")
    assert Normal(x, 1).free_symbols == {x}
    assert Normal(x, 1).subs(x, 2) == Normal(2, 1)
