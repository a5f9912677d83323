"""What can be told from the way a name is written: its letter, its labels, and whether it fits a pattern."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from symgibbs.papers.tex.syntax import NOTHING, OPERATORS, Tree, gathered
from symgibbs.papers.tex.typography import GREEK, commands

PLACEHOLDER, ANY_POINT = Tree("name", "\\cdot"), Tree("name", "y")
LONGEST_COMPOUND = 6
FUNCTIONS = ("\\log", "\\ln", "\\exp")
BAR, COMMA = Tree("mark", "\\mid"), Tree("mark", ",")
DENSITY_LETTERS = {"p", "q", "\\pi"}
MEASURE_LETTERS = DENSITY_LETTERS | set("PQ") | commands("mu nu rho")
FUNCTION_LETTERS = set("fghruvw") | commands("ell phi varphi psi imath jmath")
_WHOLE_SPACE = re.compile(r"\\math(cal|scr|sf)\{[XYZWMHUV]\}|\\mathbb\{R\}|\\Omega|\\Theta")


def named(text: str) -> Tree:
    return Tree("name", text)


def head(tree: Tree) -> str:
    """A name without its scripts; nothing, if the tree is not a name."""
    return head(tree.parts[0]) if tree.kind == "script" else tree.text if tree.kind == "name" else ""


@lru_cache(maxsize=4096)
def letter(tree: Tree) -> str:
    """A name's letter, or its word, without font, accents and scripts."""
    return head(tree).rpartition("{")[2].rstrip("}")


def is_letter(tree: Tree) -> bool:
    text = letter(tree)
    return text in GREEK or (len(text) == 1 and text.isalpha())


def is_name(tree: Tree) -> bool:
    return letter(tree).lstrip("\\")[:1].isalpha() and head(tree) not in OPERATORS and letter(tree) != "\\cdot"


def is_capital(tree: Tree) -> bool:
    return is_letter(tree) and letter(tree).lstrip("\\")[0].isupper()


def is_small(tree: Tree) -> bool:
    return is_letter(tree) and not is_capital(tree)


def is_set(tree: Tree) -> bool:
    return head(tree).startswith(("\\mathcal", "\\mathscr")) or head(tree) in ("A", "B", "\\Omega")


def is_whole_space(tree: Tree) -> bool:
    if tree.kind == "product":
        return set(tree.marks) == {"\\times"} and all(map(is_whole_space, tree.operands))
    return bool(_WHOLE_SPACE.fullmatch(head(tree))) and lower(tree) == NOTHING


def lower(tree: Tree) -> Tree:
    return tree.parts[1] if tree.kind == "script" else NOTHING


def upper(tree: Tree) -> Tree:
    return tree.parts[2] if tree.kind == "script" else NOTHING


def rescripted(tree: Tree, below: Tree, above: Tree, primes: str | None = None) -> Tree:
    base, own_primes = (tree.parts[0], tree.text) if tree.kind == "script" else (tree, "")
    primes = own_primes if primes is None else primes
    return Tree("script", primes, (base, below, above)) if primes or {below, above} != {NOTHING} else base


def without_upper(tree: Tree) -> Tree:
    return rescripted(tree, lower(tree), NOTHING)


def unprimed(tree: Tree) -> Tree:
    return rescripted(tree, lower(tree), upper(tree), "")


def recased(tree: Tree, *, capital: bool) -> Tree:
    """x for X, and θ for Θ, or the reverse."""
    if tree.kind == "script":
        return tree._replace(parts=(recased(tree.parts[0], capital=capital), *tree.parts[1:]))
    old = letter(tree)
    new = old.title() if capital else old.lower()
    before, _, after = tree.text.rpartition(old) if old else ("", "", tree.text)
    return named(before + new + after)


def bracket(tree: Tree) -> Tree | None:
    """The bracket that the tree is, with or without a script."""
    group = tree.parts[0] if tree.kind == "script" else tree
    return group if group.kind == "group" and group.text in ("(", "[", "\\{") else None


def inside(tree: Tree) -> Tree:
    return tree.parts[0] if tree.kind == "group" else NOTHING


def name_and_arguments(tree: Tree) -> tuple[Tree, Tree] | None:
    """The two parts of `name(arguments)`, or of a name alone."""
    name, *rest = tree.spread("product") or [NOTHING]
    is_call = not rest or (len(rest) == 1 and bracket(rest[0]) is rest[0])
    return (name, inside(rest[0]) if rest else NOTHING) if is_name(name) and is_call else None


def applied(name: Tree, arguments: Tree) -> Tree:
    return Tree("product", "", (name, Tree("group", "(", (arguments,))))


def unbracketed(tree: Tree) -> Tree:
    return unbracketed(tree.parts[0]) if tree.kind == "group" and tree.text == "(" else tree


def listed(tree: Tree) -> list[Tree]:
    return [part for part in tree.spread("list") if part.kind != "mark"]


def conditional(targets: Sequence[Tree], given: Sequence[Tree] = ()) -> Tree:
    """The list `x, y | z`."""
    before, after = ([part for item in items for part in (COMMA, item)][1:] for items in (targets, given))
    return gathered("list", [*before, BAR, *after] if after else before)


def cut(tree: Tree, *separators: str) -> list[Tree]:
    """The stretches of a list between these separators."""
    stretches: list[list[Tree]] = [[]]
    for part in tree.spread("list"):
        if part.kind == "mark" and part.text in separators:
            stretches.append([])
        else:
            stretches[-1].append(part)
    return [gathered("list", stretch) for stretch in stretches]


