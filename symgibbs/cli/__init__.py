"""The command line. Each command is a module with HELP, add_arguments and run, which loads sympy only when it runs."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
lazy from importlib.metadata import version

from symgibbs.cli import check, export, game, listing, show
from symgibbs.errors import InternalError, SymgibbsError
from symgibbs.output import complain

COMMANDS = {"check": check, "list": listing, "show": show, "latex": export, "game": game}
INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


def program() -> int:
    """`main` in a process of its own. Collecting garbage often, and again at exit, would only cost time."""
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every terminal has Greek letters
    arguments = _parse(sys.argv[1:] if argv is None else list(argv))
    try:
        status = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains when it flushes at exit
        return PIPE_CLOSED
    except (SymgibbsError, OSError) as error:
        complain(error)
        return 1 if isinstance(error, InternalError) else 2


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="symgibbs",
        description="Prove, refute and typeset identities about measures, divergences and Gibbs measures.",
        epilog="Exit status of check: 0 if every verdict is the expected one, 1 if not, 2 for bad input.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.HELP, description=module.HELP)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    if argv and argv[0] in COMMANDS:  # subcommands alone do not let options stand between two targets
        return commands.choices[argv[0]].parse_intermixed_args(argv[1:])
    if not parser.parse_args(argv).version:
        parser.exit(2, parser.format_help())
    return argparse.Namespace(run=_print_version)


def _print_version(arguments: argparse.Namespace) -> int:
    print("symgibbs", version("symgibbs"))
    return 0
