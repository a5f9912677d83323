"""Exact arithmetic for closed forms: ratios of polynomials in atoms.

An atom is a symbol, a variable of integration, or a function of ratios. Equal ratios have equal values. Unequal ones
may too, so that a ratio is not zero is never read off its form: `signs.py` has to show it.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpz
from sympy import exp

MOST_TERMS = 20_000
_GENERATOR = re.compile(r"x(\d+)")  # faster than asking flint for the degree in every generator


class NoClosedForm(Exception):
    """The value may well exist, but these methods do not reach it."""


class OutOfAtoms(Exception):
    """The ring is too small; a larger one may do."""


@dataclass(eq=False)
class Atom:
    head: Any
    """A sympy function, or the sympy expression that an atom without arguments stands for."""
    args: tuple[Any, ...]
    index: int
    ratio: Ratio
    variables: frozenset[Atom] = frozenset()
    """The variables of integration that it depends on. A variable depends on itself."""
    depth: int = 0
    """For a variable, how many integrals enclose it."""
    lower: Ratio | None = None
    upper: Ratio | None = None
    is_open: bool = False
    """Whether it never meets its bounds. An open variable has a density, so null sets of it are ignored."""
    is_integer: bool = False


class Ring:
    """The atoms met so far."""

    def __init__(self, size: int) -> None:
        self.context = fmpq_mpoly_ctx.get(("x", size), "lex")
        self.size = size
        self.work, self.most_work = 0, inf
        """How many terms have been built, and may be. Unlike a time limit, this gives one answer on every machine."""
        self.atoms: list[Atom] = []
        self.named: dict[Hashable, Atom] = {}
        self.factored: dict[Ratio, tuple[fmpq, list[tuple[Ratio, int]]]] = {}
        self._numbers: dict[int | fmpz | fmpq, Ratio] = {}
        self.unit = self.context.constant(1)
        self.zero, self.one = self.number(0), self.number(1)

    def number(self, value: int | fmpz | fmpq) -> Ratio:
        if value not in self._numbers:
            self._numbers[value] = Ratio(self, self.context.constant(value), self.unit)
        return self._numbers[value]

    def atom(self, head: Any, *args: Any, **traits: Any) -> Atom:
        if (head, args) not in self.named:
            index = len(self.atoms)
            if index == self.size:
                raise OutOfAtoms
            atom = Atom(head, args, index, Ratio(self, self.context.gen(index), self.unit), **traits)
            atom.variables = frozenset([atom]) if atom.depth else variables_in(args)
            self.atoms.append(atom)
            self.named[head, args] = atom
        return self.named[head, args]


class Ratio:
    """In lowest terms, with a monic denominator."""

    def __init__(self, ring: Ring, top: Any, bottom: Any, is_reduced: bool = False) -> None:
        if not (is_reduced or bottom.is_one()):
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        terms = len(top) + len(bottom)
        ring.work += terms
        if terms > MOST_TERMS or ring.work > ring.most_work:
            raise NoClosedForm
        self.ring, self.top, self.bottom = ring, top, bottom

    def _like(self, other: Ratio | int | fmpq) -> Ratio:
        return other if isinstance(other, Ratio) else self.ring.number(other)

    def __add__(self, other: Ratio | int | fmpq) -> Ratio:
        other = self._like(other)
        if self is self.ring.zero or other is self.ring.zero:
            return other if self is self.ring.zero else self
        if self.bottom == other.bottom:
            return Ratio(self.ring, self.top + other.top, self.bottom)
        common = self.bottom.gcd(other.bottom)
        own, others = self.bottom / common, other.bottom / common
        return Ratio(self.ring, self.top * others + other.top * own, self.bottom * others, common.is_one())

    def __mul__(self, other: Ratio | int | fmpq) -> Ratio:
        other = self._like(other)
        if self is self.ring.one or other is self.ring.one:
            return other if self is self.ring.one else self
        if len(self.top) * len(other.top) > 50 * MOST_TERMS:
            raise NoClosedForm
        if self.bottom.is_one() and other.bottom.is_one():
            return Ratio(self.ring, self.top * other.top, self.bottom)
        left, right = self.top.gcd(other.bottom), other.top.gcd(self.bottom)
        top, bottom = (self.top / left) * (other.top / right), (self.bottom / right) * (other.bottom / left)
        return Ratio(self.ring, top, bottom, is_reduced=True)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Ratio:
        return Ratio(self.ring, -self.top, self.bottom, is_reduced=True)

    def __sub__(self, other: Ratio | int | fmpq) -> Ratio:
        return self + -other

    def __truediv__(self, other: Ratio | int | fmpq) -> Ratio:
        return self * self._like(other) ** -1

    def __pow__(self, power: int) -> Ratio:
        if power < 0:
            return Ratio(self.ring, self.bottom, self.top) ** -power
        if power < 2:
            return self if power else self.ring.one
        half = self ** (power // 2)  # step by step, so that a huge result is refused in time
        return half * half * self if power % 2 else half * half

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and self.top == other.top and self.bottom == other.bottom

    def __hash__(self) -> int:
        return hash(self._text)

    @cached_property
    def _text(self) -> str:
        return self.top.str() if self.bottom.is_one() else f"{self.top.str()} / {self.bottom.str()}"

    @cached_property
    def rational(self) -> fmpq | None:
        """Its value, if it is a rational number."""
        if not (self.bottom.is_one() and self.top.is_constant()):
            return None
        return self.top.leading_coefficient() if self else fmpq(0)

    @cached_property
    def integer(self) -> int | None:
        return int(self.rational.p) if self.rational is not None and self.rational.q == 1 else None

    @cached_property
    def numerator(self) -> Ratio:
        return self if self.bottom.is_one() else Ratio(self.ring, self.top, self.ring.unit)

    @cached_property
    def denominator(self) -> Ratio:
        return self.ring.one if self.bottom.is_one() else Ratio(self.ring, self.bottom, self.ring.unit)

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        if self.rational is not None:
            return ()
        return tuple(self.ring.atoms[k] for k in sorted(set(map(int, _GENERATOR.findall(self._text)))))

    @cached_property
    def variables(self) -> frozenset[Atom]:
        return frozenset().union(*(atom.variables for atom in self.atoms))

    @cached_property
    def as_atom(self) -> Atom | None:
        return self.atoms[0] if len(self.atoms) == 1 and self == self.atoms[0].ratio else None

    @cached_property
    def factors(self) -> tuple[fmpq, list[tuple[Ratio, int]]]:
        """A rational, and irreducible polynomials with their powers."""
        if self.rational is not None:
            return self.rational, []
        if self not in self.ring.factored:
            (up, above), (down, below) = self._factored(self.top), self._factored(self.bottom)
            self.ring.factored[self] = up / down, [*above, *((factor, -power) for factor, power in below)]
        return self.ring.factored[self]

    def _factored(self, polynomial: Any) -> tuple[fmpq, list[tuple[Ratio, int]]]:
        if len(polynomial) == 1:
            degrees = polynomial.degrees()
            powers = [(atom.ratio, int(degrees[atom.index])) for atom in self.atoms if degrees[atom.index]]
            return polynomial.leading_coefficient(), powers
        ring = self.ring  # flint's time grows with the number of generators, used or not
        small = fmpq_mpoly_ctx.get(tuple(f"x{atom.index}" for atom in self.atoms), "lex")
        there = {atom.index: position for position, atom in enumerate(self.atoms)}
        back = {position: index for index, position in there.items()}
        content, factors = polynomial.project_to_context(small, there).factor()
        return content, [(Ratio(ring, f.project_to_context(ring.context, back), ring.unit), int(k)) for f, k in factors]

    def collect(self, atoms: Sequence[Atom]) -> dict[tuple[int, ...], Ratio]:
        """The coefficient of each product of powers of `atoms` in the numerator, over the whole denominator."""
        parts: dict[tuple[int, ...], Any] = {(): self.top} if self else {}
        for atom in atoms:
            parts = {(*key, power): part for key, whole in parts.items() for power, part in _by_power(whole, atom)}
        return {key: Ratio(self.ring, part, self.bottom) for key, part in parts.items()}

    def polynomial_in(self, atom: Atom) -> list[Ratio] | None:
        """The coefficients from degree 0 up, or None if the atom is also in the denominator."""
        if atom in self.denominator.atoms:
            return None
        parts = self.collect([atom])
        return [parts.get((k,), self.ring.zero) for k in range(max(parts, default=(0,))[0] + 1)]

    def by_exponent(self) -> dict[Ratio, Ratio]:
        """The ratio as a sum of exp(key)·value, with the exponentials of each term merged."""
        atoms = [atom for atom in self.atoms if atom.head is exp]
        if not atoms:
            return {self.ring.zero: self}
        whole, shift = self, (0,) * len(atoms)
        if len(below := self.denominator.collect(atoms)) == 1:
            [(shift, rest)] = below.items()
            whole = self.numerator / rest
        groups: dict[Ratio, Ratio] = {}
        for powers, coefficient in whole.collect(atoms).items():
            parts = (atom.args[0] * (up - down) for atom, up, down in zip(atoms, powers, shift, strict=True))
            exponent = sum(parts, self.ring.zero)
            groups[exponent] = groups.get(exponent, self.ring.zero) + coefficient
        return {exponent: coefficient for exponent, coefficient in groups.items() if coefficient}

    def depending_on(self, variable: Atom) -> list[Atom]:
        return [atom for atom in self.atoms if variable in atom.variables]

    def coefficients_in(self, variable: Atom) -> list[Ratio] | None:
        """As `polynomial_in`, but None also if the variable is inside a function."""
        return self.polynomial_in(variable) if self.depending_on(variable) in ([], [variable]) else None


def _by_power(polynomial: Any, atom: Atom) -> Iterator[tuple[int, Any]]:
    power = 0
    while not polynomial.is_zero():
        polynomial, part = divmod(polynomial, atom.ratio.top)
        if not part.is_zero():
            yield power, part
        power += 1


def monomial(ring: Ring, atoms: Sequence[Atom], powers: Sequence[int]) -> Ratio:
    product = ring.one
    for atom, power in zip(atoms, powers, strict=True):
        product = product * atom.ratio**power if power else product
    return product


def ratios_in(point: Any) -> Iterator[Ratio]:
    if isinstance(point, tuple):
        for part in point:
            yield from ratios_in(part)
    elif isinstance(point, Ratio):
        yield point
    else:
        raise NoClosedForm


def variables_in(point: Any) -> frozenset[Atom]:
    return frozenset().union(*(ratio.variables for ratio in ratios_in(point)))


def innermost(ratio: Ratio) -> Atom:
    return max(ratio.variables, key=lambda variable: (variable.depth, variable.index))
