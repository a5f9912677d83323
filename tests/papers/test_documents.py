"""Whole files: macros, rows, scopes, inputs, and what bad input costs."""

import json
from pathlib import Path

import pytest

from symgibbs import InvalidInput
from symgibbs.papers import check_paper, paper_inputs, read_paper
from symgibbs.papers.tex import source

EXAMPLE = Path(__file__).parents[2] / "docs" / "example-paper.tex"
TRUE, FALSE = r"\[ H(X|Y) \le H(X) \]", r"\[ H(X) \le H(X|Y) \]"
MARKOV = "% symgibbs: assume X \\to Y \\to Z\n"
PROCESSING = r"\[ I(X;Z) \le I(X;Y) \]"


@pytest.fixture
def check(tmp_path):
    def run(text, **others):
        for name, content in {"paper.tex": text, **others}.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return check_paper(tmp_path / "paper.tex", seconds=20)

    return run


def statuses(report):
    return " ".join(result.status for result in report.results)


def test_the_example_paper():
    report = check_paper(EXAMPLE, seconds=20)
    assert statuses(report) == "proved proved proved refuted proved proved proved"
    wrong = report.results[3]
    assert wrong.text().startswith(f"{EXAMPLE}:37: refuted [eq:bias]")
    assert wrong.statement.check(wrong.verdict.counterexample).holds is False
    assert r"D\left(q(z) \,\middle\|\, p(z|x)\right)" in wrong.repairs[0]
    assert wrong.reading.endswith("= log(p(x)) - D(p(z|x) ‖ q(z)), if p(z|x) > 0, p(x) > 0, q(z) > 0")
    assert json.loads(json.dumps(report.as_json()))["results"][3]["line"] == 37
    assert (report.exit_status(), report.checked) == (1, 7)


@pytest.mark.parametrize(
    ("preamble", "use"),
    [
        (r"\newcommand{\ent}[2][H]{#1(#2)}", r"\ent{X|Y}"),
        (r"\def\ent(#1;#2){H(#1|#2)}", r"\ent(X;Y)"),
        (r"\newcommand*\ent[2]{H(#1\mid#2)}", r"\ent XY"),
        (r"\DeclareMathOperator*{\ent}{H}", r"\ent\bigl(X\,\big\vert\,Y\bigr)"),
        (r"\DeclarePairedDelimiter\of{(}{)}", r"H\of[\big]{X|Y}"),
        (r"\DeclarePairedDelimiterXPP\ent[2]{H}(){}{#1\delimsize|#2}", r"\ent*{X}{Y}"),
        (r"\NewDocumentCommand\ent{s m o}{H(#2\IfValueT{#3}{|#3})}", r"\ent*{X}[Y]"),
        (r"\newcommand\ent[2][]{H(#2\ifthenelse{\equal{#1}{}}{}{|#1})}", r"\ent[Y]{X}"),
        (r"\let\old\mid \renewcommand{\mid}{\,\old\,}", r"H(X \mid Y)"),
        (r"\newif\iflong \longtrue \iflong\def\ent{H(X|Y)}\else\def\ent{2}\fi", r"\ent"),
        (r"\def\open{H\left(} \providecommand{\open}{I(}", r"\open X \middle| Y \right)"),
        (r"\def\ent{H(X|Y)} \begin{remark}\def\ent{2}\end{remark}", r"\ent"),
    ],
)
def test_macros(check, preamble, use):
    assert statuses(check(rf"{preamble} \[ {use} = H(X,Y) - H(Y) \]")) == "proved"


