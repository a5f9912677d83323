"""Random well-typed statements over the whole language, and the comparison of the prover with the evaluator.

A term is drawn together with a rewriting of it that is right under side conditions, which are not supplied. Some
rewritings are then spoiled by one edit. Whatever the core accepts, with the fewest hypotheses that it asks for and
again with one of them dropped, must hold and be defined on every instance that the evaluator draws.
"""

from collections import Counter
from random import Random

from sympy import (
    Abs,
    Derivative,
    Eq,
    Expr,
    Function,
    Lambda,
    Max,
    Ne,
    Rational,
    S,
    Sum,
    Symbol,
    exp,
    log,
    preorder_traversal,
    sqrt,
)

from symgibbs import *
from symgibbs.core.check import check
from symgibbs.language.terms import MeasureExpr
from symgibbs.numerics.search import find_counterexample
from symgibbs.proving.prove import prove

X, Y = Space("X"), Space("Y")
n, i = Symbol("n", positive=True, integer=True), Symbol("i", positive=True, integer=True)
a, t, p = Symbol("a", positive=True), Symbol("t", real=True), Symbol("p", nonnegative=True)
phi = DivergenceGenerator("phi")
SCALARS = [a, a, t, p, 1 - p, 1 - a, S(2), Rational(1, 2), S(-1)]
FUNCTIONS = [("f", {}), ("g", {}), ("u", {"positive": True}), ("k", {"nonnegative": True})]


