"""The notebooks run, and their stored outputs are current."""

import re
import runpy
from pathlib import Path

import nbformat
import pytest

REFRESH = runpy.run_path(Path(__file__).parents[1] / "notebooks" / "refresh.py")
each_notebook = pytest.mark.parametrize("path", REFRESH["NOTEBOOKS"], ids=lambda path: path.stem)


def outputs(notebook):
    return [(cell.id, output) for cell in notebook.cells for output in cell.get("outputs", ())]


def texts(notebook):
    """Every output by cell and media type. Of a picture only the presence counts: its bytes vary with matplotlib."""
    return [
        (cell, kind, value if kind.startswith("text/") and not value.startswith("<Figure") else "")
        for cell, output in outputs(notebook)
        for kind, value in sorted(output.get("data", {"text/stream": output.get("text")}).items())
    ]


@each_notebook
def test_the_stored_outputs_are_current(path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)  # it would keep the plots out of the notebook
    stored, fresh = nbformat.read(path, as_version=4), REFRESH["executed"](path)
    assert texts(stored) == texts(fresh), "run: python notebooks/refresh.py"


@each_notebook
def test_no_output_is_a_warning_a_time_or_a_path(path):
    notebook = nbformat.read(path, as_version=4)
    assert [cell for cell, output in outputs(notebook) if output.get("name") == "stderr"] == []
    assert [text for _, _, text in texts(notebook) if re.search(r"\d ?ms\b|seconds|\s/\w+/\w|at 0x", text)] == []
