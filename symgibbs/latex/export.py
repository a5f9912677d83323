"""Verdicts as LaTeX, for a paper, and as Markdown, for a notebook."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any
from zlib import crc32

from sympy import Tuple, preorder_traversal

from symgibbs.errors import InvalidInput
from symgibbs.language.derived import DerivedMeasure, Functional
from symgibbs.language.measures import Measure, ProbabilityMeasure
from symgibbs.language.notation.abbreviations import AbbreviatingWriter
from symgibbs.language.notation.names import escaped
from symgibbs.language.statements import Statement
from symgibbs.latex.counterexamples import instance_lines
from symgibbs.latex.media import TITLES, Notebook, Page, Row
from symgibbs.latex.proofs import proof_text
from symgibbs.latex.theorem import Theorem, listed
from symgibbs.proving.steps.proof import Proof

PACKAGES = "amsmath,amssymb,amsthm,graphicx"
FRAGMENT_WIDTH, DOCUMENT_WIDTH, NARROWEST = 34.5, 45.5, 18
"""In ems: a line of LaTeX's article class, and of our own page."""


def document(
    items: Iterable[Any],
    *,
    fragment: bool = False,
    title: str = "",
    proofs: bool = True,
    notation: Mapping[Any, str] | None = None,
    preamble: str = "",
    width: float | None = None,
) -> str:
    r"""A whole document, or a fragment to `\input`. An item is a verdict, a statement, or the heading of a section.

    `notation` and `preamble` are LaTeX and are copied as they are. Titles, names and sources are text.
    """
    width = (FRAGMENT_WIDTH if fragment else DOCUMENT_WIDTH) if width is None else width
    if not width >= NARROWEST:
        raise InvalidInput(f"width={width!r} is too narrow; give the width of a line in ems, {NARROWEST} or more")
    items = list(items)
    _check_notation(notation or {}, items)
    labels: set[str] = set()
    blocks = [_block(item, labels, proofs, notation, width) for item in items]
    environments = [
        rf"\ifcsname {name}\endcsname\else\newtheorem{{{name}}}{{{heading}}}\fi"
        for name, heading in TITLES.items()
        if any(rf"\begin{{{name}}}" in block for block in blocks)
    ]
    if fragment:
        head = [f"% Written by symgibbs. It needs \\usepackage{{{PACKAGES}}}.", preamble, *environments]
        return "\n\n".join(["\n".join(filter(None, head)), *blocks]) + "\n"
    head = [r"\documentclass[a4paper]{article}", r"\usepackage[margin=2.5cm]{geometry}", rf"\usepackage{{{PACKAGES}}}"]
    head += [preamble, *environments, r"\emergencystretch=\linewidth", r"\begin{document}"]
    head += [rf"\title{{{escaped(title)}}}\author{{}}\date{{}}\maketitle"] if title else [r"\null"] * (not blocks)
    return "\n\n".join(["\n".join(filter(None, head)), *blocks, r"\end{document}"]) + "\n"


def statement_latex(statement: Any, *, fragment: bool = True, **options: Any) -> str:
    """A statement or its verdict, with the proof or the counterexample. The options are those of `document`."""
    return document([statement], fragment=fragment, **options)


verdict_latex = statement_latex


def _check_notation(notation: Mapping[Any, str], items: list[Any]) -> None:
    """A name that occurs nowhere is a slip, and would otherwise change nothing in silence."""
    statements = (getattr(item, "statement", item) for item in items) if notation else ()
    parts = [
        part for statement in statements if isinstance(statement, Statement) for part in preorder_traversal(statement)
    ]
    names = {getattr(part, "name", "") for part in parts} | {type(part).__name__ for part in parts}
    names |= {notion.__name__ for notion in (*Functional.__subclasses__(), *DerivedMeasure.__subclasses__())}
    for key, latex in notation.items():
        if not isinstance(latex, str) or not latex.strip():
            raise InvalidInput(f"the notation for {key} must be LaTeX as text, such as r'\\pi', but is {latex!r}")
        if isinstance(key, str) and key not in names:
            near = get_close_matches(key, sorted(names), 1)
            remedy = (
                f"did you mean {near[0]!r}?" if near else "use the name that a measure, function or symbol was given"
            )
            raise InvalidInput(f"the notation names {key!r}, which no statement has; {remedy}")


