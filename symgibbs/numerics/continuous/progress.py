"""A line on stderr that shows long work going on. Only a terminal or a notebook gets it."""

import sys
from time import monotonic
from types import TracebackType

QUIET_SECONDS, REFRESH_SECONDS = 1.5, 0.25


class Progress:
    def __init__(self) -> None:
        self.started = monotonic()
        self.due, self.panels, self.shown = self.started + QUIET_SECONDS, 0, 0

    def tick(self) -> None:
        self.panels += 1
        if (now := monotonic()) >= self.due:
            self.due = now + REFRESH_SECONDS
            if _is_watched():
                self._show(f"symgibbs: integrating, {self.panels:,} intervals in {now - self.started:.0f} s")

    def _show(self, line: str) -> None:
        print(f"\r{line:<{self.shown}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self.shown = len(line)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self.shown:
            self._show("")


def _is_watched() -> bool:
    return sys.stderr is not None and (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"))
