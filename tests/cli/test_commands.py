import csv
import io
import os
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import mltui
from mltui.catalog import catalog
from mltui.cli.main import cli as commands

CREDIT = catalog().samples["credit_risk"].path


def test_house_prices_draws_its_fit(cli):
    arguments = ("train", "house_prices", "-t", "sale_price_usd", "-m", "linear")
    assert cli.json(*arguments)["metrics"]["validation"]["r2"] == pytest.approx(0.83, abs=0.01)
    text = cli(*arguments).stdout
    assert "sale_price_usd by living_area_sqft" in text
    assert max(map(len, text.splitlines())) <= 80


def test_penguins_draws_its_regions_in_plain_characters_too(cli):
    arguments = ("train", "penguins", "-t", "SPECIES", "-m", "logistic")
    report = cli.json(*arguments)
    assert report["metrics"]["validation"]["accuracy"] == pytest.approx(0.99, abs=0.01)
    assert [sum(row) for row in report["confusion"]["counts"]] == [152, 68, 124]
    text = cli(*arguments, "--plot", "all", "--ascii").stdout
    assert "Where each species is predicted" in text
    assert "macro" in text
    assert text.isascii()


def test_listings_have_the_documented_keys(cli):
    assert {"name", "title", "tasks", "plugin", "params"} <= cli.json("algorithms")[0].keys()
    assert cli.json("algorithms", "ridge")[0]["params"][0]["name"] == "alpha"
    assert {"name", "rows", "target", "task"} <= cli.json("datasets")[0].keys()
    assert cli.json("learn")[0].keys() == {"id", "title", "section"}
    assert "Lasso" in cli("learn", "L1").stdout
    assert not any(plugin["error"] for plugin in cli.json("plugins", "list"))
    column = cli.json("describe", "penguins")["columns"][1]
    assert (column["kind"], column["missing"], round(column["mean"], 2)) == ("number", 2, 43.92)


def test_from_compare_to_tune_to_predictions(cli, tmp_path):
    frame = pd.read_csv(CREDIT)
    frame[:900].to_csv(tmp_path / "loans.csv", index=False)
    frame[900:].iloc[:, ::-1].to_csv(tmp_path / "new.csv", sep=";", index=False)
    problem = ("loans.csv", "-t", "credit_risk", "--metric", "roc_auc")
    board = cli.json("compare", *problem, "-m", "logistic", "-m", "decision_tree", "--save", "a")
    assert [entry["model"] for entry in board["leaderboard"]] == [
        "logistic",
        "decision_tree",
        "baseline",
    ]
    tuned = cli.json("tune", *problem, "-m", "logistic", "--grid", "C=0.01,0.1,1", "--save", "best")
    assert tuned["test"]["roc_auc"] > 0.7
    assert cli.json("describe", "best")["params"]["C"] == tuned["best"]["params"]["C"]
    assert cli.json("describe", "a")["rows"] == 900
    done = cli("predict", "best", "new.csv")
    predicted = pd.read_csv(io.StringIO(done.stdout))
    assert list(predicted)[-3:] == ["predicted_credit_risk", "probability_bad", "probability_good"]
    assert predicted["amount_dm"].tolist() == frame["amount_dm"][900:].tolist()
    accuracy = (predicted["predicted_credit_risk"] == predicted["credit_risk"]).mean()
    assert f"{accuracy:.3f}" in done.stderr
    assert [run["kind"] for run in cli.json("runs")] == ["tune", "compare"]
    assert cli.json("runs", 2) == tuned


