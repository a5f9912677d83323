"""Walking through a paper and the files that it inputs, for its displays, comments, environments and prose."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from symgibbs.errors import InvalidInput
from symgibbs.papers.tex.macros import MAX_EXPANSION, Macros, Runaway
from symgibbs.papers.tex.tokens import DIRECTIVE, PARAGRAPH, Stream, Token, Unreadable, shortened, spelled, tokenise

MAX_BYTES = 10_000_000
MAX_INPUTS = 2_000
MAX_NESTING = 100
_TEX_SUFFIXES = (".tex", ".sty", ".cls", ".ltx", ".def")
_DISPLAYS = {
    *("equation", "align", "gather", "multline", "eqnarray", "IEEEeqnarray", "flalign", "alignat"),
    *("displaymath", "dmath", "empheq"),
}
_INPUTS = {
    **dict.fromkeys(("\\input", "\\include", "\\subfile", "\\import", "\\subimport"), ".tex"),
    **dict.fromkeys(("\\usepackage", "\\RequirePackage"), ".sty"),
    **dict.fromkeys(("\\documentclass", "\\LoadClass"), ".cls"),
}
_SECTIONS = {"\\section", "\\chapter", "\\subsection", "\\appendix"}
_STRUCTURE = {"\\begin", "\\end", "\\[", "\\]", "\\input", "\\include", "\\newcommand", "\\DeclareMathOperator"}
_END_OF_FILE = "\\end of file"


@dataclass
class Passage:
    """A display or a `% symgibbs:` comment, with its macros expanded, or else the reason why they could not be."""

    kind: str
    start: Token
    tokens: list[Token] = field(default_factory=list)
    problem: str = ""


@dataclass
class Mark:
    """The `begin` or `end` of an environment, a `label`, a proof's `reference` to a label, or a `section`."""

    kind: str
    name: str = ""


