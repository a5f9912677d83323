import sys

import pytest

from symgibbs import InvalidInput
from symgibbs.folders import files_in
from symgibbs.statement_files import load_statements

TRUE = "Identity(KL(P, P), 0)"


def names(path):
    return [(entry.name, entry.line) for entry in load_statements(path)]


def test_statements_are_named_by_their_variables_unless_they_have_a_name(write):
    path = write("a.py", f"first = {TRUE}\nsecond = Identity(\n  KL(Q, Q), 0, name='Lemma 1')\nalias = first")
    assert names(path) == [("first", 5), ("Lemma 1", 6)]


def test_lists_and_dictionaries_are_searched(write):
    path = write("a.py", f"one = {TRUE}\nmany = [one, {TRUE}, {{'k': {TRUE}}}]")
    assert names(path) == [("one", 5), ("many[1]", 6), ("many[2][k]", 6)]


def test_a_statement_that_no_variable_keeps_is_not_lost(write):
    path = write("a.py", f"same = {TRUE}\nsame = Identity(KL(P, Q), 0)\n{TRUE}")
    assert names(path) == [("same#1", 5), ("same", 6), ("unnamed#1", 7)]
    path = write("a.py", "for k in range(3):\n    s = Identity(KL(P, P), k)")
    assert {entry.name: entry.statement.rhs for entry in load_statements(path)} == {"s#1": 0, "s#2": 1, "s": 2}


def test_a_statement_that_is_refined_counts_once(write):
    assert names(write("a.py", "s = Identity(KL(P, Q), 0)\ns = s.assuming(P << Q)")) == [("s", 6)]


def test_a_file_of_an_installed_package_leaves_the_libraries_loaded(write, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    write("library.py", "", bare=True)
    write("installed/__init__.py", "", bare=True)
    load_statements(write("installed/a.py", "import library"))
    assert sys.modules.pop("library")


def test_neighbours_are_imported_and_forgotten(write, tmp_path, monkeypatch):
    write("common.py", "raise RuntimeError('not the neighbour')")
    monkeypatch.syspath_prepend(tmp_path)
    search_path = sys.path[:]
    for folder, value in (("one", 1), ("two", 2)):
        write(f"{folder}/common.py", f"value = {value}\ntheirs = {TRUE}")
        [entry] = load_statements(write(f"{folder}/a.py", "from common import *\nours = Identity(value, 0)"))
        assert (entry.name, entry.statement.lhs) == ("ours", value)
    assert sys.path == search_path
    assert "common" not in sys.modules


@pytest.mark.parametrize("line", ["from .common import *", "from thesis.common import *", "from common import *"])
def test_a_file_in_a_package_imports_its_neighbours(write, line):
    write("thesis/__init__.py", "", bare=True)
    write("thesis/common.py", f"theirs = {TRUE}")
    assert names(write("thesis/a.py", f"{line}\nours = {TRUE}", bare=True)) == [("ours", 2)]


def test_a_file_saved_on_windows(write):
    path = write("a.py", f"λ_lemma = {TRUE}")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert names(path) == [("λ_lemma", 5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ns = Identity(KL(P, Q), (", r"a\.py:6: SyntaxError"),
        ("s = Identity(exp(1), 0)", r"a\.py:5: NameError.*from sympy import exp"),
        ("def f():\n    return KL(P, Measure('R', Space('Z')))\nf()", r"a\.py:6: KL of P and R mixes the spaces"),
        ("from sympy import *\ns = Identity(1, 1)", r"a\.py:6: this Identity is sympy's matrix"),
        ("raise SystemExit(0)", r"a\.py:5: the file exits"),
        ("import broken", r"broken\.py:1: ZeroDivisionError.*imported by .*a\.py"),
    ],
)
def test_an_error_names_its_line(write, text, message):
    write("broken.py", "1 / 0", bare=True)
    with pytest.raises(InvalidInput, match=message):
        load_statements(write("a.py", text))


def test_only_files_that_use_symgibbs_are_found(write, tmp_path):
    for name in ("a.py", "deep/er/b.py", "setup.py", "conftest.py", ".git/c.py", "env/lib/c.py", "build/c.py"):
        write(name, "")
    write("env/pyvenv.cfg", "")
    write("test_a.py", "def test_it(): pass")
    write("train.py", "import os  # not symgibbs\nimport loop", bare=True)
    write("loop.py", "import train", bare=True)
    write("indirect.py", "from a import *", bare=True)
    write("Paper.TEX", "")
    found = [path.relative_to(tmp_path).as_posix() for path in files_in(tmp_path)]
    assert found == ["Paper.TEX", "a.py", "indirect.py", "deep/er/b.py"]
