"""Linear algebra on normal forms, with coefficients that are rational functions of the scalar symbols."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from flint import fmpq, fmpq_mat
from sympy import Add, Expr, Lambda, Mul, Rational, S, Symbol, factor, prime
from sympy.polys.matrices import DomainMatrix

from symgibbs.core import algebra, densities, places, reading
from symgibbs.core.aliases import without_aliases
from symgibbs.core.atoms import Atom, Kind, Monomial, Poly, Unsupported, as_poly, minus
from symgibbs.core.check import enter
from symgibbs.core.scope import Need
from symgibbs.language.statements import Statement
from symgibbs.language.terms import MeasureExpr

type Vector = dict[Monomial, Expr]


class _FirstNeed(list[Need]):
    """A record of needs that gives up at the first: the rest of a term that may be infinite is not worth reading."""

    def append(self, need: Need) -> None:
        raise Unsupported("the term may be undefined or infinite")


class Frame:
    """Normal forms under the hypotheses of one statement."""

    def __init__(self, statement: Statement, deadline: float) -> None:
        self.scope = enter(without_aliases(statement), deadline)[0]
        self._scalars: dict[Atom, Expr | None] = {}

    def normal_form(self, term: Any) -> Poly | None:
        """None if the term may be undefined or infinite. That of a measure is its density."""
        scope, ledger = self.scope, self.scope.ledger
        # A measure's needs are ignored, and reading a generator withdraws some of its own.
        ledger.missing = [] if isinstance(term, MeasureExpr) or term.has(Lambda) else _FirstNeed()
        try:
            if isinstance(term, MeasureExpr):
                point, scope = scope.new_point(places.sort_of(term.space, scope))
                return algebra.tidy(as_poly(densities.density(term, point, scope)), scope.where)
            poly = algebra.tidy(reading.number(term, scope), scope.where)
        except Unsupported:
            return None
        finally:
            missing, ledger.missing = ledger.missing, []
        return None if missing else poly

    def vector(self, term: Any) -> Vector | None:
        poly = self.normal_form(term)
        return None if poly is None else self.split(poly)

    def equal(self, first: Any, second: Any) -> bool:
        one, other = self.normal_form(first), self.normal_form(second)
        return one is not None and other is not None and algebra.is_zero(minus(one, other), self.scope.where)

    def split(self, poly: Poly) -> Vector:
        """Each product without its scalar factors, and the sum of these."""
        terms: dict[Monomial, list[Expr]] = {}
        for monomial, coefficient in poly.items():
            scalars = {
                atom: self._scalar(atom) for atom, exponent in monomial if exponent.denominator == 1 and exponent
            }
            structure = tuple(item for item in monomial if scalars.get(item[0]) is None)
            powers = [scalars[atom] ** exponent for atom, exponent in monomial if scalars.get(atom) is not None]  # type: ignore[operator]
            terms.setdefault(structure, []).append(
                Mul(Rational(coefficient.numerator, coefficient.denominator), *powers)
            )
        return {structure: Add(*parts) for structure, parts in terms.items()}

    def _scalar(self, atom: Atom) -> Expr | None:
        if atom not in self._scalars:
            value = atom.label.name if atom.kind == Kind.SYMBOL and isinstance(atom.label.name, Symbol) else None
            if atom.kind == Kind.SUM and (parts := self.split(dict(atom.body))).keys() == {()}:
                value = parts[()]
            self._scalars[atom] = value
        return self._scalars[atom]


def combination(target: Vector, columns: Sequence[Vector]) -> list[Expr] | None:
    """Weights with which the columns add up to the target, using the earliest columns that serve."""
    rows = _rows([target, *columns])
    if not rows:
        return [S.Zero] * len(columns)
    entries: dict[int, dict[int, Expr]] = {}
    for position, column in enumerate([*columns, target]):
        for structure, value in column.items():
            entries.setdefault(rows[structure], {})[position] = value
    matrix = DomainMatrix.from_dict_sympy(len(rows), len(columns) + 1, entries).to_field()
    matrix = DomainMatrix(
        {i: kept for i, row in matrix.rep.items() if (kept := {j: v for j, v in row.items() if v})},
        matrix.shape,
        matrix.domain,
    )
    reduced, pivots = matrix.rref()
    weights = [S.Zero] * len(columns)
    for row, pivot in enumerate(pivots):
        if pivot == len(columns):
            return None
        value = reduced[row, len(columns)].to_sympy()
        weights[pivot] = value if value.is_Rational else factor(value)
    return weights


def sparsest(target: Vector, columns: Sequence[Vector], most: int = 3) -> dict[int, Expr] | None:
    """The weights of the fewest columns that add up to the target, the earliest first, if `most` are enough."""
    entries = [entry for vector in (target, *columns) for entry in vector.values()]
    symbols = sorted(set().union(*(entry.free_symbols for entry in entries)), key=str)
    generic = {symbol: Rational(prime(30 + 2 * k), prime(40 + k)) for k, symbol in enumerate(symbols)}
    rows = _rows([target, *columns])
    *numeric, wanted = ([_exact(v[row], generic) if row in v else 0 for row in rows] for v in (*columns, target))
    for size in range(most + 1):
        for chosen in combinations(range(len(columns)), size):
            counts = Counter(row for vector in (target, *(columns[k] for k in chosen)) for row in vector)
            if 1 in counts.values() or (size and fmpq_mat([*(numeric[k] for k in chosen), wanted]).rank() > size):
                continue
            if (weights := combination(target, [columns[k] for k in chosen])) is not None:
                return dict(zip(chosen, weights, strict=True))
    return None


def _exact(entry: Expr, values: dict[Symbol, Rational]) -> Any:
    number = entry.xreplace(values)
    return fmpq(number.p, number.q)


def _rows(vectors: Iterable[Vector]) -> dict[Monomial, int]:
    return {structure: row for row, structure in enumerate(dict.fromkeys(s for vector in vectors for s in vector))}