class Terms:
    """Each method returns a term and a rewriting of it. `points` are the variables in scope."""

    def __init__(self, random):
        self.random, self.pick, self.count = random, random.choice, 0

    def point(self, space):
        self.count += 1
        return space.point(f"{'xy'[space == Y] if space in (X, Y) else 'z'}{self.count}")

    def function(self, points, kinds=FUNCTIONS):
        name, assumptions = self.pick(kinds)
        arguments = sorted({points[-1], self.pick(points)}, key=lambda point: str(point.space)) if points else []
        signature = "".join(str(point.space) for point in arguments)
        return Function(name + signature, **assumptions)(*arguments) if arguments else self.pick(SCALARS)

    def atom(self, space, points):
        sources = [point for point in points if point.space in (X, Y)]
        if sources and self.random.random() < 0.4:
            source = self.pick(sources)
            return Kernel(f"{self.pick('WWV')}_{source.space}{space}", source.space, space)(source)
        name = self.pick("PPQQM")
        return (Measure if name == "M" else ProbabilityMeasure)(f"{name}_{space}", space)

    def measure(self, space, points, depth):
        if depth <= 0 or self.random.random() < 0.35:
            return (self.atom(space, points),) * 2
        v, w = self.point(space), self.point(self.pick((X, Y)))
        M, N = self.measure(space, points, depth - 1)
        other, h, c = self.atom(space, points), self.function([*points, v]), self.pick(SCALARS[:-1])
        prior, kernel = self.atom(w.space, points), self.atom(space, [*points, w])
        observed = [point for point in points if point.space == w.space]
        likelihood = self.atom(w.space, [v])
        evidence = Mixture(likelihood, (v, M))
        options = [
            lambda: (Gibbs(h, (v, M), c), Gibbs(c * h + 1, (v, N), 1)),
            lambda: (Gibbs(h, (v, M), c), WithDensity(exp(-c * h), (v, N)) / Expect(exp(-c * h), (v, N))),
            lambda: (c * M + (1 - c) * other, (1 - c) * other + c * N),
            lambda: (M + other, other + N),
            lambda: (WithDensity(h, (v, M)), WithDensity(h * RN(N, other, v), (v, other))),
            lambda: (M, WithDensity(RN(N, other, v), (v, other))),
            lambda: (M, Gibbs(log(RN(N, other, v)), (v, other), -1)),
            lambda: (Mixture(kernel, (w, prior)), Marginal(Joint(kernel, (w, prior)), 2)),
            lambda: (M, Mixture(Posterior(likelihood, (v, M), w), (w, evidence))),
            lambda: (M, self.pick((MeanMarginal(IID(N, n)), Marginal(IID(N, n), 1), Marginal(IID(N, 2), 2)))),
            lambda: (M, Marginal(ProductMeasure(N, prior), 1)),
            lambda: (M, Pushforward(v, (v, N))),
            lambda: (MeanMarginal(ProbabilityMeasure(f"D_{space}", space**n)),) * 2,
            lambda: (Marginal(ProbabilityMeasure("J", X * Y), 1 + (space == Y)),) * 2,
            lambda: (FGibbs(phi, h, (v, other), a), FGibbs(phi, h, (v, other), a)),
            lambda: (Dirac(self.pick([q for q in points if q.space == space])),) * 2,
            lambda: (
                Posterior(likelihood, (v, M), observed[-1]),
                WithDensity(RN(likelihood, evidence, observed[-1]), (v, N)),
            ),
        ]
        try:
            return self.pick(options)()
        except IndexError:  # no point of that space is in scope
            return M, N

    def number(self, points, depth):
        if depth <= 0:
            return (self.function(points),) * 2
        return self.pick((self.integral, self.integral, self.divergence, self.algebra, self.ratio, self.sample))(
            points, depth
        )

    def algebra(self, points, depth):
        (f, F), (g, G) = self.number(points, depth - 1), self.number(points, self.random.randrange(depth))
        c = self.pick(SCALARS)
        options = [
            lambda: (f + c * g, c * G + F),
            lambda: (f * g, ((F + G) ** 2 - (F - G) ** 2) / 4),
            lambda: (log(f * g), log(F) + log(G)),
            lambda: (f * log(f**2), 2 * F * log(Abs(F))),
            lambda: (sqrt(f * g), sqrt(F) * sqrt(G)),
            lambda: (f**c * f, F ** (c + 1)),
            lambda: (exp(c * log(f)), F**c),
            lambda: (f / (f + g), 1 - G / (F + G)),
            lambda: (1 / f + 1 / g, (F + G) / (F * G)),
            lambda: (Abs(f * g), Abs(F) * sqrt(G**2)),
            lambda: (Max(f, g), (F + G + Abs(F - G)) / 2),
            lambda: (
                Derivative(f * exp(t * g), t),
                Derivative(F, t) * exp(t * G) + F * exp(t * G) * Derivative(t * G, t),
            ),
            lambda: (Derivative(log(f), a), Derivative(F, a) / F),
        ]
        return self.pick(options)()

    def ratio(self, points, depth):
        if not points:
            return self.integral(points, depth)
        v = self.pick(points[-2:])
        others = [point for point in points if point != v or self.random.random() < 0.05]
        (A, A2), (B, B2) = (self.measure(v.space, others, depth - 1) for _ in range(2))
        C = self.atom(v.space, others)
        options = [
            (RN(A, B, v), RN(A2, B2, v)),
            (RN(A, B, v), RN(A2, C, v) * RN(C, B2, v)),
            (RN(A, B, v), RN(A2, C, v) / RN(B2, C, v)),
            (RN(A, B, v), 1 / RN(B2, A2, v)),
            (RN(A + C, B, v), RN(A2, B, v) + RN(C, B2, v)),
            (log(RN(A, B, v)), log(RN(A2, A + B, v)) - log(RN(B2, B + A, v))),
        ]
        return self.pick(options)

    def integral(self, points, depth):
        v, w = self.point(self.pick((X, Y))), self.point(self.pick((X, Y)))
        (M, N), (f, F) = self.measure(v.space, points, depth - 1), self.number([*points, v], depth - 1)
        R, K, g = self.atom(v.space, points), self.atom(w.space, [*points, v]), self.function([*points, v, w])
        c, whole, output = self.pick(SCALARS), Expect(f, (v, M)), Mixture(K, (v, N))
        tilted = Gibbs(F, (v, N), -c)
        options = [
            lambda: (whole, Expect(F, (v, N))),
            lambda: (whole, Expect(F * RN(N, R, v), (v, R))),
            lambda: (whole, Expect(F / RN(R, N, v), (v, R))),
            lambda: (whole, Expect(F + c, (v, N)) - c),
            lambda: (whole, Expect(F, ((v, w), Joint(K, (v, N))))),
            lambda: (whole, Expect(F, (v, Posterior(K, (v, N), w)), (w, output))),
            lambda: (Expect(f * g, (w, K), (v, M)), Expect(F * g * RN(K, output, w), (v, N), (w, output))),
            lambda: (Expect(f * g, (w, K), (v, M)), Expect(F * Expect(g, (w, K)), (v, N))),
            lambda: (Variance(f, (v, M)), Expect(F**2, (v, N)) - Expect(F, (v, N)) ** 2),
            lambda: (LogPartition(f, (v, M), c), c * Expect(F, (v, tilted)) - KL(tilted, N)),
            lambda: (Derivative(LogPartition(f, (v, M), t), t), Expect(F, (v, Gibbs(F, (v, N), -t)))),
            lambda: (Expect(exp(t), (t, Pushforward(f, (v, M)))), Expect(exp(F), (v, N))),
            lambda: (
                Expect(g, (w, K), (v, Finite([p, 1 - p]))),
                sum(m * substitute(Expect(g, (w, K)), {v: k}) for k, m in enumerate((p, 1 - p))),
            ),
        ]
        return self.pick(options)()

    def divergence(self, points, depth):
        v, w = self.point(self.pick((X, Y))), self.point(self.pick((X, Y)))
        (A, A2), (B, B2) = (self.measure(v.space, points, depth - 1) for _ in range(2))
        C, K, L = self.atom(v.space, points), self.atom(w.space, [v]), self.atom(w.space, [v])
        options = [
            lambda: (KL(A, B), KL(A2, B2)),
            lambda: (KL(A, B), KL(A2, C) - Expect(log(RN(B2, C, v)), (v, A2))),
            lambda: (KL(A, B), FDivergence(Lambda(a, a * log(a)), A2, B2)),
            lambda: (KL(A, B), -Expect(log(RN(B2, A2, v)), (v, A))),
            lambda: (KL(Joint(K, (v, A)), Joint(L, (v, B))), KL(A2, B2) + Expect(KL(K, L), (v, A2))),
            lambda: (KL(IID(A, n), IID(B, n)), n * KL(A2, B2)),
            lambda: (p * KL(A, B), KL(p * A2, p * B2)),
            lambda: (ChiSquared(A, B), Expect(RN(A2, B2, v), (v, A2)) - 1),
            lambda: (TotalVariation(A, B), Expect(Abs(RN(A2, B2, v) - 1), (v, B2)) / 2),
            lambda: (SquaredHellinger(A, B), 2 - 2 * exp(-Renyi(Rational(1, 2), A2, B2) / 2)),
            lambda: (Renyi(a, A, B), log(Expect(RN(A2, B2, v) ** a, (v, B2))) / (a - 1)),
            lambda: (JensenShannon(A, B), (KL(A2, C) + KL(B2, C)) / 2 - KL((A + B) / 2, C)),
            lambda: (FDivergence(phi, A, B), Expect(phi(RN(A2, B2, v)) / RN(A2, B2, v), (v, A2))),
            lambda: (MutualInformation(K, (v, A)), Expect(KL(K, L), (v, A2)) - KL(Mixture(K, (v, A2)), L)),
            lambda: (LautumInformation(K, (v, A)), KL(ProductMeasure(A2, Mixture(K, (v, A))), Joint(K, (v, A2)))),
        ]
        return self.pick(options)()

    def sample(self, points, depth):
        space = self.pick((X, Y))
        v, z, M = self.point(space), self.point(space**n), self.atom(space, points)
        f, F = self.number([*points, v], depth - 1)
        total, data = Sum(substitute(f, {v: z[i]}), (i, 1, n)), (z, IID(M, n))
        options = [
            lambda: (Expect(total, data), n * Expect(F, (v, M))),
            lambda: (Variance(total, data), n * Variance(F, (v, M))),
            lambda: (LogPartition(total, data, 1), n * LogPartition(F, (v, M), 1)),
            lambda: (
                Expect(total * substitute(f, {v: z[1]}), data),
                Expect(F**2, (v, M)) + (n - 1) * Expect(F, (v, M)) ** 2,
            ),
        ]
        return self.pick(options)()

    def bound(self):
        """Two sides that are in order under side conditions."""
        v, w = self.point(Y), self.point(X)
        (A, A2), (B, B2) = (self.measure(Y, [], self.random.randrange(2)) for _ in range(2))
        f, g, K, c = self.function([v]), self.function([v]), self.atom(X, [v]), self.pick(SCALARS)
        D = self.pick((KL, TotalVariation, ChiSquared, SquaredHellinger, lambda P, Q: FDivergence(phi, P, Q)))
        E = self.pick((KL, TotalVariation, ChiSquared, SquaredHellinger, JensenShannon))
        shape = self.pick((exp, log, Abs, sqrt, lambda s: s**2, lambda s: s**3, lambda s: 1 / s, lambda s: s**a))
        options = [
            lambda: (0, c * D(A, B)),
            lambda: (self.pick((1, 2, Rational(1, 2))) * E(A, B) ** self.pick((1, 2)), D(A2, B2)),
            lambda: (D(Mixture(K, (v, A)), Mixture(K, (v, B))), D(A2, B2)),
            lambda: (c * Expect(f, (v, A)), KL(A2, B) + LogPartition(f, (v, B2), c)),
            lambda: (shape(Expect(f, (v, A))), Expect(shape(f), (v, A2))),
            lambda: (Expect(f * g, (v, A)) ** 2, Expect(f**2, (v, A2)) * Expect(g**2, (v, A))),
            lambda: (D(p * A + (1 - p) * B, B), p * D(A2, B2)),
            lambda: (MutualInformation(K, (v, A)), Expect(KL(K, self.atom(w.space, [])), (v, A2))),
            lambda: (Variation(f, v, A, B), a * sqrt(D(A2, B2))),
        ]
        return self.pick(options)()

    def hypotheses(self, statement):
        nodes = list(dict.fromkeys(preorder_traversal(statement.lhs)))
        measures = [node for node in nodes if isinstance(node, MeasureExpr)]
        functions = [node for node in nodes if node.is_Function and all(part.is_Symbol for part in node.args)]
        found = [A << B for A in measures for B in measures if A != B and A.space == B.space]
        found += [
            self.pick((h > 0, h >= 0, h <= a, Ne(h, 0))) for h in functions if h.func.__module__ != exp.__module__
        ]
        found += [a < 1, p <= 1, t >= 0, Ne(t, 0), Eq(a + p, 1), a > 1]
        found += [Eq(Expect(1, (self.point(M.space), M)), 1) for M in measures if type(M) is Measure]
        return self.random.sample(found, self.pick((0, 0, 1, 2, 3)))

    def edited(self, term):
        """The term with one part changed."""
        node = self.pick([part for part in preorder_traversal(term) if not part.is_Atom or part.is_Rational] or [term])
        if isinstance(node, MeasureExpr):
            return substitute(term, {node: self.pick((2 * node, self.atom(node.space, [])))})
        if isinstance(node, KL | RN):
            return substitute(term, {node: node.func(node.args[1], node.args[0], *node.args[2:])})
        return substitute(term, {node: self.pick((-node, node + 1, 2 * node))}) if isinstance(node, Expr) else 2 * term


