"""Rules that rewrite an integral. Each gives the new expression and its grounds, or None where it does not apply."""

from collections.abc import Callable, Iterator
from itertools import permutations
from math import factorial
from typing import NamedTuple

from sympy import Add, Basic, Expr, Mul, S, Symbol, Tuple, exp, log

from symgibbs.language.binding import Over, fresh, fresh_point, leaves, substitute
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.divergences import KL
from symgibbs.language.generators import FGibbs
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import IID, Dirac, Joint, Mixture, Posterior, WithDensity
from symgibbs.language.references import Indices
from symgibbs.language.spaces import Coordinate
from symgibbs.language.terms import MeasureExpr, MeasureSum, Scaled
from symgibbs.proving.steps.linear import LINEARITY, RELATIVE_ENTROPY, depends_on
from symgibbs.proving.steps.proof import Words
from symgibbs.proving.steps.setting import Setting

type Rewritten = tuple[Expr, list[Words]]
FUBINI: Words = ("Fubini's theorem",)
BAYES: Words = ("Bayes' rule",)
INDEPENDENCE: Words = ("the independence of the draws",)
MOST_ORDERS = 120


def primitive(measure: MeasureExpr) -> MeasureExpr:
    while isinstance(measure, DerivedMeasure | FGibbs):
        measure = measure.with_density if isinstance(measure, FGibbs) else measure.definition
    return measure


def at(body: Basic, variable: Basic, point: Basic) -> Basic:
    """`body` with the point in place of the variable."""
    if not isinstance(variable, Tuple):
        return substitute(body, {variable: point})

    def pairs(part: Basic, value: Basic) -> Iterator[tuple[Basic, Basic]]:
        if isinstance(part, Tuple):
            for position, inner in enumerate(part):
                yield from pairs(inner, Coordinate(value, position + 1))
        else:
            yield part, value

    return substitute(body, dict(pairs(variable, point)))


class Iterated(NamedTuple):
    """An integral with all its binders in one list, innermost first, and no two of their variables alike."""

    integrand: Expr
    binders: tuple[Over, ...]

    @staticmethod
    def of(node: Expr) -> Iterated:
        found = Iterated(node, ())
        while True:
            factors = Mul.make_args(found.integrand)
            inner = [factor for factor in factors if isinstance(factor, Expect | KL)]
            if len(inner) != 1:
                return found
            integral = inner[0].definition.value if isinstance(inner[0], KL) else inner[0]
            *rest, last = integral.args
            variable = found.apart(last.variable)
            body = at(Expect(*rest) if len(rest) > 1 else rest[0], last.variable, variable)
            others = (factor for factor in factors if factor is not inner[0])
            found = Iterated(Mul(*others, body), (Over(variable, last.measure), *found.binders))

    def apart(self, variable: Basic, *beside: Basic) -> Basic:
        """The variable, renamed so that it is new here."""
        taken = Tuple(self.integrand, *(part for binder in self.binders for part in binder), *beside).free_symbols
        names = {}
        for symbol in leaves(variable):
            names[symbol] = fresh(symbol, taken)
            taken.add(names[symbol])
        return substitute(variable, names)

    def replaced(self, old: list[Over], new: list[Over]) -> Iterated:
        place = self.binders.index(old[0])
        kept = [[b for b in part if b not in old] for part in (self.binders[:place], self.binders[place:])]
        return self._replace(binders=(*kept[0], *new, *kept[1]))

    def evaluated(self, variable: Basic, point: Basic) -> Iterated:
        binders = (Over(own, at(measure, variable, point)) for own, measure in self.binders)
        return Iterated(at(self.integrand, variable, point), tuple(binders))

    def rewritten(self, grounds: Words) -> Rewritten | None:
        """The integral, with each binder moved inside those that its measure depends on."""
        waiting, ordered = list(self.binders), []
        while waiting:
            free = (b for b in waiting if not any(depends_on(other.measure, b.variable) for other in waiting))
            if (innermost := next(free, None)) is None:
                return None
            ordered.append(waiting.pop(waiting.index(innermost)))
        integral = Expect(self.integrand, *ordered) if ordered else self.integrand
        return integral, [grounds, *[FUBINI] * (tuple(ordered) != self.binders)]

    def orders(self) -> Iterator[Expr]:
        """The integral in every order that means something."""
        for order in permutations(self.binders) if factorial(len(self.binders)) <= MOST_ORDERS else [self.binders]:
            if not any(depends_on(b.measure, inner.variable) for k, b in enumerate(order) for inner in order[:k]):
                yield Expect(self.integrand, *order)


type BinderRule = Callable[[Iterated, Over, Setting], Rewritten | None]


