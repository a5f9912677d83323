"""Results from the literature, written down before any was run: `symgibbs check benchmarks/literature_1.py`.

They measure how the prover does on statements that it was not built from. The sources are cited from memory.
"""

from sympy import Abs, Derivative, Eq, Function, Lambda, Min, Rational, Sum, Symbol, exp, log, sqrt

from symgibbs import *

X, Y, Z = Space("X"), Space("Y"), Space("Z")
x, x2, y, y2, z = X.point("x"), X.point("x_2"), Y.point("y"), Y.point("y_2"), Z.point("z")
f, g, h, r, phi = Function("f"), Function("g"), Function("h"), Function("r"), DivergenceGenerator("phi")
c, m, t = (Symbol(name, real=True) for name in "cmt")
u, alpha, beta, sigma, tau = (Symbol(name, positive=True) for name in ("u", "alpha", "beta", "sigma", "tau"))
n, i, j = (Symbol(name, positive=True, integer=True) for name in "nij")
mu = Measure("mu", Y)
P, Q, R = (ProbabilityMeasure(name, Y) for name in "PQR")
PX, QX = ProbabilityMeasure("P_X", X), ProbabilityMeasure("Q_X", X)
W, V, U, T = Kernel("W", X, Y), Kernel("V", X, Y), Kernel("U", X, Z), Kernel("T", Y, Y)
PXY, PY, posterior = Joint(W(x), (x, PX)), Mixture(W(x), (x, PX)), Posterior(W(x), (x, PX), y)
A1, A2, A3, B1, B2, B3 = random_variables("A_1 A_2 A_3 B_1 B_2 B_3")
tilted = Gibbs(h(y), (y, mu), -t)
likelihood, evidence = RN(W(x), mu, y), RN(PY, mu, y)

# Statistics.
total_covariance = Identity(
    Covariance(f(x, y), g(x, y), ((x, y), PXY)),
    Expect(Covariance(f(x, y), g(x, y), (y, W(x))), (x, PX))
    + Covariance(Expect(f(x, y), (y, W(x))), Expect(g(x, y), (y, W(x))), (x, PX)),
    source="Ross, A First Course in Probability, chapter 7",
)
sample = (Y**n).point("d")
sample_mean = Sum(f(sample[j]), (j, 1, n)) / n
bessel_correction = Identity(
    Expect(Sum((f(sample[i]) - sample_mean) ** 2, (i, 1, n)), (sample, IID(P, n))),
    (n - 1) * Variance(f(y), (y, P)),
    source="Casella and Berger, Statistical Inference, section 5.2",
)
best_coefficient = Covariance(f(y), g(y), (y, P)) / Variance(g(y), (y, P))
control_variate = Identity(
    Variance(f(y) - best_coefficient * g(y), (y, P)),
    Variance(f(y), (y, P)) - Covariance(f(y), g(y), (y, P)) ** 2 / Variance(g(y), (y, P)),
    given=[Variance(g(y), (y, P)) > 0],
    source="Glasserman, Monte Carlo Methods in Financial Engineering, section 4.1",
)
harmonic_mean_of_the_likelihood = Identity(
    Expect(1 / likelihood, (x, posterior)),
    1 / evidence,
    given=[W(x) << mu, mu << W(x)],
    almost_everywhere=(y, PY),
    source="Newton and Raftery (1994)",
)
sequential_updating = Identity(
    Posterior(U(x), (x, posterior), z),
    Posterior(ProductMeasure(W(x), U(x)), (x, PX), (y, z)),
    almost_everywhere=((y, z), Mixture(ProductMeasure(W(x), U(x)), (x, PX))),
    source="Bernardo and Smith, Bayesian Theory, section 2.4",
)
ingster_second_moment = Identity(
    1 + ChiSquared(PY, Q),
    Expect(RN(W(x), Q, y) * RN(W(x2), Q, y), (y, Q), (x2, PX), (x, PX)),
    given=[W(x) << Q],
    source="Ingster and Suslina (2003)",
)
rao_blackwell = Inequality(
    Expect((Expect(f(x, y), (y, W(x))) - c) ** 2, (x, PX)),
    "<=",
    Expect((f(x, y) - c) ** 2, ((x, y), PXY)),
    source="Blackwell (1947)",
)
cramer_rao = Inequality(
    Variance(f(y), (y, tilted)),
    ">=",
    Derivative(Expect(f(y), (y, tilted)), t) ** 2 / Variance(h(y), (y, tilted)),
    given=[Variance(h(y), (y, tilted)) > 0],
    source="Lehmann and Casella, Theory of Point Estimation, section 2.5",
)
efron_stein = Inequality(
    Variance(f(x, y), ((x, y), ProductMeasure(PX, P))),
    "<=",
    Expect(Variance(f(x, y), (x, PX)), (y, P)) + Expect(Variance(f(x, y), (y, P)), (x, PX)),
    source="Efron and Stein (1981)",
)
popoviciu = Inequality(
    Variance(f(y), (y, P)), "<=", (c - m) ** 2 / 4, given=[f(y) >= m, f(y) <= c], source="Popoviciu (1935)"
)

