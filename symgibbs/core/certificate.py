"""Certificates: the gap of a statement, written as a sum of things that are known to be non-negative."""

from collections.abc import Iterable
from functools import reduce
from typing import Any, ClassVar, NamedTuple

from sympy import Add, Basic, Eq, Expr, Mul, Ne, S, Sum, Symbol, Tuple
from sympy.core.relational import Relational

from symgibbs.core import conditions, places, reading, signs
from symgibbs.core.scope import AlmostEverywhere, Scope, Shown
from symgibbs.language.binding import Over
from symgibbs.language.derived import Functional
from symgibbs.language.integrals import Expect
from symgibbs.language.measures import Joint
from symgibbs.language.spaces import Point
from symgibbs.language.statements import Inequality
from symgibbs.language.terms import MeasureExpr


class Fact(Functional):
    """A quantity that is non-negative whenever its requirements hold. Each subclass is trusted."""

    reason: ClassVar[str]
    tight: ClassVar[str | None] = None  # when it is zero, in words

    def validate(self) -> None:
        """Search builds many facts and reads few, so the definition waits until it is needed."""

    def is_sound(self) -> bool:
        """A requirement that is not a relation, such as the convexity of a function."""
        return True

    @property
    def zero_only_if(self) -> tuple[MeasureExpr, MeasureExpr] | None:
        """Two measures that are equal whenever it is zero."""
        return None


class Summand(NamedTuple):
    """weight · term. The term is a hypothesis, or is built from `Fact`s by sums, products and integrals.

    An identity may be proved as two inequalities: the summands that are `converse` then add up to rhs − lhs.
    """

    weight: Expr
    term: Basic
    converse: bool = False

    @property
    def value(self) -> Expr:
        return self.weight * (conditions.gap(self.term) if isinstance(self.term, Relational) else self.term)

    @property
    def vanishes(self) -> bool:
        return isinstance(self.term, Eq)


class Lemma(Fact):
    """larger − smaller, shown by a certificate of its own, for almost every point of `binders`.

    Once checked, it is a hypothesis for what follows: a summand of weight 0 serves to settle a side condition.
    """

    reason = "the bound shown first"

    @staticmethod
    def define(larger: Expr, smaller: Expr, summands: Tuple, binders: Tuple) -> Expr:
        return larger - smaller

    def is_sound(self) -> bool:
        return False  # never a term of a sum: `check` adds its claim to the hypotheses

    @property
    def certificate(self) -> tuple[Summand, ...]:
        return tuple(Summand(*summand) for summand in self.args[2])

    @property
    def claim(self) -> Basic:
        return AlmostEverywhere(Shown(*self.args[:2], evaluate=False), *self.args[3])

    def statement(self, given: Iterable[Basic]) -> Inequality:
        binders = reversed(self.args[3].args)
        over = (
            reduce(lambda outer, inner: Over((outer.variable, inner.variable), Joint(inner.measure, outer)), binders)
            if self.args[3]
            else None
        )
        return Inequality(self.args[0], ">=", self.args[1], list(given), over)

    def applies_to(self, statement: Any) -> bool:
        return True


class Boundary(Lemma):
    """The inequality itself, in the case that a scalar is zero. What follows may assume that it is not."""

    reason = "the case of equality in a hypothesis"

    @staticmethod
    def define(larger: Expr, smaller: Expr, summands: Tuple, binders: Tuple, scalar: Expr) -> Expr:  # type: ignore[override]
        return larger - smaller

    @property
    def claim(self) -> Basic:
        return Ne(self.args[4], 0, evaluate=False)

    def statement(self, given: Iterable[Basic]) -> Inequality:
        return super().statement([*given, Eq(self.args[4], 0, evaluate=False)])

    def applies_to(self, statement: Any) -> bool:
        fixed = all(type(symbol) is Symbol and symbol in statement.free for symbol in self.args[4].free_symbols)
        own = self.statement([])
        same = isinstance(statement, Inequality) and (statement.larger, statement.smaller) == (own.lhs, own.rhs)
        return fixed and same and statement.almost_everywhere == own.almost_everywhere


def is_valid(summand: Summand, relations: list[Basic], scope: Scope) -> bool:
    """Whether the summand is non-negative; whether it is zero, if it is an equation."""
    if isinstance(summand.term, Relational):
        for part in (S(summand.weight), *summand.term.args):  # each must be finite, though sympy cancel it in the value
            reading.number(part, scope)
        fixed = not any(isinstance(s, Point) or s in scope.points for s in summand.term.free_symbols)
        assumed = fixed and summand.term in relations and summand.term.rel_op != "!="
        return assumed and (summand.vanishes or is_nonnegative(S(summand.weight), scope))
    return is_nonnegative(S(summand.weight), scope) and is_nonnegative(summand.term, scope)


def is_nonnegative(term: Any, scope: Scope) -> bool:
    if isinstance(term, Fact):
        return term.is_sound() and all(conditions.holds(condition, scope) for condition in term.requirements)
    if isinstance(term, Add | Mul) and term.has(Fact):
        plain = term.func(*(part for part in term.args if not part.has(Fact)))
        return all(is_nonnegative(part, scope) for part in (plain, *(p for p in term.args if p.has(Fact))))
    if isinstance(term, Expect):
        by_parts = all(is_nonnegative(term.integrand, inner) for inner in places.inside(term.binders, scope))
    elif isinstance(term, Sum):
        by_parts = is_nonnegative(reading.as_integral(term), scope)
    else:
        by_parts = isinstance(term, Mul) and all(is_nonnegative(factor, scope) for factor in term.args)
    return by_parts or signs.is_nonnegative(reading.number(term, scope), scope.where)
