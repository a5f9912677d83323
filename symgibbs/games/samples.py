"""Seeded games to test claims on. Half of them have ties, repeated actions or impossible outputs."""

from collections.abc import Iterator
from fractions import Fraction
from random import Random

from symgibbs.games.game import ZeroSumGame
from symgibbs.language.laws import Normal


def random_payoff(rng: Random, rows: int, columns: int) -> list[list[int]]:
    bound = rng.choice([1, 9])
    return [[rng.randint(-bound, bound) for _ in range(columns)] for _ in range(rows)]


def random_law(rng: Random, size: int) -> list[Fraction]:
    weights = [rng.choice([0, 1, rng.randint(1, 9)]) for _ in range(size)]
    weights[rng.randrange(size)] += 1
    return [Fraction(weight, sum(weights)) for weight in weights]


def finite_games(rng: Random, count: int = 20) -> Iterator[ZeroSumGame]:
    """The smallest come first."""
    for k in range(count):
        rows, columns, outputs = (rng.randint(2, 2 + 4 * k // count) for _ in range(3))
        yield ZeroSumGame(random_payoff(rng, rows, columns), [random_law(rng, outputs) for _ in range(columns)])


def gaussian_games(rng: Random, count: int = 3) -> Iterator[ZeroSumGame]:
    for _ in range(count):
        size, std = rng.randint(2, 3), Fraction(rng.randint(1, 6), 2)
        yield ZeroSumGame(random_payoff(rng, size, size), [Normal(j, std) for j in range(size)])
