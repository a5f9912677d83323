"""A statement with its hypotheses, for either medium."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sympy import Basic, Tuple

from symgibbs.language import divergences
from symgibbs.language.constructions import ProductMeasure
from symgibbs.language.generators import Conjugate, ConjugateSlope, FGibbs
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Posterior
from symgibbs.language.moments import Covariance, Variance
from symgibbs.language.notation.abbreviations import AbbreviatingWriter, Definition
from symgibbs.language.notation.formulas import condition_integral
from symgibbs.language.random_variables import OverVariables
from symgibbs.language.regularity import Integrable
from symgibbs.language.spaces import Point
from symgibbs.language.statements import Optimum, Statement
from symgibbs.latex.cast import Member, cast
from symgibbs.latex.media import Page, Row

_KNOWN_TO_ALL = (divergences.KL, NamedLaw, ProductMeasure, OverVariables)
_KNOWN_TO_CHECKER = (
    *_KNOWN_TO_ALL, Conjugate, Variance, Covariance, divergences.FDivergence, divergences.Renyi, divergences.ChiSquared,
    divergences.TotalVariation, divergences.SquaredHellinger, divergences.JensenShannon,
)  # fmt: skip
"""Notions that need no definition: for a person, and for `symgibbs check paper.tex`."""


class Theorem:
    """One statement. Its proof or counterexample is written with the same names."""

    def __init__(self, statement: Statement, medium: Page, notation: Mapping[Any, str] | None = None) -> None:
        self.statement, self.medium = statement, medium
        self.writer = AbbreviatingWriter(statement, notation)
        self._defined: list[Definition] = []
        self.writer.claim(statement)  # names are given here, so that every formula uses them

    def math(self, term: Basic) -> str:
        return self.medium.inline(self.writer.write(term))

    def _prose(self, words: str) -> str:
        """Our own words, with formulas between dollar signs."""
        parts = re.split(r"(?<!\\)\$", words)
        return "".join(self.medium.inline(part) if k % 2 else self.medium.text(part) for k, part in enumerate(parts))

    def stated(self, verdict: Any = None) -> str:
        statement, status = self.statement, verdict.status if verdict is not None else ""
        missing, regularity = (verdict.missing, verdict.regularity) if verdict is not None else ((), ())
        members = list(cast(statement, self.writer))
        claim = [self._hypotheses(missing), *self._claim(status not in ("refuted", "undecided"))]
        if statement.has(ConjugateSlope, Conjugate, FGibbs):
            claim.append(self._prose(r"As usual, $(f^{*})'(s)$ is the $t \geq 0$ that maximises $s t - f(t)$."))
        claim += [self._regularity(regularity), self._caveat(verdict)]
        defining, definitions = self.new_definitions()
        comments = [*(comment for member in members for comment in member.comments), *defining]
        comments += self.assuming((*statement.given, *missing))
        if binder := statement.almost_everywhere:
            comments.append(
                f"almost everywhere {self._operand(binder.measure)}{self.writer.arguments(binder.variable)}"
            )
        body = [*self.medium.comments(comments), self._introduced(members), *definitions, *claim]
        title = "; ".join(filter(None, [statement.name, statement.source, "conditional" * bool(missing)]))
        return self.medium.theorem(status, title, list(filter(None, body)))

    def assuming(self, hypotheses: Iterable[Basic]) -> list[str]:
        return [f"assume {self.writer.write(hypothesis)}" for hypothesis in hypotheses]

    def _introduced(self, members: list[Member]) -> str:
        kinds: dict[str, list[str]] = {}
        for member in members:
            kinds.setdefault(member.kind, []).append(self.medium.inline(member.name))
        clauses: list[str] = []
        for kind, names in kinds.items():
            article = "" if len(names) > 1 else "an " if kind[0] in "aeiou" else "a "
            noun = self._prose(article + kind.replace("{s}", "s" * (len(names) > 1), 1))
            clauses.append(f"{listed(names)} {'' if clauses else 'be '}{noun}")
        return f"Let {listed(clauses, ', and ')}." if clauses else ""

    def _is_constraint(self, hypothesis: Basic) -> bool:
        return isinstance(self.statement, Optimum) and self.statement.variable in hypothesis.free_symbols

    def _hypotheses(self, missing: tuple[Basic, ...]) -> str:
        given = listed(self._hypothesis(h) for h in self.statement.given if not self._is_constraint(h))
        needed = listed(map(self._hypothesis, missing))
        sentences = [f"Assume that {given}."] * bool(given)
        return " ".join(sentences + [f"The proof needs more than was stated: assume that {needed}."] * bool(needed))

    def _hypothesis(self, hypothesis: Basic) -> str:
        points = ", ".join(map(self.math, _points(hypothesis)))
        quantifier = "almost all" if hypothesis.has(Posterior) else "all"
        return self.math(hypothesis) + (f" for {quantifier} {points}" if points else "")

    def _claim(self, holds: bool) -> list[str]:
        statement, binder, write = self.statement, self.statement.almost_everywhere, self.writer.write
        points = _points(statement.but(given=[]))
        ranges = listed(self.medium.inline(rf"{write(point)} \in {write(point.space)}") for point in points)
        scope = [f"for all {ranges}"] * bool(ranges)
        if binder:
            scope.append(
                f"for {self.medium.inline(self._operand(binder.measure))}-almost every {self.math(binder.variable)}"
            )
        opening = ("Then" if holds else "The claim is that") + f", {listed(scope)}," * bool(scope)
        if isinstance(statement, Optimum):
            constraints = listed(map(self._hypothesis, filter(self._is_constraint, statement.given)))
            opening += f" exactly one probability measure {self.math(statement.variable)}"
            opening += f" with {constraints}" * bool(constraints) + " is optimal:"
        left, sign, right = self.writer.claim(statement)
        row = Row(left, sign, right + ".", self.medium.label())
        return [opening, self.medium.display([row], is_claim=holds and not isinstance(statement, Optimum))]

    def _operand(self, measure: Basic) -> str:
        with self.writer.keeping_free(measure, afresh=True):
            return self.writer.operand(measure)

    def _regularity(self, conditions: tuple[Basic, ...]) -> str:
        integrals = [self.math(condition_integral(c)) for c in conditions if isinstance(c, Integrable)]
        clauses = [self.math(condition) for condition in conditions if not isinstance(condition, Integrable)]
        if integrals:
            clauses.append(f"{listed(integrals)} converge{'s' * (len(integrals) == 1)} absolutely")
        loose = Tuple(*conditions).free_symbols - self.statement.free
        indices = ", ".join(sorted(self.math(symbol) for symbol in loose if symbol.is_Symbol and symbol.is_integer))
        clauses[-1:] = [clause + f", for each {indices}" * bool(indices) for clause in clauses[-1:]]
        return self.medium.aside(f"Regularity, automatic on finite spaces: {'; '.join(clauses)}.") if clauses else ""

    def _caveat(self, verdict: Any) -> str:
        if verdict is None or verdict.status != "undecided":
            return "The claim is false." if verdict is not None and verdict.status == "refuted" else ""
        reason = f" ({self.medium.text(verdict.reason)})" if verdict.reason else ""
        checks = f" It held on {verdict.checks} numerical instances, which proves nothing." if verdict.checks else ""
        return f"The claim is neither proved nor refuted{reason}.{checks}"

    def new_definitions(self) -> tuple[list[str], list[str]]:
        """Comments for whatever has been written since the last call; and for a person, one example of each notion."""
        known = {definition.name for definition in self._defined}
        comments, shown = [], []
        for definition in (d for d in self.writer.definitions() if d.name not in known):
            term, is_abbreviation = definition.term, definition.is_abbreviation
            is_first = all(type(other.term) is not type(term) for other in self._defined)
            if is_abbreviation or (is_first and not isinstance(term, _KNOWN_TO_ALL)):
                shown.append(definition)
            if is_abbreviation or not isinstance(term, _KNOWN_TO_CHECKER):
                comments.append(definition.declaration)
            self._defined.append(definition)
        return comments, self._displayed(shown)

    def _displayed(self, definitions: list[Definition]) -> list[str]:
        formulas = [definition for definition in definitions if definition.lhs]
        clauses = listed(
            (f"{self.medium.inline(d.name)} {self._prose(d.words)}" for d in definitions if d.words), ", and "
        )
        if not formulas:
            return [f"Here {clauses}."] * bool(clauses)
        rows = [Row(d.lhs, r"\triangleq", d.rhs + ("," if clauses or d is not formulas[-1] else ".")) for d in formulas]
        return ["Write", self.medium.display(rows, is_claim=False), *[f"where {clauses}."] * bool(clauses)]


def _points(term: Basic) -> list[Point]:
    return sorted((symbol for symbol in Tuple(term).free_symbols if isinstance(symbol, Point)), key=str)


def listed(items: Iterable[str], last: str = " and ") -> str:
    *first, final = [*items] or [""]
    return f"{', '.join(first)}{last}{final}" if first else final
