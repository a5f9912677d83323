"""The lines of the proof of an equation: a chain for each term that has to be rewritten, then each side collected."""

from collections.abc import Iterator
from itertools import groupby

from sympy import Basic, Derivative, Eq, Expr

from symgibbs.language.concrete import Channel, Finite
from symgibbs.language.generators import ConjugateSlope, FGibbs, FNormaliser
from symgibbs.language.integrals import RN
from symgibbs.language.measures import Measure, Named
from symgibbs.language.notation import formula
from symgibbs.language.random_variables import ShannonQuantity
from symgibbs.language.terms import MeasureExpr, MeasureSum
from symgibbs.proving.steps.linear import brief, terms_of, with_terms
from symgibbs.proving.steps.optimisers import FIRST_ORDER
from symgibbs.proving.steps.proof import Step, Words, joined
from symgibbs.proving.steps.rewriting import Rewriter
from symgibbs.proving.steps.setting import Setting

JOINT_ENTROPIES: Words = ("the chain rule, which writes every term in joint entropies",)
ALGEBRA: Words = ("collecting terms",)
DENSITIES: Words = ("cancellation, once every measure is written through its density with respect to a dominating one",)


class Equation:
    """`lines` lead from both sides to the same expression; `complete` is False if the last is a coarse one."""

    def __init__(self, lhs: Expr, rhs: Expr, setting: Setting, pointwise: bool = True) -> None:
        self.setting, self.rewriter = setting, Rewriter(setting, pointwise)
        self.lines: list[Step] = []
        self.ends: list[int] = []
        """The line that equates the sides, or the two lines at which they arrive at the same expression."""
        self._chains: dict[Expr, list[int]] = {}
        self.complete = self.rewriter.cancel(lhs - rhs)
        self.sides = lhs, rhs

    def written_out(self, conclude: bool = False) -> Equation:
        """With `conclude`, `ends` holds one line, which says that the sides are equal."""
        lhs, rhs = self.sides
        terms = [term for side in self.sides for term in sorted(dict.fromkeys(terms_of(side)), key=self._place)]
        for term in dict.fromkeys(terms):
            self._chain(term)
        rewritten = [side for side in self.sides if self._cited(side)]
        if not self.complete:
            coarse = coarse_grounds(self.rewriter.left_over, self.setting.given)
            self._add(lhs, rhs, joined([*((line,) for line in self._cited(lhs, rhs)), *coarse]))
            self.ends = [len(self.lines)]
        elif len(rewritten) == 2 and not conclude and self.rewriter.left_over == 0:
            self.ends = [self._side(side, self.rewriter.resolved(side)) for side in self.sides]
        elif rewritten == [rhs] and (rhs in self._chains or not conclude):
            self.ends = [self._side(rhs, lhs)]
        else:
            self.ends = [self._side(lhs, rhs)]
        return self

    def _place(self, term: Expr) -> tuple[int, int]:
        """The author's order, but a term comes after those that its chain passes through."""
        start = self.rewriter.tidy(term)[0]
        others = [self.rewriter.tidy(other)[0] for side in self.sides for other in terms_of(side) if other != term]
        passed = sum(self.rewriter.leads_to(start, other) for other in others if other in self.rewriter.rewritings)
        return passed, self.setting.written.get(term, -1)

    def _add(self, lhs: Expr, rhs: Expr, grounds: Words) -> None:
        self.lines.append(self.setting.checked(self.setting.equation(lhs, rhs), grounds))

    def _chain(self, term: Expr) -> None:
        first, shown = len(self.lines), term
        start, used = self.rewriter.tidy(term)
        if start in self._chains:
            self._chains[term] = self._chains[start]
            return
        stages = list(self._stages(start))
        stages = [(None, start, used)] * bool(used and (stages or self.complete)) + stages
        for _, group in groupby(stages, key=lambda stage: stage[0] or object()):
            _, values, grounds = zip(*group, strict=True)
            if formula(shown) != formula(values[-1]):
                self._add(shown, values[-1], joined(brief([words for part in grounds for words in part])))
                shown = values[-1]
        if len(self.lines) > first:
            self._chains[term] = self._chains[start] = [len(self.lines)]

    def _stages(self, current: Expr) -> Iterator[tuple[object, Expr, list[Words]]]:
        """Each rule in turn, what it leaves, and why. A term that has a chain already is cited at the end."""
        rewritings = self.rewriter.rewritings
        while pending := [part for part in dict.fromkeys(terms_of(current)) if part in rewritings]:
            if fresh := [rewritings[part] for part in pending if part not in self._chains]:
                next_up = min(fresh, key=lambda rewriting: rewriting.round)
                chosen = [p for p in pending if p not in self._chains and rewritings[p].rule == next_up.rule]
                rule, changes = next_up.rule, {part: rewritings[part].result for part in chosen}
                grounds = [words for part in chosen for words in rewritings[part].grounds]
            else:
                rule, changes = None, {part: self.rewriter.resolved(part) for part in pending}
                grounds = [(line,) for part in pending for line in self._chains[part]]
            current = self.rewriter.tidy(with_terms(current, changes))[0]
            yield rule, current, grounds

    def _cited(self, *sides: Expr) -> list[int]:
        return sorted({line for side in sides for term in terms_of(side) for line in self._chains.get(term, ())})

    def _side(self, side: Expr, value: Expr) -> int:
        """The line that gives a side this value. It is added, unless a chain has led there."""
        cited = self._cited(side, value) if value in self.sides else self._cited(side)
        if side in self._chains and formula(self.lines[cited[0] - 1].statement.rhs) == formula(value):
            return cited[0]
        self._add(side, value, joined([*((line,) for line in cited), ALGEBRA]))
        return len(self.lines)


def in_joint_entropies(term: Expr) -> Expr:
    return term._expanded() if isinstance(term, ShannonQuantity) else term


def coarse_grounds(left_over: Basic, given: tuple[Basic, ...]) -> list[Words]:
    """What the core does with a difference that no rule has cancelled."""
    sums = [*{node.reference for node in left_over.atoms(RN) if isinstance(node.reference, MeasureSum)}]
    grounds: list[Words] = [("the hypothesis ", h) for h in given if isinstance(h, Eq)]
    grounds += [FIRST_ORDER] * left_over.has(ConjugateSlope, FNormaliser, FGibbs)
    grounds += [("differentiation under the integral sign",)] * left_over.has(Derivative)
    if len(sums) == 1 and all(m in sums[0].args or m in sums for m in left_over.atoms(Measure, MeasureSum)):
        return [*grounds, ("cancellation, once every term is written as an integral against ", sums[0])]
    if left_over.has(Finite, Channel) and not left_over.has(Named):
        return [*grounds, ("writing out the finite sums",)]
    return [*grounds, DENSITIES if left_over.has(MeasureExpr) else ("algebra",)]
