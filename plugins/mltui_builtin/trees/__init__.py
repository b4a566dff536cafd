"""Trees and their ensembles. All five share one grower and one flat form of tree."""

from mltui import Algorithm, hookimpl
from mltui_builtin.trees.adaboost import AdaBoost
from mltui_builtin.trees.decision_tree import DecisionTree
from mltui_builtin.trees.gradient_boosting import GradientBoosting
from mltui_builtin.trees.random_forest import RandomForest
from mltui_builtin.trees.xgboost import XGBoost


@hookimpl
def mltui_algorithms() -> list[type[Algorithm]]:
    return [DecisionTree, RandomForest, AdaBoost, GradientBoosting, XGBoost]
