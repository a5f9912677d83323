import pytest
import sympy
from sympy import Derivative, Lambda, Piecewise, Sum, Symbol, exp, latex, log, pretty
from vocabulary import *

import symgibbs
from symgibbs.language.notation import described, formula, plain
from symgibbs.language.notation.names import escaped
from symgibbs.language.notation.python import namespace
from symgibbs.language.regularity import Integrable, SigmaFinite

kernel = Gibbs(h(x, y), (y, mu), lam)
posterior = Posterior(W(x), (x, PX), y)


@pytest.mark.parametrize(
    "term",
    [
        kernel,
        posterior,
        (P + Q) / 2,
        a * (b * P) + (1 - a) * Q,
        a * P + Q << mu,
        Expect(Sum(h(d[i]), (i, 1, n)) ** half, (d, IID(P, n))),
        Finite([half, half]),
        Finite({2: half, 5: half}),
        Channel([[1, 0], [half, half]]),
        KL(Normal(half, 2), Lebesgue()),
        (X * Y) ** n,
        Expect(h(y) * Expect(h(Y.point("y'")), (Y.point("y'"), Q)), (y, P)),
        KL(ProductMeasure(ProbabilityMeasure("P", X), P), ProbabilityMeasure("P_{X,Y}", X * Y)),
        Identity(KL(P, kernel), cumulant(t) - (t - s) * Derivative(cumulant(s), s), given=[P << mu], name="it's"),
        Inequality(RN(P, Q, y), ">=", half, almost_everywhere=(y, Q), expect="refuted"),
        Optimum(mean(h(y)) - KL(P, Q) / a, P, at=G, sense="max", given=[P << Q]),
    ],
    ids=str,
)
def test_str_is_python_that_rebuilds_the_term(term):
    names = {**vars(sympy), **{name: getattr(symgibbs, name) for name in symgibbs.__all__}, **namespace(term)}
    assert eval(str(term), names) == term


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (KL(P, Q), "D(P ‖ Q)"),
        (KL(W(x), a * P + (1 - a) * Q), "D(W_{Y|X=x} ‖ a P + (1 - a) Q)"),
        (info, "I(W_{Y|X}; P_X)"),
        (mean(f(y) + g(y)) ** 2, "(∫ (f(y) + g(y)) dP(y))²"),
        (Expect(f(y), (y, P + Q)), "∫ f(y) d(P + Q)(y)"),
        (Sum(f(d[i]), (i, 1, n)) ** 2, "(Σ_{i=1}ⁿ f(dᵢ))²"),
        (-(KL(P, Q) - KL(Q, P)) / lam, "(1/λ) (D(Q ‖ P) - D(P ‖ Q))"),
        (IID(G, n), "(P^(h, Q, a))^{⊗ n}"),
        (Normal(t, a + b), "N(t, (a + b)²)"),
        (Integrable(f(y), (y, P)), "∫ |f(y)| dP(y) < ∞"),
        (Piecewise((1, f(y) > 1), (0, True)), "[1 if f(y) > 1; 0 otherwise]"),
        (SigmaFinite(mu), "μ is σ-finite"),
        (FDivergence(Lambda(a, (a - 1) ** 2), P, Q), "D_{(a ↦ (a - 1)²)}(P ‖ Q)"),
    ],
)
def test_formulas_for_a_terminal(term, text):
    assert plain(term) == text


def test_sympys_own_printers_use_the_notation_and_bracket_it():
    assert latex(mean(f(y)) ** 2) == r"\left(\int f(y) \,\mathrm{d}P(y)\right)^{2}"
    assert latex(KL(P, Q) ** 2) == r"D\left(P \,\middle\|\, Q\right)^{2}"
    assert pretty(KL(P, Q), use_unicode=True) == "D(P ‖ Q)"
    assert pretty(KL(P, Q), use_unicode=False) == "KL(P, Q)"


def test_different_things_never_print_alike():
    twin = ProbabilityMeasure("P", Y), Measure("P", Y)
    assert plain(KL(*twin)) == "D(P' ‖ P)"
    assert latex(KL(twin[0], Q) + KL(twin[1], Q)).count("P'") == 1
    assert plain(KL(ProbabilityMeasure("P1", Y), ProbabilityMeasure("P_1", Y))) == "D(P'₁ ‖ P₁)"
    assert plain(mean(f(y) * mean(g(y), Q))) == "∫ f(y) ∫ g(y') dQ(y') dP(y)"
    by_binder = [LogPartition(h(y, y2), (point, Q), t) for point in (y, y2)]
    assert [plain(term) for term in by_binder] == ["K_{h(·, y₂), Q}(t)", "K_{h(y, ·), Q}(t)"]


def test_abbreviations_are_distinct_and_follow_their_points():
    other, taken = Mixture(V(x), (x, PX)), ProbabilityMeasure("P_Y", Y)
    claim, *where = described(KL(PY, other) + KL(taken, kernel.subs(x, x2)) * exp(KL(taken, kernel))).splitlines()
    assert sum("∫" in line for line in where) == 2
    assert "P⁽²⁾_Y" in claim and "P⁽³⁾_Y" in claim
    assert "_{Y|X=x}" in claim and "_{Y|X=x₂}" in claim
    assert sum("Gibbs" in line for line in where) == 1


def test_a_cost_that_is_a_formula_is_named_even_if_it_is_constant():
    assert described(Gibbs(KL(P, Q), (y, Q), a)).splitlines()[:2] == ["P^(g,Q,a)", "where g = D(P ‖ Q)"]


def test_terms_keep_the_authors_order_whatever_was_built_before():
    first = Identity(log(mean(u(y))), KL(R, Q) - KL(P, Q) - KL(P, R))
    second = Identity(log(mean(u(y))), KL(R, Q) - KL(P, R) - KL(P, Q))
    assert plain(first).endswith("D(R ‖ Q) - D(P ‖ Q) - D(P ‖ R)")
    assert plain(second).endswith("D(R ‖ Q) - D(P ‖ R) - D(P ‖ Q)")


def test_a_users_template_is_bracketed_where_it_must_be():
    class Gap(Functional):
        notation = r"$P[f] - $Q[f]"

        @staticmethod
        def define(P, Q):
            return mean(f(y), P) - mean(f(y), Q)

    assert plain(2 * Gap(P + R, Q)) == "2 ((P + R)[f] - Q[f])"
    Gap.notation = r"J($P, $R)"
    with pytest.raises(InvalidInput, match=r"uses \$R, which is not an argument"):
        formula(Gap(P, Q))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("theta_0'", r"\theta'_{0}"),
        ("π_ref", r"\pi_{\mathrm{ref}}"),
        (r"\hat{X}^{(1)}", r"\hat{X}^{(1)}"),
        ("50%", r"\textnormal{50\%}"),
        ("x_{", r"\textnormal{x\_\allowbreak{}\texttt{\char123}}"),
        (r"\input{a}", r"\textnormal{\texttt{\char92}input\texttt{\char123}a\texttt{\char125}}"),
    ],
)
def test_a_name_is_mathematics_or_else_text(name, expected):
    assert formula(Symbol(name)) == expected


def test_prose_stays_text():
    assert escaped("Rényi & λ,\n5%") == r"R\'{e}nyi \& \(\lambda\), 5\%"
