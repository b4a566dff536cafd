"""New files are seldom spelt as the training file was."""

import numpy as np
import pytest

import mltui


@pytest.fixture
def trained(write, tmp_path):
    def train(text):
        mltui.train(write(text, "train.csv"), "y", "linear", save=tmp_path / "model")
        model = mltui.load_model(tmp_path / "model")

        def predict(new):
            predicted = model.predict(write(new, "new.csv")).round(3).tolist()
            return predicted, " ".join(finding.message for finding in model.findings)

        return predict

    return train


@pytest.fixture
def weights(trained):
    return trained("w,z,y\n" + "".join(f"{i} kg,{i % 2},{2 * i}\n" for i in range(10, 40)))


def test_a_unit_is_remembered_and_another_is_not_misread(weights):
    predicted, findings = weights("w,z\n20 kg,1\n30,1\n20 lb,1\n")
    assert predicted == [40, 60, 49]
    assert "another kind or unit, such as '20 lb'" in findings


def test_an_unused_column_rescales_nothing(weights):
    with pytest.raises(mltui.InputError, match="--decimal"):
        weights('w,z,tags\n20.125,1,"2,5"\n')


@pytest.mark.parametrize(
    "rows",
    [
        "a,pending,\nb,20,1\nc,20,1\n",
        "a,20,1\nb,20,1\nTotal,30,1\n",
        "#1,20,1\n#2,20,1\n#3,n/a,tbc\n",
        "a,20,1\nb,20,1\n\nc,,\n",
    ],
)
@pytest.mark.filterwarnings("ignore:Skipped 1 line that holds nothing")
def test_odd_rows_are_predicted_all_the_same(weights, rows):
    assert len(weights(f"name,w,z\n{rows}")[0]) == 3


def test_python_is_warned_when_lines_are_skipped(weights):
    with pytest.warns(UserWarning, match="Skipped 1 line"):
        assert weights("w,z\n20,1\n,\n30,1\n")[0] == [40, 60]


def test_unreadable_cells_are_counted_over_all_batches(weights):
    assert "In 300 rows, 'w' has a cell" in weights("w,z\n" + ("20,1\n" * 999 + "abc,1\n") * 300)[1]


def test_the_order_of_dates_is_that_of_training_unless_the_column_shows_otherwise(trained):
    days = [(month, day) for month in range(1, 13) for day in (3, 15, 27)]
    predict = trained("d,y\n" + "".join(f"{m}/{d}/2024,{30.5 * m + d}\n" for m, d in days))
    march = predict("d\n2024-03-11\n")[0]
    assert predict("d,other\n03/11/2024,25/12/2023\n")[0] == march
    assert predict(f"d\n{np.datetime64('2024-03-11', 'ms').astype(int)}\n")[0] == march
    predicted, findings = predict("d\n11/03/2024\n13/03/2024\n")
    assert (predicted[:1], "unlike those in training" in findings) == (march, True)


def test_codes_that_lost_their_zeros_are_recognised(trained):
    predict = trained(
        "zip,y\n" + "".join(f"0{501 + i % 3:04},{i % 3 + i / 1e6}\n" for i in range(30))
    )
    assert predict("zip\n503\n501\n") == ([2, 0], "")


def test_whole_number_labels_come_back_as_numbers():
    data = {"x": np.arange(20) * 1.5, "y": np.arange(20) // 10}
    assert (mltui.train(data, "y", "logistic").predict(data) == data["y"]).all()


def test_a_renamed_column_can_be_mapped(write, tmp_path):
    mltui.train({"amount ($)": [1, 2, 4], "y": [2, 4, 8]}, "y", "linear", save=tmp_path / "model")
    model = mltui.load_model(tmp_path / "model")
    with pytest.raises(mltui.InputError, match=r"--rename 'amount=amount \(\$\)'"):
        model.predict({"amount": 3})
    assert model.predict({"amount": 3}, rename={"amount": "amount ($)"}) == pytest.approx([6])


def test_a_column_that_is_mostly_misread_is_refused(weights, trained):
    with pytest.raises(mltui.InputError, match="all 2 rows, 'w' has a cell of another kind"):
        weights("w,z\n20 lb,1\n30 lb,1\n")
    predict = trained("cut,y\n" + "".join(f"{i}%,{2 * i}\n" for i in range(25)))
    assert predict("cut\n10%\n0.2\n")[0] == [20, 40]
    with pytest.raises(mltui.InputError, match="where training saw percentages"):
        predict("cut\n10\n20\n")


def test_python_is_warned_when_a_whole_column_has_shifted(weights):
    with pytest.warns(UserWarning, match="training saw 10 to 39. If its unit has changed"):
        weights("w,z\n20000,1\n30000,1\n25000,0\n")


def test_dotted_dates_do_not_settle_those_with_slashes(trained):
    predict = trained("day,y\n" + "".join(f"{i:02}.03.2026,{i}\n" for i in range(1, 29)))
    assert predict("day\n05.03.2026\n")[0] == [5]
    with pytest.raises(mltui.InputError, match="--dates"):
        predict("day\n03/05/2026\n")


def test_a_new_placeholder_is_refused_and_a_sparse_subtotal_is_skipped(weights):
    with pytest.raises(mltui.InputError, match="'w' has -999, far below"):
        weights("w,z\n" + "20,1\n" * 5 + "-999,1\n" * 3)
    rows = "a,x,y,20,1\n" * 3
    with pytest.warns(UserWarning, match="of totals"):
        assert weights(f"id,b,c,w,z\n{rows}Subtotal May,,,60,\n{rows}")[0] == [40] * 6
