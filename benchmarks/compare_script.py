"""What an analyst would write in place of `mltui compare`: the same models, on the same folds."""

import json
import sys

import numpy as np
import pandas as pd
from sklearn import dummy, ensemble, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

frame, folds = pd.read_csv(sys.argv[1]), np.load(sys.argv[2])
X, y = frame.drop(columns="y"), frame["y"]
leaves = min(max(len(y) * 4 // 5 // 100, 8), 31)
models = {
    "baseline": dummy.DummyClassifier(),
    "naive_bayes": naive_bayes.GaussianNB(),
    "logistic": make_pipeline(StandardScaler(), linear_model.LogisticRegression()),
    "knn": make_pipeline(StandardScaler(), neighbors.KNeighborsClassifier()),
    "decision_tree": tree.DecisionTreeClassifier(min_samples_leaf=5),
    "adaboost": ensemble.AdaBoostClassifier(n_estimators=100),
    "gradient_boosting": ensemble.HistGradientBoostingClassifier(
        max_leaf_nodes=leaves, early_stopping=False
    ),
    "xgboost": XGBClassifier(learning_rate=0.1),
    "random_forest": ensemble.RandomForestClassifier(),
    "svm": make_pipeline(StandardScaler(), svm.SVC()),
}
scores = {}
for name, model in models.items():
    rows = slice(20_000 if name == "svm" else None)  # mltui samples for a kernel too.
    split = PredefinedSplit(folds[rows])
    scores[name] = cross_val_score(model, X[rows], y[rows], cv=split, n_jobs=-1).mean()
print(json.dumps(scores))
