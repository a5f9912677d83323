"""Generalization error, through the models

An algorithm A maps a dataset z of n points to a law on models θ. The points may be dependent. The Gibbs algorithm
has density proportional to exp(−L/λ): this λ is the reciprocal of the one in `Gibbs`.
"""

from sympy import Function, Sum, Symbol, exp, log

from symgibbs import *

SLIDES, PAPER = "Perlaza's slides", "in arXiv:2411.12030, as in Perlaza's slides"
ERM = "Theorem 3 of Perlaza, Bisson, Esnaola, Jean-Marie and Rini (2024), as in Perlaza's slides"

n, i = Symbol("n", positive=True, integer=True), Symbol("i", positive=True, integer=True)
lam = Symbol("lambda", positive=True)
Z, M = Space("Z"), Space("M")
w, z, u, theta = Z.point("w"), (Z**n).point("z"), (Z**n).point("u"), M.point("theta")
loss = Function("ell", nonnegative=True)
PZ, P, Q = ProbabilityMeasure("P_Z", Z**n), ProbabilityMeasure("P", M), Measure("Q", M)
A, data = Kernel("A", Z**n, M)(z), (z, PZ)
models = Mixture(A, data)


def L(dataset):
    """The empirical risk."""
    return Sum(loss(theta, dataset[i]), (i, 1, n)) / n


def gibbs_for(reference):
    return Gibbs(L(z), (theta, reference), 1 / lam)


def error(algorithm):
    return GeneralizationError(L(z), (theta, algorithm), data)


def both_informations(algorithm):
    return MutualInformation(algorithm, data) + LautumInformation(algorithm, data)


def correction(algorithm):
    """The last two terms of Theorem 14, over λ."""
    mismatch = log(RN(algorithm, gibbs, theta))
    return Expect(mismatch, (theta, Mixture(algorithm, data)), data) - Expect(mismatch, (theta, algorithm), data)


gibbs = gibbs_for(Q)

expected_empirical_risk = Identity(
    Expect(L(z), (theta, P)),
    Sum(Expect(loss(theta, z[i]), (theta, P)), (i, 1, n)) / n,
    source=f"Definitions of the risks, {SLIDES}",
)
mean_empirical_risk = Identity(
    Expect(L(z), data), Expect(loss(theta, w), (w, MeanMarginal(PZ))), source=f"Definitions of the risks, {SLIDES}"
)
generalization_error_definition = Identity(
    error(A),
    Expect(Expect(L(u), (theta, A)) - Expect(L(z), (theta, A)), (u, PZ), data),
    source=f"Definitions of the generalization gap and error, {SLIDES}",
)
generalization_lemma_3 = Identity(
    error(A), Expect(Expect(L(z), (theta, models)) - Expect(L(z), (theta, A)), data), source=f"Lemma 3 {PAPER}"
)

gibbs_algorithm_optimal = Optimum(
    Expect(L(z), (theta, P)) + lam * KL(P, Q), P, at=gibbs, sense="min", given=[P << Q], source=f"Problem 1 and {ERM}"
)
gibbs_algorithm_density = Identity(
    RN(gibbs, Q, theta),
    exp(-LogPartition(L(z), (theta, Q), -1 / lam) - L(z) / lam),
    almost_everywhere=(theta, Q),
    source=ERM,
)

lemma_4 = Identity(
    error(A),
    lam * Expect(KL(models, gibbs) - KL(A, gibbs) + KL(A, Q) - KL(models, Q), data),
    given=[A << Q],
    source=f"Lemma 4 {PAPER}",
)

# The slides also ask that Q have mass 1 and that Q ≪ the law of the models. Neither is needed.
theorem_14 = Identity(
    error(A), lam * (both_informations(A) + correction(A)), given=[A << Q, models << A], source=f"Theorem 14 {PAPER}"
)

# The correction vanishes for the Gibbs algorithm, also with another reference, but not for every algorithm.
what_if = f'"What if" after Theorem 14 {PAPER}'
Q2 = Measure("R", M)
correction_of_gibbs = Identity(correction(gibbs), 0, source=what_if)
correction_of_other_reference = Identity(correction(gibbs_for(Q2)), 0, given=[Q2 << Q], source=what_if)
correction_of_any_algorithm = Identity(correction(A), 0, given=[A << Q, models << A], expect="refuted", source=what_if)

gibbs_algorithm_error = Identity(
    error(gibbs),
    lam * both_informations(gibbs),
    source="Theorem 1 of Aminian, Bu, Toni, Rodrigues and Wornell (2024), as in Perlaza's slides",
)
gibbs_algorithm_error_nonnegative = Inequality(
    error(gibbs), ">=", 0, source="The Gibbs algorithm does no better on fresh data"
)
error_of_blind_algorithm = Identity(error(P), 0, source="An algorithm that ignores its data does not overfit")
