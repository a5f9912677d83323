"""How slopes, conjugates and f-regularised optimisers are computed, for a generator given as a `Lambda`."""

from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from flint import arb, fmpq
from sympy import Dummy, Expr, Lambda, S, expand, limit, log, powsimp

from symgibbs.errors import InvalidInput, Undefined
from symgibbs.language.binding import apply
from symgibbs.language.generators import ConjugateSlope, FGibbs, FNormaliser, GeneratorAt, Slope
from symgibbs.numerics import elementary
from symgibbs.numerics.arithmetic import (
    EXACT,
    INF,
    NEG_INF,
    NoOptimiser,
    Number,
    Uncertain,
    Unsupported,
    ball,
    compare,
    divide,
    sign,
)
from symgibbs.numerics.points import as_key
from symgibbs.numerics.roots import enclose_root, refined, with_derivatives
from symgibbs.numerics.runs import Code, Run, memoised
from symgibbs.numerics.series import Series, constant_term, derivative, total_order
lazy from symgibbs.numerics.program import Scope

_T = Dummy("t", positive=True)
MAX_LOGARITHM = 2**40
NO_MAXIMISER = "s·t − f(t) has no maximiser, since s is above every slope of f"


@lru_cache(maxsize=64)
def _slope(f: Lambda) -> Expr:
    return apply(f, _T).diff(_T)


@lru_cache(maxsize=64)
def _slope_at_zero(f: Lambda) -> Expr:
    try:
        return limit(_slope(f), _T, 0, "+")
    except NotImplementedError:
        raise Unsupported(f"the slope of {f} at 0 was not found") from None


@lru_cache(maxsize=64)
def _as_power(f: Lambda) -> tuple[Expr, Expr, Expr] | None:
    """(a, b, q) if the slope is a + b·t^q, or a + b·log t with q = 0."""
    for slope in (powsimp(_slope(f)), expand(_slope(f))):
        offset, rest = slope.as_independent(_T, as_Add=True)
        factor, shape = rest.as_independent(_T, as_Add=False)
        base, exponent = (_T, S.Zero) if shape == log(_T) else shape.as_base_exp()
        if base == _T and not exponent.has(_T):
            return offset, factor, exponent
    return None


class Generator:
    def __init__(self, f: Any, scope: Scope) -> None:
        self.formula, self.scope = scope.program.definitions.get(f, f), scope
        if not isinstance(self.formula, Lambda):
            raise InvalidInput(f"{f} has no value; give it one in the instance, such as Lambda(t, t * log(t))")
        self._value = scope.function(self.formula)

    def value(self, run: Run, t: Number) -> Number:
        if sign(t) < 0:
            raise Undefined("a generator is defined only on [0, oo)")
        return self._value(run, (as_key(t),))


class SmoothGenerator(Generator):
    def __init__(self, f: Any, scope: Scope) -> None:
        super().__init__(f, scope)
        scope.program.smooth.add(f)
        self._binder, inner = scope.bind(_T)
        self._slope = inner.compile(_slope(self.formula))
        self._slots = [scope.program.slots[symbol] for symbol in scope.bound & self.formula.free_symbols]
        self.least_slope = memoised(self._least_slope, self._slots)

    def slope(self, run: Run, t: Number) -> Number:
        run.spend(2)
        return self._binder.at(run, self._slope, as_key(t))

    def _least_slope(self, run: Run) -> Number:
        slopes = [constant_term(self.slope(run, t)) for t in (fmpq(1, 7), fmpq(5, 7), fmpq(9, 7), fmpq(31, 7))]
        if any(compare(a, b) >= 0 for a, b in pairwise(slopes)):
            raise NoOptimiser("the generator is not strictly convex")
        try:
            return self.slope(run, 0)
        except Undefined:
            return self.scope.compile(_slope_at_zero(self.formula))(run)

    def best(self, run: Run, s: Number) -> Number:
        """The t ≥ 0 that maximises s·t − f(t)."""
        least = self.least_slope(run)
        if s is INF:
            raise NoOptimiser(NO_MAXIMISER)
        try:
            if compare(s, least) <= 0:
                return 0
        except Uncertain:
            if type(s - least) is Series:
                raise
            return arb(0).union(self.best(run, ball(s + 8 * ball(s - least).rad()).upper()))
        return self._inverse_slope(run, s)

    def _inverse_slope(self, run: Run, s: Number) -> Number:
        def excess(t: Number) -> Number:
            return self.slope(run, t) - s

        def excess_at_exp(u: arb) -> Number:
            return excess(u.exp())

        root = enclose_root(excess_at_exp, *_bracket(excess_at_exp)).exp()
        root = refined(excess, root) if type(constant_term(s)) in EXACT else root
        return with_derivatives(excess, root, total_order(excess(root)))

    def normaliser(self, run: Run, costs: list[Number], masses: list[Number]) -> Number:
        """The N for which Σ mass·best(−N − cost) = 1."""
        pairs = [(cost, mass) for cost, mass in zip(costs, masses, strict=True) if cost is not INF]
        if not pairs or any(cost is NEG_INF for cost in costs):
            raise NoOptimiser("no normaliser gives FGibbs the mass 1")

        def shortfall(n: Number) -> Number:
            return 1 - sum(self.best(run, -n - cost) * mass for cost, mass in pairs)

        def level(cost: Number, mass: Number) -> Number:
            """The N at which a point of this cost has the density 1/mass."""
            return constant_term(-self.slope(run, divide(1, mass)) - cost)

        total = sum(mass for _, mass in pairs)
        lower = elementary.maximum(*(level(cost, mass) for cost, mass in pairs))
        upper = elementary.maximum(*(level(cost, total) for cost, _ in pairs))
        root = refined(shortfall, enclose_root(shortfall, ball(lower), ball(upper)))
        return with_derivatives(shortfall, root, total_order(sum(map(sum, pairs)) + self.slope(run, 1)))


