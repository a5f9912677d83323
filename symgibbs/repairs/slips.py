"""Edits that undo a slip of the pen at one site. They are only proposed here: the screen tries each."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import combinations
from math import log as ln
from typing import Any

from sympy import Add, Basic, Lambda, Mul, Pow, Rational, S, Symbol, Tuple, exp, log
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import Node, Over
from symgibbs.language.constructions import Marginal, MeanMarginal
from symgibbs.language.derived import Functional
from symgibbs.language.divergences import KL, FDivergence, LautumInformation, MutualInformation
from symgibbs.language.gibbs import Gibbs
from symgibbs.language.random_variables import RandomVariable
from symgibbs.language.spaces import REALS, Point
from symgibbs.language.terms import MeasureExpr, MeasureSum, Quantity
from symgibbs.proving.residual import is_scalar
from symgibbs.repairs.changes import Edit, sign_cost
from symgibbs.repairs.sites import Site
from symgibbs.repairs.stock import ILL_FORMED, Stock, built

type Slip = Callable[[Site, Stock], Iterable[tuple[float, str, Basic]]]
"""The cost, the kind and the new term of each edit at a site."""

CONSTANTS = [Rational(2) ** k for k in range(-3, 4)]


def edits(stock: Stock, *slips: Slip) -> Iterator[Edit]:
    """At each site alone; and at all that hold the same part of a repeated term, which the author wrote but once."""
    groups: dict[Any, list[Site]] = {}
    for site in stock.sites:
        owner = site.parent.parent if isinstance(site.parent.node, Over) else site.parent
        if site.is_compound:
            groups.setdefault(site.node, []).append(site)
        elif isinstance(owner.node, Node):
            groups.setdefault((owner.node, site.path[len(owner.path) :]), []).append(site)
    choices = [*([site] for site in stock.sites), *(group for group in groups.values() if len(group) > 1)]
    for sites in sorted(choices, key=lambda sites: Lambda in map(type, sites[0].ancestors)):  # generators are slow
        for slip in slips:
            with suppress(*ILL_FORMED):
                found = (edit for edit in slip(sites[0], stock) if edit[2] != sites[0].node)
                yield from (Edit(cost + (len(sites) > 1) / 4, kind, sites, new) for cost, kind, new in found)


def signs(site: Site, stock: Stock) -> Iterator[tuple[float, str, Basic]]:
    if site.is_number:
        is_parameter = is_scalar(site.node) and not site.parent.node.is_Pow
        yield sign_cost(site.node) + (0 if site.is_linear else 1 if is_parameter else 2) / 16, "sign", -site.node


def swaps(site: Site, stock: Stock) -> Iterator[tuple[float, str, Basic]]:
    node: Any = site.node
    if isinstance(site.node, MeasureSum) or not isinstance(site.node, Node | AppliedUndef | Tuple):
        return
    movable = [s.position for s in stock.sites if s.parent is site]
    for first, second in combinations(movable, 2):
        arguments = list(node.args)
        one, other = arguments[first], arguments[second]
        if any(isinstance(one, kind) and isinstance(other, kind) for kind in (MeasureExpr, Point, Tuple)) or (
            is_scalar(one) and is_scalar(other)
        ):
            arguments[first], arguments[second] = other, one
            yield from (
                (0.875 if stock.is_familiar(new) else 1.25, "swap", new) for new in built(node.func, [arguments])
            )


def constants(site: Site, stock: Stock) -> Iterator[tuple[float, str, Basic]]:
    """For an inequality, where no equation gives the factor. The nearest constant loses least."""
    if site.is_number and site.node != 0:
        own = abs(site.node.as_coeff_Mul()[0])
        for constant in dict.fromkeys([*CONSTANTS, own + 1, abs(own - 1) or own]):
            yield 1.5 + abs(ln(constant / own)) / 4, "factor", site.node * constant / own


def measures(site: Site, stock: Stock) -> Iterator[tuple[float, str, Basic]]:
    yield from _other_measures(site, stock.measures, 2)
    if isinstance(site.node, Marginal):
        yield 2, "measure", MeanMarginal(site.node.args[0])


def implied_measures(site: Site, stock: Stock) -> Iterator[tuple[float, str, Basic]]:
    yield from _other_measures(site, stock.implied_measures, 3)
    if isinstance(site.node, MeasureExpr):
        tilts = ((g.args[0], (g.args[1].variable, site.node), g.args[2]) for g in stock.all_of(Gibbs))
        yield from _other_measures(site, built(Gibbs, tilts), 3.25)


def _other_measures(site: Site, others: Iterable[MeasureExpr], cost: float) -> Iterator[tuple[float, str, Basic]]:
    if isinstance(site.node, MeasureExpr):
        for other in others:
            if site.node.space == other.space or REALS in (site.node.space, other.space):
                yield from ((cost + 2 * (other in site.ancestors), "measure", new) for new in site.adapted(other))


def names(site: Site, stock: Stock) -> Iterator[tuple[float, str, Basic]]:
    """Another point, symbol, function or random variable."""
    node, found = site.node, list[Basic]()
    if isinstance(node, Symbol):
        space = getattr(node, "space", None)
        found += sorted((s for s in site.symbols if s.is_Symbol and getattr(s, "space", None) == space), key=str)
    elif isinstance(node, AppliedUndef):
        found += [call.func(*node.args) for call in stock.all_of(AppliedUndef) if len(call.args) == len(node.args)]
    elif isinstance(node, RandomVariable):
        found += stock.variables
    elif isinstance(node, Tuple) and all(isinstance(part, RandomVariable) for part in node):
        found += [Tuple(*(part for part in (*node, v) if part != v or v not in node)) for v in stock.variables]
    return ((2, "parameter", new) for new in dict.fromkeys(found))


def parameters(site: Site, stock: Stock) -> Iterator[tuple[float, str, Basic]]:
    """A number in a place where the claim is not linear: an exponent, the λ of a Gibbs measure, under a logarithm."""
    node = site.node
    if site.is_number and not site.is_linear:
        own = node.as_coeff_Mul()[0]
        factors = [
            2,
            S.Half,
            *([1 / abs(own)] if own else []),
            *(s**k for s in stock.symbols if s in site.symbols for k in (1, -1)),
        ]
        yield from ((2.25 + (not is_scalar(node)) / 8, "factor", node * factor) for factor in factors)
        if is_scalar(node):
            others = [s.node for s in stock.sites if s.is_number and not s.is_linear and is_scalar(s.node)]
            shifted = (node + sign * step for step in (1, *stock.symbols) for sign in (1, -1))
            found = dict.fromkeys([*shifted, 1 - node, *others, *(-other for other in others), S.One])
            yield from ((2.5, "parameter", new) for new in found if new != 0 and new.free_symbols <= site.symbols)
        if site.parent.node.is_Add:
            yield 2.5, "spurious term", S.Zero
    if site.has_value and node.free_symbols:
        yield 2.25, "parameter" if is_scalar(node) else "term", 1 / node
        if site.parent.node.is_Mul and not (is_scalar(node) and site.is_linear):
            yield 2.75, "factor", S.One


def operations(site: Site, stock: Stock) -> Iterator[tuple[float, str, Basic]]:
    """A sum for a product, a lost logarithm or square, one divergence for another."""
    node, found = site.node, list[Basic]()
    if isinstance(node, Add | Mul) and len(node.args) == 2:
        found.append((Mul if node.is_Add else Add)(*node.args))
    if isinstance(node, log | exp | Pow):
        found.append(node.args[0])
    if node.is_Pow and node.exp == 2:  # a slip in one factor made it a square
        alike = (other for other in (*stock.plain_terms, *stock.means, *stock.ratios) if type(other) is type(node.base))
        found += [node.base * new for other in alike for new in site.adapted(other)]
    if isinstance(node, Quantity | AppliedUndef) or (node.is_Add and site.is_number):
        found += [log(node), exp(node), node**2]
    if isinstance(node, Lambda) and isinstance(site.parent.node, FDivergence):
        found.append(Lambda(node.variables, node.variables[0] * log(node.variables[0])))
    if isinstance(node, Functional):
        kinds: list[Any] = [KL, MutualInformation, LautumInformation, *map(type, stock.all_of(Functional))]
        alike = (kind for kind in dict.fromkeys(kinds) if kind.parameters == node.parameters)
        found += [new for kind in alike for new in built(kind, [node.args])]
    return ((3, "term", new) for new in found)


def lost_parts(site: Site, stock: Stock) -> Iterator[tuple[float, str, Basic]]:
    """A term where the claim is not linear, or a factor that is no scalar."""
    if not site.is_number or (is_scalar(site.node) and site.parent.node.is_Pow):
        return
    if site.is_linear:
        for factor in (new for term in (*stock.masses, *stock.ratios) for new in site.adapted(term)):
            yield 4.25, "factor", site.node * factor
    elif not site.parent.node.is_Add:
        scales = [S.One, *(symbol**k for symbol in stock.symbols if symbol in site.symbols for k in (1, -1))]
        for term in (new for other in stock.plain_terms for new in site.adapted(other) if not new.has(site.node)):
            sums = (site.node + sign * scale * term for scale in scales for sign in (1, -1))
            yield from ((4, "term", new) for new in sums if new != 0)
