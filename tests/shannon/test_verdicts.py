import random
from itertools import combinations

import pytest
from sympy import Eq, Max, Min, Rational, Symbol, log

from symgibbs import *
from symgibbs.core.shannon import proves
from symgibbs.proving.shannon import certify
from symgibbs.proving.shannon import search as proof_search

H, I = Entropy, Information
X, Y, Z, W = random_variables("X Y Z W")
U, V = random_variables("U V")
R, a = Symbol("R"), Symbol("a", real=True)
n, size = Symbol("n", positive=True), Symbol("M", positive=True)
x = X.point()
TEN = random_variables("X0:10")


def han(variables):
    count = len(variables) - 1
    return Inequality(count * H(variables), "<=", sum(map(H, combinations(variables, count))))


def processing(chain):
    return Inequality(I(chain[0], chain[-1]), "<=", I(chain[1], chain[2]), given=[Markov(*chain)])


@pytest.mark.parametrize(
    ("statement", "steps"),
    [
        (Identity(I(X, (Y, Z)), I(X, Y) + I(X, Z, conditioned_on=Y)), 0),
        (Inequality(I(X, Y), "<=", I((X, W), (Y, Z))), 2),
        (Inequality(H(TEN), "<=", H(TEN[:5]) + H(TEN[5:])), 1),
        (han(TEN), 9),
        (han(random_variables("X0:14")), 13),
        (processing(TEN), 4),
        (processing(random_variables("X0:40")), 4),
        (Identity(H(TEN), sum(map(H, TEN)), given=[Independent(*TEN)]), 1),
        (
            Inequality(
                H(TEN[8:]), "<=", H(TEN[:2]), [Eq(H(TEN[k], conditioned_on=TEN[k - 2 : k]), 0) for k in range(2, 10)]
            ),
            2,
        ),
        (Identity(H(X, Y), H(Y), given=[Eq(H(X), 0)]), 1),
        (Identity(H(X), H(Y), given=[H(X, Y) <= H(X), H(X, Y) <= H(Y)]), 4),
        (Inequality(I(X, Z), "<=", H(Y), given=[Eq(I((X, W), (Z, W), conditioned_on=Y), 0)]), 4),
    ],
)
def test_proofs_are_short(statement, steps):
    verdict = statement.verify()
    assert (verdict.status, verdict.regularity) == ("proved", ())
    assert len(verdict.certificate) <= steps


@pytest.mark.parametrize(
    "statement",
    [
        Inequality(R, "<=", log(size) / n, given=[n * R <= I(X, Y), H(Y) <= log(size)]),
        Inequality(H(X, Y), "<=", log(4), given=[H(X) <= log(2), H(Y) <= log(2)]),
        Inequality(I(X, Y) / log(2), "<=", 1, given=[H(X) <= log(2)]),
        Inequality(H(X), "<=", Rational(7, 10), given=[H(X) <= log(2)]),
        Inequality(a * H(X) + (1 - a) * H(Y), "<=", H(X, Y), given=[a >= 0, a <= 1]),
        Identity(a * I(X, (Y, Z)), a * I(X, Y), given=[Markov(X, Y, Z)]),
        Inequality(Max(H(X), H(Y)), "<=", Min(H(X, Y), H(X) + H(Y, Z))),
        Inequality(R, "<=", H(Y), given=[Min(I(X, Y), I(X, Z)) >= R]),
        Identity(I(X, Y), KL(LawOf(X, Y), ProductMeasure(X.law, Y.law))),
        Identity(I(X, Y), MutualInformation(LawOf(Y, conditioned_on={X: x}), (x, X.law))),
        Inequality(KL(LawOf(U, V), ProductMeasure(U.law, V.law)), "<=", H(U)),
    ],
)
def test_scalars_and_divergences(statement):
    assert statement.verify().status == "proved"


