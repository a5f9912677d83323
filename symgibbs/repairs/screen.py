"""A few random instances on which an edited claim is tried before any proof. They share what is already computed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice, product
from math import isclose
from random import Random
from typing import Any

from flint import arb
from sympy import Basic, Expr, Rational, S

from symgibbs.language.binding import leaves, substitute
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Measure
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.language.spaces import REALS
from symgibbs.language.terms import Quantity
from symgibbs.numerics.arithmetic import Infinity, as_fraction, ball
from symgibbs.numerics.claims import ForAll, relates
from symgibbs.numerics.condition_rules import compared
from symgibbs.numerics.drafts import Style
from symgibbs.numerics.other_searches import problems, solved_problems
from symgibbs.numerics.problems import CANNOT_EVALUATE, Problem
from symgibbs.numerics.runs import Code, Run

STYLES = (Style(points=2, sample=2), Style(points=3, sample=1), Style(points=2, sample=3), Style(points=2, sample=2))
EXTREMES = (Style(masses="extreme"), Style(masses="close", values="unit"), Style(points=3, sample=1, masses="extreme"))
MAX_POINTS, MAX_FACTORS, STEP_LIMIT = 9, 6, 10**6
NEGLIGIBLE = 1e-35

type Values = list[arb]


class _Witness:
    """An instance that meets the hypotheses, and the values of the claim's free points on it."""

    def __init__(self, statement: Any, draft: Any) -> None:
        draft.step_limit = STEP_LIMIT
        self.run, self.over = Run(draft), statement.almost_everywhere
        free = statement.lhs.free_symbols | statement.rhs.free_symbols
        if self.over:
            free = free.difference(leaves(self.over.variable)) | self.over.measure.free
        self.for_all = ForAll(free, draft.program.top)
        self.keys = list(islice(self.for_all.keys(self.run), MAX_POINTS))  # fixed now: a space may grow later
        self.scope = self.for_all.scope
        if self.over:
            self.measure, self.binder, self.scope = self.scope.over(self.over)

    def read(self, code: Code) -> list[Any]:
        def at_each_point(run: Run) -> list[Any]:
            return self.binder.each(run, code, list(self.measure(run))[:MAX_POINTS]) if self.over else [code(run)]

        return [value for values in self.for_all.binder.each(self.run, at_each_point, self.keys) for value in values]


class Screen:
    """Every mass is positive on its instances, so what passes may still need a hypothesis such as P ≪ Q."""

    def __init__(self, statement: Any, counterexample: Mapping[Any, Any], factors: Sequence[Expr]) -> None:
        self._closed: dict[Basic, Basic] = {}
        self._is_finite = not statement.has(NamedLaw, Lebesgue, Counting(REALS))
        self._values: dict[Expr, Values | None] = {}
        self.witnesses: list[_Witness] = []
        with suppress(*CANNOT_EVALUATE):
            self.witnesses += _witnesses(self._finite(statement), counterexample)
        scales = ((scale, self.values(scale)) for scale in _monomials(factors[:MAX_FACTORS]))
        self._scales = [(scale, values, list(map(float, values))) for scale, values in scales if values]

    @property
    def effort(self) -> int:
        """The terms compiled so far, and a like measure of the sums worked out."""
        programs = {witness.scope.program for witness in self.witnesses}
        return sum(program.size for program in programs) + sum(witness.run.steps for witness in self.witnesses) // 30

    def _finite(self, term: Any) -> Any:
        """With closed forms for the quantities of named laws, and any measure in place of an infinite reference."""
        if self._is_finite:
            return term
        for node in term.atoms(Quantity, Lebesgue, Counting) - self._closed.keys():
            if isinstance(node, Lebesgue) or node == Counting(REALS):
                self._closed[node] = Measure(str(node), REALS)
            else:
                self._closed[node] = node.doit() if node.has(NamedLaw) else node
        return substitute(term, {old: new for old, new in self._closed.items() if new != old})

    def passes(self, lhs: Basic, relation: str, rhs: Basic) -> bool:
        try:
            lhs, rhs = self._finite(lhs), self._finite(rhs)
            readings = (pairs for w in self.witnesses for pairs in w.read(compared(lhs, rhs, w.scope, as_numbers=True)))
            return all(relates(left, relation, right)[0] for pairs in readings for left, right in pairs.values())
        except CANNOT_EVALUATE:
            return False

    def values(self, term: Expr) -> Values | None:
        """At every point of every instance. None unless all are finite."""
        if term not in self._values:
            self._values[term] = None
            with suppress(*CANNOT_EVALUATE):
                finite = self._finite(term)
                found = [value for witness in self.witnesses for value in witness.read(witness.scope.compile(finite))]
                self._values[term] = None if Infinity in map(type, found) else list(map(ball, found)) or None
        return self._values[term]

    def vanishes(self, term: Expr) -> bool:
        values = self.values(term)
        return values is not None and all(abs(float(value)) < NEGLIGIBLE for value in values)

    def ratio(self, target: Values | None, unit: Values | None) -> Expr | None:
        """The rational multiple of a short product of scalars by which `unit` becomes `target`."""
        if target is None or unit is None:
            return None
        pairs = [(float(top), float(bottom)) for top, bottom in zip(target, unit, strict=True)]
        places = [k for k, pair in enumerate(pairs) if max(map(abs, pair)) > NEGLIGIBLE]
        if not places or any(min(map(abs, pairs[k])) <= NEGLIGIBLE for k in places):
            return None
        first, ratios = places[0], [(k, pairs[k][0] / pairs[k][1]) for k in reversed(places)]
        for scale, exact, rough in self._scales:
            if rough[first] and all(isclose(r * rough[first], ratios[-1][1] * rough[k]) for k, r in ratios):
                number = _as_rational(target[first] / (unit[first] * exact[first]))
                if number is not None:
                    return number * scale
        return None


def _witnesses(statement: Any, counterexample: Mapping[Any, Any]) -> Iterator[_Witness]:
    styles: Sequence[Style] = STYLES if statement.relation == "=" else STYLES + EXTREMES * 3
    found = list(problems(statement, statement.given, seed=0, thorough=True))
    if len(found) > 1:  # the few joint laws that meet a hypothesis of independence may all agree with the claim
        laws = {unknown: value for unknown, value in counterexample.items() if isinstance(unknown, Measure)}
        found.insert(0, Problem(statement, found[0].given, laws))
        styles = styles[:1]
    rng = Random(0)
    for problem, style in product([*found, *islice(solved_problems(statement, statement.given), 1)], styles):
        trials = (problem.draw(rng, style, STEP_LIMIT // 20) for _ in range(3))
        if trial := next(filter(None, trials), None):
            yield _Witness(statement, trial.draft)


def _monomials(factors: Sequence[Expr]) -> list[Expr]:
    """The simplest first."""
    pairs = (a**j * b**k for a, b in combinations(factors, 2) for j in (1, -1) for k in (1, -1))
    return [S.One, *(factor**power for power in (1, -1, 2, -2) for factor in factors), *pairs]


def _as_rational(number: arb) -> Rational | None:
    value = as_fraction(number.mid())
    near = value.limit_denominator(10**15)
    return Rational(near) if near and abs(near - value) < abs(value) * Fraction(1, 10**36) else None
