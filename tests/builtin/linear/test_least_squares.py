"""`linear` and `polynomial`, against statsmodels, scikit-learn and refitting."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from mltui import Dataset, InputError
from mltui_builtin.linear import Linear, Polynomial
from tests.builtin.linear import tables as t


def assert_same_table(ours, theirs):
    columns = [[x.estimate, x.std_error, x.statistic, x.p_value, x.lower, x.upper] for x in ours]
    expected = [theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int()]
    assert_allclose(columns, np.column_stack(expected), rtol=1e-6)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("intercept", [False, True])
def test_inference_matches_statsmodels(weighted, intercept):
    data = t.random_regression(weighted=weighted)
    table = t.view(Linear(fit_intercept=intercept).fit(data), data, "coefficients")
    theirs = sm.WLS(
        data.y, sm.add_constant(data.X) if intercept else data.X, data.row_weights
    ).fit()
    assert_same_table(table.terms, theirs)
    assert table.statistics == pytest.approx(
        {
            "adjusted_r2": theirs.rsquared_adj,
            "f_statistic": theirs.fvalue,
            "f_p_value": theirs.f_pvalue,
            "residual_sd": np.sqrt(theirs.scale),
        },
        rel=1e-9,
        abs=0,
    )


@pytest.mark.parametrize("scaled", [False, True])
def test_the_commonest_level_is_the_reference_and_units_are_the_users(scaled):
    raw, data = t.sample("auto_mpg"), t.sample("auto_mpg", scaled=scaled)
    kept = [j for j, feature in enumerate(raw.features) if feature.name != "origin=USA"]
    model = Linear().fit(data)
    theirs = sm.OLS(raw.y, sm.add_constant(raw.X[:, kept])).fit()
    assert list(t.terms(model, data)) == ["intercept", *(raw.features[j].name for j in kept)]
    assert_same_table(t.terms(model, data).values(), theirs)
    assert_allclose(
        t.view(model, data, "influence").leverage, theirs.get_influence().hat_matrix_diag
    )
    assert not model.findings(data)


def test_without_an_intercept_one_category_keeps_every_level():
    data = t.sample("auto_mpg")
    ours = t.terms(Linear(fit_intercept=False).fit(data), data)
    assert_same_table(ours.values(), sm.OLS(data.y, data.X).fit())


def test_a_constant_and_a_twin_are_named_and_left_out():
    rng = np.random.default_rng(0)
    x = rng.normal(size=40).round(3)
    frame = pd.DataFrame({"x": x, "twin": (x + 2).round(3), "flat": 14.62, "y": x + rng.random(40)})
    data, alone = t.encode(frame), t.encode(frame[["x", "y"]])
    model = Linear().fit(data)
    assert_same_table(t.terms(model, data).values(), sm.OLS(alone.y, sm.add_constant(x)).fit())
    assert set(t.findings(model, data)["collinear"].columns) == {"x", "twin"}
    assert t.findings(model, data)["constant"].columns == ("flat",)
    curve = Polynomial(degree=3)
    assert_allclose(curve.fit(data).predict(data.X), curve.fit(alone).predict(alone.X))


def test_only_terms_outside_a_dependence_are_tested():
    base = t.random_regression(width=3)
    data = Dataset(np.column_stack([base.X, base.X[:, 0] + base.X[:, 1]]), base.y)
    model, theirs = Linear().fit(data), sm.OLS(base.y, sm.add_constant(base.X)).fit()
    terms = t.terms(model, data)
    assert [name for name in terms if terms[name].p_value is None] == ["x1", "x2", "x4"]
    assert_allclose([terms["intercept"].p_value, terms["x3"].p_value], theirs.pvalues[[0, 3]])
    assert t.findings(model, data)["collinear"].columns == ("x1", "x2", "x4")
    assert np.linalg.matrix_rank(design := t.view(model, data, "influence").design) == 3
    assert design.shape[1] == 3
    assert_allclose(Linear().fit(Dataset(data.X[:, ::-1], data.y)).coef[::-1], model.coef)


def test_extreme_units_and_near_twins_lose_no_column():
    rng = np.random.default_rng(1)
    begin, seconds = 1.7e9 + rng.integers(0, 10**8, 80), rng.integers(0, 60, 80)
    X = np.column_stack([begin, begin + seconds, rng.random(80) * 1e-12, rng.integers(0, 2, 80)])
    model = Linear().fit(Dataset(X, 2 * seconds + 1e12 * X[:, 2] + 7 * X[:, 3]))
    assert_allclose(model.coef, [-2, 2, 1e12, 7], rtol=1e-6)


def test_more_columns_than_rows_gives_the_smallest_standardised_solution():
    data = t.random_regression(rows=12, width=30)
    model, new = Linear().fit(data), t.random_regression(width=30, seed=1).X
    theirs = make_pipeline(StandardScaler(), LinearRegression()).fit(data.X, data.y)
    assert_allclose(model.predict(new), theirs.predict(new))
    assert "too_few_rows" in t.findings(model, data)
    assert all(term.std_error is None for term in t.terms(model, data).values())


@pytest.mark.parametrize("closeness", [1.0, 1e-5])
def test_many_blocks_add_up_on_either_path(closeness):
    base = t.random_regression(rows=30_000, width=6, weighted=True)
    X = base.X.copy()
    X[:, 5] = X[:, 4] + closeness * X[:, 5]
    model = Linear().fit(Dataset(X, base.y, weights=base.weights))
    theirs = sm.WLS(base.y, sm.add_constant(X), base.weights).fit(method="qr")
    assert_allclose([model.intercept, *model.coef], theirs.params, rtol=1e-7)


@pytest.mark.parametrize("algorithm", [Linear(), Linear(fit_intercept=False), Polynomial()])
def test_leave_one_out_equals_refits_even_for_a_row_alone_in_its_level(algorithm):
    frame = t.read("auto_mpg")[["weight_lb", "horsepower", "origin", "mpg"]].head(40)
    frame.loc[3, "origin"] = "Mars"
    data = t.encode(frame, weights=np.arange(40) % 3 + 1)
    assert_allclose(algorithm.leave_one_out(data), t.refits(algorithm, data), rtol=1e-8)


def test_polynomial_reports_raw_powers_and_products():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.uniform(20, 60, 90), "height": rng.uniform(1, 2, 90)})
    frame["city"] = rng.choice(["Oslo", "Rome"], 90, p=[0.3, 0.7])
    frame["y"] = frame.age * frame.height + rng.normal(size=90)
    data = t.encode(frame, scaled=True)
    terms = t.terms(Polynomial().fit(data), data)
    assert " ".join(terms) == "intercept age height city=Oslo age^2 age*height height^2"
    a, h = frame.age, frame.height
    design = np.column_stack([np.ones(90), a, h, frame.city == "Oslo", a * a, a * h, h * h])
    assert_same_table(terms.values(), sm.OLS(data.y, design).fit())


def test_penalised_polynomial_matches_a_scikit_learn_pipeline():
    data = t.random_regression(width=2)
    model = Polynomial(degree=3, alpha=2).fit(data)
    theirs = make_pipeline(StandardScaler(), PolynomialFeatures(3), Ridge(2)).fit(data.X, data.y)
    assert_allclose(model.predict(data.X), theirs.predict(data.X))
    raw = [term.estimate for term in t.terms(model, data).values()]
    assert_allclose(PolynomialFeatures(3).fit_transform(data.X) @ raw, theirs.predict(data.X))


@pytest.mark.parametrize("degree", [3, 15])
def test_high_powers_of_years_match_an_orthogonal_basis(degree):
    years, y = np.arange(1990.0, 2021), np.random.default_rng(0).normal(size=31)
    model = Polynomial(degree=degree).fit(Dataset(years[:, None], y))
    expected = np.polynomial.Chebyshev.fit(years, y, degree)(years + 0.3)
    assert_allclose(model.predict(years[:, None] + 0.3), expected, atol=1e-7)


def test_a_column_gets_no_more_powers_than_its_values_allow():
    X = np.column_stack([np.arange(30) % 2, np.arange(30) % 3])
    data = Dataset(X, np.random.default_rng(0).normal(size=30))
    terms = t.terms(Polynomial(degree=5).fit(data), data)
    assert " ".join(terms) == "intercept x1 x2 x1*x2 x2^2 x1*x2^2"


@pytest.mark.parametrize(
    ("name", "floor"), list(zip(t.REGRESSION, [0.85, 0.77, 0.84, 0.9], strict=True))
)
def test_polynomial_defaults_validate_well(name, floor):
    data = t.sample(name)
    assert t.validation_r2(Polynomial(), data) > floor
    cut = "adjusted" in t.findings(Polynomial().fit(data), data)
    assert cut == (name == "apartment_prices")


def test_too_many_terms_are_refused():
    with pytest.raises(InputError, match="limit is 2,000"):
        Polynomial(degree=20).fit(t.random_regression(width=101))
