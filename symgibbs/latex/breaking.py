"""Breaking a formula into lines, from an estimate of its width in ems of Computer Modern that errs on the wide side."""

import re
from functools import lru_cache
from itertools import accumulate, pairwise

from symgibbs.language.notation.names import groups

_WIDTHS = {"i": 0.36, "j": 0.47, "l": 0.33, "t": 0.37, "m": 0.88, "w": 0.75, "f": 0.6, "n": 0.6, "M": 1.08, "W": 1.09}
_WIDTHS |= {"I": 0.52, "X": 0.91, "N": 0.92, "H": 0.92, "K": 0.93, "(": 0.39, ")": 0.39, "[": 0.28, "]": 0.28}
_WIDTHS |= {"|": 0.28, "'": 0.3, ",": 0.28, ";": 0.28, ".": 0.28, "/": 0.5, " ": 0, r"\,": 0.17, r"\|": 0.5}
_WIDTHS |= {r"\int": 1.17, r"\sum": 1.8, r"\log": 1.45, r"\exp": 1.7, r"\max": 2.2, r"\min": 2, r"\quad": 1}
_WIDTHS |= {r"\left": 0.3, r"\right": 0.3, r"\middle": 0.1, r"\sqrt": 1, r"\operatorname": 0.34, r"\infty": 1}
_SIGNS = {
    "+",
    "-",
    "=",
    "<",
    ">",
    r"\leq",
    r"\geq",
    r"\neq",
    r"\ll",
    r"\sim",
    r"\otimes",
    r"\times",
    r"\mapsto",
    r"\to",
}
_STYLES = {r"\mathrm", r"\mathcal", r"\mathbb", r"\text", r"\textnormal", r"\bar", r"\overline", r"\hat", r"\tilde"}
_SCRIPT = 0.82
LINE_COST, DEPTH_COST, PRODUCT_COST = 10, 12, 30


@lru_cache(maxsize=4096)
def width(latex: str, small: bool = False) -> float:
    return sum(width for _, width in _boxes(latex, small))


def _boxes(latex: str, small: bool = False) -> list[tuple[str, float]]:
    """The pieces of a formula that cannot be broken, with their widths."""
    items, boxes = groups(latex)[::-1], []
    while items:
        item = items.pop()
        if item == r"\frac" and len(items) > 1:
            above, below = items.pop(), items.pop()
            boxes.append((item + above + below, max(width(above, small), width(below, small)) + 0.3))
        elif item in ("_", "^") and items and boxes:
            text, size = item + items[-1], width(items.pop(), True)
            if len(items) > 1 and items[-1] in ("_", "^"):
                text, size = text + items.pop() + items[-1], max(size, width(items.pop(), True))
            base, own = boxes.pop()
            boxes.append((base + text, max(own, size * _SCRIPT) if base == r"\sum" else own + size * _SCRIPT + 0.05))
        elif item in (r"\left", r"\right", r"\middle") and items:
            boxes.append((item + items[-1], _WIDTHS[item] + _token_width(items.pop(), small)))
        elif item[0] == "{":
            spaces = item.count(" ") * 0.34 if boxes and boxes[-1][0].startswith(r"\text") else 0
            boxes.append((item, width(item[1:-1], small) + spaces))
        else:
            boxes.append((item, _token_width(item, small)))
    return boxes


def _token_width(token: str, small: bool) -> float:
    if token in _SIGNS:
        return 0.8 if small else 1.22 if token in "+-" else 1.4
    if token in _STYLES:
        return 0
    space = 0.17 * (token in ",;" and not small)
    return space + _WIDTHS.get(
        token, 0.5 if token.isdigit() else 0.8 if token.isupper() else 0.56 if len(token) == 1 else 0.68
    )


def broken(latex: str, first: float, later: float) -> list[str]:
    """The lines of a formula: the first at most `first` ems wide and the others `later`, where that is possible."""
    if width(latex) <= first:
        return [latex]
    texts, widths = map(list, zip(*_boxes(latex), strict=True))
    ends = [0, *accumulate(widths)]
    costs = _break_costs(texts)
    best: dict[int, tuple[float, int]] = {0: (0, 0)}
    for end in [*costs, len(texts)]:
        options: list[tuple[float, int]] = []
        for start in reversed(best):
            room, used = first if start == 0 else later - 1.3, ends[end] - ends[start]
            if used > room and options:
                break
            misfit = 1000 * (used - room) if used > room else 4 * (1 - used / room) ** 2
            options.append((best[start][0] + misfit + LINE_COST + costs.get(end, 0), start))
        best[end] = min(options)
    cuts = [len(texts)]
    while cuts[0]:
        cuts.insert(0, best[cuts[0]][1])
    _fix_split_brackets(texts, cuts)
    lines = ["".join(texts[start:end]).strip() for start, end in pairwise(cuts)]
    return [re.sub(r"^\\, ", lambda _: r"\times ", line) for line in lines]


def _break_costs(texts: list[str]) -> dict[int, float]:
    """Where a line may start. A sum breaks best, and outside its brackets."""

    def is_short_call(place: int) -> bool:
        return ")" in texts[place : place + 6] and "(" in texts[max(place - 8, 0) : place]

    costs: dict[int, float] = {}
    depth = 0
    for place, text in enumerate(texts):
        spaced = place > 1 and texts[place - 1] == " "
        if spaced and text in _SIGNS - {r"\mapsto"}:
            costs[place] = DEPTH_COST * depth
        elif spaced and (text == r"\," or texts[place - 2] in (",", ";")):
            costs[place] = DEPTH_COST * depth + PRODUCT_COST * (1 if text == r"\," else 2 * is_short_call(place))
        depth += bool(re.match(r"\\left|\($", text)) - bool(re.match(r"\\right|\)", text))
    return costs


def _fix_split_brackets(texts: list[str], cuts: list[int]) -> None:
    r"""`\left` and `\right` must be on one line, so a pair that a break parts gets a fixed size."""
    opened: list[list[int]] = []
    for place, text in enumerate(texts):
        if text.startswith(r"\left") and not text[5:].isalpha():
            opened.append([place])
        elif text.startswith(r"\middle") and opened:
            opened[-1].append(place)
        elif text.startswith(r"\right") and not text[6:].isalpha() and opened:
            pair = [*opened.pop(), place]
            if any(pair[0] < cut <= place for cut in cuts):
                size = (
                    r"\bigg" if {r"\int", r"\frac"} & {text[:5].strip() for text in texts[pair[0] : place]} else r"\Big"
                )
                for member in pair:
                    side = {r"\lef": "l", r"\rig": "r"}.get(texts[member][:4], "")
                    texts[member] = size + side + re.sub(r"^\\(left|right|middle)", "", texts[member])
