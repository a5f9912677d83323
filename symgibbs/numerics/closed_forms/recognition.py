"""A measure as a table of masses or as a named law: guessed from its mean and variance, then checked by its density."""

from collections.abc import Callable
from typing import Any

from sympy import Dummy, sqrt

from symgibbs.errors import Undefined
from symgibbs.language import laws
from symgibbs.language.concrete import Finite
from symgibbs.language.spaces import SampleSpace
from symgibbs.language.terms import MeasureExpr
from symgibbs.numerics.closed_forms import tidy
from symgibbs.numerics.closed_forms.algebra import NoClosedForm, Ratio, variables_in
from symgibbs.numerics.closed_forms.cases import Split, finite
from symgibbs.numerics.closed_forms.densities import ATOMIC, DIFFUSE, kinds
from symgibbs.numerics.closed_forms.functions import Value
from symgibbs.numerics.closed_forms.measures import generic
from symgibbs.numerics.closed_forms.quantities import Evaluator
from symgibbs.numerics.closed_forms.signs import POSITIVE

m, v = Dummy("mean"), Dummy("variance")
_BY_MOMENTS = {
    DIFFUSE: [
        (laws.Normal, m, sqrt(v)),
        (laws.Exponential, 1 / m),
        (laws.Gamma, m**2 / v, v / m),
        (laws.Beta, m * (m * (1 - m) / v - 1), (1 - m) * (m * (1 - m) / v - 1)),
        (laws.Laplace, m, sqrt(v / 2)),
        (laws.Uniform, m - sqrt(3 * v), m + sqrt(3 * v)),
    ],
    ATOMIC: [
        (laws.Bernoulli, m),
        (laws.Poisson, m),
        (laws.Geometric, 1 / m),
        (laws.Binomial, m**2 / (m - v), 1 - v / m),
    ],
}


def recognise(case: Evaluator, measure: MeasureExpr) -> MeasureExpr:
    if not (measure.space.factors or isinstance(measure.space, SampleSpace)) and measure.has(laws.NamedLaw):
        attempts: list[Callable[..., MeasureExpr | None]] = [_named, _table]
    else:
        attempts = [_table, _named]
    for attempt in attempts:
        if (found := attempt(case, measure)) is not None:
            return found
    raise NoClosedForm


def _table(case: Evaluator, measure: MeasureExpr) -> Finite | None:
    """Each point gets a marker, whose coefficient in the integral is its mass."""
    markers: dict[Any, Any] = {}
    spread = False

    def mark(point: Any) -> Value:
        nonlocal spread
        spread |= bool(variables_in(point))
        if point not in markers and not spread:
            markers[point] = case.atom(Dummy(), lower=case.zero, is_open=True)
        return case.zero if spread else markers[point].ratio

    total = case.integrate(measure, {}, mark)
    if spread or not markers:
        return None
    masses = {key.index(1): mass for key, mass in finite(total).collect(list(markers.values())).items()}
    points = [tidy.expression(case, point) for point in markers]
    return Finite({point: case.expression(masses.get(k, case.zero)) for k, point in enumerate(points)})


def _named(case: Evaluator, measure: MeasureExpr) -> MeasureExpr | None:
    mass, first, second = (case.integrate(measure, {}, lambda y, k=k: finite(y) ** k) for k in range(3))
    if not (isinstance(mass, Ratio) and isinstance(first, Ratio) and isinstance(second, Ratio)):
        return None
    if not case.holds(mass, POSITIVE):
        return None
    moments = {m: case.normal(first / mass), v: case.normal(second / mass - (first / mass) ** 2)}
    for kind in kinds(measure):
        for family, *formulas in _BY_MOMENTS[kind]:
            try:
                with case.without_choices():
                    parameters = [case.normal(case.real(formula, moments)) for formula in formulas]
                    _compare(case, measure, mass, kind, generic(family), parameters)
            except NoClosedForm, Undefined, Split:
                continue
            law = family(*map(case.expression, parameters))
            return law if mass == case.one else case.expression(mass) * law
    return None


def is_law(case: Evaluator, measure: MeasureExpr, law: Any) -> bool:
    """Whether the measure is this named law, for all the parameters of the case."""
    if type(law) not in {family for each in _BY_MOMENTS.values() for family, *_ in each}:
        return False
    with case.without_choices():
        parameters = [case.normal(case.real(parameter, {})) for parameter in law.args]
        _compare(case, measure, case.one, kinds(law)[0], generic(law.func), parameters)
        return case.normal(finite(case.integrate(measure, {}, lambda _: case.one))) == case.one


def _compare(case: Evaluator, measure: MeasureExpr, mass: Ratio, kind: int, law: Any, parameters: list[Ratio]) -> None:
    """Raise unless the measure is mass·law. Having the same mass, they need only agree where the law lives."""
    scope = dict(zip(law.args, parameters, strict=True))

    def agree(y: Ratio) -> Value:
        if case.normal(case.density(measure, {}, y, kind) - mass * case.density(law, scope, y, kind)):
            raise NoClosedForm
        return case.zero

    case.integrate(law, scope, agree)
