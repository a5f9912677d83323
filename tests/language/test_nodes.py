import copy
import pickle
from random import Random

import pytest
import sympy
from sympy import Derivative, Eq, Lambda, Rational, Sum, Symbol, Tuple, latex, pretty, srepr
from vocabulary import *

import symgibbs
from symgibbs.language import binding, integrals, measures, references, regularity, spaces, terms
from symgibbs.language.binding import canonical
from symgibbs.language.generators import GeneratorAt

EXAMPLES = [
    *(Y, X * Y, Y**n, y, d[i], P, mu, W, W(x), phi, phi(a), a * P + Q, P << Q, G, PY, IID(P, n), Dirac(x)),
    *(Joint(W(x), (x, PX)), Posterior(W(x), (x, PX), y), ProductMeasure(PX, P), WithDensity(h(y) ** 2, (y, P))),
    *(
        Marginal(D, 1),
        MeanMarginal(D),
        Pushforward(g(y), (y, P)),
        FGibbs(phi, h(y), (y, Q), a),
        Lebesgue(0, a),
        Counting(),
    ),
    *(Expect(f(x, y), (y, W(x)), (x, PX)), RN(P, Q, y), KL(P, Q), FDivergence(phi, P, Q), Renyi(a, P, Q), info),
    *(TotalVariation(P, Q), ChiSquared(P, Q), SquaredHellinger(P, Q), JensenShannon(P, Q), cumulant(t)),
    *(
        LautumInformation(W(x), (x, PX)),
        Variance(h(y), (y, P)),
        Covariance(f(y), g(y), (y, P)),
        Variation(h(y), y, P, Q),
    ),
    *(ExpectedVariation(h(x, y), y, W(x), V(x), (x, PX)), GeneralizationError(h(x, y), (y, W(x)), (x, PX))),
    *(Slope(phi, a), Conjugate(phi, s), ConjugateSlope(phi, s), FNormaliser(phi, h(y), (y, Q), a)),
    equal(KL(P, Q), 0),
    equal(RN(P, Q, y), 1, P << Q, a > 1, almost_everywhere=(y, Q), name="n", source="s", expect="refuted"),
    below(0, RN(P, Q, y), almost_everywhere=(y, Q)),
    Optimum(KL(P, Q), P, at=Q, given=[P << Q]),
]


@pytest.mark.parametrize("node", EXAMPLES, ids=lambda node: type(node).__name__)
def test_a_node_behaves_as_a_sympy_object(node):
    assert not node.args or node.func(*node.args) == node
    assert pickle.loads(pickle.dumps(node)) == node == copy.deepcopy(node)
    assert hash(pickle.loads(pickle.dumps(node))) == hash(node)
    assert all((str(node), latex(node), pretty(node)))
    modules = (sympy, sympy.core.symbol, binding, integrals, measures, references, regularity, spaces, terms)
    names = {name: value for module in modules for name, value in vars(module).items()}
    names |= {name: getattr(symgibbs, name) for name in symgibbs.__all__} | {"GeneratorAt": GeneratorAt}
    assert eval(srepr(node), names) == node


def test_terms_with_tables_can_be_sorted_and_printed():
    total = mean(h(y), Finite([half, half])) + mean(h(y), Finite([1, 0]))
    assert str(total).count("Finite") == 2


def test_bound_variables_are_not_free():
    assert Expect(f(x, y), (y, W(x))).free_symbols == {x, W}
    assert Expect(f(y), (y, Kernel("U", Y, Y)(y))).free_symbols >= {y}
    assert Posterior(W(x), (x, PX), y).free_symbols == {W, PX, y}
    assert Variation(h(y), y, P, Q).free_symbols == {P, Q}


@pytest.mark.parametrize(
    "replace",
    [
        lambda e: e.subs(y2, y),
        lambda e: e.subs({y2: y}, simultaneous=True),
        lambda e: e.xreplace({y2: y}),
        lambda e: Lambda(y2, e)(y),
        lambda e: substitute(e, {y2: y}),
    ],
)
def test_substitution_does_not_capture(replace):
    other = Y.point("u")
    assert canonical(replace(1 + mean(f(y, y2)))) == canonical(1 + Expect(f(other, y), (other, P)))


def test_substitution_keeps_the_value_of_random_terms_with_clashing_names():
    random, names = Random(0), [Symbol(name) for name in "pqr"]

    def term(depth):
        if not depth:
            return random.choice(names) * random.choice(names) + random.choice(names)
        inner, variable = term(depth - 1) * random.choice(names), random.choice(names)
        return random.choice([Expect(inner, (variable, Finite({1: 1, 2: 3}))), Sum(inner, (variable, 1, 2))])

    def value(e, at):
        if isinstance(e, Expect | Sum):
            variable = next(iter(e.args[1]))
            masses = e.args[1].measure.masses if isinstance(e, Expect) else {1: 1, 2: 1}
            return sum(mass * value(e.args[0], {**at, variable: point}) for point, mass in masses.items())
        return e.func(*(value(part, at) for part in e.args)) if e.args else at.get(e, e)

    for _ in range(40):
        original, at = term(2), dict(zip(names, (3, 5, 7), strict=True))
        rule = {name: random.choice(names) + random.choice(names) for name in random.sample(names, 2)}
        moved = {**at, **{name: value(new, at) for name, new in rule.items()}}
        assert value(substitute(original, rule), at) == value(original, moved)
        assert value(canonical(original), at) == value(original, at)


