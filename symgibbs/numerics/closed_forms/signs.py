"""What is known of signs. An answer is the set of signs that a ratio may have: too large at times, never too small."""

from collections.abc import Iterator
from functools import reduce
from itertools import product

from sympy import Expr, exp, log
from sympy.core.evalf import PrecisionExhausted

from symgibbs.numerics.closed_forms.algebra import Atom, NoClosedForm, OutOfAtoms, Ratio, Ring, innermost

type Signs = frozenset[int]
POSITIVE, ZERO, NEGATIVE = frozenset({1}), frozenset({0}), frozenset({-1})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | ZERO, NEGATIVE | ZERO, POSITIVE | NEGATIVE
ANY = NONZERO | ZERO

EFFORT = 3
"""How many atoms in turn may be replaced by their bounds."""
MOST_ATOMS_TO_BOUND = 10


def times(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a in first for b in second)


def plus(first: Signs, second: Signs) -> Signs:
    return frozenset(s for a in first for b in second for s in (ANY if a * b < 0 else {a or b}))


def raised(signs: Signs, power: int) -> Signs:
    return frozenset(sign ** abs(power) for sign in signs if sign or power >= 0) or ANY


def sign_of(number: object) -> int:
    return int(bool(number > 0)) - int(bool(number < 0))  # type: ignore[operator]


