"""The conditions that a proof takes for granted because they hold on every finite space.

Linearity and Fubini's theorem need each term of each integrand to be absolutely integrable under the joint measure.
A quotient of densities needs its measures to be σ-finite and, where they move with a bound point, to be dominated.
"""

from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple

from sympy import Add, Basic, Derivative, Expr, Mul, Pow, S, Sum, default_sort_key
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import Over, canonical, fresh, leaves, substitute, with_distinct_binders
from symgibbs.language.concrete import Channel, Finite
from symgibbs.language.derived import Derived, DerivedMeasure, Functional
from symgibbs.language.generators import FGibbs, FNormaliser
from symgibbs.language.integrals import RN, Expect, InfiniteUnless
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import (
    IID,
    Dirac,
    Joint,
    KernelAt,
    Measure,
    Mixture,
    Posterior,
    ProbabilityMeasure,
    WithDensity,
)
from symgibbs.language.references import Counting, Indices
from symgibbs.language.regularity import Differentiable, Dominated, Exists, Integrable, SigmaFinite
from symgibbs.language.spaces import REALS, Point, Space
from symgibbs.language.statements import Optimum
from symgibbs.language.terms import AbsolutelyContinuous, MeasureExpr, MeasureSum, Quantity, Scaled

type Binders = tuple[Over, ...]


class Piece(NamedTuple):
    """A product of factors under binders, innermost first."""

    factors: tuple[Expr, ...]
    binders: Binders


def assumed_by(statement: Any, also: Iterable[Expr] = ()) -> tuple[Basic, ...]:
    claim = statement.inequality if isinstance(statement, Optimum) else statement
    survey = _Survey([h for h in statement.given if isinstance(h, AbsolutelyContinuous)])
    outer = () if statement.almost_everywhere is None else (statement.almost_everywhere,)
    for part in (*outer, claim.lhs, claim.rhs, *also):
        survey.visit(part, outer)
    for hypothesis in statement.given:  # they are read by linearity too
        if hypothesis.is_Relational and isinstance(hypothesis.lhs, Expr):
            survey.visit(hypothesis, ())
    return distinct(survey.found)


def distinct(found: Iterable[Basic]) -> tuple[Basic, ...]:
    """Without those that differ from an earlier one in their bound names alone."""
    first: dict[Basic, Basic] = {}
    for condition in found:
        first.setdefault(canonical(condition), condition)
    return tuple(first.values())


class _Survey:
    def __init__(self, continuities: list[AbsolutelyContinuous]) -> None:
        self.found: dict[Basic, None] = {}
        self.seen: set[Any] = set()
        self.dominating = {
            getattr(h.measure, "kernel", None) if _is_generic(h.measure) else h.measure: h.reference
            for h in continuities
            if not _has_point(h.reference)
        }

    def visit(self, node: Any, outer: Binders) -> None:
        """Survey a term that is used as a whole, under the binders `outer`."""
        if not node.args or (key := (node, outer if _moves(node, outer) else ())) in self.seen:
            return
        self.seen.add(key)
        if isinstance(node, Expect | Sum):
            for piece in self._pieces(node, outer):
                self.found.update(dict.fromkeys(_integrability(piece)))
        elif isinstance(node, Derived):
            if not isinstance(node, NamedLaw):
                self.visit(node.definition, outer)
            for argument in node.args if isinstance(node, NamedLaw) else node.requirements:
                self.visit(argument, outer)
        elif not isinstance(node, Measure | Finite | Channel) or node.has(Expect, Functional):
            self._note(node, outer)
            for argument in reversed(node.args):
                self.visit(argument, outer)
                outer = (argument, *outer) if isinstance(argument, Over) else outer

    def _note(self, node: Any, outer: Binders) -> None:
        if isinstance(node, Derivative) and node.has(Quantity, AppliedUndef):
            self.found.update({Differentiable(node.expr, symbol): None for symbol, _ in node.variable_count})
        if isinstance(node, FGibbs | FNormaliser):
            self.found[Exists(FGibbs(*node.args))] = None
        countable = isinstance(node, Counting) and node.space != REALS and not node.space.is_finite_set
        if countable or (isinstance(node, Mixture) and not (_is_finite(node, outer) or _is_listed(node.over.measure))):
            self.found[SigmaFinite(node)] = None
        if isinstance(node, Posterior):
            self.visit(node.evidence, outer)
            self._dominate(node.kernel, (node.over, *outer))
        if isinstance(node, RN | Posterior):
            measures = [node.evidence] if isinstance(node, Posterior) else [node.measure, node.reference]
            for measure in measures:
                self._dominate(measure, outer)
            if any(_moves(measure, outer) for measure in measures):  # so that the point cannot follow the others
                last = max((k for k, over in enumerate(outer) if _moves(node.point, (over,))), default=-1)
                for position, over in enumerate(outer[: last + 1]):
                    self._dominate(over.measure, outer[position + 1 :])

    def _dominate(self, measure: Any, outer: Binders) -> None:
        is_one_measure = isinstance(measure.space, Space) and not _moves(measure, outer)
        reference = self.dominating.get(measure.kernel if isinstance(measure, KernelAt) else measure)
        if is_one_measure or _is_listed(measure) or (reference is not None and isinstance(reference.space, Space)):
            return
        base = measure
        while isinstance(base, DerivedMeasure):
            base = base.definition
        match base:
            case WithDensity() | FGibbs() | Posterior():
                self._dominate(base.over.measure, outer)
            case Scaled() | MeasureSum() | IID() if base is measure or not isinstance(base, Scaled):
                for part in base.args:
                    if isinstance(part, MeasureExpr):
                        self._dominate(part, outer)
            case Joint() | Mixture() if not isinstance(base.kernel, Dirac):
                self._dominate(base.kernel, (base.over, *outer))
                if isinstance(base, Joint):
                    self._dominate(base.over.measure, outer)
            case _ if isinstance(base, Measure | KernelAt | Mixture | Joint | Dirac | Scaled):
                self.found[Dominated(measure)] = None

    def _pieces(self, expr: Any, outer: Binders, inner: Binders = ()) -> list[Piece]:
        """`expr` as a sum of integrals of products. `inner` are the binders of the integral that it stands in."""
        if inner and not _moves(expr, inner):
            self.visit(expr, outer)
            return [Piece((), ())]
        if isinstance(expr, Add):
            return list(dict.fromkeys(piece for term in expr.args for piece in self._pieces(term, outer, inner)))
        if isinstance(expr, Mul) or (isinstance(expr, Pow) and expr.exp.is_Integer and 0 < expr.exp <= 8):
            pieces = [Piece((), ())]
            for factor in expr.args if isinstance(expr, Mul) else [expr.base] * expr.exp:
                pairs = product(pieces, self._pieces(factor, outer, inner))
                pieces = list(dict.fromkeys(_multiply(*pair) for pair in pairs))
            return pieces
        if isinstance(expr, Functional | InfiniteUnless):
            for condition in getattr(expr, "requirements", ()):
                self.visit(condition, outer)
            return self._pieces(expr.definition if isinstance(expr, Functional) else expr.value, outer, inner)
        if isinstance(expr, Sum):  # finitely many terms: the index stays free
            return self._pieces(expr.function, outer, inner)
        if isinstance(expr, Expect):
            integrand, *binders = with_distinct_binders(expr)
            for position, over in enumerate(binders):
                self.visit(over, (*binders[position + 1 :], *outer))
            pieces = self._pieces(integrand, (*binders, *outer), (*binders, *inner))
            return [_multiply(piece, Piece((), ()), tuple(binders)) for piece in pieces]
        self.visit(expr, outer)
        return [Piece((expr,), ())]


