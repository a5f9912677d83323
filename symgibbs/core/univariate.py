"""An exact test that an elementary function of one variable is non-negative on an interval.

The function must be rational in a root or an exponential of the variable, in logarithms of such, and in absolute
values. Between break points it becomes a polynomial N(x, L₁, ..., Lₖ) on 0 < x < 1, where each L is the logarithm of a
polynomial or a prime. Dividing by the leading coefficient and differentiating removes a term, so Rolle's theorem
bounds the sign changes of N by those of a simpler polynomial and by signs near the ends.
"""

from functools import lru_cache
from itertools import pairwise
from math import lcm
from typing import Any

from flint import arb, ctx, fmpq
from sympy import QQ, Abs, Dummy, Expr, Poly, Pow, Rational, S, Symbol, cancel, exp, factorint, log, oo, ring, together

from symgibbs.core.atoms import Unsupported

ORDER = 14  # of the expansions at the ends
MAX_TERMS = 400
X = Dummy("x")


@lru_cache(maxsize=256)
def is_nonnegative(function: Expr, t: Symbol, lower: Expr, upper: Expr) -> bool:
    """Whether function(t) ≥ 0 for lower < t < upper, but for finitely many points. False means "not shown"."""
    kinks = [Poly(a.args[0], t) for a in function.atoms(Abs) if a.args[0].is_polynomial(t)]
    cuts = {S.Zero, S.One, *(root for kink in kinks if kink.domain.is_Numerical for root in kink.ground_roots())}
    if function.has(exp):
        cuts -= {S.One}
    ends = [lower, *sorted(cut for cut in cuts if cut.is_Rational and lower < cut < upper), upper]
    try:
        return all(_sign(_on_unit_interval(function, t, a, b)) >= 0 for a, b in pairwise(ends))
    except Unsupported:
        return False


def _on_unit_interval(function: Expr, t: Symbol, lower: Expr, upper: Expr) -> Expr:
    s = Dummy("s", positive=True)
    if function.has(exp):
        rates = [cancel(power.exp.diff(t)) for power in function.atoms(exp)]
        degree = lcm(*(rate.q if rate.is_Rational else 1 for rate in rates))
        function = function.replace(
            exp, lambda u: s ** (degree * u.diff(t)) * exp(u.subs(t, 0)) if u.diff(t, 2) == 0 else exp(u)
        )
        function, lower, upper = function.subs(t, degree * log(s)), exp(lower / degree), exp(upper / degree)
    elif (degree := lcm(*(p.exp.q for p in function.atoms(Pow) if p.exp.is_Rational))) > 1 and lower >= 0:
        function, lower, upper = function.subs(t, s**degree), lower ** Rational(1, degree), upper ** Rational(1, degree)
    else:
        s = t
    if not all(end.is_Rational or end.is_infinite for end in (lower, upper)):
        raise Unsupported("an end of the interval is irrational")
    away = X / (1 - X)
    return function.xreplace(
        {s: lower + away if upper == oo else upper - away if lower == -oo else lower + (upper - lower) * X}
    )


def _sign(function: Expr) -> int:
    """The one sign of a function on (0, 1)."""
    logs: dict[Expr, Dummy] = {}
    numerator, denominator = together(_in_logarithms(function, logs)).as_numer_denom()
    polynomials, *_ = ring([X, *logs.values()], QQ)
    try:
        top, bottom = polynomials(numerator), polynomials(denominator)
    except ValueError:
        raise Unsupported("it is not rational in logarithms") from None
    result = 1 if top else 0
    for part in (top, bottom) if top else ():
        unit, factors = part.factor_list()
        result *= 1 if unit > 0 else -1
        for factor in (factor for factor, multiplicity in factors if multiplicity % 2):
            if _sign_changes(factor, list(logs)):
                raise Unsupported("it may change sign")
            result *= _sign_near(factor, list(logs), 0)
    return result


