"""What is left of a statement after a substitution, without the hypotheses and the terms that became trivial."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from time import process_time
from typing import Any

from sympy import Basic, Expr, S

from symgibbs.core.atoms import OutOfTime, Unsupported
from symgibbs.core.check import SECONDS
from symgibbs.errors import InvalidInput
from symgibbs.language.binding import canonical, substitute
from symgibbs.language.integrals import RN
from symgibbs.language.statements import Identity
from symgibbs.language.terms import MeasureExpr, Quantity
from symgibbs.proving.linear import Frame
from symgibbs.proving.prove import follows


def tidied(special: Any, general: Any) -> Any:
    """Only what the substitution changed is touched."""
    new_terms = special.atoms(Quantity) - general.atoms(Quantity)
    values = {term: value for term in new_terms if compares_alike(term) and (value := _constant(term)) is not None}
    special = substitute(special, values)
    return special.but(given=[h for h in special.given if h in general.given or not follows(h, [])])


def compares_alike(term: Basic) -> bool:
    """Whether two of its arguments are the same measure."""
    measures = [part for part in term.args if isinstance(part, MeasureExpr)]
    return len(measures) > 1 and len(set(map(canonical, measures))) < len(measures)


def _constant(term: Any) -> Expr | None:
    if isinstance(term, RN):
        return S.One  # one version of dP/dP, and a statement holds for all
    with suppress(InvalidInput, OutOfTime, Unsupported):
        vector = Frame(Identity(0, 0), process_time() + SECONDS).vector(term)
        if vector is not None and vector.keys() <= {()}:
            return vector.get((), S.Zero)
    return None


def not_implied(hypotheses: Iterable[Basic], given: Sequence[Basic]) -> list[Basic]:
    """Those that add something to `given` and to the ones before them."""
    kept: list[Basic] = []
    for hypothesis in hypotheses:
        kept += [] if follows(hypothesis, [*given, *kept]) else [hypothesis]
    return kept


def proved_with_what_it_needs(statement: Any) -> Any:
    """The statement with any hypotheses that it lacks, if that is proved; or else None."""
    verdict = statement.verify()
    return statement.assuming(*verdict.missing) if verdict.status in ("proved", "conditional") else None
