"""One case of a closed form.

The code above this is written as if the parameters were numbers: it asks `holds(ratio, POSITIVE)` and goes on. When
the answer depends on the parameters, it is noted as a `Choice`, and the other answer is given in another run. When it
depends on a variable of integration, `Split` makes that integral start again on smaller pieces.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto

from flint import fmpq
from sympy import floor

from symgibbs.errors import Undefined
from symgibbs.numerics.closed_forms.algebra import Atom, NoClosedForm, Ratio, innermost
from symgibbs.numerics.closed_forms.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Facts, Signs


class Otherwise(Enum):
    """What becomes of the parameters for which a condition fails."""

    EXPLORE = auto()
    GIVE_UP = auto()
    INADMISSIBLE = auto()


@dataclass
class Choice:
    factor: Ratio
    signs: Signs
    answer: bool
    otherwise: Otherwise


class Split(Exception):
    """The variable's range must be cut at `at`. For an integer variable, `at` begins the upper piece."""

    def __init__(self, variable: Atom, at: Ratio) -> None:
        self.variable, self.at = variable, at


class Case(Facts):
    def __init__(self, size: int, answers: Sequence[bool] = ()) -> None:
        super().__init__(size)
        self.answers = answers
        self.choices: list[Choice] = []
        self._may_choose = True

    def power(self, base: Ratio, exponent: Ratio) -> Ratio | float:
        raise NotImplementedError

    @contextmanager
    def without_choices(self) -> Iterator[None]:
        before, self._may_choose = self._may_choose, False
        try:
            yield
        finally:
            self._may_choose = before

    def require(self, ratio: Ratio, wanted: Signs) -> None:
        """A condition without which the expression as written means nothing."""
        if not self.holds(ratio, wanted, Otherwise.INADMISSIBLE):
            raise Undefined

    def assume(self, ratio: Ratio, wanted: Signs) -> None:
        """A condition without which no closed form is sought."""
        if not self.holds(ratio, wanted, Otherwise.GIVE_UP):
            raise NoClosedForm

    def sign(self, ratio: Ratio) -> int:
        return 1 if self.holds(ratio, POSITIVE) else -1 if self.holds(ratio, NEGATIVE) else 0

    def holds(self, ratio: Ratio, wanted: Signs, otherwise: Otherwise = Otherwise.EXPLORE) -> bool:
        possible = self.signs(ratio)
        if possible <= wanted or not possible & wanted:
            return possible <= wanted
        if wanted == ZERO and otherwise is Otherwise.EXPLORE:  # the usual answer first
            return not self.holds(ratio, NONZERO)
        content, factors = ratio.factors
        factors = sorted(factors, key=lambda pair: -len(self.factor_signs(pair[0])))
        sign = 1 if content > 0 else -1
        for factor, power in reversed(factors[1:]):
            if power > 0 and not self._has(factor, NONZERO, otherwise if 0 not in wanted else Otherwise.EXPLORE):
                return 0 in wanted
            if power % 2 and wanted not in (ZERO, NONZERO) and not self._has(factor, POSITIVE, Otherwise.EXPLORE):
                sign = -sign
        factor, power = factors[0]
        return self._has(factor, frozenset(s for s in ANY if sign * s ** abs(power) in wanted), otherwise)

    def is_whole(self, ratio: Ratio, otherwise: Otherwise = Otherwise.EXPLORE) -> bool:
        if ratio.rational is not None:
            return ratio.integer is not None
        if is_plainly_whole(ratio):
            return True
        if ratio.variables:
            line = ratio.coefficients_in(innermost(ratio)) or []
            if not (innermost(ratio).is_open and len(line) == 2 and 0 not in self.signs(line[1])):
                raise NoClosedForm
            return False
        if not self.holds(ratio - self.atom(floor, ratio, is_integer=True).ratio, ZERO, otherwise):
            return False
        if ratio.as_atom:
            ratio.as_atom.is_integer = True
        return True

    def _has(self, factor: Ratio, wanted: Signs, otherwise: Otherwise) -> bool:
        possible = self.factor_signs(factor)
        if possible <= wanted or not possible & wanted:
            return possible <= wanted
        if (centre := self.centre(factor)) is not None:
            self.assume(centre, NONZERO)
            return self.holds(centre, wanted, otherwise)
        if factor.variables and (coefficients := factor.coefficients_in(innermost(factor))):
            return self._along(innermost(factor), factor, coefficients, wanted)
        if (simpler := self.simpler_with_same_sign(factor)) is not None:
            return self.holds(simpler, wanted, otherwise)
        if factor.variables or not self._may_choose:
            raise NoClosedForm
        answer = self.answers[len(self.choices)] if len(self.choices) < len(self.answers) else True
        self.choices.append(Choice(factor, wanted & possible, answer, otherwise))
        self.learn(factor, possible & wanted if answer else possible - wanted)
        return answer

    def _along(self, variable: Atom, factor: Ratio, coefficients: list[Ratio], wanted: Signs) -> bool:
        """Whether a polynomial in the variable has a wanted sign on all of the variable's range."""
        if len(coefficients) not in (2, 3):
            raise NoClosedForm
        leading = self.sign(coefficients[-1])
        if not leading:
            return self.holds(factor - coefficients[-1] * variable.ratio ** (len(coefficients) - 1), wanted)
        if len(coefficients) == 2 and variable.is_integer:
            wanted = frozenset(leading * sign for sign in wanted)
            return self._among_integers(variable, -coefficients[0] / coefficients[1], wanted)
        if not variable.is_open:
            raise NoClosedForm
        for root in self._roots(coefficients):
            leading *= self._side(variable, root)
        return leading in wanted

    def _roots(self, coefficients: list[Ratio]) -> list[Ratio]:
        """The points where a line or a parabola changes sign."""
        if len(coefficients) == 2:
            return [-coefficients[0] / coefficients[1]]
        middle = -coefficients[1] / (coefficients[2] * 2)
        square = middle * middle - coefficients[0] / coefficients[2]
        if not self.holds(square, POSITIVE):
            return []
        radius = finite(self.power(square, self.number(fmpq(1, 2))))
        return [middle - radius, middle + radius]

    def _side(self, variable: Atom, root: Ratio) -> int:
        if variable.lower is not None and self.holds(variable.lower - root, NONNEGATIVE):
            return 1
        if variable.upper is not None and self.holds(root - variable.upper, NONNEGATIVE):
            return -1
        raise Split(variable, root)

    def _among_integers(self, variable: Atom, root: Ratio, wanted: Signs) -> bool:
        if root.rational is not None:
            first_at_least, first_above = self.number(root.rational.ceil()), self.number(root.rational.floor() + 1)
        elif is_plainly_whole(root):
            first_at_least, first_above = root, root + 1
        else:
            raise NoClosedForm
        for start, sign in ((first_above, 1), (first_at_least, 0)):
            if (sign in wanted) == (sign - 1 in wanted):
                continue
            if variable.lower is not None and self.holds(variable.lower - start, NONNEGATIVE):
                return sign in wanted
            if variable.upper is None or self.holds(variable.upper - start, NONNEGATIVE):
                raise Split(variable, start)
        return -1 in wanted


def is_plainly_whole(ratio: Ratio) -> bool:
    whole_coefficients = ratio.bottom.is_one() and all(coefficient.q == 1 for coefficient in ratio.top.coeffs())
    return whole_coefficients and all(atom.is_integer for atom in ratio.atoms)


def finite(value: object) -> Ratio:
    if not isinstance(value, Ratio):
        raise NoClosedForm
    return value
