"""One case for each side condition of the core. benchmarks/mutations.py shows which have none."""

import subprocess
import sys
from pathlib import Path

import pytest
from sympy import (
    Abs,
    Derivative,
    Eq,
    Function,
    Ge,
    Gt,
    Lambda,
    Max,
    Ne,
    Or,
    Subs,
    Sum,
    Symbol,
    exp,
    gamma,
    log,
    pi,
    sign,
    sqrt,
)
from vocabulary import *

from symgibbs.core import facts
from symgibbs.core.atoms import OutOfTime
from symgibbs.core.certificate import Boundary, Fact, Lemma, Summand
from symgibbs.core.check import check
from symgibbs.core.scope import AlmostEverywhere
from symgibbs.errors import InvalidInput
from symgibbs.language.generators import ConjugateSlope, FNormaliser
from symgibbs.language.integrals import InfiniteUnless
from symgibbs.language.references import Indices

edge, m = Symbol("p", nonnegative=True), Symbol("m", positive=True, integer=True)
whole, natural = Symbol("l", integer=True), Symbol("k", integer=True, nonnegative=True)
k, k2 = Function("k", nonnegative=True), Function("k_2", nonnegative=True)
U, e, pair = Kernel("U", Y, Y), (Y**n).point("e"), (X * Y).point("z")
YY = ProbabilityMeasure("Y_2", Y * Y)
square, entropic, reverse = Lambda(tau, (tau - 1) ** 2), Lambda(tau, tau * log(tau)), Lambda(tau, -log(tau))
tilted = FGibbs(phi, h(y), (y, Q), 1)
sample, total = IID(P, n), Sum(f(d[i]), (i, 1, n))


class Guarded(Functional):
    """Undefined exactly where its definition is infinite."""

    @staticmethod
    def requires(P, Q):
        return [P << Q]

    @staticmethod
    def define(P, Q):
        return InfiniteUnless(P << Q, 0)


def defined(term, *given, **options):
    """It holds exactly if the core can read the term with nothing missing."""
    return equal(term, term, *given, **options)


def over(term, measure=sample):
    return Expect(term, (d, measure))


def weighted(weight, measure=P):
    return WithDensity(weight, (y, measure))


def optimum(objective, *summands, at=Q, given=(P << Q,)):
    return Optimum(objective, P, at=at, given=list(given)), [Summand(*summand) for summand in summands]


