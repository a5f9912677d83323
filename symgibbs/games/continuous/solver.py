"""The questions that one asks of a game, answered to a number of digits."""

from collections.abc import Callable
from functools import partial
from operator import mul
from typing import Any

from flint import arb, ctx
from sympy import Expr, Float, ImmutableMatrix, S

from symgibbs.errors import InvalidInput, PrecisionNotReached
from symgibbs.games.continuous.balls import to_digits, value_of
from symgibbs.games.continuous.laws import Law
from symgibbs.games.continuous.pieces import Atom, cut
from symgibbs.games.continuous.plans import Earnings, Plan, Setting, Stretch, by_piece, row_shares, stretch_masses
from symgibbs.games.continuous.search import best_response, equilibrium
from symgibbs.games.equilibrium import Equilibrium
from symgibbs.games.exact import Number, Table, exact, probabilities
from symgibbs.games.rules import DecisionRule, Region
from symgibbs.numerics.arithmetic import rational, to_mpf, to_sympy

FEWEST_DIGITS = 20


class LawSolver:
    def __init__(self, payoff: Table, laws: list[Law]) -> None:
        self.payoff, self.laws = payoff, laws

    def solve(self, game: Any, digits: int) -> Equilibrium:
        return self._run(digits, lambda work: work.equilibrium(game))

    def best_response(self, player2: list[Number], digits: int) -> DecisionRule:
        return self._run(digits, lambda work: work.rule(best_response(work.setting, list(map(arb, player2)))))

    def cost(self, player2: list[Number], digits: int) -> Expr:
        def compute(work: _Work) -> Expr:
            return work.payoff(best_response(work.setting, list(map(arb, player2))), player2)

        return self._run(digits, compute)

    def expected_payoff(self, player1: Any, player2: list[Number], digits: int) -> Expr:
        return self._run(digits, lambda work: work.payoff(work.plan(player1), player2))

    def joint_law(self, player1: Any, player2: list[Number], digits: int) -> ImmutableMatrix:
        return self._run(digits, lambda work: work.joint_law(work.plan(player1), list(map(arb, player2))))

    def _run[T](self, digits: int, compute: Callable[[_Work], T]) -> T:
        """Compute with more than twice the bits that are asked for, and if that fails with three times those."""
        attempt = partial(self._attempt, digits, compute)
        bits = max(digits, FEWEST_DIGITS) * 10 // 3 + 32
        try:
            return attempt(bits)
        except PrecisionNotReached:
            return attempt(3 * bits)

    def _attempt[T](self, digits: int, compute: Callable[[_Work], T], bits: int) -> T:
        with ctx.workprec(2 * bits + 192):
            tolerance = arb(2) ** -bits
            return compute(_Work(Setting(self.payoff, cut(self.laws, tolerance), tolerance), self.laws, digits))


