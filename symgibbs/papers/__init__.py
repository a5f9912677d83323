"""Checking a LaTeX paper as it is written. Nothing from the paper is ever run.

`tex` cuts a paper into trees, `meaning` makes statements of them, `paper` keeps track of what is known at each place,
and `steps` decides how far a verdict can be trusted.
"""

from importlib import import_module
from typing import Any

_HOME = {
    "check_paper": "paper",
    "read_paper": "paper",
    "check_formula": "pasted",
    "read_formula": "pasted",
    "read_latex": "formula",
    "paper_inputs": "tex.source",
    "is_document": "tex.source",
    "PaperReport": "report",
    "PaperResult": "report",
}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
