"""The examples of README.md and docs/*.md run, in order, in a temporary copy of docs/.

A `python` block is executed, as a doctest if it has `>>>`. A block that opens with a file's name in a comment is saved
under that name. In a `console` block, the `symgibbs` and `pytest` commands run, and print what the page shows;
`...` stands for any text. A command succeeds, unless the page shows a failure. Other blocks are only for reading.
"""

import doctest
import re
import shlex
import shutil
import sys
from pathlib import Path
from textwrap import dedent
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"[#%] ([\w./-]+\.(?:py|tex|csv|json|toml|ini))\n")
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
TIME = re.compile(r"\b\d[\d.]* ?m?s\b")
FAILURE = re.compile(r"refuted(?!.*as expected)|failed|^symgibbs: ", re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, symgibbs, request):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.setenv("MPLBACKEND", "Agg")
    module = ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        language, code, line = block[1], dedent(block[2]), text.count("\n", 0, block.start(2))
        if not shutil.which("pdflatex") and re.search(r"--pdf|compile_pdf|-o \S+\.pdf", code):
            pytest.skip("the rest of the page needs pdflatex")
        if name := FILE_NAME.match(code):
            save(tmp_path / name[1], code[name.end() :] if name[1].endswith((".csv", ".json")) else code)
        if language in ("python", "pycon"):
            run_python(code, vars(module), page, line)
        for command, shown in COMMAND.findall(code) if language == "console" else ():
            run_command(shlex.split(command.replace("\\\n", ""), comments=True), shown, symgibbs, request)


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def run_python(code, namespace, page, line):
    if not re.search(r"^>>>", code, re.MULTILINE):
        exec(compile("\n" * line + code, page, "exec"), namespace)
        return
    examples = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), line)
    examples.globs, report = namespace, []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    if runner.run(examples, out=report.append, clear_globs=False).failed:
        pytest.fail("".join(report), pytrace=False)


def run_command(words, shown, symgibbs, request):
    program, *arguments = words[2:] if words[:2] == ["python", "-m"] else words
    capsys = request.getfixturevalue("capsys")
    capsys.readouterr()
    if program == "symgibbs":
        result = symgibbs(shlex.join(arguments))
        status, output = result.status, result.err + result.out
    elif program == "pytest":
        status = pytest.main([*arguments, "-p", "no:cacheprovider", "--import-mode=importlib"])
        output = capsys.readouterr().out
    else:
        return
    judges = program == "pytest" or arguments[0] == "check"
    assert status == 0 or FAILURE.search(shown), output
    assert status != 0 or not (judges and "failed" in shown), output
    assert in_order(shown, output), f"{shlex.join(words)} printed:\n{output}"


def in_order(shown, output):
    """Whether the shown lines appear in the output, in order, whatever the spacing and the times."""
    shown, output = (re.sub(r"[ \t]+", " ", TIME.sub("T", text)) for text in (shown, output))
    position = 0
    for piece in re.split(r"\.\.\.|\n", shown):
        position = output.find(piece.strip(), position)
        if position < 0:
            return False
        position += len(piece.strip())
    return True
