"""Rules that rewrite a Radon–Nikodym derivative, a logarithm, a definition or a derivative in a parameter."""

from collections.abc import Callable

from sympy import Add, Derivative, Dummy, Eq, Expr, Mul, S, Subs, Symbol, Tuple, exp, log

from symgibbs.language.binding import Over, substitute
from symgibbs.language.derived import Functional
from symgibbs.language.divergences import KL
from symgibbs.language.integrals import RN, Expect, InfiniteUnless
from symgibbs.language.measures import IID, Joint, Measure, Mixture, Posterior, WithDensity
from symgibbs.language.terms import MeasureExpr, MeasureSum, Quantity, Scaled
from symgibbs.proving.steps.integrals import (
    BAYES,
    INDEPENDENCE,
    Iterated,
    Rewritten,
    at,
    definition_of,
    primitive,
    product_over,
)
from symgibbs.proving.steps.linear import RELATIVE_ENTROPY, depends_on
from symgibbs.proving.steps.proof import Words
from symgibbs.proving.steps.setting import Setting

type Rule = Callable[[Expr, Setting], Rewritten | None]
CHAIN_RULE: Words = ("the chain rule for Radon–Nikodym derivatives",)


def is_unfolded_first(node: Functional) -> bool:
    """Relative entropies and logarithms of normalisers stay folded for as long as they can: readers think in them."""
    return not isinstance(node, KL) and not isinstance(node.definition, log)


def definition(node: Expr, setting: Setting) -> Rewritten | None:
    return _unfolded(node) if isinstance(node, Functional) and is_unfolded_first(node) else None


def normaliser(node: Expr, setting: Setting) -> Rewritten | None:
    return _unfolded(node) if isinstance(node, Functional) and not isinstance(node, KL) else None


def _unfolded(node: Functional) -> Rewritten:
    value = node.definition
    return value.value if isinstance(value, InfiniteUnless) else value, [definition_of(node)]


def hypothesis(node: Expr, setting: Setting) -> Rewritten | None:
    """An equation among the hypotheses gives the value of a term or of a measure."""
    for equation in (h for h in setting.given if isinstance(h, Eq)):
        for old, new in (equation.args, equation.args[::-1]):
            if isinstance(old, Quantity) and setting.same(node, old) and not new.has(old):
                return new, [("the hypothesis ", equation)]
            if isinstance(old, Measure) and isinstance(node, Quantity) and node.has(old) and not new.has(old):
                return substitute(node, {old: new}), [("the hypothesis ", equation)]
            if isinstance(old, Quantity | Measure):
                break
    return None


def split_logarithm(argument: Expr) -> Expr:
    if argument.is_Mul and not argument.could_extract_minus_sign():
        return Add(*map(split_logarithm, argument.args))
    if argument.is_Pow:
        return argument.exp * split_logarithm(argument.base)
    if argument.is_Rational and argument.q != 1:
        return log(argument.p) - log(argument.q)
    return argument.args[0] if isinstance(argument, exp) else log(argument, evaluate=argument.is_Atom)


def logarithm(node: Expr, setting: Setting) -> Rewritten | None:
    if isinstance(node, log) and (split := split_logarithm(node.args[0])) != node:
        return split, [("the logarithm of a product",)]
    return None


def known_density(node: Expr, setting: Setting) -> Rewritten | None:
    if not isinstance(node, RN):
        return None
    if setting.same(node.measure, node.reference):
        return S.One, [("the unit density of a measure with respect to itself",)]
    for measure, reference, power in ((node.measure, node.reference, 1), (node.reference, node.measure, -1)):
        tilted = primitive(measure)
        if isinstance(tilted, WithDensity) and setting.same(tilted.over.measure, reference):
            return at(tilted.density, tilted.over.variable, node.point) ** power, [("the density of ", measure)]
    return None


def through_reference(node: Expr, setting: Setting) -> Rewritten | None:
    """The chain rule through the measure that a Gibbs measure or a posterior is built on."""
    if not isinstance(node, RN):
        return None
    measure, reference, point = node.args
    below, above = _built_on(reference), _built_on(measure)
    if below and not setting.same(below, measure):
        return RN(measure, below, point) / RN(reference, below, point), [CHAIN_RULE]
    if above and not setting.same(above, reference):
        if setting.dominates(above, reference):
            return RN(measure, above, point) / RN(reference, above, point), [CHAIN_RULE]
        return RN(measure, above, point) * RN(above, reference, point), [CHAIN_RULE]
    return None


def _built_on(measure: MeasureExpr) -> MeasureExpr | None:
    measure = primitive(measure)
    return measure.over.measure if isinstance(measure, WithDensity | Posterior) else None


def bayes(node: Expr, setting: Setting) -> Rewritten | None:
    if not isinstance(node, RN):
        return None
    for measure, prior, power in ((node.measure, node.reference, 1), (node.reference, node.measure, -1)):
        posterior = primitive(measure)
        if isinstance(posterior, Posterior) and setting.same(posterior.over.measure, prior):
            kernel = at(posterior.kernel, posterior.over.variable, node.point)
            return RN(kernel, posterior.evidence, posterior.point) ** power, [BAYES]
    return None


