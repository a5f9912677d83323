"""Formulas in the three notations, each with the verdicts of its steps."""

import re
from random import Random

import pytest

from symgibbs import KL, Inequality, InvalidInput, ProbabilityMeasure, read_latex
from symgibbs.papers import check_formula

MEASURES = r"""
probability P, R, P_1, P_2, P_X, Q_X, P_{Y|X=x}, Q_{Y|X=x}, S
measure Q
function f(y), g(y), h(x, y)
assume \lambda > 0, P \ll Q, P \ll R, P_1 \ll R, P_2 \ll R, 0 < a < 1, P_X \ll Q_X, P_{Y|X=x} \ll Q_{Y|X=x}
define P_Y = \int P_{Y|X=x} \, dP_X(x)
define \Lambda(t) = \log \int e^{t f(y)} \, dQ(y)
define \frac{dQ_t}{dQ}(y) = \exp(t f(y) - \Lambda(t))
define M = \frac{P_1 + P_2}{2}
define P_{XY} = P_X P_{Y|X}
define Q_X K = \int P_{Y|X=x} \, dQ_X(x)
"""
DENSITIES = r"""
probability p(z), p(x \mid z), q_\phi(z \mid x), d(x), \pi(a \mid s), \mu(a \mid s), w(x), v(x), p_T(a \mid s)
function f(z), r(s, a), c(x)
assume p(x, z) > 0, q_\phi(z | x) > 0, \pi(a | s) > 0, \mu(a | s) > 0, \tau > 0, w(x) > 0, v(x) > 0
define V(s) = \tau \log \sum_a \mu(a | s) e^{r(s, a) / \tau}
define \pi_\tau(a | s) = \mu(a | s) \exp\left( \frac{r(s, a) - V(s)}{\tau} \right)
define J(\pi) = \mathbb{E}_{a \sim \pi(\cdot | s)}[r(s, a)] - \tau \mathrm{KL}(\pi(\cdot | s) \| \mu(\cdot | s))
define \mathcal{L}(\phi; x) = \mathbb{E}_{q_\phi(z | x)} \log \frac{p(x, z)}{q_\phi(z | x)}
define m(x) = \tfrac12 w(x) + \tfrac12 v(x)
"""
JOINT = r"""
probability p(x, y), q(x, y), P_{UV}, Q_{UV}
assume p(x, y) > 0, q(x, y) > 0, P_{UV} \ll Q_{UV}, P_U \ll Q_U
"""
TABLES = {
    MEASURES: r"""
proved | \int f \, dP = \int f \frac{dP}{dQ} \, dQ
proved | \int f(y) + g(y) \, P(dy) = \mathbb{E}_P[f] + \mathbb{E}_{Y \sim P}[g(Y)]
proved | \int dP(y) f(y) = \mathbb{E}_P[f(Y)]
proved | \int_{\mathcal{Y}} \mathrm{d}Q_\lambda = 1
proved | D(Q_\lambda \| Q) = \lambda \mathbb{E}_{Q_\lambda}[f] - \Lambda(\lambda)
refuted | D(Q_\lambda \| Q) = \lambda \mathbb{E}_{Q_\lambda}[f] + \Lambda(\lambda)
proved | D(Q_s \Vert Q_t) = (s - t) \int f \, dQ_s - \Lambda(s) + \Lambda(t)
proved | D(Q_{2t} \parallel Q_t) = t \int f \, dQ_{2t} - \Lambda(2t) + \Lambda(t)
proved | \Lambda'(t) = \int f \, dQ_t
proved | \frac{d^2}{dt^2} \Lambda(t) = \operatorname{Var}_{Q_t}(f)
proved | \lambda \mathbb{E}_P f \le D(P || R) + \log \mathbb{E}_R e^{\lambda f}
refuted | \lambda \mathbb{E}_P f \ge D(P || R) + \log \mathbb{E}_R e^{\lambda f}
proved | \operatorname{Var}_P[f] = \mathbb{E}_P[f^2] - (\mathbb{E}_P[f])^2
proved | \mathrm{Cov}_{y \sim P}(f(y), g(y)) = \mathbb{E}_P[fg] - \mathbb{E}_P[f] \, \mathbb{E}_P[g]
proved | \chi^2(P \| R) = \int \left( \frac{dP}{dR} \right)^2 dR - 1
proved | D_2(P \| R) = \log(1 + \chi^2(P \| R))
proved | \mathrm{JS}(P_1, P_2) = \tfrac12 D(P_1 \| M) + \tfrac12 D(P_2 \| M)
proved | \mathrm{TV}(P_1, P_2) = \frac12 \int \left| \frac{dP_1}{dR} - \frac{dP_2}{dR} \right| dR
proved | D(aP_1 + (1-a)P_2 \| R) \le a D(P_1 \| R) + (1-a) D(P_2 \| R)
proved | D(P \otimes P_1 \| R \times R) = D(P \| R) + D(P_1 \| R)
proved | D(P^{\otimes n} \| R^{\otimes n}) = n D(P \| R)
proved | \int \frac1n \sum_{i=1}^n f(z_i) \, dP^{\otimes n}(z) = \int f \, dP
proved | D(P_X P_{Y|X} \| Q_{Y|X} Q_X) = D(P_X \| Q_X) + D(P_{Y|X} \| Q_{Y|X} | P_X)
refuted | D(P_X P_{Y|X} \| Q_{Y|X} Q_X) = D(P_X \| Q_X) + D(P_{Y|X} \| Q_{Y|X} | Q_X)
proved | D(P_{XY} \| P_X P_Y) = \int D(P_{Y|X=x} \| P_Y) \, dP_X(x)
proved | D(P_{XY} \| P_Y \otimes P_X) = I(P_{Y|X}; P_X)
proved | \int h(x, y) \, dP_{Y|X} P_X(y, x) = \iint h(x, y) \, dP_{Y|X=x}(y) \, dP_X(x)
proved | \mathbb{E}_{P_{XY}}[h(X, Y)] = \mathbb{E}_{P_X}\left[ \mathbb{E}_{P_{Y|X}}[h(X, Y)] \right]
proved | \mathbb{E}_{(x, y) \sim P_{XY}}[f(y)] = \int f \, dP_Y
proved | P_{Y|X} \circ P_X = P_Y
proved | P_{Y|X} \circ Q_X = Q_X K
proved | \int D(P_X \otimes P_{Y|X} \| P_{XY}) \, dQ_X(x) = 0
proved | H(U | Q) \le H(U)
skipped | \mathbb{E}_P f + g = \mathbb{E}_P[f + g]
proved | \log \frac{dP}{dQ_\lambda}(y) = \log \frac{dP}{dQ}(y) - \lambda f(y) + \Lambda(\lambda)
refuted | \log \frac{dP}{dQ_\lambda}(y) = \log \frac{dP}{dQ}(y) + \lambda f(y) + \Lambda(\lambda)
proved | \sum_y P(y) \log \frac{P(y)}{R(y)} = D(P \| R)
refuted | \int f \, dP = \int f \, dR
conditional | \int f \, dS = \int f \frac{dS}{dQ} \, dQ
undecided | D(P \| T) = D(T \| P)
undecided | \int u \, dP = \int u \, dR
skipped | \int_{\mathcal{A}} dP = 1
skipped | \mathbb{E}[f] = \int f \, dP
skipped | \mathbb{E}_P[h(x, y)] = 0
skipped | D(P_{Y|X} \| Q_{Y|X}) \ge 0
skipped | \int f \, dP = \int f / 2 \lambda \, dP
skipped | C = D(P \| R)
skipped | D(P \| R) \approx 0
skipped | \int f \, dP = \beta (\int f \, dP - 1)
skipped | \sup_f \int f \, dP \ge 0
skipped | \mathbb{E}_P (f - g)^2 \ge 0
""",
    DENSITIES: r"""
proved | p(x) = \sum_z p(x | z) p(z)
proved | p(z | x) = \frac{p(x | z) p(z)}{\sum_{z'} p(x | z') p(z')}
refuted | p(z | x) = p(x | z)
proved | \log p(x) = \mathcal{L}(\phi; x) + D_{\text{KL}}(q_\phi(z | x) \,\|\, p(z | x))
proved proved | \log p(x) = \log \int q_\phi(z | x) \frac{p(x, z)}{q_\phi(z | x)} dz \ge \mathcal{L}(\phi; x)
proved | \mathcal{L}(\phi; x) = \mathbb{E}_{q_\phi(z|x)}[\log p(x | z)] - KL[q_\phi(z | x) || p(z)]
proved | \mathcal{L}(\phi; x) = \mathbb{E}_{z \sim q_\phi}[\log p(x | z) p(z)] + H(q_\phi(\cdot | x))
refuted | \mathcal{L}(\phi; x) = \mathbb{E}_{z \sim q_\phi}[\log p(x | z) p(z)] - H(q_\phi(\cdot | x))
proved | \mathbb{E}_{d(x) q_\phi(z | x)}[f(z)] = \sum_{x, z} d(x) q_\phi(z | x) f(z)
proved | \mathbb{E}_{x \sim d, z \sim q_\phi(z | x)}[f(z)] = \sum_z \sum_x f(z) d(x) q_\phi(z | x)
proved | D(d(x) q_\phi(z | x) \| p(x, z)) = D(d(x) \| p(x)) + \mathbb{E}_{d(x)} D(q_\phi(z | x) \| p(z | x))
proved | J(\pi) = V(s) - \tau \mathrm{KL}(\pi \| \pi_\tau)
proved | J(\pi_\tau) = V(s)
proved | J(\mu) \le J(\pi_\tau)
refuted | J(\pi) \le J(\mu)
proved | r(s, a) - r(s, a') = \tau \log \frac{\pi_\tau(a|s)}{\mu(a|s)} - \tau \log \frac{\pi_\tau(a'|s)}{\mu(a'|s)}
proved | \sum_{a \in \mathcal{A}} \pi(a|s) r(s, a) = \mathbb{E}_{a \sim \mu}[\frac{\pi(a|s)}{\mu(a|s)} r(s, a)]
proved | -\sum_x w(x) \log v(x) = H(w) + D(w \| v)
proved | \sum_x m(x) \log m(x) = -H(m)
proved | \mathrm{JSD}(w \| v) = H(m) - \frac{H(w) + H(v)}{2}
proved | \sum_x (w(x) - v(x)) = 0
proved | \int w \log \frac{w}{v} \, dx = D(w \| v)
skipped | \sum_x w(x) c(x) + v(x) c(x) = 0
proved | \sum_a p_T(a | s) = 1
skipped | \mathbb{E}_{w(x)} c(x) - c(x) = 0
skipped | \sum_x \log v(x) \cdot w(x) = 0
skipped | \sum_x \log w(x) v(x) = 0
skipped | \sum_x w(x) \log w(x) / v(x) = D(w \| v)
skipped | \sum_{x \ne x'} w(x) = 1
skipped | \nabla_\phi \mathcal{L}(\phi; x) = 0
skipped | D(\mathcal{N}(m, s) \| \mathcal{N}(m, s)) = 0
""",
    JOINT: r"""
proved | \sum_{x, y} p(x, y) \log \frac{p(x, y)}{p(x) p(y)} = D(p(x, y) \| p(x) p(y))
proved | D(p(x, y) \| q(x, y)) = D(p(y) \| q(y)) + \sum_y p(y) D(p(x | y) \| q(x | y))
proved | D(p(x, y) \| q(y, x)) \ge D(p(x) \| q(x))
proved | H(X | Y) = -\sum_{x, y} p(x, y) \log p(x | y)
proved | H(X | Y) = \sum_y p(y) H(X | Y = y)
refuted | H(X | Y = y) \le H(X)
proved | H(V | U) = \sum_u P_U(u) H(V | U = u)
refuted | H(Y | X) = -\sum_{x, y} p(x, y) \log p(x | y)
proved | I(X; Y) = \mathbb{E}_{p(x, y)} \log \frac{p(y | x)}{p(y)}
proved | D(P_{UV} \| Q_{UV}) = D(P_U \| Q_U) + \int D(P_{V|U=u} \| Q_{V|U=u}) \, dP_U(u)
proved | I(U; V) = D(P_{U,V} \| P_U \times P_V)
proved | P_V(v) = \sum_u P_{UV}(u, v)
""",
    r"assume U \to X \to Y \to Z, A \perp B, C \perp E \mid F, H(G | A) = 0": r"""
proved | I(U; Z) \leq I(X; Y)
refuted | I(U; Z) \geq I(X; Y)
proved | H(AB) = H(A) + H(B)
proved | I(C \wedge E \mid F) = 0
proved | H(G) \le H(A)
proved | I(X_1, X_2; \hat{X}) = I(X_1; \hat X) + I(X_2; \hat X | X_1)
proved | H(X_1, X_2, X_3) \le \sum_{i=1}^3 H(X_i)
proved | 2 H(X_1, X_2, X_3) \le H(X_1, X_2) + H(X_1, X_3) + H(X_2, X_3)
proved | \mathrm{H}(M | Y^n) \le \mathrm{H}(M)
undecided | H(X_1) \le H(X^n)
refuted | H(M) \le I(M; Y^n)
undecided | H(K) \le R
skipped | H(X^n) \le \sum_{i=1}^n H(X_i)
skipped | H(X | Y = y) \le H(X)
skipped | H(X + Y) \le H(X)
skipped | h(X | Y) \le h(X)
skipped | H(X) \le \log |\mathcal{X}|
""",
}
CASES = [
    pytest.param(declarations, *line.split(" | ", 1), id=line)
    for declarations, table in TABLES.items()
    for line in table.strip().splitlines()
]


