"""Closed forms beside `sympy.stats`: `python benchmarks/closed_forms.py [--limit SECONDS]`.

Each call builds its laws from parameters that no earlier call had, so sympy's cache helps neither side. Times are
medians of processor time, after one call that loads the modules. The peer is stopped at the limit.
"""

import argparse
import signal
import time
from itertools import count
from statistics import median

from sympy import Integral, Rational, Symbol, exp, log, stats

from symgibbs import *

y = Symbol("y", real=True)
serial = count(1)


def numbers():
    k = next(serial)
    return [Rational(2 * k + j, k + 3) + 1 for j in (1, 2, 4, 7)]


def symbols():
    return [Symbol(f"{name}{next(serial)}", positive=True) for name in "abcd"]


def peer_kl(family, first, second):
    X, Y = family("X", *first), family("Y", *second)
    return stats.E(log(stats.density(X)(X) / stats.density(Y)(X)))


def kl(ours, theirs, size=2):
    return (
        lambda *p: KL(ours(*p[:size]), ours(*p[2 : 2 + size])).doit(),
        lambda *p: peer_kl(theirs, p[:size], p[2 : 2 + size]),
    )


JOBS = {
    "KL, Normal": kl(Normal, stats.Normal),
    "KL, Gamma": kl(Gamma, stats.Gamma),
    "KL, Beta": kl(Beta, stats.Beta),
    "KL, Poisson": kl(Poisson, stats.Poisson, 1),
    "entropy, Gamma": (
        lambda a, b, *_: -KL(Gamma(a, b), Lebesgue()).doit(),
        lambda a, b, *_: stats.entropy(stats.Gamma("X", a, b)),
    ),
    "fourth moment, Normal": (
        lambda a, b, *_: Expect(y**4, (y, Normal(a, b))).doit(),
        lambda a, b, *_: stats.E(stats.Normal("X", a, b) ** 4),
    ),
    "variance, Gamma": (
        lambda a, b, *_: Variance(y, (y, Gamma(a, b))).doit(),
        lambda a, b, *_: stats.variance(stats.Gamma("X", a, b)),
    ),
    "log-partition, Normal": (
        lambda a, b, c, _: LogPartition(y**2, (y, Normal(a, b)), -c).doit(),
        lambda a, b, c, _: log(stats.E(exp(-c * stats.Normal("X", a, b) ** 2))),
    ),
}


class TooLong(BaseException):
    pass


def stop(*_):
    raise TooLong


def timed(job, fresh, repeats, limit):
    """The median time of up to `repeats` calls within the limit, and the last result, which is None if none ended.

    A limit of 0 sets no timer, which would coarsen the clock.
    """
    times, result = [], None
    signal.setitimer(signal.ITIMER_VIRTUAL, limit)
    try:
        for _ in range(repeats):
            parameters, start = fresh(), time.process_time()
            result = job(*parameters)
            times.append(time.process_time() - start)
    except TooLong:
        pass
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return median(times or [limit]), result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=float, default=3, help="seconds for the peer on each row")
    limit = parser.parse_args().limit
    signal.signal(signal.SIGVTALRM, stop)
    stats.E(stats.Gamma("X", 2, 3) ** 2)
    print(f"{'':36}{'symgibbs':>10}{'sympy.stats':>14}{'ratio':>8}")
    for name, (ours, theirs) in JOBS.items():
        ours(*numbers())
        for fresh in (numbers, symbols):
            (fast, formula), (slow, answer) = timed(ours, fresh, 15, 0), timed(theirs, fresh, 3, limit)
            if formula.has(Expect, KL, Variance, LogPartition):
                raise SystemExit(f"{name}: no closed form")
            note = "no answer" if answer is None else "left as an integral" if answer.has(Integral) else ""
            print(
                f"{name + ', ' + fresh.__name__:36}{fast * 1e3:7.1f} ms{slow * 1e3:11.0f} ms{slow / fast:7.0f}×  {note}"
            )


if __name__ == "__main__":
    main()
