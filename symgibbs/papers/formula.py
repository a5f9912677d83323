"""`read_latex`. The reader is loaded on its first call, so that `from symgibbs import *` does not pay for it."""

from typing import Any

lazy from symgibbs.papers.pasted import meaning_of


def read_latex(formula: str, *declarations: str) -> Any:
    r"""The statement that a formula makes; a list of them for a chain; a number or a measure if it has no sign.

    Each declaration is the text of a `% symgibbs:` comment.

    >>> read_latex(r"D(P \| Q) \ge 0", "probability P, Q").verify().status
    'proved'
    """
    return meaning_of(formula, declarations)
