"""All the cases of a closed form, as a tree of conditions on the parameters."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any

from sympy import Basic, Expr, S, floor

from symgibbs.errors import InvalidInput, Undefined
from symgibbs.language.terms import MeasureExpr
from symgibbs.numerics.closed_forms import tidy
from symgibbs.numerics.closed_forms.algebra import NoClosedForm, OutOfAtoms, Ratio
from symgibbs.numerics.closed_forms.cases import Choice, Otherwise, Split
from symgibbs.numerics.closed_forms.quantities import Evaluator
from symgibbs.numerics.closed_forms.recognition import is_law, recognise
from symgibbs.numerics.closed_forms.samples import Reveal
from symgibbs.numerics.closed_forms.signs import ZERO

MOST_CASES = 32
MOST_WORK = 400_000
RING_SIZES = (48, 128, 384, 1024)
_FAILURES = (NoClosedForm, OutOfAtoms, Split, Reveal)


@dataclass
class Leaf:
    value: Any
    """An expression or a measure; nan where it is undefined; None where no closed form was found."""
    case: Evaluator | None = None
    requirements: list[Choice] = field(default_factory=list)
    is_limit: bool = False
    """Whether it is on a boundary, and has taken over the value found beside it."""

    @property
    def is_boundary(self) -> bool:
        """Whether it needs an equation among the parameters."""
        return self.case is not None and bool(_equations(self.case))


@dataclass
class Fork:
    condition: Basic
    yes: Tree
    no: Tree


type Tree = Leaf | Fork


def explore(node: Basic) -> Tree:
    tree = _grow(node, [], [])
    usual = [leaf.value for _, leaf in paths(tree) if not leaf.is_boundary and leaf.value not in (None, S.NaN)]
    for _, leaf in paths(tree):
        for value in usual if leaf.is_boundary and leaf.value is not S.NaN else []:
            if _extends(node, value, leaf):
                leaf.value, leaf.case, leaf.is_limit = value, None, True
                break
    return tree


def paths(tree: Tree) -> Iterator[tuple[list[tuple[Basic, bool]], Leaf]]:
    """Each leaf, with the conditions on the way to it and their answers."""
    if isinstance(tree, Leaf):
        yield [], tree
        return
    for answer, branch in ((True, tree.yes), (False, tree.no)):
        for path, leaf in paths(branch):
            yield [(tree.condition, answer), *path], leaf


def pruned(tree: Tree) -> Tree:
    """Without the conditions that make no difference."""
    if isinstance(tree, Leaf):
        return tree
    yes, no = pruned(tree.yes), pruned(tree.no)
    if _shape(yes) != _shape(no):
        return Fork(tree.condition, yes, no)
    for (_, kept), (_, dropped) in zip(paths(yes), paths(no), strict=True):
        kept.requirements += dropped.requirements
        kept.is_limit &= dropped.is_limit
    return yes


def condition(choice: Choice) -> Basic:
    return tidy.relation(choice.factor.ring, choice.factor, choice.signs)  # type: ignore[arg-type]


def _equations(case: Evaluator) -> list[Ratio]:
    """What is zero in this case, apart from the fractional parts of whole numbers."""
    zeros = (factor for factor, signs in case.facts.items() if signs == ZERO)
    return [factor for factor in zeros if all(atom.head is not floor for atom in factor.atoms)]


def _shape(tree: Tree) -> Any:
    return tree.value if isinstance(tree, Leaf) else (tree.condition, _shape(tree.yes), _shape(tree.no))


def _grow(node: Basic, answers: Sequence[bool], so_far: list[Evaluator]) -> Tree:
    work = MOST_WORK - sum(case.work for case in so_far)
    if len(so_far) == MOST_CASES or work <= 0:
        return Leaf(None)
    case, value = _run(node, answers, so_far[0].size if so_far else 0, work)
    case.most_work = inf
    so_far.append(case)
    tree: Tree = Leaf(value, case, [choice for choice in case.choices if choice.otherwise is Otherwise.INADMISSIBLE])
    for position in reversed(range(len(answers), len(case.choices))):
        choice = case.choices[position]
        if choice.otherwise is Otherwise.GIVE_UP:
            tree = Fork(condition(choice), tree, Leaf(None))
        elif choice.otherwise is Otherwise.EXPLORE:
            before = [earlier.answer for earlier in case.choices[:position]]
            other = _grow(node, [*before, False], so_far)
            tree = tree if _is_empty(other) else other if _is_empty(tree) else Fork(condition(choice), tree, other)
    return tree


def _is_empty(tree: Tree) -> bool:
    return isinstance(tree, Leaf) and tree.case is not None and tree.case.is_empty()


def _run(node: Basic, answers: Sequence[bool], least_size: int, work: int) -> tuple[Evaluator, Any]:
    for size in RING_SIZES[bisect_left(RING_SIZES, least_size) :]:
        case = Evaluator(size, answers)
        case.most_work = work
        try:
            if isinstance(node, MeasureExpr):
                return case, recognise(case, node)
            value = case.value(node, {})
            return case, case.expression(value) if isinstance(value, Ratio) else S(value)
        except OutOfAtoms:
            continue
        except Undefined:
            return case, S.NaN
        except (*_FAILURES, InvalidInput):
            break
    return case, None


def _extends(node: Basic, usual: Any, leaf: Leaf) -> bool:
    """Whether what was found beside a boundary is right on it too."""
    if usual == leaf.value or leaf.case is None:
        return usual == leaf.value
    try:
        if isinstance(node, MeasureExpr):
            return is_law(leaf.case, node, usual)
        return leaf.value is not None and _agree_on_boundary(leaf.case, [usual, leaf.value])
    except (*_FAILURES, Undefined):
        return False


def _agree_on_boundary(case: Evaluator, sides: list[Expr]) -> bool:
    """sympy does the substitution, as it will for the user: to it, 0·log 0 is nan."""
    for factor in _equations(case):
        lines = ((atom, factor.polynomial_in(atom) or []) for atom in factor.atoms if not atom.args)
        solved = [(atom.head, -line[0] / line[1]) for atom, line in lines if len(line) == 2 and line[1].rational]
        if not solved:
            return False
        sides = [side.subs(solved[0][0], tidy.expression(case, solved[0][1])) for side in sides]
    if any(side.has(S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity) for side in sides):
        return False
    with case.without_choices():
        return not case.normal(case.real(sides[0], {}) - case.real(sides[1], {}))
