"""What is said of a paper, in a compiler's style and in the paper's own notation."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from textwrap import indent
from typing import Any

from symgibbs.language.notation.unicode import to_unicode
from symgibbs.papers.spelling import as_read, as_written, repaired
from symgibbs.papers.tex.tokens import shortened

STATUSES = ("proved", "conditional", "refuted", "undecided", "skipped")


@dataclass
class PaperResult:
    name: str
    label: str | None
    file: str
    line: int
    source: str
    """The step as LaTeX, with its macros expanded."""
    status: str = "skipped"
    reason: str = ""
    seconds: float = 0.0
    verdict: Any = None
    """The verdict on the step as it was read. It may be "refuted" where the status is only "undecided"."""
    spelling: dict[Any, str] = field(default_factory=dict, repr=False)

    @property
    def statement(self) -> Any:
        return None if self.verdict is None else self.verdict.statement

    @property
    def has_counterexample(self) -> bool:
        return self.verdict is not None and self.verdict.counterexample is not None

    @property
    def reading(self) -> str:
        """The statement that was checked, with its variables, brackets and hypotheses."""
        return "" if self.verdict is None else to_unicode(as_read(self.statement, self.spelling))

    @property
    def missing(self) -> list[str]:
        return [] if self.verdict is None else [as_written(need, self.spelling) for need in self.verdict.missing]

    @cached_property
    def repairs(self) -> list[str]:
        if self.status != "refuted":
            return []
        return [repaired(self.statement, repair, self.spelling) for repair in self.verdict.repairs[:2]]

    @property
    def message(self) -> str:
        lines = [f"needs % symgibbs: assume {', '.join(self.missing)}"] if self.missing else []
        if self.has_counterexample:
            title = "counterexample" if self.status == "refuted" else "counterexample to this reading"
            lines += [f"{title}:", indent(str(self.verdict.counterexample), "  ")]
        elif self.status == "undecided" and self.verdict is not None:
            lines += [self.verdict.reason, f"held on {self.verdict.checks} numerical instances, which proves nothing"]
        lines += [self.reason, *(f"proved repair: {repair}" for repair in self.repairs)]
        return "\n".join(filter(None, lines))

    def fails(self, strict: bool = False) -> bool:
        return self.has_counterexample or (strict and self.status != "proved")

    def text(self, verbose: bool = False) -> str:
        heading = f"{self.file}:{self.line}: {self.status}" + (f" [{shortened(self.label)}]" if self.label else "")
        if self.status == "skipped":
            return f"{heading}: {self.reason}"
        details = [shortened(self.source, 300) if verbose or self.status != "proved" else ""]
        details += [f"read as: {self.reading}" if verbose else "", self.message]
        return "\n".join([heading, *(indent(detail, "    ") for detail in details if detail)])

    __str__ = text

    def as_json(self) -> dict[str, Any]:
        fields = (
            "name",
            "label",
            "file",
            "line",
            "status",
            "seconds",
            "source",
            "reading",
            "message",
            "missing",
            "repairs",
        )
        counterexample = str(self.verdict.counterexample) if self.has_counterexample else None
        return {
            **{name: getattr(self, name) for name in fields},
            "reason": self.reason,
            "counterexample": counterexample,
        }


@dataclass
class PaperReport:
    path: Path
    results: list[PaperResult]
    inputs: list[Path]
    warnings: list[str]

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(result.status for result in self.results)
        return {status: counts[status] for status in STATUSES}

    @property
    def checked(self) -> int:
        return sum(result.status != "skipped" for result in self.results)

    @property
    def summary(self) -> str:
        if not self.results:
            return f"{self.path}: nothing could be checked: it has no displayed formula but definitions"
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items() if count)
        return f"{self.path}: {self.checked} of {len(self.results)} steps checked: {counts}"

    def exit_status(self, strict: bool = False) -> int:
        failed = any(result.fails(strict) for result in self.results)
        return int(failed or not self.checked or (strict and bool(self.warnings)))

    def text(self, verbose: bool = False) -> str:
        shown = [result.text(verbose) for result in self.results if verbose or result.status != "proved"]
        return "\n".join([*self.warnings, *shown, self.summary])

    __str__ = text

    def as_json(self) -> dict[str, Any]:
        results = [result.as_json() for result in self.results]
        return {"results": results, "warnings": self.warnings, "summary": self.summary}
