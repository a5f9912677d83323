import pytest
from sympy import Eq, Ne, Rational, log, sqrt
from vocabulary import *

from symgibbs import verdict as verdicts
from symgibbs.errors import InternalError
from symgibbs.proving.prove import prove_as_stated

tilted, blend = Gibbs(h(y), (y, mu), t), a * P + (1 - a) * Q
three_points = equal(t * Variation(h(y), y, P, tilted), KL(P, tilted) + KL(tilted, mu) - KL(P, mu))


@pytest.mark.parametrize(
    ("statement", "missing"),
    [
        (three_points, {P << mu}),
        (three_points.but(lhs=three_points.lhs / t, rhs=three_points.rhs / t), {P << mu, Ne(t, 0, evaluate=False)}),
        (equal(mean(RN(P + Q, R, y), R), 2, Q << R), {P << R}),
        (equal(Expect(h(s) * RN(W(t), Q, s), (s, Q), (t, PX)), mean(h(y), PY)), {W(X.point("t")) << Q}),
        (equal(mean(log(h(y) ** 3)), 3 * mean(log(h(y)))), {h(y) > 0}),
        (equal(mean(1, a * P + (1 - a) * Q), 1), {a <= 1}),
        (equal(Mixture(Posterior(T(y), (y, blend), w), (w, through(blend))), blend), {a < 1}),
        (equal(Variation(log(h(y)), y, P, P), 0), {h(y) > 0}),
        (equal(log(RN(2 * P, Counting(Y), y)), log(2) + log(RN(P, Counting(Y), y))), {RN(P, Counting(Y), y) > 0}),
        (equal(Expect(f(d[2]), (d, IID(P, n))), mean(f(y))), {n >= 2}),
        (equal(Expect(1, (x, Posterior(W(x), (x, PX), y)), (y, Q)), 1), {Q << PY}),
    ],
)
def test_a_conditional_verdict_names_just_what_is_missing(statement, missing):
    verdict = statement.verify()
    assert (verdict.status, set(verdict.missing)) == ("conditional", missing)
    assert statement.assuming(*verdict.missing).verify().status == "proved"


def test_a_counterexample_replays():
    statement = equal(KL(P, Q), KL(Q, P), P << Q, Q << P)
    verdict = statement.verify()
    assert verdict.status == "refuted"
    assert not statement.check(verdict.counterexample).holds


def test_an_undecided_verdict_says_what_is_left_and_what_was_tried():
    verdict = equal(Expect(1 / (1 + u(y) / u(y2)), (y, P), (y2, P)), half).verify()
    assert verdict.status == "undecided"
    assert verdict.checks > 0
    assert "left over" in str(verdict)


def test_a_free_point_gets_the_advice_to_bind_it():
    assert "almost_everywhere=(y, Q)" in equal(RN(2 * P, Q, y), 2 * RN(P, Q, y), P << Q).verify().reason
    assert "almost_everywhere=(y, Q)" in equal(log(RN(G, Q, y)), -a * h(y) - cumulant(-a)).verify().reason


def test_a_regularity_condition_that_fails_leaves_it_undecided():
    assert equal(mean(1, Gibbs(y**3, (y, Lebesgue()), 1)), 1).verify().status == "undecided"
    assert equal(mean(1, Gibbs(y**4, (y, Lebesgue()), 1)), 1).verify().status == "proved"


def test_named_laws_are_compared_in_closed_form():
    verdict = equal(KL(Normal(s, a), Normal(t, a)), (s - t) ** 2 / (2 * a**2)).verify()
    assert verdict.status == "proved"
    assert verdict.closed_form is not None


def test_a_verdict_has_no_truth_value():
    with pytest.raises(TypeError, match="status"):
        bool(three_points.verify())


@pytest.mark.parametrize("given", [[s > 1, s < 0], [s > t, t > s], [Eq(s, 1), Eq(s, 2)], [Eq(a + b, 1), a > 2]])
def test_contradictory_hypotheses_are_an_error(given):
    with pytest.raises(InvalidInput, match="contradictory"):
        equal(s, 7, *given).verify()


def test_a_search_that_runs_out_of_time_says_so():
    verdict = below(2 * TotalVariation(P, Q) ** 2, KL(P, Q)).verify(seconds=1e-6)
    assert verdict.status == "undecided"
    assert "time" in verdict.reason


def test_a_proof_that_the_numbers_contradict_is_an_internal_error():
    false = equal(mean(h(y)), 0)
    with pytest.raises(InternalError):
        verdicts._confirmed(false, prove_as_stated(equal(1, 1)), verdicts.search.cross_check(false))


def test_simplify_leaves_the_fewest_terms():
    assert three_points.simplify() == 0
    assert three_points.but(rhs=three_points.rhs + 2 * KL(P, mu)).simplify() == -2 * KL(P, mu)
    assert equal(Renyi(half, P, Q), -2 * log(1 - SquaredHellinger(P, Q) / 2) + sqrt(2), P << Q).simplify() == -sqrt(2)
    assert equal(Variance(h(y), (y, P)), mean(h(y) ** 2) + Rational(1, 3)).simplify().has(Rational(-1, 3))
