"""Named random variables on finite alphabets, with their laws, entropies and informations.

The variables of one call of `random_variables` are the coordinates of one probability measure, their joint law.
The arguments of each node here are its groups of variables, then that law, which can be replaced by a table.
Logarithms are natural. Every entropy is finite, and that of no variables is 0.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache, reduce
from typing import Any, NoReturn

from sympy import Add, Atom, Basic, Eq, Expr, Symbol, Tuple, cacheit, symbols

from symgibbs.errors import InvalidInput
from symgibbs.language.binding import Node, fresh
from symgibbs.language.concrete import Finite, as_probability
from symgibbs.language.constructions import Pushforward
from symgibbs.language.derived import DerivedMeasure, Functional
from symgibbs.language.divergences import KL
from symgibbs.language.measures import Dirac, Posterior, ProbabilityMeasure
from symgibbs.language.printable import Printable
from symgibbs.language.references import Counting
from symgibbs.language.spaces import FiniteSpace, Point, SpaceExpr, as_space, common_space, fit
from symgibbs.language.terms import Condition, MeasureExpr

MAX_DECLARED = 64


class RandomVariable(Printable, Atom):
    """The coordinate at `position`, from 0, of the joint law of the variables called `names`."""

    names: tuple[str, ...]
    position: int

    def __new__(cls, names: tuple[str, ...], position: int) -> RandomVariable:
        variable = Atom.__new__(cls)
        variable.names, variable.position = tuple(names), position
        return variable

    def __getnewargs__(self) -> tuple[tuple[str, ...], int]:
        return self.names, self.position

    _hashable_content = __getnewargs__

    @property
    def name(self) -> str:
        return self.names[self.position]

    @property
    def alphabet(self) -> FiniteSpace:
        return FiniteSpace(self.name)

    @property
    def joint(self) -> ProbabilityMeasure:
        """The law of all the variables that were declared with this one."""
        return _joint_law(self.names)

    @property
    def law(self) -> LawOf:
        return LawOf(self)

    def point(self, name: str | None = None) -> Point:
        """A symbol that ranges over the alphabet: x for X, unless it is given a name."""
        return Point(self.name.lower() if name is None else name, self.alphabet)

    def _no_arithmetic(self, other: Any) -> NoReturn:
        raise InvalidInput(
            f"{self} takes values in an arbitrary alphabet, so it has no arithmetic; declare another variable F, "
            f"and say that it is a function of others with Eq(Entropy(F, conditioned_on=({self}, ...)), 0)"
        )

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __xor__ = _no_arithmetic

    def __or__(self, other: Any) -> NoReturn:
        raise InvalidInput(f"write a condition as conditioned_on={other}, in place of {self} | {other}")

    def _sympystr(self, printer: Any) -> str:
        return self.name

    def _latex(self, printer: Any) -> str:
        return printer._print(Symbol(self.name))

    def _sympyrepr(self, printer: Any) -> str:
        return f"RandomVariable({self.names!r}, {self.position})"


def random_variables(names: str | Iterable[str]) -> Any:
    """Variables that share one arbitrary joint law, named as in sympy's `symbols`: "X Y Z", "X1:5", or a list."""
    single = False
    if isinstance(names, str) and names.strip(", "):
        try:
            made = symbols(names)
        except ValueError as error:
            raise InvalidInput(f"random_variables({names!r}): {error}; write names as in 'X Y Z' or 'X1:5'") from None
        single = isinstance(made, Symbol)
        names = [symbol.name for symbol in ([made] if single else made)]
    listed = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else ()
    if not listed or not all(isinstance(name, str) and name.strip() for name in listed):
        raise InvalidInput(f"random_variables needs names as text, such as 'X Y Z', but got {names!r}")
    if len(listed) > MAX_DECLARED:
        raise InvalidInput(f"random_variables takes at most {MAX_DECLARED} names, but got {len(listed)}")
    if repeated := next((name for name in listed if listed.count(name) > 1), None):
        raise InvalidInput(f"random_variables got the name {repeated} twice; give each variable its own")
    variables = tuple(RandomVariable(listed, position) for position in range(len(listed)))
    return variables[0] if single else variables


