"""Side conditions of rules that statements seldom reach, on atoms built by hand."""

import pytest

from symgibbs.core import algebra, integration, renaming, signs, support
from symgibbs.core.atoms import ONE, Bound, Kind, Leaf, Unsupported, World, constant, minus, scaled, single, times


class Atoms:
    def __init__(self):
        self.world = World(deadline=float("inf"))
        self.where = self.world.everywhere
        self.x, self.y, self.z = (self.world.fresh() for _ in range(3))
        size = self.value(single(self.world.atom(Kind.SYMBOL, Leaf("n", 1, True))))
        self.i, self.j = (self.world.fresh(("index", size)) for _ in range(2))
        self.sample, self.other = (self.world.fresh(("sample", size, None)) for _ in range(2))

    def value(self, poly):
        return self.world.atom(Kind.VALUE, body=poly)

    def pair(self, *parts):
        return self.world.atom(Kind.TUPLE, parts=parts)

    def draw(self, index, sample=None):
        return renaming.coordinate(sample or self.sample, index, None, self.world)

    def density(self, *parts, name="p"):
        return self.world.atom(Kind.DENSITY, Leaf(name, unit_mass=True), parts)

    def function(self, *parts, name="f", sign=1):
        return self.world.atom(Kind.FUNCTION, Leaf(name, sign), parts)

    def integral(self, variables, *factors):
        body = tuple(sorted((factor, 1) for factor in factors))
        return only_atom(renaming.bind(Kind.INTEGRAL, variables, body, self.world))

    def product(self, factor):
        return only_atom(renaming.bind(Kind.PRODUCT, [self.i], ((factor, 1),), self.world))

    def integrate(self, variables, poly):
        return integration.integrate(variables, poly, self.where)

    def is_nonzero(self, atom, *facts):
        return support.nonzero(atom, self.where.given(facts))


def only_atom(poly):
    (((atom, _),),) = poly
    return atom


def test_only_a_density_at_a_point_of_its_own_integrates_to_one():
    t = Atoms()
    assert t.integrate([t.x], single(t.density(t.x))) == ONE
    for poly in (single(t.density(t.x), 2), single(t.density(t.x, t.x)), single(t.density(t.pair(t.x, t.x)))):
        assert only_atom(t.integrate([t.x], poly)).kind == Kind.INTEGRAL


def test_a_delta_is_sifted_only_at_another_point_of_its_kind():
    t = Atoms()
    for variable, value in ((t.x, t.value(single(t.function(t.x)))), (t.i, t.value(constant(-1)))):
        assert only_atom(t.integrate([variable], renaming.delta(variable, value, t.world))).kind == Kind.INTEGRAL
    with pytest.raises(Unsupported):
        renaming.delta(t.x, t.pair(t.y, t.z), t.world)


def test_an_exponential_undoes_a_logarithm_only_off_zero_and_over_indices():
    t = Atoms()
    logarithm = t.world.atom(Kind.LOG, parts=(t.function(t.x),))
    assert only_atom(algebra.exp(single(logarithm), t.where)).kind == Kind.EXP
    positive = t.world.atom(Kind.LOG, parts=(t.world.atom(Kind.FUNCTION, Leaf("u", 1, True), (t.x,)),))
    assert only_atom(algebra.exp(single(t.integral([t.x], positive)), t.where)).kind == Kind.EXP


def test_a_denominator_that_may_vanish_is_not_cleared():
    t = Atoms()
    assert algebra.clear_denominators(minus(single(t.function(t.x), -1), ONE), t.where)[0] == ()


def test_an_odd_power_of_a_magnitude_keeps_its_sign():
    t = Atoms()
    negative, positive = t.function(t.x, sign=-1), t.function(t.x, sign=1)
    for atom, exponent, coefficient in ((negative, 1, -1), (negative, 2, 1), (positive, 1, 1)):
        magnitude = single(t.world.atom(Kind.ABS, parts=(atom,)), exponent)
        assert algebra.tidy(magnitude, t.where) == scaled(single(atom, exponent), coefficient)


