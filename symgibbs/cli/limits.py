"""The options of every command that verifies."""

import argparse

MAX_SECONDS = 10**6


def add_limits(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", "--timeout", type=_seconds, metavar="S", help="time limit for each statement")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="seed of the counterexample search")


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= MAX_SECONDS:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"{text!r} is not a number of seconds above 0 and up to {MAX_SECONDS}, such as 2.5"
    )
