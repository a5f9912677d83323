"""Points at run time: rationals, inexact numbers, and tuples of these. They are keys, so equality must be certain."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from flint import fmpq
from sympy import Basic, Float, Tuple

from symgibbs.numerics.arithmetic import Number, is_zero, sign, to_mpf, to_sympy

type Key = Any
"""An int, a fmpq that is not whole, an Inexact, or a tuple of keys."""

type Masses = dict[Key, Number]
"""A measure, as its points of positive mass."""


@dataclass(frozen=True)
class Inexact:
    """A ball or a series as a point. Two with one origin are the same number."""

    origin: Hashable
    value: Number = field(compare=False)


def as_key(value: Number, origin: Hashable = None) -> Key:
    if type(value) is int:
        return value
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else value
    return 0 if is_zero(value) else Inexact(object() if origin is None else origin, value)


def number_at(key: Key) -> Number:
    return key.value if type(key) is Inexact else key


def flattened(key: Key) -> tuple[Key, ...]:
    return tuple(leaf for part in key for leaf in flattened(part)) if type(key) is tuple else (key,)


def is_exact(key: Key) -> bool:
    return all(map(is_exact, key)) if type(key) is tuple else type(key) is not Inexact


def require_distinct(keys: Iterable[Key]) -> None:
    """Raise `Uncertain` if two different keys may stand for one point."""
    for first, second in combinations({leaf for key in keys for leaf in flattened(key)}, 2):
        if Inexact in (type(first), type(second)):
            sign(number_at(first) - number_at(second))


def key_to_sympy(key: Key) -> Basic:
    if type(key) is tuple:
        return Tuple(*map(key_to_sympy, key))
    return Float(to_mpf(key.value, 53)) if type(key) is Inexact else to_sympy(key)
