"""The points of a measure, and the scopes under a binder."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from sympy import Basic, Expr, S

from symgibbs.core import densities, integration, reading
from symgibbs.core.atoms import Atom, Kind, Poly, Term, Unsupported, accumulate, atoms_of, scaled
from symgibbs.core.scope import Scope
from symgibbs.language import binding
from symgibbs.language.binding import Over
from symgibbs.language.concrete import Channel, Finite
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.generators import FGibbs
from symgibbs.language.measures import IID, Dirac, Joint, KernelAt, Mixture, Posterior, WithDensity
from symgibbs.language.references import Indices
from symgibbs.language.spaces import SampleSpace, SpaceExpr
from symgibbs.language.terms import MeasureExpr, MeasureSum, Scaled

MAX_LISTED_POINTS = 2000


def sort_of(space: SpaceExpr, scope: Scope) -> Any:
    if len(space.factors) > MAX_LISTED_POINTS:
        raise Unsupported(f"{space} has too many coordinates to list; use a symbol for their number")
    if space.factors:
        return "tuple", tuple(sort_of(factor, scope) for factor in space.factors)
    if isinstance(space, SampleSpace):
        return "sample", size_atom(space.size, scope), sort_of(space.base, scope)
    return None


def size_atom(size: Expr, scope: Scope) -> Atom:
    if not size.free_symbols.isdisjoint(scope.points):
        raise Unsupported(f"the size {size} depends on a bound variable")
    return reading.point(size, scope)


def points(measure: MeasureExpr, scope: Scope) -> Iterator[tuple[Atom, Scope]]:
    """Points that cover the support once: its members where it is a list of numbers, and otherwise a variable."""
    listed = listed_support(measure, scope)
    if listed is not None:
        yield from ((point, scope) for point in listed)
    elif isinstance(measure, Indices):
        yield scope.new_point(("index", size_atom(measure.size, scope)))
    elif isinstance(measure, Scaled):
        yield from points(measure.measure, scope)
    elif isinstance(measure, Joint):
        for first, outer in points(measure.over.measure, scope):
            for second, inner in points(measure.kernel, outer.bind(measure.over.variable, first)):
                yield scope.world.atom(Kind.TUPLE, parts=(first, second)), scope._replace(depth=inner.depth)
    else:
        yield scope.new_point(sort_of(measure.space, scope))


def listed_support(measure: Any, scope: Scope) -> list[Atom] | None:
    found: list[list[Atom] | None] = [None]
    match measure:
        case Finite() | Dirac() | Indices():
            members = _members(measure)
            found = [None if members is None else [reading.point(member, scope) for member in members]]
        case KernelAt(kernel=Channel()):
            found = [listed_support(row, scope) for row in measure.kernel.rows.values()]
        case Scaled() | MeasureSum():
            found = [listed_support(part, scope) for part in measure.args if isinstance(part, MeasureExpr)]
        case WithDensity() | Posterior() | FGibbs():
            found = [listed_support(measure.over.measure, scope)]
        case Mixture():
            found = [listed_support(measure.kernel, scope)]
        case DerivedMeasure():
            found = [listed_support(measure.definition, scope)]
        case Joint() | IID() if measure.space.factors:
            parts = (measure.over.measure, measure.kernel) if isinstance(measure, Joint) else (measure.measure,)
            factors = [listed_support(part, scope) for part in parts] * (len(measure.space.factors) // len(parts))
            if None not in factors and len(factors) <= 6:
                found = [[scope.world.atom(Kind.TUPLE, parts=choice) for choice in product(*factors)]]  # type: ignore[arg-type]
    return None if None in found else list(dict.fromkeys(point for part in found for point in part or ()))


def _members(measure: Finite | Dirac | Indices) -> list[Basic] | None:
    """Its points, if they are rational, and so known to be distinct."""
    if isinstance(measure, Indices):
        is_short = measure.size.is_Integer and measure.size <= MAX_LISTED_POINTS
        return [S(k + 1) for k in range(measure.size)] if is_short else None
    members = [measure.point] if isinstance(measure, Dirac) else list(measure.masses)
    return members if all(leaf.is_Rational for member in members for leaf in binding.leaves(member)) else None


def draws(over: Over, scope: Scope) -> Iterator[tuple[Atom, Term, Scope]]:
    """Each point of a binder, its weight, and the scope in which the weight is not zero."""
    for point, deeper in points(over.measure, scope):
        weight = densities.density(over.measure, point, deeper)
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
