"""Sums, powers, logarithms and exponentials in normal form. Each result equals its input on `where`."""

from fractions import Fraction
from math import lcm
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx
from sympy import factorint

from symgibbs.core import integration, signs, support
from symgibbs.core.atoms import (
    ONE,
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    Term,
    Unsupported,
    Where,
    accumulate,
    as_constant,
    as_poly,
    atoms_of,
    is_natural,
    lowered,
    merge,
    minus,
    raised,
    scaled,
    single,
    times,
    whole,
    without,
)


def tidy(poly: Poly, where: Where, divide: bool = True) -> Poly:
    """Expand sums, drop the indicators that are 1, and divide numerators by the sums below them."""
    done: Poly = {}
    while poly:
        where.world.tick()
        pending: Poly = {}
        for monomial, coefficient in poly.items():
            monomial = _drop_indicators(monomial, where)
            step = _rewrite(monomial, where, divide)
            accumulate(done if step is None else pending, {monomial: 1} if step is None else step, coefficient)
        poly = pending
    return done


def _drop_indicators(monomial: Monomial, where: Where) -> Monomial:
    """Of two that imply each other, the one with fewer variables stays."""
    for atom in sorted([atom for atom, exponent in monomial if exponent == 0], key=lambda atom: -len(atom.variables)):
        rest = without(monomial, atom)
        if support.nonzero(atom, where.given(atoms_of(rest))):
            monomial = rest
    return monomial


