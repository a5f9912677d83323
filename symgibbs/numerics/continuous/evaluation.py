"""A formula in one variable, evaluated at many nodes at once, on an interval, on a complex box, or as a series."""

from dataclasses import dataclass
from functools import partial
from operator import add, mul
from typing import Any

from flint import acb, arb, arb_poly, arb_series, ctx

from symgibbs.numerics import elementary
from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.continuous.calculus import derivative
from symgibbs.numerics.continuous.formulas import Atom, Formula, Monomial, total
from symgibbs.numerics.continuous.functions import call

NAN = arb.nan()


@dataclass(eq=False, slots=True)
class Plan:
    """A formula as a polynomial plus other terms, with its constants worked out."""

    coefficients: list[Any]
    polynomial: arb_poly
    terms: list[tuple[Any, Monomial]]


def _constant(f: Formula) -> Any:
    return f.value() if f.rational is None else f.rational


def plan(f: Formula) -> Plan:
    if (found := f.memo.get(ctx.prec)) is None:
        by_degree: dict[int, list[Formula]] = {}
        terms = []
        for monomial, c in f.terms.items():
            inside = tuple(pair for pair in monomial if pair[0].free)
            weight = Formula({tuple(pair for pair in monomial if not pair[0].free): c})
            if not inside or (len(inside) == 1 and inside[0][0].kind == "variable" and inside[0][1] > 0):
                by_degree.setdefault(inside[0][1] if inside else 0, []).append(weight)
            else:
                terms.append((None if weight.rational == 1 else _constant(weight), inside))
        powers = [_constant(total(by_degree.get(k, ()))) for k in range(max(by_degree, default=-1) + 1)]
        found = f.memo[ctx.prec] = Plan(powers, arb_poly(powers), terms)
    return found


class Evaluation:
    """Values at `x` of formulas with no switches. Subclasses say what kind of thing `x` is."""

    def __init__(self, x: Any) -> None:
        self.x = x
        self.known: dict[Atom, Any] = {}

    def __call__(self, f: Formula) -> Any:
        parts = f.memo.get(ctx.prec) or plan(f)
        result = self.polynomial(parts) if parts.coefficients or not parts.terms else None
        for weight, monomial in parts.terms:
            value = None
            for factor, n in monomial:
                known = self.known.get(factor)
                if known is None:
                    known = self.known[factor] = self.atom(factor)
                if n != 1:
                    known = self.power(known, n)
                value = known if value is None else value * known
            if weight is not None:
                value = value * weight
            result = value if result is None else result + value
        return result

    def polynomial(self, parts: Plan) -> Any:
        return parts.polynomial(self.x)

    def power(self, value: Any, n: int) -> Any:
        return elementary.power(value if n > 0 else 1 / value, abs(n))  # ** gives NaN on a ball centred on 0

    def atom(self, factor: Atom) -> Any:
        if not factor.args:
            return self.x
        value = self(factor.args[0])
        return value if factor.kind == "group" else self.call(factor.kind, value)

    def call(self, name: str, value: Any) -> Any:
        return NAN if name in ("lgamma", "digamma") and not value > 0 else call(name, value)


class Vector(list[arb]):
    def __add__(self, other: Any) -> Vector:  # type: ignore[override]
        return Vector(map(add, self, other))

    def __mul__(self, other: Any) -> Vector:  # type: ignore[override]
        return Vector(map(mul, self, other) if type(other) is Vector else map(arb(other).__mul__, self))


class AtNodes(Evaluation):
    """Values at centre + radius·node."""

    def __init__(self, nodes: list[arb], centre: Centre, radius: Any = 1) -> None:
        super().__init__(nodes)
        self.line = arb_poly([centre.x, radius])

    def polynomial(self, parts: Plan) -> Vector:
        if len(parts.coefficients) < 2:
            return Vector([parts.polynomial[0]] * len(self.x))
        return Vector(parts.polynomial(self.line).evaluate(self.x, "iter"))

    def power(self, value: Vector, n: int) -> Vector:
        if n < 0:
            value = Vector(map(arb(1).__truediv__, value))
        return elementary.power(value, abs(n))

    def atom(self, factor: Atom) -> Vector:
        return super().atom(factor) if factor.args else Vector(self.line.evaluate(self.x, "iter"))

    def call(self, name: str, value: Vector) -> Vector:
        return Vector(map(getattr(arb, name, partial(call, name)), value))


class AsSeries(Evaluation):
    """`x` is an `arb_series`."""

    def polynomial(self, parts: Plan) -> arb_series:
        result = arb_series([], prec=self.x.prec)
        for c in reversed(parts.coefficients):
            result = result * self.x + arb(c)
        return result

    def call(self, name: str, value: arb_series) -> arb_series:
        if name == "digamma":
            raise Unsupported("digamma is not summed over long ranges")
        return call(name, value)


def taylor(f: Formula, point: arb, length: int) -> list[arb]:
    """The first Taylor coefficients of f at a point."""
    cap, ctx.cap = ctx.cap, length
    try:
        series = AsSeries(arb_series([point, 1], prec=length))(f)
        return [series[k] for k in range(length)]
    finally:
        ctx.cap = cap


