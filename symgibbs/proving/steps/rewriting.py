"""The search for rewritings that make the two sides of an identity cancel.

In each round the first rule that applies is used on every term that has not cancelled yet. Afterwards the rewritings
that were not needed are dropped.
"""

from collections.abc import Iterator
from typing import NamedTuple

from sympy import Add, Basic, Dummy, Expr, Function, S, Tuple, cancel, expand, log, preorder_traversal
from sympy.core.function import AppliedUndef

from symgibbs.errors import SymgibbsError
from symgibbs.language.binding import Over, fresh_point, substitute
from symgibbs.language.derived import Functional
from symgibbs.language.divergences import KL
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import Measure, Mixture
from symgibbs.language.spaces import Point
from symgibbs.language.terms import AbsolutelyContinuous, MeasureExpr, MeasureSum, Quantity
from symgibbs.proving.steps import densities, integrals, optimisers
from symgibbs.proving.steps.densities import Rule
from symgibbs.proving.steps.integrals import FUBINI, Rewritten, flattened, primitive
from symgibbs.proving.steps.linear import (
    LINEARITY,
    RELATIVE_ENTROPY,
    Linearity,
    brief,
    map_inside,
    map_terms,
    monomials,
    terms_of,
)
from symgibbs.proving.steps.proof import Words, joined
from symgibbs.proving.steps.setting import Setting

MOST_ROUNDS = 30
LARGEST_FRACTION = 400
MOST_NODES = 20_000
"""The search stops at counts, never at a time, so that a statement always has the same proof."""

_EARLY_RULES = (
    integrals.change_of_measure, densities.known_density, densities.bayes, densities.through_reference,
    densities.product_density, densities.logarithm, optimisers.first_order_condition, optimisers.normalisation,
    integrals.joint_law,
)  # fmt: skip
_INTEGRAL_RULES = (
    integrals.change_of_measure, densities.known_density, integrals.joint_law, integrals.disintegration,
    integrals.mixture, integrals.independence, integrals.tilted_measure, densities.normaliser,
    densities.differentiation,
)  # fmt: skip
_LATE_RULES = (
    integrals.posterior_measure, densities.linear_density, optimisers.interior_maximiser, optimisers.clipped_maximiser,
)  # fmt: skip


class Rewriting(NamedTuple):
    result: Expr
    grounds: tuple[Words, ...]
    round: int
    rule: object


