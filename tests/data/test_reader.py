"""Finding the table, typing its columns, and refusing what cannot be read."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pytest

import mltui
from mltui.data import limits
from mltui.data.request import Request
from mltui.workflows.sources import open_table


@pytest.fixture
def read(write):
    return lambda text, **options: open_table(Request.from_keywords(write(text), options))


@pytest.fixture
def column(read):
    def read_column(cells, name="x", **options):
        rows = "".join(f'"{cell}",{"ab"[i % 2]}\n' for i, cell in enumerate(cells))
        return read(f"{name},other\n{rows}", header=True, **options).columns[0]

    return read_column


def cells(table):
    return [[column.cell(row) for column in table.columns] for row in range(table.n_rows)]


def names(table):
    return [column.name for column in table.columns]


def test_without_a_header_columns_are_numbered(read):
    table = read("5.1,3.5,setosa\n4.9,3,setosa\n6.2,2.9,virginica\n")
    assert (names(table), table.n_rows) == (["c1", "c2", "c3"], 3)
    assert read("low,two\nlow,four\nhigh,two\n").n_rows == 3
    assert names(read("a,b\n1,2\n", no_header=True)) == ["c1", "c2"]


def test_years_can_be_names(read):
    assert names(read("place,2019,2020,2021\nOslo,4,9,2\nLima,7,1,8\n"))[1] == "2019"


def test_unnamed_and_repeated_names_are_made_unique(read):
    table = read(",x,x,x_2\n7,1,2,3\n9,4,5,6\n")
    assert names(table) == ["c1", "x", "x_3", "x_2"]
    assert "c1 and x_3" in table.notes[-1]


def test_short_rows_are_filled_and_reported(read):
    table = read("a,b,c\n1,2,3\n4,5\n7,8,9\n")
    assert cells(table)[1] == ["4", "5", ""]
    assert "line 3" in table.findings[0].message


def test_an_overlong_row_is_refused_by_its_line_number(read):
    with pytest.raises(mltui.InputError, match="Line 4 has 3 cells"):
        read('a,b\n"two\nlines",2\nx,4,5\ny,6\n')


def test_an_unclosed_quote_swallows_no_rows(read):
    with pytest.raises(mltui.InputError, match="Line 3 has a quote"):
        read('a,b\nx,1\n"y,2\nz,3\n')


def test_a_cell_that_only_starts_with_a_quotation_is_read_as_a_spreadsheet_reads_it(read):
    table = read('a,b\nx,1\n"Best, really" tv,2\nz,3\n')
    assert cells(table) == [["x", "1"], ["Best, really tv", "2"], ["z", "3"]]
    with pytest.raises(mltui.InputError, match="Line 3 has a quote"):
        read('a,b,c\nx,1,u\n"y,2,"v\nz,3,w\n')


def test_units_repeated_headers_and_subtotals_are_skipped_and_reported(read):
    table = read("a,b\n(kg),(m)\n1,2\n3,9\nSubtotal,11\na,b\n5,6\n")
    assert cells(table) == [["1", "2"], ["3", "9"], ["5", "6"]]
    assert len(table.findings) == 3


def test_a_total_in_any_language_is_found_by_its_sums(read):
    rows = "".join(f"{'ab'[i % 2]},{i * 3},{i + 0.5}\n" for i in range(1, 7))
    assert read(f"k,n,m\n{rows}Yhteensä,63,24\n").n_rows == 6
    assert read(f"k,n,m\n{rows}Yhteensä,63,2\n").n_rows == 7


def test_total_can_be_an_ordinary_label(read):
    assert read("loss,n\nTotal,1\nPartial,5\nTotal,3\n").n_rows == 3


def test_one_column_with_decimal_commas(read):
    assert cells(read("price\n1,5\n2,25\n10\n")) == [["1.5"], ["2.25"], ["10"]]


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["1,23,456", "7"], [123456, 7]),
        (["1.5", "2,5"], [1.5, 2.5]),
        (["12-", "(3)", "+4"], [-12, -3, 4]),
        (["5%", "12.5 %"], [0.05, 0.125]),
        (["３９.５", "4"], [39.5, 4]),
    ],
)
def test_numbers(column, spellings, expected):
    assert column(spellings).settled().values.tolist() == pytest.approx(expected)


@pytest.mark.parametrize("odd", ["5 lb", "about 5", "inf", "10²"])
def test_a_stray_cell_is_missing_and_named_rather_than_misread(column, odd):
    read = column([f"{i}.5 kg" for i in range(9)] + [odd])
    assert read.kind == "number"
    assert np.isnan(read.values[-1])
    assert odd in read.findings[0].message


def test_a_suffix_beside_plain_numbers_is_not_dropped(column):
    assert np.isnan(column([*range(500, 509), "5k"]).values[-1])


@pytest.mark.parametrize(
    ("spellings", "flag", "answer", "first"),
    [
        (["1,234", "987", "5,000"], "decimal", "point", "1234"),
        (["1,234", "987", "5,000"], "decimal", "comma", "1.234"),
        (["01/02/2024", "03/04/2024"], "dates", "dmy", "2024-02-01"),
        (["01/02/2024", "03/04/2024"], "dates", "mdy", "2024-01-02"),
    ],
)
def test_what_a_column_cannot_settle_is_asked(column, spellings, flag, answer, first):
    with pytest.raises(mltui.InputError, match=f"{spellings[0]} could .* --{flag}"):
        column(spellings).settled()
    assert column(spellings, **{flag: answer}).settled().cell(0) == first


def test_other_columns_settle_a_doubtful_one(read):
    assert cells(read("a;b\n1.234;2,5\n987;3\n"))[0] == ["1234", "2.5"]
    assert cells(read("a,b\n01/02/2024,25/02/2024\n03/04/2024,\n"))[0][0] == "2024-02-01"
    assert read("a;b\n1.234;x\n987;y\n").columns[0].question


def test_a_doubtful_column_stops_training_only_if_it_is_used(write):
    path = write("when,x,y\n" + "".join(f"0{i}/01/2024,{i}.5,{i * i}.5\n" for i in range(1, 10)))
    with pytest.raises(mltui.InputError, match="--dates"):
        mltui.train(path, "y", "linear")
    assert mltui.train(path, "y", "linear", drop="when").features == ["x"]


@pytest.mark.parametrize(
    ("name", "spellings", "kind"),
    [
        ("x", [f"A{i:04}" for i in range(20)], "id"),
        ("customer_id", [7 * i + 100 for i in range(20)], "id"),
        ("x", range(1, 21), "id"),
        ("x", [7 * i + 100 for i in range(20)], "number"),
        ("paid", [7 * i + 100 for i in range(20)], "number"),
        ("store_id", [i % 3 + 5 for i in range(20)], "category"),
        ("x", [f"0{i % 3}123" for i in range(20)], "category"),
        ("x", [f"{10**18 + i}" for i in range(20)], "id"),
        ("x", [f"the parcel came {i} days late" for i in range(20)], "text"),
        ("x", ["very high cost", "very low cost"] * 10, "category"),
        ("order_date", [46089 + 2 * i for i in range(20)], "date"),
        ("salary", [46089 + 2 * i for i in range(20)], "number"),
    ],
)
def test_kinds(column, name, spellings, kind):
    assert column(spellings, name).kind == kind


def test_labels_merge_under_their_commonest_spelling(column):
    read = column(["Oslo", "Oslo", " oslo", "OSLO.", "none", "?", "Ｏｓｌｏ"])
    assert read.labels == ["none", "Oslo"]
    assert read.values.tolist() == [1, 1, 1, 1, 0, -1, 1]


def test_a_missing_token_can_be_for_one_column(read):
    text = "a,b\n-999,-999\n1.5,2\n-999.0,3\n"
    assert cells(read(text, missing="a=-999")) == [["", "-999"], ["1.5", "2"], ["", "3"]]
    assert cells(read(text, missing="-999"))[0] == ["", ""]


def test_dates_give_a_trend_and_their_cycles():
    days = np.datetime64("2020-01-01") + np.arange(900)
    weekend = (np.arange(900) + 2) % 7 >= 5
    report = mltui.train({"day": days, "y": 0.01 * np.arange(900) + 5 * weekend}, "y", "linear")
    terms = {term["term"]: term["estimate"] for term in report.coefficients}
    assert terms["day"] == pytest.approx(3.652425)
    assert terms["day weekday=Sat"] == pytest.approx(5)


def test_rare_categories_are_pooled():
    labels = ["a"] * 20 + ["b"] * 20 + [f"rare{i // 2}" for i in range(40)]
    report = mltui.train({"k": labels, "y": np.arange(80) * 1.5}, "y", "ridge")
    assert {term["term"] for term in report.coefficients} == {
        "intercept",
        "k=a",
        "k=b",
        "k=(other)",
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "binary"),
        (gzip.compress(b"a,b\n1,2\n" * 99)[:-9], "cut short"),
        (b"PK\x03\x04nonsense", "damaged or cut short: File is not a zip"),
        (b"PAR1nonsense", "damaged"),
        (b'[{"a": 1},\n{"a": }]', "Line 2 is not valid JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b"a,b\n1," + b"x" * 1_000_001, "limit of 1,000,000 characters"),
        (b"a," * 20_001 + b"\n" + b"1," * 20_001, "Too many columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_with_the_cause(read, content, cause):
    with pytest.raises(mltui.InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("CELLS", "cells"),
        ("UNPACKED_BYTES", "bytes"),
        ("CLASSES", "classes"),
        ("MATRIX_CELLS", "spread"),
    ],
)
def test_limits_are_enforced(write, monkeypatch, limit, cause):
    path = write(
        gzip.compress(("x,y\n" + "".join(f"{i}.5,c{i % 4}\n" for i in range(40))).encode())
    )
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(mltui.InputError, match=f"Too many .*{cause}.* the limit is 3"):
        mltui.train(path, "y", "naive_bayes")


def test_a_late_accent_decides_the_encoding(write):
    table = open_table(
        Request(write("a,b\n" + "plain,1\n" * 40_000 + "Köln,2\n", encoding="cp1252"))
    )
    assert table.columns[0].labels == ["Köln", "plain"]


def test_a_late_decimal_comma_decides_the_whole_column(read):
    table = read("a;b\n" + "1,234;x\n" * 60_000 + "2,5;y\n")
    assert table.columns[0].settled().values[[0, -1]].tolist() == [1.234, 2.5]


def test_subtotals_are_told_from_rows_that_only_sound_like_them(read):
    rows = "A,1,10\nA,2,20\nA Total,3,30\nB,3,30\nB,4,40\nB Total,7,70\nTotal Energies,9,5\nC,1,1\n"
    table = read(f"r,x,y\n{rows}")
    assert table.columns[0].labels == ["A", "B", "C", "Total Energies"]
    assert "2 lines of totals, such as line 4 ('A Total')" in table.findings[0].message


@pytest.mark.parametrize(
    "last", ["Total 2024,42,0.35", "Kaikki,42,0.35", "Total,9,\nMin,2,0.1\nMax,12,0.6"]
)
def test_a_last_row_may_mix_sums_and_means(read, last):
    rows = "".join(f"{'ab'[i % 2]},{2 * i},{i / 10}\n" for i in range(1, 7))
    assert read(f"k,n,rate\n{rows}{last}\n").n_rows == 6


@pytest.mark.parametrize("text", ['a,b\n1.125,"1,2"\n2.250,"3,4"\n', "a;b\n1.250;2.1\n980;3.0\n"])
def test_a_list_or_a_version_does_not_rescale_another_column(read, text):
    assert "--decimal" in read(text).columns[0].question


def test_a_plain_number_among_percentages_is_not_taken_at_face_value(column):
    read = column(["5%", "7%", "6", "8%", "9%", "0"])
    np.testing.assert_array_equal(read.values, [0.05, 0.07, np.nan, 0.08, 0.09, 0])


def test_answers_in_words_and_digits_are_two_labels(column):
    assert column(["yes", "no", "1", "0", "Y", "yes", "no"]).values.tolist() == [
        1,
        0,
        1,
        0,
        1,
        1,
        0,
    ]


@pytest.mark.parametrize("label", ["summer", "Consumer", "Total Energies", "mean"])
def test_real_rows_that_match_a_sum_by_chance_are_kept(read, label):
    random = np.random.default_rng(0)
    labels, counts = random.choice([label, "other"], 400), random.integers(1, 4, (400, 2))
    rows = "".join(f"{k},{a},{b}\n" for k, (a, b) in zip(labels, counts, strict=True))
    assert read(f"k,a,b\n{rows}").n_rows == 400


def test_names_that_sound_like_statistics_are_kept(read):
    rows = "Up,2003,1\nHeat,2005,7\nJaws,2004,3\nMean Girls,2004,9\nBig,1988,2\nMax,2015,5\n"
    assert read(f"film,year,score\n{rows}").n_rows == 6


@pytest.mark.parametrize(("late", "value"), [("$1,250.50", 1250.5), ("n/a", np.nan), ("7", 7)])
def test_a_late_spelling_after_a_long_run_of_plain_numbers(read, late, value):
    numbers = np.arange(150_000) / 4 + 0.25
    table = read("a,b\n" + "".join(f"{n:.2f},x\n" for n in numbers) + f'"{late}",y\n')
    np.testing.assert_array_equal(table.columns[0].settled().values, [*numbers, value])


@pytest.mark.parametrize(("token", "is_missing"), [(-999, True), (999999, True), (999, False)])
def test_a_placeholder_far_from_the_rest_is_named_and_if_sure_is_missing(column, token, is_missing):
    spellings = [*range(20, 80, 3), *[token] * 3]
    ages = column(spellings)
    assert [finding.code for finding in ages.findings] == ["placeholder"]
    assert ages.absent.sum() == 3 * is_missing
    assert not column(spellings, kind={"x": "number"}).absent.any()


def test_nines_among_their_like_are_numbers(column):
    assert column([99, 99, 99, 45, 80, 62, 97]).findings == ()
    assert column([-99, -99, -99, -60, 30, 5, 70]).findings == ()


def test_dates_in_both_orders_are_asked_about(column):
    days = [f"{d}/3/2026" for d in range(10, 29)] + [f"3/{d}/2026" for d in range(10, 29)]
    assert "some dates have the day first" in column(days).question


def test_answers_merge_beside_one_other_word(column):
    assert len(column(["Yes", "y", "TRUE", "No", "N", "maybe"]).labels) == 3
    assert len(column(["N", "S", "T", "F", "N", "S"]).labels) == 4


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_text(read, pack):
    assert cells(read(pack(b"a,b\n1,2\n"))) == [["1", "2"]]


def test_a_zip_is_read_if_it_holds_one_file(read):
    packed = io.BytesIO()
    for name in ("one.csv", "two.csv"):
        with zipfile.ZipFile(packed, "a") as archive:
            archive.writestr(name, "a,b\n1,2\n")
        if name == "one.csv":
            assert cells(read(packed.getvalue())) == [["1", "2"]]
    with pytest.raises(mltui.InputError, match=r"holds one\.csv and two\.csv"):
        read(packed.getvalue())


def test_the_spellings_of_accounts_and_exports(column):
    assert column([" $ 1,200.50 ", " $ -   ", " $ (3.00)"]).values.tolist() == [1200.5, 0, -3]
    assert column(['=""00501""', "'00501", "00502"]).labels == ["00501", "00502"]
    for spelling in ("31JAN2025:08:30:00", "31/01/2025 08h30"):
        assert column([spelling]).cell(0) == "2025-01-31 08:30:00"


def test_an_empty_token_keeps_na_as_a_label(column):
    regions = ["North", "South", "NA", ""]
    assert column(regions).absent.sum() == 2
    assert column(regions, missing="x=").labels == ["NA", "North", "South"]