class Around(Evaluation):
    """Enclosures on centre + offset: a real interval, or the flat ellipse inscribed in a complex box.

    A finite enclosure on an ellipse shows that f is analytic there.

    Polynomials are expanded about the centre, and other exponents by the mean value theorem: an exponent's terms
    can be huge and nearly cancel, which plain ball arithmetic would not see.
    """

    def __init__(self, at_centre: Centre, offset: Any, ends: tuple[arb, ...] = ()) -> None:
        self.at_centre, self.offset, self.ends, self.is_complex = at_centre, offset, ends, type(offset) is acb
        self.x, self.known = offset + at_centre.x, {}

    def polynomial(self, parts: Plan) -> Any:
        if len(parts.coefficients) < 3:
            return parts.polynomial(self.x)
        if not self.is_complex:
            return self.at_centre.shifted(parts)(self.offset)
        disc = self.at_centre.shifted(parts)(self.offset.real)
        return acb(disc, arb(0, disc.rad()))

    def power(self, value: Any, n: int) -> Any:
        return super().power(value, n) if self.is_complex or n % 2 or n < 0 else super().power(square(value), n // 2)

    def atom(self, factor: Atom) -> Any:
        if factor.kind != "exp":
            return super().atom(factor)
        exponent = factor.args[0]
        value = self(exponent)
        if not value.is_finite():
            return value * NAN
        if value.rad() > 2 and plan(exponent).terms:
            value = self._narrowed(exponent, value)
            if not self.is_complex and value.rad() > 1000 and (top := self._ceiling(exponent)) < value.upper():
                return arb(0).union(top.exp())
        if value.abs_upper() > 2**20:  # flint takes the ends of a wide ball to 30 bits only
            top = value.real.upper()
            return top.exp() * _exp(value - top)
        return _exp(value)

    def _narrowed(self, exponent: Formula, value: Any) -> Any:
        try:
            slope = derivative(exponent, next(iter(exponent.free)))
        except Unsupported:
            return value
        centred = self.at_centre(exponent) + self(slope) * self.offset
        return centred if centred.is_finite() and centred.real.upper() < value.real.upper() else value

    def _ceiling(self, f: Formula) -> arb:
        """An upper bound on f. A ball about a wide range of an exponential has lost its lower end."""
        result = arb(0)
        for part in f.summands():
            ((monomial, c),) = part.terms.items()
            if c < 0 and len(monomial) == 1 and monomial[0][0].kind == "exp" and part.free:
                result += self(monomial[0][0].args[0]).lower().exp() * c
            else:
                result += self(part).upper()
        return result.upper()

    def call(self, name: str, z: Any) -> Any:
        if not z.is_finite():
            return z * NAN
        if name in ("lgamma", "digamma"):
            return _gamma_family(name, z) if z.real > 0 else z * NAN
        if name == "erfcx":
            return _erfcx(z)
        if self.is_complex and name == "log":
            return z.log(analytic=True)
        if self.is_complex and name == "atan" and z.real.contains(0) and not abs(z.imag) < 1:
            return z * NAN
        return getattr(z, name)()


class Centre(Evaluation):
    def __init__(self, x: arb) -> None:
        self.x, self.known = x, {}
        self._shifted: dict[Plan, arb_poly] = {}

    def shifted(self, parts: Plan) -> arb_poly:
        if (found := self._shifted.get(parts)) is None:
            found = self._shifted[parts] = parts.polynomial(arb_poly([self.x, 1]))
        return found


def square(x: Any) -> Any:
    """Of a wide ball, this is much narrower than x·x, which reaches below 0."""
    return (x.abs_lower() ** 2).union(x.abs_upper() ** 2) if type(x) is arb and x.rel_accuracy_bits() < 4 else x * x


def _exp(z: Any) -> Any:
    if type(z) is acb and z.imag.abs_upper() < 1.5:  # a product of wide balls would lose that Re exp(z) > 0
        size, (sine, cosine) = z.real.exp(), z.imag.sin_cos()
        return acb(size.union(size.lower() * cosine.lower()), size * sine)
    return z.exp()


def _erfcx(z: Any) -> Any:
    """By the mean value theorem. As a Laplace transform, its slope is largest where Re z is least."""
    least = z.real.lower()
    slope = arb.pi().rsqrt() / least**2 if least > 2 else 2 * (arb.pi().rsqrt() - least * call("erfcx", least))
    return call("erfcx", z.mid()) + _disc(z, slope * (z - z.mid()).abs_upper())


def _disc(like: Any, radius: arb) -> Any:
    error = arb(0, radius.abs_upper())
    return acb(error, error) if type(like) is acb else error


def _gamma_family(name: str, z: Any) -> Any:
    """log Γ or ψ for Re z > 0. On a wide ball, from Binet's bounds, which flint does not use."""
    if z.rad() < 0.01:
        return getattr(z, name)()
    slope = z.log() + _disc(z, 1 / z.real.lower())
    return slope if name == "digamma" else z.mid().lgamma() + slope * (z - z.mid())
