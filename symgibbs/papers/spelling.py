"""Writing a term back as the paper writes it."""

import re
from collections.abc import Mapping
from typing import Any

from sympy import Basic

from symgibbs.language.integrals import Expect
from symgibbs.language.notation.formulas import FormulaWriter
from symgibbs.language.references import Counting
from symgibbs.language.terms import MeasureExpr
from symgibbs.papers.meaning.laws import is_density


class _PaperWriter(FormulaWriter):
    def __init__(self, spelling: Mapping[Basic, str]) -> None:
        super().__init__(order=spelling)
        self._spelling = spelling

    def _print(self, node: Any, **options: Any) -> str:
        if isinstance(node, Basic) and node in self._spelling and not (node.is_Add or node.is_Mul):
            return self._spelling[node]
        return super()._print(node, **options)

    def _write_RN(self, node: Any) -> str:
        if not is_density(node):
            return super()._write_RN(node)
        measure = self.operand(node.measure)
        point = self._print(node.point)
        if own := re.search(rf"(?<=\()({re.escape(point)}|{re.escape(point.lower())})(?=[|)])", measure):
            return measure[: own.start()] + point + measure[own.end() :]
        return measure + self.arguments(node.point)

    def _write_Expect(self, node: Expect) -> str:
        latex = self._print(node.integrand)
        for variable, measure in node.binders:
            drawn = self._print(variable)
            is_sum = isinstance(measure, Counting)
            operator = rf"\sum_{{{drawn}}}" if is_sum else rf"\mathbb{{E}}_{{{drawn} \sim {self._print(measure)}}}"
            latex = f"{operator}[{latex}]"
        return latex


def as_written(term: Basic, spelling: Mapping[Basic, str]) -> str:
    """LaTeX in which each part that the paper has is spelled as there."""
    return _PaperWriter(spelling).write(term)


def as_read(statement: Basic, spelling: Mapping[Basic, str]) -> str:
    """LaTeX that keeps the paper's names for measures, but shows each variable, bracket and unfolded number."""
    kept = {t: text for t, text in spelling.items() if isinstance(t, MeasureExpr) or is_density(t) or t.is_Atom}
    return as_written(statement, kept)


def repaired(statement: Any, repair: Any, spelling: Mapping[Basic, str]) -> str:
    """What to change, and the formula that results, with only the hypotheses that it adds."""
    formula = as_written(repair.but(given=[h for h in repair.given if h not in statement.given]), spelling)
    change = repair.change.text(lambda term: as_written(term, spelling))
    return f"{change}\n  {formula}" if repair.free <= statement.free else change
