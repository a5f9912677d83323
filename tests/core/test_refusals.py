"""Near misses. The core is called directly, so that the numerical cross-check cannot hide a fault in it."""

import pytest
from sympy import (
    Abs,
    Derivative,
    Eq,
    Function,
    Lambda,
    Max,
    Ne,
    Rational,
    Subs,
    Sum,
    Symbol,
    cosh,
    exp,
    log,
    oo,
    sign,
    sin,
    sqrt,
)
from vocabulary import *

from symgibbs.core import facts
from symgibbs.core.certificate import Boundary, Lemma, Summand
from symgibbs.core.check import check
from symgibbs.language.references import Indices
from symgibbs.proving.prove import prove_as_stated

edge = Symbol("p", nonnegative=True)
signed = Function("k", nonnegative=True)
post = Posterior(W(x), (x, PX), y)
k = Symbol("k", positive=True, integer=True)
minus = Symbol("m", negative=True, integer=True)
wide = Kernel("U", Y, Y)

FALSE_OR_UNDEFINED = {
    "a density cancelled off its support": equal(mean(1 / RN(P, Q, y)), 1, P << Q),
    "domination the wrong way": equal(mean(h(y)), mean(h(y) * RN(P, Q, y), Q), Q << P),
    "a derivative at every point": equal(RN(G, Q, y), exp(-a * h(y) - cumulant(-a)), P << Q),
    "a derivative under the wrong measure": equal(mean(RN(Q, Q, y)), 1),
    "a measure taken as a probability": equal(mean(1, mu), 1),
    "a scalar that may be zero": equal(mean(t * h(y)) / t, mean(h(y))),
    "a weight that may be negative": equal(mean(1, a * P + (1 - a) * Q), 1),
    "a density that may be negative": equal(mean(1, WithDensity(h(y), (y, P))), mean(h(y))),
    "a measure that may be zero": equal(mean(1, Gibbs(h(y), (y, edge * P), 1)), 1),
    "a normaliser that may be zero": equal(mean(signed(y) / mean(signed(y))), 1),
    "a root of a square": equal(mean(sqrt(h(y) ** 2)), mean(h(y))),
    "a root of a product": equal(mean(sqrt(f(y) * g(y))), mean(sqrt(f(y)) * sqrt(g(y)))),
    "a logarithm of a product": equal(mean(log(f(y) * g(y))), mean(log(f(y)) + log(g(y))), f(y) * g(y) > 0),
    "a logarithm of zero": equal(mean(log(signed(y)) + h(y)) - mean(log(signed(y))), mean(h(y))),
    "zero times an undefined logarithm": equal(mean(edge * log(h(y) ** 3)), 3 * edge * mean(log(h(y)))),
    "zero to the power zero": equal(mean(signed(y) ** t * signed(y) ** s), mean(signed(y) ** (s + t))),
    "an absolute value of a difference": equal(mean(Abs(u(y) - v(y))), mean(u(y) - v(y))),
    "a posterior at a null point": equal(Expect(1, (x, post)), 1),
    "a posterior under another law": equal(Expect(1, (x, post), (y, Q)), 1),
    "a kernel below its mixture everywhere": equal(mean(RN(W(x), PY, y), PY), 1),
    "a mixture below its kernel": equal(Expect(RN(PY, W(x), y), (y, W(x)), (x, PX)), 1),
    "a sum dominated by one term": equal(mean(RN(P + Q, R, y), R), 2, P << R),
    "one term dominating": equal(mean(RN(P, Q, y), Q), 1, P << Q + R),
    "a density on the diagonal": equal(mean(RN(WithDensity(u(y, y2), (y2, P)), P, y)), mean(u(y, y))),
    "a diagonal through a point mass": equal(
        Expect(RN(WithDensity(u(y2, t), (t, P)), P, y), (y2, Dirac(y)), (y, P)), mean(u(y, y))
    ),
    "a kernel read at its own input": equal(mean(RN(wide(y), P, y) * RN(P, wide(y), y)), 1, wide(y) << P, P << wide(y)),
    "a joint law on the diagonal": equal(
        Expect(RN(Joint(Dirac(y), (y, P)), ProductMeasure(P, P), (y, y2)), (y, P), (y2, P)), 1
    ),
    "a witness on the diagonal": equal(
        Expect(Expect(signed(y, y2) / Expect(signed(y, y2), (y2, P)), (y2, P)), (y, WithDensity(signed(y, y), (y, P)))),
        mean(signed(y, y)),
    ),
    "variables swapped in a function": equal(Expect(f(y, y2), (y, P), (y2, Q)), Expect(f(y2, y), (y, P), (y2, Q))),
    "a shared variable": equal(mean(f(y) * g(y)), mean(f(y)) * mean(g(y))),
    "a kernel that depends on its output": equal(Expect(1, (y2, wide(y)), (y, mu)), 1),
    "dependent coordinates": equal(Expect(f(d[1]), (d, D)), Expect(Sum(f(d[i]), (i, 1, n)) / n, (d, D))),
    "coordinates that may coincide": equal(
        Expect(Sum(f(d[i]), (i, 1, n)) ** 2, (d, IID(P, n))), n**2 * mean(f(y)) ** 2
    ),
    "two fixed indices": equal(Expect(f(d[i]) * f(d[j]), (d, IID(P, n))), mean(f(y)) ** 2, i <= n, j <= n),
    "a coordinate past the end": equal(Expect(f(d[2]), (d, IID(P, n))), mean(f(y))),
    "a sum over more than the sample": equal(Expect(Sum(f(d[i]), (i, 1, k)), (d, IID(P, n))), k * mean(f(y))),
    "a sample from a measure of any mass": equal(Expect(f(d[1]), (d, IID(mu, n))), mean(f(y), mu)),
    "a weight that reads its index": equal(
        LogPartition(Sum(f(i, d[i]), (i, 1, n)), (d, IID(P, n)), 1), n * LogPartition(f(1, y), (y, P), 1)
    ),
    "an image that is not the identity": equal(Pushforward(2 * t, (t, P)), P),
    "a derivative at the edge of a range": equal(
        Derivative(mean(Abs(edge * u(y) + v(y) * edge)), edge), mean(u(y) + v(y))
    ),
    "a derivative where a hypothesis holds alone": equal(Derivative(mean(t * h(y)), t), 0, Eq(t, 0)),
    "a derivative at a closed end": equal(Derivative(Abs(t), t), 1, t >= 0),
    "a derivative of a kink": equal(Derivative(t * Abs(t - 1), t), Abs(t - 1) + t * Abs(t - 1) / (t - 1)),
    "a derivative of a fixed measure": equal(
        Derivative(mean(h(y)), t), Derivative(mean(h(y), Gibbs(h(y), (y, Q), t)), t), Eq(P, Gibbs(h(y), (y, Q), t))
    ),
    "a hypothesis on another space": below(0, Expect(h(x), (x, PX)), h(y) >= 0),
    "a hypothesis on a symbol that is bound": below(0, t, t >= 0, almost_everywhere=(t, Normal(0, 1))),
    "a hypothesis off the support": below(mean(RN(P, Q, y), R), 2, P << Q, RN(P, Q, y) <= 2),
    "a hypothesis whose sides may be infinite": below(1, a, KL(P, Q) + a >= KL(P, Q) + 1),
    "a lower bound taken as finite": equal(mean(RN(P, Q, y), Q), 1, KL(P, Q) >= 1),
    "a strict bound from a weak one": equal(mean((t - s) * h(y)) / (t - s), mean(h(y)), s <= t),
    "one side infinite": equal(KL(ProductMeasure(P, R), ProductMeasure(Q, S)), KL(P, Q)),
    "infinity on the smaller side": below(KL(P, Q), mean(log(RN(P, P + Q, y) / RN(Q, P + Q, y)))),
    "infinity on both sides of a difference": below(0, KL(P, Q) - KL(P, R) + mean(log(RN(Q, R, y))), Q << R, R << Q),
    "a divergence from any measure": below(0, KL(P, mu), P << mu),
    "a weight of either sign": below(0, lam * KL(P, Q), P << Q),
    "a law outside its parameters": equal(mean(1, Normal(0, t)), 1),
    "laws with different supports": equal(mean(RN(Normal(0, 1), Exponential(1), y), Exponential(1)), 1),
    "a slope at zero": equal(mean(Slope(phi, signed(y)) + h(y)) - mean(Slope(phi, signed(y))), mean(h(y))),
    "an optimiser that is not the only one": Optimum(
        mean(h(y)) * edge + edge * KL(P, Q), P, at=Gibbs(h(y), (y, Q), 1), given=[P << Q]
    ),
    "an optimiser that is not feasible": Optimum(KL(P, Q), P, at=Q, given=[P << Q, P << R]),
    "an optimiser fixed by a constraint": Optimum(KL(P, Q), P, at=Q, given=[Eq(R, P)]),
    "an optimiser of another mass": Optimum(KL(P, Q / 2), P, at=Q / 2, given=[P << Q]),
    "a density summed over indices": equal(Sum(1 / RN(Indices(n), P, i), (i, 1, n)), 1, Indices(n) << P),
    "an index whose sign is lost in a shift": equal(Sum(Abs(minus + 2), (minus, -3, -1)), 0),
    "a diagonal through a substitution": equal(
        mean(Subs(RN(WithDensity(u(s, y2), (y2, P)), P, y), s, y)), mean(u(y, y))
    ),
    "a flat objective": Optimum(mean(1), P, at=Q),
    "a generator that is not strictly convex": equal(mean(1, FGibbs(Lambda(tau, Abs(tau - 1)), h(y), (y, Q), 1)), 1),
}


