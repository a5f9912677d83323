"""`symgibbs latex`."""

import argparse
import sys
from contextlib import redirect_stdout
from itertools import groupby
from pathlib import Path
from typing import Any

from symgibbs.cli.limits import add_limits
from symgibbs.cli.targets import add_targets, statements
from symgibbs.errors import InvalidInput
from symgibbs.output import complain, require_writable, write_output
from symgibbs.results import Options, verdict_of
from symgibbs.statement_files import title_of
lazy from symgibbs.latex.export import document
lazy from symgibbs.latex.pdf import compile_pdf

HELP = "write statements with their proofs or counterexamples as LaTeX"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_targets(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="a .tex or .pdf file (default: print)")
    parser.add_argument("--pdf", action="store_true", help="also compile it with pdflatex, beside the .tex file")
    parser.add_argument("--fragment", action="store_true", help="no preamble: a file to \\input in your paper")
    parser.add_argument("--title", default="", help="the document's title")
    parser.add_argument("--no-proofs", action="store_true", help="statements only")
    parser.add_argument("--preamble", type=Path, metavar="FILE", help="your own macros")
    parser.add_argument(
        "--notation", action="append", default=[], type=_pair, metavar="NAME=LATEX", help="such as 'P=\\pi'"
    )
    add_limits(parser)


def run(arguments: argparse.Namespace) -> int:
    tex, pdf = _outputs(arguments)
    preamble = _preamble(arguments.preamble)
    entries = statements(arguments.targets)
    inputs = {entry.file for entry in entries} | ({arguments.preamble} - {None})
    for output in filter(None, (tex, pdf)):
        require_writable(output, inputs)

    items: list[Any] = []
    unexpected = []
    with redirect_stdout(sys.stderr):
        for file, group in groupby(entries, key=lambda entry: entry.file):
            items += [title_of(file)] if entries[0].file != entries[-1].file else []
            for entry in group:
                items.append(verdict := verdict_of(entry, Options(arguments.seconds, arguments.seed)))
                if verdict.status != entry.statement.expect:
                    unexpected.append(f"{entry.place}: {entry.name} is {verdict.status}, and is written as such")
        source = document(
            items,
            fragment=arguments.fragment,
            title=arguments.title,
            proofs=not arguments.no_proofs,
            notation=dict(arguments.notation),
            preamble=preamble,
        )
    if tex:
        write_output(tex, source, inputs)
    elif not pdf:
        sys.stdout.buffer.write(source.encode("utf-8"))
    if pdf:
        compile_pdf(source, pdf)
    for message in unexpected:
        complain(message)
    return 0


def _outputs(arguments: argparse.Namespace) -> tuple[Path | None, Path | None]:
    """The .tex file and the .pdf file to write."""
    output = arguments.output
    suffix = output.suffix.lower() if output else ""
    if suffix == ".py":
        raise InvalidInput(f"-o would write LaTeX over {output}; write -o {output.with_suffix('.tex')}")
    if arguments.pdf and not (output and output.name):
        raise InvalidInput("--pdf needs a file to write; add -o FILE.tex")
    if arguments.fragment and (arguments.pdf or suffix == ".pdf"):
        raise InvalidInput("a fragment does not compile alone; leave out --fragment to get a PDF")
    if suffix == ".pdf":
        return None, output
    return output, output.with_suffix(".pdf") if arguments.pdf else None


def _preamble(path: Path | None) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path else ""
    except OSError as error:
        raise InvalidInput(f"cannot read the preamble {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InvalidInput(f"the preamble {path} is not UTF-8 text; save it as UTF-8") from None


def _pair(text: str) -> tuple[str, str]:
    name, _, latex = text.partition("=")
    if not (name.strip() and latex.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=LATEX, such as 'P=\\pi'")
    return name.strip(), latex.strip()
