"""The adaptive loop that every rule shares: refine the panel that may hold the most, until the rest is negligible."""

from collections.abc import Callable, Iterable
from heapq import heapify, heappop, heappush
from typing import Any

from flint import arb

from symgibbs.errors import PrecisionNotReached, Undefined

MAX_PANELS = 60_000
type Outcome = Any
"""A ball, when the panel is done; an infinite or undefined formula, when that is its value; or smaller panels."""


class Imprecise(PrecisionNotReached):
    """Rounding hides the integrand. More working precision may help."""


class Panel:
    bound: arb
    """At least the absolute value of the panel's share; perhaps infinite."""
    depth = 0

    def refine(self, tolerance: arb, bits: int) -> Outcome:
        """A value within `tolerance`, or else good to `bits` of the panel's own size."""
        raise NotImplementedError

    def __lt__(self, other: Panel) -> bool:
        return self.bound > other.bound or (self.depth > other.depth and not other.bound > self.bound)


class Negligible(Panel):
    def __init__(self, bound: arb) -> None:
        self.bound = bound

    def refine(self, tolerance: arb, bits: int) -> Outcome:
        return arb(0, self.bound)


class Total:
    """A sum of panels. `size` is the sum of their absolute values, to which errors are relative."""

    def __init__(self, bits: int, tick: Callable[[], None], patience: int | None = None) -> None:
        """After `patience` panels any finite bound will do."""
        self.bits, self.tick, self.patience = bits, tick, patience
        self.value, self.size = arb(0), arb(0)
        self.infinities: set[int] = set()
        self.is_hasty = False
        self.done: list[Panel] = []

    def add(self, value: Any) -> None:
        if isinstance(value, arb):
            self.value += value
            self.size += value.abs_upper()
            return
        self.infinities.add(value.sign())
        if len(self.infinities) > 1:
            raise Undefined("an integral is oo - oo: its positive and its negative part are both infinite")

    def add_panels(self, panels: Iterable[Panel]) -> None:
        heap = list(panels)
        heapify(heap)
        fraction = arb(2) ** -self.bits
        for count in range(MAX_PANELS):
            tolerance = (self.size * fraction).mid()
            self.is_hasty = bool(self.infinities) or count > (self.patience or MAX_PANELS)
            if not heap or heap[0].bound <= tolerance or (self.is_hasty and heap[0].bound.is_finite()):
                self.value += arb(0, sum(panel.bound for panel in heap))
                return
            self.tick()
            panel = heappop(heap)
            outcome = panel.refine(tolerance, self.bits)
            if isinstance(outcome, list):
                for part in outcome:
                    heappush(heap, part)
            else:
                self.add(outcome)
                self.done.append(panel)
        raise PrecisionNotReached(
            f"an integral or a sum is not resolved by {MAX_PANELS} intervals: it oscillates too fast, has too many "
            "kinks, or decays too slowly; ask for fewer digits, or try doit()"
        )

    @property
    def is_accurate(self) -> bool:
        return bool(self.infinities) or self.is_hasty or self.value.rad() <= self.size * arb(2) ** (10 - self.bits)
