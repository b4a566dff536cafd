import re

import numpy as np
import pytest
from hypothesis import example, given, strategies as st
from rich.cells import cell_len

import mltui
from mltui.contract.views import Bars, Coefficients, Heatmap, Plot, Series, Table, Term
from mltui.render.axes import Axis
from mltui.render.draw import draw
from mltui.render.frame import clip
from mltui.render.look import Look

LOOKS = [Look(), Look("256", light=True), Look("16"), Look("none", ascii=True)]
any_floats = st.lists(st.tuples(st.floats(), st.floats()), max_size=12)


@example([(0.0, 8e290)], True, False, 1, 1)
@given(any_floats, st.booleans(), st.booleans(), st.integers(1, 90), st.integers(1, 30))
def test_no_values_and_no_size_can_break_a_plot(points, log, limited, width, height):
    x, y = np.array(points).reshape(-1, 2).T
    series = [Series("a", x, y), Series("b", x, y, "points"), Series("", x, y, "marks")]
    limits = (1, 10) if limited else None
    lines = draw(Plot("t", "x", "y", series, limits, limits, log, log), width, height, Look()).lines
    assert len(lines) == height or height < 7


@given(st.integers(0, 999))
def test_clipping_keeps_exactly_the_part_of_a_line_that_is_in_view(seed):
    x, y = np.random.default_rng(seed).uniform(-1, 2, (2, 6))
    along = np.linspace(0, 5, 50_001)
    fine = np.column_stack([np.interp(along, np.arange(6), values) for values in (x, y)])
    inside = ((fine >= 0) & (fine <= 1)).all(axis=1)
    expected = np.hypot(*np.diff(fine, axis=0).T)[inside[1:]].sum()
    u, v, breaks = clip(x, y)
    assert np.delete(np.hypot(np.diff(u), np.diff(v)), breaks - 1).sum() == pytest.approx(
        expected, abs=0.005
    )


@pytest.mark.parametrize(
    ("limits", "log", "labels"),
    [
        ((0.03, 0.97), False, ["0.2", "0.4", "0.6", "0.8"]),
        ((12_789, 755_000), False, ["200k", "400k", "600k"]),
        ((1988, 2021), False, ["1990", "2000", "2010", "2020"]),
        ((0.002, 300), True, ["0.01", "0.1", "1", "10", "100"]),
    ],
)
def test_ticks_are_round(limits, log, labels):
    assert Axis.covering([], limits, log).ticks(5)[1] == labels


def test_points_lines_ticks_and_clicks_agree_on_where_things_are():
    series = [Series("", [0, 10], [25, 25]), Series("", [4], [75], "points")]
    drawing = draw(Plot("t", "x", "y", series, (0, 10), (0, 100)), 60, 25, Look())
    rows = drawing.text.split("\n")
    row = next(place for place, text in enumerate(rows) if "•" in text)
    assert drawing.area.point_at(rows[row].index("•"), row) == pytest.approx((4, 75), rel=0.04)
    assert rows[-2].index("4") == rows[row].index("•")
    row = next(place for place, text in enumerate(rows) if text[-1:] > "\u2800")
    assert drawing.area.point_at(30, row)[1] == pytest.approx(25, abs=3)


@pytest.mark.parametrize(
    ("sample", "model"),
    [
        ("auto_mpg", "lasso"),
        ("car_evaluation", "decision_tree"),
        ("penguins", "svm"),
        ("auto_mpg", "linear"),
    ],
)
def test_every_figure_fits_every_size_and_look(sample, model):
    report = mltui.train(sample, model=model)
    for view in map(report.figure, report._result.offered):
        for look, (width, height) in zip(
            LOOKS, [(200, 55), (116, 30), (49, 9), (30, 6)], strict=True
        ):
            text = draw(view, width, height, look).text
            assert max(map(cell_len, text.split("\n"))) <= width, view.name
            assert text.isascii() or not look.ascii, view.name


