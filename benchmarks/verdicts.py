"""The time to a verdict, in units of `import sympy`: `python benchmarks/verdicts.py [STATEMENT_FILE ...]`.

Times are processor times. Each command runs in a new process, outside the checkout.
"""

import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sympy.core.cache import clear_cache

from symgibbs import catalogue
from symgibbs.statement_files import load_statements

DECLARATIONS = """
from sympy import Add, Function, Symbol
from symgibbs import *
Y = Space("Y")
y, h, lam, Q = Y.point("y"), Function("h"), Symbol("lambda", positive=True), Measure("Q", Y)
G = Gibbs(h(y), (y, Q), lam)
"""

LARGE = {
    "a file of 1,000 statements": """
statements = []
for k in range(1, 1001):
    P, G = ProbabilityMeasure(f"P_{k}", Y), Gibbs(h(y), (y, Q), k * lam)
    statements.append(Identity(k * lam * Variation(h(y), y, P, G), KL(P, G) + KL(G, Q) - KL(P, Q), given=[P << Q]))
""",
    "a statement of 500 terms": """
laws = [ProbabilityMeasure(f"P_{k}", Y) for k in range(125)]
statement = Identity(
    Add(*(lam * Variation(h(y), y, P, G) for P in laws)),
    Add(*(KL(P, G) - KL(P, Q) + Variance(h(y), (y, P)) - Covariance(h(y), h(y), (y, P)) for P in laws))
    + 125 * KL(G, Q),
    given=[P << Q for P in laws],
)
""",
    "a chain of 10 kernels": """
points = [Space(f"X_{k}").point(f"x_{k}") for k in range(11)]
law = ProbabilityMeasure("P", points[0].space)
binders = [(points[0], law)]
for source, target in zip(points, points[1:]):
    step = Kernel(f"W_{target}", source.space, target.space)(source)
    law, binders = Mixture(step, (source, law)), [(target, step), *binders]
statement = Identity(Expect(h(points[-1]), (points[-1], law)), Expect(h(points[-1]), *binders))
""",
}


def command(folder, *arguments, repeats=1):
    """The least time of a Python command, and its output."""
    times = []
    for _ in range(repeats):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return min(times), run.stdout


def check(folder, *targets):
    seconds, output = command(folder, "-m", "symgibbs", "check", "--quiet", "--jobs", "1", *targets)
    return seconds, output.splitlines()[-1]


def verdict_times(entries):
    """The time of the first verify() of each statement."""
    clear_cache()
    times = {}
    for entry in entries:
        start = time.process_time()
        entry.statement.verify()
        times[entry.name] = time.process_time() - start
    return times


def main(files):
    with TemporaryDirectory() as folder:
        unit = command(folder, "-c", "import sympy", repeats=5)[0] - command(folder, "-c", "", repeats=5)[0]

        def report(job, seconds, remark=""):
            print(f"{job:44} {1000 * seconds:9.1f} ms {seconds / unit:8.3f}  {remark}", flush=True)

        report("import sympy (the unit)", unit)
        report("symgibbs --help", command(folder, "-m", "symgibbs", "--help", repeats=5)[0])
        report("symgibbs check lemma_3", *check(folder, "lemma_3"))
        report("symgibbs check (the catalogue, cold)", *check(folder))
        started = time.perf_counter()
        command(folder, "-m", "symgibbs", "check", "--quiet")
        report("the same on every core, by the wall clock", time.perf_counter() - started)

        for name in ("gibbs_is_probability", "lemma_2_reverse_printed", "kl_nonnegative"):
            catalogue[name].but(name="loads the libraries").verify(seed=1)
        groups = {"the catalogue": catalogue.entries(), **{Path(file).name: load_statements(file) for file in files}}
        for title, entries in groups.items():
            times = verdict_times(entries)
            report(f"median verify(), {title}", statistics.median(times.values()), f"{len(times)} statements")
            report(f"worst verify(), {title}", max(times.values()), max(times, key=times.get))

        pytest = ("-m", "pytest", "-q", "-p", "no:cacheprovider")
        Path(folder, "test_unrelated.py").write_text("def test_it(): pass\n")
        report("pytest, unrelated, without the plugin", command(folder, *pytest, "-p", "no:symgibbs", repeats=5)[0])
        report("pytest, unrelated, with the plugin", command(folder, *pytest, repeats=5)[0])
        seconds, output = command(folder, *pytest, "--rootdir", folder, *map(str, catalogue.topics.values()))
        report("pytest, the catalogue", seconds, output.splitlines()[-1].partition(" in ")[0])

        for title, text in LARGE.items():
            Path(folder, "large.py").write_text(DECLARATIONS + text)
            report(f"symgibbs check, {title}", *check(folder, "large.py"))


if __name__ == "__main__":
    main(sys.argv[1:])
