"""Variations of an expectation due to a change of measure

G(P1, P2) is the mean of h under P1 minus its mean under P2. Any Gibbs measure of h writes it as divergences.
"""

from sympy import Function, Symbol, log

from symgibbs import *

SLIDES, PAPER = "Perlaza's slides", "in arXiv:2502.02887, as in Perlaza's slides"

Y = Space("Y")
y = Y.point("y")
h, lam = Function("h"), Symbol("lambda", real=True, nonzero=True)
Q = Measure("Q", Y)
P, P1, P2 = (ProbabilityMeasure(name, Y) for name in ("P", "P_1", "P_2"))


def gibbs_for(reference):
    return Gibbs(h(y), (y, reference), lam)


def G(first, second):
    return Variation(h(y), y, first, second)


gibbs, K = gibbs_for(Q), LogPartition(h(y), (y, Q), -lam)

variation_definition = Identity(
    G(P1, P2), Expect(h(y), (y, P1)) - Expect(h(y), (y, P2)), source=f"Definition of the variation, {SLIDES}"
)
lemma_3 = Identity(
    G(P, gibbs), (KL(P, gibbs) + KL(gibbs, Q) - KL(P, Q)) / lam, given=[P << Q], source=f"Lemma 3 {PAPER}"
)

# The slides prove Lemma 3 by rewriting D(P‖gibbs) four times.
in_proof = {"given": [P << Q], "source": f"Proof of Lemma 3 {PAPER}"}
lemma_3_step_1 = Identity(KL(P, gibbs), Expect(log(RN(Q, gibbs, y) * RN(P, Q, y)), (y, P)), **in_proof)
lemma_3_step_2 = Identity(KL(P, gibbs), Expect(log(RN(Q, gibbs, y)), (y, P)) + KL(P, Q), **in_proof)
lemma_3_step_3 = Identity(KL(P, gibbs), lam * Expect(h(y), (y, P)) + K + KL(P, Q), **in_proof)
lemma_3_step_4 = Identity(KL(P, gibbs), lam * G(P, gibbs) - KL(gibbs, Q) + KL(P, Q), **in_proof)

variation_through_gibbs = Identity(G(P1, P2), G(P1, gibbs) - G(P2, gibbs), source=f"Key observation, {SLIDES}")
theorem_4 = Identity(
    G(P1, P2),
    (KL(P1, gibbs) - KL(P2, gibbs) + KL(P2, Q) - KL(P1, Q)) / lam,
    given=[P1 << Q, P2 << Q],
    source=f"Theorem 4 {PAPER}",
)

# On an infinite space Theorem 4 can read ∞ − ∞. This form integrates each difference of divergences once.
theorem_4_one_integral = Identity(
    G(P1, P2),
    Variation(log(RN(Q, gibbs, y)), y, P1, P2) / lam,
    given=[P1 << Q, P2 << Q],
    source=f"A form with no infinite term of Theorem 4 {PAPER}",
)

# The reference may be counting measure, where D(P‖Q) is minus the entropy, or Lebesgue measure on an interval.
A = FiniteSpace("A")
a, counting = A.point("a"), Counting(A)
M1, M2, softmax = ProbabilityMeasure("P_1", A), ProbabilityMeasure("P_2", A), Gibbs(h(a), (a, counting), lam)
theorem_4_counting = Identity(
    Variation(h(a), a, M1, M2),
    (KL(M1, softmax) - KL(M2, softmax) + KL(M2, counting) - KL(M1, counting)) / lam,
    source=f"Remark on Theorem 4 {PAPER}",
)
theorem_4_lebesgue = theorem_4.subs({Q: Lebesgue(0, 1)}).but(source=f"Remark on Theorem 4 {PAPER}")

corollary_5_first = Identity(
    G(P1, P2),
    (KL(P1, gibbs_for(P2)) - KL(P2, gibbs_for(P2)) - KL(P1, P2)) / lam,
    given=[P1 << P2],
    source=f"Corollary 5 {PAPER}",
)
corollary_5_second = Identity(
    G(P1, P2),
    (KL(P1, gibbs_for(P1)) - KL(P2, gibbs_for(P1)) + KL(P2, P1)) / lam,
    given=[P2 << P1],
    source=f"Corollary 5 {PAPER}",
)
