"""Statements about entropies, side by side with psitip: the same verdicts, the time, and the length of the proofs.

    python benchmarks/shannon.py [--peer PYTHON] [--variables 6 8 10] [--statements 200] [--peer-seconds 80] [--seed 0]

PYTHON is an interpreter that has psitip, whose solver needs OR-Tools 9, and so an older Python. Install it without
torch: `pip install --no-deps psitip`, then `pip install scipy "ortools<10" pycddlib graphviz matplotlib lark` (pycddlib
needs libcdd-dev). Without it, only our figures are shown. psitip is left out of the later rows once it has used
`--peer-seconds`.

Our time is that of building the statement, `verify()` and the text of its steps; psitip's, that of building it and
of the text of `proof()`. A step is one inequality, or one equation that the hypotheses give. psitip prints no steps
when its simplifier settles a statement.
"""

import argparse
import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from subprocess import PIPE, Popen
from time import process_time

from sympy import Add, Eq
from sympy.core.cache import clear_cache

from symgibbs import Entropy, Independent, Inequality, Information, Markov, random_variables


@dataclass
class Problem:
    """Σ coefficient·term ≥ 0. A term is (coefficient, A, C) for H(A | C), or (coefficient, A, B, C) for I(A; B | C)."""

    size: int
    terms: list
    hypotheses: list = field(default_factory=list)


def for_symgibbs(problem):
    variables = random_variables(f"X0:{problem.size}")

    def group(positions):
        return [variables[k] for k in positions]

    def quantity(*sets):
        *groups, condition = map(group, sets)
        return (Entropy if len(groups) == 1 else Information)(*groups, conditioned_on=condition)

    kinds = {
        "markov": lambda *sets: Markov(*map(group, sets)),
        "independent": lambda *sets: Independent(*map(group, sets)),
        "zero": lambda *sets: Eq(quantity(*sets), 0),
        "at most": lambda first, second: quantity(*first) <= quantity(*second),
    }
    total = Add(*(coefficient * quantity(*sets) for coefficient, *sets in problem.terms))
    return Inequality(total, ">=", 0, given=[kinds[kind](*sets) for kind, *sets in problem.hypotheses])


