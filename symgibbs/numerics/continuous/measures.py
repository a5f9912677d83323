"""Integrals against measures, and their densities, as formulas.

A density is taken coordinate by coordinate: against Lebesgue measure where the coordinate is *diffuse*, and against
counting measure where it is not. So a measure may have both atoms and a continuous part.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import product as combinations
from typing import Any

from flint import arb, fmpq
from sympy import Basic, Dummy

from symgibbs.errors import Divergent, InvalidInput, Undefined
from symgibbs.language.binding import leaves
from symgibbs.language.concrete import Channel, Finite
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.generators import FGibbs
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import IID, Dirac, Joint, KernelAt, Mixture, Posterior, WithDensity
from symgibbs.language.references import Counting, Indices, Lebesgue
from symgibbs.language.terms import MeasureSum, Quantity, Scaled
from symgibbs.numerics.arithmetic import Unspecified, Unsupported
from symgibbs.numerics.continuous.calculus import substitute
from symgibbs.numerics.continuous.exact import Spike
from symgibbs.numerics.continuous.formulas import (
    INFINITY,
    ONE,
    POSITIVE,
    ZERO,
    Formula,
    Variable,
    cases,
    failure,
    if_zero,
    is_almost_never_zero,
    number,
    product,
    total,
)
from symgibbs.numerics.continuous.functions import as_number, provided_finite
from symgibbs.numerics.continuous.points import (
    Bindings,
    Function,
    bind,
    by_cases,
    diffuseness,
    integrality,
    matches,
    point_mass,
    shaped,
    variables,
)
lazy from symgibbs.numerics.continuous.reader import Reader

type Bound = tuple[Any, Bindings]
"""A measure, with the points that its symbols stand for."""
_DIVERGENT = Divergent("a partition function is infinite, so the measure that it normalises does not exist")
_TRIAL_STEPS = [fmpq(3, 2) ** k for k in (-12, -6, -3, -2, -1, 0, 1, 2, 3, 4, 6, 12)]


def weigh(weight: Formula, value: Callable[[], Formula]) -> Formula:
    """weight·value, which is 0 where the weight is, even if the value is undefined there."""
    return if_zero(weight, ZERO, weight * value()) if weight.terms else ZERO


@cache
def _family(law: Any) -> NamedLaw:
    """The law with symbols for parameters: sympy is slow to build a density for each new set of them."""
    return law(*map(Dummy, law.parameters))


class Measures:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._outermost: dict[Any, Variable] = {}
        self.open_variables = 0

    def _unfolded(self, measure: Any, bindings: Bindings, go: Callable[[Any, Bindings], Formula]) -> Formula:
        """Apply `go` to the simpler measures of which this one is a weighted sum."""
        if isinstance(measure, NamedLaw) and measure.has_full_support:
            family = _family(measure.func)
            values = dict(zip(family.args, (self.reader.number(a, bindings) for a in measure.args), strict=True))
            return self.reader.provided(family, values, lambda: go(family.definition, values))
        if isinstance(measure, DerivedMeasure):
            return self.reader.provided(measure, bindings, lambda: go(measure.definition, bindings))
        if isinstance(measure, FGibbs):
            return go(measure.with_density, bindings)
        if isinstance(measure, MeasureSum):
            return total(go(part, bindings) for part in measure.args)
        if isinstance(measure, Scaled):
            return weigh(self._mass(measure.weight, bindings), lambda: go(measure.measure, bindings))
        if isinstance(measure, KernelAt) and isinstance(measure.kernel, Channel):
            point, value = (
                self.reader.point(measure.point, bindings),
                failure(InvalidInput(f"{measure} has no such row")),
            )
            for key, row in measure.kernel.rows.items():
                match = matches(point, self.reader.point(key, bindings))
                value = if_zero(match, value, go(row, bindings)) if match.terms else value
            return value
        if isinstance(measure, Indices):
            return go(Finite(dict.fromkeys(range(1, self._size(measure, bindings) + 1), 1)), bindings)
        raise InvalidInput(f"{measure} has no value; give it one in the instance, such as Normal(0, 1)")

    def _size(self, measure: Any, bindings: Bindings) -> int:
        return int(as_number(self.reader.number(measure.size, bindings)))

    def _mass(self, weight: Basic, bindings: Bindings) -> Formula:
        value = self.reader.number(weight, bindings)
        return (
            value if value.positivity else cases(-value, failure(InvalidInput(f"the mass {weight} is negative")), value)
        )

    def _weight(self, measure: WithDensity, bindings: Bindings, point: Any) -> Formula:
        return self.reader.remembered(measure, bindings, lambda: self._read_weight(measure, bindings, point), point)

    def _read_weight(self, measure: WithDensity, bindings: Bindings, point: Any) -> Formula:
        inner = bind(bindings, measure.over.variable, point)
        constants = _constants_in(measure.density, measure.over.variable)
        guards = product(provided_finite(self.reader.number(node, bindings), _DIVERGENT) for node in constants)
        weight = guards if guards.is_special else guards * self.reader.number(measure.density, inner)
        if not weight.positivity and not weight.is_sampled:
            self.reader.remembered(measure, bindings, lambda: self._refuse_negative(measure, bindings), "sign")
        return failure(_negative(measure)) if not weight.free and (-weight).positivity == POSITIVE else weight

    def _refuse_negative(self, measure: WithDensity, bindings: Bindings) -> None:
        """Try the density at a few points. To prove it non-negative would cost as much as the integral."""
        variable, reference = measure.over
        if variables(measure, bindings) or not isinstance(reference, Lebesgue):
            return
        t, (a, b) = Variable(), (self.reader.number(end, bindings) for end in reference.args)
        density = self.reader.number(measure.density, {**bindings, variable: t.formula})
        for step in map(number, _TRIAL_STEPS):
            inside = [a + (b - a) * step / (ONE + step)] if not (a.is_special or b.is_special) else []
            for point in inside or [b - step] * (not b.is_special) + [a + step] * (not a.is_special) or [step, -step]:
                if not (value := substitute(density, t, point)).is_special and value.value() < 0:
                    raise _negative(measure)

    def over_interval(self, lower: Formula, upper: Formula, f: Function) -> Formula:
        """Outermost integrals over one interval share their variable, and so the densities that they read."""
        x = Variable(is_diffuse=True, bounds=(_outwards(lower, arb.lower), _outwards(upper, arb.upper)))
        if not self.open_variables:
            x = self._outermost.setdefault((lower, upper), x)
        with self._inside():
            return self.reader.integral(f(x.formula), x, lower, upper)

    @contextmanager
    def _inside(self) -> Iterator[None]:
        self.open_variables += 1
        try:
            yield
        finally:
            self.open_variables -= 1

    def integral(self, measure: Any, bindings: Bindings, f: Function) -> Formula:
        read = self.reader.point
        if isinstance(measure, Lebesgue):
            lower, upper = read(measure.lower, bindings), read(measure.upper, bindings)
            empty = failure(InvalidInput(f"{measure} is on an empty interval"))
            return cases(upper - lower, self.over_interval(lower, upper, f), empty)
        if isinstance(measure, Counting):
            k = Variable(is_integer=True, bounds=(fmpq(0), None))
            with self._inside():
                return self.reader.integral(f(k.formula), k, ZERO, INFINITY)
        if isinstance(measure, Dirac):
            return by_cases(read(measure.point, bindings), f)
        if isinstance(measure, Finite):
            return total(
                weigh(self._mass(mass, bindings), lambda point=point: f(read(point, bindings)))  # type: ignore[misc]
                for point, mass in measure.masses.items()
            )
        if isinstance(measure, WithDensity):
            return self.integral(
                measure.over.measure, bindings, lambda y: weigh(self._weight(measure, bindings, y), lambda: f(y))
            )
        if isinstance(measure, MeasureSum) and (interval := _common_interval(measure)) is not None:
            return self.integral(interval, {}, lambda y: weigh(self.density(measure, bindings, y, True), lambda: f(y)))
        if isinstance(measure, Mixture | Joint):
            variable, law = measure.over

            def given(x: Any) -> Formula:
                inner = f if isinstance(measure, Mixture) else lambda y: f((x, y))
                return self.integral(measure.kernel, bind(bindings, variable, x), inner)

            return self.integral(law, bindings, given)
        if isinstance(measure, Posterior):
            return self.integral(
                measure.over.measure, bindings, lambda x: weigh(self._likelihood(measure, bindings, x), lambda: f(x))
            )
        if isinstance(measure, IID):
            size = self._size(measure, bindings)

            def draw(sample: tuple[Any, ...]) -> Formula:
                more = len(sample) < size
                return self.integral(measure.measure, bindings, lambda z: draw((*sample, z))) if more else f(sample)

            return draw(())
        return self._unfolded(measure, bindings, lambda part, inner: self.integral(part, inner, f))

    def _likelihood(self, posterior: Posterior, bindings: Bindings, x: Any) -> Formula:
        y, inner = self.reader.point(posterior.point, bindings), bind(bindings, posterior.over.variable, x)
        used = variables(posterior.evidence, bindings)
        value = self._ratio((posterior.kernel, inner), (posterior.evidence, bindings), y, used)
        singular = self._singular_mass((posterior.kernel, inner), (posterior.evidence, bindings))
        return value * if_zero(singular, ONE, failure(Unsupported("a posterior needs a kernel that has a density")))

    def density(self, measure: Any, bindings: Bindings, point: Any, diffuse: Any) -> Formula:
        def find() -> Formula:
            with self._inside():
                return self._density(measure, bindings, point, diffuse, Spike(Variable().rank))

        return self.reader.remembered(measure, bindings, find, point, diffuse)

    def _density(self, measure: Any, bindings: Bindings, point: Any, diffuse: Any, spike: Spike) -> Formula:
        def of(part: Any, inner: Bindings = bindings, at: Any = point, kinds: Any = diffuse) -> Formula:
            return self._density(part, inner, at, kinds, spike)

        if isinstance(measure, Lebesgue):
            lower, upper = (self.reader.number(end, bindings) for end in measure.args)
            return cases(lower - point, ZERO, cases(point - upper, ZERO, ONE)) if diffuse else ZERO
        if isinstance(measure, Counting):
            return ZERO if diffuse else cases(-point, ZERO, integrality(point))
        if isinstance(measure, Dirac):
            return by_cases(
                self.reader.point(measure.point, bindings), lambda at: point_mass(at, point, diffuse, spike)
            )
        if isinstance(measure, Finite):
            return self.integral(measure, bindings, lambda at: point_mass(at, point, diffuse, spike))
        if isinstance(measure, WithDensity):
            return weigh(of(measure.over.measure), lambda: self._weight(measure, bindings, point))
        if isinstance(measure, Posterior):
            return weigh(of(measure.over.measure), lambda: self._likelihood(measure, bindings, point))
        if isinstance(measure, Mixture):
            variable, law = measure.over
            return self.integral(law, bindings, lambda x: of(measure.kernel, bind(bindings, variable, x)))
        if isinstance(measure, Joint):
            inner = bind(bindings, measure.over.variable, point[0])
            first = of(measure.over.measure, bindings, point[0], diffuse[0])
            return weigh(first, lambda: of(measure.kernel, inner, point[1], diffuse[1]))
        if isinstance(measure, IID):
            return product(of(measure.measure, bindings, *pair) for pair in zip(point, diffuse, strict=True))
        return self._unfolded(measure, bindings, of)

    def ratio(self, measure: Any, reference: Any, bindings: Bindings, point: Any) -> Formula:
        """dP/dQ at the point."""
        used = variables(measure, bindings) | variables(reference, bindings)
        absent = failure(Undefined("a derivative dP/dQ does not exist, since P << Q fails"))
        exists = if_zero(self.singular_mass(measure, reference, bindings), ONE, absent)
        return exists * self._ratio((measure, bindings), (reference, bindings), point, used)

    def _ratio(self, measure: Bound, reference: Bound, point: Any, used: frozenset[Variable]) -> Formula:
        """Where a coordinate is not diffuse: the ratio of the atoms if Q has one there, else of the densities."""
        options = [(True,) if is_diffuse else (False, True) for is_diffuse in diffuseness(point, used)]
        found = []
        for kinds in combinations(*options):
            diffuse = shaped(iter(kinds), point)
            if (below := self.density(*reference, point, diffuse)).terms:
                found.append((below, self.density(*measure, point, diffuse)))
                if is_almost_never_zero(below):
                    break
        value = failure(Unspecified("a derivative or a posterior is read outside the support of its reference measure"))
        for below, above in reversed(found):
            if below is INFINITY or above is INFINITY:
                return failure(Undefined("a measure has an infinite density, so it is not σ-finite"))
            value = if_zero(below, value, above / below)
        return value

    def singular_mass(self, measure: Any, reference: Any, bindings: Bindings) -> Formula:
        """The mass that P puts where Q has no density. It is 0 exactly when P ≪ Q."""

        def find() -> Formula:
            return self._singular_mass((measure, bindings), (reference, bindings))

        return self.reader.remembered(measure << reference, bindings, find)

    def _singular_mass(self, measure: Bound, reference: Bound) -> Formula:
        used = variables(*measure) | variables(*reference)

        def is_outside(point: Any) -> Formula:
            diffuse = shaped(iter(diffuseness(point, used)), point)
            return if_zero(self.density(*reference, point, diffuse), ONE, ZERO)

        return self.integral(*measure, is_outside)


def _outwards(end: Formula, rounded: Callable[[arb], arb]) -> fmpq | None:
    return end.rational if end.rational is not None or end.is_special or end.free else rounded(end.value()).fmpq()


def _common_interval(measure: Any) -> Lebesgue | None:
    """The interval on which each part of a sum of named laws has its density, if they share one."""
    if isinstance(measure, MeasureSum):
        intervals = set(map(_common_interval, measure.args))
        return intervals.pop() if len(intervals) == 1 else None
    if isinstance(measure, Scaled):
        return _common_interval(measure.measure)
    if not isinstance(measure, NamedLaw) or not measure.has_full_support:
        return None
    reference = _family(measure.func).definition.over.measure
    return reference if isinstance(reference, Lebesgue) and not reference.free else None


def _constants_in(density: Basic, variable: Basic) -> Iterator[Quantity]:
    """The normalising constants of a density."""
    if isinstance(density, Quantity):
        if density.free.isdisjoint(leaves(variable)):
            yield density
    elif density.is_Add or density.is_Mul or density.is_Pow or (density.is_Function and not density.is_Piecewise):
        for part in density.args:
            yield from _constants_in(part, variable)


def _negative(measure: WithDensity) -> InvalidInput:
    return InvalidInput(f"the density {measure.density} takes negative values; a density must be 0 or more")