@pytest.mark.parametrize("name", FALSE_OR_UNDEFINED)
def test_is_not_proved(name):
    assert not check(FALSE_OR_UNDEFINED[name]).holds


@pytest.mark.parametrize("name", FALSE_OR_UNDEFINED)
def test_the_search_finds_no_proof(name):
    assert not prove_as_stated(FALSE_OR_UNDEFINED[name], seconds=0.1).proved


P_DENSITY, Q_DENSITY = Symbol("p", positive=True), Symbol("q", positive=True)
concave, entropic = Lambda(tau, sqrt(tau)), Lambda(tau, tau * log(tau))

UNSOUND_FACTS = {
    "a lighter first measure": facts.Divergence(P / 2, P),
    "Jensen for a concave function": facts.Jensen(u(y), (y, P), concave),
    "Jensen for a measure of any mass": facts.Jensen(h(y), (y, mu), Lambda(t, t**2)),
    "Jensen outside the range of convexity": facts.Jensen(h(y), (y, P), Lambda(tau, tau**3)),
    "Jensen for a function convex on one side": facts.Jensen(h(y), (y, P), Lambda(t, t**3)),
    "Jensen for a negative kink": facts.Jensen(h(y), (y, P), Lambda(t, -Abs(t))),
    "Jensen for a curved kink": facts.Jensen(h(y), (y, P), Lambda(t, Abs(t**2 - 1))),
    "Jensen for minus a generator": facts.Jensen(u(y), (y, P), Lambda(tau, -phi(tau))),
    "processing by a heavy kernel": facts.DataProcessing(2 * T(y), y, entropic, P, P + Q),
    "processing of a concave function": facts.DataProcessing(T(y), y, concave, P, P + Q),
    "processing with no homogeneity": facts.DataProcessing(
        T(y), y, Lambda((P_DENSITY, Q_DENSITY), P_DENSITY**2 * Q_DENSITY), P, Q
    ),
    "convexity of a concave function": facts.Convexity(W(x), W(x) + V(x), (x, PX), concave),
    "subadditivity of a concave function": facts.Subadditivity(P + Q, 2 * (P + R) + 2 * (Q + S), concave),
    "a comparison that changes sign": facts.Comparison(
        P,
        Q,
        Lambda(
            (P_DENSITY, Q_DENSITY),
            Abs(P_DENSITY - Q_DENSITY) - (P_DENSITY - Q_DENSITY) ** 2 * 2 / (P_DENSITY + Q_DENSITY),
        ),
    ),
    "a comparison with no homogeneity": facts.Comparison(P, Q, Lambda((P_DENSITY, Q_DENSITY), Q_DENSITY - 1)),
    "a function outside its interval": facts.Elementary(Lambda(t, t**3), s, 0, oo),
    "a function past its upper end": facts.Elementary(Lambda(t, 1 - t), s, -oo, 1),
    "a function with a dip": facts.Elementary(Lambda(tau, tau - 1 - log(tau) - Rational(1, 10**30)), a, 0, oo),
    "squares of a negative bound": facts.BySquares(-a, a),
    "squares in the wrong order": facts.BySquares(a, 2 * a),
    "logarithms in the wrong order": facts.ByLogarithms(a, 2 * a),
    "exponentials in the wrong order": facts.ByExponentials(s, s + 1),
    "one sign only": facts.ByBothSigns(a, -2 * a),
    "Cauchy-Schwarz for roots that do not exist": facts.CauchySchwarz(sqrt(h(y)), sqrt(h(y)) * u(y), (y, P)),
    "the square of a root that does not exist": facts.Elementary(Lambda(t, t**2), sqrt(s), -oo, oo),
    "a function that drops at its end": facts.Elementary(Lambda(t, sign(t) - 1), edge, 0, oo),
    "Jensen for a function that drops at zero": facts.Jensen(signed(y), (y, P), Lambda(edge, sign(edge))),
    "a comparison that drops at zero": facts.Comparison(P, Q, Lambda((s, t), t * sign(s) - t)),
    "a kink that is curved both ways": facts.Jensen(u(y), (y, P), Lambda(tau, Abs(tau**2 - 1))),
    "a kink that is no polynomial": facts.Jensen(u(y), (y, P), Lambda(tau, Abs(sqrt(tau) - 1))),
    "a generator of a square": facts.Jensen(u(y), (y, P), Lambda(tau, phi(tau**2))),
    "a tangent below a concave function": facts.Taylor(Lambda(t, -(t**2)), s),
    "Fenchel-Young below zero": facts.FenchelYoung(Lambda(t, t**2), -a, s),
    "an interval the wrong way round": facts.Elementary(Lambda(t, t - 2), s, oo, -oo),
    "the other sign only": facts.ByBothSigns(a, 2 * a),
    "logarithms of what may be negative": facts.ByLogarithms(s, s / 2),
    "a tangent to any function": facts.Tangent(Lambda(tau, tau**2 - tau**3), a, b),
}


