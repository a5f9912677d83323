"""Corollaries, `express`, `rewrite`, chains and unused hypotheses."""

import pytest
from sympy import Eq, Ne, log
from vocabulary import *

A, B, C = random_variables("A B C")
theorem_4 = catalogue["theorem_4"]
P1, P2, reference = ProbabilityMeasure("P_1", Y), ProbabilityMeasure("P_2", Y), Measure("Q", Y)
tilt = Gibbs(h(y), (y, reference), lam)
divergences = [KL(first, second) for second in (tilt, reference) for first in (P1, P2)]


def unlabelled(statement):
    return statement.but(name="", source="")


def test_substitution_gives_the_corollary():
    assert theorem_4.subs({reference: P2}) == unlabelled(catalogue["corollary_5_first"])
    assert theorem_4.subs(reference, P1) == unlabelled(catalogue["corollary_5_second"])
    assert theorem_4.subs({P2: tilt, P1: P}) == unlabelled(catalogue["lemma_3"])


def test_substitution_keeps_what_is_not_trivial():
    general = equal(Renyi(2, mu, nu) + KL(P, P), RN(mu, nu, y), mu << nu, P << P, a > 2)
    assert general.subs({nu: mu, a: b}) == equal(Renyi(2, mu, mu) + KL(P, P), 1, P << P, b > 2)


def test_python_true_is_no_hypothesis():
    with pytest.raises(InvalidInput, match=r"Ne\(a, b\)"):
        equal(lam, lam, lam != 1)
    assert equal(a, a, a > 0).given == ()


def test_express_rediscovers_theorem_4():
    decoys = [KL(P1, P2), KL(tilt, reference), mean(h(y), tilt)]
    assert express(theorem_4.lhs, [*decoys, *divergences], given=theorem_4.given) == unlabelled(theorem_4)


def test_express_adds_the_hypotheses_that_it_needs():
    found = express(theorem_4.lhs, [*divergences, KL(P1, P2)])
    assert (found.rhs, set(found.given)) == (theorem_4.rhs, set(theorem_4.given))
    first, second = (Gibbs(h(y), (y, Q), -at) for at in (s, t))
    found = express(Variation(h(y), y, first, second), [KL(first, second), KL(second, first)])
    assert found.verify().status == "proved"
    assert found.given in ((Ne(s - t, 0),), (Ne(t - s, 0),))


@pytest.mark.parametrize(
    ("quantity", "terms", "options", "result"),
    [
        (Information(A, B), [Entropy(A), Entropy(A, conditioned_on=B)], {}, Entropy(A) - Entropy(A, conditioned_on=B)),
        (Information(A, (B, C)), [Information(A, B)], {"given": [Markov(A, B, C)]}, Information(A, B)),
        (cumulant(-a), [mean(h(y), R), KL(R, Q)], {"given": [Eq(R, G)]}, -a * mean(h(y), R) - KL(R, Q)),
        (log(RN(G, Q, y)), [h(y), cumulant(-a)], {"almost_everywhere": (y, Q)}, -a * h(y) - cumulant(-a)),
        (KL(Normal(s, 1), Normal(t, 1)), [1], {}, (s - t) ** 2 / 2),
    ],
)
def test_express_in_other_settings(quantity, terms, options, result):
    assert express(quantity, terms, **options).rhs == result


def test_express_says_none():
    assert express(KL(P, Q), [KL(Q, P), TotalVariation(P, Q), 1]) is None
    assert express(theorem_4.lhs, divergences[:3], given=theorem_4.given) is None
    assert express(KL(P, Q), []) is None
    with pytest.raises(InvalidInput, match="list of terms"):
        express(KL(P, Q), KL(Q, P))


def test_rewriting_matches_other_names_spaces_and_functions():
    other = Gibbs(f(x) ** 2, (x, QX), 2)
    step = rewrite(1 + Variation(f(x) ** 2, x, PX, QX), theorem_4, where={reference: QX, lam: 2})
    assert step == equal(step.lhs, 1 + (KL(PX, other) - KL(QX, other) - KL(PX, QX)) / 2, PX << QX)


