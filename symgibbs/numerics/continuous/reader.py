"""Reading a term of the language as a formula."""

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

import sympy
from sympy import And, Basic, Expr, Not, Or, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from symgibbs.errors import InvalidInput, PrecisionNotReached, Undefined
from symgibbs.language.binding import apply
from symgibbs.language.derived import Functional
from symgibbs.language.generators import ConjugateSlope, FNormaliser, GeneratorAt, Slope
from symgibbs.language.integrals import RN, Expect, InfiniteUnless
from symgibbs.language.spaces import Coordinate
from symgibbs.language.terms import AbsolutelyContinuous, Quantity
from symgibbs.numerics import elementary
from symgibbs.numerics.arithmetic import Unsupported, rational
from symgibbs.numerics.continuous import generators
from symgibbs.numerics.continuous.calculus import derivative, inner_atoms, substitute
from symgibbs.numerics.continuous.definite import Quadrature
from symgibbs.numerics.continuous.formulas import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    ZERO,
    Formula,
    Variable,
    atom,
    cases,
    failure,
    if_zero,
    number,
    product,
    total,
)
from symgibbs.numerics.continuous.functions import absolute, exp, power, provided_finite, sampled
from symgibbs.numerics.continuous.integrals import Integral
from symgibbs.numerics.continuous.measures import Measures
from symgibbs.numerics.continuous.points import Bindings, bind, flat
from symgibbs.numerics.continuous.sampling import ROUGH_BITS
from symgibbs.numerics.continuous.vocabulary import FUNCTIONS, SAMPLED

type Lazy = Callable[[], Formula]
MAX_WRITTEN_TERMS = 200
MAX_CHECKED_DEPTH = 3

_CONSTANTS = {sympy.pi: PI, sympy.E: exp(ONE), sympy.oo: INFINITY, -sympy.oo: MINUS_INFINITY}


