"""The trusted check must refuse what is wrong, whatever the search proposes."""

import random

import pytest
from sympy import Eq, Ge, Le, Max, Min, Ne, S, Symbol, log

from symgibbs import *
from symgibbs.core.certificate import Boundary, Lemma, Summand
from symgibbs.core.shannon import ShannonInequality, follows, proves
from symgibbs.numerics.shannon import search, trials_of

H, I = Entropy, Information
X, Y, Z, W = variables = random_variables("X Y Z W")
a = Symbol("a", real=True)
ANOTHER_LAW = ProbabilityMeasure("R", X.joint.space)


def fact(quantity, weight=1, converse=False):
    return Summand(S(weight), ShannonInequality(quantity), converse)


def test_a_right_certificate_is_accepted():
    assert proves(Inequality(H(X, Y), "<=", H(X) + H(Y) + 1), [fact(I(X, Y))])


@pytest.mark.parametrize(
    ("statement", "certificate"),
    [
        (Inequality(H(X, Y), ">=", H(X) + H(Y)), [fact(I(X, Y), -1)]),
        (Inequality(H(X, Y) + 1, "<=", H(X) + H(Y)), [fact(I(X, Y))]),
        (Inequality(0, "<=", a * H(X)), [fact(H(X), a)]),
        (Inequality(0, "<=", a * H(X), given=[a <= 0]), [fact(H(X), a)]),
        (Inequality(H(X), "<=", H(Y)), [fact(H(Y) - H(X))]),
        (Inequality(H(X), "<=", H(Y)), [Summand(S.One, H(X) <= H(Y))]),
        (Inequality(H(X), "<=", H(Y), given=[H(X) >= H(Y)]), [Summand(-S.One, H(X) >= H(Y))]),
        (Identity(I(X, Y), 0), [fact(I(X, Y))]),
        (Identity(I(X, Y), 0), [fact(I(X, Y)), fact(I(X, Y), -1, converse=True)]),
        (Identity(I(X, Z), 0, given=[Markov(X, Y, Z)]), [Summand(S.One, Eq(I(X, Z), 0))]),
        (Identity(I(X, Z), 0, given=[I(X, Z) >= 0]), [Summand(S.One, Eq(I(X, Z), 0))]),
        (Identity((H(X, Y) - H(Y, X)) / a, 0), []),
        (Identity((H(X, Y) - H(Y, X)) * log(a), 0), []),
        (Inequality(H(X), "<=", Min(H(X), H(Y))), [Summand(S.One, Ge(Min(H(X), H(Y)), H(X), evaluate=False))]),
        (Inequality(Max(H(X), H(Y)), "<=", H(X)), [Summand(S.One, Ge(H(X), Max(H(X), H(Y)), evaluate=False))]),
        (Inequality(H(X), ">=", H(Y)), [Summand(S.Zero, Lemma(H(X), H(Y), (), ())), Summand(S.One, H(X) >= H(Y))]),
        (Inequality(H(Y), "<=", Max(H(X), H(Z))), [Summand(S.One, Ge(Max(H(X), H(Z)), H(Y), evaluate=False))]),
        (Inequality(Min(H(X), H(Z)), "<=", H(Y)), [Summand(S.One, Ge(H(Y), Min(H(X), H(Z)), evaluate=False))]),
        (Inequality(Max(H(X), H(Y)), "<=", H(X)), [Summand(S.One, Le(Max(H(X), H(Y)), H(X), evaluate=False))]),
        (Inequality(H(Y), "<=", H(X), given=[Ne(H(X), H(Y))]), [Summand(S.One, Ne(H(X), H(Y)))]),
        (Identity(H(X), 0, given=[Eq(H(X), 1)]), [Summand(S.One, Eq(H(X), 0))]),
        (Identity(H(X), 0, given=[Eq(H(X) - H(Y), 0)]), [Summand(S.One, Eq(H(X), 0))]),
        (Identity(I(X, Z), 0, given=[Markov(X, Y, Z)]), [Summand(S.One, Eq(I(X, Z), 0), converse=True)]),
        (
            Identity(I(X, Z, conditioned_on=W), 0, given=[Independent(X, Z)]),
            [Summand(S.One, Eq(I(X, Z, conditioned_on=W), 0))],
        ),
        (Identity(H(X), 0, given=[Eq(1, H(X))]), [Summand(S.One, Eq(H(X), 0))]),
        (Identity(I(X, Z), 0, given=[Markov(X, (Y, W), Z)]), [Summand(S.One, Eq(I(X, Z), 0))]),
        (
            Identity(I(X, Z, conditioned_on=W), 0, given=[Markov(X, Y, (Z, W))]),
            [Summand(S.One, Eq(I(X, Z, conditioned_on=W), 0))],
        ),
        (Identity(H(X), H(X).subs(X.joint, ANOTHER_LAW)), []),
        (Identity(H(X), 0, given=[Eq(H(X).subs(X.joint, ANOTHER_LAW), 0)]), [Summand(S.One, Eq(H(X), 0))]),
        (Inequality(0, "<=", H(X) - H(X, X) + Space("U").point("u") ** 2), []),
        (
            Inequality(H(Y), "<=", H(X) * H(Z), given=[H(X) >= H(Y), H(Z) >= H(Y)]),
            [Summand(S.One, Ge(H(X) * H(Z), H(Y)))],
        ),
        (
            Inequality(H(X) + H(Z), "<=", H(Y), given=[H(Y) >= H(X), H(Y) >= H(Z)]),
            [Summand(S.One, Ge(H(Y), H(X) + H(Z)))],
        ),
        (
            Inequality(0, "<=", H(X) + a, given=[a + log(a) >= log(a)]),
            [fact(H(X)), Summand(S.One, a + log(a) >= log(a))],
        ),
        (Identity(0, (H(X, Y) - H(Y, X)) / a), []),
        (Identity(H(X) + 1, H(X), given=[Eq(a, 0)]), [Summand(1 / a, Eq(a, 0))]),
        (Inequality(0, "<=", H(X) - 1), [Summand(S.One, H(X) - 1)]),
        (
            Inequality(0, "<=", a * H(X)),
            [
                Summand(S.Zero, Boundary(a * H(X), 0, ((H(X), Eq(a, 0), False),), (), a)),
                Summand(S.One, Ge(a * H(X), 0, evaluate=False)),
            ],
        ),
        (Inequality(0, "<=", H(X).subs(X.joint, 2 * X.joint)), [fact(H(X).subs(X.joint, 2 * X.joint))]),
    ],
)
def test_a_wrong_certificate_is_refused(statement, certificate):
    assert not proves(statement, certificate)


