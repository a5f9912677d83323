"""What an edit is: its cost, the statement that it makes, and the words that tell a reader what changed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Add, Basic, Expr, preorder_traversal

from symgibbs.language.notation import plain, where_lines
from symgibbs.language.notation.abbreviations import AbbreviatingWriter
from symgibbs.language.notation.unicode import to_unicode
from symgibbs.repairs.sites import Site, replaced

LONGEST_LINE = 140

_WORDS = {
    "sign": "change a sign: {new} in place of {old}",
    "factor": "change a factor: {new} in place of {old}",
    "swap": "swap the arguments: {new} in place of {old}",
    "measure": "change a measure: {new} in place of {old}",
    "parameter": "change a parameter: {new} in place of {old}",
    "term": "write {new} in place of {old}",
    "missing term": "add the term {new} to {old}",
    "spurious term": "drop the term {old}",
    "direction": "reverse the inequality",
    "sense": "exchange minimum and maximum",
    "hypothesis": "assume {new}",
    "probability": "assume that {new} is a probability measure",
    "probabilities": "assume that {new} are probability measures",
    "special case": "take {old} = {new}",
}


@dataclass(frozen=True)
class Change:
    """How a repair differs from the refuted statement. `needs` are the hypotheses that come with the change."""

    kind: str
    old: Any = None
    new: Any = None
    needs: tuple[Basic, ...] = ()
    is_repeated: bool = False
    side: str = ""  # "left" or "right", if a term is added to a whole side

    @property
    def edits_a_side(self) -> bool:
        return self.kind not in ("hypothesis", "probability", "probabilities", "special case", "direction", "sense")

    @property
    def may_shrink(self) -> bool:
        """Whether it is meant to leave fewer terms."""
        return self.kind in ("spurious term", "term")

    def echoes(self, other: Change) -> bool:
        """Whether it would only say the same again: another sign turned, or a bound made weaker still."""
        if self.kind == "probabilities":
            return other.kind == "probability"
        return self.kind == other.kind and self.kind in ("sign", "factor", "term", "missing term")

    def text(self, write: Callable[[Basic], str] = plain, words: Callable[[str], str] = str) -> str:
        """In a sentence whose terms are written by `write`, and whose other words pass through `words`."""
        template = _WORDS[self.kind].replace("{old}", f"the {self.side} side" if self.side else "{old}")
        pieces = re.split(r"\{(\w+)\}", template + " throughout" * self.is_repeated)
        sentence = [write(getattr(self, piece)) if k % 2 else words(piece) for k, piece in enumerate(pieces) if piece]
        joints = [" and " if self.kind == "hypothesis" else ", and assume ", *[" and "] * len(self.needs)]
        return "".join([*sentence, *(words(j) + write(need) for j, need in zip(joints, self.needs, strict=False))])

    __str__ = text

    def lines(self, statement: Any) -> list[str]:
        """For a terminal. If the sentence is long, its measures get short names, which further lines define."""
        if len(sentence := self.text()) <= LONGEST_LINE:
            return [sentence]
        writer = AbbreviatingWriter(statement)
        return [self.text(lambda term: to_unicode(writer.write(term))), *where_lines(writer)]


def sign_cost(term: Expr) -> float:
    """Of two ways to mend a sign, the one that leaves fewer minus signs is likelier."""
    return 1 + all(part.as_coeff_Mul()[0] > 0 for part in Add.make_args(term)) / 16


@dataclass(frozen=True)
class Edit:
    """`new` at each of the sites, which hold the same term. The likelier the slip, the lower the cost."""

    cost: float
    kind: str
    sites: Sequence[Site]
    new: Basic
    shown: tuple[Any, Any] | None = None  # the old and the new term, if they are only a part of the site's

    def applied_to(self, site: Site) -> Any:
        """The term at a site above the first, once edited."""
        depth = len(site.path)
        return replaced(site.node, [s.path[depth:] for s in self.sites if s.path[:depth] == site.path], self.new)

    @property
    def growth(self) -> int:
        """−1 if the edit makes the term shorter, as a correction mostly does, and 1 if it makes it longer."""
        new, old = (sum(1 for _ in preorder_traversal(term)) for term in (self.new, self.sites[0].node))
        return (new > old) - (new < old)

    @property
    def change(self) -> Change:
        first, is_repeated = self.sites[0], len(self.sites) > 1
        if self.kind == "missing term" and self.shown and len(first.path) == 1:
            return Change(self.kind, *self.shown, side=("left", "right")[first.position])
        if self.shown or self.kind == "spurious term" or (is_repeated and first.is_compound):
            return Change(self.kind, *(self.shown or (first.node, self.new)), is_repeated=is_repeated)
        return Change(self.kind, first.shown.node, self.applied_to(first.shown), is_repeated=is_repeated)
