"""Games, through the public interface: `python benchmarks/games.py [--peer PYTHON]`.

PYTHON is an interpreter that has pygambit 16. Its exact solver then runs on the same matrices, and its values are
compared with ours. Times are processor times, of building the game and solving it, without the imports.
"""

import argparse
import json
import subprocess
import time
from fractions import Fraction
from random import Random
from statistics import median

from symgibbs import Cauchy, Gamma, Laplace, Normal, Poisson, ZeroSumGame

PEER = """
import json, sys, time
import numpy, pygambit
payoff = numpy.array(json.load(sys.stdin), dtype=object)
game = pygambit.Game.from_arrays(payoff, -payoff)
start = time.process_time()
found = pygambit.nash.lp_solve(game, rational=True).equilibria[0]
print(json.dumps([time.process_time() - start, str(found.payoff(next(iter(game.players)))), pygambit.__version__]))
"""


def matrix(rng, rows, columns, bound=99):
    return [[rng.randint(-bound, bound) for _ in range(columns)] for _ in range(rows)]


def channel(rng, inputs, outputs):
    weights = [[rng.randint(1, 99) for _ in range(outputs)] for _ in range(inputs)]
    return [[Fraction(weight, sum(row)) for weight in row] for row in weights]


def timed(payoff, laws=None, digits=50, repeats=3):
    """The median time to the value, both strategies, both bounds and uniqueness."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        found = ZeroSumGame(payoff, laws).solve(digits)
        _ = found.unique, found.nash_value, found.minmax
        times.append(time.process_time() - start)
    return median(times), found


def beside_peer(python, payoff, seconds, value):
    output = subprocess.run([python, "-c", PEER], input=json.dumps(payoff), capture_output=True, text=True, check=True)
    theirs, their_value, version = json.loads(output.stdout)
    if Fraction(their_value) != value:
        raise SystemExit(f"the values differ: {value} here, {their_value} in pygambit")
    return f"pygambit {version}: {theirs * 1000:8.0f} ms, {theirs / seconds:.0f} times as long, the same value"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", metavar="PYTHON")
    peer, rng = parser.parse_args().peer, Random(0)
    timed([[1, 0], [0, 1]], [Normal(0, 1), Normal(1, 1)])
    for size in (10, 30, 60, 200):
        payoff = matrix(rng, size, size)
        seconds, found = timed(payoff, repeats=5 if size < 100 else 1)
        comparison = beside_peer(peer, payoff, seconds, found.value) if peer and size <= 60 else ""
        print(f"{f'{size}×{size}':36}{seconds * 1000:9.1f} ms   {comparison}".rstrip(), flush=True)
    three = [[3, -1, -2], [-1, 2, -1], [-2, 0, 4]]
    jobs = {
        "30×30, 100 outputs": (matrix(rng, 30, 30), channel(rng, 30, 100)),
        "5×5, 2000 outputs": (matrix(rng, 5, 5), channel(rng, 5, 2000)),
        "3×3 Gaussian, 50 digits": (three, [Normal(a, 1) for a in (-1, 0, 1)]),
        "3×3 Gaussian, 500 digits": (three, [Normal(a, 1) for a in (-1, 0, 1)], 500),
        "3×3 Gaussian, std 1/100": (three, [Normal(a, Fraction(1, 100)) for a in (-1, 0, 1)]),
        "10×10 Gaussian": (matrix(rng, 10, 10), [Normal(a, 2) for a in range(10)]),
        "3×3 Laplace": (three, [Laplace(a, 1) for a in (-1, 0, 1)]),
        "3×3 Cauchy": (three, [Cauchy(a, 1) for a in (-1, 0, 1)]),
        "3×3 Gamma": (three, [Gamma(a, 1) for a in (1, 2, 3)]),
        "3×3 Poisson": (three, [Poisson(a) for a in (1, 2, 4)]),
    }
    for name, job in jobs.items():
        print(f"{name:36}{timed(*job)[0] * 1000:9.1f} ms", flush=True)


if __name__ == "__main__":
    main()
