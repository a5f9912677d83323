"""Edits that are solved for: the factor, or the term, that makes up the difference between the sides."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations
from typing import Any

from sympy import Add, Dummy, Expr, Mul, S, count_ops, log

from symgibbs.language.integrals import RN, Expect
from symgibbs.language.terms import Quantity
from symgibbs.proving.residual import is_scalar
from symgibbs.repairs.changes import Edit, sign_cost
from symgibbs.repairs.content import formal_sum
from symgibbs.repairs.screen import Screen, Values
from symgibbs.repairs.sites import Site
from symgibbs.repairs.stock import Stock, built

MAX_GROUPED = 8
SMALL = 60
"""In a claim of more sites, terms are added only to its sides and to its sums."""


class Balance:
    def __init__(self, stock: Stock, screen: Screen) -> None:
        self.stock, self.screen = stock, screen
        lhs, rhs = stock.root.node
        self.gap = screen.values(lhs - rhs) if isinstance(lhs, Expr) else None
        self.sites = [site for site in stock.sites if site.is_linear and self.gap is not None]

    def _share(self, site: Site, term: Expr) -> Values | None:
        return next(map(self.screen.values, built(site.share, [[term]])), None)

    def factors(self) -> Iterator[Edit]:
        """One term times a scalar, which may be 0; or a few, since sympy multiplies out -(a + b) and 2*(a + b)."""
        for site in self.sites:
            if site.is_number:
                yield from self._scaled(site, site.node, 0)
            terms = site.node.args if site.node.is_Add and len(site.node.args) <= MAX_GROUPED else ()
            for group in (group for size in (2, 3) if size < len(terms) for group in combinations(terms, size)):
                yield from self._scaled(site, Add(*group), 1.5)

    def _scaled(self, site: Site, part: Expr, extra: float) -> Iterator[Edit]:
        shares: list[Any] = [self._share(site, term) for term in Add.make_args(part)]
        if None in shares or self.gap is None:
            return
        own: Any = [sum(values) for values in zip(*shares, strict=True)]
        rest = site.node - part if extra else S.Zero
        if self.screen.ratio(self.gap, own) == -1:
            yield Edit(1.75 + extra + (len(site.path) == 1), "spurious term", [site], rest, (part, None))
        elif (factor := self.screen.ratio(self._without(own), own)) is not None:
            new = factor * part
            cost = sign_cost(part) if factor == -1 else 1.5 + max(count_ops(new) - count_ops(part), -2) / 16
            yield Edit(cost + extra, "sign" if factor == -1 else "factor", [site], rest + new, (part, new))

    def _without(self, share: Values) -> Values:
        """What the gap would be without this share of the right side."""
        return [a + b for a, b in zip(self.gap or (), share, strict=True)]

    def terms(self, terms: Iterable[Expr], cost: float, exchange: bool = False) -> Iterator[Edit]:
        """A multiple of one of the terms is added, or takes the place of one that is there."""
        lhs, rhs = self.stock.root.node
        has_room = self._is_news(self.gap) or (exchange and self._vacancies)
        present = formal_sum(lhs - rhs) if has_room else {}
        for found in terms if len(present) > 1 or S.One in present else ():
            for sites in self._places:
                for term in self.stock.fitting(found, sites[0]):
                    if (unit := self._share(sites[0], term)) is not None:
                        yield from self._added(term, unit, sites, cost)
                        yield from self._exchanged(term, unit, sites, cost + 1.125) if exchange else ()

    @cached_property
    def _places(self) -> list[list[Site]]:
        """Where a term can be added, in groups within which the effect differs only by a scalar factor."""
        hole, groups = Dummy(), dict[Expr, list[Site]]()
        for site in sorted(self.sites, key=lambda site: len(site.path)):
            is_term = site.is_number or isinstance(site.node, Add | Quantity)
            for share in built(site.share, [[hole]] if is_term else []):
                key = Mul(*(factor for factor in Mul.make_args(share) if factor == hole or not is_scalar(factor)))
                groups.setdefault(key, []).append(site)
        if len(self.stock.sites) <= SMALL:
            return list(groups.values())
        return [sites for key, sites in groups.items() if key == hole or any(site.node.is_Add for site in sites)]

    def _is_news(self, wanted: Values | None) -> bool:
        """Whether a term of these values would do more than cancel one that is there."""
        present = (self._share(site, site.node) for site in self.sites if site.is_number and not is_scalar(site.node))
        return wanted is not None and all(self.screen.ratio(wanted, share) != -1 for share in present)

    @cached_property
    def _vacancies(self) -> dict[Site, Values]:
        """For each term of a sum, the share that another must have in its place."""
        sites = (site for site in self.sites if site.parent.node.is_Add and site.node.has(Quantity))
        wanted = {site: self._without(own) for site in sites if (own := self._share(site, site.node))}
        return {site: values for site, values in wanted.items() if self._is_news(values)}

    def _added(self, term: Expr, unit: Values, sites: list[Site], cost: float) -> Iterator[Edit]:
        for site in sites if self.screen.ratio(self.gap, unit) is not None and self._is_news(self.gap) else ():
            factor = None if site.parent.node.is_Add else self.screen.ratio(self.gap, self._share(site, term))
            if factor is not None:
                new, clumsiness = factor * term, self._clumsiness(factor, term, site)
                yield Edit(cost + clumsiness / 8, "missing term", [site], site.node + new, (site.node, new))

    def _clumsiness(self, factor: Expr, term: Expr, site: Site) -> float:
        """Least for a plain term, in the statement's own densities, that joins a sum."""
        of_factor = (factor not in (1, -1)) + len(factor.free_symbols) + factor.as_coeff_Mul()[0].is_negative / 16
        of_place = (not site.node.is_Add) / 2 + len(site.path) / 16
        is_strange = isinstance(term, Expect | log) and not all(map(self.stock.is_familiar, term.atoms(RN)))
        return of_factor + of_place + (is_strange + isinstance(term, Expect) * len(term.args[2:])) / 2

    def _exchanged(self, term: Expr, unit: Values, sites: list[Site], cost: float) -> Iterator[Edit]:
        for site in sites:
            if self.screen.ratio(wanted := self._vacancies.get(site), unit) is not None:
                factor = self.screen.ratio(wanted, self._share(site, term))
                yield from () if factor is None else [Edit(cost, "term", [site], factor * term)]