MAY_BE_UNDEFINED = {
    "a derivative with no absolute continuity": defined(mean(RN(P, Q, y), Q)),
    "a requirement": defined(Renyi(t, P, Q), P << Q, Q << P, Ne(t, 1)),
    "a condition for being finite": defined(InfiniteUnless(s > 0, 1)),
    "the gamma function at a pole": defined(gamma(s)),
    "a channel off its inputs": defined(mean(1, Channel([[1, 0], [0, 1]])(s))),
    "a row of another mass": defined(mean(1, Channel([[a, b], [b, a]])(0))),
    "a joint law at a plain symbol": defined(RN(Joint(W(x), (x, PX)), J, s), Joint(W(x), (x, PX)) << J),
    "a posterior at any point": defined(Expect(1, (x, Posterior(W(x), (x, PX), y)))),
    "a posterior on the diagonal": defined(
        mean(Expect(1, (x, Posterior(weighted(u(y, y2)), (x, PX), y2))).subs(y2, y))
    ),
    "a sample of point masses": defined(over(1, IID(Dirac(s), n))),
    "indices at any point": defined(RN(Indices(n), Indices(n), s)),
    "indices of another size": defined(Expect(RN(Indices(m), Indices(m), i), (i, Indices(n)))),
    "an interval that may be empty": defined(Expect(1, (t, Lebesgue(0, s)))),
    "an optimiser against a point mass": defined(mean(1, FGibbs(phi, h(y), (y, Dirac(s)), 1))),
    "an optimiser of an undefined cost": defined(mean(1, FGibbs(phi, log(h(y)), (y, Q), 1))),
    "an optimiser at an undefined rate": defined(mean(1, FGibbs(phi, h(y), (y, Q), 1 / s))),
    "an optimiser against no mass": defined(mean(1, FGibbs(phi, h(y), (y, edge * Q), 1))),
    "an optimiser for a concave generator": defined(mean(1, FGibbs(Lambda(tau, 1 - tau**2), h(y), (y, Q), 1))),
    "an optimiser for a generator that drops": defined(mean(1, FGibbs(Lambda(t, t**2 + sign(t)), h(y), (y, Q), 1))),
    "a normaliser of an undefined cost": defined(FNormaliser(phi, log(h(y)), (y, Q), 1)),
    "a slope of a concave generator": defined(Slope(Lambda(tau, 1 - tau**2), a)),
    "a generator below zero": defined(phi(s)),
    "a slope that is never reached": defined(ConjugateSlope(reverse, s)),
    "a slope of any generator": defined(ConjugateSlope(phi, s)),
    "a size that is bound": defined(Expect(over(1), (n, Poisson(1)))),
    "a sum that may be empty": defined(Sum(f(i), (i, 1, natural))),
    "a sum to a real end": defined(Sum(f(i), (i, 1, a))),
    "a sum from a real start": defined(Sum(f(t), (t, s, s + n))),
    "a coordinate of a pair at any index": defined(f(YY.space.point("z")[i])),
    "a coordinate at a real index": defined(f(d[a]), a >= 1, a <= n),
    "a coordinate at a shifted index": defined(Sum(f(d[i + 1]), (i, 1, n))),
    "a coordinate at a random index": defined(Expect(f(d[whole + 1]), (whole, Lebesgue(0, 1))), n >= 2),
    "a derivative of any order": defined(Derivative(f(s), (s, n))),
    "a derivative in a function": defined(Derivative(f(s) ** 2, f(s))),
    "a derivative of a root at zero": defined(Derivative(sqrt(k(s)), s)),
    "a derivative of a kink": defined(Derivative(Abs(s), s)),
    "a derivative of a step": defined(Derivative(sign(s), s)),
    "a derivative of a kernel": defined(Derivative(mean(h(y), U(s)), s)),
    "a derivative of a product that may vanish": defined(Derivative(over(f(d), IID(weighted(k(s, y)), n)), s)),
    "zero times a measure that may not exist": defined(edge * KL(weighted(sqrt(s) * u(y)), P), s * edge**2 >= 0),
    "a point mass against a law": defined(InfiniteUnless(Dirac(s) << Dirac(s) + P, 1)),
    "a derivative in an integer": defined(Derivative(whole**2, whole)),
    "a derivative in a point": defined(Derivative(f(y), y)),
    "a divergence on a diagonal through a substitution": defined(mean(Subs(KL(U(s), U(s)), s, y))),
    "a pair of equal points": defined(mean(RN(ProductMeasure(P, P), ProductMeasure(P, P), (y, y)))),
    "a diagonal through a point mass in a sum": defined(
        Expect(RN(WithDensity(u(y2, t), (t, P)), P, y), (y2, Dirac(y) + P), (y, P))
    ),
    "zero times a divergence of an undefined measure": defined(
        mean(k(y) * KL(WithDensity(h(y), (t, P)), P)), k(y) * h(y) >= 0
    ),
    "a bound on a derivative off its support": defined(mean(RN(Q, Q, y), R), P << Q, RN(P, Q, y) > 0),
    "a support of a posterior at a null point": defined(
        Expect(RN(W(x), W(x), y), (y, R), (x, QX)), QX << Posterior(W(x), (x, PX), y)
    ),
    "a tuple as a number": defined(Expect(t, (t, J))),
    "a tuple against a single point": defined(Expect(1, (t, Dirac((s, s)))) + Expect(f(t), (t, J + Dirac((s, s))))).but(
        rhs=0
    ),
    "a constant that is zero": defined(1 / (mean(1) - 1)),
    "a logarithm that may be zero": defined(1 / log(a)),
    "a logarithm that is only non-negative": defined(1 / log(a), a >= 1),
    "a mean of either sign": defined(1 / mean(h(y)), Ne(h(y), 0)),
    "a multiple of a strict bound": defined(1 / (edge * s + k(0)), s > 0),
    "one witness for two variables": defined(mean(1 / Expect(k(y, y2), (y, P), (y2, P)), weighted(k(y, y)))),
    "a witness for one factor": defined(mean(1 / mean(k(y) * k2(y)), weighted(k(y)))),
    "a witness in another row": defined(
        Expect(1 / Expect(k(y), ((x2, y), WithDensity(k2(x2), ((x2, y), J)))), ((x, y), WithDensity(k(y), ((x, y), J))))
    ),
    "a factor that may vanish": defined(1 / mean(k(y))),
    "a factor of a sample that may vanish": defined(1 / over(1, IID(weighted(k(y)), n))),
    "a rule whose premise fails": defined(mean(RN(Q, Q, y), R), P << Q + S, S << Q),
}

