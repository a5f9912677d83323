"""The tree of a formula, from its printed symbols."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Transformer, UnexpectedToken
from lark import Token as Lexeme
from lark.lexer import Lexer

from symgibbs.papers.tex.tokens import Token, Unreadable, joined, shortened
from symgibbs.papers.tex.typography import MAX_DEPTH, commands, is_name

MAX_SIDE = 3_000
CLOSERS = {"(": ")", "[": "]", "\\{": "\\}", "{": "}"}
RELATIONS = {"=", "<", ">"} | commands(
    "le ge ne triangleq eqqcolon approx propto sim simeq cong equiv doteq asymp lesssim gtrsim ll gg in notin subset "
    "subseteq supset supseteq to leftrightarrow leftarrow gets mapsto perp preceq succeq prec succ lessapprox gtrapprox"
)
OPERATORS = commands("log ln exp int sum prod min max partial infty dots")
_KINDS = {
    **dict.fromkeys((",", ";", "\\mid", ":", "\\wedge"), "SEPARATOR"),
    **dict.fromkeys(RELATIONS, "RELATION"),
    **dict.fromkeys(("+", "-"), "SIGN"),
    **dict.fromkeys(("/", "\\cdot", "\\times", "\\otimes", "\\circ", "*"), "OPERATOR"),
    **dict.fromkeys(("_", "^"), "SCRIPT"),
    **dict.fromkeys(OPERATORS, "NAME"),
    **dict.fromkeys(("(", "[", "\\{"), "OPEN"),
    **dict.fromkeys((")", "]", "\\}"), "_CLOSE"),
    **dict.fromkeys(("\\dagger", "\\#", "\\sharp"), "NAME"),
    **{"'": "PRIME", "\\frac": "_FRACTION", "\\sqrt": "_ROOT", "\\underbrace": "_BRACE", "{": "_BEGIN", "}": "_END"},
}
_BEYOND = {
    "optima and limits": commands("sup inf lim limsup liminf arg argmin argmax"),
    "gradients": commands("nabla"),
    "matrices": commands("top det tr Tr intercal langle rangle odot"),
    "probabilities of events": commands("Pr cup cap setminus emptyset"),
}
_BEFORE_OPERAND = {"SEPARATOR", "RELATION", "SIGN", "OPERATOR", "OPEN", "_BEGIN", "SCRIPT", ""}
_AFTER_OPERAND = {",", ";", "\\mid", "|", "\\|", ")", "]", "}"}


class Tree(NamedTuple):
    """A `name`, `number` or `mark` (a sign or a separator); a `list`, `relation`, `sum` or `product`, with its marks
    among its parts; a `group`, `fraction`, `root` or `brace`; or a `script`: base, lower and upper, and primes.
    """

    kind: str
    text: str = ""
    parts: tuple[Tree, ...] = ()

    def __str__(self) -> str:
        return _latex(self)

    @property
    def operands(self) -> list[Tree]:
        return [part for part in self.parts if part.kind != "mark"]

    @property
    def marks(self) -> list[str]:
        return [part.text for part in self.parts if part.kind == "mark"]

    def spread(self, kind: str) -> list[Tree]:
        """The parts, if the tree is of this kind; or else the tree alone."""
        return list(self.parts) if self.kind == kind else [] if self == NOTHING else [self]

    def walk(self) -> Iterator[Tree]:
        yield self
        for part in self.parts:
            yield from part.walk()


NOTHING = Tree("nothing")


def gathered(kind: str, parts: Sequence[Tree]) -> Tree:
    return NOTHING if not parts else parts[0] if len(parts) == 1 else Tree(kind, "", tuple(parts))


@lru_cache(maxsize=20_000)
def _latex(tree: Tree) -> str:
    parts = [str(part) for part in tree.parts]
    match tree.kind:
        case "group":
            return joined((tree.text, parts[0], CLOSERS.get(tree.text, tree.text)))
        case "fraction":
            return f"\\frac{{{parts[0]}}}{{{parts[1]}}}"
        case "root":
            return f"\\sqrt{'' if parts[0] == '2' else f'[{parts[0]}]'}{{{parts[1]}}}"
        case "script":
            scripts = (
                mark + (text if len(text) == 1 else f"{{{text}}}")
                for mark, text in zip("_^", parts[1:], strict=True)
                if text
            )
            return parts[0] + tree.text + "".join(scripts)
        case "product":
            gaps = [" " * bool(re.search(r"[_^].$", part)) for part in parts]
            return joined(text for pair in zip(parts, gaps, strict=True) for text in pair).strip()
        case "mark":
            return {"\\mid": "|", ",": ", ", ";": "; ", "/": "/", "=": "="}.get(tree.text, f" {tree.text} ")
    return tree.text or joined(parts).strip()


def parse(symbols: Sequence[Token]) -> Tree:
    if not symbols:
        raise Unreadable("one side is empty")
    if len(symbols) > MAX_SIDE:
        raise Unreadable(f"one side may have {MAX_SIDE} symbols at most")
    try:
        return _as_tree(_parser().parse(_lexemes([symbol.text for symbol in symbols])))  # type: ignore[arg-type]
    except UnexpectedToken as error:
        found = "it ends too early" if error.token.type == "$END" else f"{error.token} is out of place"
        raise Unreadable(f"not a formula that can be read: {found}") from None


def _lexemes(texts: list[str]) -> list[Lexeme]:
    """Each symbol with its kind. A bar opens, closes or separates, according to what stands around it."""
    lexemes: list[Lexeme] = []
    opened: list[str] = []
    position = 0
    while position < len(texts):
        text, previous = texts[position], lexemes[-1] if lexemes else Lexeme("", "")
        following = texts[position + 1] if position + 1 < len(texts) else ")"
        expects_operand = previous.type in _BEFORE_OPERAND or previous in OPERATORS
        if text == "|" == following and opened[-1:] != ["|"]:
            text, position = "\\|", position + 1
        if (text, following) == ("|", "_") and opened[-1:] != ["|"]:
            kind = "NAME"  # a derivative's place
        elif text in ("|", "\\|"):
            kind = _bar(text, texts, position, expects_operand, opened)
            text = "\\mid" if (kind, text) == ("SEPARATOR", "|") else text
        elif text in ("*", "+", "-", "\\cdot", "\\circ", ".") and expects_operand and following in _AFTER_OPERAND:
            kind, text = "NAME", text.replace(".", "\\cdot")
        elif text in ("\\otimes", "<", "\\le") and previous.type == "_BEGIN":
            kind = "NAME"
        else:
            kind = _kind(text)
        if kind in ("OPEN", "_BEGIN"):
            opened.append(text)
        elif kind in ("_CLOSE", "_END") and (not opened or CLOSERS.get(last := opened.pop(), last) != text):
            raise Unreadable("its brackets do not match")
        if len(opened) > MAX_DEPTH:
            raise Unreadable(f"brackets may be nested {MAX_DEPTH} deep at most")
        lexemes.append(Lexeme(kind, text))
        position += 1
    if opened:
        raise Unreadable(f"the bracket {opened[-1]} is never closed")
    return lexemes


def _bar(bar: str, texts: list[str], position: int, expects_operand: bool, opened: list[str]) -> str:
    if expects_operand:
        return "OPEN"
    if opened[-1:] == [bar]:
        return "_CLOSE"
    depth = later = 0
    for text in texts[position + 1 :]:
        depth += (text in CLOSERS) - (text in CLOSERS.values())
        if depth < 0:
            break
        later += depth == 0 and text == bar
    return "OPEN" if later % 2 else "SEPARATOR"


def _kind(text: str) -> str:
    if text in _KINDS:
        return _KINDS[text]
    if re.fullmatch(r"[0-9]{0,100}\.?[0-9]{1,100}", text):
        return "NUMBER"
    if is_name(text):
        return "NAME"
    if text.startswith("\\text{"):
        raise Unreadable(f"it has prose inside it: {shortened(text)}")
    for subject, symbols in _BEYOND.items():
        if text in symbols:
            raise Unreadable(f"{subject} ({text}) are not read")
    raise Unreadable(f"{shortened(text)} is not notation that can be read")


def _as_tree(item: Tree | Lexeme) -> Tree:
    if isinstance(item, Tree):
        return item
    return Tree({"NAME": "name", "NUMBER": "number"}.get(item.type, "mark"), item.value)


class _Builder(Transformer):
    def __default__(self, kind: str, items: list[Any], meta: Any) -> Any:
        if kind.startswith("_"):
            return super().__default__(kind, items, meta)
        return Tree(str(kind), "", tuple(map(_as_tree, items)))

    def group(self, items: list[Any]) -> Tree:
        return Tree("group", items[0].value, (_as_tree(items[1]),))

    def script(self, items: list[Any]) -> Tree:
        base, *rest = map(_as_tree, items)
        scripts, primes = dict[str, Tree](), ""
        following = iter(rest)
        for mark in following:
            if mark.text == "'":
                primes += "'"
                continue
            if mark.text in scripts and base.kind == "script":
                raise Unreadable("it has three scripts of one kind in a row")
            if mark.text in scripts:  # {P^*}^2
                base = Tree("script", primes, (base, scripts.get("_", NOTHING), scripts.get("^", NOTHING)))
                scripts, primes = {}, ""
            scripts[mark.text] = next(following)
        return Tree("script", primes, (base, scripts.get("_", NOTHING), scripts.get("^", NOTHING)))


class _Prepared(Lexer):
    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, lexemes: Any) -> Iterator[Lexeme]:  # type: ignore[override]
        return iter(lexemes)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("formula.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer=_Prepared, transformer=_Builder())
