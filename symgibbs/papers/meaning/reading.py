"""The state of reading one statement.

A paper does not say which space a measure is on, or whether t is a point or a number. That is learnt from use:
when a later part of a formula changes how an earlier part must be read, the reading starts again, knowing more.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sympy import Basic, Expr, Symbol

from symgibbs.language.spaces import REALS, Point, ProductSpace, SampleSpace, Space, SpaceExpr
from symgibbs.language.terms import MeasureExpr
from symgibbs.papers.meaning import names
from symgibbs.papers.meaning.scope import Declaration, Scope
from symgibbs.papers.tex.syntax import Tree
from symgibbs.papers.tex.tokens import Unreadable, shortened

MAX_PASSES = 100
MAX_TERMS = 5_000
MAX_NESTING = 60
type Inputs = tuple[tuple[Tree, Basic], ...]


class _Again(Exception):
    pass


@dataclass(frozen=True)
class Law:
    """A measure, with the names of its coordinates if the paper gives any."""

    measure: MeasureExpr
    labels: tuple[Tree, ...] = ()
    written: tuple[Tree, ...] = ()
    """The labels in the paper's order, where that is not the measure's."""
    inputs: Inputs = ()
    """For a kernel such as `P_{Y|X}`, each condition that has no value yet, and the point that stands for it."""


type Value = Expr | Law


class Closure(NamedTuple):
    """An argument, read where it was written."""

    tree: Tree
    context: Context


class Shadowed:
    """A parameter of an outer definition. It is not clear whether an inner one should follow it."""


class Spaces:
    def __init__(self) -> None:
        self._slots: dict[Hashable, SpaceExpr] = {}
        self._merged: dict[SpaceExpr, SpaceExpr] = {}
        self._names: set[str] = set()

    def of(self, slot: Hashable, letter: str = "S", like: SpaceExpr | None = None) -> SpaceExpr:
        if slot not in self._slots:
            self._slots[slot] = like if like is not None and like != REALS else self.new(letter)
        return self._resolved(self._slots[slot])

    def new(self, letter: str) -> Space:
        name = letter.lstrip("\\").title() or "S"
        while name in self._names:
            name += "'"
        self._names.add(name)
        return Space(name)

    def _resolved(self, space: SpaceExpr) -> SpaceExpr:
        if isinstance(space, ProductSpace):
            return ProductSpace(*map(self._resolved, space.factors))
        if isinstance(space, SampleSpace):
            return SampleSpace(self._resolved(space.base), space.size)
        return self._resolved(self._merged[space]) if space in self._merged else space

    def unify(self, first: SpaceExpr | None, second: SpaceExpr | None) -> None:
        if first == second or first in (None, REALS) or second in (None, REALS):
            return
        for one, other in ((second, first), (first, second)):
            if type(one) is Space and other is not None and not other.has(one):
                self._merged[one] = other
                raise _Again
        if isinstance(first, SampleSpace) and isinstance(second, SampleSpace) and first.size == second.size:
            self.unify(first.base, second.base)
        elif first is not None and second is not None and len(first.factors) == len(second.factors) > 0:
            for pair in zip(first.factors, second.factors, strict=True):
                self.unify(*pair)
        else:
            raise Unreadable("it compares things on different spaces, such as a joint law and a marginal")


@dataclass
class Pass:
    """What one attempt at a statement has met."""

    roles: dict[str, str] = field(default_factory=dict)
    undeclared: dict[str, str] = field(default_factory=dict)
    """The comment that would declare each undeclared measure or function."""
    doubts: list[str] = field(default_factory=list)
    """Why a counterexample to this reading might not refute what the paper means."""
    looked_up: set[Tree] = field(default_factory=set)
    conventions: set[str] = field(default_factory=set)
    spelling: dict[Basic, str] = field(default_factory=dict)
    scalars: dict[Symbol, Tree] = field(default_factory=dict)
    free_points: dict[Basic, Tree] = field(default_factory=dict)
    bound: list[str] = field(default_factory=list)
    arities: dict[str, int] = field(default_factory=dict)
    open_ended: list[Tree] = field(default_factory=list)
    """The variables of operators that have no closing bracket."""
    terms: int = 0
    nesting: int = 0


class Reading:
    def __init__(self, scope: Scope, evaluate: Callable[[Tree, Context], Value]) -> None:
        self.scope, self.evaluate = scope, evaluate
        self.spaces = Spaces()
        self.facts: set[tuple[Any, ...]] = set()
        self.guessed: list[Declaration] = []
        self.bare: set[Tree] = set()
        """The names that the formula writes somewhere as a factor with no bracket after it."""
        self.now = Pass()
        self._names: dict[str, str] = {}

    def run[Result](self, read: Callable[[Context], Result]) -> Result:
        for _ in range(MAX_PASSES):
            self.now = Pass()
            try:
                return read(Context(self))
            except _Again:
                continue
        raise Unreadable("it has too many names whose roles depend on each other")

    def learn(self, *facts: tuple[Any, ...]) -> None:
        """Start again if any of these is new."""
        if not self.facts.issuperset(facts):
            self.facts.update(facts)
            raise _Again

    def known(self, kind: str) -> list[tuple[Any, ...]]:
        """The facts of one kind that have been learnt, in a fixed order."""
        return sorted((fact[1:] for fact in self.facts if fact[0] == kind), key=repr)

    def name(self, text: str, role: str = "") -> str:
        """The name of the sympy object for `text`, which can play only one role in a statement."""
        if role and self.now.roles.setdefault(text, role) != role:
            raise Unreadable(f"{shortened(text)} is used both as a {self.now.roles[text]} and as a {role}")
        if text not in self._names:
            name = names.sympy_name(text)
            while name in self._names.values():
                name += "'"
            self._names[text] = name
        return self._names[text]

    def doubt(self, reason: str) -> None:
        self.now.doubts += [] if reason in self.now.doubts else [reason]


@dataclass(frozen=True)
class Context:
    reading: Reading
    bindings: dict[Tree, Any] = field(default_factory=dict)
    """For a name: a bound point or index, a `Closure`, or `Shadowed`."""
    points: tuple[Basic, ...] = ()
    """Where a function that is written with no argument is read."""
    is_anonymous: bool = False
    """Whether the paper gives those points no name, as in ∫ f dP."""
    is_summand: bool = False
    """Whether a density among the factors may be the weight of a sum."""
    wants_measure: bool = False
    wants_kernel: bool = False
    """Whether a kernel is being combined with a law, so that the X of `P_{Y|X}` is not a variable bound further out."""
    like: SpaceExpr | None = None
    """The space to try for a measure that is met for the first time."""
    time: int | None = None
    """Inside a definition, when it was made."""

    def but(self, **changes: Any) -> Context:
        return replace(self, **changes)

    def value(self, tree: Tree) -> Value:
        with self.nested():
            return self.reading.evaluate(tree, self)

    @contextmanager
    def nested(self) -> Iterator[None]:
        now = self.reading.now
        now.terms += 1
        now.nesting += 1
        if now.terms > MAX_TERMS or now.nesting > MAX_NESTING:
            raise Unreadable("it is too large or too deep once its definitions are unfolded; does one use itself?")
        yield
        now.nesting -= 1

    @contextmanager
    def closing(self) -> Iterator[None]:
        """A bracket: the operators inside it reach no further."""
        start = len(self.reading.now.open_ended)
        yield
        del self.reading.now.open_ended[start:]

    def number(self, tree: Tree) -> Expr:
        return as_number(self.but(wants_measure=False, wants_kernel=False).value(tree), tree)

    def law(self, tree: Tree, like: SpaceExpr | None = None) -> Law:
        """The tree as a measure, even if it is written as a density."""
        law = self.but(wants_measure=True, like=like).value(Tree("law", "", (tree,)))
        if not isinstance(law, Law):
            raise Unreadable(f"{shortened(str(tree))} stands where a measure is needed")
        name, *variables = tree.spread("product")
        is_integrator = len(variables) == 1 and "|" not in str(variables[0]) and names.is_capital(name)
        self.spell(law.measure, name if is_integrator and variables[0].kind == "group" else tree)
        return law

    def spell(self, term: Basic, tree: Tree) -> None:
        """Remember how the paper writes a term, unless it is in terms of a definition's parameters."""
        parameters = {name for name, value in self.bindings.items() if isinstance(value, Closure)}
        if not parameters or not any(names.split_conditions(part)[0] in parameters for part in tree.walk()):
            self.reading.now.spelling.setdefault(term, str(tree))

    @contextmanager
    def binding(self, variables: Sequence[Tree], spaces: Sequence[SpaceExpr]) -> Iterator[Context]:
        """A context inside a binder, whose `points` are the bound ones. With no variables, they are anonymous."""
        bound, points = self.reading.now.bound, []
        for position, space in enumerate(spaces):
            name = self.reading.name(str(variables[position])) if variables else "u"
            while name in bound or ("free", name) in self.reading.facts:
                name += "'"
            bound.append(name)
            points.append(Point(name, space))
        if not all(map(names.is_letter, variables)) or len(set(variables)) < len(variables):
            raise Unreadable(f"{shortened(', '.join(map(str, variables)))} is not a list of distinct variables")
        self.reading.now.spelling.update(zip(points, map(str, variables), strict=False))
        bindings = {**self.bindings, **dict(zip(variables, points, strict=False))}
        yield self.but(
            bindings=bindings, points=tuple(points), is_anonymous=not variables, is_summand=False, wants_kernel=False
        )
        del bound[len(bound) - len(points) :]

    def held(self, value: Basic) -> Closure:
        """A point that has been read already, as an argument."""
        name = names.named("\\imath")
        return Closure(name, Context(self.reading, {name: value}))


def as_number(value: Value, tree: Tree) -> Expr:
    if isinstance(value, Law):
        raise Unreadable(f"{shortened(str(tree))} is a measure, where a number is needed")
    return value