def _is_generic(measure: MeasureExpr) -> bool:
    """Whether it is a kernel at an arbitrary point."""
    points = leaves(measure.point) if isinstance(measure, KernelAt) else [None]
    return all(isinstance(point, Point) for point in points) and len(set(points)) == len(points)


def _moves(term: Basic, binders: Binders) -> bool:
    return bool(binders) and not term.free_symbols.isdisjoint(s for over in binders for s in leaves(over.variable))


def _multiply(first: Piece, second: Piece, outside: Binders = ()) -> Piece:
    """The product of two pieces, under further binders, with no variable bound twice."""
    if not first.binders and not second.binders:
        return Piece(tuple(sorted((*first.factors, *second.factors), key=default_sort_key)), outside)
    parts = [Expect(Mul(*p.factors), *p.binders) if p.binders else Mul(*p.factors) for p in (first, second)]
    taken = {symbol for over in outside for symbol in leaves(over.variable)}.union(
        *(part.free_symbols for part in parts)
    )
    factors: list[Expr] = []
    binders: list[Over] = []
    for piece in (first, second):
        names: dict[Basic, Basic] = {}
        renamed: list[Over] = []
        for over in reversed(piece.binders):
            measure = substitute(over.measure, names)
            for symbol in leaves(over.variable):
                names[symbol] = fresh(symbol, taken)
                taken.add(names[symbol])
            renamed.insert(0, Over(substitute(over.variable, names), measure))
        factors += [substitute(factor, names) for factor in piece.factors]
        binders += renamed
    return Piece(tuple(factors), (*binders, *outside))


def _integrability(piece: Piece) -> list[Basic]:
    """What a piece needs, once the binders that change nothing are left out."""
    integrand, kept = Mul(*piece.factors), list[Over]()
    for over in piece.binders:
        used = any(_moves(part, (over,)) for part in (integrand, *(other.measure for other in kept)))
        is_density = isinstance(integrand, RN) and (integrand.point, integrand.reference) == tuple(over)
        if is_density and not kept and _is_finite(integrand.measure, piece.binders):
            integrand = S.One
        elif used or not _is_finite(over.measure, piece.binders):
            kept.append(over)
    return [] if all(_is_listed(over.measure) for over in kept) else [Integrable(integrand, *kept)]


def _is_listed(measure: Any) -> bool:
    """Whether it lives on finitely many points."""
    if isinstance(measure, Finite | Indices) or measure.space.is_finite_set:
        return True
    if isinstance(measure, KernelAt) and isinstance(measure.kernel, Channel):
        return all(map(_is_listed, measure.kernel.rows.values()))
    if isinstance(measure, WithDensity | Posterior):
        return _is_listed(measure.over.measure)
    return isinstance(measure, DerivedMeasure) and _is_listed(measure.definition)


def _is_finite(measure: Any, binders: Binders) -> bool:
    """Whether its mass is plainly bounded, whatever the points in it."""
    match measure:
        case ProbabilityMeasure() | KernelAt() | Posterior() | Dirac() | NamedLaw() | FGibbs() | Indices():
            return True
        case DerivedMeasure():
            return measure.has_unit_mass or _is_finite(measure.definition, binders)
        case Mixture() | Joint():
            return _is_finite(measure.kernel, (measure.over, *binders)) and _is_finite(measure.over.measure, binders)
        case Scaled():
            return not _moves(measure.weight, binders) and _is_finite(measure.measure, binders)
        case MeasureSum() | IID():
            return all(_is_finite(part, binders) for part in measure.args if isinstance(part, MeasureExpr))
    return isinstance(measure, Finite) and not _moves(measure, binders)


def _has_point(term: Basic) -> bool:
    return any(isinstance(symbol, Point) for symbol in term.free_symbols)
