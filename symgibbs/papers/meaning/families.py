"""The laws that share a letter: from `p(x, z)`, or from `p(z)` and `p(x | z)`, follow `p(x)`, `p(z | x)` and the like.

A joint law is a chain of kernels, each given all the variables before it. The rest are mixtures and posteriors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sympy import Basic

from symgibbs.language.measures import Joint, Kernel, Measure, Mixture, Posterior, ProbabilityMeasure
from symgibbs.language.spaces import REALS, SpaceExpr, space_of
from symgibbs.language.terms import MeasureExpr
from symgibbs.papers.meaning import names
from symgibbs.papers.meaning.laws import nested
from symgibbs.papers.meaning.reading import Context
from symgibbs.papers.meaning.scope import Declaration
from symgibbs.papers.tex.syntax import Tree
from symgibbs.papers.tex.tokens import Unreadable

MAX_VARIABLES = 6


def chain_for(factors: Sequence[Declaration], targets: set[Tree], given: set[Tree]) -> list[Declaration] | None:
    """Factors, each conditioned on all the variables before it, that fix the law of `targets` given `given`."""
    for first in sorted(factors, key=lambda factor: -len(factor.variables)):
        outside = set(first.conditions)
        if not outside <= given:
            continue
        chain, covered = [first], outside | set(first.variables)
        while not targets | given <= covered and not first.is_labelled:
            fitting = [f for f in factors if set(f.conditions) == covered and not covered & set(f.variables)]
            if not fitting:
                break
            chain.append(max(fitting, key=lambda factor: len((targets | given) & set(factor.variables))))
            covered |= set(chain[-1].variables)
        if targets | given <= covered:
            return chain
    return None


def independent(factors: Sequence[Declaration]) -> list[Declaration]:
    """The factors, without those that follow from the others, or whose variables a later comment declares anew."""
    kept: list[Declaration] = []
    for new in factors:
        if not chain_for(kept, set(new.variables), set(new.conditions)):
            kept = [old for old in kept if not _supersedes(new, old)] + [new]
    for factor in kept[::-1]:
        others = [other for other in kept if other is not factor]
        kept = others if chain_for(others, set(factor.variables), set(factor.conditions)) else kept
    return kept


def _supersedes(new: Declaration, old: Declaration) -> bool:
    return new.time > old.time and not new.is_labelled and not set(new.variables).isdisjoint(old.variables)


def variable_space(variable: Tree, context: Context, like: SpaceExpr | None = None) -> SpaceExpr:
    small = names.recased(variable, capital=False)
    return context.reading.spaces.of(("point", small), names.letter(small), like)


def arbitrary(kind: str, text: str, sources: Sequence[Basic], space: SpaceExpr, context: Context) -> MeasureExpr:
    """Any measure, or any kernel at the points `sources`."""
    name = context.reading.name(text)
    if not sources:
        return (ProbabilityMeasure if kind == "probability" else Measure)(name, space)
    if kind != "probability":
        raise Unreadable(f"{text} depends on a variable, so it must be declared as a probability")
    spaces = context.reading.spaces
    source = [spaces.of((text, position), like=space_of(point) or REALS) for position, point in enumerate(sources)]
    for slot, point in zip(source, sources, strict=True):
        spaces.unify(slot, space_of(point))
    return Kernel(name, source, space)(*sources)


@dataclass
class Chain:
    factors: list[Declaration]
    indices: Sequence[Basic]
    context: Context

    def __post_init__(self) -> None:
        self.outside = list(self.factors[0].conditions)
        self.order = [variable for factor in self.factors for variable in factor.variables]
        if len(self.order) > MAX_VARIABLES:
            raise Unreadable(f"a joint density may have {MAX_VARIABLES} variables at most")
        if self.factors[0].kind != "probability" and len(self.order) > 1:
            raise Unreadable(f"the joint law {self.factors[0].name} must be declared as a probability")

    def law(self, targets: Sequence[Tree], given: Mapping[Tree, Basic]) -> MeasureExpr:
        """The law of `targets`, which are in the chain's order."""
        *earlier, last = targets
        if not earlier:
            return self._single(last, given)
        with self.context.binding(_small(earlier), [variable_space(name, self.context) for name in earlier]) as inner:
            kernel = self._single(last, {**given, **dict(zip(earlier, inner.points, strict=True))})
            return Joint(kernel, (nested(inner.points), self.law(earlier, given)))

    def _single(self, target: Tree, given: Mapping[Tree, Basic]) -> MeasureExpr:
        measure, spelling = self._derived(target, given), self.context.reading.now.spelling
        if not self.factors[0].is_labelled and not self.indices:
            values = [names.named(spelling.get(point, str(point))) for point in given.values()]
            spelling.setdefault(measure, f"{self.factors[0].name}({names.conditional([target], values)})")
        return measure

    def _derived(self, target: Tree, given: Mapping[Tree, Basic]) -> MeasureExpr:
        position = self.order.index(target)
        later = [variable for variable in self.order[position:] if variable in given]
        hidden = [variable for variable in self.order[:position] if variable not in given]
        if not later and not hidden:
            before = self.outside + self.order[:position]
            points = [*self.indices, *(given[variable] for variable in before)]
            space = variable_space(target, self.context, self.context.like if len(self.order) == 1 else None)
            return arbitrary(self.factors[0].kind, self._name(target, before), points, space, self.context)
        drawn = target if later else hidden[0]
        known = {variable: value for variable, value in given.items() if variable not in later[-1:]}
        with self.context.binding(_small([drawn]), [variable_space(drawn, self.context)]) as inner:
            kernel = self._single(later[-1] if later else target, {**known, drawn: inner.points[0]})
            over = (inner.points[0], self._single(drawn, known))
        return Posterior(kernel, over, given[later[-1]]) if later else Mixture(kernel, over)

    def _name(self, target: Tree, before: list[Tree]) -> str:
        """`p_{Z|X}` for `p(z|x)`, and `p_{θ,Z|X}` for `p_θ(z|x)`."""
        name = self.factors[0].name
        target, *before = (names.recased(variable, capital=True) for variable in (target, *before))
        below = names.conditional([*names.listed(names.lower(name)), target], before)
        return str(names.rescripted(name, below, names.upper(name)))


def _small(variables: Sequence[Tree]) -> list[Tree]:
    return [names.recased(variable, capital=False) for variable in variables]
