"""Where an atom is non-zero, and its sign. "No" means "not shown"; "yes" holds almost everywhere on `where`."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import permutations, product
from typing import Any

from symgibbs.core import algebra, integration, renaming
from symgibbs.core.atoms import (
    ABS,
    COORDINATE,
    DELTA,
    DENSITY,
    EXP,
    FUNCTION,
    INTEGRAL,
    KRONECKER,
    LOG,
    ONE,
    PRIME,
    PRODUCT,
    SUM,
    SYMBOL,
    VARIABLE,
    Atom,
    Monomial,
    Poly,
    Term,
    Unsupported,
    Where,
    World,
    atoms_of,
    leaves,
    merge,
    minus,
    raised,
    scaled,
    single,
)  # fmt: skip

UNKNOWN, NONNEGATIVE, POSITIVE = range(3)
MAX_OPEN_QUESTIONS, MAX_OPEN_INTEGRALS, MAX_QUESTIONS = 40, 3, 400
MAX_HYPOTHESES_COMBINED = 3


def _ask(question: tuple[str, Atom, frozenset[Atom]], world: World, answer: Callable[[], Any]) -> Any:
    """Answer once, without circles, and with bounded effort. A failure inside an open question is provisional."""
    if question in world.memo:
        return world.memo[question]
    if question in world.failed or question in world.doubtful or question in world.open:
        return 0
    world.effort = world.effort + 1 if world.open else 0
    integrals = len({atom for _, atom, _ in [*world.open, question] if atom.kind == INTEGRAL})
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
    if atom in where.facts or atom.kind in (EXP, PRIME) or integration.is_index(atom):
        return True
    if atom.kind in (SYMBOL, FUNCTION, DENSITY) and atom.label.nonzero:
        return True
    return bool(_ask(("nonzero", atom, where.facts), where.world, lambda: _nonzero(atom, where)))


def _directly(atom: Atom, where: Where) -> bool:
    if atom.kind == ABS:
        return nonzero(atom.parts[0], where)
    for rule in where.world.rules:
        for conclusion in rule.conclusions:
            for assignment in _matches(conclusion, atom, rule.variables, where.world):
                if _premises_hold(rule.premises, rule.variables, assignment, where):
                    return True
    if atom.kind in (INTEGRAL, PRODUCT):
        variables, body = integration.opened(atom, where)
        if atom.kind == PRODUCT:
            return all(nonzero(each, _with_consequences(where, each)) for each in atoms_of(body[1]))
        if term_sign(body, where) and _somewhere(frozenset(variables), atoms_of(body[1]), where, atom.variables):
            return True
    if atom.kind == LOG:
        return nonzero(atom.parts[0], where) and max(_above_one(atom.parts[0], where)) == POSITIVE
    return atom.kind != DENSITY and any(_level(side, where, atom) == POSITIVE for side in _both_sides(atom))


def _matches(pattern: Atom, target: Atom, variables: frozenset[Atom], world: World) -> Iterator[dict[Atom, Atom]]:
    if pattern.shape == target.shape:
        wanted = sorted(pattern.free & variables)
        flat = [[leaf for part in atom.parts for leaf in leaves(part)] for atom in (pattern, target)]
        aligned = dict(zip(*flat, strict=False)) if pattern.kind in (DENSITY, FUNCTION) else {}
        options = [_alike(v, [aligned[v]] if v in aligned else target.points) for v in wanted]
        for choice in product(*options):
            assignment = dict(zip(wanted, choice, strict=True))
            if renaming.substitute_atom(pattern, assignment, world)[1] == ((target, 1),):
                yield assignment


def _alike(variable: Atom, points: Iterable[Atom]) -> list[Atom]:
    """The points that `variable` may stand for."""
    points, sort = sorted(points), variable.label[1]
    read = [point.parts for point in points if point.kind == COORDINATE and point.parts[0].kind == VARIABLE]
    in_range = {index for sample, index in read if sort is not None and sort == ("index", sample.label[1][1])}
    return [p for p in points if p in in_range or sort == (p.label[1] if p.kind == VARIABLE else None)]


def _completions(
    variables: frozenset[Atom], assignment: dict[Atom, Atom], points: Iterable[Atom], world: World
) -> Iterator[dict[Atom, Atom]]:
    """Each way to give the other variables values. No space is empty, so an arbitrary point is one of them."""
    others, points = sorted(variables.difference(assignment)), list(points)
    options = [[*_alike(v, points), world.atom(VARIABLE, ("any", v.label[1]))] for v in others]
    for choice in product(*options):
        world.tick()
        yield {**assignment, **dict(zip(others, choice, strict=True))}


def _known_points(where: Where) -> frozenset[Atom]:
    return frozenset[Atom]().union(*[fact.points for fact in where.facts])


def _premises_hold(
    premises: Iterable[Atom], variables: frozenset[Atom], partial: dict[Atom, Atom], where: Where
) -> bool:
    variables = variables.intersection(v for premise in premises for v in premise.free)
    points = _known_points(where) if variables.difference(partial) else ()
    return any(
        all(nonzero_term(renaming.substitute_atom(premise, assignment, where.world), where) for premise in premises)
        for assignment in _completions(variables, partial, points, where.world)
    )


def _somewhere(bound: frozenset[Atom], atoms: list[Atom], where: Where, used: frozenset[Atom]) -> bool:
    """Whether the atoms are non-zero together for a set of values of `bound` that is not null."""
    where.world.tick()
    if not all(nonzero(atom, where) for atom in atoms if bound.isdisjoint(atom.free)):
        return False
    atoms = [atom for atom in atoms if atom.kind != EXP and not bound.isdisjoint(atom.free)]
    if not atoms:
        return True
    # A witness must be independent of the other points, or it could lie on a diagonal; a delta puts its mass there.
    pinned = {variable for atom in atoms if atom.kind == DELTA for variable in atom.free}
    for assignment in _witnesses(bound, atoms, where):
        taken = [v for variable, point in assignment.items() if variable not in pinned for v in point.variables]
        if used.isdisjoint(taken) and len(set(taken)) == len(taken):
            coefficient, body = renaming.substitute_product(tuple((a, 1) for a in atoms), assignment, where.world)
            if coefficient and _somewhere(bound.difference(assignment), atoms_of(body), where, used.union(taken)):
                return True
    for atom in sorted(
        atoms, key=lambda atom: atom.kind in (INTEGRAL, SUM)
    ):  # no measure is zero, so a point can be drawn from it
        drawn = _drawn_from(atom, bound, where)
        if drawn and (bound & atom.free) == set(drawn):
            if _somewhere(
                bound.difference(drawn), atoms, _with_consequences(where.given([atom]), atom), used.union(drawn)
            ):
                return True
    return False


def _drawn_from(atom: Atom, bound: frozenset[Atom], where: Where) -> list[Atom]:
    """The bound variables over which the atom has a non-zero integral."""
    if atom.kind in (INTEGRAL, SUM):
        own = bound & atom.free
        try:
            return (
                sorted(own)
                if nonzero_term(algebra.factor(integration.integrate(own, single(atom), where), where), where)
                else []
            )
        except Unsupported:
            return []
    if atom.kind != PRODUCT:
        return integration.drawn_by(atom, bound)
    each = atom.body[0][0][0][0]
    if each.kind != DENSITY or any(not parameter.free.isdisjoint(bound) for parameter in each.parts[1:]):
        return []
    read = leaves(each.parts[0])
    samples = {point.parts[0] for point in read if point.kind == COORDINATE and point.parts[1] == atom.parts[0]}
    plain = all(point.kind == COORDINATE for point in read) and len(set(read)) == len(read)
    return list(samples) if plain and len(samples) == 1 and samples <= bound else []


def _witnesses(bound: frozenset[Atom], atoms: list[Atom], where: Where) -> Iterator[dict[Atom, Atom]]:
    """Values for some bound variables, among the points at which a density is known to be non-zero."""
    density = next((a for a in atoms if a.kind == DENSITY and not bound.isdisjoint(leaves(a.parts[0]))), None)
    if density is None:
        variable = min(bound & atoms[0].free)
        points = _known_points(where).union(*(atom.points for atom in atoms if atom.kind == DELTA))
        yield from ({variable: point} for point in _alike(variable, points) if bound.isdisjoint(point.free))
        return
    own = leaves(density.parts[0])
    for known in sorted({fact.parts[0] for fact in where.facts if fact.kind == DENSITY}):
        pairs = list(zip(own, leaves(known), strict=False))
        if len(own) == len(leaves(known)) and all(_alike(v, [p]) if v in bound else v == p for v, p in pairs):
            yield {variable: point for variable, point in pairs if variable in bound}


def _nonzero(atom: Atom, where: Where) -> bool:
    """The outermost question adds what the facts imply: a non-zero integral has a witness, and the rules apply."""
    extended = where.world.atom(PRIME, 1)  # a fact that says nothing: it marks that this was done
    if extended in where.facts:
        return _directly(atom, where) or _by_cases(atom, where)
    where = _with_consequences(where.given([extended]), atom)
    if nonzero(atom, where):
        return True
    if atom.kind not in (DENSITY, INTEGRAL, PRODUCT):
        return False
    richer = _with_consequences(where.given(_conclusions(atom, where)), atom)
    return richer.facts != where.facts and nonzero(atom, richer)


def _with_consequences(where: Where, target: Atom) -> Where:
    related = [fact for fact in sorted(where.facts) if not fact.variables.isdisjoint(target.variables)]
    return where.given(new for fact in related for new in _consequences(fact, target, where))


def _by_cases(atom: Atom, where: Where) -> bool:
    """A non-zero sum has a non-zero term, and a non-zero delta makes two points equal."""
    for fact in sorted(where.facts):
        for variable, value in (fact.parts, fact.parts[::-1]) if fact.kind == DELTA else ():
            if variable in atom.variables and value.variables.isdisjoint(atom.variables):
                coefficient, moved = renaming.substitute_atom(atom, {variable: value}, where.world)
                inner = where._replace(facts=where.facts - {fact})
                if coefficient and all(nonzero(a, _with_consequences(inner, a)) for a in atoms_of(moved)):
                    return True
        if fact.kind == SUM and not fact.variables.isdisjoint(atom.variables):
            cases = [where.given(atoms_of(monomial)) for monomial, _ in fact.body]
            if all(case.facts != where.facts for case in cases):
                return all(nonzero(atom, _with_consequences(case, atom)) for case in cases)
    return False


def _conclusions(target: Atom, where: Where) -> Iterator[Atom]:
    """The sums, integrals and products that the rules show to be non-zero at the target's points."""
    for rule in where.world.rules:
        for conclusion in rule.conclusions:
            variables = sorted(rule.variables & conclusion.free)
            if conclusion.kind in (SUM, INTEGRAL, PRODUCT) and conclusion.shape != target.shape and variables:
                for choice in permutations(sorted(target.points), len(variables)):
                    assignment = dict(zip(variables, choice, strict=True))
                    fits = all(_alike(variable, [point]) for variable, point in assignment.items())
                    if fits and _premises_hold(rule.premises, rule.variables, assignment, where):
                        yield from atoms_of(renaming.substitute_atom(conclusion, assignment, where.world)[1])


