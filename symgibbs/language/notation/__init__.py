"""How terms print: as the Python that builds them, as LaTeX, and as one line of Unicode."""

from sympy import Basic

from symgibbs.language.notation.formulas import FormulaWriter
from symgibbs.language.notation.unicode import to_unicode


def formula(term: Basic) -> str:
    """The LaTeX of a term, a hypothesis or a statement."""
    return FormulaWriter().write(term)


def plain(term: Basic) -> str:
    """The same formula for a terminal, such as `D(P ‖ Q) ≥ 0`."""
    return to_unicode(formula(term))
