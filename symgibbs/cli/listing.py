"""`symgibbs list`."""

import argparse
import json
from itertools import groupby

from symgibbs.cli.targets import add_targets, statements
from symgibbs.statement_files import Entry, shown

HELP = "list statements with their sources, without verifying them"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_targets(parser)
    parser.add_argument("--json", action="store_true", help='print {"results": [...]}')


def run(arguments: argparse.Namespace) -> int:
    entries = statements(arguments.targets)
    if arguments.json:
        print(json.dumps({"results": [_as_json(entry) for entry in entries]}, indent=2))
        return 0
    for file, group in groupby(entries, key=lambda entry: entry.file):
        members = list(group)
        width = max(len(entry.name) for entry in members)
        print(file.stem if members[0].in_catalogue else shown(file))
        for entry in members:
            expect = entry.statement.expect
            print(f"  {entry.name:{width}}  {f'({expect}) ' * (expect != 'proved')}{entry.statement.source}".rstrip())
    return 0


def _as_json(entry: Entry) -> dict[str, object]:
    statement = entry.statement
    place = {"name": entry.name, "file": shown(entry.file), "line": entry.line}
    return {**place, "expected": statement.expect, "source": statement.source, "statement": str(statement)}
