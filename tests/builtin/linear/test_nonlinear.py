from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from mltui import Dataset, Feature, InputError
from mltui_builtin.linear import Nonlinear, program
from mltui_builtin.linear.formula import parse
from tests.builtin.linear import tables as t

COLUMNS = [Feature(name, name) for name in ("Dose", "floor area", "x1")]
X = np.linspace(1, 20, 60)
CURVES = {
    "exponential": (lambda x, a, b, c: a + b * np.exp(c * x), [2, 30, -0.25]),
    "saturation": (lambda x, a, b, c: a + b * x / (c + x), [1, 40, 3]),
    "power": (lambda x, a, b, c: a + b * x**c, [5, 3, 1.6]),
    "logistic": (lambda x, a, b, c, d: a + b / (1 + np.exp(-c * (x - d))), [3, 20, 0.7, 9]),
}


def curve_data(name):
    function, truth = CURVES[name]
    rng = np.random.default_rng(0)
    y = function(X, *truth) + 0.02 * rng.normal(size=60)
    return Dataset(np.column_stack([rng.random(60), X]), y, weights=rng.integers(1, 4, 60))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("b1 * -dose^2", -18),
        ("b1 ** 3 ^ 2", 512),
        ("b1^-1 * 4", 2),
        ("12 / b1 / DOSE - 1 - 1", 0),
        ("B1 * `floor area` + b1 * \"Floor Area\" + 'x1'", 25),
        ("b1 * cos(pi) + .5e1", 3),
    ],
)
def test_arithmetic(text, expected):
    columns = {j: np.array([value]) for j, value in enumerate([3.0, 5.0, 5.0])}
    value = program.values(parse(text, COLUMNS).program, columns, np.array([2.0]), 1)
    assert value == pytest.approx(expected)


@pytest.mark.parametrize("function", [*program.FUNCTIONS, "-"])
def test_derivatives_match_finite_differences(function):
    code = parse(f"{function}(b1*dose + b2/dose) * b1^b2 / (dose - b2)", COLUMNS).program
    columns, b = {0: np.array([1.0, 1.5, 2.0])}, np.array([0.4, 0.3])
    differences = [
        (program.values(code, columns, b + h, 3) - program.values(code, columns, b - h, 3)) / 2e-6
        for h in np.eye(2) * 1e-6
    ]
    assert_allclose(program.jacobian(code, columns, b, 3).T, differences, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("b1 * dosee", 'Did you mean "Dose"'),
        ("b1 * x2", "not a numeric column"),
        ("b1 * x", "not a numeric column"),
        ("rate * dose", "give it a value in start"),
        ("print(b1)", "no function"),
        ("b1 * dose.real", "needs an operator"),
        ("b1 dose", "needs an operator"),
        ("b1 * (dose", "ends where"),
        ("", "ends where"),
        ("b1 = dose", "right-hand side"),
        ("2 * dose", "parameters to fit"),
        ("b1 * 1e999", "too large"),
        ("(" * 500 + "b1" + ")" * 500, "nests"),
        ("-" * 500 + "b1", "nests"),
        ("b1+" * 1000 + "1", "characters long"),
    ],
    ids=lambda text: text[:16],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        parse(text, COLUMNS)


@pytest.mark.parametrize(
    ("formula", "start", "message"),
    [
        ("b1*x2", "b1", "one number"),
        ("b1*x2", "b1=nan", "one number"),
        ("b1*x2", "b2=1", "start gives b2"),
        ("log(b1*x2)", "b1=-1", "undefined"),
    ],
)
def test_bad_starts_are_explained(formula, start, message):
    with pytest.raises(InputError, match=message):
        Nonlinear(formula=formula, start=start).fit(curve_data("power"))


@pytest.mark.parametrize("name", CURVES)
def test_auto_finds_the_column_and_curve_and_agrees_with_scipy(name):
    data = curve_data(name)
    model = Nonlinear().fit(data)
    expected, covariance = curve_fit(
        CURVES[name][0], X, data.y, CURVES[name][1], data.weights**-0.5
    )
    assert model.curve == name
    assert_allclose(model.parameters, expected, rtol=1e-5)
    errors = [term.std_error for term in t.terms(model, data).values()]
    assert_allclose(errors, np.sqrt(covariance.diagonal()), rtol=1e-3)


def test_the_reported_formula_can_be_typed_back_in():
    years = np.arange(1990.0, 2020)
    data = t.encode(pd.DataFrame({"the year": years, "y": 5 * np.exp(0.1 * (years - 1990))}))
    model = Nonlinear(formula="Exponential").fit(data)
    assert model.parameters[2] == pytest.approx(0.1)
    assert_allclose(Nonlinear(**model.settings_used()).fit(data).predict(data.X), data.y)


def test_a_formula_needs_no_start_and_sees_the_users_units():
    x = np.linspace(50, 800, 30)
    data = t.encode(pd.DataFrame({"dose": x, "y": 240 * (1 - np.exp(-0.002 * x))}), scaled=True)
    model = Nonlinear(formula="top*(1-exp(-k*x))", start="top=500").fit(data)
    assert dict(zip(model.names, model.parameters, strict=True)) == pytest.approx(
        {"k": 0.002, "top": 240}
    )
    assert_allclose(Nonlinear(formula="a*(1-exp(-b*x))").fit(data).parameters, [240, 0.002])


def test_predictions_stay_finite_where_the_formula_is_not():
    data = Dataset(X[:, None], np.log(X) + np.exp(X / 10))
    model = Nonlinear(formula="b1*log(x) + exp(b2*x)").fit(data)
    assert_allclose(model.predict([[-1], [0], [1e9]]), data.y.mean())


def test_redundant_parameters_and_early_stops_are_reported():
    data = curve_data("power")
    model = Nonlinear(formula="b1*b2*x2 + b3").fit(data)
    assert "b1 and b2:" in t.findings(model, data)["collinear"].message
    assert [term.std_error is None for term in t.terms(model, data).values()] == [True, True, False]
    early = Nonlinear(formula="b1*x2^b2", start="b1=1,b2=0.1", max_iter=2).fit(data)
    assert "not_converged" in t.findings(early, data)


@pytest.mark.parametrize(
    "code",
    [(), (("+", 0.0),), (("column", 2.0),), (("parameter", -1.0),), (("open", 0.0),), (1,), None],
)
def test_a_damaged_program_is_refused(code):
    with pytest.raises(ValueError):
        replace(Nonlinear().fit(curve_data("power")), program=code).check()
