"""Payoffs and channels from CSV files, as spreadsheets save them: with titles, labels, blank rows and any separator."""

import csv
import io
import re
import unicodedata
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from symgibbs.errors import InvalidInput
from symgibbs.games.exact import LONGEST_NUMBER, Number, Table, parse, require_law
from symgibbs.games.game import ZeroSumGame

LARGEST_FILE = 20_000_000
MOST_NUMBERS = 1_100_000  # the largest game, with room for labels
SEPARATORS = "\t;|,"
SAMPLED_LINES = 20
_CORNER = re.compile(r"|.*\\.*|#|(row|action|strategy|input|index|id|name|label|player ?[12]|p[12])s?", re.IGNORECASE)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_FAILED_NUMBER = re.compile(
    rf"[\W\d_]*\d[\W\d_]*|[-+.\d]+e[-+\d]+|[-+]?(nan|inf|infinity|n/?a|null)|#\S+|=.+|\d+-{_MONTH}|{_MONTH}-\d+",
    re.IGNORECASE,
)
"""What a number turns into by mistake, and so is no label. Spreadsheets make dates of fractions."""
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f]")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}%?")


class Line(NamedTuple):
    place: str
    cells: list[str]


class Sheet(NamedTuple):
    numbers: Table
    places: list[str]
    rows: list[str] | None
    columns: list[str] | None


def read_game(payoff_file: Path, channel_file: Path | None = None) -> ZeroSumGame:
    """If the channel's rows have the names of the payoff's columns, they may come in any order."""
    payoff = read_sheet(payoff_file)
    if channel_file is None:
        return ZeroSumGame(payoff.numbers, rows=payoff.rows, columns=payoff.columns)
    channel = read_sheet(channel_file)
    if len(laws := channel.numbers) != (count := len(payoff.numbers[0])):
        raise InvalidInput(
            f"{channel_file} has {len(laws)} rows, but needs one for each of the {count} columns of {payoff_file}"
        )
    for law, place in zip(laws, channel.places, strict=True):
        require_law(law, place)
    named = dict(zip(map(str.casefold, channel.rows or ()), laws, strict=False))
    wanted = [name.casefold() for name in payoff.columns or ()]
    if len(named) == count and set(named) == set(wanted):
        laws = [named[name] for name in wanted]
    elif any(name in wanted and name != own for name, own in zip(named, wanted, strict=False)):
        raise InvalidInput(
            f"the rows of {channel_file} ({', '.join(named)}) match the columns of {payoff_file} ({', '.join(wanted)}) "
            "only in part; give them the same names"
        )
    return ZeroSumGame(payoff.numbers, laws, rows=payoff.rows, columns=payoff.columns, outputs=channel.columns)


def read_sheet(path: Path) -> Sheet:
    text = _text(path)
    separator = _separator(text)
    if any(islice(re.finditer(rf"\d[^{separator}\n]*", text), MOST_NUMBERS, None)):
        raise InvalidInput(f"{path} has more than {MOST_NUMBERS:,} numbers; group some rows or columns")
    header, lines = _header_and_body(_lines(text, separator, path), path)
    rows = None
    if _has_row_labels(header, lines):
        rows = [line.cells[0] for line in lines]
        lines = [Line(f"{place} ({cells[0]})" if cells[0] else place, cells[1:]) for place, cells in lines]
    width = len(lines[0].cells)
    for place, cells in lines:
        if len(cells) != width or not cells:
            raise InvalidInput(f"{place} has {len(cells)} numbers, but the first row has {width}; fill every cell")
    columns = header.cells[-width:] if header else None
    if header and len(header.cells) not in (width, width + (rows is not None)):
        raise InvalidInput(f"{header.place} has {len(header.cells)} labels for {width} columns; give one for each")
    if totals := [name for name in (*(rows or ()), *(columns or ())) if name.casefold() in ("total", "totals", "sum")]:
        raise InvalidInput(f"{path}: {totals[0]!r} would be read as an action or an output; remove it, or rename it")
    _require_one_decimal_mark(lines, separator)
    numbers = [[_number(cell, place, k) for k, cell in enumerate(cells, 1)] for place, cells in lines]
    return Sheet(numbers, [line.place for line in lines], rows, columns)


def _text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
    if len(text) > LARGEST_FILE:
        raise InvalidInput(f"{path} is above the limit of {LARGEST_FILE:,} characters")
    return unicodedata.normalize("NFC", text)


