"""What the prose may have said. It is never read as mathematics: it only makes a refutation less certain."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from symgibbs.papers.tex.syntax import RELATIONS
from symgibbs.papers.tex.tokens import Token, Unreadable
from symgibbs.papers.tex.typography import is_name, printed

_RESTRICTING = re.compile(
    "markov.*|independen.*|iid|deterministic.*|function|memoryless|uniform.*|bernoulli|binary|gaussian|channel|code|"
    "encoder|sufficient|stationary|assum.*|suppos.*|if|iff|when|whenever|example|exercise|equality|satisf.*|bits?"
)


@dataclass
class Prose:
    letters: set[str] = field(default_factory=set)
    """The letters that stand in inline formulas."""
    restricts: bool = False
    """Whether any inline formula has a relation, or any word suggests a hypothesis."""
    has_comments: bool = True

    @classmethod
    def of(cls, inline: Iterable[list[Token]], words: set[str], *, has_comments: bool) -> Prose:
        letters: set[str] = set()
        for texts in {tuple(token.text for token in formula) for formula in inline}:
            with suppress(Unreadable):
                letters.update(symbol.text for symbol in printed([Token(text) for text in texts]))
        restricts = bool(letters & (RELATIONS | {"-"})) or any(map(_RESTRICTING.fullmatch, words))
        return cls(set(filter(is_name, letters)), restricts, has_comments)
