"""Compiling a document with pdflatex."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from symgibbs.errors import InvalidInput, SymgibbsError
from symgibbs.output import write_output

SECONDS = 300
_OPTIONS = ("-no-shell-escape", "-interaction=batchmode", "-halt-on-error")


def typeset(source: str) -> tuple[bytes, str]:
    """The PDF of a whole document, and TeX's log. Files that it inputs are looked for in the current folder too."""
    program = shutil.which("pdflatex")
    if program is None:
        raise SymgibbsError(
            "a PDF needs pdflatex, which is not on the PATH; install TeX Live "
            "(on Debian: apt install texlive-latex-recommended), or export the LaTeX alone"
        )
    if r"\documentclass" not in source:
        raise InvalidInput("a fragment cannot be compiled by itself; export a whole document, with fragment=False")
    inputs = os.pathsep.join([".", os.getcwd(), os.environ.get("TEXINPUTS", "")])
    environment = {**os.environ, "TEXINPUTS": inputs, "max_print_line": "1000"}
    with TemporaryDirectory(prefix="symgibbs-") as folder:
        main = Path(folder, "symgibbs-export.tex")
        main.write_text(source, encoding="utf-8")
        for _ in range(3):  # later runs fill in the references
            log = _run([program, *_OPTIONS, main.name], main, environment)
            if "Rerun to get" not in log:
                break
        if not main.with_suffix(".pdf").exists():
            raise SymgibbsError("pdflatex made no page; the document is empty")
        return main.with_suffix(".pdf").read_bytes(), log


def _run(command: list[str], main: Path, environment: dict[str, str]) -> str:
    try:
        done = subprocess.run(
            command, cwd=main.parent, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS
        )
    except subprocess.TimeoutExpired:
        raise SymgibbsError(f"pdflatex did not finish in {SECONDS} s; look for a macro that calls itself") from None
    log_file = main.with_suffix(".log")
    log = (log_file.read_bytes() if log_file.exists() else done.stdout + done.stderr).decode(errors="replace")
    if done.returncode != 0:
        error, place = re.search(r"^! (.*)", log, re.MULTILINE), re.search(r"^l\.(\d+) (.*)", log, re.MULTILINE)
        where = f" at line {place[1]}, near {place[2].strip()}" if place else ""
        raise SymgibbsError(
            f"pdflatex stopped{where}: {error[1] if error else log[-200:]} Check the preamble and the notation."
        )
    return log


def compile_pdf(source: str, path: str | os.PathLike[str]) -> Path:
    """Compile a whole document in a temporary folder. `path` gets the whole PDF, or is left as it was."""
    write_output(Path(path), typeset(source)[0])
    return Path(path)
