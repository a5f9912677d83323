"""One formula, pasted as LaTeX."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from symgibbs.errors import InvalidInput
from symgibbs.papers.meaning import names
from symgibbs.papers.meaning.expressions import evaluate
from symgibbs.papers.meaning.reading import Law, Reading
from symgibbs.papers.paper import Paper, Walk, paper_of
from symgibbs.papers.report import PaperReport
from symgibbs.papers.steps import SECONDS
from symgibbs.papers.tex.source import Passage, Source
from symgibbs.papers.tex.syntax import parse
from symgibbs.papers.tex.tokens import DIRECTIVE
from symgibbs.papers.tex.typography import printed

_PLACE = Path("<formula>")
_DISPLAYED = re.compile(
    r"\$\$|(?<!\\)\\\[|\\begin\{(equation|align|gather|multline|eqnarray|IEEEeqnarray|flalign|alignat)\*?\}"
)


def _source(formula: str, declare: Iterable[str]) -> Source:
    if not isinstance(formula, str):
        raise InvalidInput(f"a formula is LaTeX in a string, such as r'D(P\\|Q) \\ge 0', but got {formula!r}")
    if control := re.search("[\a\b\f\v]|\t(?=ext|heta|imes|ilde|au)|\r(?=ight|ho)", formula):
        raise InvalidInput(f"the formula has the character {control[0]!r} in place of a command; write it as r'...'")
    lines = [line.strip() for item in declare for line in item.splitlines() if line.strip()]
    comments = [line if DIRECTIVE.match(line) else f"% symgibbs: {line}" for line in lines]
    if not _DISPLAYED.search(formula):
        bare = re.sub(r"^\\\(|\\\)$", "", formula.strip())
        formula = f"\\begin{{align}}{bare}\n\\end{{align}}"
    source = Source(formula, _PLACE)
    source.events[:0] = Source("\n".join(comments), Path("<declarations>")).events
    return source


def read_formula(formula: str, declare: Iterable[str] = ()) -> Paper:
    """A formula as a paper. Each item of `declare` is a `% symgibbs:` comment, such as "probability P, Q"."""
    paper = paper_of(_source(formula, [declare] if isinstance(declare, str) else declare))
    for step in paper.steps:
        step.prose.has_comments = True  # there is no prose that could say more
    return paper


def check_formula(formula: str, declare: Iterable[str] = (), seconds: float = SECONDS) -> PaperReport:
    return read_formula(formula, declare).check(seconds)


def meaning_of(formula: str, declarations: Iterable[str]) -> Any:
    source = _source(formula, declarations)
    walk = Walk(source)
    if problems := source.warnings + walk.warnings:
        raise InvalidInput(problems[0])
    displays = [event for event in source.events if isinstance(event, Passage) and event.kind != "comment"]
    if len(displays) == 1 and not displays[0].problem and [step.sign.text for step in walk.steps] == [""]:
        tree = parse(printed(displays[0].tokens))
        reading = Reading(walk.steps[0].scope, evaluate)
        reading.bare = names.bare_names(tree)
        value = reading.run(lambda context: context.value(tree))
        return value.measure if isinstance(value, Law) else value
    statements = [step.read().statements[0].but(name=step.label or "") for step in walk.steps]
    if not statements:
        raise InvalidInput("the formula only defines a name; add a formula that uses it")
    return statements[0] if len(statements) == 1 else statements
