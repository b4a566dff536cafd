"""What every algorithm must do. Each failure says what to change."""

import tempfile
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from mltui.contract.algorithm import Algorithm
from mltui.contract.errors import InputError
from mltui.contract.model import Model
from mltui.store.models import MODEL_FORMAT
from mltui.testing.subject import NEW_ROWS, Subject, require, require_same


def spelling(subject: Subject) -> None:
    """A misspelt attribute or method overrides nothing, and would be ignored without a word."""
    for own, base in ((type(subject.algorithm), Algorithm), (type(subject.model), Model)):
        known = [name for name in (*dir(base), *base.__annotations__) if name[0] != "_"]
        declared = vars(own).get("__annotations__", ())
        for name in (n for n in vars(own) if n[0] != "_" and n not in (*known, *declared)):
            meant = "".join(get_close_matches(name, set(known) - set(vars(own)), 1, 0.87))
            advice = f"Did you mean '{meant}'? If not, start its name with _."
            require(not meant, f"{own.__name__}.{name} overrides nothing. {advice}")


def shapes(subject: Subject) -> None:
    predicted = subject.model.predict(subject.new_rows)
    require(
        isinstance(predicted, np.ndarray) and predicted.shape == (NEW_ROWS,),
        f"predict must return an array of shape (rows,), here ({NEW_ROWS},), but it returned "
        f"{type(predicted).__name__} of shape {np.shape(predicted)}.",
    )
    if subject.n_classes:
        is_code = np.isin(predicted, np.arange(subject.n_classes))
        require(is_code.all(), "predict must return class codes, the same as those in data.y.")


def finite_output(subject: Subject) -> None:
    require(np.isfinite(subject.outputs()).all(), "Predictions must not be NaN or infinite.")
    X = subject.dataset().X
    X[:, -1] = 1.0
    with suppress(InputError):
        require(
            np.isfinite(subject.outputs(subject.algorithm.fit(subject.dataset(X)))).all(),
            "A constant column, which any fold may have, gave NaN. Guard against dividing by zero.",
        )


def repeatability(subject: Subject) -> None:
    again = subject.algorithm.fit(subject.dataset())
    advice = "Two fits differ. Draw random numbers from np.random.default_rng(data.seed)."
    require_same(subject.outputs(again), subject.outputs(), advice, tolerance=0)


def untouched_input(subject: Subject) -> None:
    data, fresh, X = subject.dataset(), subject.dataset(), subject.new_rows
    model = subject.algorithm.fit(data)
    is_intact = np.array_equal(data.X, fresh.X) and np.array_equal(data.y, fresh.y)
    require(is_intact, "fit changed data.X or data.y. Work on a copy.")
    subject.outputs(model, X)
    require(np.array_equal(X, subject.new_rows), "Predicting changed X. Work on a copy.")


def row_independence(subject: Subject) -> None:
    order = np.random.default_rng(2).permutation(NEW_ROWS)
    advice = "A prediction depends on the row's position. Predict each row from its values alone."
    require_same(subject.outputs(X=subject.new_rows[order]), subject.outputs()[order], advice)


def batch_independence(subject: Subject) -> None:
    advice = (
        "A prediction depends on the other rows. Learn means and scales in fit, not in predict."
    )
    require_same(subject.outputs(X=subject.new_rows[:5]), subject.outputs()[:5], advice)


def one_row(subject: Subject) -> None:
    advice = "Predicting one row must give an array with one row. Avoid np.squeeze."
    require_same(subject.outputs(X=subject.new_rows[:1]), subject.outputs()[:1], advice)
    data = subject.dataset()
    rows = np.unique(data.y, return_index=True)[1][: subject.n_classes or 1]
    with suppress(InputError):
        model = subject.algorithm.fit(subject.dataset(data.X[rows], data.y[rows]))
        require(
            np.isfinite(subject.outputs(model)).all(),
            "With one row to learn from, predict something finite or raise InputError.",
        )


def one_column(subject: Subject) -> None:
    model = subject.algorithm.fit(subject.dataset(subject.dataset().X[:, :1]))
    outputs = subject.outputs(model, subject.new_rows[:, :1].copy())
    require(
        outputs.shape == subject.outputs().shape and np.isfinite(outputs).all(),
        "With a single column, X is still (rows, 1), and each row needs a finite prediction.",
    )


def probabilities(subject: Subject) -> None:
    if not subject.model.has_probabilities():
        return
    chances, shape = subject.outputs(), (NEW_ROWS, subject.n_classes)
    require(chances.shape == shape, f"predict_proba must return (rows, classes), here {shape}.")
    require((chances >= 0).all(), "Probabilities cannot be negative.")
    require_same(chances.sum(axis=1), np.ones(NEW_ROWS), "Each row must sum to 1.", tolerance=1e-6)
    chosen = chances[np.arange(NEW_ROWS), subject.model.predict(subject.new_rows).astype(int)]
    advice = "predict must return the likeliest class. Remove it, and it is derived for you."
    require_same(chosen, chances.max(axis=1), advice)


def save_and_load(subject: Subject) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model"
        MODEL_FORMAT.write(path, {}, subject.model)
        loaded = MODEL_FORMAT.read_body(path)
    advice = "A loaded model predicts differently. from_state must restore all that to_state saves."
    require_same(subject.outputs(loaded), subject.outputs(), advice, tolerance=0)


CHECKS = (
    *(shapes, spelling, finite_output, repeatability, untouched_input, row_independence),
    *(batch_independence, one_row, one_column, probabilities, save_and_load),
)
