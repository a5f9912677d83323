"""Cutting a display into chains `a = b ≤ c`: which rows continue, which start afresh, and what is only a remark."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symgibbs.papers.tex.syntax import CLOSERS, RELATIONS
from symgibbs.papers.tex.tokens import Stream, Token, shortened, spelled
from symgibbs.papers.tex.typography import GAP, ROW, commands, printed

_CONNECTIVES = commands("iff implies Rightarrow Leftarrow Leftrightarrow Longrightarrow Longleftrightarrow impliedby")
_BINARY = {"+", "-", "/", "\\cdot", "\\times", "\\otimes", "\\circ"}
_PUNCTUATION = {",", ".", ";"}
_SPACING = {"&", GAP}
_CLAIM_SIGNS = {"=", "\\le", "\\ge", "\\triangleq", "\\eqqcolon"}
_CONDITION_WORDS = re.compile(
    r"(?i)\b(if|iff|for|forall|exists|when|whenever|where|with|provided|given|unless|subject|such|otherwise|assuming|"
    r"under|only|s\.t|w\.p|a\.\s*[es]|almost)\b"
)
_INTRODUCTION = re.compile(
    r"\\forall|\\text\{ *(if|for|when|whenever|where|provided)( all| any| each| every| that)? *\}"
)
_REASON = re.compile(r"(\\text\{ *)?([(\[](?!\W*(text\W*)?(if|when|for|only)\b)|by |since )")
_ANY_VALUE = re.compile(r"(\\?[a-z]+?|[A-Z])'?( ?\\in\\mathcal\{[A-Z]\})?")
_TWO_READINGS = "a row may continue the one above or start afresh; end the row above with a comma, or start with a sign"


@dataclass
class Link:
    """A sign, and the side that follows it. A chain's first link has no sign."""

    sign: Token | None
    side: list[Token] = field(default_factory=list)
    label: str | None = None
    problem: str = ""


@dataclass
class Chain:
    links: list[Link]
    conditions: list[list[Token]] = field(default_factory=list)
    """What the display says beside the chain that may restrict it."""

    def steps(self) -> Iterator[tuple[Link, Link]]:
        return zip(self.links, self.links[1:], strict=False)


@dataclass
class _Row:
    symbols: list[Token]
    label: str | None
    is_indented: bool
    punctuation: list[Token]


def chains(kind: str, tokens: Sequence[Token]) -> list[Chain]:
    stream = Stream(tokens)
    if kind in ("IEEEeqnarray", "alignat", "empheq"):
        stream.optional()
        stream.argument()
    symbols = printed(stream.rest())
    rows = [row for row in _rows(symbols, one_label=kind in ("equation", "multline")) if row.symbols]
    if kind == "multline" and rows:
        rows = _merged(rows)
    found = _Chainer(rows).chains
    if any(symbol.text in _CONNECTIVES for symbol in symbols):
        for chain in found:
            chain.conditions = [[next(symbol for symbol in symbols if symbol.text in _CONNECTIVES)]]
    return [chain for chain in found if len(chain.links) > 1]


def depths(symbols: Sequence[Token], depth: int = 0) -> Iterator[tuple[Token, int]]:
    """Each symbol, with how many brackets are open around it."""
    for symbol in symbols:
        depth -= depth > 0 and (symbol.text in CLOSERS.values() or symbol.text.startswith("\\end{"))
        yield symbol, depth
        depth += symbol.text in CLOSERS or symbol.text.startswith("\\begin{")


def split(symbols: Sequence[Token], separators: set[str]) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for symbol, depth in depths(symbols):
        if depth == 0 and symbol.text in separators:
            pieces.append([])
        else:
            pieces[-1].append(symbol)
    return pieces


def _rows(symbols: list[Token], *, one_label: bool) -> list[_Row]:
    """The rows. Those of an `aligned` or a `split` share the label of the row that holds it."""
    outer: list[list[Token]] = [[]]
    environments: list[str] = []
    for symbol in symbols:
        if symbol.text.startswith("\\begin{"):
            environments.append(symbol.text)
        elif symbol.text.startswith("\\end{"):
            del environments[-1:]
        is_break = symbol.text == ROW or symbol.text.startswith("\\intertext")
        if is_break and not environments and not one_label:
            outer.append([])
        elif not symbol.text.endswith(("{aligned}", "{array}")) or not symbol.text.startswith(("\\begin", "\\end")):
            is_table = any(name not in ("\\begin{aligned}", "\\begin{array}") for name in environments)
            outer[-1].append(symbol.saying("\\cr") if is_break and is_table else symbol)
    rows = []
    for group in outer:
        label = next((symbol.text[7:-1] for symbol in group if symbol.text.startswith("\\label{")), None)
        inner: list[list[Token]] = [[]]
        for symbol in group:
            if symbol.text == ROW:
                inner.append([])
            elif not symbol.text.startswith("\\label{"):
                inner[-1].append(symbol)
        rows += [_trimmed(row, label) for row in inner]
    return rows


