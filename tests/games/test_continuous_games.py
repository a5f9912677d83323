from itertools import pairwise
from random import Random

import mpmath
import pytest
from sympy import Rational as R
from sympy import S, Symbol, erf, exp, log, oo, pi, sqrt, stats

from symgibbs import *
from symgibbs.games.continuous import search
from symgibbs.games.rules import DecisionRule
from symgibbs.games.samples import random_payoff

LOPSIDED, PENNIES = [[-8, 6], [2, -2]], [[1, -1], [-1, 1]]
THREE = [[3, -1, -2], [-1, 2, -1], [-2, 0, 4]]


def agree(found, expected, digits=49):
    return abs(S(found) - S(expected)).n(digits + 20) <= abs(S(expected)).n() / 10**digits


@pytest.mark.parametrize(
    ("laws", "value", "thresholds"),
    [
        ([Normal(-1, 2), Normal(1, 2)], erf(1 / sqrt(8)), [0]),
        ([Laplace(-1, 1), Laplace(1, 1)], 1 - exp(-1), [0]),
        ([Cauchy(-1, 1), Cauchy(1, 1)], R(1, 2), [0]),
        ([Exponential(1), Exponential(2)], sqrt(5) - 2, [log((1 + sqrt(5)) / 2)]),
        ([Beta(2, 1), Beta(1, 2)], R(1, 2), [R(1, 2)]),
        ([Gamma(1, 1), Gamma(1, R(1, 2))], sqrt(5) - 2, [log((1 + sqrt(5)) / 2)]),
        ([Normal(a, 1) / 2 + Dirac(9) / 2 for a in (-1, 1)], erf(1 / sqrt(2)) / 2, [0, 9]),
        ([Bernoulli(1 / pi), Bernoulli(1 - 1 / pi)], 1 - 2 / pi, [0]),
    ],
)
def test_matching_pennies_in_closed_form(laws, value, thresholds):
    found = ZeroSumGame(PENNIES, laws).solve()
    assert agree(found.value, value) and found.gap < 1e-50
    assert all(agree(*pair) for pair in zip(found.thresholds, thresholds, strict=True))


@pytest.mark.parametrize("std", [R(1, 200), R(1, 10), 1, 10**6])
def test_two_gaussians_against_their_equations(std):
    """With a small noise, the second column has a probability such as exp(-80000), and it has all its digits."""
    found = ZeroSumGame(LOPSIDED, [Normal(-1, std), Normal(1, std)]).solve()
    with mpmath.workdps(100):
        s = mpmath.mpf(S(std).p) / S(std).q
        t = mpmath.findroot(
            lambda t: 2 - 10 * mpmath.ncdf(-1 - t, 0, s) + 2 - 8 * mpmath.ncdf(1 - t, 0, s),
            mpmath.mpf(found.thresholds[0]),
        )
        odds = mpmath.exp(-2 * t / s**2) * 10 / 8
        expected = [t, odds / (1 + odds), 2 - 10 * mpmath.ncdf(-1 - t, 0, s)]
        for ours, theirs in zip([*found.thresholds, found.player2[1], found.value], expected, strict=True):
            assert abs(mpmath.mpf(ours) / theirs - 1) < 1e-49
    assert found.unique and found.player1.rows == (1, 0)


def test_three_gaussians():
    game = ZeroSumGame(THREE, [Normal(a, 1) for a in (-1, 0, 1)])
    found = game.solve()
    assert str(found.value) == "1.1784492598490810878545606877296637778353655773752"
    assert str(found.player2[2]) == "0.12623494138875899616478881535917667118810671640082"
    assert str(found.thresholds[0]) == "-0.87789872059758608413552359996556454714119814504718"
    assert agree(game.cost(found.player2), found.value, 48)
    assert agree(game.joint_law(found.player1, found.player2)[0, 2], found.joint_law[0, 2], 47)
    assert "t0 ≤ y ≤ t1   row 1" in str(found) and r"$t_{0} \le y \le t_{1}$" in found._repr_markdown_()


def test_unequal_scales_have_a_far_threshold():
    found = ZeroSumGame(LOPSIDED, [Normal(-1, 1), Normal(1, 1.0001)]).solve(20)
    assert found.player1.rows == (0, 1, 0) and int(found.thresholds[0]) == -20002


def test_a_tie_in_a_laplace_tail_is_a_mixture():
    found = ZeroSumGame(LOPSIDED, [Laplace(-1, 4), Laplace(1, 4)]).solve()
    assert found.player1.rows == (1, None) and found.thresholds == (1,)
    assert agree(found.player2[0], 8 / (8 + 10 * exp(R(-1, 2))))


def test_pure_and_flat_equilibria():
    gaussians = [Normal(0, 1), Normal(1, 1)]
    pure = ZeroSumGame([[1, 2], [0, 5]], gaussians).solve()
    assert (pure.value, pure.gain, pure.player2, pure.unique) == (1, 0, (1, 0), True)
    assert ZeroSumGame([[1, 1], [2, -5]], gaussians).solve().player2_range == ((0, 0), (1, 1))
    flat = ZeroSumGame([[1, 1], [0, 0]], gaussians).solve()
    assert (flat.value, flat.unique, flat.player2_range) == (1, False, None)
    useless = ZeroSumGame(LOPSIDED, [Normal(0, 1)] * 2).solve()
    assert useless.gain == 0 and agree(useless.player1(3)[0], R(2, 9))


