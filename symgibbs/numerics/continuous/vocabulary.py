"""sympy's functions in terms of the few that have proved bounds, and those that can only be sampled."""

from functools import reduce
from typing import Any

import sympy

from symgibbs.numerics import elementary
from symgibbs.numerics.arithmetic import ball
from symgibbs.numerics.continuous.formulas import ONE, PI, ZERO, Formula, cases, if_zero
from symgibbs.numerics.continuous.functions import (
    HALF,
    absolute,
    atan,
    binomial,
    cos,
    digamma,
    erfc,
    exp,
    lgamma,
    log,
    maximum,
    minimum,
    sampled,
    sin,
    sqrt,
)


def _cosh(f: Formula) -> Formula:
    return (exp(f) + exp(-f)) * HALF


def _sinh(f: Formula) -> Formula:
    return (exp(f) - exp(-f)) * HALF


def _tanh(f: Formula) -> Formula:
    return ONE - (exp(f + f) + ONE).scaled(HALF.rational) ** -1


def _asin(f: Formula) -> Formula:
    return atan(f / (ONE + sqrt(ONE - f * f))).scaled(2)


def _polygamma(order: Formula, f: Formula) -> Formula:
    return sampled(elementary.FUNCTIONS[sympy.polygamma])(order, f) if order.terms else digamma(f)


FUNCTIONS: dict[type, Any] = {
    sympy.exp: exp,
    sympy.log: log,
    sympy.Abs: absolute,
    sympy.Max: lambda *args: reduce(maximum, args),
    sympy.Min: lambda *args: reduce(minimum, args),
    sympy.sign: lambda f: cases(f, ONE, if_zero(f, ZERO, -ONE)),
    sympy.Heaviside: lambda f, at_zero: cases(f, ONE, if_zero(f, at_zero, ZERO)),
    sympy.KroneckerDelta: lambda a, b: if_zero(a - b, ONE, ZERO),
    sympy.re: lambda f: f,
    sympy.im: lambda f: ZERO,
    sympy.sin: sin,
    sympy.cos: cos,
    sympy.tan: lambda f: sin(f) / cos(f),
    sympy.sinc: lambda f: if_zero(f, ONE, sin(f) / f if f.terms else ONE),
    sympy.atan: atan,
    sympy.asin: _asin,
    sympy.acos: lambda f: PI * HALF - _asin(f),
    sympy.sinh: _sinh,
    sympy.cosh: _cosh,
    sympy.tanh: _tanh,
    sympy.sech: lambda f: _cosh(f) ** -1,
    sympy.coth: lambda f: _cosh(f) / _sinh(f),
    sympy.asinh: lambda f: cases(f, log(f + sqrt(f * f + ONE)), -log(sqrt(f * f + ONE) - f)),
    sympy.acosh: lambda f: log(f + sqrt(f * f - ONE)),
    sympy.atanh: lambda f: (log(ONE + f) - log(ONE - f)) * HALF,
    sympy.erf: lambda f: ONE - erfc(f),
    sympy.erfc: erfc,
    sympy.loggamma: lgamma,
    sympy.gamma: lambda f: exp(lgamma(f)),
    sympy.factorial: lambda f: exp(lgamma(f + ONE)),
    sympy.binomial: binomial,
    sympy.beta: lambda a, b: exp(lgamma(a) + lgamma(b) - lgamma(a + b)),
    sympy.polygamma: _polygamma,
}

SAMPLED: dict[type, Any] = {
    sympy.LambertW: elementary.FUNCTIONS[sympy.LambertW],
    sympy.besseli: lambda order, x: ball(x).bessel_i(ball(order)),
    sympy.besselj: lambda order, x: ball(x).bessel_j(ball(order)),
    sympy.besselk: lambda order, x: ball(x).bessel_k(ball(order)),
    sympy.lowergamma: lambda s, x: ball(x).gamma_lower(ball(s)),
    sympy.uppergamma: lambda s, x: ball(x).gamma_upper(ball(s)),
    sympy.zeta: lambda s, a=1: ball(s).zeta(ball(a)),
}
