"""Choosing a printing method by a node's class."""

from collections.abc import Callable
from typing import Any


def method_for(printer: object, prefix: str, node: object) -> Callable[..., Any]:
    """The method for the nearest built-in class, so that a user's own class may have any name."""
    built_in = (cls for cls in type(node).__mro__ if cls.__module__.startswith(("symgibbs.", "sympy.")))
    return next(method for cls in built_in if (method := getattr(printer, prefix + cls.__name__, None)))
