"""Values on finite instances: the conventions, the digits, and the errors."""

import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from sympy import (
    Abs,
    Derivative,
    Float,
    Function,
    KroneckerDelta,
    Lambda,
    Matrix,
    Product,
    Subs,
    Sum,
    Symbol,
    cos,
    exp,
    log,
    oo,
    sin,
    sqrt,
    symbols,
)
from sympy import Rational as R

from symgibbs import *

x, y, t = symbols("x y t", real=True)
n, i = symbols("n i", positive=True, integer=True)
FAIR, SKEW, POINT = Finite([R(1, 2), R(1, 2)]), Finite([R(1, 5), R(4, 5)]), Finite([1, 0])
NOISY = Channel([[R(9, 10), R(1, 10)], [R(1, 10), R(9, 10)]])
TILTED = Gibbs(y, (y, Finite([1, 2, 3])), 1)
CUMULANT = LogPartition(y, (y, FAIR), t)
z = (Space("Z") ** 2).point("z")


def agrees(value, expected, digits=50):
    return abs(Float(value, 2 * digits) - expected.evalf(2 * digits)) <= abs(expected) * R(10) ** (1 - digits) / 2


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (KL(FAIR, SKEW), log(R(5, 4))),
        (KL(POINT, FAIR), log(2)),
        (KL(FAIR, Finite([3, 3])), -log(6)),
        (KL(Finite([3]), Finite([R(1, 10**400)])), 3 * log(3 * 10**400)),
        (Renyi(R(1, 2), POINT, FAIR), log(2)),
        (FDivergence(Lambda(t, t * log(t)), POINT, FAIR), log(2)),
        (Renyi(0.3, Finite([0.9]), Finite([0.1])), log(R(9, 10) ** R(3, 10) / 10 ** R(7, 10)) / R(-7, 10)),
        (TotalVariation(FAIR, SKEW), R(3, 10)),
        (MutualInformation(NOISY(x), (x, FAIR)), log(2) + log(R(9, 10)) * R(9, 10) + log(R(1, 10)) / 10),
        (Expect(x, (x, Posterior(NOISY(x), (x, SKEW), 0))), R(4, 13)),
        (Expect(z[1] * z[2], (z, IID(SKEW, 2))), R(16, 25)),
        (Expect(Sum(y**i, (i, 1, 3)) * Product(y + i, (i, 1, 2)), (y, Dirac(2))), R(168)),
        (Expect(log(y), (y, Finite([0, R(1, 2), R(1, 2)]))), log(2) / 2),
        (Expect(RN(POINT, FAIR, y) * log(2 * RN(POINT, POINT, y)), (y, FAIR)), log(2)),
        (KL(*(Pushforward(exp(y**2), (y, Finite({-1: a, 0: 1, 1: 1}))) for a in (3, 1))), 4 * log(2)),
        (LogPartition(y, (y, Finite([1, 1])), -3000), exp(-3000)),  # to 1300 digits
        (Subs(Derivative(CUMULANT, (t, 4)), t, 0), R(-1, 8)),
        (Subs(Derivative(CUMULANT, (t, 12)), t, 0), R(-691, 8)),
        (Subs(Derivative(Expect(sin(t * x * y), (y, Dirac(1))), t, x), (t, x), (1, 2)), cos(2) - 2 * sin(2)),
        (Subs(Derivative(KL(t * SKEW + (1 - t) * FAIR, FAIR), (t, 2)), t, 0), R(9, 25)),
        (Slope(Lambda(t, (t - 1) ** 2 / (t + 1)), 0), R(-3)),
        (Conjugate(Lambda(t, t * log(t)), 3), exp(2)),
    ],
)
def test_value(expression, expected):
    assert agrees(value_of(expression, 50).value, expected)


def test_cancellation_raises_the_working_precision():
    gap = R(1, 10**40)
    assert agrees(KL(Finite([R(1, 2) + gap, R(1, 2) - gap]), FAIR).evalf(50), 2 * gap**2)


