"""A name that the paper says nothing of is read as generally as it can be, so that a proof holds for what is meant."""

from dataclasses import replace

from symgibbs.papers.meaning import declared, names
from symgibbs.papers.meaning.calls import Call
from symgibbs.papers.meaning.entropies import fixes_a_variable
from symgibbs.papers.meaning.reading import Value
from symgibbs.papers.meaning.scope import Declaration
from symgibbs.papers.tex.syntax import Tree
from symgibbs.papers.tex.tokens import Unreadable

_NEVER_ARBITRARY = {
    "O",
    "o",
    "\\mathcal{O}",
    "\\Theta",
    "\\Omega",
    "\\mathcal{N}",
    "N",
    "\\delta",
    "\\Gamma",
    "\\sigma",
}


def value_of(call: Call) -> Value:
    reading, at_values = call.context.reading, _at_values(call)
    call, guess = (at_values, _density(at_values, call.name)) if at_values else (call, _guess(call))
    if guess.variables and guess.is_measure:
        reading.learn(("request", guess))
    uses = [
        use for (use,) in reading.known("request") if (use.name, use.is_labelled) == (guess.name, guess.is_labelled)
    ]
    if uses and not (guess.is_labelled and all(len(use.variables) == 1 for use in uses)):
        guess = _joint(uses)
    elif not guess.variables:
        if (
            value := declared.value_of(call, [known for known in reading.guessed if known.kind == guess.kind])
        ) is not None:
            return value
        reading.guessed.append(guess)
    if (value := declared.value_of(call, [guess])) is None:
        raise Unreadable(f"{call} cannot be read; declare or define it in a % symgibbs: comment")
    return value


def _at_values(call: Call) -> Call | None:
    """`P(y | x)` for `P(Y = y | X = x)`, where the letters tell which variables are meant."""
    events = {closure.tree: closure.tree.parts[-1] for closure in call.all_arguments if fixes_a_variable(closure.tree)}
    if not events or names.letter(call.name) not in ("p", "q", "P", "Q") or names.unlabelled(call.name):
        return None
    return replace(call, arguments=call.arguments._replace(tree=names.replaced(call.arguments.tree, events)))


def _joint(uses: list[Declaration]) -> Declaration:
    """One joint law for all the uses of a letter, given what they are all conditioned on."""
    outside = set.intersection(*(set(use.conditions) for use in uses))
    inside = {variable for use in uses for variable in (*use.variables, *use.conditions)} - outside
    return replace(uses[0], variables=tuple(sorted(inside)), conditions=tuple(sorted(outside)))


def _guess(call: Call) -> Declaration:
    name, context = declared.spelled_out(call.name, call.context), call.context
    letter, (targets, conditions) = names.letter(name), names.variable_labels(name)
    is_measure = _is_used_as_measure(call, name)
    is_special = not names.is_letter(name) or names.head(name) in _NEVER_ARBITRARY or "mathbb" in names.head(name)
    is_plain_law = names.head(name) in ("\\mathbb{P}", "\\mathbb{Q}") and not call.has_arguments
    if is_special and (call.has_arguments or is_measure) and not is_plain_law:
        raise Unreadable(f"{call} is not defined; write % symgibbs: define {call} = ...")
    family = None if call.after_bar and not conditions else names.unlabelled(name)
    if family and (is_measure or letter in names.MEASURE_LETTERS):
        return Declaration("probability", family, targets, conditions, is_labelled=True, is_guessed=True)
    if (
        is_measure
        and call.has_arguments
        and (call.after_bar or letter in names.DENSITY_LETTERS or _is_joint(call, name))
    ):
        return _density(call, name)
    if is_measure:
        return Declaration("probability", name, is_guessed=True)
    may_vary = letter in names.FUNCTION_LETTERS | names.MEASURE_LETTERS or names.is_capital(name)
    is_function = call.has_arguments or (context.is_anonymous and may_vary)
    return Declaration("function" if is_function else "scalar", name, is_guessed=True)


def _is_used_as_measure(call: Call, name: Tree) -> bool:
    wanted, letter = call.context.wants_measure, names.letter(name)
    if call.wants_law or call.conditions or "\\mid" in call.arguments.tree.marks or letter in ("P", "Q"):
        return True
    if letter in names.MEASURE_LETTERS:
        return call.has_arguments or wanted
    return wanted and names.is_capital(name) and not call.has_arguments


def _is_joint(call: Call, name: Tree) -> bool:
    """P(x, y) is a joint density if P(x) stands beside it. Alone, it may be a transition matrix."""
    reading = call.context.reading
    if not all(names.is_small(closure.tree) for closure in call.at):
        return False
    reading.learn(("arity", name, len(call.at)))
    return len(call.at) > 1 and ("arity", name, 1) in reading.facts


def _density(call: Call, name: Tree) -> Declaration:
    written = [closure.tree for closure in call.all_arguments]
    if not call.at or not all(map(names.is_letter, written)):
        raise Unreadable(f"{call} cannot be read; declare the density, as in % symgibbs: probability p(y | x)")

    def variable(tree: Tree) -> Tree:
        """x for x′ and for X, unless x stands beside it."""
        plain = names.recased(names.unprimed(tree), capital=False)
        return tree if plain in written else plain

    at, given = (tuple(variable(closure.tree) for closure in part) for part in (call.at, call.after_bar))
    return Declaration("probability", name, at, given, is_guessed=True)
