"""Formulas for integrands: sums of products of atoms, with exact rational coefficients.

Polynomials are expanded and exponentials are merged, so that what cancels does so exactly, before any rounding.
Infinities and undefined values are formulas too: a branch that is never taken does no harm.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from math import inf
from operator import add
from typing import Any
from weakref import WeakValueDictionary

from flint import arb, ctx, fmpq

from symgibbs.errors import SymgibbsError, Undefined
from symgibbs.numerics import arithmetic, elementary
from symgibbs.numerics.arithmetic import Uncertain, Unspecified

UNKNOWN, NONNEGATIVE, POSITIVE = range(3)
MAX_EXPANDED_POWER, MAX_EXPANDED_TERMS = 12, 600

type Monomial = tuple[tuple[Atom, int], ...]
type Build = Callable[..., Formula]

_serials = count()
_atoms: WeakValueDictionary[Any, Atom] = WeakValueDictionary()


class Atom:
    """A factor that algebra does not look into. `build(*args)` makes it again, simplified, from new arguments."""

    numeric: Any = None
    """Its value from the values of its arguments."""
    positivity = UNKNOWN
    is_finite = True
    is_settled = True
    """Whether it is one analytic expression: there is no case, integral or infinity in it."""
    is_sampled = False
    """Whether it can be evaluated only at points, not on intervals."""
    precision = 0

    def __init__(self, kind: str, build: Any = None, args: tuple[Formula, ...] = (), **traits: Any) -> None:
        self.kind, self.build, self.args = kind, build, args
        self.rank = inf if kind == "exp" else next(_serials)
        self.free: frozenset[Variable] = frozenset()
        for argument in args:
            self.free |= argument.free
            self.is_finite &= argument.is_finite
            self.is_settled &= argument.is_settled
            self.is_sampled |= argument.is_sampled
        vars(self).update(traits)

    @property
    def formula(self) -> Formula:
        return Formula({((self, 1),): _UNIT})

    def value(self) -> arb:
        if self.precision != ctx.prec:
            self._value, self.precision = self.numeric(*(part.value() for part in self.args)), ctx.prec
        return self._value


class Variable(Atom):
    """A variable of integration, which is diffuse; one of summation, which is an integer; or a parameter."""

    def __init__(self, *, is_diffuse: bool = False, is_integer: bool = False, bounds: Any = (None, None)) -> None:
        super().__init__("variable")
        self.is_diffuse, self.is_integer, self.bounds, self.free = is_diffuse, is_integer, bounds, frozenset({self})
        self.positivity = self.positivity_of_line(_UNIT, fmpq(0))

    def positivity_of_line(self, slope: fmpq, offset: fmpq) -> int:
        end = self.bounds[slope < 0]
        if end is None or (least := slope * end + offset) < 0:
            return UNKNOWN
        return POSITIVE if least > 0 or self.is_diffuse else NONNEGATIVE


def atom(kind: str, build: Any, *args: Formula, **traits: Any) -> Formula:
    found = _atoms.get(key := (build, *args))
    if found is None:
        found = _atoms[key] = Atom(kind, build, args, **traits)
    return found.formula


class Formula:
    is_special = False
    """Whether it is an infinity or a failure."""
    free: frozenset[Variable]
    is_finite: bool
    is_settled: bool
    is_sampled: bool
    key: frozenset[Any]
    positivity: int
    memo: dict[Any, Any]

    def __init__(self, terms: dict[Monomial, fmpq]) -> None:
        self.terms = terms

    def __getattr__(self, name: str) -> Any:
        """Most formulas are intermediate, so their traits are found only on demand."""
        if name == "key":
            self.key = frozenset([(monomial, c.p, c.q) for monomial, c in self.terms.items()])
        elif name == "positivity":
            self.positivity = _positivity(self)
        elif name == "memo":
            self.memo = {}
        elif name in ("free", "is_finite", "is_settled", "is_sampled"):
            self.free, self.is_finite, self.is_settled, self.is_sampled = frozenset(), True, True, False
            for factor in self.atoms():
                self.free |= factor.free
                self.is_finite &= factor.is_finite
                self.is_settled &= factor.is_settled
                self.is_sampled |= factor.is_sampled
        return object.__getattribute__(self, name)

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Formula) and self.terms == other.terms)

    def atoms(self) -> list[Atom]:
        return [factor for monomial in self.terms for factor, _ in monomial]

    def summands(self) -> Iterator[Formula]:
        return (Formula({monomial: c}) for monomial, c in self.terms.items())

    @property
    def rational(self) -> fmpq | None:
        return fmpq(0) if not self.terms else self.terms.get(()) if len(self.terms) == 1 else None

    @property
    def is_polynomial(self) -> bool:
        return all(not a.free or (a.kind == "variable" and n > 0) for monomial in self.terms for a, n in monomial)

    def value(self) -> arb:
        """The value of a finite constant, at flint's precision."""
        result = arb(0)
        for monomial, c in self.terms.items():
            part = arb(c)
            for factor, exponent in monomial:
                part *= elementary.power(factor.value() if exponent > 0 else 1 / factor.value(), abs(exponent))
            result += part
        return result

    def sign(self) -> int:
        """The sign of a constant."""
        exact = self.rational
        return arithmetic.sign(self.value() if exact is None else exact)

    def scaled(self, factor: Any) -> Formula:
        if self.is_special or not factor:
            return self * number(factor)
        return self if factor == 1 else Formula({monomial: c * factor for monomial, c in self.terms.items()})

    def __add__(self, other: Formula) -> Formula:
        return total((self, other))

    def __neg__(self) -> Formula:
        return self.scaled(-1)

    def __sub__(self, other: Formula) -> Formula:
        return total((self, other.scaled(-1)))

    def __truediv__(self, other: Formula) -> Formula:
        if isinstance(self, Special) and isinstance(other, Special) and not (self.error or other.error):
            return failure(Undefined("oo / oo is undefined"))
        return self * other**-1

    def __mul__(self, other: Formula) -> Formula:
        if other.is_special:
            return other * self
        if not self.terms or not other.terms:
            return ZERO
        for one, another in ((self, other), (other, self)):
            if len(one.terms) == 1 and () in one.terms:
                return another.scaled(one.terms[()])
        if len(self.terms) == len(other.terms) == 1 or _distributes(self, other):
            return distribute(self, other)
        return distribute(as_term(self), as_term(other))

    def __pow__(self, n: int) -> Formula:
        if n in (0, 1):
            return self if n else ONE
        if not self.terms:
            return ZERO if n > 0 else failure(Undefined("division by zero"))
        if len(self.terms) > 1 and 0 < n <= MAX_EXPANDED_POWER and self.is_polynomial:
            return (half := self ** (n // 2)) * half * self ** (n % 2)
        ((monomial, c),) = as_term(self).terms.items()
        if monomial and (last := monomial[-1][0]).kind == "exp":
            return Formula({monomial[:-1]: c}) ** n * last.build(last.args[0].scaled(n))
        return term(c**n, tuple((factor, exponent * n) for factor, exponent in monomial))


class Special(Formula):
    """+∞, −∞, or an undefined value with the error that says why."""

    is_special = True

    def __init__(self, direction: int, error: SymgibbsError | None = None) -> None:
        self.direction, self.error = direction, error
        positivity = POSITIVE if direction > 0 else UNKNOWN
        super().__init__(Atom("special", is_finite=False, is_settled=False).formula.terms)
        self.positivity = positivity

    def sign(self) -> int:
        if self.error:
            raise self.error
        return self.direction

    def plus(self, other: Formula) -> Formula:
        if self.error or other is self or (other.is_finite and other.is_settled):
            return self
        if isinstance(other, Special):
            return other if other.error else failure(Undefined("oo - oo is undefined"))
        return atom("deferred", add, self, other)

    def __mul__(self, other: Formula) -> Formula:
        if self.error:
            return if_zero(other, ZERO, self) if isinstance(self.error, Unspecified) else self
        opposite = INFINITY if self.direction < 0 else MINUS_INFINITY
        if isinstance(other, Special):
            return other if other.error else self if other.direction > 0 else opposite
        return cases(other, self, cases(-other, opposite, ZERO))

    def __pow__(self, n: int) -> Formula:
        return self if self.error or (n > 0 and n % 2) else INFINITY if n > 0 else ZERO if n else ONE


_UNIT = fmpq(1)
ZERO, ONE = Formula({}), Formula({(): _UNIT})
INFINITY, MINUS_INFINITY = Special(1), Special(-1)
PI = Atom("constant", numeric=arb.pi).formula


def failure(error: SymgibbsError) -> Formula:
    return Special(0, error)


def number(value: Any) -> Formula:
    """An int, an fmpq, a ball or an infinity as a formula."""
    if isinstance(value, arithmetic.Infinity):
        return INFINITY if value is arithmetic.INF else MINUS_INFINITY
    if isinstance(value, arb):
        return ZERO if value.is_zero() else Atom("constant", numeric=lambda: value).formula
    return Formula({(): fmpq(value)}) if value else ZERO


def total(parts: Iterable[Formula]) -> Formula:
    terms: dict[Monomial, fmpq] = {}
    specials = []
    for part in parts:
        if isinstance(part, Special):
            specials.append(part)
        elif not terms:
            terms.update(part.terms)
        else:
            for monomial, c in part.terms.items():
                if monomial not in terms:
                    terms[monomial] = c
                elif combined := terms[monomial] + c:
                    terms[monomial] = combined
                else:
                    del terms[monomial]
    result = Formula(terms)
    for special in specials:
        result = special.plus(result)
    return result


def product(factors: Iterable[Formula]) -> Formula:
    result = ONE
    for factor in factors:
        result = result * factor
    return result


def term(c: fmpq, monomial: Monomial) -> Formula:
    if len(monomial) == 1 and monomial[0][1] == 1 and monomial[0][0].kind == "group":
        return monomial[0][0].args[0].scaled(c)
    return Formula({monomial: c})


def _distributes(a: Formula, b: Formula) -> bool:
    if any(len(side.terms) == 1 and not side.free for side in (a, b)):
        return True
    return len(a.terms) * len(b.terms) <= MAX_EXPANDED_TERMS and a.is_polynomial and b.is_polynomial


def distribute(a: Formula, b: Formula) -> Formula:
    """a·b, multiplied out."""
    parts = [_term_product(c * d, m, n) for m, c in a.terms.items() for n, d in b.terms.items()]
    return parts[0] if len(parts) == 1 else total(parts)


def _term_product(c: fmpq, first: Monomial, second: Monomial) -> Formula:
    if not first or not second:
        return term(c, first or second)
    one, another = first[-1][0], second[-1][0]
    if one.kind == another.kind == "exp":
        return _term_product(c, first[:-1], second[:-1]) * one.build(one.args[0] + another.args[0])
    exponents = dict(first)
    for factor, exponent in second:
        exponents[factor] = exponents.get(factor, 0) + exponent
    return term(c, tuple(sorted([pair for pair in exponents.items() if pair[1]], key=_rank)))


def _rank(pair: tuple[Atom, int]) -> float:
    return pair[0].rank


def _same(value: Any) -> Any:
    return value


def as_term(f: Formula) -> Formula:
    """f as a single product, in which a sum is one factor. Factors common to its terms stand outside it."""
    if len(f.terms) == 1:
        return f
    if (fraction := _as_one_fraction(f)) is not None:
        return fraction
    first, *others = f.terms
    shared = tuple(pair for pair in first if all(pair in other for other in others))
    scale = abs(f.terms.get(shared) or max(f.terms.values(), key=abs))  # 1 + ε keeps its exact 1
    parts = (term(c / scale, tuple(p for p in monomial if p not in shared)) for monomial, c in f.terms.items())
    inside = total(parts)
    if len(inside.terms) < 2:
        return Formula({shared: scale}) * inside
    group = atom("group", _same, inside, numeric=_same, positivity=inside.positivity)
    return Formula({tuple(sorted([*shared, *next(iter(group.terms))], key=_rank)): scale})


def _as_one_fraction(f: Formula) -> Formula | None:
    """c + a/g as one product, if c·g + a is one. So 1 − 1/(1 + exp(−y)) does not cancel to nothing far out."""
    if len(f.terms) != 2 or () not in f.terms:
        return None
    monomial = next(m for m in f.terms if m)
    for pair in monomial:
        if pair[0].kind == "group" and pair[1] == -1:
            rest = Formula({tuple(other for other in monomial if other != pair): f.terms[monomial]})
            if len((numerator := pair[0].args[0].scaled(f.terms[()]) + rest).terms) == 1:
                return as_term(distribute(numerator, Formula({(pair,): _UNIT})))
    return None


def factor_positivity(factor: Atom, exponent: int) -> int:
    if not factor.free and not factor.positivity and factor.is_settled and factor.value() > 0:
        return POSITIVE
    return factor.positivity or (UNKNOWN if exponent % 2 else NONNEGATIVE)


def _positivity(f: Formula) -> int:
    if not f.free:
        return NONNEGATIVE if not f.terms else POSITIVE if f.is_settled and f.value() > 0 else UNKNOWN
    if len(f.terms) == 2 and () in f.terms and len(f.free) == 1:
        (variable,) = f.free
        if slope := f.terms.get(((variable, 1),)):
            return variable.positivity_of_line(slope, f.terms[()])
    if any(c < 0 for c in f.terms.values()):
        return UNKNOWN
    levels = [min((factor_positivity(*pair) for pair in monomial), default=POSITIVE) for monomial in f.terms]
    return max(levels) if all(levels) else UNKNOWN


def is_almost_never_zero(f: Formula) -> bool:
    """Whether f is positive, or is analytic and not constant in a diffuse variable whatever the others are."""
    if f.positivity == POSITIVE:
        return True
    spans = [part.free for part in f.summands()]
    entangled = frozenset().union(*(span for span in spans if not all(v.is_diffuse for v in span)))
    return f.is_settled and bool(f.free - entangled)


def cases(test: Formula, positive: Formula, otherwise: Formula) -> Formula:
    """`positive` where test > 0, and `otherwise` elsewhere."""
    if isinstance(test, Special) and test.error:
        return test
    if not test.free:
        try:
            return positive if test.sign() > 0 else otherwise
        except Uncertain:
            if positive.free or otherwise.free or positive.is_special or otherwise.is_special:
                raise
            return number(positive.value().union(otherwise.value()))
    if test.positivity:
        return if_zero(test, otherwise, positive)
    return otherwise if (-test).positivity else _switch("cases", cases, test, positive, otherwise)


def if_zero(test: Formula, zero: Formula, otherwise: Formula) -> Formula:
    if isinstance(test, Special) and test.error:
        return test
    if not test.free:
        return otherwise if test.sign() else zero
    return otherwise if is_almost_never_zero(test) else _switch("if_zero", if_zero, test, zero, otherwise)


def _switch(kind: str, build: Build, test: Formula, first: Formula, second: Formula) -> Formula:
    if first == second:
        return first
    is_absolute_value = first == test and second == -test
    positivity = NONNEGATIVE if is_absolute_value else min(first.positivity, second.positivity)
    return atom(kind, build, test, first, second, is_settled=False, positivity=positivity)