@pytest.mark.parametrize(("declarations", "verdicts", "formula"), CASES)
def test_verdicts(declarations, verdicts, formula):
    report = check_formula(formula, declarations, seconds=20)
    assert not report.warnings
    assert [result.status for result in report.results] == verdicts.split(), report.text(verbose=True)


def test_read_latex_gives_statements_and_terms():
    statement = read_latex(r"$D(P \| Q) \ge 0$", "probability P, Q")
    P, Q = statement.lhs.args
    assert statement == Inequality(KL(P, Q), ">=", 0)
    assert (ProbabilityMeasure("P", P.space), ProbabilityMeasure("Q", P.space)) == (P, Q)
    assert read_latex(r"D(P \| Q)") == statement.lhs
    assert [step.relation for step in read_latex(r"I(X; Y) = I(Y; X) \le H(X)")] == ["=", "<="]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([r"D(P \| Q) = a/bc"], "two readings"),
        ([r"H(X) \ge 0", "probabilty P"], "a comment starts with"),
        (["\frac12 = H(X)"], "write it as r'...'"),
    ],
)
def test_read_latex_refuses(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        read_latex(*arguments)


def test_a_differential_entropy_is_not_proved_to_be_positive():
    (result,) = check_formula(r"0 \le -\int p(x) \log p(x) \, dx", "probability p(x)", seconds=0.3).results
    assert result.status in ("skipped", "undecided")


def test_damaged_formulas_are_read_or_refused():
    random, outcomes = Random(0), set()
    words = [word for case in CASES for word in re.findall(r"\\[a-zA-Z]+ ?|\\.|.", case.values[2])]
    for _ in range(80):
        declarations, _, formula = random.choice(CASES).values
        position = random.randrange(len(formula))
        damaged = formula[:position] + random.choice(words) + formula[position + random.randrange(2) :]
        try:
            outcomes.add(read_latex(damaged, declarations) is not None)
        except InvalidInput:
            outcomes.add(False)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("formula", "needed"),
    [
        ("p(x, z) = p(x|z) p(z)", ["p(z) > 0"]),
        (r"p(z|x) = \frac{p(x|z) p(z)}{p(x)}", ["p(z) > 0", r"p(x) \neq 0"]),
    ],
)
def test_a_conditional_density_needs_mass_at_its_condition(formula, needed):
    (result,) = check_formula(formula, ["probability p(x, z)"]).results
    assert (result.status, result.missing) == ("conditional", needed)
    (result,) = check_formula(formula, ["probability p(x, z)", f"assume {', '.join(needed)}"]).results
    assert result.status == "proved"