def test_uniform_laws_agree_with_their_table():
    rng = Random(2)
    table = [[R(1, 2), R(1, 2), 0, 0], [0, R(1, 2), R(1, 2), 0], [0, R(1, 3), R(1, 3), R(1, 3)]]
    for _ in range(25):
        game = ZeroSumGame(random_payoff(rng, 3, 3), table)
        exact, found = game.solve(), game.through([Uniform(0, 2), Uniform(1, 3), Uniform(1, 4)]).solve(20)
        assert agree(found.value, exact.value, 19) and found.unique == exact.unique


LAWS = [
    lambda j: Normal(j, 1 + j % 2),
    lambda j: Normal(j, R(1, 8)),
    lambda j: Normal(j // 2, 1),
    lambda j: Laplace(j, 2),
    lambda j: Gamma(R(j + 1, 2), 1),
    lambda j: Beta(30 + 5 * j, 40),
    lambda j: [Uniform(0, 2), Exponential(1), Normal(1, 1)][j],
]


@pytest.mark.parametrize("seed", range(21))
def test_saddle_property_against_a_grid(seed):
    rng = Random(seed)
    laws = [LAWS[seed % len(LAWS)](j) for j in range(3)]
    game = ZeroSumGame(random_payoff(rng, rng.randint(2, 4), 3), laws)
    found = game.solve(20)
    assert found.gain >= 0 and found.value <= found.minmax
    for j in range(3):
        assert game.expected_payoff(found.player1, [int(j == k) for k in range(3)], 20) > found.value - 1e-15
    rivals = [DecisionRule.from_thresholds([t], rng.sample(range(game.shape[0]), 2)) for t in (0.5, 1.5)]
    assert all(game.expected_payoff(rival, found.player2, 20) < found.value + 1e-15 for rival in rivals)


def test_more_noise_never_helps():
    values = [ZeroSumGame(THREE, [Normal(a, std) for a in (-1, 0, 1)]).solve(10).value for std in (0.25, 0.5, 2, 50)]
    assert all(2 > a > b > R(10, 47) for a, b in pairwise(values))


def test_poisson_laws():
    found = ZeroSumGame(PENNIES, [Poisson(1), Poisson(2)]).solve()
    share = (1 - exp(-1) - exp(-2)) / (exp(-1) + 2 * exp(-2))
    assert agree(found.player1(1)[0], share) and agree(found.value, 2 * exp(-1) * (1 + share) - 1)
    assert found.player1.regions[-1] == (2, oo, {1: 1})


def test_densities_without_a_name():
    y = Symbol("y", real=True)
    triangle = WithDensity(2 * y, (y, Lebesgue(0, 1)))
    assert agree(ZeroSumGame(PENNIES, [triangle, Uniform(0, 1)]).solve(20).value, sqrt(5) - 2, 19)
    logistic = [Law(stats.Logistic("X", a, 1)) for a in (-1, 1)]
    assert agree(ZeroSumGame(PENNIES, logistic).solve(20).value, 2 / (1 + exp(-1)) - 1, 19)


def test_best_response_and_given_rules():
    game = ZeroSumGame(PENNIES, [Normal(-1, 1), Normal(1, 1)])
    rule = game.best_response(["3/4", "1/4"])
    assert rule.rows == (0, 1) and agree(rule.thresholds[0], log(3) / 2)
    assert agree(game.expected_payoff(DecisionRule.from_thresholds([0], [1, 0]), [1, 0]), -erf(1 / sqrt(2)))
    with pytest.raises(InvalidInput, match="numbered 0 to 1"):
        game.expected_payoff(DecisionRule.from_thresholds([], [2]), [1, 0])


def test_a_wrong_shape_is_mended_or_refused(monkeypatch):
    game = ZeroSumGame(THREE, [Normal(a, 1) for a in (-1, 0, 1)])
    sketch = search.sketch

    def without_the_last_row(setting, attempt):
        plan, weights = sketch(setting, attempt)
        return search.joined(plan[:-1]), weights

    monkeypatch.setattr(search, "sketch", without_the_last_row)
    monkeypatch.setattr(search, "mended", lambda setting, plan, *_: plan)
    monkeypatch.setattr(search, "MOST_SKETCHES", 1)
    with pytest.raises(PrecisionNotReached):
        game.solve(10)


def test_bad_laws_and_digits():
    with pytest.raises(InvalidInput, match=r"law 1 of the channel is not a probability measure: its mass is 0\.5"):
        ZeroSumGame(PENNIES, [Normal(0, 1), Normal(1, 1) / 2]).solve()
    with pytest.raises(InvalidInput, match="from 1 to 1000"):
        ZeroSumGame(PENNIES).solve(0)
