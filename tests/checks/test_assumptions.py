import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson, jarque_bera

import mltui


def rows(count, fault="", seed=0):
    random = np.random.default_rng(seed)
    a, b, noise = random.normal(size=(3, count))
    if fault == "collinearity":
        b = a + 0.05 * b
    if fault == "independence":
        noise = np.convolve(noise, np.ones(6) / 2, "same")
    if fault == "normality":
        noise = random.exponential(size=count)
    if fault == "constant_variance":
        noise *= np.exp(0.6 * a)
    y = 2 * a + b + noise + 0.2 * (2 * a + b) ** 2 * (fault == "linearity")
    if fault == "influence":
        a[0], y[0] = 12, 0
    return {"a": a, "b": b, "t": np.arange(count) * 1.5, "y": y}


def checked(data, **options):
    report = mltui.train(data, "y", "linear", features="a,b", cv="holdout", **options)
    return {check["name"]: check for check in report.assumptions}


@pytest.mark.parametrize("fault", ["", "linearity", "constant_variance"])
def test_statistics_match_statsmodels(fault):
    data = rows(150, fault)
    X = sm.add_constant(np.column_stack([data["a"], data["b"]]))
    fit, ours = sm.OLS(data["y"], X).fit(), checked(data, time="t")
    reset = linear_reset(fit, power=3, use_f=True)
    expected = {
        "independence": [durbin_watson(fit.resid)],
        "linearity": [reset.fvalue, reset.pvalue],
        "normality": jarque_bera(fit.resid)[:2],
        "constant_variance": het_breuschpagan(fit.resid, X)[:2],
        "collinearity": [max(variance_inflation_factor(X, j) for j in (1, 2))],
        "influence": [fit.get_influence().cooks_distance[0].max()],
    }
    for name, values in expected.items():
        found = [ours[name]["statistic"], ours[name]["p_value"]][: len(values)]
        assert found == pytest.approx(list(values), rel=1e-6), name


@pytest.mark.parametrize(
    "fault",
    ["independence", "linearity", "normality", "constant_variance", "collinearity", "influence"],
)
def test_each_broken_assumption_is_caught(fault):
    assert checked(rows(400, fault), time="t")[fault]["verdict"] != "ok"


@pytest.mark.parametrize("count", [40, 100_000])
def test_healthy_rows_pass(count):
    assert {check["verdict"] for check in checked(rows(count), time="t").values()} == {"ok"}


def test_a_tiny_effect_passes_however_significant():
    data = rows(100_000)
    data["y"] += 0.03 * data["a"] ** 2
    linearity = checked(data)["linearity"]
    assert linearity["p_value"] < 1e-6
    assert linearity["verdict"] == "ok"


def test_row_order_is_not_judged_without_a_time():
    independence = checked(rows(400, "independence"))["independence"]
    assert independence["statistic"] < 1
    assert independence["verdict"] == "ok"
    assert "no time" in independence["message"]
