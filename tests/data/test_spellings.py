"""A table reads back the same however it was saved."""

import csv
import datetime
import gzip
import io
import json
from unittest import mock

import numpy as np
import openpyxl
import pandas as pd
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from hypothesis import given, strategies as st

import mltui
from mltui.data.reader import read_table
from mltui.data.request import Request
from mltui.data.samples import SAMPLES
from mltui.workflows.sources import open_table

NAMES = ["day", "amount", "city", "paid", "count"]
SWAP = str.maketrans(",.", ".,")
NUMBERS = {
    "plain": repr,
    "decimal comma": lambda v: repr(v).translate(SWAP),
    "thousands": "{:,.2f}".format,
    "german": lambda v: f"{v:,.2f} €".translate(SWAP),
    "french": lambda v: f"{v:,.2f}".replace(",", "\u202f").replace(".", ","),
    "swiss": lambda v: f"CHF {v:,.2f}".replace(",", "'"),
    "dollars": lambda v: f"{'-' * (v < 0)}${abs(v):,.2f}",
    "accounts": lambda v: f"({-v:,.2f})" if v < 0 else f"{v:,.2f}",
    "percent": lambda v: f"{100 * v:.0f}%",
    "scientific": "{:.9E}".format,
    "padded": lambda v: f"  {v} ".replace("-", "−"),
    "kilograms": "{} kg".format,
}
DATES = [
    *("%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%Y/%m/%d", "%d-%b-%y"),
    *("%B %d, %Y", "%a, %d %b %Y", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y 12:00 AM", "%Y%m%d"),
]
ANSWERS = [("yes", "no"), ("TRUE", "FALSE"), ("Y", "N")]


def truth(seed):
    random = np.random.default_rng(seed)
    amounts = (random.normal(size=25) * 3000).round(2).tolist()
    amounts[3] = None
    days = [datetime.date(2024, 1, 25) + datetime.timedelta(3 * i) for i in range(25)]
    cities = random.choice(["Oslo", "São Paulo", "Köln"], 25).tolist()
    paid = [bool(i % 3) for i in range(25)]
    return days, amounts, cities, paid, random.integers(2, 90, 25).tolist()


def assert_is(table, seed):
    days, amounts, cities, paid, counts = truth(seed)
    assert [column.name.lower() for column in table.columns] == NAMES
    assert [c.kind for c in table.columns] == ["date", "number", "category", "category", "number"]
    day, amount, city, answer, count = (column.settled() for column in table.columns)
    assert [day.cell(row) for row in range(table.n_rows)] == list(map(str, days))
    np.testing.assert_allclose(amount.values, np.array(amounts, dtype=float), rtol=1e-12)
    assert [city.cell(row).lower() for row in range(25)] == [name.lower() for name in cities]
    assert len(city.labels) == len(set(cities))
    assert answer.values.tolist() == [int(value) for value in paid]
    assert count.values.tolist() == counts


@given(
    seed=st.integers(0, 99),
    number=st.sampled_from(sorted(NUMBERS)),
    date=st.sampled_from(DATES),
    answers=st.sampled_from(ANSWERS),
    blank=st.sampled_from(["", "NA", "n/a", "-", "#N/A", "null"]),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    mess=st.sets(st.sampled_from(["title", "gaps", "margin", "total", "note", "case", "gzip"])),
)
def test_any_spelling_reads_back_the_same(
    tmp_path_factory, seed, number, date, answers, blank, separator, ending, encoding, mess
):
    rows = [[name.upper() for name in NAMES] if "case" in mess else NAMES]
    for i, (day, amount, city, paid, count) in enumerate(zip(*truth(seed), strict=True)):
        city = f" {city.upper()} " if "case" in mess and i % 4 == 0 else city
        amount = blank if amount is None else NUMBERS[number](amount)
        rows.append([day.strftime(date), amount, city, answers[not paid], count])
    if "gaps" in mess:
        rows[9:9] = [[""] * 5, []]
    if "title" in mess:
        rows[:0] = [["Payments, first quarter"], ["Exported", "2024-05-01"], []]
    if "total" in mess:
        rows.append(["Total", NUMBERS[number](123.5), "", "", 7])
    if "note" in mess:
        rows += [[], ["Source: the ledger, as of May"]]
    if "margin" in mess:
        rows = [["", *row, "", ""] if row else row for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    content = text.getvalue()
    if encoding == "cp1252":
        content = content.replace("\u202f", "\u00a0").replace("−", "-")
    path = tmp_path_factory.mktemp("spelling") / "data"
    content = content.encode(encoding)
    path.write_bytes(gzip.compress(content) if "gzip" in mess else content)
    table = open_table(Request(path))
    assert_is(table, seed)
    reported = {finding.code for finding in table.findings}
    assert ("skipped_lines" in reported) == bool(mess & {"title", "gaps", "total", "note"})
    assert ("encoding" in reported) == (encoding == "cp1252")


def records():
    rows = zip(*truth(1), strict=True)
    return [dict(zip(NAMES, [str(day), *rest], strict=True)) for day, *rest in rows]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(records()),
        json.dumps({"status": "ok", "items": records()}, indent=2),
        "\n".join(map(json.dumps, records())),
        *(pd.DataFrame(records()).to_json(orient=way) for way in ("columns", "index", "split")),
        json.dumps(pd.DataFrame(records()).to_dict("list")),
    ],
    ids=["records", "wrapped", "lines", "columns", "index", "split", "lists"],
)
def test_json(write, text):
    assert_is(open_table(Request(write(text))), 1)


