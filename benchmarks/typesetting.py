"""Writing proofs and LaTeX, beside verifying: `python benchmarks/typesetting.py`. Times are processor times."""

from statistics import median
from time import process_time

from sympy import Function, Symbol

from symgibbs import *
from symgibbs.language.statements import Statement


def timed(statement):
    marks = [process_time()]
    verdict = statement.verify(seconds=2)
    marks.append(process_time())
    lines = len(verdict.steps)
    marks.append(process_time())
    verdict.latex()
    marks.append(process_time())
    coarse = any("cancellation" in line.reason for line in verdict.steps)
    return lines, coarse, *(1000 * (marks[k + 1] - marks[k]) for k in range(3))


def many_terms(count):
    Y, h, a = Space("Y"), Function("h"), Symbol("a", positive=True)
    y, Q = Y.point("y"), ProbabilityMeasure("Q", Y)
    measures, G = [ProbabilityMeasure(f"P_{k}", Y) for k in range(count)], Gibbs(h(y), (y, Q), a)
    expanded = sum(KL(P, Q) + a * Expect(h(y), (y, P)) + LogPartition(h(y), (y, Q), -a) for P in measures)
    return Identity(sum(KL(P, G) for P in measures), expanded, given=[P << Q for P in measures])


def main():
    statements = [s for s in catalogue.values() if isinstance(s, Statement) and s.expect == "proved"]
    lines, coarse, *times = zip(*map(timed, statements), strict=True)
    print(
        f"{len(lines)} statements: median {median(lines)} lines, longest {max(lines)}; {sum(coarse)} have a coarse line"
    )
    for name, column in zip(("verify", "steps", "LaTeX"), times, strict=True):
        print(f"{name:8}median {median(column):7.1f} ms   slowest {max(column):7.0f} ms")
    for count in (5, 20):
        length, _, *times = timed(many_terms(count))
        print(
            f"{count} divergences, {length} lines: verify {times[0]:.0f} ms, steps {times[1]:.0f}, LaTeX {times[2]:.0f}"
        )


if __name__ == "__main__":
    main()