def _in_logarithms(node: Any, logs: dict[Expr, Dummy]) -> Expr:
    """With absolute values resolved, and a symbol for the logarithm of each prime and each positive irreducible."""
    if isinstance(node, Abs):
        return _sign(node.args[0]) * _in_logarithms(node.args[0], logs)
    if not isinstance(node, log):
        if not (node.is_Rational or node == X or node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer)):
            raise Unsupported(f"{node} is not elementary enough")
        return node.func(*(_in_logarithms(part, logs) for part in node.args)) if node.args else node
    inner: dict[Expr, Dummy] = {}
    parts = together(_in_logarithms(node.args[0], inner)).as_numer_denom()
    if inner or _sign(node.args[0]) <= 0:
        raise Unsupported("a logarithm is nested, or not defined")
    powers: list[tuple[Any, int]] = []
    for part, side in zip(parts, (1, -1), strict=True):
        unit, factors = Poly(part, X, domain=QQ).factor_list()
        if any(_roots(factor) for factor, _ in factors):
            raise Unsupported("a logarithm is infinite inside the interval")
        powers += [(S(prime), side * k) for prime, k in _prime_powers(unit).items()]
        powers += [(factor.as_expr() * (1 if factor.eval(S.Half) > 0 else -1), side * k) for factor, k in factors]
    return sum((k * logs.setdefault(base, Dummy("L")) for base, k in powers), S.Zero)


def _prime_powers(number: Any) -> dict[int, int]:
    number = abs(Rational(number))
    return {**factorint(number.p, limit=1000), **{prime: -k for prime, k in factorint(number.q, limit=1000).items()}}


def _roots(polynomial: Poly) -> int:
    """The number of distinct roots in (0, 1)."""
    return polynomial.sqf_part().count_roots(0, 1) - sum(polynomial.eval(end) == 0 for end in (0, 1))


def _sign_changes(function: Any, bases: list[Expr]) -> int:
    """An upper bound."""
    polynomials = function.ring
    x, *logs = polynomials.gens
    if len(function) > MAX_TERMS:
        raise Unsupported("the function is too large")
    top = max((exponents[1:] for exponents in function), key=lambda exponents: (sum(exponents), exponents))
    leading = polynomials({(e[0], *[0] * len(logs)): c for e, c in function.items() if e[1:] == top})
    poles = _roots(Poly(leading.as_expr(), X))
    if not any(top):
        return poles
    common = polynomials.one
    for base in bases:
        common *= polynomials(base)
    slope = common * function.diff(x) + sum(
        function.diff(symbol) * polynomials(base).diff(x) * common.exquo(polynomials(base))
        for symbol, base in zip(logs, bases, strict=True)
    )
    descent = leading * slope - common * leading.diff(x) * function  # has the sign of (function / leading)′
    near = [_sign_near(function, bases, end) for end in (0, 1)]
    bound = poles
    if descent:
        growth = [near[end] * _sign_near(leading * descent, bases, end) for end in (0, 1)]
        bound = _sign_changes(descent, bases) + 2 * poles + 1 - (growth[0] > 0) - (growth[1] < 0)
    return bound - (bound + (near[0] != near[1])) % 2


def _sign_near(function: Any, bases: list[Expr], end: int) -> int:
    """The sign at distance ε from the end, for small ε: that of the leading term in ε and log ε."""
    shifted = [Poly(base.subs(X, 1 - X) if end else base, X, domain=QQ).terms_gcd() for base in bases]
    primes = sorted({prime for _, unit in shifted for prime in _prime_powers(unit.eval(0))})
    series, epsilon, log_epsilon, *log_primes = ring([X, Dummy(), *(Dummy() for _ in primes)], QQ)

    def truncated(value: Any) -> Any:
        return series({exponents: c for exponents, c in value.items() if exponents[0] < ORDER})

    values = [1 - epsilon if end else epsilon]
    for (vanishing,), unit in shifted:
        value = vanishing * log_epsilon + sum(
            k * log_primes[primes.index(p)] for p, k in _prime_powers(unit.eval(0)).items()
        )
        small, power = 1 - series(unit.as_expr() / unit.eval(0)), series.one
        for k in range(1, ORDER):
            power = truncated(power * small)
            value -= power / k
        values.append(value)
    total = series.zero
    for exponents, coefficient in function.items():
        term = series(coefficient)
        for value, exponent in zip(values, exponents, strict=True):
            term = truncated(term * value**exponent) if exponent else term
        total += term
    first = min(((exponents[0], -exponents[1]) for exponents in total), default=None)
    with ctx.workprec(200):
        lead = arb(0)
        for exponents, c in total.items():
            if (exponents[0], -exponents[1]) == first:
                term = arb(fmpq(int(c.numerator), int(c.denominator))) * (-1) ** exponents[1]
                for prime, exponent in zip(primes, exponents[2:], strict=True):
                    term *= arb(prime).log() ** exponent
                lead += term
        if not (lead > 0 or lead < 0):
            raise Unsupported("the sign near an end is not known")
        return 1 if lead > 0 else -1
