from random import Random

import pytest
from sympy import Abs, Rational, S, Symbol, exp, lambdify, log, oo, sin, sqrt

from symgibbs.core.univariate import is_nonnegative

t, x = Symbol("t", positive=True), Symbol("x", real=True)
TINY = Rational(1, 10**20)

TIGHT = [
    (t - 1 - log(t), t, 0, oo),
    (t * log(t) - t + 1 - 3 * (t - 1) ** 2 / (2 * t + 4), t, 0, oo),
    (Abs(t - 1) - (sqrt(t) - 1) ** 2, t, 0, oo),
    (log(2) * Abs(t - 1) - t * log(2 * t / (t + 1)) - log(2 / (t + 1)), t, 0, oo),
    ((t - 1) ** 2 / t - log(t) ** 2, t, 0, oo),
    (exp(x) - 1 - x, x, -oo, oo),
    (1 + x + x**2 / 2 - exp(x), x, -oo, 0),
]


@pytest.mark.parametrize(("function", "variable", "lower", "upper"), TIGHT)
def test_a_tight_inequality_is_shown_and_a_shifted_one_is_not(function, variable, lower, upper):
    assert is_nonnegative(function, variable, S(lower), S(upper))
    assert not is_nonnegative(function - TINY, variable, S(lower), S(upper))


@pytest.mark.parametrize(
    ("function", "variable", "lower", "upper"),
    [
        (sqrt(x), x, -oo, oo),
        (log(log(t)) ** 2, t, 0, oo),
        (log(t - 2) ** 2, t, 0, 2),
        (log((t - 2) ** 2) ** 2, t, 0, oo),
        (t**t, t, 0, oo),
        (sin(t) ** 2, t, 0, oo),
        (sqrt(t + 1), t, 0, oo),
        (t**2, t, 0, sqrt(2)),
        (Abs(t**2 - 2) - 1, t, 0, oo),
    ],
)
def test_what_is_outside_the_class_is_not_shown(function, variable, lower, upper):
    assert not is_nonnegative(function, variable, S(lower), S(upper))


def test_no_function_that_dips_is_accepted():
    random = Random(0)
    pieces = [t, t**2, 1 / t, log(t), t * log(t), log(1 + t), sqrt(t), Abs(t - 1), 1 / (1 + t), S.One]
    accepted = 0
    for _ in range(60):
        function = sum(random.choice([-2, -1, 1, 2, 3]) * piece for piece in random.sample(pieces, 3))
        if is_nonnegative(function, t, S.Zero, oo):
            accepted += 1
            assert min(map(lambdify(t, function, "math"), (1.1**k for k in range(-200, 200)))) > -1e-9, function
    assert accepted >= 5
