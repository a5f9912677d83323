"""Zero-sum games with a noisy observation

Player 2 plays b, Player 1 sees y through the channel W and answers with a, and the payoff is u(a, b). What concerns
given strategies is proved. What concerns the best ones is certified game by game, which is no proof.
"""

from fractions import Fraction
from operator import mul

from sympy import Function, Symbol

from symgibbs import *
from symgibbs.games.claims import GameClaim
from symgibbs.games.samples import gaussian_games, random_law

SLIDES = "games in Perlaza's slides"

A, Y = Space("A"), Space("Y")
a, b, k, y = A.point("a"), A.point("b"), A.point("k"), Y.point("y")
u, lam = Function("u"), Symbol("lambda", real=True, nonzero=True)
P, N1, N2 = (ProbabilityMeasure(name, A) for name in ("P", "N_1", "N_2"))
W, S = Kernel("W", A, Y), Kernel("S", Y, A)

v = Expect(u(a, b), (a, S(y)), (y, W(b)), (b, P))
actions = Joint(Mixture(S(y), (y, W(b))), (b, P))  # the law of (b, a)
nash = ProductMeasure(N2, N1)

matrix_payoff = Identity(
    Expect(u(a, b), ((b, a), nash)), Expect(u(a, b), (a, N1), (b, N2)), source=f"The expected payoff, {SLIDES}"
)
noisy_payoff = Identity(
    v, Expect(u(a, b), ((b, a), actions)), source=f"The expected payoff with an observation, {SLIDES}"
)


def through_densities(reference):
    return Expect(u(a, b) * RN(W(b), reference, y), (b, P), (a, S(y)), (y, reference))


noisy_payoff_density = Identity(
    v, through_densities(W(k)), given=[W(b) << W(k)], source=f"The expected payoff by densities, completed; {SLIDES}"
)
noisy_payoff_density_printed = Identity(
    v, through_densities(W(k)), expect="conditional", source=f"The expected payoff by densities, {SLIDES}"
)
R = Measure("R", Y)
noisy_payoff_any_reference = Identity(
    v, through_densities(R), given=[W(b) << R], source="The expected payoff by densities against any measure"
)

# Equation (3), with functions f and g in place of the indicators of its two sets.
f, g = Function("f"), Function("g")
V, T = Kernel("V", A, A), Kernel("T", A, A)
seen = A.point("y")
of_pair = Expect(f(a) * g(b), ((b, a), Joint(Mixture(T(seen), (seen, V(b))), (b, P))))
joint_action_law_printed = Identity(
    of_pair,
    Expect(f(b) * g(seen), (a, T(seen)), (seen, V(b)), (b, P)),
    expect="refuted",
    source=f"Equation (3) read as nested integrals, {SLIDES}",
)
joint_action_law = Identity(
    of_pair, Expect(f(a) * g(b), (a, T(seen)), (seen, V(b)), (b, P)), source=f"Equation (3), corrected; {SLIDES}"
)

gain = v - Expect(u(a, b), (a, N1), (b, N2))
Q = Measure("Q", A * A)
G = Gibbs(u(a, b), ((b, a), Q), lam)
observation_gain = Identity(
    gain, Variation(u(a, b), (b, a), actions, nash), source=f"The gain from observing, {SLIDES}"
)
observation_gain_divergences = Identity(
    gain,
    (KL(actions, G) - KL(nash, G) + KL(nash, Q) - KL(actions, Q)) / lam,
    given=[actions << Q, nash << Q],
    source=f"The gain from observing in divergences: the challenge on {SLIDES}",
)


def pure(size):
    return [[int(i == j) for i in range(size)] for j in range(size)]


def guarantee(game, player1):
    return min(game.expected_payoff(player1, column) for column in pure(game.shape[1]))


def best_responses(game, player2):
    """The one that always plays the first of the best rows, and the one that plays the last."""
    return [[pure(game.shape[0])[rows[end]] for rows in game.best_rows(player2)] for end in (0, -1)]


def no_deviation_helps(game, rng):
    player2 = random_law(rng, game.shape[1])
    best = list(game.best_response(player2))
    others = ([*best[:k], row, *best[k + 1 :]] for k in range(len(best)) for row in pure(game.shape[0]))
    return max(game.expected_payoff(other, player2) for other in others) == game.expected_payoff(best, player2)


