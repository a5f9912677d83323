"""Radon–Nikodym derivatives

The folklore on which the slides rest. A derivative is fixed only almost everywhere; each rule says for which measure.
"""

from sympy import Function, Symbol, log

from symgibbs import *

X, Y = Space("X"), Space("Y")
x, y = X.point("x"), Y.point("y")
f, g = Function("f"), Function("g", nonnegative=True)
c = Symbol("c", positive=True)
P, Q, R = (Measure(name, Y) for name in "PQR")
PX, QX = ProbabilityMeasure("P_X", X), ProbabilityMeasure("Q_X", X)
W, V = Kernel("W", X, Y)(x), Kernel("V", X, Y)(x)
PY, joint = Mixture(W, (x, PX)), Joint(W, (x, PX))
posterior, product = Posterior(W, (x, PX), y), ProductMeasure(PX, PY)

change_of_measure = Identity(
    Expect(f(y), (y, P)), Expect(f(y) * RN(P, Q, y), (y, Q)), given=[P << Q], source="Folklore: change of measure"
)
radon_nikodym_theorem = Identity(
    WithDensity(RN(P, Q, y), (y, Q)), P, given=[P << Q], source="The Radon–Nikodym theorem"
)
rn_with_density = Identity(
    RN(WithDensity(g(y), (y, Q)), Q, y), g(y), almost_everywhere=(y, Q), source="Folklore: the density is unique"
)
rn_self = Identity(RN(P, P, y), 1, almost_everywhere=(y, P), source="Folklore: a measure against itself")
rn_proportional = Identity(RN(P, c * P, y), 1 / c, almost_everywhere=(y, P), source="Folklore: proportional measures")
rn_chain_rule = Identity(
    RN(P, Q, y) * RN(Q, R, y),
    RN(P, R, y),
    given=[P << Q, Q << R],
    almost_everywhere=(y, R),
    source="Folklore: the chain rule",
)
rn_inverse = Identity(
    RN(P, Q, y) * RN(Q, P, y),
    1,
    given=[P << Q, Q << P],
    almost_everywhere=(y, Q),
    source="Folklore: the multiplicative inverse",
)
rn_quotient = Identity(
    RN(P, Q, y),
    RN(P, R, y) / RN(Q, R, y),
    given=[P << Q, Q << R],
    almost_everywhere=(y, Q),
    source="Folklore: a ratio of densities",
)
rn_linear = Identity(
    RN(P + c * Q, R, y),
    RN(P, R, y) + c * RN(Q, R, y),
    given=[P << R, Q << R],
    almost_everywhere=(y, R),
    source="Folklore: linearity",
)
rn_against_sum = Identity(
    RN(P, P + Q, y) + RN(Q, P + Q, y), 1, almost_everywhere=(y, P + Q), source="Folklore: densities against the sum"
)
rn_product = Identity(
    RN(ProductMeasure(PX, P), ProductMeasure(QX, Q), (x, y)),
    RN(PX, QX, x) * RN(P, Q, y),
    given=[PX << QX, P << Q],
    almost_everywhere=((x, y), ProductMeasure(QX, Q)),
    source="Folklore: product measures",
)
rn_joint = Identity(
    RN(joint, Joint(V, (x, QX)), (x, y)),
    RN(PX, QX, x) * RN(W, V, y),
    given=[PX << QX, W << V],
    almost_everywhere=((x, y), Joint(V, (x, QX))),
    source="Folklore: joint measures",
)
rn_mixture = Identity(
    RN(PY, Q, y),
    Expect(RN(W, Q, y), (x, PX)),
    given=[W << Q],
    almost_everywhere=(y, Q),
    source="Folklore: the density of a mixture",
)
rn_unit_mean = Identity(
    Expect(RN(W, PY, y), (x, PX)), 1, almost_everywhere=(y, PY), source="Folklore: the unit measure"
)
rn_bayes = Identity(
    RN(posterior, PX, x),
    RN(joint, product, (x, y)),
    almost_everywhere=((x, y), product),
    source="Folklore: Bayes' rule",
)
rn_inverse_bayes = Identity(
    RN(PX, posterior, x),
    RN(PY, W, y),
    given=[PY << W],
    almost_everywhere=((x, y), joint),
    source="Folklore: the inverse Bayes rule",
)
posterior_density = Identity(
    RN(posterior, PX, x),
    RN(W, Q, y) / RN(PY, Q, y),
    given=[W << Q],
    almost_everywhere=((x, y), product),
    source="Bayes' rule with densities",
)
disintegration = Identity(
    Expect(f(x, y), (y, W), (x, PX)), Expect(f(x, y), (x, posterior), (y, PY)), source="Disintegration of a joint law"
)
kl_change_of_reference = Identity(
    KL(P, R),
    KL(P, Q) + Expect(log(RN(Q, R, y)), (y, P)),
    given=[P << Q, Q << R],
    source="Relative entropy under a change of reference",
)
