"""More results from the literature, written down before any was run: `symgibbs check benchmarks/literature_2.py`.

The sources are cited from memory.
"""

from sympy import Abs, Derivative, Function, Max, Min, Rational, Sum, Symbol, exp, log, sqrt

from symgibbs import *

X, Y, Z = Space("X"), Space("Y"), Space("Z")
x, x2, y, y2, z = X.point("x"), X.point("x_2"), Y.point("y"), Y.point("y_2"), Z.point("z")
f, g, h, r = map(Function, "fghr")
w = Function("w", positive=True)
c, s, t = (Symbol(name, real=True) for name in "cst")
u, a, beta = (Symbol(name, positive=True) for name in ("u", "a", "beta"))
n, i = (Symbol(name, positive=True, integer=True) for name in "ni")
mu = Measure("mu", Y)
P, Q, R = (ProbabilityMeasure(name, Y) for name in "PQR")
PX, QX = ProbabilityMeasure("P_X", X), ProbabilityMeasure("Q_X", X)
W, V, U = Kernel("W", X, Y), Kernel("V", X, Y), Kernel("U", Y, Z)
PY, QY = Mixture(W(x), (x, PX)), Mixture(W(x), (x, QX))
A, B, C, D = random_variables("A B C D")
H, I = Entropy, Information
sample, half = (Y**n).point("d"), Rational(1, 2)


def mean(term, law=P):
    return Expect(term, (y, law))


def tilt(potential, law=Q):
    return Gibbs(potential, (y, law), -1)


def cumulant(at, law=Q):
    return LogPartition(h(y), (y, law), at)


# Statistical physics.
zwanzig = Identity(
    LogPartition(g(y), (y, mu), -beta) - LogPartition(h(y), (y, mu), -beta),
    log(mean(exp(-beta * (g(y) - h(y))), Gibbs(h(y), (y, mu), beta))),
    source="Zwanzig (1954)",
)
first, second = Gibbs(g(y), (y, mu), 1), Gibbs(h(y), (y, mu), 1)
bridge_sampling = Identity(
    mean(exp(-g(y)), mu) / mean(exp(-h(y)), mu),
    mean(w(y) * exp(-g(y)), second) / mean(w(y) * exp(-h(y)), first),
    source="Meng and Wong (1996)",
)
umbrella_sampling = Identity(
    mean(f(y), second),
    mean(f(y) * exp(g(y)), Gibbs(h(y) + g(y), (y, mu), 1)) / mean(exp(g(y)), Gibbs(h(y) + g(y), (y, mu), 1)),
    source="Torrie and Valleau (1977)",
)
geometric_path = Gibbs(t * g(y) + (1 - t) * h(y), (y, mu), 1)
thermodynamic_integration = Identity(
    Derivative(LogPartition(t * g(y) + (1 - t) * h(y), (y, mu), -1), t),
    mean(h(y) - g(y), geometric_path),
    source="Gelman and Meng (1998)",
)
dissipated_work = Identity(
    KL(first, second) + KL(second, first),
    mean(h(y) - g(y), first) - mean(h(y) - g(y), second),
    source="Kawai, Parrondo and Van den Broeck (2007)",
)
entropy_against_temperature = Identity(
    Derivative(KL(Gibbs(h(y), (y, mu), beta), mu), beta),
    beta * Variance(h(y), (y, Gibbs(h(y), (y, mu), beta))),
    source="Callen, Thermodynamics, chapter 19",
)
peierls_lower = Inequality(
    LogPartition(h(y), (y, mu), -1) - LogPartition(g(y), (y, mu), -1),
    "<=",
    mean(g(y) - h(y), second),
    source="Isihara (1968)",
)