class _Work:
    """One computation at one precision: from plans to what the user sees, and back."""

    def __init__(self, setting: Setting, laws: list[Law], digits: int) -> None:
        self.setting, self.laws, self.digits = setting, laws, digits
        totals = [piece.masses(list(piece.ends))[0] for piece in setting.pieces]
        self.left_out = arb(0)
        for j in range(len(setting.payoff[0])):
            total = sum((masses[j] for masses in totals), arb(0))
            if abs(1 - total) > 2 * setting.tolerance or any(masses[j] < 0 for masses in totals):
                raise InvalidInput(
                    f"law {j} of the channel is not a probability measure: its mass is {float(total):.15g}"
                )
            self.left_out += abs(1 - total)

    def equilibrium(self, game: Any) -> Equilibrium:
        plan, weights, earnings, unique = equilibrium(self.setting)
        played = min((e for e, weight in zip(earnings, weights, strict=True) if weight > 0), key=lambda e: e.size)
        player2 = tuple(self._number(weight) for weight in weights)
        return Equilibrium(
            game=game,
            value=self._sum(played.constant, [term.value for term in played.terms]),
            gain=self._sum(played.constant - rational(game.nash_value), [term.value for term in played.terms]),
            player1=self.rule(plan),
            player2=player2,
            gap=self._gap(weights, earnings),
            digits=self.digits,
            find_joint_law=partial(ImmutableMatrix, self.joint_law(plan, weights)),
            find_unique=partial(bool, unique),
            find_range=None,
        )

    def _gap(self, weights: list[arb], earnings: list[Earnings]) -> Expr:
        """A bound on (the most that any rule earns against the weights) − (the least that the plan earns)."""
        payoffs = [earned.constant + sum((term.value for term in earned.terms), arb(0)) for earned in earnings]
        spread = max(map(max, self.setting.payoff)) - min(map(min, self.setting.payoff))
        unchecked = self.setting.tolerance + 2 * self.left_out + sum(piece.unseen for piece in self.setting.pieces)
        upper = sum(map(mul, weights, payoffs)) / sum(weights) + spread * unchecked
        gap = max((upper - payoff).upper() for payoff in payoffs) if spread else arb(0)
        if not gap <= spread * arb(10) ** -(self.digits + 2):
            raise PrecisionNotReached(f"the duality gap could not be brought below {gap.str(3, radius=False)}")
        return Float(to_mpf(gap * 1.1, 53), 2)  # still a bound once rounded

    def payoff(self, plan: Plan, player2: list[Number]) -> Expr:
        earnings = self.setting.earnings(plan)
        terms = [
            weight * t.value for weight, earned in zip(player2, earnings, strict=True) for t in earned.terms if weight
        ]
        return self._sum(sum(map(mul, player2, (earned.constant for earned in earnings))), terms)

    def joint_law(self, plan: Plan, weights: list[arb]) -> ImmutableMatrix:
        shares = row_shares(plan, stretch_masses(plan))
        rows = range(len(self.setting.payoff))
        return ImmutableMatrix([[self._number(w * s[i]) for w, s in zip(weights, shares, strict=True)] for i in rows])

    def _sum(self, constant: Number, terms: list[arb]) -> Expr:
        if all(term.is_zero() for term in terms):
            return to_sympy(constant)
        return to_digits(
            constant + sum(terms), abs(constant) + sum(map(abs, terms)), self.setting.tolerance, self.digits
        )

    def _number(self, x: arb) -> Expr:
        return S.One if x == 1 else to_digits(x, abs(x), self.setting.tolerance, self.digits)

    def rule(self, plan: Plan) -> DecisionRule:
        regions: list[Region] = []
        for piece, run in by_piece(plan):
            if isinstance(piece, Atom):
                (shares,) = row_shares(run, [[stretch.upper - stretch.lower] for stretch in run])
                new = [Region(piece.lower, piece.upper, {row: self._number(shares[row]) for row in sorted(shares)})]
            else:
                cuts = [to_digits(s.upper, piece.unit(s.upper), self.setting.tolerance, self.digits) for s in run[:-1]]
                ends = [piece.lower, *cuts, piece.upper]
                new = [Region(ends[k], ends[k + 1], {stretch.row: S.One}) for k, stretch in enumerate(run)]
            regions += new
        *others, last = DecisionRule.joining(regions).regions
        if any(law.series != 0 for law in self.laws):  # the points that were left out go with the last ones
            last = last._replace(upper=S.Infinity)
        return DecisionRule((*others, last))

    def plan(self, rule: Any) -> Plan:
        """A plan with the same law of the actions as the rule."""
        if not isinstance(rule, DecisionRule):
            raise InvalidInput(f"with this channel, Player 1's strategy must be a DecisionRule, but is {rule!r}")
        count = len(self.setting.payoff)
        plan = []
        for lower, upper, masses in _cells(self.setting, rule):
            mix = rule.between(lower, upper)
            if not set(mix) <= set(range(count)):
                raise InvalidInput(f"the rule plays the rows {list(mix)}, but they are numbered 0 to {count - 1}")
            for row, share in zip(mix, probabilities(mix.values(), len(mix), "a region of the rule"), strict=True):
                plan.append(Stretch(Atom(lower, upper, [share * mass for mass in masses]), *Atom.ends, row))
        return plan


def _cells(setting: Setting, rule: DecisionRule) -> list[tuple[Expr, Expr, list[arb]]]:
    """The pieces, cut at the ends of the regions, with their masses."""
    cells = []
    for piece in setting.pieces:
        arc = piece.arc if isinstance(piece, Atom) else piece
        if arc is None:
            cells.append((piece.lower, piece.upper, piece.densities(arb(0))))
            continue
        inside = {end for region in rule.regions for end in region[:2] if piece.lower < end < piece.upper}
        ends = [piece.lower, *sorted(inside), piece.upper]
        masses = arc.masses([value_of(to_sympy(exact(y, "the rule")) if y.is_Float else y).mid() for y in ends])
        cells += zip(ends, ends[1:], masses, strict=False)
    return cells
