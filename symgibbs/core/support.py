"""Where an atom is non-zero. "No" means "not shown"; "yes" holds almost everywhere on `where`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import permutations, product
from typing import Any

from symgibbs.core import algebra, integration, renaming, signs
from symgibbs.core.atoms import NOTHING, Atom, Kind, Term, Unsupported, Where, World, atoms_of, leaves, single

MAX_OPEN_QUESTIONS, MAX_OPEN_INTEGRALS, MAX_QUESTIONS = 40, 3, 400


def ask(question: tuple[str, Atom, frozenset[Atom]], world: World, answer: Callable[[], Any]) -> Any:
    """Answer once, without circles, and with bounded effort. A failure inside an open question is provisional."""
    if question in world.memo:
        return world.memo[question]
    if question in world.failed or question in world.doubtful or question in world.open:
        return 0
    world.effort = world.effort + 1 if world.open else 0
    integrals = len({atom for _, atom, _ in [*world.open, question] if atom.kind == Kind.INTEGRAL})
    if len(world.open) >= MAX_OPEN_QUESTIONS or integrals > MAX_OPEN_INTEGRALS or world.effort > MAX_QUESTIONS:
        return 0
    world.tick()
    world.open[question] = None
    try:
        result = answer()
    finally:
        del world.open[question]
    if result:
        world.memo[question] = result
        world.doubtful = {other for other in world.doubtful if other[2] != question[2] and world.open}
    elif world.open:
        world.doubtful.add(question)
    else:
        world.failed.add(question)
        world.doubtful.clear()
    return result


def nonzero_term(term: Term, where: Where) -> bool:
    return bool(term[0]) and all(nonzero(atom, where) for atom, _ in term[1])


def nonzero(atom: Atom, where: Where) -> bool:
    if atom in where.facts or _never_zero(atom):
        return True
    return bool(ask(("nonzero", atom, where.facts), where.world, lambda: _nonzero(atom, where)))


def _never_zero(atom: Atom) -> bool:
    declared = atom.kind in (Kind.SYMBOL, Kind.FUNCTION, Kind.DENSITY) and atom.label.nonzero
    return declared or atom.kind in (Kind.EXP, Kind.PRIME) or integration.is_index(atom)


def _directly(atom: Atom, where: Where) -> bool:
    if atom.kind == Kind.ABS:
        return nonzero(atom.parts[0], where)
    for rule in where.world.rules:
        for conclusion in rule.conclusions:
            for assignment in _matches(conclusion, atom, rule.variables, where.world):
                if premises_hold(rule.premises, rule.variables, assignment, where):
                    return True
    if atom.kind in (Kind.INTEGRAL, Kind.PRODUCT):
        variables, body = integration.opened(atom, where)
        if atom.kind == Kind.PRODUCT:
            return all(nonzero(each, _with_consequences(where, each)) for each in atoms_of(body[1]))
        if signs.term_sign(body, where) and _somewhere(frozenset(variables), atoms_of(body[1]), where, atom.variables):
            return True
    return atom.kind != Kind.DENSITY and signs.has_strict_sign(atom, where)


def _matches(pattern: Atom, target: Atom, variables: frozenset[Atom], world: World) -> Iterator[dict[Atom, Atom]]:
    if pattern.shape == target.shape:
        wanted = sorted(pattern.free & variables)
        flat = [[leaf for part in atom.parts for leaf in leaves(part)] for atom in (pattern, target)]
        aligned = dict(zip(*flat, strict=False)) if pattern.kind in (Kind.DENSITY, Kind.FUNCTION) else {}
        options = [_alike(v, [aligned[v]] if v in aligned else target.points) for v in wanted]
        for choice in product(*options):
            assignment = dict(zip(wanted, choice, strict=True))
            if renaming.substitute_atom(pattern, assignment, world)[1] == ((target, 1),):
                yield assignment


def _alike(variable: Atom, points: Iterable[Atom]) -> list[Atom]:
    """The points that `variable` may stand for."""
    points, sort = sorted(points), variable.label[1]
    read = [point.parts for point in points if point.kind == Kind.COORDINATE and point.parts[0].kind == Kind.VARIABLE]
    in_range = {index for sample, index in read if sort is not None and sort == ("index", sample.label[1][1])}
    return [p for p in points if p in in_range or sort == (p.label[1] if p.kind == Kind.VARIABLE else None)]


def completions(
    variables: frozenset[Atom], assignment: dict[Atom, Atom], points: Iterable[Atom], world: World
) -> Iterator[dict[Atom, Atom]]:
    """Each way to give the other variables values. No space is empty, so an arbitrary point is one of them."""
    others, points = sorted(variables.difference(assignment)), list(points)
    options = [[*_alike(v, points), world.atom(Kind.VARIABLE, ("any", v.label[1]))] for v in others]
    for choice in product(*options):
        world.tick()
        yield {**assignment, **dict(zip(others, choice, strict=True))}


def _known_points(where: Where) -> frozenset[Atom]:
    return NOTHING.union(*[fact.points for fact in where.facts])


def premises_hold(
    premises: Iterable[Atom], variables: frozenset[Atom], partial: dict[Atom, Atom], where: Where
) -> bool:
    variables = variables.intersection(v for premise in premises for v in premise.free)
    points = _known_points(where) if variables.difference(partial) else ()
    return any(
        all(nonzero_term(renaming.substitute_atom(premise, assignment, where.world), where) for premise in premises)
        for assignment in completions(variables, partial, points, where.world)
    )


def _somewhere(bound: frozenset[Atom], atoms: list[Atom], where: Where, used: frozenset[Atom]) -> bool:
    """Whether the atoms are non-zero together for a set of values of `bound` that is not null."""
    where.world.tick()
    if not all(nonzero(atom, where) for atom in atoms if bound.isdisjoint(atom.free)):
        return False
    atoms = [atom for atom in atoms if not bound.isdisjoint(atom.free) and not _never_zero(atom)]
    if not atoms:
        return True
    # A witness must be independent of the other points, or it could lie on a diagonal; a delta puts its mass there.
    pinned = {variable for atom in atoms if atom.kind == Kind.DELTA for variable in atom.free}
    for assignment in _witnesses(bound, atoms, where):
        taken = [v for variable, point in assignment.items() if variable not in pinned for v in point.variables]
        if used.isdisjoint(taken) and len(set(taken)) == len(taken):
            coefficient, body = renaming.substitute_product(tuple((a, 1) for a in atoms), assignment, where.world)
            if coefficient and _somewhere(bound.difference(assignment), atoms_of(body), where, used.union(taken)):
                return True
    for atom in sorted(atoms, key=lambda atom: atom.kind in (Kind.INTEGRAL, Kind.SUM)):
        if not _is_somewhere_nonzero(atom, drawn := bound & atom.free, where):
            continue
        if _somewhere(bound - drawn, atoms, _with_consequences(where.given([atom]), atom), used | drawn):
            return True
    return False


def _is_somewhere_nonzero(atom: Atom, drawn: frozenset[Atom], where: Where) -> bool:
    """Whether the atom has a non-zero integral over these variables. No measure is zero."""
    if atom.kind in (Kind.INTEGRAL, Kind.SUM):
        try:
            total = integration.integrate(drawn, single(atom), where)
            return nonzero_term(algebra.factor(total, where), where)
        except Unsupported:
            return False
    if atom.kind != Kind.PRODUCT:
        return drawn == set(integration.drawn_by(atom, drawn))
    each = atom.body[0][0][0][0]
    if each.kind != Kind.DENSITY or any(not parameter.free.isdisjoint(drawn) for parameter in each.parts[1:]):
        return False
    read, one_draw = leaves(each.parts[0]), (*drawn, *atom.parts)
    return len(set(read)) == len(read) and all(p.kind == Kind.COORDINATE and p.parts == one_draw for p in read)


def _witnesses(bound: frozenset[Atom], atoms: list[Atom], where: Where) -> Iterator[dict[Atom, Atom]]:
    """Values for some bound variables, among the points at which a density is known to be non-zero."""
    density = next((a for a in atoms if a.kind == Kind.DENSITY and not bound.isdisjoint(leaves(a.parts[0]))), None)
    if density is None:
        variable = min(bound & atoms[0].free)
        points = _known_points(where).union(*(atom.points for atom in atoms if atom.kind == Kind.DELTA))
        yield from ({variable: point} for point in _alike(variable, points) if bound.isdisjoint(point.free))
        return
    own = leaves(density.parts[0])
    for known in sorted({fact.parts[0] for fact in where.facts if fact.kind == Kind.DENSITY}):
        pairs = list(zip(own, leaves(known), strict=False))
        if len(own) == len(leaves(known)) and all(_alike(v, [p]) if v in bound else v == p for v, p in pairs):
            yield {variable: point for variable, point in pairs if variable in bound}


def _nonzero(atom: Atom, where: Where) -> bool:
    """The outermost question adds what the facts imply: a non-zero integral has a witness, and the rules apply."""
    if _extended(where) in where.facts:
        return _directly(atom, where) or _by_cases(atom, where)
    where = _with_consequences(where.given([_extended(where)]), atom)
    if nonzero(atom, where):
        return True
    if atom.kind not in (Kind.DENSITY, Kind.INTEGRAL, Kind.PRODUCT):
        return False
    richer = _with_consequences(where.given(_conclusions(atom, where)), atom)
    return richer.facts != where.facts and nonzero(atom, richer)


def _extended(where: Where) -> Atom:
    """A fact that says nothing. It marks that the facts have been extended."""
    return where.world.atom(Kind.PRIME, 1)


def _with_consequences(where: Where, target: Atom) -> Where:
    related = [fact for fact in sorted(where.facts) if not fact.variables.isdisjoint(target.variables)]
    return where.given(new for fact in related for new in _consequences(fact, target, where))


def _by_cases(atom: Atom, where: Where) -> bool:
    """A non-zero sum has a non-zero term, and a non-zero delta makes two points equal."""
    for fact in sorted(where.facts):
        for variable, value in (fact.parts, fact.parts[::-1]) if fact.kind == Kind.DELTA else ():
            if variable in atom.variables and value.variables.isdisjoint(atom.variables):
                coefficient, moved = renaming.substitute_atom(atom, {variable: value}, where.world)
                afresh = where._replace(facts=where.facts - {fact, _extended(where)})
                if nonzero_term((coefficient, moved), afresh):
                    return True
        if fact.kind == Kind.SUM and fact.variables and atom.variables:
            cases = [where.given(atoms_of(monomial)) for monomial, _ in fact.body]
            if all(case.facts != where.facts for case in cases):
                return all(nonzero(atom, _with_consequences(case, atom)) for case in cases)
    return False


def _conclusions(target: Atom, where: Where) -> Iterator[Atom]:
    """The sums, integrals and products that the rules show to be non-zero at the target's points."""
    for rule in where.world.rules:
        for conclusion in rule.conclusions:
            variables = sorted(rule.variables & conclusion.free)
            is_compound = conclusion.kind in (Kind.SUM, Kind.INTEGRAL, Kind.PRODUCT)
            if is_compound and variables and conclusion.shape != target.shape:
                for choice in permutations(sorted(target.points), len(variables)):
                    assignment = dict(zip(variables, choice, strict=True))
                    fits = all(_alike(variable, [point]) for variable, point in assignment.items())
                    if fits and premises_hold(rule.premises, rule.variables, assignment, where):
                        yield from atoms_of(renaming.substitute_atom(conclusion, assignment, where.world)[1])


def _consequences(fact: Atom, target: Atom, where: Where) -> list[Atom]:
    world = where.world
    if fact.kind == Kind.INTEGRAL:
        if ("witness", fact) not in world.memo:
            world.memo["witness", fact] = atoms_of(renaming.unbind(fact, {}, world)[1][1])
        return world.memo["witness", fact]
    if fact.kind == Kind.PRODUCT:
        instances = ({fact.parts[0]: index} for index in _alike(fact.parts[0], target.points))
        return [a for each in instances for a, _ in renaming.substitute_product(fact.body[0][0], each, world)[1]]
    return list(fact.parts) if fact.kind in (Kind.ABS, Kind.LOG) else []
