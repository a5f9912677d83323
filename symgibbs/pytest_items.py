"""The tests that the pytest plugin makes: one for each statement, and one for each step of a paper."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from symgibbs.errors import InvalidInput
from symgibbs.folders import is_paper, is_statement_file, outermost_papers
from symgibbs.results import Options, Result, check_entry, check_step
from symgibbs.statement_files import load_statements
lazy from symgibbs.papers import read_paper


def with_ours(collectors: list[Any], path: Path, parent: pytest.Collector) -> list[Any]:
    """The collectors of a file, with ours added if it is a paper or a statement file."""
    if is_paper(path):
        return [*collectors, PaperFile.from_parent(parent, path=path)]
    if not is_statement_file(path):
        return collectors
    if b"test" not in path.read_bytes().lower():  # pytest would run the file a second time, and find no test
        collectors = [collector for collector in collectors if type(collector) is not pytest.Module]
    return [*collectors, StatementFile.from_parent(parent, path=path)]


def without_repeats(items: list[pytest.Item]) -> list[pytest.Item]:
    """A file that a collected paper inputs is checked there, with the paper's macros, and not on its own."""
    papers = {item.path for item in items if isinstance(item.parent, PaperFile)}
    parts = papers - set(outermost_papers(papers))
    return [item for item in items if not (isinstance(item.parent, PaperFile) and item.path in parts)]


class Check(pytest.Item):
    def __init__(self, *, job: Callable[[Options], Result], file: Path, line: int, **node: Any) -> None:
        super().__init__(**node)
        self.job, self.file, self.line = job, file, line

    def runtest(self) -> None:
        option = self.config.getoption
        result = self.job(Options(seconds=option("symgibbs_seconds"), strict=option("symgibbs_strict")))
        if result.fails:
            pytest.fail(result.text, pytrace=False)
        if result.outcome == "skipped":
            raise pytest.skip.Exception(result.text, _use_item_location=True)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.file, self.line - 1, self.name


class _File(pytest.File):
    def checks(self) -> Iterable[tuple[str, Path, int, Callable[[Options], Result]]]:
        raise NotImplementedError

    def collect(self) -> Iterator[Check]:
        uses: Counter[str] = Counter()
        try:
            for name, file, line, job in self.checks():
                uses[name] += 1
                unique = name if uses[name] == 1 else f"{name}[{uses[name]}]"
                yield Check.from_parent(self, name=unique, job=job, file=file, line=line)
        except InvalidInput as error:
            raise self.CollectError(str(error)) from None


class StatementFile(_File):
    def checks(self) -> Iterable[tuple[str, Path, int, Callable[[Options], Result]]]:
        return [(e.name, e.file, e.line, partial(check_entry, e)) for e in load_statements(self.path)]


class PaperFile(_File):
    def checks(self) -> Iterable[tuple[str, Path, int, Callable[[Options], Result]]]:
        paper = read_paper(self.path)
        for warning in paper.warnings:
            if self.config.getoption("symgibbs_strict"):
                raise InvalidInput(warning)
            self.warn(pytest.PytestWarning(warning))
        return [(s.name, Path(s.file).resolve(), s.line, partial(check_step, s)) for s in paper.steps]
