"""Integrals against the measures of the language."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache
from typing import Any, TypeVar

from sympy import Basic, Dummy, Tuple, sqrt

from symgibbs.errors import Undefined
from symgibbs.language import laws
from symgibbs.language.binding import Over
from symgibbs.language.concrete import Channel, Finite
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.gibbs import Gibbs, LogPartition
from symgibbs.language.measures import IID, Dirac, Joint, KernelAt, Mixture, Posterior, WithDensity
from symgibbs.language.references import Counting, Indices, Lebesgue
from symgibbs.language.spaces import REALS, Coordinate
from symgibbs.language.terms import MeasureSum, Scaled
from symgibbs.numerics.closed_forms.algebra import NoClosedForm, Ratio
from symgibbs.numerics.closed_forms.cases import Otherwise, finite
from symgibbs.numerics.closed_forms.formulas import Reader, Scope
from symgibbs.numerics.closed_forms.functions import Value
from symgibbs.numerics.closed_forms.integrals import Integrand, deeper, over_range
from symgibbs.numerics.closed_forms.samples import DRAW, Reveal, Sample
from symgibbs.numerics.closed_forms.signs import NONNEGATIVE, POSITIVE, ZERO

LONGEST_TUPLE = 3
"""A sample up to this size is integrated one coordinate after another."""
LONGEST_TABLE = 2000
SHORT_BINOMIAL = 20

Result = TypeVar("Result")
_COUNT = Dummy("count")
_SUM_OF_DRAWS: dict[type, Callable[..., laws.NamedLaw]] = {
    laws.Normal: lambda mean, std: laws.Normal(_COUNT * mean, sqrt(_COUNT) * std),
    laws.Exponential: lambda rate: laws.Gamma(_COUNT, 1 / rate),
    laws.Gamma: lambda shape, scale: laws.Gamma(_COUNT * shape, scale),
    laws.Poisson: lambda rate: laws.Poisson(_COUNT * rate),
    laws.Bernoulli: lambda p: laws.Binomial(_COUNT, p),
    laws.Binomial: lambda n, p: laws.Binomial(_COUNT * n, p),
}


@cache
def generic(family: Any) -> laws.NamedLaw:
    """The family with placeholders for parameters. Reading its definition is faster than building a new one."""
    return family(*map(Dummy, family.parameters))


class Integrator(Reader):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._remembered: dict[Hashable, Any] = {}

    def remember(self, node: Any, scope: Scope, key: Hashable, compute: Callable[[], Result]) -> Result:
        key = (node, key, frozenset((symbol, scope[symbol]) for symbol in node.free if symbol in scope))
        if key not in self._remembered:
            self._remembered[key] = compute()
        return self._remembered[key]

    def bind(self, scope: Scope, variable: Basic, point: Any) -> Scope:
        if not isinstance(variable, Tuple):
            return {**scope, variable: point}
        for index, part in enumerate(variable, 1):
            scope = self.bind(scope, part, self.coordinate(point, self.number(index)))
        return scope

    def coordinate(self, point: Any, index: Ratio) -> Any:
        if isinstance(point, Sample):
            return point.coordinate(index)
        if isinstance(point, tuple):
            for position, part in enumerate(point, 1):
                if self.is_equal(index, self.number(position)):
                    return part
            raise Undefined
        if point.as_atom is None or point.variables or index.variables:
            raise NoClosedForm
        return self.symbol(Coordinate(self.expression(point), self.expression(index)))

    def meet_requirements(self, node: Any, scope: Scope) -> None:
        if not all(self.is_true(condition, scope, Otherwise.INADMISSIBLE) for condition in node.requirements):
            raise Undefined

    def primitive(self, measure: Any, scope: Scope) -> tuple[Any, Scope]:
        """The measure with its outermost definitions unfolded."""
        return self.remember(measure, scope, "primitive", lambda: self._unfolded(measure, scope))

    def _unfolded(self, measure: Any, scope: Scope) -> tuple[Any, Scope]:
        if isinstance(measure, KernelAt) and isinstance(measure.kernel, Channel):
            point = self.point(measure.point, scope)
            for source, row in measure.kernel.rows.items():
                if self.is_equal(point, self.point(source, scope)):
                    return self.primitive(row, scope)
            raise Undefined
        if not isinstance(measure, DerivedMeasure):
            return measure, scope
        if _has_generic_definition(measure):
            parameters = [self.real(parameter, scope) for parameter in measure.args]
            measure = generic(measure.func)
            scope = dict(zip(measure.args, parameters, strict=True))
        self.meet_requirements(measure, scope)
        if isinstance(measure, Gibbs):
            h, over, lam = measure.args
            if isinstance(self.value(LogPartition(h, over, -lam), scope), float):
                raise Undefined
        return self.primitive(measure.definition, scope)

    def table(self, measure: Finite, scope: Scope) -> list[tuple[Any, Ratio]]:
        def read() -> Iterator[tuple[Any, Ratio]]:
            if len(measure.args[0]) > LONGEST_TABLE:
                raise NoClosedForm
            for point, mass in measure.masses.items():
                yield self.point(point, scope), self.weight(mass, scope)

        return self.remember(measure, scope, "table", lambda: list(read()))

    def weight(self, node: Basic, scope: Scope) -> Ratio:
        weight = self.normal(self.real(node, scope))
        self.require(weight, NONNEGATIVE)
        return weight

    def ends(self, measure: Lebesgue | Counting | Indices, scope: Scope) -> tuple[Ratio | None, Ratio | None]:
        if isinstance(measure, Indices):
            return self.one, self.real(measure.size, scope)
        if isinstance(measure, Counting):
            if measure.space != REALS:
                raise NoClosedForm
            return self.zero, None
        lower, upper = (None if end.is_infinite else self.real(end, scope) for end in measure.args)
        if lower is not None and upper is not None:
            self.require(upper - lower, POSITIVE)
        return lower, upper

    def weighted(self, weight: Value, compute: Callable[[], Value]) -> Value:
        """Where the weight is zero, it does not matter that the rest is undefined."""
        if isinstance(weight, Ratio) and (not weight or (weight.rational is None and self.signs(weight) == ZERO)):
            return self.zero
        try:
            return self.multiply(weight, compute())
        except Undefined:
            if self.holds(finite(weight), ZERO):
                return self.zero
            raise

    def over(self, binder: Over, scope: Scope, f: Callable[[Any, Scope], Value]) -> Value:
        """The integral of a function of the point and of the scope in which the binder's variable is that point."""
        return self.integrate(binder.measure, scope, lambda point: f(point, self.bind(scope, binder.variable, point)))

    def integrate(self, measure: Any, scope: Scope, f: Integrand) -> Value:
        measure, scope = self.primitive(measure, scope)
        match measure:
            case Lebesgue() | Counting() | Indices():
                return over_range(self, *self.ends(measure, scope), f, integers=not isinstance(measure, Lebesgue))
            case WithDensity():
                return self.over(
                    measure.over, scope, lambda y, at: self.weighted(self.weight(measure.density, at), lambda: f(y))
                )
            case Finite():
                return self.add(self.weighted(mass, lambda y=y: f(y)) for y, mass in self.table(measure, scope))  # type: ignore[misc]
            case Dirac():
                return f(self.point(measure.point, scope))
            case Scaled():
                return self.weighted(
                    self.weight(measure.weight, scope), lambda: self.integrate(measure.measure, scope, f)
                )
            case MeasureSum():
                return self.add(self.integrate(part, scope, f) for part in measure.args)
            case Mixture():
                return self.over(measure.over, scope, lambda x, at: self.integrate(measure.kernel, at, f))
            case Joint():
                return self.over(
                    measure.over, scope, lambda x, at: self.integrate(measure.kernel, at, lambda y: f((x, y)))
                )
            case Posterior():
                update = self.update(measure, scope)
                return self.over(measure.over, scope, lambda x, at: self.weighted(update(at), lambda: f(x)))
            case IID():
                size = self.real(measure.size, scope)
                if size.integer is not None and size.integer <= LONGEST_TUPLE:
                    return self._over_tuples(measure.measure, scope, size.integer, f)
                return self._over_samples(measure.measure, scope, size, {}, f)
        raise NoClosedForm

    def update(self, posterior: Posterior, scope: Scope) -> Callable[[Scope], Value]:
        raise NotImplementedError

    def _over_tuples(self, law: Any, scope: Scope, size: int, f: Integrand) -> Value:
        if not size:
            return f(())
        return self.integrate(law, scope, lambda y: self._over_tuples(law, scope, size - 1, lambda rest: f((y, *rest))))

    def _over_samples(self, law: Any, scope: Scope, size: Ratio, known: dict[Ratio, Any], f: Integrand) -> Value:
        with deeper(self):
            sample = Sample(self, size, known, lambda g: self.integrate(law, scope, g))
            try:
                return self._mean_of_totals(law, scope, sample, f(sample))
            except Reveal as reveal:
                if reveal.sample is not sample:
                    raise
                index = reveal.index
        self.require(index - 1, NONNEGATIVE)
        self.require(size - index, NONNEGATIVE)
        return self.integrate(law, scope, lambda y: self._over_samples(law, scope, size, {**known, index: y}, f))

    def _mean_of_totals(self, law: Any, scope: Scope, sample: Sample, integrand: Value) -> Value:
        if isinstance(integrand, float):
            self.assume(finite(self.integrate(law, scope, lambda _: self.one)), POSITIVE)
            return integrand
        if not sample.unknown or not integrand:
            return integrand
        mean = sample.mean(integrand, lambda g: self.integrate(law, scope, g))
        if mean is not None:
            return mean
        plain = sample.totals.get(DRAW)
        if type(law) not in _SUM_OF_DRAWS or any(
            t is not plain and t in integrand.variables for t in sample.totals.values()
        ):
            raise NoClosedForm
        at = lambda total: self.substitute(integrand, {plain: total})  # type: ignore[dict-item]  # noqa: E731
        if not self.holds(sample.unknown, POSITIVE):
            return at(self.zero)
        return self.integrate(_SUM_OF_DRAWS[type(law)](*law.args), {**scope, _COUNT: sample.unknown}, at)


def _has_generic_definition(measure: DerivedMeasure) -> bool:
    if isinstance(measure, laws.Binomial):
        return not (measure.args[0].is_Number and measure.args[0] <= SHORT_BINOMIAL)
    return type(measure).__module__ == laws.__name__ and not isinstance(measure, laws.Law)
