"""Integration over a sample of symbolic size whose weight is a product over its coordinates.

If the rest of the integrand reads k distinct coordinates, these become k independent draws, and the other n − k
give the mass of one draw to that power. Indices that may coincide are split into cases by Kronecker deltas.
"""

from collections.abc import Iterator

from symgibbs.core import algebra, integration, renaming
from symgibbs.core.atoms import (
    ONE,
    Atom,
    Kind,
    Monomial,
    Poly,
    Where,
    World,
    accumulate,
    as_poly,
    atoms_of,
    constant,
    leaves,
    minus,
    scaled,
    times,
    without,
)


def factorise(bound: frozenset[Atom], monomial: Monomial, where: Where) -> integration.Step:
    for sample in sorted(bound):
        sort = sample.label[1]
        if sort is not None and sort[0] == "sample" and (total := _over_sample(sample, monomial, where)) is not None:
            return bound - {sample}, total
    return None


def _over_sample(sample: Atom, monomial: Monomial, where: Where) -> Poly | None:
    world = where.world
    weighting = tuple(item for item in monomial if _indices_read(item[0], sample) is None)
    rest = without(monomial, *atoms_of(weighting))
    indices = sorted(set().union(*(_indices_read(atom, sample) or () for atom, _ in rest)))
    draws = [renaming.new_point(sample.label[1][2], world.fresh, world) for _ in range(len(indices) + 1)]
    weights = [_weight_of_one_draw(weighting, sample, draw, where) for draw in draws]
    if not weighting or weights[-1] is None:
        return None
    mass = algebra.factor(integration.integrate(leaves(draws[-1]), weights[-1], where), where)
    total: Poly = {}
    for blocks, case in _coincidences(indices, world):
        table = tuple(entry for block, draw in zip(blocks, draws, strict=False) for i in block for entry in (i, draw))
        value = renaming.substitute({rest: 1}, {sample: world.atom(Kind.TABLE, parts=table)}, world)
        for weight in weights[: len(blocks)]:
            value = times(value, weight or {})
        value = integration.integrate([v for draw in draws[: len(blocks)] for v in leaves(draw)], value, where)
        others = algebra.power(mass, minus(integration.size_of(sample), constant(len(blocks))), where)
        accumulate(total, times(times(value, case), others))
    return total


def _indices_read(atom: Atom, sample: Atom) -> set[Atom] | None:
    """The indices at which `atom` reads the sample, or None if it reads all of it."""
    if sample not in atom.free or atom == sample:
        return None if atom == sample else set()
    if atom.kind == Kind.COORDINATE and atom.parts[0] == sample:
        return {atom.parts[1]}
    children = [*atom.parts, *(factor for monomial, _ in atom.body for factor, _ in monomial)]
    indices: set[Atom] = set()
    for child in children:
        if (found := _indices_read(child, sample)) is None:
            return None
        indices |= found
    return None if atom.kind in (Kind.INTEGRAL, Kind.PRODUCT) and not indices.isdisjoint(atom.parts) else indices


def _weight_of_one_draw(weighting: Monomial, sample: Atom, draw: Atom, where: Where) -> Poly | None:
    """w(draw), if the factors are Π w(z_i): products over the index, and exponentials of sums over it."""
    weight: Poly = ONE
    exponent: Poly = {}
    for atom, power in weighting:
        inner = [item for item in atom.body[0][0] if sample in item[0].free] if atom.kind == Kind.EXP else []
        if atom.kind == Kind.PRODUCT and (each := _at_one_draw(atom, sample, draw, where)) is not None:
            weight = times(weight, as_poly(algebra.term_power(algebra.factor(each, where), power, where)))
        elif len(inner) == 1 and inner[0][0].kind == Kind.INTEGRAL and inner[0][1] == 1:
            if (each := _at_one_draw(inner[0][0], sample, draw, where)) is None:
                return None
            accumulate(exponent, each, power, without(atom.body[0][0], inner[0][0]))
        else:
            return None
    return times(weight, algebra.exp(exponent, where.given(a for monomial in weight for a, _ in monomial)))


def _at_one_draw(atom: Atom, sample: Atom, draw: Atom, where: Where) -> Poly | None:
    """f(draw), if `atom` is the sum or the product of f(z_i) over every index i."""
    variables, (coefficient, body) = integration.opened(atom, where)
    read = [_indices_read(factor, sample) for factor, _ in body]
    indices = set().union(*(found or () for found in read))
    if None in read or len(indices) != 1 or (index := indices.pop()) not in variables:
        return None
    table = where.world.atom(Kind.TABLE, parts=(index, draw))
    value = scaled(renaming.substitute({body: 1}, {sample: table}, where.world), coefficient)
    if any(index in factor.free for monomial in value for factor, _ in monomial):
        return None
    return integration.integrate([v for v in variables if v != index], value, where)


def _coincidences(indices: list[Atom], world: World) -> Iterator[tuple[list[list[Atom]], Poly]]:
    """Each partition of the indices, with the indicator that it is the partition into equal ones."""
    if not indices:
        yield [], ONE
        return
    *earlier, last = indices
    for blocks, case in _coincidences(earlier, world):
        apart = ONE
        for position, block in enumerate(blocks):
            same = renaming.delta(block[0], last, world, Kind.KRONECKER)
            apart = minus(apart, same)
            yield [*blocks[:position], [*block, last], *blocks[position + 1 :]], times(case, same)
        yield [*blocks, [last]], times(case, apart)
