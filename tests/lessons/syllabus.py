"""What the lessons' tests share: the ids that must exist, and a short way to play one."""

from typing import Any

from mltui.workflows.learn.play import play
from mltui.workflows.learn.scene import Play, Scene

SYLLABUS = {
    "Foundations": "supervised_learning least_squares overfitting baseline preprocessing leakage",
    "Regression": "linear multiple_linear polynomial nonlinear gradient_descent assumptions",
    "Regularisation": "regularization ridge lasso elastic_net",
    "Classification": "logistic knn naive_bayes svm",
    "Trees and ensembles": "decision_tree random_forest adaboost gradient_boosting xgboost",
    "Judging a model": "mse rmse mae mape r2 classification_metrics holdout kfold "
    "stratified_kfold loocv grid_search",
}
IDS = [name for names in SYLLABUS.values() for name in names.split()]


def scene(lesson: str, failing: bool = False, step: int | None = None, **knobs: Any) -> Scene:
    return play(Play(lesson, tuple(knobs.items()), step, failing=failing))


def scores(shown: Scene) -> list[float]:
    """The readout's numbers, leaving out the prediction under the cursor."""
    texts = [text.split()[0] for name, text in shown.readout if name != "here"]
    return [float(text.replace(",", "").removesuffix("%")) for text in texts]
