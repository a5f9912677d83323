"""Points, substitution of points for variables, and canonical names for bound variables."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from symgibbs.core import algebra, integration
from symgibbs.core.atoms import (
    ONE,
    Atom,
    Kind,
    Monomial,
    Poly,
    Term,
    Unsupported,
    Where,
    World,
    accumulate,
    as_constant,
    as_poly,
    atoms_of,
    merge,
    raised,
    scaled,
    single,
    times,
)

type Assignment = Mapping[Atom, Atom]


def new_point(sort: Any, variable: Callable[[Any], Atom], world: World) -> Atom:
    """A point whose every component is a variable."""
    if sort is not None and sort[0] == "tuple":
        return world.atom(Kind.TUPLE, parts=tuple(new_point(part, variable, world) for part in sort[1]))
    return variable(sort)


def as_point(poly: Poly, where: Where) -> Atom:
    poly = algebra.tidy(poly, where)
    atom = next((atom for monomial in poly for atom, _ in monomial), None)
    if atom is not None and atom.kind in (Kind.VARIABLE, Kind.COORDINATE) and poly == single(atom):
        return atom
    return where.world.atom(Kind.VALUE, body=poly)


def as_number(point: Atom) -> Poly:
    if point.kind not in (Kind.VALUE, Kind.VARIABLE, Kind.COORDINATE):
        raise Unsupported("a tuple is used as a number")
    return dict(point.body) if point.kind == Kind.VALUE else single(point)


def coordinate(sample: Atom, index: Atom, sort: Any, world: World, path: tuple[int, ...] = ()) -> Atom:
    if sort is not None and sort[0] == "tuple":
        parts = (coordinate(sample, index, part, world, (*path, k)) for k, part in enumerate(sort[1]))
        return world.atom(Kind.TUPLE, parts=tuple(parts))
    return world.atom(Kind.COORDINATE, path, (sample, index))


def delta(first: Atom, second: Atom, world: World, kind: str = Kind.DELTA) -> Poly:
    if first == second:
        return ONE
    if first.kind == second.kind == Kind.TUPLE:
        result = ONE
        for pair in zip(first.parts, second.parts, strict=True):
            result = times(result, delta(*pair, world))
        return result
    if Kind.TUPLE in (first.kind, second.kind):
        raise Unsupported("a tuple is compared with a single point")
    if all(point.kind == Kind.VALUE and as_constant(dict(point.body)) is not None for point in (first, second)):
        return {}
    return single(world.atom(kind, parts=tuple(sorted((first, second)))))


def substitute(poly: Poly, assignment: Assignment, world: World) -> Poly:
    total: Poly = {}
    for monomial, coefficient in poly.items():
        accumulate(total, as_poly(substitute_product(monomial, assignment, world)), coefficient)
    return total


def substitute_product(monomial: Monomial, assignment: Assignment, world: World) -> Term:
    coefficient: Any = 1
    result: Monomial = ()
    for atom, exponent in monomial:
        term = substitute_atom(atom, assignment, world)
        if exponent != 1:
            renamed = term[0] == 1 and len(term[1]) == 1 and term[1][0][1] == 1 and term[1][0][0].tag == atom.tag
            term = (1, raised(term[1], exponent)) if renamed else algebra.term_power(term, exponent, world.everywhere)
        coefficient, result = coefficient * term[0], merge(result, term[1])
    return coefficient, result


def substitute_atom(atom: Atom, assignment: Assignment, world: World) -> Term:
    relevant = tuple([(name, assignment[name]) for name in atom.free if name in assignment])
    if not relevant:
        return 1, ((atom, 1),)
    key = (atom, relevant)
    if key not in world.substituted:
        world.substituted[key] = algebra.factor(_rebuild(atom, dict(relevant), world), world.everywhere)
    return world.substituted[key]


def _rebuild(atom: Atom, assignment: Assignment, world: World) -> Poly:
    kind, where = atom.kind, world.everywhere
    if kind in (Kind.VARIABLE, Kind.SYMBOL, Kind.COORDINATE):
        return as_number(_move(atom, assignment, world))
    if kind in (Kind.SUM, Kind.EXP):
        body = substitute(dict(atom.body), assignment, world)
        return body if kind == Kind.SUM else algebra.exp(body, where)
    if kind in (Kind.ABS, Kind.LOG):
        term = substitute_atom(atom.parts[0], assignment, world)
        if kind == Kind.ABS or not term[0]:
            return as_poly(algebra.magnitude(term, where))
        alone = len(term[1]) == 1 and abs(term[0]) == 1 and term[1][0][0].kind != Kind.PRODUCT
        return scaled(algebra.log(term, where.given(atoms_of(term[1]))), 1, () if alone else raised(term[1], 0))
    if kind in (Kind.INTEGRAL, Kind.PRODUCT):
        variables, term = unbind(atom, assignment, world)
        if kind == Kind.PRODUCT:
            return integration.product(variables[0], term, where)
        targets = set(assignment.values())
        if len(targets) == len(assignment) and all(t.kind == Kind.VARIABLE and t not in atom.free for t in targets):
            return scaled(integration.close(frozenset(variables), term[1], world), term[0])
        return integration.integrate(variables, as_poly(term), where)
    parts = tuple([_move(part, assignment, world) for part in atom.parts])
    if kind in (Kind.DELTA, Kind.KRONECKER):
        return delta(parts[0], parts[1], world, kind)
    return single(world.atom(kind, atom.label, parts))


def _move(point: Atom, assignment: Assignment, world: World) -> Atom:
    if point.free.isdisjoint(assignment):
        return point
    if point in assignment:
        return assignment[point]
    if point.kind == Kind.VALUE:
        return as_point(substitute(dict(point.body), assignment, world), world.everywhere)
    parts = tuple([_move(part, assignment, world) for part in point.parts])
    if point.kind == Kind.COORDINATE and parts[0].kind == Kind.TABLE:
        entry = dict(zip(parts[0].parts[::2], parts[0].parts[1::2], strict=True))[parts[1]]
        for position in point.label:
            entry = entry.parts[position]
        return entry
    return world.atom(point.kind, point.label, parts)


def unbind(atom: Atom, assignment: Assignment, world: World) -> tuple[list[Atom], Term]:
    """New variables in place of the bound ones, and the body in them."""
    names = {variable: world.fresh(variable.label[1]) for variable in atom.parts}
    return list(names.values()), substitute_product(atom.body[0][0], {**assignment, **names}, world)


def bind(kind: str, variables: Collection[Atom], monomial: Monomial, world: World) -> Poly:
    """The atom that binds `variables` in `monomial`, under names that do not depend on theirs."""
    height = 1 + max(atom.height for atom, _ in monomial)
    names = {}
    for position, variable in enumerate(_canonical_order(variables, monomial)):
        names[variable] = world.atom(Kind.VARIABLE, ((height, position), variable.label[1]))
        names[variable].height = height
    coefficient, body = substitute_product(monomial, names, world)
    if kind == Kind.PRODUCT and (coefficient != 1 or len(body) != 1):
        raise Unsupported("the factors of a sample's density change with the name of its index")
    return scaled(single(world.atom(kind, parts=tuple(names.values()), body={body: 1})), coefficient)


def _canonical_order(variables: Collection[Atom], monomial: Monomial) -> list[Atom]:
    """Colour refinement. Any order is sound; this one makes equal integrals look equal."""
    colours = {variable: variable.tag for variable in sorted(variables)}
    while (classes := len(set(colours.values()))) < len(colours):
        colours = {
            v: hash((c, _product_colour([f for f in monomial if v in f[0].free], {**colours, v: -1})))
            for v, c in colours.items()
        }
        if len(set(colours.values())) == classes:
            found = list(colours.values())
            tied = min((v for v in colours if found.count(colours[v]) > 1), key=colours.__getitem__)
            colours[tied] = hash((colours[tied], 1))
    return sorted(colours, key=colours.__getitem__)


def _product_colour(factors: Any, colours: dict[Atom, int]) -> int:
    return sum([hash((_colour(atom, colours), exponent)) for atom, exponent in factors])


def _colour(atom: Atom, colours: dict[Atom, int]) -> int:
    if atom.free.isdisjoint(colours) or atom in colours:
        return colours.get(atom, atom)
    if atom.kind in (Kind.INTEGRAL, Kind.PRODUCT):
        colours = {**colours, **dict.fromkeys(atom.parts, 0)}
    parts = [_colour(part, colours) for part in atom.parts]
    body = sum([hash((abs(c), _product_colour(monomial, colours))) for monomial, c in atom.body])
    return hash((atom.tag, body, *(sorted(parts) if atom.kind in (Kind.DELTA, Kind.KRONECKER) else parts)))
