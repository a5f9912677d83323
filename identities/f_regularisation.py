"""Regularisation by an f-divergence

The optimiser of the mean of h plus D_f(P‖Q)/λ, for a strictly convex f. With s = −N − λh, its density r solves
f′(r) = s where s > f′(0), and is clipped to 0 elsewhere. In the results for relative entropy, the divergence from the
optimiser gives way to a gap F: a Bregman divergence plus a clipping term.
"""

from sympy import Abs, Function, Lambda, Max, Rational, Symbol, exp, log, sqrt

from symgibbs import *

CLAIM = "The claim on f-divergences in Perlaza's slides"
CORRECTION = "Correction of the claim on f-divergences in Perlaza's slides"

X, Y = Space("X"), Space("Y")
x, y = X.point("x"), Y.point("y")
f, h = DivergenceGenerator("f"), Function("h")
lam, t, N = Symbol("lambda", real=True, nonzero=True), Symbol("t", positive=True), Symbol("N", real=True)
Q = Measure("Q", Y)
P, P1, P2 = (ProbabilityMeasure(name, Y) for name in ("P", "P_1", "P_2"))
Q1, PX = ProbabilityMeasure("Q", Y), ProbabilityMeasure("P_X", X)  # Q1 is a reference of mass 1
chi_squared, entropic = Lambda(t, (t - 1) ** 2), Lambda(t, t * log(t))


def solution(generator=f, reference=Q):
    return FGibbs(generator, h(y), (y, reference), lam)


def objective(measure, generator=f, reference=Q):
    return Expect(h(y), (y, measure)) + FDivergence(generator, measure, reference) / lam


def G(first, second):
    return Variation(h(y), y, first, second)


def D(first, second, generator=f):
    return FDivergence(generator, first, second)


def gap(measure, reference=Q):
    """F(P), the integral of the gap in Fenchel's inequality."""
    p, s = RN(measure, reference, y), solution(f, reference).slope_at(y)
    return Expect(f(p) + Conjugate(f, s) - s * p, (y, reference))


best = solution()
r, s, normaliser = RN(best, Q, y), best.slope_at(y), FNormaliser(f, h(y), (y, Q), lam)


def bregman(measure, generator=f):
    p, q = RN(measure, Q, y), RN(solution(generator), Q, y)
    return Expect(generator(p) - generator(q) - Slope(generator, q) * (p - q), (y, Q))


# "The same properties", read literally, for χ² and an optimiser that is not clipped.
chi = solution(chi_squared, Q1)
printed = {"expect": "refuted", "source": CLAIM}
f_free_energy_reverse_printed = Identity(
    objective(chi, chi_squared, Q1),
    Expect(h(y), (y, Q1)) - D(Q1, chi, chi_squared) / lam,
    given=[Q1 << chi],
    **printed,
)
f_deviation_printed = Identity(
    G(P, chi),
    (D(P, chi, chi_squared) + D(chi, Q1, chi_squared) - D(P, Q1, chi_squared)) / lam,
    given=[P << Q1, Q1 << chi],
    **printed,
)
f_variation_printed = Identity(
    G(P1, P2),
    (D(P1, chi, chi_squared) - D(P2, chi, chi_squared) + D(P2, Q1, chi_squared) - D(P1, Q1, chi_squared)) / lam,
    given=[P1 << Q1, P2 << Q1, Q1 << chi],
    **printed,
)

f_solution_density = Identity(r, ConjugateSlope(f, s), almost_everywhere=(y, Q), source=CORRECTION)
f_solution_slope = Identity(Slope(f, r), s, almost_everywhere=(y, best), source=CORRECTION)
f_solution_is_probability = Identity(Expect(1, (y, best)), 1, source=CORRECTION)
f_solution_min = Optimum(objective(P), P, at=best, sense="min", given=[P << Q, lam > 0], source=CORRECTION)
f_solution_max = Optimum(objective(P), P, at=best, sense="max", given=[P << Q, lam < 0], source=CORRECTION)

# The dual value replaces −K of Lemma 2. No other N gives a larger one.
f_dual = Identity(lam * objective(best), -normaliser - Expect(Conjugate(f, s), (y, Q)), source=CORRECTION)
f_dual_weak = Inequality(
    -N - Expect(Conjugate(chi_squared, -N - lam * h(y)), (y, Q)),
    "<=",
    lam * objective(P, chi_squared),
    given=[P << Q],
    source=CORRECTION,
)