def test_the_printed_command_repeats_the_run_whatever_the_names(cli, write):
    rows = "".join(f"{i * 1.5};{i % 3};{i * i / 7};{i % 5}\n" for i in range(30))
    write(f"a, b;$(touch pwned);it's y;red\x1b[31m\n{rows}", "my data.csv")
    arguments = [
        "train",
        "my data.csv",
        "-t",
        "it's y",
        "-m",
        "ridge",
        "-p",
        "alpha=0.5",
        "--seed",
        "3",
    ]
    arguments += [
        "--kind",
        "$(touch pwned)=category",
        "--drop",
        "red\x1b[31m",
        "--decimal",
        "point",
    ]
    first = cli(*arguments).stdout
    command = first.splitlines()[-1].removeprefix("$ mltui")
    again = subprocess.run(
        ["bash", "-c", f"{shlex.quote(sys.executable)} -m mltui {command}"],
        cwd=cli.folder,
        capture_output=True,
        encoding="utf-8",
    )
    assert again.stdout == first
    assert "\x1b" not in first
    assert not (cli.folder / "pwned").exists()


def test_data_can_come_from_standard_input(cli):
    report = cli.json("train", "-", "-t", "credit_risk", "-m", "baseline", input=CREDIT.read_text())
    assert report["metrics"]["validation"]["accuracy"] == 0.7


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train pengins -m knn", "Did you mean 'penguins'"),
        ("train penguins -t specis -m knn", "Did you mean 'species'"),
        ("train penguins -m logistc", "Did you mean 'logistic'"),
        ("train penguins -m knn -p n_neighbors=0", "n_neighbors must be a whole number from 1"),
        ("train penguins -m knn -p neighbors=3", "Did you mean 'n_neighbors'"),
        ("train penguins -m linear", "only regression"),
        ("train penguins -m knn --folds 1", "--folds must be a whole number from 2"),
        ("train penguins -m knn --plot regoins", "Did you mean 'regions'"),
        ("train empty.csv -t y -m knn", "empty"),
        ("train penguins -m knn --save empty.csv/x", "no folder"),
        ("train notes.txt -t y -m knn --save notes.txt", "would be overwritten"),
        ("train penguins -m knn --save notes.txt", "not a saved model"),
        ("predict notes.txt penguins", "not an mltui model"),
        ("trian", "Did you mean 'train'"),
        ("train --nonsense", "No such option"),
        ("runs 7", "no run 7"),
        ("", "needs a terminal"),
    ],
)
def test_bad_input_gets_a_short_message(cli, write, command, message):
    write("", "empty.csv")
    notes = write("keep me", "notes.txt")
    done = cli(*command.split(), status=2)
    assert message in done.stderr
    assert (done.stdout, len(done.stderr.splitlines()), notes.read_text()) == ("", 1, "keep me")


@pytest.fixture
def model(tmp_path):
    data = {"x": [1.5, 2, 3, 4.5, 5, 7], "y": ["=cmd", "=cmd", "=cmd", "ok", "ok", "ok"]}
    mltui.train(data, "y", "logistic", save=tmp_path / "model")
    return tmp_path / "model"


def test_predict_never_overwrites_its_input(cli, write, model):
    rows = write("x\n1\n")
    (cli.folder / "alias.csv").symlink_to(rows)
    for output in (rows, "alias.csv", model):
        assert "would be overwritten" in cli("predict", model, rows, "-o", output, status=2).stderr
    assert rows.read_text() == "x\n1\n"


def test_a_bad_row_late_in_a_file_leaves_the_old_output(cli, write, model):
    rows, output = (
        write("x,note\n" + "1,a\n" * 300_000 + "1,a,b\n" + "1,a\n" * 99),
        write("old", "out.csv"),
    )
    assert "Line 300002" in cli("predict", model, rows, "-o", output, status=2).stderr
    assert output.read_text() == "old"


def test_formulas_stay_text_and_numbers_stay_numbers(cli, write, model):
    rows = write('x,@who\n-1.5,+SUM(A1)\n9,-2\n1e0," =1\rb"\n')
    assert cli.json("predict", model, rows, "-o", "out.csv")["escaped"] == 5
    with (cli.folder / "out.csv").open(newline="") as file:
        assert [row[:3] for row in csv.reader(file)] == [
            ["x", "'@who", "predicted_y"],
            ["-1.5", "'+SUM(A1)", "'=cmd"],
            ["9", "-2", "ok"],
            ["1e0", "' =1\rb", "'=cmd"],
        ]
    assert "'" not in cli("predict", model, rows, "--verbatim").stdout


