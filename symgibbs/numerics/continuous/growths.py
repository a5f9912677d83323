"""Orders of growth as t → ∞: products of powers of t, log t, log log t, ... and of exponentials of other growths."""

from functools import cmp_to_key
from typing import Any

from flint import arb, fmpq

from symgibbs.errors import PrecisionNotReached
from symgibbs.numerics.arithmetic import ball, is_zero

UNBOUNDED = arb.pos_inf()


class Inconclusive(PrecisionNotReached):
    """The expansion does not hold from this T on, or has too few terms."""

    def __str__(self) -> str:
        return "cannot tell how fast an integrand decays at one end"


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

    def __mul__(self, other: Growth) -> Growth:
        if not other.exponent or not self.exponent:
            return self if self.exponent else other
        return Growth(added(self.exponent, other.exponent))

    def inverse(self) -> Growth:
        return Growth({b: -q for b, q in self.exponent.items()})

    @property
    def leader(self) -> Any:
        if self._leader is None:
            self._leader = max(self.exponent, key=cmp_to_key(compare))
        return self._leader

    def trend(self) -> int:
        """1 if it tends to ∞, −1 if to 0, and 0 for the constant."""
        return strict_sign(self.exponent[self.leader]) if self.exponent else 0


def power_of_t(p: Any) -> Growth:
    return Growth({1: tidy(p)} if p else {})


def tidy(q: Any) -> Any:
    if type(q) is arb and q.is_exact() and q.is_finite() and abs(q) < 1e9 and (q * 1024).is_integer():
        q = q.fmpq()
    return int(q.p) if type(q) is fmpq and q.q == 1 else q


CONSTANT, T = power_of_t(0), power_of_t(1)


def added(first: dict[Any, Any], second: dict[Any, Any]) -> dict[Any, Any]:
    result = dict(first)
    for key, value in second.items():
        result[key] = tidy(result[key] + value) if key in result else value
        if is_zero(result[key]):
            del result[key]
    return result


def strict_sign(q: Any) -> int:
    if q > 0 or q < 0:
        return 1 if q > 0 else -1
    raise Inconclusive


def as_growth(b: Any) -> Growth:
    return Growth({b + 1: 1}) if type(b) is int else b


def as_basis(m: Growth) -> Any:
    (b, q), *others = m.exponent.items()
    return b - 1 if not others and type(b) is int and b > 1 and q == 1 else m


def _quotient(a: Any, b: Any) -> Growth:
    return CONSTANT if a == b else as_growth(a) * as_growth(b).inverse()


def compare(a: Any, b: Any) -> int:
    if type(a) is int and type(b) is int:
        return b - a
    if type(a) is type(b) and len(a.exponent) == len(b.exponent) == 1 and 1 in a.exponent and 1 in b.exponent:
        return 0 if a == b else strict_sign(a.exponent[1] - b.exponent[1])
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
        if any(type(b) is int and b > 2 and not self._floor(b) > 0 for b in m.exponent):
            return UNBOUNDED
        leader = m.leader
        slope = ball(m.exponent[leader]).upper()
        for b, q in m.exponent.items():
            if b is not leader and not q <= 0 and slope < 0:
                slope += ball(q).upper() * self._ratio(b, leader)
        return (slope * self._floor(leader).lower()).upper().exp().upper() if slope < 0 else UNBOUNDED

    def integral(self, terms: dict[Growth, Any]) -> arb:
        """A bound on the integral of |Σ c·m| from `start` on, and on its sum over the integers beyond."""
        bound = arb(0)
        for m, c in terms.items():
            slack = (ball(-1 - m.exponent[1]) * 0.875).lower().fmpq() if m.leader == 1 else 1
            if not slack > 0:
                return UNBOUNDED
            bound += abs(c) * self.ceiling(m * power_of_t(1 + slack)) / (self.start**slack * slack)
        return bound.upper() if bound.is_finite() else UNBOUNDED
