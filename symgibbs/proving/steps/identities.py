"""Proofs of identities. Measures, and densities almost everywhere, are compared through a test function."""

from sympy import Expr, Pow, log

from symgibbs.core import shannon
from symgibbs.language.binding import leaves
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.statements import Identity
from symgibbs.language.terms import MeasureExpr
from symgibbs.proving.steps.equations import JOINT_ENTROPIES, Equation, in_joint_entropies
from symgibbs.proving.steps.linear import map_terms
from symgibbs.proving.steps.proof import Proof, Words
from symgibbs.proving.steps.rewriting import test_function, tested
from symgibbs.proving.steps.setting import Setting, Unchecked


def prove_identity(statement: Identity) -> Proof:
    lhs, rhs, binder = statement.lhs, statement.rhs, statement.almost_everywhere
    setting = Setting(statement.given, binder, statement.written)
    if isinstance(lhs, MeasureExpr):
        integrals = tested(lhs, statement), tested(rhs, statement)
        return _by_test_function(Equation(*integrals, setting), integrals[0].integrand, ("the two measures are equal",))
    if shannon.proves(statement.but(given=[]), ()):
        return _by_joint_entropies(statement, setting)
    if binder and all(map(_is_density, (lhs, rhs))) and statement.has(RN):
        weight = test_function(statement)(*leaves(binder.variable))
        integrals = Expect(weight * lhs, binder), Expect(weight * rhs, binder)
        equation = Equation(*integrals, Setting(statement.given), pointwise=False)
        try:
            if equation.complete:
                return _by_test_function(
                    equation, weight, ("the two sides agree ", binder.measure, "-almost everywhere")
                )
        except Unchecked:
            pass
    setting, opening = setting.where_finite(statement)
    equation = Equation(lhs, rhs, setting).written_out()
    opening += ("Each line holds for ", binder.measure, "-almost every ", binder.variable, ".") if binder else ()
    return Proof(tuple(equation.lines), opening, _agreement(equation))


def _by_joint_entropies(statement: Identity, setting: Setting) -> Proof:
    common = map_terms(statement.lhs, in_joint_entropies).expand()
    sides = [side for side in (statement.lhs, statement.rhs) if side != common] or [common]
    lines = tuple(setting.checked(setting.equation(side, common), JOINT_ENTROPIES) for side in sides)
    return Proof(lines, closing=("The right-hand sides of ", 1, " and ", 2, " agree.") * (len(lines) == 2))


def _is_density(side: Expr) -> bool:
    """Whether it is worth integrating: a logarithm or a reciprocal of a derivative has no integral to compare."""
    return not side.has(log) and not any(power.exp.is_negative and power.has(RN) for power in side.atoms(Pow))


def _agreement(equation: Equation) -> Words:
    return (
        ("The right-hand sides of ", equation.ends[0], " and ", equation.ends[1], " agree. ")
        if len(equation.ends) == 2
        else ()
    )


def _by_test_function(equation: Equation, weight: Expr, conclusion: Words) -> Proof:
    equation.written_out()
    opening = ("Let ", weight, " be any non-negative measurable function.")
    closing = (*_agreement(equation), "As ", weight, " is arbitrary, ", *conclusion, ".")
    return Proof(tuple(equation.lines), opening, closing)
