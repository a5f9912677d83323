"""Checking one step of a paper, and deciding how far its verdict can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import process_time
from typing import Any

from sympy import Dummy

from symgibbs.errors import InternalError, InvalidInput
from symgibbs.language.references import Counting
from symgibbs.numerics.search import find_counterexample
from symgibbs.papers.meaning import names
from symgibbs.papers.meaning.claims import SIGNS, Claim, read_claim
from symgibbs.papers.meaning.scope import Scope
from symgibbs.papers.prose import Prose
from symgibbs.papers.report import PaperResult
from symgibbs.papers.tex.chains import Chain
from symgibbs.papers.tex.syntax import Tree, parse
from symgibbs.papers.tex.tokens import Token, Unreadable, shortened, spelled

SECONDS = 2.0


@dataclass
class Step:
    """One sign of a chain with its two sides, or a display that could not be cut into such steps."""

    sign: Token
    label: str | None
    left: Sequence[Token]
    right: Sequence[Token]
    problem: str
    scope: Scope
    prose: Prose
    bare: set[Tree] = field(default_factory=set)
    doubts: Sequence[str] = ()
    chain: Chain | None = None

    @property
    def file(self) -> str:
        return self.sign.file

    @property
    def line(self) -> int:
        return self.sign.line

    @property
    def name(self) -> str:
        return self.label or f"{Path(self.file).name}:{self.line}"

    @property
    def source(self) -> str:
        return spelled([*self.left, self.sign.saying(f" {self.sign.text} "), *self.right])

    def read(self) -> Claim:
        sign = self.sign.text
        if self.problem:
            raise Unreadable(self.problem)
        if sign not in (*SIGNS, "\\triangleq"):
            raise Unreadable(f"{sign} is not checked: only =, \\le and \\ge are")
        left, right = parse(self.left), parse(self.right)
        if sign == "\\triangleq" and names.name_and_arguments(left) is None and self._is_first:
            raise Unreadable("the left side of a definition must be a name, NAME(x), or \\frac{dP}{dQ}(y)")
        claim = read_claim(left, sign if sign in SIGNS else "=", right, self.scope, self.bare)
        if sign in ("=", "\\triangleq"):
            for side in (left, right):
                self._refuse_definition(side, claim)
        return claim

    @property
    def _is_first(self) -> bool:
        return self.chain is None or self.chain.links[0].side is self.left

    def _refuse_definition(self, side: Tree, claim: Claim) -> None:
        """An equation that has an unknown number or function alone on one side introduces it."""
        name = (names.name_and_arguments(side) or [side])[0]
        role = claim.met.roles.get(str(name))
        is_unknown = str(name) in claim.met.undeclared if role == "function" else name not in self.scope.scalars
        if (
            role in ("number", "function")
            and is_unknown
            and (role == "function" or name not in claim.sides[0] & claim.sides[1])
        ):
            raise Unreadable(f"it seems to define {shortened(str(side))}; if so, write \\triangleq or := for its sign")

    def check(self, seconds: float = SECONDS) -> PaperResult:
        started = process_time()
        result = PaperResult(self.name, self.label, self.file, self.line, self.source)
        try:
            claim = self.read()
            result = self._judged(result, claim, seconds)
        except InvalidInput as problem:
            result.reason = str(problem)
        except InternalError as fault:
            result = replace(result, status="undecided", reason=str(fault))
        result.seconds = process_time() - started
        return result

    def _judged(self, result: PaperResult, claim: Claim, seconds: float) -> PaperResult:
        roles = set(claim.met.roles.values())
        if not roles & {"measure", "random variable"} and not self.prose.has_comments:
            raise Unreadable("it has no measure, density or entropy, and its letters may be vectors or matrices")
        verdict = _best([statement.but(name=self.label or "") for statement in claim.statements], seconds)
        result = replace(result, status=verdict.status, verdict=verdict, spelling=claim.met.spelling)
        if result.status in ("proved", "conditional") and _needs_atoms(verdict, claim, seconds):
            raise Unreadable("it holds for masses, but not for the densities that an integral in dx is about")
        if verdict.status == "refuted" and (doubts := self._doubts(claim)):
            if not roles & {"measure", "random variable", "function"}:
                raise Unreadable(f"it does not hold for all numbers, so it may be a condition: {doubts[0]}")
            return replace(result, status="undecided", reason="\n".join(doubts))
        return result

    def _doubts(self, claim: Claim) -> list[str]:
        """Why a counterexample to the reading might not be one to what the author means."""
        doubts = [*self.doubts, *claim.met.doubts]
        for unknown, comment in claim.met.undeclared.items():
            doubts.append(f"{unknown} is not declared; define it, or if it is arbitrary write % symgibbs: {comment}")
        if not self.prose.has_comments and self.prose.restricts and not doubts:
            doubts.append("the paper has no % symgibbs: comment, and its prose may assume more")
        for name in sorted((claim.sides[0] | claim.sides[1]) - self.scope.scalars):
            if self._may_be_special(name, claim):
                doubts.append(f"{name} may be a particular number; if it is arbitrary write % symgibbs: scalar {name}")
        return doubts

    def _may_be_special(self, name: Tree, claim: Claim) -> bool:
        """A scalar that no comment mentions is taken as arbitrary only if the formula treats it so."""
        if not set(claim.met.roles.values()) & {"measure", "random variable"}:
            return bool(self.prose.letters) or name not in claim.sides[0] & claim.sides[1]
        sides = [link.side for link in self.chain.links] if self.chain else [self.left, self.right]
        if names.is_capital(name) or str(name) in map(spelled, sides) or names.head(name) == "\\pi":
            return True
        count = sum(any(symbol.text == names.head(name) for symbol in side) for side in sides)
        return count < 2 and name not in claim.sides[0] & claim.sides[1] and names.head(name) in self.prose.letters


def _needs_atoms(verdict: Any, claim: Claim, seconds: float) -> bool:
    """∫ dx is read as a sum. What is proved of it must not depend on each point having the weight 1."""
    if "Lebesgue" not in claim.met.conventions or not verdict.certificate:
        return False
    statement, width = verdict.statement.assuming(*verdict.missing), Dummy("dx", positive=True)
    scaled = statement.subs({counting: width * counting for counting in statement.atoms(Counting)})
    return find_counterexample(scaled, seconds=seconds / 20).counterexample is not None


def _best(statements: list[Any], seconds: float) -> Any:
    """A step is refuted only if it is so for every choice of "almost everywhere"."""
    order = ("proved", "conditional", "undecided", "refuted")
    verdicts = []
    for statement in statements:
        verdicts.append(statement.verify(seconds=seconds / len(statements)))
        if verdicts[-1].status == "proved":
            break
    return min(verdicts, key=lambda verdict: order.index(verdict.status))