FALSE = {
    "a negative base under an odd power": equal(Abs(s - a) ** 3, (s - a) ** 3, s < a),
    "a positive base under an odd power": equal(Abs(s - a) ** 3, (a - s) ** 3, s > a),
    "a negative base under an even power": equal(Abs(s - a) ** 2 * Abs(s - b), (s - a) ** 2 * (s - b), s < a, s < b),
    "a squared density": equal(mean(RN(P, Counting(Y), y)), 1),
    "a density on the diagonal of a pair": equal(mean(RN(YY, Counting(Y * Y), (y, y)), Counting(Y)), 1),
    "a point mass that reads its own point": equal(Expect(1, (t, Dirac(s)), (s, Dirac(2 * t))), 0),
    "a root of an integral": equal(mean(sqrt(Expect(u(y, y2), (y2, P)))), Expect(u(y, y2), (y2, P), (y, P))),
    "a logarithm of a sum over a sample": equal(exp(mean(log(u(y)))), mean(u(y))),
    "counting a fraction": equal(RN(Counting(), Counting(), half), 1),
    "counting below zero": equal(RN(Counting(), Counting(), -1), 1),
    "an index past the end": equal(Indices(2) + Dirac(3), Indices(3) + Dirac(3)),
    "an index between two": equal(Indices(2) + Dirac(3 * half), Indices(2) + 2 * Dirac(3 * half)),
    "a coordinate of another sample": equal(Expect(f(e[1]), (d, sample)), mean(f(y))),
    "a square in an exponent": equal(over(exp(total**2)), mean(exp(f(y))) ** n),
    "a sum of neighbours in an exponent": equal(
        over(exp(Sum(f(d[i], d[j]), (i, 1, n), (j, 1, n)))), mean(exp(n * f(y, y))) ** n
    ),
    "an index read by the weight": equal(over(exp(Sum(f(i, d[i]), (i, 1, n)))), mean(exp(f(1, y))) ** n),
    "an integer of any sign": below(1, whole),
    "a bound on every point as a number": below(0, s, Ge(y, 0), almost_everywhere=(s, P)),
    "a bound that may be undefined": below(0, s, mean(log(k(y))) + s >= mean(log(k(y)))),
    "a bound on a version": below(0, s, RN(P, P, 0) * s >= 0).assuming(Ne(RN(P, P, 0), 0)),
    "an equation that may be undefined": equal(s, 0, Eq(mean(log(k(y))) * 2 + s, mean(log(k(y) ** 2)))),
    "an equation off the support": equal(s, 0, Eq(s * RN(P, P, y), 0)).but(rhs=1),
    "a bound with a factor of any sign": below(1, s, t * s >= t),
    "a bound below what may be infinite": defined(mean(RN(P, Q, y), Q), KL(P, Q) <= KL(R, S)),
    "a logarithm of any sign": below(exp(s), t, s <= log(t)),
    "one direction from a bound": equal(s, 0, s <= 0),
    "the other direction from a bound": equal(s, 0, s >= 0),
    "minus a divergence": below(0, mean(log(RN(Q, P + Q, y) + 1)) - InfiniteUnless(P << Q, 0) + KL(R, S)),
    "infinity with a weight that moves": below(0, Expect(g(x) * InfiniteUnless(W(x) << Q, 0), (x, PX))),
    "infinity under either of two conditions": below(0, InfiniteUnless(Or(s < 1, P << Q), mean(RN(P, Q, y), Q))),
    "infinity beside an undefined term": below(0, InfiniteUnless(P << Q, sqrt(s))),
    "infinity with an unmet requirement": below(0, Abs(s) + Renyi(t, P, Q) - Renyi(t, P, P), t > 1).but(given=[]),
    "infinity on one side of an identity": equal(InfiniteUnless(P << Q, 1), InfiniteUnless(R << S, 1)),
    "infinity subtracted": below(0, InfiniteUnless(R << S, 0) - InfiniteUnless(P << Q, 0)),
    "infinity under a relation": below(0, InfiniteUnless(s > 0, mean(RN(P, Q, y), Q)) + KL(R, S)),
    "infinity under either of two supports": below(0, InfiniteUnless(Or(P << Q, P << R), mean(RN(P, Q, y), Q))),
    "infinity under a bound namesake": below(
        0, Expect(InfiniteUnless(Or(s < 1, P << Q), mean(RN(P, Q, y), Q)), (s, R)), s > 1
    ),
    "a function defined on another space": equal(Expect(f(x), (x, PX)), 0, Eq(f(y), 0)),
    "an equation for almost every point": equal(s, 0, AlmostEverywhere(Eq(s, 0), (y, edge * P))),
    "the slope of another generator": equal(
        Slope(entropic, RN(tilted, Q, y)), tilted.slope_at(y), almost_everywhere=(y, tilted)
    ),
    "a slope beyond the range": equal(ConjugateSlope(reverse, s), -1 / s, Ne(s, 0)),
    "an equation in a square": equal(s, 4, Eq(s**2, 4)),
    "an equation in a product": equal(s, 4, Eq(s * t, 4)),
    "one version read twice": equal(RN(P, P, y), RN(P, P, y)),
    "a bound where the density is not fixed": below(mean(k(y), R), 0, k(y) <= RN(Q, Q, y) - 1),
    "infinity beside a term that needs it finite": below(
        0, InfiniteUnless(P << Q, 0) + InfiniteUnless(R << S, mean(RN(P, Q, y), Q))
    ),
    "infinity where a requirement fails": below(0, Guarded(P, Q)),
    "an entropic normaliser for another generator": equal(
        FNormaliser(square, h(y), (y, Q), 1), log(mean(exp(-h(y) - 1), Q))
    ),
}


