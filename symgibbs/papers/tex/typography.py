"""From a formula's tokens to what it prints: one token for each symbol, and none for spacing, sizes or decoration.

Braces remain only around scripts and the parts of fractions and roots. A name keeps its font and accents, as in
`\\bar{\\mathcal{G}}`, and an upright word is one name, `\\mathrm{KL}`. Prose is one token, `\\text{...}`.
"""

import re
import unicodedata
from collections.abc import Sequence

from symgibbs.papers.tex.tokens import Stream, Token, Unreadable, joined, shortened, spelled

MAX_DEPTH = 40
MAX_SYMBOLS = 20_000
ROW, GAP, ANY_SIGN = "\\\\", "\\quad", "\\approx"


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho "
    "sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "ell imath jmath"
)
_INVISIBLE = {" ", "~", "\\ ", "\\,", "\\;", "\\:", "\\!", "\\>", "\\/", "$", "\\(", "\\)"} | commands(
    "par nonumber notag displaystyle textstyle scriptstyle limits nolimits middle delimsize allowbreak nonscript relax "
    "big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm biggm Biggm thinspace medspace thickspace "
    "enspace negthinspace negmedspace negthickspace qedhere xspace protect strut mathstrut IEEEnonumber IEEEyesnumber "
    "IEEEyessubnumber IEEEnosubnumber IEEEeqnarraynumspace small footnotesize scriptsize normalsize large nobreak "
    "displaybreak hfill mathopen mathclose mathrel mathbin mathord mathinner mathpunct boxed mathclap mathllap "
    "mathrlap shoveleft shoveright lefteqn cancel bcancel xcancel qed IEEEQEDhere IEEEQEDhereeqn numberthis"
)
_WITH_INVISIBLE_ARGUMENT = commands(
    "hspace vspace phantom hphantom vphantom tag color textcolor scalebox mspace noalign"
)
_SYNONYMS = {
    written: meant
    for meant, spellings in {
        "\\le": "\\leq \\leqslant \\leqq ≤ ⩽",
        "\\ge": "\\geq \\geqslant \\geqq ≥ ⩾",
        "\\ne": "\\neq ≠",
        "\\triangleq": "\\coloneqq \\coloneq \\defeq \\eqdef \\Coloneqq ≜ ≔",
        "\\eqqcolon": "\\eqcolon",
        ":": "\\colon \\vcentcolon",
        "|": "\\vert \\lvert \\rvert",
        "\\|": "\\Vert \\lVert \\rVert \\parallel ‖ ∥",
        "\\to": "\\rightarrow \\longrightarrow →",
        "\\leftrightarrow": "\\longleftrightarrow ↔",
        "\\perp": "\\bot \\Perp \\upmodels ⊥ ⟂ ⫫",
        "\\frac": "\\dfrac \\tfrac \\cfrac \\nicefrac \\sfrac",
        "\\{": "\\lbrace",
        "\\}": "\\rbrace",
        "[": "\\lbrack",
        "]": "\\rbrack",
        "(": "\\lparen",
        ")": "\\rparen",
        "*": "\\ast \\star",
        "-": "− –",
        "'": "\\prime ′",
        "\\cdot": "\\bullet · ⋅",
        "\\quad": "\\qquad",
        "\\left": "\\mleft",
        "\\right": "\\mright",
        "\\dots": "\\ldots \\cdots \\dotsc \\dotsb",
        "\\hat": "\\widehat",
        "\\tilde": "\\widetilde",
        "\\bar": "\\overline \\widebar",
        "\\mathbf": "\\bm \\boldsymbol \\pmb \\textbf",
        "\\mathbb": "\\mathds \\mathbbm \\Bbb",
        "\\mathrm": "\\operatorname \\operatornamewithlimits \\mathup",
        "\\text": "\\textrm \\textnormal \\textup \\mbox \\hbox \\textsf \\textit \\textsc \\texttt \\emph",
        "\\intertext": "\\shortintertext",
        "\\overset": "\\stackrel \\underset",
        "\\underbrace": "\\overbrace \\underbracket \\overbracket",
        **dict(
            zip(("\\ll", "\\int", "\\sum", "\\sim", "\\in", "\\otimes", "\\times", "\\mid"), "≪∫∑∼∈⊗×∣", strict=True)
        ),
    }.items()
    for written in spellings.split()
}
_FONTS = commands("mathrm mathbf mathbb mathcal mathscr mathsf mathfrak mathit mathtt")
_ACCENTS = commands("hat tilde bar check breve dot ddot vec underline mathring acute grave")
_SWITCHES = {"\\rm": "\\mathrm", "\\bf": "\\mathbf", "\\cal": "\\mathcal", "\\sf": "\\mathsf", "\\it": "\\mathit"}
_BARE_WORDS = {"KL", "TV", "JS", "JSD", "ELBO", "Var", "Cov", "log", "ln", "exp", "min", "max", "sup", "inf"}
_FUNCTIONS = {"log", "ln", "exp", "min", "max", "sup", "inf", "lim", "argmin", "argmax", "det", "tr", "Tr", "Pr"}
_PROSE_WORDS = {"and", "or", "if", "iff", "for", "where", "with", "when", "whenever", "so", "then", "by", "since", "as"}
_PAIRS = {
    (":", "="): "\\triangleq",
    ("=", ":"): "\\eqqcolon",
    ("<", "="): "\\le",
    (">", "="): "\\ge",
    ("<", "<"): "\\ll",
    ("\\perp", "\\perp"): "\\perp",
    ("\\mid", "\\mid"): "\\|",
    ("\\not", "="): "\\ne",
}
_ALIGNED = {"split": 0, "aligned": 0, "gathered": 0, "multlined": 0, "alignedat": 1, "array": 1, "IEEEeqnarraybox": 1}


