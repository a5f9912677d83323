"""Non-negative weights with which candidates add up to a gap.

A linear program at sample values of the scalar symbols picks the candidates; their weights are then solved for
exactly, as functions of the symbols. The core checks their signs.
"""

from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Any

from sympy import Basic, Eq, Expr, Rational, S, Symbol, true
from sympy.core.relational import Relational

from symgibbs.core import signs
from symgibbs.core.atoms import Monomial, Unsupported
from symgibbs.core.certificate import Summand, is_valid
from symgibbs.proving.linear import Frame, Vector, combination
lazy from symgibbs.simplex import find_solution

SAMPLES = 3


class Weigher:
    def __init__(self, frame: Frame, target: Vector, relations: list[Basic]) -> None:
        self.frame, self.target, self.relations = frame, target, relations
        self.columns: dict[Basic, Vector] = {}
        self._tried: set[Basic] = set()

    def add(self, terms: list[Basic]) -> bool:
        """Whether any of the terms is new, non-negative and of use."""
        before = len(self.columns)
        for term in terms:
            if term not in self._tried:
                self._tried.add(term)
                vector = self.frame.vector(Summand(S.One, term).value) if self._is_valid(term) else None
                if vector and vector not in self.columns.values():
                    self.columns[term] = vector
        return len(self.columns) > before

    def with_more(self, terms: list[Basic]) -> Iterator[list[Summand]]:
        return self._certificates() if self.add(terms) else iter(())

    def _is_valid(self, term: Basic) -> bool:
        try:
            return is_valid(Summand(S.One, term), self.relations, self.frame.scope)
        except Unsupported:
            return False

    def _certificates(self) -> Iterator[list[Summand]]:
        terms = self._useful_terms()
        rows = dict.fromkeys(row for vector in (self.target, *map(self.columns.get, terms)) for row in vector or ())
        slack = [{row: S(sign)} for row in rows if (sign := self._sign(row))]
        columns = [*(self.columns[term] for term in terms), *slack]
        if not terms or not all(any(row in column for column in columns) for row in self.target):
            return
        free = [k for k, term in enumerate(terms) if isinstance(term, Eq)]
        cost = [0 if k in free else 100 + k for k in range(len(terms))] + [1000] * len(slack)
        for values in self._samples(columns):
            target, *numeric = ({row: c.xreplace(values) for row, c in v.items()} for v in (self.target, *columns))
            if all(entry.is_Rational for vector in (target, *numeric) for entry in vector.values()):
                solution = find_solution(numeric, target, cost, free=free, seconds=2)
                chosen = sorted(solution.values) if solution else []
                weights = combination(self.target, [columns[k] for k in chosen]) if chosen else None
                if solution is None:
                    return
                if weights is not None:
                    yield [Summand(w, terms[k]) for k, w in zip(chosen, weights, strict=True) if k < len(terms) and w]

    def single_terms(self) -> Iterator[list[Summand]]:
        """One candidate that cancels a term of the gap, in the hope that the rest is plainly non-negative."""
        for term, column in self.columns.items():
            shared = [row for row in column if row in self.target and row]
            for weight in dict.fromkeys((self.target[row] / column[row]).cancel() for row in shared):
                if not weight.is_negative and 2 * len(shared) >= len(column) - 1:
                    yield [Summand(weight, term)]

    def _sign(self, row: Monomial) -> int:
        return signs.term_sign((1, row), self.frame.scope.where)

    def _useful_terms(self) -> list[Basic]:
        """Without the candidates that bring a term which nothing else can cancel."""
        terms = list(self.columns)
        while True:
            counts = Counter(row for vector in (self.target, *(self.columns[term] for term in terms)) for row in vector)
            kept = [term for term in terms if all(counts[row] > 1 or self._sign(row) for row in self.columns[term])]
            if kept == terms:
                return terms
            terms = kept

    def _samples(self, columns: list[Vector]) -> Iterator[dict[Symbol, Any]]:
        """Values of the scalar symbols that meet their assumptions and the hypotheses on them."""
        scalar = [
            r
            for r in self.relations
            if isinstance(r, Relational) and not isinstance(r, Eq) and all(type(s) is Symbol for s in r.free_symbols)
        ]
        entries: list[Expr] = [entry for vector in (self.target, *columns) for entry in vector.values()]
        symbols = sorted(set().union(*(part.free_symbols for part in (*entries, *scalar))), key=str)
        generator, found = Random(0), 0
        for _ in range(300):
            values = {symbol: _value(symbol, generator) for symbol in symbols}
            if all(_holds_at(relation, values) for relation in scalar):
                yield values
                found += 1
                if found == SAMPLES or not symbols:
                    return


def _holds_at(relation: Relational, values: dict[Symbol, Any]) -> bool:
    try:
        return relation.xreplace(values) is true
    except TypeError, ValueError:  # a side is not real there, or is a derivative
        return False


def _value(symbol: Symbol, generator: Random) -> Expr:
    size = (
        S(generator.randint(3, 40))
        if symbol.is_integer
        else Rational(generator.randint(1, 96), 97) ** generator.choice((1, 1, -1))
    )
    return size if symbol.is_nonnegative else -size if symbol.is_nonpositive else generator.choice((1, -1)) * size