def random_statement(seed):
    random = Random(seed)
    terms = Terms(random)
    while True:
        try:
            kind, over = random.random(), None
            if kind < 0.04:
                lhs, rhs = terms.bound()
            elif kind < 0.2:
                lhs, rhs = terms.measure(Y, [], 2)
            else:
                y = Y.point("y")
                points = [y] if kind < 0.45 else []
                over = (y, terms.measure(Y, [], random.randrange(2))[0]) if kind < 0.4 else None
                lhs, rhs = terms.number(points, random.choice((1, 1, 1, 2, 2, 2, 2, 3)))
            rhs = terms.edited(rhs) if random.random() < 0.25 else rhs
            sides = (lhs, random.choice(("<=", "<=", "<=", ">=")), rhs) if kind < 0.04 else (lhs, rhs)
            statement = (Inequality if kind < 0.04 else Identity)(*sides, almost_everywhere=over)
            if lhs != rhs:
                return statement.assuming(*terms.hypotheses(statement))
        except InvalidInput, TypeError, ValueError:  # sympy's own refusals, such as Max of something not real
            continue


def disagreement(seed, tally: Counter, seconds=0.15):
    """What the core accepts and the evaluator does not, for one random statement; None if they agree."""
    statement = random_statement(seed)
    try:
        attempt = prove(statement, seconds)
    except InvalidInput:
        tally["contradictory hypotheses"] += 1
        return None
    tally[
        "proved as stated"
        if attempt.proved and not attempt.missing
        else "proved with more"
        if attempt.proved
        else "not proved"
    ] += 1
    if not attempt.proved:
        return None
    accepted = statement.assuming(*attempt.missing)
    for hypothesis in statement.given:
        weaker = accepted.but(given=[other for other in accepted.given if other != hypothesis])
        accepted = weaker if check(weaker, attempt.certificate).holds else accepted
    found = find_counterexample(accepted, seed=seed, seconds=0.006)
    tally["instances"] += found.passed
    tally["proved but never evaluated"] += not found.passed
    instance = found.counterexample or found.undefined
    return (
        None
        if instance is None
        else f"seed {seed}: {accepted}\n{'false' if found.counterexample else 'undefined'} on\n{instance}"
    )