def _trimmed(symbols: list[Token], label: str | None) -> _Row:
    start, end = 0, len(symbols)
    while end and symbols[end - 1].text in _SPACING | _PUNCTUATION:
        end -= 1
    while start < end and symbols[start].text in _SPACING:
        start += 1
    return _Row(
        symbols[start:end], label, start > 0, [symbol for symbol in symbols[end:] if symbol.text in _PUNCTUATION]
    )


def _merged(rows: list[_Row]) -> list[_Row]:
    """The rows of a `multline` are one row, broken."""
    merged = rows[:1]
    for row in rows[1:]:
        if merged[-1].punctuation and not _depth_after(merged[-1].symbols):
            merged.append(row)
        else:
            merged[-1].symbols += merged[-1].punctuation + row.symbols
            merged[-1].punctuation = row.punctuation
    return merged


def _depth_after(symbols: Sequence[Token], depth: int = 0) -> int:
    return list(depths([*symbols, Token("")], depth))[-1][1]


def _signs(symbols: Sequence[Token], depth: int = 0) -> list[str]:
    return [symbol.text for symbol, level in depths(symbols, depth) if level == 0 and symbol.text in RELATIONS]


def _is_prose(symbol: Token) -> bool:
    return symbol.text.startswith("\\text{") or symbol.text in ("\\forall", "\\exists", "\\because")


def _pieces(symbols: list[Token], depth: int) -> list[list[Token]]:
    """A row, cut where a comma, a gap or prose follows a complete term. Prose is a piece of its own."""
    pieces: list[list[Token]] = [[]]
    gap = ""
    for symbol, level in depths(symbols, depth):
        text, last = symbol.text, pieces[-1][-1].text if pieces[-1] else "="
        if text in _SPACING:
            gap += text
            continue
        is_complete = level == 0 and last not in RELATIONS | _BINARY
        if level == 0 and (text in _PUNCTUATION or text in _CONNECTIVES):
            pieces.append([])
        elif level == 0 and _is_prose(symbol) and (is_complete or not pieces[-1]):
            pieces += [[symbol], []]
        elif is_complete and gap and _starts_piece(text, gap, pieces[-1]):
            pieces.append([symbol])
        else:
            pieces[-1].append(symbol)
        gap = ""
    return [piece for piece in pieces if piece]


def _starts_piece(text: str, gap: str, before: list[Token]) -> bool:
    if text in RELATIONS or text in CLOSERS.values():
        return False
    has_sign = bool(_signs(before))
    return gap != "&" and has_sign if text in _BINARY else gap != "&" or has_sign


def _is_remark(piece: list[Token]) -> bool:
    """Prose, one word, or a bracketed note such as (a) or (Jensen)."""
    texts = [symbol.text for symbol in piece]
    if len(texts) == 1:
        return _is_prose(piece[0]) or len(texts[0]) > len("\\mathrm{a}") or texts[0] in ("\\square", "\\Box")
    is_bracketed = texts[0] in ("(", "[") and all(level > 0 for _, level in list(depths(piece))[1:-1])
    return is_bracketed and (len(texts) == 3 or _is_remark(piece[1:2]))


