import pytest
from sympy import Derivative, Eq, Sum, log, sqrt
from vocabulary import *

from symgibbs.core.check import check
from symgibbs.proving.prove import prove
from symgibbs.proving.steps import rewriting, steps

A, B, C = random_variables("A B C")
tilted = Gibbs(h(y), (y, mu), lam)
deviation = equal(Variation(h(y), y, P, tilted), (KL(P, tilted) + KL(tilted, mu) - KL(P, mu)) / lam, P << mu)
posterior = Posterior(W(x), (x, PX), y)


def proof_of(statement):
    attempt = prove(statement)
    assert attempt.proved and not attempt.missing
    return steps(statement, attempt.certificate)


def told(proof):
    return " ".join(line.reason for line in proof)


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        (deviation, "chain rule for Radon–Nikodym derivatives"),
        (equal(Expect(KL(W(x), Q), (x, PX)) - KL(PY, Q), info, W(x) << Q), "definition of"),
        (equal(mean(f(y) * RN(P, Q, y), Q), mean(f(y)), P << Q), "change of measure from Q to P"),
        (equal(Expect(f(x, y), (x, PX), (y, P)), Expect(f(x, y), (y, P), (x, PX))), "Fubini"),
        (equal(Mixture(posterior, (y, PY)), PX), "disintegration"),
        (equal(Derivative(cumulant(t), t), mean(h(y), Gibbs(h(y), (y, Q), -t))), "differentiation under the integral"),
        (equal(Variance(Sum(f(d[i]), (i, 1, n)), (d, IID(P, n))), n * Variance(f(y), (y, P))), "independence"),
        (equal(Variance(f(y), (y, P)), mean(f(y) ** 2), Eq(mean(f(y)), 0)), "the hypothesis"),
        (equal(Renyi(2, P, Q), log(1 + ChiSquared(P, Q)), P << Q), "change of measure"),
        (below(mean(h(y)) - cumulant(1), KL(P, Q)), "Gibbs' inequality"),
        (below(mean(h(y), Gibbs(h(y), (y, Q), b)), mean(h(y), G), a < b), "1/(b - a) ≥ 0"),
        (Optimum(mean(h(y)) + KL(P, Q) / a, P, at=G, given=[P << Q]), "Gibbs' inequality"),
        (below(Information(A, C), Information(A, B), Markov(A, B, C)), "from A → B → C"),
        (equal(Entropy(A, B), Entropy(B) + Entropy(A, conditioned_on=B)), "joint entropies"),
    ],
)
def test_each_line_is_checked_and_has_a_true_reason(statement, reason):
    proof = proof_of(statement)
    assert all(check(line.statement, line.certificate).holds for line in proof)
    assert reason in told(proof) and "cancellation" not in told(proof)
    for number, line in enumerate(proof, 1):
        assert all(word < number for word in line.grounds if isinstance(word, int))


def test_the_deviation_from_a_gibbs_measure_takes_five_lines():
    proof = proof_of(deviation)
    assert len(proof) == 5
    assert (proof[0].statement.lhs, proof[-1].statement.lhs) == (deviation.lhs, deviation.rhs)
    assert proof[0].statement.rhs == proof[-1].statement.rhs


def test_the_chain_rule_for_densities_is_not_proved_by_itself():
    proof = proof_of(equal(RN(P, nu, y), RN(P, mu, y) * RN(mu, nu, y), P << mu, mu << nu, almost_everywhere=(y, nu)))
    assert "chain rule" not in told(proof)
    assert "any non-negative measurable function" in str(proof)


def test_an_infinite_divergence_is_set_aside_and_equality_is_described():
    text = str(proof_of(below(mean(h(y)) - cumulant(1), KL(P, Q))))
    assert text.startswith("We may assume that P ≪ Q")
    assert "if and only if P = P^(h,Q,-1)" in text


def test_no_equality_case_is_claimed_when_a_weight_may_vanish():
    weight = Symbol("w", nonnegative=True)
    assert "if and only if" not in str(proof_of(below(0, weight * KL(P, Q), P << Q)))


def test_a_lemma_comes_first_and_is_cited():
    proof = proof_of(below(TotalVariation(P, Q), sqrt(KL(P, Q) / 2), P << Q))
    assert "comparing squares" in proof[-1].reason and any(isinstance(word, int) for word in proof[-1].grounds)
    assert all(check(line.statement, line.certificate).holds for line in proof)


def test_a_search_that_gives_up_leaves_a_coarser_checked_line(monkeypatch):
    monkeypatch.setattr(rewriting, "MOST_ROUNDS", 3)
    last = proof_of(deviation)[-1]
    assert (last.statement.lhs, last.statement.rhs) == (deviation.lhs, deviation.rhs)
    assert "cancellation" in last.reason and check(last.statement).holds


def test_a_false_statement_has_no_steps():
    with pytest.raises(InvalidInput, match="not proved"):
        steps(equal(KL(P, Q), KL(Q, P), P << Q, Q << P))
