"""Counterexamples under equations that no table of fractions meets."""

import pytest
from sympy import Eq, Function, Symbol, exp

from symgibbs import *
from symgibbs.numerics.constraints import solutions
from symgibbs.numerics.search import find_counterexample

Y = Space("Y")
y, h, c, t = Y.point("y"), Function("h", nonnegative=True), Symbol("c", real=True), Symbol("t", positive=True)
P, Q, R = (ProbabilityMeasure(name, Y) for name in "PQR")
G, M, g = Gibbs(h(y), (y, Q), t), (P + R) / 2, Function("g")


def mean(law):
    return Expect(h(y), (y, law))


def projection(sign, *given):
    return Identity(KL(P, Q), KL(P, G) + sign * KL(G, Q), given=[P << Q, *given])


def free_energy(sign, *given):
    return Identity(t * mean(M) + sign * KL(M, Q), -LogPartition(h(y), (y, Q), -t), given=given)


CLAIMS = {
    "equal means": lambda sign: projection(sign, Eq(mean(P), mean(G))),
    "means equal to a symbol": lambda sign: projection(sign, Eq(mean(P), c), Eq(mean(G), c)),
    "a normalised potential": lambda sign: Inequality(
        Expect(g(y), (y, P)), "<=", KL(P, Q) * (3 + sign) / 4, given=[Eq(LogPartition(g(y), (y, Q), 1), 0)]
    ),
    "a mixture that is a tilt": lambda sign: free_energy(sign, Eq(M, G)),
    "no divergence from a tilt": lambda sign: free_energy(sign, Eq(KL(M, G), 0)),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_false_claim_is_refuted_by_an_instance_that_replays(name):
    false = CLAIMS[name](-1)
    instance = find_counterexample(false).counterexample
    assert not false.check(instance, digits=100).holds
    assert CLAIMS[name](1).check(instance, digits=100).holds


@pytest.mark.parametrize("name", CLAIMS)
def test_the_true_claim_is_not(name):
    found = find_counterexample(CLAIMS[name](1), seconds=1)
    assert found.counterexample is None
    assert found.passed


@pytest.mark.parametrize(
    "term",
    [mean(P) ** 2, Variance(h(y), (y, P)), Expect(mean(P), (y, P)), mean(P) * Expect(exp(g(y)), (y, P)), KL(P, Q)],
    ids=str,
)
def test_only_an_affine_equation_is_solved_by_mixing(term):
    assert P not in [solution.unknown for solution in solutions([Eq(term, 1)], set())]


def test_a_dominated_measure_on_the_line_need_not_have_mass_one():
    mu = Measure("mu", Lebesgue().space)
    assert Identity(Expect(1, (c, mu)), 1, given=[mu << Lebesgue(0, 1)]).verify().status == "refuted"
