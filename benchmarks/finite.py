"""The evaluator on finite instances: a large channel beside plain mpmath loops, its growth, and the search."""

import resource
from fractions import Fraction
from random import Random
from statistics import median
from time import process_time

import mpmath
from sympy import Symbol

from symgibbs import *
from symgibbs.numerics.search import cross_check, find_counterexample

DIGITS = 50
rng = Random(0)
x = Symbol("x")


def random_law(size):
    weights = [rng.randint(1, 1000) for _ in range(size)]
    total = sum(weights)
    return [Fraction(weight, total) for weight in weights]


def with_symgibbs(prior, rows):
    W, P = Channel(rows), Finite(prior)
    return (MutualInformation(W(x), (x, P)) + LautumInformation(W(x), (x, P))).evalf(DIGITS)


def with_mpmath(prior, rows):
    with mpmath.workdps(DIGITS + 5):
        p = [mpmath.mpf(mass.numerator) / mass.denominator for mass in prior]
        w = [[mpmath.mpf(mass.numerator) / mass.denominator for mass in row] for row in rows]
        q = [sum(mass * row[j] for mass, row in zip(p, w, strict=True)) for j in range(len(w[0]))]
        cells = [(mass, a, b) for mass, row in zip(p, w, strict=True) for a, b in zip(row, q, strict=True)]
        information = sum(mass * a * mpmath.log(a / b) for mass, a, b in cells)
        lautum = sum(mass * b * mpmath.log(b / a) for mass, a, b in cells)
        return information + lautum


def timed(function, *arguments):
    start = process_time()
    value = function(*arguments)
    return process_time() - start, value


def channel_beside_mpmath(size=100, repeats=7):
    ours, theirs = [], []
    for _ in range(repeats):
        table = random_law(size), [random_law(size) for _ in range(size)]
        (mine, value), (peer, expected) = timed(with_symgibbs, *table), timed(with_mpmath, *table)
        with mpmath.workdps(DIGITS + 5):
            if abs(mpmath.mpf(value) / expected - 1) > 10 ** (2 - DIGITS):
                raise SystemExit(f"the values differ: {value} and {expected}")
        ours.append(mine)
        theirs.append(peer)
    mine, peer = median(ours), median(theirs)
    print(f"I + L, {size}×{size}, from lists: {mine * 1e3:.0f} ms; mpmath {peer * 1e3:.0f} ms; {peer / mine:.1f}×")


def growth():
    for size in (100, 300, 1000):
        seconds, _ = timed(with_symgibbs, random_law(size), [random_law(size) for _ in range(size)])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"I + L, {size}×{size}: {seconds:.2f} s, {seconds / size**2 * 1e6:.1f} µs an entry, peak {peak:.0f} MB")


def searches():
    statements = [entry.statement for entry in catalogue.entries()]
    true = [s for s in statements if isinstance(s, Identity | Inequality | Optimum) and s.expect == "proved"]
    for name, search, statements in (("cross-check", cross_check, true), ("search", find_counterexample, true[::4])):
        times = [timed(search, statement)[0] * 1e3 for statement in statements]
        print(f"{name} of {len(times)} true statements: median {median(times):.1f} ms, longest {max(times):.0f} ms")


if __name__ == "__main__":
    channel_beside_mpmath()
    searches()
    growth()
