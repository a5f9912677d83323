"""What the command line and the pytest plugin report of one statement, as plain data that crosses processes."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from textwrap import dedent, indent
from threading import current_thread, main_thread
from typing import Any

from symgibbs.errors import InvalidInput
from symgibbs.statement_files import Entry, shown

GRACE = 2.0
"""Seconds past its limit after which a statement is interrupted. The search looks at the clock only between steps."""


@dataclass(frozen=True)
class Options:
    seconds: float | None = None
    seed: int = 0
    strict: bool = False
    verbose: bool = False
    json: bool = False

    @property
    def budget(self) -> dict[str, float]:
        return {} if self.seconds is None else {"seconds": self.seconds}


@dataclass(frozen=True)
class Result:
    name: str
    file: str
    line: int
    status: str
    seconds: float
    outcome: str
    """passed, failed, skipped (a step of a paper that is neither proved nor wrong), or invalid (bad input)."""
    text: str
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def fails(self) -> bool:
        return self.outcome in ("failed", "invalid")

    def as_json(self) -> dict[str, Any]:
        known = {key: getattr(self, key) for key in ("name", "file", "line", "status", "seconds")}
        return {**known, "ok": not self.fails, **self.details}


class _OutOfTime(BaseException):
    """Not an Exception, so that no search takes it for a failed attempt."""


def verdict_of(entry: Entry, options: Options) -> Any:
    """The verdict, or an error that names the statement."""
    try:
        return entry.statement.verify(seed=options.seed, **options.budget)
    except InvalidInput as error:
        raise InvalidInput(f"{entry.place}: {entry.name}: {error}") from error


def check_entry(entry: Entry, options: Options) -> Result:
    """Verify a statement. A fault in it costs only that statement."""
    statement, start = entry.statement, time.process_time()
    details: dict[str, Any] = {"expected": statement.expect, "source": statement.source}
    outcome = explanation = ""
    try:
        with _interrupted_after(options.seconds):
            verdict = statement.verify(seed=options.seed, **options.budget)
        status, seconds = verdict.status, time.process_time() - start
        details |= _details(verdict) if options.json else {}
        if options.verbose or status != statement.expect:
            explanation = _without_status(str(verdict), status)
    except (_OutOfTime, Exception) as error:
        status, seconds = "undecided" if isinstance(error, _OutOfTime) else "error", time.process_time() - start
        outcome = "invalid" if isinstance(error, InvalidInput) else ""
        explanation = details["reason"] = _reason(error, options)
    outcome = outcome or ("passed" if status == statement.expect else "failed")
    text = f"{entry.place}: {status} [{entry.name}]{_remark(status, statement.expect)}\n{indent(explanation, '    ')}"
    return Result(entry.name, shown(entry.file), entry.line, status, seconds, outcome, text.rstrip(), details)


def check_step(step: Any, options: Options) -> Result:
    """Verify one step of a paper."""
    return from_paper(step.check(**options.budget), options)


def from_paper(found: Any, options: Options) -> Result:
    outcome = "failed" if found.fails(options.strict) else "passed" if found.status == "proved" else "skipped"
    text = found.text(verbose=options.verbose)
    details = found.as_json() if options.json else {}
    return Result(found.name, found.file, found.line, found.status, found.seconds, outcome, text, details)


def _without_status(text: str, status: str) -> str:
    """The heading has said it."""
    first, _, rest = text.partition("\n")
    return f"{first.removeprefix(status).removeprefix(': ')}\n{dedent(rest)}".strip("\n")


def _remark(status: str, expected: str) -> str:
    if status == expected:
        return " as expected" if status in ("conditional", "refuted", "undecided") else ""
    return "" if expected == "proved" else f" but expected {expected}"


def _details(verdict: Any) -> dict[str, Any]:
    repairs = verdict.repairs if verdict.status != verdict.statement.expect else ()  # they take time to find
    return {
        "reason": str(verdict.reason or ""),
        "missing": [str(hypothesis) for hypothesis in verdict.missing],
        "regularity": [str(condition) for condition in verdict.regularity],
        "counterexample": None if verdict.counterexample is None else str(verdict.counterexample),
        "repairs": [{"statement": str(repair), "change": str(repair.change)} for repair in repairs],
    }


def _reason(error: BaseException, options: Options) -> str:
    if isinstance(error, _OutOfTime):
        return f"stopped at the time limit of {options.seconds:g} s"
    if isinstance(error, InvalidInput):
        return str(error)
    return f"symgibbs failed ({type(error).__name__}: {error}); call verify() in Python for the traceback"


@contextmanager
def _interrupted_after(seconds: float | None) -> Iterator[None]:
    if seconds is None or not hasattr(signal, "setitimer") or current_thread() is not main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise _OutOfTime

    # Processor time: a busy machine changes no verdict, and SIGALRM stays free for pytest-timeout.
    previous = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds + GRACE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