def _block(item: Any, labels: set[str], proofs: bool, notation: Mapping[Any, str] | None, width: float) -> str:
    if isinstance(item, str):
        return rf"\section{{{escaped(item)}}}"
    verdict = item.verify() if hasattr(item, "verify") else item
    if not hasattr(verdict, "statement"):
        raise InvalidInput(f"{item} cannot be exported; give statements, their verdicts, or headings as text")
    if not isinstance(verdict.statement, Statement):
        return verdict.latex()
    blocks = [_written(verdict, Page(_label(verdict.statement, labels), width), proofs, notation)]
    blocks += [_block(repair, labels, proofs, notation, width) for repair in _first_repair(verdict)]
    return "\n\n".join(blocks)


def _written(verdict: Any, medium: Page, proofs: bool = True, notation: Mapping[Any, str] | None = None) -> str:
    theorem = Theorem(verdict.statement, medium, notation)
    parts = [theorem.stated(verdict)]
    if verdict.status == "refuted":
        lines = instance_lines(verdict.counterexample, theorem.writer, medium)
        lines += [f"To repair the claim, {change}." for change in _change(verdict, theorem)]
        parts.append(medium.evidence("Counterexample", lines))
    elif proofs and verdict.steps:
        parts.append(proof_text(theorem, verdict.steps, verdict.regularity, verdict.closed_form))
    return "\n\n".join(parts)


def _change(verdict: Any, theorem: Theorem) -> list[str]:
    """What the first repair changes. A measure that it makes a probability measure keeps its name."""
    for measure in verdict.statement.atoms(Measure):
        theorem.writer.names.setdefault(ProbabilityMeasure(*measure.args), theorem.writer.name(measure))
    changes = (repair.change for repair in verdict.repairs[:1] if repair.change is not None)
    return [change.text(theorem.math, theorem.medium.text) for change in changes]


def _first_repair(verdict: Any) -> list[Statement]:
    name = f"{verdict.statement.name or 'the claim above'}, repaired"
    repairs = verdict.repairs[:1] if verdict.status == "refuted" else []
    return [repair.but(name=name, source="", expect="proved") for repair in repairs]


def _label(statement: Statement, taken: set[str]) -> str:
    """The name, in characters that a label may hold. A statement with no such name is known by a checksum."""
    stem = re.sub(r"[^A-Za-z0-9_.]+", "-", statement.name).strip("-") or f"{crc32(str(statement).encode()):08x}"
    label, number = stem, 1
    while label in taken:
        label = f"{stem}-{(number := number + 1)}"
    taken.add(label)
    return label


def statement_markdown(statement: Statement) -> str:
    """The statement alone. Showing it proves nothing, so it is not called a theorem."""
    return Theorem(statement, Notebook()).stated()


def verdict_markdown(verdict: Any) -> str:
    """A refuted statement is followed by the formula of its first repair alone."""
    medium = Notebook()
    text = _written(verdict, medium)
    for repair in verdict.repairs[:1] if verdict.status == "refuted" else ():
        if not repair.free <= verdict.statement.free:  # the formula would not show that a measure now has mass 1
            break
        theorem = Theorem(repair, medium)
        claim = medium.display([Row(*theorem.writer.claim(repair))])
        given = listed(map(theorem.math, repair.given))
        text += "\n\n**Did you mean** this, which is proved" + f" given {given}" * bool(given) + f"?\n{claim}"
    return text


def proof_markdown(proof: Proof) -> str:
    return proof_text(Theorem(proof.statement or proof[-1].statement, Notebook()), proof)


def counterexample_markdown(counterexample: Any) -> str:
    return "\n".join(instance_lines(counterexample, AbbreviatingWriter(Tuple()), Notebook()))
