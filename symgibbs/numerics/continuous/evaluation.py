"""A formula in one variable, evaluated at many nodes at once, on an interval, on a complex box, or as a series."""

from operator import add, mul
from typing import Any, NamedTuple

from flint import acb, arb, arb_poly, arb_series, ctx

from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.continuous.calculus import derivative
from symgibbs.numerics.continuous.formulas import Atom, Formula, Monomial, total

NAN = arb.nan()


class Plan(NamedTuple):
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
                terms.append((_constant(weight), inside))
        powers = [_constant(total(by_degree.get(k, ()))) for k in range(max(by_degree, default=-1) + 1)]
        found = f.memo[ctx.prec] = Plan(powers, arb_poly(powers), terms)
    return found


class Evaluation:
    """Values at `x` of formulas with no switches. Subclasses say what kind of thing `x` is."""

    def __init__(self, x: Any) -> None:
        self.x = x
        self.known: dict[Atom, Any] = {}

    def __call__(self, f: Formula) -> Any:
        parts = plan(f)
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
            if weight != 1:
                value = value * weight
            result = value if result is None else result + value
        return result

    def polynomial(self, parts: Plan) -> Any:
        return parts.polynomial(self.x)

    def power(self, value: Any, n: int) -> Any:
        return value**n if n > 0 else 1 / value if n == -1 else (1 / value) ** -n

    def atom(self, factor: Atom) -> Any:
        if not factor.args:
            return self.x
        value = self(factor.args[0])
        return value if factor.kind == "group" else self.call(factor.kind, value)

    def call(self, name: str, value: Any) -> Any:
        return NAN if name in ("lgamma", "digamma") and not value > 0 else getattr(value, name)()


class Vector(list[arb]):
    def __add__(self, other: Any) -> "Vector":  # type: ignore[override]
        return Vector(map(add, self, other))

    def __mul__(self, other: Any) -> "Vector":  # type: ignore[override]
        return Vector(map(mul, self, other) if type(other) is Vector else map(arb(other).__mul__, self))


class AtNodes(Evaluation):
    def polynomial(self, parts: Plan) -> Vector:
        if len(parts.coefficients) < 2:
            return Vector([parts.polynomial[0]] * len(self.x))
        return Vector(parts.polynomial.evaluate(self.x, "iter"))

    def power(self, value: Vector, n: int) -> Vector:
        if n < 0:
            value = Vector(map(arb(1).__truediv__, value))
        return value if n == -1 else value * value if abs(n) == 2 else Vector(v ** abs(n) for v in value)

    def atom(self, factor: Atom) -> Vector:
        return super().atom(factor) if factor.args else Vector(self.x)

    def call(self, name: str, value: Vector) -> Vector:
        return Vector(map(getattr(arb, name), value))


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
        return getattr(value, name)()


def taylor(f: Formula, point: arb, length: int) -> list[arb]:
    """The first Taylor coefficients of f at a point."""
    cap, ctx.cap = ctx.cap, length
    try:
        series = AsSeries(arb_series([point, 1], prec=length))(f)
        return [series[k] for k in range(length)]
    finally:
        ctx.cap = cap


class Around(Evaluation):
    """Enclosures on centre + offset, a real or complex ball. A finite complex one shows that f is analytic there.

    Polynomials are expanded about the centre, and other exponents by the mean value theorem: an exponent's terms
    can be huge and nearly cancel, which plain ball arithmetic would not see.
    """

    def __init__(self, at_centre: "Centre", offset: Any, ends: tuple[arb, ...] = ()) -> None:
        self.at_centre, self.offset, self.ends, self.is_complex = at_centre, offset, ends, type(offset) is acb
        self.x, self.known = offset + at_centre.x, {}

    def polynomial(self, parts: Plan) -> Any:
        if len(parts.coefficients) < 3:
            return parts.polynomial(self.x)
        return self.at_centre.shifted(parts.polynomial)(self.offset)

    def atom(self, factor: Atom) -> Any:
        if factor.kind != "exp":
            return super().atom(factor)
        exponent = factor.args[0]
        value = self(exponent)
        if not value.is_finite():
            return value * NAN
        if plan(exponent).terms and value.rad() > 2:
            return self._narrowed_exp(exponent, value)
        return value.exp()

    def _narrowed_exp(self, exponent: Formula, value: Any) -> Any:
        try:
            slope = derivative(exponent, next(iter(exponent.free)))
        except Unsupported:
            return value.exp()
        centred = self.at_centre(exponent) + self(slope) * self.offset
        if centred.is_finite() and centred.real.upper() < value.real.upper():
            value = centred
        if not self.is_complex and value.rad() > 1000 and (top := self._ceiling(exponent)) < value.upper():
            return arb(0).union(top.exp())
        return value.exp()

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
        if self.is_complex and name == "log":
            return z.log(analytic=True)
        if self.is_complex and name == "atan" and z.real.contains(0) and not abs(z.imag) < 1:
            return z * NAN
        return getattr(z, name)()


class Centre(Evaluation):
    def __init__(self, x: arb) -> None:
        self.x, self.known = x, {}
        self._shifted: dict[int, arb_poly] = {}

    def shifted(self, polynomial: arb_poly) -> arb_poly:
        if id(polynomial) not in self._shifted:
            self._shifted[id(polynomial)] = (polynomial, polynomial(arb_poly([self.x, 1])))
        return self._shifted[id(polynomial)][1]


def _gamma_family(name: str, z: Any) -> Any:
    """log Γ or ψ for Re z > 0. On a wide ball, from Binet's bounds, which flint does not use."""
    if z.rad() < 0.01:
        return getattr(z, name)()
    noise = (1 / z.real.lower()).upper()
    error = acb(arb(0, noise), arb(0, noise)) if type(z) is acb else arb(0, noise)
    slope = z.log() + error
    return slope if name == "digamma" else z.mid().lgamma() + slope * (z - z.mid())
