"""From the targets on a command line to statements and papers."""

import argparse
import os
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path

from symgibbs.collection import UnknownName, catalogue, suggestion
from symgibbs.errors import InvalidInput
from symgibbs.folders import files_in, is_paper, outermost_papers
from symgibbs.statement_files import Entry, load_statements


def add_targets(parser: argparse.ArgumentParser, count: str = "*", papers: bool = False) -> None:
    parser.add_argument(
        "targets",
        nargs=count,
        metavar="TARGET",
        help=f"FILE.py, FILE.py::NAME, {'PAPER.tex, ' * papers}a folder, or a name, topic or label in the catalogue"
        + (" (default: the whole catalogue)" if count == "*" else ""),
    )


@dataclass
class Selection:
    entries: list[Entry] = field(default_factory=list)
    papers: list[Path] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    files: dict[Path, list[Entry]] = field(default_factory=dict)
    """The statement files that were read, or tried."""

    def add(self, target: str) -> None:
        file, separator, name = target.partition("::")
        path = Path(file).expanduser()
        if not target.strip():
            raise InvalidInput("a target is empty; give a file, a folder or a name in the catalogue")
        if os.path.isdir(path) and not separator:
            self._add_folder(path)
        elif os.path.isfile(path) and is_paper(path) and not separator:
            self.papers.append(path)
        elif os.path.isfile(path):
            self.entries += self._from_file(path, name)
        elif separator or path.suffix.lower() in (".py", ".tex") or os.sep in target or "/" in target:
            beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
            raise InvalidInput(f"{file}: no such file or folder{suggestion(path.name, beside)}")
        else:
            self.entries += _from_catalogue(target)

    def _load(self, path: Path) -> list[Entry]:
        if path.resolve() not in self.files:
            self.files[path.resolve()] = []
            self.files[path.resolve()] = load_statements(path)
        return self.files[path.resolve()]

    def _from_file(self, path: Path, name: str) -> list[Entry]:
        if path.suffix.lower() != ".py":
            raise InvalidInput(f"{path} is not a statement file; give a .py file, or a .tex file without ::NAME")
        entries = self._load(path)
        if not entries:
            raise InvalidInput(f"{path} has no statements; assign one to a variable, as in lemma = Identity(lhs, rhs)")
        chosen = [entry for entry in entries if name in ("", entry.name, entry.variable)]
        if not chosen:
            raise InvalidInput(f"{path} has no statement {name!r}{suggestion(name, (e.name for e in entries))}")
        return chosen

    def _add_folder(self, folder: Path) -> None:
        before = len(self.entries), len(self.papers), len(self.errors)
        for path in files_in(folder):
            if is_paper(path):
                self.papers.append(path)
                continue
            try:
                self.entries += self._load(path)
            except InvalidInput as error:
                self.errors.append(str(error))
        if before == (len(self.entries), len(self.papers), len(self.errors)):
            hint = f"; the catalogue's is in {catalogue.topics[str(folder)]}" if str(folder) in catalogue.topics else ""
            raise InvalidInput(f"the folder {folder} has no statements and no .tex file{hint}")


def select(targets: list[str]) -> Selection:
    """Each statement and paper once; with no target, the catalogue. A bad target is noted, and the others load."""
    selection = Selection(entries=[] if targets else catalogue.entries())
    with redirect_stdout(sys.stderr):  # a file's own prints are not our output
        for target in targets:
            try:
                selection.add(target)
            except InvalidInput as error:
                selection.errors.append(str(error))
    selection.entries = list({(entry.file, entry.variable): entry for entry in selection.entries}.values())
    selection.papers = outermost_papers(selection.papers)
    return selection


def statements(targets: list[str]) -> list[Entry]:
    """For the commands that take no papers, and do nothing after an error."""
    selection = select(targets)
    if selection.errors:
        raise InvalidInput("\nsymgibbs: ".join(selection.errors))
    if not selection.entries or any(is_paper(Path(target)) for target in targets):
        raise InvalidInput("this command takes statements, not papers; see a paper's with: symgibbs check -v PAPER.tex")
    return selection.entries


def _from_catalogue(target: str) -> list[Entry]:
    try:
        return catalogue.find(target)
    except UnknownName as error:
        for file in filter(os.path.isfile, (f"{target}.py", f"{target}.tex")):
            raise InvalidInput(f"{target}: no such file or folder; did you mean {file}?") from None
        raise InvalidInput(f"no such file or folder, and {error}") from None
