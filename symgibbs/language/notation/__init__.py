"""How terms print: as the Python that builds them, as LaTeX, and as one line of Unicode."""

import re
from collections.abc import Iterable

from sympy import Basic, preorder_traversal

from symgibbs.language.measures import Measure
from symgibbs.language.notation.abbreviations import AbbreviatingWriter
from symgibbs.language.notation.formulas import FormulaWriter
from symgibbs.language.notation.unicode import to_unicode


def formula(term: Basic) -> str:
    """The LaTeX of a term, a hypothesis or a statement."""
    return FormulaWriter().write(term)


def plain(term: Basic) -> str:
    """The same formula for a terminal, such as `D(P ‖ Q) ≥ 0`."""
    return to_unicode(formula(term))


def described(term: Basic) -> str:
    """Like `plain`, with short names for Gibbs measures, mixtures and posteriors, and a line that defines each."""
    writer = AbbreviatingWriter(term)
    claim = to_unicode(writer.write(term))
    unnormalised = [part for part in dict.fromkeys(preorder_traversal(term)) if type(part) is Measure]
    kinds = [f"{to_unicode(writer.write(measure))} is any σ-finite measure" for measure in unnormalised]
    return "\n".join([claim, *where_lines(writer, kinds)])


def where_lines(writer: AbbreviatingWriter, first: Iterable[str] = ()) -> list[str]:
    """What the names that the writer has made stand for, for a terminal."""
    lines = list(first)
    for definition in writer.definitions(of_notions=False):
        words = re.sub(r"\$(.*?)\$", lambda formula: to_unicode(formula[1]), definition.words)
        meaning = words or f"= {to_unicode(definition.rhs)}"
        lines.append(f"{to_unicode(definition.name if words else definition.lhs)} {meaning}")
    return [f"{'where' if k == 0 else '     '} {line}" for k, line in enumerate(lines)]