def is_name(text: str) -> bool:
    return (len(text) == 1 and text.isalpha()) or text in GREEK or text.partition("{")[0] in _FONTS | _ACCENTS


def printed(tokens: Sequence[Token], depth: int = 0) -> list[Token]:
    if depth > MAX_DEPTH or len(tokens) > MAX_SYMBOLS:
        raise Unreadable(f"a display may have {MAX_SYMBOLS} symbols, nested {MAX_DEPTH} deep, at most")
    stream, symbols = Stream(tokens), list[Token]()
    while stream:
        token = stream.pop()
        token = token.saying(_SYNONYMS.get(token.text) or _greek(token.text))
        if token.text == "\\over":
            return [
                token.saying("\\frac"),
                *_braced(symbols, token),
                *_braced(printed(stream.rest(), depth + 1), token),
            ]
        for symbol in _symbols(token, stream, depth):
            last = symbols[-1].text if symbols else ""
            if (last, symbol.text) in _PAIRS:
                symbols[-1] = symbols[-1].saying(_PAIRS[last, symbol.text])
            elif re.fullmatch(r"[0-9.]*[0-9]|\.", last) and re.fullmatch("[0-9]+", symbol.text):
                digits = symbols.pop().text + symbol.text
                if last == "." and symbols and symbols[-1].text.isdecimal():
                    digits = symbols.pop().text + digits
                symbols.append(symbol.saying(digits))
            else:
                symbols.append(symbol)
    return symbols


def _greek(text: str) -> str:
    if len(text) == 1 and "Α" <= text <= "ω":
        letter = unicodedata.name(text, "?").split()[-1].replace("LAMDA", "LAMBDA")
        return "\\" + (letter.lower() if text.islower() else letter.title())
    return text


def _braced(symbols: list[Token], at: Token) -> list[Token]:
    return [at.saying("{"), *symbols, at.saying("}")]


def _symbols(token: Token, stream: Stream, depth: int) -> list[Token]:
    """What one token prints, with the arguments that it takes from the stream."""

    def argument() -> list[Token]:
        return printed(_script_argument(stream), depth + 1)

    text = token.text
    if text.isalpha():
        return [_word(token, text)] if text in _BARE_WORDS else [token.saying(letter) for letter in text]
    if text == "{":
        return printed(stream.until("}"), depth + 1)
    if text == "}":
        raise Unreadable("a brace is closed that was never opened")
    if text in ("_", "^"):
        return _script(token, argument())
    if text == "\\frac":
        return [token, *_braced(argument(), token), *_braced(argument(), token)]
    if text == "\\sqrt":
        index = printed(stream.optional() or [token.saying("2")], depth + 1)
        return [token, *_braced(index, token), *_braced(argument(), token)]
    if text in _FONTS or text in _ACCENTS:
        stream.take("*")
        return _decorated(token, argument())
    if text in _SWITCHES:
        return _decorated(token.saying(_SWITCHES[text]), printed(stream.rest(), depth + 1))
    if text in ("\\text", "\\intertext"):
        return _text(token, stream.argument())
    if text == "\\overset":
        return _overset(spelled(stream.argument()), argument())
    if text == "\\underbrace":
        return _underbraced(token, argument(), stream)
    if text == "\\mathop":
        inner = argument()
        return _decorated(token.saying("\\mathrm"), inner) if len(inner) > 1 and _is_word(inner) else inner
    return _layout(token, stream)


def _layout(token: Token, stream: Stream) -> list[Token]:
    text = token.text
    if text in ("\\left", "\\right"):
        stream.take(".")
    elif text in _WITH_INVISIBLE_ARGUMENT:
        stream.take("*")
        stream.optional()
        stream.argument()
    elif text in ("\\smash", "\\MoveEqLeft"):
        stream.optional()
    elif text in ("\\kern", "\\mkern", "\\hskip", "\\mskip"):
        while not stream.pop().text.isalpha():
            pass
    elif text in ("\\IEEEeqnarraymulticol", "\\resizebox"):
        stream.argument(), stream.argument()
    elif text in ("\\label", "\\eqref", "\\ref", "\\cref", "\\Cref", "\\cite"):
        name = stream.word()
        return [token.saying(f"\\label{{{name}}}" if text == "\\label" else "\\text{(reference)}")]
    elif text == ROW:
        stream.take("*", past_spaces=False)
        if stream.peek(past_spaces=False) == "[":
            stream.optional()
        return [token]
    elif environment := re.fullmatch(r"\\(begin|end)\{(.*?)\*?\} ", text):
        return _environment(token, environment[1], environment[2], stream)
    elif text not in _INVISIBLE:
        return [token]
    return []


