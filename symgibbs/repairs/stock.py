"""What a repair may be made of: the statement's own measures, functions and scalars, and the usual terms in these."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, combinations, islice, permutations, product, zip_longest
from typing import Any

from sympy import Basic, Expr, S, Symbol, log, preorder_traversal
from sympy.core.function import AppliedUndef

from symgibbs.errors import SymgibbsError
from symgibbs.language.binding import Over, canonical, leaves
from symgibbs.language.divergences import KL, LautumInformation, MutualInformation
from symgibbs.language.generators import FGibbs, FNormaliser
from symgibbs.language.gibbs import Gibbs, LogPartition
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import Joint, Measure, Mixture, Posterior
from symgibbs.language.moments import Covariance, Variance, mass
from symgibbs.language.random_variables import Entropy, Information, RandomVariable
from symgibbs.language.spaces import REALS, Point
from symgibbs.language.terms import MeasureExpr, Quantity
from symgibbs.proving.residual import is_scalar
from symgibbs.proving.survey import Survey, distinct
from symgibbs.repairs.sites import Site, root_of, sites_under

ILL_FORMED = (SymgibbsError, TypeError, ValueError)
MAX_VARIABLES, MAX_DIFFERENCES = 5, 60


def built(make: Callable[..., Any], choices: Iterable[Iterable[Any]]) -> Iterator[Any]:
    """What `make` gives for each choice of arguments that fits."""
    for arguments in choices:
        try:
            yield make(*arguments)
        except ILL_FORMED:
            continue


class Stock:
    def __init__(self, statement: Any) -> None:
        self.statement, self.root = statement, root_of(statement)
        self.sites = list(sites_under(self.root))
        others = [*statement.given, *filter(None, [statement.almost_everywhere])]
        self.nodes = list(dict.fromkeys(chain((s.node for s in self.sites), *map(preorder_traversal, others))))
        self.symbols = sorted((s for s in self.root.symbols if type(s) is Symbol), key=str)

    def all_of(self, kind: Any) -> list[Any]:
        return distinct(node for node in self.nodes if isinstance(node, kind))

    @cached_property
    def scalars(self) -> list[Expr]:
        """The symbols, then the sums of them that occur."""
        sums = [s.node for s in self.sites if s.node.is_Add and is_scalar(s.node)]
        return distinct([*self.symbols, *(s for s in sums if s.free_symbols and s.free_symbols <= {*self.symbols})])

    @cached_property
    def measures(self) -> list[MeasureExpr]:
        return self.all_of(MeasureExpr)

    @cached_property
    def binders(self) -> list[Over]:
        return list(dict.fromkeys(node for node in self.nodes if isinstance(node, Over)))

    @cached_property
    def channels(self) -> list[tuple[MeasureExpr, Over]]:
        """Each kernel, with a law of its input."""
        pairs = product(self.measures, self.binders)
        return [(kernel, over) for kernel, over in pairs if not kernel.free.isdisjoint(leaves(over.variable))]

    @cached_property
    def implied_measures(self) -> list[MeasureExpr]:
        """Those that the statement does not name, though it has all their parts."""
        points = self.all_of(Point)
        seen = [(*pair, y) for pair in self.channels for y in points if y.space == pair[0].space]
        found = chain(
            (Gibbs(*node.args[:2], -node.args[2]) for node in self.all_of(LogPartition)),
            (FGibbs(*node.args) for node in self.all_of(FNormaliser)),
            built(Mixture, self.channels),
            built(Joint, self.channels),
            built(Posterior, seen),
        )
        return distinct([*self.measures, *found])[len(self.measures) :]

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.root.node, self.root.symbols)

    @cached_property
    def plain_terms(self) -> list[Expr]:
        """Constants, and what the statement has elsewhere or within its Gibbs measures."""
        normalisers = chain(
            (LogPartition(*node.args[:2], -node.args[2]) for node in self.all_of(Gibbs)),
            (FNormaliser(*node.args) for node in self.all_of(FGibbs)),
        )
        logarithms = (log(value) for value in (2, *self.symbols, *self.masses) if not S(value).is_nonpositive)
        return distinct([S.One, *self.symbols, *self.all_of((Quantity, AppliedUndef, log)), *normalisers, *logarithms])

    @cached_property
    def masses(self) -> list[Expr]:
        return [mass(measure) for measure in self.measures if type(measure) is Measure]

    def pairs(self, measures: Iterable[MeasureExpr]) -> list[tuple[MeasureExpr, MeasureExpr]]:
        return [(first, second) for first, second in permutations(measures, 2) if first.space == second.space]

    def is_familiar(self, term: Basic) -> bool:
        """Whether the statement has this term elsewhere, or compares its two measures in the same order."""
        given, over = self.statement.given, self.statement.almost_everywhere
        pair = tuple(part for part in term.args if isinstance(part, MeasureExpr))
        ordered = any(h.args == pair for h in given) or (over is not None and pair[1:] == (over.measure,))
        return ordered or canonical(term) in self._canonical_terms

    @cached_property
    def _canonical_terms(self) -> set[Basic]:
        return set(map(canonical, self.all_of(Quantity)))

    def usual_terms(self) -> Iterator[Expr]:
        """Divergences, informations and means. They may have points that are bound somewhere in the statement."""
        yield from self.plain_terms
        yield from self._entropies()
        for channel in self.channels:
            both = [*built(MutualInformation, [channel]), *built(LautumInformation, [channel])]
            yield from (*both, sum(both, S.Zero))
        yield from built(KL, self.pairs(self.measures))
        yield from self.means
        yield from self._like_those_present()

    def rarer_terms(self) -> Iterator[Expr]:
        implied = self.implied_measures
        yield from built(KL, (p for p in self.pairs([*self.measures, *implied]) if not {*p}.isdisjoint(implied)))
        yield from built(Variance, self._integrands())
        pairs = combinations(self._integrands(), 2)
        yield from built(Covariance, ((f, g, over) for (f, over), (g, other) in pairs if over == other))
        for mean, over in product(self.means, self.binders):
            yield from built(Variance, [(mean, over)] if mean.free.issuperset(leaves(over.variable)) else [])
        ratios = self.ratios
        yield from chain(ratios, map(log, ratios), islice(self._differences(), MAX_DIFFERENCES))
        for ratio, measure in product(ratios, self.measures):
            if measure.space == ratio.measure.space and measure != ratio.measure:
                yield from built(Expect, [(log(ratio), (ratio.point, measure))])

    def _differences(self) -> Iterator[Expr]:
        """Two terms that differ in one measure. A slip in that measure makes them one, and sympy then merges them."""
        present = self.all_of(Quantity)
        terms = distinct([*present, *self.means, *built(KL, self.pairs(self.measures))])
        for first, second in combinations(terms, 2):
            if type(first) is type(second) and sum(a != b for a, b in zip_longest(first.args, second.args)) == 1:
                yield first - second

    @cached_property
    def means(self) -> list[Expect]:
        return list(built(Expect, self._integrands()))

    @cached_property
    def ratios(self) -> list[RN]:
        def point_of(space: Any) -> list[Basic]:
            return [p for p in self.all_of(Point) if space in (p.space, REALS)] or [Point("u", space)]

        return list(built(RN, ((*pair, y) for pair in self.pairs(self.measures) for y in point_of(pair[0].space))))

    def _integrands(self) -> Iterator[tuple[Expr, tuple[Basic, MeasureExpr]]]:
        """Each function of a bound variable, with each measure for that variable."""
        found = []
        for site in self.sites:
            if site.position == 0 and isinstance(site.parent.node, Quantity | Gibbs | FGibbs) and site.is_number:
                bound = sorted(site.symbols - site.parent.symbols, key=str)
                found += [(site.node, variable) for variable in bound if site.node.has(variable)]
        found += [(call, y) for call in self.all_of(AppliedUndef) for y in call.args if isinstance(y, Point)]
        for (function, variable), measure in product(dict.fromkeys(found), self.measures):
            if getattr(variable, "space", measure.space) == measure.space:
                yield function, (variable, measure)

    def _like_those_present(self) -> Iterator[Expr]:
        """The statement's own quantities, with one measure or scalar changed."""
        for node in self.all_of(Quantity):
            for k, argument in enumerate(node.args):
                others: list[Any] = self.measures if isinstance(argument, MeasureExpr) else []
                if isinstance(argument, Over):
                    others = [(argument.variable, measure) for measure in self.measures]
                elif is_scalar(argument):
                    others = [*self.symbols, *(-symbol for symbol in self.symbols)]
                yield from built(node.func, ((*node.args[:k], other, *node.args[k + 1 :]) for other in others))
            if len(node.args) < 4 and all(isinstance(part, MeasureExpr) for part in node.args[-2:]):
                yield from built(node.func, ((*node.args[:-2], *pair) for pair in self.pairs(self.measures)))

    @cached_property
    def variables(self) -> list[RandomVariable]:
        return sorted(self.all_of(RandomVariable), key=lambda variable: variable.position)[:MAX_VARIABLES]

    def _entropies(self) -> Iterator[Expr]:
        variables = self.variables
        groups = [group for size in range(len(variables) + 1) for group in combinations(variables, size)]
        for known in groups:
            rest = [group for group in groups if 0 < len(group) < 3 and {*group}.isdisjoint(known)]
            yield from (Entropy(*group, conditioned_on=known) for group in rest)
            pairs = (pair for pair in combinations(rest, 2) if len(pair[0]) == 1 and pair[0][0] not in pair[1])
            yield from (Information(*pair, conditioned_on=known) for pair in pairs)

    def fitting(self, term: Expr, site: Site) -> Iterable[Any]:
        """The term as it can stand at a site. On a whole side, its stray points are integrated out."""
        if len(site.path) > 1 or term.free_symbols <= site.symbols:
            return site.adapted(term)
        return chain(site.adapted(term), self.survey.integrated(term))