def for_some_binder(rule: BinderRule) -> Callable[[Expr, Setting], Rewritten | None]:
    def on_integral(node: Expr, setting: Setting) -> Rewritten | None:
        if not isinstance(node, Expect | KL):
            return None
        integral = Iterated.of(node)
        result = next(filter(None, (rule(integral, binder, setting) for binder in integral.binders)), None)
        return result and (result[0], [RELATIVE_ENTROPY] * isinstance(node, KL) + result[1])

    return on_integral


def definition_of(measure: Basic) -> Words:
    return ("the definition of ", measure)


@for_some_binder
def change_of_measure(integral: Iterated, binder: Over, setting: Setting) -> Rewritten | None:
    """∫ f (dP/dQ) dQ = ∫ f dP."""
    for density, power in (factor.as_base_exp() for factor in Mul.make_args(integral.integrand)):
        if isinstance(density, RN) and density.point == binder.variable and not (power.is_negative and power != -1):
            old, new, sign = (*density.args[:2], -1) if power == -1 else (density.reference, density.measure, 1)
            if setting.same(old, binder.measure):
                changed = integral.replaced([binder], [Over(binder.variable, new)])
                integrand = integral.integrand / density**power * density ** (power - sign)
                return changed._replace(integrand=integrand).rewritten(("a change of measure from ", old, " to ", new))
    return None


def other_reference(reference: MeasureExpr) -> Callable[[Expr, Setting], Rewritten | None]:
    """An integrand that is homogeneous in the densities against P + Q may be taken against another measure."""

    def rule(node: Expr, setting: Setting) -> Rewritten | None:
        variable, total = node.binders[0] if isinstance(node, Expect) else (None, None)
        if not isinstance(total, MeasureSum) or isinstance(reference, MeasureSum) or total.space != reference.space:
            return None
        own = [d for d in node.integrand.atoms(RN) if d.reference == total and d.point == variable]
        moved = {d: S.One if d.measure == reference else RN(d.measure, reference, variable) for d in own}
        if len(own) < 2:
            return None
        integral = Expect(substitute(node.integrand, moved), (variable, reference), *node.binders[1:])
        return integral, [("a change of the dominating measure to ", reference)]

    return rule


@for_some_binder
def disintegration(integral: Iterated, binder: Over, setting: Setting) -> Rewritten | None:
    """The output and then its posterior have the law of the input and then its output."""
    posterior = primitive(binder.measure)
    if not isinstance(posterior, Posterior):
        return None
    for output, source in permutations(integral.binders, 2):  # the law of the output may have been written out
        if binder not in (output, source) and setting.same(Mixture(output.measure, source), posterior.evidence):
            folded = integral.replaced([output, source], [Over(output.variable, posterior.evidence)])
            if not depends_on(Tuple(folded.integrand, *(b.measure for b in folded.binders)), source.variable):
                integral = folded
                break
    for outer in integral.binders:
        if outer.variable == posterior.point and setting.same(primitive(outer.measure), posterior.evidence):
            output = Over(outer.variable, at(posterior.kernel, posterior.over.variable, binder.variable))
            changed = integral.replaced([binder, outer], [output, Over(binder.variable, posterior.over.measure)])
            return changed.rewritten(("the disintegration of the joint law",))
    return None


@for_some_binder
def joint_law(integral: Iterated, binder: Over, setting: Setting) -> Rewritten | None:
    joint = primitive(binder.measure)
    if not isinstance(joint, Joint):
        return None
    pair = binder.variable
    if not isinstance(pair, Tuple):
        first = integral.apart(joint.over.variable)
        pair = Tuple(first, integral.apart(fresh_point(joint.kernel.space), first))
    binders = [Over(pair[1], at(joint.kernel, joint.over.variable, pair[0])), Over(pair[0], joint.over.measure)]
    changed = integral.replaced([binder], binders).evaluated(binder.variable, pair)
    return changed.rewritten(definition_of(binder.measure))


@for_some_binder
def mixture(integral: Iterated, binder: Over, setting: Setting) -> Rewritten | None:
    """Integration against a mixture, an image, a point mass, a sum or a multiple."""
    variable, measure = binder.variable, primitive(binder.measure)
    grounds = definition_of(binder.measure)
    if isinstance(measure, Mixture):
        grounds = LINEARITY if isinstance(measure.over.measure, Indices) else grounds
        source = integral.apart(measure.over.variable)
        binders = [
            Over(variable, at(measure.kernel, measure.over.variable, source)),
            Over(source, measure.over.measure),
        ]
        changed = integral.replaced([binder], binders)
        if isinstance(point_mass := binders[0].measure, Dirac):
            changed = changed.replaced(binders[:1], []).evaluated(variable, point_mass.point)
        return changed.rewritten(grounds)
    if isinstance(measure, Dirac):
        return integral.replaced([binder], []).evaluated(variable, measure.point).rewritten(grounds)
    if isinstance(measure, MeasureSum | Scaled):
        parts = [part.args if isinstance(part, Scaled) else (1, part) for part in _summands(measure)]
        each = [(weight, integral.replaced([binder], [Over(variable, part)])) for weight, part in parts]
        total = Add(*(Expect(weight * changed.integrand, *changed.binders) for weight, changed in each))
        return total, [LINEARITY if measure == binder.measure else grounds]
    return None


