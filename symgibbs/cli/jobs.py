"""The work of `symgibbs check`, as a list of jobs that run in this process or in several."""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any
lazy from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
lazy from multiprocessing import active_children, get_context

from symgibbs.cli.targets import Selection, select
from symgibbs.errors import InternalError, InvalidInput
from symgibbs.results import Options, Result, check_entry, check_step, from_paper
lazy from symgibbs.papers import check_formula, read_paper

MOST_WORKERS = 8
JOBS_PER_FORK, JOBS_PER_INTERPRETER = 20, 100  # the fewest that pay for the start of a worker


class Plan:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        options = Options(arguments.seconds, arguments.seed, arguments.strict, arguments.verbose, arguments.json)
        selection = Selection() if arguments.formula and not arguments.targets else select(arguments.targets)
        self.errors, self.warnings = selection.errors, list[str]()
        self.inputs = {*selection.files, *selection.papers, *(entry.file for entry in selection.entries)}
        self.jobs: list[Callable[[], Result]] = [partial(check_entry, entry, options) for entry in selection.entries]
        self.papers: dict[Path | str, slice] = {}
        """The positions among the jobs of the steps of each paper or pasted formula."""
        for source in [*selection.papers, *arguments.formula]:
            try:
                self._add_paper(source, options)
            except InvalidInput as error:
                self.errors.append(str(error))

    def _add_paper(self, source: Path | str, options: Options) -> None:
        first = len(self.jobs)
        if isinstance(source, Path):
            paper = read_paper(source)
            self.jobs += [partial(check_step, step, options) for step in paper.steps]
            self.inputs.update(paper.inputs)
            self.warnings += paper.warnings
        else:
            report = check_formula(source, self.arguments.declare, **options.budget)
            self.jobs += [partial(from_paper, found, replace(options, verbose=True)) for found in report.results]
            self.warnings += report.warnings
        self.papers[source] = slice(first, len(self.jobs))

    def problems(self, results: list[Result]) -> list[str]:
        """What fails a run though no result does. A folder may hold papers with nothing to check, beside others."""

        def is_unchecked(part: list[Result]) -> bool:
            return all(result.status == "skipped" for result in part)

        named = {*self.arguments.formula, *map(Path, self.arguments.targets)}
        problems = [
            f"{source if isinstance(source, Path) else '--formula'}: no formula could be checked"
            for source, positions in self.papers.items()
            if is_unchecked(results[positions]) and (source in named or is_unchecked(results))
        ]
        return problems + self.warnings * self.arguments.strict

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker that is not forked reads the files itself: notions that users define cannot be pickled."""
        return _quiet_plan, (self.arguments,)

    def run(self, position: int) -> Result:
        with redirect_stdout(sys.stderr):  # a user's own notion may print
            return self.jobs[position]()


def _quiet_plan(arguments: argparse.Namespace) -> Plan:
    with redirect_stderr(StringIO()):
        return Plan(arguments)


@contextmanager
def running(plan: Plan, processes: int | None) -> Iterator[Iterator[Result]]:
    """The results, in the plan's order. With no number of processes, as many are used as will pay for their start."""
    positions, forks = range(len(plan.jobs)), _can_fork()
    share = JOBS_PER_FORK if forks else JOBS_PER_INTERPRETER
    worthwhile = min(os.process_cpu_count() or 1, MOST_WORKERS, len(positions) // share)
    processes = min(processes or worthwhile, len(positions))
    if processes <= 1:
        yield map(plan.run, positions)
        return
    others = set(active_children())
    os.environ.setdefault("PYTHONHASHSEED", "0")  # workers that read the files must all order a set alike
    context = get_context("fork" if forks else None)
    with ProcessPoolExecutor(processes, context, initializer=_start_worker, initargs=(plan,)) as pool:
        try:
            yield pool.map(_run_in_worker, positions, chunksize=min(8, 1 + len(positions) // (8 * processes)))
        except BrokenProcessPool:
            raise InternalError("a worker process died, perhaps out of memory; try without --jobs") from None
        except BaseException:
            for worker in set(active_children()) - others:
                worker.terminate()
            raise


def _can_fork() -> bool:
    """A fork need not read the files again, but is safe only where no other thread may hold a lock."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


_worker_plan: Plan


def _start_worker(plan: Plan) -> None:
    global _worker_plan
    _worker_plan = plan
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle


def _run_in_worker(position: int) -> Result:
    return _worker_plan.run(position)
