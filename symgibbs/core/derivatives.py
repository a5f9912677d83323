"""Derivatives of normal forms in a real parameter. Differentiating under an integral is a regularity condition."""

from symgibbs.core import algebra, integration, renaming, support
from symgibbs.core.atoms import (
    Atom,
    Kind,
    Leaf,
    Poly,
    Unsupported,
    Where,
    accumulate,
    as_poly,
    atoms_of,
    is_natural,
    lowered,
    scaled,
    single,
    times,
)


def differentiate(poly: Poly, parameter: Atom, where: Where) -> Poly:
    """The caller ensures that `poly` is right, and `where` holds, in a neighbourhood of the parameter's value."""
    total: Poly = {}
    for monomial, coefficient in algebra.tidy(poly, where).items():
        # Only a factor that is constant in the parameter can hide a singularity of another.
        inside = where.given(atom for atom in atoms_of(monomial) if parameter not in atom.free)
        for atom, exponent in monomial:
            if parameter in atom.free:
                if not is_natural(exponent):
                    _require_nonzero(atom, inside)
                if exponent:
                    slope = _of_atom(atom, parameter, inside)
                    accumulate(total, slope, coefficient * exponent, lowered(monomial, atom))
    return total


def _require_nonzero(atom: Atom, where: Where) -> None:
    if not support.nonzero(atom, where):
        raise Unsupported("a derivative is taken where a logarithm, a root or a quotient may be singular")


def _of_atom(atom: Atom, parameter: Atom, where: Where) -> Poly:
    if atom == parameter:
        return {(): 1}
    if atom.kind in (Kind.SUM, Kind.EXP):
        inner_slope = differentiate(dict(atom.body), parameter, where)
        return times(inner_slope, single(atom)) if atom.kind == Kind.EXP else inner_slope
    if atom.kind in (Kind.LOG, Kind.ABS):
        inner = atom.parts[0]
        _require_nonzero(inner, where)
        relative = scaled(_of_atom(inner, parameter, where), 1, ((inner, -1),))
        return relative if atom.kind == Kind.LOG else scaled(relative, 1, ((atom, 1),))
    if atom.kind == Kind.PRODUCT:
        _require_nonzero(atom, where)
        logarithm = algebra.log((1, ((atom, 1),)), where)
        return times(differentiate(logarithm, parameter, where.given([atom])), single(atom))
    if atom.kind == Kind.INTEGRAL:
        variables, body = integration.opened(atom, where)
        return integration.integrate(variables, differentiate(as_poly(body), parameter, where), where)
    if atom.kind != Kind.FUNCTION or not getattr(atom.label.name, "is_Function", False):
        raise Unsupported("a derivative is taken in a parameter of an abstract kernel, a generator or a named law")
    total: Poly = {}
    for position, argument in enumerate(atom.parts):
        if parameter in argument.free:
            label = Leaf(atom.label.name, partials=tuple(sorted((*atom.label.partials, position))))
            inner_slope = differentiate(renaming.as_number(argument), parameter, where)
            accumulate(total, times(inner_slope, single(where.world.atom(Kind.FUNCTION, label, atom.parts))))
    return total