class PowerGenerator(SmoothGenerator):
    """A generator whose slope is a power or a logarithm, as most named ones have, and so has a known inverse."""

    def __init__(self, f: Any, scope: Scope, parts: tuple[Expr, ...]) -> None:
        super().__init__(f, scope)
        self._parts = memoised(partial(self._read_parts, list(map(scope.compile, parts))), self._slots)

    @staticmethod
    def _read_parts(parts: list[Code], run: Run) -> list[Number]:
        offset, factor, exponent = (part(run) for part in parts)
        if sign(factor) * (sign(exponent) or 1) <= 0:
            raise NoOptimiser("the generator is not strictly convex")
        return [offset, factor, exponent]

    def _least_slope(self, run: Run) -> Number:
        offset, _, exponent = self._parts(run)
        return offset if sign(exponent) > 0 else NEG_INF

    def _inverse_slope(self, run: Run, s: Number) -> Number:
        run.spend(2)
        offset, factor, exponent = self._parts(run)
        level = divide(s - offset, factor)
        if not sign(exponent):
            return elementary.exp(level)
        if sign(level) <= 0:
            raise NoOptimiser(NO_MAXIMISER)
        return elementary.power(level, divide(1, exponent))


def smooth_generator(f: Any, scope: Scope) -> SmoothGenerator:
    formula = scope.program.definitions.get(f, f)
    parts = _as_power(formula) if isinstance(formula, Lambda) else None
    return SmoothGenerator(f, scope) if parts is None else PowerGenerator(f, scope, parts)


def _bracket(increasing: Any) -> tuple[arb, arb]:
    """Two points on either side of the root, found by doubling."""
    direction = -1 if ball(constant_term(increasing(arb(0)))) > 0 else 1
    near, far = arb(0), arb(direction)
    while not direction * ball(value := constant_term(increasing(far))) > 0:
        if abs(far) > MAX_LOGARITHM:
            if direction > 0 and sign(value) < 0:
                raise NoOptimiser(NO_MAXIMISER)
            raise Uncertain("the maximiser of s·t − f(t) is too near 0")
        near, far = far, 2 * far
    return (near, far) if direction > 0 else (far, near)


def _generator_at(node: GeneratorAt, scope: Scope) -> Code:
    generator, argument = Generator(node.generator, scope), scope.compile(node.argument)
    return lambda run: generator.value(run, argument(run))


def _slope_at(node: Slope, scope: Scope) -> Code:
    generator, argument = smooth_generator(node.generator, scope), scope.compile(node.argument)

    def code(run: Run) -> Number:
        t = argument(run)  # by a series, which refuses a kink where the formula of the slope would give a value
        return derivative(lambda u: generator.value(run, u), t) if sign(t) else generator.least_slope(run)

    return code


def _conjugate_slope(node: ConjugateSlope, scope: Scope) -> Code:
    generator, argument = smooth_generator(node.generator, scope), scope.compile(node.argument)
    return lambda run: generator.best(run, argument(run))


def _normaliser(node: FNormaliser, scope: Scope) -> Code:
    f, h, over, lam = node.args
    measure, binder, inner = scope.over(over)
    generator, cost, scale = smooth_generator(f, scope), inner.compile(h), scope.compile(lam)

    def code(run: Run) -> Number:
        masses, factor = measure(run), scale(run)
        return generator.normaliser(run, [factor * c for c in binder.each(run, cost, masses)], list(masses.values()))

    return code


RULES: dict[type, Any] = {
    GeneratorAt: _generator_at,
    Slope: _slope_at,
    ConjugateSlope: _conjugate_slope,
    FNormaliser: _normaliser,
    FGibbs: lambda node, scope: scope.compile(node.with_density),
}
