"""Imports point one way: interfaces → verdict → proving, numerics → core → language."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "symgibbs"

# What each layer may import besides itself and `errors`. Everything else is an interface.
BELOW = {
    "errors": set(),
    "simplex": set(),
    "language": set(),
    "core": {"language"},
    "numerics": {"language"},  # never the prover: a verdict rests on two independent readings of its statement
    "proving": {"language", "core", "simplex"},
    "verdict": {"language", "core", "proving", "numerics"},
}


def imports(path):
    """The parts of symgibbs that a module imports, at its top or inside a function. "" is the package's own names."""
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{source}.{alias.name}" for alias in node.names]
        yield from (f"{name}.".split(".")[1] for name in names if name.split(".")[0] == "symgibbs")


@pytest.mark.parametrize("layer", BELOW)
def test_a_layer_imports_only_what_is_below_it(layer):
    paths = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    paths = [path for path in paths if path.name != "services.py"]  # the one door upwards
    allowed = {layer, "errors", *BELOW[layer]}
    assert paths
    assert [(path.name, part) for path in paths for part in imports(path) if part not in allowed] == []


def test_nothing_imports_the_command_line():
    outside = [path for path in PACKAGE.rglob("*.py") if path.parent.name != "cli" and path.name != "__main__.py"]
    assert [path.name for path in outside if "cli" in imports(path)] == []


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import symgibbs.cli, symgibbs.pytest_plugin; symgibbs.cli.main(['--version'])", "sympy mpmath tqdm"),
        ("from symgibbs import *", "lark pylatexenc"),
    ],
)
def test_heavy_libraries_load_only_when_used(code, unwanted):
    report = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", report], capture_output=True, text=True, check=True).stdout.split()
    assert {*unwanted.split(), "numpy", "highspy", "matplotlib"} & set(loaded) == set()
