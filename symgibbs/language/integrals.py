"""The primitive numbers: integrals and Radon–Nikodym derivatives.

0·∞ = 0, log 0 = −∞ and exp(−∞) = 0. Division by zero, ∞ − ∞ and ∞/∞ are undefined.
"""

from typing import Any

from sympy import Basic, Expr

from symgibbs.errors import InvalidInput
from symgibbs.language.binding import Over, as_binder
from symgibbs.language.printable import term
from symgibbs.language.spaces import fit
from symgibbs.language.terms import MeasureExpr, Quantity, as_number, shared_space


class Expect(Quantity):
    """∫ f dM for any measure M: `Expect(f, (y, M), ...)`, with the innermost binder first."""

    def __new__(cls, integrand: Any, *binders: Any) -> Expect:
        if not binders:
            raise InvalidInput(f"Expect({integrand}) needs a measure; write Expect({integrand}, (y, P))")
        return Expr.__new__(cls, as_number(integrand), *map(as_binder, binders))

    @property
    def integrand(self) -> Expr:
        return self.args[0]

    @property
    def binders(self) -> tuple[Over, ...]:
        return self.args[1:]


class RN(Quantity):
    """dP/dQ at a point. It exists only if P ≪ Q, and is then fixed only Q-almost everywhere."""

    def __new__(cls, measure: MeasureExpr, reference: MeasureExpr, point: Any) -> RN:
        space = shared_space("RN", measure, reference)
        return Expr.__new__(cls, measure, reference, fit(point, space, "RN"))

    @property
    def measure(self) -> MeasureExpr:
        return self.args[0]

    @property
    def reference(self) -> MeasureExpr:
        return self.args[1]

    @property
    def point(self) -> Basic:
        return self.args[2]


class InfiniteUnless(Quantity):
    """`value` if `condition` holds, and +∞ if not. The condition is `P << Q`, a relation, or an `Or` of these."""

    def __new__(cls, condition: Any, value: Any) -> InfiniteUnless:
        return Expr.__new__(cls, term(condition), as_number(value))

    @property
    def condition(self) -> Basic:
        return self.args[0]

    @property
    def value(self) -> Expr:
        return self.args[1]
