"""Which files of a folder to check. No file is run to find out."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

lazy from symgibbs.papers import is_document, paper_inputs

_SKIPPED_FOLDERS = {"__pycache__", "build", "dist", "node_modules", "site-packages"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_TOOL_FILES = {"setup.py", "conftest.py", "noxfile.py", "__init__.py", "__main__.py"}
_IMPORT = re.compile(r"(?:^|;)[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., \t]*)", re.MULTILINE)
_TEST = re.compile(r"^\s*(?:async )?def test", re.MULTILINE)


def files_in(folder: Path) -> Iterator[Path]:
    """Its statement files and .tex files, at any depth, but not in hidden folders or virtual environments."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_skipped(Path(parent, name)))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.is_file() and (is_paper(file) or is_statement_file(file)))


def is_paper(path: Path) -> bool:
    return path.suffix.lower() == ".tex"


def outermost_papers(papers: Iterable[Path]) -> list[Path]:
    """Each paper once, without the files that another inputs."""
    unique = {path.resolve(): path for path in papers}
    if len(unique) > 1:
        for path in sorted(unique, key=lambda path: not is_document(path)):
            for part in paper_inputs(unique[path]) - {path} if path in unique else ():
                unique.pop(part, None)
    return list(unique.values())


def is_statement_file(path: Path) -> bool:
    """A Python file that imports symgibbs, itself or through its neighbours, and is not a tool's or a test module."""
    if path.suffix.lower() != ".py" or path.name in _TOOL_FILES:
        return False
    is_test_module = (path.stem.startswith("test") or path.stem.endswith("_test")) and _TEST.search(_text(path))
    return not is_test_module and _imports_symgibbs(path, {path})


def _is_skipped(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _SKIPPED_FOLDERS or folder.resolve() == Path(__file__).parent:
        return True
    return any(os.path.exists(folder / mark) for mark in _ENVIRONMENT_MARKS)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _imports_symgibbs(path: Path, seen: set[Path]) -> bool:
    # A pattern rather than a parser: a statement file with a syntax error must still be found, to be reported.
    modules = set()
    for source, names in _IMPORT.findall(_text(path)):
        modules |= {source.lstrip(".")} if source.strip(".") else set(names.replace(",", " ").split())
    if any(module.partition(".")[0] == "symgibbs" for module in modules):
        return True
    neighbours = {
        folder / f"{module.replace('.', '/')}.py" for module in modules for folder in (path.parent, path.parent.parent)
    }
    unseen = [neighbour for neighbour in neighbours - seen if neighbour.is_file()]
    seen.update(unseen)
    return any(_imports_symgibbs(neighbour, seen) for neighbour in unseen)
