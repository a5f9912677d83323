"""What a proof may assume without being asked: conditions that hold by themselves on finite spaces."""

from typing import Any

from sympy import Basic, Expr

from symgibbs.language.binding import Over, as_binder
from symgibbs.language.terms import Condition, as_number


class Regularity(Condition):
    """A free point in one means "for all", or "for almost all" where the statement integrates over it."""

    def __new__(cls, *arguments: Basic) -> Any:
        return Basic.__new__(cls, *arguments)


class Integrable(Regularity):
    """`Integrable(f, (y, M), ...)`: the integral of |f| under the joint measure is finite."""

    def __new__(cls, integrand: Any, *binders: Any) -> Integrable:
        return Basic.__new__(cls, as_number(integrand), *map(as_binder, binders))

    @property
    def integrand(self) -> Expr:
        return self.args[0]

    @property
    def binders(self) -> tuple[Over, ...]:
        return self.args[1:]


class SigmaFinite(Regularity):
    """`SigmaFinite(M)`: a mixture, an image or a counting measure is σ-finite."""


class Dominated(Regularity):
    """`Dominated(M)`: one σ-finite measure dominates M at every value of its points; on a product, a product does."""


class Differentiable(Regularity):
    """`Differentiable(expression, t)`: it is smooth in t, and may be differentiated under its integrals."""


class Exists(Regularity):
    """`Exists(term)`: the optimiser, normaliser or maximiser that the term stands for exists."""