class Peer:
    """psitip, in an interpreter of its own."""

    def __init__(self, python):
        script = Path(__file__).with_name("shannon_peer.py")
        self.process = Popen([python, script], stdin=PIPE, stdout=PIPE, text=True)

    def ask(self, job, problem):
        print(json.dumps([job, problem.terms, problem.hypotheses]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def textbook(size):
    every, half = list(range(size)), size // 2
    inputs, outputs = every[:half], every[half:]
    uses = list(zip(inputs, outputs, strict=False))
    chain = ("markov", *([k] for k in every))
    memoryless = [("markov", [y], [x], [k for k in every if k not in (x, y)]) for x, y in uses]
    return {
        "data processing": Problem(size, [(1, [1], [2], []), (-1, [0], [size - 1], [])], [chain]),
        "Han": Problem(size, [*((1, every[:k] + every[k + 1 :], []) for k in every), (1 - size, every, [])]),
        "memoryless channel": Problem(
            size, [*((1, [x], [y], []) for x, y in uses), (-1, inputs, outputs, [])], memoryless
        ),
    }


def random_sets(rng, size, least):
    """Disjoint sets of variables, with at least these many members."""
    left, sets = rng.sample(range(size), size), []
    for k, fewest in enumerate(least):
        count = rng.randint(fewest, max(fewest, min(max(2, size // 3), len(left) - sum(least[k + 1 :]))))
        sets, left = [*sets, left[:count]], left[count:]
    return sets


def random_quantity(rng, size):
    return random_sets(rng, size, rng.choice([(1, 0), (1, 1, 0), (1, 1, 0)]))


def random_hypothesis(rng, size):
    return rng.choice(
        [
            ("markov", *random_sets(rng, size, (1, 1, 1))),
            ("markov", *([k] for k in rng.sample(range(size), rng.randint(3, size)))),
            ("independent", *random_sets(rng, size, (1,) * rng.randint(2, 3))),
            ("zero", *random_sets(rng, size, (1, 1))),
            ("zero", *random_sets(rng, size, (1, 1, 0))),
            ("at most", random_quantity(rng, size), random_quantity(rng, size)),
        ]
    )


def random_problem(rng, size):
    """Terms and hypotheses drawn without regard to the truth of the statement."""
    coefficients = [*rng.choices([1, 1, 2], k=rng.randint(3, 6)), *[-1] * rng.randint(1, 2)]
    hypotheses = [random_hypothesis(rng, size) for _ in range(rng.randint(0, 3))]
    return Problem(size, [(c, *random_quantity(rng, size)) for c in coefficients], hypotheses)


def random_theorem(rng, size):
    """True by construction: random sets are replaced by their unions and intersections, with a chain's help."""
    chain = rng.sample(range(size), size)
    start = [set(rng.sample(range(size), rng.randint(2, size - 2))) for _ in range(5)]
    end = list(start)
    for _ in range(6):
        i, j = rng.sample(range(len(end)), 2)
        end[i], end[j] = end[i] | end[j], end[i] & end[j]
    a, b, c, d = (chain[k] for k in sorted(rng.sample(range(size), 4)))
    terms = [*((1, sorted(s), []) for s in start), *((-1, sorted(s), []) for s in end if s)]
    return Problem(size, [*terms, (1, [b], [c], []), (-1, [a], [d], [])], [("markov", *([k] for k in chain))])


def compare_verdicts(count, rng, peer):
    statuses, differences = dict.fromkeys(("proved", "refuted", "undecided"), 0), []
    for _ in range(count):
        problem = random_problem(rng, rng.randint(3, 6))
        status = for_symgibbs(problem).verify().status
        statuses[status] += 1
        if peer and peer.ask("verdict", problem) != (status == "proved"):
            differences.append(f"  {status}: {for_symgibbs(problem)}")
    print(f"{count} random statements of 3 to 6 variables: {statuses}")
    if peer:
        print(f"psitip differs on {len(differences)}", *differences, sep="\n")


def time_ours(problem):
    clear_cache()
    started = process_time()
    verdict = for_symgibbs(problem).verify()
    str(verdict.steps)
    if verdict.status != "proved":
        raise SystemExit(f"{verdict.statement} is {verdict}")
    return process_time() - started, len(verdict.certificate)


def compare_speed(sizes, rng, peer, peer_seconds):
    problems = [(name, problem) for size in sizes for name, problem in textbook(size).items()]
    problems += [(f"random theorem {k}", random_theorem(rng, size)) for k in (1, 2, 3) for size in sizes]
    print(f"\n{'statement':20} {'variables':>9} {'ms':>7} {'steps':>5} {'psitip ms':>10} {'steps':>5} {'ratio':>7}")
    ratios = []
    for name, problem in problems:
        seconds, steps = time_ours(problem)
        row = f"{name:20} {problem.size:9} {1000 * seconds:7.1f} {steps:5}"
        if peer and peer_seconds > 0:
            their_seconds, their_steps = peer.ask("proof", problem)
            peer_seconds -= their_seconds
            ratios += [their_seconds / seconds] if their_steps else []
            row += f" {1000 * their_seconds:10.0f} {their_steps:5} {their_seconds / seconds:6.1f}×"
        print(row, flush=True)
    if ratios:
        print(
            f"where psitip prints a proof: least ratio {min(ratios):.1f}×, geometric mean {geometric_mean(ratios):.1f}×"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--variables", type=int, nargs="*", default=[6, 8, 10])
    parser.add_argument("--statements", type=int, default=200)
    parser.add_argument("--peer-seconds", type=float, default=80)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    peer = Peer(options.peer) if options.peer else None
    warm_up = textbook(4)["Han"]
    time_ours(warm_up)
    if peer:
        peer.ask("proof", warm_up)
    compare_verdicts(options.statements, random.Random(options.seed), peer)
    compare_speed(options.variables, random.Random(options.seed), peer, options.peer_seconds)


if __name__ == "__main__":
    main()
