"""`symgibbs show`."""

import argparse

lazy from sympy import Basic

from symgibbs.cli.limits import add_limits
from symgibbs.cli.targets import add_targets, statements
from symgibbs.results import Options, verdict_of
lazy from symgibbs.language.notation import described

HELP = "show statements with their proofs or counterexamples"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_targets(parser, "+")
    add_limits(parser)


def run(arguments: argparse.Namespace) -> int:
    for position, entry in enumerate(statements(arguments.targets)):
        statement, verdict = entry.statement, verdict_of(entry, Options(arguments.seconds, arguments.seed))
        heading = f"{entry.name} ({entry.place})\n{statement.source}".rstrip()
        claim = described(statement) if isinstance(statement, Basic) else statement
        proof = [verdict.steps] if verdict.status in ("proved", "conditional") else []
        print("\n" * (position > 0) + heading, claim, verdict, *proof, sep="\n\n", flush=True)
    return 0
