"""The values that sympy's assumptions allow a symbol or a function to take."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sympy import Symbol

from symgibbs.errors import InvalidInput
from symgibbs.numerics.arithmetic import EXACT, Infinity, Number, Uncertain, sign, to_sympy
from symgibbs.numerics.elementary import as_integer
from symgibbs.numerics.series import constant_term

_RARE = ("integer", "even", "odd", "prime", "composite", "rational", "algebraic", "real")


class Unmet(InvalidInput):
    """An instance gives a symbol or a function a value that its assumptions rule out."""

    def __init__(self, message: str, unknown: Any = None) -> None:
        super().__init__(message)
        self.unknown = unknown


@dataclass(frozen=True)
class Domain:
    signs: tuple[int, ...]
    integer: bool = False
    rare: tuple[tuple[str, bool], ...] = ()

    def __contains__(self, value: Number) -> bool:
        value = constant_term(value)
        if type(value) is Infinity or (len(self.signs) < 3 and sign(value) not in self.signs):
            return False
        if type(value) not in EXACT and (self.integer or self.rare):
            raise Uncertain("it is not known whether an inexact value meets its assumptions")
        if self.integer and as_integer(value) is None:
            return False
        return all(getattr(to_sympy(value), f"is_{name}") == truth for name, truth in self.rare)


@lru_cache(maxsize=4096)
def domain_of(unknown: Any) -> Domain:
    facts = unknown.assumptions0 if isinstance(unknown, Symbol) else unknown.default_assumptions
    signs = tuple(s for s, name in ((1, "positive"), (-1, "negative"), (0, "zero")) if facts.get(name) is not False)
    usual = Symbol("x", **{k: facts[k] for k in ("positive", "negative", "zero") if facts.get(k) is not None})
    integer = facts.get("integer") is True
    implied = Symbol("x", **{**usual.assumptions0, "integer" if integer else "real": True}) if signs else usual
    rare = tuple((k, facts[k]) for k in _RARE if facts.get(k) not in (None, implied.assumptions0.get(k)))
    return Domain(signs, integer, rare)


def require_allowed(unknown: Any, value: Number) -> Number:
    domain = domain_of(unknown)
    try:
        allowed = value in domain
    except Uncertain:
        if 0 not in domain.signs and not domain.rare:
            raise
        allowed = True
    if not allowed:
        raise Unmet(f"{unknown} takes the value {constant_term(value)}, which its assumptions rule out", unknown)
    return value
