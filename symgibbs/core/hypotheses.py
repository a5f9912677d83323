"""Hypotheses, turned into rules of support and bounds on signs. One that cannot be read soundly is not used."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from sympy import Abs, Basic, Eq, Gt, Le, Lt, Ne, Symbol, exp, log, oo
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symgibbs.core import algebra, conditions, places, quotients, reading, signs, support
from symgibbs.core.atoms import Atom, Bound, Kind, Poly, Rule, Unsupported, as_constant, atoms_of, minus, scaled, single
from symgibbs.core.scope import AlmostEverywhere, Arbitrary, Scope, Shown, is_free_point
from symgibbs.errors import InvalidInput
from symgibbs.language.binding import fresh_point
from symgibbs.language.constructions import Marginal
from symgibbs.language.derived import Functional
from symgibbs.language.integrals import RN, InfiniteUnless
from symgibbs.language.measures import Joint
from symgibbs.language.spaces import Point
from symgibbs.language.terms import AbsolutelyContinuous, MeasureExpr, Quantity


def relations_of(given: Iterable[Basic]) -> list[Basic]:
    """The hypotheses, with those such as `Markov` spelled out, and with what they plainly imply."""
    relations = [relation for hypothesis in given for relation in getattr(hypothesis, "relations", [hypothesis])]
    return list(dict.fromkeys([*relations, *(new for relation in relations for new in _implied(relation))]))


def _implied(relation: Any) -> Iterator[Basic]:
    if isinstance(relation, AlmostEverywhere):
        yield from (AlmostEverywhere(new, *relation.args[1:]) for new in _implied(relation.args[0]))
    if isinstance(relation, AbsolutelyContinuous) and all(isinstance(side, Joint) for side in relation.args):
        yield Marginal(relation.measure, 1) << Marginal(relation.reference, 1)
    if not isinstance(relation, Relational) or isinstance(relation, Ne):
        return
    smaller, larger = relation.args if isinstance(relation, Eq) else (relation.lts, relation.gts)
    if isinstance(smaller, MeasureExpr):
        ratio = RN(smaller, larger, fresh_point(smaller.space, smaller, larger))
        yield from (smaller << larger, larger << smaller, Eq(log(ratio, evaluate=False), 0, evaluate=False))
        return
    below = Lt if isinstance(relation, Lt | Gt) else Le
    if isinstance(smaller, Abs):
        yield from (below(side * smaller.args[0], larger, evaluate=False) for side in (1, -1))
    if isinstance(larger, log) and larger.args[0].is_positive:
        yield below(exp(smaller), larger.args[0], evaluate=False)
    while isinstance(smaller, Functional):
        smaller = smaller.definition
    if isinstance(smaller, InfiniteUnless) and (below is Lt or not larger.has(Quantity, oo, log)):
        yield smaller.condition  # what is below something finite is finite


def assume_all(given: Iterable[Basic], scope: Scope) -> None:
    """One hypothesis may be needed to read another, so those that fail are tried again."""
    pending = sorted(
        relations_of(given),
        key=lambda h: (h.has(MeasureExpr), not isinstance(h, Eq), not isinstance(h, AbsolutelyContinuous)),
    )
    while pending:
        unread = [hypothesis for hypothesis in pending if not _try_to_assume(hypothesis, scope)]
        pending = unread if len(unread) < len(pending) else []
    for bound in list(scope.world.bounds):
        denies = signs.is_nonnegative if bound.strict else signs.is_positive
        if not bound.premises and denies(scaled(bound.gap, -1), scope.where):
            raise _contradiction(given)


def _contradiction(given: Iterable[Basic]) -> InvalidInput:
    return InvalidInput(f"the hypotheses {', '.join(map(str, given))} are contradictory; drop or correct one of them")


def _try_to_assume(hypothesis: Any, scope: Scope) -> bool:
    if any(isinstance(symbol, Arbitrary) for symbol in hypothesis.free_symbols) and not hypothesis.has(Shown):
        return False
    points = sorted((symbol for symbol in hypothesis.free_symbols if isinstance(symbol, Point)), key=str)
    for symbol in points:
        point, scope = scope.new_point(places.sort_of(symbol.space, scope))
        scope = scope.bind(symbol, point)._replace(quantified=scope.quantified | point.variables)
    scope, ledger = scope._replace(premises=[]), scope.ledger
    hypothesis, *binders = hypothesis.args if isinstance(hypothesis, AlmostEverywhere) else [hypothesis]
    try:
        learned = [fact for inner in places.inside(binders, scope) for fact in _learn(hypothesis, inner)]
    except Unsupported:
        return False
    finally:
        readable = not ledger.missing and not ledger.hints
        for record in (ledger.missing, ledger.hints, ledger.cache):
            record.clear()
    for fact in learned if readable else ():
        scope.world.assume(fact)
    if readable and isinstance(hypothesis, Eq) and not points and not binders:
        _solve(learned[0].gap, scope)
    if points or binders:
        ledger.constrained.update(applied.func for applied in hypothesis.atoms(AppliedUndef))
    if not isinstance(hypothesis, Lt | Gt | Ne | Shown):
        ledger.pinned.update(symbol for symbol in hypothesis.free_symbols if isinstance(symbol, Symbol))
    return readable


def continuity_rules(condition: AbsolutelyContinuous, scope: Scope, fixed: frozenset[Atom] = frozenset()) -> list[Rule]:
    rules = []
    for p, q, inner in quotients.compared(condition, scope):
        premises = inner.where.facts.union(atoms_of(p[1]), scope.premises or ())
        variables = [v for atom in (*premises, *atoms_of(q[1])) for v in atom.variables if not is_free_point(v)]
        if p[0]:
            rules.append(Rule(frozenset(variables) - fixed, premises, frozenset(atoms_of(q[1]))))
    return rules


def _learn(hypothesis: Any, scope: Scope) -> list[Any]:
    if isinstance(hypothesis, AbsolutelyContinuous):
        if any(p[0] and not (p[1] or q[0] or at.where.facts) for p, q, at in quotients.compared(hypothesis, scope)):
            raise _contradiction([hypothesis])  # a constant mass against none
        return continuity_rules(hypothesis, scope)
    if not isinstance(hypothesis, Relational) or isinstance(hypothesis.lhs, MeasureExpr):
        reading.unsupported(hypothesis)
    gap = conditions.difference(hypothesis, scope)
    if scope.premises and scope.ledger.missing:  # it is defined, perhaps, at the places of which it speaks
        scope.ledger.missing.clear()
        scope.ledger.cache.clear()
        gap = conditions.difference(hypothesis, scope.given(scope.premises))
    premises, strict = scope.where.facts.union(scope.premises or ()), isinstance(hypothesis, Lt | Gt | Ne)
    where = scope.where.given(premises)
    variables = scope.quantified.union(*(point.variables for point in scope.points.values()))
    coefficient, monomial = algebra.factor(gap, where)
    if strict and not coefficient and not premises and not scope.ledger.missing:
        raise _contradiction([hypothesis])
    sides = () if isinstance(hypothesis, Ne) else (1, -1) if isinstance(hypothesis, Eq) else (1,)
    forms = [algebra.tidy(gap, where)]
    common, cleared = algebra.clear_denominators(gap, where)
    if len(gap) > 1 and common and signs.is_positive({common: 1}, where):
        forms.append(cleared)
    bounds = [Bound(variables, premises, scaled(form, side), strict) for form in forms for side in sides]
    return [*bounds, *([Rule(variables, premises, frozenset(atoms_of(monomial)))] if strict else [])]


def _solve(zero: Poly, scope: Scope) -> None:
    """From an equation, the value of a symbol that occurs in it once, alone, or the constant value of an integral."""
    world = scope.world
    for monomial, coefficient in sorted(zero.items(), reverse=True):
        if len(monomial) != 1 or monomial[0][1] != 1:
            continue
        atom = monomial[0][0]
        value = minus(single(atom), scaled(zero, 1 / Fraction(coefficient)))
        is_symbol = atom.kind == Kind.SYMBOL and isinstance(atom.label.name, Symbol)
        is_alone = is_symbol and not any(atom in other.free for term in value for other, _ in term)
        if is_alone or (atom.kind == Kind.INTEGRAL and as_constant(value) is not None):
            if sign := signs.sign(atom, scope.where):
                world.assume(Bound(frozenset(), frozenset(), scaled(value, sign), support.nonzero(atom, scope.where)))
            world.values[atom] = value
            world.substituted.clear()
            return
