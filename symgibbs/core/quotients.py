"""When a quotient of densities means something: absolute continuity, and no diagonal or point mass."""

from typing import Any

from sympy import Symbol

from symgibbs.core import densities, places, reading, support
from symgibbs.core.atoms import Atom, Kind, Term, Unsupported, atoms_of, leaves
from symgibbs.core.scope import Scope
from symgibbs.language.derived import Derived
from symgibbs.language.integrals import RN
from symgibbs.language.measures import Posterior
from symgibbs.language.terms import AbsolutelyContinuous, MeasureExpr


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
    if any(map(is_singular, [*nearby, *(atom for _, monomial in weights for atom, _ in monomial)])):
        raise Unsupported(f"{measure} is compared with a point mass, which need not have a density")


def has_quotient(term: Any) -> bool:
    return term.has(RN, Posterior) or any(has_quotient(node.definition) for node in term.atoms(Derived))


def is_singular(atom: Atom) -> bool:
    return atom.kind == Kind.DELTA or (
        atom.kind == Kind.SUM and any(is_singular(a) for m, _ in atom.body for a, _ in m)
    )


def compared(condition: AbsolutelyContinuous, scope: Scope) -> list[tuple[Term, Term, Scope]]:
    """The densities of P and Q in P ≪ Q, at each point that P may charge."""
    (measure, reference), found = condition.args, []
    if places.listed_support(measure, scope):
        for point, deeper in places.points(reference, scope):  # the reference must exist at its other points too
            densities.density(reference, point, deeper)
    for point, deeper in places.points(measure, scope):
        weights = [densities.density(measure, point, deeper), densities.density(reference, point, deeper)]
        refuse_singular(measure, point, weights, deeper)
        found.append((weights[0], weights[1], deeper))
    return found


def is_dominated(condition: AbsolutelyContinuous, scope: Scope) -> bool:
    def read(near: Scope) -> bool:
        pairs = compared(condition, near)
        return all(not p[0] or support.nonzero_term(q, inner.where.given(atoms_of(p[1]))) for p, q, inner in pairs)

    return scope.once(condition, None, read)