@pytest.mark.parametrize(
    ("statement", "relation"),
    [
        (Inequality(H(X), "<=", H(Y), given=[H(X) <= H(Y)]), H(X) <= H(Y)),
        (Identity(H(X, Z), H(X) + H(Z), given=[Independent(X, (Y, Z))]), Eq(H(X, Z), H(X) + H(Z))),
        (Identity(H(X, Y), H(Y), given=[H(X, conditioned_on=Y) <= 0]), Eq(H(X, Y), H(Y))),
        (Inequality(H(X), "<=", Max(H(X), H(Y))), Ge(Max(H(X), H(Y)), H(X), evaluate=False)),
        (Inequality(Min(H(X), H(Y)), "<=", H(X)), Ge(H(X), Min(H(X), H(Y)), evaluate=False)),
        (Inequality(a, "<=", Min(H(X), H(Y)), given=[H(X) >= a, H(Y) >= a]), Ge(Min(H(X), H(Y)), a, evaluate=False)),
        (
            Inequality(Max(H(X), H(Y)), "<=", a, given=[Ge(a, H(X)), Ge(a, H(Y))]),
            Ge(a, Max(H(X), H(Y)), evaluate=False),
        ),
    ],
)
def test_a_relation_that_holds_is_accepted(statement, relation):
    assert proves(statement, [Summand(S.One, relation)])


def test_what_follows_from_independences_has_no_counterexample():
    rng, accepted = random.Random(0), 0

    def information():
        first, second, condition = (rng.sample(variables, rng.randint(least, 2)) for least in (1, 1, 0))
        return I(first, second, conditioned_on=condition)

    for _ in range(150):
        given = [Eq(information(), 0, evaluate=False) for _ in range(2)]
        claim = Eq(information(), 0, evaluate=False)
        if follows(claim, given):
            accepted += 1
            assert search(trials_of(given, Identity(*claim.args, given)), seed=0, seconds=0.003).instance is None
    assert 15 < accepted < 125
