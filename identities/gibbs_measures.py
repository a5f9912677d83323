"""Gibbs measures and the free energy

The Gibbs measure has density exp(−λh − K(−λ)) with respect to Q, and optimises the mean of h plus D(P‖Q)/λ.
"""

from sympy import Derivative, Function, Symbol, exp, log

from symgibbs import *

SLIDES, PAPER = "Perlaza's slides", "in arXiv:2502.02887, as in Perlaza's slides"

Y = Space("Y")
y = Y.point("y")
h, g = Function("h"), Function("g")
s, t, c = (Symbol(name, real=True) for name in "stc")
lam = Symbol("lambda", real=True, nonzero=True)
Q = Measure("Q", Y)
P, Q1 = ProbabilityMeasure("P", Y), ProbabilityMeasure("Q", Y)  # Q1 is a reference of mass 1


def K(argument, reference=Q):
    return LogPartition(h(y), (y, reference), argument)


def tilted(argument, reference=Q):
    """The measure of density proportional to exp(argument·h)."""
    return Gibbs(h(y), (y, reference), -argument)


def mean(measure):
    return Expect(h(y), (y, measure))


gibbs, free_energy, objective = tilted(-lam), -K(-lam) / lam, mean(P) + KL(P, Q) / lam

log_partition_definition = Identity(K(t), log(Expect(exp(t * h(y)), (y, Q))), source=f"Definition of K, {SLIDES}")
gibbs_definition = Identity(
    RN(gibbs, Q, y),
    exp(-lam * h(y) - K(-lam)),
    almost_everywhere=(y, Q),
    source=f"Definition of the Gibbs measure, {SLIDES}",
)
gibbs_is_probability = Identity(Expect(1, (y, gibbs)), 1, source=f"Definition of the Gibbs measure, {SLIDES}")
gibbs_at_zero = Identity(
    tilted(0), Q / Expect(1, (y, Q)), source=f"Definition of the Gibbs measure, at λ = 0, {SLIDES}"
)

lemma_1_gap = Identity(objective - free_energy, KL(P, gibbs) / lam, given=[P << Q], source=f"Behind Lemma 1 {PAPER}")
lemma_1_min = Optimum(objective, P, at=gibbs, sense="min", given=[P << Q, lam > 0], source=f"Lemma 1 {PAPER}")
lemma_1_max = Optimum(objective, P, at=gibbs, sense="max", given=[P << Q, lam < 0], source=f"Lemma 1 {PAPER}")

lemma_2_primal = Identity(free_energy, mean(gibbs) + KL(gibbs, Q) / lam, source=f"Lemma 2 {PAPER}")
lemma_2_reverse_printed = Identity(
    free_energy, mean(Q) - KL(Q, gibbs) / lam, expect="refuted", source=f"Lemma 2 {PAPER}"
)
lemma_2_reverse = Identity(
    -K(-lam, Q1) / lam, mean(Q1) - KL(Q1, tilted(-lam, Q1)) / lam, source=f"Correction of Lemma 2 {PAPER}"
)
lemma_2_reverse_finite_mass = Identity(
    Expect(1, (y, Q)) * free_energy, mean(Q) - KL(Q, gibbs) / lam, source=f"Correction of Lemma 2 {PAPER}"
)
lemma_2_min = Inequality(free_energy, "<=", objective, given=[P << Q, lam > 0], source=f"Lemma 2 {PAPER}")
lemma_2_max = Inequality(free_energy, ">=", objective, given=[P << Q, lam < 0], source=f"Lemma 2 {PAPER}")

# K generates the cumulants of h.
cumulant_mean = Identity(
    substitute(Derivative(K(t, Q1), t), {t: 0}), mean(Q1), source=f"K as a cumulant generating function, {SLIDES}"
)
cumulant_variance = Identity(
    substitute(Derivative(K(t, Q1), (t, 2)), {t: 0}),
    Variance(h(y), (y, Q1)),
    source=f"K as a cumulant generating function, {SLIDES}",
)
log_partition_slope = Identity(Derivative(K(t), t), mean(tilted(t)), source="Exponential families: the mean parameter")
log_partition_convex = Inequality(Derivative(K(t), (t, 2)), ">=", 0, source="Convexity of the log-partition function")
linear_response = Identity(
    Derivative(Expect(g(y), (y, gibbs)), lam),
    -Covariance(g(y), h(y), (y, gibbs)),
    source="The fluctuation–response relation",
)
kl_gibbs_gibbs = Identity(
    KL(tilted(s), tilted(t)),
    (s - t) * mean(tilted(s)) + K(t) - K(s),
    source="Exponential families: relative entropy between two members",
)
jeffreys_gibbs_gibbs = Identity(
    KL(tilted(s), tilted(t)) + KL(tilted(t), tilted(s)),
    (s - t) * (mean(tilted(s)) - mean(tilted(t))),
    source="Exponential families: Jeffreys divergence between two members",
)
gibbs_gibbs = Identity(tilted(s, tilted(t)), tilted(s + t), source="Exponential families: tilts add up")
gibbs_shift = Identity(Gibbs(h(y) + c, (y, Q), lam), gibbs, source="A constant added to the energy changes nothing")
gibbs_mean_monotone = Inequality(
    mean(tilted(s)), "<=", mean(tilted(t)), given=[s <= t], source="Exponential families: the mean increases"
)
