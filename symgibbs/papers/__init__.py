"""Checking a LaTeX paper as it is written. Nothing from the paper is ever run.

`tex` cuts a paper into trees, `meaning` makes statements of them, `paper` keeps track of what is known at each place,
and `steps` decides how far a verdict can be trusted.
"""

lazy from symgibbs.papers.formula import read_latex
lazy from symgibbs.papers.paper import check_paper, read_paper
lazy from symgibbs.papers.pasted import check_formula, read_formula
lazy from symgibbs.papers.report import PaperReport, PaperResult
lazy from symgibbs.papers.tex.source import is_document, paper_inputs

__all__ = [
    "PaperReport",
    "PaperResult",
    "check_formula",
    "check_paper",
    "is_document",
    "paper_inputs",
    "read_formula",
    "read_latex",
    "read_paper",
]
