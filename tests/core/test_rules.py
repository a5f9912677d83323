"""Rules of the core that few statements reach, and false statements that a careless rule would accept."""

import pytest
from sympy import Abs, Add, Derivative, E, Eq, Function, Ge, Lambda, Ne, Rational, Subs, Sum, Symbol, exp, log, sqrt
from vocabulary import *

from symgibbs.core import shannon
from symgibbs.core.certificate import Summand
from symgibbs.core.check import check
from symgibbs.core.scope import AlmostEverywhere
from symgibbs.language.generators import ConjugateSlope, FNormaliser
from symgibbs.language.references import Indices

k = Function("k", nonnegative=True)
many = Add(*(Symbol(f"s_{number}", real=True) for number in range(60)))
ratio, coins = RN(P, Q, y), Channel([[half, half], [1, 0]])
square = Lambda(tau, (tau - 1) ** 2)


TRUE = {
    "the logarithm of a magnitude": equal(log(Abs(lam)), log(lam**2) / 2),
    "a magnitude is non-zero with its argument": equal(Abs(s * u(y)) * Abs(1 / s), u(y), Ne(s, 0)),
    "the sign of the logarithm of a prime": below(0, a * log(3) + log(5) * b),
    "Euler's number": equal(log(E * a + E * b) - log(a + b), 1),
    "a long sum that is zero once cleared": below(
        many * (a / (a + b) + b / (b + c)), many * (2 - b / (a + b) - c / (b + c))
    ),
    "a tilted sample": equal(IID(Gibbs(h(y), (y, P), 1), n), Gibbs(Sum(h(d[i]), (i, 1, n)), (d, IID(P, n)), 1)),
    "the slope of a sample's likelihood": equal(
        Derivative(Expect(f(d[1]), (d, IID(Gibbs(h(y), (y, P), t), n))), t),
        Derivative(mean(f(y), Gibbs(h(y), (y, P), t)), t),
    ),
    "a law with full support": equal(KL(Uniform(0, 1), Normal(s, a)), KL(Uniform(0, 1), Normal(s, a))),
    "a count is not negative": below(0, Expect(t * k(t), (t, Counting()))),
    "a bound almost everywhere, on a magnitude": below(
        0, mean(sqrt(1 - f(y))), AlmostEverywhere(Abs(f(y)) <= 1, (y, P))
    ),
    "a bound with a common factor": below(s, 1, a * s <= a),
    "a symbol keeps its sign when it is solved for": below(0, s + t, Eq(Symbol("zeta", positive=True), s + t)),
    "a joint law of tables": equal(Expect(s * t, ((s, t), Joint(coins(s), (s, Finite([half, half]))))), 0),
}

FALSE = {
    "a divisor that may vanish": equal(mean(s * u(y) / (s * u(y) + 1)), 1 - mean(1 / (s * u(y) + 1)) + s, s >= 0),
    "a mean on the diagonal": equal(Subs(mean(f(s, y) * f(t, y)), t, s), mean(f(s, y)) ** 2),
    "one version at two readings": equal(mean(ratio, R) - mean(ratio + 1, R), -1, P << Q),
    "a hypothesis off the support": below(0, mean(f(y), R), P << Q, mean(f(y) + ratio, R) >= mean(ratio, R)),
    "an equation at every point solved as one": equal(s, f(y2) + t, Eq(s, f(y))),
    "a symbol on both sides": equal(s, 1, Eq(s, exp(s) - 1)),
    "two integrals are equal, not constant": equal(mean(f(y)), 0, Eq(mean(f(y)), mean(g(y)))),
    "a hypothesis at one point of a sample": equal(f(d[1]) / f(d[1]) * f(d[n]) * Abs(1 / f(d[n])), 1, Ne(f(d[1]), 0)),
    "half an index": equal(Expect(1, (t, Indices(2) + Dirac(Rational(3, 2)))), 4),
    "a guarded divergence that is infinite on the smaller side": below(KL(P, Q), KL(R, S)),
    "an infinite side of an identity": equal(
        KL(P, Q), mean(log(RN(P, P + Q, y))) - mean(log(RN(Q, P + Q, y))) + KL(Q, P)
    ),
    "an order of Rényi that is not known": below(0, (1 - a) * Renyi(a, P, Q), Ne(a, 1)),
    "a normaliser that clips": equal(FNormaliser(square, h(y), (y, Q), 1), -mean(h(y), Q)),
    "a slope beyond those of the generator": equal(ConjugateSlope(Lambda(tau, -log(tau)), s), -1 / s, Ne(s, 0)),
    "zero times a divergence of no measure": equal(*[mean(k(y) * KL(WithDensity(1 / k(y), (t, P)), P))] * 2),
    "a root of a negative number": below(0, sqrt(s) + s, Ge(s, -1)),
}


@pytest.mark.parametrize("name", TRUE)
def test_is_accepted(name):
    assert check(TRUE[name]).holds


@pytest.mark.parametrize("name", FALSE)
def test_is_refused(name):
    assert not check(FALSE[name]).holds


def test_a_sum_of_squares_is_a_term_of_a_certificate():
    squares = Sum((f(d[i]) - s) ** 2, (i, 1, n))
    assert check(below(0, squares), [Summand(1, squares)]).holds


def test_a_point_is_no_scalar_beside_entropies():
    assert shannon.is_finite(s)
    assert not shannon.is_finite(y)