@pytest.mark.parametrize(
    "statement",
    [
        Inequality(I(X, Y, conditioned_on=Z), "<=", I(X, Y)),
        Inequality(H(X, conditioned_on=Z), "<=", H(X, conditioned_on=Y), given=[Markov(X, Y, Z)]),
        Inequality(I(X, Y), "<=", I(X, Y, conditioned_on=Z) + I(X, Y, conditioned_on=W) + I(Z, W)),  # Ingleton
        Identity(H(X, Y, Z), H(X) + H(Y) + H(Z), given=[Independent(*pair) for pair in combinations((X, Y, Z), 2)]),
        Inequality(I(TEN[1], TEN[2]), "<=", I(TEN[0], TEN[9]), given=[Markov(*TEN)]),
        Inequality(10 * H(TEN), "<=", sum(map(H, combinations(TEN, 9)))),
        Inequality(H(X), "<=", log(2)),
        Inequality(H(X, Y), "<=", R, given=[H(X) <= R, H(X) > 0]),
        Inequality(a * H(X) + (1 - a) * H(Y), "<=", H(X, Y), given=[a >= 0]),
        Inequality(Min(H(X), H(Y)), "<=", I(X, Y)),
        Inequality(I(X, Y), "<=", KL(LawOf(X, Z), ProductMeasure(X.law, Z.law)), given=[Markov(X, Y, Z)]),
    ],
)
def test_a_counterexample_is_a_small_law_that_replays(statement):
    verdict = statement.verify()
    assert verdict.status == "refuted"
    replayed = statement.check(verdict.counterexample)
    assert not replayed.holds and replayed.failed_hypothesis is None
    (law,) = (value for value in verdict.counterexample.values() if isinstance(value, Finite))
    assert len(law.masses) <= 8 and all(mass.is_Rational for mass in law.masses.values())


def test_zhang_yeung_is_undecided():
    bound = I(X, Y) + I(X, (Z, W)) + 3 * I(Z, W, conditioned_on=X) + I(Z, W, conditioned_on=Y)
    verdict = Inequality(2 * I(Z, W), "<=", bound).verify()
    assert (verdict.status, verdict.reason) == ("undecided", "Shannon's inequalities do not imply it")
    assert verdict.checks > 1000


def test_zhang_yeung_is_proved_from_a_copy_that_only_the_hypotheses_mention():
    A, B, C, D, copy = random_variables("A B C D E")
    same = [Eq(H(copy, *others), H(A, *others)) for others in [(), (C,), (D,), (C, D)]]
    bound = I(A, B) + I(A, (C, D)) + 3 * I(C, D, conditioned_on=A) + I(C, D, conditioned_on=B)
    assert Inequality(2 * I(C, D), "<=", bound, given=[*same, Markov((A, B), (C, D), copy)]).verify().status == "proved"


def test_too_many_variables_are_refused():
    assert "17 random variables, and the limit is 16" in han(random_variables("X0:17")).verify(seconds=0.2).reason


def test_running_out_of_time_is_not_taken_for_the_lack_of_a_proof():
    assert "out of time" in han(TEN).verify(seconds=1e-6).reason


def test_contradictory_hypotheses_are_an_error():
    with pytest.raises(InvalidInput, match="contradictory"):
        Inequality(H(X), "<=", 0, given=[H(X, Y) <= 1, I(X, Y) >= 2]).verify()


def random_statement(rng):
    variables = random_variables(f"X0:{rng.randint(3, 7)}")

    def group(least=1):
        return rng.sample(variables, rng.randint(least, 2))

    def quantity():
        return I(group(), group(), conditioned_on=group(0))

    kinds = [
        Markov(*rng.sample(variables, 3)),
        Independent(group(), group()),
        Eq(H(group(), conditioned_on=group()), 0),
    ]
    return Inequality(quantity(), "<=", sum(quantity() for _ in range(3)), given=rng.sample(kinds, rng.randint(0, 2)))


def test_random_statements_are_all_decided():
    rng = random.Random(0)
    statuses = [random_statement(rng).verify().status for _ in range(60)]
    assert statuses.count("proved") >= 15 and statuses.count("refuted") >= 15 and "undecided" not in statuses


@pytest.mark.parametrize("simplex_seconds", [0, 10])
def test_the_full_program_proves_the_same_statements(monkeypatch, simplex_seconds):
    rng = random.Random(1)
    statements = [random_statement(rng) for _ in range(40)]
    quick = [isinstance(certify(statement), tuple) for statement in statements]
    monkeypatch.setattr(proof_search, "SMALL_LATTICE", 0)
    monkeypatch.setattr(proof_search, "MAX_FAMILY", 0)
    monkeypatch.setattr(proof_search, "SIMPLEX_SECONDS", simplex_seconds)
    found = map(certify, statements)
    assert quick == [isinstance(c, tuple) and proves(s, c) for s, c in zip(statements, found, strict=True)]


def test_one_short_proof_is_taken_from_an_average_of_several():
    def joint(*groups):
        return sum(H([TEN[int(k)] for k in group]) for group in groups)

    larger = joint("57", "0167", "012356", "0359") + I(TEN[7], TEN[1])
    smaller = joint("0357", "0156", "01235679") + I(TEN[0], TEN[4])
    verdict = Inequality(larger, ">=", smaller, given=[Markov(*(TEN[int(k)] for k in "6023871945"))]).verify()
    assert verdict.status == "proved"
    assert len(verdict.certificate) <= 6
