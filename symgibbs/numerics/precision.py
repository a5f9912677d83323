"""Raise the working precision until the digits are certain."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from math import ceil, log2
from operator import index
from typing import Any

from flint import arb, ctx

from symgibbs.errors import InvalidInput, PrecisionNotReached, Undefined
from symgibbs.numerics.arithmetic import Number, Uncertain
from symgibbs.numerics.display import plain

MAX_DIGITS = 100_000


def bits_for(digits: Any) -> int:
    """The relative accuracy that makes so many digits right."""
    if not hasattr(digits, "__index__") or not 1 <= index(digits) <= MAX_DIGITS:
        raise InvalidInput(f"digits={digits!r} must be a whole number from 1 to {MAX_DIGITS:,}")
    return ceil(index(digits) * log2(10)) + 8


def is_accurate(value: Number, bits: int) -> bool:
    return type(value) is not arb or value.rel_accuracy_bits() >= bits


def may_be_zero(value: Number) -> bool:
    return type(value) is arb and value.contains(0) and not value.is_zero()


def refine[Result](
    compute: Callable[[int], Result], is_good: Callable[[Result], bool], precisions: Iterable[int]
) -> Result:
    """The first good result of `compute(attempt)` as the precision rises; or else the last one."""
    outcome: Any = None
    for attempt, bits in enumerate(precisions):
        try:
            with ctx.workprec(bits):
                outcome = compute(attempt)
                if is_good(outcome):
                    break
        except Uncertain as error:
            outcome = PrecisionNotReached(f"{error}, even with {int(bits / log2(10)):,} working digits")
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


@contextmanager
def explained() -> Iterator[None]:
    """Name the place where a value is undefined. Printing is slow, so the evaluator itself only notes it."""
    try:
        yield
    except Undefined as error:
        if (place := vars(error).pop("place", None)) is not None:
            text = plain(place)
            error.args = (f"{text if len(text) < 200 else type(place).__name__} is undefined: {error}",)
        raise error.with_traceback(None) from None
    except RecursionError:
        raise InvalidInput("the term is nested too deeply to be evaluated; evaluate its inner parts first") from None
