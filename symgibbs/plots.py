"""Pictures of a Gibbs measure and of an identity. Each is drawn on `axes`, or on a new figure, and returns them."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from math import isfinite, nan
from textwrap import fill
from typing import Any

from sympy import Expr, S, Symbol, exp

from symgibbs.errors import InvalidInput, Undefined
from symgibbs.figures import as_text, require_matplotlib, titled_axes
from symgibbs.language.binding import substitute
from symgibbs.language.gibbs import Gibbs, LogPartition
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.laws import NamedLaw
from symgibbs.language.notation import plain
from symgibbs.language.notation.abbreviations import AbbreviatingWriter
from symgibbs.language.notation.unicode import to_unicode
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.language.statements import Identity, Inequality
from symgibbs.language.terms import Quantity
from symgibbs.numerics.digits import evalf
from symgibbs.numerics.instances import read_instance, require_complete
from symgibbs.proving.residual import spread_terms

DIGITS, SAMPLES, MOST_BARS, MOST_NAMED, LABEL_WIDTH = 8, 200, 12, 10, 44
SPREAD = 4
"""A law on the reals is drawn to so many standard deviations from its mean."""

type Curve = dict[Any, float]


def plot_gibbs(
    measure: Gibbs,
    parameter: Symbol,
    values: Iterable[Any],
    instance: Mapping[Any, Any] | None = None,
    *,
    between: tuple[float, float] | None = None,
    axes: Any = None,
) -> Any:
    """The masses or the density of a Gibbs measure at each value of `parameter`; `instance` gives the rest."""
    if not isinstance(measure, Gibbs):
        raise InvalidInput(f"plot_gibbs needs a Gibbs measure, such as Gibbs(h(y), (y, Q), lam), but got {measure}")
    if parameter not in measure.free or not (values := list(values)):
        raise InvalidInput(f"give a symbol of {plain(measure)} and a list of its values, but got {parameter}, {values}")
    instances = [read_instance({**(instance or {}), parameter: value}) for value in values]
    require_complete(instances[0], measure)
    laws = [substitute(measure, known) for known in instances]
    if laws[0].args[1].has(NamedLaw, Lebesgue, Counting(laws[0].space)):
        is_discrete, curves = _on_the_reals(laws, between)
    else:
        masses = (Identity(measure, measure).check(known, DIGITS).lhs for known in instances)
        is_discrete, curves = True, [{point: float(mass) for point, mass in law.items()} for law in masses]
    title = f"The Gibbs measure as {plain(parameter)} moves"
    axes = titled_axes(
        axes, as_text(title), as_text(plain(measure.args[1].variable)), "mass" if is_discrete else "density"
    )
    _draw_curves(axes, curves, [f"{plain(parameter)} = {plain(known[parameter])}" for known in instances], is_discrete)
    return axes


def _on_the_reals(laws: list[Gibbs], between: tuple[float, float] | None) -> tuple[bool, list[Curve]]:
    """Whether the laws are on the whole numbers, and their masses or densities."""
    reference, x = laws[0].args[1].measure, Symbol("x", real=True)
    if reference.space.factors:
        raise InvalidInput(f"{plain(reference)} is not on the real line; plot a measure of one variable")
    is_discrete = RN(reference, Lebesgue(), x).doit().has(Quantity) and not RN(reference, Counting(), x).doit().has(
        Quantity
    )
    if between is None:
        moments = [[_value(Expect(x**k, (x, law))) for k in (1, 2)] for law in laws]
        ends = [mean + side * SPREAD * abs(square - mean**2) ** 0.5 for mean, square in moments for side in (-1, 1)]
        if not all(map(isfinite, ends)):
            raise InvalidInput("the measure has no variance to set the range by; pass between=(lower, upper)")
        between = min(ends), max(ends)
    lower, upper = between
    if is_discrete:
        points = [S(k) for k in range(max(int(lower), 0), int(upper) + 1, 1 + int(upper - lower) // SAMPLES)]
    else:
        points = [S(lower + (upper - lower) * k / SAMPLES) for k in range(SAMPLES + 1)]
    return is_discrete, [_heights(law, Counting() if is_discrete else Lebesgue(), points) for law in laws]


def _heights(law: Gibbs, base: Any, points: list[Expr]) -> Curve:
    cost, (y, reference), lam = law.args
    x = Symbol("x", integer=True, nonnegative=True) if isinstance(base, Counting) else Symbol("x", real=True)
    weight, normaliser = RN(reference, base, x).doit(), evalf(LogPartition(cost, (y, reference), -lam), DIGITS)
    if weight.has(Quantity):
        raise InvalidInput(f"{plain(reference)} has no density in closed form; use a named law, Lebesgue or a Finite")
    tilt = exp(-lam * substitute(cost, {y: x}) - normaliser)
    weights = {point: weight.xreplace({x: point}) for point in points}
    heights = {point: w * tilt.xreplace({x: point}) if w != 0 else S.Zero for point, w in weights.items()}
    return {point: float(height) if height.evalf().is_Number else nan for point, height in heights.items()}


def _draw_curves(axes: Any, curves: list[Curve], names: list[str], is_discrete: bool) -> None:
    points = list(dict.fromkeys(point for curve in curves for point in curve))
    are_numbers = all(point.is_number for point in points)
    points = sorted(points) if are_numbers else points
    as_bars = is_discrete and len(points) <= MOST_BARS
    places = list(map(float, points)) if are_numbers and not as_bars else range(len(points))
    colours, width = require_matplotlib("cm").viridis, 0.8 / len(curves)
    for k, (curve, name) in enumerate(zip(curves, names, strict=True)):
        is_named = k % -(-len(curves) // MOST_NAMED) == 0
        style = {"color": colours(0.9 * k / max(len(curves) - 1, 1)), "label": as_text(name) if is_named else None}
        heights = [curve.get(point, 0) for point in points]
        if as_bars:
            axes.bar([place - 0.4 + (k + 0.5) * width for place in places], heights, width, **style)
        else:
            axes.plot(places, heights, marker="." if is_discrete else "", **style)
    if as_bars:
        axes.set_xticks(places, [as_text(plain(point)) for point in points])
    axes.set_ylim(bottom=0)
    axes.legend()


def _value(term: Expr, instance: Mapping[Any, Any] | None = None) -> float:
    try:
        return float(evalf(term, DIGITS, instance))
    except Undefined:
        return nan


def plot_terms(statement: Identity | Inequality, instance: Mapping[Any, Any], *, axes: Any = None) -> Any:
    """A waterfall: the terms of each side add up to that side. The instance may be a verdict's counterexample."""
    if not isinstance(statement, Identity | Inequality) or not isinstance(statement.lhs, Expr):
        raise InvalidInput(f"plot_terms needs an identity or an inequality between numbers, but got {statement}")
    result = statement.check(instance, DIGITS)
    if result.holds is None:
        raise InvalidInput(f"nothing to plot: {result.reason}")
    known = {**result.points, **instance}
    rows = [row for side in (statement.lhs, statement.rhs) for row in _rows(statement, side, known)]
    outcome = "holds" if result.holds else f"fails by {abs(float(result.lhs - result.rhs)):.4g}"
    is_own_figure = axes is None
    axes = titled_axes(axes, as_text(f"{statement.name or 'The statement'} {outcome} on this instance"), "value", "")
    if is_own_figure:
        axes.figure.set_size_inches(9, 1.2 + sum(0.25 + 0.2 * (1 + row[0].count("\n")) for row in rows))
    for k, (_, start, size, is_total) in enumerate(rows):
        colour = "0.35" if is_total else "tab:blue" if size >= 0 else "tab:orange"
        bar = axes.barh(k, size, left=start, height=0.6, color=colour)
        axes.bar_label(bar, [f"{size:.4g}" if is_total else f"{size:+.4g}"], padding=3)
        if not is_total:
            axes.plot([start + size] * 2, [k - 0.3, k + 1.3], color="0.35", linewidth=0.7)
    axes.axvline(0, color="black", linewidth=0.7)
    axes.axvline(float(result.lhs), color="0.35", linestyle=":")
    axes.set_yticks(range(len(rows)), [row[0] for row in rows])
    axes.use_sticky_edges = False
    axes.margins(x=0.22)
    axes.invert_yaxis()
    return axes


def _rows(statement: Any, side: Expr, instance: Mapping[Any, Any]) -> list[tuple[str, float, float, bool]]:
    """The label, the start and the size of each bar, and whether it is a total."""
    order = {term: k for k, term in enumerate(statement.written)}
    pairs = sorted(spread_terms(side), key=lambda pair: max([0, *(order.get(q, 0) for q in pair[1].atoms(Quantity))]))
    terms = [scalar * term for scalar, term in pairs]
    sizes = [_value(term, instance) for term in terms]
    for term, size in zip(terms, sizes, strict=True):
        if not isfinite(size):
            raise InvalidInput(f"{plain(term)} is not finite on this instance, so it has no bar; choose another")
    writer = AbbreviatingWriter(statement)
    labels = [as_text(fill(to_unicode(writer.write(term)), LABEL_WIDTH)) for term in terms]
    if len(terms) == 1:
        return [(labels[0], 0.0, sizes[0], True)]
    steps = zip(labels, accumulate(sizes, initial=0.0), sizes, [False] * len(terms), strict=False)
    return [*steps, ("left side" if side is statement.lhs else "right side", 0.0, sum(sizes), True)]
