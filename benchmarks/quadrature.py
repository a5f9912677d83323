"""`evalf` on integrals with no closed form, beside plain `mpmath.quad`. Each call has fresh parameters.

    python benchmarks/quadrature.py [--digits 1000] [--full]

Our time includes building the expression. The last column is how many of mpmath's digits are right.
A nested `mpmath.quad` takes minutes at 50 digits, so by default its time is that of a sample of its inner integrals,
times the number of them that it makes. With `--full` it is run to the end.
"""

import argparse
from random import Random
from statistics import median
from time import process_time

import mpmath as mp
import sympy as sp

from symgibbs import *

x, y = sp.symbols("x y", real=True)
LINE, HALF_LINE = [-mp.inf, mp.inf], [0, mp.inf]
REPEATS = 7


def gibbs_against_normal(a):
    z = mp.quad(lambda t: mp.exp(-(t**4) + a * t**2), LINE)
    log_ratio = lambda t: -(t**4) + a * t**2 + t**2 / 2  # noqa: E731
    return mp.quad(lambda t: mp.exp(-(t**4) + a * t**2) * log_ratio(t), LINE) / z - mp.log(z / mp.sqrt(2 * mp.pi))


def divergence(p, q, domain):
    return mp.quad(lambda t: (density := p(t)) * mp.log(density / q(t)), domain)


def beta_density(a, b):
    scale = 1 / mp.beta(a, b)
    return lambda t: scale * t ** (a - 1) * (1 - t) ** (b - 1)


ONE_DIMENSIONAL = {
    "quartic log-partition": (
        lambda a: LogPartition(y**4 + a * y, (y, Lebesgue()), -1),
        lambda a: mp.log(mp.quad(lambda t: mp.exp(-(t**4) - a * t), LINE)),
    ),
    "double well against a normal": (
        lambda a: KL(Gibbs(y**4 - a * y**2, (y, Lebesgue()), 1), Normal(0, 1)),
        gibbs_against_normal,
    ),
    "normal against a mixture": (
        lambda a: KL(Normal(0, 1), Normal(-a, 1) / 3 + 2 * Normal(2, 1) / 3),
        lambda a: divergence(mp.npdf, lambda t: mp.npdf(t, -a) / 3 + 2 * mp.npdf(t, 2) / 3, LINE),
    ),
    "logistic loss": (
        lambda a: Expect(sp.log(1 + sp.exp(-y)), (y, Normal(a, 2))),
        lambda a: mp.quad(lambda t: mp.log(1 + mp.exp(-t)) * mp.npdf(t, a, 2), LINE),
    ),
    "normal against a Cauchy law": (
        lambda a: KL(Normal(a, 1), Cauchy(0, 1)),
        lambda a: divergence(lambda t: mp.npdf(t, a), lambda t: 1 / (mp.pi * (1 + t**2)), LINE),
    ),
    "tilted Gamma law": (
        lambda a: LogPartition(y**3, (y, Gamma(a, 1)), -1),
        lambda a: mp.log(mp.quad(lambda t: t ** (a - 1) * mp.exp(-t - t**3), HALF_LINE) / mp.gamma(a)),
    ),
    "smooth, on an interval": (
        lambda a: LogPartition(y**3 + a * y, (y, Uniform(0, 1)), -1),
        lambda a: mp.log(mp.quad(lambda t: mp.exp(-(t**3) - a * t), [0, 1])),
    ),
    "singular Beta law": (
        lambda a: Expect(sp.log(1 + y**2), (y, Beta(a / 3, a / 2))),
        lambda a: (lambda p: mp.quad(lambda t: mp.log(1 + t**2) * p(t), [0, 1]))(beta_density(a / 3, a / 2)),
    ),
}


def nested(a):
    """The mean log-partition function of a quartic well that a normal input tilts."""
    return Expect(LogPartition(y**4 + x * y, (y, Lebesgue()), -1), (x, Normal(a, 1)))


def inner(s):
    return mp.log(mp.quad(lambda t: mp.exp(-(t**4) - s * t), LINE))


def timed(function):
    start = process_time()
    return function(), process_time() - start


def parameter(rng):
    a = sp.Rational(rng.randint(1001, 1999), 1000)
    return a, mp.mpf(a.p) / a.q


def right_digits(theirs, ours):
    return min(mp.mp.dps, int(-mp.log10(abs(theirs / mp.mpf(ours) - 1) + mp.eps)))


def one_dimensional(name, rng, digits):
    ours, theirs = ONE_DIMENSIONAL[name]
    runs = []
    for _ in range(REPEATS + 1):
        a, rounded = parameter(rng)
        value, our_time = timed(lambda a=a: ours(a).evalf(50))
        other, their_time = timed(lambda rounded=rounded: theirs(rounded))
        runs.append((our_time, their_time, right_digits(other, value)))
    our_time, their_time, right = (median(column) for column in zip(*runs[1:], strict=True))  # both cache their nodes
    _, long_time = timed(lambda: ours(a).evalf(digits))
    row = f"{our_time * 1e3:7.1f} ms {their_time * 1e3:8.0f} ms {their_time / our_time:6.1f}x {long_time * 1e3:8.0f} ms"
    print(f"{name:30}{row}{right:9}")


def two_dimensional(rng, full):
    a, rounded = parameter(rng)
    value, our_time = timed(lambda: nested(a).evalf(50))
    if full:
        other, their_time = timed(lambda: mp.quad(lambda s: inner(s) * mp.npdf(s, rounded), LINE))
        right = right_digits(other, value)
    else:
        nodes = []  # those of an outer integrand with the same weight, and the same growth
        mp.quad(lambda s: nodes.append(s) or (1 + s**2) ** (mp.mpf(2) / 3) * mp.npdf(s, rounded), LINE)
        sample = rng.sample(nodes, 100)
        their_time, right = timed(lambda: list(map(inner, sample)))[1] * len(nodes) / len(sample), "-"
    print(f"{'nested':30}{our_time:7.2f} s  {their_time:8.0f} s  {their_time / our_time:6.1f}x{right:>21}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--digits", type=int, default=300, help="the digits of the long run")
    parser.add_argument("--full", action="store_true", help="run the nested mpmath.quad to the end")
    arguments, rng = parser.parse_args(), Random(0)
    print(f"{'50 digits':30}{'symgibbs':>10}{'mpmath':>12}{'ratio':>8}{arguments.digits:5} digits{'mpmath':>9}")
    with mp.workdps(50):
        for name in ONE_DIMENSIONAL:
            one_dimensional(name, rng, arguments.digits)
        two_dimensional(rng, arguments.full)


if __name__ == "__main__":
    main()
