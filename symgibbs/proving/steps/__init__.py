"""Proofs that a person reads. Every line is a statement that the core has checked."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from sympy.polys.polyerrors import BasePolynomialError

from symgibbs.core.certificate import Summand
from symgibbs.core.check import check
from symgibbs.errors import InvalidInput, SymgibbsError
from symgibbs.language.statements import Identity, Optimum, Statement
from symgibbs.proving.steps.identities import prove_identity
from symgibbs.proving.steps.inequalities import in_one_line, prove_by_certificate, prove_optimum
from symgibbs.proving.steps.proof import Proof, Step
from symgibbs.proving.steps.setting import Unchecked

__all__ = ["Proof", "Step", "steps"]


def steps(statement: Statement, certificate: Sequence[Summand] = ()) -> Proof:
    """The proof of a statement that the core accepts with this certificate."""
    return replace(_proof(statement, tuple(certificate or ())), statement=statement)


def _proof(statement: Statement, certificate: tuple[Summand, ...]) -> Proof:
    try:
        if isinstance(statement, Optimum):
            return prove_optimum(statement, certificate)
        if isinstance(statement, Identity) and not certificate:
            return prove_identity(statement)
        return prove_by_certificate(statement, certificate)
    except Unchecked, SymgibbsError, BasePolynomialError, NotImplementedError, RecursionError:
        if not check(statement, certificate, deadline=inf).holds:
            raise InvalidInput(f"{statement.name or statement} is not proved, so it has no steps") from None
        return in_one_line(statement, certificate)
