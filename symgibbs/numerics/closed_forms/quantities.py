"""The numbers of the language."""

from dataclasses import dataclass
from math import inf
from typing import Any

from sympy import Basic, Sum, log

from symgibbs.language.binding import Over
from symgibbs.language.derived import DerivedMeasure, Functional
from symgibbs.language.integrals import RN, Expect, InfiniteUnless
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import IID, Dirac, Joint, Mixture, Posterior
from symgibbs.language.spaces import Coordinate, SampleSpace, space_of
from symgibbs.language.terms import AbsolutelyContinuous, MeasureSum, Quantity
from symgibbs.numerics.closed_forms.algebra import NoClosedForm, Ratio
from symgibbs.numerics.closed_forms.cases import Otherwise, is_plainly_whole
from symgibbs.numerics.closed_forms.densities import Densities
from symgibbs.numerics.closed_forms.formulas import Scope
from symgibbs.numerics.closed_forms.functions import Value
from symgibbs.numerics.closed_forms.integrals import Integrand, over_range
from symgibbs.numerics.closed_forms.measures import LONGEST_TABLE
from symgibbs.numerics.closed_forms.samples import Sample
from symgibbs.numerics.closed_forms.signs import NONNEGATIVE, NONZERO


@dataclass(frozen=True)
class Draw:
    """What the index of a sum over a whole sample stands for."""

    sample: Basic
    point: Any


def _is_divergence(integrand: Basic, over: Over) -> bool:
    """Whether it is log dP/dQ under P, for a probability measure Q: its negative part is then integrable."""
    ratio = integrand.args[0] if isinstance(integrand, log) else None
    return isinstance(ratio, RN) and (ratio.point, ratio.measure) == tuple(over) and _has_unit_mass(ratio.reference)


def _has_unit_mass(measure: Any) -> bool:
    if isinstance(measure, Mixture | Joint):
        return _has_unit_mass(measure.kernel) and _has_unit_mass(measure.over.measure)
    if isinstance(measure, IID):
        return _has_unit_mass(measure.measure)
    if isinstance(measure, DerivedMeasure):
        return isinstance(measure, NamedLaw) or measure.has_unit_mass or _has_unit_mass(measure.definition)
    return isinstance(measure, Posterior | Dirac)


class Evaluator(Densities):
    def point(self, node: Any, scope: Scope) -> Any:
        if isinstance(node, Quantity):
            return self.remember(node, scope, "value", lambda: self._quantity(node, scope))
        if isinstance(node, Coordinate):
            draw = scope.get(node.index)
            if isinstance(draw, Draw) and draw.sample == node.point:
                return draw.point
            return self.coordinate(self.point(node.point, scope), self.real(node.index, scope))
        if isinstance(node, Sum):
            return self._sum(node.function, node.limits, scope)
        return super().point(node, scope)

    def is_true(self, condition: Any, scope: Scope, otherwise: Otherwise = Otherwise.EXPLORE) -> bool:
        if isinstance(condition, AbsolutelyContinuous):
            return self.is_continuous(condition, scope)
        return super().is_true(condition, scope, otherwise)

    def _quantity(self, node: Quantity, scope: Scope) -> Value:
        match node:
            case Functional():
                self.meet_requirements(node, scope)
                return self.value(node.definition, scope)
            case Expect():
                return self._expect(node.integrand, node.binders, scope)
            case RN():
                return self.derivative(node.measure, node.reference, scope, self.point(node.point, scope))
            case InfiniteUnless():
                return self.value(node.value, scope) if self.is_true(node.condition, scope) else inf
        raise NoClosedForm

    def _expect(self, integrand: Basic, binders: tuple[Over, ...], scope: Scope) -> Value:
        if not binders:
            return self.value(integrand, scope)
        variable, measure = binders[-1]

        def f(point: Any) -> Value:
            return self._expect(integrand, binders[:-1], self.bind(scope, variable, point))

        if isinstance(measure, MeasureSum) and any(rn.reference == measure for rn in integrand.atoms(RN)):
            return self.over_sum(measure, scope, f)
        if len(binders) == 1 and _is_divergence(integrand, binders[0]):
            return self.integrate(measure, scope, f)
        return self._absolutely(measure, scope, f)

    def _absolutely(self, measure: Any, scope: Scope, f: Integrand) -> Value:
        """A mixture is integrated step by step, which may give a number where the integral itself is oo − oo."""
        depth, signs = self.depth, set[int]()

        def watched(point: Any) -> Value:
            value = f(point)
            if self.depth > depth + 1 and isinstance(value, Ratio):  # each call may see one piece of the range
                signs.update(self.signs(value, 1))
            return value

        total = self.integrate(measure, scope, watched)
        if not signs >= NONZERO:
            return total
        if (
            self.integrate(measure, scope, lambda point: self.add([self.power(f(point), self.number(2)), self.one]))
            != inf
        ):
            return total

        def part(point: Any, sign: int) -> Value:
            value = self.multiply(f(point), self.one)
            return value if isinstance(value, float) or self.sign(value) == sign else self.zero

        return self.add(self.integrate(measure, scope, lambda point, sign=sign: part(point, sign)) for sign in (1, -1))

    def _sum(self, summand: Basic, limits: tuple[Any, ...], scope: Scope) -> Value:
        if not limits:
            return self.value(summand, scope)
        index, first, last = limits[-1]
        lower, upper = self.real(first, scope), None if last.is_infinite else self.real(last, scope)

        def term(point: Any) -> Value:
            return self._sum(summand, limits[:-1], {**scope, index: point})

        count = None if upper is None else (upper - lower + 1).integer
        is_short = count is not None and 0 <= count <= LONGEST_TABLE
        for name in dict.fromkeys(c.point for c in sorted(summand.atoms(Coordinate), key=str) if c.index == index):
            sample = scope.get(name) if name in scope or is_short else self._free_sample(name, scope)
            if isinstance(sample, Sample) and (lower, upper) == (self.one, sample.size):
                return sample.total(lambda point, name=name: term(Draw(name, point)))
        if is_short:
            return self.add(term(lower + k) for k in range(count or 0))
        if upper is not None:
            if not is_plainly_whole(upper - lower):
                raise NoClosedForm
            self.assume(upper - lower, NONNEGATIVE)
        return over_range(self, lower, upper, term, integers=True)

    def _free_sample(self, name: Any, scope: Scope) -> Sample | None:
        space = space_of(name)
        if not name.is_Symbol or not isinstance(space, SampleSpace):
            return None
        return Sample(self, self.real(space.size, scope), {}, lambda g: over_range(self, None, None, g), name)
