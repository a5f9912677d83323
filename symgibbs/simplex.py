"""Exact linear programming: minimise cost·x subject to Σ x[k]·columns[k] = target, with x ≥ 0 but for the free ones.

HiGHS proposes a basis in floating point. Rational arithmetic re-solves it and checks it, and where it is wrong the
simplex method goes on from there, exactly. Rows are named by any hashable keys. Numbers are `int`s, `Fraction`s,
sympy `Rational`s or flint `fmpq`s; integers are the fastest. Results are `fmpq`s.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from math import inf, lcm
from operator import mul, truediv
from time import monotonic
from typing import Any

import highspy
import numpy as np
from flint import fmpq, fmpq_mat

from symgibbs.errors import Undefined

type Sparse = dict[int, Any]
ZERO = fmpq(0)
FILL_LIMITS = (0, 4, 16, 64)
"""Sparse elimination takes the pivots that make at most this many new entries. flint solves the rest, densely."""


@dataclass(frozen=True)
class Solution:
    """`values` maps the index of a column to its non-zero value. `prices` is a dual solution, by row."""

    values: dict[int, fmpq]
    cost: fmpq
    prices: dict[Any, fmpq]


def minimise(
    columns: Sequence[Mapping[Any, Any]], target: Mapping[Any, Any], cost: Sequence[Any], free: Collection[int] = ()
) -> Solution | None:
    """An exactly optimal vertex, or None if there is, exactly, no solution. `Undefined` if the cost is unbounded.

    >>> minimise([{"a": 3}, {"a": 1}], {"a": 2}, cost=[1, 1]).values
    {0: 2/3}
    """
    program = _Program(columns, target, cost, free)
    return program.pivot_from(program.propose(inf)[0], optimal=True, deadline=inf)


def find_solution(
    columns: Sequence[Mapping[Any, Any]],
    target: Mapping[Any, Any],
    cost: Sequence[Any],
    free: Collection[int] = (),
    seconds: float = inf,
    interior: bool = False,
) -> Solution | None:
    """An exact solution whose cost is least in floating point, without prices. None proves nothing: none was found.

    `interior` chooses HiGHS's interior point method, which is faster on large degenerate programs.
    """
    deadline = monotonic() + seconds
    program = _Program(columns, target, cost, free)
    basis, solved = program.propose(seconds, "ipm" if interior else "simplex")
    return program.pivot_from(basis, optimal=False, deadline=deadline) if solved else None


def rational(number: Any) -> fmpq:
    return number if type(number) is fmpq else fmpq(int(number.numerator), int(number.denominator))


def _entry(number: Any) -> Any:
    return number if type(number) is int else rational(number)


def _to_unit(numbers: Sequence[Any]) -> Any:
    largest = max(map(abs, numbers)) or 1
    return np.array([float(number / largest) for number in numbers])


class _Program:
    """Rows are numbered. In a basis, -1 - r stands for an artificial variable in row r, which must end at zero."""

    def __init__(
        self,
        columns: Sequence[Mapping[Any, Any]],
        target: Mapping[Any, Any],
        cost: Sequence[Any],
        free: Collection[int],
    ) -> None:
        self.names: list[Hashable] = list(dict.fromkeys(chain(target, *columns)))
        number = {name: row for row, name in enumerate(self.names)}
        self.columns: list[Sparse] = [
            {number[name]: a if type(a) is int else rational(a) for name, a in column.items() if a}
            for column in columns
        ]
        self.target = [rational(target.get(name, 0)) for name in self.names]
        self.cost = [_entry(c) for c, _ in zip(cost, columns, strict=True)]
        self.free = frozenset(free)
        self.artificial = [-1 - row for row in range(len(self.names))]

    def propose(self, seconds: float, solver: str = "simplex") -> tuple[list[int], bool]:
        """The basis at which HiGHS stops, and whether it takes it for optimal."""
        if not any(self.columns):
            return self.artificial, True
        highs: Any = highspy.Highs()
        options = {"output_flag": False, "solver": solver, "presolve": "off", "time_limit": max(seconds, 0.0)}
        for name, value in options.items():
            highs.setOptionValue(name, value)
        self._load(highs)
        highs.run()
        found, basic = highs.getBasis(), highspy.HighsBasisStatus.kBasic  # getBasicVariables can crash the process
        basis = [k for k, status in enumerate(found.col_status) if status == basic]
        basis += [-1 - row for row, status in enumerate(found.row_status) if status == basic]
        if not found.valid or len(basis) != len(self.names):
            return self.artificial, False
        return basis, highs.getModelStatus() == highspy.HighsModelStatus.kOptimal

    def _load(self, highs: Any) -> None:
        """Columns, then rows, the target and the cost are scaled to entries of at most 1, which changes no basis."""
        sizes = [max(map(abs, column.values()), default=1) for column in self.columns]
        scaled = (map(truediv, c.values(), repeat(size)) for c, size in zip(self.columns, sizes, strict=True))
        entries = np.fromiter(map(float, chain.from_iterable(scaled)), float)
        starts = np.cumsum([0, *map(len, self.columns)], dtype=np.int32)
        rows = np.fromiter(chain(*self.columns), np.int32)
        scale = np.zeros(len(self.names))
        np.maximum.at(scale, rows, abs(entries))
        scale[scale < 1e-200] = 1
        target = _to_unit(self.target) / scale
        cost = _to_unit([c and rational(c) / size for c, size in zip(self.cost, sizes, strict=True)])
        lower = np.zeros(len(cost))
        lower[list(self.free)] = -inf
        highs.addRows(len(target), target, target, 0, [], [], [])
        highs.addCols(len(cost), cost, lower, np.full(len(cost), inf), len(rows), starts, rows, entries / scale[rows])

    def pivot_from(self, basis: list[int], optimal: bool, deadline: float) -> Solution | None:
        """The simplex method. Until the basis is feasible, the cost is the sum of its violations."""
        try:
            values = self._express(basis, self.target)
        except ZeroDivisionError:  # singular, though not in floating point
            basis, values = self.artificial, self.target
        basis, stalled = list(basis), False
        while True:
            violations = [self._violation(k, x) for k, x in zip(basis, values, strict=True)]
            feasible = not any(violations)
            if feasible and not optimal:
                return self._solution(basis, values, {})
            costs = [self.cost[k] if k >= 0 else 0 for k in basis] if feasible else violations
            prices = solve_sparse([self._column(k) for k in basis], costs)
            entering = self._entering(prices, feasible, set(basis), first=stalled)
            if entering is None:
                return self._solution(basis, values, dict(zip(self.names, prices, strict=True))) if feasible else None
            if monotonic() > deadline:
                return None
            values, stalled = self._exchange(basis, values, *entering)

    def _exchange(self, basis: list[int], values: list[fmpq], entering: int, sign: int) -> tuple[list[fmpq], bool]:
        """Move a column into the basis. Gives the new values, and whether nothing moved."""
        rates = self._express(basis, [sign * self.columns[entering].get(row, 0) for row in range(len(basis))])
        limits = [
            (x / rate, k, place)
            for place, (k, x, rate) in enumerate(zip(basis, values, rates, strict=True))
            if rate and k not in self.free and (x * rate > 0 or (x == 0 and (rate > 0 or k < 0)))
        ]
        if not limits:
            raise Undefined("the cost of the linear program has no lower bound")
        step, _, place = min(limits)
        values = [x - step * rate for x, rate in zip(values, rates, strict=True)]
        basis[place], values[place] = entering, sign * step
        return values, step == 0

    def _entering(self, prices: list[fmpq], feasible: bool, basis: set[int], first: bool) -> tuple[int, int] | None:
        """The steepest column, with its direction. After a stall, the first that helps: Bland's rule cannot cycle."""
        scale = lcm(*(int(price.q) for price in prices))
        price_of = [int(price.p) * (scale // int(price.q)) for price in prices].__getitem__
        best, steepest = None, 0
        for k, column in enumerate(self.columns):
            if k in basis:
                continue
            gain = sum(map(mul, map(price_of, column), column.values())) - (scale * self.cost[k] if feasible else 0)
            if (abs(gain) if k in self.free else gain) > steepest:
                best, steepest = (k, 1 if gain > 0 else -1), abs(gain)
                if first:
                    break
        return best

    def _violation(self, k: int, value: fmpq) -> int:
        return -1 if value < 0 and k not in self.free else int(value > 0 and k < 0)

    def _column(self, k: int) -> Sparse:
        return self.columns[k] if k >= 0 else {-1 - k: 1}

    def _express(self, basis: list[int], vector: Sequence[Any]) -> list[fmpq]:
        equations: list[Sparse] = [{} for _ in basis]
        for place, k in enumerate(basis):
            for row, entry in self._column(k).items():
                equations[row][place] = entry
        return solve_sparse(equations, vector)

    def _solution(self, basis: list[int], values: list[fmpq], prices: dict[Any, fmpq]) -> Solution:
        used = {k: x for k, x in sorted(zip(basis, values, strict=True)) if x}
        return Solution(used, sum((self.cost[k] * x for k, x in used.items()), ZERO), prices)


def solve_sparse(equations: Sequence[Sparse], right: Sequence[Any]) -> list[fmpq]:
    """The solution of n equations in the unknowns 0, ..., n - 1. `ZeroDivisionError` if they are singular."""
    left = {row: dict(equation) for row, equation in enumerate(equations)}
    constants = list(map(rational, right))
    eliminated = _eliminate(left, constants)
    unknowns = sorted(set(range(len(equations))) - {unknown for unknown, _, _ in eliminated})
    values = [ZERO] * len(equations)
    if left:
        matrix = fmpq_mat([[equation.get(unknown, 0) for unknown in unknowns] for equation in left.values()])
        solved = matrix.solve(fmpq_mat([[constants[row]] for row in left]))
        for unknown, value in zip(unknowns, solved.entries(), strict=True):
            values[unknown] = value
    for unknown, equation, row in reversed(eliminated):
        known = sum((a * values[other] for other, a in equation.items() if values[other]), ZERO)
        values[unknown] = (constants[row] - known) / equation[unknown]
    return values


def _eliminate(left: dict[int, Sparse], constants: list[fmpq]) -> list[tuple[int, Sparse, int]]:
    """Gaussian elimination, in place, on the cheap pivots. Gives each one's unknown, equation and row, in order."""
    rows_of = defaultdict(set)
    for row, equation in left.items():
        for unknown in equation:
            rows_of[unknown].add(row)
    eliminated: list[tuple[int, Sparse, int]] = []
    for limit in FILL_LIMITS:
        before = -1
        while before < len(eliminated):
            before = len(eliminated)
            for row, equation in list(left.items()):
                if not equation:
                    raise ZeroDivisionError("singular equations")
                count, unknown = min(zip(map(len, map(rows_of.__getitem__, equation)), equation, strict=True))
                if (len(equation) - 1) * (count - 1) <= limit:
                    _pivot(left, constants, rows_of, row, unknown)
                    eliminated.append((unknown, equation, row))
    return eliminated


def _pivot(
    left: dict[int, Sparse], constants: list[fmpq], rows_of: dict[int, set[int]], row: int, unknown: int
) -> None:
    equation = left.pop(row)
    for other in equation:
        rows_of[other].remove(row)
    pivot = rational(equation[unknown])
    rest = [(other, a) for other, a in equation.items() if other != unknown]
    for changed in rows_of.pop(unknown):
        factor = left[changed].pop(unknown) / pivot
        constants[changed] -= factor * constants[row]
        for other, a in rest:
            if entry := left[changed].get(other, 0) - factor * a:
                left[changed][other] = entry
                rows_of[other].add(changed)
            else:
                del left[changed][other]
                rows_of[other].remove(changed)
