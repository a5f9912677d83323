"""Ratios as sympy expressions that a person would write."""

from typing import Any

from flint import fmpq
from sympy import Add, Eq, Expr, Ge, Gt, Le, Lt, Mul, Ne, Rational, Tuple, exp, gamma, log, loggamma, polygamma
from sympy.core.relational import Relational

from symgibbs.numerics.closed_forms import signs
from symgibbs.numerics.closed_forms.algebra import Atom, Ratio, monomial
from symgibbs.numerics.closed_forms.functions import LARGEST_POWER, Calculator

RELATIONS = {
    signs.POSITIVE: Gt,
    signs.NONNEGATIVE: Ge,
    signs.NEGATIVE: Lt,
    signs.NONPOSITIVE: Le,
    signs.ZERO: Eq,
    signs.NONZERO: Ne,
}
MOST_TERMS_TO_REGROUP = 200
LARGEST_POWER_IN_A_LOGARITHM = 4


def expression(case: Calculator, ratio: Any) -> Expr:
    if isinstance(ratio, tuple):
        return Tuple(*(expression(case, part) for part in ratio))
    if ratio.rational is not None:
        return _rational(ratio.rational)
    functions = [atom for atom in ratio.atoms if atom.args and atom not in ratio.denominator.atoms]
    if not functions:
        return _product(case, ratio)
    terms, logarithms = [], []
    for powers, coefficient in ratio.collect(functions).items():
        present = [(atom, power) for atom, power in zip(functions, powers, strict=True) if power]
        if len(present) == 1 and present[0][0].head is log and present[0][1] == 1:
            logarithms.append((present[0][0].args[0], coefficient))
        else:
            terms.append(Mul(_product(case, coefficient), *(_atom(case, atom) ** power for atom, power in present)))
    return Add(*terms, *_logarithms(case, logarithms, log))


def relation(case: Calculator, factor: Ratio, wanted: signs.Signs) -> Relational:
    """With the negative terms moved to the right."""
    positive = Ratio(case, case.context.from_dict({k: c for k, c in factor.top.terms() if c > 0}), case.unit)
    return RELATIONS[wanted](expression(case, positive), expression(case, positive - factor), evaluate=False)


def _rational(number: fmpq) -> Rational:
    return Rational(int(number.p), int(number.q))


def _atom(case: Calculator, atom: Atom) -> Expr:
    if not atom.args:
        return atom.head
    if atom.head is exp:
        return _exponential(case, atom.args[0])
    arguments = expression(case, atom.args)
    if atom.head in (log, loggamma) or (atom.head is polygamma and arguments[1] not in (1, Rational(1, 2))):
        return atom.head(*arguments, evaluate=False)  # sympy would write out Γ(1000000)
    return atom.head(*arguments)


def _exponential(case: Calculator, exponent: Ratio) -> Expr:
    """exp(a·log x) as x**a, and exp(loggamma x) as Γ(x)."""
    factors, powers = [], []
    for atom in exponent.atoms:
        line = exponent.polynomial_in(atom) if atom.head in (log, loggamma) else None
        if not line or len(line) != 2 or any(other.head in (log, loggamma) for other in line[1].atoms):
            continue
        size = (line[1] if atom.head is log else atom.args[0]).rational
        if size is None or abs(size) <= LARGEST_POWER:
            exponent, power = line
            if atom.head is log:
                powers.append((atom.args[0], power))
            else:
                factors.append(gamma(expression(case, atom.args[0])) ** expression(case, power))
    factors += _logarithms(case, powers, None)
    return Mul(*factors, exp(expression(case, exponent), evaluate=False) if exponent else 1)