def _consequences(fact: Atom, target: Atom, where: Where) -> list[Atom]:
    world = where.world
    if fact.kind == INTEGRAL:
        if ("witness", fact) not in world.memo:
            world.memo["witness", fact] = atoms_of(renaming.unbind(fact, {}, world)[1][1])
        return world.memo["witness", fact]
    if fact.kind == PRODUCT:
        instances = ({fact.parts[0]: index} for index in _alike(fact.parts[0], target.points))
        return [a for each in instances for a, _ in renaming.substitute_product(fact.body[0][0], each, world)[1]]
    return list(fact.parts) if fact.kind in (ABS, LOG) else []


def sign(atom: Atom, where: Where) -> int:
    """1 if the atom is never negative, -1 if it is never positive, and 0 if neither is shown."""
    if atom.kind in (EXP, PRIME, ABS, DELTA, KRONECKER, DENSITY, PRODUCT) or integration.is_index(atom):
        return 1
    if atom.kind in (SYMBOL, FUNCTION) and atom.label.sign:
        return atom.label.sign
    if not where.world.bounds and atom.kind not in (SUM, INTEGRAL, LOG):
        return 0
    if not any(bound.premises for bound in where.world.bounds):
        where = where.world.everywhere
    return _ask(("sign", atom, where.facts), where.world, lambda: _sign(atom, where))


