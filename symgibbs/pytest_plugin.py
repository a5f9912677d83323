"""Statement files and papers as pytest tests. Nothing more of symgibbs is loaded until pytest meets such a file."""

import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

lazy from symgibbs.pytest_items import with_ours


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("symgibbs", "statements and papers")
    group.addoption("--symgibbs", action="store_true", help="collect every statement file and paper in the folders")
    group.addoption("--symgibbs-strict", action="store_true", help="fail on a formula that is not read and proved")
    group.addoption("--symgibbs-seconds", type=float, metavar="S", help="time limit for each statement")
    parser.addini(
        "symgibbs_files", "patterns of the statement files and papers to collect", "args", ["identities/*.py"]
    )


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, list[Any], list[Any]]:
    collectors = yield
    if file_path.suffix.lower() not in (".py", ".tex"):
        return collectors
    if not (_is_wanted(file_path, parent) or (collectors and b"symgibbs" in file_path.read_bytes())):
        return collectors
    return with_ours(collectors, file_path, parent)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    if ours := sys.modules.get("symgibbs.pytest_items"):
        items[:] = ours.without_repeats(items)


def _is_wanted(path: Path, parent: pytest.Collector) -> bool:
    if parent.config.getoption("symgibbs") or parent.session.isinitpath(path):
        return True
    return any(path.match(pattern) for pattern in parent.config.getini("symgibbs_files"))
