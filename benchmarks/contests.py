"""What is timed against what. Every side of a contest has the same settings and all the threads."""

from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec

CLASSES, NUMBER = "classification", "regression"
SIZES = ("1,000", "100,000", "1,000,000")
EVERY_SHAPE = (*SIZES, "wide", "10 classes", "real", "text")
PLAIN_SHAPES = (*SIZES, "wide", "real")


@dataclass(frozen=True)
class Contest:
    """`peers` maps a class's path to its settings. `target` is over `against`, or the fastest."""

    title: str
    model: str
    task: str
    settings: dict
    peers: dict
    tables: tuple
    target: float = 2
    against: str = ""
    too_slow: dict = field(default_factory=dict)
    most_new: int = 100_000

    def entrants(self, table):
        """Peers that are installed, less those known to need over two minutes."""
        installed = (path for path in self.peers if find_spec(library_of(path)))
        return [path for path in installed if table not in self.too_slow.get(library_of(path), ())]


def library_of(path):
    return path.split(".")[0]


def build(path, settings):
    module, _, name = path.rpartition(".")
    if name == "PolynomialFeatures":
        from sklearn.pipeline import make_pipeline

        terms = getattr(import_module(module), name)(**settings)
        return make_pipeline(terms, build("sklearn.linear_model.LinearRegression", {}))
    return getattr(import_module(module), name)(**settings)


def _both(path, **settings):
    return {f"sklearn.{path}": settings, f"sklearnex.{path}": settings}


def _boosters(kind, depth, leaves, l2, leaf_rows, leaf_weight):
    rounds = {"n_estimators": 100, "learning_rate": 0.1, "reg_lambda": l2, "max_bin": 255}
    rounds["min_child_weight"] = leaf_weight
    by_leaves = {"grow_policy": "lossguide", "max_leaves": leaves, "max_depth": 0}
    return {
        f"xgboost.XGB{kind}": rounds | ({"max_depth": depth} if depth else by_leaves),
        f"lightgbm.LGBM{kind}": rounds
        | {"max_depth": depth or -1, "num_leaves": leaves, "min_child_samples": leaf_rows}
        | {"verbose": -1, "n_jobs": -1},
        f"sklearn.ensemble.HistGradientBoosting{kind}": {
            **{"max_depth": depth, "max_leaf_nodes": leaves, "min_samples_leaf": leaf_rows},
            **{"l2_regularization": l2, "early_stopping": False},
        },
    }


_LEAVES = {"max_leaf_nodes": 31, "min_samples_leaf": 20, "max_bins": 255}
_LARGEST = {"sklearn": ("1,000,000",)}
_KERNEL_SHAPES = ("1,000", "20,000", "wide", "10 classes", "real")

CONTESTS = [
    Contest("random_forest", "random_forest", CLASSES, {},
            _both("ensemble.RandomForestClassifier", n_jobs=-1), EVERY_SHAPE, too_slow=_LARGEST),
    Contest("random_forest, number", "random_forest", NUMBER, {"max_features": 0.5},
            _both("ensemble.RandomForestRegressor", n_jobs=-1, max_features=0.5),
            ("1,000", "20,000", "real")),
    Contest("gradient_boosting", "gradient_boosting", CLASSES, _LEAVES,
            _boosters("Classifier", None, 31, 0, 20, 1e-3), EVERY_SHAPE),
    Contest("xgboost", "xgboost", CLASSES, {"max_bins": 255},
            _boosters("Classifier", 6, 64, 1, 1, 1), EVERY_SHAPE),
    Contest("xgboost, number", "xgboost", NUMBER, {"max_bins": 255},
            _boosters("Regressor", 6, 64, 1, 1, 1), ("1,000", "100,000", "real")),
    Contest("knn", "knn", CLASSES, {},
            _both("neighbors.KNeighborsClassifier", n_jobs=-1), EVERY_SHAPE, most_new=10_000),
    Contest("svm, rbf", "svm", CLASSES, {"kernel": "rbf", "C": 1},
            _both("svm.SVC"), _KERNEL_SHAPES, most_new=10_000),
    Contest("svm, rbf, number", "svm", NUMBER, {"kernel": "rbf", "C": 1, "epsilon": 0.1},
            _both("svm.SVR"), ("1,000", "20,000", "real"), most_new=10_000),
    Contest("svm, linear", "svm", CLASSES, {"kernel": "linear", "C": 1},
            {"sklearn.svm.LinearSVC": {}}, EVERY_SHAPE),
    Contest("decision_tree", "decision_tree", CLASSES, {"min_samples_leaf": 5},
            {"sklearn.tree.DecisionTreeClassifier": {"min_samples_leaf": 5}}, EVERY_SHAPE, 10),
    Contest("adaboost", "adaboost", CLASSES, {"max_depth": 1},
            {"sklearn.ensemble.AdaBoostClassifier": {"n_estimators": 100}},
            ("1,000", "100,000", "wide", "10 classes", "real", "text"), 10),
    Contest("linear", "linear", NUMBER, {},
            _both("linear_model.LinearRegression"), PLAIN_SHAPES, against="sklearn"),
    Contest("polynomial", "polynomial", NUMBER, {},
            {"sklearn.preprocessing.PolynomialFeatures": {}}, ("1,000", "100,000")),
    Contest("ridge", "ridge", NUMBER, {},
            _both("linear_model.Ridge"), PLAIN_SHAPES, against="sklearn"),
    Contest("lasso", "lasso", NUMBER, {"alpha": 0.01},
            {"sklearn.linear_model.Lasso": {"alpha": 0.01}}, PLAIN_SHAPES),
    Contest("elastic_net", "elastic_net", NUMBER, {"alpha": 0.01},
            {"sklearn.linear_model.ElasticNet": {"alpha": 0.01}}, PLAIN_SHAPES),
    Contest("gradient_descent", "gradient_descent", NUMBER, {},
            {"sklearn.linear_model.SGDRegressor": {}}, PLAIN_SHAPES),
    Contest("logistic", "logistic", CLASSES, {},
            _both("linear_model.LogisticRegression", max_iter=1000), EVERY_SHAPE,
            against="sklearn"),
    Contest("naive_bayes", "naive_bayes", CLASSES, {"variance_floor": 1e-9},
            {"sklearn.naive_bayes.GaussianNB": {}}, (*SIZES, "wide", "10 classes", "real")),
]  # fmt: skip
