"""Certificates for statements about entropies and informations, from Shannon's inequalities.

`reading` makes a linear program of the statement, `search` solves it over the terms that `candidates` offers, and
`writing` turns the solution into a certificate. None of this is trusted: `core.shannon` checks the result.
"""

from dataclasses import replace
from time import monotonic
from typing import Any

from sympy import Add, Expr, S

from symgibbs.core.certificate import Summand
from symgibbs.core.shannon import is_finite, linear_form, nodes_in
from symgibbs.errors import InvalidInput
from symgibbs.language.random_variables import OverVariables, different_calls
from symgibbs.language.statements import Identity, Inequality
from symgibbs.proving.shannon.program import Program, Term
from symgibbs.proving.shannon.reading import Reading
from symgibbs.proving.shannon.search import GaveUp, find_proof
from symgibbs.proving.shannon.writing import certificate, quantity

SECONDS = 30.0


def certify(statement: Any, seconds: float = SECONDS) -> tuple[Summand, ...] | str | None:
    """A certificate, or the reason why there is none. None leaves the statement to the general prover."""
    like = _any_node(statement)
    if like is None or not isinstance(statement, Identity | Inequality) or not isinstance(statement.lhs, Expr):
        return None
    reading = Reading(statement, like.joint)
    if not reading.gap and not reading.forms:
        return ()
    program, deadline = reading.program(), monotonic() + seconds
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
    like = _any_node(statement)
    if like is None or not isinstance(statement, Identity | Inequality):
        return None
    if not (is_finite(statement.lhs) and is_finite(statement.rhs)):
        return None
    form = linear_form([(1, statement.lhs), (-1, statement.rhs)], like.joint)
    return Add(*(S(a) * f * (quantity(Term(mask, mask, 0), like) if mask else 1) for (f, mask), a in form.items()))


def _any_node(statement: Any) -> OverVariables | None:
    first = None
    for node in nodes_in(statement):
        first = node if first is None else first
        if node.names != first.names:
            raise different_calls(first.groups[0][0], node.groups[0][0], "the statement")
    return first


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


def _refuse_contradiction(reading: Reading, program: Program, deadline: float) -> None:
    """Hypotheses that give −1 ≥ 0 would prove anything. Only those with a constant in them can."""
    if reading.is_mixed or not any(f.is_number and not mask for form in reading.forms.values() for f, mask in form):
        return
    if (proof := find_proof(replace(program, target={0: -1}), deadline)) is not None:
        used = ", ".join(str(part.source[1]) for _, part in proof if getattr(part, "source", None))  # type: ignore[union-attr]
        raise InvalidInput(f"the hypotheses are contradictory: no random variables meet {used}; correct or drop one")
