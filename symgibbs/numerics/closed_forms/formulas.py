"""Reading sympy's own expressions as ratios."""

from collections.abc import Mapping
from functools import reduce
from math import inf
from typing import Any

import sympy
from flint import fmpq
from sympy import Basic, Dummy, Expr, S
from sympy.core.function import AppliedUndef

from symgibbs.errors import Undefined
from symgibbs.language.concrete import decimal_ratio
from symgibbs.numerics.closed_forms import tidy
from symgibbs.numerics.closed_forms.algebra import Atom, NoClosedForm, Ratio
from symgibbs.numerics.closed_forms.cases import Otherwise, finite
from symgibbs.numerics.closed_forms.functions import Calculator, Value
from symgibbs.numerics.closed_forms.signs import NONNEGATIVE, NONZERO, POSITIVE, ZERO

type Scope = Mapping[Basic, Any]
"""The point that each bound symbol stands for: a ratio, a tuple of points, or a sample."""

_WANTED = {relation: signs for signs, relation in tidy.RELATIONS.items()}
_X, _Y = Dummy(), Dummy()
_SAME_AS = {
    sympy.gamma: sympy.exp(sympy.loggamma(_X)),
    sympy.factorial: sympy.exp(sympy.loggamma(_X + 1)),
    sympy.beta: sympy.exp(sympy.loggamma(_X) + sympy.loggamma(_Y) - sympy.loggamma(_X + _Y)),
    sympy.erf: 1 - sympy.erfc(_X),
    sympy.cosh: (sympy.exp(_X) + sympy.exp(-_X)) / 2,
    sympy.sinh: (sympy.exp(_X) - sympy.exp(-_X)) / 2,
}


