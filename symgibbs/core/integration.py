"""Integrals against the base measure. Each is a network of atoms, reduced by the rules below until none applies."""

from collections.abc import Iterable, Iterator

from symgibbs.core import algebra, renaming, samples
from symgibbs.core.atoms import (
    Atom,
    Kind,
    Monomial,
    Poly,
    Term,
    Unsupported,
    Where,
    World,
    accumulate,
    as_poly,
    atoms_of,
    is_natural,
    leaves,
    lowered,
    raised,
    scaled,
    single,
    times,
    without,
)

type Variables = frozenset[Atom]
type Step = tuple[Variables, Poly] | None


def integrate(variables: Iterable[Atom], poly: Poly, where: Where) -> Poly:
    """The integral over `variables`; over an index, the sum. `where` must not mention them."""
    total: Poly = {}
    pending = [(frozenset(variables), poly)]
    while pending:
        bound, poly = pending.pop()
        for monomial, coefficient in algebra.tidy(poly, where).items():
            rules = (_unfold, _marginalise, _fold, _sift, samples.factorise) if bound else ()
            step = next(filter(None, (rule(bound, monomial, where) for rule in rules)), None)
            if step is None:
                accumulate(total, close(bound, monomial, where.world), coefficient)
            else:
                pending.append((step[0], scaled(step[1], coefficient)))
    return total


def is_index(point: Atom) -> bool:
    return point.kind == Kind.VARIABLE and point.label[1] is not None and point.label[1][0] == "index"


def opened(atom: Atom, where: Where, taken: Variables = frozenset()) -> tuple[list[Atom], Term]:
    """The variables and the body of an integral or a product, under names that are not in use."""
    versions = where.world.memo.setdefault(("opened", atom), [])
    taken = taken.union(*[fact.variables for fact in where.facts])
    version = next((version for version in versions if taken.isdisjoint(version[0])), None)
    if version is None:
        versions.append(version := renaming.unbind(atom, {}, where.world))
    return version


def _unfold(bound: Variables, monomial: Monomial, where: Where) -> Step:
    """Fubini: an inner integral joins the network."""
    for atom, exponent in monomial:
        if atom.kind == Kind.INTEGRAL and is_natural(exponent) and not bound.isdisjoint(atom.free):
            variables, body = opened(atom, where, bound.union(*[other.variables for other, _ in monomial]))
            rest = lowered(monomial, atom)
            return bound.union(variables), scaled(as_poly(body), 1, rest)
    return None


def drawn_by(atom: Atom, bound: Variables) -> list[Atom]:
    """The bound variables of which `atom` is a density, if its point holds nothing else. Indices fill no space."""
    drawn = leaves(atom.parts[0]) if atom.kind == Kind.DENSITY else []
    distinct = bound.issuperset(drawn) and len(set(drawn)) == len(drawn) and not any(map(is_index, drawn))
    return drawn if distinct and all(parameter.free.isdisjoint(drawn) for parameter in atom.parts[1:]) else []


def _marginalise(bound: Variables, monomial: Monomial, where: Where) -> Step:
    """A probability density that nothing else reads integrates to 1."""
    for atom, exponent in monomial:
        if exponent == 1 and (drawn := drawn_by(atom, bound)) and atom.label.unit_mass:
            rest = without(monomial, atom)
            if all(other.free.isdisjoint(drawn) for other, _ in rest):
                return bound.difference(drawn), {rest: 1}
    return None


def _fold(bound: Variables, monomial: Monomial, where: Where) -> Step:
    """A part of the network cancels against the same integral in a denominator or under a root."""
    for atom, exponent in monomial:
        if atom.kind == Kind.INTEGRAL and not is_natural(exponent) and not bound.isdisjoint(atom.free):
            for variables, part in _components(bound - atom.free, monomial):
                if (len(variables), len(part)) != (len(atom.parts), len(atom.body[0][0])):
                    continue
                folded = renaming.bind(Kind.INTEGRAL, variables, part, where.world)
                if folded.keys() == single(atom).keys():
                    return bound - variables, scaled(folded, 1, without(monomial, *atoms_of(part)))
    return None


def _sift(bound: Variables, monomial: Monomial, where: Where) -> Step:
    """∫ δ(v, t) f(v) dv = f(t)."""
    for atom, _ in monomial:
        if atom.kind in (Kind.DELTA, Kind.KRONECKER):
            for variable, value in (atom.parts, atom.parts[::-1]):
                fits = is_index(variable) == (atom.kind == Kind.KRONECKER)
                if fits and variable in bound and variable not in value.free:
                    rest: Poly = {without(monomial, atom): 1}
                    return bound - {variable}, renaming.substitute(rest, {variable: value}, where.world)
    return None


def _components(bound: Variables, monomial: Monomial) -> Iterator[tuple[Variables, Monomial]]:
    """The connected parts of the network. A variable that no atom reads is a part with no atoms."""
    while bound:
        variables, size = frozenset([min(bound)]), 0
        while size != len(variables):
            size = len(variables)
            part = tuple([item for item in monomial if not variables.isdisjoint(item[0].free)])
            variables = variables.union(*[bound & atom.free for atom, _ in part])
        bound -= variables
        yield variables, part


def close(bound: Variables, monomial: Monomial, world: World) -> Poly:
    """Constant factors leave the integral, and each connected part becomes an atom."""
    result: Poly = {tuple([item for item in monomial if bound.isdisjoint(item[0].free)]): 1}
    for variables, part in _components(bound, monomial):
        if part:
            value = renaming.bind(Kind.INTEGRAL, variables, part, world)
            for ((atom, _),), coefficient in value.items():
                value = scaled(world.values.get(atom, single(atom)), coefficient)
        elif is_index(min(variables)):
            value = size_of(min(variables))
        else:
            raise Unsupported("an integral has lost its measure")
        result = times(result, value)
    return result


def size_of(variable: Atom) -> Poly:
    """The n of an index or of a sample."""
    return renaming.as_number(variable.label[1][1])


def product(index: Atom, term: Term, where: Where) -> Poly:
    """The product of a non-negative term over an index."""
    coefficient, monomial = algebra.magnitude(term, where)
    fixed = tuple(item for item in monomial if index not in item[0].free)
    result = algebra.power((coefficient, fixed), size_of(index), where)
    for atom, exponent in without(monomial, *atoms_of(fixed)):
        if atom.kind == Kind.EXP:
            each = algebra.exp(integrate([index], scaled(dict(atom.body), exponent), where), where)
        else:
            each = {raised(m, exponent): 1 for m in renaming.bind(Kind.PRODUCT, [index], ((atom, 1),), where.world)}
        result = times(result, each)
    return result
