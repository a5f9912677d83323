import os
import re
import shutil
import subprocess
import sys

import pytest
from sympy import sin
from vocabulary import *

from symgibbs.latex.breaking import broken, width
from symgibbs.latex.export import PACKAGES, document
from symgibbs.latex.pdf import compile_pdf, typeset
from symgibbs.papers import check_paper

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
HOSTILE = "a_b 100% & #1 $5 ^~ {x} ] \\input{x} \\ Rényi Łoś λΓ ≪ 熵\n\nend"
free_energy = equal(KL(P, G), KL(P, Q) + a * mean(h(y)) + cumulant(-a), P << Q, name="free energy")


@pytest.fixture(scope="module")
def verdicts():
    odd, point = ProbabilityMeasure(HOSTILE[:20], Y), Y.point("é&")
    many = [ProbabilityMeasure(f"P_{k}", Y) for k in range(9)]
    names = "lemma_3 corollary_9 lemma_6 pinsker donsker_varadhan f_solution_min dpo_preference"
    statements = [catalogue[name] for name in names.split()] + [
        free_energy,
        equal(Expect(f(point) + 1, (point, odd)), Expect(f(point), (point, odd)) + 1, name=HOSTILE, source=HOSTILE),
        equal(Expect(h(y), (y, sum(many))) / lam, sum(mean(h(y), measure) for measure in many) / lam),
        equal(KL(P, Q), KL(Q, P), name="false"),
        equal(G, Q, name="false"),
        equal(KL(G, Q), (KL(G, Q) * t + t**2) / t - t, name="conditional"),
    ]
    return [statement.verify() for statement in statements]


@needs_tex
def test_a_document_compiles_with_no_overfull_line(verdicts):
    pdf, log = typeset(document([HOSTILE, *verdicts], title=HOSTILE))
    assert pdf.startswith(b"%PDF")
    assert not re.findall("Overfull.*|LaTeX Warning.*|Missing character.*", log)


@needs_tex
def test_fragments_fit_a_narrow_paper_and_can_be_cited(verdicts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one.tex").write_text(document(verdicts[:8], fragment=True, width=24))
    (tmp_path / "two.tex").write_text(document(verdicts[8:], fragment=True, width=24))
    paper = rf"""\documentclass{{article}}\usepackage{{{PACKAGES}}}\newtheorem{{theorem}}{{Satz}}\textwidth=24em
        \begin{{document}}\ref{{thm:free-energy}} \eqref{{eq:lemma_3}} \eqref{{eq:lemma_3:2}} \ref{{thm:false-2}}
        \input{{one}}\input{{two}}\end{{document}}"""
    assert not re.findall("Overfull.*|LaTeX Warning.*", typeset(paper)[1])


def test_the_export_reads_back_and_is_proved_again(verdicts, tmp_path):
    path = tmp_path / "export.tex"
    path.write_text(document([verdicts[0], verdicts[1], verdicts[4], verdicts[7], verdicts[10]]))
    report = check_paper(path)
    statuses = {result.name: result.status for result in report.results if result.label}
    assert statuses.pop("eq:false") == "skipped"
    assert {"eq:lemma_3", "eq:corollary_9:3"} <= set(statuses) and set(statuses.values()) == {"proved"}
    assert not report.warnings


def test_each_verdict_is_labelled_honestly(verdicts):
    refuted, conditional = verdicts[10].latex(), verdicts[12].latex()
    assert r"\begin{refutedclaim}" in refuted and "[Counterexample]" in refuted
    assert "conditional; conditional" in conditional and r"more than was stated: assume that $t \neq 0$" in conditional
    undecided = below(mean(sin(h(y)) ** 2), mean(h(y) ** 2)).verify(seconds=0.2).latex()
    assert "neither proved nor refuted" in undecided and "{theorem}" not in undecided and "{proof}" not in undecided


def test_the_first_repair_follows_a_counterexample():
    verdict = equal(KL(P, G), KL(P, Q) - a * mean(h(y)) + cumulant(-a), P << Q, name="slip").verify()
    verdict.repairs = [free_energy]
    assert re.search(r"(?s)Counterexample.*\\begin\{theorem\}\[\{slip, repaired\}\].*\\begin\{proof\}", verdict.latex())


def test_the_hypotheses_and_the_regularity_are_stated(verdicts):
    text = verdicts[7].latex(proofs=False)
    assert "$a$ a positive real number" in text and r"Assume that $P \ll Q$." in text
    assert r"$(h,Q,a)$-Gibbs probability measure" in text and "converge absolutely" in text
    assert "{proof}" not in text


def test_the_users_notation(verdicts):
    notation = {"Q": r"\pi_{\mathrm{ref}}", P: r"\pi", G: r"\pi^{\star}", KL: r"\KL{$P}{$Q}"}
    text = document([verdicts[7]], notation=notation, preamble=r"\newcommand{\KL}[2]{K(#1, #2)}")
    assert r"\KL{\pi}{\pi^{\star}} & = \KL{\pi}{\pi_{\mathrm{ref}}} +" in text
    with pytest.raises(InvalidInput, match="did you mean 'Gibbs'"):
        document([verdicts[7]], notation={"Gibs": "G"})


def test_the_output_does_not_depend_on_the_hash_seed():
    code = "from symgibbs import catalogue; print(catalogue['theorem_4'].latex())"
    runs = [
        subprocess.check_output([sys.executable, "-c", code], env={**os.environ, "PYTHONHASHSEED": s}) for s in "12"
    ]
    assert runs[0] == runs[1]


def test_a_sum_breaks_before_a_sign_and_a_split_bracket_gets_a_fixed_size():
    lines = broken(r"\frac{1}{a} \left(" + " + ".join([r"D\left(P \,\middle\|\, Q\right)"] * 8) + r"\right)", 20, 20)
    assert len(lines) > 1 and all(width(line) <= 21 for line in lines) and all(line[0] == "+" for line in lines[1:])
    assert all(line.count(r"\left") == line.count(r"\right") for line in lines)


def test_a_notebook_shows_mathematics(verdicts):
    assert free_energy._repr_markdown_().startswith("**Statement** (free energy).")
    assert "*Proof.*" in verdicts[7]._repr_markdown_() and "&& (2)" in verdicts[7].steps._repr_markdown_()
    assert "left-hand side" in verdicts[10].counterexample._repr_markdown_()
    shown = free_energy.but(name="<script>*x*</script>").assuming(a < 1)._repr_markdown_()
    assert "<" not in shown and "*x*" not in shown and not re.search(r"\\label|\\notag|% symgibbs", shown)


def test_a_missing_pdflatex_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SymgibbsError, match="needs pdflatex"):
        compile_pdf(document([]), tmp_path / "out.pdf")


@needs_tex
def test_a_failed_compilation_leaves_the_old_file_and_runs_no_command(tmp_path):
    path, trace = tmp_path / "out.pdf", tmp_path / "trace"
    path.write_text("old")
    with pytest.raises(SymgibbsError, match=r"near .*nonsense: Undefined control sequence"):
        compile_pdf(document([], preamble=rf"\immediate\write18{{touch {trace}}}" + "\n" + r"\nonsense"), path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
    assert compile_pdf(document([]), path).read_bytes().startswith(b"%PDF")


def test_a_measure_that_a_repair_normalises_keeps_its_name():
    verdict = catalogue["lemma_2_reverse_printed"].verify()
    assert "assume that $Q$ is a probability measure" in verdict.latex()
    assert "assume that $Q$ is a probability measure" in verdict._repr_markdown_()
    assert "which is proved" not in verdict._repr_markdown_()  # the formula alone is the false one
