"""Measures and their densities, and the passage from one to the other.

A density is the derivative with respect to counting measure on an arbitrary alphabet. A sum that has a density as
a factor is an expectation, and so it leaves out the points where that density is 0.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import reduce

from sympy import Add, Basic, Expr, Mul, Tuple

from symgibbs.language.binding import Over, leaves, substitute
from symgibbs.language.constructions import ProductMeasure, Pushforward
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import Joint, Mixture, WithDensity
from symgibbs.language.references import Counting
from symgibbs.language.spaces import SampleSpace, SpaceExpr, as_space
from symgibbs.language.terms import MeasureExpr, MeasureSum, Scaled
from symgibbs.papers.meaning import names
from symgibbs.papers.meaning.reading import Context, Law
from symgibbs.papers.tex.syntax import Tree
from symgibbs.papers.tex.tokens import Unreadable


def nested(points: Sequence[Basic]) -> Basic:
    return reduce(Tuple, points)


def coordinate_spaces(space: SpaceExpr, count: int, context: Context) -> list[SpaceExpr]:
    """The spaces of the `count` variables that a measure on `space` is written with."""
    if count == 1:
        return [space]
    if isinstance(space, SampleSpace) and space.size == count:
        return list(space.factors)
    if len(space.factors) != 2:
        spaces = context.reading.spaces
        spaces.unify(space, as_space([spaces.of((space, position), "XYZ"[position % 3]) for position in range(count)]))
    if len(space.factors) != 2:
        raise Unreadable(f"a measure on one variable is written with {count}")
    return [*coordinate_spaces(space.factors[0], count - 1, context), space.factors[1]]


def drawing(law: Law, variables: Sequence[Tree], context: Context) -> AbstractContextManager[Context]:
    """A context in which the variables, in the measure's own order, are bound; or else one anonymous point."""
    return context.binding(variables, coordinate_spaces(law.measure.space, len(variables) or 1, context))


def mass(law: Law, context: Context) -> Expr:
    with drawing(law, [], context) as inner:
        return Expect(1, (inner.points[0], law.measure))


def _folded(labels: Sequence[Tree]) -> list[Tree]:
    return [names.recased(label, capital=False) for label in labels]


def positions(law: Law, variables: Sequence[Tree]) -> list[int]:
    """For each coordinate of the measure, which of the variables written after it stands for that coordinate."""
    own = _folded(law.labels)
    for order in (_folded(variables), _folded(law.written)):
        if len(set(own)) == len(own) == len(variables) and set(own) == set(order):
            return [order.index(label) for label in own]
    return list(range(len(variables)))


def aligned(first: Law, second: Law, context: Context) -> tuple[MeasureExpr, MeasureExpr]:
    """Two measures on one space, the second with its coordinates in the order of the first."""
    if first.labels and second.labels and len(first.labels) != len(second.labels):
        raise Unreadable("it compares the laws of different numbers of variables")
    measure = second.measure
    order = positions(second, first.labels) if set(_folded(first.labels)) == set(_folded(second.labels)) else []
    if order != sorted(order):
        with drawing(second, second.labels, context) as inner:
            image = nested([inner.points[order.index(position)] for position in sorted(order)])
            measure = Pushforward(image, (nested(inner.points), measure))
        if isinstance(second.measure, ProductMeasure) and len(order) == 2:
            measure = ProductMeasure(*reversed(second.measure.args))
    context.reading.spaces.unify(first.measure.space, measure.space)
    return first.measure, measure


def closed(law: Law) -> Law:
    """A kernel with no value for a condition may mean its average, so it is refused where a measure is needed."""
    for label, _ in law.inputs:
        value = names.recased(label, capital=False)
        raise Unreadable(f"a kernel stands where a measure is needed; give its condition a value, {label}={value}")
    return law


def given(kernel: Law, prior: Law, context: Context) -> tuple[MeasureExpr, Over]:
    """A kernel whose open conditions are drawn from `prior`."""
    inputs = kernel.inputs or [(label, None) for label in prior.labels or [names.named("u")]]
    labels = [label for label, _ in inputs]
    if len(prior.labels) > len(labels) and set(_folded(labels)) < set(_folded(prior.labels)):
        labels = list(prior.labels)
    elif len(prior.labels) not in (0, len(labels)):
        raise Unreadable("a kernel is combined with the law of other variables than its conditions")
    labels = [labels[position] for position in positions(prior, labels)]
    with drawing(prior, _folded(labels), context) as inner:
        rule = {}
        for label, old in kernel.inputs:
            rule[old] = inner.bindings[_folded([label])[0]]
            context.reading.spaces.unify(old.space, rule[old].space)
        if set(inner.points) & (kernel.measure.free - set(rule)):
            context.reading.learn(*(("free", point.name) for point in inner.points))
        return substitute(kernel.measure, rule), Over(nested(inner.points), prior.measure)


