"""Where an integrand stops being analytic, and where an inner integral may hide a peak."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, permutations

from symgibbs.errors import SymgibbsError
from symgibbs.numerics.continuous.calculus import SWITCHES, derivative, expand, inner_atoms, substitute
from symgibbs.numerics.continuous.formulas import Atom, Formula, Variable, total
from symgibbs.numerics.continuous.roots import real_roots, solve

MAX_CURVES = 40


def critical_formulas(f: Formula, variable: Variable) -> Iterator[Formula]:
    """Formulas in `variable` alone, at whose zeros f may have a kink, a jump or a singularity."""
    for formula in _critical(f, variable):
        if formula.free == {variable} and formula.is_settled and not formula.is_sampled and formula.positivity < 2:
            yield formula


def _critical(f: Formula, variable: Variable) -> Iterator[Formula]:
    atoms = list(inner_atoms(f, variable))
    for part in [f, *(argument for factor in atoms for argument in factor.args)]:
        yield from (a.formula for monomial in part.terms for a, n in monomial if n < 0 and variable in a.free)
    for factor in atoms:
        if factor.kind in (*SWITCHES, "log", "lgamma"):
            yield factor.args[0]
        elif factor.kind == "integral":
            yield from _crossings(factor)


def _crossings(integral: Atom) -> Iterator[Formula]:
    """An inner integral changes its form where two of its own ends and critical points meet."""
    body, *ends = integral.args
    points = [end for end in ends if not end.is_special]
    for formula in _critical(body, integral.build.variable):
        for root in solve(formula, integral.build.variable) or []:
            yield from root.guards
            points.append(root.point)
    yield from (total((a, -b)) for a, b in combinations(dict.fromkeys(points), 2))


def hidden_peaks(f: Formula, x: Variable) -> set[Formula]:
    """Values of x at which an inner integral over y may change fast.

    Its integrand has ridges, kinks and ends along curves in the (x, y) plane. These are where two such curves cross.
    """
    found: set[Formula] = set()
    for integral in (a for a in inner_atoms(f, x) if a.kind == "integral" and a.free == {x}):
        y, curves = integral.build.variable, _curves(integral, x)
        in_x_alone = [curve for curve in curves if curve.free == {x}]
        for first, second in permutations(curves[:MAX_CURVES], 2):
            with suppress(SymgibbsError):
                in_x_alone += [substitute(second, y, root.point) for root in solve(first, y) or []]
        for curve in dict.fromkeys(in_x_alone):
            with suppress(SymgibbsError):
                found.update((curve.free == {x} and curve.is_settled and real_roots(curve, x)) or ())
    return found


def _curves(integral: Atom, x: Variable) -> list[Formula]:
    (body, *ends), y = integral.args, integral.build.variable
    atoms = [a for form in (body, expand(body, y)) for v in (x, y) for a in inner_atoms(form, v)]
    edges = [*_critical(body, y), *(y.formula - end for end in ends if not end.is_special)]
    ridges = []
    for shape in dict.fromkeys([*edges, *(a.args[0] for a in atoms if a.kind in ("exp", "atan"))]):
        smooth = total(part for part in shape.summands() if part.is_settled and not part.is_sampled)
        with suppress(SymgibbsError):
            slopes = [derivative(smooth, v) for v in (x, y)]
            ridges += slopes if any(slope.free for slope in slopes) else [smooth]
    return [c for c in dict.fromkeys([*edges, *ridges]) if c.free and c.is_settled and c.free <= {x, y}]
