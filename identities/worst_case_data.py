"""Generalization error, through the data

The dataset is n independent draws from P_Z. The slides' P_{Z|Θ=θ} is read as B, the average over i of the law of the
i-th point given the model θ. The worst-case law has density proportional to exp(ℓ/β) with respect to P_S.
"""

from sympy import Eq, Function, Sum, Symbol, exp, log

from symgibbs import *

PAPER = "in arXiv:2411.12030, as in Perlaza's slides"
WORST = "Theorem 1 of Zou, Perlaza, Esnaola, Altman and Poor (2024), as in Perlaza's slides"

n, i = Symbol("n", positive=True, integer=True), Symbol("i", positive=True, integer=True)
beta = Symbol("beta", positive=True)
Z, M = Space("Z"), Space("M")
w, z, theta = Z.point("w"), (Z**n).point("z"), M.point("theta")
loss = Function("ell", nonnegative=True)
P, PZ, PS = (ProbabilityMeasure(name, Z) for name in ("P", "P_Z", "P_S"))
A, data = Kernel("A", Z**n, M)(z), (z, IID(PZ, n))
models = (theta, Mixture(A, data))
error = GeneralizationError(Sum(loss(theta, z[i]), (i, 1, n)) / n, (theta, A), data)
posterior = Posterior(A, data, theta)
B = MeanMarginal(posterior)
worst, J = Gibbs(loss(theta, w), (w, PS), -1 / beta), LogPartition(loss(theta, w), (w, PS), 1 / beta)


def mean_loss(measure):
    return Expect(loss(theta, w), (w, measure))


def four_divergences(seen):
    return beta * Expect(KL(seen, worst) - KL(PZ, worst) - KL(seen, PS) + KL(PZ, PS), models)


worst_case_optimal = Optimum(
    mean_loss(P) - beta * KL(P, PS), P, at=worst, sense="max", given=[P << PS], source=f"Problem 2 and {WORST}"
)
worst_case_density = Identity(RN(worst, PS, w), exp(loss(theta, w) / beta - J), almost_everywhere=(w, PS), source=WORST)
worst_case_maximum = Identity(mean_loss(worst) - beta * KL(worst, PS), beta * J, source=WORST)

first = Marginal(posterior, 1)
lemma_6 = Identity(error, Expect(mean_loss(PZ) - mean_loss(B), models), source=f"Lemma 6 {PAPER}")
lemma_6_first_point = Identity(
    error, Expect(mean_loss(PZ) - mean_loss(first), models), expect="refuted", source=f"A misreading of Lemma 6 {PAPER}"
)
lemma_7 = Identity(error, four_divergences(B), given=[PZ << PS], source=f"Lemma 7 {PAPER}")
lemma_7_first_point = Identity(
    error, four_divergences(first), given=[PZ << PS], expect="refuted", source=f"A misreading of Lemma 7 {PAPER}"
)

# Theorem 29 is printed twice, differently. Both use the informations of the dataset, not those of one point.
of_dataset = MutualInformation(A, data) + LautumInformation(A, data)
of_point = MutualInformation(B, models) + LautumInformation(B, models)
mismatch = log(RN(B, worst, w))
on_seen, on_fresh = Expect(mismatch, (w, B), models), Expect(mismatch, (w, PZ), models)
as_printed = [PZ << PS, B << PS, PZ << B, B << PZ]
printed = {"given": [*as_printed, Mixture(A, data) << A], "expect": "refuted", "source": f"Theorem 29 {PAPER}"}
correction = f"Correction of Theorem 29 {PAPER}"

theorem_29_first_printing = Identity(
    error, -beta / n * of_dataset + beta * on_seen - beta * Expect(log(RN(PZ, worst, w)), (w, PZ), models), **printed
)
theorem_29_second_printing = Identity(error, -beta / n * of_dataset + beta * on_seen - beta * on_fresh, **printed)

theorem_29 = Identity(
    error, -beta * of_point + beta * on_seen - beta * on_fresh, given=[PZ << PS, PZ << B], source=correction
)
theorem_29_mutual = Identity(
    error,
    -beta * MutualInformation(B, models) + beta * Expect(KL(B, worst) - KL(PZ, worst), models),
    given=[PZ << PS],
    source=correction,
)
dataset_mismatch = log(RN(posterior, IID(worst, n), z))
theorem_29_dataset = Identity(
    error,
    beta / n * (Expect(dataset_mismatch, (z, posterior), models) - Expect(dataset_mismatch, data, models) - of_dataset),
    given=[PZ << PS, Mixture(A, data) << A],
    source=correction,
)
theorem_29_one_point = theorem_29_second_printing.subs({n: 1}).but(source=f"The case n = 1 of Theorem 29 {PAPER}")

# The slides' "what if" repeats the condition of Theorem 14. These are the conditions that fit Theorem 29.
what_if = f'Correction of the "what if" after Theorem 29 {PAPER}'
theorem_29_what_if = Identity(error, -beta * of_point, given=[PZ << PS, PZ << B, Eq(on_seen, on_fresh)], source=what_if)
theorem_29_worst_posterior = Identity(error, -beta * of_point, given=[PZ << PS, Eq(B, worst)], source=what_if)
