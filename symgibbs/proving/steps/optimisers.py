"""Rules for the maximiser (f*)′(s) of s·t − f(t), and for the measure that is built from it."""

from sympy import Expr, Lambda, Max, S

from symgibbs.core.optimisers import inverse_slope
from symgibbs.language.binding import apply
from symgibbs.language.generators import ConjugateSlope, FNormaliser, Slope
from symgibbs.language.integrals import Expect
from symgibbs.proving.steps.integrals import Rewritten, definition_of
from symgibbs.proving.steps.proof import Words
from symgibbs.proving.steps.setting import Setting

FIRST_ORDER: Words = ("the first-order condition for the maximiser in the conjugate",)


def normalisation(node: Expr, setting: Setting) -> Rewritten | None:
    if isinstance(node, Expect) and isinstance(node.integrand, ConjugateSlope) and node.has(FNormaliser):
        return S.One, [definition_of(min(node.atoms(FNormaliser), key=str))]
    return None


def first_order_condition(node: Expr, setting: Setting) -> Rewritten | None:
    inner = node.argument if isinstance(node, Slope) else None
    if isinstance(inner, ConjugateSlope) and inner.generator == node.generator:
        return inner.argument, [FIRST_ORDER]
    return None


def interior_maximiser(node: Expr, setting: Setting) -> Rewritten | None:
    """The root of f′(t) = s, for a generator that is given by a formula."""
    if not isinstance(node, ConjugateSlope) or not isinstance(node.generator, Lambda):
        return None
    inverse = inverse_slope(node.generator)
    return None if inverse is None else (apply(inverse[0], node.argument), [FIRST_ORDER])


def clipped_maximiser(node: Expr, setting: Setting) -> Rewritten | None:
    root = interior_maximiser(node, setting)
    return root and (Max(0, root[0], evaluate=False), [FIRST_ORDER, ("the constraint that it is not negative",)])
