"""The plots show the right numbers."""

from math import exp, pi, sqrt

import pytest
from sympy import Lambda
from vocabulary import *

from symgibbs.plots import plot_gibbs, plot_terms

tilt = Gibbs(h(y), (y, mu), s)


@pytest.fixture
def axes():
    return pytest.importorskip("matplotlib.figure").Figure().subplots()


def test_masses_on_a_finite_space(axes):
    plot_gibbs(tilt, s, [0, 1], {mu: [1, 3], h: [0, 2]}, axes=axes)
    total = 1 + 3 * exp(-2)
    assert [bar.get_height() for bar in axes.patches] == pytest.approx([0.25, 0.75, 1 / total, 1 - 1 / total])
    assert [text.get_text() for text in axes.get_legend().texts] == ["s = 0", "s = 1"]


def test_densities_on_the_line(axes):
    plot_gibbs(tilt, s, [2], {mu: Normal(0, 1), h: Lambda(y, y)}, axes=axes)
    points, heights = axes.lines[0].get_data()
    assert (points[0], points[-1]) == pytest.approx((-6, 2))
    assert heights == pytest.approx([exp(-((point + 2) ** 2) / 2) / sqrt(2 * pi) for point in points])


def test_masses_on_the_whole_numbers(axes):
    plot_gibbs(tilt, s, [1], {mu: Poisson(2), h: Lambda(y, y)}, between=(0, 1), axes=axes)
    rate = 2 * exp(-1)
    assert [bar.get_height() for bar in axes.patches] == pytest.approx([exp(-rate), rate * exp(-rate)])


def test_a_waterfall_ends_at_each_side(axes):
    wrong = equal(Variance(f(y), (y, P)), mean(f(y) ** 2) + mean(f(y)) ** 2)
    plot_terms(wrong, {P: [0.5, 0.5], f: [0, 4]}, axes=axes)
    assert [(bar.get_x(), bar.get_width()) for bar in axes.patches] == [(0, 4), (0, 8), (8, 4), (0, 12)]
    assert axes.get_title() == "The statement fails by 8 on this instance"


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot_gibbs(P, s, [1]), "needs a Gibbs measure"),
        (lambda: plot_gibbs(tilt, t, [1]), "give a symbol of"),
        (lambda: plot_gibbs(tilt, s, [1], {mu: [1, 2]}), "h"),
        (lambda: plot_terms(equal(P, Q), {}), "between numbers"),
        (lambda: plot_terms(equal(KL(P, Q), 0, P << Q), {P: [1, 0], Q: [0, 1]}), "hypothesis"),
        (lambda: plot_terms(equal(KL(P, Q), 0), {P: [1, 0], Q: [0, 1]}), "not finite"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    with pytest.raises(InvalidInput, match=message):
        draw()