@pytest.mark.parametrize("name", UNSOUND_FACTS)
def test_a_fact_needs_its_requirements(name):
    fact = UNSOUND_FACTS[name].func(*UNSOUND_FACTS[name].args)  # afresh, since it keeps its requirements
    assert not check(below(0, fact.definition), [Summand(1, fact)]).holds


def test_a_fact_of_the_wrong_shape_is_unsound():
    assert not facts.Subadditivity(P + Q, P + Q + R, entropic).is_sound()
    assert not facts.Subadditivity(2 * P, P + Q, entropic).is_sound()
    assert not facts.Subadditivity(P + Q, 2 * P, entropic).is_sound()
    assert not UNSOUND_FACTS["a tangent to any function"].is_sound()


def test_no_hypothesis_narrows_the_range_of_a_convex_function():
    fact = facts.Jensen(h(y), (y, P), Lambda(t, 1 / t**2))
    statement = below(0, fact.definition, Ne(h(y), 0), Ne(mean(h(y)), 0))
    (variable,) = fact.requirements[-1].free_symbols
    assert not check(statement.assuming(Ne(variable, 0)), [Summand(1, fact)]).holds


def test_a_weight_must_be_defined():
    assert not check(equal(1, 0, Eq(f(0), 0)), [Summand(1 / f(0), Eq(f(0), 0))]).holds


