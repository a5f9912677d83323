"""From a statement to its linear program."""

from fractions import Fraction
from typing import Any

from sympy import Add, Basic, Eq, Expr, Ge, Max, Min, Mul, S, Symbol

from symgibbs.core.shannon import Form, Terms, independences, is_finite, linear_form, relations, sides
from symgibbs.language.terms import AbsolutelyContinuous, MeasureExpr, Quantity
from symgibbs.proving.shannon.program import BLOCK, Known, Multiplier, Program, Vector


class Reading:
    """A statement's gap and hypotheses as vectors. The source of what is known is (multiplier, relation), or None."""

    def __init__(self, statement: Any, joint: Basic) -> None:
        self.joint = joint
        self.on_measures = any(
            isinstance(h, AbsolutelyContinuous) or isinstance(getattr(h, "lhs", None), MeasureExpr)
            for h in statement.given
        )
        self.factors: dict[Expr, int] = {S.One: 0}
        self.gap = linear_form(sides(statement), joint)
        listed = [(relation, independences(relation, joint)) for relation in relations(statement.given)]
        self.independences = tuple(dict.fromkeys(part for _, parts in listed for part in parts or ()))
        self.forms = {relation: linear_form(sides(relation), joint) for relation, parts in listed if parts is None}
        pending = [factor for factor, _ in self.keys]
        for factor in pending:  # a minimum is at most each of its parts, which may hold further ones
            for part in factor.args if _is_extreme(factor) else ():
                relation = Ge(*((factor, part) if isinstance(factor, Max) else (part, factor)), evaluate=False)
                self.forms[relation] = linear_form(sides(relation), joint)
                pending += [inner for inner, _ in self.forms[relation] if inner not in pending]

    @property
    def keys(self) -> list[tuple[Expr, int]]:
        return list(dict.fromkeys(key for form in (self.gap, *self.forms.values()) for key in form))

    @property
    def is_mixed(self) -> bool:
        """Whether divergences, integrals, products of entropies or hypotheses on measures occur."""
        return self.on_measures or any(f.has(Quantity) and not _is_extreme(f) for f, _ in self.keys)

    @property
    def is_linear(self) -> bool:
        """Whether the program sees all of it: scalars occur only as real unknowns, with rational coefficients."""
        return all(f is S.One or (not mask and isinstance(f, Symbol) and not f.is_integer) for f, mask in self.keys)

    @property
    def branching(self) -> tuple[Expr, Expr] | None:
        """A minimum that the gap adds, or a maximum that it takes away, with its coefficient: each part is a case."""
        found = ((f, S(a)) for (f, mask), a in self.gap.items() if not mask and _is_extreme(f))
        return next(((f, a) for f, a in found if isinstance(f, Min if a > 0 else Max)), None)

    def program(self) -> Program:
        target, multipliers = self._vector(self.gap), self._multipliers()
        known = [
            Known(self._times(m.value, sides(relation)), isinstance(relation, Eq), (m.value, relation))
            for relation in self.forms
            for m in multipliers
            if m.nonnegative or isinstance(relation, Eq)
        ]
        for factor, row in self.factors.items():
            known += [Known(vector, False, None) for vector in _bounds(factor, row)]
        return Program(target, tuple(known), self.independences, multipliers)

    def _multipliers(self) -> tuple[Multiplier, ...]:
        """1, the symbolic coefficients of entropies, and the scalar hypotheses on them, such as 1 − a ≥ 0."""
        factors = list(dict.fromkeys(f for f, mask in self.keys if mask and f is not S.One and not f.has(Quantity)))
        signs = {S.One: True} | {factor: bool(factor.is_nonnegative) for factor in factors}
        signs |= {-factor: True for factor in factors if factor.is_nonpositive}
        for relation, form in self.forms.items():
            if factors and all(not mask and factor in (S.One, *factors) for factor, mask in form):
                signs[Add(*(sign * side for sign, side in sides(relation)))] = True
            signs |= {1 / factor: True for factor, mask in form if mask and factor.is_positive}
        assumed = {factor for form in self.forms.values() for factor, _ in form}
        if assumed and any(factor not in assumed and factor is not S.One for factor, _ in self.gap):
            products = [f for f, _ in self.keys if f.is_Mul or f.is_Pow]  # n·R ≤ H may have to become R ≤ H/n
            scales = (part.as_base_exp()[0] for product in products for part in Mul.make_args(product))
            signs |= {
                scale**sign: True for scale in scales if scale.is_Symbol and scale.is_positive for sign in (1, -1)
            }
        return tuple(Multiplier(value, self._times(S.One, [(1, value)]), sign) for value, sign in signs.items())

    def _times(self, multiplier: Expr, terms: Terms) -> Vector:
        return self._vector(linear_form([(a, Mul(multiplier, term, evaluate=False)) for a, term in terms], self.joint))

    def _vector(self, form: Form) -> Vector:
        return {self.factors.setdefault(f, len(self.factors) * BLOCK) + mask: a for (f, mask), a in form.items()}


def _is_extreme(factor: Expr) -> bool:
    return isinstance(factor, Max | Min) and is_finite(factor)


def _bounds(factor: Expr, row: int) -> list[Vector]:
    """What is plainly non-negative: a scalar of known sign, and the distance from a constant to a near fraction."""
    bounds: list[Vector] = [{row: sign} for sign in (1, -1) if (sign * factor).is_nonnegative]
    if row and factor.is_number and factor.is_real and not factor.has(Quantity):
        near, margin = Fraction(str(factor.evalf(20))), Fraction(1, 10**15)
        bounds += [{row: sign, 0: margin * abs(near) - sign * near} for sign in (1, -1)]
    return bounds