def test_a_sum_of_quantities_goes_through_sympy():
    total = KL(FAIR, SKEW) - 2 * exp(KL(POINT, FAIR))
    assert agrees(total.evalf(60), log(R(5, 4)) - 4, digits=59)


def test_the_last_digit_is_rounded_once():
    assert str(Expect(y, (y, Dirac(R(1249999, 10**7)))).evalf(2)) == "0.12"


def test_infinities_and_exact_zeros():
    assert KL(FAIR, POINT).evalf() == oo
    assert Expect(log(y), (y, FAIR)).evalf() == -oo
    assert KL(TILTED, TILTED).evalf() == 0
    assert Expect(log(y) - log(2), (y, Finite({1: 1, 4: 1}))).evalf() == 0
    assert value_of(Expect(0 * y, (y, FAIR)) * KL(FAIR, POINT)).value == 0
    assert value_of(exp(-KL(FAIR, POINT))).value == 0


def test_a_value_says_how_right_it_is():
    value = value_of(KL(FAIR, SKEW), 30)
    with mpmath.workdps(80):
        assert value.rigorous and abs(value.value - mpmath.log(1.25)) <= value.error < 1e-30


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        (KL(FAIR, POINT) - KL(SKEW, POINT), "oo - oo"),
        (KL(FAIR, POINT) / KL(SKEW, POINT), "oo / oo"),
        (Expect(1 / y, (y, FAIR)), "division by zero"),
        (Expect(log(y - 1), (y, FAIR)), "negative"),
        (Expect(sqrt(y - 1), (y, FAIR)), "negative"),
        (RN(FAIR, POINT, 0), "not absolutely continuous"),
        (Expect(RN(POINT, POINT, y), (y, FAIR)), "no mass"),
        (Expect(x, (x, Posterior(Dirac(x), (x, POINT), 1))), "no mass"),
        (KL(WithDensity(y - 1, (y, FAIR)), FAIR), "undefined: a mass or a density is negative"),
        (ConjugateSlope(Lambda(t, (sqrt(t) - 1) ** 2), 2), "no maximiser"),
        (FNormaliser(Lambda(t, Abs(t - 1)), y, (y, FAIR), 1), "strictly convex"),
    ],
)
def test_undefined(expression, cause):
    with pytest.raises(Undefined, match=cause):
        value_of(expression)


def test_a_kink_has_no_derivative():
    with pytest.raises(PrecisionNotReached, match="may not exist"):
        value_of(Subs(Derivative(Expect(Abs(t - y), (y, FAIR)), t), t, 1))


def test_too_many_points_are_refused_at_once():
    with pytest.raises(InvalidInput, match="points at most"):
        KL(IID(FAIR, 200), IID(SKEW, 200)).evalf()


GENERATORS = [
    t * log(t),
    -log(t),
    (t - 1) ** 2,
    (sqrt(t) - 1) ** 2,
    t * log(t) - (1 + t) * log((1 + t) / 2),
    t**4 + t**2 - 2,
]


@pytest.mark.parametrize("formula", GENERATORS)
def test_f_gibbs_has_mass_one_and_meets_the_optimality_condition(formula):
    f, Q = Lambda(t, formula), Finite([R(1, 4), R(1, 4), R(1, 2)])
    P, N = FGibbs(f, y, (y, Q), R(1, 3)), FNormaliser(f, y, (y, Q), R(1, 3))
    assert agrees(Expect(1, (y, P)).evalf(50), R(1))
    assert agrees(value_of(Slope(f, RN(P, Q, 2)) + N).value, R(-2, 3))


def test_f_gibbs_clips_and_is_exact_for_a_square():
    P = FGibbs(Lambda(t, (t - 1) ** 2), y, (y, Finite([R(1, 3)] * 3)), 3)
    masses = [value_of(Expect(KroneckerDelta(y, k), (y, P))).value for k in range(3)]
    assert masses == [0.75, 0.25, 0]