@lru_cache(maxsize=256)
def _joint_law(names: tuple[str, ...]) -> ProbabilityMeasure:
    return ProbabilityMeasure(f"P_{{{','.join(names)}}}", as_space([FiniteSpace(name) for name in names]))


def nested(parts: Iterable[Basic]) -> Basic:
    """((x, y), z): a point of the product of the alphabets."""
    return reduce(Tuple, parts)


class OverVariables(Node):
    """A node whose arguments are groups of variables, then their joint law."""

    @property
    def groups(self) -> tuple[Tuple, ...]:
        return self.args[:-1]

    @property
    def joint(self) -> MeasureExpr:
        return self.args[-1]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names of all the coordinates of the joint law."""
        return self.groups[0][0].names

    @property
    def outcomes(self) -> SpaceExpr:
        """The product of all the alphabets."""
        return _joint_law(self.names).space

    @cached_property
    def masks(self) -> tuple[int, ...]:
        """Each group as a set of positions, in the bits of an integer."""
        return tuple(sum(1 << variable.position for variable in group.args) for group in self.groups)

    @cached_property
    def free(self) -> frozenset[Basic]:
        return self.joint.free

    def _listed(self, printer: Any) -> list[str]:
        return [", ".join(map(printer._print, group)) for group in self.groups]

    def _bracketed(self, printer: Any) -> list[str]:
        listed = zip(self._listed(printer), self.groups, strict=True)
        return [f"({text})" if len(group) > 1 else text for text, group in listed]


class ShannonQuantity(OverVariables, Functional):
    """An integer combination of joint entropies. Its last group is the condition."""

    letter: str

    @cached_property
    def joint_entropies(self) -> dict[int, int]:
        """The coefficient of the joint entropy of each set of variables, the sets as in `masks`."""
        *first, last, condition = self.masks
        terms = [(last | condition, 1), (condition, -1)]
        if first:  # I(A; B | C) = H(B | C) − H(B | A, C)
            terms += [(mask | first[0], -sign) for mask, sign in terms]
        total: dict[int, int] = {}
        for mask, sign in terms:
            total[mask] = total.get(mask, 0) + sign
        return {mask: sign for mask, sign in total.items() if mask and sign}

    def _expanded(self) -> Expr:
        terms = self.joint_entropies.items()
        return Add(*(sign * _joint_entropy(mask, self.names, self.joint) for mask, sign in terms))

    def _sympystr(self, printer: Any) -> str:
        *parts, condition = self._listed(printer)
        return f"{self.letter}({'; '.join(parts)}{condition and ' | '}{condition})"

    def _latex(self, printer: Any) -> str:
        return self._sympystr(printer).replace(" | ", r" \mid ")


class Entropy(ShannonQuantity):
    """H(X, Y | Z): `Entropy(X, Y, conditioned_on=Z)`. A joint entropy is minus the divergence from counting measure."""

    letter = "H"

    def __new__(cls, *variables: Any, conditioned_on: Any = ()) -> Any:
        groups = variables if _ends_in_law(variables) else (variables, conditioned_on)
        return Basic.__new__(cls, *_arguments("Entropy", groups, 1))

    @staticmethod
    def define(variables: Tuple, condition: Tuple, joint: MeasureExpr) -> Expr:
        entropy = Entropy(variables, condition, joint)
        if condition or variables.args != variables_in(entropy.masks[0], entropy.names):
            return entropy._expanded()
        law = LawOf(variables, (), (), joint)
        return -KL(law, Counting(law.space))


class Information(ShannonQuantity):
    """I(X; Y, Z | U): `Information(X, (Y, Z), conditioned_on=U)`."""

    letter = "I"

    def __new__(cls, *groups: Any, conditioned_on: Any = ()) -> Any:
        if not _ends_in_law(groups):
            if len(groups) != 2:
                raise InvalidInput(
                    f"Information takes two variables or tuples, but got {len(groups)}; "
                    "I(X; Y, Z | U) is Information(X, (Y, Z), conditioned_on=U)"
                )
            groups = (*groups, conditioned_on)
        return Basic.__new__(cls, *_arguments("Information", groups, 2))

    @staticmethod
    def define(first: Tuple, second: Tuple, condition: Tuple, joint: MeasureExpr) -> Expr:
        return Information(first, second, condition, joint)._expanded()


class LawOf(OverVariables, DerivedMeasure):
    """The law of a tuple, `LawOf(X, Y)`, or a kernel, `LawOf(Y, conditioned_on={X: x})`, for almost every x."""

    def __new__(cls, *variables: Any, conditioned_on: Mapping[RandomVariable, Any] | None = None) -> Any:
        if _ends_in_law(variables):
            kept, condition, values, *joint = variables
        elif conditioned_on is None or isinstance(conditioned_on, Mapping):
            kept, condition, values, joint = variables, list(conditioned_on or {}), (conditioned_on or {}).values(), []
        else:
            raise InvalidInput("LawOf needs a value for each variable that is known, as in conditioned_on={X: x}")
        kept, condition, law = _arguments("LawOf", (kept, condition, *joint), 1, keep_repeats=True)
        if len(condition) != len(values):
            raise InvalidInput(f"LawOf needs one value for each of {condition}, as in conditioned_on={{X: x, Y: y}}")
        points = Tuple(*(fit(value, known.alphabet, known) for known, value in zip(condition, values, strict=True)))
        return Basic.__new__(cls, kept, condition, points, law)

    @property
    def groups(self) -> tuple[Tuple, ...]:
        return self.args[:2]

    @cached_property
    def free(self) -> frozenset[Basic]:
        return self.joint.free | self.args[2].free_symbols

    @cached_property
    def space(self) -> SpaceExpr:
        return as_space([variable.alphabet for variable in self.groups[0]])

    @staticmethod
    def define(variables: Tuple, condition: Tuple, values: Tuple, joint: MeasureExpr) -> MeasureExpr:
        points: list[Symbol] = []
        for variable in variables_in(-1, variables[0].names):
            points.append(fresh(variable.point(), [*points, *values.free_symbols, *joint.free]))
        outcome = nested(points)
        if condition:
            known = nested(points[variable.position] for variable in condition)
            joint = Posterior(Dirac(known), (outcome, joint), nested(values))
        return Pushforward(nested(points[variable.position] for variable in variables), (outcome, joint))

    def _sympystr(self, printer: Any) -> str:
        pairs = zip(*self.args[1:3], strict=True)
        known = ", ".join(f"{printer._print(variable)}={printer._print(value)}" for variable, value in pairs)
        return f"P_{{{self._listed(printer)[0]}{known and ' | '}{known}}}"

    def _latex(self, printer: Any) -> str:
        return self._sympystr(printer).replace(" | ", r" \mid ")


class Markov(OverVariables, Condition):
    """X → Y → Z → ...: given any one link of the chain, what is before it is independent of what is after it."""

    def __new__(cls, *links: Any) -> Markov:
        if (count := len(links) - _ends_in_law(links)) < 3:
            raise InvalidInput(f"Markov needs three links or more, as in Markov(X, Y, Z), but got {count}")
        return Basic.__new__(cls, *_arguments("Markov", links, count))

    @cached_property
    def relations(self) -> tuple[Eq, ...]:
        links = self.groups
        return tuple(_vanishes(links[:k], links[k + 1 :], links[k], self.joint) for k in range(1, len(links) - 1))

    def _sympystr(self, printer: Any) -> str:
        return " -> ".join(self._bracketed(printer))

    def _latex(self, printer: Any) -> str:
        return r" \to ".join(self._bracketed(printer))


class Independent(OverVariables, Condition):
    """Mutual independence: `Independent(X, Y, Z)`, or `Independent(X, Y, conditioned_on=Z)`."""

    def __new__(cls, *parts: Any, conditioned_on: Any = ()) -> Independent:
        groups = parts if _ends_in_law(parts) else (*parts, conditioned_on)
        if (count := len(groups) - _ends_in_law(groups) - 1) < 2:
            raise InvalidInput(f"Independent needs two parts or more, as in Independent(X, Y), but got {count}")
        return Basic.__new__(cls, *_arguments("Independent", groups, count))

    @cached_property
    def relations(self) -> tuple[Eq, ...]:
        *parts, condition = self.groups
        return tuple(_vanishes(parts[:k], parts[k], condition, self.joint) for k in range(1, len(parts)))

    def _sympystr(self, printer: Any) -> str:
        *parts, condition = self._bracketed(printer)
        return f"Independent({', '.join(parts)}{condition and ' | '}{condition})"

    def _latex(self, printer: Any) -> str:
        *parts, condition = self._bracketed(printer)
        return r" \perp ".join(parts) + (rf" \mid {condition}" if condition else "")


def variables_in(mask: int, names: tuple[str, ...]) -> tuple[RandomVariable, ...]:
    return tuple(RandomVariable(names, position) for position in range(len(names)) if mask >> position & 1)


@cacheit
def _joint_entropy(mask: int, names: tuple[str, ...], joint: MeasureExpr) -> Entropy:
    return Entropy(variables_in(mask, names), (), joint)


def nodes_in(expression: Basic) -> Iterator[OverVariables]:
    """The entropies, informations, laws and hypotheses that are about random variables."""
    if isinstance(expression, OverVariables):
        yield expression
    else:
        for argument in expression.args:
            yield from nodes_in(argument)


def any_node(statement: Basic) -> OverVariables | None:
    """One of `nodes_in`, once it is known that they are all about the variables of one call."""
    nodes = list(nodes_in(statement))
    if stranger := next((node.groups[0][0] for node in nodes if node.names != nodes[0].names), None):
        raise _different_calls(nodes[0].groups[0][0], stranger, "the statement")
    return nodes[0] if nodes else None


def _vanishes(*arguments: Any) -> Eq:
    return Eq(Information(*arguments), 0, evaluate=False)


def _ends_in_law(arguments: tuple[Any, ...]) -> bool:
    """Whether these are a node's own arguments, from which sympy rebuilds it."""
    return len(arguments) > 2 and isinstance(arguments[-1], MeasureExpr)