def _sign(atom: Atom, where: Where) -> int:
    if atom.kind == INTEGRAL:
        plain = all(a.kind in (EXP, DENSITY, PRODUCT, DELTA) for a, _ in atom.body[0][0])
        if known := 1 if plain else term_sign(integration.opened(atom, where)[1], where):
            return known
    levels = _above_one(atom.parts[0], where) if atom.kind == LOG else (UNKNOWN, UNKNOWN)
    if not any(levels):
        levels = (_level(side, where, atom, NONNEGATIVE) for side in _both_sides(atom))  # type: ignore[assignment]
    return next((direction for direction, level in zip((1, -1), levels, strict=True) if level), 0)


def _both_sides(atom: Atom) -> tuple[Poly, Poly]:
    value = dict(atom.body) if atom.kind == SUM else single(atom)
    return value, scaled(value, -1)


def _above_one(atom: Atom, where: Where) -> tuple[int, int]:
    """How surely |atom| is above 1, and how surely below."""
    if atom.kind == PRIME:
        return POSITIVE, UNKNOWN
    gap = algebra.tidy(minus(scaled(single(atom), sign(atom, where)), ONE), where)
    return (_level(gap, where), _level(scaled(gap, -1), where)) if sign(atom, where) else (UNKNOWN, UNKNOWN)


