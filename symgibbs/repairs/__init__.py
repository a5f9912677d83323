"""Proved statements one small edit away from a refuted one.

`slips`, `balance` and `hypotheses` propose edits, the likeliest kinds first. `screen` tries each on a few instances,
and only what passes there and keeps its `content` goes to the prover. Effort is counted in edits, terms and proofs, so
that a search repeats exactly; the seconds are only a cap.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, takewhile
from math import inf
from operator import itemgetter
from time import process_time
from typing import Any

from flint import ctx
from sympy import Basic, Tuple
from sympy.core.relational import Relational

from symgibbs.language.laws import NamedLaw
from symgibbs.language.statements import Inequality, Optimum
from symgibbs.numerics import search
from symgibbs.numerics.replaying import confirmed
from symgibbs.numerics.stand_ins import unknowns_in
from symgibbs.proving.prove import prove, prove_as_stated
from symgibbs.repairs import hypotheses, slips
from symgibbs.repairs.balance import Balance
from symgibbs.repairs.changes import Change, Edit
from symgibbs.repairs.content import degeneracies, gist, has_content
from symgibbs.repairs.hypotheses import Proposal
from symgibbs.repairs.screen import Screen
from symgibbs.repairs.stock import ILL_FORMED, Stock

SECONDS, IDENTITY_SECONDS, INEQUALITY_SECONDS = 20.0, 5.0, 1.0
MOST_REPAIRS, MOST_RIVALS = 3, 6
MOST_EDITS, MOST_TERMS = 600, 200  # in one stage
MOST_EFFORT, MOST_TRIES, MOST_PROOFS = 20_000, 40, 6
ODDITY = 1.25
"""The further cost of a repair that loses an unknown, keeps a term such as D(P ‖ P), or needs a new hypothesis."""

type Stage = tuple[float, Callable[[], Iterable[Proposal]]]
"""The least cost of its proposals, and how to make them."""


def repairs(statement: Any, counterexample: Any, seconds: float = SECONDS) -> list[Any]:
    statement = statement.but(name="", source="", expect="proved")
    if isinstance(statement, Optimum):
        other = statement.but(sense={"min": "max", "max": "min"}[statement.sense])
        other.change = Change("sense")
        return [other] if other.verify(seconds=min(seconds, IDENTITY_SECONDS)).status == "proved" else []
    with ctx.workprec(search.BITS):
        return _Search(statement, counterexample, seconds).run()


class _Search:
    def __init__(self, statement: Any, counterexample: Any, seconds: float) -> None:
        self.statement, self.counterexample, self.deadline = statement, counterexample, process_time() + seconds
        self.stock = Stock(statement)
        self.screen = Screen(statement, counterexample, self.stock.scalars)
        self.settled: set[Any] = set()
        self.tries = self.proofs = 0

    def run(self) -> list[Any]:
        """A stage begins only if nothing likelier than its proposals was proved."""
        stages, waiting, found = self._stages(), list[Proposal](), list[tuple[float, Any]]()
        for (_, propose), (bar, _) in zip(stages, [*stages[1:], (inf, None)], strict=True):
            waiting = sorted([*waiting, *propose()], key=itemgetter(0))
            while waiting and waiting[0][0] < min([bar, *map(itemgetter(0), found)]):
                found += self._proved(*waiting.pop(0))
            if (best := min(map(itemgetter(0), found), default=inf)) < bar:
                break
        for cost, candidate, change in waiting[:MOST_RIVALS]:
            if len(found) < MOST_REPAIRS and cost <= best + 1 and not any(change.echoes(r.change) for _, r in found):
                found += self._proved(cost, candidate, change)
        return [repair for _, repair in sorted(found, key=itemgetter(0))[:MOST_REPAIRS]]

    def _stages(self) -> list[Stage]:
        statement, stock = self.statement, self.stock

        def assumed(*kinds: Callable[[Stock], Iterable[Proposal]]) -> Iterable[Proposal]:
            return chain.from_iterable(kind(stock) for kind in kinds)

        def slipped(*kinds: slips.Slip) -> Iterable[Proposal]:
            return self._screened(slips.edits(stock, *kinds))

        def solved(terms: Iterable[Basic], cost: float, exchange: bool = False) -> Iterable[Proposal]:
            return self._screened(balance.terms(self._affordable(islice(terms, MOST_TERMS)), cost, exchange))

        if isinstance(statement, Inequality):
            return [
                (1, lambda: chain(self._reversed(), assumed(hypotheses.ranges, hypotheses.normalised))),
                (1.25, lambda: slipped(slips.signs, slips.swaps, slips.constants)),
                (2, lambda: chain(slipped(slips.measures, slips.names), assumed(hypotheses.independences))),
                (3, lambda: chain(slipped(slips.implied_measures), assumed(hypotheses.continuities))),
            ]
        if self.screen.witnesses and self.screen.passes(statement.lhs, "=", statement.rhs):
            return [  # it fails only at a zero mass or a special value
                (1, lambda: [(1, statement, Change("hypothesis"))]),
                (1.125, lambda: assumed(hypotheses.ranges, hypotheses.continuities, hypotheses.independences)),
            ]
        balance = Balance(stock, self.screen)
        return [
            (0.875, lambda: chain(self._screened(balance.factors()), slipped(slips.signs, slips.swaps))),
            (1.375, lambda: assumed(hypotheses.normalised)),
            (1.75, lambda: solved(stock.usual_terms(), 1.75, exchange=True)),
            (1.875, lambda: slipped(slips.measures, slips.names)),
            (2.25, lambda: slipped(slips.parameters)),
            (3, lambda: chain(slipped(slips.operations, slips.implied_measures), assumed(hypotheses.independences))),
            (3.25, lambda: chain(solved(stock.rarer_terms(), 3.25), assumed(hypotheses.ranges))),
            (4, lambda: chain(slipped(slips.lost_parts), assumed(hypotheses.single_samples))),
        ]

    def _affordable(self, items: Iterable[Any]) -> Iterator[Any]:
        return takewhile(lambda _: self.screen.effort < MOST_EFFORT and process_time() < self.deadline, items)

    def _reversed(self) -> Iterator[Proposal]:
        yield 1, self.statement.but(relation={"<=": ">=", ">=": "<="}[self.statement.relation]), Change("direction")

    def _screened(self, edits: Iterable[Edit]) -> Iterator[Proposal]:
        root = self.stock.root
        for edit in self._affordable(islice(edits, MOST_EDITS)):
            try:
                lhs, rhs = sides = edit.applied_to(root)
                if self.screen.passes(lhs, self.statement.relation, rhs) and sides.free_symbols <= root.symbols:
                    edited, change = self.statement.but(lhs=lhs, rhs=rhs), edit.change
                    yield edit.cost + self._surcharge(edit, edited, change), edited, change
            except ILL_FORMED:
                continue

    def _surcharge(self, edit: Edit, edited: Any, change: Change) -> float:
        loses_unknown = not unknowns_in(self.stock.root.node) <= unknowns_in(Tuple(edited.lhs, edited.rhs))
        is_familiar = change.kind == "measure" and self.stock.is_familiar(change.new)
        on_left = edit.sites[0].path[0] == 0  # the left side is what the author set out to compute
        oddities = loses_unknown + any(degeneracies(edited).values())
        return ODDITY * oddities - is_familiar / 8 + edit.growth / 32 + on_left / 64

    def _proved(self, cost: float, candidate: Any, change: Change) -> list[tuple[float, Any]]:
        """The repair with its final cost, if there is one."""
        try:
            repair = self._completed(candidate, change)
        except ILL_FORMED:
            return []
        if repair is None:
            return []
        needs = repair.given[len(candidate.given) :]
        if candidate == self.statement:
            change, needs = replace(change, new=needs[0]), needs[1:]
        repair.change = replace(change, needs=needs)
        return [(cost + ODDITY * bool(needs), repair)]

    def _completed(self, candidate: Any, change: Change) -> Any:
        """The candidate, if `verify` proves it. An edited identity gets the hypotheses that its new terms need."""
        key = change.new.lhs if isinstance(change.new, Relational) else gist(candidate)
        is_open = candidate == self.statement or (change.edits_a_side and candidate.relation == "=")
        if key in self.settled or self.proofs >= MOST_PROOFS or process_time() > self.deadline:
            return None
        if change.edits_a_side and not has_content(candidate, self.statement, self.screen, change.may_shrink):
            return None
        if not (is_open and self.screen.witnesses) and self._fails(candidate):
            return None
        self.proofs += 1
        seconds = IDENTITY_SECONDS if candidate.relation == "=" else INEQUALITY_SECONDS
        attempt = (prove if is_open else prove_as_stated)(candidate, seconds)
        self.settled |= {key} if attempt.proved or change.edits_a_side else set()
        is_promising = attempt.proved or candidate.has(NamedLaw)  # `verify` knows closed forms too
        return repair if is_promising and _is_verified(repair := candidate.assuming(*attempt.missing)) else None

    def _fails(self, candidate: Any) -> bool:
        with suppress(*ILL_FORMED):  # the counterexample may have no value for an unknown of the candidate
            if confirmed(candidate, dict(self.counterexample)) is not None:
                return True
        self.tries += 1
        hunt = search.cross_check if candidate.relation == "=" else search.find_counterexample
        return self.tries > MOST_TRIES or hunt(candidate).counterexample is not None


def _is_verified(repair: Any) -> bool:
    """Hypotheses that nothing meets would prove anything."""
    verdict = repair.verify()
    return verdict.status == "proved" and (verdict.checks > 0 or search.find_instance(repair.given) is not None)
