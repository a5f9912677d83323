"""A refuted statement is answered by proved ones that are one edit away, and that still say something."""

import runpy
from pathlib import Path

import pytest
from sympy import Derivative, Lambda, Rational, Symbol, exp, log
from vocabulary import *

from symgibbs.papers import check_formula
from symgibbs.repairs.sites import root_of, sites_under

A, B, C = random_variables("A B C")
tilt = Gibbs(h(y), (y, mu), lam)


def deviation(first=KL(P, tilt), second=KL(tilt, mu), third=-KL(P, mu), scale=1 / lam, reference=tilt):  # noqa: B008
    return equal(Variation(h(y), y, P, reference), scale * (first + second + third), P << mu)


def gaussian(sign):
    return equal(KL(Normal(s, a), Normal(t, b)), sign * log(a / b) + (a**2 + (s - t) ** 2) / (2 * b**2) - half)


def density(exponent):
    return equal(RN(G, Q, y), exp(exponent), almost_everywhere=(y, Q))


def golden(prior, *more):
    return equal(Expect(KL(W(x), Q), (x, prior)), info + KL(PY, Q) + sum(more), W(x) << Q, PX << QX)


def two_steps(total):
    return equal(Gibbs(h(y), (y, G), b), Gibbs(h(y), (y, Q), total))


def chain_rule(last):
    return equal(Information(A, (B, C)), Information(A, B) + last)


def total_variance(*more):
    return equal(Variance(f(y), (y, PY)), Expect(Variance(f(y), (y, W(x))), (x, PX)) + sum(more))


def free_energy(sense):
    return Optimum(a * mean(h(y)) + KL(P, Q), P, at=G, sense=sense, given=[P << Q])


def covariance(last):
    return equal(Covariance(f(y), g(y), (y, P)), mean(f(y) * g(y)) - mean(f(y)) * last)


def variance_of_sum(weight):
    apart = Variance(f(y), (y, P)) + Variance(g(y), (y, P))
    return equal(Variance(f(y) + g(y), (y, P)), apart + weight * Covariance(f(y), g(y), (y, P)))


