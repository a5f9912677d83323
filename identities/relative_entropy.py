"""Relative entropy: chain rules, tensorisation and convexity"""

from sympy import Function, Sum, Symbol, log

from symgibbs import *

X, Y = Space("X"), Space("Y")
x, y = X.point("x"), Y.point("y")
g, h = Function("g"), Function("h")
a, c, t = Symbol("a", positive=True), Symbol("c", positive=True), Symbol("t", real=True)
n, i = Symbol("n", positive=True, integer=True), Symbol("i", positive=True, integer=True)
sample = (X**n).point("z")
P, Q, P2, Q2 = (ProbabilityMeasure(name, X) for name in ("P", "Q", "P_2", "Q_2"))
R, S = ProbabilityMeasure("R", Y), ProbabilityMeasure("S", Y)
mu, nu = Measure("mu", X), Measure("nu", X)
W, V = Kernel("W", X, Y)(x), Kernel("V", X, Y)(x)
PW, QW = Mixture(W, (x, P)), Mixture(W, (x, Q))

kl_self = Identity(KL(mu, mu), 0, source="Relative entropy of a measure from itself")
kl_nonnegative = Inequality(KL(P, Q), ">=", 0, source="Gibbs' inequality")
kl_scaled_reference = Identity(
    KL(P, c * mu), KL(P, mu) - log(c), given=[P << mu], source="Relative entropy from a scaled reference"
)
log_sum_inequality = Inequality(
    Expect(1, (x, mu)) * log(Expect(1, (x, mu)) / Expect(1, (x, nu))),
    "<=",
    KL(mu, nu),
    given=[mu << nu],
    source="The log-sum inequality",
)

kl_chain_rule = Identity(
    KL(Joint(W, (x, P)), Joint(V, (x, Q))) - KL(P, Q),
    Expect(KL(W, V), (x, P)),
    given=[P << Q, W << V],
    source="The chain rule",
)
kl_chain_rule_backwards = Identity(
    KL(P, Q),
    KL(PW, QW) + Expect(KL(Posterior(W, (x, P), y), Posterior(W, (x, Q), y)), (y, PW)),
    given=[P << Q],
    source="The chain rule, through the posteriors",
)
kl_same_channel = Identity(
    KL(Joint(W, (x, P)), Joint(W, (x, Q))), KL(P, Q), given=[P << Q], source="The chain rule, for one channel"
)
kl_data_processing = Inequality(KL(P, Q), ">=", KL(PW, QW), given=[P << Q], source="The data processing inequality")
kl_pushforward = Inequality(
    KL(Pushforward(g(x), (x, P)), Pushforward(g(x), (x, Q))),
    "<=",
    KL(P, Q),
    given=[P << Q],
    source="The data processing inequality, for a statistic",
)
kl_conditioning = Inequality(
    KL(PW, Mixture(V, (x, P))),
    "<=",
    Expect(KL(W, V), (x, P)),
    given=[W << V],
    source="Conditioning increases divergence",
)
kl_jointly_convex = Inequality(
    KL(a * P + (1 - a) * P2, a * Q + (1 - a) * Q2),
    "<=",
    a * KL(P, Q) + (1 - a) * KL(P2, Q2),
    given=[a < 1, P << Q, P2 << Q2],
    source="Joint convexity",
)

kl_product = Identity(
    KL(ProductMeasure(P, R), ProductMeasure(Q, S)),
    KL(P, Q) + KL(R, S),
    given=[P << Q, R << S],
    source="Tensorisation, for two factors",
)
kl_iid = Identity(KL(IID(P, n), IID(Q, n)) / n, KL(P, Q), given=[P << Q], source="Tensorisation, for n draws")
kl_superadditive = Inequality(
    KL(Joint(W, (x, P)), ProductMeasure(Q, S)),
    ">=",
    KL(P, Q) + KL(PW, S),
    given=[P << Q, W << S],
    source="Tensorisation: superadditivity against a product",
)
log_partition_iid = Identity(
    LogPartition(Sum(h(sample[i]), (i, 1, n)), (sample, IID(Q, n)), t),
    n * LogPartition(h(x), (x, Q), t),
    source="Tensorisation of the cumulant generating function",
)
