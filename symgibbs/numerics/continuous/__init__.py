"""Digits on continuous and countable measures.

A term is read as a formula (`reader`, `measures`). Each integral in it is cut into analytic pieces (`pieces`), their
ends are classified by asymptotic expansion (`germs`, `spans`), and the rest is summed with proved bounds (`gauss`,
`summation`, `waves`). The outer level of a nested integral is estimated instead (`sampling`).

The engine loads on first use: a verdict about arbitrary measures needs none of it.
"""

lazy from symgibbs.numerics.continuous.enclosure import enclose, enclose_all
lazy from symgibbs.numerics.continuous.hypotheses import holds, measure_gap
lazy from symgibbs.numerics.continuous.instances import random_instances
lazy from symgibbs.numerics.continuous.regularity import known_to_fail

__all__ = ["enclose", "enclose_all", "holds", "known_to_fail", "measure_gap", "random_instances"]
