"""Entropy and mutual information of random variables

All alphabets are finite, and logarithms are natural.
"""

from itertools import combinations

from sympy import Eq, Symbol

from symgibbs import *

H, I = Entropy, Information
X, Y, Z, W = variables = random_variables("X Y Z W")
x = X.point()

entropy_chain_rule = Identity(
    H(X, Y, Z), H(X) + H(Y, conditioned_on=X) + H(Z, conditioned_on=(X, Y)), source="The chain rule for entropy"
)
information_chain_rule = Identity(
    I(X, (Y, Z)), I(X, Y) + I(X, Z, conditioned_on=Y), source="The chain rule for mutual information"
)
information_as_divergence = Identity(
    I(X, Y),
    KL(LawOf(X, Y), ProductMeasure(X.law, Y.law)),
    source="Mutual information is the divergence from the joint law to the product",
)
information_as_mean_divergence = Identity(
    I(X, Y),
    Expect(KL(LawOf(Y, conditioned_on={X: x}), Y.law), (x, X.law)),
    source="Mutual information is the mean divergence of the conditional law",
)
conditioning_reduces_entropy = Inequality(H(X, conditioned_on=Y), "<=", H(X), source="Conditioning reduces entropy")
conditioning_reduces_information = Inequality(
    I(X, Y, conditioned_on=Z), "<=", I(X, Y), source="Conditioning can also raise information", expect="refuted"
)
entropy_subadditive = Inequality(H(variables), "<=", sum(map(H, variables)), source="Subadditivity of entropy")
entropy_submodular = Inequality(H(X, Y, Z) + H(Y), "<=", H(X, Y) + H(Y, Z), source="Submodularity of entropy")
entropy_of_function = Inequality(
    H(Y), "<=", H(X), given=[Eq(H(Y, conditioned_on=X), 0)], source="A function of a variable has no more entropy"
)
entropy_of_independent = Identity(
    H(X, Y, Z), H(X) + H(Y) + H(Z), given=[Independent(X, Y, Z)], source="Entropies of independent variables add up"
)
entropy_of_pairwise_independent = entropy_of_independent.but(
    given=[Independent(*pair) for pair in combinations((X, Y, Z), 2)],
    source="Independence in pairs is not enough",
    expect="refuted",
)
information_data_processing = Inequality(
    I(X, W), "<=", I(Y, Z), given=[Markov(X, Y, Z, W)], source="The data processing inequality"
)
information_sufficient_statistic = Identity(
    I(X, Z), I(X, Y), given=[Markov(X, Y, Z), Markov(X, Z, Y)], source="A sufficient statistic keeps all information"
)
entropy_distance_triangle = Inequality(
    H(X, conditioned_on=Z),
    "<=",
    H(X, conditioned_on=Y) + H(Y, conditioned_on=Z),
    source="The triangle inequality for conditional entropy",
)
han = Inequality(3 * H(variables), "<=", sum(map(H, combinations(variables, 3))), source="Han's inequality")
shearer = Inequality(
    2 * H(variables), "<=", H(X, Y) + H(Y, Z, W) + H(X, Z) + H(W), source="Shearer's inequality, for a double cover"
)

beta = Symbol("beta", real=True)
bottleneck_lagrangian = Identity(
    I(Y, Z) - beta * I(X, Z),
    I(Y, Z, conditioned_on=X) + (1 - beta) * I(X, Z),
    given=[Markov(X, Y, Z)],
    source="Two forms of the information bottleneck objective",
)

X1, X2, Y1, Y2 = random_variables("X1 X2 Y1 Y2")
memoryless_channel = Inequality(
    I((X1, X2), (Y1, Y2)),
    "<=",
    I(X1, Y1) + I(X2, Y2),
    given=[Markov(Y1, X1, X2, Y2)],
    source="Two uses of a memoryless channel",
)

M, K, C = random_variables("M K C")
shannon_secrecy = Inequality(
    H(M),
    "<=",
    H(K),
    given=[Independent(M, C), Eq(H(M, conditioned_on=(K, C)), 0)],
    source="Shannon's secrecy bound: the key is as long as the message",
)
