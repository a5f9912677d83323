import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from symgibbs import Identity, results
from symgibbs.output import write_output

TRUE = "same = Identity(KL(P, P), 0)"
FALSE = "symmetric = Identity(KL(P, Q), KL(Q, P), given=[P << Q, Q << P])"
KNOWN_FALSE = "known = Identity(Expect(h(y), (y, P)), 0, expect='refuted')"
PAPER = r"""\documentclass{article}
\newcommand{\KL}[2]{D(#1 \| #2)}
\begin{document}
% symgibbs: probability P, Q
\begin{equation} \KL{P}{Q} \ge 0 \label{eq:gibbs} \end{equation}
\input{part}
\end{document}"""
PART = r"\begin{equation} \KL{P}{P} = 0 \label{eq:self} \end{equation}"


def verdicts(run):
    return [(result["name"], result["status"]) for result in json.loads(run.out)["results"]]


@pytest.mark.parametrize(
    ("text", "status", "line"),
    [
        (TRUE, 0, "a.py:5: proved [same]"),
        (FALSE, 1, "a.py:5: refuted [symmetric]"),
        (KNOWN_FALSE, 0, "a.py:5: refuted [known] as expected"),
        ("s = Identity(KL(P, P), 0, expect='refuted')", 1, "a.py:5: proved [s] but expected refuted"),
    ],
)
def test_the_status_says_whether_the_verdict_is_the_expected_one(symgibbs, write, text, status, line):
    write("a.py", text)
    run = symgibbs("check a.py")
    assert (run.status, run.out.splitlines()[0]) == (status, line)


def test_json_is_not_corrupted_by_prints(symgibbs, write):
    write("a.py", f"{TRUE}\nprint('hello')\n{FALSE}")
    run = symgibbs("check --json a.py")
    proved, refuted = json.loads(run.out)["results"]
    assert (run.status, run.err) == (1, "hello\n")
    assert (proved["file"], proved["line"], proved["status"], proved["ok"]) == ("a.py", 5, "proved", True)
    assert (refuted["line"], refuted["status"], refuted["ok"]) == (7, "refuted", False)
    assert "P" in refuted["counterexample"]


def test_json_offers_repairs(symgibbs, write):
    write("a.py", "s = Identity(Variation(h(y), y, P, Q), Expect(h(y), (y, P)) + Expect(h(y), (y, Q)))")
    [result] = json.loads(symgibbs("check a.py --json").out)["results"]
    assert "sign" in result["repairs"][0]["change"]


def test_each_statement_is_checked_once(symgibbs, write):
    write("a.py", f"{TRUE}\n{KNOWN_FALSE}")
    assert verdicts(symgibbs("check a.py::known --json . ./a.py")) == [("known", "refuted"), ("same", "proved")]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check lemas.py", "lemas.py: no such file or folder; did you mean lemmas.py"),
        ("check lemmas", "did you mean lemmas.py?"),
        ("check lemmas.py::sane", "did you mean same?"),
        ("show pinskr", "did you mean pinsker"),
        ("check empty.py", "empty.py has no statements"),
        ("check nothing", "the folder nothing has no statements"),
        ("list broken.py", "broken.py:5: NameError"),
        ("check nothing/notes.txt", "is not a statement file"),
        ("check ''", "a target is empty"),
        ("check --jobs 0", "not a number of processes"),
        ("check --seconds nan", "not a number of seconds"),
        ("check lemmas.py --junit no/report.xml", "there is no folder no"),
        ("check --junit lemmas.py", "would write its report over lemmas.py"),
        ("check --declare 'measure Q'", "--declare goes with --formula"),
        ("latex lemmas.py -o lemmas.py", "would write LaTeX over lemmas.py"),
        ("latex lemmas.py --preamble macros.tex -o ./macros.tex", "is an input"),
        ("latex lemmas.py --preamble none.tex", "cannot read the preamble"),
        ("latex lemmas.py --pdf", "add -o FILE.tex"),
        ("latex lemmas.py --fragment -o a.pdf", "does not compile alone"),
        ("latex lemmas.py --notation P", "is not NAME=LATEX"),
        ("latex macros.tex", "takes statements, not papers"),
        ("", "usage: symgibbs"),
    ],
)
def test_bad_input_is_named_and_changes_no_file(symgibbs, write, tmp_path, command, message):
    files = {"lemmas.py": TRUE, "empty.py": "", "broken.py": "oops", "nothing/notes.txt": "", "macros.tex": "%"}
    before = {path: path.read_bytes() for path in map(write, files, files.values())}
    run = symgibbs(command)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_broken_file_does_not_hide_the_others(symgibbs, write):
    write("a.py", "oops")
    write("b.py", TRUE)
    write("setup.py", "raise RuntimeError('not a statement file')")
    run = symgibbs("check . --json")
    assert (run.status, verdicts(run)) == (2, [("same", "proved")])
    assert json.loads(run.out)["errors"] == ["a.py:5: NameError: name 'oops' is not defined"]


def test_a_folder_called_identities_does_not_hide_the_catalogue(symgibbs, write):
    write("identities/variations.py", FALSE)
    assert verdicts(symgibbs("check lemma_3 --json")) == [("lemma_3", "proved")]
    assert verdicts(symgibbs("check identities --json")) == [("symmetric", "refuted")]


