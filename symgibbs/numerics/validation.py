"""Checks that the values given to unknowns fit them: a probability has mass 1, a positive symbol is positive."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from sympy import Symbol

from symgibbs.errors import InvalidInput
from symgibbs.language.measures import Measure, ProbabilityMeasure
from symgibbs.language.spaces import Point
from symgibbs.numerics.domains import require_allowed
from symgibbs.numerics.measure_rules import has_mass_one
from symgibbs.numerics.program import Program
from symgibbs.numerics.runs import Code, Run


def validators(program: Program, unknowns: Iterable[Any]) -> list[Code]:
    """Functions and kernels are checked where they are read."""
    checked = (u for u in unknowns if isinstance(u, Measure | Symbol) and not isinstance(u, Point))
    return [partial(_validate, unknown, program.top.compile(unknown)) for unknown in checked]


def _validate(unknown: Any, code: Code, run: Run) -> None:
    value = code(run)
    if isinstance(unknown, Symbol):
        require_allowed(unknown, value)
    elif not value:
        raise InvalidInput(f"{unknown} is the zero measure; give it some mass")
    elif isinstance(unknown, ProbabilityMeasure) and not has_mass_one(value):
        raise InvalidInput(f"{unknown} needs a probability measure, but its masses sum to {sum(value.values())}")