def test_reading_decisions_are_replayed_at_prediction(cli, write):
    rows = "".join(
        f"{i % 9 + 1:02}/03/2024,{i % 3 + 10},{-999 if i == 4 else i * 1.5},{i}.25\n"
        for i in range(40)
    )
    write(f"day,zone,x,y\n{rows}")
    options = ("--dates", "dmy", "--kind", "zone=category", "--missing", "x=-999")
    cli("train", "data.csv", "-t", "y", "-m", "ridge", *options, "--save", "model")
    model = mltui.load_model(cli.folder / "model")
    as_typed = model.predict(write("X,Zone,day\n-999,11.0,02/03/2024\n", "new.csv"))
    assert as_typed == model.predict({"x": [None], "zone": ["11"], "day": ["2024-03-02"]})


def test_a_closed_pipe_is_quiet(model, write):
    rows = write("x\n" + "1\n" * 50_000)
    command = f"{sys.executable} -m mltui predict {model} {rows} | head -1"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (done.stdout.startswith("x,predicted_y"), done.stderr) == (True, "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_named(cli, model, write):
    assert (
        "No space left"
        in cli("predict", model, write("x\n1\n"), "-o", "/dev/full", status=1).stderr
    )
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "mltui", "datasets"],
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert (done.returncode, done.stderr.count("\n"), "No space left" in done.stderr) == (
        1,
        1,
        True,
    )


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("tr", "train"),
        ("peng", "penguins"),
        ("train cred", "credit_risk"),
        ("train x -m ri", "ridge"),
    ],
)
def test_shell_completion(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_MLTUI_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"mltui {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().stdout.split() == [f"plain,{offered}"]


def test_help_shows_examples():
    assert all(
        "mltui " in (command.epilog or "") for command in (commands, *commands.commands.values())
    )


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import mltui.cli.main", ["numpy", "rich", "textual"]),
        ("import mltui.catalog as c; c.catalog()", ["numba", "scipy", "sklearn"]),
        ("import mltui.ui.app", ["numpy", "plotext"]),
        (
            "import mltui.ui.screens.train, mltui.ui.screens.learn",
            ["numba", "scipy", "mltui_builtin"],
        ),
    ],
)
def test_slow_imports_wait_until_they_are_needed(code, absent):
    script = f"{code}; import sys; print([name for name in {absent} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_flag_takes_a_negative_number(cli, write):
    path = write("a,b\n1,-7\n2,5\n3,6\n")
    assert cli.json("describe", path, "--missing", "-7")["columns"][1]["missing"] == 1


def test_a_saved_model_remembers_its_leak(cli, write, tmp_path):
    data = {"why": ["", "", "moved"] * 20, "x": range(3, 183, 3), "left": ["no", "no", "yes"] * 20}
    mltui.train(data, "left", "logistic", save=tmp_path / "model")
    found = cli.json("predict", "model", write("why,x\n,5\n,6\n,8\n"))["findings"]
    assert [finding["code"] for finding in found] == ["leak", "unlike_training"]


def test_a_read_only_home_loses_only_the_history(tmp_path, monkeypatch):
    # Root obeys permissions only once it has given up the right not to.
    humbly = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if humbly and (not shutil.which("setpriv") or subprocess.call([*humbly, "true"])):
        pytest.skip("root cannot be made to obey permissions here")
    (tmp_path / "home").mkdir(0o555)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("MLTUI_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    command = ["train", "auto_mpg", "-m", "linear", "--json", "--save", tmp_path / "model"]
    output = subprocess.check_output([*humbly, sys.executable, "-m", "mltui", *command])
    assert b"This run is not in the history. Cannot write" in output
    assert mltui.load_model(tmp_path / "model").target == "mpg"