@pytest.mark.parametrize("formula", GENERATORS[::4])
def test_the_slope_of_the_optimum_is_the_mean_cost(formula):
    f = Lambda(t, formula)
    P = FGibbs(f, y, (y, SKEW), x)
    optimum = x * Expect(y, (y, P)) + FDivergence(f, P, SKEW)
    assert Identity(Derivative(optimum, (x, 2)), Derivative(Expect(y, (y, P)), x)).check({x: R(1, 2)}, 20).holds


def test_a_long_channel_agrees_with_its_entries_summed_one_by_one():
    weights = np.random.default_rng(0).integers(0, 9, (20, 30)).tolist()
    for floor in (0, 1):
        rows = [[Fraction(w + floor, sum(row) + 30 * floor) for w in row] for row in weights]
        W, P = Channel(rows), Finite([Fraction(1, 20)] * 20)
        output = [sum(column) / 20 for column in zip(*rows, strict=True)]
        expected = sum(w / 20 * np.log(float(w / q)) for row in rows for w, q in zip(row, output, strict=True) if w)
        assert float(MutualInformation(W(x), (x, P)).evalf(30)) == pytest.approx(expected, rel=1e-13)
        assert (LautumInformation(W(x), (x, P)).evalf() == oo) == (floor == 0)
    assert MutualInformation(Channel([rows[0]] * 20)(x), (x, P)).evalf() == 0
    assert pickle.loads(pickle.dumps(W)) == W.func(*W.args) == W


@pytest.mark.parametrize("size", [3, 30])
def test_floats_are_rescaled_only_where_a_probability_is_needed(size):
    thirds = [1 / size] * size
    for masses in (thirds, np.array(thirds), np.array(thirds, dtype="float32")):
        assert MutualInformation(Channel([masses] * size)(x), (x, Finite(masses))).evalf() == 0
    assert value_of(Expect(1, (y, Finite(thirds)))).value != 1
    assert agrees(Expect(1, (y, Finite([0.1] * size))).evalf(50), R(size, 10))


def test_tables_come_from_lists_dicts_matrices_and_arrays():
    half = Fraction(1, 2)
    assert Finite([half, half]) == Finite({0: half, 1: half}) == Finite(Matrix([half, half])) == FAIR
    assert Channel(Matrix([[1, 0], [0, 1]])) == Channel(np.eye(2, dtype=int)) == Channel({0: [1, 0], 1: {0: 0, 1: 1}})
    assert Finite(np.array([[1, 2], [3, 4]])).masses[1, 0] == Table([[1, 2], [3, 4]])(1, 0) == 3


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Finite([1, -1]), "negative mass -1 at position 1"),
        (lambda: Finite([1] * 40 + [-0.5]), "position 40"),
        (lambda: Finite([1, float("nan")]), "finite and real"),
        (lambda: Finite([1] * 40 + [float("inf")]), "finite and real"),
        (lambda: Finite([]), "at least one"),
        (lambda: Finite("0.5, 0.5"), "needs a list"),
        (lambda: Finite(["0.5"]), "not an expression"),
        (lambda: Finite([[1, 2], 3]), "list"),
        (lambda: Channel([[1, 0], [0.5, 0.499]]), "row 1 .* sum to 0.999"),
        (lambda: Channel([[1, 0], [1]]), "different lengths"),
        (lambda: Channel([[1 + R(1, 10**20)]]), "sum to"),
        (lambda: Variance(y, (y, Finite([1, 1]))), "sum to 2"),
        (lambda: KL(NOISY(2), FAIR).evalf(), "no row for the input 2"),
        (lambda: Expect(t * y, (y, FAIR)).evalf(), "t has no value"),
        (lambda: Expect(Function("h")(y), (y, FAIR)).evalf(), "h has no value"),
        (lambda: value_of(KL(FAIR, SKEW), 0), "digits=0"),
        (lambda: value_of(Symbol("a"), instance={Symbol("a"): Symbol("a") + 1}), "depend on each other"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(InvalidInput, match=message):
        build()