def term_sign(term: Term, where: Where, unknown: Atom | None = None) -> int:
    result = 1 if term[0] >= 0 else -1
    inside = where.given(atoms_of(term[1]))
    for atom, exponent in term[1]:
        if exponent % 2:
            own = 0 if atom == unknown else sign(atom, inside)
            result *= own if exponent.denominator == 1 else own > 0
    return result


def is_nonnegative(poly: Poly, where: Where) -> bool:
    return _has_level(poly, where, NONNEGATIVE)


def is_positive(poly: Poly, where: Where) -> bool:
    return _has_level(poly, where, POSITIVE)


def _has_level(poly: Poly, where: Where, wanted: int) -> bool:
    term = algebra.factor(poly, where) if len(poly) < 50 else (0, ())
    if term[0] and term_sign(term, where) > 0 and (wanted < POSITIVE or nonzero_term(term, where)):
        return True
    return _level(algebra.tidy(poly, where), where, None, wanted) == wanted


def _level(
    poly: Poly, where: Where, unknown: Atom | None = None, wanted: int = POSITIVE, budget: int = MAX_HYPOTHESES_COMBINED
) -> int:
    """A sum of non-negative terms, after non-negative multiples of the hypotheses are taken from it."""
    doubtful = [m for m, c in poly.items() if term_sign((c, m), where, unknown) <= 0]
    if not doubtful and (
        wanted < POSITIVE or any(unknown not in atoms_of(m) and nonzero_term((c, m), where) for m, c in poly.items())
    ):
        return wanted
    best = UNKNOWN if doubtful else NONNEGATIVE
    targets = doubtful[:1] or (list(poly) if len(poly) == 1 else [])
    for target in targets if budget else ():
        for gap, strict in _bounds_about(target, poly, where):
            for multiple in _multiples(target, poly[target], gap, where, unknown):
                rest = algebra.tidy(minus(poly, scaled(gap, *multiple)), where, divide=False)
                if target not in rest and (found := _level(rest, where, unknown, wanted, budget - 1)):
                    if found == wanted or (strict and nonzero_term(multiple, where)):
                        return wanted
                    best = NONNEGATIVE
    return best


def _bounds_about(target: Monomial, poly: Poly, where: Where) -> Iterator[tuple[Poly, bool]]:
    shapes = {atom.shape for monomial in ([target] if target else poly) for atom, _ in monomial}
    points = frozenset[Atom]().union(*[atom.points for monomial in poly for atom, _ in monomial])
    for kink in {atom for monomial in poly for atom, exponent in monomial if atom.kind == ABS and exponent == 1}:
        yield from ((minus(single(kink), side), False) for side in _both_sides(kink.parts[0]))
    for bound in where.world.bounds:
        related = any(atom.shape in shapes for monomial in bound.gap for atom, _ in monomial)
        if len(bound.variables) < 4 and (related or (not target and () in bound.gap and not bound.variables)):
            for assignment in _completions(bound.variables, {}, points, where.world):
                if _premises_hold(bound.premises, frozenset(), assignment, where):
                    gap = renaming.substitute(bound.gap, assignment, where.world)
                    yield algebra.tidy(gap, where, divide=False) if assignment else gap, bound.strict


def _multiples(target: Monomial, coefficient: Any, gap: Poly, where: Where, unknown: Atom | None) -> Iterator[Term]:
    """Non-negative terms that turn a term of `gap` into the target."""
    for monomial, own in gap.items():
        if (not target and monomial) or (target and set(atoms_of(monomial)).isdisjoint(atoms_of(target))):
            continue
        ratio = (Fraction(coefficient) / own, tuple(item for item in merge(target, raised(monomial, -1)) if item[1]))
        if term_sign(ratio, where, unknown) > 0:
            yield ratio
