"""Asymptotic expansions with error bounds. They decide whether an integral converges, and bound its tail.

A germ is a sum of terms c·m that equals a function for all t ≥ T. Each c is a rational or a ball, within which it may
vary with t. Each m is a `Growth`.
"""

from functools import cmp_to_key
from typing import Any

from flint import arb, arb_series, fmpq

from symgibbs.numerics.arithmetic import ball, is_zero
from symgibbs.numerics.continuous.evaluation import Evaluation, Plan, square
from symgibbs.numerics.continuous.formulas import Atom
from symgibbs.numerics.continuous.functions import call
from symgibbs.numerics.continuous.growths import (
    CONSTANT,
    Beyond,
    Growth,
    Inconclusive,
    T,
    added,
    as_basis,
    as_growth,
    compare,
    power_of_t,
    strict_sign,
    tidy,
)

MAX_TERMS = 400
_UNIT_INTERVAL = arb(0.5, 0.5)


class Germ:
    def __init__(self, terms: dict[Growth, Any]) -> None:
        if len(terms) > MAX_TERMS:
            raise Inconclusive
        self.terms = terms

    def __add__(self, other: Any) -> Germ:
        return Germ(added(self.terms, other.terms if isinstance(other, Germ) else {CONSTANT: other}))

    def __mul__(self, other: Any) -> Germ:
        if not isinstance(other, Germ):
            return Germ({} if is_zero(other) else {m: c * other for m, c in self.terms.items()})
        terms: dict[Growth, Any] = {}
        for m, c in self.terms.items():
            terms = added(terms, {m * n: c * d for n, d in other.terms.items()})
        return Germ(terms)

    def leading(self) -> tuple[Any, Growth]:
        if not self.terms:
            raise Inconclusive
        m = max(self.terms, key=cmp_to_key(compare))
        strict_sign(self.terms[m])
        return self.terms[m], m

    def factored(self) -> tuple[Any, Growth, Germ]:
        """c, m and a small ε for which the germ is c·m·(1 + ε)."""
        c, m = self.leading()
        inverse, reciprocal = m.inverse(), fmpq(1) / c
        return c, m, Germ({n * inverse: d * reciprocal for n, d in self.terms.items() if n is not m})

    def divergence(self) -> int:
        """0 if the germ is integrable at ∞, or else its sign."""
        if all(_trend_of_integral(m) < 0 for m in self.terms):
            return 0
        return strict_sign(self.leading()[0])

    def is_fast(self) -> bool:
        """Whether it decays at least as exp(−√t) does."""
        root = power_of_t(fmpq(1, 2))
        return all(m.exponent and type(m.leader) is not int and compare(m.leader, root) >= 0 for m in self.terms)


def _trend_of_integral(m: Growth) -> int:
    """Bertrand's test: compare with 1/(t · log t · log log t ···)."""
    depth = max((b for b in m.exponent if type(b) is int), default=0)
    return (m * Growth(dict.fromkeys(range(1, depth + 2), 1))).trend()


