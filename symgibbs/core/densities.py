"""What the primitive measures mean: their densities, and when one is absolutely continuous for another."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from typing import Any

from sympy import Basic, Expr, Ge, Gt, S, Symbol, Tuple, preorder_traversal

from symgibbs.core import algebra, integration, optimisers, reading, renaming, support
from symgibbs.core.atoms import (
    DELTA,
    DENSITY,
    ONE,
    SUM,
    TUPLE,
    VALUE,
    Atom,
    Bound,
    Leaf,
    Poly,
    Rule,
    Term,
    Unsupported,
    accumulate,
    as_constant,
    as_poly,
    atoms_of,
    leaves,
    minus,
    scaled,
    single,
    times,
)  # fmt: skip
from symgibbs.core.scope import Scope
from symgibbs.language.binding import Over, canonical, renamed, substitute
from symgibbs.language.concrete import Channel, Finite
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.generators import FGibbs
from symgibbs.language.laws import NamedLaw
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
)  # fmt: skip
from symgibbs.language.references import Counting, Indices, Lebesgue
from symgibbs.language.spaces import REALS, SampleSpace, SpaceExpr
from symgibbs.language.terms import MeasureExpr, MeasureSum, Scaled

MAX_LISTED_POINTS = 2000


def sort_of(space: SpaceExpr, scope: Scope) -> Any:
    if len(space.factors) > MAX_LISTED_POINTS:
        raise Unsupported(f"{space} has too many coordinates to list; use a symbol for their number")
    if space.factors:
        return "tuple", tuple(sort_of(factor, scope) for factor in space.factors)
    return (
        ("sample", size_atom(space.size, scope), sort_of(space.base, scope)) if isinstance(space, SampleSpace) else None
    )


def size_atom(size: Expr, scope: Scope) -> Atom:
    if not size.free_symbols.isdisjoint(scope.points):
        raise Unsupported(f"the size {size} depends on a bound variable")
    return reading.point(size, scope)


def points(measure: MeasureExpr, scope: Scope) -> Iterator[tuple[Atom, Scope]]:
    """Points that cover the support once: its members where it is a list of numbers, and otherwise a variable."""
    listed = _listed_support(measure, scope)
    if listed is not None:
        yield from ((point, scope) for point in listed)
    elif isinstance(measure, Indices):
        yield scope.new_point(("index", size_atom(measure.size, scope)))
    elif isinstance(measure, Joint):
        for first, outer in points(measure.over.measure, scope):
            for second, inner in points(measure.kernel, outer.bind(measure.over.variable, first)):
                yield scope.world.atom(TUPLE, parts=(first, second)), scope._replace(depth=inner.depth)
    else:
        yield scope.new_point(sort_of(measure.space, scope))


def _listed_support(measure: Any, scope: Scope) -> list[Atom] | None:
    found: list[list[Atom] | None] = [None]
    match measure:
        case Finite() | Dirac() | Indices():
            if isinstance(measure, Indices) and not (measure.size.is_Integer and measure.size <= MAX_LISTED_POINTS):
                return None
            members = _members(measure)
            if all(
                part.is_Rational or isinstance(part, Tuple) for member in members for part in preorder_traversal(member)
            ):
                found = [[reading.point(member, scope) for member in members]]
        case KernelAt(kernel=Channel()):
            found = [_listed_support(row, scope) for row in measure.kernel.rows.values()]
        case Scaled() | MeasureSum():
            found = [_listed_support(part, scope) for part in measure.args if isinstance(part, MeasureExpr)]
        case WithDensity() | Posterior() | FGibbs():
            found = [_listed_support(measure.over.measure, scope)]
        case Mixture():
            found = [_listed_support(measure.kernel, scope)]
        case DerivedMeasure():
            found = [_listed_support(measure.definition, scope)]
        case Joint() | IID() if measure.space.factors:
            parts = (measure.over.measure, measure.kernel) if isinstance(measure, Joint) else (measure.measure,)
            factors = [_listed_support(part, scope) for part in parts] * (len(measure.space.factors) // len(parts))
            if None not in factors and len(factors) <= 6:
                found = [[scope.world.atom(TUPLE, parts=choice) for choice in product(*factors)]]  # type: ignore[arg-type]
    return None if None in found else list(dict.fromkeys(point for part in found for point in part or ()))


def _members(measure: Finite | Dirac | Indices) -> list[Basic]:
    if isinstance(measure, Indices):
        return [S(k + 1) for k in range(measure.size)]
    return [measure.point] if isinstance(measure, Dirac) else list(measure.masses)


def draws(over: Over, scope: Scope) -> Iterator[tuple[Atom, Term, Scope]]:
    """Each point of a binder, its weight, and the scope in which the weight is not zero."""
    for point, deeper in points(over.measure, scope):
        weight = density(over.measure, point, deeper)
        if weight[0]:
            yield point, weight, deeper.under(over, point).given(atoms_of(weight[1]))


def inside(binders: Sequence[Over], scope: Scope) -> list[Scope]:
    """The scopes within the binders, which are listed innermost first."""
    scopes = [scope]
    for over in reversed(binders):
        scopes = [inner for outer in scopes for _, _, inner in draws(over, outer)]
    return scopes


def integral(over: Over, integrand: Any, scope: Scope) -> Poly:
    """The integral of `integrand(scope)`, which need be right only where the measure has mass."""
    total: Poly = {}
    for point, weight, inner in draws(over, scope):
        accumulate(total, integration.integrate(point.variables, scaled(integrand(inner), *weight), scope.where))
    return total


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
            reading.require_unit_mass(row, scope)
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
            return integral(measure.over, lambda inner: as_poly(density(measure.kernel, point, inner)), scope)
        case Joint():
            if point.kind != TUPLE:
                raise Unsupported(f"{measure} is read at a point that is not a pair")
            return _joint(measure, *point.parts, scope=scope)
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
            return _dominated_by(
                Leaf(opaque(measure)[0], unit_mass=True), opaque(measure)[1], measure.over.measure, point, scope
            )
        case DerivedMeasure():
            for condition in measure.requirements:
                reading.require(condition, scope)
            if (
                isinstance(measure, NamedLaw)
                and isinstance(measure.definition, WithDensity)
                and not scope.ledger.unfold
            ):
                name, parameters = (
                    (type(measure), measure.args)
                    if all(a.is_scalar for a in measure.args if isinstance(a, Expr)) and type(measure).__name__ != "Law"
                    else opaque(measure)
                )
                reference = measure.definition.over.measure
                return _dominated_by(
                    Leaf(name, unit_mass=True), parameters, reference, point, scope, measure.has_full_support
                )
            return as_poly(density(measure.definition, point, scope))
    raise Unsupported(f"the prover cannot read the measure {measure}")


def _named(label: Leaf, point: Atom, parameters: Any, scope: Scope) -> Poly:
    return single(scope.world.atom(DENSITY, label, (point, *(reading.point(p, scope) for p in parameters))))


def opaque(node: Basic) -> tuple[Basic, list[Basic]]:
    """A name for a term that does not depend on the names of its symbols, and those symbols."""
    symbols = list(
        dict.fromkeys(part for part in preorder_traversal(node) if isinstance(part, Symbol) and part in node.free)
    )
    return canonical(substitute(node, {s: renamed(s, f"#{k}") for k, s in enumerate(symbols)})), symbols


def _weighted(weight: Expr, scope: Scope, poly: Poly) -> Poly:
    value = reading.number(weight, scope)
    if not support.is_nonnegative(value, scope.where):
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
    if not has_mass(evidence, observed, scope):
        scope.need(Dirac(measure.point) << measure.evidence)
    scope = scope.given(atoms_of(evidence[1]))
    joint = _joint(measure, point, observed, scope)
    refuse_singular(measure.evidence, observed, [evidence, algebra.factor(joint, scope.where)], scope)
    return times(joint, as_poly(algebra.term_power(evidence, -1, scope.where)))


def has_mass(weight: Term, point: Atom, scope: Scope) -> bool:
    """Whether a density is non-zero at the point. A hypothesis about every point speaks only of those where it is."""
    about_all = point.variables and all(scope.quantified.issuperset(atom.variables) for atom, _ in weight[1])
    if scope.premises is not None and weight[0] and about_all:
        scope.premises.extend(atoms_of(weight[1]))
        return True
    return support.nonzero_term(weight, scope.where)


def refuse_singular(measure: MeasureExpr, point: Atom, weights: list[Term], scope: Scope) -> None:
    """A quotient of densities means nothing on a set that the base measure does not see, such as a diagonal."""
    if measure.space.is_finite_set:
        return
    parameters = [reading.point(symbol, scope) for symbol in measure.free if isinstance(symbol, Symbol)]
    own = [variable for leaf in leaves(point) for variable in leaf.variables]
    if len(set(own)) < len(own) or any(not parameter.variables.isdisjoint(own) for parameter in parameters):
        raise Unsupported(f"a density of {measure} is read on a diagonal, which may be a null set")
    nearby = [fact for fact in scope.where.facts if not fact.variables.isdisjoint(own)]
    if any(map(_is_singular, [*nearby, *(atom for _, monomial in weights for atom, _ in monomial)])):
        raise Unsupported(f"{measure} is compared with a point mass, which need not have a density")


def _is_singular(atom: Atom) -> bool:
    return atom.kind == DELTA or (atom.kind == SUM and any(_is_singular(a) for m, _ in atom.body for a, _ in m))


def _independent(factors: list[MeasureExpr], point: Atom, scope: Scope) -> Poly:
    pairs = zip(factors, point.parts, strict=True)
    return reduce(times, (as_poly(density(factor, part, scope)) for factor, part in pairs), ONE)


def _sample(measure: IID, point: Atom, scope: Scope) -> Poly:
    if point.kind == TUPLE:
        return _independent([measure.measure] * len(point.parts), point, scope)
    index, inner = scope.new_point(("index", size_atom(measure.size, scope)))
    draw = renaming.coordinate(point, index, sort_of(measure.measure.space, scope), scope.world)
    each = density(measure.measure, draw, inner)
    if any(_is_singular(atom) for atom, _ in each[1]):
        raise Unsupported(f"{measure} has a symbolic size and point masses")
    return integration.product(index, each, scope.where)


def _reference(measure: Indices | Counting | Lebesgue, point: Atom, scope: Scope) -> Poly:
    value = as_constant(dict(point.body)) if point.kind == VALUE else None
    if isinstance(measure, Indices):
        if integration.is_index(point) and point.label[1][1] == size_atom(measure.size, scope):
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
        if point.kind == TUPLE:
            return _independent([Counting(factor) for factor in measure.space.factors], point, scope)
        return _named(Leaf(measure, nonzero=True), point, [], scope)
    ends = [end for end in measure.args if not end.is_infinite]
    if len(ends) == 2:
        reading.require(Gt(measure.upper, measure.lower), scope)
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
    if not coefficient or any(_is_singular(factor) for factor, _ in base):
        return scaled(own, 0) if not coefficient else reading.unsupported(f"a density against {reference}")
    scope.world.assume(Rule(atom.variables, frozenset([atom]), frozenset(atoms_of(base))))
    if equivalent:
        scope.world.assume(Rule(atom.variables, frozenset(atoms_of(base)), frozenset([atom])))
    return own


def compared(measure: MeasureExpr, reference: MeasureExpr, scope: Scope) -> Iterator[tuple[Term, Term, Scope]]:
    """Both densities at each point that either may charge."""
    for point, deeper in dict(points(reference, scope)).items() if _listed_support(measure, scope) else ():
        density(reference, point, deeper)
    for point, deeper in points(measure, scope):
        weights = [density(measure, point, deeper), density(reference, point, deeper)]
        refuse_singular(measure, point, weights, deeper)
        yield weights[0], weights[1], deeper


def is_dominated(condition: Any, scope: Scope) -> bool:
    def read(near: Scope) -> bool:
        pairs = list(compared(condition.measure, condition.reference, near))
        return all(not p[0] or support.nonzero_term(q, inner.where.given(atoms_of(p[1]))) for p, q, inner in pairs)

    return scope.once(condition, None, read)