def _environment(token: Token, end: str, name: str, stream: Stream) -> list[Token]:
    if name not in _ALIGNED:
        return [token.saying(f"\\{end}{{{name}}}")]
    if end == "begin":
        position = stream.optional()
        if position and spelled(position) not in ("t", "b", "c"):
            stream.push([token.saying("["), *position, token.saying("]")])
        for _ in range(_ALIGNED[name]):
            stream.argument()
    return [token.saying(f"\\{end}{{{'array' if name == 'array' else 'aligned'}}}")]


def _script_argument(stream: Stream) -> list[Token]:
    """An argument; TeX lets `x_\\mathrm{a}` and `e^\\frac{1}{2}` go without braces."""
    braced = stream.peek() == "{"
    tokens = stream.argument()
    command = "" if braced else _SYNONYMS.get(tokens[0].text, tokens[0].text)
    for _ in range(2 if command == "\\frac" else command in _FONTS | _ACCENTS | {"\\text"}):
        tokens += _braced(stream.argument(), tokens[0])
    return tokens


def _script(token: Token, symbols: list[Token]) -> list[Token]:
    if all(symbol.text == "'" for symbol in symbols):
        return symbols
    letters = "".join(symbol.text for symbol in symbols)
    if token.text == "_" and re.fullmatch("[a-z]{3,}", letters) and letters not in "ijkl uvwxyz abcd":
        symbols = [_word(token, letters)]
    return [token, *_braced(symbols, token)]


def _is_word(symbols: list[Token]) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9.-]*", "".join(symbol.text for symbol in symbols)))


def _word(token: Token, word: str) -> Token:
    return token.saying(f"\\{word}" if word in _FUNCTIONS else f"\\mathrm{{{word}}}")


def _decorated(decoration: Token, symbols: list[Token]) -> list[Token]:
    font = decoration.text in _FONTS
    if font and symbols and symbols[0].text == "d" and len(symbols) == 2 and not symbols[1].text.islower():
        return symbols  # \mathrm{dP}
    if font and len(symbols) > 1 and _is_word(symbols):
        return [_word(decoration, "".join(symbol.text for symbol in symbols))]
    if not symbols or (font and symbols[0].text.startswith(("\\mathrm{", "\\log", "\\exp", "\\ln"))):
        return symbols
    first, *rest = symbols
    if (is_name(first.text) or first.text == "1") and (not rest or rest[0].text in ("_", "^", "'")):
        return [first.saying(f"{decoration.text}{{{first.text}}}"), *rest]
    if decoration.text == "\\mathrm":
        return symbols
    return [decoration.saying(f"{decoration.text} of {shortened(spelled(symbols), 30)}")]


def _text(token: Token, tokens: list[Token]) -> list[Token]:
    """One word is a name. Anything else is prose."""
    words = joined(t.text for t in tokens if t.text not in ("{", "}", "\\rm", "\\tiny", "\\scriptsize")).strip()
    if token.text == "\\text" and re.fullmatch("[A-Za-z][A-Za-z0-9-]*", words) and words.lower() not in _PROSE_WORDS:
        return [_word(token, words)]
    if words in ("", ",", ".", ";"):
        return [token.saying(words)] if words else []
    return [token.saying(f"{token.text}{{{spelled(tokens)}}}")]


def _overset(note: str, symbols: list[Token]) -> list[Token]:
    """A note over a sign is dropped, unless it changes what the sign means."""
    word = re.sub(r"\\(math|text)[a-z]*|\\(rm|tiny|scriptsize|scriptscriptstyle)|[{}\s.$]", "", note).lower()
    if len(symbols) != 1 or is_name(symbols[0].text):
        return [symbol.saying("\\overset on a term") for symbol in symbols[:1]]
    if symbols[0].text == "=" and word in ("def", "\\delta", "\\triangle", "\\vartriangle", "\\bigtriangleup", "df"):
        return [symbols[0].saying("\\triangleq")]
    changed = word in ("d", "c", "+", "+c", "?", "!", "\\cdot", "", "law", "set", "const", "\\sim") or "\\to" in word
    return [symbols[0].saying(ANY_SIGN)] if changed and note else symbols


def _underbraced(token: Token, symbols: list[Token], stream: Stream) -> list[Token]:
    """The brace groups what it spans, unless that begins with the sign that joins it to what stands before."""
    if stream.take("_") or stream.take("^"):
        _script_argument(stream)
    depth, is_sum = 0, False
    for symbol in symbols[1:]:
        depth += (symbol.text in ("(", "[", "{", "\\{")) - (symbol.text in (")", "]", "}", "\\}"))
        is_sum |= depth == 0 and symbol.text in ("+", "-")
    if is_sum and symbols[0].text not in ("+", "-", "(", "[", "\\{"):
        return [token.saying("\\underbrace"), *_braced(symbols, token)]
    return symbols
