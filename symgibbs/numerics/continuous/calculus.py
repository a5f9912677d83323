"""Substitution, expansion and differentiation of formulas."""

from collections.abc import Callable, Iterator

from flint import fmpq

from symgibbs.numerics.arithmetic import Unsupported
from symgibbs.numerics.continuous import functions
from symgibbs.numerics.continuous.formulas import (
    ONE,
    PI,
    ZERO,
    Atom,
    Formula,
    Variable,
    as_term,
    distribute,
    product,
    term,
    total,
)

SWITCHES = ("cases", "if_zero")
type Visit = Callable[[Formula], Formula]
type Rule = Callable[[Atom, Visit], Formula | None]


def rewrite(f: Formula, variable: Variable, rule: Rule) -> Formula:
    """Replace atoms that depend on `variable`. Where `rule` gives None, the atom is rebuilt from its arguments."""
    done: dict[Atom, Formula] = {}

    def visit_atom(factor: Atom) -> Formula:
        if factor not in done:
            new = rule(factor, visit)
            done[factor] = _rebuilt(factor, visit) if new is None else new
        return done[factor]

    def visit(part: Formula) -> Formula:
        if variable not in part.free:
            return part
        terms = []
        for monomial, c in part.terms.items():
            kept = term(c, tuple(pair for pair in monomial if variable not in pair[0].free))
            terms.append(product([kept, *(visit_atom(a) ** n for a, n in monomial if variable in a.free)]))
        return total(terms)

    return visit(f)


def _rebuilt(factor: Atom, visit: Visit) -> Formula:
    if not factor.args:
        return factor.formula
    if factor.kind in SWITCHES:  # a branch that is not taken may hold a costly integral
        taken = factor.build(visit(factor.args[0]), ONE, ZERO)
        if taken.rational is not None:
            return visit(factor.args[1 if taken.terms else 2])
    return factor.build(*map(visit, factor.args))


def substitute(f: Formula, variable: Variable, value: Formula) -> Formula:
    return rewrite(f, variable, lambda factor, _: value if factor is variable else None)


def replace(f: Formula, variable: Variable, old: Atom, new: Formula) -> Formula:
    return rewrite(f, variable, lambda factor, _: new if factor is old else None)


def choose(f: Formula, variable: Variable, switch: Atom, first: bool) -> Formula:
    """f where every switch with the test of `switch` takes its first branch, or its second."""

    def rule(factor: Atom, visit: Visit) -> Formula | None:
        is_same = factor.kind == switch.kind and factor.args[0] == switch.args[0]
        return visit(factor.args[1 if first else 2]) if is_same else None

    return rewrite(f, variable, rule)


def inner_atoms(f: Formula, variable: Variable, seen: set[Atom] | None = None) -> Iterator[Atom]:
    """The atoms at any depth that depend on `variable`, each after those inside it."""
    seen = set() if seen is None else seen
    for factor in f.atoms():
        if factor not in seen and variable in factor.free:
            seen.add(factor)
            for argument in factor.args:
                yield from inner_atoms(argument, variable, seen)
            yield factor


def separate(f: Formula, variable: Variable) -> tuple[Formula, Formula]:
    """A single product f, as its factors without the variable and those with it."""
    ((monomial, c),) = f.terms.items()
    inside = tuple(pair for pair in monomial if variable in pair[0].free)
    return term(c, tuple(pair for pair in monomial if pair not in inside)), term(fmpq(1), inside)


def expand(f: Formula, variable: Variable) -> Formula:
    """f with its products of sums in `variable` multiplied out."""
    parts = []
    for monomial, c in f.terms.items():
        sums = [(a, n) for a, n in monomial if a.kind == "group" and 0 < n <= 8 and variable in a.free]
        part = Formula({tuple(pair for pair in monomial if pair not in sums): c})
        for group, n in sums:
            inside = expand(group.args[0], variable)
            for _ in range(n):
                part = distribute(part, inside)
        parts.append(part)
    return total(parts)


def coefficients(f: Formula, variable: Variable) -> list[Formula] | None:
    """The coefficients of f, from the constant one up, if it is a polynomial in `variable`."""
    by_degree: dict[int, list[Formula]] = {0: []}
    for monomial, c in expand(f, variable).terms.items():
        inside = [pair for pair in monomial if variable in pair[0].free]
        if inside and (len(inside) > 1 or inside[0][0] is not variable or inside[0][1] < 0):
            return None
        rest = term(c, tuple(pair for pair in monomial if pair not in inside))
        by_degree.setdefault(inside[0][1] if inside else 0, []).append(rest)
    return [total(by_degree.get(degree, ())) for degree in range(max(by_degree) + 1)]


def derivative(f: Formula, variable: Variable) -> Formula:
    """The derivative away from the points where a switch changes its branch."""
    key = ("derivative", variable)
    if key not in f.memo:
        parts = []
        for monomial, c in f.terms.items():
            for position, (factor, n) in enumerate(monomial):
                if variable in factor.free:
                    lowered = ((factor, n - 1),) if n != 1 else ()
                    others = term(c * n, monomial[:position] + lowered + monomial[position + 1 :])
                    parts.append(others * _atom_derivative(factor, variable))
        f.memo[key] = total(parts)
    return f.memo[key]


_SLOPES: dict[str, Visit] = {
    "group": lambda f: ONE,
    "exp": functions.exp,
    "log": lambda f: as_term(f) ** -1,
    "sin": functions.cos,
    "cos": lambda f: -functions.sin(f),
    "atan": lambda f: (ONE + f * f) ** -1,
    "erfcx": lambda f: (f * functions.erfcx(f) - functions.sqrt(PI) ** -1).scaled(2),
    "lgamma": functions.digamma,
}


def _atom_derivative(factor: Atom, variable: Variable) -> Formula:
    if factor is variable:
        return ONE
    if factor.kind in SWITCHES:
        test, *branches = factor.args
        return factor.build(test, *(part if part.is_special else derivative(part, variable) for part in branches))
    if factor.kind == "deferred":  # a guard, or an infinity: constant wherever it is defined
        return ZERO
    if factor.kind == "integral":
        return factor.build.derivative(*factor.args, variable)
    if factor.kind not in _SLOPES:
        raise Unsupported("this function is not differentiated on continuous measures; call doit() first")
    return _SLOPES[factor.kind](factor.args[0]) * derivative(factor.args[0], variable)