def _separator(text: str) -> str:
    """The one that makes the most numbers of the first lines."""
    sample = [line[:10_000] for line in text.splitlines() if re.search(r"\d", line)][:SAMPLED_LINES]
    present = [mark for mark in SEPARATORS if any(mark in line for line in sample)]

    def numbers(mark: str) -> int:
        return sum(_value(cell.strip('" ')) is not None for line in sample for cell in line.split(mark))

    return best if present and numbers(best := max(present, key=numbers)) else " "


def _lines(text: str, separator: str, path: Path) -> list[Line]:
    """Without comments, empty rows, and the empty cells that pad the rows on either side."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines = []
    try:
        for record in reader:
            cells = [" ".join(_CONTROLS.sub(" ", cell).split()) for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].startswith(("# ", "sep=")):
                lines.append(Line(f"{path}: row {reader.line_num}", cells))
    except csv.Error as error:
        raise InvalidInput(f"{path}: row {reader.line_num} is not CSV: {error}") from error
    return lines


def _header_and_body(lines: list[Line], path: Path) -> tuple[Line | None, list[Line]]:
    """Rows of words above the numbers are titles, but for the one with most words. Notes below them are left out."""
    first = next((k for k, line in enumerate(lines) if not all(map(_is_label, line.cells))), None)
    if first is None:
        raise InvalidInput(f"{path} has no numbers; write the table with a row to a line, as in 1,-1")
    body = lines[first:]
    while len(body[0].cells) > 1 and len(body[-1].cells) == 1 and _is_label(body[-1].cells[0]):
        body.pop()
    indent = min(next(k for k, cell in enumerate(line.cells) if cell) for line in body)
    body = [Line(place, cells[indent:]) for place, cells in body]
    above = [Line(place, cells[indent:]) for place, cells in lines[:first] if sum(map(bool, cells)) > 1]
    header = max(reversed(above), key=lambda line: min(len(set(line.cells) - {""}), len(body[0].cells)), default=None)
    if header and len(header.cells) >= len(body[0].cells) - 1:
        return header, body
    return (body[0], body[1:]) if _is_numbered_header(body) else (None, body)


def _is_numbered_header(body: list[Line]) -> bool:
    """Columns that are named by numbers show by their corner, if it cannot be a payoff that was left out."""
    (corner, *names), firsts = body[0].cells, [line.cells[0] for line in body[1:]]
    if not (names and firsts and all(firsts)):
        return False
    if not corner:
        return all(map(_is_label, firsts)) or (_count_up(names) and _count_up(firsts) and len(names) > 1)
    return "\\" in corner or (_count_up(names) and corner.isalpha() and bool(_CORNER.fullmatch(corner)))


def _has_row_labels(header: Line | None, lines: list[Line]) -> bool:
    firsts = [line.cells[0] for line in lines]
    if header and len(header.cells) == len(lines[0].cells) and _CORNER.fullmatch(header.cells[0]):
        return not re.fullmatch(r"p[12]", header.cells[0], re.IGNORECASE) or all(map(_is_label, firsts))
    return all(first and _is_label(first) for first in firsts)


def _count_up(cells: list[str]) -> bool:
    return any(cells == [str(start + k) for k in range(len(cells))] for start in (0, 1))


def _is_label(cell: str) -> bool:
    return _value(cell) is None and not _FAILED_NUMBER.fullmatch(cell[:LONGEST_NUMBER])


def _require_one_decimal_mark(lines: list[Line], separator: str) -> None:
    """1,250 and 1.250 may be thousands. Another decimal with the same mark settles it, as does 1.250 between commas."""
    pointed = [(place, cell) for place, cells in lines for cell in cells if "," in cell or "." in cell]
    marked = [(place, cell, "," if "," in cell else ".") for place, cell in pointed if _value(cell) is not None]
    certain = {mark for _, cell, mark in marked if not _THOUSANDS.fullmatch(cell)}
    if separator != ";" and "," not in certain:
        certain.add(".")
    for place, cell, mark in marked:
        if _THOUSANDS.fullmatch(cell) and certain != {mark}:
            whole = cell.replace(mark, "")
            raise InvalidInput(f"{place}: {cell} may be a decimal or thousands; write {whole}/1000 or {whole}")


def _value(cell: str) -> Number | None:
    number = parse(cell.removesuffix("%").replace(",", "."))
    return number / 100 if number is not None and cell.endswith("%") else number


def _number(cell: str, place: str, position: int) -> Number:
    if (number := _value(cell)) is None:
        found = f"{cell[:40]!r} is not a number" if cell else "the cell is empty"
        raise InvalidInput(f"{place}, entry {position}: {found}; write an integer, a decimal or a fraction such as 1/3")
    return number