@pytest.mark.parametrize("name", [*MAY_BE_UNDEFINED, *FALSE])
def test_is_refused(name):
    assert not check({**MAY_BE_UNDEFINED, **FALSE}[name]).holds


TRUE = {
    "a negative base under an odd power": equal(Abs(s - a) ** 3, (a - s) ** 3, s < a),
    "a positive base under an odd power": equal(Abs(s - a) ** 3, (s - a) ** 3, s > a),
    "two bounds": equal(s, 0, s >= 0, s <= 0),
    "an equation between equal things": equal(1, 1, Eq(mean(1), 1)),
    "a bound where a weight may vanish": equal(1, 1, Gt(mean(1) * RN(P, P, y), RN(P, P, y) - 1)),
    "a substitution with no density": equal(mean(Subs(f(s) + 1, s, y)), mean(f(y)) + 1),
    "a substitution of a constant": equal(Subs(KL(P, Gibbs(h(y), (y, P), s)), s, 0), 0),
    "a counted integer": equal(RN(Counting(), Counting(), 2), 1),
    "a large power": equal((s + mean(0)) ** 10001, s**10001),
    "a pair by its coordinates": equal(Expect(f(pair[2]), (pair, J)), Expect(f(y), ((x, y), J))),
    "a sample of pairs": equal(
        Expect(f((J.space**n).point("z")[1][2]), ((J.space**n).point("z"), IID(J, n))), Expect(f(y), ((x, y), J))
    ),
    "a logarithm above zero": defined(1 / log(a), a > 1),
    "a logarithm below zero": below(log(a), 0, a <= 1),
    "a generator with no inverse formula": defined(FNormaliser(Lambda(tau, exp(tau) + tau**4), h(y), (y, Q), 1)),
    "an explicit optimiser": equal(FGibbs(entropic, h(y), (y, Q), a), G),
    "a clipped slope": equal(ConjugateSlope(square, s), Max(s, -2) / 2 + 1),
    "both sides infinite": equal(KL(2 * P, 2 * Q), 2 * KL(P, Q)),
    "a hypothesis on a moment": equal(mean(h(y)) ** 2, 4, Eq(mean(h(y)), 2)),
    "a hypothesis on two measures": equal(1, 1, Ne(P, Q)),
    "the first marginals of joint laws": defined(
        Expect(RN(PX, QX, x), (x, QX)), Joint(W(x), (x, PX)) << Joint(V(x), (x, QX))
    ),
    "a kernel that a hypothesis defines": equal(PY, P, Eq(W(x), P)),
    "a function that a hypothesis defines": equal(mean(f(y)), mean(g(y) ** 2), Eq(f(y), g(y) ** 2)),
    "a definition that holds its own name": defined(mean(f(y)), Eq(f(y), f(y) ** 2)),
    "equal measures dominate each other": defined(mean(RN(2 * Q, P + R, y), Q), Eq(P + R, 2 * Q)),
    "a bound on a magnitude": below(s, 1, Abs(s) <= 1),
    "a bound on a logarithm": below(exp(s), a, s <= log(a)),
    "a divergence with a finite bound": equal(mean(RN(P, Q, y), Q), 1, KL(P, Q) <= s),
    "a divergence strictly below another": equal(mean(RN(P, Q, y), Q), 1, KL(P, Q) < KL(R, S)),
    "a symbol solved for": equal(f(s), f(t + 1), Eq(s - t, 1)),
    "a root of a number": equal(sqrt(2 * mean(1)) ** 3 * (sqrt(2 * mean(1)) + 1), 4 + 2 * sqrt(2)),
    "a number below e": below(0, log(2 * mean(1)) * exp(1) * gamma(a)),
    "a named law of full support": defined(Expect(RN(Lebesgue(), Normal(0, 1), t), (t, Normal(0, 1)))),
    "a free point": equal(f(y) * (g(y) + 1), f(y) * g(y) + f(y)),
    "the chain rule": equal(Derivative(f(s) ** 2, s), 2 * f(s) * Derivative(f(s), s)),
    "the slope of a formula": equal(Slope(square, a), 2 * a - 2),
    "a symbol in place of pi": equal(s**2, pi**2, Eq(s, pi)),
}


