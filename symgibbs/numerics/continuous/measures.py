"""Integrals against measures, and their densities, as formulas.

A density is taken coordinate by coordinate: against Lebesgue measure where the coordinate is *diffuse*, and against
counting measure where it is not. So a measure may have both atoms and a continuous part.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import product as combinations
from typing import TYPE_CHECKING, Any

from flint import fmpq
from sympy import Basic, Dummy, Tuple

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
from symgibbs.numerics.continuous.calculus import SWITCHES, choose, inner_atoms, substitute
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
from symgibbs.numerics.continuous.functions import is_whole, provided_finite

if TYPE_CHECKING:
    from symgibbs.numerics.continuous.reader import Bindings, Reader

Function = Callable[[Any], Formula]
_DIVERGENT = Divergent("a partition function is infinite, so the measure that it normalises does not exist")
_TRIAL_STEPS = [fmpq(3, 2) ** k for k in (-12, -6, -3, -2, -1, 0, 1, 2, 3, 4, 6, 12)]


def flat(point: Any) -> list[Any]:
    return [leaf for part in point for leaf in flat(part)] if isinstance(point, tuple) else [point]


def _shaped(values: Iterator[Any], like: Any) -> Any:
    return tuple(_shaped(values, part) for part in like) if isinstance(like, tuple) else next(values)


def bind(bindings: "Bindings", variable: Basic, point: Any) -> "Bindings":
    if not isinstance(variable, Tuple):
        return {**bindings, variable: point}
    if not isinstance(point, tuple) or len(point) != len(variable):
        raise InvalidInput(f"the variable {variable} does not fit the points of its measure")
    for part, coordinate in zip(variable, point, strict=True):
        bindings = bind(bindings, part, coordinate)
    return bindings


def weigh(weight: Formula, value: Callable[[], Formula]) -> Formula:
    """weight·value, which is 0 where the weight is, even if the value is undefined there."""
    return if_zero(weight, ZERO, weight * value()) if weight.terms else ZERO


@cache
def _family(law: type[NamedLaw]) -> NamedLaw:
    """The law with symbols for parameters: sympy is slow to build a density for each new set of them."""
    return law(*map(Dummy, law.parameters))


class Measures:
    def __init__(self, reader: "Reader") -> None:
        self.reader = reader
        self._outermost: dict[Any, Variable] = {}
        self.open_variables = 0

    def _unfolded(self, measure: Any, bindings: "Bindings", go: Callable[[Any, "Bindings"], Formula]) -> Formula:
        """Apply `go` to the simpler measures of which this one is a weighted sum."""
        if isinstance(measure, NamedLaw) and measure.has_full_support:
            family = _family(type(measure))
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
                match = _matches(point, self.reader.point(key, bindings))
                value = if_zero(match, value, go(row, bindings)) if match.terms else value
            return value
        if isinstance(measure, Indices):
            return go(Finite(dict.fromkeys(range(1, self._size(measure, bindings) + 1), 1)), bindings)
        raise InvalidInput(f"{measure} has no value; give it one in the instance, such as Normal(0, 1)")

    def _size(self, measure: Any, bindings: "Bindings") -> int:
        return int(self.reader.number(measure.size, bindings).rational)

    def _mass(self, weight: Basic, bindings: "Bindings") -> Formula:
        value = self.reader.number(weight, bindings)
        return (
            value if value.positivity else cases(-value, failure(InvalidInput(f"the mass {weight} is negative")), value)
        )

    def _weight(self, measure: WithDensity, bindings: "Bindings", point: Any) -> Formula:
        return self.reader.remembered(measure, bindings, lambda: self._read_weight(measure, bindings, point), point)

    def _read_weight(self, measure: WithDensity, bindings: "Bindings", point: Any) -> Formula:
        inner = bind(bindings, measure.over.variable, point)
        constants = _constants_in(measure.density, measure.over.variable)
        guards = product(provided_finite(self.reader.number(node, bindings), _DIVERGENT) for node in constants)
        weight = guards if guards.is_special else guards * self.reader.number(measure.density, inner)
        if not weight.positivity and not weight.is_sampled:
            self.reader.remembered(measure, bindings, lambda: self._refuse_negative(measure, bindings), "sign")
        return failure(_negative(measure)) if not weight.free and (-weight).positivity == POSITIVE else weight

    def _refuse_negative(self, measure: WithDensity, bindings: "Bindings") -> None:
        """Try the density at a few points. To prove it non-negative would cost as much as the integral."""
        variable, reference = measure.over
        if _variables(measure, bindings) or not isinstance(reference, Lebesgue):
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
        x = Variable(is_diffuse=True, bounds=(lower.rational, upper.rational))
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

    def integral(self, measure: Any, bindings: "Bindings", f: Function) -> Formula:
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
            return _by_cases(read(measure.point, bindings), f)
        if isinstance(measure, Finite):
            return total(
                weigh(self._mass(mass, bindings), lambda point=point: f(read(point, bindings)))  # type: ignore[misc]
                for point, mass in measure.masses.items()
            )
        if isinstance(measure, WithDensity):
            return self.integral(
                measure.over.measure, bindings, lambda y: weigh(self._weight(measure, bindings, y), lambda: f(y))
            )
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

    def _likelihood(self, posterior: Posterior, bindings: "Bindings", x: Any) -> Formula:
        y, inner = self.reader.point(posterior.point, bindings), bind(bindings, posterior.over.variable, x)
        used = _variables(posterior.evidence, bindings)
        value = self._ratio((posterior.kernel, inner), (posterior.evidence, bindings), y, used)
        singular = self._singular_mass((posterior.kernel, inner), (posterior.evidence, bindings))
        return value * if_zero(singular, ONE, failure(Unsupported("a posterior needs a kernel that has a density")))

    def density(self, measure: Any, bindings: "Bindings", point: Any, diffuse: Any) -> Formula:
        def find() -> Formula:
            with self._inside():
                return self._density(measure, bindings, point, diffuse, Spike(Variable().rank))

        return self.reader.remembered(measure, bindings, find, point, diffuse)

    def _density(self, measure: Any, bindings: "Bindings", point: Any, diffuse: Any, spike: Spike) -> Formula:
        def of(part: Any, inner: "Bindings" = bindings, at: Any = point, kinds: Any = diffuse) -> Formula:
            return self._density(part, inner, at, kinds, spike)

        if isinstance(measure, Lebesgue):
            lower, upper = (self.reader.number(end, bindings) for end in measure.args)
            return cases(lower - point, ZERO, cases(point - upper, ZERO, ONE)) if diffuse else ZERO
        if isinstance(measure, Counting):
            return ZERO if diffuse else cases(-point, ZERO, _integrality(point))
        if isinstance(measure, Dirac):
            return _by_cases(
                self.reader.point(measure.point, bindings), lambda at: _point_mass(at, point, diffuse, spike)
            )
        if isinstance(measure, Finite):
            return self.integral(measure, bindings, lambda at: _point_mass(at, point, diffuse, spike))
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

    def ratio(self, measure: Any, reference: Any, bindings: "Bindings", point: Any) -> Formula:
        """dP/dQ at the point."""
        used = _variables(measure, bindings) | _variables(reference, bindings)
        absent = failure(Undefined("a derivative dP/dQ does not exist, since P << Q fails"))
        exists = if_zero(self.singular_mass(measure, reference, bindings), ONE, absent)
        return exists * self._ratio((measure, bindings), (reference, bindings), point, used)

    def _ratio(self, measure: Any, reference: Any, point: Any, used: frozenset[Variable]) -> Formula:
        """At a coordinate that is not diffuse, the ratio of the atoms if the reference has one, else of the densities."""
        options = [(True,) if is_diffuse else (False, True) for is_diffuse in _diffuseness(point, used)]
        found = []
        for kinds in combinations(*options):
            diffuse = _shaped(iter(kinds), point)
            if (below := self.density(*reference, point, diffuse)).terms:
                found.append((below, self.density(*measure, point, diffuse)))
                if is_almost_never_zero(below):
                    break
        value = failure(Unspecified("a derivative or a posterior is read outside the support of its reference measure"))
        for below, above in reversed(found):
            value = if_zero(below, value, above / below)
        return value

    def singular_mass(self, measure: Any, reference: Any, bindings: "Bindings") -> Formula:
        """The mass that P puts where Q has no density. It is 0 exactly when P ≪ Q."""

        def find() -> Formula:
            return self._singular_mass((measure, bindings), (reference, bindings))

        return self.reader.remembered(measure << reference, bindings, find)

    def _singular_mass(self, measure: Any, reference: Any) -> Formula:
        used = _variables(*measure) | _variables(*reference)

        def is_outside(point: Any) -> Formula:
            diffuse = _shaped(iter(_diffuseness(point, used)), point)
            return if_zero(self.density(*reference, point, diffuse), ONE, ZERO)

        return self.integral(*measure, is_outside)


def _variables(measure: Any, bindings: "Bindings") -> frozenset[Variable]:
    points = (bindings[symbol] for symbol in measure.free if symbol in bindings)
    return frozenset().union(*(coordinate.free for point in points for coordinate in flat(point)))


def _diffuseness(point: Any, used: frozenset[Variable]) -> list[bool]:
    """Which coordinates are diffuse, given the variables in `used` and the earlier coordinates."""
    available: set[Variable] = set()
    kinds: list[bool] = []
    for coordinate in flat(point):
        own = {variable for variable in coordinate.free - used if variable.is_diffuse}
        available |= own
        kinds.append(bool(own) and len(available) > sum(kinds))
    return kinds


def _by_cases(point: Any, f: Function) -> Formula:
    """f(point), one case of the point at a time: max(x, 0) is diffuse in one of them and an atom in the other."""
    for coordinate in flat(point):
        for x in () if coordinate.is_settled else coordinate.free:
            for switch in (a for a in inner_atoms(coordinate, x) if a.kind in SWITCHES and a.free <= coordinate.free):
                branches = ([choose(c, x, switch, first) for c in flat(point)] for first in (True, False))
                if x in switch.args[0].free:
                    return switch.build(switch.args[0], *(_by_cases(_shaped(iter(b), point), f) for b in branches))
    return f(point)


def _matches(point: Any, other: Any) -> Formula:
    return product(if_zero(a - b, ONE, ZERO) for a, b in zip(flat(point), flat(other), strict=True))


def _point_mass(at: Any, point: Any, diffuse: Any, spike: Spike) -> Formula:
    coordinates = zip(flat(at), flat(point), flat(diffuse), strict=True)
    return product(spike(a - b) if is_diffuse else _matches(a, b) for a, b, is_diffuse in coordinates)


def _integrality(point: Formula) -> Formula:
    if is_whole(point):
        return ONE
    if not point.free and (point.rational is not None or not point.value().contains_integer()):
        return ZERO
    if is_almost_never_zero(point) and any(variable.is_diffuse for variable in point.free):
        return ZERO
    raise Unsupported("cannot tell whether a point of a counting measure is an integer")


def _constants_in(density: Basic, variable: Basic) -> Iterator[Quantity]:
    """The normalising constants of a density."""
    if isinstance(density, Quantity):
        if density.free.isdisjoint(leaves(variable)):
            yield density
    elif density.is_Add or density.is_Mul or density.is_Pow or density.is_Function and not density.is_Piecewise:
        for part in density.args:
            yield from _constants_in(part, variable)


def _negative(measure: WithDensity) -> InvalidInput:
    return InvalidInput(f"the density {measure.density} takes negative values; a density must be 0 or more")
