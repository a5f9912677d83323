"""Random finite instances. Each number is drawn when it is first read, and can then be changed."""

from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass
from random import Random
from typing import Any

from flint import fmpq
from sympy import Basic

from symgibbs.language.measures import Kernel, Measure, ProbabilityMeasure
from symgibbs.language.spaces import Space
from symgibbs.numerics.arithmetic import Number, Uncertain, Unsupported
from symgibbs.numerics.domains import Domain, domain_of
from symgibbs.numerics.points import Key, Masses, as_key, is_exact
from symgibbs.numerics.program import Program
from symgibbs.numerics.runs import Model, Run, TooLarge

MAX_LABELS = 12
WEIGHTS = Domain(signs=(1, 0))

type TableName = tuple[Any, Key]
"""An unknown, with the input of a kernel's row or None."""

type Cell = tuple[TableName, Key]


@dataclass(frozen=True)
class Style:
    points: int = 2
    sample: int = 2
    zeros: float = 0.0
    masses: str = "plain"  # or small, extreme, close
    values: str = "plain"  # or small, labels, unit, wide
    real_labels: bool = False
    uneven: bool = False  # whether some spaces have fewer points, and some integers are smaller


def random_style(rng: Random, program: Program, largest: int) -> Style:
    return Style(
        points=min(rng.choice((1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 5)), largest),
        sample=min(rng.choice((1, 2, 2, 2, 3, 3, 4)), largest),
        zeros=rng.choice((0, 0, 0, 0.2, 0.5)),
        masses=rng.choice(("plain", "small", "extreme", "close")),
        values=rng.choice(("plain", "small", "unit", "wide", *["labels"] * 3 * program.has_real_points)),
        real_labels=program.has_numeric_points and rng.random() < 0.5,
        uneven=rng.random() < 0.3,
    )


class NeedsFormula(Unsupported):
    """A function is read at an irrational argument, or differentiated, so a table cannot stand for it."""

    def __init__(self, function: Any, arguments: tuple[Key, ...]) -> None:
        self.function, self.arguments = function, arguments


