"""What an edit is: its cost, the statement that it makes, and the words that tell a reader what changed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Add, Basic, Expr

from symgibbs.language.notation import plain
from symgibbs.repairs.sites import Site, replaced

_WORDS = {
    "sign": "change a sign: {new} in place of {old}",
    "factor": "change a factor: {new} in place of {old}",
    "swap": "swap the arguments: {new} in place of {old}",
    "measure": "change a measure: {new} in place of {old}",
    "parameter": "change a parameter: {new} in place of {old}",
    "term": "write {new} in place of {old}",
    "missing term": "add the term {new}",
    "spurious term": "drop the term {old}",
    "direction": "reverse the inequality",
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

    @property
    def edits_a_side(self) -> bool:
        return self.kind not in ("hypothesis", "probability", "probabilities", "special case", "direction")

    @property
    def may_shrink(self) -> bool:
        """Whether it is meant to leave fewer terms."""
        return self.kind in ("spurious term", "term")

    def text(self, write: Callable[[Basic], str] = plain, words: Callable[[str], str] = str) -> str:
        """In a sentence whose terms are written by `write`, and whose other words pass through `words`."""
        pieces = re.split(r"\{(\w+)\}", _WORDS[self.kind] + " throughout" * self.is_repeated)
        sentence = [write(getattr(self, piece)) if k % 2 else words(piece) for k, piece in enumerate(pieces) if piece]
        joints = [" and " if self.kind == "hypothesis" else ", and assume ", *[" and "] * len(self.needs)]
        return "".join([*sentence, *(words(j) + write(need) for j, need in zip(joints, self.needs, strict=False))])

    __str__ = text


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
    def change(self) -> Change:
        first, is_repeated = self.sites[0], len(self.sites) > 1
        if self.shown or self.kind == "spurious term" or (is_repeated and first.is_compound):
            return Change(self.kind, *(self.shown or (first.node, self.new)), is_repeated=is_repeated)
        return Change(self.kind, first.shown.node, self.applied_to(first.shown), is_repeated=is_repeated)
