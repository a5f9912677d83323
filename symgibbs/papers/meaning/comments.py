"""`% symgibbs:` comments, and the left sides of definitions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from symgibbs.papers.meaning import names
from symgibbs.papers.meaning.integrals import differential, without_d
from symgibbs.papers.meaning.scope import Assumption, Declaration, Definition, Entry, Scope
from symgibbs.papers.tex.chains import depths, split
from symgibbs.papers.tex.syntax import NOTHING, RELATIONS, Tree, gathered, parse
from symgibbs.papers.tex.tokens import Stream, Token, Unreadable, shortened, spelled, tokenise
from symgibbs.papers.tex.typography import printed

_KINDS = {
    **{kind: kind for kind in ("probability", "measure", "function", "generator", "scalar")},
    **{"probabilities": "probability", "measures": "measure", "functions": "function", "scalars": "scalar"},
    **{"kernel": "probability", "density": "probability"},
}
_CONSTRUCTIONS = {
    "posterior": "P_{X|Y=y} of P_{Y|X=x}, P_X(x)",
    "optimiser": "R of f, h(y), Q(y), \\lambda",
    "normaliser": "N of f, h(y), Q(y), \\lambda",
}
_WORDS = "probability, measure, function, generator, scalar, assume, define, posterior, almost everywhere or skip"


def is_skip(tokens: Sequence[Token]) -> bool:
    return re.match(r"(?i)skip\b", spelled(tokens)) is not None


def read_comment(tokens: Sequence[Token], place: str, time: int) -> Iterator[Entry | Assumption]:
    stream = Stream(tokens)
    word = stream.pop().text.lower() if stream.peek() else ""
    if word == "almost" and stream.take("everywhere"):
        yield Assumption("almost everywhere", parse(_symbols(stream.rest())), place)
    elif word in _CONSTRUCTIONS:
        yield replace(_construction(word, stream.rest()), place=place, time=time)
    elif word == "assume":
        yield from (replace(assumption, place=place) for assumption in assumptions(_symbols(stream.rest())))
    elif word == "define":
        yield from (replace(definition, place=place, time=time) for definition in _definitions(_symbols(stream.rest())))
    elif word in _KINDS:
        for piece in split(_symbols(stream.rest()), {","}):
            yield replace(_declaration(_KINDS[word], parse(piece)), time=time)
    else:
        raise Unreadable(f"a comment starts with {_WORDS}, not with '{shortened(word)}'")


def _symbols(tokens: list[Token]) -> list[Token]:
    symbols = printed([token.saying(",") if token.text == "and" else token for token in tokens])
    symbols = [symbol for symbol in symbols if symbol.text != "\\quad"]
    return symbols[:-1] if symbols and symbols[-1].text in (".", ",", ";") else symbols


def _declaration(kind: str, tree: Tree) -> Declaration:
    if (parts := names.name_and_arguments(tree)) is None:
        raise Unreadable(f"{shortened(str(tree))} is not a name, such as P, P_{{Y|X=x}}, q(z | x) or h(x, y)")
    name = names.split_conditions(parts[0])[0]
    targets, conditions = names.variable_labels(name)
    if names.labels_fit(name, parts[1]) and kind in ("probability", "measure"):
        return Declaration(
            kind, names.rescripted(name, NOTHING, names.upper(name)), targets, conditions, is_labelled=True
        )
    at, *given = map(names.listed, names.cut(parts[1], "\\mid", ";"))
    variables, after = tuple(at), tuple(variable for part in given for variable in part)
    if not all(names.is_letter(variable) or variable == names.PLACEHOLDER for variable in (*variables, *after)):
        raise Unreadable(f"the arguments of {shortened(str(tree))} must be plain variables")
    if kind != "function" and variables == (names.PLACEHOLDER,):
        variables = (names.named("v" if names.named("u") in after else "u"),) if after else ()
    return Declaration(kind, name, () if kind == "generator" else variables, after)


def _definitions(symbols: list[Token]) -> Iterator[Definition]:
    signs = {"=", "\\triangleq", "\\propto"}
    for piece in split(symbols, {",", ";"}):
        left, *right = split(piece, signs)
        definition = definition_of(parse(left), right[0]) if len(right) == 1 else None
        if definition is None:
            raise Unreadable("write a definition as NAME = ..., NAME(x) = ... or \\frac{dP}{dQ}(y) = ...")
        yield replace(definition, form="proportional") if piece[len(left)].text == "\\propto" else definition


def definition_of(left: Tree, right: Sequence[Token]) -> Definition | None:
    """The definition of `left`, if that is a name, dP/dQ or dP. Its body may be unreadable."""
    try:
        body, problem = parse(right), ""
    except Unreadable as error:
        body, problem = NOTHING, str(error)
    first, *rest = left.spread("product") or [NOTHING]
    form, reference = "value", NOTHING
    if first.kind == "fraction":
        measure, reference = (without_d(part) or NOTHING for part in first.parts)
        left, form = gathered("product", [*measure.spread("product"), *rest]), "density"
        if NOTHING in (measure, reference):
            return None
    elif own := differential(left.spread("product"), Scope()):
        factors = body.spread("product")
        tails = [(k, found) for k in range(len(factors)) if (found := differential(factors[k:], Scope()))]
        if not tails or own.measure == NOTHING or tails[-1][0] + tails[-1][1].length != len(factors):
            return None
        left, form, reference = own.measure, "density", tails[-1][1].measure
        body = gathered("product", factors[: tails[-1][0]]) if tails[-1][0] else Tree("number", "1")
    row = left.spread("product")
    word = list(takewhile(names.is_letter, row))
    if 1 < len(word) <= names.LONGEST_COMPOUND:
        left = gathered("product", [names.compound(word), *row[len(word) :]])
    if (parts := names.name_and_arguments(left)) is None:
        return None
    (name, conditions), arguments = names.split_conditions(parts[0]), parts[1]
    if names.is_set(arguments) and names.letter(name) in names.MEASURE_LETTERS:
        body, arguments = _without_set(body, Tree("group", "(", (arguments,))), NOTHING
    if arguments == names.PLACEHOLDER:
        arguments = NOTHING
    return Definition(name, conditions, arguments, body, form, reference, problem)


def _without_set(tree: Tree, group: Tree) -> Tree:
    """An equation between the masses of every set is one between measures."""
    parts = [_without_set(part, group) for part in tree.parts if part != group or tree.kind != "product"]
    return gathered("product", parts) if tree.kind == "product" else tree._replace(parts=tuple(parts))


def _construction(form: str, tokens: list[Token]) -> Definition:
    position = next((position for position, token in enumerate(tokens) if token.text == "of"), 0)
    definition = (
        definition_of(parse(_symbols(tokens[:position])), _symbols(tokens[position + 1 :])) if position else None
    )
    example = _CONSTRUCTIONS[form]
    if definition is None or definition.body.kind != "list" or len(definition.body.marks) != example.count(", "):
        raise Unreadable(f"write it as: {form} {example}")
    return replace(definition, form=form)


def assumptions(symbols: list[Token]) -> Iterator[Assumption]:
    """In `a, b > 0`, a name alone shares the relation that follows."""
    waiting: list[list[Token]] = []
    for piece in split(symbols, {",", ";"}):
        signs = [k for k, (symbol, depth) in enumerate(depths(piece)) if depth == 0 and symbol.text in RELATIONS]
        if not signs and "-" not in (symbol.text for symbol in piece):
            waiting.append(piece)
            continue
        if waiting and (len(signs) != 1 or piece[signs[0]].text in ("\\perp", "\\to", "\\leftrightarrow", "=")):
            raise Unreadable(f"it is not clear what is assumed of {shortened(spelled(waiting[0]))}; add brackets")
        for whole in [*(name + piece[signs[0] :] for name in waiting), piece]:
            yield from (
                _membership(whole)
                if any(symbol.text == "\\in" for symbol in whole)
                else [Assumption("relation", parse(whole))]
            )
        waiting = []
    if waiting:
        raise Unreadable(f"{shortened(spelled(waiting[0]))} is not a hypothesis, such as P \\ll Q or a > 0")


def _membership(symbols: list[Token]) -> Iterator[Assumption]:
    name, *others = split(symbols, {"\\in"})
    domain = others[0] if len(others) == 1 else []
    text = spelled(domain)
    ends = split(domain[1:-1], {","})
    if text == "\\mathbb{N}":
        yield Assumption("integer", parse(name))
    elif len(ends) == 2 and text[0] in "([" and text[-1] in ")]":
        signs = [tokenise("<" if bracket in "()" else "\\le") for bracket in (text[0], text[-1])]
        for relation, end in (([*ends[0], *signs[0], *name], ends[0]), ([*name, *signs[1], *ends[1]], ends[1])):
            if spelled(end).lstrip("+-") != "\\infty":
                yield Assumption("relation", parse(relation))
    elif text != "\\mathbb{R}":
        raise Unreadable(f"{shortened(text)} is not an interval, \\mathbb{{R}} or \\mathbb{{N}}")
