"""The hypotheses that a proof can do without."""

from collections.abc import Sequence
from typing import Any

from sympy import Basic

from symgibbs.core.atoms import OutOfTime
from symgibbs.core.certificate import Summand
from symgibbs.core.check import check
from symgibbs.proving.missing import complexity


def unused_hypotheses(statement: Any, certificate: Sequence[Summand]) -> tuple[Basic, ...]:
    """The core accepts the same certificate with all of these dropped. Of two that say the same, the plainer stays."""
    kept = list(statement.given)
    for hypothesis in sorted(kept, key=complexity, reverse=True):
        others = [other for other in kept if other != hypothesis]
        try:
            kept = others if check(statement.but(given=others), certificate).holds else kept
        except OutOfTime:
            continue
    return tuple(hypothesis for hypothesis in statement.given if hypothesis not in kept)
