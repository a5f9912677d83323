"""Ways to turn an inequality into a simpler one: under one integral, in one variable, or through a monotone map."""

from collections.abc import Iterator
from itertools import combinations, islice, product

from sympy import (
    Abs,
    Add,
    Dummy,
    Expr,
    Lambda,
    Max,
    Min,
    Mul,
    Poly,
    Pow,
    Rational,
    S,
    Symbol,
    exp,
    expand,
    expand_mul,
    log,
    oo,
    sqrt,
)
from sympy.core.function import AppliedUndef
from sympy.polys.polyerrors import PolynomialError

from symgibbs.core import facts
from symgibbs.core.certificate import Summand
from symgibbs.language.binding import Over, canonical, fresh, leaves, substitute
from symgibbs.language.derived import Derived
from symgibbs.language.divergences import KL, TotalVariation
from symgibbs.language.gibbs import LogPartition
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.terms import MeasureExpr, MeasureSum, Quantity
from symgibbs.proving.candidates.material import REAL
from symgibbs.proving.candidates.squares import cauchy_schwarz_of_densities
from symgibbs.proving.survey import P_DENSITY as p
from symgibbs.proving.survey import Q_DENSITY as q
from symgibbs.proving.survey import (
    RATIO,
    Survey,
    as_divergence,
    distinct,
    local_function,
    opaque_leaves,
    parts,
    ratios_at,
    unfolded,
)


def _polynomial(gap: Expr) -> tuple[Poly, list[Expect]] | None:
    """The gap as a polynomial in its outermost integrals."""
    gap = unfolded(gap)
    integrals = [leaf for leaf in opaque_leaves(gap) if isinstance(leaf, Expect)]
    names = {integral: Dummy() for integral in integrals}
    try:
        return (Poly(gap.xreplace(names), *names.values(), domain="EX"), integrals) if integrals else None
    except PolynomialError:
        return None


def comparisons(gap: Expr) -> Iterator[list[Summand]]:
    """Divergences between two measures, compared ratio by ratio. A square of one first goes under the integral."""
    if (found := _polynomial(gap)) is None or found[0].total_degree() > 2:
        return
    polynomial, integrals = found
    measures = [m for integral in integrals for ratio in ratios_at(integral) for m in ratio.args[:2]]
    basic = distinct(part for measure in measures for part in parts(measure))
    pairs = [basic] if len(basic) == 2 else combinations(distinct(measures), 2) if len(measures) < 9 else []
    for P, Q in pairs if len({measure.space for measure in measures}) == 1 else ():
        functions = [local_function(integral, P, Q, expand=len(basic) == 2) for integral in integrals]
        if None in functions:
            continue
        constant = polynomial.coeff_monomial(1)
        linear = constant * q + Add(*(c * functions[e.index(1)] for e, c in polynomial.terms() if sum(e) == 1))
        squares = [(-c, functions[e.index(2)]) for e, c in polynomial.terms() if 2 in e and c.is_negative]
        if len(squares) < sum(sum(e) == 2 for e in polynomial.monoms()):
            return
        for weight in (p + 2 * q, 2 * p + q, p + q, q, p) if squares else [q]:
            phi = linear - Add(*(c * weight.subs({p: 1, q: 1}) * f**2 / weight for c, f in squares))
            bounds = [Summand(c, cauchy_schwarz_of_densities(f, weight, P, Q)) for c, f in squares]
            for slope in dict.fromkeys([*_slopes(phi), -constant / 2]):
                if (fact := facts.Comparison(P, Q, Lambda((p, q), _tidy(phi - slope * (p - q))))).is_sound():
                    yield [*bounds, Summand(S.One, fact)]


def above_total_variation(survey: Survey) -> Iterator[Expr]:
    """For each total variation, the bound on its square that the curvature of each divergence suggests."""
    found = [(integral, d) for integral in survey.all_of(Expect) if (d := as_divergence(integral)) is not None]
    for P, Q, _ in (d for _, d in found if isinstance(d.phi, Abs)):
        others = [(integral, d.phi) for integral, d in found if {d.P, d.Q} == {P, Q} and not d.phi.has(Abs)]
        for divergence, phi in others or [(KL(P, Q), p * log(p / q))]:
            curvature = phi.subs(q, 1).diff(p, 2).subs(p, 1)
            gap = divergence - 2 * curvature * TotalVariation(P, Q) ** 2
            for certificate in islice(comparisons(gap), int(bool(curvature.is_positive))):
                yield from survey.integrated(Add(*(summand.value for summand in certificate)))