class Reader(Calculator):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.depth = 0
        """How many integrals enclose what is being read."""

    def expression(self, ratio: Ratio) -> Expr:
        ratio = self.normal(ratio)
        if len(below := ratio.denominator.by_exponent()) > 1 and self.zero not in below:
            common = finite(self.exp(-list(below)[-1]))
            ratio = self.normal(ratio.numerator * common) / self.normal(ratio.denominator * common)
        return tidy.expression(self, ratio)

    def variable(self, lower: Ratio | None, upper: Ratio | None, **traits: bool) -> Atom:
        """The variable of this depth and range. Using one again lets the values that mention it be used again."""
        key = (self.depth, lower, upper, *sorted(traits.items()))
        if key not in self.named:
            self.named[key] = self.atom(Dummy(), depth=self.depth, lower=lower, upper=upper, **traits)
        return self.named[key]

    def value(self, node: Basic, scope: Scope) -> Value:
        point = self.point(node, scope)
        return point if isinstance(point, float) else finite(point)

    def real(self, node: Basic, scope: Scope) -> Ratio:
        return finite(self.point(node, scope))

    def point(self, node: Any, scope: Scope) -> Any:
        if node.is_Symbol:
            return scope[node] if node in scope else self.symbol(node)
        if node.is_Rational or node.is_Float:
            return self.number(fmpq(*decimal_ratio(node)))
        if node.is_Add:
            return self.add(self.value(term, scope) for term in node.args)
        if node.is_Mul:
            return reduce(self.multiply, [self.value(factor, scope) for factor in node.args])
        if node.is_Pow:
            return self.power(self.value(node.base, scope), self.value(node.exp, scope))
        if isinstance(node, sympy.Tuple):
            return tuple(self.point(part, scope) for part in node)
        if node in (S.Infinity, S.NegativeInfinity):
            return float(node)
        if node.is_NumberSymbol:
            return self.exp(self.one) if node is S.Exp1 else self.constant(node)
        if isinstance(node, sympy.Derivative):
            return self._derivative(node, scope)
        if isinstance(node, sympy.Subs):
            return self.point(
                node.expr, {**scope, **dict(zip(node.variables, self.point(node.point, scope), strict=True))}
            )
        if isinstance(node, sympy.Piecewise):
            for piece, condition in node.args:
                if self.is_true(condition, scope):
                    return self.value(piece, scope)
            raise Undefined
        if isinstance(node, sympy.Function | sympy.Max | sympy.Min):
            return self._function(node, scope)
        raise NoClosedForm

    def symbol(self, symbol: Expr) -> Ratio:
        """An atom for a real unknown, with what sympy assumes of it."""
        if (symbol, ()) in self.named:
            return self.named[symbol, ()].ratio
        if symbol.is_real is False:
            raise NoClosedForm
        atom = self.atom(symbol, is_integer=bool(symbol.is_integer))
        possible = {1: symbol.is_positive, 0: symbol.is_zero, -1: symbol.is_negative}
        self.learn(atom.ratio, frozenset(sign for sign, may in possible.items() if may is not False))
        if symbol.is_integer and symbol.is_positive:
            atom.lower = self.one
        return atom.ratio

    def is_true(self, condition: Any, scope: Scope, otherwise: Otherwise = Otherwise.EXPLORE) -> bool:
        if condition in (S.true, S.false):
            return bool(condition)
        if isinstance(condition, sympy.And):
            return all(self.is_true(part, scope, otherwise) for part in condition.args)
        if isinstance(condition, sympy.Or):  # a relation comes last: it is likely to be a new choice
            return any(self.is_true(part, scope) for part in sorted(condition.args, key=lambda c: c.is_Relational))
        if isinstance(condition, sympy.Not):
            return not self.is_true(condition.args[0], scope)
        if type(condition) not in _WANTED:
            raise NoClosedForm
        wanted = _WANTED[type(condition)]
        if wanted == ZERO and isinstance(condition.lhs, sympy.floor) and condition.lhs.args[0] == condition.rhs:
            return self.is_whole(self.real(condition.rhs, scope), otherwise)
        gap = self.add([self.value(condition.lhs, scope), -self.value(condition.rhs, scope)])
        if isinstance(gap, float):
            return (1 if gap > 0 else -1) in wanted
        return self.holds(self.normal(gap), wanted, otherwise)

    def _function(self, node: Any, scope: Scope) -> Value:
        head = node.func
        if isinstance(node, AppliedUndef):
            return self.atom(head, *self.point(sympy.Tuple(*node.args), scope)).ratio
        arguments = [self.value(argument, scope) for argument in node.args]
        if head in _SAME_AS:
            return self.value(_SAME_AS[head], dict(zip((_X, _Y), arguments, strict=False)))
        if head in (sympy.Max, sympy.Min):
            return reduce(lambda a, b: self._ordered(finite(a), finite(b))[head is sympy.Max], arguments)
        if head is sympy.Abs:
            [x] = arguments
            return inf if isinstance(x, float) else self._ordered(-x, x)[1]
        if head is sympy.sign:
            return self.number(self.sign(self.normal(finite(arguments[0]))))
        if head is sympy.Heaviside:
            return {1: self.one, 0: arguments[1], -1: self.zero}[self.sign(self.normal(finite(arguments[0])))]
        if head is sympy.binomial:
            return self._binomial(*map(finite, arguments))
        if head in (sympy.DiracDelta, sympy.KroneckerDelta):
            raise NoClosedForm
        return self.apply(head, *arguments)

    def _ordered(self, a: Ratio, b: Ratio) -> tuple[Ratio, Ratio]:
        if len(a.variables) > len(b.variables):
            a, b = b, a
        gap = self.normal(b - a)
        return (a, b) if 1 in self.signs(gap) and self.holds(gap, NONNEGATIVE) else (b, a)

    def _binomial(self, n: Ratio, k: Ratio) -> Value:
        self.assume(k, NONNEGATIVE)
        self.assume(n + 1, POSITIVE)
        if self.signs(n - k + 1) != POSITIVE and self.is_whole(n - k) and not self.holds(n - k, NONNEGATIVE):
            return self.zero
        return self.exp(self.loggamma(n + 1) - self.loggamma(k + 1) - self.loggamma(n - k + 1))

    def _derivative(self, node: sympy.Derivative, scope: Scope) -> Value:
        """Differentiate a closed form that is right on both sides of the point."""
        if not all(variable.is_Symbol and order.is_Integer for variable, order in node.variable_count):
            raise NoClosedForm
        points = {variable: self.real(variable, scope) for variable, _ in node.variable_count}
        moving = {variable: self.atom(Dummy(real=True)) for variable in points}
        self.near |= {moving[variable]: point for variable, point in points.items()}
        formula = self.expression(self.real(node.expr, {**scope, **{v: atom.ratio for v, atom in moving.items()}}))
        for variable, order in node.variable_count:
            formula = formula.diff(moving[variable].head, order)
        if formula.has(sympy.Derivative):
            raise NoClosedForm
        for atom in moving.values():
            del self.near[atom]
        return self.value(formula, {moving[variable].head: point for variable, point in points.items()})

    def is_nonzero(self, value: Value) -> bool:
        """For a mass or a density. One that is zero only for some parameters is taken to be positive."""
        ratio = self.normal(finite(value))
        if self.signs(ratio) == ZERO:
            return False
        self.assume(ratio, NONZERO)
        return True
