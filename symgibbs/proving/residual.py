"""`simplify`: what is left of lhs − rhs, written with as few of the statement's own terms as will do."""

from collections.abc import Iterator
from itertools import product
from time import process_time
from typing import Any

from sympy import Add, Expr, Mul, S, Sum, Symbol
from sympy.core.function import AppliedUndef

from symgibbs.core.aliases import without_aliases
from symgibbs.core.atoms import OutOfTime, Unsupported
from symgibbs.core.check import SECONDS
from symgibbs.core.shannon import nodes_in
from symgibbs.errors import InvalidInput
from symgibbs.language.binding import fresh_point, leaves
from symgibbs.language.integrals import RN, Expect, InfiniteUnless
from symgibbs.language.moments import mass
from symgibbs.language.spaces import Point
from symgibbs.language.statements import Optimum
from symgibbs.language.terms import MeasureExpr, Quantity
from symgibbs.proving.linear import Frame, Vector, combination, sparsest
from symgibbs.proving.prove import with_finite_sides
from symgibbs.proving.survey import Survey, distinct
lazy from symgibbs.proving.shannon import residual

MAX_TERMS = 40


def simplify(statement: Any) -> Expr:
    """Right wherever the hypotheses hold and every term is finite. For measures, a difference of densities."""
    claim = statement.inequality if isinstance(statement, Optimum) else statement
    if any(True for _ in nodes_in(claim)) and (entropies := residual(claim)) is not None:
        return entropies
    lhs, rhs = claim.lhs, claim.rhs
    if isinstance(lhs, MeasureExpr):
        y = fresh_point(lhs.space, lhs, rhs)
        difference = RN(lhs, lhs + rhs, y) - RN(rhs, lhs + rhs, y)
    else:
        difference = lhs - rhs
    try:
        deadline = process_time() + SECONDS
        claim = without_aliases(with_finite_sides(claim, deadline))
        frame = Frame(claim, deadline)
        if frame.equal(claim.lhs, claim.rhs):
            return S.Zero
        return difference if isinstance(lhs, MeasureExpr) else _shortest(claim, frame) or difference
    except InvalidInput, OutOfTime, Unsupported:
        return difference


def is_scalar(node: Any) -> bool:
    """Whether it is made of numbers and plain symbols alone."""
    return isinstance(node, Expr) and not node.has(Quantity, AppliedUndef, Point)


def additive_terms(expr: Expr) -> list[tuple[Expr, Expr]]:
    """Pairs (scalar, term) that add up to `expr`, with scalars distributed over sums."""
    pairs = []
    for term in Add.make_args(expr):
        scalar = Mul(
            *(
                f
                for f in Mul.make_args(term)
                if (f.is_Rational or not f.is_number)
                and f.is_rational_function()
                and all(type(s) is Symbol for s in f.free_symbols)
                and not f.has(Quantity)
            )
        )
        rest = Mul(*(f for f in Mul.make_args(term) if f not in Mul.make_args(scalar)))
        pairs += [(scalar * inner, part) for inner, part in additive_terms(rest)] if rest.is_Add else [(scalar, rest)]
    return pairs


def spread_terms(expr: Expr) -> Iterator[tuple[Expr, Expr]]:
    """As `additive_terms`, with integrals and sums distributed too."""
    for scalar, term in additive_terms(expr):
        if isinstance(term, Expect | Sum):
            for inner, part in spread_terms(term.args[0]):
                outside = inner if inner.free_symbols <= term.free_symbols else S.One
                yield scalar * outside, term.func(part * (inner / outside if inner else 1), *term.args[1:])
        else:
            yield scalar, term


def _shortest(claim: Any, frame: Frame) -> Expr | None:
    target = frame.vector(claim.lhs - claim.rhs)
    if target is None:
        return None
    own = distinct(term for side in (claim.lhs, claim.rhs) for _, term in additive_terms(side))
    columns: dict[Expr, Vector] = {}
    for term in [S.One, *own, *(_parts(claim) if len(own) < MAX_TERMS else ())]:
        if (len(columns) < MAX_TERMS or term in own) and (vector := frame.vector(term)):
            columns[term] = vector
    terms, vectors = list(columns), list(columns.values())
    weights = sparsest(target, vectors, min(3, len(own) - 1)) if len(terms) <= MAX_TERMS else None
    if weights is None:
        weights = dict(enumerate(combination(target, vectors) or ()))
    return Add(*(weight * terms[k] for k, weight in weights.items()))


def _parts(claim: Any) -> list[Expr]:
    """The quantities within the statement's terms, and their products with the masses of its measures."""
    over = claim.almost_everywhere
    survey = Survey(
        [claim.lhs, claim.rhs],
        [*claim.lhs.free_symbols, *claim.rhs.free_symbols, *(leaves(over.variable) if over else ())],
    )
    quantities = [node for node in survey.all_of(Quantity) if not isinstance(node, InfiniteUnless | RN)]
    named = [q for q in quantities if not isinstance(q, Expect)] + [q for q in quantities if isinstance(q, Expect)]
    whole = distinct(integral for quantity in named for integral in survey.integrated(quantity))
    masses = distinct(mass(measure) for measure in sorted(claim.free, key=str) if type(measure).__name__ == "Measure")
    return [*whole, *masses, *(m * term for m, term in product(masses, whole))]