@pytest.mark.parametrize("name", TRUE)
def test_is_accepted(name):
    assert check(TRUE[name]).holds


@pytest.mark.parametrize("given", [[s > 1, s < 0], [Dirac(0) << Dirac(1)], [mean(1) > 1], [Ne(mean(1), 1)]])
def test_a_contradiction_is_an_error(given):
    with pytest.raises(InvalidInput, match="contradictory"):
        check(equal(1, 1, *given))


def test_a_derivative_asks_for_what_its_body_needs():
    assert check(defined(Derivative(log(s), s))).missing == (s > 0,)


def test_entropy_is_non_negative_against_a_counting_measure_alone():
    def holds(law, reference):
        return check(
            below(KL(law, reference), 0, P << reference), [Summand(1, facts.DiscreteEntropy(law, reference))]
        ).holds

    assert holds(P, Counting(Y))
    assert not holds(2 * P, Counting(Y))
    assert not holds(P, mu)


def test_a_generator_may_hold_a_divergence():
    assert not check(equal(FNormaliser(Lambda(t, (t + KL(P, P)) ** 2), h(y), (y, Q), 1), 0)).holds


def test_a_hypothesis_that_holds_nowhere_is_no_contradiction():
    assert check(equal(1, 1, AlmostEverywhere(mean(1) > 1, (y, edge * P)), 0 * P << Dirac(0) * 0)).holds


def test_a_symbol_on_both_sides_of_an_equation_is_not_solved_for():
    assert check(equal(s**2, s**2, Eq(s, f(s)))).holds
    assert check(equal(mean(h(y)), mean(h(y)), Eq(mean(h(y)), mean(g(y))))).holds


@pytest.mark.parametrize("function", [phi, Lambda(tau, Abs(tau - 1) + 2 * phi(tau)), Lambda(tau, 1 / tau)])
def test_jensen_is_accepted_on_the_half_line(function):
    fact = facts.Jensen(u(y), (y, P), function)
    assert check(below(0, fact.definition), [Summand(1, fact)]).holds


