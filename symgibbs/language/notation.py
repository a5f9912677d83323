"""How nodes print: as the Python that builds them, as LaTeX, and in a terminal."""

from string import Template
from typing import Any

from sympy.printing.pretty.stringpict import prettyForm


def as_text(node: Any, printer: Any) -> str:
    parts = [printer._print(argument) for argument in node.args]
    match type(node).__name__:
        case "Space" | "FiniteSpace" | "RealLine" | "Measure" | "ProbabilityMeasure" | "Kernel" | "DivergenceGenerator":
            return parts[0]
        case "ProductSpace":
            return f"({parts[0]}*{parts[1]})"
        case "SampleSpace":
            return f"{parts[0]}**{parts[1]}"
        case "Coordinate":
            return f"{parts[0]}[{parts[1]}]"
        case "Over":
            return f"({parts[0]}, {parts[1]})"
        case "KernelAt" | "GeneratorAt":
            return f"{parts[0]}({parts[1]})"
        case "Scaled":
            return f"({parts[0]})*({parts[1]})"
        case "MeasureSum":
            return " + ".join(parts)
        case "AbsolutelyContinuous":
            return " << ".join(parts)
    return f"{type(node).__name__}({', '.join(parts)})"


def as_latex(node: Any, printer: Any) -> str:
    if getattr(node, "notation", None):
        return Template(node.notation).substitute({k: printer._print(v) for k, v in node.named_arguments.items()})
    return rf"\mathrm{{{type(node).__name__}}}\left({', '.join(map(printer._print, node.args))}\right)"


def as_pretty(node: Any, printer: Any) -> prettyForm:
    return prettyForm(str(node))
