"""Break each rule and each side condition of the core in turn, and see whether a test fails.

    python benchmarks/mutations.py [MODULE ...] [--kinds guard conjunct rule alternative] [--seconds 0.5]

The core is compiled in memory with a switch at each site; no file is changed. One run of the tests records which of
them each switch would affect. Each mutant then runs those alone, the fastest first, in a forked process.
"""

import argparse
import ast
import os
import signal
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from importlib.abc import MetaPathFinder
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import pytest

ROOT = Path(__file__).parents[1]
TESTS = ["tests/core", "tests/shannon/test_certificates.py", "tests/proving/test_general_results.py"]
KINDS = ["guard", "conjunct", "rule", "alternative"]
TOO_SLOW = ["random_statements", "search", "without_assertions", "dips"]
DEMANDS = {"need", "require", "unsupported", "refuse_singular", "require_posed", "compared", "number"}
DEMANDS |= {"_require_nonzero", "_require_strictly_convex", "_refuse_mixed_domains"}

HARMLESS_GUARDS = {  # the functions whose guards may survive, and why
    "bind": "a later step fails on the same malformed input",
    "_nonzero": "it only saves time",
    "_is_feasible": "the constraints that give the value hold at the optimiser",
    "_closes": "it only saves time",
    "_sign_near": "no test function vanishes to so high an order",
    "_sign_changes": "a limit on size",
    "inverse_slope": "it prevents a crash in sympy",
    "_learn": "reading the hypothesis as a number is refused too",
    "_on_unit_interval": "the ring of rational polynomials refuses the same input",
    "_in_logarithms": "the ring of rational polynomials refuses the same input",
    "requires": "reading the logarithms asks for the same",
}


class Site(NamedTuple):
    module: str
    function: str
    line: int
    kind: str
    source: str


class Switches:
    """The mutant that is switched on, and the sites at which a switch would have changed something."""

    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.active = -1
        self.reached: set[int] = set()

    def __call__(self, site: int, broken: Any, value: Any) -> Any:
        if bool(value) != bool(broken):
            self.reached.add(site)
            return broken if site == self.active else value
        return value


class Instrument(ast.NodeTransformer):
    def __init__(self, module: str, switches: Switches) -> None:
        self.module, self.switches, self.function = module, switches, ""

    def switch(self, kind: str, node: Any, broken: bool, value: ast.expr | None = None) -> ast.expr:
        source = " ".join(ast.unparse(node).split())
        self.switches.sites.append(Site(self.module, self.function, node.lineno, kind, source))
        arguments = [ast.Constant(len(self.switches.sites) - 1), ast.Constant(broken), value or self.visit(node)]
        return ast.copy_location(ast.Call(ast.Name("_switch", ast.Load()), arguments, []), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        outer, self.function = self.function, self.function or node.name
        self.generic_visit(node)
        self.function = outer
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        is_and = isinstance(node.op, ast.And)
        node.values = [self.switch("conjunct" if is_and else "alternative", part, is_and) for part in node.values]
        return node

    def visit_If(self, node: ast.If) -> Any:
        last = node.body[-1]
        refuses = isinstance(last, ast.Raise) or ast.unparse(last) in ("return False", "return None", "return []")
        refuses = refuses or _is_demand(last)
        node.test = self.switch("guard" if refuses else "rule", node.test, False)
        node.body, node.orelse = ([self.visit(part) for part in parts] for parts in (node.body, node.orelse))
        if _is_demand(last) and len(node.body) == 1:  # the same mutant as that of the test
            self.switches.sites[node.body[0].test.args[0].value] = None  # type: ignore[attr-defined, call-overload]
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        if not _is_demand(node):
            return self.generic_visit(node)
        return ast.copy_location(ast.If(self.switch("guard", node, False, ast.Constant(True)), [node], []), node)

    def visit_Return(self, node: ast.Return) -> Any:
        if self.function == "requires" and node.value:
            parts = node.value.elts if isinstance(node.value, ast.List) else [ast.Starred(node.value, ast.Load())]
            node.value = ast.List([self.requirement(part, node.lineno) for part in parts], ast.Load())
            return node
        if self.function == "is_sound" and node.value and not isinstance(node.value, ast.BoolOp):
            node.value = self.switch("conjunct", node.value, True)
            return node
        return self.generic_visit(node)

    def requirement(self, part: ast.expr, line: int) -> ast.expr:
        part.lineno = line
        kept = self.switch("guard", part, False, ast.Constant(True))
        return ast.Starred(ast.IfExp(kept, ast.List([part], ast.Load()), ast.List([], ast.Load())), ast.Load())


def _is_demand(statement: ast.stmt) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] in DEMANDS