def _logarithms(case: Calculator, terms: list[tuple[Ratio, Ratio]], head: Any) -> list[Expr]:
    """Terms c·log x, or powers x**c if `head` is None, joined where the c are small multiples of one another."""
    groups: dict[Ratio, Ratio] = {}
    for base, coefficient in sorted(terms, key=lambda term: abs(term[1].top.leading_coefficient())):
        for unit in groups:
            multiple = (coefficient / unit).integer
            if multiple is not None and abs(multiple) <= (LARGEST_POWER_IN_A_LOGARITHM if head else 1):
                groups[unit] *= base**multiple
                break
        else:
            groups[coefficient] = base
    joined = []
    for unit, base in groups.items():
        excess = _size(base.denominator) - _size(base.numerator)
        if excess > 0 or (excess == 0 and case.signs(unit, 0) <= signs.NONPOSITIVE):
            unit, base = -unit, base**-1
        inside, outside = _product(case, base), expression(case, unit)
        joined.append(outside * head(inside, evaluate=False) if head else inside**outside)
    return joined


def _product(case: Calculator, ratio: Ratio) -> Expr:
    content, factors = ratio.factors
    if len(ratio.denominator.top) == 1 and ratio.denominator.atoms and (parts := _regrouped(ratio, ratio.denominator)):
        return Add(*(_product(case, part) for part in parts))
    turned = _to_turn(case, content, factors)
    written = (_polynomial(case, -factor if factor in turned else factor) ** power for factor, power in factors)
    return Mul(_rational(content) * (-1) ** sum(power % 2 for factor, power in factors if factor in turned), *written)


def _to_turn(case: Calculator, content: fmpq, factors: list[tuple[Ratio, int]]) -> list[Ratio]:
    """The differences that read better the other way round: 1 − p, and no minus sign in front."""
    differences = {factor: power % 2 for factor, power in factors if min(factor.top.coeffs()) < 0}
    turned = [factor for factor in differences if case.factor_signs(factor, 0) <= signs.NONPOSITIVE]
    if (content < 0) == sum(differences[factor] for factor in turned) % 2:
        return turned
    unknown = [factor for factor, odd in differences.items() if odd and case.factor_signs(factor, 0) >= signs.NONZERO]
    return [] if content > 0 else turned + unknown[:1]


def _polynomial(case: Calculator, polynomial: Ratio) -> Expr:
    if polynomial.as_atom:
        return _atom(case, polynomial.as_atom)
    if parts := _regrouped(polynomial, polynomial):
        return Add(*(_product(case, part) for part in parts))
    atoms = [(atom.index, _atom(case, atom)) for atom in polynomial.atoms]
    return Add(
        *(
            Mul(_rational(coefficient), *(written ** int(powers[index]) for index, written in atoms if powers[index]))
            for powers, coefficient in polynomial.top.terms()
        )
    )


def _regrouped(ratio: Ratio, source: Ratio) -> list[Ratio]:
    """The terms of the ratio by the powers of one atom of `source`, if they factor into something shorter."""
    if not 1 < len(ratio.top) <= MOST_TERMS_TO_REGROUP:
        return []
    ways = [[part * monomial(ratio.ring, [a], key) for key, part in ratio.collect([a]).items()] for a in source.atoms]
    best = min(
        (way for way in [*ways, _unrelated(ratio)] if len(way) > 1), key=lambda way: sum(map(_size, way)), default=[]
    )
    return best if sum(map(_size, best)) < _size(ratio) else []


def _unrelated(ratio: Ratio) -> list[Ratio]:
    """Two parts of the numerator with no atom in common, if there are such."""
    terms = ratio.top.to_dict()
    reached = {ratio.atoms[0].index}
    for _ in ratio.atoms:
        part = {powers: c for powers, c in terms.items() if any(powers[index] for index in reached)}
        reached |= {atom.index for atom in ratio.atoms if any(powers[atom.index] for powers in part)}
    first = Ratio(ratio.ring, ratio.ring.context.from_dict(part), ratio.bottom)
    return [each for each in (first, ratio - first) if each]


def _size(ratio: Ratio) -> int:
    """How many atoms and terms are written in its factored form."""
    content, factors = ratio.factors
    if not factors:
        return int(content != 1)
    return (
        sum(
            len(factor.top)
            - 1
            + sum(1 for powers in factor.top.monoms() for atom in factor.atoms if powers[atom.index])
            for factor, _ in factors
        )
        + 1
    )