class Draft(Model):
    """A probability measure is kept as weights, so that any one of them can change alone."""

    def __init__(self, program: Program, rng: Random, style: Style, step_limit: int) -> None:
        super().__init__()
        self.program, self.rng, self.style, self.step_limit = program, rng, style, step_limit
        self.tables: dict[TableName, dict[Key, Number]] = {}
        self.reads: dict[Cell, None] | None = None
        """If not None, the cells that are read are noted here."""
        self._centres: dict[Key, int] = {}

    def copy(self) -> Draft:
        twin = copy(self)
        twin.labels = {space: dict(labels) for space, labels in self.labels.items()}
        twin.tables = {name: dict(table) for name, table in self.tables.items()}
        return twin

    def cells(self) -> Iterator[Cell]:
        return ((name, key) for name, table in self.tables.items() for key in table)

    def __getitem__(self, cell: Cell) -> Number:
        return self.tables[cell[0]][cell[1]]

    def changed(self, cell: Cell, value: Number) -> Draft | None:
        """A copy with one number changed, if it may take that value."""
        name, key = cell
        if value not in allowed(name[0]):
            return None
        twin = self.copy()
        twin.tables[name][key] = as_key(value)
        if name[0] in self.program.sizes:  # every table on samples is now of the wrong size
            twin.tables = {other: table for other, table in twin.tables.items() if other[0].is_Symbol is True}
        return twin if not has_weights(name[0]) or any(twin.tables[name].values()) else None

    def points(self, space: Space) -> dict[Key, None]:
        if space not in self.labels:
            style = self.style
            count = self.rng.randint(min(2, style.points), style.points) if style.uneven else style.points
            keys = [as_key(fmpq(k, 2)) for k in self.rng.sample(range(-6, 7), count)] if style.real_labels else []
            self.labels[space] = dict.fromkeys(sorted(keys) or range(count))
        return self.labels[space]

    def add_points(self, space: Space, keys: Collection[Key]) -> None:
        if not all(map(is_exact, keys)):
            raise Uncertain("an irrational number is used as a point of an abstract space")
        self.points(space).update(dict.fromkeys(keys))
        if len(self.labels[space]) > MAX_LABELS:
            raise TooLarge("a space keeps growing")

    def masses(self, run: Run, unknown: Basic, source: Key = None) -> Masses:
        name = (unknown, source)
        if name not in self.tables:
            if source is not None:
                self.admit(unknown.source, [source])
            keys = self.program.top.points(unknown.space if source is None else unknown.target)(run)
            self.tables[name] = self._weights(keys, normalised=type(unknown) is not Measure)
        table = self.tables[name]
        run.spend(len(table) // 2)
        if self.reads is not None:
            self.reads.update(dict.fromkeys((name, key) for key in table))
        total = fmpq(sum(table.values()) if isinstance(unknown, ProbabilityMeasure | Kernel) else 1)
        return {key: weight / total for key, weight in table.items() if weight}

    def value(self, unknown: Any, arguments: tuple[Key, ...] = ()) -> Number:
        name = (unknown, None)
        table = self.tables.get(name)
        if table is None:
            table = self.tables[name] = {}
        if arguments not in table:
            if not is_exact(arguments):
                raise NeedsFormula(unknown, arguments)
            self.note_arguments(unknown, arguments)
            table[arguments] = self.draw(unknown)
        if self.reads is not None:
            self.reads[name, arguments] = None
        return table[arguments]

    def note_arguments(self, function: Any, arguments: tuple[Key, ...]) -> None:
        """A hypothesis that holds "for all" points must reach every argument at which a function is read."""
        for position, space in (
            self.program.argument_spaces.get(function, {}).items() if self.program.enumerated else ()
        ):
            if position < len(arguments) and not self.program.enumerated.isdisjoint(space.atoms(Space)):
                self.admit(space, [arguments[position]])

    def _weights(self, keys: list[Key], normalised: bool) -> dict[Key, Number]:
        rng, zeros = self.rng, self.style.zeros
        weights = {key: 0 if rng.random() < zeros else self.weight(key) for key in keys}
        if not any(weights.values()):
            weights[rng.choice(keys)] = 1
        if normalised or self.style.masses == "small":
            return weights
        mass = 1 + fmpq(rng.randint(-2, 2), 64) if self.style.masses == "close" else fmpq(*rng.sample(range(1, 6), 2))
        scale = mass / sum(weights.values())
        return {key: as_key(weight * scale) for key, weight in weights.items()}

    def weight(self, key: Key = None) -> Number:
        rng, kind = self.rng, self.style.masses
        if kind == "extreme":
            return rng.randint(1, 3) * 10 ** rng.choice((0, 0, 1, 2, 3, 6))
        if kind == "close":
            return 100 * self._centres.setdefault(key, rng.choice((1, 1, 1, 2, 9))) + rng.randint(-5, 5)
        return rng.randint(1, 3 if kind == "small" else 11)

    def draw(self, unknown: Any) -> Number:
        domain = allowed(unknown)
        if has_weights(unknown):
            return self.weight()
        for attempt in range(60):
            value = self._number(unknown, domain) if attempt < 20 else self.rng.randint(-12, 12)
            if value in domain:
                return as_key(value)
        raise Unsupported(f"no rational value meets the assumptions of {unknown}")

    def _number(self, unknown: Any, domain: Domain) -> Number:
        rng, style = self.rng, self.style
        if unknown in self.program.sizes:
            return rng.randint(1, style.sample) if style.uneven else style.sample
        if rng.random() < style.zeros / 2:
            return 0
        direction = rng.choice([s for s in domain.signs if s] or [0])
        if style.values == "labels":
            return rng.randrange(style.points) * (-1 if 1 not in domain.signs else 1)
        if domain.integer:
            return direction * rng.randint(1, 12 if style.values == "wide" else style.sample + (not unknown.is_Symbol))
        if style.values == "small":
            return direction * rng.choice((1, 1, 2, fmpq(1, 2)))
        if style.values == "unit":
            return fmpq(rng.randint(1, 11), 12) * (direction if 1 not in domain.signs else 1)
        if style.values == "wide":
            return direction * rng.randint(1, 9) * rng.choice((fmpq(1, 1000), fmpq(1, 20), 1, 1, 10, 100))
        return direction * fmpq(rng.randint(1, 13), rng.choice((3, 4, 5, 7)))


def has_weights(unknown: Any) -> bool:
    return isinstance(unknown, Measure | Kernel)


def allowed(unknown: Any) -> Domain:
    return WEIGHTS if has_weights(unknown) else domain_of(unknown)