@pytest.mark.parametrize(
    ("formula", "status"),
    [
        (r"I(X; Y) = \sum_{x, y} P(x, y) \log \frac{P(x, y)}{P(x) P(y)}", "proved"),
        ("P(x, y) = P(y, x)", "undecided"),
        (r"P(Y = y) = \sum_x P(Y = y | X = x) P(X = x)", "proved"),
        (r"H(X) = -\sum_x P(X = x) \log P(X = x)", "proved"),
        (r"\sum_x P(X = x) f(x) = \sum_y P(Y = y) f(y)", "undecided"),
        (r"\sum_x P(X = y) = 1", "skipped"),
        (r"\log p(X) = \mathbb{E}_{q(Z|X)}[\log p(X, Z) - \log p(Z|X)]", "conditional"),
        (r"H(X) = -\log p(X)", "skipped"),
        (r"\sum_x p(x) \log p(X) = \log p(X)", "skipped"),
    ],
)
def test_densities_as_lecture_notes_write_them(formula, status):
    assert [result.status for result in check_formula(formula).results] == [status]


def test_a_mean_of_marginals_may_be_assumed_equal_to_a_measure():
    declarations = [
        "probability P, A",
        r"define M_i = \int \delta_{z_i} \, dP^{\otimes n}(z)",
        r"define M = \frac{1}{n} \sum_{i=1}^n M_i",
        "assume M = A",
    ]
    report = check_formula(r"\int f \, dM = \int f \, dA", declarations)
    assert ([result.status for result in report.results], report.warnings) == (["proved"], [])
