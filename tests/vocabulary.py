"""Spaces, measures and shorthands that the tests of the language, the core and the prover share."""

from sympy import Function, Rational, Symbol

from symgibbs import *

X, Y, Z = Space("X"), Space("Y"), Space("Z")
x, x2, y, y2, w = X.point("x"), X.point("x_2"), Y.point("y"), Y.point("y_2"), Z.point("w")
f, g, h, u, v = Function("f"), Function("g"), Function("h"), Function("u", positive=True), Function("v", positive=True)
phi = DivergenceGenerator("phi")
a, b, c, tau = (Symbol(name, positive=True) for name in ("a", "b", "c", "tau"))
s, t, lam = Symbol("s", real=True), Symbol("t", real=True), Symbol("lambda", real=True, nonzero=True)
n, i, j = (Symbol(name, positive=True, integer=True) for name in "nij")
mu, nu = Measure("mu", Y), Measure("nu", Y)
P, Q, R, S = (ProbabilityMeasure(name, Y) for name in "PQRS")
PX, QX = ProbabilityMeasure("P_X", X), ProbabilityMeasure("Q_X", X)
W, V, T = Kernel("W", X, Y), Kernel("V", X, Y), Kernel("T", Y, Z)
d, D = (Y**n).point("d"), ProbabilityMeasure("D", Y**n)
J, J2 = ProbabilityMeasure("J", X * Y), ProbabilityMeasure("J_2", X * Y)
PY, half = Mixture(W(x), (x, PX)), Rational(1, 2)
info = MutualInformation(W(x), (x, PX))
G = Gibbs(h(y), (y, Q), a)


def mean(value, measure=P):
    return Expect(value, (y, measure))


def through(measure):
    return Mixture(T(y), (y, measure))


def cumulant(at, measure=Q):
    return LogPartition(h(y), (y, measure), at)


def below(smaller, larger, *given, **options):
    return Inequality(smaller, "<=", larger, given=list(given), **options)


def equal(lhs, rhs, *given, **options):
    return Identity(lhs, rhs, given=list(given), **options)
