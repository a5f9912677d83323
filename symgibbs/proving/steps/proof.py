"""A proof as a person reads it: numbered lines, each with its reason, and a few sentences around them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sympy import Basic

from symgibbs.core.certificate import Summand
from symgibbs.core.check import Outcome
from symgibbs.language import services
from symgibbs.language.notation import to_unicode, where_lines
from symgibbs.language.notation.abbreviations import AbbreviatingWriter
from symgibbs.language.notation.formulas import FormulaWriter
from symgibbs.language.statements import Statement

type Words = tuple[str | Basic | int, ...]
"""Prose, with terms to be typeset and the numbers of lines to be cited."""

_PLURALS = {"the definition of ": "the definitions of ", "the density of ": "the densities of "}


def joined(phrases: Iterable[Words]) -> Words:
    """A, B and C."""
    distinct = list(dict.fromkeys(phrases))
    for singular, plural in _PLURALS.items():
        alike = [phrase for phrase in distinct if phrase[0] == singular and len(phrase) == 2]
        if len(alike) > 1:
            distinct[distinct.index(alike[0])] = (plural, *joined(phrase[1:] for phrase in alike))
            distinct = [phrase for phrase in distinct if phrase not in alike]
    words: Words = ()
    for position, phrase in enumerate(distinct):
        words += (() if position == 0 else (" and ",) if position == len(distinct) - 1 else (", ",)) + phrase
    return words


def spelled(words: Words, write: Callable[[Basic], str]) -> str:
    return "".join(w if isinstance(w, str) else f"({w})" if isinstance(w, int) else write(w) for w in words)


@dataclass(frozen=True)
class Step:
    """A statement that the core has checked. It follows from `grounds`."""

    statement: Statement
    grounds: Words
    certificate: tuple[Summand, ...] = ()

    @property
    def regularity(self) -> tuple[Basic, ...]:
        return Outcome(self.statement, self.certificate).regularity

    @property
    def reason(self) -> str:
        return "by " + spelled(self.grounds, lambda term: to_unicode(FormulaWriter().write(term)))


def shifted(words: Words, offset: int) -> Words:
    """The words in a proof where `offset` more lines come first."""
    return tuple(word + offset if isinstance(word, int) else word for word in words)


def renumbered(step: Step, offset: int) -> Step:
    return replace(step, grounds=shifted(step.grounds, offset))


@dataclass(frozen=True)
class Proof(Sequence[Step]):
    lines: tuple[Step, ...]
    opening: Words = ()
    closing: Words = ()
    statement: Statement | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: Any) -> Any:
        return self.lines[index]

    def continues(self, index: int) -> bool:
        """Whether a line starts where the one before it ends."""
        line, previous = self.lines[index], self.lines[index - 1].statement
        concludes = any(isinstance(word, int) for word in line.grounds) and line.statement.relation != "="
        return index > 0 and previous.relation == "=" and line.statement.lhs == previous.rhs and not concludes

    @property
    def regularity(self) -> tuple[Basic, ...]:
        """What the lines assume, taken one by one. It can be more than the statement needs."""
        return tuple(dict.fromkeys(condition for line in self.lines for condition in line.regularity))

    def writer(self) -> AbbreviatingWriter:
        return AbbreviatingWriter(self.statement or self.lines[-1].statement)

    def __str__(self) -> str:
        writer = self.writer()

        def write(term: Basic) -> str:
            return to_unicode(writer.write(term))

        rows = [spelled(self.opening, write)]
        for index, line in enumerate(self.lines):
            left, sign, right = map(to_unicode, writer.claim(line.statement))
            rows.append(f"({index + 1}) {'  ' if self.continues(index) else left} {sign} {right}")
            rows.append(f"        by {spelled(line.grounds, write)}")
        return "\n".join(filter(None, [*rows, spelled(self.closing, write).strip(), *where_lines(writer)]))

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return services.proof_markdown(self)
