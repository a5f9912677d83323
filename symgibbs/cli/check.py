"""`symgibbs check`."""

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

lazy from tqdm import tqdm

from symgibbs.cli.jobs import Plan, running
from symgibbs.cli.limits import add_limits
from symgibbs.cli.targets import add_targets
from symgibbs.errors import InvalidInput
from symgibbs.output import complain, require_writable, write_output
from symgibbs.results import Result
lazy from symgibbs.cli.junit import junit_xml

HELP = "verify statements, and the formulas of LaTeX papers"
_COLOURS = {"passed": 32, "skipped": 33, "failed": 31, "invalid": 31}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_targets(parser, papers=True)
    detail = parser.add_mutually_exclusive_group()
    detail.add_argument("-q", "--quiet", action="store_true", help="print only what fails, and the count")
    detail.add_argument(
        "-v", "--verbose", action="store_true", help="explain every verdict, and how a formula was read"
    )
    parser.add_argument("--json", action="store_true", help='print {"results": [...]} and nothing else')
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write a JUnit XML report")
    parser.add_argument("-j", "--jobs", type=_processes, metavar="N", help="processes to use (default: auto)")
    add_limits(parser)
    papers = parser.add_argument_group("papers")
    papers.add_argument("--strict", action="store_true", help="fail unless every formula is read and proved")
    papers.add_argument("--formula", action="append", default=[], metavar="LATEX", help="check one pasted formula")
    papers.add_argument(
        "--declare", action="append", default=[], metavar="TEXT", help="for --formula, such as 'probability P, Q'"
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.declare and not arguments.formula:
        raise InvalidInput("--declare goes with --formula; in a paper, write a comment: % symgibbs: probability P, Q")
    plan = Plan(arguments)
    if arguments.junit:
        if arguments.junit.suffix.lower() in (".py", ".tex"):
            raise InvalidInput(f"--junit would write its report over {arguments.junit}; write --junit report.xml")
        require_writable(arguments.junit, plan.inputs)
    for message in plan.errors:
        complain(message)
    with running(plan, arguments.jobs) as stream:
        results = list(_reporting(stream, len(plan.jobs), arguments))
    problems = plan.problems(results)
    if arguments.junit:
        write_output(arguments.junit, junit_xml(results, plan.errors + problems), plan.inputs)
    if arguments.json:
        report = {"errors": plan.errors, "warnings": plan.warnings, "summary": _summary(results)}
        print(json.dumps({"results": [result.as_json() for result in results], **report}, indent=2))
    for message in dict.fromkeys(plan.warnings + problems):
        complain(message)
    if results and not arguments.json:
        print(_summary(results))
    if plan.errors or any(result.outcome == "invalid" for result in results):
        return 2
    return int(bool(problems) or any(result.fails for result in results))


def _reporting(stream: Iterator[Result], total: int, arguments: argparse.Namespace) -> Iterator[Result]:
    """Print each result as it comes, above a progress bar if there is a terminal."""

    def is_printed(result: Result) -> bool:
        return not arguments.json and (result.fails or not arguments.quiet)

    if total < 2 or not sys.stderr.isatty():
        for result in stream:
            if is_printed(result):
                print(_coloured(result), flush=True)
            yield result
        return
    with tqdm(total=total, unit=" statements", leave=False) as bar:
        for result in stream:
            bar.update()
            if is_printed(result):
                bar.write(_coloured(result))
            yield result


def _coloured(result: Result) -> str:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM", "dumb") == "dumb":
        return result.text
    return result.text.replace(f": {result.status}", f": \033[{_COLOURS[result.outcome]}m{result.status}\033[0m", 1)


def _summary(results: list[Result]) -> str:
    counts = Counter(
        result.status + " as expected" * (result.outcome == "passed" and result.status not in ("proved", "certified"))
        for result in results
    )
    failures = sum(result.fails for result in results)
    verdicts = ", ".join(f"{count} {status}" for status, count in counts.most_common()) or "nothing checked"
    return verdicts + (f"; {failures} of {len(results)} failed" if failures else "")


def _processes(text: str) -> int | None:
    if text == "auto":
        return None
    if not (text.isdecimal() and 1 <= int(text) <= 256):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of processes from 1 to 256, or 'auto'")
    return int(text)
