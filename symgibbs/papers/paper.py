"""A paper as a list of steps, each with what is known at its place."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from symgibbs.papers import names
from symgibbs.papers.chains import Chain, Link, chains
from symgibbs.papers.comments import assumptions, bare_names, definition_of, is_skip, read_comment
from symgibbs.papers.hypotheses import footprint
from symgibbs.papers.prose import Prose
from symgibbs.papers.report import PaperReport, PaperResult
from symgibbs.papers.scope import Assumption, Declaration, Definition, Entry, Scope
from symgibbs.papers.source import Mark, Passage, Source
from symgibbs.papers.steps import SECONDS, Step
from symgibbs.papers.syntax import NOTHING, Tree, parse
from symgibbs.papers.tokens import Token, Unreadable, shortened, spelled

_NOT_THEOREMS = re.compile(
    r"(?i)(rem|rmk|exa|def|note|itemize|enumerate|description|figure|tab|center|tikz|algo|equation|subequations|align|"
    r"flalign|gather|multline|eqnarray|IEEEeqnarray|displaymath|minipage|quote|small|frame|mdframed|tcolorbox).*"
)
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
    """A comment holds to the end of its environment, and a theorem's through its proof. A displayed definition stays."""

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
        place = _place(comment.start)
        if is_skip(comment.tokens):
            self._skips = True
            return
        try:
            if comment.problem:
                raise Unreadable(comment.problem)
            for item in read_comment(comment.tokens, place, self._time):
                self._add(item)
                if problem := getattr(item, "problem", "") or self._assumption_problem(item):
                    self._warn(comment.start, problem)
        except Unreadable as problem:
            self._warn(comment.start, str(problem))
            self._add(Assumption("unread", NOTHING, place))

    def _assumption_problem(self, item: Entry | Assumption) -> str:
        return footprint(item, self.scope).problem if getattr(item, "kind", "") == "relation" else ""  # type: ignore[arg-type]

    def _warn(self, token: Token, problem: str) -> None:
        self.warnings.append(f"{token.file}:{token.line}: this comment is not read: {problem}")

    def _display(self, display: Passage) -> None:
        skips, self._skips = self._skips, False
        try:
            if display.problem:
                raise Unreadable(display.problem)
            found = chains(display.kind, display.tokens)
        except Unreadable as problem:
            self._unread(display, "by the comment before it" if skips else str(problem))
            return
        if not found:
            self._unread(display, "it has no =, \\le or \\ge")
        defining = set() if skips else {id(link) for chain in found for link in self._define(chain)}
        bare = {name for chain in found for link in chain.links for name in bare_names(_tree(link))}
        for chain in found:
            scope, doubts = self._under_conditions(chain)
            for before, link in chain.steps():
                if id(link) not in defining and link.sign:
                    problem = "by the comment before it" if skips else before.problem or link.problem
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
        for position, (before, link) in enumerate(chain.steps()):
            if link.sign is None or link.sign.text not in _DEFINING:
                continue
            forwards = definition_of(_tree(before), link.side) if _tree(before) != NOTHING else None
            backwards = definition_of(_tree(link), before.side) if _tree(link) != NOTHING else None
            is_new = backwards is not None and not self.scope.about(backwards.name)
            is_known = forwards is not None and any(
                entry.name == forwards.name for entry in self.scope.about(forwards.name)
            )
            turned = (
                link.sign.text == "\\eqqcolon"
                or forwards is None
                or (is_new and (position > 0 or is_known) and backwards.arguments == forwards.arguments)
            )  # type: ignore[union-attr]
            definition = backwards if turned else forwards
            if definition is None or (position > 0 and not turned):
                continue
            problem = definition.problem or before.problem or link.problem or _piecewise(chain)
            definition = replace(definition, place=_place(link.sign), time=self._time, problem=problem)
            self._open[-1].definitions.append(definition)
            self.scope = self.scope.adding(definition).with_scalars(_scalars_in(definition))
            if problem:
                link.problem = f"the definition of {shortened(str(definition.name))} is not read: {problem}"
            else:
                defining.append(link)
        return defining

    def _under_conditions(self, chain: Chain) -> tuple[Scope, list[str]]:
        """What follows a formula, as in ", \\quad \\lambda > 0", is assumed if it can be read, and is a doubt if not."""
        scope, doubts = self.scope, []
        for condition in chain.conditions:
            if re.fullmatch(
                r"\\text\{ *(if|for|when|whenever|provided)( all| any| every| that)? *\}|[a-zA-Z]|\\[a-z]+ ?(\\in ?\\mathcal\{\w\})?|[a-z]\\in\\mathcal\{\w\}",
                spelled(condition),
            ) and condition[0].text not in ("\\iff", "\\implies", "\\impliedby", "\\exists"):
                continue
            try:
                items = [replace(item, place=_place(condition[0])) for item in assumptions(condition)]
                if any(footprint(item, scope).problem or "=" in item.tree.marks for item in items):
                    raise Unreadable("")
                for item in items:
                    scope = scope.adding(item)
            except Unreadable:
                doubts.append(f"the display also says {shortened(spelled(condition))}")
        return scope, doubts


def _piecewise(chain: Chain) -> str:
    words = " ".join(map(spelled, chain.conditions))
    return "it holds only under a condition" if re.search(r"\b(if|otherwise|when)\b", words) else ""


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
            for name in bare_names(item.body)
            if names.is_small(name) and names.letter(name) not in names.FUNCTION_LETTERS | names.MEASURE_LETTERS
        }
    is_numeric = item.kind == "integer" or set(item.tree.marks) <= {"<", ">", "\\le", "\\ge", "\\ne", "="}
    return bare_names(item.tree) if is_numeric else set()