def _summands(measure: MeasureExpr) -> tuple[MeasureExpr, ...]:
    return measure.args if isinstance(measure, MeasureSum) else (measure,)


def _against_reference(integral: Iterated, binder: Over, tilted: WithDensity, grounds: Words) -> Rewritten | None:
    changed = integral.replaced([binder], [Over(binder.variable, tilted.over.measure)])
    density = at(tilted.density, tilted.over.variable, binder.variable)
    return changed._replace(integrand=integral.integrand * density).rewritten(grounds)


@for_some_binder
def tilted_measure(integral: Iterated, binder: Over, setting: Setting) -> Rewritten | None:
    measure = primitive(binder.measure)
    if isinstance(measure, IID) and isinstance(each := primitive(measure.measure), WithDensity):
        sample = fresh_point(measure.space, each)
        density = product_over(sample, measure.size, lambda draw: at(each.density, each.over.variable, draw), each)
        measure = WithDensity(density, (sample, IID(each.over.measure, measure.size)))
    if not isinstance(measure, WithDensity):
        return None
    return _against_reference(integral, binder, measure, ("the density of ", binder.measure))


@for_some_binder
def posterior_measure(integral: Iterated, binder: Over, setting: Setting) -> Rewritten | None:
    posterior = primitive(binder.measure)
    if not isinstance(posterior, Posterior) or depends_on(posterior.point, posterior.over.variable):
        return None
    likelihood = RN(posterior.kernel, posterior.evidence, posterior.point)
    return _against_reference(integral, binder, WithDensity(likelihood, posterior.over), BAYES)


def product_over(sample: Basic, size: Expr, factor: Callable[[Basic], Expr], beside: Basic) -> Expr:
    """The product of a factor for each draw, as the exponential of a sum."""
    index = fresh(Symbol("i", positive=True, integer=True), beside.free_symbols)
    each = factor(Coordinate(sample, index))
    return exp(Expect(each.args[0] if isinstance(each, exp) else log(each, evaluate=False), (index, Indices(size))))


@for_some_binder
def independence(integral: Iterated, binder: Over, setting: Setting) -> Rewritten | None:
    """A sample that is read through one coordinate is one draw, and distinct draws are independent."""
    sample, law = binder.variable, primitive(binder.measure)
    if not isinstance(law, IID) or not isinstance(sample, Symbol):
        return None
    draw = integral.apart(fresh_point(law.measure.space))
    for coordinate in sorted(integral.integrand.atoms(Coordinate), key=str):
        changed = integral.replaced([binder], [Over(draw, law.measure)]).evaluated(coordinate, draw)
        if not depends_on(Tuple(changed.integrand, *(b.measure for b in changed.binders)), sample):
            return changed.rewritten(("the law ", law.measure, " of each draw"))
    value = _of_sums(integral.integrand, binder, Over(draw, law.measure)) if binder == integral.binders[0] else None
    if value is None:
        return None
    return integral.replaced([binder], [])._replace(integrand=value).rewritten(INDEPENDENCE)


def _of_sums(integrand: Expr, sample: Over, draw: Over) -> Expr | None:
    """The mean of exp(Σ f), or of (Σ f)(Σ g), where the sums run over the draws."""
    size = primitive(sample.measure).size

    def summand(total: Expr) -> Expr | None:
        body, binders = Iterated.of(total)
        if [binder.measure for binder in binders] != [Indices(size)]:
            return None
        body = substitute(body, {Coordinate(sample.variable, binders[0].variable): draw.variable})
        return None if depends_on(body, Tuple(sample.variable, binders[0].variable)) else body

    if isinstance(integrand, exp):
        parts = [summand(total) for total in Add.make_args(integrand.args[0])]
        return None if None in parts else Expect(exp(Add(*parts)), draw) ** size
    factors = [integrand.base] * 2 if integrand.is_Pow and integrand.exp == 2 else Mul.make_args(integrand)
    if len(factors) != 2 or None in (parts := list(map(summand, factors))):
        return None
    return size * Expect(Mul(*parts), draw) + size * (size - 1) * Mul(*(Expect(part, draw) for part in parts))


def flattened(node: Expr, setting: Setting) -> tuple[Iterated, list[Words]]:
    """The integral with its mixtures and joint laws written out, and the definitions that this took."""
    grounds: list[Words] = []
    while (result := joint_law(node, setting) or mixture(node, setting)) and isinstance(result[0], Expect):
        node = result[0]
        grounds += result[1]
    return Iterated.of(node), grounds