def _tidy(phi: Expr) -> Expr:
    return expand_mul(phi) if phi.has(log) else phi


def _slopes(phi: Expr) -> list[Expr]:
    """Multiples of p − q integrate to zero. The one to take away is a slope of φ(t, 1) at 1."""
    smooth = phi.replace(Abs, lambda _: S.Zero).subs(q, 1)
    middle = smooth.diff(p).subs(p, 1)
    if not middle.is_finite:
        return [S.Zero]
    sides = (
        [phi.replace(Abs, lambda u, s=s: s * u).subs(q, 1).diff(p).subs(p, 1) for s in (1, -1)] if phi.has(Abs) else []
    )
    return list(dict.fromkeys([middle, *sides, S.Zero]))


def under_one_integral(gap: Expr) -> Iterator[tuple[Expr, Over]]:
    """The gap as the integral of one function, against each measure that might dominate the others."""
    if (found := _polynomial(gap)) is None or found[0].total_degree() > 1:
        return
    polynomial, integrals = found
    measures = distinct(integral.binders[0].measure for integral in integrals)
    variable = integrals[0].binders[0].variable
    variable = substitute(variable, {symbol: fresh(symbol, gap.free_symbols) for symbol in leaves(variable)})
    if any(m.space != measures[0].space for m in measures) or any(
        len(leaves(i.binders[0].variable)) != len(leaves(variable)) for i in integrals
    ):
        return
    for base in [
        *measures,
        *([MeasureSum(*distinct(part for m in measures for part in parts(m)))] if len(measures) > 1 else []),
    ]:
        over = Over(variable, base)
        terms = [
            polynomial.coeff_monomial(name) * _against(i, over)
            for i, name in zip(integrals, polynomial.gens, strict=True)
        ]
        carriers = [_density(part, over) for part in distinct(part for m in measures for part in parts(m))]
        for carrier in [*carriers, Add(*carriers) / len(carriers)] if polynomial.coeff_monomial(1) else [S.Zero]:
            yield Add(*terms, polynomial.coeff_monomial(1) * carrier), over


def _density(measure: MeasureExpr, over: Over) -> Expr:
    return S.One if canonical(measure) == canonical(over.measure) else RN(measure, over.measure, over.variable)


def _against(integral: Expect, over: Over) -> Expr:
    """The integrand that gives the same integral against another measure."""
    own, measure = integral.binders[0]
    if len(ratios_at(integral)) == 2 and (found := as_divergence(integral)) is not None:
        return substitute(found.phi, {p: _density(found.P, over), q: _density(found.Q, over)})
    return substitute(integral.integrand, dict(zip(leaves(own), leaves(over.variable), strict=True))) * _density(
        measure, over
    )


def in_one_variable(gap: Expr, ends: list[Expr]) -> Iterator[Expr]:
    """The gap as an elementary function of one quantity, on intervals from the widest down."""
    variables = opaque_leaves(gap)
    cuts = sorted({S.Zero, S.One, *ends})
    intervals = [(-oo, oo), *((a, oo) for a in cuts), *((-oo, b) for b in reversed(cuts)), *combinations(cuts, 2)]
    for lower, upper in intervals if len(variables) == 1 else ():
        t = RATIO if lower >= 0 else REAL
        yield facts.Elementary(Lambda(t, substitute(gap, {variables[0]: t})), variables[0], lower, upper)


