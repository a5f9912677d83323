"""A statement with its hypotheses, and its proof or its counterexample, for either medium."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from mpmath import isinf, nstr
from sympy import Basic, Tuple
from sympy.core.function import AppliedUndef

from symgibbs.language import divergences
from symgibbs.language.binding import canonical
from symgibbs.language.concrete import Channel, Finite
from symgibbs.language.constructions import ProductMeasure
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Posterior
from symgibbs.language.moments import Covariance, Variance
from symgibbs.language.notation import formula
from symgibbs.language.notation.abbreviations import AbbreviatingWriter, Definition
from symgibbs.language.notation.formulas import condition_integral
from symgibbs.language.printable import term
from symgibbs.language.random_variables import OverVariables
from symgibbs.language.regularity import Integrable
from symgibbs.language.spaces import Point
from symgibbs.language.statements import Optimum, Statement
from symgibbs.language.terms import AbsolutelyContinuous
from symgibbs.latex.cast import cast
from symgibbs.latex.media import Page, Row
from symgibbs.proving.steps.proof import Proof, Words

_UNDERSTOOD = (divergences.KL, NamedLaw, ProductMeasure, OverVariables)
"""Notions that every reader knows."""
_BUILT_INTO_READER = (
    *_UNDERSTOOD, Variance, Covariance, divergences.FDivergence, divergences.Renyi, divergences.ChiSquared,
    divergences.TotalVariation, divergences.SquaredHellinger, divergences.JensenShannon,
)  # fmt: skip


class Theorem:
    def __init__(self, statement: Statement, medium: Page, notation: Mapping[Any, str] | None = None) -> None:
        self.statement, self.medium = statement, medium
        self.writer = AbbreviatingWriter(statement, notation)
        self._defined: list[Definition] = []
        self.writer.claim(statement)  # names are given here, so that every formula uses them

    def _math(self, term: Basic) -> str:
        return self.medium.inline(self.writer.write(term))

    def _prose(self, words: str) -> str:
        """Our own words, with formulas between dollar signs."""
        parts = re.split(r"(?<!\\)\$", words)
        return "".join(self.medium.inline(part) if k % 2 else self.medium.text(part) for k, part in enumerate(parts))

    def _spelled(self, words: Words) -> str:
        medium = self.medium
        return "".join(
            medium.text(w) if isinstance(w, str) else medium.cite(w) if isinstance(w, int) else self._math(w)
            for w in words
        )

    # The statement

    def stated(self, verdict: Any = None) -> str:
        statement, status = self.statement, verdict.status if verdict is not None else ""
        missing, regularity = (verdict.missing, verdict.regularity) if verdict is not None else ((), ())
        members = list(cast(statement, self.writer))
        holds = status not in ("refuted", "undecided")
        claim = [self._hypotheses(missing), *self._claim(holds), self._regularity(regularity), self._caveat(verdict)]
        definitions = self._new_definitions()
        comments = [comment for member in members for comment in member.comments]
        comments += [*self._defining_comments(definitions), *self._assuming((*statement.given, *missing))]
        body = [*self.medium.comments(comments), self._introduced(members), *self._defining(definitions), *claim]
        title = "; ".join(filter(None, [statement.name, statement.source, "conditional" * bool(missing)]))
        return self.medium.theorem(status, title, list(filter(None, body)))

    def _introduced(self, members: list[Any]) -> str:
        kinds: dict[str, list[str]] = {}
        for member in members:
            kinds.setdefault(member.kind, []).append(self.medium.inline(member.name))
        clauses = []
        for kind, names in kinds.items():
            article = "" if len(names) > 1 else "an " if kind[0] in "aeiou" else "a "
            noun = self._prose(article + kind.replace("{s}", "s" * (len(names) > 1), 1))
            clauses.append(f"{listed(names)} {'' if clauses else 'be '}{noun}")
        return f"Let {listed(clauses, ', and ')}." if clauses else ""

    def _hypotheses(self, missing: tuple[Basic, ...]) -> str:
        statement = self.statement
        fixed = [
            h for h in statement.given if not (isinstance(statement, Optimum) and statement.variable in h.free_symbols)
        ]
        sentences = [f"Assume that {listed(map(self._hypothesis, fixed))}."] if fixed else []
        if missing:
            sentences.append(
                f"The proof needs more than was stated: assume also that {listed(map(self._hypothesis, missing))}."
            )
        return "\n".join(sentences)

    def _hypothesis(self, hypothesis: Basic) -> str:
        points = self._points(hypothesis)
        quantifier = "almost all" if hypothesis.has(Posterior) else "all"
        return self._math(hypothesis) + (f" for {quantifier} {', '.join(map(self._math, points))}" if points else "")

    def _points(self, *terms: Basic) -> list[Point]:
        return sorted((s for s in Tuple(*terms).free_symbols if isinstance(s, Point)), key=str)

    def _claim(self, holds: bool) -> list[str]:
        statement, binder = self.statement, self.statement.almost_everywhere
        points = self._points(statement.but(given=[]))
        ranges = [self.medium.inline(rf"{self.writer.write(p)} \in {self.writer.write(p.space)}") for p in points]
        scope = [f"for all {listed(ranges)}"] if points else []
        scope += [f"for {self._operand(binder.measure)}-almost every {self._math(binder.variable)}"] if binder else []
        if isinstance(statement, Optimum):
            constraints = [self._hypothesis(h) for h in statement.given if statement.variable in h.free_symbols]
            among = f"among the probability measures {self._math(statement.variable)}"
            scope.append(
                among + (f" with {listed(constraints)}" if constraints else "") + ", the optimiser is unique and"
            )
        opening = "Then" if holds else "The claim is that"
        opening += f", {listed(scope)}" + "," * (not isinstance(statement, Optimum)) if scope else ""
        left, sign, right = self.writer.claim(statement)
        row = Row(left, sign, right + ".", self.medium.label())
        return [
            opening,
            *self._almost_everywhere(statement),
            self.medium.display([row], holds and not isinstance(statement, Optimum)),
        ]

    def _operand(self, measure: Basic) -> str:
        with self.writer.keeping_free(measure, afresh=True):
            return self.medium.inline(self.writer.operand(measure))

    def _regularity(self, conditions: tuple[Basic, ...]) -> str:
        integrals = [self._math(condition_integral(c)) for c in conditions if isinstance(c, Integrable)]
        clauses = [self._math(condition) for condition in conditions if not isinstance(condition, Integrable)]
        if integrals:
            clauses.append(f"{listed(integrals)} converge{'s' * (len(integrals) == 1)} absolutely")
        return self.medium.aside(f"Regularity, automatic on finite spaces: {'; '.join(clauses)}.") if clauses else ""

    def _caveat(self, verdict: Any) -> str:
        if verdict is None or verdict.status != "undecided":
            return "The claim is false." if verdict is not None and verdict.status == "refuted" else ""
        reason = f" ({self.medium.text(verdict.reason)})" if verdict.reason else ""
        checks = f" It held on {verdict.checks} numerical instances, which proves nothing." if verdict.checks else ""
        return f"The claim is neither proved nor refuted{reason}.{checks}"

    # Definitions

    def _new_definitions(self) -> list[Definition]:
        known = {definition.name for definition in self._defined}
        return [definition for definition in self.writer.definitions() if definition.name not in known]

    def _defining(self, definitions: list[Definition]) -> list[str]:
        """Each abbreviation, and one example of each notion that a reader may not know."""
        shown = []
        for definition in definitions:
            is_new = all(type(other.term) is not type(definition.term) for other in self._defined)
            if definition.is_abbreviation or (is_new and not isinstance(definition.term, _UNDERSTOOD)):
                shown.append(definition)
            self._defined.append(definition)
        formulas = [definition for definition in shown if definition.lhs]
        clauses = [f"{self.medium.inline(d.name)} {self._prose(d.words)}" for d in shown if d.words]
        if not formulas:
            return [f"Here {listed(clauses, ', and ')}."] if clauses else []
        ends = [","] * (len(formulas) - 1) + ["," if clauses else "."]
        rows = [Row(d.lhs, r"\triangleq", d.rhs + end) for d, end in zip(formulas, ends, strict=True)]
        return [
            "Write",
            self.medium.display(rows, is_claim=False),
            *[f"where {listed(clauses, ', and ')}."] * bool(clauses),
        ]

    def _defining_comments(self, definitions: list[Definition]) -> list[str]:
        needed = (d for d in definitions if d.is_abbreviation or not isinstance(d.term, _BUILT_INTO_READER))
        return [f"define {d.lhs} = {d.rhs}" if d.lhs else f"posterior {d.name} of {d.rhs}" for d in needed]

    def _assuming(self, hypotheses: Iterable[Basic]) -> list[str]:
        return [f"assume {self.writer.write(hypothesis)}" for hypothesis in hypotheses]

    def _almost_everywhere(self, statement: Statement) -> list[str]:
        return []

    # The evidence

    def proved(self, proof: Proof, regularity: tuple[Basic, ...] | None = None) -> str:
        """`regularity` is what the statement has assumed already."""
        chains = groupby(range(len(proof)), key=lambda index: sum(not proof.continues(k) for k in range(index + 1)))
        body = [line for _, chain in chains for line in self._chain(proof, list(chain))]
        opening = [self._spelled(proof.opening), self._further_regularity(proof, regularity or ())]
        closing = self._spelled(proof.closing).strip()
        lines = Tuple(*(line.statement for line in proof))
        known = {member.name for member in cast(self.statement, self.writer)}
        comments = [c for member in cast(lines, self.writer) if member.name not in known for c in member.comments]
        stated = (proof.statement or self.statement).given
        comments += self._assuming(
            h for h in proof[-1].statement.given if h not in stated and isinstance(h, AbsolutelyContinuous)
        )
        definitions = self._new_definitions()
        comments += self._defining_comments(definitions)
        opening += self._defining(definitions)
        opening = list(filter(None, opening))
        return self.medium.evidence(
            "Proof", [*self.medium.comments(comments), *opening, "We have", *body, *[closing] * bool(closing)]
        )

    def _chain(self, proof: Proof, indices: list[int]) -> list[str]:
        rows = []
        for index in indices:
            left, sign, right = self.writer.claim(proof[index].statement)
            end = "," * (index == indices[-1])
            rows.append(Row(left * (index == indices[0]), sign, right + end, self.medium.label(index + 1)))
        reasons = [self._spelled(proof[index].grounds) for index in indices]
        if len(indices) > 1:
            clauses = [
                f"{self.medium.cite(k + 1)} {'holds ' * (k == indices[0])}by {r}"
                for k, r in zip(indices, reasons, strict=True)
            ]
            sentence = f"where {'; '.join(clauses)}."
        else:
            sentence = f"by {reasons[0]}."
        following = indices[-1] + 1
        if following < len(proof):
            sentence += " Therefore" if any(isinstance(word, int) for word in proof[following].grounds) else " Also"
        return [self.medium.display(rows), sentence]

    def _further_regularity(self, proof: Proof, stated: tuple[Basic, ...]) -> str:
        """What the lines need one by one. Integrals of a non-negative test function need nothing."""
        known, functions = set(map(canonical, stated)), {call.func for call in self.statement.atoms(AppliedUndef)}
        further = [
            c
            for c in proof.regularity
            if canonical(c) not in known and {f.func for f in c.atoms(AppliedUndef)} <= functions
        ]
        clauses = ["every integral below converges absolutely"] * any(isinstance(c, Integrable) for c in further)
        clauses += dict.fromkeys(self._math(c) for c in further if not isinstance(c, Integrable))
        return f"We take it that {listed(clauses)}." if clauses else ""

    def refuted(self, counterexample: Any) -> str:
        return self.medium.evidence("Counterexample", instance_lines(counterexample, self.writer, self.medium))


def instance_lines(instance: Any, writer: AbbreviatingWriter, medium: Page) -> list[str]:
    def name(key: Any) -> str:
        return writer.write(key) if isinstance(key, Basic) else str(writer.name(key))

    entries = [(name(key), writer.write(value)) for key, value in instance.items()]
    rows = [Row(key, "=", value + ("." if k == len(entries) - 1 else ",")) for k, (key, value) in enumerate(entries)]
    lines = ["Take", medium.display(rows, is_claim=False)] if rows else []
    if any(isinstance(value, Finite | Channel) for value in instance.values()):
        lines.append(f"A list gives the masses of the points {medium.inline('0, 1, ' + chr(92) + 'dots')}.")
    if instance.lhs is not None and instance.rhs is not None:
        left, right = next(
            pair for digits in range(6, 60, 3) if len(set(pair := _sides(instance, digits))) > 1 or digits > 55
        )
        lines.append(
            f"To the digits shown, the left-hand side is {medium.inline(left)} and the right-hand side is {medium.inline(right)}."
        )
    if reason := getattr(instance, "reason", ""):
        lines.append(medium.text(f"{reason[0].upper()}{reason[1:].rstrip('.')}."))
    return lines


def _sides(instance: Any, digits: int) -> tuple[str, str]:
    return _decimal(instance.lhs, digits), _decimal(instance.rhs, digits)


def _decimal(value: Any, digits: int) -> str:
    if isinstance(value, Mapping):
        masses = (rf"{formula(term(point))} \mapsto {_decimal(mass, digits)}" for point, mass in value.items())
        return rf"\{{{', '.join(masses)}\}}"
    if isinf(value):
        return r"+\infty" if value > 0 else r"-\infty"
    return re.sub(r"e\+?(-?\d+)", r" \\times 10^{\1}", re.sub(r"\.0(?=e|$)", "", nstr(value, digits)))


def listed(items: Iterable[str], last: str = " and ") -> str:
    *first, final = [*items] or [""]
    return f"{', '.join(first)}{last}{final}" if first else final