# Machine learning.
encoder = Joint(W(x), (x, PX))
elbo_surgery = Identity(
    Expect(KL(W(x), Q), (x, PX)) - KL(PY, Q),
    KL(encoder, ProductMeasure(PX, PY)),
    given=[W(x) << Q],
    source="Hoffman and Johnson (2016)",
)
optimal_discriminator = Identity(
    mean(log(RN(P, P + Q, y))) + mean(log(RN(Q, P + Q, y)), Q),
    2 * JensenShannon(P, Q) - log(4),
    source="Goodfellow and others (2014)",
)
least_squares_importance_fit = Identity(
    mean((g(y) - RN(P, Q, y)) ** 2, Q),
    mean(g(y) ** 2, Q) - 2 * mean(g(y)) + 1 + ChiSquared(P, Q),
    given=[P << Q],
    source="Kanamori, Hido and Sugiyama (2009)",
)
doubly_robust = Identity(
    Expect(mean(g(x, y), V(x)) + mean(RN(V(x), W(x), y) * (r(x, y) - g(x, y)), W(x)), (x, PX)),
    Expect(r(x, y), (y, V(x)), (x, PX)),
    given=[V(x) << W(x)],
    source="Dudík, Langford and Li (2011)",
)
k3_estimator = Identity(
    mean(RN(Q, P, y) - 1 - log(RN(Q, P, y))), KL(P, Q), given=[P << Q, Q << P], source="Schulman (2020)"
)
mirror_descent_step = Identity(
    t * (mean(h(y), Gibbs(h(y), (y, Q), t)) - mean(h(y))),
    KL(P, Q) - KL(P, Gibbs(h(y), (y, Q), t)) - KL(Gibbs(h(y), (y, Q), t), Q),
    given=[P << Q],
    source="Chen and Teboulle (1993)",
)
ambiguity_decomposition = Identity(
    (mean(f(y)) - c) ** 2,
    mean((f(y) - c) ** 2) - mean((f(y) - mean(f(y))) ** 2),
    source="Krogh and Vedelsby (1995)",
)
reward_shaping = Identity(
    Gibbs(r(x, y) + g(x), (y, W(x)), -1 / beta),
    Gibbs(r(x, y), (y, W(x)), -1 / beta),
    source="Rafailov and others (2023), lemma 2",
)
energy_distance = Identity(
    2 * Expect((f(y) - f(y2)) ** 2, (y, P), (y2, Q))
    - Expect((f(y) - f(y2)) ** 2, (y, P), (y2, P))
    - Expect((f(y) - f(y2)) ** 2, (y, Q), (y2, Q)),
    2 * (mean(f(y)) - mean(f(y), Q)) ** 2,
    source="Székely and Rizzo (2013)",
)
importance_sampling_variance = Identity(
    Variance(Sum(RN(P, Q, sample[i]), (i, 1, n)) / n, (sample, IID(Q, n))),
    ChiSquared(P, Q) / n,
    given=[P << Q],
    source="Agapiou and others (2017)",
)
tuba_bound = Inequality(
    MutualInformation(W(x), (x, PX)),
    ">=",
    Expect(f(x, y), (y, W(x)), (x, PX)) - mean(Expect(exp(f(x, y)), (x, PX)) / w(y) + log(w(y)) - 1, PY),
    source="Poole and others (2019)",
)
chi_upper_bound = Inequality(log(mean(w(y))), "<=", log(mean(w(y) ** 2)) / 2, source="Dieng and others (2017)")
exponential_weights = Inequality(
    -cumulant(-beta) / beta, "<=", mean(h(y)) + KL(P, Q) / beta, source="Cesa-Bianchi and Lugosi (2006)"
)
ensemble_log_loss = Inequality(
    mean(-log(Expect(w(x, y), (x, PX)))), "<=", Expect(mean(-log(w(x, y))), (x, PX)), source="Masegosa (2020)"
)
domain_adaptation = Inequality(
    mean(f(y), Q) ** 2,
    "<=",
    (1 + ChiSquared(Q, P)) * mean(f(y) ** 2),
    given=[Q << P],
    source="Mansour, Mohri and Rostamizadeh (2009)",
)

