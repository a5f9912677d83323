import mpmath
import pytest
from sympy import Rational as R
from sympy import log

from symgibbs import *
from symgibbs.games.claims import GameClaim

LOPSIDED, QUARTER = [[-8, 6], [2, -2]], [["3/4", "1/4"], ["1/4", "3/4"]]


def test_a_claim_is_never_called_proved():
    verdict = catalogue["value_bounds"].verify()
    assert (verdict.status, verdict.checks, verdict.counterexample) == ("certified", 20, None)
    assert "does not prove" in str(verdict)
    with pytest.raises(InvalidInput, match="never proved"):
        verdict.statement.but(expect="proved")


def test_the_uniqueness_theorem_is_refuted_with_its_range():
    verdict = catalogue["unique_equilibrium"].verify()
    assert verdict.status == "refuted" and "optimal from 1/4 to 3/4" in verdict.counterexample


def test_a_false_claim_is_found_out_by_the_seeded_games():
    claim = GameClaim("Observing gains 0% & no more.", lambda game, rng: game.solve().gain == 0, name="no_gain")
    assert claim.verify().status == "refuted"
    assert r"0\% \& no more" in claim.latex() and r"no\_gain (refuted)" in claim.latex()


@pytest.mark.parametrize(
    ("channel", "options"),
    [
        (QUARTER, {}),
        (QUARTER, {"lam": "-1/2", "reference": "nash"}),
        ([[1, 0], [0, 1]], {"reference": [[1, 2], [3, 4]]}),
        ([Normal(-1, 1), Normal(1, 1)], {"lam": 3}),
    ],
)
def test_the_divergences_add_up_to_the_gain(channel, options):
    found = ZeroSumGame(LOPSIDED, channel).solve()
    result = found.gain_in_divergences(**options)
    first, second, third, fourth = result.terms.values()
    assert abs((first - second + third - fourth) / result.lam - found.gain) < 1e-47
    with mpmath.workdps(50):
        assert abs(result.identity.check({}).lhs - mpmath.mpf(found.gain.n(50))) < 1e-47


def test_a_divergence_by_hand():
    result = ZeroSumGame(LOPSIDED, [[1, 0], [0, 1]]).solve().gain_in_divergences()
    assert abs(result.terms["D(J‖Q)"] - log(4)).n(60) < 1e-49
    assert str(result).splitlines()[0].endswith(f"= {R(20, 9)}") and r"D(J \| G)" in result._repr_markdown_()


def test_a_reference_that_misses_the_equilibrium():
    found = ZeroSumGame([[3, 0], [0, 3], [2, 2]], [[1, 0], [0, 1]]).solve()
    with pytest.raises(InvalidInput, match="gives no mass"):
        found.gain_in_divergences(reference="nash")
    with pytest.raises(InvalidInput, match="must not be 0"):
        found.gain_in_divergences(lam=0)