def test_a_constraint_cannot_show_that_it_is_feasible():
    constraint = mean(u(y)) <= s
    statement = Optimum(KL(P, Q), P, at=Q, given=[P << Q, constraint])
    assert not check(statement, [Summand(1, facts.Divergence(P, Q))]).holds
    constraint = mean(1 + f(y) ** 2, P) - mean(f(y) ** 2, Q) + Abs(mean(f(y) ** 2, P) - mean(f(y) ** 2, Q)) <= s
    lemma = Lemma(s, 1, (), ())
    statement = Optimum(KL(P, Q), P, at=Q, given=[P << Q, constraint])
    assert check(lemma.statement(statement.given)).holds
    assert not check(statement, [Summand(0, lemma), Summand(1, facts.Divergence(P, Q))]).holds


def test_an_infinite_divergence_is_no_contradiction():
    assert not check(below(KL(P, Q), KL(Finite([1, 0]), Finite([0, 1])))).holds


def test_a_weight_must_be_non_negative():
    assert check(below(0, a * KL(P, Q), P << Q), [Summand(a, facts.Divergence(P, Q))]).holds
    assert not check(below(0, t * KL(P, Q), P << Q), [Summand(t, facts.Divergence(P, Q))]).holds


def test_a_relation_must_be_a_hypothesis():
    bound = mean(h(y)) >= 1
    assert check(below(1, mean(h(y)), bound), [Summand(1, bound)]).holds
    assert not check(below(1, mean(h(y))), [Summand(1, bound)]).holds
    assert not check(below(1, mean(h(y)), Ne(mean(h(y)), 1)), [Summand(1, Ne(mean(h(y)), 1))]).holds


def test_a_hypothesis_on_a_symbol_says_nothing_of_its_bound_namesake():
    assert not check(below(0, t, t >= 0, almost_everywhere=(t, Normal(0, 1))), [Summand(1, t >= 0)]).holds


def test_an_identity_needs_both_directions():
    assert not check(equal(KL(P, Q), 0, P << Q), [Summand(1, facts.Divergence(P, Q))]).holds


def test_a_lemma_must_be_shown():
    assert not check(below(0, s), [Summand(0, Lemma(s, 0, (), ()))]).holds


def test_a_boundary_case_must_be_of_the_statement_itself():
    statement = below(0, Abs(s) / s**2 * (1 + s**2) - Abs(s))
    assert not check(statement, [Summand(0, Boundary(1, 0, (), (), s))]).holds


@pytest.mark.parametrize("term", [sin(s) ** 2 + cosh(s), Max(s, 0), Abs(s) - s])
def test_plain_signs(term):
    assert check(below(0, term)).holds
    assert not check(below(term, 0)).holds
