"""`check` on instances that a user writes."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from sympy import Function, Lambda, Matrix, Sum, Symbol, exp, log
from sympy import Rational as R

from symgibbs import *

X, Y = Space("X"), Space("Y")
x, y = X.point("x"), Y.point("y")
P, Q, PX, W = ProbabilityMeasure("P", Y), Measure("Q", Y), ProbabilityMeasure("P_X", X), Kernel("W", X, Y)
h, a = Function("h"), Symbol("a", positive=True)
G, PY = Gibbs(h(y), (y, Q), a), Mixture(W(x), (x, PX))
TILT = Identity(KL(P, G), KL(P, Q) + a * Expect(h(y), (y, P)) + LogPartition(h(y), (y, Q), -a), given=[P << Q])
GOLDEN = Identity(Expect(KL(W(x), Q), (x, PX)), MutualInformation(W(x), (x, PX)) + KL(PY, Q), given=[W(x) << Q])
PLAIN = {P: [R(1, 4), R(3, 4)], Q: [1, 2], h: [0, 1], a: 2}


def test_sides_and_terms():
    result = TILT.check(PLAIN, digits=60)
    with mpmath.workdps(70):
        assert result.holds is True and abs(result.lhs - result.rhs) < 1e-60
        assert abs(result.terms[KL(P, Q)] - (mpmath.log(0.25) / 4 + 3 * mpmath.log(0.375) / 4)) < 1e-60
    assert result.terms[Expect(h(y), (y, P))] == 0.75
    assert str(result).startswith("holds on this instance\n  lhs = ")


@pytest.mark.parametrize(
    "changes",
    [
        {P: [0.25, 0.75], Q: np.array([1.0, 2.0]), a: 2.0},
        {P: {0: Fraction(1, 4), 1: Fraction(3, 4)}, h: {0: 0, 1: 1}},
        {P: Matrix([R(1, 4), R(3, 4)]), h: Lambda(y, y**2), a: np.int64(2)},
        {P: Bernoulli(1 - 1 / (2 * a)), h: np.arange(2)},
    ],
)
def test_one_instance_in_many_forms(changes):
    assert TILT.check(PLAIN | changes).lhs == TILT.check(PLAIN).lhs


@pytest.mark.parametrize(
    "kernel",
    [
        [[0.5, 0.5], [0.25, 0.75]],
        np.array([[0.5, 0.5], [0.25, 0.75]]),
        Lambda(x, Bernoulli((2 + x) / 4)),
        Bernoulli((2 + x) / 4),
    ],
)
def test_one_kernel_in_many_forms(kernel):
    result = GOLDEN.check({PX: [0.5, 0.5], Q: [1, 1], W: kernel})
    assert result.holds and float(result.lhs) == pytest.approx(-0.6277411625893767)


def test_a_sample_is_an_array_with_one_axis_a_coordinate():
    n, i = Symbol("n", positive=True, integer=True), Symbol("i", positive=True, integer=True)
    d, D = (Y**n).point("d"), ProbabilityMeasure("D", Y**n)
    mean = Identity(Expect(Sum(h(d[i]), (i, 1, n)) / n, (d, D)), Expect(h(y), (y, MeanMarginal(D))))
    result = mean.check({D: np.array([[1, 1], [4, 2]]) / 8, n: 2, h: [0, 8]})
    assert result.holds and result.lhs == 4.5
    with pytest.raises(SpaceMismatch):
        mean.check({D: np.eye(2) / 2, n: 3, h: [0, 8]})


def test_a_small_error_is_seen():
    assert TILT.but(rhs=TILT.rhs + R(1, 10**45)).check(PLAIN).holds is False


def test_a_failed_hypothesis_is_reported_as_such():
    result = GOLDEN.check({PX: [1, 0], Q: [1, 0], W: [[1, 0], [0, 1]]})
    assert (result.holds, result.failed_hypothesis, result.points) == (None, W(x) << Q, {x: 1})
    assert "hypothesis" in str(result) and not result
    assert TILT.check(PLAIN | {a: -1}).failed_hypothesis == a


def test_a_positive_function_must_be_positive():
    g = Function("g", positive=True)
    assert Inequality(Expect(g(y), (y, P)), ">=", 0).check({P: [1], g: [-1]}).failed_hypothesis == g


def test_a_generator_must_be_convex_and_vanish_at_one():
    f = DivergenceGenerator("f")
    claim, laws = Inequality(FDivergence(f, P, Q), ">=", 0), {P: [1, 0], Q: [0.5, 0.5]}
    assert claim.check(laws | {f: Lambda(a, -log(a))}).holds
    for formula in (log(a), a**2 - 5):
        assert claim.check(laws | {f: Lambda(a, formula)}).failed_hypothesis == f


def test_an_undefined_side_is_an_error_with_its_cause():
    with pytest.raises(Undefined, match="not absolutely continuous"):
        Identity(Expect(RN(P, Q, y), (y, Q)), 1).check({P: [0.5, 0.5], Q: [1, 0]})


def test_free_points_range_over_the_space_unless_they_are_given():
    claim = Inequality(h(y), "<=", 1)
    assert claim.check({h: [0, 5]}).points == {y: 1}
    assert claim.check({h: [0, 5], y: 0}).holds
    assert claim.check({h: Lambda(y, y), Y: [0, R(1, 2)]}).holds
    assert claim.but(almost_everywhere=(y, P)).check({h: [0, 5], P: [1, 0]}).holds


def test_measures_are_compared_point_by_point():
    result = Identity(PY, P).check({PX: [1], W: [[0.5, 0.5]], P: [1, 0]})
    assert (result.holds, result.lhs, result.rhs) == (False, {0: 0.5, 1: 0.5}, {0: 1, 1: 0})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({P: [0.5, 0.4]}, "P needs a probability measure, but its masses sum to 0.9"),
        ({P: 2 * Bernoulli(R(1, 2))}, "sum to 2"),
        ({Q: [1, -1]}, "Q: Finite has the negative mass"),
        ({Q: [0, 0]}, "zero measure"),
        ({h: [0]}, "no value at 1"),
        ({h: lambda u: u}, "sympy Lambda"),
        ({"P": [1]}, "a key must be"),
        ({P: np.eye(2) / 2}, "spaces"),
    ],
)
def test_bad_instances(changes, message):
    with pytest.raises(InvalidInput, match=message):
        TILT.check(PLAIN | changes)


def test_a_missing_value_is_named_with_its_likely_cause():
    with pytest.raises(InvalidInput, match=r"no value for a.*other assumptions"):
        TILT.check({P: [1], Q: [1], h: [0], Symbol("a"): 1})


def test_a_continuous_instance():
    result = TILT.check({P: Normal(0, 1), Q: Lebesgue(), h: Lambda(y, y**2), a: 1}, digits=20)
    assert result.holds and float(result.lhs) == pytest.approx(float(R(1, 2) - log(2) / 2))
    assert TILT.check({P: Normal(0, 1), Q: Lebesgue(0, 1), h: exp, a: 1}).failed_hypothesis == (P << Q)


def test_random_instances():
    agreed, failed = TILT.check(digits=20), TILT.but(rhs=KL(P, Q)).check()
    assert agreed.holds and agreed.trials > 50 and "infinite spaces" in str(agreed)
    assert failed.holds is False and failed.lhs != failed.rhs


def test_names_stay_text_in_a_notebook():
    named = ProbabilityMeasure("<b>", Y)
    claim = Identity(KL(named, Q), 0, given=[named << Q])
    assert "<b>" not in claim.check({named: [1], Q: [0, 1]})._repr_markdown_()
    shown = claim.check({named: [1], Q: [2]}, digits=3)._repr_markdown_()
    assert "<b>" not in shown and r"- $\text{left-hand side} = -0.693$" in shown
