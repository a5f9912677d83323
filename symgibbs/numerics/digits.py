"""The value of a term to any number of digits, all of them correct."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import mpmath
from flint import arb, ctx
from sympy import Basic, Expr, Float, S, count_ops, expand_log, simplify

from symgibbs.errors import PrecisionNotReached, SymgibbsError
from symgibbs.language.binding import substitute
from symgibbs.language.terms import as_number
from symgibbs.numerics import continuous
from symgibbs.numerics.arithmetic import NotFinite, Number, to_mpf
from symgibbs.numerics.instances import read_instance, require_complete, without_floats
from symgibbs.numerics.precision import bits_for, explained, is_accurate, may_be_zero, refine
from symgibbs.numerics.replaying import Replay
lazy from symgibbs.numerics.closed_forms import conditional_closed_form

SMALL_TERM = 300
"""The most steps, and operations in a closed form, for which an exact zero is sought by algebra."""


@dataclass(frozen=True)
class Value:
    value: mpmath.mpf
    error: mpmath.mpf
    rigorous: bool
    """Whether `error` is a proved bound, and not an estimate."""
    digits: int

    def __float__(self) -> float:
        return float(self.value)

    def _mpmath_(self, prec: int, rounding: str) -> mpmath.mpf:
        return self.value

    def __repr__(self) -> str:
        kind = "bound" if self.rigorous else "estimate"
        error = f"± {mpmath.nstr(self.error, 2)} ({kind})" if self.error else "(exact)"
        return f"{mpmath.nstr(self.value, self.digits)} {error}"


def value_of(
    expression: Any, digits: int = 50, instance: Mapping[Any, Any] | None = None, *, closed_forms: bool = True
) -> Value:
    """The value with its error. One that cannot be told from 0 is given as 0, with a bound on its size."""
    expression, bits = without_floats(as_number(expression)), bits_for(digits)
    values = read_instance({} if instance is None else instance)
    with explained():
        try:
            number, rigorous = _on_finite(expression, values, bits), True
        except NotFinite:
            require_complete(values, expression)
            number, rigorous = _on_infinite(substitute(expression, values), bits, closed_forms)
    if may_be_zero(number):
        return Value(mpmath.mpf(0), to_mpf(number.abs_upper() * 1.001, 30), rigorous, digits)
    if not is_accurate(number, bits):
        raise PrecisionNotReached(f"cancellation leaves only {number.str(digits)}; ask for fewer digits")
    value = to_mpf(number, bits + 32)
    is_exact = mpmath.isinf(value) or (arb(value) == number)
    error = 0 if is_exact else mpmath.ldexp(abs(value), -bits - 31)
    return Value(value, error + to_mpf(number.rad() * 1.001 if type(number) is arb else 0, 30), rigorous, digits)


def evalf(expression: Any, digits: int = 15, subs: Mapping[Any, Any] | None = None) -> Expr:
    """A sympy Float, or 0, or ±oo."""
    result = value_of(expression, digits, subs)
    if not result.value and result.error:
        raise PrecisionNotReached(
            f"the value is within {mpmath.nstr(result.error, 2)} of 0, but is not known to be 0, so no digit of it is "
            "certain; value_of(expression) returns this bound"
        )
    if mpmath.isinf(result.value) or not result.value:
        return S.Infinity * int(mpmath.sign(result.value)) if result.value else S.Zero
    nearest, decimal = Float(result.value, digits), mpmath.nstr(result.value, digits)
    # Rounding to binary and then to decimal can change the last digit.
    return nearest if mpmath.nstr(mpmath.mp.make_mpf(nearest._mpf_), digits) == decimal else Float(decimal, digits)


def _on_finite(expression: Expr, values: dict[Any, Basic], bits: int) -> Number:
    replay = Replay(values)
    code = replay.program.top.compile(expression)
    number = refine(
        lambda k: replay.run(code, exact=k > 1), lambda x: is_accurate(x, bits + 16), replay.precisions(bits)
    )
    is_worth_algebra = may_be_zero(number) and replay.steps < SMALL_TERM
    return 0 if is_worth_algebra and _is_zero(substitute(expression, values)) else number


def _is_zero(expression: Expr) -> bool:
    """Whether algebra shows a constant to be 0, which no ball can."""
    try:
        value, conditions = conditional_closed_form(expression) or (None, ())
    except SymgibbsError:
        return False
    if value is None or conditions or count_ops(value) > SMALL_TERM:
        return False
    return (value := expand_log(value, factor=True).expand()) == 0 or simplify(value) == 0


def _on_infinite(expression: Expr, bits: int, closed_forms: bool) -> tuple[Number, bool]:
    found: list[Any] = []

    def precisions() -> Iterator[int]:
        """Quadrature is dear, so only the bits that cancellation took are added."""
        working = bits + 4
        while working < (8 if not found or found[-1].rigorous else 3) * bits + 200:
            yield working
            number: Number = found[-1].value if found else None
            is_lost = type(number) is not arb or may_be_zero(number)
            working += working if is_lost else bits + 16 - number.rel_accuracy_bits()

    def compute(attempt: int) -> Any:
        found.append(continuous.enclose(expression, ctx.prec, closed_forms=closed_forms))
        return found[-1]

    return refine(compute, lambda enclosure: is_accurate(enclosure.value, bits), precisions())
