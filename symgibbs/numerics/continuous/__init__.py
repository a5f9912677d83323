"""Digits on continuous and countable measures.

A term is read as a formula (`reader`, `measures`). Each integral in it is cut into analytic pieces (`pieces`), their
ends are classified by asymptotic expansion (`germs`, `spans`), and the rest is summed with proved bounds (`gauss`,
`summation`, `waves`). The outer level of a nested integral is estimated instead (`sampling`).
"""

from importlib import import_module
from typing import Any

_HOME = {
    "enclose": "enclosure",
    "enclose_all": "enclosure",
    "holds": "hypotheses",
    "measure_gap": "hypotheses",
    "known_to_fail": "regularity",
    "random_instances": "instances",
}


def __getattr__(name: str) -> Any:
    """The engine loads on first use: a verdict about arbitrary measures needs none of it."""
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