def test_measures_kernels_functions_and_sizes_can_be_replaced():
    assert (KL(P, Q) + mean(h(y))).subs({P: Q, Q: P}, simultaneous=True) == KL(Q, P) + mean(h(y), Q)
    assert mean(h(y, y2)).subs(h, Lambda((s, t), s * t)) == mean(y * y2)
    assert substitute(PY, {W: Lambda(t, Normal(t, 1))}) == Mixture(Normal(x, 1), (x, PX))
    assert Expect(f(d[1]), (d, IID(P, n))).subs(n, 2).binders[0].variable.space == Y**2


def test_a_derivative_is_taken_before_its_variable_is_replaced():
    assert equal(substitute(Derivative(cumulant(t), t), {t: 0}), mean(h(y), Q)).verify().status == "proved"
    assert cumulant(t).diff(s) == 0


def test_a_definition_does_not_capture_its_own_parameters():
    self_tilted = Gibbs(h(y), (y, Q), g(y))
    assert y in self_tilted.definition.free_symbols
    assert equal(self_tilted, Gibbs(h(y2), (y2, Q), g(y))).verify().status == "proved"


def test_a_flat_triple_is_a_point_of_a_nested_product():
    triple = ProductMeasure(PX, P, ProbabilityMeasure("P_Z", Z))
    assert Expect(f(x, y, w), ((x, y, w), triple)).binders[0].variable == Tuple((x, y), w)


@pytest.mark.parametrize(
    "build",
    [
        lambda: KL(P, PX),
        lambda: Expect(h(x), (x, P)),
        lambda: W(y),
        lambda: P + PX,
        lambda: P << PX,
        lambda: RN(P, Q, x),
        lambda: Identity(P, PX),
        lambda: Posterior(W(x), (x, PX), x2),
        lambda: Marginal(P, 1),
        lambda: Marginal(J, 3),
        lambda: Expect(f(x, y), ((y, x), J)),
    ],
)
def test_the_wrong_space_is_an_error_where_it_is_written(build):
    with pytest.raises(SpaceMismatch):
        build()


@pytest.mark.parametrize(
    ("build", "remedy"),
    [
        (lambda: KL(W, Q), r"W\(x\)"),
        (lambda: Expect(h, (y, P)), r"h\(y\)"),
        (lambda: Expect(h(y), y, P), "pair"),
        (lambda: Expect("h", (y, P)), "Symbol"),
        (lambda: P * Q, "ProductMeasure"),
        (lambda: P / Q, "RN"),
        (lambda: -1 * P, "non-negative"),
        (lambda: Y**s, "integer"),
        (lambda: Renyi(1, P, Q), "KL"),
        (lambda: Gibbs(h(y), (y, Q)), "lam"),
        (lambda: Identity(P, 1), "measure"),
        (lambda: equal(s / 3.0, s), r"Rational\(1, 3\)"),
        (lambda: equal(s, s, s == 1), "Eq"),
        (lambda: equal(s, s, P), "P << Q"),
        (lambda: equal(s / 0, s), "division by zero"),
        (lambda: Inequality(s, "<", t), "<="),
        (lambda: equal(s, s, expect="true"), "proved"),
        (lambda: Optimum(KL(mu, Q), mu, at=Q), "ProbabilityMeasure"),
    ],
)
def test_bad_input_names_a_remedy(build, remedy):
    with pytest.raises(InvalidInput, match=remedy):
        build()


def test_deep_nesting_is_refused():
    term = s
    for _ in range(120):
        term = h(term)
    with pytest.raises(InvalidInput, match="nested"):
        equal(term, s)


def test_a_float_is_the_decimal_that_it_prints_as():
    assert equal(0.1 * s, 1e-12 * s, t > 0.25) == equal(s / 10, s / 10**12, t > Rational(1, 4))


def test_a_hypothesis_has_no_truth_value():
    with pytest.raises(TypeError):
        bool(P << Q)
    assert equal(s, s, (P << Q) & Eq(s, t)).given == equal(s, s, *((P << Q) & Eq(s, t)).args).given


def test_a_user_defines_a_functional_and_a_measure_in_a_few_lines():
    class Jeffreys(Functional):
        notation = r"J\left($P, $Q\right)"

        @staticmethod
        def define(P, Q):
            return KL(P, Q) + KL(Q, P)

    class Softened(DerivedMeasure):
        @staticmethod
        def define(reward, over, temperature):
            return Gibbs(reward, over, -1 / temperature)

    soft = Softened(h(y), (y, Q), a)
    assert soft.free_symbols == {Q, a}
    assert equal(a * Jeffreys(soft, Q), Variation(h(y), y, soft, Q)).verify().status == "proved"
    assert latex(Jeffreys(P, Q)).startswith("J")
