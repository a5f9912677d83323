"""`rewrite`: use a proved identity within an expression. The result is itself an identity, and is proved again."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from sympy import Add, Basic, Eq, Expr, Ne, Symbol, cancel

from symgibbs.errors import InvalidInput
from symgibbs.language.binding import canonical
from symgibbs.language.measures import ProbabilityMeasure
from symgibbs.language.moments import mass
from symgibbs.language.notation import plain
from symgibbs.language.printable import term
from symgibbs.language.statements import Identity
from symgibbs.language.terms import MeasureExpr
from symgibbs.proving.corollaries import not_implied, proved_with_what_it_needs, tidied
from symgibbs.proving.matching import Match, guesses, in_any_order, instantiated, solved
from symgibbs.proving.residual import additive_terms, is_scalar

_RANGES = {
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    "nonnegative": lambda x: x >= 0,
    "nonpositive": lambda x: x <= 0,
    "nonzero": lambda x: Ne(x, 0),
}


def rewrite(
    expression: Any,
    identity: Identity,
    *,
    reverse: bool = False,
    where: Mapping[Any, Any] | None = None,
    given: Any = (),
    almost_everywhere: Any = None,
) -> Identity:
    """`expression` = the same, with each outermost instance of the identity's left side replaced by its right side.

    The identity's measures, functions and symbols stand for any; `where` gives the values of some. The result's `given`
    has the hypotheses that this needs, after those that were passed.
    """
    if not isinstance(identity, Identity):
        raise InvalidInput(f"rewrite needs an Identity as its second argument, but got {identity}")
    verdict, name = identity.verify(), identity.name or plain(identity)
    if verdict.status not in ("proved", "conditional"):
        raise InvalidInput(f"cannot rewrite with {name}, which is {verdict.status}; use a proved identity")
    rule = identity.assuming(*verdict.missing)
    rule = rule.but(lhs=rule.rhs, rhs=rule.lhs) if reverse else rule
    if is_scalar(rule.lhs) and not rule.lhs.free_symbols:
        raise InvalidInput(f"{plain(rule.lhs)} is a constant, not a pattern; pass reverse={not reverse}")
    rewriter = _Rewriter(rule, {old: new if callable(new) else term(new) for old, new in (where or {}).items()})
    step = Identity(expression, rewriter.visit(term(expression)), given, almost_everywhere)
    if not rewriter.uses:
        raise InvalidInput(
            f"no part of {plain(step.lhs)} has the form {plain(rule.lhs)}; "
            f"to read the identity the other way, pass reverse={not reverse}"
        )
    needed = not_implied((hypothesis for use in rewriter.uses for hypothesis in use.given), step.given)
    if (result := proved_with_what_it_needs(step.assuming(*needed))) is None:
        raise InvalidInput(
            f"{name} fits, but {plain(step)} is not proved; if it holds only for almost every point, "
            "pass almost_everywhere=(y, Q)"
        )
    return result


class _Rewriter:
    def __init__(self, rule: Identity, where: Mapping[Any, Any]) -> None:
        self.rule, self.start = rule, Match(where)
        self.uses: list[Identity] = []
        parts = additive_terms(rule.lhs) if isinstance(rule.lhs, Expr) else []
        self.parts = [part for _, part in parts if not is_scalar(part)]
        self.is_sum = len(parts) > 1 or (bool(parts) and parts[0][0] != 1)

    def visit(self, node: Any) -> Any:
        if isinstance(node, Expr | MeasureExpr) and isinstance(node, Expr) == isinstance(self.rule.lhs, Expr):
            for use in self._instances(node):
                if (new := _replaced(node, use) if self.is_sum else _swapped(node, use)) is not None:
                    self.uses.append(use)
                    return new
        parts = [self.visit(part) for part in node.args]
        return node if parts == list(node.args) else node.func(*parts)

    def _instances(self, node: Any) -> Iterator[Identity]:
        if self.is_sum:
            matches = in_any_order(self.parts, [part for _, part in additive_terms(node)], self.start)
        else:
            matches = guesses(self.rule.lhs, node, self.start)
        for match in matches:
            with suppress(InvalidInput, NotImplementedError):  # the guess is ill-formed, or breaks a hypothesis
                values = solved(match)
                use = instantiated(self.rule, values)
                use = use.assuming(*(c for old, new in values.items() for c in _conditions(old, new)))
                yield tidied(use, Identity(use.lhs, use.lhs))


def _conditions(unknown: Any, value: Any) -> list[Basic]:
    """What the identity assumes of an unknown by its very kind."""
    if isinstance(unknown, ProbabilityMeasure):
        return [Eq(mass(value), 1)]
    kinds = (kind for kind in _RANGES if isinstance(unknown, Symbol) and getattr(unknown, f"is_{kind}"))
    return [_RANGES[kind](value) for kind in list(kinds)[:1]]


def _swapped(node: Any, use: Identity) -> Any:
    return use.rhs if canonical(use.lhs) == canonical(node) else None


def _replaced(node: Expr, use: Identity) -> Expr | None:
    """The node has a multiple of the identity's left side among its terms."""
    present = {canonical(part): (scalar, part) for scalar, part in additive_terms(node)}
    wanted = [(scalar, canonical(part)) for scalar, part in additive_terms(use.lhs)]
    multiples = {cancel(present[key][0] / scalar) if key in present else None for scalar, key in wanted}
    if len(multiples) != 1 or None in multiples or len(present) != len(additive_terms(node)):
        return None
    others = present.keys() - {key for _, key in wanted}
    return Add(*(present[key][0] * present[key][1] for key in others), multiples.pop() * use.rhs)
