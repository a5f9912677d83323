"""Densities, Radon–Nikodym derivatives and posteriors.

A density has a kind: against counting measure, against Lebesgue measure, or one of these for each coordinate. At a
point, the derivative is the ratio of the densities of the first kind, atoms first, for which either is positive.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

from sympy import Tuple

from symgibbs.errors import Undefined
from symgibbs.language.concrete import Channel, Finite
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.laws import Law, NamedLaw
from symgibbs.language.measures import IID, Dirac, Joint, KernelAt, Mixture, Posterior, WithDensity
from symgibbs.language.references import Counting, Indices, Lebesgue
from symgibbs.language.spaces import SampleSpace
from symgibbs.language.terms import MeasureSum, Scaled
from symgibbs.numerics.closed_forms.algebra import NoClosedForm, Ratio
from symgibbs.numerics.closed_forms.cases import finite
from symgibbs.numerics.closed_forms.formulas import Scope
from symgibbs.numerics.closed_forms.functions import Delta, Value
from symgibbs.numerics.closed_forms.integrals import Integrand
from symgibbs.numerics.closed_forms.measures import LONGEST_TUPLE, Integrator, generic
from symgibbs.numerics.closed_forms.samples import Sample
from symgibbs.numerics.closed_forms.signs import NONNEGATIVE, POSITIVE

ATOMIC, DIFFUSE = 0, 1
type Kind = Any
"""ATOMIC or DIFFUSE, for all coordinates, or a tuple of kinds that are not all one of these."""


def kinds(*measures: Any) -> list[Kind]:
    """All the kinds of density that the measures may have, atoms first."""
    return sorted({kind for measure in measures for kind in _kinds(measure)}, key=lambda kind: (_rank(kind), str(kind)))


def is_atomic(measure: Any) -> bool:
    try:
        return kinds(measure) == [ATOMIC]
    except NoClosedForm:
        return False


def _kinds(measure: Any) -> list[Kind]:
    match measure:
        case Lebesgue():
            return [DIFFUSE]
        case Finite() | Counting() | Indices():
            return [ATOMIC]
        case NamedLaw() if not isinstance(measure, Law):
            return _kinds(generic(measure.func).definition)
        case DerivedMeasure():
            return _kinds(measure.definition)
        case WithDensity() | Posterior():
            return _kinds(measure.over.measure)
        case Scaled():
            return _kinds(measure.measure)
        case MeasureSum():
            return kinds(*measure.args)
        case KernelAt() if isinstance(measure.kernel, Channel):
            return kinds(*measure.kernel.rows.values())
        case Mixture():
            return _kinds(measure.kernel)
        case Joint():
            return _tuples(_kinds(measure.over.measure), _kinds(measure.kernel))
        case Dirac():
            return _kinds_of_image(measure.point)
        case IID() if len(each := _kinds(measure.measure)) == 1 and each[0] in (ATOMIC, DIFFUSE):
            return each
        case IID() if measure.size.is_Integer and measure.size <= LONGEST_TUPLE:
            return _tuples(*[_kinds(measure.measure)] * int(measure.size))
    raise NoClosedForm


def _kinds_of_image(point: Any) -> list[Kind]:
    if isinstance(point, Tuple) and len(point) <= LONGEST_TUPLE:
        return _tuples(*map(_kinds_of_image, point))
    if isinstance(point, Tuple) or Dirac(point).space.factors or isinstance(Dirac(point).space, SampleSpace):
        raise NoClosedForm
    return [ATOMIC] if point.is_number else [ATOMIC, DIFFUSE]


def _tuples(*choices: list[Kind]) -> list[Kind]:
    return [each[0] if set(each) in ({ATOMIC}, {DIFFUSE}) else each for each in product(*choices)]


def _rank(kind: Kind) -> float:
    return sum(map(_rank, kind)) / len(kind) if isinstance(kind, tuple) else kind


def _part(kind: Kind, position: int) -> Kind:
    return kind[position] if isinstance(kind, tuple) else kind


class Densities(Integrator):
    def density(self, measure: Any, scope: Scope, point: Any, kind: Kind) -> Ratio:
        def compute() -> Ratio:
            density = self.normal(finite(self._density(measure, scope, point, kind, self.depth)))
            if any(atom.head is Delta for atom in density.atoms):  # it lives on a curve
                raise NoClosedForm
            if isinstance(measure, MeasureSum) and density.variables and len(density.by_exponent()) > 1:
                return self.sealed(density) if self.signs(density) == POSITIVE else density
            return density

        return self.remember(measure, scope, (point, kind), compute)

    def _density(self, measure: Any, scope: Scope, y: Any, kind: Kind, depth: int) -> Value:
        """Variables deeper than `depth` are integrated out before the density is used."""
        if kind not in _kinds(measure):
            return self.zero
        measure, scope = self.primitive(measure, scope)

        def of(part: Any, at: Scope = scope, point: Any = y, its_kind: Kind = kind) -> Value:
            return self._density(part, at, point, its_kind, depth)

        match measure:
            case Lebesgue() | Counting() | Indices():
                return self.one if kind in _kinds(measure) and self._contains(measure, scope, finite(y)) else self.zero
            case Finite():
                table = self.table(measure, scope) if kind == ATOMIC else []
                return self.add(mass for point, mass in table if self.is_equal(self._like(point, y), point))
            case Dirac():
                return self._point_mass(self.point(measure.point, scope), y, kind, depth)
            case Scaled():
                return self.weighted(self.weight(measure.weight, scope), lambda: of(measure.measure))
            case MeasureSum():
                return self.add(of(part) for part in measure.args)
            case Mixture():
                return self.over(measure.over, scope, lambda x, at: of(measure.kernel, at))
            case WithDensity() | Posterior():
                at = self.bind(scope, measure.over.variable, y)
                if isinstance(measure, Posterior):
                    return self.weighted(of(measure.over.measure), lambda: self.update(measure, scope)(at))
                return self.weighted(of(measure.over.measure), lambda: self.weight(measure.density, at))
            case Joint():
                first, second = self._like((0, 0), y)
                at = self.bind(scope, measure.over.variable, first)
                marginal = of(measure.over.measure, scope, first, _part(kind, 0))
                return self.weighted(marginal, lambda: of(measure.kernel, at, second, _part(kind, 1)))
            case IID() if isinstance(y, Sample):
                return self.exp(y.total(lambda draw: self.log(of(measure.measure, scope, draw))))
            case IID() if measure.size.is_Integer:
                joint: Value = self.one
                for position, draw in enumerate(self._like((0,) * int(measure.size), y)):
                    joint = self.multiply(joint, of(measure.measure, scope, draw, _part(kind, position)))
                return joint
        raise NoClosedForm

    def _like(self, shape: Any, point: Any) -> Any:
        """The point by its coordinates, if `shape` is a tuple."""
        if not isinstance(shape, tuple):
            return point
        return tuple(self._like(part, self.coordinate(point, self.number(k))) for k, part in enumerate(shape, 1))

    def _contains(self, measure: Lebesgue | Counting | Indices, scope: Scope, y: Ratio) -> bool:
        lower, upper = self.ends(measure, scope)
        wanted = POSITIVE if isinstance(measure, Lebesgue) and not y.variables and y.rational is None else NONNEGATIVE
        if not isinstance(measure, Lebesgue) and not self.is_whole(y):
            return False
        return (lower is None or self.holds(y - lower, wanted)) and (upper is None or self.holds(upper - y, wanted))

    def _point_mass(self, at: Any, y: Any, kind: Kind, depth: int) -> Ratio:
        if isinstance(at, tuple):
            density = self.one
            for position, pair in enumerate(zip(at, self._like(at, y), strict=True)):
                density *= self._point_mass(*pair, _part(kind, position), depth)
            return density
        inner = [variable for variable in finite(at).variables if variable.depth > depth and not variable.is_integer]
        if kind == ATOMIC:
            return self.one if self.is_equal(at, y) else self.zero
        return self.atom(Delta, at - finite(y)).ratio if inner else self.zero

    def _both(self, P: Any, Q: Any, scope: Scope, y: Any) -> tuple[Ratio, Ratio]:
        for kind in kinds(P, Q):
            p, q = (self.density(measure, scope, y, kind) for measure in (P, Q))
            p, q = (density if self.is_nonzero(density) else self.zero for density in (p, q))
            if p or q:
                return p, q
        return self.zero, self.zero

    def derivative(self, P: Any, Q: Any, scope: Scope, y: Any) -> Ratio:
        if not self.is_continuous(P << Q, scope):
            raise Undefined
        p, q = self._both(P, Q, scope, y)
        if not q:
            raise Undefined
        return self.normal(p / q)

    def is_continuous(self, condition: Any, scope: Scope) -> bool:
        P, Q = condition.args
        if isinstance(Q, MeasureSum) and set(P.args if isinstance(P, MeasureSum) else [P]) <= set(Q.args):
            return True
        if isinstance(P, IID) and isinstance(Q, IID):
            return self.is_continuous(P.measure << Q.measure, scope)

        def outside(y: Any) -> Value:
            return self.zero if self._both(P, Q, scope, y)[1] else float("inf")

        return self.remember(condition, scope, "holds", lambda: not self.integrate(P, scope, outside))

    def over_sum(self, measure: MeasureSum, scope: Scope, f: Integrand) -> Value:
        """The integral against a sum, taken at each point against the first part that has mass there.

        An integrand made of derivatives against the sum has no closed form part by part.
        """

        def share(position: int, y: Any) -> Value:
            for kind in kinds(measure):
                densities = [self.density(part, scope, y, kind) for part in measure.args]
                if present := [k for k, density in enumerate(densities) if self.is_nonzero(density)]:
                    if present[0] != position:
                        break
                    return self.multiply(self.density(measure, scope, y, kind) / densities[position], f(y))
            return self.zero

        return self.add(self.integrate(part, scope, lambda y, k=k: share(k, y)) for k, part in enumerate(measure.args))

    def update(self, posterior: Posterior, scope: Scope) -> Callable[[Scope], Value]:
        """The likelihood over the evidence, as a function of the scope in which the input is bound."""
        y = self.remember(posterior, scope, "observed", lambda: self._observation(posterior, scope))
        for kind in kinds(posterior.kernel):
            evidence = self.density(posterior.evidence, scope, y, kind)
            if self.holds(evidence, POSITIVE):
                return lambda at: self.density(posterior.kernel, at, y, kind) / evidence
        raise Undefined

    def _observation(self, posterior: Posterior, scope: Scope) -> Any:
        """A free sample of symbolic size is taken to be one that can occur."""
        kernel = posterior.kernel
        if not isinstance(kernel, IID) or kernel.size.is_Integer or posterior.point in scope:
            return self.point(posterior.point, scope)
        law = Mixture(kernel.measure, posterior.over)
        return Sample(self, self.real(kernel.size, scope), {}, lambda g: self.integrate(law, scope, g), posterior.point)
