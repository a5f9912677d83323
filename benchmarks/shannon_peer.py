"""psitip's side of shannon.py: one answer for each line of JSON on the standard input."""

import json
import sys
from time import process_time

import ortools.linear_solver.pywraplp  # noqa: F401  without it psitip falls back to a far slower solver
import psitip


def statement(terms, hypotheses):
    def group(positions):
        return sum((psitip.rv(f"X{k}") for k in positions), psitip.Comp.empty())

    def quantity(*sets):
        *groups, condition = map(group, sets)
        return psitip.H(groups[0] | condition) if len(groups) == 1 else psitip.I(groups[0] & groups[1] | condition)

    kinds = {
        "markov": lambda *sets: psitip.markov(*map(group, sets)),
        "independent": lambda *sets: psitip.indep(*map(group, sets)),
        "zero": lambda *sets: quantity(*sets) == 0,
        "at most": lambda first, second: quantity(*first) <= quantity(*second),
    }
    given = psitip.Region.universe()
    for kind, *sets in hypotheses:
        given = given & kinds[kind](*sets)
    return given >> (sum((c * quantity(*sets) for c, *sets in terms), psitip.Expr.zero()) >= 0)


def proof(*problem):
    """Its time, and its number of steps."""
    started = process_time()
    lines = str(statement(*problem).proof()).splitlines()
    return process_time() - started, sum(line.lstrip().startswith(("<=", ">=", "=")) for line in lines)


if __name__ == "__main__":
    psitip.PsiOpts.setting(solver="ortools.GLOP")
    for job, *problem in map(json.loads, sys.stdin):
        print(json.dumps(proof(*problem) if job == "proof" else bool(statement(*problem))), flush=True)
