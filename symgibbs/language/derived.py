r"""Notions that are defined from others. Neither the prover nor the evaluator knows one by name.

    class Jeffreys(Functional):
        notation = r"J\left($P, $Q\right)"

        @staticmethod
        def define(P, Q):
            return KL(P, Q) + KL(Q, P)

An argument written `(variable, measure)`, or a parameter called `variable`, binds in the arguments before it.
"""

from collections.abc import Callable
from functools import cached_property
from inspect import signature
from typing import Any, ClassVar

from sympy import Basic, Expr, Tuple, true

from symgibbs.errors import InvalidInput
from symgibbs.language.binding import Node, Over, as_variable, with_distinct_binders
from symgibbs.language.printable import term
from symgibbs.language.spaces import SpaceExpr
from symgibbs.language.terms import MeasureExpr, Quantity, as_measure, as_number


class Derived(Node):
    notation: ClassVar[str] = ""
    """LaTeX, with `$name` for an argument, and `$name_variable` and `$name_measure` for the parts of a binder."""

    parameters: ClassVar[tuple[str, ...]] = ()
    define: ClassVar[Callable[..., Any]]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "define" in vars(cls):
            cls.parameters = tuple(signature(cls.define).parameters)

    def __new__(cls, *arguments: Any, **named: Any) -> Any:
        if named or len(arguments) != len(cls.parameters):
            try:
                bound = signature(cls.define).bind(*arguments, **named)
            except TypeError as error:
                raise InvalidInput(f"{cls.__name__}({', '.join(cls.parameters)}): {error}") from None
            bound.apply_defaults()
            arguments = bound.args
        node = Basic.__new__(cls, *map(_argument, cls.parameters, arguments))
        node.validate()
        return node

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__()

    def validate(self) -> None:
        """Raise if the arguments do not fit. Building the definition checks every space in it."""
        if any(condition == False for condition in self.requirements):  # noqa: E712  sympy's false, not a truth test
            raise InvalidInput(f"{self} is not defined; {self.requires.__doc__ or 'check its parameters'}")
        self.definition  # noqa: B018

    @staticmethod
    def requires(*arguments: Any) -> list[Any]:
        """Conditions on the arguments without which the notion is undefined."""
        return []

    @cached_property
    def requirements(self) -> tuple[Basic, ...]:
        return tuple(c for c in map(term, self.requires(*self.args)) if c is not true)

    @cached_property
    def definition(self) -> Any:
        check = as_measure if isinstance(self, MeasureExpr) else as_number
        return check(self.define(*with_distinct_binders(self)))

    def bound_at(self, position: int) -> Basic | None:
        return self.args[position] if self.parameters[position] == "variable" else super().bound_at(position)

    @property
    def named_arguments(self) -> dict[str, Basic]:
        named = dict(zip(self.parameters, self.args, strict=True))
        for name, argument in list(named.items()):
            if isinstance(argument, Over):
                named[f"{name}_variable"], named[f"{name}_measure"] = argument
        return named


class Functional(Derived, Quantity):
    """A number that is defined from others."""

    definition: Expr


class DerivedMeasure(Derived, MeasureExpr):
    """A measure that is defined from others."""

    has_unit_mass: ClassVar[bool] = False
    """True spares the reader a regularity condition on its mass. The prover does not rely on it."""

    @cached_property
    def space(self) -> SpaceExpr:
        return self.definition.space


def _argument(parameter: str, value: Any) -> Basic:
    if parameter == "variable":
        return as_variable(value)
    value = term(value)
    if isinstance(value, Tuple) and len(value) == 2 and (parameter == "over" or isinstance(value[1], MeasureExpr)):
        return Over(*value)
    if parameter == "over" and not isinstance(value, Over):
        raise InvalidInput(f"expected a pair (variable, measure), such as (y, P), but got {value}")
    return value
