"""What the primitive measures mean: their densities, and when one is absolutely continuous for another."""

from functools import reduce
from typing import Any

from sympy import Basic, Expr, Ge, Gt, Symbol, preorder_traversal

from symgibbs.core import algebra, conditions, integration, optimisers, places, quotients, reading, renaming, signs
from symgibbs.core.atoms import (
    ONE,
    Atom,
    Bound,
    Kind,
    Leaf,
    Poly,
    Rule,
    Term,
    Unsupported,
    as_constant,
    as_poly,
    atoms_of,
    minus,
    scaled,
    single,
    times,
)
from symgibbs.core.scope import Scope
from symgibbs.language.binding import Over, canonical, renamed, substitute
from symgibbs.language.concrete import Channel, Finite
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.generators import FGibbs
from symgibbs.language.laws import Law, NamedLaw
from symgibbs.language.measures import (
    IID,
    Dirac,
    Joint,
    Kernel,
    KernelAt,
    Measure,
    Mixture,
    Posterior,
    ProbabilityMeasure,
    WithDensity,
)
from symgibbs.language.references import Counting, Indices, Lebesgue
from symgibbs.language.spaces import REALS
from symgibbs.language.terms import MeasureExpr, MeasureSum, Scaled


def density(measure: MeasureExpr, point: Atom, scope: Scope) -> Term:
    return scope.once(measure, point, lambda near: algebra.factor(_density(measure, point, near), near.where))


def _density(measure: Any, point: Atom, scope: Scope) -> Poly:
    world = scope.world
    match measure:
        case Measure():
            return _named(Leaf(measure, unit_mass=isinstance(measure, ProbabilityMeasure)), point, [], scope)
        case KernelAt(kernel=Kernel()):
            return _named(Leaf(measure.kernel, unit_mass=True), point, [measure.point], scope)
        case KernelAt(kernel=Channel()):
            rows = {reading.point(source, scope): row for source, row in measure.kernel.rows.items()}
            if (row := rows.get(reading.point(measure.point, scope))) is None:
                raise Unsupported(f"{measure} is read at a point that is not one of its inputs")
            conditions.require(conditions.unit_mass(row), scope)
            return as_poly(density(row, point, scope))
        case Scaled():
            return _weighted(measure.weight, scope, as_poly(density(measure.measure, point, scope)))
        case MeasureSum():
            return reading.total(as_poly(density(part, point, scope)) for part in measure.args)
        case Finite():
            masses = measure.masses.items()
            return reading.total(
                _weighted(m, scope, renaming.delta(point, reading.point(k, scope), world)) for k, m in masses
            )
        case Dirac():
            return renaming.delta(point, reading.point(measure.point, scope), world)
        case WithDensity():
            weight, inner = _weight_and_scope(measure.over, point, scope)
            return _weighted(measure.density, inner, weight) if weight else {}
        case Mixture():
            return places.integral(measure.over, lambda inner: as_poly(density(measure.kernel, point, inner)), scope)
        case Joint():
            if point.kind != Kind.TUPLE:
                raise Unsupported(f"{measure} is read at a point that is not a pair")
            return _joint(measure, point.parts[0], point.parts[1], scope)
        case Posterior():
            return _posterior(measure, point, scope)
        case IID():
            return _sample(measure, point, scope)
        case Indices() | Counting() | Lebesgue():
            return _reference(measure, point, scope)
        case FGibbs():
            optimisers.require_posed(measure, scope)
            if scope.ledger.unfold and optimisers.is_explicit(measure.generator, scope):
                return as_poly(density(measure.with_density, point, scope))
            name, symbols = opaque(measure)
            return _dominated_by(Leaf(name, unit_mass=True), symbols, measure.over.measure, point, scope)
        case DerivedMeasure():
            for condition in measure.requirements:
                conditions.require(condition, scope)
            is_opaque = isinstance(measure, NamedLaw) and not scope.ledger.unfold
            if is_opaque and isinstance(measure.definition, WithDensity):
                return _law(measure, point, scope)
            return as_poly(density(measure.definition, point, scope))
    raise Unsupported(f"the prover cannot read the measure {measure}")


def _law(law: NamedLaw, point: Atom, scope: Scope) -> Poly:
    """A named law is read as a probability measure with a known support."""
    family: Any = type(law)
    name, parameters = opaque(law) if isinstance(law, Law) else (family, law.args)
    reference = law.definition.over.measure
    return _dominated_by(Leaf(name, unit_mass=True), parameters, reference, point, scope, law.has_full_support)


def _named(label: Leaf, point: Atom, parameters: Any, scope: Scope) -> Poly:
    return single(scope.world.atom(Kind.DENSITY, label, (point, *(reading.point(p, scope) for p in parameters))))


def opaque(node: Basic) -> tuple[Basic, list[Basic]]:
    """A name for a term that does not depend on the names of its symbols, and those symbols."""
    symbols = list(
        dict.fromkeys(part for part in preorder_traversal(node) if isinstance(part, Symbol) and part in node.free)
    )
    return canonical(substitute(node, {s: renamed(s, f"#{k}") for k, s in enumerate(symbols)})), symbols


