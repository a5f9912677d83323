"""Expected variations, and mutual and lautum information

The variation of the mean of h(X, Y) when the law of Y given X changes, in particular to the law of Y.
"""

from sympy import Function, Symbol, log

from symgibbs import *

SLIDES, PAPER = "Perlaza's slides", "in arXiv:2502.02887, as in Perlaza's slides"

X, Y = Space("X"), Space("Y")
x, y = X.point("x"), Y.point("y")
h, lam = Function("h"), Symbol("lambda", real=True, nonzero=True)
PX, Q = ProbabilityMeasure("P_X", X), Measure("Q", Y)
W, W1, W2 = (Kernel(name, X, Y)(x) for name in ("W", "W_1", "W_2"))
inputs = (x, PX)
PY, gibbs = Mixture(W, inputs), Gibbs(h(x, y), (y, Q), lam)


def G(first, second):
    return ExpectedVariation(h(x, y), y, first, second, inputs)


def mean(joint):
    return Expect(h(x, y), ((x, y), joint))


def both_informations(channel):
    return MutualInformation(channel, inputs) + LautumInformation(channel, inputs)


kernel_has_mass_one = Identity(Expect(1, (y, W)), 1, source=f"Definition of a conditional measure, {SLIDES}")

definition = f"Definition of the expected variation, {SLIDES}"
expected_variation_iterated = Identity(
    G(W1, W2), Expect(Expect(h(x, y), (y, W1)) - Expect(h(x, y), (y, W2)), inputs), source=definition
)
expected_variation_joint = Identity(G(W1, W2), mean(Joint(W1, inputs)) - mean(Joint(W2, inputs)), source=definition)
expected_variation_pointwise = Identity(G(W1, W2), Expect(Variation(h(x, y), y, W1, W2), inputs), source=definition)
expected_variation_decoupling = Identity(
    G(PY, W), mean(ProductMeasure(PX, PY)) - mean(Joint(W, inputs)), source=f"Special case, {SLIDES}"
)

mutual_information_definition = Identity(
    MutualInformation(W, inputs), Expect(KL(W, PY), inputs), source=f"Definition of mutual information, {SLIDES}"
)
lautum_information_definition = Identity(
    LautumInformation(W, inputs), Expect(KL(PY, W), inputs), source=f"Definition of lautum information, {SLIDES}"
)

# The slides give two theorems the number 6.
theorem_6_divergences = Identity(
    G(W1, W2),
    Expect(KL(W1, gibbs) - KL(W2, gibbs) + KL(W2, Q) - KL(W1, Q), inputs) / lam,
    given=[W1 << Q, W2 << Q],
    source=f"Theorem 6 {PAPER}",
)
mismatch = log(RN(W, gibbs, y))
theorem_6_information = Identity(
    G(PY, W),
    (both_informations(W) + Expect(mismatch, (y, PY), inputs) - Expect(mismatch, (y, W), inputs)) / lam,
    given=[W << Q, PY << W],
    source=f"Theorem 6 {PAPER}",
)
corollary_9 = Identity(G(Mixture(gibbs, inputs), gibbs), both_informations(gibbs) / lam, source=f"Corollary 9 {PAPER}")
