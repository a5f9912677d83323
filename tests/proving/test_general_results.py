"""Results from outside the catalogue, one for each mechanism. Each is proved with nothing added."""

import pytest
from sympy import Abs, Derivative, Eq, Lambda, Max, Min, Ne, Sum, Symbol, cosh, exp, log, sqrt
from vocabulary import *

chi = Lambda(tau, (tau - 1) ** 2)
post, PXY = Posterior(W(x), (x, PX), y), Joint(W(x), (x, PX))
Gt, m = Gibbs(h(t, y), (y, mu), 1), Sum(f(d[i]), (i, 1, n)) / n
weight = Symbol("p", nonnegative=True)

IDENTITIES = {
    "a shared kernel cancels": equal(KL(PXY, Joint(W(x), (x, QX))), KL(PX, QX), PX << QX),
    "Renyi adds over products": equal(
        Renyi(a, ProductMeasure(PX, P), ProductMeasure(QX, Q)),
        Renyi(a, PX, QX) + Renyi(a, P, Q),
        PX << QX,
        P << Q,
        Ne(a, 1),
    ),
    "Renyi adds over samples": equal(Renyi(a, IID(P, n), IID(Q, n)), n * Renyi(a, P, Q), P << Q, Ne(a, 1)),
    "affinity multiplies, even for singular measures": equal(
        1 - SquaredHellinger(IID(P, n), IID(Q, n)) / 2, (1 - SquaredHellinger(P, Q) / 2) ** n
    ),
    "samples of a fixed size": equal(KL(IID(P, 3), IID(Q, 3)), 3 * KL(P, Q), P << Q),
    "first derivative at zero": equal(Derivative(cumulant(t), t).subs(t, 0), mean(h(y), Q)),
    "fourth cumulant": equal(
        Derivative(cumulant(t), (t, 4)),
        Expect((h(y) - mean(h(y), Gibbs(h(y), (y, Q), -t))) ** 4, (y, Gibbs(h(y), (y, Q), -t)))
        - 3 * Variance(h(y), (y, Gibbs(h(y), (y, Q), -t))) ** 2,
    ),
    "mixed partial derivative": equal(
        Derivative(LogPartition(s * f(y) + t * g(y), (y, mu), 1), s, t),
        Covariance(f(y), g(y), (y, Gibbs(s * f(y) + t * g(y), (y, mu), -1))),
    ),
    "score-function gradient": equal(Derivative(mean(f(y), Gt), t), mean(f(y) * Derivative(log(RN(Gt, mu, y)), t), Gt)),
    "two forms of Fisher information": equal(
        mean(Derivative(log(RN(Gt, mu, y)), t) ** 2, Gt), -mean(Derivative(log(RN(Gt, mu, y)), (t, 2)), Gt)
    ),
    "derivative in a mixing weight": equal(
        Derivative(KL(a * P + (1 - a) * Q, R), a),
        Variation(log(RN(a * P + (1 - a) * Q, R, y)), y, P, Q),
        a < 1,
        P << R,
        Q << R,
    ),
    "a concrete prior with abstract rows": equal(
        JensenShannon(P, Q), MutualInformation(x * P + (1 - x) * Q, (x, Bernoulli(half)))
    ),
    "minimum of densities": equal(
        TotalVariation(P, Q), 1 - Expect(Min(RN(P, mu, y), RN(Q, mu, y)), (y, mu)), P << mu, Q << mu
    ),
    "positive part": equal(TotalVariation(P, Q), mean(Max(RN(P, Q, y) - 1, 0), Q), P << Q),
    "total variation of a mixture": equal(TotalVariation(a * P + (1 - a) * Q, Q), a * TotalVariation(P, Q), a < 1),
    "total variation of joint laws": equal(
        TotalVariation(PXY, Joint(V(x), (x, PX))), Expect(TotalVariation(W(x), V(x)), (x, PX))
    ),
    "abstract generator and a shared kernel": equal(
        FDivergence(phi, PXY, Joint(W(x), (x, QX))), FDivergence(phi, PX, QX), PX << QX
    ),
    "dual generator": equal(FDivergence(Lambda(tau, tau * phi(1 / tau)), Q, P), FDivergence(phi, P, Q), P << Q, Q << P),
    "a sum in the denominator": equal(
        Expect((RN(P, mu, y) - RN(Q, mu, y)) ** 2 / (RN(P, mu, y) + RN(Q, mu, y)), (y, mu)),
        2 * ChiSquared(P, (P + Q) / 2),
        P << mu,
        Q << mu,
        mu << P,
    ),
    "optimal discriminator": equal(
        mean(log(RN(P, P + Q, y))) + mean(log(1 - RN(P, P + Q, y)), Q), 2 * JensenShannon(P, Q) - log(4)
    ),
    "posterior through two kernels": equal(
        Posterior(T(y), (y, Mixture(W(x), (x, PX))), w),
        Mixture(Posterior(T(y), (y, W(x)), w), (x, Posterior(through(W(x)), (x, PX), w))),
        almost_everywhere=(w, through(PY)),
    ),
    "sequential updating": equal(
        Posterior(V(x), (x, post), y2),
        Posterior(ProductMeasure(W(x), V(x)), (x, PX), (y, y2)),
        almost_everywhere=((y, y2), Mixture(ProductMeasure(W(x), V(x)), (x, PX))),
    ),
    "images compose": equal(Pushforward(f(t), (t, Pushforward(g(y), (y, P)))), Pushforward(f(g(y)), (y, P))),
    "one coordinate of a sample": equal(Marginal(IID(P, n), 1), P),
    "swapped coordinates": equal(
        KL(Pushforward((y, x), ((x, y), J)), Pushforward((y, x), ((x, y), J2))), KL(J, J2), J << J2
    ),
    "projection on product measures": equal(
        KL(J, ProductMeasure(QX, Q)),
        KL(J, ProductMeasure(Marginal(J, 1), Marginal(J, 2))) + KL(Marginal(J, 1), QX) + KL(Marginal(J, 2), Q),
        J << ProductMeasure(QX, Q),
    ),
    "Bessel's correction": equal(
        Expect(Sum((f(d[j]) - m) ** 2, (j, 1, n)), (d, IID(P, n))), (n - 1) * Variance(f(y), (y, P))
    ),
    "third moment of a mean": equal(
        Expect((m - mean(f(y))) ** 3, (d, IID(P, n))), mean((f(y) - mean(f(y))) ** 3) / n**2
    ),
    "cumulant of a mean": equal(LogPartition(m, (d, IID(P, n)), t), n * LogPartition(f(y), (y, P), t / n)),
    "a dependent sample against two products": equal(
        KL(D, IID(Q, n)) - KL(D, IID(P, n)), n * Expect(log(RN(P, Q, y)), (y, MeanMarginal(D))), D << IID(P, n), P << Q
    ),
    "log-likelihood ratio of a sample": equal(
        log(RN(IID(P, n), IID(Q, n), d)), Sum(log(RN(P, Q, d[i])), (i, 1, n)), P << Q, almost_everywhere=(d, IID(P, n))
    ),
    "posterior from a sample": equal(
        Posterior(IID(W(x), n), (x, PX), d),
        Gibbs(-Sum(log(RN(W(x), mu, d[i])), (i, 1, n)), (x, PX), 1),
        W(x) << mu,
        mu << W(x),
        almost_everywhere=(d, IID(mu, n)),
    ),
    "scaled measures": equal(KL(a * P, b * Q), a * KL(P, Q) + a * log(a / b), P << Q),
    "Bradley-Terry": equal(
        1 / (1 + exp(h(y2) - h(y))),
        RN(Gibbs(h(y), (y, Q), -1), Q, y) / (RN(Gibbs(h(y), (y, Q), -1), Q, y) + RN(Gibbs(h(y), (y, Q), -1), Q, y2)),
        almost_everywhere=((y, y2), ProductMeasure(Q, Q)),
    ),
    "softplus of a difference": equal(
        Expect(log(1 + exp(h(y2) - h(y))), (y, P), (y2, Q)),
        Expect(log(exp(h(y)) + exp(h(y2))), (y2, Q), (y, P)) - mean(h(y)),
    ),
    "a measure from its density": equal(WithDensity(RN(P, Q, y), (y, Q)), P, P << Q),
    "symbolic Bernoulli laws": equal(
        KL(Bernoulli(a), Bernoulli(b)), a * log(a / b) + (1 - a) * log((1 - a) / (1 - b)), a < 1, b < 1
    ),
    "a hyperbolic cosine": equal(LogPartition(y, (y, Finite({-1: half, 1: half})), t), log(cosh(t))),
    "binary symmetric channel": equal(
        MutualInformation(Channel([[1 - a, a], [a, 1 - a]])(t), (t, Bernoulli(half))),
        log(2) + a * log(a) + (1 - a) * log(1 - a),
        a < 1,
    ),
    "a named law as the reference": equal(
        KL(P, Gibbs(h(y), (y, Normal(0, a)), 1)),
        KL(P, Normal(0, a)) + mean(h(y)) + LogPartition(h(y), (y, Normal(0, a)), -1),
        P << Lebesgue(),
    ),
    "a hypothesis on a mass": equal(
        mean(h(y), mu) - KL(mu, Gibbs(h(y), (y, mu), 1)), -LogPartition(h(y), (y, mu), -1), Eq(mean(1, mu), 1)
    ),
    "a hypothesis on a moment": equal(KL(P, Q), KL(P, G) + KL(G, Q), P << Q, Eq(mean(h(y)), mean(h(y), G))),
    "a hypothesis that fixes a scalar": equal(mean(1, a * P + b * Q), 1, Eq(a + b, 1)),
    "weights that may be zero": equal(
        weight * KL(P, R) + (1 - weight) * KL(Q, R),
        weight * KL(P, weight * P + (1 - weight) * Q)
        + (1 - weight) * KL(Q, weight * P + (1 - weight) * Q)
        + KL(weight * P + (1 - weight) * Q, R),
        P << R,
        Q << R,
        weight <= 1,
    ),
    "convexity with weights that may be zero": below(
        KL(weight * P + (1 - weight) * Q, R), weight * KL(P, R) + (1 - weight) * KL(Q, R), P << R, Q << R, weight <= 1
    ),
    "Renyi of a joint law": equal(
        Renyi(a, PXY, ProductMeasure(PX, Q)),
        log(Expect(exp((a - 1) * Renyi(a, W(x), Q)), (x, PX))) / (a - 1),
        a > 1,
        W(x) << Q,
    ),
    "a point mass as the prior": equal(Expect(KL(W(x), Q), (x, Dirac(x2))), KL(W(x2), Q), W(x) << Q),
    "the gap in data processing": equal(
        KL(P, Q),
        KL(through(P), through(Q))
        + Expect(KL(Posterior(T(y), (y, P), w), Posterior(T(y), (y, Q), w)), (w, through(P))),
        P << Q,
    ),
    "information of a mixed input": equal(
        MutualInformation(T(y), (y, (P + Q) / 2)),
        (MutualInformation(T(y), (y, P)) + MutualInformation(T(y), (y, Q))) / 2 + JensenShannon(through(P), through(Q)),
    ),
    "posterior of a mixed prior": equal(
        Expect(f(y), (y, Posterior(T(y), (y, a * P + (1 - a) * Q), w)), (w, through(a * P + (1 - a) * Q))),
        a * mean(f(y)) + (1 - a) * mean(f(y), Q),
        a < 1,
    ),
}

