"""A derivation, a = b ≤ c ..., checked one step at a time."""

from dataclasses import dataclass
from textwrap import indent
from typing import Any, NoReturn

from symgibbs.errors import InvalidInput
from symgibbs.language.notation import plain
from symgibbs.language.statements import Identity, Inequality
from symgibbs.verdict import Verdict, verify


@dataclass(eq=False)
class Chain:
    """`conclusion` compares the first member with the last. It is proved if every step is."""

    verdicts: list[Verdict]
    conclusion: Identity | Inequality

    def __bool__(self) -> NoReturn:
        raise TypeError('a step may be undecided, so a chain has no truth value; compare chain.status == "proved"')

    @property
    def first_failure(self) -> int | None:
        """The number, from 1, of the first step that is not proved as stated."""
        return next((k for k, verdict in enumerate(self.verdicts, 1) if verdict.status != "proved"), None)

    @property
    def status(self) -> str:
        """That of the worst step. A refuted step does not refute the conclusion."""
        statuses = {verdict.status for verdict in self.verdicts}
        return next(status for status in ("refuted", "undecided", "conditional", "proved") if status in statuses)

    def __repr__(self) -> str:
        if self.first_failure is None:
            return f"every step is proved: {plain(self.conclusion)}"
        verdict = self.verdicts[self.first_failure - 1]
        later = [f"step {k} is {v.status}" for k, v in enumerate(self.verdicts, 1) if v.status != "proved"][1:]
        heading = (
            f"step {self.first_failure} of {len(self.verdicts)} is the first that fails: {plain(verdict.statement)}"
        )
        return "\n".join([heading, indent(str(verdict), "  "), *later])

    def _repr_markdown_(self) -> str:
        if self.first_failure is None:
            return f"**Every step is proved.**\n\n{self.conclusion._repr_markdown_()}"
        verdict = self.verdicts[self.first_failure - 1]
        return f"**Step {self.first_failure} is the first that fails.**\n\n{verdict._repr_markdown_()}"


def verify_chain(*links: Any, given: Any = (), almost_everywhere: Any = None, **options: Any) -> Chain:
    """Verify each step of `verify_chain(a, "=", b, "<=", c)`. The options are those of `verify`, for each step."""
    members, signs = links[::2], links[1::2]
    if not signs or len(links) % 2 == 0 or not all(isinstance(s, str) and s in ("=", "<=", ">=") for s in signs):
        raise InvalidInput('a chain has "=", "<=" or ">=" between its members, as in verify_chain(a, "=", b, "<=", c)')
    if "<=" in signs and ">=" in signs:
        raise InvalidInput('a chain with both "<=" and ">=" says nothing of its ends; split it where it turns')

    def claim(lhs: Any, sign: str, rhs: Any, name: str = "") -> Any:
        if sign == "=":
            return Identity(lhs, rhs, given, almost_everywhere, name)
        return Inequality(lhs, sign, rhs, given, almost_everywhere, name)

    steps = [claim(members[k], sign, members[k + 1], f"step {k + 1}") for k, sign in enumerate(signs)]
    conclusion = claim(members[0], max(signs, key=len), members[-1])
    return Chain([verify(step, **options) for step in steps], conclusion)
