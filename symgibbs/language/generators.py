"""Convex generators of f-divergences, their conjugates, and the optimiser that they regularise.

With s = −N − lam·h, `FGibbs(f, h, (y, Q), lam)` has density `ConjugateSlope(f, s)` with respect to Q: the inverse of
f′ at s where s > f′(0), and 0 elsewhere. The normaliser N, `FNormaliser`, makes the mass 1. Using any of these
assumes that f is strictly convex and differentiable on (0, ∞).
"""

from functools import cached_property
from typing import Any

from sympy import Basic, Expr, Lambda, S
from sympy.core.symbol import Str

from symgibbs.errors import InvalidInput
from symgibbs.language.binding import Node, Over, apply, as_binder, substitute, with_distinct_binders
from symgibbs.language.derived import Functional
from symgibbs.language.measures import Named, WithDensity
from symgibbs.language.printable import label
from symgibbs.language.spaces import SpaceExpr
from symgibbs.language.terms import MeasureExpr, Quantity, as_number


class DivergenceGenerator(Named, Basic):
    """Any convex function on [0, ∞) with f(1) = 0."""

    def __new__(cls, name: str | Str) -> DivergenceGenerator:
        return Basic.__new__(cls, label(name, "DivergenceGenerator"))

    def __call__(self, argument: Any) -> Expr:
        return GeneratorAt(self, argument)


def as_generator(f: Any) -> Basic:
    if not (isinstance(f, DivergenceGenerator) or (isinstance(f, Lambda) and len(f.variables) == 1)):
        raise InvalidInput(f"{f} is not a generator; use DivergenceGenerator('f') or Lambda(t, t * log(t))")
    return f


class _OfGenerator(Quantity):
    def __new__(cls, generator: Any, argument: Any) -> Any:
        return Expr.__new__(cls, as_generator(generator), as_number(argument))

    @property
    def generator(self) -> Any:
        return self.args[0]

    @property
    def argument(self) -> Expr:
        return self.args[1]


class GeneratorAt(_OfGenerator):
    """f(t), for t ≥ 0."""

    def __new__(cls, generator: Any, argument: Any) -> Any:
        if isinstance(generator, Lambda):
            return apply(generator, as_number(argument))
        return S.Zero if argument == 1 else super().__new__(cls, generator, argument)


class Slope(_OfGenerator):
    """f′(t), taken from the right. It may be −∞ at 0."""


class ConjugateSlope(_OfGenerator):
    """The t ≥ 0 that maximises s·t − f(t)."""


class Conjugate(Functional):
    """The maximum of s·t − f(t) over t ≥ 0, where it is attained."""

    notation = r"{$f}^{*}\left($s\right)"

    @staticmethod
    def define(f: Any, s: Expr) -> Expr:
        best = ConjugateSlope(f, s)
        return s * best - apply(f, best)


class _Regularised(Node):
    def __new__(cls, f: Any, h: Any, over: Any, lam: Any) -> Any:
        return Basic.__new__(cls, as_generator(f), as_number(h), as_binder(over), as_number(lam))

    @property
    def generator(self) -> Any:
        return self.args[0]

    @property
    def over(self) -> Over:
        return self.args[2]


class FNormaliser(_Regularised, Quantity):
    """The N that gives `FGibbs` mass 1."""


class FGibbs(_Regularised, MeasureExpr):
    """The probability measure that optimises ∫h dP + D_f(P‖Q)/lam."""

    @cached_property
    def space(self) -> SpaceExpr:
        return self.with_density.space

    @cached_property
    def with_density(self) -> WithDensity:
        f, h, over, lam = with_distinct_binders(self)
        return WithDensity(ConjugateSlope(f, -FNormaliser(*self.args) - lam * h), over)

    def slope_at(self, point: Basic) -> Expr:
        """s = −N − lam·h at `point`."""
        variable = self.with_density.over.variable
        pairs = zip(variable, point, strict=True) if variable.args else [(variable, point)]
        return substitute(self.with_density.density.argument, dict(pairs))
