"""The one door from the language to the rooms above it.

`statement.verify()` and `expr.evalf()` are methods for the user's convenience. The code behind them imports the
language, so it is looked up here when it is first called.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

_HOME = {
    "verify": "symgibbs.verdict",
    "repairs": "symgibbs.repairs",
    "tidied": "symgibbs.proving.corollaries",
    "simplify": "symgibbs.proving.residual",
    "check": "symgibbs.numerics.checking",
    "evalf": "symgibbs.numerics.digits",
    "closed_form": "symgibbs.numerics.closed_forms",
    "statement_latex": "symgibbs.latex.export",
    "statement_markdown": "symgibbs.latex.export",
    "proof_markdown": "symgibbs.latex.export",
    "verdict_markdown": "symgibbs.latex.export",
    "counterexample_markdown": "symgibbs.latex.export",
}


def service(name: str) -> Callable[..., Any]:
    return getattr(import_module(_HOME[name]), name)
