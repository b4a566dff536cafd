"""Small tables that break other tools, each with the right behaviour by default."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mltui
from mltui.data.request import Request
from mltui.workflows.predict import predict_file
from mltui.workflows.sources import open_table

PITFALLS = Path(__file__).parents[1] / "pitfalls"


def train(name, model, **options):
    path = PITFALLS / f"{name}.csv"
    return mltui.train(path, open_table(Request(path)).columns[-1].name, model, **options)


def finding(report, code):
    (found,) = (finding for finding in report.findings if finding.code == code)
    return found


def codes(report):
    return {finding.code for finding in report.findings}


@pytest.mark.parametrize("model", ["logistic", "knn", "decision_tree", "svm", "xgboost"])
def test_a_class_of_one_row_is_named_and_every_row_is_predicted_once(model, tmp_path):
    report = train("one_row_class", model, out_of_fold=tmp_path / "rows.csv")
    assert "giant" in finding(report, "tiny_class").message
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert rows["row"].tolist() == list(range(1, 26))
    assert rows.loc[rows["kind"] == "giant", "predicted_kind"].item() != "giant"


def test_new_rows_are_matched_by_name_and_kept_as_they_were(tmp_path):
    train("rents", "linear").save(tmp_path / "rents.mltui")
    new = Request(PITFALLS / "rents_new.csv")
    result = predict_file(tmp_path / "rents.mltui", new, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["ref", "city", "area", "predicted_rent", "lower", "upper"]
    assert [row[:3] for row in rows] == [
        ["007", "Lima", "50"],
        ["008", "Accra", "60"],
        ["009", " oslo", "70"],
        ["'=1+1", "Lima", ""],
    ]
    oslo = mltui.load_model(tmp_path / "rents.mltui").predict({"area": [70], "city": ["Oslo"]})
    assert float(rows[2][3]) == pytest.approx(oslo[0])
    assert all(0 < float(row[3]) < 2000 for row in rows)
    assert "Accra" in finding(result, "unseen_category").message
    assert finding(result, "missing_values").columns == ("area",)
    assert result.document["escaped"] == 1


@pytest.mark.parametrize("model", ["decision_tree", "random_forest", "knn"])
def test_a_row_number_is_left_out(model):
    report = train("row_number", model)
    assert finding(report, "identifier").columns == ("record",)
    assert report.metrics["validation"]["accuracy"] == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("cv", ["stratified", "kfold", "loo"])
def test_copies_share_a_fold(cv):
    report = train("copied_rows", "knn", params={"n_neighbors": 1}, cv=cv)
    assert "copied_rows" in codes(report)
    assert report.metrics["validation"]["accuracy"] == pytest.approx(0.5, abs=0.15)


def test_copies_are_judged_on_all_columns_used_or_not():
    assert "copied_rows" in codes(train("copied_rows", "knn", features="a"))
    table = pd.read_csv(PITFALLS / "copied_rows.csv").assign(serial_id=lambda t: t.index * 7 + 3)
    assert "copied_rows" not in codes(mltui.train(table, "y", "knn"))


def test_repeats_by_chance_are_not_copies():
    report = train("repeats_by_chance", "decision_tree")
    assert "copied_rows" not in codes(report)
    assert report.metrics["validation"]["accuracy"] == 1.0


def test_a_zero_target_leaves_mape_undefined_and_the_only_feature_is_used():
    report = train("zero_target", "linear", cv="loo")
    assert report.metrics["validation"]["mape"] is None
    assert "0 in 1 row" in report.undefined["validation"]["mape"]
    assert report.metrics["validation"]["r2"] > 0.99
    assert report.features == ["x"]


def test_separation_is_named_and_gets_no_p_values():
    report = train("separated", "logistic", params={"C": "inf"})
    assert finding(report, "separation").columns == ("dose",)
    assert not any(term.get("p_value") is not None for term in report.coefficients)


def test_a_constant_and_a_twin_are_named_and_change_nothing():
    report, alone = (
        train("constant_and_twin", "linear"),
        train("constant_and_twin", "linear", features="x"),
    )
    assert finding(report, "constant").columns == ("flat",)
    assert "x_plus_2" in finding(report, "collinear").columns
    path = PITFALLS / "constant_and_twin.csv"
    np.testing.assert_allclose(report.predict(path), alone.predict(path), atol=1e-9)


def test_na_can_be_namibia():
    columns = {c["name"]: c for c in mltui.describe(PITFALLS / "na_is_namibia.csv").columns}
    assert (columns["country"]["distinct"], columns["country"]["missing"]) == (4, 0)
    assert columns["postcode"]["kind"] == "category"
    assert "00501" in columns["postcode"]["values"]
    assert (columns["rain"]["kind"], columns["rain"]["missing"]) == ("number", 2)


@pytest.mark.parametrize(
    ("name", "model", "params"),
    [("mixed_units", "linear", {}), ("years", "polynomial", {"degree": 3})],
)
def test_bad_scaling_is_survived(name, model, params):
    assert train(name, model, params=params).metrics["validation"]["r2"] > 0.99


def test_a_tree_can_split_epoch_seconds():
    assert train("epoch_seconds", "decision_tree").metrics["train"]["accuracy"] == 1.0


def test_awkward_names_show_as_typed_less_their_control_characters():
    text = train("awkward_names", "logistic").plot("all")
    for name in ("price [usd]", "[/b]", "面积 m²", "red[31m", "a b|c", "[bold]x", "y[2J"):
        assert name in text
    assert "\x1b" not in text


def test_a_spreadsheet_export_reads_as_the_clean_table():
    messy, clean = (open_table(Request(PITFALLS / f"report_{n}.csv")) for n in ("excel", "clean"))
    assert messy.n_rows == 20
    for ours, theirs in zip(messy.columns, clean.columns, strict=True):
        assert (ours.name, ours.kind) == (theirs.name, theirs.kind)
        np.testing.assert_array_equal(ours.values, theirs.values)
    reported = " ".join(finding.message for finding in messy.findings)
    assert "Umsatz März" in reported
    assert "Total" in reported
