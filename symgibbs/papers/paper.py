"""A paper as a list of steps, each with what is known at its place."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path

from symgibbs.papers.meaning import names
from symgibbs.papers.meaning.comments import assumptions, definition_of, is_skip, read_comment
from symgibbs.papers.meaning.hypotheses import footprint
from symgibbs.papers.meaning.scope import Assumption, Declaration, Definition, Entry, Scope
from symgibbs.papers.prose import Prose
from symgibbs.papers.report import PaperReport, PaperResult
from symgibbs.papers.steps import SECONDS, Step
from symgibbs.papers.tex.chains import Chain, Link, chains
from symgibbs.papers.tex.source import Mark, Passage, Source
from symgibbs.papers.tex.syntax import NOTHING, Tree, parse
from symgibbs.papers.tex.tokens import Token, Unreadable, shortened, spelled

_NOT_THEOREMS = re.compile(
    r"(?i)(rem|rmk|exa|def|note|itemize|enumerate|description|figure|tab|center|tikz|algo|equation|subequations|align|"
    r"flalign|gather|multline|eqnarray|IEEEeqnarray|displaymath|minipage|quote|small|frame|mdframed|tcolorbox).*"
)
_SKIPPED = "by the comment before it"
_DEFINING = ("\\triangleq", "\\eqqcolon", "\\equiv")


@dataclass
class Paper:
    path: Path
    steps: list[Step]
    inputs: list[Path]
    warnings: list[str]

    def report(self, results: Iterable[PaperResult]) -> PaperReport:
        return PaperReport(self.path, list(results), self.inputs, self.warnings)

    def check(self, seconds: float = SECONDS) -> PaperReport:
        return self.report(step.check(seconds) for step in self.steps)


def read_paper(path: str | Path) -> Paper:
    """The steps of a paper, not yet checked."""
    return paper_of(Source.of(Path(path)))


def check_paper(path: str | Path, seconds: float = SECONDS) -> PaperReport:
    """Check each step of each display, within about `seconds` of processor time for one step."""
    return read_paper(path).check(seconds)


def paper_of(source: Source) -> Paper:
    walk = Walk(source)
    return Paper(source.inputs[0], walk.steps, source.inputs, list(dict.fromkeys(source.warnings + walk.warnings)))


@dataclass
class _Environment:
    outer: Scope
    comments: list[Entry | Assumption] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


class Walk:
    """A comment holds to the end of its environment, and a theorem's through its proof. Displayed definitions stay."""

    def __init__(self, source: Source) -> None:
        self.steps: list[Step] = []
        self.warnings: list[str] = []
        self.scope = Scope()
        has_comments = any(isinstance(event, Passage) and event.kind == "comment" for event in source.events)
        self._prose = Prose.of(source.inline, source.words, has_comments=has_comments)
        self._open = [_Environment(self.scope)]
        self._theorems: dict[str, list[Entry | Assumption]] = {}
        self._awaiting_proof: list[Entry | Assumption] = []
        self._time, self._skips = 0, False
        for event in source.events:
            if isinstance(event, Mark):
                self._mark(event)
            else:
                self._time += 1
                (self._comment if event.kind == "comment" else self._display)(event)

    def _mark(self, mark: Mark) -> None:
        is_proof = "proof" in mark.name.lower() or mark.name in ("pf", "prf")
        if mark.kind == "begin":
            self._open.append(_Environment(self.scope))
            for item in self._awaiting_proof if is_proof else ():
                self._add(item)
        elif mark.kind == "end":
            closed = self._open.pop()
            if closed.comments:
                self.scope = closed.outer
                for definition in closed.definitions:
                    self.scope = self.scope.adding(definition)
            self._open[-1].definitions += closed.definitions
            if is_proof or not _NOT_THEOREMS.fullmatch(mark.name):
                self._awaiting_proof = [] if is_proof else closed.comments
                self._theorems.update(dict.fromkeys(closed.labels, closed.comments))
        elif mark.kind == "label":
            self._open[-1].labels.append(mark.name)
        else:
            self._awaiting_proof = self._theorems.get(mark.name, []) if mark.kind == "reference" else []

    def _add(self, item: Entry | Assumption) -> None:
        self._open[-1].comments.append(item)
        self.scope = self.scope.adding(item).with_scalars(_scalars_in(item))

    def _comment(self, comment: Passage) -> None:
        self._skips = self._skips or is_skip(comment.tokens)
        place, problems = _place(comment.start), [comment.problem]
        try:
            is_read = not comment.problem and not is_skip(comment.tokens)
            for item in read_comment(comment.tokens, place, self._time) if is_read else ():
                self._add(item)
                if isinstance(item, Definition):
                    problems.append(item.problem)
                elif isinstance(item, Assumption) and item.kind == "relation":
                    problems.append(footprint(item, self.scope).problem)
        except Unreadable as error:
            problems[0] = str(error)
        if problems[0]:
            self._add(Assumption("unread", NOTHING, place))
        start = f"{comment.start.file}:{comment.start.line}"
        self.warnings += [f"{start}: this comment is not read: {problem}" for problem in problems if problem]

    def _display(self, display: Passage) -> None:
        skips, self._skips = self._skips, False
        try:
            if display.problem:
                raise Unreadable(display.problem)
            found = chains(display.kind, display.tokens)
        except Unreadable as error:
            self._unread(display, _SKIPPED if skips else str(error))
            return
        if not found:
            self._unread(display, _SKIPPED if skips else "it has no =, \\le or \\ge")
        defining = set() if skips else {id(link) for chain in found for link in self._define(chain)}
        bare = {name for chain in found for link in chain.links for name in names.bare_names(_tree(link))}
        for chain in found:
            scope, doubts = self._under_conditions(chain)
            for before, link in chain.steps():
                if id(link) not in defining and link.sign:
                    problem = _SKIPPED if skips else before.problem or link.problem
                    self.steps.append(
                        Step(
                            link.sign,
                            link.label,
                            before.side,
                            link.side,
                            problem,
                            scope,
                            self._prose,
                            bare,
                            doubts,
                            chain,
                        )
                    )

    def _unread(self, display: Passage, problem: str) -> None:
        """A display that cannot be cut into steps is reported under each of its labels."""
        labels = re.findall(r"\\label\s*\{([^{}]{1,200})\}", spelled(display.tokens))
        lines = [token for token in display.tokens if token.text == "\\label"]
        for label, token in zip(labels, lines, strict=False) if labels else [(None, display.start)]:
            self.steps.append(Step(token.saying(""), label, [], [], problem, self.scope, self._prose))

    def _define(self, chain: Chain) -> list[Link]:
        """Take in the chain's definitions, and give the links that are nothing more."""
        defining = []
        for before, link in chain.steps():
            if link.sign and (definition := self._definition(before, link)):
                problem = definition.problem or before.problem or link.problem or _piecewise(chain)
                definition = replace(definition, place=_place(link.sign), time=self._time, problem=problem)
                self._open[-1].definitions.append(definition)
                self.scope = self.scope.adding(definition).with_scalars(_scalars_in(definition))
                link.problem = problem and f"the definition of {shortened(str(definition.name))} is not read: {problem}"
                defining += [] if problem else [link]
        return defining

    def _definition(self, before: Link, link: Link) -> Definition | None:
        """The name stands at the start of a chain, or is new and follows the sign."""
        if link.sign is None or link.sign.text not in _DEFINING:
            return None
        is_first = before.sign is None and link.sign.text != "\\eqqcolon"
        forwards = definition_of(_tree(before), link.side) if is_first else None
        backwards = None if forwards else definition_of(_tree(link), before.side)
        is_restated = backwards and link.sign.text != "\\eqqcolon" and self.scope.latest(backwards.name)
        return forwards or (None if is_restated else backwards)

    def _under_conditions(self, chain: Chain) -> tuple[Scope, list[str]]:
        """What follows a formula, as in ", \\quad t > 0", is assumed if it can be read, and is a doubt if not."""
        scope, doubts = self.scope, []
        for condition in chain.conditions:
            items: list[Assumption] = []
            with suppress(Unreadable):
                items = [replace(item, place=_place(condition[0])) for item in assumptions(condition)]
            if not items or any(footprint(item, scope).problem or "=" in item.tree.marks for item in items):
                doubts.append(f"the display also says {shortened(spelled(condition))}")
            else:
                scope = reduce(Scope.adding, items, scope)
        return scope, doubts


def _piecewise(chain: Chain) -> str:
    is_restricted = any(
        symbol.text in ("<", ">", "\\ne", "=") for condition in chain.conditions for symbol in condition
    )
    has_cases = any("otherwise" in symbol.text for condition in chain.conditions for symbol in condition)
    return "it holds only under a condition" if is_restricted or has_cases else ""


def _tree(link: Link) -> Tree:
    try:
        return parse(link.side)
    except Unreadable:
        return NOTHING


def _place(token: Token) -> str:
    return f"{Path(token.file).name}:{token.line}"


def _scalars_in(item: Entry | Assumption) -> set[Tree]:
    if isinstance(item, Declaration):
        return {item.name} if item.kind == "scalar" else set()
    if isinstance(item, Definition):
        return {
            name
            for name in names.bare_names(item.body)
            if names.is_small(name) and names.letter(name) not in names.FUNCTION_LETTERS | names.MEASURE_LETTERS
        }
    is_numeric = item.kind == "integer" or bool(set(item.tree.marks) & {"<", ">", "\\le", "\\ge", "\\ne"})
    return names.bare_names(item.tree) if is_numeric else set()