class AtInfinity(Evaluation):
    """The germ of a formula in x = direction·t, from Taylor expansions with `order` exact terms."""

    def __init__(self, direction: int, start: arb, order: int) -> None:
        super().__init__(Germ({T: direction}))
        self.direction, self.beyond, self.order = direction, Beyond(start), order

    def polynomial(self, parts: Plan) -> Germ:
        signed = enumerate(c * self.direction**k for k, c in enumerate(parts.coefficients))
        return Germ({power_of_t(k): tidy(c) for k, c in signed if not is_zero(c)})

    def range(self, bounded: Germ) -> arb:
        result = arb(0)
        for m, c in bounded.terms.items():
            result += c * (_UNIT_INTERVAL * self.beyond.ceiling(m) if m.exponent else 1)
        if not result.is_finite():
            raise Inconclusive
        return result

    def _taylor(self, name: str, point: Any, small: Germ) -> Germ:
        """f(point + small), with Lagrange's remainder."""
        if not small.terms:
            return Germ({}) + _coefficients(name, ball(point), 1)[0]
        exact = _coefficients(name, ball(point), self.order) if self.order else []
        result = Germ({}) + _coefficients(name, point + self.range(small).union(0), self.order + 1)[-1]
        for c in reversed(exact):
            result = result * small + c
        return result

    def power(self, value: Germ, n: int) -> Germ:
        if n < 0:
            c, m, small = value.factored()
            value = Germ({m.inverse(): fmpq(1) / c}) * self._taylor("inv", 1, small)
        if n % 2 == 0 and len(value.terms) == 1:
            ((m, c),) = value.terms.items()
            return self.power(Germ({m * m: square(c)}), abs(n) // 2)
        result = value
        for _ in range(abs(n) - 1):
            result = result * value
        return result

    def atom(self, factor: Atom) -> Germ:
        if factor.kind not in ("cases", "if_zero"):
            return super().atom(factor) if factor.kind != "deferred" else self._fail()
        test, first, second = factor.args
        try:
            c, _, small = self(test).factored()
            strict_sign(1 + self.range(small).union(0))
        except Inconclusive:
            return self._branch(first) * _UNIT_INTERVAL + self._branch(second) * _UNIT_INTERVAL
        return self._branch(first if factor.kind == "cases" and c > 0 else second)

    def _branch(self, f: Any) -> Germ:
        return self._fail() if f.is_special else self(f)

    def _fail(self) -> Germ:
        raise Inconclusive

    def call(self, name: str, value: Germ) -> Germ:
        if name == "log":
            c, m, small = value.factored()
            logarithm = Germ({as_growth(b): q for b, q in m.exponent.items()})
            return logarithm + self._taylor("log", c, Germ({})) + self._taylor("log", 1, small)
        large = {m: c for m, c in value.terms.items() if m.trend() > 0}
        point = value.terms.get(CONSTANT, 0)
        small = Germ({m: c for m, c in value.terms.items() if m.trend() < 0})
        if name == "exp":
            return Germ({Growth({as_basis(m): tidy(c) for m, c in large.items()}): 1}) * self._taylor(
                name, point, small
            )
        if large:
            return self._of_large(name, value)
        if name == "lgamma" and is_zero(point):
            return self._taylor(name, 1, small) + self.call("log", small) * -1
        return self._taylor(name, point, small)

    def _of_large(self, name: str, z: Germ) -> Germ:
        if name in ("sin", "cos"):
            return Germ({CONSTANT: arb(0, 1)})
        side, reciprocal = strict_sign(z.leading()[0]), self.power(z, -1)
        if name == "atan":
            return self.call(name, reciprocal) * -1 + arb.pi() * side / 2
        if side < 0:
            raise Inconclusive
        if name == "erfcx":
            return reciprocal * (reciprocal * reciprocal * (_UNIT_INTERVAL / -2) + 1) * arb.pi().rsqrt()
        logarithm = self.call("log", z)
        if name == "digamma":
            return logarithm + reciprocal * arb(-0.75, 0.25)
        stirling = (z + fmpq(-1, 2)) * logarithm + z * -1 + (2 * arb.pi()).log() / 2
        return stirling + reciprocal * (_UNIT_INTERVAL / 12)


def _coefficients(name: str, point: arb, length: int) -> list[Any]:
    if (name in ("log", "lgamma", "digamma", "inv") and not point > 0) or not point.is_finite():
        raise Inconclusive
    if length == 1:
        values = [1 / point if name == "inv" else call(name, point)]
    elif name == "digamma":
        raise Inconclusive
    else:
        series = call(name, arb_series([point, 1], prec=length))
        values = [series[k] if k < series.prec else arb.nan() for k in range(length)]
    if not all(value.is_finite() for value in values):
        raise Inconclusive
    return [tidy(value) for value in values]