INEQUALITIES = {
    "divergence is non-negative, even if infinite": below(0, KL(P, Q)),
    "lautum information is non-negative": below(0, LautumInformation(W(x), (x, PX))),
    "variational bound with an infinite divergence": below(mean(h(y)) - cumulant(1), KL(P, Q)),
    "maximum with no hypothesis": Optimum(mean(h(y)) - a * KL(P, Q), P, at=Gibbs(h(y), (y, Q), -1 / a), sense="max"),
    "optimum for an abstract generator": Optimum(
        mean(h(y)) + FDivergence(phi, P, Q) / a, P, at=FGibbs(phi, h(y), (y, Q), a), given=[P << Q]
    ),
    "optimum for a named generator": Optimum(
        mean(h(y)) + FDivergence(chi, P, Q) / a, P, at=FGibbs(chi, h(y), (y, Q), a), given=[P << Q]
    ),
    "the output law is the best reference": Optimum(Expect(KL(W(x), Q), (x, PX)), Q, at=PY),
    "the midpoint minimises the sum of divergences": Optimum(
        KL(P, R) + KL(Q, R), R, at=(P + Q) / 2, given=[P << R, Q << R]
    ),
    "a root on the larger side": below(TotalVariation(P, Q), sqrt(KL(P, Q) / 2), P << Q),
    "total variation against chi squared": below(TotalVariation(P, Q), sqrt(ChiSquared(P, Q)) / 2, P << Q),
    "total variation against Hellinger": below(
        TotalVariation(P, Q) ** 2, SquaredHellinger(P, Q) * (1 - SquaredHellinger(P, Q) / 4)
    ),
    "Hellinger below KL": below(SquaredHellinger(P, Q), KL(P, Q), P << Q),
    "Jensen-Shannon below total variation": below(JensenShannon(P, Q), log(2) * TotalVariation(P, Q)),
    "Jensen-Shannon below log 2": below(JensenShannon(P, Q), log(2)),
    "total variation at most 1": below(TotalVariation(P, Q), 1),
    "triangle inequality": below(TotalVariation(P, R), TotalVariation(P, Q) + TotalVariation(Q, R)),
    "Bretagnolle-Huber": below(TotalVariation(P, Q) ** 2, 1 - exp(-KL(P, Q)), P << Q),
    "Renyi of order one half": below(Renyi(half, P, Q), KL(P, Q), P << Q),
    "Renyi of symbolic order": below(KL(P, Q), Renyi(a, P, Q), P << Q, a > 1),
    "Renyi above Hellinger": below(SquaredHellinger(P, Q), Renyi(half, P, Q), P << Q),
    "data processing for an abstract generator": below(
        FDivergence(phi, through(P), through(Q)), FDivergence(phi, P, Q), P << Q
    ),
    "data processing with no domination": below(TotalVariation(through(P), through(Q)), TotalVariation(P, Q)),
    "data processing for chi squared": below(ChiSquared(through(P), through(Q)), ChiSquared(P, Q), P << Q),
    "data processing by a function": below(KL(Pushforward(g(y), (y, P)), Pushforward(g(y), (y, Q))), KL(P, Q), P << Q),
    "data processing by a projection": below(KL(Marginal(J, 1), Marginal(J2, 1)), KL(J, J2), J << J2),
    "data processing at the input": below(MutualInformation(through(W(x)), (x, PX)), MutualInformation(T(y), (y, PY))),
    "conditioning increases divergence": below(
        KL(PY, Mixture(V(x), (x, PX))), Expect(KL(W(x), V(x)), (x, PX)), W(x) << V(x)
    ),
    "convexity in the second argument": below(
        KL(P, a * R + (1 - a) * S), a * KL(P, R) + (1 - a) * KL(P, S), a < 1, P << R, P << S
    ),
    "convexity for an abstract generator": below(
        FDivergence(phi, a * P + (1 - a) * Q, R),
        a * FDivergence(phi, P, R) + (1 - a) * FDivergence(phi, Q, R),
        a < 1,
        P << R,
        Q << R,
    ),
    "pairwise upper bound on information": below(info, Expect(KL(W(x), W(x2)), (x2, PX), (x, PX)), W(x) << W(x2)),
    "one normaliser for two variables": below(
        Expect(f(x, y), (y, W(x)), (x, PX)) - log(Expect(exp(f(x, y)), (y, PY), (x, PX))), info
    ),
    "a normaliser over the input": below(
        Expect(f(x, y), (y, W(x)), (x, PX)) - Expect(log(Expect(exp(f(x, y)), (x, PX))), (y, PY)), info
    ),
    "change of measure on average": below(
        Expect(f(x, y), (y, W(x)), (x, PX)),
        (Expect(KL(W(x), Q), (x, PX)) + log(Expect(exp(a * f(x, y)), (y, Q), (x, PX)))) / a,
        W(x) << Q,
    ),
    "a bound on the cumulant as a hypothesis": below(
        mean(h(y)) - mean(h(y), Q), KL(P, Q) / a + a * c / 2, P << Q, cumulant(a) <= a * mean(h(y), Q) + a**2 * c / 2
    ),
    "the cumulant function is convex": below(
        cumulant(a * s + (1 - a) * t, mu), a * cumulant(s, mu) + (1 - a) * cumulant(t, mu), a < 1
    ),
    "the cumulant function lies above its tangents": below(
        cumulant(s) + (t - s) * Derivative(cumulant(s), s), cumulant(t)
    ),
    "its second derivative is non-negative": below(0, Derivative(cumulant(s), (s, 2))),
    "the mean minimises the square error": below(Variance(h(y), (y, P)), mean((h(y) - s) ** 2)),
    "Cauchy-Schwarz with roots": below(Abs(mean(f(y) * g(y))), sqrt(mean(f(y) ** 2) * mean(g(y) ** 2))),
    "Chapman-Robbins": below((mean(h(y)) - mean(h(y), Q)) ** 2, ChiSquared(P, Q) * Variance(h(y), (y, Q)), P << Q),
    "a square under one integral": below(mean(h(y)) - mean(h(y) + h(y) ** 2 / 4, Q), ChiSquared(P, Q), P << Q),
    "the mean of variances": below(Expect(Variance(f(y), (y, W(x))), (x, PX)), Variance(f(y), (y, PY))),
    "mean times mean of the reciprocal": below(1, mean(u(y)) * mean(1 / u(y))),
    "Jensen for the absolute value": below(Abs(mean(h(y))), mean(Abs(h(y)))),
    "Jensen for x log x": below(mean(u(y)) * log(mean(u(y))), mean(u(y) * log(u(y)))),
    "Holder": below(mean(u(y) ** a * v(y) ** (1 - a)), mean(u(y)) ** a * mean(v(y)) ** (1 - a), a < 1),
    "pointwise order": below(mean(f(y)), mean(g(y)), f(y) <= g(y)),
    "a bounded function and total variation": below(
        mean(h(y)) - mean(h(y), Q), c * TotalVariation(P, Q), h(y) >= 0, h(y) <= c
    ),
    "a square left over": below(Variance(h(y), (y, P)), (t - s) ** 2 / 4, h(y) >= s, h(y) <= t),
    "a bounded ratio": below(KL(P, Q), log(c), P << Q, RN(P, Q, y) <= c),
    "one scalar": below(log(a), a - 1),
    "superadditivity": below(
        KL(Marginal(J, 1), PX) + KL(Marginal(J, 2), P), KL(J, ProductMeasure(PX, P)), J << ProductMeasure(PX, P)
    ),
    "a product of divergences": below(
        SquaredHellinger(ProductMeasure(PX, P), ProductMeasure(QX, Q)),
        SquaredHellinger(PX, QX) + SquaredHellinger(P, Q),
    ),
    "one step of EM": below(
        Expect(log(RN(V(x), W(x), y)), (x, Posterior(W(x), (x, PX), y))),
        log(RN(Mixture(V(x), (x, PX)), PY, y)),
        V(x) << W(x),
        W(x) << V(x),
        almost_everywhere=(y, PY),
    ),
    "a pointwise bound under a logarithm": below(cumulant(1), s, h(y) <= s),
    "an average of two draws": below(mean(log(u(y))), Expect(log((u(y) + u(y2)) / 2), (y, P), (y2, P))),
    "an average over a sample": below(mean(log(u(y))), Expect(log(Sum(u(d[i]), (i, 1, n)) / n), (d, IID(P, n)))),
    "convexity in a parameter": below(LogPartition(h(y) - mean(h(y)), (y, P), t), t**2 / 8, h(y) >= 0, h(y) <= 1),
    "total variation in between": below(mean(h(y)) - mean(h(y), Q), sqrt(KL(P, Q) / 2), h(y) >= 0, h(y) <= 1, P << Q),
    "Pinsker on average": below(2 * Expect(TotalVariation(W(x), PY), (x, PX)) ** 2, info),
    "a variance in a denominator": below(
        Derivative(mean(f(y), G), a) ** 2 / Variance(h(y), (y, G)), Variance(f(y), (y, G)), Variance(h(y), (y, G)) > 0
    ),
    "three measures under one integral": below(
        SquaredHellinger(P, R), 2 * SquaredHellinger(P, Q) + 2 * SquaredHellinger(Q, R)
    ),
    "the mean marginal": below(n * KL(MeanMarginal(D), Q), KL(D, IID(Q, n)), D << IID(Q, n)),
}


@pytest.mark.parametrize("name", [*IDENTITIES, *INEQUALITIES])
def test_is_proved(name):
    verdict = {**IDENTITIES, **INEQUALITIES}[name].verify(seconds=60)
    assert verdict.status == "proved", verdict
