"""Checks that the values given to unknowns fit them: a probability has mass 1, a positive symbol is positive."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from flint import fmpq
from sympy import Lambda, Symbol

from symgibbs.errors import InvalidInput
from symgibbs.language.generators import DivergenceGenerator
from symgibbs.language.measures import Measure, ProbabilityMeasure
from symgibbs.language.spaces import Point
from symgibbs.numerics.claims import relates
from symgibbs.numerics.domains import Unmet, require_allowed
from symgibbs.numerics.measure_rules import has_mass_one
from symgibbs.numerics.points import as_key
from symgibbs.numerics.program import Program
from symgibbs.numerics.runs import Code, Model, Run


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


def require_generator(unknown: DivergenceGenerator, f: Lambda) -> None:
    """f(1) must be 0. Convexity is tested at a few points."""
    value, run = Program().top.function(f), Run(Model())
    heights = [value(run, (as_key(fmpq(k, 7)),)) for k in range(1, 36)]
    if not relates(heights[6], "=", 0)[0]:
        raise Unmet(f"{unknown} must be 0 at 1", unknown)
    if not all(relates(2 * b, "<=", a + c)[0] for a, b, c in zip(heights, heights[1:], heights[2:], strict=False)):
        raise Unmet(f"{unknown} must be convex", unknown)
