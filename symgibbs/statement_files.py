"""Statement files: Python files whose module-level statements are checked."""

import ast
import sys
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from symgibbs.errors import InvalidInput, SymgibbsError
from symgibbs.identities import FOLDER

_KINDS = ("Identity", "Inequality", "Optimum")


@dataclass(frozen=True)
class Entry:
    """A statement, and where it is written. Its name is its variable's, unless it has its own."""

    statement: Any
    variable: str
    file: Path
    line: int

    @property
    def name(self) -> str:
        return self.statement.name

    @property
    def in_catalogue(self) -> bool:
        return self.file.parent == FOLDER

    @property
    def place(self) -> str:
        return f"{f'identities/{self.file.name}' if self.in_catalogue else shown(self.file)}:{self.line}"


def shown(path: Path) -> str:
    """The path from the working folder, where it is inside it."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def title_of(path: Path) -> str:
    """The first line of a statement file's docstring, or else its name."""
    docstring = ast.get_docstring(ast.parse(path.read_bytes())) or path.stem
    return docstring.splitlines()[0].rstrip(".")


def load_statements(path: str | Path) -> list[Entry]:
    """Run a file, and gather the statements in its variables, lists and dictionaries, but not those it imports."""
    path, recorder = Path(path).resolve(), _Recorder()
    try:
        tree = recorder.visit(ast.parse(path.read_bytes(), path))
        with _beside(path) as module, chdir(Path.cwd()):  # wherever the file moves to, we come back
            vars(module)[_Recorder.NAME] = recorder.record
            exec(compile(tree, path, "exec"), vars(module))
            imported = _imported_values(tree, module)
    except (Exception, SystemExit) as error:
        raise InvalidInput(_explain(error, path)) from error
    found = []
    # A statement's own variable names it better than a list that also holds it.
    for variable, value in sorted(vars(module).items(), key=lambda item: not _is_statement(item[1])):
        if variable in recorder.lines or (id(value) not in imported and not variable.startswith("__")):
            found += [(*labelled, recorder.lines.get(variable, 1)) for labelled in _statements_in(variable, value)]
    entries: dict[int, Entry] = {}
    for label, statement, line in [*found, *recorder.dropped()]:
        if id(statement) not in entries:
            entries[id(statement)] = Entry(
                statement if statement.name else statement.but(name=label), label, path, line
            )
    return sorted(entries.values(), key=lambda entry: entry.line)


class _Recorder(ast.NodeTransformer):
    """Notes where variables are assigned, and each statement as it is made, so that none goes unchecked unnoticed."""

    NAME = "__record_statement__"

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.made: dict[str, list[tuple[Any, int]]] = {}

    def record(self, statement: Any, variable: str, line: int) -> Any:
        if _is_statement(statement):
            self.made.setdefault(variable, []).append((statement, line))
        return statement

    def dropped(self) -> Iterator[tuple[str, Any, int]]:
        """The statements that have no variable, or whose variable a later statement takes."""
        for variable, made in self.made.items():
            for number, (statement, line) in enumerate(made[:-1] if variable else made, 1):
                yield f"{variable or 'unnamed'}#{number}", statement, line

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.FunctionDef() | ast.ClassDef() | ast.Call() | ast.comprehension() | ast.BinOp():
                return node
            case ast.Name(variable, ast.Store()):
                self.lines[variable] = node.lineno
            case ast.Expr(ast.Call(ast.Name(kind))) if kind in _KINDS:
                node.value = self._recording(node.value, "")
            case ast.Assign([ast.Name(variable)], ast.Call(ast.Name(kind))) if kind in _KINDS:
                node.value = self._recording(node.value, variable)
        return self.generic_visit(node)

    def _recording(self, call: ast.expr, variable: str) -> ast.expr:
        arguments = [call, ast.Constant(variable), ast.Constant(call.lineno)]
        return ast.fix_missing_locations(
            ast.copy_location(ast.Call(ast.Name(self.NAME, ast.Load()), arguments, []), call)
        )


def _is_statement(value: Any) -> bool:
    """Claims about games are statements here too, though they are not sympy objects."""
    return all(hasattr(type(value), method) for method in ("verify", "but", "latex"))


def _statements_in(label: str, value: Any, depth: int = 3) -> Iterator[tuple[str, Any]]:
    if _is_statement(value):
        yield label, value
    elif depth and isinstance(value, list | tuple | dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _statements_in(f"{label}[{key}]", item, depth - 1)


def _imported_values(tree: ast.Module, module: ModuleType) -> set[int]:
    """The ids of everything in the modules that the file imports names from."""
    sources = ("." * node.level + (node.module or "") for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    found = (sys.modules.get(_absolute(source, module)) for source in set(sources))
    return {id(value) for source in found if source for value in vars(source).values()}


def _absolute(source: str, module: ModuleType) -> str:
    return resolve_name(source, module.__package__) if module.__package__ else source


@contextmanager
def _beside(path: Path) -> Iterator[ModuleType]:
    """A module for the file, which can import its neighbours. They are forgotten afterwards: names may recur."""
    root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    package = ".".join(path.parent.relative_to(root).parts)
    name = f"{package}.statements_{abs(hash(path))}".lstrip(".")
    spec = ModuleSpec(name, SourceFileLoader(name, str(path)), origin=str(path))
    module = module_from_spec(spec)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    import_module("sympy")  # first, so that a neighbour called random.py hides nothing from it
    folders = [str(path.parent), *({str(root)} - set(sys.path))]
    search_path, known = sys.path[:], set(sys.modules)
    sys.path[:0] = folders
    try:
        yield module
    finally:
        sys.path[:] = search_path
        new = set(sys.modules) - known
        neighbours = {name for name in new if _lives_in(sys.modules[name], name, folders)}
        for name in new:
            if name.partition(".")[0] in neighbours:
                del sys.modules[name]


def _lives_in(module: ModuleType, name: str, folders: list[str]) -> bool:
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
    return "." not in name and any(str(Path(place).parent) in folders for place in places)


def _explain(error: BaseException, path: Path) -> str:
    """The error at the last line of the user's own files that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(Path(frame.filename), frame.lineno) for frame in frames if Path(frame.filename).parent == path.parent]
    cause = str(error) if isinstance(error, SymgibbsError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((Path(error.filename), error.lineno))
        cause = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        cause = "the file exits while it is read; put that under if __name__ == '__main__'"
    elif isinstance(error, NameError) and error.name and hasattr(sys.modules.get("sympy"), error.name):
        cause += f"; define it, or add: from sympy import {error.name}"
    elif isinstance(error, TypeError) and str(error).startswith("Identity.__new__() takes 2 positional"):
        cause = "this Identity is sympy's matrix; put `from symgibbs import *` after the imports from sympy"
    if not places:
        return f"{shown(path)}: {cause}"
    file, line = places[-1]
    return f"{shown(file)}:{line}: {cause}" + ("" if file == path else f" (imported by {shown(path)})")
