"""What finite instances cannot show must be listed, or refused."""

import pytest
from sympy import Derivative, Eq, exp, log, pi, sqrt
from vocabulary import *

from symgibbs.core.check import check
from symgibbs.core.regularity import assumed_by
from symgibbs.language.binding import canonical
from symgibbs.language.regularity import Differentiable, Dominated, Exists, Integrable, SigmaFinite


def assumed(statement):
    outcome = check(statement)
    assert outcome.holds
    return {canonical(condition) for condition in outcome.regularity}


def of_kind(kind, statement):
    return [condition for condition in assumed(statement) if isinstance(condition, kind)]


def test_fubini_needs_the_joint_integral():
    statement = equal(Expect(g(x) * Expect(f(x, y), (y, P)), (x, PX)), Expect(g(x) * f(x, y), (x, PX), (y, P)))
    assert canonical(Integrable(g(x) * f(x, y), (y, P), (x, PX))) in assumed(statement)


def test_linearity_needs_each_term():
    statement = equal(mean(f(y) + g(y)) + mean(f(y) - g(y)), 2 * mean(f(y)))
    assert assumed(statement) == {canonical(Integrable(term, (y, P))) for term in (f(y), g(y))}


def test_a_gibbs_measure_needs_its_partition_function():
    assert assumed(equal(mean(1, G), 1)) == {canonical(Integrable(exp(-a * h(y)), (y, Q)))}


def test_a_constant_needs_a_finite_mass():
    assert canonical(Integrable(1, (y, mu))) in assumed(equal(mean(h(y) + 1, mu), mean(h(y), mu) + mean(1, mu)))


def test_a_kernel_in_a_quotient_must_be_dominated_unless_a_hypothesis_says_so():
    statement = equal(Expect(RN(W(x), PY, y), (y, PY), (x, PX)), 1)
    assert of_kind(Dominated, statement) == [Dominated(W(x))]
    assert not of_kind(Dominated, statement.assuming(W(x) << mu))


def test_a_kernel_used_linearly_need_not_be_dominated():
    assert not of_kind(Dominated, equal(KL(PY, Q), Expect(log(RN(PY, Q, y)), (y, W(x)), (x, PX)), PY << Q))


def test_a_joint_law_must_be_dominated_by_a_product():
    independent = ProductMeasure(Marginal(J, 1), Marginal(J, 2))
    assert Dominated(J) in assumed(equal(Expect(RN(J, independent, (x, y)), ((x, y), independent)), 1))


def test_the_law_of_a_parameter_given_the_point_must_be_dominated():
    back = Kernel("B", Y, X)
    statement = equal(Expect(RN(W(x), Q, y) * RN(Q, W(x), y), (x, back(y)), (y, Q)), 1, W(x) << Q, Q << W(x))
    assert of_kind(Dominated, statement) == [Dominated(back(y))]


def test_an_image_of_an_infinite_measure_must_be_sigma_finite():
    image = Marginal(ProductMeasure(PX, mu), 1)
    assert of_kind(SigmaFinite, equal(Expect(RN(PX, image, x), (x, image)), 1))


def test_derivatives_and_optimisers_are_listed():
    assert of_kind(Differentiable, equal(Derivative(mean(t * h(y)), t), mean(h(y))))
    assert of_kind(Exists, equal(mean(1, FGibbs(phi, h(y), (y, Q), a)), 1))


def test_a_hypothesis_is_read_by_linearity_too():
    assert assumed(below(1, s, mean(u(y), mu) + s >= mean(u(y), mu) + 1)) == {canonical(Integrable(u(y), (y, mu)))}


def test_a_mass_that_moves_with_a_plain_symbol_is_not_bounded():
    assert assumed(equal(Expect(1, (y, t**2 * P), (t, R)), Expect(1, (y, t**2 * Q), (t, R))))


def test_a_measure_that_a_hypothesis_defines_is_listed_by_its_value():
    statement = equal(Expect(t + 1, (t, P)), Expect(t, (t, P)) + 1, Eq(P, Cauchy(0, 1)))
    assert assumed(statement) == {canonical(Integrable(t, (t, Cauchy(0, 1))))}
    assert statement.verify(seconds=1).status == "undecided"


