"""Sums, products and powers of numbers and measures."""

from dataclasses import replace

from sympy import Add, E, Expr, Integer, Mul, Rational, exp, log

from symgibbs.language.constructions import Marginal
from symgibbs.language.measures import IID, Mixture
from symgibbs.language.terms import MeasureSum, Scaled
from symgibbs.papers.meaning import laws, names, points
from symgibbs.papers.meaning.reading import Context, Law, Value, as_number
from symgibbs.papers.tex.syntax import NOTHING, Tree, gathered
from symgibbs.papers.tex.tokens import Unreadable, shortened

MAX_EXPONENT = 100
MAX_BITS = 10_000


def add(terms: list[tuple[str, Value]], context: Context) -> Value:
    measures = [value for _, value in terms if isinstance(value, Law)]
    if not measures:
        return Add(*(Mul(-1, value) if sign == "-" else value for sign, value in terms))
    if len(measures) < len(terms) or any(sign == "-" for sign, _ in terms):
        raise Unreadable("a measure is subtracted, or added to a number")
    first, *others = measures
    parts = [laws.aligned(first, other, context)[1] for other in others]
    inputs = tuple(dict.fromkeys(pair for law in measures for pair in law.inputs))
    return replace(first, measure=MeasureSum(first.measure, *parts) if parts else first.measure, inputs=inputs)


def multiply(factors: list[Value], marks: set[str], context: Context) -> Value:
    measures = [factor for factor in factors if isinstance(factor, Law)]
    weight = Mul(*(factor for factor in factors if not isinstance(factor, Law)))
    if "\\circ" in marks and len(measures) == len(factors) == 2 and measures[0].inputs:
        return Law(Mixture(*laws.given(measures[0], measures[1], context)), measures[0].labels)
    if "\\circ" in marks or "*" in marks or ("\\otimes" in marks and len(measures) < 2):
        raise Unreadable("compositions, convolutions and tensor products are read only for measures and kernels")
    if not measures:
        return weight
    is_explicit = bool(marks & {"\\otimes", "\\times"})
    law = measures[0] if len(measures) == 1 else laws.product(measures, context, is_explicit=is_explicit)
    return law if weight == 1 else replace(law, measure=Scaled(weight, law.measure))


def power(base: Expr, exponent: Expr) -> Expr:
    if base is E:
        return exponential(exponent)
    number = exponent.as_coeff_Add()[0] if exponent.is_Add else exponent.as_coeff_Mul()[0]
    bits = max((max(abs(part.p), part.q).bit_length() for part in base.atoms(Rational)), default=0)
    if number.is_Rational and (max(abs(number.p), number.q) > MAX_EXPONENT or bits * abs(number) > MAX_BITS):
        raise Unreadable(f"an exponent may be {MAX_EXPONENT} at most")
    return base**exponent


def raised(base: Value, bracket: Tree, context: Context) -> Value:
    """`base` with the script that follows its closing bracket, if any: a power, a sample or a marginal."""
    above, below = names.upper(bracket), names.lower(bracket)
    if bracket.kind != "script":
        return base
    if isinstance(base, Law) and above.spread("product")[:1] == [names.named("\\otimes")]:
        return Law(IID(base.measure, size(gathered("product", above.parts[1:]), context)))
    if isinstance(base, Law) and above == NOTHING and not bracket.text:
        points.require_sample(base.measure.space, below, context)
        return Law(Marginal(base.measure, context.number(below)), inputs=base.inputs)
    if bracket.text or below != NOTHING or names.letter(above) == "T":
        raise Unreadable(f"the script on {shortened(str(bracket))} is not a power")
    return power(as_number(base, bracket), context.number(above))


def exponential(exponent: Expr) -> Expr:
    if any(abs(number) > MAX_BITS for number in exponent.atoms(Rational)):
        raise Unreadable("a number in an exponent is too large")
    return exp(exponent, evaluate=exponent.is_Number)


def logarithm(value: Expr) -> Expr:
    return log(value, evaluate=value.is_Atom)


def size(tree: Tree, context: Context) -> Expr:
    """The size of a sample, or the end of a range: a positive integer."""
    value = context.number(tree)
    scalars = context.reading.now.scalars
    context.reading.learn(*(("integer", scalars[symbol]) for symbol in value.free_symbols if symbol in scalars))
    if not (value.is_integer and value.is_positive) or (isinstance(value, Integer) and value > MAX_EXPONENT):
        raise Unreadable(
            f"{names.unbracketed(tree)} is not a size that can be read; use n, or a number up to {MAX_EXPONENT}"
        )
    return value
