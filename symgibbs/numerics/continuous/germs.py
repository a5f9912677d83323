"""Asymptotic expansions with error bounds. They decide whether an integral converges, and bound its tail.

A germ is a sum of terms c·m that equals a function for all t ≥ T. Each c is a rational or a ball, within which it may
vary with t. Each m is a `Growth`: a product of powers of t, log t, log log t, ... and of exponentials of other growths.
"""

from functools import cmp_to_key
from typing import Any

from flint import arb, arb_series, fmpq

from symgibbs.numerics.arithmetic import ball, is_zero
from symgibbs.numerics.continuous.evaluation import Evaluation, Plan
from symgibbs.numerics.continuous.formulas import Atom

UNBOUNDED = arb.pos_inf()
MAX_TERMS = 400
_UNIT_INTERVAL = arb(0.5, 0.5)


class Inconclusive(Exception):
    """The expansion does not hold from this T on, or has too few terms."""


class Growth:
    """exp(Σ q·b). Each b tends to ∞: it is a growth, or the integer n for the n-th iterated logarithm of t."""

    def __init__(self, exponent: dict[Any, Any]) -> None:
        self.exponent = exponent
        log_power = exponent.get(1)
        self._hash = hash((frozenset(exponent), log_power if type(log_power) is int else None))
        self._leader: Any = None

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Growth) and self.exponent == other.exponent  # balls are equal only if identical

    def __mul__(self, other: "Growth") -> "Growth":
        if not other.exponent or not self.exponent:
            return self if self.exponent else other
        return Growth(_added(self.exponent, other.exponent))

    def inverse(self) -> "Growth":
        return Growth({b: -q for b, q in self.exponent.items()})

    @property
    def leader(self) -> Any:
        if self._leader is None:
            self._leader = max(self.exponent, key=cmp_to_key(compare))
        return self._leader

    def trend(self) -> int:
        """1 if it tends to ∞, −1 if to 0, and 0 for the constant."""
        return _strict_sign(self.exponent[self.leader]) if self.exponent else 0


def power_of_t(p: Any) -> Growth:
    return Growth({1: _tidy(p)} if p else {})


def _tidy(q: Any) -> Any:
    if type(q) is arb and q.is_exact() and q.is_finite() and abs(q) < 1e9 and (q * 1024).is_integer():
        q = q.fmpq()
    return int(q.p) if type(q) is fmpq and q.q == 1 else q


CONSTANT, T = power_of_t(0), power_of_t(1)


def _added(first: dict[Any, Any], second: dict[Any, Any]) -> dict[Any, Any]:
    result = dict(first)
    for key, value in second.items():
        result[key] = _tidy(result[key] + value) if key in result else value
        if is_zero(result[key]):
            del result[key]
    return result


def _strict_sign(q: Any) -> int:
    if q > 0 or q < 0:
        return 1 if q > 0 else -1
    raise Inconclusive


def _as_growth(b: Any) -> Growth:
    return Growth({b + 1: 1}) if type(b) is int else b


def _as_basis(m: Growth) -> Any:
    (b, q), *others = m.exponent.items()
    return b - 1 if not others and type(b) is int and b > 1 and q == 1 else m


def _quotient(a: Any, b: Any) -> Growth:
    return CONSTANT if a == b else _as_growth(a) * _as_growth(b).inverse()


def compare(a: Any, b: Any) -> int:
    if type(a) is int and type(b) is int:
        return b - a
    if type(a) is type(b) and len(a.exponent) == len(b.exponent) == 1 and 1 in a.exponent and 1 in b.exponent:
        return 0 if a == b else _strict_sign(a.exponent[1] - b.exponent[1])
    return _quotient(a, b).trend()


