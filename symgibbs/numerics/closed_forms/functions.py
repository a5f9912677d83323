"""Functions of ratios, each in a normal form, and arithmetic with the infinities, which are Python's floats."""

from collections.abc import Iterable
from math import factorial, inf
from typing import Any

from flint import fmpq, fmpz
from sympy import EulerGamma, Function, Id, erfc, exp, log, loggamma, pi, polygamma

from symgibbs.errors import Undefined
from symgibbs.numerics.closed_forms.algebra import Atom, NoClosedForm, Ratio
from symgibbs.numerics.closed_forms.cases import Case, Otherwise, finite, is_plainly_whole
from symgibbs.numerics.closed_forms.signs import NEGATIVE, NONZERO, POSITIVE

type Value = Ratio | float

LARGEST_POWER = 256
LONGEST_SHIFT = 40
"""How many steps of Γ(x + 1) = x·Γ(x) are taken to bring two arguments together."""

Sealed = Id
"""The head of a positive sum that is kept as one atom, so that its powers cancel."""


class Delta(Function):
    """Dirac's delta. It stands in the density of an image until the variable in it is integrated out."""


class Calculator(Case):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._normal: dict[Ratio, Ratio] = {}

    def add(self, values: Iterable[Value]) -> Value:
        values = list(values)
        infinities = {value for value in values if isinstance(value, float)}
        if len(infinities) > 1:
            raise Undefined
        return infinities.pop() if infinities else sum(map(finite, values), self.zero)

    def multiply(self, first: Value, second: Value) -> Value:
        if isinstance(first, Ratio) and isinstance(second, Ratio):
            return first * second
        signs = [value if isinstance(value, float) else self.sign(self.normal(value)) for value in (first, second)]
        return signs[0] * signs[1] if all(signs) else self.zero

    def normal(self, ratio: Ratio) -> Ratio:
        """With the exponentials of each term merged."""
        ratio = self.substitute(ratio, self.fixed) if self.fixed else ratio
        atoms = [atom for atom in ratio.atoms if atom.head is exp]
        if not atoms or (len(atoms) == 1 and ratio.bottom.is_one() and ratio.top.degrees()[atoms[0].index] == 1):
            return ratio
        if ratio not in self._normal:
            groups = ratio.by_exponent().items()
            self._normal[ratio] = merged = sum((finite(self.exp(key)) * value for key, value in groups), self.zero)
            self._normal.setdefault(merged, merged)
        return self._normal[ratio]

    def exp(self, argument: Value) -> Value:
        if isinstance(argument, float):
            return inf if argument > 0 else self.zero
        argument, outside = self.normal(argument), self.one
        for atom in argument.atoms:
            line = argument.polynomial_in(atom) if atom.head is log else None
            if line and len(line) == 2 and line[1].bottom.is_one():
                whole = int(line[1].top[(0,) * self.size].floor())
                if 0 < abs(whole) <= LARGEST_POWER:
                    argument, outside = argument - atom.ratio * whole, outside * atom.args[0] ** whole
        if not argument:
            return outside
        varying = [atom for atom in argument.atoms if atom.variables]
        if varying and not argument.denominator.variables:
            constant = argument.collect(varying).get((0,) * len(varying))
            if constant is not None:  # apart, so that a sum of exponentials with one varying part still factors
                return outside * finite(self.exp(constant)) * self.atom(exp, argument - constant).ratio
        multiple = 1
        if not varying and all(atom.head is not log for atom in argument.atoms):
            multiple = int(argument.top.leading_coefficient().p)  # exp(2t) is a power of exp(t), so that sums factor
            multiple = multiple if abs(multiple) <= LONGEST_SHIFT else 1
        return outside * self.atom(exp, argument / multiple).ratio ** multiple

    def log(self, argument: Value) -> Value:
        if isinstance(argument, float):
            if argument < 0:
                raise Undefined
            return inf
        argument = self.normal(argument)
        sign = self.sign(argument)
        if sign < 0:
            raise Undefined
        return self.log_of_size(argument) if sign else -inf

    def log_of_size(self, ratio: Ratio) -> Ratio:
        """log |ratio|, for a ratio that is not zero, as a sum over its factors."""
        content, factors = ratio.factors
        total = self._log_integer(abs(content.p)) - self._log_integer(content.q)
        for factor, power in factors:
            if factor.as_atom and factor.as_atom.head is exp:
                total += factor.as_atom.args[0] * power
            elif power % 2 == 0 and not factor.variables and self.factor_signs(factor) >= NONZERO:
                total += self.atom(log, factor * factor).ratio * (power // 2)
            else:
                total += self.atom(log, factor if self.holds(factor, POSITIVE) else -factor).ratio * power
        return total

    def _log_integer(self, number: fmpz) -> Ratio:
        primes = number.factor() if number.bit_length() <= 64 else number.factor_smooth(12)
        return sum((self.atom(log, self.number(prime)).ratio * int(power) for prime, power in primes), self.zero)

    def power(self, base: Value, exponent: Value) -> Value:
        exponent = finite(exponent)
        whole = exponent.integer
        if isinstance(base, float):
            if base < 0 and whole is None:
                raise NoClosedForm
            sign = self.sign(exponent)
            return base ** (whole or 1) if sign > 0 else self.zero if sign else self.one
        if whole is not None and abs(whole) <= LARGEST_POWER:
            if whole < 0:
                base = self.normal(base)
                self.require(base, NONZERO)
            return self.normal(base**whole)
        base = self.normal(base)
        if self.holds(base, POSITIVE):
            return self.exp(exponent * self.log_of_size(base))
        if self.holds(base, NEGATIVE):
            raise NoClosedForm
        sign = self.sign(exponent)
        if sign < 0:
            raise Undefined
        return self.zero if sign else self.one

    def loggamma(self, argument: Ratio) -> Ratio:
        start, steps, sign = self._shifted(loggamma, argument)
        if start.rational in (1, fmpq(1, 2)):
            at_start = self.zero if start.integer else self.log_of_size(self.constant(pi)) / 2
        else:
            at_start = self.atom(loggamma, start).ratio
        return at_start + sum(map(self.log_of_size, steps), self.zero) * sign

    def polygamma(self, order: Ratio, argument: Ratio) -> Ratio:
        m = order.integer
        if m is None or m < 0:
            raise NoClosedForm
        start, steps, sign = self._shifted(polygamma, order, argument)
        change = sum((step ** (-m - 1) for step in steps), self.zero) * (sign * (-1) ** m * factorial(m))
        bounds = {} if m == 0 else {"lower" if m % 2 else "upper": self.zero}
        if m == 0 and start.rational in (1, fmpq(1, 2)):
            return change - self.constant(EulerGamma) + self.log_of_size(start) * 2
        return self.atom(polygamma, order, start, is_open=True, **bounds).ratio + change

    def _shifted(self, head: Any, *arguments: Ratio) -> tuple[Ratio, list[Ratio], int]:
        """A positive start a few steps from the last argument, the lower end of each step, and their direction."""
        *others, x = arguments
        self.assume(x, POSITIVE)
        starts = [atom.args[-1] for atom in self.atoms if atom.head is head and list(atom.args[:-1]) == others]
        if x.rational is not None:
            starts.insert(0, x - int(x.rational.ceil() - 1))
        for start in starts:
            gap = (x - start).integer
            if gap is not None and abs(gap) <= LONGEST_SHIFT:
                return start, [start + k for k in range(min(gap, 0), max(gap, 0))], 1 if gap > 0 else -1
        return x, [], 1

    def erfc(self, argument: Ratio) -> Ratio:
        argument = self.normal(argument)
        if not argument:
            return self.one
        signs = self.signs(argument)
        if signs == NEGATIVE or (signs != POSITIVE and argument.top.leading_coefficient() < 0):
            return -self.erfc(-argument) + 2
        upper = self.number(1 if signs == POSITIVE else 2)
        return self.atom(erfc, argument, lower=self.zero, upper=upper, is_open=True).ratio

    def constant(self, number: Any) -> Ratio:
        """A positive constant of sympy's, such as pi."""
        return self.atom(number, lower=self.zero, is_open=True).ratio

    def sealed(self, positive_sum: Ratio) -> Ratio:
        return self.atom(Sealed, positive_sum, lower=self.zero, is_open=True).ratio

    def apply(self, head: Any, *arguments: Any) -> Value:
        if head in (exp, log):
            return getattr(self, head.__name__)(*arguments)
        if head in (loggamma, polygamma, erfc):
            return getattr(self, head.__name__)(*map(finite, arguments))
        if head is Sealed:
            return arguments[0]
        if head.__name__ in ("floor", "ceiling"):
            argument = finite(arguments[0])
            if argument.rational is not None:
                return self.number(argument.rational.floor() if head.__name__ == "floor" else argument.rational.ceil())
            return argument if is_plainly_whole(argument) else self.atom(head, argument, is_integer=True).ratio
        return self.atom(head, *arguments).ratio

    def substitute(self, ratio: Ratio, values: dict[Atom, Ratio]) -> Ratio:
        def inside(point: Any) -> Any:
            return tuple(map(inside, point)) if isinstance(point, tuple) else self.substitute(point, values)

        new = {}
        for atom in ratio.atoms:
            if atom in values:
                new[atom] = values[atom]
            elif (arguments := inside(atom.args)) != atom.args:
                new[atom] = finite(self.apply(atom.head, *arguments))
        if not new:
            return ratio
        top, bottom = (self._polynomial_at(part, new) for part in (ratio.numerator, ratio.denominator))
        if not bottom:
            raise NoClosedForm
        return top / bottom

    def _polynomial_at(self, polynomial: Ratio, values: dict[Atom, Ratio]) -> Ratio:
        total = self.zero
        for powers, term in polynomial.collect(list(values)).items():
            for value, power in zip(values.values(), powers, strict=True):
                term *= value**power
            total += term
        return total

    def simpler_with_same_sign(self, factor: Ratio) -> Ratio | None:
        """For a·exp(u) − b·exp(v), with a and b positive: the logarithm of the ratio of its terms."""
        groups = factor.by_exponent()
        if len(groups) != 2:
            return None
        terms = {self.signs(coefficient, 1): (exponent, coefficient) for exponent, coefficient in groups.items()}
        if set(terms) != {POSITIVE, NEGATIVE}:
            return None
        (u, a), (v, b) = terms[POSITIVE], terms[NEGATIVE]
        return u - v + self.log_of_size(a) - self.log_of_size(b)

    def is_equal(self, first: Any, second: Any, otherwise: Otherwise = Otherwise.EXPLORE) -> bool:
        if isinstance(first, tuple) and isinstance(second, tuple):
            return all(self.is_equal(a, b, otherwise) for a, b in zip(first, second, strict=True))
        first, second = finite(first), finite(second)
        if first.rational is not None and second.rational is not None:
            return first == second
        return not self.holds(self.normal(first - second), NONZERO, otherwise)
