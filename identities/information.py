"""Mutual and lautum information of a channel

The input x has the law P_X, and the output the law W(x).
"""

from sympy import Symbol, log

from symgibbs import *

X, Y, Z = Space("X"), Space("Y"), Space("Z")
x, y = X.point("x"), Y.point("y")
a = Symbol("a", positive=True)
PX, QX, Q = ProbabilityMeasure("P_X", X), ProbabilityMeasure("Q_X", X), ProbabilityMeasure("Q", Y)
W, V, T, guess = Kernel("W", X, Y)(x), Kernel("V", X, Y)(x), Kernel("T", Y, Z)(y), Kernel("B", Y, X)(y)
inputs = (x, PX)
PY, joint, posterior = Mixture(W, inputs), Joint(W, inputs), Posterior(W, inputs, y)
I, L = MutualInformation(W, inputs), LautumInformation(W, inputs)

information_joint = Identity(I, KL(joint, ProductMeasure(PX, PY)), source="Mutual information from the joint law")
information_posterior = Identity(
    I, Expect(KL(posterior, PX), (y, PY)), source="Mutual information as the mean gain of the posterior"
)
lautum_posterior = Identity(
    L, Expect(KL(PX, posterior), (y, PY)), given=[PY << W], source="Lautum information is symmetric"
)
information_nonnegative = Inequality(0, "<=", I, source="Mutual information is non-negative")
lautum_nonnegative = Inequality(0, "<=", L, source="Lautum information is non-negative")
information_plus_lautum = Identity(
    I + L,
    ExpectedVariation(log(RN(W, Q, y)), y, W, PY, inputs),
    given=[W << Q, PY << W],
    source="Mutual plus lautum information is a variation of the log-likelihood",
)
golden_formula = Identity(I, Expect(KL(W, Q), inputs) - KL(PY, Q), given=[W << Q], source="The golden formula")
information_radius = Optimum(
    Expect(KL(W, Q), inputs),
    Q,
    at=PY,
    sense="min",
    source="The golden formula: the output law is the centre of the channel",
)
information_product_reference = Identity(
    KL(joint, ProductMeasure(QX, Q)),
    I + KL(PX, QX) + KL(PY, Q),
    given=[PX << QX, W << Q],
    source="The golden formula, for both marginals",
)
barber_agakov = Inequality(
    I,
    ">=",
    Expect(log(RN(guess, PX, x)), (y, W), inputs),
    given=[guess << PX, PX << guess],
    source="The Barber–Agakov bound",
)
information_cascade_decreases = Inequality(
    MutualInformation(Mixture(T, (y, W)), inputs), "<=", I, source="The data processing inequality, for a cascade"
)
information_of_cascade = Identity(
    MutualInformation(Joint(T, (y, W)), inputs), I, source="The chain rule: a second channel adds no information"
)
information_concave = Inequality(
    MutualInformation(W, (x, a * PX + (1 - a) * QX)),
    ">=",
    a * I + (1 - a) * MutualInformation(W, (x, QX)),
    given=[a < 1],
    source="Mutual information is concave in the input law",
)
information_convex = Inequality(
    MutualInformation(a * W + (1 - a) * V, inputs),
    "<=",
    a * I + (1 - a) * MutualInformation(V, inputs),
    given=[a < 1],
    source="Mutual information is convex in the channel",
)