def product(laws: list[Law], context: Context, *, is_explicit: bool) -> Law:
    """`P_X P_{Y|X}`, in either order, and `P ⊗ Q`."""
    if not is_explicit and not all(law.labels for law in laws):
        raise Unreadable(
            "two measures side by side may be a joint law or an output law; write P \\otimes W or W \\circ P"
        )
    written = tuple(label for law in laws for label in law.written or law.labels)
    joint, *others = sorted(laws, key=lambda law: len(law.inputs))
    for law in others:
        labels = (*joint.labels, *law.labels) if joint.labels and law.labels else ()
        if not is_explicit and len(set(labels)) < len(labels):
            raise Unreadable("a variable has two laws in one product")
        if (
            law.inputs
            and joint.labels
            and not set(_folded([name for name, _ in law.inputs])) <= set(_folded(joint.labels))
        ):
            raise Unreadable("a kernel is combined with the law of other variables than its conditions")
        measure = Joint(*given(law, joint, context)) if law.inputs else ProductMeasure(joint.measure, law.measure)
        joint = Law(measure, labels, inputs=joint.inputs)
    return replace(joint, written=written if joint.labels else ())


def density(measure: MeasureExpr, point: Basic) -> Expr:
    """The density of a joint law is the product of those of its factors."""
    if isinstance(measure, ProductMeasure):
        measure = measure.definition if isinstance(point, Tuple) else measure
    if isinstance(measure, Joint) and isinstance(point, Tuple):
        first, last = point
        variables, values = leaves(measure.over.variable), leaves(first)
        rule = dict(zip(variables, values, strict=True)) if len(variables) == len(values) else {variables[0]: first}
        return density(measure.over.measure, first) * density(substitute(measure.kernel, rule), last)
    return RN(measure, Counting(measure.space), point)


def is_density(factor: Basic) -> bool:
    return isinstance(factor, RN) and isinstance(factor.reference, Counting)


def weights(factors: Sequence[Expr], points: Sequence[Basic]) -> tuple[list[Over], list[Expr]]:
    """A binder for each point, the outermost first, and the factors that are not used as their weights."""
    rest = [part for factor in factors for part in Mul.make_args(factor)]
    binders, waiting = [], list(points)
    while waiting:
        ready = (
            f for f in rest if is_density(f) and set(leaves(f.point)) <= {*waiting} and not f.measure.free & {*waiting}
        )
        weight = next(ready, None)
        if weight is None:
            weighted = {leaf for factor in rest if is_density(factor) for leaf in leaves(factor.point)}
            point = next((point for point in waiting if point not in weighted), waiting[0])
            binders.append(Over(point, Counting(point.space)))
        else:
            rest.remove(weight)
            binders.append(Over(weight.point, weight.measure))
        waiting = [point for point in waiting if point not in leaves(binders[-1].variable)]
    return binders, rest


def summed(factors: Sequence[Expr], points: Sequence[Basic], context: Context) -> Expr:
    """The sum of a product over all the values of `points`."""
    binders, rest = weights(factors, points)
    spelling = context.reading.now.spelling
    for variable, measure in binders:
        if (weight := RN(measure, Counting(measure.space), variable)) in spelling:
            spelling.setdefault(measure, spelling[weight])
    outside = [factor for factor in rest if is_density(factor) and not factor.free & {*points}]
    return Mul(*outside) * Expect(Mul(*(factor for factor in rest if factor not in outside)), *reversed(binders))


def with_density(value: Expr, points: Sequence[Basic]) -> MeasureExpr:
    """The measure whose density at `points` is `value`, built from the measures whose densities it is made of."""
    parts = [part for term in Add.make_args(value) if (part := _linear(term, points)) is not None]
    if len(parts) == len(Add.make_args(value)):
        return parts[0] if len(parts) == 1 else MeasureSum(*parts)
    binders, rest = weights([value], points)
    return WithDensity(Mul(*rest), (nested(points), _joint(binders, points)))


def _linear(value: Expr, points: Sequence[Basic]) -> MeasureExpr | None:
    """The measure, if the density is a multiple of a known density or of a mixture of one."""
    constant = [factor for factor in Mul.make_args(value) if not factor.free_symbols & {*points}]
    varying = [factor for factor in Mul.make_args(value) if factor not in constant]
    binders, rest = weights(varying, points)
    if not rest and not any(isinstance(binder.measure, Counting) for binder in binders):
        measure = _joint(binders, points)
    elif len(varying) == 1 and isinstance(varying[0], Expect):
        integral = varying[0]
        inner = _linear(integral.integrand, points)
        if inner is None or any(binder.measure.free & {*points} for binder in integral.binders):
            return None
        measure = reduce(Mixture, integral.binders, inner)
    else:
        return None
    weight = Mul(*constant)
    return None if weight.could_extract_minus_sign() else measure if weight == 1 else Scaled(weight, measure)


def _joint(binders: list[Over], points: Sequence[Basic]) -> MeasureExpr:
    variable, measure = binders[0]
    for binder in binders[1:]:
        is_kernel = binder.measure.free & set(leaves(variable))
        measure = Joint(binder.measure, (variable, measure)) if is_kernel else ProductMeasure(measure, binder.measure)
        variable = Tuple(variable, binder.variable)
    return measure if variable == nested(points) else Pushforward(nested(points), (variable, measure))


def as_mixture(value: Expr, points: Sequence[Basic]) -> Expr:
    """A density that is a sum of densities, as one factor, so that a sum over its variable can be an expectation."""
    if (
        points
        and isinstance(value, Add | Expect)
        and not isinstance(measure := with_density(value, points), WithDensity)
    ):
        return density(measure, nested(points))
    return value
