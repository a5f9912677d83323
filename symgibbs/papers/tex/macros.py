"""The paper's own macros: reading their definitions, and expanding them by substitution alone."""

import re
from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from symgibbs.papers.tex.tokens import Stream, Token, Unreadable, shortened, spelled, tokenise

MAX_EXPANSION = 100_000
NO_VALUE, TRUE, FALSE = Token("\\NoValue"), Token("\\BooleanTrue"), Token("\\BooleanFalse")
_PRIMITIVE = "\\primitive "  # what \let\old\phi keeps, so that a later \renewcommand{\phi} does not reach it
_RESERVED = {"\\begin", "\\end", "\\label", "\\[", "\\]", "\\\\", "\\left", "\\right", "\\input", "\\par", "\\section"}
_FROM_PACKAGES = r"""
\def\dd{\mathrm{d}} \def\dif{\mathrm{d}} \def\diff{\mathrm{d}} \def\ensuremath#1{#1} \def\mathchoice#1#2#3#4{#1}
\def\iint{\int\int} \def\iiint{\int\int\int} \def\texorpdfstring#1#2{#1}
\DeclarePairedDelimiter\abs{|}{|} \DeclarePairedDelimiter\norm{\|}{\|}
"""

type Parameter = Callable[[Stream], list[Token]]


class Runaway(Unreadable):
    def __init__(self, name: str) -> None:
        super().__init__(f"the macro {shortened(name)} never stops expanding; does it call itself?")
        self.name = name


@dataclass(frozen=True)
class Macro:
    body: Sequence[Token]
    parameters: Sequence[Parameter] = ()

    def expansion(self, call: Token, stream: Stream) -> list[Token]:
        """The body, placed at the call's line, with the arguments that follow in `stream`."""
        arguments = [parameter(stream) for parameter in self.parameters]
        tokens: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#":
                token = next(body, token)
                if token.text in "123456789" and int(token.text) <= len(arguments):
                    tokens += arguments[int(token.text) - 1]
                    if len(tokens) > MAX_EXPANSION:
                        raise Runaway(call.text)
                    continue
            tokens.append(call.saying(token.text))
        return tokens


class Macros:
    def __init__(self) -> None:
        self.table: ChainMap[str, Macro] = ChainMap({}, _package_macros())
        self.switches = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": True}

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        """A formula with no macro left in it. What it defines stays inside it."""
        stream, expanded, outer = Stream(tokens), [], self.table
        self.table = outer.new_child()
        try:
            while stream:
                token = stream.pop()
                if token.text[0] != "\\":
                    expanded.append(token)
                elif token.text in self.table:
                    stream.push(self.table[token.text].expansion(token, stream))
                    if stream.work > MAX_EXPANSION:
                        raise Runaway(token.text)
                elif not self.obey(token, stream):
                    expanded.append(token.saying(token.text.removeprefix(_PRIMITIVE)))
        finally:
            self.table = outer
        return expanded

    def disable(self, name: str) -> None:
        """Make every further use of a macro fail at once."""

        def refuse(_: Stream) -> list[Token]:
            raise Runaway(name)

        self.table[name] = Macro([], [refuse])

    def obey(self, command: Token, stream: Stream) -> bool:
        """Carry out a definition or a test. False if the command is neither."""
        text = command.text
        if text in _DEFINERS:
            stream.take("*")
            name = stream.word()
            macro = _DEFINERS[text](stream)
            if name not in _RESERVED and not (text.lower().startswith("\\provide") and name in self.table):
                self.table[name] = macro
        elif text in ("\\newenvironment", "\\renewenvironment"):
            name = stream.word()
            self.table[f"\\begin{{{name}}}"] = _new_command(stream)
            self.table[f"\\end{{{name}}}"] = Macro(stream.argument())
        elif text in ("\\let", "\\NewCommandCopy", "\\LetLtxMacro"):
            self._let(stream)
        else:
            return self._test(text, stream)
        return True

    def _let(self, stream: Stream) -> None:
        name = stream.word()
        stream.take("=")
        old = stream.word()
        if old in self.switches:
            self.switches[name] = self.switches[old]
        elif name not in _RESERVED:
            self.table[name] = self.table.get(old) or Macro([Token(_PRIMITIVE + old)])

    def _test(self, text: str, stream: Stream) -> bool:
        if text == "\\newif":
            self.switches[stream.word()] = False
        elif (setting := re.fullmatch(r"\\(.+)(true|false)", text)) and f"\\if{setting[1]}" in self.switches:
            self.switches[f"\\if{setting[1]}"] = setting[2] == "true"
        elif text in self.switches:
            stream.push(self._branches(stream)[not self.switches[text]])
        elif test := re.fullmatch(r"\\If(NoValue|Value|Boolean|Blank)(TF|T|F)", text):
            value = [token.text for token in stream.argument() if token.text != " "]
            holds = {"Boolean": value == [TRUE.text], "Blank": not value}.get(
                test[1], (value == [NO_VALUE.text]) == (test[1] == "NoValue")
            )
            stream.push({branch: stream.argument() for branch in test[2]}.get("T" if holds else "F", []))
        elif text in _TWO_WAY_TESTS:
            decide = _TWO_WAY_TESTS[text](stream)
            branches = stream.argument(), stream.argument()
            stream.push(branches[not decide(stream)])
        else:
            return False
        return True

    def _branches(self, stream: Stream) -> tuple[list[Token], list[Token]]:
        """What stands before and after the \\else of a conditional."""
        branches: tuple[list[Token], list[Token]] = ([], [])
        depth = side = 0
        while stream:
            token = stream.pop()
            if depth == 0 and token.text == "\\fi":
                break
            if depth == 0 and token.text == "\\else":
                side = 1
                continue
            depth += (token.text in self.switches or token.text in _TEX_TESTS) - (token.text == "\\fi")
            branches[side].append(token)
        return branches


