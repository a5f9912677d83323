import json
import sys
from fractions import Fraction
from random import Random

import pytest
from flint import fmpq

from symgibbs import *
from symgibbs.cli import main
from symgibbs.games import plots
from symgibbs.games.spreadsheet import read_sheet

PAYOFF = ",left,right\nup,-8,6\ndown,2,-2\n"


@pytest.fixture
def save(tmp_path):
    def save(content, name="payoff.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2\n1/4,0",
        "\ufeff1.5,-2\r\n\r\n0.25,0\r\n,\r\n",
        "1.5,-2\r25%,0\r",
        "sep=;\n1,5;−2\n0,25;0\n",
        '"1,5",-2\n"0,25",0\n',
        "15e-1\t-2\n1 / 4\t+0\n",
        "1.5  -2\n.25   0\n",
        "My game, by season\n\nrows\\columns;a;b\nx;3/2;-2\ny;1/4;0\n\nSource: a notebook\n",
        "Payoffs,,,\n,,a,b,\n,x,1.5,-2,\n,y,0.25,0,\n",
        '"a","b"\n"x",1.5,-2\n"y",0.25,0\n',
        "a,b\n1.5,-2\n0.25,0\n",
        ",0,1\n0,1.5,-2\n1,0.25,0\n",
        ",-1,1\nx,1.5,-2\ny,0.25,0\n",
        "Row,a,b\n1,1.5,-2\n2,0.25,0\n",
        "# a note with 2 numbers, 3\nx,1.5,-2\ny,0.25,0\n",
    ],
)
def test_tables_as_people_save_them(save, text):
    assert read_sheet(save(text)).numbers == [[fmpq(3, 2), -2], [fmpq(1, 4), 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n\n3\n", "row 3 has 1 numbers, but the first row has 2"),
        (",a,b\nx,1,2\ny,3,four\n", r"row 3 \(y\), entry 2: 'four' is not a number"),
        ("1,2\nx,4\n", "row 2, entry 1: 'x' is not a number"),
        (",6\n2,-2\n", "row 1, entry 1: the cell is empty"),
        ("1/0,1/0\n1,2\n", "row 1, entry 1"),
        ("NaN,#DIV/0!\n1,2\n", "row 1, entry 1"),
        ("1,1e999999999\n", "entry 2"),
        ("1;1,250\n2;3\n", "1,250 may be a decimal or thousands"),
        ("x,1,2\nTotal,1,2\n", "'Total' would be read as an action"),
        ("a,b,c,d\n1,2\n", "row 1 has 4 labels for 2 columns"),
        ("", "has no numbers"),
        pytest.param(("1," * 1100 + "x\n") * 1100, "more than 1,100,000 numbers", id="too many numbers"),
        ("1,2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_tables_name_the_row(save, text, message):
    with pytest.raises(InvalidInput, match=message):
        read_sheet(save(text))


def test_any_text_gives_a_table_or_an_error_of_ours(save):
    rng, read = Random(0), 0
    tokens = [*'1,1,1,2\n\n;\t "/.-e%x#\\\0', "\r\n", "1,2\n", "Total", "row", "sep=", "\ufeff", "٣"]
    for _ in range(600):
        try:
            sheet = read_sheet(save("".join(rng.choices(tokens, k=rng.randint(0, 12)))))
        except InvalidInput:
            continue
        read += 1
        assert ZeroSumGame(sheet.numbers, rows=sheet.rows, columns=sheet.columns).shape[0] == len(sheet.places)
    assert read > 20


def test_a_channel_is_matched_to_the_columns_by_name(save, capsys):
    channel = save(";low;high\nRight;1/3;2/3\nLeft;3/4;1/4\n", "channel.csv")
    assert main(["game", str(save(PAYOFF)), "--channel", str(channel), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["value"] == str(ZeroSumGame([[-8, 6], [2, -2]], [["3/4", "1/4"], ["1/3", "2/3"]]).solve().value)
    assert result["outputs"] == ["low", "high"] and result["unique"] is True


def test_gaussian_noise(save, capsys):
    assert main(["game", str(save(PAYOFF)), "--gaussian", "2", "--positions=0,4"]) == 0
    assert "1.8037389110184922727529112667082541258696719212748" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--channel", "channel.csv"], "channel.csv: row 2 sums to 99/100, not to 1"),
        (["--channel", "missing.csv"], "cannot read missing.csv"),
        (["--gaussian", "-1"], "cannot be negative"),
        (["--gaussian", "wide"], "--gaussian has 'wide'"),
        (["--gaussian", "1", "--positions", "1,2,3"], "3 numbers"),
        (["--plot", "payoff.csv"], "must end in"),
        (["--plot", "nowhere/a.png"], "no folder"),
    ],
)
def test_bad_commands(save, tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    save("1,0\n0.33,0.66\n", "channel.csv")
    assert main(["game", str(save(PAYOFF)), *options]) == 2
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out


def test_plot_file(save, tmp_path):
    payoff = save(PAYOFF.replace("up", r"$\up$"))
    assert main(["game", str(payoff), "--plot", str(tmp_path / "game.png")]) == 0
    assert (tmp_path / "game.png").read_bytes().startswith(b"\x89PNG")


def test_without_matplotlib(save, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert main(["game", str(save(PAYOFF)), "--plot", str(tmp_path / "game.png")]) == 2
    assert "symgibbs[plot]" in capsys.readouterr().err


def test_what_the_plots_draw():
    first, second, third = plots.require_matplotlib().Figure().subplots(3)
    game = ZeroSumGame([[1, -1], [-1, 1]], [["3/4", "1/4"], ["1/4", "3/4"]])
    plots.plot_value(game, lambda p: [[1 - p, p], [p, 1 - p]], [0, Fraction(1, 4), Fraction(1, 2)], first)
    assert [list(line.get_ydata()) for line in first.lines] == [[1, 1], [1, 0.5, 0], [0, 0]]
    assert list(map(float, plots.plot_cost(game.solve(), second).lines[-1].get_xdata())) == [0.25, 0.75]
    plots.plot_decisions(game.through([Normal(0, 1), Normal(2, 1)]).solve(10), third)
    assert third.collections[0].get_paths()[0].vertices[:, 0].max() == 1 and len(third.lines) == 2