class Rewriter:
    """With `pointwise` off, no rule about derivatives of measures is used: those are then what is being proved."""

    def __init__(self, setting: Setting, pointwise: bool = True) -> None:
        self.setting, self.pointwise = setting, pointwise
        self.linearity = Linearity(setting)
        self.rewritings: dict[Expr, Rewriting] = {}
        self.left_over: Expr = S.Zero
        self._tried: set[tuple[object, Expr]] = set()

    def tidy(self, expression: Expr) -> tuple[Expr, list[Words]]:
        self.linearity.used = []
        return self.linearity.tidy(expression), self.linearity.used

    def resolved(self, expression: Expr) -> Expr:
        """The expression with every rewriting made."""
        for _ in range(MOST_ROUNDS):
            expression = self.linearity.tidy(expression)
            if not any(term in self.rewritings for term in terms_of(expression)):
                break
            expression = map_terms(expression, lambda t: self.rewritings[t].result if t in self.rewritings else t)
        return expression

    def forms(self, expression: Expr) -> Iterator[Expr]:
        """The expression, and what each round makes of it."""
        for number in range(1, MOST_ROUNDS):
            yield (expression := self.resolved(expression))
            if expression == 0 or _size(expression) > MOST_NODES or not self._round(expression, number):
                return

    def cancel(self, difference: Expr) -> bool:
        """Find rewritings that turn the difference into 0. Failing that, keep those that leave little of it."""
        history = list(self.forms(difference))
        unfolded = next((k for k, form in enumerate(history) if not _is_folded(form)), 0)
        best = min(range(unfolded, len(history)), key=lambda k: _size(history[k]))
        helps = 2 * _size(history[best]) <= _size(history[unfolded]) and not history[unfolded].has(MeasureSum)
        if history[best] != 0 and not helps:
            best = unfolded
        if history[best] != 0 and _vanishes_by_algebra(history[-1]):
            best = len(history) - 1
        self.left_over = history[best]
        self.rewritings = {term: found for term, found in self.rewritings.items() if found.round <= best}
        self._prune(difference, history[best])
        return history[best] == 0 or _vanishes_by_algebra(history[best])

    def _prune(self, difference: Expr, left_over: Expr) -> None:
        for term in reversed(list(self.rewritings)):
            dropped = self.rewritings.pop(term)
            if self.resolved(difference) != left_over:
                self.rewritings[term] = dropped

    def _round(self, residual: Expr, number: int) -> bool:
        if sum(self._record(term, found, number, None) for term, found in self._matches(residual)):
            return True
        terms = list(dict.fromkeys(terms_of(residual)))
        return any(sum(self._try(name, rule, term, number) for term in terms) for name, rule in self._rules(residual))

    def _rules(self, residual: Expr) -> Iterator[tuple[object, Rule]]:
        """The rules in the order in which they are tried, each with what tells it from the others."""
        yield from ((rule, rule) for rule in (densities.hypothesis, densities.definition))
        if not self.pointwise:
            yield from ((rule, rule) for rule in _INTEGRAL_RULES)
            return
        yield from self._equal_measures(residual)
        references = self._references(residual)
        yield from (((middle, "sum"), integrals.other_reference(middle)) for middle in references)
        yield from ((rule, rule) for rule in _EARLY_RULES)
        ranks = {self.setting.key(reference): rank for rank, reference in enumerate(references)}
        for middle in references:
            yield middle, densities.chain_rule_through(middle, lambda m: ranks.get(self.setting.key(m), len(ranks)))
        yield from ((rule, rule) for rule in (*_INTEGRAL_RULES, *_LATE_RULES))

    def _try(self, name: object, rule: Rule, term: Expr, number: int) -> bool:
        if (name, term) in self._tried:
            return False
        self._tried.add((name, term))
        grounds: list[Words] = []
        try:
            result = self._everywhere(rule, term, grounds)
        except SymgibbsError:  # the rule built something on the wrong space
            return False
        return bool(grounds) and self._record(term, (result, grounds), number, name)

    def _everywhere(self, rule: Rule, node: Expr, grounds: list[Words]) -> Expr:
        if found := rule(node, self.setting):
            grounds += found[1]
            return found[0]
        before = len(grounds)
        if isinstance(node, KL):
            result = map_inside(node.definition.value, lambda part: self._everywhere(rule, part, grounds))
            grounds[before:before] = [RELATIVE_ENTROPY] * (len(grounds) > before)
        elif isinstance(node, log):
            argument = self._everywhere(rule, node.args[0], grounds)
            result = densities.split_logarithm(argument) if len(grounds) > before else node
        else:
            result = map_inside(node, lambda part: self._everywhere(rule, part, grounds))
        return result if len(grounds) > before else node

    def _record(self, term: Expr, found: Rewritten, number: int, rule: object) -> bool:
        result, used = self.tidy(found[0])
        grounds = (*found[1], *used)
        if self.leads_to(result, term) or not self.setting.equal(term, result):
            return False
        self.rewritings[term] = Rewriting(result, grounds, number, rule)
        return True

    def leads_to(self, expression: Expr, term: Expr) -> bool:
        return any(
            part == term or (part in self.rewritings and self.leads_to(self.rewritings[part].result, term))
            for part in terms_of(expression)
        )

    def _matches(self, residual: Expr) -> Iterator[tuple[Expr, Rewritten]]:
        """Integrals that cancel once mixtures are written out and the order of integration is changed."""
        coefficients = monomials(residual)
        classes: dict[frozenset[Basic], list[tuple[Expr, Expr, list[Words]]]] = {}
        for term in (term for term in coefficients if isinstance(term, Expect | KL)):
            integral, grounds = flattened(term, self.setting)
            orders = [self.setting.key(order) for order in integral.orders()]
            classes.setdefault(frozenset(orders), []).append((term, orders[0], grounds))
        for members in classes.values():
            if not monomials(Add(*(coefficients[term] for term, _, _ in members))):
                (target, order, grounds), *others = sorted(members, key=lambda member: -len(member[2]))
                for term, own_order, own in others:
                    differing = [words for words in (*grounds, *own) if (words in grounds) != (words in own)]
                    yield term, (target, differing + [FUBINI] * (order != own_order or not differing))

    def _references(self, residual: Expr) -> list[MeasureExpr]:
        """The measures that densities are taken against, those that dominate the most first."""
        pairs = [node.args[:2] for node in preorder_traversal(residual) if isinstance(node, RN | KL)]
        occurring = dict.fromkeys(m for _, r in pairs for m in (r, *(r.args if isinstance(r, MeasureSum) else ())))
        pairs += [condition.args for condition in self.setting.given if isinstance(condition, AbsolutelyContinuous)]
        pairs = [(self.setting.key(measure), self.setting.key(reference)) for measure, reference in pairs]
        pairs = [pair for pair in pairs if not isinstance(pair[1], MeasureSum)]  # P + Q only stands in for a reference

        def standing(reference: MeasureExpr) -> tuple[int, ...]:
            key = self.setting.key(reference)
            dominated = {measure for measure, other in pairs if other == key}
            dominating = {other for measure, other in pairs if measure == key}
            points = sum(isinstance(symbol, Point) for symbol in reference.free)
            simple = (points, not isinstance(reference, Measure), -len(dominated), _size(reference))
            return isinstance(reference, MeasureSum), len(dominating - dominated), *simple

        return sorted(occurring, key=standing)

    def _equal_measures(self, residual: Expr) -> Iterator[tuple[object, Rule]]:
        """Rules that put a simpler measure in the place of a mixture that equals it."""
        inside = preorder_traversal(Tuple(*(n for n in preorder_traversal(residual) if isinstance(n, RN | KL))))
        measures = sorted(dict.fromkeys(node for node in inside if isinstance(node, MeasureExpr)), key=_size)
        for place, large in enumerate(measures):
            if not isinstance(primitive(large), Mixture):
                continue
            for small in measures[:place]:
                alike = small.space == large.space and small.free <= large.free and not self.setting.same(small, large)
                if (
                    alike
                    and (large, small) not in self._tried
                    and self.setting.where_defined(large).equal(large, small)
                ):
                    self._tried.add((large, small))
                    yield (large, small), self._replacing(large, small)

    def _replacing(self, large: MeasureExpr, small: MeasureExpr) -> Rule:
        helper = Rewriter(self.setting.where_defined(large), pointwise=False)
        why = "a comparison of densities"
        if helper.cancel(tested(large, large, small) - tested(small, large, small)):
            why_words = joined(
                brief(
                    [words for found in helper.rewritings.values() for words in found.grounds]
                    or helper.linearity.used
                    or [LINEARITY]
                )
            )
        else:
            why_words = (why,)
        grounds: Words = ("the equality of ", large, " and ", small, " (from ", *why_words, ")")

        def rule(node: Expr, setting: Setting) -> Rewritten | None:
            return (
                (substitute(node, {large: small}), [grounds]) if isinstance(node, RN | KL) and node.has(large) else None
            )

        return rule