class Reader:
    def __init__(self, quadrature: Quadrature, closed_forms: bool) -> None:
        self.quadrature, self.closed_forms, self.measures = quadrature, closed_forms, Measures(self)
        self._known: dict[Any, Any] = {}

    def integral(self, body: Formula, x: Variable, lower: Formula, upper: Formula) -> Formula:
        return Integral(self.quadrature, x, self.closed_forms).simplified(body, lower, upper)

    def remembered(self, node: Any, bindings: Bindings, find: Callable[[], Any], *more: Any) -> Any:
        key = (node, frozenset((symbol, bindings.get(symbol)) for symbol in node.free), *more)
        if key not in self._known:
            self._known[key] = find()
        return self._known[key]

    def point(self, node: Basic, bindings: Bindings) -> Any:
        if node.is_Symbol:
            if node not in bindings:
                raise InvalidInput(f"{node} has no value; give it one in the instance, or with subs")
            return bindings[node]
        if isinstance(node, Tuple):
            return tuple(self.point(part, bindings) for part in node)
        if isinstance(node, Coordinate):
            whole, index = self.point(node.point, bindings), self.number(node.index, bindings).rational
            if not isinstance(whole, tuple) or index is None or index.q != 1 or not 1 <= index <= len(whole):
                raise InvalidInput(f"{node} is not a coordinate of its point")
            return whole[int(index.p) - 1]
        return self.number(node, bindings)

    def number(self, node: Any, bindings: Bindings) -> Formula:
        if node.is_Rational or node.is_Float:
            return number(rational(node))
        if node.is_Symbol or isinstance(node, Coordinate):
            if isinstance(value := self.point(node, bindings), tuple):
                raise InvalidInput(f"{node} is a tuple, where a number is needed; take a coordinate, as in {node}[1]")
            return value
        if isinstance(node, Quantity):
            return self.remembered(node, bindings, lambda: self.quantity(node, bindings))
        if isinstance(node, sympy.Piecewise):
            return self._piecewise(node.args, bindings)
        if isinstance(node, sympy.Sum | sympy.Integral):
            return self._sum(node, len(node.limits), bindings)
        if isinstance(node, sympy.Subs):
            return self.number(node.expr, bind(bindings, node.variables, self.point(node.point, bindings)))
        if isinstance(node, sympy.Derivative):
            return self._derivative(node.expr, list(node.variable_count), bindings)
        if isinstance(node, AppliedUndef):
            raise InvalidInput(f"{node.func} has no value; give it one in the instance, such as Lambda(y, y**2)")
        return self._function(node, bindings) if node.args else _constant(node)

    def _function(self, node: Expr, bindings: Bindings) -> Formula:
        args = [self.number(part, bindings) for part in node.args]
        if node.is_Add:
            return total(args)
        if node.is_Mul:
            return self._product(node, args, bindings)
        if node.is_Pow:
            return power(*args)
        is_constant = not any(argument.free for argument in args)
        if node.func in FUNCTIONS and not (is_constant and node.func in (sympy.gamma, sympy.factorial, sympy.binomial)):
            return FUNCTIONS[node.func](*args)
        function = SAMPLED.get(node.func) or (elementary.FUNCTIONS.get(node.func) if is_constant else None)
        if function is None:
            raise Unsupported(f"{node.func.__name__} cannot be evaluated on continuous measures, in {node}")
        return sampled(function)(*args)

    def _product(self, node: Expr, args: list[Formula], bindings: Bindings) -> Formula:
        divisors = (self.number(part.base, bindings) for part in node.args if part.is_Pow and part.exp.is_negative)
        if any(f is INFINITY or f is MINUS_INFINITY for f in args) and any(f.is_special for f in divisors):
            return failure(Undefined("oo / oo is undefined"))
        return product(sorted(args, key=lambda factor: not factor.is_polynomial))

    def quantity(self, node: Any, bindings: Bindings) -> Formula:
        if isinstance(node, Functional):
            return self.provided(node, bindings, lambda: self.number(node.definition, bindings))
        if isinstance(node, Expect):
            return self._expect(node.integrand, node.binders, bindings)
        if isinstance(node, RN):
            return self.measures.ratio(node.measure, node.reference, bindings, self.point(node.point, bindings))
        if isinstance(node, InfiniteUnless):
            return self.when(node.condition, bindings, lambda: self.number(node.value, bindings), lambda: INFINITY)
        if isinstance(node, FNormaliser):
            return generators.normaliser(self, node, bindings)
        if isinstance(node, GeneratorAt | Slope | ConjugateSlope) and not isinstance(node.generator, sympy.Lambda):
            raise InvalidInput(
                f"{node.generator} has no value; give it one in the instance, such as Lambda(t, t*log(t))"
            )
        if isinstance(node, Slope):
            t = sympy.Dummy("t")
            return self._derivative(
                apply(node.generator, t), [(t, 1)], {**bindings, t: self.number(node.argument, bindings)}
            )
        if isinstance(node, ConjugateSlope):
            return generators.conjugate_slope(self, node.generator, self.number(node.argument, bindings), bindings)
        raise Unsupported(f"{type(node).__name__} cannot be evaluated on continuous measures")

    def _expect(self, integrand: Expr, binders: tuple[Any, ...], bindings: Bindings) -> Formula:
        if not binders:
            return self.number(integrand, bindings)
        variable, measure = binders[-1]
        seen: list[tuple[Any, Formula]] = []

        def at(point: Any) -> Formula:
            return self._expect(integrand, binders[:-1], bind(bindings, variable, point))

        def noted(point: Any) -> Formula:
            seen.append((self.measures.open_variables, at(point)))
            return seen[-1][1]

        outer, value = self.measures.open_variables, self.measures.integral(measure, bindings, noted)
        may_cancel = any(2 <= count - outer <= MAX_CHECKED_DEPTH and not f.positivity for count, f in seen)
        if may_cancel and not value.free and not value.is_special and self._is_infinite(measure, bindings, at):
            return failure(Undefined("an integral is oo - oo: its positive and its negative part are both infinite"))
        return value

    def _is_infinite(self, measure: Any, bindings: Bindings, f: Callable[[Any], Formula]) -> bool:
        """Whether ∫|f| is, which an iterated integral can hide by cancelling. Mostly ∫f² is quick, and finite."""
        quadrature, settings = self.quadrature, (self.quadrature.bits, self.quadrature.estimates)
        known, self._known = self._known, dict(self._known)
        try:
            quadrature.bits, quadrature.estimates = ROUGH_BITS, False
            try:
                if not self.measures.integral(measure, bindings, lambda point: f(point) ** 2).is_special:
                    return False
            except PrecisionNotReached:
                return False
            quadrature.estimates = settings[1]
            return self.measures.integral(measure, bindings, lambda point: absolute(f(point))).is_special
        finally:
            (quadrature.bits, quadrature.estimates), self._known = settings, known

    def _sum(self, node: Any, count: int, bindings: Bindings) -> Formula:
        """A `Sum` or an `Integral` over its first `count` limits."""
        if not count:
            return self.number(node.function, bindings)
        if len(node.limits[count - 1]) != 3:
            raise InvalidInput(f"{node} has no limits, so it has no value")
        symbol, *ends = node.limits[count - 1]
        lower, upper = (self.number(end, bindings) for end in ends)

        def body(point: Formula) -> Formula:
            return self._sum(node, count - 1, {**bindings, symbol: point})

        if isinstance(node, sympy.Integral):
            forwards = partial(self.measures.over_interval, lower, upper, body)
            return _select(cases, upper - lower, forwards, lambda: -self.measures.over_interval(upper, lower, body))
        if lower.rational is None or lower.rational.q != 1 or upper.free:
            raise Unsupported(f"{node} must start at a fixed integer and end at a fixed point, here")
        if upper.rational is not None and upper.rational - lower.rational < MAX_WRITTEN_TERMS:
            return total(body(number(k)) for k in range(int(lower.rational), int(upper.rational) + 1))
        k = Variable(is_integer=True, bounds=(lower.rational, upper.rational))
        return self.integral(body(k.formula), k, lower, upper)

    def _piecewise(self, branches: tuple[Any, ...], bindings: Bindings) -> Formula:
        if not branches:
            return failure(Undefined("no case of a Piecewise holds"))
        (value, condition), others = branches[0], branches[1:]
        return self.when(
            condition, bindings, lambda: self.number(value, bindings), lambda: self._piecewise(others, bindings)
        )

    def _derivative(self, body: Expr, orders: list[Any], bindings: Bindings) -> Formula:
        if not orders:
            return self.number(body, bindings)
        (symbol, order), t = orders[-1], Variable()
        at, f = self.number(symbol, bindings), self._derivative(body, orders[:-1], {**bindings, symbol: t.formula})
        kinks = [a.args[0] for a in inner_atoms(f, t) if a.kind == "cases" and a.args[0].free == {t}]
        guards = [substitute(f, t, at), *(if_zero(substitute(g, t, at), INFINITY, ZERO) for g in kinks)]
        for _ in range(int(order)):
            f = derivative(f, t)
        return product(provided_finite(guard, _NO_DERIVATIVE) for guard in guards) * substitute(f, t, at)

    def provided(self, node: Any, bindings: Bindings, value: Lazy) -> Formula:
        """The value where the requirements of a derived notion hold."""
        for requirement in node.requirements:
            value = partial(self.when, requirement, bindings, value, partial(_out_of_range, node))
        return value()

    def when(self, condition: Any, bindings: Bindings, yes: Lazy, no: Lazy) -> Formula:
        if isinstance(condition, BooleanAtom):
            return yes() if condition else no()
        if isinstance(condition, AbsolutelyContinuous):
            return _select(
                if_zero, self.measures.singular_mass(condition.measure, condition.reference, bindings), yes, no
            )
        if isinstance(condition, Not):
            return self.when(condition.args[0], bindings, no, yes)
        if isinstance(condition, And):
            no = cache(no)
            return reduce(lambda rest, part: partial(self.when, part, bindings, rest, no), condition.args, yes)()
        if isinstance(condition, Or):
            yes = cache(yes)
            return reduce(lambda rest, part: partial(self.when, part, bindings, yes, rest), condition.args, no)()
        if not isinstance(condition, Relational):
            raise Unsupported(f"{condition} cannot be decided on continuous measures")
        if condition.rel_op in ("==", "!="):
            pairs = zip(*(flat(self.point(side, bindings)) for side in condition.args), strict=True)
            same, different = (yes, cache(no)) if condition.rel_op == "==" else (no, cache(yes))
            return reduce(lambda rest, pair: partial(_select, if_zero, _gap(*pair), rest, different), pairs, same)()
        excess = _gap(self.number(condition.gts, bindings), self.number(condition.lts, bindings))
        return _select(cases, excess, yes, no) if condition.rel_op in ("<", ">") else _select(cases, -excess, no, yes)


def _gap(a: Formula, b: Formula) -> Formula:
    return ZERO if a is b and (a is INFINITY or a is MINUS_INFINITY) else a - b


def _select(switch: Any, test: Formula, first: Lazy, second: Lazy) -> Formula:
    """A switch that reads only the branches that can be taken."""
    taken = switch(test, ONE, ZERO)
    if taken.is_special:
        return taken
    return switch(test, first(), second()) if taken.rational is None else first() if taken.terms else second()


def _constant(node: Basic) -> Formula:
    if node in _CONSTANTS:
        return _CONSTANTS[node]
    if node in elementary.CONSTANTS:
        return atom("constant", node, numeric=elementary.CONSTANTS[node])
    return failure(Undefined(f"{node} is not a real number"))


def _out_of_range(node: Any) -> Formula:
    return failure(Undefined(f"{type(node).__name__}: {node.requires.__doc__ or 'its parameters are out of range'}"))


_NO_DERIVATIVE = Undefined("a derivative is taken at a kink, or where the value is infinite")
