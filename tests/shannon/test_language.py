import pickle

import pytest
from sympy import Eq, Rational, Symbol, latex, log, simplify

from symgibbs import *

H, I = Entropy, Information
X, Y, Z = random_variables("X Y Z")
A, B, C, D = random_variables("A B C D")
x = X.point()

PRINTED = [
    (H(Y, X, conditioned_on=Z), "H(Y, X | Z)", r"H(Y, X \mid Z)"),
    (I(X, (Y, Z)), "I(X; Y, Z)", "I(X; Y, Z)"),
    (LawOf(Y, conditioned_on={X: x}), "P_{Y | X=x}", r"P_{Y \mid X=x}"),
    (Markov(A, (B, C), D), "A -> (B, C) -> D", r"A \to (B, C) \to D"),
    (Independent(X, Y, conditioned_on=Z), "Independent(X, Y | Z)", r"X \perp Y \mid Z"),
]


@pytest.mark.parametrize(("node", "text", "tex"), PRINTED)
def test_nodes_print_rebuild_and_pickle(node, text, tex):
    assert (str(node), latex(node)) == (text, tex)
    assert node.func(*node.args) == node == pickle.loads(pickle.dumps(node))


def test_names_are_read_as_by_symbols():
    assert [variable.name for variable in random_variables("X1:4")] == ["X1", "X2", "X3"]
    assert random_variables("U").name == "U"
    assert random_variables(["X", "Y", "Z"]) == (X, Y, Z)


def test_the_joint_law_is_the_only_free_symbol():
    assert I(X, Y).free_symbols == Markov(X, Y, Z).free_symbols == {X.joint}
    assert LawOf(Y, conditioned_on={X: x}).free_symbols == {X.joint, x}


def test_an_information_unfolds_to_joint_entropies():
    assert I(Y, X, conditioned_on=Z).definition == H(X, Z) + H(Y, Z) - H(X, Y, Z) - H(Z)
    assert H(X, Z).definition == -KL(LawOf(X, Z), Counting(X.alphabet * Z.alphabet))
    assert H(X, conditioned_on=X).definition == 0
    assert simplify(2 * H(X) - H(X)) == H(X)


def test_hypotheses_stand_for_informations_that_vanish():
    assert Markov(A, B, C, D).relations == (
        Eq(I(A, (C, D), conditioned_on=B), 0),
        Eq(I((A, B), D, conditioned_on=C), 0),
    )
    assert Independent(X, Y, Z).relations == (Eq(I(X, Y), 0), Eq(I((X, Y), Z), 0))


def test_a_lemma_applies_to_other_variables():
    lemma = Inequality(I(X, Z), "<=", I(X, Y), given=[Markov(X, Y, Z)])
    assert lemma.subs({X: A, Y: (B, C), Z: D}) == Inequality(I(A, D), "<=", I(A, (B, C)), given=[Markov(A, (B, C), D)])


def test_values_under_a_table():
    masses = {(-1, 5, 0): Rational(1, 2), (2, 5, 1): Rational(1, 4), (2, 7, 1): Rational(1, 4)}
    given_x = LawOf(Y, conditioned_on={X: x})
    for quantity, value in [
        (H(X, Y), 3 * log(2) / 2),
        (H(Y, conditioned_on=X), log(2) / 2),
        (I(X, Z), log(2)),
        (Expect(KL(given_x, Y.law), (x, X.law)), 3 * log(2) / 2 - 3 * log(3) / 4),
    ]:
        assert abs(quantity.subs(X.joint, Finite(masses)).evalf(30) - value.evalf(30)) < 1e-28


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: random_variables(""), "names as text"),
        (lambda: random_variables(3), "names as text"),
        (lambda: random_variables("X X"), "twice"),
        (lambda: random_variables("X0:65"), "at most 64"),
        (lambda: H(), "no variable"),
        (lambda: H(Symbol("X")), "needs random variables"),
        (lambda: H(X, Y, Z, X.joint), "takes no law"),
        (lambda: H(X | Y), "conditioned_on=Y"),
        (lambda: H(X + Y), "no arithmetic"),
        (lambda: I(X, Y, Z), "two variables or tuples"),
        (lambda: I(X, A), "declare them in one call"),
        (lambda: Markov(X, Y), "three links"),
        (lambda: Independent((X, Y)), "two parts"),
        (lambda: LawOf(Y, conditioned_on=X), "a value for each"),
        (lambda: LawOf(Y, conditioned_on={X: Y.point()}), "needs a point of X"),
        (lambda: H(X).subs(X.joint, Finite([1])), "mixes the spaces"),
        (lambda: Identity(H(X), H(random_variables("X"))).verify(), "declare them in one call"),
    ],
)
def test_bad_input_names_its_remedy(build, message):
    with pytest.raises(InvalidInput, match=message):
        build()
