"""Hypotheses, regularity conditions and random instances on concrete measures; progress and interruption."""

import sys
from random import Random

import pytest
from flint import ctx
from sympy import Eq, Function, Lambda, Rational, Symbol, exp, log, symbols

from symgibbs import *
from symgibbs.language.regularity import Integrable, SigmaFinite
from symgibbs.numerics.continuous import holds, known_to_fail, progress, random_instances

x, y, a = symbols("x y a", real=True)
b, h = Symbol("b", positive=True), Function("h")
X, Y = Space("X"), Space("Y")
P, LINE = ProbabilityMeasure("P", X), Lebesgue()


@pytest.mark.parametrize(
    ("condition", "fails"),
    [
        (Integrable(exp(-y), (y, LINE)), True),
        (Integrable(exp(-a * y), (y, LINE)), True),
        (Integrable(exp(-a * y**2), (y, LINE)), True),
        (Integrable(exp(-b * y**2), (y, LINE)), False),
        (Integrable(1, (y, Counting())), True),
        (Integrable(y, (y, Cauchy(a, b))), True),
        (Integrable(y, (y, Normal(a, b))), False),
        (Integrable(h(y), (y, LINE)), False),
        (Integrable(h(x), (x, P)), False),
        (Integrable(1, (y, LINE), (x, P)), True),
        (Integrable(1, (x, a**2 * P), (a, Cauchy(0, 1))), True),
        (Integrable(1, (x, a**2 * P), (a, Normal(0, 1))), False),
        (Integrable(exp(-x * y**2), (y, LINE), (x, P)), False),
        (SigmaFinite(Marginal(ProductMeasure(LINE, LINE), 1)), True),
        (SigmaFinite(Marginal(ProductMeasure(P, LINE), 1)), True),
        (SigmaFinite(Marginal(ProductMeasure(LINE, Normal(0, 1)), 1)), False),
    ],
    ids=str,
)
def test_known_to_fail(condition, fails):
    assert known_to_fail(condition) is fails


def test_hypotheses_restrict_the_symbols_that_are_tried():
    assert not known_to_fail(Integrable(exp(-a * y**2), (y, LINE)), [a > 0])


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (Exponential(1) << Normal(0, 1), True),
        (Normal(0, 1) << Exponential(1), False),
        (Poisson(1) << LINE, False),
        (Bernoulli(Rational(1, 2)) << Poisson(1), True),
        (Uniform(0, 2) << Uniform(0, 1) + Uniform(1, 2), True),
        (KL(Normal(0, 1), Cauchy(0, 1)) < 1, True),
        (Eq(Normal(0, 1), Laplace(0, 1), evaluate=False), False),
    ],
    ids=lambda value: type(value).__name__,
)
def test_holds(condition, expected):
    assert holds(condition) is expected


def test_random_instances_check_a_true_statement_and_fail_a_false_one():
    u, R, Q = Y.point("y"), ProbabilityMeasure("R", Y), Measure("Q", Y)
    G = Gibbs(h(u), (u, Q), b)
    true, false = (Identity(Variation(h(u), u, R, G), (KL(R, G) + sign * KL(G, Q) - KL(R, Q)) / b) for sign in (1, -1))
    instances = list(random_instances(true, Random(0)))
    assert [(true.check(i, 20).holds, false.check(i, 20).holds) for i in instances] == [(True, False)] * 4


def test_random_instances_give_kernels_a_continuous_input():
    u, W = X.point("x"), Kernel("W", X, Y)
    statement = Inequality(MutualInformation(W(u), (u, P)), ">=", 0)
    instance = next(random_instances(statement, Random(0)))
    assert isinstance(instance[W], Lambda) and statement.check(instance, 20).holds


TERM = Expect(log(1 + y**2), (y, Normal(0, 1)))


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_goes_to_a_terminal_only_and_is_wiped(monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    TERM.evalf(20)
    out, err = capsys.readouterr()
    assert out == "" and ("integrating" in err and err.endswith(" \r") if is_terminal else err == "")


def test_an_interruption_restores_the_precision(monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    before, expected = (ctx.prec, ctx.cap), TERM.evalf(30)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(progress.Progress, "tick", interrupt)
        TERM.evalf(30)
    assert (ctx.prec, ctx.cap) == before
    assert TERM.evalf(30) == expected