def test_classes_keep_apart_without_colour_and_in_256_colours():
    view = mltui.train("penguins", model="logistic").figure("regions")
    assert set("●▲■") <= set(draw(view, 80, 24, Look("none")).text.split("\n", 2)[2])
    for look, tints in ((Look("256", light=True), 3), (Look(), 9), (Look("16"), 0)):
        parts = (part for line in draw(view, 80, 24, look).lines for part in line if part.style)
        assert len({part.style.bgcolor for part in parts} - {None}) == tints
    parts = [part for line in draw(view, 80, 24, Look("256")).lines for part in line]
    assert len({part.style for part in parts if "░" in part.text}) == 3


def test_a_point_lies_on_the_row_of_its_tick():
    plot = Plot("t", "x", "y", [Series("", [0], [0], "cursor")], (-3, 3), (-3, 3))
    for height in (20, 21):
        assert re.search(r"^ *0┤ +╋", draw(plot, 40, height, Look()).text, re.M)


def test_points_neither_bury_a_line_nor_run_together():
    x = np.linspace(0, 1, 200)
    points = Series("", x, x, "points")
    both, alone = (
        draw(Plot("", "x", "y", series), 40, 10, Look()).text
        for series in ([points, Series("", x, x)], [points])
    )
    assert min(both.count("•"), len(re.findall("[\u2801-\u28ff]", both))) > 10
    assert "•" not in alone


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1, 1], ["1", "1"]),
        ([1000, 83_134], ["1,000", "83,134"]),
        ([1990, 2020], ["1990", "2020"]),
        ([0.5, 0.0002, 0.0], ["0.500", "<0.001", "0.000"]),
    ],
)
def test_the_numbers_of_a_column_are_written_alike(values, texts):
    table = Table("", [""], [[value] for value in values])
    for view in (table, Bars("", [""] * len(values), values)):
        assert re.findall(r"[<\d,.]+", draw(view, 40, 9, Look()).text) == texts


def test_a_long_term_gives_way_to_its_p_value():
    view = Coefficients("", [Term("basement_area_sqft", -123_456.0, 12_345.0, 1.0, 0.25)])
    assert "0.250" in draw(view, 40, 9, Look()).text


@pytest.mark.parametrize(
    ("view", "shown"),
    [
        (Coefficients("", [Term("a", 1.5), Term("dollars", 0.00024)]), "0.00024"),
        (Bars("", ["fine", "failed"], [-0.5, np.nan]), r"failed +-$"),
        (Bars("", ["bill_length_in_millimetres > 43.35"], [1]), r"~ > 43\.35"),
        (Heatmap("", "", "", "abcdefg", "a", np.full((1, 7), -0.5)), r"0 +-0\.500 +-0"),
    ],
)
def test_no_number_reads_as_another(view, shown):
    assert re.search(shown, draw(view, 40, 9, Look(ascii=True)).text)


def test_users_text_stays_text():
    nasty = "[/b]\x1b[2J\x9b面积\u202e"
    views = [
        Table(nasty, [nasty], [[nasty]]),
        Bars(nasty, [nasty], [1]),
        Plot(nasty, nasty, nasty, [Series(nasty, [1], [1])]),
    ]
    for view in views:
        assert draw(view, 60, 12, Look()).text.count("[/b][2J面积") >= 2


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({"COLORTERM": "truecolor"}, Look()),
        ({"TERM": "screen-256color", "COLORFGBG": "0;15"}, Look("256", light=True)),
        ({"TERM": "xterm"}, Look("16")),
        ({"NO_COLOR": "1"}, Look("none")),
        ({"TERM": "vt100"}, Look("none", ascii=True)),
        ({"LC_ALL": "C"}, Look("256", ascii=True)),
    ],
)
def test_poor_terminals_get_their_mode_by_themselves(monkeypatch, environment, expected):
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    for name, value in (
        {"TERM": "xterm-256color", "COLORTERM": "", "COLORFGBG": ""} | environment
    ).items():
        monkeypatch.setenv(name, value)
    assert Look.detect() == expected
