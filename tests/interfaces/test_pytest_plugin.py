import sys

import pytest

LEMMAS = "same = Identity(KL(P, P), 0)\nsymmetric = Identity(KL(P, Q), KL(Q, P), given=[P << Q, Q << P])"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run pytest in the temporary folder; give its closing line and its output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        pytest.main(["-q", "-p", "no:cacheprovider", "--import-mode=importlib", *arguments])
        output = capsys.readouterr().out
        return output.splitlines()[-1].partition(" in ")[0], output

    return run


def test_a_named_file_is_run_once_and_shows_its_counterexample(run, write, tmp_path):
    write("lemmas.py", f"{LEMMAS}\nwith open('runs', 'a') as log: log.write('x')")
    summary, output = run("lemmas.py")
    assert (summary, (tmp_path / "runs").read_text()) == ("1 failed, 1 passed", "x")
    assert "lemmas.py:6: refuted [symmetric]" in output
    assert "P = " in output


@pytest.mark.parametrize(
    ("name", "arguments", "summary"),
    [
        ("lemmas.py", [], "no tests ran"),
        ("lemmas.py", ["--symgibbs"], "1 failed, 1 passed"),
        ("lemmas.py", ["-o", "symgibbs_files=lem*.py"], "1 failed, 1 passed"),
        ("lemmas.py", ["lemmas.py::same"], "1 passed"),
        ("identities/lemmas.py", ["-k", "same"], "1 passed, 1 deselected"),
        ("test_lemmas.py", [], "1 failed, 1 passed"),
        ("identities/lemmas.py", ["-n", "1"], "1 failed, 1 passed"),
    ],
)
def test_what_is_collected(run, write, name, arguments, summary):
    write(name, LEMMAS)
    assert run(*arguments)[0] == summary


def test_the_statements_of_a_test_module_are_its_own_business(run, write):
    write("test_mine.py", f"{LEMMAS}\ndef test_it(): assert symmetric.verify().status == 'refuted'")
    assert run("--symgibbs")[0] == "1 passed"


def test_a_broken_file_is_a_collection_error(run, write):
    write("lemmas.py", "oops")
    summary, output = run("lemmas.py")
    assert summary == "1 error"
    assert "lemmas.py:5: NameError" in output


def test_each_step_of_a_paper_is_a_test(run, write):
    write("paper.tex", "% symgibbs: probability P, Q\n\\[ D(P\\|P) = 0 \\le D(P\\|Q) \\]\n\\input{part}")
    write("part.tex", "\\[ D(P\\|Q) = 0 \\]\n\\[ \\heartsuit \\oint = ? \\]")
    assert run("--symgibbs")[0] == "1 failed, 2 passed, 1 skipped"
    assert run("paper.tex", "--symgibbs-strict")[0] == "2 failed, 2 passed"


def test_an_unrelated_run_loads_nothing(run, write, monkeypatch):
    monkeypatch.delitem(sys.modules, "symgibbs.pytest_items", raising=False)
    write("test_other.py", "def test_it(): pass", bare=True)
    write("lemmas.py", LEMMAS)
    assert run()[0] == "1 passed"
    assert "symgibbs.pytest_items" not in sys.modules