@pytest.mark.parametrize(
    ("display", "steps"),
    [
        (r"\begin{align} a &= b \label{A} \\ &\le c \label{B} \end{align}", "A: a=b; B: b\\le c"),
        (r"\begin{align} a &= b \nonumber \\ &\quad - c \label{A} \\ -d &= e \end{align}", "A: a=b-c; None: -d=e"),
        (r"\begin{align} a &= b + \\ & + c \end{align}", "None: a=b+c"),
        (r"\begin{align} a &= f(b, \\ &\quad c) \end{align}", "None: a=f(b,c)"),
        (r"\begin{align} a &= b && \text{(by Lemma 2)} \\ \intertext{so} &= c \end{align}", "None: a=b; None: b=c"),
        (r"\begin{align} f(a) &= b & g(c) &= d \end{align}", "None: f(a)=b; None: g(c)=d"),
        (r"\begin{eqnarray} \lefteqn{a} \\ &=& b \label{A} \end{eqnarray}", "A: a=b"),
        (r"\begin{multline} a + b \\ - c \stackrel{(i)}{=} d. \label{A} \end{multline}", "A: a+b-c=d"),
        (r"\begin{equation} \label{A} \begin{split} a &= b \\ &= c \end{split} \end{equation}", "A: a=b; A: b=c"),
        (r"\begin{gather} a = b, \\ -c = d \end{gather}", "None: a=b; None: -c=d"),
        (r"$a$$b$ $$ a {=} \underbrace{b}_{\text{it}} $$", "None: a=b"),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a = b \ee", "None: a=b"),
        (r"\newenvironment{eq}{\[}{\]} \begin{eq} a = b \end{eq}", "None: a=b"),
        (r"\iffalse \[a=b\] \fi \verb|\[c=d\]| \begin{comment}\[e=f\]\end{comment} % \[g=h\]", ""),
        (r"\begin{document}\end{document} \[ a = b \]", ""),
    ],
)
def test_rows(tmp_path, display, steps):
    (path := tmp_path / "paper.tex").write_text(display)
    found = [
        f"{step.label}: {step.source}".replace(" = ", "=").replace(" \\le", "\\le") for step in read_paper(path).steps
    ]
    assert "; ".join(found) == steps


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            rf"\begin{{theorem}}{MARKOV}\end{{theorem}} \begin{{proof}}{PROCESSING}\end{{proof}} {PROCESSING}",
            "proved refuted",
        ),
        (
            rf"\begin{{lemma}}{MARKOV}\end{{lemma}}\begin{{lemma}}\end{{lemma}}\begin{{proof}}{PROCESSING}\end{{proof}}",
            "refuted",
        ),
        (
            rf"\begin{{thm}}\label{{T}}{MARKOV}\end{{thm}}\section{{A}}"
            rf"\begin{{proof}}[Of \ref{{T}}]{PROCESSING}\end{{proof}}",
            "proved",
        ),
        (
            "% symgibbs: probability p(z, x)\n% symgibbs: probability p(y, x)\n" + r"\[ p(x) = \sum_y p(y, x) \]",
            "proved",
        ),
        (
            r"\[ C := H(X) \]" + "\n% symgibbs: scalar C\n" + r"\[ B := 2C \] \[ B = C + C \] \[ B = 2 H(X) \]",
            "proved refuted",
        ),
        (f"% symgibbs: skip\n{FALSE} {TRUE}", "skipped proved"),
        (rf"\begin{{lemma}}{MARKOV}\[ C := H(X) \]\end{{lemma}} \[ C \ge H(X|Y) \]", "proved"),
        (r"\[ C := H(X) \] \[ B := 2C \] \[ 1 := 1 \] \[ C := H(Y) \] \[ B = 2 H(X) \]", "skipped proved"),
        (r"\[ B := 2C, \quad \text{where } C := H(X) \] \[ B = 2 H(X) \]", "proved"),
    ],
)
def test_scopes(check, text, expected):
    assert statuses(check(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"Since the chain is Markov, {PROCESSING}",
        f"% symgibbs: assume X \\rightsquigarrow Y\n{PROCESSING}",
        "% symgibbs: scalar a\n" + r"\[ I(X;Z) \le I(X;Y) \quad \text{if the chain is Markov} \]",
        "% symgibbs: scalar a\n" + r"\[ H(X|Y) = H(X) \iff X \perp Y \]",
        "% symgibbs: probability P, Q\n" + r"\[ D(P\|Q) \le \varepsilon \]",
        "% symgibbs: probability p(x), q(x)\n" + r"\[ D(p\|q) = \sum_x p(x) \log_2 \frac{p(x)}{q(x)} \]",
        "% symgibbs: probability p(x, y), q(x, y)\n" + r"\[ D(p(x,y)\|q(x,y)) = D(p(x)\|q(x)) + D(p(y|x)\|q(y|x)) \]",
        "% symgibbs: probability P_X, P_Y, P_{Y|X}\n" + r"\[ P_Y = \int P_{Y|X=x} \, dP_X(x) \]",
    ],
)
def test_what_the_author_may_mean_is_not_refuted(check, text):
    report = check(text)
    assert report.results[0].status == "undecided"
    assert report.results[0].has_counterexample
    assert report.exit_status() == 1


