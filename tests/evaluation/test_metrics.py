import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn import metrics as sk

from mltui.evaluation.metrics import Outcomes, Scores


def draw(seed, weighted):
    random = np.random.default_rng(seed)
    return random, random.uniform(0.1, 3, 60) if weighted else None


@given(st.integers(0, 999), st.booleans())
def test_regression_metrics_match_scikit_learn(seed, weighted):
    random, w = draw(seed, weighted)
    y, predicted = random.normal(5, 3, (2, 60))
    assert Scores.of(Outcomes(y, predicted, weights=w)).values == pytest.approx(
        {
            "mse": sk.mean_squared_error(y, predicted, sample_weight=w),
            "rmse": sk.root_mean_squared_error(y, predicted, sample_weight=w),
            "mae": sk.mean_absolute_error(y, predicted, sample_weight=w),
            "mape": 100 * sk.mean_absolute_percentage_error(y, predicted, sample_weight=w),
            "r2": sk.r2_score(y, predicted, sample_weight=w),
        }
    )


@given(st.integers(0, 999), st.booleans(), st.sampled_from([(2, 0), (2, 1), (4, None)]))
def test_classification_metrics_match_scikit_learn(seed, weighted, classes):
    (random, w), (k, positive) = draw(seed, weighted), classes
    y = np.arange(60) % k
    chances = random.integers(1, 6, (60, k)) + np.eye(k)[y]  # Few values, so many ties.
    chances /= chances.sum(axis=1, keepdims=True)
    predicted = chances.argmax(axis=1)
    how = {"average": "macro"} if positive is None else {"pos_label": positive}
    if positive is None:
        auc = sk.roc_auc_score(y, chances, multi_class="ovr", sample_weight=w)
    else:
        auc = sk.roc_auc_score(y == positive, chances[:, positive], sample_weight=w)
    assert Scores.of(Outcomes(y, predicted, chances, w, k, positive)).values == pytest.approx(
        {
            "accuracy": sk.accuracy_score(y, predicted, sample_weight=w),
            "balanced_accuracy": sk.balanced_accuracy_score(y, predicted, sample_weight=w),
            "precision": sk.precision_score(y, predicted, sample_weight=w, **how),
            "recall": sk.recall_score(y, predicted, sample_weight=w, **how),
            "f1": sk.f1_score(y, predicted, sample_weight=w, **how),
            "roc_auc": auc,
            "log_loss": sk.log_loss(y, chances, sample_weight=w),
        }
    )


def test_undefined_metrics_are_none_with_a_reason():
    scores = Scores.of(Outcomes(np.array([0, 1]), np.array([0, 0]), None, None, 2, 1))
    assert {name for name, value in scores.values.items() if value is None} == set(scores.undefined)
    assert set(scores.undefined) == {"precision", "roc_auc", "log_loss"}
