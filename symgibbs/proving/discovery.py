"""`express`: a quantity as a combination of terms that the user names, by linear algebra on normal forms."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from time import process_time
from typing import Any

from sympy import Add, Dummy, Eq, Expr, S

from symgibbs.core.aliases import without_aliases
from symgibbs.core.atoms import OutOfTime, Unsupported
from symgibbs.core.check import SECONDS
from symgibbs.core.hypotheses import relations_of
from symgibbs.errors import InvalidInput
from symgibbs.language.laws import NamedLaw
from symgibbs.language.statements import Identity
from symgibbs.language.terms import as_number
from symgibbs.proving.corollaries import proved_with_what_it_needs
from symgibbs.proving.linear import Frame, combination
from symgibbs.proving.prove import prove, with_finite_sides


def express(quantity: Any, terms: Iterable[Any], given: Any = (), almost_everywhere: Any = None) -> Identity | None:
    """The proved identity that writes `quantity` as a combination of `terms`, or None if none is found.

    The coefficients are rational functions of the scalar symbols. Where several combinations serve, the earliest terms
    are used. A hypothesis that the result needs, such as P ≪ Q for a divergence to be finite, is added to its `given`.
    """
    if isinstance(terms, str) or not isinstance(terms, Iterable):
        raise InvalidInput(f"express needs a list of terms, such as [KL(P, Q), KL(Q, P)], but got {terms}")
    terms = [as_number(term) for term in terms]
    setting = Identity(as_number(quantity), Add(*(Dummy(positive=True) * t for t in terms)), given, almost_everywhere)
    with suppress(OutOfTime, Unsupported):
        deadline = process_time() + SECONDS
        weights = _weights(setting, terms, deadline)
        if weights is None:
            weights = _weights(with_finite_sides(setting, deadline), terms, deadline)
        if weights is not None:
            identity = setting.but(rhs=_combined(weights, terms))
            return proved_with_what_it_needs(identity.assuming(*prove(identity).missing))
    return None


def _weights(setting: Any, terms: Sequence[Expr], deadline: float) -> list[Expr] | None:
    """Terms that may be infinite are left out. What the hypotheses set to zero may be used freely."""
    frame = Frame(setting, deadline)
    equations = [h for h in relations_of(setting.given) if isinstance(h, Eq) and isinstance(h.lhs, Expr)]
    zeros = [equation.lhs - equation.rhs for equation in equations]
    unfolded = (without_aliases(setting.but(lhs=term, rhs=0)).lhs for term in (setting.lhs, *zeros, *terms))
    target, *columns = (frame.vector(term.doit() if term.has(NamedLaw) else term) for term in unfolded)
    weights = None if target is None else combination(target, [column or {} for column in columns])
    return None if weights is None else weights[len(zeros) :]


def _combined(weights: Sequence[Expr], terms: Sequence[Expr]) -> Expr:
    """With the scalar that all the weights share outside the sum."""
    scalars = {weight.as_coeff_Mul()[1] for weight in weights if weight != 0}
    common = scalars.pop() if len(scalars) == 1 else S.One
    return common * Add(*(weight / common * term for weight, term in zip(weights, terms, strict=True)))
