"""A name with its arguments, as one of the paper's definitions sees it."""

from dataclasses import dataclass, replace

from symgibbs.papers.meaning import names, points
from symgibbs.papers.meaning.reading import Closure, Context, Inputs
from symgibbs.papers.tex.syntax import NOTHING, Tree
from symgibbs.papers.tex.tokens import shortened


@dataclass(frozen=True)
class Call:
    """`name(arguments)`. A parameter may stand for the name, so the two parts can come from different contexts."""

    name: Tree
    context: Context
    conditions: tuple[Closure | None, ...]
    arguments: Closure
    wants_law: bool = False
    """Whether the call stands for a measure, so that `q(z)` is q itself."""
    may_be_constant: bool = False
    """Whether a plain measure was passed for a kernel, and so ignores its conditions."""

    @classmethod
    def of(cls, name: Tree, arguments: Tree, context: Context, *, wants_law: bool = False) -> Call:
        stem, values = names.split_conditions(name)
        conditions = tuple(value and Closure(value, context) for value in values)
        return cls(stem, context, conditions, Closure(arguments, context), wants_law)

    def __str__(self) -> str:
        return shortened(f"{self.name}({self.arguments.tree})" if self.has_arguments else str(self.name))

    @property
    def has_arguments(self) -> bool:
        return self.arguments.tree != NOTHING

    @property
    def all_arguments(self) -> list[Closure]:
        return self._closures(self.arguments.tree)

    @property
    def at(self) -> list[Closure]:
        """Where a density is read: the arguments before the bar."""
        written = self._closures(names.cut(self.arguments.tree, "\\mid", ";")[0])
        return [closure for closure in written if closure.tree != names.PLACEHOLDER]

    @property
    def after_bar(self) -> list[Closure]:
        return [
            closure for part in names.cut(self.arguments.tree, "\\mid", ";")[1:] for closure in self._closures(part)
        ]

    @property
    def given(self) -> tuple[Closure | None, ...]:
        """The values of a kernel's conditions, from its subscript or from after the bar."""
        return tuple(self.after_bar) or self.conditions

    def _closures(self, tree: Tree) -> list[Closure]:
        return [Closure(item, self.arguments.context) for item in names.listed(tree)]

    def through(self, parameter: Closure) -> Call:
        """The same call, of the name that a parameter stands for."""
        context = parameter.context.but(
            points=self.context.points,
            is_anonymous=self.context.is_anonymous,
            wants_measure=self.context.wants_measure,
            wants_kernel=self.context.wants_kernel,
            like=self.context.like,
        )
        own = Call.of(parameter.tree, NOTHING, context)
        conditions = own.conditions if any(own.conditions) or not self.conditions else self.conditions
        return replace(self, name=own.name, context=context, conditions=conditions, may_be_constant=True)


def written(closure: Closure) -> Closure:
    """An argument as it was first written, before it was passed on from one definition to another."""
    binding = closure.context.bindings.get(closure.tree)
    return written(binding) if isinstance(binding, Closure) else closure


def open_condition(label: Tree, context: Context) -> tuple[Closure, Inputs]:
    """The value of a condition that is written with none: the bound variable of that name, or else an open input."""
    small = names.recased(label, capital=False)
    bound = next((name for name in (label, small) if name in context.bindings), None)
    if not context.wants_kernel and (bound or not names.is_capital(label)):
        return Closure(bound or label, context), ()
    label = names.recased(label, capital=True)
    value = points.free_point(names.rescripted(small, names.lower(small), names.named("\\circ")), context)
    return context.held(value), ((label, value),)