# Information theory.
pythagorean_theorem = Identity(
    KL(P, Q),
    KL(P, Gibbs(h(y), (y, Q), -t)) + KL(Gibbs(h(y), (y, Q), -t), Q),
    given=[P << Q, Eq(Expect(h(y), (y, P)), Expect(h(y), (y, Gibbs(h(y), (y, Q), -t))))],
    source="Csiszár (1975)",
)
sibson_centre = Gibbs(log(Expect(RN(W(x), Q, y) ** alpha, (x, PX))) / alpha, (y, Q), -1)
sibson_identity = Identity(
    Renyi(alpha, PXY, ProductMeasure(PX, Q)),
    Renyi(alpha, PXY, ProductMeasure(PX, sibson_centre)) + Renyi(alpha, sibson_centre, Q),
    given=[alpha > 1, W(x) << Q, Q << W(x)],
    source="Sibson (1969)",
)
jensen_shannon_is_an_information = Identity(
    JensenShannon(P, Q),
    MutualInformation(c * P + (1 - c) * Q, (c, Bernoulli(Rational(1, 2)))),
    source="Lin (1991)",
)
hellinger_tensorises = Identity(
    SquaredHellinger(IID(P, n), IID(Q, n)),
    2 - 2 * (1 - SquaredHellinger(P, Q) / 2) ** n,
    source="Tsybakov, Introduction to Nonparametric Estimation, section 2.4",
)
scheffe = Identity(
    TotalVariation(P, Q),
    1 - Expect(Min(RN(P, mu, y), RN(Q, mu, y)), (y, mu)),
    given=[P << mu, Q << mu],
    source="Tsybakov, Introduction to Nonparametric Estimation, section 2.4",
)
generator_up_to_an_affine_term = Identity(
    FDivergence(Lambda(u, phi(u) + c * (u - 1)), P, Q),
    FDivergence(phi, P, Q),
    given=[P << Q],
    source="Liese and Vajda (2006)",
)
csiszar_sum = Identity(
    Information(A3, B2, conditioned_on=B1) + Information((A2, A3), B1),
    Information(B1, A2, conditioned_on=A3) + Information((B1, B2), A3),
    source="El Gamal and Kim, Network Information Theory, section 2.3",
)
conservation_of_directed_information = Identity(
    Information((A1, A2), (B1, B2)),
    Information(A1, B1) + Information((A1, A2), B2, conditioned_on=B1) + Information(B1, A2, conditioned_on=A1),
    source="Massey and Massey (2005)",
)
bretagnolle_huber = Inequality(
    TotalVariation(P, Q), "<=", sqrt(1 - exp(-KL(P, Q))), given=[P << Q], source="Bretagnolle and Huber (1979)"
)
total_variation_triangle = Inequality(
    TotalVariation(P, R),
    "<=",
    TotalVariation(P, Q) + TotalVariation(Q, R),
    source="Levin and Peres, Markov Chains and Mixing Times, section 4.1",
)
renyi_grows_with_its_order = Inequality(
    Renyi(alpha, P, Q),
    "<=",
    Renyi(beta, P, Q),
    given=[alpha > 1, alpha < beta, P << Q],
    source="van Erven and Harremoës (2014)",
)
independent_inputs = Inequality(
    Information((A1, A2), (B1, B2)),
    ">=",
    Information(A1, B1) + Information(A2, B2),
    given=[Independent(A1, A2)],
    source="Polyanskiy and Wu, Information Theory: From Coding to Learning, chapter 6",
)

# Learning theory.
bias_variance_noise = Identity(
    Expect((f(x) - g(y)) ** 2, (y, P), (x, PX)),
    (Expect(f(x), (x, PX)) - Expect(g(y), (y, P))) ** 2 + Variance(f(x), (x, PX)) + Variance(g(y), (y, P)),
    source="Geman, Bienenstock and Doursat (1992)",
)
geometric_mean = Gibbs(Expect(log(likelihood), (x, PX)), (y, mu), -1)
bias_variance_for_log_loss = Identity(
    Expect(KL(P, W(x)), (x, PX)),
    KL(P, geometric_mean) + Expect(KL(geometric_mean, W(x)), (x, PX)),
    given=[W(x) << mu, mu << W(x), P << mu],
    source="Heskes (1998)",
)
boltzmann_learning_rule = Identity(
    Derivative(KL(P, tilted), t),
    Expect(h(y), (y, tilted)) - Expect(h(y), (y, P)),
    given=[P << mu],
    source="Ackley, Hinton and Sejnowski (1985)",
)
hoeffding_lemma = Inequality(
    LogPartition(f(y) - Expect(f(y), (y, P)), (y, P), t),
    "<=",
    t**2 / 8,
    given=[f(y) >= 0, f(y) <= 1],
    source="Hoeffding (1963)",
)
bounded_loss_under_shift = Inequality(
    Abs(Expect(f(y), (y, P)) - Expect(f(y), (y, Q))),
    "<=",
    2 * c * TotalVariation(P, Q),
    given=[Abs(f(y)) <= c],
    source="Ben-David et al. (2010)",
)
renyi_change_of_measure = Inequality(
    Expect(f(y), (y, P)),
    "<=",
    sqrt(exp(Renyi(2, P, Q)) * Expect(f(y) ** 2, (y, Q))),
    given=[P << Q],
    source="Bégin, Germain, Laviolette and Roy (2016)",
)

