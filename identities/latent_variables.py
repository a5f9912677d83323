"""The evidence lower bound and EM

A latent z has the prior P, and the observation x has the law W(z), of positive density with respect to μ.
"""

from sympy import log

from symgibbs import *

Z, X = Space("Z"), Space("X")
z, x = Z.point("z"), X.point("x")
P, q, mu = ProbabilityMeasure("P", Z), ProbabilityMeasure("q", Z), Measure("mu", X)
W, V = Kernel("W", Z, X)(z), Kernel("V", Z, X)(z)
encoder, data = Kernel("E", X, Z)(x), (x, ProbabilityMeasure("P_X", X))
each_x = {"almost_everywhere": (x, mu)}
positive = [W << mu, mu << W]


def posterior(decoder):
    return Posterior(decoder, (z, P), x)


def log_evidence(decoder):
    return log(RN(Mixture(decoder, (z, P)), mu, x))


def elbo(guess, decoder=W):
    return Expect(log(RN(decoder, mu, x)), (z, guess)) - KL(guess, P)


elbo_gap = Identity(
    log_evidence(W) - elbo(q), KL(q, posterior(W)), given=[*positive, q << P], **each_x, source="The gap of the ELBO"
)
elbo_bound = Inequality(
    log_evidence(W), ">=", elbo(q), given=[*positive, q << P], **each_x, source="The evidence lower bound (ELBO)"
)
elbo_at_posterior = Identity(
    elbo(posterior(W)), log_evidence(W), given=positive, **each_x, source="The ELBO is tight at the posterior"
)
e_step = Optimum(
    elbo(q), q, at=posterior(W), sense="max", given=[*positive, q << P], **each_x, source="The E step of EM"
)
em_ascent = Inequality(
    log_evidence(V) - log_evidence(W),
    ">=",
    elbo(posterior(W), V) - elbo(posterior(W), W),
    given=[*positive, V << mu, mu << V],
    **each_x,
    source="EM: the evidence gains at least what the M step gains",
)
posterior_is_gibbs = Identity(
    posterior(W),
    Gibbs(-log(RN(W, mu, x)), (z, P), 1),
    given=positive,
    **each_x,
    source="The Bayesian posterior is the Gibbs measure of the log-loss",
)
importance_sampled_evidence = Identity(
    Expect(RN(W, mu, x) * RN(P, q, z), (z, q)),
    RN(Mixture(W, (z, P)), mu, x),
    given=[W << mu, P << q],
    **each_x,
    source="Importance sampling estimates the evidence without bias",
)
aggregate_posterior = Identity(
    Expect(KL(encoder, P), data),
    MutualInformation(encoder, data) + KL(Mixture(encoder, data), P),
    given=[encoder << P],
    source="The rate term of the ELBO, split at the aggregate posterior",
)
