"""What a statement is made of, once its definitions are unfolded: the raw material of every search."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Any, NamedTuple

from sympy import (
    Abs,
    Basic,
    Derivative,
    Dummy,
    Expr,
    Lambda,
    Pow,
    S,
    Sum,
    Symbol,
    exp,
    expand_mul,
    expand_power_base,
    log,
    powsimp,
)

from symgibbs.core.atoms import Unsupported
from symgibbs.core.reading import as_integral
from symgibbs.language.binding import Over, canonical, leaves, substitute
from symgibbs.language.derived import Derived, Functional
from symgibbs.language.gibbs import Gibbs, LogPartition
from symgibbs.language.integrals import RN, Expect, InfiniteUnless
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Mixture
from symgibbs.language.moments import Variance
from symgibbs.language.spaces import Point
from symgibbs.language.terms import MeasureExpr, MeasureSum, Quantity, Scaled

type Binders = tuple[Over, ...]
P_DENSITY, Q_DENSITY = Dummy("p", positive=True), Dummy("q", positive=True)
RATIO = Dummy("t", positive=True)


class Survey:
    def __init__(self, parts: Iterable[Basic], free: Iterable[Basic]) -> None:
        self.free = {symbol for symbol in free if isinstance(symbol, Symbol)}
        self.nodes: dict[Basic, None] = {}
        self.stacks: dict[Binders, None] = {}  # the binders around each term, innermost first
        self._seen: set[tuple[Basic, Binders]] = set()
        self._by_kind: dict[tuple[type, ...], list[Any]] = {}
        for part in parts:
            self._visit(part, ())

    def _visit(self, node: Any, stack: Binders) -> None:
        if not node.args or (node, stack) in self._seen or isinstance(node, Lambda):
            return
        self._seen.add((node, stack))
        if isinstance(node, Expect) and len(node.binders) > 1:
            node = Expect(Expect(node.integrand, *node.binders[:-1]), node.binders[-1])
        self.nodes[node] = None
        for variance in _brought_out(node) if isinstance(node, Derivative) else ():
            self._visit(variance, stack)
        if isinstance(node, Sum):
            try:
                self._visit(as_integral(node), stack)
            except Unsupported:
                return
        elif isinstance(node, Derived | InfiniteUnless):
            if not isinstance(node, NamedLaw):
                self._visit(node.definition if isinstance(node, Derived) else node.value, stack)
        else:
            for argument in reversed(node.args):
                self._visit(argument, stack)
                if isinstance(argument, Over):
                    stack = (argument, *needed(stack, argument.measure if isinstance(node, MeasureExpr) else node))
                    self.stacks[stack] = None

    def all_of(self, *kinds: type) -> list[Any]:
        if kinds not in self._by_kind:
            self._by_kind[kinds] = distinct(node for node in self.nodes if isinstance(node, kinds))
        return self._by_kind[kinds]

    def integrated(self, term: Expr) -> Iterator[Expr]:
        """The term under each of the statement's stacks of binders that leaves no stray variable in it."""
        symbols = {symbol for symbol in term.free_symbols if isinstance(symbol, Symbol)}
        if symbols <= self.free:
            yield term
        bound = self._bound()
        for stack in filter(None, dict.fromkeys(needed(stack, term) for stack in self.stacks)):
            integral = Expect(term, *stack)
            if not any(isinstance(s, Point) or s in bound for s in integral.free_symbols - self.free):
                yield integral

    def _bound(self) -> set[Basic]:
        return {symbol for stack in self.stacks for symbol in leaves(stack[0].variable)}

    def instances(self, term: Expr) -> Iterator[Expr]:
        """The term, which holds at all points, at those of the statement."""
        own = sorted((s for s in term.free_symbols if isinstance(s, Point)), key=str)
        known = sorted((s for s in self.free | self._bound() if isinstance(s, Point)), key=str)
        options = [[other for other in known if other.space == point.space] for point in own]
        for choice in islice(product(*options), 12):
            yield substitute(term, dict(zip(own, choice, strict=True)))


def _brought_out(derivative: Derivative) -> Iterator[Expr]:
    """The variance that is the curvature of each log-partition function in it, named or spelled out."""
    for h, over, t in (part.args for part in derivative.atoms(LogPartition)):
        yield Variance(h, (over.variable, Gibbs(h, over, -t)))
    for integral in sorted(derivative.atoms(Expect), key=str):
        if isinstance(integral.integrand, exp) and len(integral.binders) == 1:
            potential, over = integral.integrand.exp, integral.binders[0]
            yield Variance(potential.diff(derivative.variables[0]), (over.variable, Gibbs(potential, over, -1)))


def needed(stack: Binders, term: Basic) -> Binders:
    """The binders of the stack on which the term depends, directly or through another's measure."""
    wanted, kept = set(term.free_symbols), []
    for over in stack:
        if not wanted.isdisjoint(leaves(over.variable)):
            kept.append(over)
            wanted = wanted.difference(leaves(over.variable)) | over.measure.free_symbols
    return tuple(kept)


