import pickle
from fractions import Fraction
from operator import mul
from random import Random

import numpy as np
import pytest
from sympy import Matrix, Symbol, sqrt
from sympy import Rational as R

from symgibbs import *
from symgibbs.games.samples import finite_games, random_law

LOPSIDED, PENNIES = [[-8, 6], [2, -2]], [[1, -1], [-1, 1]]
QUARTER = [["3/4", "1/4"], ["1/4", "3/4"]]


def column_payoffs(game, player1):
    """From the definition, apart from the solver."""
    return [
        sum(
            w * sum(s * row[j] for s, row in zip(mix, game.payoff, strict=True))
            for w, mix in zip(law, player1, strict=True)
        )
        for j, law in enumerate(game.channel)
    ]


def cost(game, player2):
    outputs = zip(*game.channel, strict=True)
    return sum(max(sum(map(mul, row, map(mul, player2, output))) for row in game.payoff) for output in outputs)


def test_bounds_saddle_property_and_garbling():
    rng, kinds = Random(5), set()
    for game in finite_games(rng, 150):
        found = game.solve()
        assert found.nash_value <= found.value <= found.minmax
        assert all(sum(mix) == 1 and min(mix) >= 0 for mix in (*found.player1, found.player2))
        assert min(column_payoffs(game, found.player1)) == found.value == cost(game, found.player2)
        noise = [random_law(rng, 3) for _ in game.outputs]
        garbled = [[sum(map(mul, law, column)) for column in zip(*noise, strict=True)] for law in game.channel]
        assert found.nash_value <= game.through(garbled).solve().value <= found.value
        assert sum(found.joint_law.multiply_elementwise(Matrix(game.payoff))) == found.value
        assert found.unique == all(least == most for least, most in found.player2_range)
        kinds.add(found.unique)
    assert kinds == {True, False}


def test_the_range_of_two_columns_is_the_optimal_set():
    step = R(1, 10**9)
    for game in (game for game in finite_games(Random(1), 120) if game.shape[1] == 2):
        found = game.solve()
        least, most = found.player2_range[0]
        for p in (least, most, least - step, most + step):
            assert not 0 <= p <= 1 or (cost(game, [p, 1 - p]) == found.value) == (least <= p <= most)


def test_a_saddle_strategy_is_more_than_a_best_response():
    game = ZeroSumGame(LOPSIDED, QUARTER)
    found = game.solve()
    assert (found.value, found.nash_value, found.minmax, found.gain) == (R(14, 17), R(-2, 9), 2, R(160, 153))
    assert found.player2 == (R(12, 17), R(5, 17)) and found.unique
    assert found.player1 == ((0, 1), (R(8, 17), R(9, 17)))
    assert game.best_rows(found.player2) == ((1,), (0, 1))
    assert game.expected_payoff(game.best_response(found.player2), [1, 0]) == R(-1, 2)
    assert game.joint_law(found.player1, found.player2) == found.joint_law == Matrix([[24, 30], [180, 55]]) / 289


@pytest.mark.parametrize(
    ("payoff", "channel", "value", "ranges"),
    [
        (PENNIES, QUARTER, R(1, 2), [(R(1, 4), R(3, 4))] * 2),
        (PENNIES, [[1, 0], [0, 1]], 1, [(0, 1)] * 2),
        ([[5, -3], [-1, 7]], [["5/6", "1/6"], [0.3, 0.7]], 4, [(R(3, 8), R(7, 8)), (R(1, 8), R(5, 8))]),
        ([[1, 1, -1], [-1, -1, 1]], None, 0, [(0, R(1, 2)), (0, R(1, 2)), (R(1, 2), R(1, 2))]),
    ],
)
def test_a_continuum_of_equilibria_is_not_shown_as_a_point(payoff, channel, value, ranges):
    found = ZeroSumGame(payoff, channel).solve()
    assert (found.value, found.unique, list(found.player2_range)) == (value, False, ranges)
    assert "one of many" in str(found) and f"from {ranges[0][0]} to {ranges[0][1]}" in str(found)


