"""The value of a closed term: by quadrature, and by a closed form where quadrature has no proved digits to give."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from flint import arb, ctx
from sympy import Expr

from symgibbs.errors import PrecisionNotReached
from symgibbs.numerics.arithmetic import Number, Uncertain, Unsupported
from symgibbs.numerics.continuous.definite import GUARD_BITS, NeedsEstimate, Quadrature
from symgibbs.numerics.continuous.formulas import Formula
from symgibbs.numerics.continuous.functions import as_number
from symgibbs.numerics.continuous.points import Bindings
from symgibbs.numerics.continuous.progress import Progress
from symgibbs.numerics.continuous.reader import Reader
lazy from symgibbs.numerics.closed_forms import conditional_closed_form


class Enclosure(NamedTuple):
    value: Number
    rigorous: bool
    """Whether the radius of the ball is a proved bound on the error, rather than an estimate."""


class _WithClosedForms(Reader):
    """For each outermost quantity: quadrature with bounds; or else a closed form; or else an estimate."""

    _is_inside = False

    def quantity(self, node: Any, bindings: Bindings) -> Formula:
        if self._is_inside or node.free:
            return super().quantity(node, bindings)
        estimates, self._is_inside, self.quadrature.estimates = self.quadrature.estimates, True, False
        try:
            value = super().quantity(node, bindings)
            may_be_zero = not value.is_special and value.rational is None and value.value().contains(0)
            return (may_be_zero and self._closed_form(node)) or value
        except (PrecisionNotReached, Unsupported) as error:
            if (closed := self._closed_form(node)) is not None:
                return closed
            if not (estimates and isinstance(error, NeedsEstimate)):
                raise
            self.quadrature.estimates = True
            return super().quantity(node, bindings)
        finally:
            self._is_inside, self.quadrature.estimates = False, estimates

    def _closed_form(self, node: Any) -> Formula | None:
        value, conditions = conditional_closed_form(node) or (None, ())
        try:
            return None if value is None or conditions else self.number(value, {})
        except Unsupported:
            return None


@contextmanager
def reading(bits: int, closed_forms: bool = True, estimates: bool = True) -> Iterator[Reader]:
    with ctx.workprec(bits + GUARD_BITS), Progress() as progress:
        yield (_WithClosedForms if closed_forms else Reader)(Quadrature(bits, estimates, progress), closed_forms)


def enclose(expression: Expr, bits: int, **options: bool) -> Enclosure:
    """Each integral is found to `bits`, relative to the integral of its integrand's absolute value.

    `closed_forms=False` forces quadrature. `estimates=False` refuses what would need a slow, unproved estimate.
    """
    return enclose_all([expression], bits, **options)[0]


def enclose_all(expressions: Iterable[Expr], bits: int, **options: bool) -> list[Enclosure]:
    """An integral that the expressions share is computed once."""
    with reading(bits, **options) as reader:
        values = [as_number(reader.number(expression, {})) for expression in expressions]
    if any(isinstance(value, arb) and not value.is_finite() for value in values):
        raise Uncertain("a value is lost in rounding")
    return [Enclosure(value, reader.quadrature.is_bound) for value in values]
