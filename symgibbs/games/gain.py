"""The gain from observing, in divergences.

The gain is a variation of an expectation: the mean payoff under J, the joint law of the two actions in equilibrium,
less its mean under N, the product of the Nash strategies. So for any measure Q on pairs with J ≪ Q and N ≪ Q, any
λ ≠ 0, and G the Gibbs measure of the payoff for Q and λ,

    λ·gain = D(J‖G) − D(N‖G) + D(N‖Q) − D(J‖Q).
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

from sympy import Expr, ImmutableMatrix, latex, symbols

from symgibbs.errors import InvalidInput
from symgibbs.games import exact
from symgibbs.games.equilibrium import Equilibrium
from symgibbs.language.concrete import Finite, Table
from symgibbs.language.divergences import KL
from symgibbs.language.gibbs import Gibbs
from symgibbs.language.moments import Variation
from symgibbs.language.statements import Identity
from symgibbs.numerics.arithmetic import to_sympy

FORMULA = "(D(J‖G) − D(N‖G) + D(N‖Q) − D(J‖Q)) / λ"


@dataclass(frozen=True, repr=False)
class GainInDivergences:
    gain: Expr
    lam: Expr
    terms: dict[str, Expr]
    """The four divergences, in nats."""
    identity: Identity
    """The equation, with this game's measures in it."""

    def __repr__(self) -> str:
        lines = [f"gain = {FORMULA} = {self.gain}", f"  λ = {self.lam}"]
        return "\n".join(lines + [f"  {name} = {value}" for name, value in self.terms.items()])

    def _repr_markdown_(self) -> str:
        rows = [rf"\text{{gain}} &= {FORMULA} = {latex(self.gain)}", f"λ &= {latex(self.lam)}"]
        rows += [f"{name} &= {latex(value)}" for name, value in self.terms.items()]
        body = r" \\ ".join(rows).replace("‖", r" \| ").replace("−", "-").replace("λ", r"\lambda")
        return rf"$$\begin{{aligned}} {body} \end{{aligned}}$$"


def gain_in_divergences(equilibrium: Equilibrium, lam: Any, reference: Any) -> GainInDivergences:
    """`reference` is Q: a table of masses, "nash" for N itself, or None for the uniform law."""
    game, digits = equilibrium.game, equilibrium.digits
    if (lam := to_sympy(exact.exact(lam, "lam"))) == 0:
        raise InvalidInput("lam must not be 0, since the divergences are divided by it")
    joint = (equilibrium if equilibrium.is_exact else game.solve(digits + 30)).joint_law  # the digits that logs cancel
    nash = game.nash.joint_law
    masses = _reference(reference, nash)
    pairs = list(product(*map(range, game.shape)))
    for name, law in (("the equilibrium", joint), ("the Nash equilibrium", nash)):
        if lacking := [pair for pair in pairs if law[pair] != 0 and masses[pair] == 0]:
            raise InvalidInput(
                f"{name} plays the row and column {lacking[0]}, to which the reference gives no mass, so a "
                "divergence is infinite; choose a reference that covers both equilibria, as the default does"
            )
    joint = ImmutableMatrix(
        *game.shape, list(map(to_sympy, exact.probabilities(joint.flat(), len(pairs), "the joint law")))
    )
    J, N, Q = (Finite({pair: law[pair] for pair in pairs}) for law in (joint, nash, masses))
    actions = symbols("a b")
    payoff = Table(game.payoff, default=0)(*actions)
    G = Gibbs(payoff, (actions, Q), lam)
    terms = {"D(J‖G)": KL(J, G), "D(N‖G)": KL(N, G), "D(N‖Q)": KL(N, Q), "D(J‖Q)": KL(J, Q)}
    first, second, third, fourth = terms.values()
    identity = Identity(Variation(payoff, actions, J, N), (first - second + third - fourth) / lam)
    return GainInDivergences(
        equilibrium.gain, lam, {name: term.evalf(digits) for name, term in terms.items()}, identity
    )


def _reference(reference: Any, nash: ImmutableMatrix) -> ImmutableMatrix:
    if reference is None:
        return ImmutableMatrix.ones(*nash.shape) / len(nash)
    if isinstance(reference, str) and reference == "nash":
        return nash
    masses = ImmutableMatrix([list(map(to_sympy, row)) for row in exact.table(reference, "reference")])
    if masses.shape != nash.shape or min(masses) < 0:
        raise InvalidInput(f"the reference must be a {nash.rows}×{nash.cols} table of masses, none negative, or 'nash'")
    return masses