def _flatten(group: Any, user: str) -> Iterator[RandomVariable]:
    if isinstance(group, RandomVariable):
        yield group
    elif isinstance(group, tuple | list | Tuple):
        for part in group:
            yield from _flatten(part, user)
    elif group is not None:
        raise InvalidInput(f"{user} needs random variables, but got {group!r}; make them with random_variables('X Y')")


def _arguments(user: str, groups: tuple[Any, ...], required: int, keep_repeats: bool = False) -> tuple[Any, ...]:
    """Flat groups, of which the first `required` are not empty, and their joint law."""
    joint = groups[-1] if _ends_in_law(groups) else None
    flat = [list(_flatten(group, user)) for group in (groups if joint is None else groups[:-1])]
    if len(flat) != required + (user != "Markov"):
        raise InvalidInput(f"{user} takes no law; to give it one, write {user}(...).subs(X.joint, {joint})")
    if not all(flat[:required]):
        raise InvalidInput(f"{user} got no variable in one of its places; only conditioned_on may be empty")
    first = flat[0][0]
    if stranger := next((variable for group in flat for variable in group if variable.names != first.names), None):
        raise _different_calls(first, stranger, user)
    if joint is None or joint == first.joint or _is_declared_law(joint):  # the variables were replaced by others
        joint = first.joint
    else:
        if isinstance(joint, Finite) and len(joint.space.factors) > 2:
            joint = Finite({nested(point): mass for point, mass in joint.masses.items()})
        joint = as_probability(joint, user)
        common_space(first.joint.space, joint.space, where=f"{user} under the law {joint}")
    return *(Tuple(*(group if keep_repeats else dict.fromkeys(group)), sympify=False) for group in flat), joint


def _is_declared_law(joint: MeasureExpr) -> bool:
    return isinstance(joint, ProbabilityMeasure) and joint.name.startswith("P_{") and joint.space.is_finite_set


def _different_calls(first: RandomVariable, second: RandomVariable, user: str) -> InvalidInput:
    return InvalidInput(
        f"{user} mixes {first} of random_variables({' '.join(first.names)!r}) with {second} of "
        f"random_variables({' '.join(second.names)!r}), which have no joint law; declare them in one call"
    )