class Facts(Ring):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.facts: dict[Ratio, Signs] = {}
        """The signs of irreducible polynomials."""
        self.fixed: dict[Atom, Ratio] = {}
        """The atoms that the facts make equal to a number."""
        self.near: dict[Atom, Ratio] = {}
        """Variables of differentiation, each of which stays close to a point."""
        self._found: dict[tuple[Ratio, int], Signs] = {}

    def expression(self, ratio: Ratio) -> Expr:
        raise NotImplementedError

    def substitute(self, ratio: Ratio, values: dict[Atom, Ratio]) -> Ratio:
        raise NotImplementedError

    def simpler_with_same_sign(self, factor: Ratio) -> Ratio | None:
        raise NotImplementedError

    def learn(self, factor: Ratio, signs: Signs) -> None:
        self.facts[factor] = self.facts.get(factor, ANY) & signs
        if self.facts[factor] == ZERO and len(factor.atoms) == 1 and not factor.atoms[0].args:
            line = factor.polynomial_in(factor.atoms[0]) or []
            self.fixed |= {factor.atoms[0]: -line[0] / line[1]} if len(line) == 2 else {}
        self._found = {key: found for key, found in self._found.items() if len(found) == 1}

    def is_empty(self) -> bool:
        """Whether some fact contradicts the others."""
        for factor, signs in list(self.facts.items()):
            if len(factor.atoms) > 1:
                self.facts[factor], self._found = ANY, {}
                try:
                    if not self.factor_signs(factor, 2) & signs:
                        return True
                except NoClosedForm, OutOfAtoms:
                    pass
                finally:
                    self.facts[factor], self._found = signs, {}
        return False

    def signs(self, ratio: Ratio, effort: int = EFFORT) -> Signs:
        content, factors = ratio.factors
        each = (raised(self.factor_signs(factor, effort), power) for factor, power in factors)
        return reduce(times, each, frozenset({sign_of(content)}))

    def factor_signs(self, factor: Ratio, effort: int = EFFORT) -> Signs:
        if (factor, effort) not in self._found:
            signs = self.facts.get(factor, ANY)
            evidence = self._evidence(factor, effort)
            while len(signs) > 1:
                more = next(evidence, None)
                if more is None:
                    break
                signs &= more
            if not signs:  # the facts contradict each other: no parameters belong to this case
                raise NoClosedForm
            self._found[factor, effort] = signs
        return self._found[factor, effort]

    def centre(self, factor: Ratio) -> Ratio | None:
        """Its value at the point of differentiation, if it moves with that point and with no variable."""
        moving = {atom: point for atom, point in self.near.items() if _mentions(factor, atom)}
        return self.substitute(factor, moving) if moving and not factor.variables else None

    def _evidence(self, factor: Ratio, effort: int) -> Iterator[Signs]:
        """Sets that each hold the sign, the cheapest first."""
        if (centre := self.centre(factor)) is not None:
            signs = self.signs(centre, effort)
            yield ANY if 0 in signs else signs
            return
        atom = factor.as_atom
        yield self._atom_signs(atom, effort) if atom else self._term_by_term(factor, effort)
        if effort and _is_number(factor):
            yield self._numerically(factor)
        elif atom is None and effort and len(factor.atoms) <= MOST_ATOMS_TO_BOUND:
            if (simpler := self.simpler_with_same_sign(factor)) is not None:
                yield self.signs(simpler, effort - 1)
            for atom in factor.atoms:
                yield from self._through(atom, factor.polynomial_in(atom) or [factor], effort - 1)
        if factor.variables and self._is_almost_never_zero(factor):
            yield NONZERO

    def _atom_signs(self, atom: Atom, effort: int) -> Signs:
        if atom.head is exp:
            return POSITIVE
        if atom.head is log:
            return self.signs(atom.args[0] - 1, effort)
        bounds = self._bounds(atom) if effort else []
        known = ANY
        for bound, gap in [*self._own_bounds(atom), *bounds]:
            known &= plus(gap, self.signs(bound, max(effort - 1, 0)))
        return known

    def _term_by_term(self, factor: Ratio, effort: int) -> Signs:
        each = [self.factor_signs(atom.ratio, effort) for atom in factor.atoms]
        total = ZERO
        for powers, coefficient in factor.top.terms():
            parts = (raised(signs, int(powers[atom.index])) for atom, signs in zip(factor.atoms, each, strict=True))
            total = plus(total, reduce(times, parts, frozenset({sign_of(coefficient)})))
            if total == ANY:
                break
        return total

    def _numerically(self, factor: Ratio) -> Signs:
        try:
            value = self.expression(factor).evalf(20, maxn=500, strict=True)
        except PrecisionExhausted:
            raise NoClosedForm from None
        if not (value.is_Float or value == 0):
            raise NoClosedForm
        return frozenset({sign_of(value)})

    def _through(self, atom: Atom, coefficients: list[Ratio], effort: int) -> Iterator[Signs]:
        """From the discriminant of a quadratic in the atom, or from the expansion at each bound of the atom."""
        if len(coefficients) == 3:
            c, b, a = coefficients
            leading = self.signs(a, effort)
            if 0 not in leading:
                yield times(leading, plus(NONNEGATIVE, self.signs(a * c * 4 - b * b, effort)))
        ends = []
        for end, gap in self._bounds(atom):
            around = [self.signs(coefficient, effort) for coefficient in _around(coefficients, end)]
            yield reduce(plus, (times(signs, raised(gap, k)) for k, signs in enumerate(around)), ZERO)
            ends += [(gap, around[0])] if len(coefficients) == 2 else []
        for (above, at_lower), (below, at_upper) in product(ends, ends):
            if above <= NONNEGATIVE and below <= NONPOSITIVE:  # a weighted mean of its values at the two ends
                weights = [(frozenset({a}), frozenset({-b})) for a in above for b in below]
                means = (
                    plus(times(a, at_upper), times(b, at_lower)) if a | b != ZERO else at_lower for a, b in weights
                )
                yield frozenset().union(*means)

    def _own_bounds(self, atom: Atom) -> list[tuple[Ratio, Signs]]:
        gaps = (POSITIVE, NEGATIVE) if atom.is_open else (NONNEGATIVE, NONPOSITIVE)
        return [(end, gap) for end, gap in zip((atom.lower, atom.upper), gaps, strict=True) if end is not None]

    def _bounds(self, atom: Atom) -> list[tuple[Ratio, Signs]]:
        """Each bound, with the signs of the atom minus it."""
        bounds = self._own_bounds(atom)
        for fact, signs in list(self.facts.items()):
            line = fact.polynomial_in(atom) if atom in fact.atoms and signs < ANY and signs != NONZERO else None
            if line and len(line) == 2 and line[1].rational is not None:
                bounds.append((-line[0] / line[1], times(signs, frozenset({sign_of(line[1].rational)}))))
        return bounds

    def _is_almost_never_zero(self, factor: Ratio) -> bool:
        variable = innermost(factor)
        coefficients = factor.coefficients_in(variable) if variable.is_open else None
        return any(0 not in self.signs(coefficient, 1) for coefficient in coefficients or [])


def _around(coefficients: list[Ratio], point: Ratio) -> list[Ratio]:
    """The coefficients of the same polynomial in powers of x − point."""
    shifted = list(coefficients)
    for start in range(len(shifted) if point else 0):
        for k in reversed(range(start, len(shifted) - 1)):
            shifted[k] += shifted[k + 1] * point
    return shifted


def _mentions(point: Ratio | tuple, atom: Atom) -> bool:
    if isinstance(point, tuple):
        return any(_mentions(part, atom) for part in point)
    return any(other is atom or _mentions(other.args, atom) for other in point.atoms)


def _is_number(point: Ratio | tuple) -> bool:
    if isinstance(point, tuple):
        return all(map(_is_number, point))
    return all(
        _is_number(atom.args) and not hasattr(atom.head, "name") if atom.args else atom.head.is_number
        for atom in point.atoms
    )  # a function with a `name` is an arbitrary one
