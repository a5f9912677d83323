"""The paper's assumptions as hypotheses, and which of them bear on a statement."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from sympy import Basic, Eq, Ge, Gt, Le, Lt, Mul, Ne, false

from symgibbs.errors import InvalidInput
from symgibbs.language.random_variables import Independent, Markov
from symgibbs.language.references import Counting
from symgibbs.papers.meaning import entropies, laws, names
from symgibbs.papers.meaning.expressions import evaluate
from symgibbs.papers.meaning.reading import Context, Law, Reading
from symgibbs.papers.meaning.scope import Assumption, Footprint, Scope
from symgibbs.papers.tex.syntax import NOTHING, Tree
from symgibbs.papers.tex.tokens import Unreadable, shortened

_RELATIONS = {"=": Eq, "\\ne": Ne, "<": Lt, ">": Gt, "\\le": Le, "\\ge": Ge}


def hypotheses(assumption: Assumption, context: Context) -> list[Basic]:
    tree = assumption.tree
    if assumption.kind == "integer":
        context.reading.learn(("integer", tree))
        context.number(tree)
        return []
    main, *condition = names.cut(tree, "\\mid")
    signs = set(main.marks)
    if signs in ({"\\perp"}, {"\\to"}, {"\\leftrightarrow"}, {"-"}):
        groups = [entropies.variable_names(part, context) for part in (*main.operands, *condition)]
        if None in groups or len(condition) > (signs == {"\\perp"}):
            raise Unreadable(f"{shortened(str(tree))} is not about random variables, which are capital letters")
        found = entropies.variables([group or [] for group in groups], context)
        if signs != {"\\perp"}:
            return [Markov(*found)]
        return [Independent(*found[: len(main.operands)], conditioned_on=found[-1] if condition else ())]
    if tree.kind != "relation":
        raise Unreadable(f"{shortened(str(tree))} is not a hypothesis, such as P \\ll Q or a > 0")
    pairs = zip(tree.marks, pairwise(tree.operands), strict=True)
    return [hypothesis for sign, sides in pairs for hypothesis in _relation(sign, *sides, context)]


def _relation(sign: str, left: Tree, right: Tree, context: Context) -> list[Basic]:
    if sign in ("\\ll", "\\gg"):
        first = context.law(left)
        one, other = laws.aligned(first, context.law(right, first.measure.space), context)
        return [one << other if sign == "\\ll" else other << one]
    if sign not in _RELATIONS:
        raise Unreadable(f"{sign} is not a relation that can be assumed")
    second = context.value(right)
    if sign == "=" and isinstance(second, Law):
        return [Eq(*laws.aligned(context.law(left), second, context), evaluate=False)]
    values = [context.value(left), second]
    if sign in "<>" and 0 in values and isinstance(law := values[sign == "<"], Law):  # P > 0: it has full support
        return [Counting(law.measure.space) << law.measure]
    if any(isinstance(value, Law) for value in values):
        raise Unreadable(f"{sign} stands between a measure and something else")
    if sign in "<>" and values[sign == ">"] == 0 and all(map(laws.is_density, Mul.make_args(values[sign == "<"]))):
        return [Gt(factor, 0) for factor in Mul.make_args(values[sign == "<"])]
    relation = _RELATIONS[sign](*values)
    if relation is false:
        raise Unreadable(f"{left} {sign} {right} is never true")
    return [relation]


def objects(context: Context) -> frozenset[str]:
    return frozenset(name for name, role in context.reading.now.roles.items() if role != "variable")


def footprint(assumption: Assumption, scope: Scope) -> Footprint:
    """It is kept with the scope, since every later step asks for it."""
    if assumption not in scope.footprints:
        scope.footprints[assumption] = _footprint(assumption, scope)
    return scope.footprints[assumption]


def _footprint(assumption: Assumption, scope: Scope) -> Footprint:
    tree = assumption.tree

    def read(context: Context) -> Footprint:
        hypotheses(assumption, context)
        ends = [str(names.split_conditions(side)[0]) for side in tree.operands] if tree.marks == ["\\ll"] else []
        met, used = objects(context), reading.now.looked_up
        known = frozenset(used | {names.unlabelled(name) for name in used})
        unknown = frozenset(names.head(name) for name in used if not scope.latest(name))
        return Footprint(met, met.intersection(ends), bool(reading.known("random")), known, unknown)

    reading = Reading(scope, evaluate)
    reading.bare = names.bare_names(tree) if assumption.kind == "relation" else set()
    try:
        return reading.run(read) if tree != NOTHING else Footprint(frozenset(), problem="it cannot be read")
    except InvalidInput as error:
        return Footprint(frozenset(), problem=str(error))


def bearing_on(subjects: frozenset[str], assumptions: Sequence[Assumption], scope: Scope) -> list[Assumption]:
    """The assumptions that are tied to the subjects, at once or through others."""
    prints = {assumption: footprint(assumption, scope) for assumption in assumptions}
    while True:
        uses = Counter(name for found in prints.values() for name in found.objects)
        idle = {a for a, found in prints.items() if any(uses[end] == 1 for end in found.free_ends - subjects)}
        if not idle:
            break
        prints = {assumption: found for assumption, found in prints.items() if assumption not in idle}
    reached = set(subjects)
    while more := {name for found in prints.values() if found.objects & reached for name in found.objects} - reached:
        reached |= more
    return [assumption for assumption, found in prints.items() if found.objects & reached]