def test_moving_point_masses_are_not_dominated():
    def status(noise):
        channel = Pushforward(s + t, (t, noise))
        output = Mixture(channel, (s, Normal(0, 1)))
        return equal(Expect(RN(channel, output, y), (y, output), (s, Normal(0, 1))), 1).verify(seconds=1).status

    assert (status(Poisson(1)), status(Normal(0, 1))) == ("undecided", "proved")


def test_a_closed_form_does_not_choose_a_version():
    normal = Normal(0, 1)
    update = equal(Posterior(Normal(t, 1), (t, normal), s), Normal(s / 2, 1 / sqrt(2)))
    density = equal(RN(normal, Lebesgue(), s), exp(-(s**2) / 2) / sqrt(2 * pi))
    diagonal = equal(Expect(RN(Normal(s, 1), Lebesgue(), s), (s, normal)), 1 / sqrt(2 * pi))
    assert {statement.verify(seconds=1).status for statement in (update, density, diagonal)} == {"undecided"}
    assert {each.but(almost_everywhere=(s, normal)).verify().status for each in (update, density)} == {"proved"}
    assert equal(Posterior(Poisson(t), (t, Gamma(2, 1)), n), Gamma(2 + n, half)).verify().status == "proved"


def conditions_of(term, *given):
    return set(assumed_by(equal(term, 0, *given)))


def test_only_a_hypothesis_on_every_input_and_one_space_dominates_a_kernel():
    double, onto_pairs = Kernel("U", (X, X), Y), Kernel("B", X, X * Y)
    assert Dominated(W(x)) in conditions_of(info, W(0) << mu)
    assert Dominated(double(x, x2)) in conditions_of(Expect(KL(double(x, x2), Q), (x, PX), (x2, PX)), double(x, x) << Q)
    assert Dominated(onto_pairs(x)) in conditions_of(Expect(KL(onto_pairs(x), J), (x, PX)), onto_pairs(x) << J)


@pytest.mark.parametrize(
    "term",
    [
        mean(RN(P, Q, y), R),
        mean(RN(mu, Q, y), Q),
        Expect(RN(P, Q, y), (x, WithDensity(u(x, y), (x, PX))), (y, Q)),
        mean(1, 2 * mu),
        Expect(1, (s, Finite([u(y), 1])), (y, P)),
        mean(sqrt(u(y) + v(y))),
        mean(1 / (u(y) + v(y))),
    ],
)
def test_an_integral_that_may_be_infinite_is_listed(term):
    assert any(isinstance(condition, Integrable) for condition in conditions_of(term))


def test_every_part_of_a_measure_in_a_quotient_is_surveyed():
    assert SigmaFinite(Counting(Y)) in conditions_of(mean(RN(P, Counting(Y), y)))
    assert Dominated(W(x)) in conditions_of(mean(Expect(f(x2), (x2, Posterior(W(x), (x, PX), y))), PY))
    assert Dominated(W(x)) in conditions_of(Expect(KL(W(x) + P, Q), (x, PX)))
    assert Dominated(J) in conditions_of(KL(ProductMeasure(J, P), ProductMeasure(J, Q)))
    assert any(isinstance(c, Integrable) for c in conditions_of(mean(1, Finite([1, Variance(h(y), (y, Q))]))))


def test_inner_integrals_and_powers_are_opened():
    found = {canonical(condition) for condition in conditions_of(info + mean((f(y) + g(y)) ** 2))}
    assert canonical(Integrable(log(RN(W(x), PY, y)), (y, W(x)), (x, PX))) in found
    assert canonical(Integrable(f(y) * g(y), (y, P))) in found


def test_what_is_plain_is_not_listed():
    assert not conditions_of(Derivative(t**2, t) + mean(1, PY) + mean(RN(P, Q, y), Q), Eq(R, S))
    assert SigmaFinite(Counting()) not in conditions_of(Expect(f(t), (t, Counting())))


def test_nothing_is_assumed_on_a_table():
    assert not assumed(equal(mean(h(y), Finite([half, half])), (h(0) + h(1)) / 2))
