"""Reading numbers, tables and probability vectors as exact rationals."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from numbers import Rational as RationalNumber
from numbers import Real
from typing import Any

from flint import fmpq
from sympy import Float, Rational

from symgibbs.errors import InvalidInput
from symgibbs.simplex import rational

type Number = Any
"""An `int` or an `fmpq`."""
type Table = list[list[Number]]

LONGEST_NUMBER = 200
_NUMBER = re.compile(r"[+-]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][+-]?0*[0-3]?\d{1,2})?)", re.ASCII)


def parse(text: str) -> Number | None:
    """An integer, a decimal or a fraction, exactly. None for any other text."""
    text = re.sub(r"\s*/\s*", "/", text.strip()[: LONGEST_NUMBER + 1]).replace("−", "-")
    return rational(Fraction(text)) if len(text) <= LONGEST_NUMBER and _NUMBER.fullmatch(text) else None


def exact(value: Any, place: str) -> Number:
    """A float stands for the small fraction that rounds to it, as 1/3 does, or else for its first 15 digits."""
    if type(value) is int or type(value) is fmpq:
        return value
    if isinstance(value, RationalNumber | Rational):
        return rational(value)
    if isinstance(value, Float) and value._prec > 53:
        return rational(Rational(value))
    if isinstance(value, Real | Float) and isfinite(value):
        near = Fraction(float(value)).limit_denominator(10_000)
        return rational(near if float(near) == float(value) else Fraction(f"{float(value):.15g}"))
    if isinstance(value, str | Decimal) and (number := parse(str(value))) is not None:
        return number
    raise InvalidInput(f"{place} has {value!r}, which is not a rational number; use integers, decimals or fractions")


def as_list(items: Any, place: str) -> list[Any]:
    """Lists, tuples, numpy arrays and sympy matrices."""
    items = items.tolist() if hasattr(items, "tolist") else items
    if isinstance(items, str | bytes | Mapping | set) or not isinstance(items, Iterable):
        raise InvalidInput(f"{place} must be a list, but is {items!r}")
    if not (items := list(items)):
        raise InvalidInput(f"{place} is empty")
    return items


def table(rows: Any, name: str) -> Table:
    result: Table = []
    for index, row in enumerate(as_list(rows, f"the {name}")):
        place = f"row {index} of the {name}"
        result.append([cell if type(cell) is int else exact(cell, place) for cell in as_list(row, place)])
        if len(result[-1]) != len(result[0]):
            raise InvalidInput(f"{place} has {len(result[-1])} entries, but row 0 has {len(result[0])}")
    return result


def require_law(masses: list[Number], place: str) -> None:
    if min(masses) < 0:
        raise InvalidInput(f"{place} has the negative probability {min(masses)}")
    if (total := sum(masses)) != 1:
        advice = "; write rounded decimals as fractions, such as 1/3" if abs(total - 1) < fmpq(1, 20) else ""
        raise InvalidInput(f"{place} sums to {total}, not to 1{advice}")


def probabilities(masses: Any, size: int, place: str) -> list[Number]:
    """A probability vector. Floats that miss a sum of 1 by their rounding only are rescaled."""
    given = as_list(masses, place)
    if len(given) != size:
        raise InvalidInput(f"{place} has {len(given)} probabilities, but needs {size}")
    numbers = [rational(exact(mass, place)) for mass in given]
    total = sum(numbers, fmpq(0))
    if abs(total - 1) < fmpq(1, 10**12) and any(isinstance(mass, float | Float) for mass in given):
        numbers = [number / total for number in numbers]
    require_law(numbers, place)
    return numbers
