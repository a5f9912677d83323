"""The two media that a theorem is written for: a LaTeX page, and Markdown with mathematics in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from symgibbs.language.notation.names import escaped
from symgibbs.latex.breaking import broken, width

ENVIRONMENTS = {"proved": "theorem", "conditional": "theorem", "refuted": "refutedclaim", "undecided": "undecidedclaim"}
TITLES = {"theorem": "Theorem", "refutedclaim": "Refuted claim", "undecidedclaim": "Undecided claim"}
_NUMBER, _SIGN, _INDENT = 3.5, 1.4, 2.0
_LOOSE = r"\allowdisplaybreaks\emergencystretch=\linewidth"  # better a loose line than one that runs into the margin


class Row(NamedTuple):
    """A line of a display. With no left side, it goes on from the row above. `label` gives it a number."""

    left: str
    sign: str
    right: str
    label: str = ""


class Page:
    """LaTeX for lines of `line_width` ems. `name` goes into the labels."""

    def __init__(self, name: str, line_width: float) -> None:
        self.name, self.line_width = name, line_width

    def text(self, words: str) -> str:
        return " " * words[:1].isspace() + escaped(words) + " " * (words[-1:].isspace() and bool(words.strip()))

    def inline(self, latex: str) -> str:
        room = self.line_width / 2
        pieces = [self._fitted(piece, self.line_width - 4, "") for piece in broken(latex, room, room)]
        return "$" + r" \allowbreak ".join(pieces) + "$"

    def label(self, line: int | None = None) -> str:
        return f"eq:{self.name}" + ("" if line is None else f":{line}")

    def cite(self, line: int) -> str:
        return rf"\eqref{{{self.label(line)}}}"

    def comments(self, lines: Sequence[str]) -> list[str]:
        return [f"% symgibbs: {' '.join(line.split())}" for line in lines]

    def display(self, rows: Sequence[Row], is_claim: bool = True) -> str:
        room = self.line_width - _NUMBER
        margin = max(width(row.left) for row in rows)
        beside = margin <= room / 3 or all(margin + _SIGN + width(row.right) <= room for row in rows)
        lines = [line for row in rows for line in self._lines(row, room, margin if beside else None)]
        environment = "align" if any(row.label for row in rows) else "align*"
        body = " \\\\\n".join(lines)
        body = body if environment == "align" else body.replace(r" \notag", "")
        return "\n".join(
            [*self.comments(["skip"] * (not is_claim)), rf"\begin{{{environment}}}", body, rf"\end{{{environment}}}"]
        )

    def _lines(self, row: Row, room: float, margin: float | None) -> list[str]:
        """With no margin, the left side stands on lines of its own."""
        lines = []
        if margin is None and row.left:
            first, *others = self._pieces(row.left, room, room - _INDENT)
            lines += [f"& {first}", *(rf"&\qquad {piece}" for piece in others)]
        start = r"&\quad" if margin is None else f"{row.left} &"
        room -= (margin or 1) + _SIGN
        first, *others = self._pieces(row.right, room, room - 1)
        lines += [f"{start} {row.sign} {first}".strip(), *(rf"&\qquad {piece}" for piece in others)]
        end = rf" \label{{{row.label}}}" if row.label else r" \notag"
        return [line + r" \notag" for line in lines[:-1]] + [lines[-1] + end]

    def _pieces(self, latex: str, first: float, later: float) -> list[str]:
        return [self._fitted(piece, first, r"\displaystyle ") for piece in broken(latex, first, later)]

    def _fitted(self, latex: str, room: float, style: str) -> str:
        """What cannot be broken is shrunk."""
        return latex if width(latex) <= room + 1 else rf"\resizebox{{{room:.1f}em}}{{!}}{{\({style}{latex}\)}}"

    def aside(self, sentence: str) -> str:
        return rf"{{\raggedright\upshape\small {sentence}\par}}"

    def theorem(self, status: str, title: str, body: list[str]) -> str:
        kind = ENVIRONMENTS[status]
        heading = rf"\begin{{{kind}}}" + (f"[{{{escaped(title)}}}]" if title else "")
        return "\n".join([heading + rf"\label{{thm:{self.name}}}", _LOOSE, *body, rf"\end{{{kind}}}"])

    def evidence(self, title: str, body: list[str]) -> str:
        heading = r"\begin{proof}" + ("" if title == "Proof" else f"[{title}]")
        return "\n".join([heading, _LOOSE, *body, r"\end{proof}"])


class Notebook(Page):
    """Markdown. Lines are numbered by tags, since a notebook resolves no labels."""

    def __init__(self) -> None:
        super().__init__("", 46)

    def text(self, words: str) -> str:
        plain = re.sub(r"\s+", " ", words)
        return re.sub(r"[\\`*_\[\]<>&#|~!]|\$", lambda m: "<span>$</span>" if m[0] == "$" else f"&#{ord(m[0])};", plain)

    def inline(self, latex: str) -> str:
        return f"${_for_browser(latex)}$"

    def label(self, line: int | None = None) -> str:
        return "" if line is None else str(line)

    def cite(self, line: int) -> str:
        return f"({line})"

    def comments(self, lines: Sequence[str]) -> list[str]:
        return []

    def display(self, rows: Sequence[Row], is_claim: bool = True) -> str:
        latex = re.sub(r"\\label\{(\d+)\}", r"&& (\1)", super().display(rows).replace(r" \notag", ""))
        return "\n$$\n" + _for_browser(re.sub(r"\{align\*?\}", "{aligned}", latex)) + "\n$$\n"

    def _fitted(self, latex: str, room: float, style: str) -> str:
        return latex

    def aside(self, sentence: str) -> str:
        return sentence

    def theorem(self, status: str, title: str, body: list[str]) -> str:
        heading = f"**{TITLES[ENVIRONMENTS[status]] if status else 'Statement'}**"
        return "\n".join([heading + (f" ({self.text(title)})." if title else "."), *body])

    def evidence(self, title: str, body: list[str]) -> str:
        return "\n".join([f"*{title}.*", *body, "∎"])


def _for_browser(latex: str) -> str:
    """Markdown must not meet `<` before a letter, and MathJax knows neither `\\char` nor `\\allowbreak`."""
    latex = re.sub(r"\\texttt\{\\char(\d+)\}", lambda m: rf"}}\unicode{{{m[1]}}}\textnormal{{", latex)
    return latex.replace(r"\allowbreak{}", "").replace("<", r"\lt ").replace(">", r"\gt ")
