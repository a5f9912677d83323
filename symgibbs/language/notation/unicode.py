"""A LaTeX formula as one line of Unicode, so that a notation is written once and serves the terminal too."""

import re
from functools import lru_cache

lazy from pylatexenc.latex2text import LatexNodes2Text

from symgibbs.language.notation.names import groups

_LOWERED = dict(zip("0123456789ijkn", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ", strict=True))
_RAISED = dict(zip("0123456789n()*", "⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ⁽⁾*", strict=True))
_MARKS = {"bar": "\u0304", "overline": "\u0305", "hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303"}
_MARKS |= {"widetilde": "\u0303", "dot": "\u0307", "underline": "\u0332", "check": "\u030c", "vec": "\u20d7"}
_PRIVATE_USE = 0xE000
_WORDS = {"overline": "mean", "widehat": "hat", "widetilde": "tilde"}
_FONTS = {"mathrm", "operatorname", "mathcal", "mathbf", "mathsf", "mathit", "boldsymbol", "text"}
_SYMBOLS = {",": " ", ";": " ", " ": " ", "!": "", "quad": " ", "|": "‖", "sum": "Σ", "mid": "|", "prime": "'"}
_SYMBOLS |= {
    "allowbreak": "",
    "left": "",
    "right": "",
    "middle": "",
    "log": "log",
    "exp": "exp",
    "max": "max",
    "min": "min",
}


def to_unicode(latex: str) -> str:
    return re.sub(
        r" +(?=[ )])", "", _converted(latex.replace(r"\left.", "").replace(r"\operatorname*", r"\mathrm"))
    ).strip()


def _converted(latex: str) -> str:
    items, text = groups(latex)[::-1], ""

    def argument() -> str:
        while items and items[-1] == " ":
            items.pop()
        return _converted(items.pop()).strip() if items else ""

    while items:
        item = items.pop()
        command = item[1:] if item[0] == "\\" else None
        if item[0] == "{":
            text += _converted(item[1:-1])
        elif item in "_^":
            text += _script(item, argument())
        elif command == "frac":
            quotient = f"{_closed(argument())}/{_closed(argument())}"
            following = "".join(items[::-1][:3]).lstrip()
            text += f"({quotient})" if re.match(r"\w|\(|\\(?!right|leq|geq|neq|middle|quad)", following) else quotient
        elif command == "sqrt":
            text += f"√{_closed(argument())}"
        elif command in _MARKS:
            inside = argument()
            text += (
                inside[:1] + _MARKS[command] + inside[1:]
                if " " not in inside
                else f"{_WORDS.get(command, command)}({inside})"
            )
        elif command in ("mathbb", "textnormal") and items:
            text += _symbol(item + items.pop())
        elif command not in _FONTS:
            text += item if command is None else _SYMBOLS[command] if command in _SYMBOLS else _symbol(item)
    return text


def _closed(text: str) -> str:
    bare = text
    while (reduced := re.sub(r"\([^()]*\)|\{[^{}]*\}", "", bare)) != bare:
        bare = reduced
    return f"({text})" if re.search(r"[ /+-]", bare) else text


def _script(sign: str, text: str) -> str:
    small = _LOWERED if sign == "_" else _RAISED
    if all(character in small for character in text):
        return "".join(small[character] for character in text)
    return sign + (text if len(text) == 1 or (text[0], text[-1], text.count("(")) == ("(", ")", 1) else f"{{{text}}}")


@lru_cache(maxsize=512)
def _symbol(latex: str) -> str:
    latex = latex.replace(r"\textnormal", "")
    hidden = re.sub(r"\\texttt\{\\char(\d+)\}", lambda m: chr(_PRIVATE_USE + int(m[1])), latex)
    text = LatexNodes2Text().latex_to_text(hidden) or latex.lstrip("\\")
    return text.translate({_PRIVATE_USE + code: code for code in range(128)})