class _Chainer:
    def __init__(self, rows: list[_Row]) -> None:
        self.chains: list[Chain] = []
        self._open: Chain | None = None
        self._starts_indented = self._had_columns = False
        for position, row in enumerate(rows):
            following = rows[position + 1].symbols[0].text if position + 1 < len(rows) else ""
            self._add(row, rows[position - 1].punctuation if position else [], following in RELATIONS)

    def _add(self, row: _Row, stop: list[Token], is_before_sign: bool) -> None:
        side = self._open.links[-1].side if self._open else []
        depth = _depth_after(side)
        if depth and _signs(row.symbols) and _depth_after(row.symbols, depth):
            depth = 0  # a bracket that is never closed costs only the steps that it stands in
        pieces = _pieces(stop + row.symbols if depth else row.symbols, depth)
        if not pieces:
            return
        if _is_prose(pieces[0][0]) or row.symbols[0].text in _CONNECTIVES:
            self._add_beside(pieces, row, self._open)
            return
        continues, problem = (True, "") if depth else self._continues(row, pieces[0], bool(stop), is_before_sign)
        if self._open and problem:
            self._open.links[-1].problem = problem
        chain = self._open if self._open and continues else self._start(row)
        if problem or (continues and self._had_columns):
            chain.links[-1].problem = problem or "it is not clear which of the columns above this row continues"
        self._extend(chain, pieces[0], row.label, depth)
        self._add_beside(pieces[1:], row, chain)

    def _continues(self, row: _Row, piece: list[Token], is_after_stop: bool, is_before_sign: bool) -> tuple[bool, str]:
        if self._open is None:
            return False, ""
        first, side = piece[0].text, self._open.links[-1].side
        if first in RELATIONS or not side or side[-1].text in _BINARY or first in _BINARY - {"-"}:
            return True, ""
        if is_after_stop:
            return False, ""
        if len(self._open.links) == 1:  # a long left side
            return True, "" if first == "-" or row.is_indented else _TWO_READINGS
        if not row.is_indented and (_signs(piece) or is_before_sign):
            return False, ""
        if first == "-":
            return True, _TWO_READINGS if self._starts_indented and _signs(piece) else ""
        if _signs(piece):
            return False, "" if self._starts_indented else _TWO_READINGS
        is_differential = first in ("d", "\\mathrm{d}")
        is_clear = is_differential or (row.is_indented and not (self._starts_indented and is_before_sign))
        return True, "" if is_clear else _TWO_READINGS

    def _start(self, row: _Row) -> Chain:
        self._open = Chain([Link(None)])
        self.chains.append(self._open)
        self._starts_indented, self._had_columns = row.is_indented, False
        return self._open

    def _extend(self, chain: Chain, piece: list[Token], label: str | None, depth: int = 0) -> None:
        """A step takes the label of its sign's row, or else of a row that it runs over and that has no sign."""
        if not _signs(piece, depth):
            chain.links[-1].label = chain.links[-1].label or label
        for symbol, level in depths(piece, depth):
            if level == 0 and symbol.text in RELATIONS:
                inherited = chain.links[0].label if len(chain.links) == 1 else None
                chain.links.append(Link(symbol, [], label or inherited))
            elif not (symbol is piece[0] and symbol.text in _BINARY and _ends_with(chain, symbol.text)):
                chain.links[-1].side.append(symbol)
            elif symbol.text == "-":
                chain.links[-1].problem = "a minus sign ends one row and begins the next"

    def _add_beside(self, pieces: list[list[Token]], row: _Row, main: Chain | None) -> None:
        """What follows a formula in its row: remarks, conditions, and further formulas."""
        is_condition = False
        for piece in pieces:
            text, signs = spelled(piece), _signs(piece)
            if _is_remark(piece):
                is_condition = (is_condition or bool(_CONDITION_WORDS.search(text))) and not _REASON.match(text)
                if main and is_condition and not _INTRODUCTION.fullmatch(text):
                    main.conditions.append(piece)
            elif signs and set(signs) <= _CLAIM_SIGNS and ("\\triangleq" in signs or not is_condition):
                self._add_column(piece, row, main)
            elif is_condition and _ANY_VALUE.fullmatch(text):
                continue
            elif main and (signs or is_condition or len(piece) <= 6):
                main.conditions.append(piece)
            elif main:
                main.links[-1].problem = f"it is not clear how {shortened(text, 30)} belongs to the formula"
            elif signs:
                self._add_column(piece, row, main)

    def _add_column(self, piece: list[Token], row: _Row, main: Chain | None) -> None:
        is_short = all(len(side) <= 5 for side in split(piece, _CLAIM_SIGNS)) and "\\triangleq" not in _signs(piece)
        if main and is_short and not any(symbol.text == "(" for symbol in piece):  # as in ", t \ge 0"
            main.conditions.append(piece)
            return
        if main and len(main.links) == 1:
            main.links[0].problem = "it is not clear where the formula begins"
        chain = self._start(row)
        self._extend(chain, piece, row.label)
        if main and len(main.links) == 1:
            chain.links[0].problem = main.links[0].problem
        self._had_columns = len(_signs(row.symbols)) > len(_signs(piece))


def _ends_with(chain: Chain, text: str) -> bool:
    return bool(chain.links[-1].side) and chain.links[-1].side[-1].text == text
