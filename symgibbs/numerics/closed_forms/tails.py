"""Whether exp(Σ η·T)·Π T**power is integrable at each end of a standard range: the fastest statistic decides."""

from functools import cmp_to_key, partial
from math import inf

from sympy import log, loggamma

from symgibbs.numerics.closed_forms.algebra import Atom, NoClosedForm, Ratio
from symgibbs.numerics.closed_forms.families import Range, Statistics, argument_of, power_of
from symgibbs.numerics.closed_forms.formulas import Reader
from symgibbs.numerics.closed_forms.signs import NEGATIVE, NONZERO, POSITIVE

ENDS = {
    Range.LINE: (inf, -inf),
    Range.HALF_LINE: (inf, 0),
    Range.UNIT_INTERVAL: (0, 1),
    Range.NATURALS: (inf,),
    Range.FIRST_NATURALS: (),
}


def converges(case: Reader, t: Atom, end: float, exponent: Statistics, degree: int) -> bool:
    """For the integrand exp(Σ η·T)·t**degree. Powers of logarithms beside it make no difference."""
    logarithm = case.atom(log, t.ratio).ratio
    power = case.number(0 if end == 1 else degree)  # of t at an infinite end, and of the distance to a finite one
    growing: list[tuple[Ratio, Ratio]] = []
    factorials, log_square = [], case.zero
    for statistic, eta in exponent.items():
        if polynomial := argument_of(statistic, log, t):
            power += eta * _order(case, t, end, polynomial)
        elif statistic == logarithm**2:
            log_square = eta if end != 1 else case.zero
        elif t.is_integer and argument_of(statistic, loggamma, t)[1:] == [case.one]:
            factorials.append(eta)
        elif (speed := power_of(statistic, t)) is not None and (end != -inf or (speed.integer or 0) > 0):
            if end != 1 and case.holds(speed, NEGATIVE if end == 0 else POSITIVE):
                odd = end == -inf and speed.integer is not None and speed.integer % 2
                growing.append((-speed if end == 0 else speed, -eta if odd else eta))
        else:
            raise NoClosedForm
    growing.sort(key=cmp_to_key(partial(_compare, case)), reverse=True)
    if factorials:
        if any(speed != case.one for speed, _ in growing):
            raise NoClosedForm
        growing.insert(0, (case.one, sum(factorials, case.zero)))
    for eta in [*(eta for _, eta in growing), log_square]:
        if sign := -case.sign(-eta):
            return sign < 0
    if factorials:
        raise NoClosedForm
    return case.holds(power + 1, NEGATIVE if abs(end) == inf else POSITIVE)


def _compare(case: Reader, first: tuple[Ratio, Ratio], second: tuple[Ratio, Ratio]) -> int:
    case.assume(first[0] - second[0], NONZERO)
    return case.sign(first[0] - second[0])


def _order(case: Reader, t: Atom, end: float, polynomial: list[Ratio]) -> int:
    """The power with which an irreducible polynomial grows at an infinite end, or vanishes at a finite one."""
    if len(polynomial) > 3:
        raise NoClosedForm
    if len(polynomial) == 3:
        case.assume(polynomial[0] * polynomial[2] * 4 - polynomial[1] ** 2, POSITIVE)  # no pole inside the range
    if abs(end) == inf:
        case.assume(polynomial[-1], POSITIVE)
        return len(polynomial) - 1
    at_end = sum(polynomial, case.zero) if end else polynomial[0]
    if not at_end:
        return 1
    case.assume(at_end, POSITIVE)
    return 0


def growth(case: Reader, t: Atom, end: float, powers: dict[Ratio, int]) -> tuple[tuple[int, int], int]:
    """How fast Π T**power grows at the end, to compare it with others, and its sign there."""
    degree, logarithms = powers.get(t.ratio, 0), 0
    for statistic, power in powers.items():
        if statistic != t.ratio:
            polynomial = argument_of(statistic, log, t)
            if not polynomial or not _order(case, t, end, polynomial):
                raise NoClosedForm
            logarithms += power
    if abs(end) == inf:
        return (degree, logarithms), -1 if end < 0 and degree % 2 else 1
    return (-degree if end == 0 else 0, logarithms), (-1) ** logarithms
