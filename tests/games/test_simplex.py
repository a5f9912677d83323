import random
from fractions import Fraction

from flint import fmpq
from sympy import Rational

from symgibbs import simplex
from symgibbs.errors import Undefined
from symgibbs.simplex import find_solution, minimise


def random_program(rng):
    rows, count = rng.randint(1, 6), rng.randint(1, 9)
    columns = [{r: rng.choice([-2, -1, 0, 0, 0, 1, 1, 3]) for r in range(rows)} for _ in range(count)]
    target = {r: rng.choice([0, 0, 1, -1, 2]) for r in range(rows)}
    return columns, target, [rng.randint(-1, 4) for _ in columns], {k for k in range(count) if rng.random() < 0.2}


def outcome(columns, target, cost, free):
    try:
        solution = minimise(columns, target, cost, free)
    except Undefined:
        return "unbounded"
    if solution is None:
        return "infeasible"
    assert all(sum(columns[k][r] * x for k, x in solution.values.items()) == b for r, b in target.items())
    assert all(x > 0 or k in free for k, x in solution.values.items())
    for k, column in enumerate(columns):
        reduced = cost[k] - sum(solution.prices[r] * a for r, a in column.items())
        assert reduced == 0 if k in free else reduced >= 0
    assert solution.cost == sum(solution.prices[r] * b for r, b in target.items())
    return solution.cost


def test_any_proposed_basis_ends_at_the_same_certified_answer(monkeypatch):
    rng = random.Random(0)
    programs = [random_program(rng) for _ in range(250)]
    expected = [outcome(*program) for program in programs]
    assert {"unbounded", "infeasible"} < set(map(str, expected))

    def wrong(self, seconds):
        return rng.sample([*self.artificial, *range(len(self.columns))], len(self.names)), True

    monkeypatch.setattr(simplex._Program, "propose", wrong)
    assert [outcome(*program) for program in programs] == expected


def test_differences_that_floats_cannot_see():
    tiny = Fraction(1, 10**40)
    assert minimise([{0: 1}, {0: 1}, {0: 1}], {0: 1}, [1, 1 - tiny, 1]).values == {1: 1}
    assert minimise([{0: 1, 1: 1}], {0: 1, 1: 1 + tiny}, [0]) is None
    assert find_solution([{0: 1, 1: 1}], {0: 1, 1: 1 + tiny}, [0]) is None
    assert minimise([{0: 10**400}], {0: 1}, [1]).cost == fmpq(1, 10**400)


def test_find_solution():
    columns = [{"a": Rational(1, 3), "b": 1}, {"b": Fraction(1, 2)}]
    assert find_solution(columns, {"a": 1}, [1, 0], free=[1]).values == {0: 3, 1: -6}
    assert find_solution(columns, {"a": 1}, [1, 0]) is None
    assert find_solution(columns, {"a": 1}, [1, 0], free=[1], interior=True).values == {0: 3, 1: -6}
    assert find_solution(columns, {"a": 1}, [1, 0], interior=True) is None
    assert find_solution([], {"a": 1}, []) is None
    assert find_solution([], {}, []).values == {}
