"""What every family of candidates starts from."""

from typing import Any

from sympy import Dummy, Expr

from symgibbs.errors import InvalidInput
from symgibbs.language.binding import Over
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.terms import MeasureExpr
from symgibbs.proving.survey import Survey, distinct

REAL = Dummy("t", real=True)


def built(kind: Any, *arguments: Any) -> list[Any]:
    """The term, unless its arguments are on the wrong spaces."""
    try:
        term = kind(*arguments)
        return [term] if term.is_sound() and term.definition is not None else []
    except InvalidInput:
        return []


def integrals_of(survey: Survey) -> list[tuple[Expr, Over]]:
    return [(integral.integrand, integral.binders[0]) for integral in survey.all_of(Expect)]


def measures_of(survey: Survey) -> list[MeasureExpr]:
    """The measures that the statement integrates against or compares."""
    compared = [measure for ratio in survey.all_of(RN) for measure in ratio.args[:2]]
    return distinct([*(over.measure for _, over in integrals_of(survey)), *compared])