def _labels(tree: Tree) -> list[Tree]:
    return [factor for item in listed(tree) for factor in item.spread("product")]


@lru_cache(maxsize=4096)
def split_conditions(name: Tree) -> tuple[Tree, tuple[Tree | None, ...]]:
    """`P_{Y|X=x}` is the kernel `P_{Y|X}` at x. A condition with no value, as in `P_{Y|X}`, is None."""
    targets, *conditions = cut(lower(name), "\\mid")
    if len(conditions) != 1 or not all(map(is_capital, _labels(targets))):
        return name, ()
    labels, values = [], list[Tree | None]()
    for item in _labels(conditions[0]):
        if item.kind == "relation" and item.marks == ["="]:
            label, value = item.operands
        elif is_letter(item):
            label, value = item if is_capital(item) else recased(named(head(item)), capital=True), item
        else:
            return name, ()
        labels.append(label)
        values.append(None if value is label else value)
    below = conditional(_labels(targets), labels)
    return rescripted(name, below, upper(name)), tuple(values)


@lru_cache(maxsize=4096)
def variable_labels(stem: Tree) -> tuple[tuple[Tree, ...], tuple[Tree, ...]]:
    """The random variables that a law such as `P_{XY}` or `P_{Y|X}` is of, and those that it is conditioned on."""
    targets, *conditions = map(_labels, cut(lower(stem), "\\mid"))
    given = conditions[0] if conditions else []
    if len(conditions) > 1 or not all(is_capital(label) and not is_set_font(label) for label in (*targets, *given)):
        return (), ()
    given = [rescripted(label, lower(label), upper(label), "'") if label in targets else label for label in given]
    return tuple(targets), tuple(given)


def unlabelled(name: Tree) -> Tree | None:
    """P for `P_{Y|X}`; None for a name with no random variables in its subscript."""
    return rescripted(name, NOTHING, upper(name)) if variable_labels(split_conditions(name)[0])[0] else None


def labels_fit(name: Tree, arguments: Tree) -> bool:
    """Whether a subscript names the variables, as in `P_{Y|X}(y | x)`, and is no mere tag, as in `p_T(y | x)`."""
    targets, conditions = variable_labels(name)
    written = [letter(item).lower() for item in listed(arguments)]
    is_own = len(targets) > 1 or bool(conditions) or written in ([], [letter(label).lower() for label in targets])
    return bool(targets) and is_own


def compound(row: Sequence[Tree]) -> Tree:
    """One name for several that are written side by side, such as `PW` or `gen`."""
    return named("\\mathrm{" + re.sub(r"[{}\\ ]", "", "".join(map(str, row))) + "}")


def is_set_font(tree: Tree) -> bool:
    return head(tree).startswith(("\\mathcal", "\\mathscr", "\\mathbb"))


def script_names(name: Tree) -> list[Tree]:
    """The names that stand in a name's scripts, outermost first."""
    return [part for script in name.parts[1:] for part in script.walk() if is_name(part)]


def replaced(tree: Tree, replacements: Mapping[Tree, Tree]) -> Tree:
    if tree in replacements:
        return replacements[tree]
    return tree._replace(parts=tuple(replaced(part, replacements) for part in tree.parts)) if tree.parts else tree


def match(pattern: Tree, tree: Tree, is_parameter: Callable[[Tree], bool]) -> list[tuple[Tree, Tree]] | None:
    """What each parameter of the pattern stands for in the tree, or None if the tree is of another form."""
    if tree != NOTHING and is_parameter(pattern):
        return [(pattern, tree)]
    if (pattern.kind, pattern.text, len(pattern.parts)) != (tree.kind, tree.text, len(tree.parts)):
        return None
    pairs = []
    for position, (expected, found) in enumerate(zip(pattern.parts, tree.parts, strict=True)):
        is_base = pattern.kind == "script" and position == 0
        inner = match(expected, found, (lambda _: False) if is_base else is_parameter)
        if inner is None:
            return None
        pairs += inner
    return pairs


def sympy_name(text: str) -> str:
    """`lambda` for `\\lambda`, and `pi_ref` for `\\pi_{\\mathrm{ref}}`: as a sympy user would name them."""
    text = re.sub(r"\\mathrm\{(\w\w+)\}", r"\1", text)
    text = re.sub(r"\\[a-zA-Z]+", lambda command: command[0][1:] if command[0] in GREEK else command[0], text)
    return re.sub(r"([_^])\{(\w+)\}", r"\1\2", text.replace(" ", ""))


def bare_names(tree: Tree) -> set[Tree]:
    """The names that stand as factors with no bracket after them, and so are not functions. Arguments do not count."""
    found: set[Tree] = set()
    factors = tree.spread("product")
    for before, factor, after in zip([NOTHING, *factors], factors, [*factors[1:], NOTHING], strict=False):
        is_applied = (after.parts[0] if after.kind == "script" else after).kind == "group"
        if is_name(factor):
            is_differential = before.text in ("d", "\\mathrm{d}")
            found |= set() if is_applied or is_differential else {factor}
            found |= bare_names(upper(factor)) if letter(factor) == "e" else set()
            continue
        inside = factor.parts[0] if factor.kind == "script" else factor
        for part in inside.operands if not head(factor) else ():
            items = listed(part)
            is_argument = inside.kind == "group" and (
                is_name(before) or before.kind == "fraction" or part.kind == "list"
            )
            found |= {name for item in items if not (is_argument and is_name(item)) for name in bare_names(item)}
    return found
