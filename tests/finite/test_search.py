"""The search refutes what is false, with a small instance that replays, and never what is true."""

import pytest
from sympy import Abs, Add, Derivative, Eq, Function, Subs, Sum, exp, log, sqrt, symbols
from sympy import Rational as R

from symgibbs import *
from symgibbs.numerics.search import cross_check, find_counterexample, find_instance

X, Y = Space("X"), Space("Y")
x, y = X.point("x"), Y.point("y")
P, Q, S = (ProbabilityMeasure(name, Y) for name in "PQS")
mu, PX, W, K = Measure("mu", Y), ProbabilityMeasure("P_X", X), Kernel("W", X, Y), Kernel("K", Y, Y)
f, g, h, u = DivergenceGenerator("f"), Function("g"), Function("h"), Function("u", positive=True)
s, t = symbols("s t", real=True)
a, b = symbols("a b", positive=True)
n, i = symbols("n i", positive=True, integer=True)
d, D = (Y**n).point("d"), ProbabilityMeasure("D", Y**n)
G, FAMILY = Gibbs(h(y), (y, Q), a), Gibbs(h(t, y), (y, Q), 1)
FG, N = FGibbs(f, h(y), (y, Q), a), FNormaliser(f, h(y), (y, Q), a)
SCORE = Derivative(LogPartition(h(t, y), (y, Q), -1), t)
A, B, C = random_variables("A B C")


def mean(integrand, measure=P):
    return Expect(integrand, (y, measure))


def image(formula, measure):
    return Pushforward(formula, (y, measure))


def at_most(smaller, larger, *given):
    return Inequality(smaller, "<=", larger, given=list(given))


TRUE = {
    "images": Identity(KL(image(exp(g(y)), P), image(exp(g(y)), Q)), KL(image(g(y), P), image(g(y), Q))),
    "image into a function": Identity(Expect(h(s), (s, image(exp(g(y)), P))), mean(h(exp(g(y))))),
    "for all reaches a kernel's argument": at_most(mean(KL(W(2 * g(y)), Q)), t, KL(W(x), Q) <= t),
    "for all reaches a function's argument": at_most(0, h(exp(t)) + h(t + 5), h(y) >= 0),
    "score": Identity(SCORE, -mean(Derivative(h(t, y), t), FAMILY)),
    "zero times any version": Identity(mean(RN(P, mu, y) * log(RN(P, Q, y)), mu), KL(P, Q), given=[P << Q, Q << mu]),
    "f-optimum": Optimum(mean(h(y)) + FDivergence(f, P, Q) / a, P, FG, given=[P << Q]),
    "defined measure": Identity(KL(P, Q), -a * mean(h(y)) - LogPartition(h(y), (y, Q), -a), given=[Eq(P, G)]),
    "defined function": at_most(mean(log(h(y))), log(mean(h(y))), Eq(u(y), h(y))),
    "bounded variance": at_most(Variance(h(y), (y, P)), (s - t) ** 2 / 4, h(y) >= t, h(y) <= s),
    "stationary": at_most(KL(Mixture(K(y), (y, P)), Q), KL(P, Q), Eq(Mixture(K(y), (y, Q)), Q)),
    "entropy": at_most(KL(P, Counting(Y)), 0),
    "posterior": at_most(0, t, KL(Posterior(W(x), (x, PX), y), PX) <= t),
}