SLIPS = {
    "sign": (deviation(third=KL(P, mu)), deviation()),
    "factor": (deviation(scale=lam), deviation()),
    "swap": (deviation(second=KL(mu, tilt)), deviation()),
    "measure": (golden(QX), golden(PX)),
    "missing term": (deviation(second=0), deviation()),
    "spurious term": (golden(PX, Rational(1, 10**9) * KL(Q, PY)), golden(PX)),
    "sign, within an exponent": (density(-a * h(y) - cumulant(a)), density(-a * h(y) - cumulant(-a))),
    "term, lost from an exponent": (density(-a * h(y)), density(-a * h(y) - cumulant(-a))),
    "term, between measures": (two_steps(a * b), two_steps(a + b)),
    "sign, for named laws": (gaussian(1), gaussian(-1)),
    "swap, of random variables": (
        chain_rule(Information(B, C, conditioned_on=A)),
        chain_rule(Information(A, C, conditioned_on=B)),
    ),
    "missing term, a variance": (total_variance(), total_variance(Variance(mean(f(y), W(x)), (x, PX)))),
    "hypothesis, for a null set": (
        equal(mean(1 / RN(P, Q, y)), 1, P << Q),
        equal(mean(1 / RN(P, Q, y)), 1, P << Q, Q << P),
    ),
    "direction": (below(Variance(f(y), (y, P)), 0), Inequality(Variance(f(y), (y, P)), ">=", 0)),
    "factor, of a bound": (
        below(4 * TotalVariation(P, Q) ** 2, KL(P, Q)),
        below(2 * TotalVariation(P, Q) ** 2, KL(P, Q)),
    ),
    "hypothesis, a sign": (below(0, s * KL(P, Q), P << Q), below(0, s * KL(P, Q), P << Q, s >= 0)),
    "sense": (free_energy("max"), free_energy("min")),
    "term, a factor of a square": (covariance(mean(f(y))), covariance(mean(g(y)))),
    "missing term, a covariance": (variance_of_sum(0), variance_of_sum(2)),
    "missing term, of scalars": (equal((a + b) ** 2, a**2 + b**2), equal((a + b) ** 2, a**2 + 2 * a * b + b**2)),
    "special case": (equal(ChiSquared(IID(P, n), IID(Q, n)), n * ChiSquared(P, Q), P << Q), None),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_the_first_repair_undoes_the_slip(slip):
    wrong, right = SLIPS[slip]
    verdict = wrong.verify()
    assert verdict.status == "refuted"
    assert verdict.repairs[0] == (wrong.subs(n, 1) if right is None else right)
    assert verdict.repairs[0].change.kind == slip.split(",")[0]
    assert {repair.verify().status for repair in verdict.repairs} == {"proved"}


def test_a_parameter_is_mended_wherever_its_measure_stands():
    right = equal(-cumulant(-lam, mu), lam * mean(h(y), tilt) + KL(tilt, mu))
    repair = substitute(right, {tilt: Gibbs(h(y), (y, mu), 1 / lam)}).verify().repairs[0]
    assert repair == right
    assert str(repair.change).endswith("throughout")


def test_a_measure_may_need_mass_one():
    verdict = catalogue["lemma_2_reverse_printed"].verify()
    (repair,) = verdict.repairs
    assert repair.args[:4] == catalogue["lemma_2_reverse"].args[:4]
    assert "did you mean to assume that Q is a probability measure?" in str(verdict)
    assert "is a probability measure" in verdict.latex()
    assert "is a probability measure" in verdict._repr_markdown_()


def test_theorem_29_gets_the_informations_of_one_point():
    repair = catalogue["theorem_29_second_printing"].verify().repairs[0]
    assert (repair.lhs, repair.rhs) == catalogue["theorem_29"].args[:2]


@pytest.mark.parametrize(
    "hopeless",
    [
        equal(KL(P, Q), KL(Q, P)),
        equal(KL(P, Q), 0, P << Q),
        equal(KL(P, Q), 2 * KL(P, Q), P << Q),
        equal(TotalVariation(P, Q), KL(P, Q), P << Q),
        equal(Joint(W(x), (x, PX)), ProductMeasure(PX, PY)),
        below(KL(P, Q), KL(Q, P)),
    ],
)
def test_no_repair_empties_the_claim(hopeless):
    verdict = hopeless.verify()
    assert (verdict.status, verdict.repairs) == ("refuted", [])
    assert "did you mean" not in str(verdict)


def test_only_a_refuted_statement_has_repairs():
    assert deviation().verify().repairs == []
    assert deviation().but(given=[]).verify().repairs == []


def test_a_verdict_shows_the_term_that_changed():
    wrong = equal(Derivative(cumulant(t), t), mean(h(y), Gibbs(h(y), (y, Q), t)), name="slope", expect="refuted")
    verdict = wrong.verify()
    repair = verdict.repairs[0]
    assert (repair.name, repair.expect) == ("", "proved")
    assert str(verdict).splitlines()[-len(verdict.repairs)] == f"  did you mean to {repair.change}?"
    assert (repair.change.old, repair.change.new) == (Gibbs(h(y), (y, Q), t), Gibbs(h(y), (y, Q), -t))


def test_a_missing_term_is_given_its_place():
    (repair,) = equal(ChiSquared(P, Q), mean(RN(P, Q, y) ** 2, Q), P << Q).verify().repairs[:1]
    assert str(repair.change) == "add the term -1 to the right side"


def test_a_missing_normaliser_is_found_where_it_is_spelled_out():
    normaliser = log(mean(exp(-h(y)), Q))
    spelled_out = WithDensity(exp(-h(y) - normaliser, evaluate=False), (y, Q))
    wrong = equal(KL(P, spelled_out), KL(P, Q) + mean(h(y)), P << Q)
    assert wrong.verify().repairs[0] == wrong.but(rhs=wrong.rhs + normaliser)


def test_a_paper_shows_the_change_in_its_own_notation():
    formula = r"D(P\|R) = D(P\|Q) - \int \log \frac{dQ}{dR}(y) \, dP(y)"
    report = check_formula(formula, declare=["probability P, Q, R", r"assume P \ll Q, Q \ll R"])
    assert "change a sign" in report.text()


def test_a_slice_of_the_benchmark():
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "repairs.py"))
    names = ("theorem_4", "lemma_1_gap", "golden_formula", "rn_chain_rule", "kl_chain_rule")
    results = [
        benchmark["outcome"](catalogue[name], variant)[0]
        for name in names
        for _, variant in benchmark["variants"](catalogue[name], 4, seed=0)
    ]
    false = [result for result in results if result not in ("proved", "conditional", "ill-formed")]
    assert len(false) >= 12
    assert sum(result in ("the original", "equivalent") for result in false) >= 0.85 * len(false)
    assert not benchmark["equivalent"](catalogue["lemma_3"], catalogue["theorem_4"])


def test_a_generator_is_not_edited_as_a_number():
    generator = Lambda(Symbol("t"), Symbol("t") ** 2 - 1)
    sites = sites_under(root_of(Identity(FDivergence(generator, P, P), 1)))
    assert [site.has_value for site in sites if site.node == generator] == [False]