# Information theory.
renyi_of_a_tilt = Identity(
    Renyi(a, tilt(t * h(y)), Q),
    (cumulant(a * t) - a * cumulant(t)) / (a - 1),
    given=[a > 1],
    source="Nielsen and Nock (2011)",
)
hellinger_of_tilts = Identity(
    SquaredHellinger(tilt(s * h(y)), tilt(t * h(y))),
    2 - 2 * exp(cumulant((s + t) / 2) - (cumulant(s) + cumulant(t)) / 2),
    source="Nielsen and Boltz (2011)",
)
chi_squared_to_a_mixture = Identity(
    ChiSquared(u * P + (1 - u) * Q, Q),
    u**2 * ChiSquared(P, Q),
    given=[P << Q, u <= 1],
    source="Nishiyama and Sason (2020)",
)
overlap = Identity(
    mean(Max(RN(P, mu, y), RN(Q, mu, y)), mu),
    1 + TotalVariation(P, Q),
    given=[P << mu, Q << mu],
    source="Polyanskiy and Wu, Information Theory, chapter 7",
)
same_channel = Identity(
    TotalVariation(Joint(W(x), (x, PX)), Joint(W(x), (x, QX))),
    TotalVariation(PX, QX),
    source="Cuff (2013)",
)
loss_in_processing = Identity(
    KL(PX, QX) - KL(PY, QY),
    mean(KL(Posterior(W(x), (x, PX), y), Posterior(W(x), (x, QX), y)), PY),
    given=[PX << QX],
    source="Cover and Thomas, section 4.4",
)
chi_squared_information = Identity(
    ChiSquared(encoder, ProductMeasure(PX, PY)),
    mean(ChiSquared(Posterior(W(x), (x, PX), y), PX), PY),
    source="Polyanskiy and Wu, Information Theory, chapter 7",
)
gaussian_tilt = Identity(
    Gibbs((y - c) ** 2 / 2, (y, Normal(0, 1)), a),
    Normal(a * c / (1 + a), 1 / sqrt(1 + a)),
    source="Bishop, section 2.3",
)
csiszar_sum = Identity(
    I(B, C, conditioned_on=A) + I(A, C),
    I(A, C, conditioned_on=B) + I(B, C),
    source="El Gamal and Kim, Network Information Theory, section 2.3",
)
wiretap = Identity(I(A, B) - I(A, C), I(A, B, conditioned_on=C), given=[Markov(A, B, C)], source="Wyner (1975)")
rajski = Inequality(
    H(A, conditioned_on=C) + H(C, conditioned_on=A),
    "<=",
    H(A, conditioned_on=B) + H(B, conditioned_on=A) + H(B, conditioned_on=C) + H(C, conditioned_on=B),
    source="Rajski (1961)",
)
bottleneck = Inequality(
    I(A, D) + I(B, C), ">=", I(A, C) + I(B, D), given=[Markov(A, B, C, D)], source="Cover and Thomas, chapter 2"
)
chi_squared_above_hellinger = Inequality(SquaredHellinger(P, Q), "<=", ChiSquared(P, Q), source="Gibbs and Su (2002)")
renyi_half_below_kl = Inequality(
    Renyi(half, P, Q), "<=", KL(P, Q), given=[P << Q], source="van Erven and Harremoës (2014)"
)
kl_to_a_mixture = Inequality(
    KL(P, u * P + (1 - u) * Q), "<=", (1 - u) * KL(P, Q), given=[u < 1, P << Q], source="Audenaert (2014)"
)
jensen_shannon_below_total_variation = Inequality(
    JensenShannon(P, Q), "<=", log(2) * TotalVariation(P, Q), source="Lin (1991)"
)
hellinger_contracts = Inequality(
    SquaredHellinger(Mixture(U(y), (y, P)), Mixture(U(y), (y, Q))),
    "<=",
    SquaredHellinger(P, Q),
    source="Le Cam (1986)",
)
information_below_pairwise_divergence = Inequality(
    MutualInformation(W(x), (x, PX)),
    "<=",
    Expect(KL(W(x), W(x2)), (x, PX), (x2, PX)),
    given=[W(x) << W(x2)],
    source="Yu, Assouad, Fano, and Le Cam (1997)",
)

# Probability.
cumulant_is_convex = Inequality(
    cumulant((s + t) / 2), "<=", (cumulant(s) + cumulant(t)) / 2, source="Dembo and Zeitouni, lemma 2.2.5"
)
entropy_below_variance = Inequality(
    mean(w(y) * log(w(y))) - mean(w(y)) * log(mean(w(y))),
    "<=",
    Variance(w(y), (y, P)) / mean(w(y)),
    source="Ledoux, The Concentration of Measure Phenomenon, chapter 5",
)
mean_deviation = Inequality(
    mean(Abs(f(y) - c)), "<=", sqrt(Variance(f(y), (y, P)) + (mean(f(y)) - c) ** 2), source="Lyapunov's inequality"
)
harmonic_below_arithmetic = Inequality(1 / mean(1 / w(y)), "<=", mean(w(y)), source="Hardy, Littlewood and Pólya")
clipping = Inequality(mean(Min(RN(P, Q, y), a) * w(y), Q), "<=", mean(w(y)), given=[P << Q], source="Ionides (2008)")
centred_change = Identity(
    mean(f(y)) - mean(f(y), Q),
    Covariance(f(y), RN(P, Q, y), (y, Q)),
    given=[P << Q],
    source="Price (1970)",
)