def _is_blank(stream: Stream) -> Callable[[Stream], bool]:
    blank = not stream.word()
    return lambda _: blank


def _if_then_else(stream: Stream) -> Callable[[Stream], bool]:
    test = Stream(stream.argument())
    if test.take("\\isempty"):
        return _is_blank(test)
    if not test.take("\\equal"):
        raise Unreadable("\\ifthenelse is followed only with \\equal or \\isempty")
    equal = test.word() == test.word()
    return lambda _: equal


def _next_character(stream: Stream) -> Callable[[Stream], bool]:
    character = stream.word()
    return lambda rest: rest.peek() == character


_TEX_TESTS = {"\\if", "\\ifx", "\\ifnum", "\\ifdim", "\\ifcase", "\\ifdefined", "\\ifodd", "\\ifcsname", "\\ifcat"}
_TWO_WAY_TESTS: dict[str, Callable[[Stream], Callable[[Stream], bool]]] = {
    "\\ifblank": _is_blank,
    "\\ifstrempty": _is_blank,
    "\\ifthenelse": _if_then_else,
    "\\@ifstar": lambda _: lambda rest: rest.take("*"),
    "\\@ifnextchar": _next_character,
}


def _optional(default: Sequence[Token], opener: str = "[", closer: str = "]") -> Parameter:
    return lambda stream: list(default) if (given := stream.optional(opener, closer)) is None else given


def _flag(text: str) -> Parameter:
    return lambda stream: [TRUE if stream.take(text) else FALSE]


def _embellishment(text: str) -> Parameter:
    return lambda stream: stream.argument() if stream.take(text) else [NO_VALUE]


def _delimited(before: list[str], after: list[str]) -> Parameter:
    def read(stream: Stream) -> list[Token]:
        matched = all(stream.take(text) for text in before)
        argument = stream.until(after[0]) if after else stream.argument()
        if not matched or not all(stream.take(text) for text in after[1:]):
            raise Unreadable("the use of a macro does not match its \\def")
        return argument

    return read


def _count(stream: Stream) -> int:
    count = spelled(stream.optional() or [Token("0")])
    if not re.fullmatch("[0-9]", count):
        raise Unreadable(f"a macro has 0 to 9 arguments, not {shortened(count)}")
    return int(count)


def _new_command(stream: Stream) -> Macro:
    parameters: list[Parameter] = [Stream.argument] * _count(stream)
    if (default := stream.optional()) is not None:
        parameters[:1] = [_optional(default)]
    return Macro(stream.argument(), parameters)


def _def(stream: Stream) -> Macro:
    pieces: list[list[str]] = [[]]
    pattern = iter(stream.until("{"))
    for token in pattern:
        if token.text == "#":
            next(pattern, None)
            pieces.append([])
        elif token.text != " ":
            pieces[-1].append(token.text)
    parameters = [_delimited([] if k else pieces[0], after) for k, after in enumerate(pieces[1:])]
    return Macro(stream.until("}"), parameters)


def _operator(stream: Stream) -> Macro:
    return Macro([Token("\\operatorname"), Token("{"), *stream.argument(), Token("}")])


def _paired(pieces: int) -> Callable[[Stream], Macro]:
    """mathtools' delimiters: the closing one is given before the body, and a star or a size may follow the name."""

    def define(stream: Stream) -> Macro:
        count = 1 if pieces == 2 else _count(stream)
        parts = [stream.argument() for _ in range(pieces)]
        inside = [Token("#"), Token("1")] if pieces == 2 else parts.pop()
        half = len(parts) // 2
        body = [token for part in (*parts[:half], inside, *parts[half:]) for token in part]
        return Macro(body, [_after_size, *[Stream.argument] * (count - 1)][:count])

    return define


def _after_size(stream: Stream) -> list[Token]:
    stream.take("*")
    stream.optional()
    return stream.argument()


def _document_command(stream: Stream) -> Macro:
    signature, parameters = Stream(stream.argument()), list[Parameter]()
    while signature.peek():
        kind = signature.word()
        ends = (signature.word(), signature.word()) if kind in "dDrR" else ("{", "}") if kind in "gG" else ("[", "]")
        if kind == "m":
            parameters.append(Stream.argument)
        elif kind in "odrgODRG":
            parameters.append(_optional(signature.argument() if kind.isupper() else [NO_VALUE], *ends))
        elif kind in "st":
            parameters.append(_flag("*" if kind == "s" else signature.word()))
        elif kind == "e":
            parameters += [_embellishment(token.text) for token in signature.argument() if token.text != " "]
        elif kind not in "+!":
            stream.argument()
            return Macro([Token("\\NewDocumentCommand with an unusual argument")])
    return Macro(stream.argument(), parameters)


_DEFINERS: dict[str, Callable[[Stream], Macro]] = {
    **dict.fromkeys(("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand"), _new_command),
    **dict.fromkeys(("\\def", "\\gdef", "\\edef", "\\xdef"), _def),
    **{f"\\{verb}DocumentCommand": _document_command for verb in ("New", "Renew", "Provide", "Declare")},
    "\\DeclareMathOperator": _operator,
    "\\DeclarePairedDelimiter": _paired(2),
    "\\DeclarePairedDelimiterX": _paired(3),
    "\\DeclarePairedDelimiterXPP": _paired(5),
}


@cache
def _package_macros() -> dict[str, Macro]:
    stream, macros = Stream(tokenise(_FROM_PACKAGES.strip())), {}
    while stream.peek():
        define, name = _DEFINERS[stream.word()], stream.word()
        macros[name] = define(stream)
    return macros