def _weighted(weight: Expr, scope: Scope, poly: Poly) -> Poly:
    value = reading.number(weight, scope)
    if not signs.is_nonnegative(value, scope.where):
        scope.need(Ge(weight, 0, evaluate=False))
    return times(as_poly(algebra.factor(value, scope.where)), poly)


def _weight_and_scope(over: Over, point: Atom, scope: Scope) -> tuple[Poly, Scope]:
    weight = density(over.measure, point, scope)
    return as_poly(weight), scope.under(over, point).given(atoms_of(weight[1]))


def _joint(measure: Joint | Posterior, source: Atom, target: Atom, scope: Scope) -> Poly:
    weight, inner = _weight_and_scope(measure.over, source, scope)
    return times(weight, as_poly(density(measure.kernel, target, inner))) if weight else {}


def _posterior(measure: Posterior, point: Atom, scope: Scope) -> Poly:
    observed = reading.point(measure.point, scope)
    evidence = density(measure.evidence, observed, scope)
    if not quotients.has_mass(evidence, observed, scope):
        scope.need(Dirac(measure.point) << measure.evidence)
    scope = scope.given(atoms_of(evidence[1]))
    joint = _joint(measure, point, observed, scope)
    quotients.refuse_singular(measure.evidence, observed, [evidence, algebra.factor(joint, scope.where)], scope)
    return times(joint, as_poly(algebra.term_power(evidence, -1, scope.where)))


def _independent(factors: list[MeasureExpr], point: Atom, scope: Scope) -> Poly:
    pairs = zip(factors, point.parts, strict=True)
    return reduce(times, (as_poly(density(factor, part, scope)) for factor, part in pairs), ONE)


def _sample(measure: IID, point: Atom, scope: Scope) -> Poly:
    if point.kind == Kind.TUPLE:
        return _independent([measure.measure] * len(point.parts), point, scope)
    index, inner = scope.new_point(("index", places.size_atom(measure.size, scope)))
    draw = renaming.coordinate(point, index, places.sort_of(measure.measure.space, scope), scope.world)
    each = density(measure.measure, draw, inner)
    if any(quotients.is_singular(atom) for atom, _ in each[1]):
        raise Unsupported(f"{measure} has a symbolic size and point masses")
    return integration.product(index, each, scope.where)


def _reference(measure: Indices | Counting | Lebesgue, point: Atom, scope: Scope) -> Poly:
    value = as_constant(dict(point.body)) if point.kind == Kind.VALUE else None
    if isinstance(measure, Indices):
        if integration.is_index(point) and point.label[1][1] == places.size_atom(measure.size, scope):
            return ONE
        if value is None or not measure.size.is_Integer:
            raise Unsupported(f"{measure} is read at something other than an index")
        return ONE if value.denominator == 1 and 1 <= value <= measure.size else {}
    if isinstance(measure, Counting):
        if value is not None and measure.space == REALS:
            return ONE if value.denominator == 1 and value >= 0 else {}
        if measure.space == REALS:
            return _within(_named(Leaf(measure), point, [], scope), point, [renaming.as_number(point)], False, scope)
        scope.ledger.constrained.add(Counting)
        if point.kind == Kind.TUPLE:
            return _independent([Counting(factor) for factor in measure.space.factors], point, scope)
        return _named(Leaf(measure, nonzero=True), point, [], scope)
    ends = [end for end in measure.args if not end.is_infinite]
    if len(ends) == 2:
        conditions.require(Gt(measure.upper, measure.lower), scope)
    label = Leaf((Lebesgue, *(bool(end.is_infinite) for end in measure.args)))
    weight = _dominated_by(label, ends, Lebesgue(), point, scope) if ends else _named(label, point, [], scope)
    sides = [(end, side) for end, side in zip(measure.args, (1, -1), strict=True) if not end.is_infinite]
    gaps = [scaled(minus(renaming.as_number(point), reading.number(end, scope)), side) for end, side in sides]
    return _within(weight, point, gaps, True, scope)


def _within(weight: Poly, point: Atom, gaps: list[Poly], strict: bool, scope: Scope) -> Poly:
    """Record that the gaps are non-negative wherever a reference measure has mass."""
    (((atom, _),),) = weight
    for gap in gaps if point.variables else ():
        scope.world.assume(Bound(atom.variables, frozenset([atom]), gap, strict))
    return weight


def _dominated_by(
    label: Leaf, parameters: Any, reference: MeasureExpr, point: Atom, scope: Scope, equivalent: bool = False
) -> Poly:
    """A density of which only its support is known."""
    own, (coefficient, base) = _named(label, point, parameters, scope), density(reference, point, scope)
    (((atom, _),),) = own
    if not coefficient:
        return {}
    if any(quotients.is_singular(factor) for factor, _ in base):
        reading.unsupported(f"a density against {reference}")
    scope.world.assume(Rule(atom.variables, frozenset([atom]), frozenset(atoms_of(base))))
    if equivalent:
        scope.world.assume(Rule(atom.variables, frozenset(atoms_of(base)), frozenset([atom])))
    return own