def tested(measure: MeasureExpr, *beside: Basic) -> Expect:
    """The integral of an arbitrary non-negative function."""
    point = fresh_point(measure.space, *beside)
    return Expect(test_function(*beside)(point), Over(point, measure))


def test_function(*beside: Basic) -> type:
    taken = {call.func.name for term in beside for call in term.atoms(AppliedUndef)}
    name = "varphi"
    while name in taken:
        name += "'"
    return Function(name, nonnegative=True)


def _is_folded(expression: Expr) -> bool:
    """Whether a notion is still to be unfolded, which a coarse line should not be left to do."""
    return any(isinstance(n, Functional) and densities.is_unfolded_first(n) for n in preorder_traversal(expression))


def _vanishes_by_algebra(expression: Expr) -> bool:
    """Whether it is 0 over a common denominator, with its integrals and densities as unknowns."""
    unknowns = {term: Dummy() for term in _outermost_quantities(expression)}
    return _size(expression) < LARGEST_FRACTION and cancel(expand(expression.xreplace(unknowns))) == 0


def _outermost_quantities(term: Basic) -> Iterator[Basic]:
    if isinstance(term, Quantity | AppliedUndef):
        yield term
    else:
        for part in term.args:
            yield from _outermost_quantities(part)


def _size(term: Basic) -> int:
    return 1 + sum(map(_size, term.args))