def through_monotone_maps(gap: Expr) -> Iterator[Expr]:
    """Facts that give the gap once a root, an absolute value, an exponential or a logarithm is undone."""
    for form in dict.fromkeys((gap, _without_extrema(gap), unfolded(gap))):
        terms = _terms(form)
        for term in terms:
            negative = term.could_extract_minus_sign()
            others = Add(*(other for other in terms if other != term))
            larger, smaller = (others, -term) if negative else (term, -others)
            factors = Mul.make_args(term)
            if negative and any(isinstance(f, Abs) for f in factors):
                yield facts.ByBothSigns(larger, Mul(*(f.args[0] if isinstance(f, Abs) else f for f in factors)))
            if any(
                isinstance(f, Abs) or (f.is_Pow and f.exp.is_Rational and f.exp.q == 2 and f.free_symbols)
                for f in factors
            ):
                yield facts.BySquares(larger, smaller)
            curved = [f for f in factors if isinstance(f, exp) or (f.is_Pow and f.has(Quantity))]
            if any(not f.as_base_exp()[1].is_Integer for f in curved) or (len(terms) == 2 and curved):
                yield facts.ByLogarithms(larger, smaller)
            if len(terms) <= 3 and len(logs := [f for f in factors if isinstance(f, log) and f.free_symbols]) == 1:
                scale = term / logs[0]
                yield scale * facts.ByExponentials(logs[0], -others / scale)
                yield -scale * facts.ByExponentials(-others / scale, logs[0])


def convex_in_a_parameter(gap: Expr) -> Iterator[Expr]:
    """The gap as a function of a scalar that stands under an exponential, if it may be flat at 0."""
    inside = {s for node in gap.atoms(exp, LogPartition) for s in node.free_symbols if type(s) is Symbol}
    for symbol in sorted(inside & gap.free_symbols, key=str):
        if not any(symbol in condition.free_symbols for node in gap.atoms(Derived) for condition in node.requirements):
            yield facts.Taylor(Lambda(REAL, substitute(gap, {symbol: REAL})), symbol)


def as_products(gap: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Two factors of the gap: a denominator and the rest, or the halves of a difference of squares."""
    terms = Add.make_args(gap)
    below = {
        f for term in terms for f in Mul.make_args(term) if f.is_Pow and f.exp.is_negative and f.base.has(Quantity)
    }
    if below:
        common = Mul(*below)
        yield common, Add(*(term / common for term in terms))
    squares = [[f.as_base_exp() for f in Mul.make_args(term.as_coeff_Mul()[1])] for term in terms]
    if len(terms) == 2 and all(exponent.is_even for factors in squares for _, exponent in factors):
        roots = [
            sqrt(abs(t.as_coeff_Mul()[0])) * Mul(*(b ** (e / 2) for b, e in fs))
            for t, fs in zip(terms, squares, strict=True)
        ]
        larger, smaller = roots[::-1] if terms[0].could_extract_minus_sign() else roots
        yield larger - smaller, larger + smaller


def stepping_stones(smaller: Expr, survey: Survey, bounds: list[Expr]) -> Iterator[Expr]:
    """What may lie between the sides: a bounded function moves by at most its range times the total variation."""
    ranges = [first + second for first, second in combinations(bounds, 2) if not (first + second).has(AppliedUndef)]
    for size, (P, Q, _) in product(dict.fromkeys(ranges), filter(None, map(as_divergence, survey.all_of(Expect)))):
        for stone in survey.integrated(size * TotalVariation(P, Q)) if not smaller.has(TotalVariation) else ():
            yield (
                stone**2 if any(f.is_Pow and f.exp == 2 and f.has(Quantity) for f in Mul.make_args(smaller)) else stone
            )


def _terms(gap: Expr) -> tuple[Expr, ...]:
    """With products and squares of sums multiplied out, but nothing inside an integral or a function."""
    names = {
        leaf: Dummy(real=True)
        for leaf in gap.atoms(log, exp, Abs, Quantity, Pow)
        if not (leaf.is_Pow and leaf.exp.is_Integer and leaf.exp > 0)
    }
    return Add.make_args(expand(gap.xreplace(names)).xreplace({name: leaf for leaf, name in names.items()}))


def _without_extrema(gap: Expr) -> Expr:
    half = Rational(1, 2)
    for kind, sign in ((Max, half), (Min, -half)):
        gap = gap.replace(
            lambda e, k=kind: isinstance(e, k) and len(e.args) == 2,
            lambda e, s=sign: half * Add(*e.args) + s * Abs(e.args[0] - e.args[1], evaluate=False),
        )
    return gap
