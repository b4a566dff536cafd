"""Correct digits on NIST's Statistical Reference Datasets, which are kept outside the project."""

import json
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mltui.cli.main import cli
from mltui.cli.output import Output
from mltui.jobs.worker import Worker
from tests.builtin.linear import tables as t

NIST = t.REPO.parent / "shared" / "nist"
if not NIST.is_dir():
    pytest.skip("the NIST data is not in ../shared/nist", allow_module_level=True)
CERTIFIED = json.loads((NIST / "certified.json").read_text())


@pytest.fixture(scope="module", autouse=True)
def one_worker_for_all_commands(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLTUI_HOME", str(tmp_path_factory.mktemp("home")))
        with Worker() as worker:
            patch.setattr(Output, "worker", lambda _: nullcontext(worker))
            yield


def coefficients(case, model, **params):
    command = ["train", str(NIST / case["file"]), "-t", "y", "-m", model, "--cv", "none", "--json"]
    command += [f"--param={name}={value}" for name, value in params.items()]
    command += ["--log-target"] * (case.get("response") == "log(y)")
    done = CliRunner().invoke(cli, command, catch_exceptions=False)
    return pd.DataFrame(json.loads(done.stdout)["coefficients"])


def digits(ours, certified):
    return -np.log10(np.max(np.abs(np.asarray(ours) / certified - 1)) + 1e-16)


def from_start(case, start):
    pairs = zip(case["parameter_names"], case[start], strict=True)
    text = ",".join(f"{name}={value}" for name, value in pairs)
    table = coefficients(case, "nonlinear", formula=case["formula"], start=text)
    assert list(table.term) == case["parameter_names"]
    return table


@pytest.mark.parametrize("name", CERTIFIED["linear"])
def test_linear(name):
    case = CERTIFIED["linear"][name]
    if case["degree"] > 1:
        table = coefficients(case, "polynomial", degree=case["degree"])
    else:
        table = coefficients(case, "linear", fit_intercept=case["intercept"])
    assert digits(table.estimate, case["parameters"]) >= 5.5
    if case["residual_sd"] > 0:
        assert digits(table.std_error, case["standard_errors"]) >= 5.5


@pytest.mark.parametrize("name", CERTIFIED["nonlinear"])
def test_nonlinear_from_the_near_start(name):
    case = CERTIFIED["nonlinear"][name]
    table = from_start(case, "start2")
    assert digits(table.estimate, case["parameters"]) >= 4
    # Lanczos1's residuals are rounding error, so its standard errors are too.
    if name != "Lanczos1":
        assert digits(table.std_error, case["standard_errors"]) >= 4


def test_nonlinear_from_the_far_start():
    missed = [
        name
        for name, case in CERTIFIED["nonlinear"].items()
        if digits(from_start(case, "start1").estimate, case["parameters"]) < 4
    ]
    assert len(missed) <= 2, missed
