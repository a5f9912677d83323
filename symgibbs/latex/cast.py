"""What a statement is about: its measures, kernels, functions and numbers, in words and as `% symgibbs:` comments."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sympy import Basic, Symbol, Tuple, preorder_traversal
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import fresh, fresh_point
from symgibbs.language.generators import Conjugate, ConjugateSlope, DivergenceGenerator, FGibbs, FNormaliser, Slope
from symgibbs.language.measures import Kernel, KernelAt, Measure, ProbabilityMeasure
from symgibbs.language.notation.formulas import FormulaWriter
from symgibbs.language.random_variables import RandomVariable
from symgibbs.language.spaces import FiniteSpace, Point

_SIGNS = {
    "positive": "> 0",
    "negative": "< 0",
    "nonnegative": r"\geq 0",
    "nonpositive": r"\leq 0",
    "nonzero": r"\neq 0",
}
_ADJECTIVES = {"nonnegative": "non-negative", "nonpositive": "non-positive", "nonzero": "non-zero"}


class Member(NamedTuple):
    """`kind` has `{s}` where the plural adds an s, and formulas between `$`."""

    name: str
    kind: str
    comments: tuple[str, ...] = ()


def cast(subject: Basic, writer: FormulaWriter) -> Iterator[Member]:
    parts = list(dict.fromkeys(preorder_traversal(subject)))
    variables = [part for part in parts if isinstance(part, RandomVariable)]
    for variable in sorted(variables, key=lambda variable: variable.position):
        yield Member(writer.write(variable), "random variable{s} with finitely many values")
    implied = {variable.joint for variable in variables}
    hidden = {part for joint in implied for part in preorder_traversal(joint)}
    for part in parts:
        if isinstance(part, FiniteSpace) and part not in hidden:
            yield Member(writer.write(part), "finite set{s}")
    for part in parts:
        if isinstance(part, Measure) and part not in implied:
            yield _measure(part, writer)
    yield from (_kernel(part, parts, writer) for part in parts if isinstance(part, Kernel))
    calls = {part.func: part for part in reversed(parts) if isinstance(part, AppliedUndef)}
    yield from (_function(call, writer) for call in reversed(calls.values()))
    for part in parts:
        if isinstance(part, DivergenceGenerator):
            name = writer.write(part)
            smooth = subject.has(Slope, Conjugate, ConjugateSlope, FGibbs, FNormaliser)
            shape = "strictly convex, differentiable" if smooth else "convex"
            yield Member(name, shape + r" function{s} on $[0, \infty)$ with value $0$ at $1$", (f"generator {name}",))
    free = subject.free_symbols
    yield from (_number(part, writer) for part in parts if type(part) is Symbol and part in free)


def _measure(measure: Measure, writer: FormulaWriter) -> Member:
    name, space = writer.write(measure), writer.write(measure.space)
    if isinstance(measure, ProbabilityMeasure):
        return Member(name, f"probability measure{{s}} on ${space}$", (f"probability {name}",))
    return Member(name, rf"non-zero $\sigma$-finite measure{{s}} on ${space}$", (f"measure {name}",))


def _kernel(kernel: Kernel, parts: list[Any], writer: FormulaWriter) -> Member:
    uses = (part for part in parts if isinstance(part, KernelAt) and part.kernel == kernel and _is_generic(part.point))
    use = next(uses, None) or kernel(fresh_point(kernel.source))
    kind = f"Markov kernel{{s}} from ${writer.write(kernel.source)}$ to ${writer.write(kernel.target)}$"
    return Member(writer.write(kernel), kind, (f"probability {writer.write(use)}",))


def _is_generic(point: Basic) -> bool:
    return point.is_Symbol or (
        isinstance(point, Tuple) and len(set(point)) == len(point) and all(map(_is_generic, point))
    )


def _function(call: AppliedUndef, writer: FormulaWriter) -> Member:
    arguments: list[Basic] = []
    for argument in call.args:
        arguments.append(fresh(argument if isinstance(argument, Point) else Symbol("u"), [*arguments]))
    generic, sign = writer.write(call.func(*arguments)), _sign(call)
    comments = (f"function {generic}", *([f"assume {generic} {_SIGNS[sign]}"] if sign else []))
    return Member(str(writer.name(call.func)), f"{_adjective(sign)}measurable function{{s}}", comments)


def _number(symbol: Symbol, writer: FormulaWriter) -> Member:
    name, sign = writer.write(symbol), _sign(symbol)
    facts = [f"{name} {_SIGNS[sign]}"] if sign else []
    if symbol.is_integer:
        facts = [rf"{name} \in \mathbb{{N}}"] if symbol.is_positive else [*facts, rf"{name} \in \mathbb{{Z}}"]
    noun = "integer" if symbol.is_integer else "rational number" if symbol.is_rational else "real number"
    parity = "even " if symbol.is_even else "odd " if symbol.is_odd else ""
    return Member(
        name, f"{_adjective(sign)}{parity}{noun}{{s}}", (f"scalar {name}", *(f"assume {fact}" for fact in facts))
    )


def _sign(number: Basic) -> str:
    return next((sign for sign in _SIGNS if getattr(number, f"is_{sign}")), "") or "nonzero" * (number.is_zero is False)


def _adjective(sign: str) -> str:
    return f"{_ADJECTIVES.get(sign, sign)} " if sign else ""