def test_limits():
    with pytest.raises(OutOfTime):
        check(defined(KL(P, Q)), deadline=0)
    assert "too large" in check(defined((2 * s + mean(0)) ** 10001)).obstacle
    assert "too many coordinates" in check(defined(Expect(1, (t, IID(P, 2001))))).obstacle


class Careless(Fact):
    """It would be accepted if its requirement were not read."""

    @staticmethod
    def requires(value):
        return [value >= 0]

    @staticmethod
    def define(value):
        return value


gibbs = facts.Divergence(P, Q)
WRONG_CERTIFICATES = {
    "an optimum whose gap is not shown": optimum(KL(P, Q) + mean(h(y)), (1, gibbs)),
    "an optimum whose remainder may be negative": optimum(KL(P, Q), (2, gibbs)),
    "an optimum strict in two other measures": optimum(mean(1), (1, facts.Divergence(Q, 1 * Q))),
    "an optimiser that is not feasible": optimum(KL(P, Q), (1, gibbs), given=[P << Q, P << R]),
    "an optimiser fixed by a constraint": optimum(KL(P, Q), (1, gibbs), given=[Eq(R, P), P << Q]),
    "a hypothesis on every point as a term": (below(0, f(y), f(y) >= 0), [Summand(1, f(y) >= 0)]),
    "an optimum with a weight that may be zero": optimum(edge * KL(P, Q), (edge, gibbs)),
    "an optimum with no strict term": optimum(mean(1), (1, Careless(0))),
    "an optimum with no fact": optimum(mean(h(y)) ** 2 * 0 + s, (1, Eq(t, 0)), given=[Eq(t, 0)]),
    "an optimum strict in other measures": optimum(mean(1), (1, facts.Divergence(Q, Q))),
    "an optimum strict at another measure": optimum(mean(1), (1, facts.Divergence(P, P))),
    "an optimum whose value is undefined without the constraint": optimum(
        KL(P, Q) + sqrt(s), (1, gibbs), given=[P << Q, s + mean(0) >= 0]
    ),
    "a negative multiple of a hypothesis": (below(s, 0, s >= 0), [Summand(-1, s >= 0)]),
    "an equation for one direction only": (equal(f(0), 0, Eq(f(0), g(0))), [Summand(1, Eq(f(0), g(0)), True)]),
    "a product with a negative factor": (below(0, s * mean(u(y))), [Summand(1, s * mean(u(y)))]),
    "a lemma as a term": (below(0, s), [Summand(1, a * Lemma(s / a, 0, (), ()))]),
    "a boundary at a bound symbol": (
        below(0, 1 / s**2, almost_everywhere=(s, P)),
        [Summand(0, Boundary(1 / s**2, 0, (), ((s, P),), s))],
    ),
    "a boundary of an identity": (equal(s, s), [Summand(0, Boundary(s, s, (), (), s))]),
    "a boundary at a point": (below(0, f(y) ** 2), [Summand(0, Boundary(f(y) ** 2, 0, (), (), f(y)))]),
    "a boundary almost everywhere": (below(0, s**2), [Summand(0, Boundary(s**2, 0, (), ((y, P),), s))]),
    "a boundary of a stranger": (below(0, s**2), [Summand(0, Boundary(s**2, 0, (), (), t))]),
}


@pytest.mark.parametrize("name", WRONG_CERTIFICATES)
def test_a_certificate_is_refused(name):
    assert not check(*WRONG_CERTIFICATES[name]).holds


def test_an_optimum_is_accepted_with_its_certificate():
    assert check(*optimum(KL(P, Q), (1, gibbs))).holds


def test_the_core_refuses_without_assertions():
    """`python -O` drops assertions, so the tests' own would pass whatever happened. This asks the core directly."""
    program = (
        "from test_side_conditions import *\n"
        "wrong = [*((s,) for s in (*MAY_BE_UNDEFINED.values(), *FALSE.values())), *WRONG_CERTIFICATES.values()]\n"
        "print(__debug__, any(check(*case).holds for case in wrong), all(check(s).holds for s in TRUE.values()))"
    )
    here = Path(__file__).parent
    path = f"import sys; sys.path[:0] = {[str(here), str(here.parent)]!r}\n"
    run = subprocess.run([sys.executable, "-O", "-c", path + program], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["False", "False", "True"]