def test_a_condition_beside_a_formula_is_assumed(check):
    assert statuses(check(r"\[ I(X;Z) \le I(X;Y) \quad \text{whenever } X \to Y \to Z \]")) == "proved"


@pytest.mark.parametrize(
    "bad",
    [
        r"\[ \frac{a}{b = c \]",
        r"\[ H(X = H(Y) \]",
        r"\[ a} = b \]",
        r"\begin{equation} a = b",
        r"\def\again{\again x} \[ \again = 1 \]",
        r"\def\twice#1{\twice{#1#1}} \[ \twice{x} = 1 \]",
        r"\[ C := C + H(X) \] \[ C \ge 0 \]",
        rf"\[ {'(' * 500}1{')' * 500} = 1 \]",
        r"\[ " + r"\log" * 500 + r" H(X) = 1 \]",
        r"\[ H(X) \le 9^{9^{9^9}} \]",
    ],
)
def test_a_bad_formula_costs_only_itself(check, bad):
    assert statuses(check(f"{bad}\n\n{TRUE}")) == "skipped proved"


def test_a_macro_that_recurses_is_named(check):
    report = check(r"\def\be{\be\[} \be" + f"\n{TRUE}")
    assert r"paper.tex:1: the macro \be never stops expanding" in report.warnings[0]


def test_line_ends_marks_and_other_scripts_change_nothing(check):
    report = check(f"\ufeffДоказательство, 证明 {{\r\n\r\n{TRUE}\r\n".encode() + b"caf\xe9\r\n" + FALSE.encode())
    assert [(result.line, result.status) for result in report.results] == [(3, "proved"), (5, "refuted")]


def test_inputs_and_style_files(check, tmp_path):
    others = {"mine.sty": r"\def\ent{H}", "part.tex": "\n\\[ \\ent(X) \\ge 0 \\]"}
    report = check(r"\usepackage{amsmath, mine} \input{part} \input absent", **others)
    assert [(Path(result.file).name, result.line, result.status) for result in report.results] == [
        ("part.tex", 2, "proved")
    ]
    assert {path.name for path in paper_inputs(tmp_path / "paper.tex")} == set(others)
    assert "absent is not read" in report.warnings[0]
    assert (report.exit_status(), report.exit_status(strict=True)) == (0, 1)


def test_only_tex_files_with_relative_paths_are_input(check, tmp_path):
    (tmp_path / "link.tex").symlink_to(tmp_path / "private.txt")
    others = dict.fromkeys(("private.txt", "other.tex"), r"\[ \secret = 1 \]")
    report = check(rf"\input{{private.txt}} \input{{link}} \input{{{tmp_path / 'other.tex'}}}", **others)
    assert "secret" not in report.text(verbose=True)
    assert (len(report.warnings), report.exit_status()) == (3, 1)


def test_refusals(check, tmp_path, monkeypatch):
    with pytest.raises(InvalidInput, match=r"part.tex:1: .* cycle \(paper.tex → part.tex → paper.tex\)"):
        check(r"\input{part}", **{"part.tex": r"\input{paper}"})
    with pytest.raises(InvalidInput, match="save it as UTF-8"):
        check(TRUE.encode("utf-16"))
    with pytest.raises(InvalidInput, match="no such file"):
        check_paper(tmp_path / "absent.tex")
    monkeypatch.setattr(source, "MAX_BYTES", 100)
    with pytest.raises(InvalidInput, match="larger than"):
        check(TRUE * 100)