def cost_is_well_defined(game, rng):
    player2 = game.solve().player2
    return all(game.expected_payoff(each, player2) == game.cost(player2) for each in best_responses(game, player2))


def has_saddle_point(game, rng):
    found = game.solve()
    return guarantee(game, found.player1) == found.value == game.cost(found.player2)


def cost_is_convex(game, rng):
    first, second = game.solve().player2, random_law(rng, game.shape[1])
    middle = [(p + q) / 2 for p, q in zip(first, second, strict=True)]
    return game.cost(first) <= game.cost(middle) <= (game.cost(first) + game.cost(second)) / 2


def every_best_response_is_safe(game, rng):
    found = game.solve()
    return all(guarantee(game, each) == found.value for each in best_responses(game, found.player2))


def bounds_are_attained(game, rng):
    useless, noiseless = game.through([game.channel[0]] * game.shape[1]), game.through(pure(game.shape[1]))
    return (useless.solve().value, noiseless.solve().value) == (game.nash_value, game.minmax)


def garbling_never_helps(game, rng):
    noise = list(zip(*(random_law(rng, 3) for _ in game.outputs), strict=True))
    garbled = [[sum(map(mul, law, column)) for column in noise] for law in game.channel]
    return game.through(garbled).solve().value <= game.solve().value


def gap_closes(game, rng):
    found = game.solve(30)
    return found.gap < 1e-30 and found.gain >= 0 and found.value <= game.minmax


quarter = [[Fraction(3, 4), Fraction(1, 4)], [Fraction(1, 4), Fraction(3, 4)]]
pennies, lopsided = ([[1, -1], [-1, 1]], quarter), ([[-8, 6], [2, -2]], quarter)

best_response = GameClaim(
    "At each output, a row of greatest weighted payoff is a best response.",
    no_deviation_helps,
    source=f"Definition of a best response, {SLIDES}",
)
player2_cost = GameClaim(
    "Player 2's cost is the same whichever best response Player 1 takes.",
    cost_is_well_defined,
    source=f"Definition of Player 2's cost, {SLIDES}",
)
equilibrium_is_saddle = GameClaim(
    "Every best response to a strategy of least cost guarantees Player 1 the value.",
    every_best_response_is_safe,
    examples=(lopsided,),
    expect="refuted",
    source=f"Definition of an equilibrium, read as a saddle point; {SLIDES}",
)
unique_equilibrium = GameClaim(
    "The game has only one equilibrium. In particular, only one strategy of Player 2 has the least cost.",
    lambda game, rng: game.solve().unique,
    examples=(pennies,),
    expect="refuted",
    source=f"Theorem on uniqueness, {SLIDES}",
)
unique_equilibrium_player1 = GameClaim(
    "If only one strategy of Player 2 has the least cost, then Player 1 has only one best response to it.",
    lambda game, rng: not (found := game.solve()).unique or max(map(len, game.best_rows(found.player2))) == 1,
    examples=(lopsided,),
    expect="refuted",
    source=f"Theorem on uniqueness, for Player 1; {SLIDES}",
)
equilibrium_value = GameClaim(
    "An equilibrium exists, all have the same value, and some best response guarantees Player 1 that value.",
    has_saddle_point,
    source=f"Theorem on uniqueness, corrected; {SLIDES}",
)
equilibrium_set_convex = GameClaim(
    "Player 2's cost is convex, so the strategies of least cost form a convex set.",
    cost_is_convex,
    source=f"Theorem on uniqueness, corrected; {SLIDES}",
)
value_bounds = GameClaim(
    "The value lies between the Nash value and the min-max bound.",
    lambda game, rng: game.nash_value <= game.solve().value <= game.minmax,
    source=f"Lemma on the value, {SLIDES}",
)
value_bounds_attained = GameClaim(
    "A useless channel gives the Nash value, and a noiseless one the min-max bound.",
    bounds_are_attained,
    source="The bounds on the value of a game are attained",
)
garbling = GameClaim(
    "Passing the observation through a second channel never raises the value.",
    garbling_never_helps,
    source="Blackwell's comparison of experiments, for games",
)
gaussian_channel_game = GameClaim(
    "With Gaussian noise, a rule with thresholds has a duality gap below 1e-30, and its value obeys both bounds.",
    gap_closes,
    games=gaussian_games,
    source=f"The numerical setting, {SLIDES}",
)