def test_substitution_under_a_power_or_a_logarithm_keeps_coefficients_and_zeros():
    t = Atoms()
    f = t.function(t.y, sign=0)
    twice, square = ({t.x: t.value(poly)} for poly in (scaled(single(f), 2), single(f, 2)))
    assert renaming.substitute(single(t.x, 2), twice, t.world) == scaled(single(f, 2), 4)
    assert renaming.substitute(single(t.x, 2), square, t.world) == single(f, 4)
    logarithm = renaming.substitute(single(t.world.atom(Kind.LOG, parts=(t.x,))), twice, t.world)
    assert all(f in dict(monomial) for monomial in logarithm)  # log 2 counts only where f is not 0


def test_a_weight_that_reads_its_index_or_two_draws_is_not_a_product():
    t = Atoms()
    for factor in (t.function(t.i, t.draw(t.i)), t.function(t.draw(t.i), t.sample)):
        total = t.integrate([t.sample], single(t.product(factor)))
        assert only_atom(total).parts[0].label[1][0] == "sample"


def test_a_draw_of_another_sample_is_constant():
    t = Atoms()
    mixed = t.function(t.draw(t.i), t.draw(t.j, t.other))
    total = t.integrate([t.sample], times(single(t.product(t.density(t.draw(t.i)))), single(mixed)))
    assert len(total) == 1


def test_a_witness_must_fit_every_variable():
    t = Atoms()
    p, f = t.density, t.function
    double = t.integral([t.x, t.y], p(t.pair(t.x, t.y)), f(t.x, t.y))
    w = t.world.fresh()
    assert t.is_nonzero(double, p(t.pair(t.z, w)), f(t.z, w))
    assert not t.is_nonzero(double, p(t.pair(t.z, t.z)), f(t.z, t.z))


@pytest.mark.parametrize("case", ["function", "parameter", "diagonal", "fixed point", "other index"])
def test_a_product_is_somewhere_nonzero_only_if_it_is_the_density_of_its_sample(case):
    t = Atoms()
    draw = t.draw(t.i)
    factor = {
        "function": t.function(draw),
        "parameter": t.density(draw, draw),
        "diagonal": t.density(t.pair(draw, draw)),
        "fixed point": t.density(t.pair(draw, t.x)),
        "other index": t.density(t.pair(draw, t.draw(t.j))),
    }[case]
    assert t.is_nonzero(t.integral([t.sample], t.product(t.density(draw))))
    assert not t.is_nonzero(t.integral([t.sample], t.product(factor)))


def test_a_multiple_of_a_strict_bound_is_positive_only_if_it_is_not_zero():
    t = Atoms()
    a, k = t.function(name="a", sign=0), t.function(name="k")
    t.world.assume(Bound(frozenset(), frozenset(), minus(single(a), ONE), True))
    assert signs.is_positive(minus(single(a), ONE), t.where)
    assert not signs.is_positive(times(single(k), minus(single(a), ONE)), t.where)
    t.world.assume(Bound(frozenset(), frozenset(), single(a), True))
    assert not signs.is_positive(times(single(k), single(a)), t.where)


def test_the_logarithm_of_what_may_vanish_has_no_strict_sign():
    t = Atoms()
    k = t.function()
    t.world.assume(Bound(frozenset(), frozenset(), minus(ONE, single(k)), True))
    assert not t.is_nonzero(t.world.atom(Kind.LOG, parts=(k,)))
    assert signs.sign(t.world.atom(Kind.LOG, parts=(t.function(name="g"),)), t.where) == 0


def test_a_huge_product_is_refused():
    t = Atoms()
    long = {((t.x, k),): 1 for k in range(1, 500)}
    with pytest.raises(Unsupported, match="too many terms"):
        times(long, long)
