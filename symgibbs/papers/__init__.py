"""Checking a LaTeX paper as it is written. Nothing from the paper is ever run.

source → macros → typography → chains → syntax → meaning → claims → steps → report
"""

from importlib import import_module
from typing import Any

_HOME = {
    "check_paper": "paper",
    "read_paper": "paper",
    "check_formula": "pasted",
    "read_formula": "pasted",
    "read_latex": "formula",
    "paper_inputs": "source",
    "is_document": "source",
    "PaperReport": "report",
    "PaperResult": "report",
}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
