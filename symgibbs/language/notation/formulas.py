"""LaTeX for measures, integrals, hypotheses and statements. A kernel is written `W_{Y|X=x}`."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from sympy import Abs, Basic, Or, exp, log, oo
from sympy.printing.precedence import PRECEDENCE

from symgibbs.language.binding import Over
from symgibbs.language.divergences import KL
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.measures import IID, Joint, Kernel, Mixture, WithDensity
from symgibbs.language.notation.algebra import bracketed, has_superscript, is_open_ended
from symgibbs.language.notation.dispatch import method_for
from symgibbs.language.notation.names import Name, escaped, groups
from symgibbs.language.notation.templates import DOT, TemplateWriter, is_compound, outermost
from symgibbs.language.printable import Printable
from symgibbs.language.references import Indices
from symgibbs.language.spaces import REALS, Coordinate, ProductSpace, SampleSpace, SpaceExpr
from symgibbs.language.terms import MeasureSum, Scaled

RELATIONS = {"=": "=", "<=": r"\leq", ">=": r"\geq"}


def notation_precedence(node: Printable) -> int:
    """`J(P, Q)` can be raised to a power as it is; an integral, a derivative or a looser template takes brackets."""
    if is_open_ended(node):
        return PRECEDENCE["Add"]
    items = outermost(getattr(node, "notation", "") or "()")
    closed = items[-1] in ")]" and "$" not in items and not isinstance(node, Expect | RN)
    return PRECEDENCE["Atom" if closed else "Pow"]


class FormulaWriter(TemplateWriter):
    def _print(self, node: Any, **options: Any) -> str:
        if not isinstance(node, Printable) or type(node)._latex is not Printable._latex:
            return super()._print(node, **options)
        return self.own(node)

    def own(self, node: Any) -> str:
        if self.template(node):
            return self.templated(node, self.template(node))
        return method_for(self, "_write_", node)(node)

    def template(self, node: Any) -> str:
        own = getattr(node, "notation", "")
        chosen = self.notation.get(type(node)) or self.notation.get(type(node).__name__)
        return chosen if chosen and hasattr(node, "named_arguments") else own

    def _write_Basic(self, node: Any) -> str:
        name = rf"\operatorname{{{escaped(type(node).__name__)}}}"
        if hasattr(node, "parameters"):
            slots = [f"${{{p}}}" for p in node.parameters if p != "variable"]
            return self.templated(node, name + rf"\left({', '.join(slots)}\right)")
        return name + bracketed(self.listed(node.args))

    # Spaces and points

    def _write_Space(self, space: Any) -> str:
        return str(self.name(space))

    def _wanted_name(self, owner: Any) -> Name:
        name = super()._wanted_name(owner)
        if isinstance(owner, SpaceExpr) and re.fullmatch("[A-Z]", name.base):
            return name._replace(base=rf"\mathcal{{{name.base}}}")
        if isinstance(owner, Kernel) and not _has_inputs(name, len(inputs := _factors(owner.source))):
            upper = ",".join(filter(None, [name.upper, f"({name.lower})" if name.lower else ""]))
            return name._replace(upper=upper, lower=f"{self.letter(owner.target)}|{','.join(map(self.letter, inputs))}")
        return name

    def _write_RealLine(self, space: Any) -> str:
        return r"\mathbb{R}"

    def _write_ProductSpace(self, space: Any) -> str:
        first, second = space.factors
        return rf"{self._print(first)} \times {self.operand(second)}"

    def _write_SampleSpace(self, space: Any) -> str:
        return f"{self.operand(space.base, raised=True)}^{{{self._print(space.size)}}}"

    def letter(self, space: SpaceExpr) -> str:
        """The random variable that ranges over a space."""
        if isinstance(space, ProductSpace):
            return " ".join(map(self.letter, space.factors))
        if isinstance(space, SampleSpace):
            base = self.letter(space.base)
            base = bracketed(base) if space.base.factors or has_superscript(base) else base
            return f"{base}^{{{self._print(space.size)}}}"
        return "R" if space == REALS else re.sub(r"^\\mathcal\{(.)\}", r"\1", str(self.name(space)))

    def _write_Coordinate(self, node: Any) -> str:
        point = self._print(node.point)
        return f"{bracketed(point) if '_' in groups(point) else point}_{{{self._print(node.index)}}}"

    def _write_Over(self, over: Over) -> str:
        return rf"{self._print(over.variable)} \sim {self._print(over.measure)}"

    # Measures

    def operand(self, node: Basic, raised: bool = False) -> str:
        latex = self._print(node)
        return bracketed(latex) if is_compound(latex) or (raised and has_superscript(latex)) else latex

    def _write_Named(self, node: Any) -> str:
        return str(self.name(node))

    def conditional(self, name: Name, points: Sequence[Basic]) -> str:
        """`W_{Y|X=x}`, from the name `W_{Y|X}`."""
        values = [self._print(point) for point in points]
        if not _has_inputs(name, len(values)):
            return str(name._replace(lower=",".join(filter(None, [name.lower, *values]))))
        output, _, inputs = name.lower.partition("|")
        pairs = zip(inputs.split(","), values, strict=True)
        given = (k if k and value == str(DOT) else f"{k}={value}".lstrip("=") for k, value in pairs)
        return str(name._replace(lower=f"{output}|{','.join(given)}"))

    def _write_KernelAt(self, node: Any) -> str:
        if not isinstance(node.kernel, Kernel):
            return self.operand(node.kernel) + self.arguments(node.point)
        return self.kernel_at(node.kernel, node.point)

    def kernel_at(self, kernel: Kernel, point: Basic) -> str:
        return self.conditional(self.name(kernel), _coordinates(point, kernel.source))

    def _write_Scaled(self, node: Scaled) -> str:
        return rf"{self._factor(node.weight, last=False)} \, {self.operand(node.measure)}"

    def _write_MeasureSum(self, node: MeasureSum) -> str:
        return " + ".join(self._print(m) if isinstance(m, Scaled) else self.operand(m) for m in node.args)

    def _write_WithDensity(self, node: WithDensity) -> str:
        density = self.function_of(node.density, [node.over.variable])
        return rf"{bracketed(density) if is_compound(density) else density} \cdot {self.operand(node.over.measure)}"

    def _write_Mixture(self, node: Mixture) -> str:
        return self.integral(lambda: self.operand(node.kernel), [node.over])

    def _write_Joint(self, node: Joint) -> str:
        kernel = self.function_of(node.kernel, [node.over.variable])
        return rf"{self.operand(node.over.measure)} \otimes {bracketed(kernel) if is_compound(kernel) else kernel}"

    def _write_Posterior(self, node: Any) -> str:
        name = Name(bracketed(self._write_Joint(node)), f"{self.letter(node.space)}|{self.letter(node.kernel.space)}")
        return self.conditional(name, [node.point])

    def _write_IID(self, node: IID) -> str:
        return rf"{self.operand(node.measure, raised=True)}^{{\otimes {self._factor(node.size)}}}"

    def _write_Dirac(self, node: Any) -> str:
        return rf"\delta_{{{self._print(node.point)}}}"

    def _write_Finite(self, node: Any) -> str:
        masses = node.masses
        if list(masses) == list(range(len(masses))) and len(masses) > 1:
            return bracketed(self.listed(masses.values()))
        return self.table(masses)

    def table(self, entries: dict[Any, Basic]) -> str:
        pairs = (rf"{self._print(point)} \mapsto {self._print(value)}" for point, value in entries.items())
        return rf"\left\{{{', '.join(pairs)}\right\}}"

    def _write_Channel(self, node: Any) -> str:
        return self.table(node.rows)

    def _write_Table(self, node: Any) -> str:
        return self.table({key[0] if len(key.args) == 1 else key: value for key, value in node.entries.items()})

    def _write_Lebesgue(self, node: Any) -> str:
        return r"\mathrm{Leb}" + ("" if node.args == (-oo, oo) else f"_{{({self.listed(node.args)})}}")

    def _write_Counting(self, node: Any) -> str:
        space = r"\mathbb{N}" if node.space == REALS else self._print(node.space)
        return rf"\#_{{{space}}}"

    def _write_Indices(self, node: Indices) -> str:
        return rf"\#_{{[{self._print(node.size)}]}}"

    def _regularised(self, node: Any) -> str:
        f, h, over, lam = node.args
        parts = self.function_of(f, []), self.function_of(h, [over.variable]), self._print(over.measure)
        return f"({', '.join(parts)}, {self.script(lam)})"

    def _write_FGibbs(self, node: Any) -> str:
        return f"P^{{{self._regularised(node)}}}"

    def _write_FNormaliser(self, node: Any) -> str:
        return f"N_{{{self._regularised(node)[1:-1]}}}"

    # Numbers

    def integral(self, integrand: Callable[[], str], binders: Sequence[Over]) -> str:
        if not binders:
            return integrand()
        variable, measure = binders[-1]
        against = self._print(measure.size) if isinstance(measure, Indices) else self.operand(measure)
        with self.binding(variable):
            inside = self.integral(integrand, binders[:-1])
            if isinstance(measure, Indices):
                return rf"\sum_{{{self._print(variable)}=1}}^{{{against}}} {inside}"
            return rf"\int {inside} \,\mathrm{{d}}{against}{self.arguments(variable)}".replace("  ", " ")

    def _write_Expect(self, node: Expect) -> str:
        return self.integral(lambda: self._factor(node.integrand), node.binders)

    def _write_RN(self, node: Any) -> str:
        above, below = self.operand(node.measure), self.operand(node.reference)
        return rf"\frac{{\mathrm{{d}}{above}}}{{\mathrm{{d}}{below}}}{self.arguments(node.point)}"

    def _write_InfiniteUnless(self, node: Any) -> str:
        value, condition = self._print(node.value), self._print(node.condition)
        return rf"\left[{value} \text{{ if }} {condition}\text{{, else }} {{+\infty}}\right]"

    def _write_GeneratorAt(self, node: Any) -> str:
        return self._print(node.generator) + self.arguments(node.argument)

    def _write_Slope(self, node: Any) -> str:
        return f"{{{self.function_of(node.generator, [])}}}'{self.arguments(node.argument)}"

    def _write_ConjugateSlope(self, node: Any) -> str:
        return f"({{{self.function_of(node.generator, [])}}}^{{*}})'{self.arguments(node.argument)}"

    # Hypotheses and statements

    def _write_AbsolutelyContinuous(self, node: Any) -> str:
        return rf"{self._print(node.measure)} \ll {self._print(node.reference)}"

    def _print_Or(self, node: Or) -> str:
        return r" \text{ or } ".join(sorted(map(self._print, node.args)))

    def _write_Integrable(self, node: Any) -> str:
        if isinstance(divergence := condition_integral(node), KL):
            return rf"\left|{self._print(divergence)}\right| < \infty"
        integrand = node.integrand
        if not isinstance(integrand, exp | Abs | RN) and integrand != 1:
            integrand = Abs(integrand, evaluate=False)
        return rf"{self.integral(lambda: self._print(integrand), node.binders)} < \infty"

    def _write_SigmaFinite(self, node: Any) -> str:
        return rf"{self._print(node.args[0])} \text{{ is }} \sigma\text{{-finite}}"

    def _write_Dominated(self, node: Any) -> str:
        return rf"{self._print(node.args[0])} \text{{ is dominated}}"

    def _write_Differentiable(self, node: Any) -> str:
        return rf"{self._print(node.args[0])} \text{{ is smooth in }} {self.listed(node.args[1:])}"

    def _write_Exists(self, node: Any) -> str:
        return rf"{self._print(node.args[0])} \text{{ exists}}"

    def claim(self, statement: Any) -> tuple[str, str, str]:
        """The left side, the sign and the right side."""
        binder = statement.almost_everywhere
        with self.keeping_free(*statement.args[:-5], *(binder or ()), afresh=True):
            if not hasattr(statement, "objective"):
                return self._print(statement.lhs), RELATIONS[statement.relation], self._print(statement.rhs)
            best = rf"\operatorname*{{arg\,{statement.sense}}}_{{{self._print(statement.variable)}}}"
            return rf"{best} {self._factor(statement.objective)}", "=", self._print(statement.at)

    def _write_Statement(self, statement: Any) -> str:
        self.written = self.written or {term: place for place, term in enumerate(getattr(statement, "written", ()))}
        latex = " ".join(self.claim(statement))
        if binder := statement.almost_everywhere:
            latex += (
                rf" \quad \text{{for }} {self.operand(binder.measure)}\text{{-a.e. }} {self.write(binder.variable)}"
            )
        if statement.given:
            latex += rf", \quad \text{{if }} {', '.join(map(self.write, statement.given))}"
        return latex


def condition_integral(condition: Any) -> Basic:
    """The integral that an `Integrable` is about, as a relative entropy where it is one."""
    integrand, (variable, measure), *others = condition.args
    density = integrand.args[0] if isinstance(integrand, log) else None
    if not others and isinstance(density, RN) and (density.measure, density.point) == (measure, variable):
        return KL(measure, density.reference)
    return Expect(*condition.args)


def _factors(space: SpaceExpr) -> list[SpaceExpr]:
    return [f for factor in space.factors for f in _factors(factor)] if isinstance(space, ProductSpace) else [space]


def _coordinates(point: Basic, space: SpaceExpr) -> list[Basic]:
    if not isinstance(space, ProductSpace):
        return [point]
    return [c for k, factor in enumerate(space.factors) for c in _coordinates(Coordinate(point, k + 1), factor)]


def _has_inputs(name: Name, number: int) -> bool:
    return "|" in name.lower and name.lower.partition("|")[2].count(",") + 1 == number
