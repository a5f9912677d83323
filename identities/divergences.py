"""Rényi, Jensen–Shannon and other divergences

How they are made from one another, and how they compare.
"""

from sympy import Abs, Lambda, Rational, Symbol, log, sqrt

from symgibbs import *

X, Y = Space("X"), Space("Y")
x, y = X.point("x"), Y.point("y")
f, t, alpha = DivergenceGenerator("f"), Symbol("t", positive=True), Symbol("alpha", positive=True)
n = Symbol("n", positive=True, integer=True)
P, Q = ProbabilityMeasure("P", X), ProbabilityMeasure("Q", X)
R, S = ProbabilityMeasure("R", Y), ProbabilityMeasure("S", Y)
W = Kernel("W", X, Y)(x)
TV, H2, JS, chi2 = TotalVariation(P, Q), SquaredHellinger(P, Q), JensenShannon(P, Q), ChiSquared(P, Q)


def generated(divergence, generator, name):
    return Identity(
        divergence, FDivergence(Lambda(t, generator), P, Q), given=[P << Q], source=f"{name} as an f-divergence"
    )


kl_generator = generated(KL(P, Q), t * log(t), "Relative entropy")
total_variation_generator = generated(TV, Abs(t - 1) / 2, "Total variation")
hellinger_generator = generated(H2, (sqrt(t) - 1) ** 2, "The squared Hellinger distance")
jensen_shannon_generator = generated(2 * JS, t * log(t) - (1 + t) * log((1 + t) / 2), "Jensen–Shannon")

f_divergence_nonnegative = Inequality(
    0, "<=", FDivergence(f, P, Q), given=[P << Q], source="An f-divergence is non-negative"
)
f_divergence_data_processing = Inequality(
    FDivergence(f, Mixture(W, (x, P)), Mixture(W, (x, Q))),
    "<=",
    FDivergence(f, P, Q),
    given=[P << Q],
    source="The data processing inequality, for an f-divergence",
)
chi_squared_variance = Identity(
    chi2, Variance(RN(P, Q, x), (x, Q)), given=[P << Q], source="χ² is the variance of the likelihood ratio"
)

renyi_half = Identity(Renyi(Rational(1, 2), P, Q), -2 * log(1 - H2 / 2), given=[P << Q], source="Rényi of order 1/2")
renyi_two = Identity(Renyi(2, P, Q), log(Expect(RN(P, Q, x), (x, P))), given=[P << Q], source="Rényi of order 2")
renyi_swap = Identity(
    Renyi(alpha, P, Q),
    alpha / (1 - alpha) * Renyi(1 - alpha, Q, P),
    given=[alpha < 1, P << Q],
    source="Rényi: skew symmetry",
)
renyi_cumulant = Identity(
    Renyi(alpha, P, Q),
    LogPartition(log(RN(P, Q, x)), (x, P), alpha - 1) / (alpha - 1),
    given=[alpha > 1, P << Q],
    source="Rényi from the cumulant generating function of the log-likelihood ratio",
)
renyi_product = Identity(
    Renyi(alpha, ProductMeasure(P, R), ProductMeasure(Q, S)),
    Renyi(alpha, P, Q) + Renyi(alpha, R, S),
    given=[alpha > 1, P << Q, R << S],
    source="Rényi: tensorisation",
)
renyi_above_kl = Inequality(
    KL(P, Q), "<=", Renyi(alpha, P, Q), given=[alpha > 1, P << Q], source="Rényi of an order above 1"
)
renyi_below_kl = Inequality(
    Renyi(alpha, P, Q), "<=", KL(P, Q), given=[alpha < 1, P << Q], source="Rényi of an order below 1"
)
chi_squared_iid = Identity(
    ChiSquared(IID(P, n), IID(Q, n)), (1 + chi2) ** n - 1, given=[P << Q], source="Tensorisation of χ²"
)

jensen_shannon_symmetric = Identity(JS, JensenShannon(Q, P), source="Jensen–Shannon is symmetric")
jensen_shannon_discriminator = Identity(
    Expect(log(RN(P, P + Q, x)), (x, P)) + Expect(log(RN(Q, P + Q, x)), (x, Q)),
    2 * JS - log(4),
    source="Jensen–Shannon as the value of the best discriminator of a GAN",
)
jensen_shannon_bounded = Inequality(JS, "<=", log(2), source="Jensen–Shannon is bounded")
jensen_shannon_below_jeffreys = Inequality(
    JS, "<=", (KL(P, Q) + KL(Q, P)) / 4, given=[P << Q, Q << P], source="Jensen–Shannon against Jeffreys"
)

pinsker = Inequality(KL(P, Q), ">=", 2 * TV**2, given=[P << Q], source="Pinsker's inequality")
kl_below_chi_squared = Inequality(KL(P, Q), "<=", chi2, given=[P << Q], source="Relative entropy against χ²")
hellinger_below_kl = Inequality(H2, "<=", KL(P, Q), given=[P << Q], source="Hellinger against relative entropy")
le_cam_lower = Inequality(H2 / 2, "<=", TV, source="Le Cam's inequalities")
le_cam_upper = Inequality(TV**2, "<=", H2, source="Le Cam's inequalities")
total_variation_below_chi_squared = Inequality(
    4 * TV**2, "<=", chi2, given=[P << Q], source="Total variation against χ²"
)