class Beyond:
    """Bounds on growths for t ≥ start, where start ≥ 4."""

    def __init__(self, start: arb) -> None:
        self.start, self._logarithm = start, start.log()
        self._ratios: dict[Any, arb] = {}

    def _floor(self, b: Any) -> arb:
        if type(b) is not int:
            return 1 / self.ceiling(b.inverse())
        value = self._logarithm if b == 1 else self._floor(b - 1).log()
        return value if value > 0 else arb.nan()

    def _ratio(self, small: Any, large: Any) -> arb:
        if (small, large) not in self._ratios:
            if type(small) is int and type(large) is int:  # log x / x decreases from x = e on
                below, above = self._floor(small), self._floor(large)
                ratio = below / above if above > 2.72 else 0 * below + 0.37
            else:
                ratio = self.ceiling(_quotient(small, large))
            self._ratios[small, large] = ratio
        return self._ratios[small, large]

    def ceiling(self, m: Growth) -> arb:
        """An upper bound on m, perhaps ∞."""
        if not m.exponent:
            return arb(1)
        leader = m.leader
        slope = ball(m.exponent[leader]).upper()
        for b, q in m.exponent.items():
            if b is not leader and not q <= 0 and slope < 0:
                slope += ball(q).upper() * self._ratio(b, leader)
        return (slope * self._floor(leader).lower()).upper().exp().upper() if slope < 0 else UNBOUNDED

    def integral(self, germ: "Germ") -> arb:
        """A bound on the integral of |germ| from `start` on, and on its sum over the integers beyond."""
        bound = arb(0)
        for m, c in germ.terms.items():
            slack = (ball(-1 - m.exponent[1]) * 0.875).lower().fmpq() if m.leader == 1 else 1
            if not slack > 0:
                return UNBOUNDED
            bound += abs(c) * self.ceiling(m * power_of_t(1 + slack)) / (self.start**slack * slack)
        return bound.upper() if bound.is_finite() else UNBOUNDED


class Germ:
    def __init__(self, terms: dict[Growth, Any]) -> None:
        if len(terms) > MAX_TERMS:
            raise Inconclusive
        self.terms = terms

    def __add__(self, other: Any) -> "Germ":
        return Germ(_added(self.terms, other.terms if isinstance(other, Germ) else {CONSTANT: other}))

    def __mul__(self, other: Any) -> "Germ":
        if not isinstance(other, Germ):
            return Germ({} if is_zero(other) else {m: c * other for m, c in self.terms.items()})
        terms: dict[Growth, Any] = {}
        for m, c in self.terms.items():
            terms = _added(terms, {m * n: c * d for n, d in other.terms.items()})
        return Germ(terms)

    def leading(self) -> tuple[Any, Growth]:
        if not self.terms:
            raise Inconclusive
        m = max(self.terms, key=cmp_to_key(compare))
        _strict_sign(self.terms[m])
        return self.terms[m], m

    def factored(self) -> tuple[Any, Growth, "Germ"]:
        """c, m and a small ε for which the germ is c·m·(1 + ε)."""
        c, m = self.leading()
        inverse, reciprocal = m.inverse(), fmpq(1) / c
        return c, m, Germ({n * inverse: d * reciprocal for n, d in self.terms.items() if n is not m})

    def divergence(self) -> int:
        """0 if the germ is integrable at ∞, or else its sign."""
        if all(_trend_of_integral(m) < 0 for m in self.terms):
            return 0
        return _strict_sign(self.leading()[0])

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
        return Germ({power_of_t(k): _tidy(c) for k, c in signed if not is_zero(c)})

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
            _strict_sign(1 + self.range(small).union(0))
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
            logarithm = Germ({_as_growth(b): q for b, q in m.exponent.items()})
            return logarithm + self._taylor("log", c, Germ({})) + self._taylor("log", 1, small)
        large = {m: c for m, c in value.terms.items() if m.trend() > 0}
        point = value.terms.get(CONSTANT, 0)
        small = Germ({m: c for m, c in value.terms.items() if m.trend() < 0})
        if name == "exp":
            return Germ({Growth({_as_basis(m): _tidy(c) for m, c in large.items()}): 1}) * self._taylor(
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
        side, reciprocal = _strict_sign(z.leading()[0]), self.power(z, -1)
        if name == "atan":
            return self.call(name, reciprocal) * -1 + arb.pi() * side / 2
        if name == "erfc":
            correction = reciprocal * reciprocal * (_UNIT_INTERVAL / -2) + 1
            tail = self.call("exp", z * z * -1) * reciprocal * correction * arb.pi().rsqrt()
            return tail if side > 0 else tail + 2
        logarithm = self.call("log", z)
        if name == "digamma":
            return logarithm + reciprocal * arb(-0.75, 0.25)
        stirling = (z + fmpq(-1, 2)) * logarithm + z * -1 + (2 * arb.pi()).log() / 2
        return stirling + reciprocal * (_UNIT_INTERVAL / 12)


def _coefficients(name: str, point: arb, length: int) -> list[Any]:
    if (name in ("log", "lgamma", "digamma", "inv") and not point > 0) or not point.is_finite():
        raise Inconclusive
    if length == 1:
        values = [1 / point if name == "inv" else getattr(point, name)()]
    elif name == "digamma":
        raise Inconclusive
    else:
        series = getattr(arb_series([point, 1], prec=length), name)()
        values = [series[k] if k < series.prec else arb.nan() for k in range(length)]
    if not all(value.is_finite() for value in values):
        raise Inconclusive
    return [_tidy(value) for value in values]
