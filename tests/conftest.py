import shlex
from types import SimpleNamespace

import pytest


@pytest.fixture
def symgibbs(tmp_path, monkeypatch, capsys):
    """Run the command line in this process, in an empty folder."""
    from symgibbs.cli import main

    monkeypatch.chdir(tmp_path)

    def run(command):
        try:
            status = main(shlex.split(command))
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def write(tmp_path):
    """Write a file in the temporary folder. A statement file gets four lines of declarations, unless it is bare."""
    declarations = (
        "from sympy import Function, Symbol, log\n"
        "from symgibbs import *\n"
        "Y = Space('Y'); y = Y.point('y'); h = Function('h')\n"
        "P, Q = ProbabilityMeasure('P', Y), ProbabilityMeasure('Q', Y)\n"
    )

    def write(name, text, bare=False):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(declarations * (name.endswith(".py") and not bare) + text + "\n", encoding="utf-8")
        return path

    return write
