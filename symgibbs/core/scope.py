"""What is known at a place in a statement, and the record of what reading it there requires."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sympy import Basic, Dummy, GreaterThan, Tuple

from symgibbs.core import renaming
from symgibbs.core.atoms import NOTHING, Atom, Kind, Unsupported, Where, World
from symgibbs.language.binding import Over, as_binder
from symgibbs.language.terms import Condition


class Need(NamedTuple):
    """A condition that was not shown, with the binders around it. `Dirac(y) << Q` asks that the law of y be ≪ Q."""

    condition: Basic
    binders: tuple[Over, ...]


class Arbitrary(Dummy):
    """The variable of a condition that must hold at each of its values, so that only a lemma may speak of it."""


class Shown(GreaterThan):
    """A bound that follows from the hypotheses, and so holds at every value of a parameter at which they do."""


class AlmostEverywhere(Condition):
    """`AlmostEverywhere(relation, (y, M), ...)`: the relation holds for almost every y."""

    def __new__(cls, relation: Basic, *binders: Any) -> Any:
        return Basic.__new__(cls, relation, *map(as_binder, binders)) if binders else relation


@dataclass
class Ledger:
    missing: list[Need] = field(default_factory=list)  # without these a side may be undefined or infinite
    hints: list[Need] = field(default_factory=list)  # without these a derivative is read off its support
    cache: dict[Hashable, Any] = field(default_factory=dict)
    domains: dict[Any, set[Any]] = field(default_factory=dict)  # the spaces on which each function is read
    constrained: set[Any] = field(default_factory=set)  # functions of which something is assumed at every point
    pinned: set[Basic] = field(default_factory=set)  # symbols that the hypotheses may hold at one value alone
    unfold: bool = False  # read named laws and optimisers by their formulas, and forget that their mass is 1


def is_free_point(variable: Atom) -> bool:
    """Whether it stands for a free point of the statement, which no binder and no rule may move."""
    return isinstance(variable.label[0], tuple) and variable.label[0][0] == "free"


class Scope(NamedTuple):
    where: Where
    ledger: Ledger
    points: dict[Basic, Atom]
    binders: tuple[Over, ...] = ()
    depth: int = 0
    quantified: frozenset[Atom] = frozenset()  # in a hypothesis: the variables for all of which it holds
    premises: list[Atom] | None = None  # in a hypothesis: it speaks only of places where these are non-zero

    @property
    def world(self) -> World:
        return self.where.world

    def given(self, atoms: Iterable[Atom]) -> Scope:
        return self._replace(where=self.where.given(atoms))

    def new_point(self, sort: Any) -> tuple[Atom, Scope]:
        """Variables are named by their depth, so that equal integrands in different terms share their atoms."""
        names = iter(range(self.depth, 10**6))
        point = renaming.new_point(
            sort, lambda own: self.world.atom(Kind.VARIABLE, (f"v{next(names)}", own)), self.world
        )
        return point, self._replace(depth=next(names))

    def bind(self, variable: Basic, point: Atom) -> Scope:
        if not isinstance(variable, Tuple):
            return self._replace(points={**self.points, variable: point})
        if point.kind != Kind.TUPLE or len(point.parts) != len(variable):
            raise Unsupported(f"{variable} does not have the shape of its measure's points")
        scope = self
        for symbol, part in zip(variable, point.parts, strict=True):
            scope = scope.bind(symbol, part)
        return scope

    def under(self, over: Over, point: Atom) -> Scope:
        return self.bind(over.variable, point)._replace(binders=(over, *self.binders))

    def need(self, condition: Basic) -> None:
        self.ledger.missing.append(Need(condition, self.binders))

    def once[Result](self, term: Any, point: Atom | None, read: Callable[[Scope], Result]) -> Result:
        """Read a term once for each set of facts that bear on it."""
        values = frozenset([item for item in self.points.items() if item[0] in term.free])
        reached = NOTHING.union(*[value.variables for _, value in values], point.variables if point else ())
        loose = {fact for fact in self.where.facts if not all(map(is_free_point, fact.variables))}
        while near := {fact for fact in loose if not reached.isdisjoint(fact.variables)}:
            loose -= near
            reached = reached.union(*[fact.variables for fact in near])
        key = (term, point, values, self.where.facts - loose)
        ledger = self.ledger
        if key in ledger.cache:
            result, missing = ledger.cache[key]
            ledger.missing += missing
            return result
        needs, hints = len(ledger.missing), len(ledger.hints)
        result = read(self._replace(where=Where(self.world, key[-1])) if loose else self)
        if len(ledger.hints) == hints:  # a derivative off its support is another unknown each time
            ledger.cache[key] = result, list(dict.fromkeys(ledger.missing[needs:]))
        return result
