"""How each primitive measure is computed, as its points of positive mass."""

from collections.abc import Iterable
from itertools import product
from math import prod
from typing import Any

from sympy import Lambda

from symgibbs.errors import InvalidInput, Undefined
from symgibbs.language.concrete import Channel, Finite, Rationals
from symgibbs.language.measures import IID, Dirac, Joint, KernelAt, Measure, Mixture, Posterior, WithDensity
from symgibbs.language.references import Counting, Indices
from symgibbs.language.spaces import REALS, Space, space_of
from symgibbs.language.terms import MeasureSum, Scaled
from symgibbs.numerics import long_tables
from symgibbs.numerics.arithmetic import (
    Infinity,
    NotFinite,
    NullOutput,
    Number,
    Uncertain,
    Unsupported,
    ball,
    divide,
    is_zero,
    sign,
)
from symgibbs.numerics.elementary import as_integer
from symgibbs.numerics.points import Key, Masses, require_distinct
from symgibbs.numerics.runs import MAX_POINTS, Code, Run, TooLarge, memoised
from symgibbs.numerics.series import Series, constant_term
lazy from symgibbs.numerics.program import Scope


def is_positive(weight: Number) -> bool:
    """Whether a mass, a density or a weight is above 0. One that starts from 0 in a derivative's variable is."""
    if type(weight) is Series and is_zero(constant_term(weight)):
        if all(map(is_zero, weight.coefficients)):
            raise Uncertain("a derivative is taken where a mass vanishes, so it may not exist")
        return True
    direction = sign(weight)
    if direction < 0 or type(weight) is Infinity:
        raise Undefined(f"a mass or a density is {'negative' if direction < 0 else 'infinite'}")
    return direction > 0


def sample_size(size: Number) -> int:
    whole = as_integer(size)
    if whole is None or whole < 1:
        raise Unsupported(f"a sample cannot have the size {size}; use a positive integer")
    if whole > MAX_POINTS:
        raise TooLarge(f"a sample may have {MAX_POINTS:,} coordinates at most")
    return whole


def _merged(pairs: Iterable[tuple[Key, Number]]) -> Masses:
    masses: Masses = {}
    for key, mass in pairs:
        masses[key] = masses[key] + mass if key in masses else mass
    return masses


def keys_of(points: Any, scope: Scope) -> Code:
    if isinstance(points, Rationals):
        return lambda run: long_tables.keys(points)
    codes = [scope.point(point) for point in points]
    return lambda run: [code(run) for code in codes]


def _finite(node: Finite, scope: Scope) -> Code:
    masses, keys = node.args[0], keys_of(node.args[1], scope)
    codes = [] if isinstance(masses, Rationals) else [scope.compile(mass) for mass in masses]

    def code(run: Run) -> Masses:
        if not codes and not run.exact and (table := long_tables.as_balls(node, keys(run))):
            return table
        values = [code(run) for code in codes] or long_tables.exact_values(masses)
        return _merged(pair for pair in zip(keys(run), values, strict=True) if is_positive(pair[1]))

    return code


def _rows(channel: Channel, scope: Scope) -> Any:
    keys, rows = keys_of(channel.args[1], scope), [scope.compile(row) for row in channel.args[0]]
    by_input = memoised(lambda run: dict(zip(keys(run), rows, strict=True)), [])
    is_symbolic = bool(channel.free)

    def row(run: Run, arguments: tuple[Key]) -> Masses:
        if run.has_inexact_points:
            require_distinct([*arguments, *by_input(run)])
        if arguments[0] not in by_input(run):
            raise InvalidInput(f"a Channel has no row for the input {arguments[0]}; add one")
        masses = by_input(run)[arguments[0]](run)
        if is_symbolic and not has_mass_one(masses):
            raise Undefined("a row of a Channel does not sum to 1")
        return masses

    return row


def has_mass_one(masses: Masses) -> bool:
    """Whether the total is 1: exactly, or to the working precision if it is irrational."""
    excess = constant_term(sum(masses.values())) - 1
    return ball(excess).contains(0)


