"""What a compiled term runs on: a model, which gives the unknowns their values, and the state of one evaluation."""

from collections.abc import Callable, Collection, Iterable
from itertools import product
from math import prod
from operator import itemgetter
from typing import Any, NoReturn

from sympy import Basic

from symgibbs.errors import InvalidInput
from symgibbs.language.spaces import REALS, SampleSpace, Space, SpaceExpr
from symgibbs.numerics.arithmetic import Number, Unsupported
from symgibbs.numerics.points import Key, Masses

MAX_STEPS = 10**8
MAX_POINTS = 4 * 10**6


class TooLarge(Unsupported):
    """A sum of more terms, or a table of more points, than the limit."""


class Model:
    """The finite set that stands for each abstract space. A subclass also gives values to the unknowns."""

    step_limit = MAX_STEPS

    def __init__(self) -> None:
        self.labels: dict[Space, dict[Key, None]] = {}

    def points(self, space: Space) -> dict[Key, None]:
        if space not in self.labels:
            raise InvalidInput(f"the instance says nothing of the space {space}; add its points, as in {space}: [0, 1]")
        return self.labels[space]

    def admit(self, space: SpaceExpr, keys: Collection[Key]) -> None:
        """Make these keys points of the space."""
        if isinstance(space, Space):
            if space != REALS:
                self.add_points(space, keys)
        elif not all(type(key) is tuple for key in keys):
            raise InvalidInput(f"a point of {space} must be a tuple")
        elif isinstance(space, SampleSpace):
            self.admit(space.base, [part for key in keys for part in key])
        else:
            for position, factor in enumerate(space.factors):
                self.admit(factor, [key[position] for key in keys])

    def add_points(self, space: Space, keys: Collection[Key]) -> None:
        self.labels.setdefault(space, {}).update(dict.fromkeys(keys))

    def note_arguments(self, function: Any, arguments: tuple[Key, ...]) -> None:
        """Called where a function that has a formula is read."""

    @property
    def size(self) -> int:
        return sum(map(len, self.labels.values()))

    def masses(self, run: Run, unknown: Basic, source: Key = None) -> Masses:
        """A measure, or the row of a kernel."""
        _missing(unknown)

    def value(self, unknown: Any, arguments: tuple[Key, ...] = ()) -> Number:
        """A symbol, or a function at its arguments."""
        _missing(unknown)


def _missing(unknown: Any) -> NoReturn:
    raise InvalidInput(f"{unknown} has no value; give it one in the instance")


class Run(dict[Any, Any]):
    """One evaluation: the values of the bound variables, by slot, and of the sub-terms already computed."""

    def __init__(self, model: Model, exact: bool = True) -> None:
        self.model = model
        self.exact = exact  # if not, long tables are read as balls, which is much quicker
        self.steps = 0
        self.has_inexact_points = False

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.model.step_limit:
            raise TooLarge(f"the sums have more than {self.model.step_limit:,} terms; use a smaller instance")

    def reserve(self, points: int) -> None:
        if points > MAX_POINTS:
            raise TooLarge(f"a measure may have {MAX_POINTS:,} points at most; use a smaller space or sample")
        self.spend(points)

    def tuples(self, factors: list[Any]) -> Iterable[tuple[Key, ...]]:
        self.reserve(prod(map(len, factors)))
        return product(*factors)


type Code = Callable[[Run], Any]


def memoised(code: Code, slots: list[int]) -> Code:
    """`code`, computed once in a run for each value of the variables in `slots`."""
    token = object()
    variables = itemgetter(*slots) if slots else None

    def remembered(run: Run) -> Any:
        key = token if variables is None else (token, variables(run))
        value = run.get(key)
        if value is None:
            value = run[key] = code(run)
        return value

    return remembered


class Binder:
    """Sets a variable, or a tuple of them. `shape` is a slot, or a tuple of shapes."""

    def __init__(self, shape: Any, slots: list[int]) -> None:
        self.shape, self.slots = shape, slots

    def each(self, run: Run, body: Code, keys: Collection[Key]) -> list[Any]:
        """The value of `body` at each of the keys."""
        run.spend(len(keys))
        shape, values = self.shape, []
        outer = [(slot, run[slot]) for slot in self.slots if slot in run]
        try:
            if type(shape) is int:
                for run[shape] in keys:
                    values.append(body(run))
            else:
                for key in keys:
                    _assign(run, shape, key)
                    values.append(body(run))
        finally:
            run.update(outer)
        return values

    def at(self, run: Run, body: Code, key: Key) -> Any:
        return self.each(run, body, (key,))[0]


def _assign(run: Run, shape: Any, key: Key) -> None:
    if type(shape) is int:
        run[shape] = key
    elif type(key) is not tuple or len(key) != len(shape):
        raise InvalidInput(f"the point {key} does not have the {len(shape)} coordinates that are asked of it")
    else:
        for part, value in zip(shape, key, strict=True):
            _assign(run, part, value)
