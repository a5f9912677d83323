"""What is known at a place in the paper: its declarations, definitions and assumptions."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from symgibbs.papers.meaning import names
from symgibbs.papers.tex.syntax import NOTHING, Tree


@dataclass(frozen=True)
class Declaration:
    """A `probability`, `measure`, `function`, `generator` or `scalar`, with the variables that it is written with."""

    kind: str
    name: Tree
    variables: tuple[Tree, ...] = ()
    conditions: tuple[Tree, ...] = ()
    is_labelled: bool = False
    """Whether the variables stand in the subscript, as in `P_{Y|X}`. The name is then without it."""
    is_guessed: bool = False
    time: int = field(default=0, compare=False)

    @property
    def is_measure(self) -> bool:
        return self.kind in ("probability", "measure")


@dataclass(frozen=True)
class Definition:
    """`name(arguments)` is `body`. Its `form` may instead make the body a `density` with respect to `reference`, one
    `proportional` to it, or the list of what a `posterior`, an `optimiser` or a `normaliser` is made of."""

    name: Tree
    conditions: tuple[Tree | None, ...]
    arguments: Tree
    body: Tree
    form: str = "value"
    reference: Tree = NOTHING
    problem: str = ""
    place: str = field(default="", compare=False)
    time: int = field(default=0, compare=False)

    @cached_property
    def variables(self) -> list[Tree]:
        """The arguments before the bar."""
        before = names.listed(names.cut(self.arguments, "\\mid", ";")[0])
        return [variable for variable in before if variable != names.PLACEHOLDER]

    @cached_property
    def given(self) -> list[tuple[Tree, Tree]]:
        """Each condition's label and variable: X and x in `P_{Y|X=x}`, and x twice in `p(y | x)`."""
        labels = zip(names.variable_labels(self.name)[1], self.conditions, strict=False)
        after = [item for part in names.cut(self.arguments, "\\mid", ";")[1:] for item in names.listed(part)]
        written = [(label, value or names.recased(label, capital=False)) for label, value in labels]
        return [(variable, variable) for variable in after] or written

    @cached_property
    def mentions(self) -> frozenset[Tree]:
        parts = [part for tree in (self.body, self.reference) for part in tree.walk() if names.is_name(part)]
        return frozenset(names.split_conditions(part)[0] for part in parts)

    @cached_property
    def labels(self) -> frozenset[Tree]:
        """The capitals that the body has only as labels of laws, such as the X and Y of `P_{Y|X}`."""
        laws = [part for part in self.mentions if names.letter(part) in names.MEASURE_LETTERS or "|" in str(part)]
        return frozenset(label for law in laws for group in names.variable_labels(law) for label in group)

    def is_parameter(self, tree: Tree) -> bool:
        """A name that the body does not use is part of the defined name, as the Y of `P_Y` is."""
        return names.is_name(tree) and names.split_conditions(tree)[0] in self.mentions and tree not in self.labels


@dataclass(frozen=True)
class Assumption:
    """A `relation`, a scalar that is an `integer`, an `almost everywhere` measure, or an `unread` comment."""

    kind: str
    tree: Tree
    place: str = field(default="", compare=False)


type Entry = Declaration | Definition


class Footprint(NamedTuple):
    """The objects that an assumption is about, and those that can always be chosen to meet it; or why it is unread."""

    objects: frozenset[str]
    free_ends: frozenset[str] = frozenset()
    is_of_random_variables: bool = False
    known: frozenset[Tree | None] = frozenset()
    unknown_heads: frozenset[str] = frozenset()
    problem: str = ""

    def outlasts(self, entry: Entry) -> bool:
        """Whether the assumption reads the same once the entry is known."""
        is_met = entry.name in self.known or names.head(entry.name) in self.unknown_heads
        return not (is_met or self.problem or (self.is_of_random_variables and isinstance(entry, Definition)))


@dataclass(frozen=True)
class Scope:
    """It never changes, so each step of a paper keeps its own and can be checked at any time."""

    entries: dict[str, tuple[Entry, ...]] = field(default_factory=dict)
    assumptions: tuple[Assumption, ...] = ()
    scalars: frozenset[Tree] = frozenset()
    """The names that have stood as numbers, so that a bracket after one of them is a factor."""
    footprints: dict[Assumption, Footprint] = field(default_factory=dict, compare=False)
    """A cache, shared by the scopes that have the same entries."""

    def about(self, name: Tree) -> tuple[Entry, ...]:
        """What is known of the names with this head, the latest last."""
        return self.entries.get(names.head(name), ())

    def latest(self, name: Tree) -> Entry | None:
        """The last word on this very name, or on the family of laws that its labels put it in."""
        family = names.unlabelled(name)
        for entry in reversed(self.about(name)):
            if entry.name == (family if isinstance(entry, Declaration) and entry.is_labelled else name):
                return entry
        return None

    def is_measure(self, name: Tree) -> bool:
        return isinstance(entry := self.latest(name), Declaration) and entry.is_measure

    def may_be_measure(self, name: Tree) -> bool:
        kinds = {entry.is_measure for entry in self.about(name) if isinstance(entry, Declaration)}
        return True in kinds or (not kinds and names.letter(name) in names.MEASURE_LETTERS)

    def adding(self, item: Entry | Assumption) -> Scope:
        if isinstance(item, Assumption):
            return self if item in self.assumptions else replace(self, assumptions=(*self.assumptions, item))
        older = self.about(item.name)
        if older[-1:] == (item,) and isinstance(item, Declaration):
            return self
        kept = (*(entry for entry in older if entry != item), item)
        footprints = {key: found for key, found in self.footprints.items() if found.outlasts(item)}
        return replace(self, entries={**self.entries, names.head(item.name): kept}, footprints=footprints)

    def with_scalars(self, scalars: set[Tree]) -> Scope:
        return self if scalars <= self.scalars else replace(self, scalars=self.scalars | scalars)