class InstrumentedCore(MetaPathFinder):
    def __init__(self, switches: Switches) -> None:
        self.switches = switches

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec = PathFinder.find_spec(name, path) if name.startswith("symgibbs.core.") else None
        switches = self.switches

        class Loader(SourceFileLoader):
            def exec_module(self, module: Any) -> None:
                tree = ast.parse(Path(self.path).read_text(encoding="utf-8"))
                tree = Instrument(name.rpartition(".")[2], switches).visit(tree)
                module._switch = switches
                exec(compile(ast.fix_missing_locations(tree), self.path, "exec"), vars(module))

        if spec is not None:
            spec.loader = Loader(name, str(spec.origin))
        return spec


def collected_tests() -> list[Callable[[], Any]]:
    items: list[Any] = []

    class Collector:
        def pytest_collection_finish(self, session: Any) -> None:
            items.extend(session.items)

    options = ["--collect-only", "-qqq", "--assert=plain"]  # pytest's own import hook would pass over the switches
    if pytest.main([*options, *(str(ROOT / path) for path in TESTS)], plugins=[Collector()]):
        raise SystemExit("the tests could not be collected")
    quick = [item for item in items if not any(word in item.nodeid.partition("[")[0] for word in TOO_SLOW)]
    return [as_function(item) for item in quick]


def as_function(item: Any) -> Callable[[], Any]:
    """A test that a result is proved searches once, here. Afterwards it only checks the certificate."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    if item.originalname != "test_is_proved":
        return lambda: item.obj(**parameters)
    from symgibbs.core.check import check
    from symgibbs.proving.prove import prove_as_stated

    statement = {**item.module.IDENTITIES, **item.module.INEQUALITIES}[parameters["name"]]
    attempt = prove_as_stated(statement, 60)

    def replay() -> None:
        if attempt.proved and not check(statement, attempt.certificate).holds:
            raise AssertionError(statement)

    return replay


def forget_results() -> None:
    for name, module in sys.modules.items():
        for value in vars(module).values() if name.startswith("symgibbs.core.") else ():
            if hasattr(value, "cache_clear") and value.__module__ == name:
                value.cache_clear()


def affected_tests(switches: Switches, seconds: float) -> dict[int, list[Callable[[], Any]]]:
    """For each site, the fastest tests that its switch affects, up to `seconds` in all."""
    runs = []
    for test in collected_tests():
        forget_results()
        switches.reached, started = set(), process_time()
        test()
        runs.append((process_time() - started, test, switches.reached))
    forget_results()
    affected, spent = defaultdict(list), defaultdict(float)  # type: ignore[var-annotated]
    for cost, test, reached in sorted(runs, key=lambda run: run[0]):
        for site in (site for site in reached if spent[site] < seconds):
            affected[site].append(test)
            spent[site] += cost
    return affected


def is_killed(site: int, tests: list[Callable[[], Any]], switches: Switches, seconds: float) -> bool:
    if (child := os.fork()) == 0:
        switches.active = site
        signal.setitimer(signal.ITIMER_PROF, 3 * seconds + 2)  # a mutant that loops is killed by the signal
        try:
            for test in tests:
                test()
        except BaseException:
            os._exit(1)
        os._exit(0)
    return os.waitpid(child, 0)[1] != 0


def survivors(chosen: list[int], switches: Switches, affected: dict[int, Any], seconds: float) -> Iterator[Site]:
    for site in chosen:
        if site not in affected or not is_killed(site, affected[site], switches, seconds):
            yield switches.sites[site]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("modules", nargs="*", help="modules of the core; all by default")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS[:3])
    parser.add_argument("--seconds", type=float, default=0.5, help="of tests for each mutant")
    options, switches = parser.parse_args(), Switches()
    sys.meta_path.insert(0, InstrumentedCore(switches))
    affected = affected_tests(switches, options.seconds)
    sites = [(k, site) for k, site in enumerate(switches.sites) if site and site.kind in options.kinds]
    chosen = [k for k, site in sites if not options.modules or site.module in options.modules]
    left: Counter[str] = Counter()
    for site in survivors(chosen, switches, affected, options.seconds):
        left[site.kind] += 1
        why = (
            f" ({HARMLESS_GUARDS[site.function]})" if site.kind == "guard" and site.function in HARMLESS_GUARDS else ""
        )
        print(f"{site.module}.py:{site.line} {site.function}, {site.kind}: {site.source[:110]}{why}", flush=True)
    for kind, total in Counter(switches.sites[k].kind for k in chosen).items():
        print(f"{kind}: {total - left[kind]} of {total} killed")


if __name__ == "__main__":
    main()