class Source:
    """A paper in reading order. Only TeX files named by relative paths are followed."""

    def __init__(self, text: str, path: Path) -> None:
        self.events: list[Passage | Mark] = []
        self.inline: list[list[Token]] = []
        self.words: set[str] = set()
        self.inputs = [path]
        self.warnings: list[str] = []
        self._macros = Macros()
        self._open_files, self._input_count, self._size = [path], 0, len(text)
        self._environments: list[str] = []
        self._stream = Stream(tokenise(text, str(path)))
        self._runaways: set[str] = set()
        self._call, self._work_at_call = Token(""), 0
        for token in self._tokens():
            with suppress(Unreadable):  # prose that TeX would reject is not ours to judge
                self._read(token)

    @classmethod
    def of(cls, path: Path) -> Source:
        return cls(_text_of(path), path)

    def _tokens(self) -> Iterator[Token]:
        """The next tokens, with only those macros expanded that open or close something."""
        while self._stream:
            token = self._stream.pop()
            if self._stream.work > 20 * self._size + 30 * MAX_EXPANSION:
                raise InvalidInput(f"{token.file}:{token.line}: macros or unclosed braces here never come to an end")
            if token.text[0] != "\\":
                yield token
            elif token.text == _END_OF_FILE:
                del self._open_files[max(len(self._open_files) - 1, 1) :]
            elif not self._replaced(token):
                yield token

    def _replaced(self, token: Token) -> bool:
        name = token.text
        try:
            if name in ("\\begin", "\\end"):
                name = f"{name}{{{self._stream.word()}}}"
                if not self._is_structural(name, set()) or _environment(name) in _DISPLAYS:
                    self._stream.push([token.saying(name + " ")])
                    return True
            if not self._is_structural(name, set()):
                return False
            if token[1:] != self._call[1:]:
                self._call, self._work_at_call = token, self._stream.work
            if self._stream.work - self._work_at_call > MAX_EXPANSION:
                raise Runaway(name)
            expansion = self._macros.table[name].expansion(token, self._stream)
        except Unreadable as problem:
            self._note_runaway(token, problem)
            return True
        mark = [token.saying(name + " ")] if name.endswith("}") else []
        self._stream.push([*expansion, *mark] if name.startswith("\\end{") else [*mark, *expansion])
        return True

    def _is_structural(self, name: str, seen: set[str]) -> bool:
        macro = self._macros.table.get(name)
        if macro is None or name in seen or len(seen) > MAX_NESTING:
            return False
        seen.add(name)
        texts = [token.text for token in macro.body]
        if "$$" in "".join(texts):
            return True
        return any(text in _STRUCTURE or self._is_structural(text, seen) for text in texts if text[0] == "\\")

    def _read(self, token: Token) -> None:
        text = token.text
        if text.isalpha():
            self.words.add(text.lower())
        elif text[0] == "%":
            self.events.append(self._comment(token))
        elif text == "$" and self._stream.take("$", past_spaces=False):
            self._display(token, "equation", "$")
        elif text in ("$", "\\("):
            self._inline("$" if text == "$" else "\\)")
        elif text[0] == "\\":
            self._command(token)

    def _command(self, token: Token) -> None:
        text = token.text
        if text == "\\[":
            self._display(token, "equation", "\\]")
        elif text.startswith("\\begin{"):
            self._begin(token, _environment(text))
        elif text.startswith("\\end{"):
            self._end(_environment(text))
        elif text in _INPUTS:
            self._input(token)
        elif text == "\\endinput":
            self._leave_file()
        elif text == "\\label":
            self.events.append(Mark("label", self._stream.word()))
        elif text in _SECTIONS:
            self.events.append(Mark("section"))
        else:
            self._macros.obey(token, self._stream)

    def _begin(self, token: Token, name: str) -> None:
        if name in _DISPLAYS:
            self._display(token, name, token.text.replace("\\begin", "\\end", 1))
            return
        if len(self._environments) >= MAX_NESTING:
            raise InvalidInput(f"{token.file}:{token.line}: over {MAX_NESTING} environments are open; close some")
        self._environments.append(name)
        self._macros.table = self._macros.table.new_child()
        if "proof" in name.lower() and (title := self._stream.optional()):
            words = Stream(title)
            while words:
                if words.pop().text.lower().endswith("ref") and words.peek() == "{":
                    self.events.append(Mark("reference", words.word()))
        self.events.append(Mark("begin", name))

    def _end(self, name: str) -> None:
        while name in self._environments:
            closed = self._environments.pop()
            self._macros.table = self._macros.table.parents
            self.events.append(Mark("end", closed))
            if closed == name:
                break
        if name == "document":
            self._leave_file()

    def _leave_file(self) -> None:
        while self._stream and self._stream.peek(past_spaces=False) != _END_OF_FILE:
            self._stream.pop()

    def _inline(self, closer: str) -> None:
        tokens = []
        for token in self._tokens():
            if token.text in (closer, PARAGRAPH):
                break
            if token.text[0] == "%" or _opens_display(token.text):  # the $ was never closed
                self._stream.push([token])
                break
            tokens.append(token)
        try:
            self.inline.append(self._macros.expand(tokens))
        except Unreadable as problem:
            self._note_runaway(tokens[0], problem)

    def _display(self, start: Token, kind: str, closer: str) -> None:
        tokens, comments = [], []
        problem = "the display is never closed"
        for token in self._tokens():
            text = token.text
            if text == closer and (closer != "$" or self._stream.take("$", past_spaces=False)):
                problem = ""
                break
            ends_outer = text.startswith("\\end{") and _environment(text) in (*self._environments, *_DISPLAYS)
            if ends_outer or _opens_display(text) or text in _SECTIONS or (closer, text) == ("$", PARAGRAPH):
                self._stream.push([token])
                break
            if text[0] == "%":
                comments.append(self._comment(token))
            else:
                tokens.append(token)
        display = Passage(kind, start, tokens, problem) if problem else self._expanded(kind, start, tokens)
        self.events += [Mark("begin", kind), *comments, display, Mark("end", kind)]

    def _comment(self, token: Token) -> Passage:
        text = DIRECTIVE.sub(r"\1", token.text, count=1)
        return self._expanded("comment", token, tokenise(text, token.file, token.line))

    def _expanded(self, kind: str, start: Token, tokens: list[Token]) -> Passage:
        try:
            return Passage(kind, start, self._macros.expand(tokens))
        except Unreadable as problem:
            self._note_runaway(start, problem)
            return Passage(kind, start, tokens, str(problem))

    def _note_runaway(self, start: Token, problem: Unreadable) -> None:
        """Each further use of a macro that recurses would cost as much again, so it is disabled."""
        if isinstance(problem, Runaway):
            self._macros.disable(problem.name)
            if problem.name not in self._runaways:
                self._runaways.add(problem.name)
                self._warn(start, str(problem))

    def _input(self, command: Token) -> None:
        self._stream.optional()
        folder = self._stream.word() if command.text.endswith("import") else ""
        if self._stream.peek() == "{":
            names = self._stream.argument()
        else:
            names = []
            while self._stream.peek(past_spaces=False) not in ("", " ", PARAGRAPH, "}", _END_OF_FILE):
                names.append(self._stream.pop())
        suffix, written = _INPUTS[command.text], spelled(self._macros.expand(names))
        for name in [written] if suffix == ".tex" else reversed(written.split(",")):
            path = self._find(Path(folder, name.strip(' "')), suffix, Path(command.file).parent)
            if path is not None and (suffix == ".tex" or path not in self.inputs):
                self._open(path, command)
            elif suffix == ".tex":
                self._warn(command, f"{shortened(name)} is not read: no TeX file has that relative path")

    def _find(self, name: Path, suffix: str, beside: Path) -> Path | None:
        for folder in () if name.is_absolute() else (self.inputs[0].parent, beside):
            for path in (folder / f"{name}{suffix}", folder / name):
                with suppress(OSError, ValueError, RuntimeError):
                    if path.resolve().suffix.lower() in _TEX_SUFFIXES and path.is_file():
                        return path
        return None

    def _open(self, path: Path, command: Token) -> None:
        place = f"{command.file}:{command.line}"
        if any(path.resolve() == other.resolve() for other in self._open_files):
            cycle = " → ".join(file.name for file in (*self._open_files, path))
            raise InvalidInput(f"{place}: the files input each other in a cycle ({cycle}); remove one \\input")
        text = _text_of(path)
        self._size += len(text)
        self._input_count += 1
        if self._size > MAX_BYTES or self._input_count > MAX_INPUTS:
            limit = f"{MAX_BYTES // 10**6} MB and {MAX_INPUTS} inputs"
            raise InvalidInput(f"{place}: a paper may have {limit} at most; check its parts one by one")
        self._open_files.append(path)
        self.inputs += [] if path in self.inputs else [path]
        self._stream.push([*tokenise(text, str(path)), command.saying(" "), command.saying(_END_OF_FILE)])

    def _warn(self, token: Token, text: str) -> None:
        self.warnings.append(f"{token.file}:{token.line}: {text}")


def _environment(text: str) -> str:
    return text.partition("{")[2].rstrip("*} ")


def _opens_display(text: str) -> bool:
    return text == "\\[" or (text.startswith("\\begin{") and _environment(text) in _DISPLAYS)


def _text_of(path: Path) -> str:
    try:
        if not path.is_file():
            raise InvalidInput(f"{path}: no such file; give the path of a .tex file")
        if path.stat().st_size > MAX_BYTES:
            raise InvalidInput(f"{path}: larger than {MAX_BYTES // 10**6} MB; check its parts one by one")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InvalidInput(f"{path}: cannot be read ({error.strerror})") from None
    if "\0" in text:
        raise InvalidInput(f"{path}: not UTF-8 text; save it as UTF-8")
    return text


def paper_inputs(path: str | Path) -> set[Path]:
    """The other files that a paper reads, resolved. None, if the paper cannot be read."""
    with suppress(InvalidInput):
        return {file.resolve() for file in Source.of(Path(path)).inputs[1:]}
    return set()


def is_document(path: str | Path) -> bool:
    """Whether the file is a whole paper, and not a part of one."""
    with suppress(InvalidInput):
        return any(token.text == "\\documentclass" for token in tokenise(_text_of(Path(path))))
    return False
