from collections import Counter

from random_statements import disagreement


def test_the_evaluator_agrees_with_whatever_the_core_accepts():
    tally = Counter()
    reports = [report for seed in range(120) if (report := disagreement(seed, tally))]
    assert not reports, "\n\n".join(reports)
    assert tally["proved as stated"] > 20
    assert tally["proved with more"] > 10
