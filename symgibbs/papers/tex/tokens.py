"""TeX's tokens, and a stream that hands them out as arguments."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from lark import Lark

from symgibbs.errors import InvalidInput

MAX_ARGUMENT_TOKENS = 20_000
PARAGRAPH = "\\par"
DIRECTIVE = re.compile(r"%+\s*symgibbs\s*:(.*)", re.IGNORECASE)

_VERBATIM = "|".join(
    rf"\\begin\{{{name}\*?\}}.*?(?:\\end\{{{name}\*?\}}|\Z)"
    for name in ("verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents", "alltt")
)
_TERMINALS = rf"""
start: (VERBATIM | COMMENT | COMMAND | WORD | SPACE | CHARACTER)*
VERBATIM.3: /{_VERBATIM}|\\verb\*?(?:\|[^|\n]*\||\+[^+\n]*\+|![^!\n]*!|"[^"\n]*"|=[^=\n]*=)/s
COMMENT.2: /%[^\n]*/
COMMAND.2: /\\(?:[a-zA-Z@]+|.)/s
WORD.2: /[a-zA-Z]+/
SPACE.2: /\s+/
CHARACTER: /./s
"""


class Unreadable(InvalidInput):
    """A formula or a comment that cannot be read for certain. It costs only itself."""


class Token(NamedTuple):
    """A command, a run of letters, a space, one other character, or a whole `% symgibbs:` comment."""

    text: str
    file: str = ""
    line: int = 0

    def saying(self, text: str) -> Token:
        return Token(text, self.file, self.line)


@cache
def _lexer() -> Lark:
    return Lark(_TERMINALS, parser="lalr", lexer="basic")


def tokenise(text: str, file: str = "", first_line: int = 1) -> list[Token]:
    tokens = []
    for lexeme in _lexer().lex(text):
        word = lexeme.value
        if lexeme.type == "VERBATIM" or (lexeme.type == "COMMENT" and not DIRECTIVE.match(word)):
            continue
        if lexeme.type == "SPACE":
            word = PARAGRAPH if word.count("\n") > 1 else " "
        elif lexeme.type == "COMMAND" and word[1].isspace():
            word = "\\ "
        tokens.append(Token(word, file, (lexeme.line or 1) + first_line - 1))
    return tokens


def spelled(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX."""
    return joined(token.text for token in tokens).strip()


def joined(texts: Iterable[str]) -> str:
    """Pieces of LaTeX end to end, with a space wherever a command would run into a letter."""
    pieces = [""]
    for text in filter(None, texts):
        if text[0].isalpha() and pieces[-1][-1:].isalpha() and re.search(r"\\[a-zA-Z]+$", pieces[-1]):
            pieces.append(" ")
        pieces.append(text)
    return "".join(pieces)


def shortened(text: str, length: int = 60) -> str:
    """Text that is safe to quote in a one-line message."""
    text = "".join(character if character.isprintable() else " " for character in text[: length + 1])
    return text if len(text) <= length else text[: length - 1] + "…"


class Stream:
    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self._stack = list(reversed(tokens))
        self.work = 0
        """How many tokens have been put back or scanned ahead: what a runaway macro spends."""

    def __bool__(self) -> bool:
        return bool(self._stack)

    def pop(self) -> Token:
        if not self._stack:
            raise Unreadable("a command lacks its argument")
        return self._stack.pop()

    def push(self, tokens: Sequence[Token]) -> None:
        self.work += len(tokens) + 1
        self._stack.extend(reversed(tokens))

    def peek(self, *, past_spaces: bool = True) -> str:
        while past_spaces and self._stack and self._stack[-1].text == " ":
            self._stack.pop()
        return self._stack[-1].text if self._stack else ""

    def take(self, text: str, *, past_spaces: bool = True) -> bool:
        """Drop the next token if it is `text`."""
        found = self.peek(past_spaces=past_spaces) == text
        if found:
            self._stack.pop()
        return found

    def argument(self) -> list[Token]:
        """A group without its braces, or else one token."""
        if self.take("{"):
            return self.until("}")
        token = self.pop()
        if token.text == "}":
            raise Unreadable("a command lacks its argument")
        if len(token.text) > 1 and token.text.isalpha():
            self._stack.append(token.saying(token.text[1:]))
            return [token.saying(token.text[0])]
        return [token]

    def rest(self) -> list[Token]:
        tokens, self._stack = self._stack[::-1], []
        return tokens

    def word(self) -> str:
        return spelled(self.argument())

    def optional(self, opener: str = "[", closer: str = "]") -> list[Token] | None:
        return self.until(closer) if self.take(opener) else None

    def until(self, closer: str) -> list[Token]:
        """The tokens before the next `closer` outside braces, which is dropped. Takes nothing if there is none."""
        depth = 0
        for position in range(len(self._stack) - 1, max(len(self._stack) - MAX_ARGUMENT_TOKENS, 0) - 1, -1):
            text = self._stack[position].text
            self.work += 1
            if text == closer and depth == 0:
                tokens = self._stack[:position:-1]
                del self._stack[position:]
                return tokens
            depth += (text == "{") - (text == "}")
            if depth < 0:
                break
        raise Unreadable("a brace is never closed" if closer == "}" else f"a closing {closer} is missing")