FALSE = {
    "mass": at_most(0, KL(P, mu)),
    "sign": Identity(mean(sqrt(h(y) ** 2)), mean(h(y))),
    "zero mass": Identity(mean(RN(Q, P + Q, y) / RN(P, P + Q, y)), 1),
    "finite against infinite": Identity(KL(Dirac(0), Dirac(n)), 0),
    "tiny": Identity(KL(P, Q), (1 + R(1, 10**40)) * KL(P, Q)),
    "nearly equal masses": at_most(R(201, 100) * TotalVariation(P, Q) ** 2, KL(P, Q)),
    "extreme masses": at_most(KL(Q, P), 10 * KL(P, Q), P << Q, Q << P),
    "four points": at_most(-KL(P, Counting(Y)), log(3)),
    "points as numbers": Identity(mean(Abs(y)), mean(y)),
    "asymmetric sample": Identity(Marginal(D, 1), MeanMarginal(D)),
    "three draws": at_most(Expect(Sum(u(d[i]), (i, 1, n)), (d, D)), 2, u(y) <= 1),
    "nested functions": Identity(h(mean(exp(g(y)))), mean(h(exp(g(y))))),
    "image into a kernel": Identity(Mixture(W(x), (x, image(g(y), P))), Mixture(W(g(y)), (y, Q))),
    "score": Identity(SCORE, -mean(Derivative(h(t, y), t), Q)),
    "positive is not convex": at_most(0, Derivative(u(t), (t, 2))),
    "derivative of a constant": Identity(Subs(Derivative(0, t), t, 1), mean(h(y))),
    "generator": Identity(FDivergence(f, P, Q), FDivergence(f, Q, P), given=[P << Q, Q << P]),
    "clipping": Identity(Slope(f, RN(FG, Q, y)), -N - a * h(y), almost_everywhere=(y, Q)),
    "nearly optimal": Optimum(mean(h(y)) + KL(P, Q) / a, P, Gibbs(h(y), (y, Q), a * R(21, 20)), given=[P << Q]),
    "not unique": Optimum((mean(h(y)) - mean(h(y), Q)) ** 2, P, Q),
    "not feasible": Optimum(KL(P, Q), P, Q, given=[P << S]),
    "not a probability": Optimum(mean(1), P, Q / 2),
    "defined measure": Identity(KL(P, Q), a * mean(h(y)), given=[Eq(P, G)]),
    "centred and bounded": at_most(LogPartition(h(y), (y, P), s), s**2 / 3, Abs(h(y)) <= 1, Eq(mean(h(y)), 0)),
    "symbolic masses": at_most(KL(Finite([a, 1 - a]), Bernoulli(R(1, 2))), R(1, 2), a < 1),
    "named laws": Identity(KL(Poisson(a), Poisson(b)), a * log(a / b)),
    "a function of a named law": Identity(mean(h(y), Normal(0, 1)), h(0)),
    "dominated by Lebesgue measure": at_most(KL(P, Lebesgue(0, 1)), 0, P << Lebesgue(0, 1)),
    "Markov chain beside a divergence": at_most(Information(A, B), Information(A, C) + KL(P, Q), Markov(A, B, C)),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_statement_survives(name):
    found = find_counterexample(TRUE[name], seconds=30)
    assert found.counterexample is None and found.undefined is None
    assert found.passed >= 10 or name == "for all reaches a function's argument"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_statement_is_refuted_and_the_counterexample_replays(name):
    counterexample = find_counterexample(FALSE[name], seconds=30).counterexample
    assert FALSE[name].check(counterexample).holds is False


def test_the_counterexample_is_the_simplest():
    found = find_counterexample(FALSE["mass"]).counterexample
    assert dict(found) == {P: Finite([1]), mu: Finite([2])}
    assert str(found) == "P = (1)\nμ = (2)\nlhs = 0\nrhs = -0.69314718056"


def test_a_search_repeats():
    first, second = (find_counterexample(FALSE["nearly equal masses"], seed=3) for _ in range(2))
    assert (dict(first.counterexample), first.passed) == (dict(second.counterexample), second.passed)


def test_undefined_is_never_a_counterexample():
    claim = Identity(mean(RN(P, Q, y), Q), 1)
    found = find_counterexample(claim)
    assert found.counterexample is None
    with pytest.raises(Undefined):
        claim.check(found.undefined)


def test_a_hypothesis_that_a_ball_cannot_decide_is_not_used():
    assert find_counterexample(Identity(t, t + 1, given=[Eq(exp(t), 3)])).counterexample is None


def test_what_cannot_be_evaluated_is_passed_over():
    found = cross_check(Identity(Derivative(KL(W(t), Q), t), 0))
    assert (found.counterexample, found.passed, found.undefined) == (None, 0, None)


def test_hypotheses_are_met_together_or_not_at_all():
    found = find_instance([P << Q, Eq(a + b, 1), a > 3 * b, n >= 5])
    assert found[a] + found[b] == 1 and found[a] > 3 * found[b] and found[n] >= 5
    assert find_instance([a < b, b < a]) is None


def test_long_chains_and_long_sums():
    law = P
    for k in range(10):
        law = Mixture(Kernel(f"K_{k}", Y, Y)(y), (y, law))
    assert cross_check(at_most(KL(law, law.subs(P, Q)), KL(P, Q))).passed >= 2
    many = Add(*(KL(ProbabilityMeasure(f"P_{k}", Y), Q) for k in range(500)))
    assert cross_check(at_most(0, many)).passed >= 2
