"""Names and prose in LaTeX. A name that is plain mathematics stays so; whatever else a user wrote stays text."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau upsilon"
_CAPITAL = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P . Sigma T Upsilon Phi X Psi Omega"
_LETTERS = {
    **dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", f"{_SMALL} phi chi psi omega".split(), strict=True)),
    **{chr(0x391 + k): name for k, name in enumerate(_CAPITAL.split()) if name != "."},
    **{"ϵ": "epsilon", "ϕ": "phi", "ϑ": "vartheta", "ℓ": "ell", "µ": "mu"},
}
_WORDS = {*_LETTERS.values(), "varphi", "varepsilon", "varrho", "varpi", "star", "dagger", "infty"}
_ACCENTS = "hat|bar|tilde|widehat|widetilde|overline|underline|check|dot|vec"
_FONTS = "mathrm|mathbf|mathsf|mathit|mathcal|mathbb|boldsymbol|operatorname"
_SIGNS = {"mid", "ast", "prime", "circ", "top", "cdot", "to", "otimes", "times"}
_SPECIAL = {"\\": "92", "{": "123", "}": "125", "_": "95", "^": "94", "~": "126", '"': "34", "`": "18"}
_IN_MATH = {"<": "<", ">": ">", "|": "|", "‖": r"\|", "≪": r"\ll", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "−": "-"}
_IN_MATH |= {"∞": r"\infty", "∫": r"\int", "→": r"\to", "√": r"\surd", "×": r"\times", "·": r"\cdot", "Σ": r"\Sigma"}
_IN_TEXT = {
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "…": r"\dots{}",
    "§": r"\(\S\)",
    "ß": r"\ss{}",
}
_IN_TEXT |= {"ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}", "œ": r"\oe{}", "ı": r"\i{}"}
_IN_TEXT |= {"$": r"\(\$\)", "%": r"\%", "&": r"\&", "#": r"\#", "_": r"\_\allowbreak{}", "[": "{[}", "]": "{]}"}
_MARKS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)


def escaped(text: str) -> str:
    """Text that pdflatex sets as it is written, with the fonts of a minimal TeX installation."""
    words = (re.findall(".{1,24}", word) for word in unicodedata.normalize("NFC", text).split())
    return " ".join(r"\allowbreak{}".join("".join(map(_escaped_character, run)) for run in word) for word in words)


def _escaped_character(character: str) -> str:
    if character in _IN_TEXT:
        return _IN_TEXT[character]
    if character in _SPECIAL:
        return rf"\texttt{{\char{_SPECIAL[character]}}}"
    if character in _IN_MATH or character in _LETTERS:
        return rf"\({_IN_MATH.get(character) or _word(_LETTERS[character])}\)"
    if character.isascii() and character.isprintable():
        return character
    base, *marks = list(unicodedata.normalize("NFKD", character))
    if (base.isascii() and base.isprintable()) or base in _LETTERS:
        text = _escaped_character(base)
        script = {"<sub>": "textsubscript", "<super>": "textsuperscript"}.get(_decomposition_kind(character))
        for mark in marks:
            if not unicodedata.combining(mark):
                text += _escaped_character(mark)
            elif mark in _MARKS and base.isascii():
                text = rf"\{_MARKS[mark]}{{{text}}}"
        return rf"\{script}{{{text}}}" if script else text
    return rf"\allowbreak{{}}(U+{ord(character):04X})"


def _decomposition_kind(character: str) -> str:
    return unicodedata.decomposition(character).partition(" ")[0]


class Name(NamedTuple):
    """A letter with its decorations, each in LaTeX."""

    base: str
    lower: str = ""
    upper: str = ""
    primes: int = 0

    def __str__(self) -> str:
        upper = self.upper + r"\prime" * self.primes if self.upper else ""
        marks = f"^{{{upper}}}" if upper else "'" * self.primes
        return self.base + marks + (f"_{{{self.lower}}}" if self.lower else "")

    def primed(self) -> Name:
        return self._replace(primes=self.primes + 1)


def groups(latex: str) -> list[str]:
    """The tokens of a formula, with each outermost pair of braces as one."""
    items: list[str] = []
    depth = 0
    for token in TOKEN.findall(latex):
        if depth > 0:
            items[-1] += token
        else:
            items.append(token)
        depth += (token == "{") - (token == "}")
    return items


def parse_name(latex: str) -> Name:
    """Split LaTeX that someone chose as a name into its letter, scripts and primes."""
    parts: dict[str, list[str]] = {"": [], "_": [], "^": []}
    mode, primes = "", 0
    for item in groups(latex):
        if item == "'":
            primes += 1
        elif item in "_^":
            mode = item
            parts[mode].append("")
        elif mode:
            parts[mode][-1] += item[1:-1] if item[0] == "{" and not parts[mode][-1] else item
        else:
            parts[""].append(item)
    return Name("".join(parts[""]), ",".join(parts["_"]), ",".join(parts["^"]), primes)


@lru_cache(maxsize=4096)
def math_name(name: str) -> Name:
    """`P_1`, `P1`, `theta'`, `π_ref` and `P_{Y|X}` as a mathematician writes them."""
    latex = "".join(f" {_word(_LETTERS[c])} " if c in _LETTERS else c for c in name)
    if not _is_mathematics(latex) or (" " in name.strip() and "\\" not in name):
        return Name(rf"\textnormal{{{escaped(name)}}}")
    latex = re.sub(r"^(\s*\\?[A-Za-z]+)\s*(\d+)(?=$|['_^])", r"\1_\2", latex)
    latex = re.sub(
        rf"\\(?:{_FONTS})\{{[A-Za-z]*\}}|\\[A-Za-z]+|([A-Za-z]+)", lambda m: _word(m[1]) if m[1] else m[0], latex
    )
    parsed = parse_name(latex)
    base, lower, upper = (re.sub(r"\s+(?![A-Za-z])", "", part).strip() for part in parsed[:3])
    return Name(base, lower, upper, parsed.primes)


def _word(word: str) -> str:
    word = {"lam": "lambda", "lamda": "lambda"}.get(word, word)
    if len(word) == 1 or (word.isupper() and len(word) <= 3):
        return word
    return f"\\{word}" if word in _WORDS else rf"\mathrm{{{word}}}"


def _is_mathematics(latex: str) -> bool:
    """Whether the name is made of letters, signs, accents and balanced scripts, so that it can only be typeset."""
    bare = re.sub(rf"\\(?:{_ACCENTS}|{_FONTS})(?=\{{| +\\?[A-Za-z])", "", latex)
    bare = re.sub(r"\\([A-Za-z]+)", lambda m: "x" if m[1] in _WORDS | _SIGNS else m[0], bare).replace(" ", "")
    atom = r"[A-Za-z0-9|,=()*+\-/]"
    inner = rf"\{{(?:{atom}(?:_{atom}|'*\^{atom}|'*))+\}}"
    while (reduced := re.sub(inner, "x", bare)) != bare:
        bare = reduced
    return bool(re.fullmatch(rf"[A-Za-z][A-Za-z0-9]*'*(?:[_^]{atom}+'*)*", bare))
