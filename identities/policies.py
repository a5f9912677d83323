"""KL-regularised policies and DPO

A policy π answers a prompt x with y. It earns the reward r(x, y), and pays β times its divergence from a reference.
"""

from sympy import Function, Symbol, exp, log

from symgibbs import *

X, Y = Space("X"), Space("Y")
x, y, win, lose = X.point("x"), Y.point("y"), Y.point("y_w"), Y.point("y_l")
r, b = Function("r"), Function("b")
beta, eta = Symbol("beta", positive=True), Symbol("eta", positive=True)
prompts, P = (x, ProbabilityMeasure("P_X", X)), ProbabilityMeasure("P", Y)
policy, reference = Kernel("pi", X, Y)(x), Kernel("rho", X, Y)(x)


def best_for(reward, start=reference, temperature=beta):
    return Gibbs(reward, (y, start), -1 / temperature)


def value(answers):
    return Expect(r(x, y), (y, answers)) - beta * KL(answers, reference)


def implicit_reward(answer):
    return beta * log(RN(best, reference, answer))


best, soft_value = best_for(r(x, y)), beta * LogPartition(r(x, y), (y, reference), 1 / beta)

policy_optimal = Optimum(
    value(P), P, at=best, sense="max", given=[P << reference], source="The optimal KL-regularised policy"
)
policy_soft_value = Identity(value(best), soft_value, source="The soft value is the optimal regularised reward")
policy_regret = Identity(
    Expect(value(best) - value(policy), prompts),
    beta * Expect(KL(policy, best), prompts),
    given=[policy << reference],
    source="The regularised regret is a divergence from the optimal policy",
)
policy_improvement = Inequality(
    Expect(r(x, y), (y, best), prompts),
    ">=",
    Expect(r(x, y), (y, reference), prompts),
    source="The optimal policy earns at least the reference's reward",
)
policy_baseline = Identity(best_for(r(x, y) + b(x)), best, source="A baseline in the reward leaves the policy alone")
policy_two_rounds = Identity(
    best_for(r(x, y), best, eta),
    best_for(r(x, y), reference, beta * eta / (beta + eta)),
    source="Two rounds of regularised improvement are one at a lower temperature",
)
dpo_reparametrisation = Identity(
    r(x, y), implicit_reward(y) + soft_value, almost_everywhere=(y, reference), source="DPO: the reward from the policy"
)
dpo_preference = Identity(
    exp(r(x, win)) / (exp(r(x, win)) + exp(r(x, lose))),
    1 / (1 + exp(implicit_reward(lose) - implicit_reward(win))),
    almost_everywhere=((win, lose), ProductMeasure(reference, reference)),
    source="DPO: the Bradley–Terry preference needs no partition function",
)
dpo_every_policy_is_optimal = Identity(
    best_for(beta * log(RN(policy, reference, y))),
    policy,
    given=[policy << reference, reference << policy],
    source="DPO: a policy is optimal for its implicit reward",
)