def _rewrite(monomial: Monomial, where: Where, divide: bool) -> Poly | None:
    for atom, exponent in monomial:
        if atom.kind == Kind.SUM and is_natural(exponent):
            return scaled(dict(atom.body), 1, lowered(monomial, atom))
        if atom.kind == Kind.PRIME and not 0 < exponent < 1:
            return {merge(monomial, ((atom, -(exponent // 1)),)): Fraction(atom.label) ** (exponent // 1)}
        if atom.kind == Kind.ABS:
            sign = signs.sign(atom.parts[0], where.given(atoms_of(monomial)))
            left = whole(exponent % (1 if sign else 2))
            if left != exponent or not left:
                moved = int(exponent - left)
                kept = merge(without(monomial, atom), ((atom, left),) if left else ())
                return {merge(kept, ((atom.parts[0], moved),)): -1 if sign < 0 and moved % 2 else 1}
    for atom, exponent in monomial if divide else ():
        if atom.kind == Kind.SUM and exponent and (step := _divide(monomial, atom, where)) is not None:
            return step
    return None


def _order(monomial: Monomial) -> list[Any]:
    """A lexicographic order that does not depend on the names of variables, but for ties."""
    return sorted([((a.shape, sorted(a.variables), a), e) for a, e in monomial], reverse=True)


def _divide(monomial: Monomial, total: Atom, where: Where) -> Poly | None:
    """lead/s = 1 − rest/s, for the sum s = lead + rest."""
    key = ("lead", total)
    if key not in where.world.memo:
        where.world.memo[key] = _solve_for_lead(total, where.world.everywhere)
    lead, value = where.world.memo[key]
    exponents = dict(monomial)
    if not lead or any(exponents.get(atom, 0) < exponent for atom, exponent in lead):
        return None
    quotient = without(merge(monomial, raised(lead, -1)), *(a for a, e in lead if exponents[a] == e))
    return scaled(value, 1, quotient)


def _solve_for_lead(total: Atom, where: Where) -> tuple[Monomial, Poly]:
    """In a sum that has variables, what has none counts as a coefficient."""
    groups: dict[Monomial, Poly] = {}
    for monomial, coefficient in total.body:
        part = tuple(item for item in monomial if item[0].variables or not total.variables)
        if any(exponent <= 0 or atom.kind == Kind.SUM for atom, exponent in part):
            return (), {}
        groups.setdefault(part, {})[without(monomial, *atoms_of(part))] = coefficient
    lead = max(groups, key=_order)
    divisor = factor(groups[lead], where)
    if not support.nonzero_term(divisor, where):
        return (), {}
    rest = minus(dict(total.body), scaled(groups[lead], 1, lead))
    return lead, times(minus(single(total), rest), as_poly(term_power(divisor, -1, where)))


def clear_denominators(poly: Poly, where: Where) -> tuple[Monomial, Poly]:
    """Split off the factor common to all terms, and the denominators that are non-zero."""
    outside: Monomial = ()
    while True:
        content = _content(poly, where)
        outside, where = merge(outside, content), where.given(atoms_of(content))
        quotient: Poly = {}
        for monomial, coefficient in poly.items():
            divided = merge(monomial, raised(content, -1))
            accumulate(quotient, {tuple(i for i in divided if i[1] or i[0] not in where.facts): coefficient})
        poly = tidy(quotient, where, divide=False)
        if poly == quotient:
            return outside, poly


def _content(poly: Poly, where: Where) -> Monomial:
    exponents: dict[Atom, list[Rational]] = {}
    for monomial in poly:
        for atom, exponent in monomial:
            exponents.setdefault(atom, []).append(exponent)
    return tuple(
        (atom, min(found))
        for atom, found in sorted(exponents.items())
        if len(found) == len(poly) or (min(found) < 0 and support.nonzero(atom, where))
    )


def factor(poly: Poly, where: Where) -> Term:
    """The sum as one product, in which each irreducible sum is an atom."""
    outside: Monomial = ()
    if len(poly) > 1:
        outside, poly = clear_denominators(poly, where)
    if len(poly) <= 1:
        monomial, number = next(iter(poly.items()), ((), 0))
        return (number, _drop_indicators(merge(outside, monomial), where)) if number else (0, ())
    coefficient: Rational = 1
    for part, multiplicity in _irreducible_factors(poly):
        lead = max(part, key=_order)
        if len(part) > 1:
            total = where.world.atom(Kind.SUM, body=scaled(part, 1 / Fraction(part[lead])))
        coefficient *= part[lead] ** multiplicity
        outside = merge(outside, ((total, multiplicity),) if len(part) > 1 else raised(lead, multiplicity))
    return whole(coefficient), _drop_indicators(outside, where)


def _irreducible_factors(poly: Poly) -> list[tuple[Poly, int]]:
    powers = [item for monomial in poly for item in monomial]
    atoms = sorted({atom for atom, _ in powers})
    linear = all(len(monomial) <= 1 for monomial in poly) and all(exponent == 1 for _, exponent in powers)
    root = dict.fromkeys(atoms, 1)  # only an atom that is already under a root is known to be non-negative
    for atom, exponent in powers:
        root[atom] = lcm(root[atom], exponent.denominator)
    if linear or len(atoms) > 24 or not all(0 < e * root[atom] <= 24 for atom, e in powers):
        return [(poly, 1)]
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")

    def degrees_of(monomial: Monomial) -> tuple[int, ...]:
        return tuple(int(dict(monomial).get(atom, 0) * root[atom]) for atom in atoms)

    def monomial_of(degrees: tuple[int, ...]) -> Monomial:
        return tuple((atom, whole(Fraction(int(k), root[atom]))) for atom, k in zip(atoms, degrees, strict=False) if k)

    def read(terms: dict[Any, Any]) -> Poly:
        return {monomial_of(degrees): whole(Fraction(int(c.p), int(c.q))) for degrees, c in terms.items()}

    unit, factors = ring.from_dict({degrees_of(m): fmpq(c.numerator, c.denominator) for m, c in poly.items()}).factor()
    return [(read({(): unit}), 1), *((read(part.to_dict()), int(multiplicity)) for part, multiplicity in factors)]


def is_zero(poly: Poly, where: Where) -> bool:
    poly = tidy(poly, where)
    return not poly or not clear_denominators(poly, where)[1]


def magnitude(term: Term, where: Where) -> Term:
    """|term|, as a product of non-negative atoms."""
    monomial: Monomial = ()
    inside = where.given(atoms_of(term[1]))
    for atom, exponent in term[1]:
        plain = exponent == 0 or signs.sign(atom, inside) > 0
        monomial = merge(monomial, ((atom if plain else where.world.atom(Kind.ABS, parts=(atom,)), exponent),))
    return max(term[0], -term[0]), monomial


def _primes(number: Rational, where: Where) -> Monomial:
    exponents = factorint(abs(number.numerator), limit=1000)
    exponents.update({prime: -k for prime, k in factorint(number.denominator, limit=1000).items()})
    return tuple(sorted((where.world.atom(Kind.PRIME, int(prime)), int(k)) for prime, k in exponents.items()))


def term_power(term: Term, exponent: Rational, where: Where) -> Term:
    """A fractional power is that of the magnitude."""
    if not term[0]:
        return term
    if max(abs(exponent.numerator), exponent.denominator) > 10_000 and abs(term[0]) != 1:
        raise Unsupported("an exponent is too large")
    if exponent.denominator == 1:
        return whole(Fraction(term[0]) ** int(exponent)), raised(term[1], exponent)
    coefficient, monomial = magnitude(term, where)
    return 1, raised(merge(monomial, _primes(coefficient, where)), exponent)


def power(term: Term, exponent: Poly, where: Where) -> Poly:
    """term ** exponent, which is 0 where the term is. A symbolic power is an exponential."""
    fixed = as_constant(exponent)
    if fixed is not None or not term[0]:
        return as_poly(term_power(term, fixed or 0, where))
    inside = where.given(atoms_of(term[1]))
    return scaled(exp(times(exponent, log(term, inside)), inside), 1, raised(term[1], 0))


def log(term: Term, where: Where) -> Poly:
    """log |term|, at the places where the term is non-zero."""
    total: Poly = {}
    for atom, exponent in (*term[1], *_primes(term[0] or 1, where)):
        if exponent:
            accumulate(total, _log_of_atom(atom, where), exponent)
    return total


def _log_of_atom(atom: Atom, where: Where) -> Poly:
    if atom.kind == Kind.EXP:
        return dict(atom.body)
    if atom.kind == Kind.ABS:
        return _log_of_atom(atom.parts[0], where)
    if atom.kind == Kind.PRODUCT:
        indices, body = integration.opened(atom, where)
        return integration.integrate(indices, log(body, where), where)
    if atom.kind in (Kind.DELTA, Kind.KRONECKER):
        return {}
    return single(where.world.atom(Kind.LOG, parts=(atom,)))


def exp(poly: Poly, where: Where) -> Poly:
    result = ONE
    for monomial, coefficient in tidy(poly, where).items():
        base = _antilogarithm(monomial, where) or (1, ((where.world.atom(Kind.EXP, body={monomial: 1}), 1),))
        result = times(result, as_poly(term_power(base, coefficient, where)))
    return result


def _antilogarithm(monomial: Monomial, where: Where) -> Term | None:
    """exp(log |a|) = |a| where a ≠ 0, and likewise for a sum of logarithms over a sample."""
    if len(monomial) != 1 or monomial[0][1] != 1:
        return None
    atom = monomial[0][0]
    if atom.kind == Kind.LOG and support.nonzero(atom.parts[0], where):
        return magnitude((1, ((atom.parts[0], 1),)), where)
    if atom.kind == Kind.INTEGRAL and len(atom.parts) == 1 and integration.is_index(atom.parts[0]):
        (index,), (coefficient, body) = integration.opened(atom, where)
        if coefficient == 1 and (each := _antilogarithm(body, where)):
            return factor(integration.product(index, each, where), where)
    return None
