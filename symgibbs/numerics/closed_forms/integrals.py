"""Integrals over an interval, and sums over a range of integers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf

from sympy import exp, log

from symgibbs.numerics.closed_forms import families, tails
from symgibbs.numerics.closed_forms.algebra import Atom, NoClosedForm, Ratio, monomial
from symgibbs.numerics.closed_forms.cases import Split
from symgibbs.numerics.closed_forms.families import Range, Statistics
from symgibbs.numerics.closed_forms.formulas import Reader
from symgibbs.numerics.closed_forms.functions import Delta, Sealed, Value
from symgibbs.numerics.closed_forms.signs import NONZERO, POSITIVE

MOST_CUTS = 12
LONGEST_SUM_BY_TERMS = 64
type Integrand = Callable[..., Value]


@dataclass
class Term:
    """coefficient·exp(Σ η·T)·Π T**power."""

    coefficient: Ratio
    exponent: Statistics
    powers: dict[Ratio, int]


@contextmanager
def deeper(case: Reader) -> Iterator[None]:
    case.depth += 1
    try:
        yield
    finally:
        case.depth -= 1


def over_range(
    case: Reader, lower: Ratio | None, upper: Ratio | None, f: Integrand, *, integers: bool = False, cuts: int = 0
) -> Value:
    """The integral of f over a range that is not empty. None is an infinite end; a range of integers has its ends."""
    if integers and lower is not None and upper is not None:
        length = (upper - lower).integer
        if length is not None and length < LONGEST_SUM_BY_TERMS:
            return case.add(f(lower + k) for k in range(length + 1))
    with deeper(case):
        span, t, start, scale = _standard(case, lower, upper, integers)
        try:
            value = f(start + scale * t.ratio)
            if isinstance(value, float) or not value:
                return value
            return case.multiply(_integral(case, value, t, span), case.one if upper is None or lower is None else scale)
        except Split as split:
            if split.variable is not t:
                raise
            cut = case.normal(start + scale * split.at)
    if cuts == MOST_CUTS:
        raise NoClosedForm
    pieces = (lower, cut - 1 if integers else cut), (cut, upper)
    return case.add(over_range(case, a, b, f, integers=integers, cuts=cuts + 1) for a, b in pieces)


def _standard(
    case: Reader, lower: Ratio | None, upper: Ratio | None, integers: bool
) -> tuple[Range, Atom, Ratio, Ratio]:
    """A variable t on a standard range, with the start and scale that map it onto the given one."""
    if integers:
        if lower is None:
            raise NoClosedForm
        t = case.variable(case.zero, None if upper is None else upper - lower, is_integer=True)
        return Range.NATURALS if upper is None else Range.FIRST_NATURALS, t, lower, case.one
    if lower is not None and upper is not None:
        return Range.UNIT_INTERVAL, case.variable(case.zero, case.one, is_open=True), lower, upper - lower
    for end, direction in ((lower, case.one), (upper, -case.one)):
        if end is not None:
            return Range.HALF_LINE, case.variable(case.zero, None, is_open=True), end, direction
    return Range.LINE, case.variable(None, None, is_open=True), case.zero, case.one


def _integral(case: Reader, integrand: Ratio, t: Atom, span: Range) -> Value:
    integrand = case.normal(integrand)
    while sealed := [atom for atom in integrand.depending_on(t) if atom.head is Sealed]:
        integrand = case.substitute(integrand, {atom: atom.args[0] for atom in sealed})
    for delta in integrand.depending_on(t):
        if delta.head is Delta:
            line = integrand.polynomial_in(delta) or []
            if len(line) != 2:
                raise NoClosedForm
            without, beside = line
            return case.add([_at_root(case, beside, t, delta.args[0]), _integral(case, without, t, span)])
    total, divergent = case.zero, []
    for term in _terms(case, integrand, t):
        if span is Range.LINE and any(len(T.coefficients_in(t) or []) > 3 for T in term.exponent):
            raise Split(t, case.zero)  # on each half-line, any one power is the statistic of a gamma family
        degree = term.powers.get(t.ratio, 0)
        ends = [end for end in tails.ENDS[span] if not tails.converges(case, t, end, term.exponent, degree)]
        if not ends:
            total += term.coefficient * families.moment(case, t, span, term.exponent, term.powers)
        elif case.holds(term.coefficient, NONZERO):
            divergent += [(end, term) for end in ends]
    if not divergent:
        return case.normal(total)
    return case.add(_infinity(case, t, end, [term for at, term in divergent if at == end]) for end in dict(divergent))


def _infinity(case: Reader, t: Atom, end: float, terms: list[Term]) -> float:
    """The sum of terms that diverge at one end, if those that may be the largest there agree in sign."""
    growths = [tails.growth(case, t, end, term.powers) for term in terms]
    signs = set()
    for term, (speed, sign) in zip(terms, growths, strict=True):
        if all(
            speed >= growth[0] for other, growth in zip(terms, growths, strict=True) if other.exponent == term.exponent
        ):
            signs.add(sign * case.sign(term.coefficient))
    if len(signs) > 1:
        raise NoClosedForm
    return signs.pop() * inf


def _at_root(case: Reader, integrand: Ratio, t: Atom, argument: Ratio) -> Ratio:
    """∫ integrand·δ(argument) dt."""
    line = argument.coefficients_in(t) or []
    if len(line) != 2 or not t.is_open:
        raise NoClosedForm
    case.assume(line[1], NONZERO)
    root = -line[0] / line[1]
    if t.lower is not None and not case.holds(root - t.lower, POSITIVE):
        return case.zero
    if t.upper is not None and not case.holds(t.upper - root, POSITIVE):
        return case.zero
    return case.substitute(integrand, {t: root}) / (line[1] * case.sign(line[1]))


def _terms(case: Reader, integrand: Ratio, t: Atom) -> Iterator[Term]:
    for exponent, part in integrand.by_exponent().items():
        for factor, power in part.denominator.factors[1]:
            if t in factor.variables:
                if factor.coefficients_in(t) is None:
                    raise NoClosedForm
                size = factor if case.holds(factor, POSITIVE) else -factor
                part, exponent = part * size**power, exponent - case.atom(log, size).ratio * power
        constant, natural = separate(case, exponent, t)
        natural = {statistic: eta for statistic, eta in natural.items() if _may_matter(case, t, statistic, eta)}
        atoms, scale = part.depending_on(t), case.exp(constant)
        for powers, coefficient in part.collect(atoms).items():
            present = {atom.ratio: power for atom, power in zip(atoms, powers, strict=True) if power}
            yield Term(coefficient * scale, natural, present)  # type: ignore[operator]


def _may_matter(case: Reader, t: Atom, statistic: Ratio, eta: Ratio) -> bool:
    """A natural parameter of zero is a case of its own only where a normaliser divides by it."""
    if statistic == t.ratio and t.upper is not None and not t.is_integer:
        return case.holds(eta, NONZERO)
    return case.signs(eta) != {0}


def separate(case: Reader, ratio: Ratio, t: Atom) -> tuple[Ratio, Statistics]:
    """The ratio as constant + Σ η·T, where the statistics T hold all that depends on t."""
    below = case.one
    for factor, power in ratio.denominator.factors[1]:
        if t in factor.variables:
            below *= factor**power
    whole = ratio * below
    atoms = whole.depending_on(t)
    constant = case.zero
    natural: Statistics = {}
    for powers, eta in whole.collect(atoms).items():
        statistic = monomial(case, atoms, powers) / below
        if len(groups := statistic.by_exponent()) == 1 and any(atom.head is exp for atom in statistic.atoms):
            [(exponent, rest)] = groups.items()
            outside, _ = separate(case, exponent, t)
            eta, statistic = eta * case.exp(outside), rest * case.exp(exponent - outside)  # type: ignore[operator]
        if t in statistic.variables:
            natural[statistic] = natural.get(statistic, case.zero) + eta
        else:
            constant += eta * statistic
    return constant, natural
