"""Repairs that leave the claim as it is, and assume more."""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

from sympy import Basic, S, Tuple
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import substitute
from symgibbs.language.measures import Measure, ProbabilityMeasure
from symgibbs.language.random_variables import Independent, Markov
from symgibbs.language.spaces import Point, SampleSpace
from symgibbs.repairs.changes import Change
from symgibbs.repairs.stock import Stock, built

type Proposal = tuple[float, Any, Change]


def normalised(stock: Stock) -> Iterator[Proposal]:
    """One measure has mass 1, or all have."""
    general = [measure for measure in stock.measures if type(measure) is Measure]
    rules = [{measure: ProbabilityMeasure(*measure.args)} for measure in general]
    for rule in rules:
        yield 1.375, substitute(stock.statement, rule), Change("probability", *next(iter(rule.items())))
    if len(rules) > 1:
        every = {old: new for rule in rules for old, new in rule.items()}
        yield 2.375, substitute(stock.statement, every), Change("probabilities", Tuple(*every), Tuple(*every.values()))


def _assumed(stock: Stock, cost: float, hypotheses: Any) -> Iterator[Proposal]:
    for hypothesis in hypotheses:
        for statement in built(stock.statement.assuming, [[hypothesis]]):
            if statement != stock.statement:
                yield cost, statement, Change("hypothesis", None, hypothesis)


def ranges(stock: Stock) -> Iterator[Proposal]:
    """The sign of a scalar or a function, or its side of 1."""
    calls = [call for call in stock.all_of(AppliedUndef) if all(isinstance(part, Point) for part in call.args)]
    signed = [x for x in (*stock.scalars, *calls) if not (x.is_nonnegative or x.is_nonpositive)]
    signs = built(lambda x: (x > 0, x < 0) if x.is_nonzero else (x >= 0, x <= 0), zip(signed))
    yield from _assumed(stock, 1.125, (condition for pair in signs for condition in pair))
    bounded = built(lambda x: (x > 0, x < 0, x <= 1, x >= 1, x < 1, x > 1), zip(stock.symbols))
    yield from _assumed(stock, 1.1875, (condition for group in bounded for condition in group))


def continuities(stock: Stock) -> Iterator[Proposal]:
    return _assumed(stock, 1.5, (first << second for first, second in stock.pairs(stock.measures)))


def independences(stock: Stock) -> Iterator[Proposal]:
    variables = stock.variables
    chains: list[Basic] = [
        Markov(*three) for three in permutations(variables, 3) if three[0].position < three[2].position
    ]
    yield from _assumed(stock, 3, chains)
    groups = dict.fromkeys([*combinations(variables, 2), *([tuple(variables)] if len(variables) > 1 else [])])
    yield from _assumed(stock, 3.125, (Independent(*group) for group in groups))


def single_samples(stock: Stock) -> Iterator[Proposal]:
    sizes = {space.size for measure in stock.measures for space in measure.space.atoms(SampleSpace)}
    for size in (symbol for symbol in stock.symbols if symbol in sizes):
        for statement in built(substitute, [(stock.statement, {size: S.One})]):
            yield 4.5, statement, Change("special case", size, S.One)