# Without clipping (Q ≪ the optimiser) the gap is the Bregman divergence alone.
clipping = Expect(Slope(f, r) - s, (y, P))
f_gap = Identity(gap(P), bregman(P) + clipping, given=[P << Q], source=CORRECTION)
f_gap_nonnegative = Inequality(gap(P), ">=", 0, given=[P << Q], source=CORRECTION)
f_clipping_nonnegative = Inequality(clipping, ">=", 0, given=[P << Q], source=CORRECTION)
f_deviation = Identity(G(P, best), (gap(P) + D(best, Q) - D(P, Q)) / lam, given=[P << Q], source=CORRECTION)
f_variation = Identity(
    G(P1, P2), (gap(P1) - gap(P2) + D(P2, Q) - D(P1, Q)) / lam, given=[P1 << Q, P2 << Q], source=CORRECTION
)
f_variation_unclipped = Identity(
    G(P1, P2),
    (bregman(P1) - bregman(P2) + D(P2, Q) - D(P1, Q)) / lam,
    given=[P1 << Q, P2 << Q, Q << best],
    source=CORRECTION,
)
f_variation_ignoring_clipping = Identity(
    G(P1, P2),
    (bregman(P1, chi_squared) - bregman(P2, chi_squared) + D(P2, Q, chi_squared) - D(P1, Q, chi_squared)) / lam,
    given=[P1 << Q, P2 << Q],
    expect="refuted",
    source="The clipping term cannot be left out",
)
f_free_energy_reverse = Identity(
    objective(solution(f, Q1), f, Q1), Expect(h(y), (y, Q1)) - gap(Q1, Q1) / lam, source=CORRECTION
)

channel = FGibbs(f, h(x, y), (y, Q), lam)
output = Mixture(channel, (x, PX))
f_information = Identity(
    ExpectedVariation(h(x, y), y, output, channel, (x, PX)),
    ExpectedVariation(Slope(f, RN(channel, Q, y)), y, channel, output, (x, PX)) / lam,
    given=[Q << channel],
    source=CORRECTION,
)

# Named generators.
f_solution_entropic = Identity(solution(entropic), Gibbs(h(y), (y, Q), lam), source=CORRECTION)
f_normaliser_entropic = Identity(
    FNormaliser(entropic, h(y), (y, Q), lam), LogPartition(h(y), (y, Q), -lam) - 1, source=CORRECTION
)


def has_density(generator, of_slope):
    optimiser = solution(Lambda(t, generator), Q1)
    density = of_slope(optimiser.slope_at(y))
    return Identity(RN(optimiser, Q1, y), density, almost_everywhere=(y, Q1), source=CORRECTION)


f_solution_chi_squared = has_density((t - 1) ** 2, lambda s: Max(0, 1 + s / 2))
f_solution_reverse_kl = has_density(-log(t), lambda s: -1 / s)
f_solution_hellinger = has_density((sqrt(t) - 1) ** 2, lambda s: 1 / (1 - s) ** 2)
f_solution_jensen_shannon = has_density(t * log(t) - (1 + t) * log((1 + t) / 2), lambda s: exp(s) / (2 - exp(s)))


def has_conjugate(generator, value, *given):
    return Identity(Conjugate(Lambda(t, generator), v), value, given=given, source=CORRECTION)


v = Symbol("s", real=True)
conjugate_entropic = has_conjugate(t * log(t), exp(v - 1))
conjugate_chi_squared = has_conjugate((t - 1) ** 2, v + v**2 / 4, v >= -2)
conjugate_chi_squared_clipped = has_conjugate((t - 1) ** 2, -1, v <= -2)
conjugate_reverse_kl = has_conjugate(-log(t), -1 - log(-v), v < 0)
conjugate_hellinger = has_conjugate((sqrt(t) - 1) ** 2, v / (1 - v), v < 1)
conjugate_jensen_shannon = has_conjugate(t * log(t) - (1 + t) * log((1 + t) / 2), -log(2 - exp(v)), v < log(2))

# The slides ask only that f be convex. For total variation, the optimum is attained on a whole segment.
coin, segment = Finite([Rational(1, 2), Rational(1, 2)]), Lambda(t, Abs(t - 1) / 2)
f_solution_unique_printed = Optimum(
    Expect(y, (y, P)) + FDivergence(segment, P, coin), P, at=coin, sense="min", given=[P << coin], **printed
)
