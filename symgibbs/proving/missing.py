"""From the side conditions that the core could not show, the hypotheses that an author would write."""

from collections.abc import Iterator
from typing import Any

from sympy import Basic, Ge, Gt, Mul, Ne, Or, Pow, Symbol, Tuple, count_ops
from sympy.core.relational import Relational

from symgibbs.core.scope import Need
from symgibbs.language.binding import Over, canonical, leaves, substitute
from symgibbs.language.constructions import Marginal, ProductMeasure
from symgibbs.language.derived import DerivedMeasure
from symgibbs.language.integrals import RN
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import IID, Dirac, Joint, Mixture, WithDensity
from symgibbs.language.references import Counting
from symgibbs.language.spaces import REALS, Coordinate, Point
from symgibbs.language.terms import AbsolutelyContinuous, MeasureExpr, MeasureSum, Scaled


def suggestions(need: Need, statement: Basic) -> list[Basic]:
    """Hypotheses that together settle the need. Some are implied by others, so the caller drops what it can."""
    points = {
        s: Point(s.name, space)
        for over in need.binders
        for s, space in _plain_variables(over.variable, over.measure.space)
    }
    settling = [*_settling(need.condition, need.binders), *_positive_masses(need, statement)]
    found = [substitute(hypothesis, points) for hypothesis in settling]
    return [hypothesis for hypothesis in found if isinstance(hypothesis, Relational | AbsolutelyContinuous)]


def strict(hypothesis: Basic) -> Basic:
    """The hypothesis without its boundary; of one that excludes a value, the side above it."""
    if isinstance(hypothesis, Ne):
        return Gt(*hypothesis.args, evaluate=False)
    return hypothesis.strict if hypothesis.is_Relational else hypothesis


def complexity(hypothesis: Basic) -> tuple[bool, int, str]:
    """The plainest first."""
    text = str(canonical(hypothesis))
    return hypothesis.has(RN), len(text) + (count_ops(hypothesis) if hypothesis.is_Relational else 0), text


def _plain_variables(variable: Basic, space: Any) -> Iterator[tuple[Symbol, Any]]:
    """A bound symbol must become a point to mean "for all"."""
    if isinstance(variable, Tuple):
        for part, factor in zip(variable, space.factors, strict=True):
            yield from _plain_variables(part, factor)
    elif not isinstance(variable, Point) and not variable.is_integer:
        yield variable, space


def _settling(condition: Any, binders: tuple[Over, ...]) -> Iterator[Basic]:
    if isinstance(condition, Or):
        condition = max(condition.args, key=lambda option: isinstance(option, AbsolutelyContinuous))
    if isinstance(condition, AbsolutelyContinuous):
        measure = condition.measure
        law = _law_of(measure.point, binders) if isinstance(measure, Dirac) and binders else measure
        if law is not None and not isinstance(law, Dirac):
            yield from _continuities(law, condition.reference)
    elif isinstance(condition, Relational):
        laws = [(_law_of(ratio.point, binders), ratio) for ratio in sorted(condition.atoms(RN), key=str)]
        for law, ratio in laws:
            if law is not None and ratio.point.free_symbols <= condition.free_symbols:
                yield from _continuities(law, ratio.measure)
        open_ratios = [(law, ratio) for law, ratio in laws if ratio.point.free_symbols <= condition.free_symbols]
        if all(law is None and isinstance(ratio.reference, Counting) for law, ratio in open_ratios):
            yield from _relations(condition)


def _positive_masses(need: Need, statement: Basic) -> Iterator[Basic]:
    """On a countable space, a posterior at a free point exists if that point has mass."""
    if isinstance(need.condition, AbsolutelyContinuous) and isinstance(need.condition.measure, Dirac):
        point, law = need.condition.measure.point, need.condition.reference
        for counting in statement.atoms(Counting):
            if counting.space == law.space != REALS and _law_of(point, need.binders) is None:
                yield Gt(RN(law, counting, point), 0, evaluate=False)


def _relations(relation: Relational) -> Iterator[Basic]:
    """The relation, and the same of each factor."""
    if not relation.free_symbols:
        return
    (constant, moving) = relation.lhs.as_independent(*relation.free_symbols, as_Add=True)
    moved = relation.func(moving, relation.rhs - constant, evaluate=False)
    yield moved.reversedsign if moving.could_extract_minus_sign() else moved
    if relation.rhs == 0 and isinstance(relation.lhs, Mul | Pow) and isinstance(relation, Ne | Gt | Ge):
        for factor in Mul.make_args(relation.lhs):
            yield relation.func(factor.as_base_exp()[0], 0)


def _law_of(point: Basic, binders: tuple[Over, ...]) -> MeasureExpr | None:
    if isinstance(point, Coordinate):
        whole = _law_of(point.point, binders)
        return None if whole is None else whole.measure if isinstance(whole, IID) else Marginal(whole, point.index)
    for over in binders:
        if over.variable == point:
            return over.measure
        if point in leaves(over.variable):
            position = next(k for k, part in enumerate(over.variable) if point in leaves(part))
            return _law_of(point, (Over(over.variable[position], Marginal(over.measure, position + 1)),))
    laws = [_law_of(part, binders) for part in point] if isinstance(point, Tuple) else [None]
    return None if None in laws else ProductMeasure(*laws)  # type: ignore[arg-type]


def _continuities(measure: Any, reference: Any) -> Iterator[Basic]:
    """measure ≪ reference, and conditions on their parts that may imply it."""
    if measure == reference:
        return
    yield measure << reference
    first, second = (
        m.definition if isinstance(m, DerivedMeasure) and not isinstance(m, NamedLaw) else m
        for m in (measure, reference)
    )
    if isinstance(second, WithDensity):
        yield from _continuities(measure, second.over.measure)
    elif isinstance(first, WithDensity):
        yield from _continuities(first.over.measure, reference)
    elif isinstance(first, Scaled | MeasureSum):
        for part in first.args:
            yield from _continuities(part, reference) if isinstance(part, MeasureExpr) else ()
    elif isinstance(first, IID) and isinstance(second, IID):
        yield from _continuities(first.measure, second.measure)
    elif isinstance(first, Joint) and isinstance(second, Joint) and isinstance(first.over.variable, Point):
        yield from _continuities(first.over.measure, second.over.measure)
        if isinstance(second.over.variable, Symbol):
            yield from _continuities(
                first.kernel, substitute(second.kernel, {second.over.variable: first.over.variable})
            )
    elif isinstance(first, Mixture) and isinstance(second, Mixture) and first.kernel == second.kernel:
        yield from _continuities(first.over.measure, second.over.measure)