def _kernel_at(node: KernelAt, scope: Scope) -> Code:
    kernel, point, program = node.kernel, scope.point(node.point), scope.program
    program.has_real_points |= space_of(node.point) != kernel.source
    definition = program.definitions.get(kernel)
    if definition is None and not isinstance(kernel, Channel):
        return lambda run: run.model.masses(run, kernel, point(run))
    if isinstance(definition, Lambda):
        row = program.top.function(definition)
    else:
        row = _rows(kernel, scope) if definition is None else _rows(definition, program.top)

    def code(run: Run) -> Masses:
        key = point(run)
        masses = row(run, (key,))
        if isinstance(definition, Lambda):
            if not has_mass_one(masses):
                raise InvalidInput(f"the kernel {kernel} needs probability measures, but its mass at {key} is not 1")
            run.model.admit(kernel.source, [key])
            run.model.admit(kernel.target, masses)
        return masses

    return code


def _scaled(node: Scaled, scope: Scope) -> Code:
    weight, measure = scope.compile(node.weight), scope.compile(node.measure)

    def code(run: Run) -> Masses:
        factor, masses = weight(run), measure(run)
        return {key: mass * factor for key, mass in masses.items()} if is_positive(factor) else {}

    return code


def _sum(node: MeasureSum, scope: Scope) -> Code:
    parts = [scope.on(part, node.space) for part in node.args]
    return lambda run: _merged(pair for part in parts for pair in part(run).items())


def _through(inner_part: Any, over: Any, scope: Scope) -> Code:
    """Code for the triples (point, its mass, the value of `inner_part` there)."""
    measure, binder, inner = scope.over(over)
    body = inner.compile(inner_part)

    def code(run: Run) -> Any:
        masses = measure(run)
        return zip(masses, masses.values(), binder.each(run, body, masses), strict=True)

    return code


def _with_density(node: WithDensity, scope: Scope) -> Code:
    triples = _through(node.density, node.over, scope)
    return lambda run: {key: density * mass for key, mass, density in triples(run) if is_positive(density)}


def _mixture(node: Mixture, scope: Scope) -> Code:
    triples = _through(node.kernel, node.over, scope)

    def code(run: Run) -> Masses:
        rows = [(mass, row) for _, mass, row in triples(run)]
        run.spend(sum(len(row) for _, row in rows) // 2)
        return long_tables.mixture(rows) or _merged((y, w * mass) for mass, row in rows for y, w in row.items())

    return code


def _joint(node: Joint, scope: Scope) -> Code:
    triples = _through(node.kernel, node.over, scope)

    def code(run: Run) -> Masses:
        rows = list(triples(run))
        run.reserve(sum(len(row) for _, _, row in rows))
        return {(x, y): w * mass for x, mass, row in rows for y, w in row.items()}

    return code


def _posterior(node: Posterior, scope: Scope) -> Code:
    triples, point = _through(node.kernel, node.over, scope), scope.point(node.point)

    def code(run: Run) -> Masses:
        y, rows = point(run), list(triples(run))
        if run.has_inexact_points:
            require_distinct([y, *(key for _, _, row in rows for key in row)])
        weights = {x: row[y] * mass for x, mass, row in rows if y in row}
        if not weights:
            raise NullOutput("a posterior is taken at an output that has no mass")
        scale = divide(1, sum(weights.values()))
        return {x: weight * scale for x, weight in weights.items()}

    return code


def _iid(node: IID, scope: Scope) -> Code:
    measure, size = scope.compile(node.measure), scope.size(node.size)

    def code(run: Run) -> Masses:
        masses, n = measure(run), sample_size(size(run))
        run.reserve(len(masses) ** min(n, 64))
        return dict(zip(product(masses, repeat=n), map(prod, product(masses.values(), repeat=n)), strict=True))

    return code


def _dirac(node: Dirac, scope: Scope) -> Code:
    point = scope.point(node.point)
    return lambda run: {point(run): 1}


def _counting(node: Counting, scope: Scope) -> Code:
    if REALS in node.space.atoms(Space):
        raise NotFinite("Counting() has infinitely many points")
    points = scope.every(node.space)
    return lambda run: dict.fromkeys(points(run), 1)


def _indices(node: Indices, scope: Scope) -> Code:
    size = scope.size(node.size)
    return lambda run: dict.fromkeys(range(1, sample_size(size(run)) + 1), 1)


RULES: dict[type, Any] = {
    Measure: lambda node, scope: lambda run: run.model.masses(run, node),
    Finite: _finite,
    KernelAt: _kernel_at,
    Scaled: _scaled,
    MeasureSum: _sum,
    WithDensity: _with_density,
    Mixture: _mixture,
    Joint: _joint,
    Posterior: _posterior,
    IID: _iid,
    Dirac: _dirac,
    Counting: _counting,
    Indices: _indices,
}