def test_junit_keeps_names_as_text(symgibbs, write):
    write("a.py", f"{FALSE}\nodd = Identity(KL(P, P), 0, name='<a> & \"é\" \\x01')")
    write("b.py", "oops")
    assert symgibbs("check . --junit report.xml").status == 2
    suite = ElementTree.parse("report.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert suite[1].get("name") == '<a> & "é" \ufffd'
    assert "refuted [symmetric]" in suite[0].find("failure").text


def test_jobs_give_the_same_results_for_notions_of_the_users_own(symgibbs, write):
    own = "class Twice(Functional):\n    define = staticmethod(lambda P, Q: 2 * KL(P, Q))\n"
    write("a.py", f"{own}own = Identity(Twice(P, P), 0)\n{FALSE}\n{KNOWN_FALSE}")
    expected = [("own", "proved"), ("symmetric", "refuted"), ("known", "refuted")]
    assert verdicts(symgibbs("check a.py --json --jobs 2")) == verdicts(symgibbs("check a.py --json")) == expected


def test_a_worker_that_is_not_forked_gets_the_same_plan(write):
    from symgibbs.cli import _parse
    from symgibbs.cli.jobs import Plan

    plan = Plan(_parse(["check", str(write("a.py", f"{FALSE}\n{TRUE}"))]))
    assert pickle.loads(pickle.dumps(plan)).run(1).name == "same"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_a_statement_that_overruns_is_stopped(symgibbs, write, monkeypatch):
    monkeypatch.setattr(results, "GRACE", 0)
    monkeypatch.setattr(Identity, "verify", lambda *_, **__: any(False for _ in iter(int, 1)))
    write("a.py", TRUE)
    run = symgibbs("check a.py --seconds 0.05")
    assert (run.status, run.out.splitlines()[0]) == (1, "a.py:5: undecided [same]")
    assert "time limit of 0.05 s" in run.out


def test_a_fault_in_the_prover_is_no_verdict(symgibbs, write, monkeypatch):
    monkeypatch.setattr(Identity, "verify", lambda *_, **__: 1 / 0)
    write("a.py", TRUE)
    run = symgibbs("check a.py --json")
    assert (run.status, verdicts(run)) == (1, [("same", "error")])


def test_ctrl_c_leaves_no_report(symgibbs, write, monkeypatch):
    monkeypatch.setattr(Identity, "verify", lambda *_, **__: signal.raise_signal(signal.SIGINT))
    write("a.py", TRUE)
    run = symgibbs("check a.py --junit report.xml")
    assert (run.status, run.err, os.listdir()) == (130, "symgibbs: interrupted\n", ["a.py"])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([sys.executable, "-m", "symgibbs", "--version"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


def test_a_terminal_gets_a_progress_bar(symgibbs, write, monkeypatch):
    write("a.py", f"{TRUE}\n{KNOWN_FALSE}")
    assert symgibbs("check a.py").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "0/2" in symgibbs("check a.py").err


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.tex"
    path.write_text("old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(ValueError, match="No space left"):
        write_output(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_file_that_a_paper_inputs_is_checked_once(symgibbs, write):
    write("paper.tex", PAPER)
    write("part.tex", PART)
    write("letter.tex", "Dear editor,")
    for targets in (".", "part.tex paper.tex"):
        run = symgibbs(f"check {targets} --json")
        assert (run.status, verdicts(run)) == (0, [("eq:gibbs", "proved"), ("eq:self", "proved")])
    assert symgibbs("check paper.tex letter.tex").status == 1


def test_strict_fails_on_a_skipped_formula(symgibbs, write):
    write("paper.tex", PAPER)
    write("part.tex", r"\[ \heartsuit{} \oint = ? \]")
    assert (symgibbs("check paper.tex").status, symgibbs("check paper.tex --strict").status) == (0, 1)


def test_a_pasted_formula(symgibbs):
    formula = r"check --formula 'D(P\|Q) \ge 0' --declare 'probability P'"
    assert symgibbs(f"{formula} --declare 'measure Q'").status == 1
    run = symgibbs(f"{formula} --declare 'probability Q' --verbose")
    assert run.status == 0
    assert "read as" in run.out


def test_list_and_show(symgibbs):
    listed = symgibbs("list 'Theorem 29'").out
    assert "theorem_29_first_printing" in listed
    assert "(refuted)" in listed
    shown = symgibbs("show lemma_3").out
    assert all(part in shown for part in ("Lemma 3 in arXiv:2502.02887", "P ≪ Q", "proved"))


def test_latex_takes_the_users_notation(symgibbs, write):
    write("a.py", TRUE)
    fragment = symgibbs(r"latex a.py --fragment --notation 'P=\varpi'").out
    assert r"\varpi" in fragment
    assert r"\documentclass" not in fragment


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(symgibbs, write):
    write("a.py", f"{TRUE}\n{FALSE}")
    run = symgibbs("latex a.py pinsker -o out.tex --pdf --title 'A & B'")
    assert (run.status, sorted(os.listdir())) == (0, ["a.py", "out.pdf", "out.tex"])
    assert "symmetric is refuted" in run.err
    assert Path("out.pdf").read_bytes().startswith(b"%PDF")


def test_a_file_that_changes_folder_moves_nothing_else(symgibbs, write):
    write("sub/a.py", f"import os; os.chdir('sub')\n{TRUE}")
    write("b.py", KNOWN_FALSE)
    assert symgibbs("check sub/a.py b.py --junit report.xml").status == 0
    assert Path("report.xml").exists()
