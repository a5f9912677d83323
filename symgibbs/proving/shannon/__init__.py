"""Certificates for statements about entropies and informations, from Shannon's inequalities.

`reading` makes a linear program of the statement, `search` solves it over the terms that `candidates` offers, and
`writing` turns the solution into a certificate. None of this is trusted: `core.shannon` checks the result.
"""

from dataclasses import replace
from itertools import combinations
from time import process_time
from typing import Any

from sympy import Add, Expr, Ge, S

from symgibbs.core.atoms import OutOfTime
from symgibbs.core.certificate import Lemma, Summand
from symgibbs.core.shannon import ShannonInequality, is_finite, linear_form
from symgibbs.errors import InvalidInput
from symgibbs.language.random_variables import OverVariables, any_node, nodes_in, variables_in
from symgibbs.language.statements import Identity, Inequality
from symgibbs.proving.shannon.program import Program, Term, union
from symgibbs.proving.shannon.reading import Reading
from symgibbs.proving.shannon.search import GaveUp, find_proof
from symgibbs.proving.shannon.writing import certificate, quantity

SECONDS = 30.0
MAX_MIXED = 4
type Certified = tuple[Summand, ...] | str | None


def certify(statement: Any, seconds: float = SECONDS) -> Certified:
    """A certificate, or the reason why there is none. None leaves it to the general prover. May raise `OutOfTime`."""
    like = any_node(statement)
    if like is None or not isinstance(statement, Identity | Inequality) or not isinstance(statement.lhs, Expr):
        return None
    reading = Reading(statement, like.joint)
    if not reading.gap and not reading.forms:
        return ()
    deadline = process_time() + seconds
    if reading.branching and isinstance(statement, Inequality) and not reading.is_mixed:
        return _by_cases(statement, *reading.branching, deadline)
    program = reading.program()
    try:
        _refuse_contradiction(reading, program, deadline)
        found = _prove(program, isinstance(statement, Identity), like, deadline)
    except GaveUp as reason:
        return None if reading.is_mixed else str(reason)
    if found is not None or reading.is_mixed:
        return found
    if reading.is_linear:
        return "Shannon's inequalities do not imply it"
    return "Shannon's inequalities do not imply it, as far as linear reasoning on its scalars can tell"


def residual(statement: Any) -> Expr | None:
    """lhs − rhs in joint entropies, or None if more than entropies and scalars occur in it."""
    like = any_node(statement)
    if like is None or not isinstance(statement, Identity | Inequality):
        return None
    if not (is_finite(statement.lhs) and is_finite(statement.rhs)):
        return None
    form = linear_form([(1, statement.lhs), (-1, statement.rhs)], like.joint)
    return Add(*(S(a) * f * (quantity(Term(mask, mask, 0), like) if mask else 1) for (f, mask), a in form.items()))


def candidates_for(statement: Any) -> list[Expr]:
    """Shannon's inequalities on the variables of a statement with divergences or integrals, if they are few."""
    nodes = list(nodes_in(statement))
    used = union(mask for node in nodes for mask in node.masks)
    if not nodes or used.bit_count() > MAX_MIXED:
        return []
    sets = {0}
    for variable in variables_in(used, nodes[0].names):
        sets |= {mask | 1 << variable.position for mask in sets}
    terms = (Term(b if a & b == a else a, b, a & b) for a, b in combinations(sorted(sets), 2))
    return [ShannonInequality(quantity(term, nodes[0])) for term in terms]


def _prove(program: Program, identity: bool, like: OverVariables, deadline: float) -> tuple[Summand, ...] | None:
    """An identity follows from equations if it can, and otherwise from an inequality in each direction."""
    if not program.target:
        return ()
    if identity and (proof := find_proof(replace(program, equality=True), deadline)) is not None:
        return tuple(certificate(proof, program, like))
    summands = []
    for sign in (1, -1) if identity else (1,):
        proof = find_proof(replace(program, target={row: sign * a for row, a in program.target.items()}), deadline)
        if proof is None:
            return None
        summands += certificate(proof, program, like, converse=sign < 0)
    return tuple(summands)


def _by_cases(statement: Inequality, extreme: Expr, coefficient: Expr, deadline: float) -> Certified:
    """What is at most each part of a minimum is at most the minimum; and likewise for a maximum."""
    bound = extreme - (statement.larger - statement.smaller) / coefficient

    def ordered(side: Expr) -> tuple[Expr, Expr]:
        return (side, bound) if coefficient > 0 else (bound, side)

    if process_time() > deadline:
        raise OutOfTime
    if bound.has(extreme):
        return None
    lemmas = []
    for larger, smaller in map(ordered, extreme.args):
        found = certify(Inequality(larger, ">=", smaller, statement.given), deadline - process_time())
        if not isinstance(found, tuple):
            return found
        lemmas.append(Summand(S.Zero, Lemma(larger, smaller, found, ())))
    return (*lemmas, Summand(abs(coefficient), Ge(*ordered(extreme), evaluate=False)))


def _refuse_contradiction(reading: Reading, program: Program, deadline: float) -> None:
    """Hypotheses that give −1 ≥ 0 would prove anything. Only those with a constant in them can."""
    if reading.is_mixed or not any(f.is_number and not mask for form in reading.forms.values() for f, mask in form):
        return
    if (proof := find_proof(replace(program, target={0: -1}), deadline)) is not None:
        used = ", ".join(str(part.source[1]) for _, part in proof if getattr(part, "source", None))  # type: ignore[union-attr]
        raise InvalidInput(f"the hypotheses are contradictory: no random variables meet {used}; correct or drop one")