# Variational inference: x is latent and y is observed.
gaussian_encoder_penalty = Identity(
    KL(Normal(m, sigma), Normal(0, 1)),
    (m**2 + sigma**2 - 1 - log(sigma**2)) / 2,
    source="Kingma and Welling (2014), appendix B",
)
emission = Gibbs(h(x, y), (y, mu), -t)
fisher_identity = Identity(
    Derivative(log(RN(Mixture(emission, (x, PX)), mu, y)), t),
    Expect(Derivative(log(RN(emission, mu, y)), t), (x, Posterior(emission, (x, PX), y))),
    almost_everywhere=(y, mu),
    source="Cappé, Moulines and Rydén, Inference in Hidden Markov Models, section 10.1",
)
weight, weight2 = likelihood * RN(PX, QX, x), RN(W(x2), mu, y) * RN(PX, QX, x2)
importance_weighting_tightens = Inequality(
    Expect(log(weight), (x, QX)),
    "<=",
    Expect(log((weight + weight2) / 2), (x2, QX), (x, QX)),
    given=[W(x) << mu, mu << W(x), PX << QX, QX << PX],
    almost_everywhere=(y, mu),
    source="Burda, Grosse and Salakhutdinov (2016)",
)
contrastive_upper_bound = Inequality(
    MutualInformation(W(x), (x, PX)),
    "<=",
    Expect(log(likelihood), (y, W(x)), (x, PX)) - Expect(log(likelihood), (y, PY), (x, PX)),
    given=[W(x) << mu, mu << W(x)],
    source="Cheng et al. (2020)",
)

# Reinforcement learning: x is a context and y an action.
doubly_robust_estimator = Identity(
    Expect(Expect(g(x, y), (y, W(x))) + RN(W(x), V(x), y) * (r(x, y) - g(x, y)), (y, V(x)), (x, PX)),
    Expect(r(x, y), (y, W(x)), (x, PX)),
    given=[W(x) << V(x)],
    source="Dudík, Langford and Li (2011)",
)
softmax = Gibbs(h(x, y), (y, V(x)), -t)
policy_gradient_with_baseline = Identity(
    Derivative(Expect(r(x, y), (y, softmax), (x, PX)), t),
    Expect((r(x, y) - g(x)) * Derivative(log(RN(softmax, V(x), y)), t), (y, softmax), (x, PX)),
    source="Williams (1992)",
)
soft_maximum_is_a_non_expansion = Inequality(
    LogPartition(f(y), (y, Q), beta) / beta - LogPartition(g(y), (y, Q), beta) / beta,
    "<=",
    c,
    given=[f(y) - g(y) <= c],
    source="Asadi and Littman (2017)",
)

# Statistical physics: f and g are energies.
state_f, state_g = Gibbs(f(y), (y, mu), beta), Gibbs(g(y), (y, mu), beta)
free_f, free_g = -LogPartition(f(y), (y, mu), -beta) / beta, -LogPartition(g(y), (y, mu), -beta) / beta
bennett_acceptance_ratio = Identity(
    exp(-beta * (free_g - free_f)),
    Expect(1 / (1 + exp(beta * (g(y) - f(y)))), (y, state_f))
    / Expect(1 / (1 + exp(beta * (f(y) - g(y)))), (y, state_g)),
    source="Bennett (1976)",
)
heat_capacity = Identity(
    Derivative(Expect(f(y), (y, Gibbs(f(y), (y, mu), 1 / tau))), tau),
    Variance(f(y), (y, Gibbs(f(y), (y, mu), 1 / tau))) / tau**2,
    source="Pathria, Statistical Mechanics, section 3.6",
)
fluctuation_theorem_for_information = Identity(
    Expect(exp(-log(RN(W(x), PY, y))), ((x, y), PXY)),
    1,
    given=[W(x) << PY, PY << W(x)],
    source="Sagawa and Ueda (2010)",
)
gibbs_bogoliubov = Inequality(
    free_g, "<=", free_f + Expect(g(y) - f(y), (y, state_f)), source="Feynman, Statistical Mechanics, section 2.11"
)
second_law = Inequality(
    KL(Mixture(T(y), (y, P)), Q),
    "<=",
    KL(P, Q),
    given=[P << Q, Eq(Mixture(T(y), (y, Q)), Q)],
    source="Cover and Thomas, Elements of Information Theory, section 4.4",
)