def product_density(node: Expr, setting: Setting) -> Rewritten | None:
    if not isinstance(node, RN):
        return None
    first, second, point = _disintegrated(node.measure), _disintegrated(node.reference), node.point
    if isinstance(first, Joint) and isinstance(second, Joint) and isinstance(point, Tuple):
        above, below = (at(joint.kernel, joint.over.variable, point[0]) for joint in (first, second))
        product = RN(first.over.measure, second.over.measure, point[0]) * RN(above, below, point[1])
        return product, [("the factorisation of the derivative of a joint law",)]
    if isinstance(first, IID) and isinstance(second, IID):
        product = product_over(point, first.size, lambda draw: RN(first.measure, second.measure, draw), node)
        return product, [INDEPENDENCE]
    return None


def _disintegrated(measure: MeasureExpr) -> MeasureExpr:
    """A mixture of joint laws as the law of its first coordinate, then that of the second given the first."""
    measure = primitive(measure)
    joint = primitive(measure.kernel) if isinstance(measure, Mixture) else None
    if not isinstance(joint, Joint):
        return measure
    first, second = joint.over.variable, joint.kernel
    weights = Over(measure.over.variable, Posterior(joint.over.measure, measure.over, first))
    return Joint(Mixture(second, weights), (first, Mixture(joint.over.measure, measure.over)))


def linear_density(node: Expr, setting: Setting) -> Rewritten | None:
    if not isinstance(node, RN):
        return None
    measure, reference, point = primitive(node.measure), node.reference, node.point
    grounds: list[Words] = [("the linearity of the Radon–Nikodym derivative",)]
    if isinstance(reference, Scaled):
        return RN(node.measure, reference.measure, point) / reference.weight, grounds
    if isinstance(measure, Scaled):
        return measure.weight * RN(measure.measure, reference, point), grounds
    if isinstance(measure, MeasureSum):
        return Add(*(RN(part, reference, point) for part in measure.args)), grounds
    if isinstance(measure, Mixture):
        source = Iterated(node, ()).apart(measure.over.variable)
        each = RN(at(measure.kernel, measure.over.variable, source), reference, point)
        return Expect(each, (source, measure.over.measure)), grounds
    return None


def chain_rule_through(middle: MeasureExpr, rank: Callable[[MeasureExpr], int]) -> Rule:
    """dP/dQ = (dP/dR)/(dQ/dR), for a reference R that ranks before Q."""

    def rule(node: Expr, setting: Setting) -> Rewritten | None:
        if not isinstance(node, RN) or node.reference.space != middle.space or rank(node.reference) <= rank(middle):
            return None
        points = {symbol for symbol in middle.free if isinstance(symbol, Symbol)}
        if depends_on(middle, Tuple(*node.point.free_symbols)) or not points <= node.free:
            return None
        above = S.One if setting.same(node.measure, middle) else RN(node.measure, middle, node.point)
        return above / RN(node.reference, middle, node.point), [CHAIN_RULE]

    return rule


def differentiation(node: Expr, setting: Setting) -> Rewritten | None:
    if isinstance(node, Subs) and not node.expr.has(Derivative):
        return substitute(node.expr, dict(zip(node.variables, node.point, strict=True))), [("substitution",)]
    if not isinstance(node, Derivative):
        return None
    (variable, count), *others = node.variable_count
    slope = _slope(node.expr, variable) if count.is_Integer else None
    if slope is None:
        return None
    remaining = [(variable, count - 1)] * (count != 1) + others
    grounds = [RELATIVE_ENTROPY] * node.has(KL) + [("differentiation under the integral sign",)]
    return Derivative(slope, *remaining) if remaining else slope, grounds


def _slope(expression: Expr, variable: Symbol) -> Expr | None:
    """The derivative, if no measure and no folded notion depends on the variable."""
    if not depends_on(expression, variable):
        return S.Zero
    if isinstance(expression, Expect) and not any(depends_on(b.measure, variable) for b in expression.binders):
        inside = _slope(expression.integrand, variable)
        return None if inside is None else Expect(inside, *expression.binders)
    if isinstance(expression, Quantity | Derivative | Subs):
        return None
    if not expression.has(Quantity):
        return expression.diff(variable)
    slopes = [_slope(part, variable) for part in expression.args]
    if None in slopes or not all(isinstance(part, Expr) for part in expression.args):
        return None
    holes = [Dummy() for _ in slopes]
    outer, parts = expression.func(*holes), dict(zip(holes, expression.args, strict=True))
    partials = (
        outer.diff(hole).xreplace(parts) if slope != 0 else 0 for hole, slope in zip(holes, slopes, strict=True)
    )
    return Add(*map(Mul, partials, slopes))
