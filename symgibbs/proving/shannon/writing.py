"""From the solution of a linear program to a certificate, in the terms that a person would write."""

from dataclasses import dataclass
from itertools import combinations
from math import gcd, lcm
from typing import Any

from sympy import Add, Eq, Expr, Rational, S

from symgibbs.core.certificate import Summand
from symgibbs.core.shannon import ShannonInequality, vanishes
from symgibbs.language.random_variables import Entropy, Information, OverVariables, variables_in
from symgibbs.proving.shannon.program import Known, Program, Term
from symgibbs.proving.shannon.search import Proof


@dataclass
class _Equation:
    """Terms that the hypotheses make 0, and their weighted sum."""

    terms: list[tuple[Rational, Term]]
    entropies: dict[int, Rational]


def certificate(proof: Proof, program: Program, like: OverVariables, converse: bool = False) -> list[Summand]:
    """The uses of hypotheses, then the inequalities. `like` is any node with the statement's joint law."""
    weighted = [(Rational(int(x.p), int(x.q)), part) for x, part in proof]
    steps = [(x * k.source[0], k.source[1]) for x, k in weighted if isinstance(k, Known) and k.source]
    terms = [(x, term) for x, term in weighted if isinstance(term, Term)]
    for number, multiplier in enumerate(program.multipliers):
        zeros = [(x, term._replace(multiplier=0)) for x, term in terms if term.vanishes and term.multiplier == number]
        equations = (_written(equation, like) for equation in _joined(zeros, program))
        steps += [(x * multiplier.value, equation) for x, equation in equations]
    for x, term in terms:
        if not term.vanishes:
            steps.append((x * program.multipliers[term.multiplier].value, ShannonInequality(quantity(term, like))))
    return [Summand(weight, term, converse) for weight, term in steps]


def quantity(term: Term, like: OverVariables) -> Expr:
    first, second = sorted((mask & ~term.condition for mask in (term.first, term.second)), key=lambda m: m & -m)
    groups = [first, term.condition] if first == second else [first, second, term.condition]
    kind = Entropy if first == second else Information
    return kind(*(variables_in(mask, like.names) for mask in groups), like.joint)


def _joined(zeros: list[tuple[Rational, Term]], program: Program) -> list[_Equation]:
    """Vanishing terms that telescope make one equation, such as H(X, Y, Z) = H(X) + H(Y) + H(Z)."""
    equations = [_Equation([(x, t)], {mask: x * a for mask, a in program.column(t).items()}) for x, t in zeros]
    while pair := next(filter(None, (_sum(a, b, program) for a, b in combinations(equations, 2))), None):
        equations = [pair, *(other for other in equations if other.terms[0] not in pair.terms)]
    return equations


def _sum(first: _Equation, second: _Equation, program: Program) -> _Equation | None:
    if not any(a == -second.entropies[mask] for mask, a in first.entropies.items() if mask in second.entropies):
        return None
    masks = {**first.entropies, **second.entropies}
    total = {mask: a for mask in masks if (a := first.entropies.get(mask, 0) + second.entropies.get(mask, 0))}
    if not total or not vanishes({(S.One, mask): a for mask, a in total.items()}, program.independences):
        return None
    return _Equation(first.terms + second.terms, total)


def _written(equation: _Equation, like: OverVariables) -> tuple[Rational, Eq]:
    """A weight, and an equation with coprime integer coefficients and its largest set on the left."""
    if len(equation.terms) == 1:
        ((weight, term),) = equation.terms
        return weight, Eq(quantity(term, like), 0, evaluate=False)
    values = equation.entropies.values()
    weight = Rational(gcd(*(a.p for a in values)), lcm(*(a.q for a in values)))
    if equation.entropies[max(equation.entropies, key=int.bit_count)] < 0:
        weight = -weight
    entropies = _conditioned({mask: int(a / weight) for mask, a in equation.entropies.items()})
    lhs, rhs = (Add(*(side * a * quantity(t, like) for t, a in entropies.items() if side * a > 0)) for side in (1, -1))
    return weight, Eq(lhs, rhs, evaluate=False)


def _conditioned(entropies: dict[int, int]) -> dict[Term, Any]:
    """As conditional entropies, if the joint entropies all pair off."""
    left, paired = dict(entropies), {}
    for mask in sorted(entropies, key=int.bit_count, reverse=True):
        if mask in left:
            a = left.pop(mask)
            inside = [other for other, b in left.items() if b == -a and not other & ~mask]
            if not inside:
                return {Term(mask, mask, 0): a for mask, a in entropies.items()}
            condition = max(inside, key=int.bit_count)
            paired[Term(mask, mask, condition)] = -left.pop(condition)
    return paired
