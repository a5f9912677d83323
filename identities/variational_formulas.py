"""Variational formulas and PAC-Bayes

Bounds on a mean under P by a divergence from Q and a moment under Q, and the cases in which they are attained.
"""

from sympy import Function, Symbol, exp, log

from symgibbs import *

Z, M = Space("Z"), Space("M")
z, theta = Z.point("z"), M.point("theta")
f, g = Function("f"), Function("g", positive=True)
lam = Symbol("lambda", positive=True)
P, Q = ProbabilityMeasure("P", M), ProbabilityMeasure("Q", M)
A, data = Kernel("A", Z, M)(z), (z, ProbabilityMeasure("P_Z", Z))
mean, cumulant = Expect(f(theta), (theta, P)), LogPartition(f(theta), (theta, Q), 1)
tilted = Gibbs(f(theta), (theta, Q), -1)

donsker_varadhan = Inequality(mean, "<=", KL(P, Q) + cumulant, source="The Donsker–Varadhan inequality")
donsker_varadhan_gap = Identity(
    KL(P, Q) + cumulant - mean, KL(P, tilted), given=[P << Q], source="The gap in the Donsker–Varadhan inequality"
)
donsker_varadhan_attained = Identity(
    Expect(log(RN(P, Q, theta)), (theta, P)) - log(Expect(RN(P, Q, theta), (theta, Q))),
    KL(P, Q),
    given=[P << Q],
    source="The Donsker–Varadhan supremum is attained at the log-density",
)
gibbs_variational_principle = Optimum(
    mean - KL(P, Q), P, at=tilted, sense="max", given=[P << Q], source="The Gibbs variational principle"
)
nwj_bound = Inequality(
    KL(P, Q),
    ">=",
    1 + Expect(log(g(theta)), (theta, P)) - Expect(g(theta), (theta, Q)),
    given=[P << Q],
    source="The Nguyen–Wainwright–Jordan bound",
)
chi_squared_variational = Inequality(
    ChiSquared(P, Q),
    ">=",
    2 * Variation(f(theta), theta, P, Q) - Variance(f(theta), (theta, Q)),
    given=[P << Q],
    source="The variational form of χ²",
)
chapman_robbins = Inequality(
    Variation(f(theta), theta, P, Q) ** 2,
    "<=",
    ChiSquared(P, Q) * Variance(f(theta), (theta, Q)),
    given=[P << Q],
    source="The Hammersley–Chapman–Robbins bound",
)

# A is a posterior that depends on the data, Q a prior that does not, and f(z, θ) a gap between two risks.
pac_bayes_change_of_measure = Inequality(
    Expect(f(z, theta), (theta, A)),
    "<=",
    (KL(A, Q) + LogPartition(f(z, theta), (theta, Q), lam)) / lam,
    given=[A << Q],
    source="PAC-Bayes: the change of measure",
)
pac_bayes_in_expectation = Inequality(
    lam * Expect(f(z, theta), (theta, A), data),
    "<=",
    Expect(KL(A, Q), data) + log(Expect(exp(lam * f(z, theta)), (theta, Q), data)),
    given=[A << Q],
    source="PAC-Bayes: the bound in expectation",
)
pac_bayes_exponential_moment = Inequality(
    Expect(exp(Expect(f(z, theta), (theta, A)) - KL(A, Q)), data),
    "<=",
    Expect(exp(f(z, theta)), (theta, Q), data),
    given=[A << Q],
    source="PAC-Bayes: the exponential moment behind bounds in probability",
)
decoupling_bound = Inequality(
    lam * Expect(f(z, theta), (theta, A), data),
    "<=",
    MutualInformation(A, data) + log(Expect(exp(lam * f(z, theta)), (theta, Mixture(A, data)), data)),
    source="The decoupling bound by mutual information",
)
