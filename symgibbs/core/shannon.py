"""What is trusted about entropies: Shannon's inequalities, and what an independence implies.

On finite alphabets every joint entropy is a finite number. So a certificate can be checked by linear algebra, with
the joint entropies as unknowns, and none of them needs unfolding into densities.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from sympy import Add, Basic, Eq, Expr, Ge, Max, Min, Mul, S, Symbol, expand
from sympy.core.relational import Relational

from symgibbs.core.certificate import Boundary, Fact, Lemma, Summand
from symgibbs.language.binding import Node
from symgibbs.language.measures import ProbabilityMeasure
from symgibbs.language.random_variables import Entropy, ShannonQuantity, nodes_in
from symgibbs.language.spaces import Point
from symgibbs.language.statements import Identity, Inequality
from symgibbs.language.terms import Quantity

type Terms = list[tuple[Any, Expr]]
"""Σ number · expression."""

type Form = dict[tuple[Expr, int], Any]
"""Σ coefficient · factor · H(set), by (factor, set). The empty set marks a term with no entropy in it."""

type Independence = tuple[int, int, int]
"""I(A; B | C) = 0, by its three disjoint sets. H(A | C) = 0 is the case B = `ANYTHING`."""

ANYTHING = -1


class ShannonInequality(Fact):
    """A conditional entropy, or a conditional information, is non-negative."""

    notation = "$quantity"

    @staticmethod
    def define(quantity: ShannonQuantity) -> Expr:
        return quantity

    def is_sound(self) -> bool:
        return isinstance(self.args[0], ShannonQuantity) and is_finite(self.args[0])

    @property
    def reason(self) -> str:  # type: ignore[override]
        return f"the non-negativity of {'entropy' if isinstance(self.args[0], Entropy) else 'mutual information'}"


def is_finite(expression: Any) -> bool:
    """Whether it is made of entropies and scalars, and is a real number whatever they are."""
    if isinstance(expression, ShannonQuantity):
        return isinstance(expression.joint, ProbabilityMeasure) and expression.joint.space == expression.outcomes
    if isinstance(expression, Node | Point) or not isinstance(expression, Expr):
        return False
    if isinstance(expression, Symbol):
        return expression.is_real is not False
    total = isinstance(expression, Add | Mul | Max | Min) or (expression.is_Pow and expression.exp in range(2, 10))
    return all(map(is_finite, expression.args)) and (total or expression.is_real is True)


def linear_form(terms: Terms, joint: Basic) -> Form:
    """The sum in the joint entropies under `joint`. Whatever else occurs is part of a factor."""
    form: Form = {}
    for number, expression in terms:
        for coefficient, factor, entropies in _monomials(expression, joint):
            for mask, sign in entropies.items():
                form[factor, mask] = form.get((factor, mask), 0) + number * coefficient * sign
    return {key: value for key, value in form.items() if value}


def _monomials(expression: Expr, joint: Basic) -> list[tuple[Any, Expr, dict[int, int]]]:
    if isinstance(expression, ShannonInequality):
        expression = expression.args[0]
    if isinstance(expression, ShannonQuantity) and expression.joint == joint:
        return [(1, S.One, expression.joint_entropies)]
    if isinstance(expression, Add):
        return [monomial for term in expression.args for monomial in _monomials(term, joint)]
    if isinstance(expression, Mul):
        place = max(range(len(expression.args)), key=lambda k: any(True for _ in nodes_in(expression.args[k])))
        others = Mul(*expression.args[:place], *expression.args[place + 1 :])
        inner = _monomials(expression.args[place], joint)
        return [(a * b, factor, sets) for a, old, sets in inner for b, factor in _scalars(others * old)]
    return [(a, factor, {0: 1}) for a, factor in _scalars(expression)]


def _scalars(expression: Expr) -> list[tuple[Any, Expr]]:
    expanded = expression if expression.is_Atom or expression.has(Quantity) else expand(expression)
    terms = (term.as_coeff_Mul(rational=True) for term in Add.make_args(expanded))
    return [(a.p if a.q == 1 else Fraction(a.p, a.q), factor) for a, factor in terms]


def relations(given: Iterable[Basic]) -> list[Relational]:
    """The hypotheses that compare numbers, with those that `Markov` and the like stand for."""
    listed = (relation for hypothesis in given for relation in getattr(hypothesis, "relations", [hypothesis]))
    return [r for r in listed if isinstance(r, Relational) and isinstance(r.lhs, Expr) and r.rel_op != "!="]


def sides(relation: Any) -> Terms:
    """The larger side minus the smaller, of a relation or a statement."""
    sign = -1 if (relation.rel_op if isinstance(relation, Relational) else relation.relation) in ("<", "<=") else 1
    return [(sign, relation.lhs), (-sign, relation.rhs)]


def independences(relation: Relational, joint: Basic) -> list[Independence] | None:
    """What a relation amounts to if it says that one entropy or one information is 0."""
    quantity, zero = relation.args if relation.rhs is S.Zero else relation.args[::-1]
    if not (zero is S.Zero and isinstance(quantity, ShannonQuantity) and quantity.joint == joint):
        return None
    if not (isinstance(relation, Eq) or relation.lts is quantity) or not is_finite(quantity):
        return None
    a, b, c = quantity.masks[0], quantity.masks[-2], quantity.masks[-1]
    shared = a & b  # I(A; B | C) = H(shared | C) + I(A; B | C, shared)
    parts = [(shared & ~c, ANYTHING, c), (a & ~(shared | c), b & ~(shared | c), shared | c)]
    return [part for part in parts if part[0] and part[1]]


def determined(sets: Any, known: Iterable[Independence]) -> Any:
    """A set of variables, with all those that are functions of it. `sets` may be an array of sets."""
    functions = [(a, c) for a, b, c in known if b == ANYTHING]
    for a, c in functions * len(functions):
        sets = sets | a * (c & ~sets == 0)
    return sets


def vanishes(form: Form, known: Sequence[Independence]) -> bool:
    """Whether the form is 0 once functions are added to each set, or once each set is split by the independences."""
    splits = [independence for independence in known if independence[1] != ANYTHING]
    rewritings = [lambda mask: [(determined(mask, known), 1)], _splitter(splits), *(_splitter([s]) for s in splits)]
    for rewrite in rewritings:
        total: dict[Any, Any] = {}
        for (factor, mask), value in form.items():
            for part, sign in rewrite(mask) if mask else [(None, 1)]:
                total[factor, part] = total.get((factor, part), 0) + sign * value
        if not any(value for (_, part), value in total.items() if part not in (0, determined(0, known))):
            return True
    return False


def _splitter(known: Sequence[Independence]) -> Any:
    @cache
    def split(mask: int) -> list[tuple[int, int]]:
        """H(A', B', C) = H(A', C) + H(B', C) − H(C) for parts A' of A and B' of B."""
        for a, b, c in known:
            if mask & a and mask & b and mask & ~(a | b) == c:
                return [*split(mask & ~a), *split(mask & ~b), *((part, -sign) for part, sign in split(c))]
        return [(mask, 1)]

    return split


def follows(term: Basic, given: Iterable[Basic]) -> bool:
    """Whether an equation between entropies follows in one step from the independences among the hypotheses."""
    node = next(nodes_in(term), None)
    if node is None or not (isinstance(term, Eq) and is_finite(term.lhs) and is_finite(term.rhs)):
        return False
    known = [part for relation in relations(given) for part in independences(relation, node.joint) or ()]
    return vanishes(linear_form(sides(term), node.joint), known)


def proves(statement: Any, certificate: Sequence[Summand]) -> bool:
    """Whether the certificate proves the statement, with nothing missing. False decides nothing."""
    if not isinstance(statement, Identity | Inequality) or statement.almost_everywhere is not None:
        return False
    if not (is_finite(statement.lhs) and is_finite(statement.rhs) and (node := next(nodes_in(statement), None))):
        return False
    given = list(statement.given)
    for lemma in [summand.term for summand in certificate if isinstance(summand.term, Lemma)]:
        if isinstance(lemma, Boundary) or not proves(lemma.statement(given), lemma.certificate):
            return False
        given.append(Ge(*lemma.args[:2], evaluate=False))
    certificate = [summand for summand in certificate if not isinstance(summand.term, Lemma)]
    if not all(_is_valid(summand, given) for summand in certificate):
        return False
    if isinstance(statement, Inequality):
        return _is_nonnegative(_remainder(sides(statement), certificate, node.joint))
    if all(summand.vanishes and not summand.converse for summand in certificate):
        return not _remainder(sides(statement), certificate, node.joint)
    return all(
        _is_nonnegative(_remainder(gap, [s for s in certificate if s.converse == converse], node.joint))
        for gap, converse in ((sides(statement), False), ([(-a, side) for a, side in sides(statement)], True))
    )


def _is_valid(summand: Summand, given: Sequence[Basic]) -> bool:
    term, assumed = summand.term, relations(given)
    if isinstance(term, Relational):
        known = all(map(is_finite, term.args)) and (term in assumed or follows(term, given) or _bounds(term, assumed))
    else:
        known = isinstance(term, ShannonInequality) and term.is_sound()
    if not (known and is_finite(summand.weight)):
        return False
    if summand.vanishes or summand.weight.is_nonnegative:
        return True
    gaps = (Add(*(sign * side for sign, side in sides(relation))) for relation in assumed)
    return any(gap.as_content_primitive()[1] == summand.weight.as_content_primitive()[1] for gap in gaps)


def _bounds(relation: Relational, assumed: list[Relational]) -> bool:
    """Whether `larger >= smaller` holds by the meaning of a minimum or a maximum that is one of its sides."""
    if not isinstance(relation, Ge):
        return False
    larger, smaller = relation.args
    return (
        (isinstance(larger, Max) and smaller in larger.args)
        or (isinstance(smaller, Min) and larger in smaller.args)
        or (isinstance(larger, Min) and all(Ge(part, smaller, evaluate=False) in assumed for part in larger.args))
        or (isinstance(smaller, Max) and all(Ge(larger, part, evaluate=False) in assumed for part in smaller.args))
    )


def _remainder(gap: Terms, certificate: Sequence[Summand], joint: Basic) -> Form:
    taken = [
        (-sign, Mul(summand.weight, part, evaluate=False))
        for summand in certificate
        for sign, part in (sides(summand.term) if isinstance(summand.term, Relational) else [(1, summand.term)])
    ]
    return linear_form([*gap, *taken], joint)


def _is_nonnegative(form: Form) -> bool:
    if any(mask for _, mask in form):
        return False
    return Add(*(S(value) * factor for (factor, _), value in form.items())).is_nonnegative is True