def test_rewriting_under_an_integral_needs_its_hypotheses_at_every_point():
    expression = Expect(Variation(f(x, y), y, W(x), V(x)), (x, PX))
    step = rewrite(expression, theorem_4, where={reference: Q}, given=[W(x) << V(x), V(x) << Q])
    assert step.given == (W(x) << V(x), V(x) << Q)
    assert step.rhs.has(KL(W(x), Gibbs(f(x, y), (y, Q), lam)))


def test_rewriting_finds_a_multiple_of_a_sum_among_other_terms():
    step = rewrite(2 * mean(h(y), G) + 2 * KL(G, Q) / a + KL(P, Q), catalogue["lemma_2_primal"], reverse=True)
    assert step.rhs == KL(P, Q) - 2 * cumulant(-a) / a


def test_rewriting_reports_what_the_kinds_of_the_unknowns_assume():
    step = rewrite(cumulant(s, mu), catalogue["lemma_2_reverse"])
    assert {Eq(mean(1, mu), 1)} < set(step.given) and any(isinstance(h, Ne) for h in step.given)
    assert rewrite(cumulant(a), catalogue["lemma_2_reverse"]).given == ()


def test_rewriting_measures_and_informations():
    assert rewrite(KL(P, Gibbs(h(y), (y, G), b)), catalogue["gibbs_gibbs"]).rhs == KL(P, Gibbs(h(y), (y, Q), a + b))
    step = rewrite(Information(C, (A, B)), catalogue["information_chain_rule"])
    assert step.rhs == Information(C, A) + Information(C, B, conditioned_on=A)


@pytest.mark.parametrize(
    ("expression", "name", "message"),
    [
        (cumulant(a), "lemma_2_reverse_printed", "which is refuted"),
        (KL(P, Q), "theorem_4", "no part of"),
        (KL(P, Q), "kl_self", "no part of"),
        (KL(P, Q), "pinsker", "needs an Identity"),
        (RN(G, Q, y), "gibbs_definition", "almost_everywhere"),
    ],
)
def test_rewriting_refuses(expression, name, message):
    with pytest.raises(InvalidInput, match=message):
        rewrite(expression, catalogue[name])


def derivation(sign):
    members = (KL(P, Q) + mean(log(RN(Q, G, y))), "=", KL(P, Q) + a * mean(h(y)) + sign * cumulant(-a))
    return verify_chain(0, "<=", KL(P, G), "=", *members, given=[P << Q])


def test_a_chain_names_its_first_failure():
    chain = derivation(-1)
    assert (chain.status, chain.first_failure) == ("refuted", 3)
    assert str(chain).startswith("step 3 of 3 is the first that fails")
    assert "did you mean to change a sign" in str(chain)
    assert chain._repr_markdown_().startswith("**Step 3")


def test_a_proved_chain_has_a_conclusion_but_no_truth_value():
    chain = derivation(1)
    assert (chain.status, chain.first_failure) == ("proved", None)
    assert chain.conclusion == below(0, KL(P, Q) + a * mean(h(y)) + cumulant(-a), P << Q)
    with pytest.raises(TypeError, match="no truth value"):
        bool(chain)


@pytest.mark.parametrize("links", [(a,), (a, b), (a, "<", b), (a, "=", b, "="), (a, "<=", b, ">=", c)])
def test_a_malformed_chain_is_refused(links):
    with pytest.raises(InvalidInput, match="chain"):
        verify_chain(*links)


def test_unused_hypotheses_can_be_dropped_together():
    assert theorem_4.verify().unused == ()
    assert theorem_4.assuming(P1 << P2, a > 1).verify().unused == (P1 << P2, a > 1)
    assert theorem_4.assuming(P1 << tilt).verify().unused == (P1 << tilt,)
    bound = below(Information(A, C), Information(A, B), Markov(A, B, C), Entropy(A) <= 1)
    assert bound.verify().unused == (Entropy(A) <= 1,)
    assert equal(KL(P, Q), KL(Q, P), a > 1).verify().unused == ()