def distinct(terms: Iterable[Any]) -> list[Any]:
    first: dict[Basic, Basic] = {}
    for term in terms:
        first.setdefault(canonical(term), term)
    return list(first.values())


def opaque_leaves(node: Any) -> list[Expr]:
    """The largest subterms that are not elementary functions of others."""
    if node.is_Add or node.is_Mul or isinstance(node, Pow | log | exp | Abs):
        return list(dict.fromkeys(leaf for part in node.args for leaf in opaque_leaves(part)))
    return [] if node.is_number else [node]


def unfolded(expr: Any) -> Expr:
    """With definitions spelled out down to the outermost integrals, each with one binder."""
    if isinstance(expr, Functional | InfiniteUnless):
        return unfolded(expr.definition if isinstance(expr, Functional) else expr.value)
    if isinstance(expr, Expect) and len(expr.binders) > 1:
        return Expect(Expect(expr.integrand, *expr.binders[:-1]), expr.binders[-1])
    elementary = expr.is_Add or expr.is_Mul or isinstance(expr, Pow | log | exp | Abs)
    return expr.func(*map(unfolded, expr.args)) if elementary and expr.has(Quantity) else expr


def parts(measure: Any) -> dict[MeasureExpr, Expr]:
    """The measure as a combination of others, with sums taken out of mixtures."""
    found: list[tuple[MeasureExpr, Expr]] = [(measure, S.One)]
    if isinstance(measure, Scaled):
        found = [(part, measure.weight * weight) for part, weight in parts(measure.measure).items()]
    elif isinstance(measure, MeasureSum):
        found = [item for term in measure.args for item in parts(term).items()]
    elif isinstance(measure, Mixture):
        variable, kernels = measure.over.variable, parts(measure.kernel)
        if all(weight.free_symbols.isdisjoint(leaves(variable)) for weight in kernels.values()):
            pairs = product(kernels.items(), parts(measure.over.measure).items())
            found = [(Mixture(kernel, (variable, prior)), a * b) for (kernel, a), (prior, b) in pairs]
    total: dict[MeasureExpr, Expr] = {}
    for part, weight in found:
        total[part] = total.get(part, S.Zero) + weight
    return total


class Divergence(NamedTuple):
    """∫ φ(p, q), for a homogeneous φ of `P_DENSITY` and `Q_DENSITY`."""

    P: MeasureExpr
    Q: MeasureExpr
    phi: Expr


def local_function(integral: Expect, P: MeasureExpr, Q: MeasureExpr, expand: bool = True) -> Expr | None:
    """The φ for which the integral is ∫ φ(p, q), if its measures are all combinations of P and Q."""
    variable, measure = integral.binders[0]

    def density(of: MeasureExpr) -> Expr | None:
        terms = parts(of) if expand else {of: S.One} if of in (P, Q) else {P: S.One, Q: S.One} if of == P + Q else None
        if terms is None or not set(terms) <= {P, Q}:
            return None
        return terms.get(P, 0) * P_DENSITY + terms.get(Q, 0) * Q_DENSITY

    ratios = {ratio: (density(ratio.measure), density(ratio.reference)) for ratio in ratios_at(integral)}
    weight = density(measure)
    if len(integral.binders) > 1 or weight is None or any(None in pair for pair in ratios.values()):
        return None
    value = substitute(integral.integrand, {ratio: top / bottom for ratio, (top, bottom) in ratios.items()})  # type: ignore[operator]
    return None if not value.free_symbols.isdisjoint(leaves(variable)) else _homogeneous(weight, value)


def ratios_at(integral: Expect) -> list[RN]:
    variable = integral.binders[0].variable
    return sorted((ratio for ratio in integral.integrand.atoms(RN) if ratio.point == variable), key=str)


def _homogeneous(weight: Expr, value: Expr) -> Expr:
    """weight · value, with the weight cancelled against the denominators where it can be."""
    scale = Dummy(positive=True)
    if weight.is_Add:
        value = value.subs(weight, scale).replace(lambda e: e.is_Add, lambda e: e.factor() if e.has(scale) else e)
        return powsimp(expand_mul(scale * value)).subs(scale, weight)
    return powsimp(weight * expand_power_base(value))


def as_divergence(integral: Expect) -> Divergence | None:
    """The integral as a divergence between the two measures that it compares."""
    ratios = ratios_at(integral)
    if len(ratios) == 1:
        P, Q = ratios[0].measure, ratios[0].reference
    elif len(ratios) == 2:
        P, Q = ratios[0].measure, ratios[1].measure
        P, Q = (Q, P) if ratios[0].reference == Q + P else (P, Q)
    else:
        return None
    phi = local_function(integral, P, Q, expand=False) if P != Q else None
    return None if phi is None else Divergence(P, Q, phi)
