"""The primitive measures. The prover and the evaluator each know what these mean; all others unfold to them."""

from functools import cached_property
from typing import Any

from sympy import Basic, Expr, Lambda, Tuple
from sympy.core.symbol import Str

from symgibbs.errors import InvalidInput
from symgibbs.language.binding import Node, Over, apply, as_binder
from symgibbs.language.printable import label, term
from symgibbs.language.spaces import REALS, SampleSpace, SpaceExpr, as_space, fit, sample_size, space_of
from symgibbs.language.terms import MeasureExpr, as_measure, as_number


class Named(Node):
    """An arbitrary object known by its name. It is its own free symbol, as a `MatrixSymbol` is."""

    @property
    def name(self) -> str:
        return self.args[0].name

    @cached_property
    def free(self) -> frozenset[Basic]:
        return frozenset({self}).union(*(argument.free_symbols for argument in self.args))


class Measure(Named, MeasureExpr):
    """Any non-zero σ-finite measure on a space."""

    def __new__(cls, name: str | Str, space: SpaceExpr) -> Measure:
        return Basic.__new__(cls, label(name, cls.__name__), as_space(space))

    @cached_property
    def space(self) -> SpaceExpr:
        return self.args[1]


class ProbabilityMeasure(Measure):
    """Any probability measure on a space."""


class KernelExpr(Node, Basic):
    """A family of probability measures on `target`, one for each point of `source`."""

    source: SpaceExpr
    target: SpaceExpr

    def __call__(self, *point: Any) -> MeasureExpr:
        return KernelAt(self, point[0] if len(point) == 1 else point)


class Kernel(Named, KernelExpr):
    """Any Markov kernel: `Kernel("W", X, Y)`, or `Kernel("V", (X, Y), Z)` for one of two arguments."""

    def __new__(cls, name: str | Str, source: Any, target: Any) -> Kernel:
        kernel = Basic.__new__(cls, label(name, "Kernel"), as_space(source), as_space(target))
        kernel.source, kernel.target = kernel.args[1:]
        return kernel


class KernelAt(MeasureExpr):
    """`W(x)`."""

    def __new__(cls, kernel: Any, point: Any) -> Any:
        if isinstance(kernel, Lambda):
            return as_measure(apply(kernel, term(point)))
        if isinstance(kernel, MeasureExpr):
            return kernel
        if not isinstance(kernel, KernelExpr):
            raise InvalidInput(f"{kernel} is not a kernel; use a Kernel, a Channel or Lambda(x, measure)")
        return Basic.__new__(cls, kernel, fit(point, kernel.source, kernel))

    @property
    def kernel(self) -> KernelExpr:
        return self.args[0]

    @property
    def point(self) -> Basic:
        return self.args[1]

    @cached_property
    def space(self) -> SpaceExpr:
        return self.kernel.target


class WithDensity(MeasureExpr):
    """The measure of density g ≥ 0 with respect to Q: `WithDensity(g, (y, Q))`."""

    def __new__(cls, density: Any, over: Any) -> WithDensity:
        density = as_number(density)
        if density.is_Number and density < 0:
            raise InvalidInput(f"WithDensity needs a non-negative density, but got {density}")
        return Basic.__new__(cls, density, as_binder(over))

    @property
    def density(self) -> Expr:
        return self.args[0]

    @property
    def over(self) -> Over:
        return self.args[1]

    @cached_property
    def space(self) -> SpaceExpr:
        return _bound_space(self.over)


class _ThroughKernel(MeasureExpr):
    @property
    def kernel(self) -> MeasureExpr:
        return self.args[0]

    @property
    def over(self) -> Over:
        return self.args[1]


class Mixture(_ThroughKernel):
    """∫ W(x) dP(x), the law of the output: `Mixture(W(x), (x, P))`."""

    def __new__(cls, kernel: MeasureExpr, over: Any) -> Mixture:
        return Basic.__new__(cls, as_measure(kernel), as_binder(over))

    @cached_property
    def space(self) -> SpaceExpr:
        return self.kernel.space


class Joint(_ThroughKernel):
    """The law of the pair (input, output): `Joint(W(x), (x, P))`."""

    def __new__(cls, kernel: MeasureExpr, over: Any) -> Joint:
        return Basic.__new__(cls, as_measure(kernel), as_binder(over))

    @cached_property
    def space(self) -> SpaceExpr:
        return _bound_space(self.over) * self.kernel.space


class Posterior(_ThroughKernel):
    """The law of the input given the output y, for almost every y: `Posterior(W(x), (x, P), y)`."""

    def __new__(cls, kernel: MeasureExpr, over: Any, point: Any) -> Posterior:
        kernel = as_measure(kernel)
        return Basic.__new__(cls, kernel, as_binder(over), fit(point, kernel.space, f"the posterior under {kernel}"))

    @property
    def point(self) -> Basic:
        return self.args[2]

    @cached_property
    def evidence(self) -> Mixture:
        return Mixture(self.kernel, self.over)

    @cached_property
    def space(self) -> SpaceExpr:
        return _bound_space(self.over)


class IID(MeasureExpr):
    """The law of n independent draws: `IID(P, n)`."""

    def __new__(cls, measure: MeasureExpr, size: Any) -> IID:
        return Basic.__new__(cls, as_measure(measure), sample_size(size))

    @property
    def measure(self) -> MeasureExpr:
        return self.args[0]

    @property
    def size(self) -> Expr:
        return self.args[1]

    @cached_property
    def space(self) -> SpaceExpr:
        return SampleSpace(self.measure.space, self.size)


class Dirac(MeasureExpr):
    """The unit mass at a point."""

    def __new__(cls, point: Any) -> Dirac:
        point = term(point)
        return Basic.__new__(cls, point if isinstance(point, Tuple) else as_number(point))

    @property
    def point(self) -> Basic:
        return self.args[0]

    @cached_property
    def space(self) -> SpaceExpr:
        return space_of(self.point) or REALS


def _bound_space(over: Over) -> SpaceExpr:
    """The measure's space, or the variable's when the measure is a concrete one."""
    space = over.measure.space
    return space_of(over.variable) or space if space == REALS else space