def test_runs_of_spaces(write):
    rows = [NAMES, *([v if v is not None else "NA" for v in r.values()] for r in records())]
    lines = ["".join(f"{json.dumps(c, ensure_ascii=False):>14}" for c in row) for row in rows]
    assert_is(open_table(Request(write("\n".join(lines)))), 1)


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    book.active.append(["Nothing much"])
    sheet = book.create_sheet("Payments")
    for row in (["Payments"], [], NAMES, *zip(*truth(1), strict=True)):
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    table = open_table(Request(tmp_path / "book.xlsx"))
    assert_is(table, 1)
    assert "--sheet can choose Sheet" in table.findings[0].message
    assert open_table(Request(tmp_path / "book.xlsx", sheet="sheet")).n_rows == 1
    with pytest.raises(mltui.InputError, match="Did you mean 'Payments'"):
        open_table(Request(tmp_path / "book.xlsx", sheet="Paymnts"))


def test_formulas_without_results_are_named(tmp_path):
    book = openpyxl.Workbook()
    for row in [["a", "y"], *([n * n % 7, f"=A{n}*2"] for n in range(2, 12))]:
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    with pytest.raises(mltui.InputError, match="that in B2 were saved without their results"):
        mltui.train(tmp_path / "data.xlsx", "y", "linear")


def test_an_old_workbook(tmp_path):
    import xlwt

    book = xlwt.Workbook()
    sheet, as_date = book.add_sheet("Payments"), xlwt.easyxf(num_format_str="DD/MM/YYYY")
    for i, row in enumerate([NAMES, *zip(*truth(1), strict=True)]):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell, *[as_date] * (j == 0))
    book.save(tmp_path / "book.xls")
    assert_is(open_table(Request(tmp_path / "book.xls")), 1)


@pytest.mark.parametrize("zone", [None, "UTC", "Europe/London"])
def test_parquet(tmp_path, zone):
    days, amounts, cities, paid, counts = truth(1)
    stamps = Array([f"{day}T00:00:00Z" for day in days], DataType.string())
    columns = [
        stamps.cast(DataType.timestamp("ms"))
        .cast(DataType.int64())
        .cast(DataType.timestamp("ms", tz=zone)),
        Array(amounts, DataType.float64()),
        Array(cities, DataType.string()).cast(
            DataType.dictionary(DataType.int8(), DataType.string())
        ),
        Array(paid, DataType.bool()),
        Array(counts, DataType.int16()),
    ]
    write_parquet(Table.from_arrays(columns, names=NAMES), tmp_path / "data.parquet")
    assert_is(open_table(Request(tmp_path / "data.parquet")), 1)


def test_a_data_frame_and_a_dict():
    columns = dict(zip(NAMES, truth(1), strict=True))
    assert_is(open_table(Request(columns)), 1)
    frame = pd.DataFrame(columns).astype({"day": "datetime64[ns]", "city": "category"})
    assert_is(open_table(Request(frame)), 1)
    assert_is(open_table(Request(frame.convert_dtypes())), 1)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_samples_saved_in_another_locale_give_the_same_table(sample, write):
    frame = pd.read_csv(sample.path, keep_default_na=False, na_values=[""])
    text = f"{sample.about};;\r\n\r\n" + frame.to_csv(sep=";", decimal=",", index=False)
    clean, resaved = (
        open_table(Request(sample.name)),
        open_table(Request(write(text, encoding="utf-16"))),
    )
    assert clean.n_rows == resaved.n_rows == sample.rows
    assert not clean.findings
    for ours, theirs in zip(resaved.columns, clean.columns, strict=True):
        assert (ours.name, ours.kind, ours.labels) == (theirs.name, theirs.kind, theirs.labels)
        np.testing.assert_array_equal(ours.settled().values, theirs.values)


ODD_LINES = [
    *("", ",,", "a,b,c", "Subtotal,1,2", "# a note", "x,1", 'x,"two\nlines",2', ',"a, ""b""",3'),
    *('5" disk,1,2', "North Total,1,2", " x ,,", "x,1,2,,", "\ufeffx,1,2"),
]


@given(
    st.lists(st.tuples(st.integers(320, 899), st.sampled_from(ODD_LINES)), max_size=6),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_reading_in_blocks_changes_nothing(tmp_path_factory, odd, ending):
    lines = ["a,b,c", *(f"{'xyz'[i % 3]},{i * 7 % 13},{i / 4}" for i in range(900))]
    for place, line in odd:
        lines[place] = line
    path = tmp_path_factory.mktemp("blocks") / "data.csv"
    path.write_bytes(ending.join(lines).encode())
    whole = read_table(path, Request())
    with mock.patch("mltui.data.formats.delimited._TEXT_BLOCK", 200):
        in_blocks = read_table(path, Request())
    assert in_blocks.findings == whole.findings
    for ours, theirs in zip(in_blocks.columns, whole.columns, strict=True):
        assert ours.labels == theirs.labels
        np.testing.assert_array_equal(ours.values, theirs.values)