def test_rock_paper_scissors_with_a_dominated_copy():
    found = ZeroSumGame([[0, -1, 1], [1, 0, -1], [-1, 1, 0], [-1, 0, 0]]).solve()
    assert (found.value, found.gain, found.unique) == (0, 0, True)
    assert found.player1 == (*found.player2, 0) == (R(1, 3),) * 3 + (0,)


def test_player_1_punishes_a_column_that_is_never_played():
    assert ZeroSumGame(LOPSIDED, [[1, 0], [0, 1]]).solve().player1 == ((0, 1), (1, 0))


def test_differences_below_floating_point():
    tiny = R(1, 10**40)
    found = ZeroSumGame([[1, 0, 0], [0, tiny, 0], [0, 0, tiny**2]]).solve()
    assert found.value == 1 / (1 + 1 / tiny + 1 / tiny**2)
    assert ZeroSumGame([[10**30 + u for u in row] for row in LOPSIDED], QUARTER).cost(["12/17", "5/17"]) == 10**30 + R(
        14, 17
    )


@pytest.mark.parametrize(
    "channel",
    [
        np.array([[0.75, 0.25], [0.25, 0.75]]),
        Matrix([[3, 1], [1, 3]]) / 4,
        Channel([[0.75, 0.25], [0.25, 0.75]]),
        [Bernoulli(0.25), [Fraction(1, 4), Fraction(3, 4)]],
        [Finite({5: R(3, 4), 7: R(1, 4)}), Dirac(5) / 4 + 3 * Dirac(7) / 4],
    ],
)
def test_ways_to_write_a_channel(channel):
    assert ZeroSumGame(np.array(LOPSIDED), channel).solve().value == R(14, 17)


def test_floats():
    assert ZeroSumGame([[1 / 3, 0.1 + 0.2]]).payoff == ((R(1, 3), R(3, 10)),)
    rows = np.random.default_rng(0).dirichlet([1] * 4, 2)
    assert sum(ZeroSumGame(PENNIES, rows).solve().joint_law) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "the payoff is empty"),
        (([1, 2],), "row 0 of the payoff must be a list"),
        (([[1, 2], [3]],), "row 1 of the payoff has 1 entries"),
        (([[1, float("nan")]],), "row 0 of the payoff has nan"),
        (([[sqrt(2)]],), "not a rational number"),
        ((PENNIES, [[1, 0]]), "the channel has 1 rows"),
        ((PENNIES, [[1, 0], [1]]), "row 1 of the channel has 1 probabilities"),
        ((PENNIES, [[1, 0], [0.5, 0.4]]), "row 1 of the channel sums to 9/10"),
        ((PENNIES, [[2, -1], [1, 0]]), "negative probability"),
        ((PENNIES, [Normal(Symbol("m"), 1), Normal(0, 1)]), "give values to m"),
        (([[0] * 100] * 100, [[1] + [0] * 100] * 100), "above the limit"),
    ],
)
def test_bad_games(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        ZeroSumGame(*arguments)


def test_display():
    game = ZeroSumGame(LOPSIDED, QUARTER, rows=["<b>|$", "down"])
    found = pickle.loads(pickle.dumps(game.solve()))
    assert "on seeing 1  <b>|$ with probability 8/17, down with probability 9/17" in str(found)
    assert r"| value | $\frac{14}{17}$ |" in found._repr_markdown_()
    assert "&#60;b&#62;&#124;&#36; with" in found._repr_markdown_()
    assert repr(game) == "ZeroSumGame([[-8, 6], [2, -2]], [['3/4', '1/4'], ['1/4', '3/4']])"
    assert len(ZeroSumGame([[10**5000]]).solve().as_json()["value"]) == 5001
