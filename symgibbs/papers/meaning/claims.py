"""One step of a chain as a statement, with all that could make its reading differ from the author's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Basic, Tuple

from symgibbs.language.binding import Over, leaves
from symgibbs.language.divergences import KL
from symgibbs.language.integrals import RN
from symgibbs.language.measures import Posterior
from symgibbs.language.references import Counting
from symgibbs.language.spaces import Point
from symgibbs.language.statements import Identity, Inequality
from symgibbs.papers.meaning import laws, names, points
from symgibbs.papers.meaning.expressions import evaluate
from symgibbs.papers.meaning.hypotheses import bearing_on, footprint, hypotheses, objects
from symgibbs.papers.meaning.reading import Closure, Context, Law, Pass, Reading
from symgibbs.papers.meaning.scope import Assumption, Scope
from symgibbs.papers.tex.syntax import Tree, gathered
from symgibbs.papers.tex.tokens import Unreadable

SIGNS = {"=": "=", "\\le": "<=", "\\ge": ">="}


@dataclass
class Claim:
    statements: list[Any]
    """The statement; or one for each measure that it may be claimed almost everywhere for."""
    met: Pass
    sides: tuple[frozenset[Tree], frozenset[Tree]]
    """The scalars on each side."""


def read_claim(left: Tree, sign: str, right: Tree, scope: Scope, bare: set[Tree]) -> Claim:
    reading = Reading(scope, evaluate)
    reading.bare = bare | names.bare_names(left) | names.bare_names(right)
    return reading.run(lambda context: _claim(left, sign, right, context))


def _claim(left: Tree, sign: str, right: Tree, context: Context) -> Claim:
    reading, now = context.reading, context.reading.now
    first, second = _sides(left, sign, right, context)

    if {"random variable", "measure"} <= set(now.roles.values()):
        reading.learn(("linked",))
    for point in first.free_symbols | second.free_symbols:
        name = now.free_points.get(point)
        if name and names.is_capital(name):
            has_namesake = names.recased(name, capital=False) in (*left.walk(), *right.walk())
            if has_namesake or ("linked",) in reading.facts or not _is_observed(point, Tuple(first, second)):
                raise Unreadable(
                    f"{name} is not under an expectation that gives its law, and is not a declared measure"
                )
            reading.doubt(f"{name} is read as a fixed value, and not as a random variable")
    _doubt_units(now.conventions, reading)
    _doubt_averaging(first, second, reading)
    given = _given(context)
    statement = Identity(first, second, given) if sign == "=" else Inequality(first, SIGNS[sign], second, given)
    statements = [statement.but(almost_everywhere=binder) for binder in _almost_everywhere(statement, context)]
    scalars = [
        frozenset(now.scalars[symbol] for symbol in side.free_symbols & now.scalars.keys()) for side in (first, second)
    ]
    return Claim(statements or [statement], now, (scalars[0], scalars[1]))


def _is_observed(point: Basic, sides: Tuple) -> bool:
    """Whether it is the point or the condition of a density, as in log p(X)."""
    return any(laws.is_density(node) and point in node.free for node in sides.atoms(RN))


def _sides(left: Tree, sign: str, right: Tree, context: Context) -> tuple[Basic, Basic]:
    first = context.value(left)
    if not isinstance(first, Law):
        return first, context.number(right)
    if sign != "=":
        raise Unreadable("measures are compared only by =")
    return laws.aligned(first, context.law(right, first.measure.space), context)


def _doubt_units(conventions: set[str], reading: Reading) -> None:
    if (
        "log e" in conventions
        or ({"\\log", "nats"} & conventions and "base" in conventions)
        or {"\\log", "\\ln"} <= conventions
    ):
        reading.doubt("information is read in nats and \\log as \\ln, but the formula has logarithms of two bases")


def _doubt_averaging(first: Basic, second: Basic, reading: Reading) -> None:
    """Some books write D(p(y|x) ‖ q(y|x)) for its average over x. Then x is bound elsewhere, and free nowhere else."""
    both = Tuple(first, second)
    fixed = set().union(*(node.free for node in both.atoms(KL))) & both.free_symbols & reading.now.free_points.keys()
    bound = {point.name.rstrip("'") for binder in both.atoms(Over) for point in leaves(binder.variable)}
    for point in fixed:
        if point.name in bound and not _is_free_outside_divergences(point, both):
            reading.doubt(
                f"the divergence is read at a fixed {reading.now.free_points[point]}, and not averaged over it"
            )


def _is_free_outside_divergences(point: Basic, node: Basic) -> bool:
    if isinstance(node, KL) or point not in node.free_symbols:
        return False
    return node == point or any(_is_free_outside_divergences(point, part) for part in node.args)


def _given(context: Context) -> list[Basic]:
    reading, scope = context.reading, context.reading.scope
    assumptions = [assumption for assumption in scope.assumptions if assumption.kind != "almost everywhere"]
    for assumption in assumptions:
        found = footprint(assumption, scope)
        if found.problem:
            reading.doubt(f"what is assumed at {assumption.place} was not read")
        elif found.is_of_random_variables and ("linked",) in reading.facts:
            reading.doubt(f"what is assumed of random variables at {assumption.place} is not applied to densities")
    relevant = bearing_on(objects(context), assumptions, scope)
    return [hypothesis for assumption in relevant for hypothesis in hypotheses(assumption, context)]


def _almost_everywhere(statement: Any, context: Context) -> list[Over]:
    """A derivative at a free point is fixed only almost everywhere, and so is a posterior."""
    sides = Tuple(statement.lhs, statement.rhs)
    free = {symbol for symbol in sides.free_symbols if isinstance(symbol, Point)}
    stated = [entry for entry in context.reading.scope.assumptions if entry.kind == "almost everywhere" and free]
    for binder in (_stated(assumption, context) for assumption in reversed(stated)):
        if free & set(leaves(binder.variable)):
            return [binder]
    nodes = _at_free_points(sides, free)
    derivatives = [node for node in nodes if isinstance(node, RN) and not laws.is_density(node)]
    binders = [Over(node.point, node.reference) for node in derivatives]
    binders += [Over(node.point, node.measure) for node in derivatives]
    if not statement.has(Counting):
        binders += [Over(node.point, node.evidence) for node in nodes if isinstance(node, Posterior)]
    return list(dict.fromkeys(binders))


def _stated(assumption: Assumption, context: Context) -> Over:
    *measure, group = assumption.tree.spread("product")
    if not measure or group.kind != "group":
        raise Unreadable(f"write the comment at {assumption.place} as: almost everywhere Q(y)")
    law, written = context.law(gathered("product", measure)), names.listed(group.parts[0])
    at = [Closure(written[position], context) for position in laws.positions(law, written)]
    return Over(points.point_of(law.measure.space, at, context), law.measure)


def _at_free_points(node: Basic, free: set[Basic]) -> Sequence[Any]:
    free = free & node.free_symbols
    if not free:
        return []
    is_at_free = (
        isinstance(node, RN | Posterior)
        and set(leaves(node.point)) <= free
        and len(set(leaves(node.point))) == len(leaves(node.point))
    )
    inner = [found for part in node.args for found in _at_free_points(part, free)]
    return [node, *inner] if is_at_free else inner
