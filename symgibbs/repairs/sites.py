"""The places in a claim where an edit can be made, and what is within reach at each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import Any

from sympy import Add, Basic, Derivative, Expr, Lambda, Mul, Subs, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import Node, Over, leaves, substitute
from symgibbs.language.concrete import Channel, Finite, Table
from symgibbs.language.integrals import Expect
from symgibbs.language.measures import Named
from symgibbs.language.moments import ExpectedVariation, GeneralizationError, Variation
from symgibbs.language.random_variables import OverVariables
from symgibbs.language.spaces import Point, SpaceExpr
from symgibbs.language.terms import MeasureExpr, Quantity

LINEAR_IN_FIRST = (Expect, Sum, Derivative, Subs, Variation, ExpectedVariation, GeneralizationError)


@dataclass(frozen=True, eq=False)
class Site:
    """An occurrence of `node`, as an argument of its parent. The root is the pair of sides."""

    node: Any
    parent: Any = None
    position: int = 0
    symbols: frozenset[Basic] = frozenset()  # those that have a meaning here

    @cached_property
    def path(self) -> tuple[int, ...]:
        return () if self.parent is None else (*self.parent.path, self.position)

    @cached_property
    def is_linear(self) -> bool:
        """Whether its side is an affine function of it."""
        if len(self.path) == 1:
            return isinstance(self.node, Expr)
        above = self.parent.node
        return self.parent.is_linear and (
            isinstance(above, Add | Mul) or (self.position == 0 and isinstance(above, LINEAR_IN_FIRST))
        )

    @property
    def has_value(self) -> bool:
        """To sympy, a point and a function are expressions too."""
        return isinstance(self.node, Expr) and not isinstance(self.node, Point | Lambda)

    @property
    def is_number(self) -> bool:
        """Whether it is a number of its own, and not a factor of a product."""
        return self.has_value and not self.parent.node.is_Mul

    @cached_property
    def ancestors(self) -> list[Basic]:
        return [] if self.parent is None else [self.parent.node, *self.parent.ancestors]

    @property
    def is_compound(self) -> bool:
        """Whether it is a measure or a function that an author would define once, and then use by a name."""
        return isinstance(self.node, MeasureExpr | Lambda) and not isinstance(self.node, Named)

    @property
    def shown(self) -> Site:
        """The smallest term around it that a reader would recognise."""
        node = self.node
        is_term = isinstance(node, Expr) and (node.has(Quantity, AppliedUndef) or (self.is_linear and self.is_number))
        is_measure = isinstance(node, MeasureExpr) and not isinstance(node, Named) and len(node.args) > 2
        return self if is_term or is_measure or len(self.path) == 1 else self.parent.shown

    def share(self, term: Expr) -> Expr:
        """What `term` adds to rhs − lhs if it is added at this linear site."""
        if len(self.path) == 1:
            return term if self.position else -term
        above = self.parent.node
        return self.parent.share(term if above.is_Add else _with(above, self.position, term))

    def adapted(self, term: Basic) -> Iterator[Basic]:
        """The term, which stands elsewhere, with its points replaced by those that have a meaning here."""
        own = sorted((s for s in term.free_symbols if isinstance(s, Symbol) and s not in self.symbols), key=str)
        points = sorted((s for s in self.symbols if isinstance(s, Point)), key=str)
        options = [[p for p in points if p.space == getattr(symbol, "space", None)] for symbol in own]
        for choice in islice(product(*options), 4):
            yield substitute(term, dict(zip(own, choice, strict=True)))


def sites_under(site: Site) -> Iterator[Site]:
    node = site.node
    if isinstance(node, Named | SpaceExpr | Finite | Channel | Table):
        return
    symbols = frozenset({*node.free_symbols, *leaves(node.signature)}) if isinstance(node, Lambda) else site.symbols
    children = []
    for position in reversed(range(len(node.args))):
        if not _is_fixed(node, position):
            children.append(Site(node.args[position], site, position, symbols))
        symbols = symbols.union(bound_by(node, position))
    for child in reversed(children):
        yield child
        yield from sites_under(child)


def _is_fixed(node: Any, position: int) -> bool:
    """A variable where it is bound, or the joint law that random variables carry along."""
    if isinstance(node, Over | Lambda):
        return position == 0
    if isinstance(node, Sum | Derivative | Subs):
        return position > 0 and not (isinstance(node, Subs) and position == 2)
    if isinstance(node, OverVariables):
        return position == len(node.args) - 1
    return isinstance(node, Node) and not isinstance(node.args[position], Over) and node.bound_at(position) is not None


def bound_by(node: Any, position: int) -> list[Basic]:
    if isinstance(node, Sum) and position:
        return [node.args[position][0]]
    if isinstance(node, Subs) and position == 1:
        return list(node.variables)
    variable = node.bound_at(position) if isinstance(node, Node) else None
    return [] if variable is None else leaves(variable)


def _with(node: Basic, position: int, argument: Basic) -> Basic:
    return node.func(*node.args[:position], argument, *node.args[position + 1 :])


def replaced(node: Any, paths: Iterable[tuple[int, ...]], new: Basic) -> Any:
    """`new` is put at each path as it is, so that the binders above it capture its points."""
    below: dict[int, list[tuple[int, ...]]] = {}
    for path in paths:
        if not path:
            return new
        below.setdefault(path[0], []).append(path[1:])
    return node.func(*(replaced(part, below[k], new) if k in below else part for k, part in enumerate(node.args)))


def root_of(statement: Any) -> Site:
    sides, over = Tuple(statement.lhs, statement.rhs), statement.almost_everywhere
    scalars = (s for s in Tuple(*statement.given).free_symbols if not isinstance(s, Point))
    return Site(sides, symbols=frozenset({*sides.free_symbols, *scalars, *(leaves(over.variable) if over else ())}))
