"""Compare the core with the evaluator on random statements: `python benchmarks/soundness.py 100000`."""

import argparse
import sys
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from random_statements import disagreement


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    tally = Counter({"wrong": 0, "crashed": 0})
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        try:
            report = disagreement(seed, tally)
            tally["wrong"] += report is not None
        except Exception:
            report = f"seed {seed} crashed:\n{traceback.format_exc(-3)}"
            tally["crashed"] += 1
        if report:
            print(report, end="\n\n", flush=True)
    print(dict(tally))
    return int(tally["wrong"] + tally["crashed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
