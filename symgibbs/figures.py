"""What all plots share. matplotlib is an extra, so it is imported when a figure is first made."""

from importlib import import_module
from typing import Any

from symgibbs.errors import InvalidInput


def require_matplotlib(module: str = "figure") -> Any:
    try:
        return import_module(f"matplotlib.{module}")
    except ImportError as error:
        raise InvalidInput("plots need matplotlib; install it, or symgibbs with its extra: symgibbs[plot]") from error


def titled_axes(axes: Any, title: str, across: str, up: str) -> Any:
    """The axes, or those of a new figure, with their labels."""
    if axes is None:
        _, axes = require_matplotlib("pyplot").subplots(layout="constrained")
    axes.set(title=title, xlabel=across, ylabel=up)
    return axes


def as_text(name: Any) -> str:
    """A name as text, which matplotlib would read as mathematics between dollar signs."""
    return str(name).replace("$", r"\$")
