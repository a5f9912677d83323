"""Exponential families on the standard ranges: the only integrals that are known.

Each has sufficient statistics T and a normaliser Z(η) = ∫ exp(η·T). A moment of T is a derivative of Z. Whether the
integral converges is settled before, in `tails.py`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache

from flint import fmpq
from sympy import Add, Dummy, Expr, Mul, Poly, bernoulli, erfc, exp, log, loggamma, pi, sqrt

from symgibbs.numerics.closed_forms.algebra import Atom, NoClosedForm, Ratio
from symgibbs.numerics.closed_forms.cases import finite
from symgibbs.numerics.closed_forms.formulas import Reader
from symgibbs.numerics.closed_forms.signs import NEGATIVE, POSITIVE

HIGHEST_MOMENT = 40
type Statistics = dict[Ratio, Ratio]
"""The natural parameter of each statistic."""


class Range(Enum):
    LINE = auto()
    HALF_LINE = auto()
    UNIT_INTERVAL = auto()
    NATURALS = auto()
    FIRST_NATURALS = auto()


@dataclass
class Family:
    normaliser: Expr
    statistics: list[Ratio]
    """Their natural parameters are `u` and `v` in the normaliser."""
    constants: dict[Dummy, Ratio] = field(default_factory=dict)
    carrier: Statistics = field(default_factory=dict)
    """Statistics whose natural parameters are fixed."""


u, v, c, d = (Dummy(name) for name in "uvcd")
_GAUSSIAN = exp(log(pi) / 2 - log(-v) / 2 - u**2 / (4 * v))
_HALF_GAUSSIAN = _GAUSSIAN * erfc(-u / (2 * sqrt(-v))) / 2
_CUT_GAUSSIAN = _HALF_GAUSSIAN - _GAUSSIAN * erfc(sqrt(-v) - u / (2 * sqrt(-v))) / 2
_LOG_NORMAL = _GAUSSIAN.xreplace({u: u + 1})
_GAMMA = exp(loggamma((u + 1) / c) - (u + 1) / c * log(-v)) / d  # of t**c, where d = |c|
_BETA = exp(loggamma(u + 1) + loggamma(v + 1) - loggamma(u + v + 2))
_BETA_PRIME = exp(loggamma(u + 1) + loggamma(-u - v - 1) - loggamma(-v) + (u + v + 1) * log(c))  # of t and t + c
_STUDENT = exp(loggamma(c + 0.5) + loggamma(-u - c - 0.5) - loggamma(-u) + (u + c + 0.5) * log(d)).nsimplify()
_CUT_EXPONENTIAL = (exp(u) - 1) / u
_POISSON = exp(exp(u))
_NEGATIVE_BINOMIAL = exp(loggamma(c) - c * log(1 - exp(u)))
_BINOMIAL = exp(c * log(1 + exp(u)) - loggamma(c + 1))
_CUT_GEOMETRIC = (exp(u * (c + 1)) - 1) / (exp(u) - 1)


@cache
def _differentiated(normaliser: Expr, orders: tuple[int, ...]) -> Expr:
    for position, order in enumerate(orders):
        if order:
            lower = _differentiated(normaliser, (*orders[:position], order - 1, *orders[position + 1 :]))
            terms = Add.make_args(lower.diff((u, v)[position]))
            return Add(
                *(
                    Mul(*term.args).expand(deep=False, power_exp=False, log=False) if term.is_Mul else term
                    for term in terms
                )
            )
    return normaliser


def moment(case: Reader, t: Atom, span: Range, exponent: Statistics, powers: dict[Ratio, int]) -> Ratio:
    """∫ exp(Σ η·T)·Π T**power over the range of t. The integral is known to converge."""
    if sum(powers.values()) > HIGHEST_MOMENT:
        raise NoClosedForm
    if span is Range.LINE and any(_head(statistic) is log for statistic in exponent):
        return _student(case, t, exponent, powers)
    if span is Range.FIRST_NATURALS and not exponent and set(powers) <= {t.ratio}:
        return case.real(_power_sum(powers.get(t.ratio, 0)), {c: finite(t.upper)})
    for family in _families(case, t, span, exponent, [*exponent, *powers]):
        natural, orders = dict(exponent), dict(powers)
        if t.ratio in orders and t.ratio not in family.statistics[:1] and _log(case, t) == family.statistics[0]:
            natural[_log(case, t)] = natural.get(_log(case, t), case.zero) + orders.pop(t.ratio)
        fits = all(natural.pop(statistic, None) == fixed for statistic, fixed in family.carrier.items())
        if fits and {*natural, *orders} <= set(family.statistics):
            scope = {eta: natural.get(T, case.zero) for eta, T in zip((u, v), family.statistics, strict=False)}
            formula = _differentiated(family.normaliser, tuple(orders.get(T, 0) for T in family.statistics))
            return case.real(formula, scope | family.constants)
    raise NoClosedForm


def _families(case: Reader, t: Atom, span: Range, exponent: Statistics, present: list[Ratio]) -> Iterator[Family]:
    x = t.ratio
    if span in (Range.NATURALS, Range.FIRST_NATURALS):
        yield from _counting_families(case, t, exponent)
        return
    if (x * x in exponent and x in present) or span is Range.LINE:
        case.assume(exponent.get(x * x, case.zero), NEGATIVE)
        cut = {Range.LINE: _GAUSSIAN, Range.HALF_LINE: _HALF_GAUSSIAN, Range.UNIT_INTERVAL: _CUT_GAUSSIAN}
        yield Family(cut[span], [x, x * x])
    if span is Range.UNIT_INTERVAL:
        if x * x in exponent:
            case.assume(exponent[x * x], NEGATIVE)
            yield Family(_CUT_GAUSSIAN, [x, x * x])
        if x in exponent:
            yield Family(_CUT_EXPONENTIAL, [x])
        yield Family(_BETA, [_log(case, t), case.atom(log, case.one - x).ratio])
    if span is Range.HALF_LINE:
        logarithm = _log(case, t)
        for statistic in exponent:
            if (power := power_of(statistic, t)) is not None:
                yield Family(_GAMMA, [logarithm, statistic], {c: power, d: power * case.sign(power)})
            elif statistic == logarithm**2:
                yield Family(_LOG_NORMAL, [logarithm, statistic])
            elif statistic != logarithm and len(line := argument_of(statistic, log, t)) == 2:
                yield Family(_BETA_PRIME * exp(v * log(d)), [logarithm, statistic], {c: line[0] / line[1], d: line[1]})


def _counting_families(case: Reader, t: Atom, exponent: Statistics) -> Iterator[Family]:
    k = t.ratio
    factorial = {case.atom(loggamma, k + 1).ratio: -case.one}
    if t.upper is not None:
        remaining = case.atom(loggamma, t.upper - k + 1).ratio
        yield Family(_BINOMIAL, [k], {c: t.upper}, factorial | {remaining: -case.one})
        yield Family(_CUT_GEOMETRIC, [k], {c: t.upper})
        return
    yield Family(_POISSON, [k], carrier=factorial)
    yield Family(_NEGATIVE_BINOMIAL, [k], {c: case.one})
    for statistic in exponent:
        if (line := argument_of(statistic, loggamma, t))[1:] == [case.one]:
            yield Family(_NEGATIVE_BINOMIAL, [k], {c: line[0]}, factorial | {statistic: case.one})


def _student(case: Reader, t: Atom, exponent: Statistics, powers: dict[Ratio, int]) -> Ratio:
    """The statistic is the logarithm of a quadratic with no root. Cauchy's laws have the natural parameter −1."""
    (statistic, eta), *others = exponent.items()
    if others:
        raise NoClosedForm
    size, centre, square = _completed_square(case, statistic, t)
    powers = dict(powers)
    degree, order = powers.pop(t.ratio, 0), powers.pop(statistic, 0)
    if powers:
        [(other, power), *others] = powers.items()  # type: ignore[assignment]
        if others or (power, degree, order, eta.integer) != (1, 0, 0, -1):
            raise NoClosedForm
        # The mean of a harmonic function under Cauchy's law is its value at centre + i·width.
        other_size, other_centre, other_square = _completed_square(case, other, t)
        width, other_width = (finite(case.power(each, case.number(fmpq(1, 2)))) for each in (square, other_square))
        mean = finite(case.log(other_size * ((centre - other_centre) ** 2 + (width + other_width) ** 2)))
        return mean * case.constant(pi) / (size * width)
    formula = _differentiated(_STUDENT * exp(u * log(v)), (order, 0))
    total = case.zero
    for (power,), count in Poly((c + 1) ** degree, c).terms():
        if power % 2 == 0:
            even_moment = case.real(formula, {u: eta, v: size, c: case.number(power // 2), d: square})
            total += even_moment * centre ** (degree - power) * int(count)
    return total


def _completed_square(case: Reader, statistic: Ratio, t: Atom) -> tuple[Ratio, Ratio, Ratio]:
    """a, m and s in log(a·((t − m)² + s))."""
    quadratic = argument_of(statistic, log, t)
    if len(quadratic) != 3:
        raise NoClosedForm
    centre = -quadratic[1] / (quadratic[2] * 2)
    square = quadratic[0] / quadratic[2] - centre**2
    case.assume(square, POSITIVE)
    return quadratic[2], centre, square


@cache
def _power_sum(power: int) -> Expr:
    """0**power + ... + c**power."""
    return ((bernoulli(power + 1, c + 1) - bernoulli(power + 1, 0)) / (power + 1)).expand()


def _log(case: Reader, t: Atom) -> Ratio:
    return case.atom(log, t.ratio).ratio


def _head(statistic: Ratio) -> object:
    return statistic.as_atom.head if statistic.as_atom else None


def argument_of(statistic: Ratio, head: object, t: Atom) -> list[Ratio]:
    """The coefficients of p, if the statistic is head(p) for a polynomial p in t."""
    atom = statistic.as_atom
    return (atom.args[0].coefficients_in(t) or []) if atom and atom.head is head else []


def power_of(statistic: Ratio, t: Atom) -> Ratio | None:
    """The c, if the statistic is t**c."""
    ring = statistic.ring
    [(exponent, rest), *others] = statistic.by_exponent().items()
    power = exponent / ring.atom(log, t.ratio).ratio
    if others or t in power.variables or rest.atoms not in ((), (t,)):
        return None
    return power + int(rest.top.degrees()[t.index] - rest.bottom.degrees()[t.index])
