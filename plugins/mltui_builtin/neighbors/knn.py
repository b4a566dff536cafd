"""k-nearest neighbours: the k training rows closest to a point vote, or are averaged."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from mltui import (
    Algorithm,
    Dataset,
    Finding,
    Floats,
    Ints,
    Marks,
    Model,
    Table,
    Value,
    View,
    as_dense,
    counted,
    format_number,
    param,
)
from mltui_builtin.neighbors.index import Index, Metric
from mltui_builtin.soundness import require, require_finite, require_floats, require_indices

Weighting = Literal["uniform", "distance"]

_NEIGHBORS_AT_ONCE = 2_000_000
_NEIGHBORS_LISTED = 10


class Neighbors(Model):
    """The training rows themselves. `n_classes` is 0 for regression."""

    X: Floats
    y: NDArray[Any]
    row_weights: Floats | None
    n_classes: int
    n_neighbors: int
    weights: Weighting
    metric: Metric

    @property
    def k(self) -> int:
        return min(self.n_neighbors, len(self.y))

    @property
    def index(self) -> Index:
        """Built on first use and never saved, so a file cannot hold a broken one."""
        # Not cached_property: before Python 3.12, its lock would make parallel folds take turns.
        if "_index" not in vars(self):
            vars(self)["_index"] = Index(self.X, self.metric)
        index: Index = vars(self)["_index"]
        return index

    def search(self, X: Floats, k: int) -> Iterator[tuple[Floats, Ints]]:
        """Distances and training rows, each (rows, k) and nearest first, a batch at a time."""
        X = require_finite(as_dense(X, self.X.shape[1]))
        batch = max(_NEIGHBORS_AT_ONCE // k, 1)
        for start in range(0, max(len(X), 1), batch):
            yield self.index.query(X[start : start + batch], k)

    def shares(self, distances: Floats, rows: Ints) -> Floats:
        """Each neighbour's say, on any common scale: its row weight, over its distance if asked."""
        say = np.ones(rows.shape) if self.row_weights is None else self.row_weights[rows]
        if self.weights == "distance":
            # Relative to the nearest, so that exact matches share all the say among themselves.
            least = distances[:, :1]
            say *= np.divide(least, distances, out=np.ones(rows.shape), where=distances > least)
        return say

    def vote(self, distances: Floats, rows: Ints) -> Floats:
        """Class shares, or the mean target, among the first k of the given neighbours."""
        rows = rows[:, : self.k]
        say = self.shares(distances[:, : self.k], rows)
        total: Floats = say.sum(axis=1)
        if not self.n_classes:
            mean: Floats = (say * self.y[rows]).sum(axis=1) / total
            return mean
        cells = self.y[rows] + self.n_classes * np.arange(len(rows))[:, None]
        votes = np.bincount(cells.ravel(), say.ravel(), len(rows) * self.n_classes)
        return votes.reshape(-1, self.n_classes) / total[:, None]

    def has_probabilities(self) -> bool:
        return self.n_classes > 0

    def predict_proba(self, X: Floats) -> Floats:
        return self._votes(X) if self.n_classes else super().predict_proba(X)

    def predict(self, X: Floats) -> NDArray[Any]:
        return super().predict(X) if self.n_classes else self._votes(X)

    def _votes(self, X: Floats) -> Floats:
        return np.concatenate([self.vote(*found) for found in self.search(X, self.k)])

    def explain(self, row: Floats, data: Dataset) -> Sequence[View]:
        distances, rows = next(self.search(row, self.k))
        nearest, outcome = rows[0], self.vote(distances, rows)[0]
        title = f"The {self.k:,} nearest rows" if self.k > 1 else "The nearest row"
        marks = Marks(title, nearest, name="neighbors")
        if self.n_classes:
            counts = np.bincount(self.y[nearest], minlength=self.n_classes)
            ranked = [c for c in np.argsort(-outcome, kind="stable") if counts[c]]
            votes = [(data.classes[c], int(counts[c]), float(outcome[c])) for c in ranked]
            which = "The farthest" if self.k > 1 else "It"
            note = f"{which} is {format_number(distances[0, -1], 3)} away."
            header = (data.target, "votes", "share")
            return marks, Table(title, header, votes, (0,), name="votes", note=note)
        say = self.shares(distances, rows)[0]
        cells = np.column_stack([distances[0], self.y[nearest], say / say.sum()])
        note = f"Their average is {format_number(outcome)}."
        if self.k > _NEIGHBORS_LISTED:
            note += f" The nearest {_NEIGHBORS_LISTED} are listed."
        header = ("distance", data.target, "share")
        listed = cells[:_NEIGHBORS_LISTED].tolist()
        return marks, Table(title, header, listed, name="votes", note=note)

    def findings(self, data: Dataset) -> Sequence[Finding]:
        if self.k == self.n_neighbors:
            return ()
        message = (
            f"n_neighbors is {self.n_neighbors:,}, but training had only {counted(self.k, 'row')}, "
            "so every row is a neighbour. Choose a smaller n_neighbors."
        )
        return (Finding("adjusted", message, lesson="knn"),)

    def settings_used(self) -> Mapping[str, Value]:
        return {} if self.k == self.n_neighbors else {"n_neighbors": self.k}

    def check(self) -> None:
        require_floats("a row", self.X, None, None)
        rows = len(self.X)
        require(type(self.n_classes) is int and 0 <= self.n_classes <= rows, "the class count")
        if self.n_classes:
            require_indices("a class", self.y, self.n_classes, rows)
        else:
            require_floats("a target", self.y, rows)
        if self.row_weights is not None:
            require_floats("a weight", self.row_weights, rows)
            require((self.row_weights > 0).all(), "a weight")
        require(type(self.n_neighbors) is int and self.k >= 1, "n_neighbors")
        require(
            self.weights in get_args(Weighting) and self.metric in get_args(Metric), "a setting"
        )


class KNN(Algorithm):
    """Let the k nearest training rows vote, or average them.

    Of rows at the same distance, the earlier is the nearer. A row's weight multiplies its vote,
    and it still takes one of the k places.
    """

    name = "knn"
    title = "k-nearest neighbours"
    tasks = ("regression", "classification")
    sklearn = "KNeighborsClassifier, KNeighborsRegressor"
    wants_scaled = True
    takes_weights = True
    thread_safe = True
    compiled = True
    cost = 3

    n_neighbors: int = param(
        5,
        low=1,
        high=10_000,
        step=1,
        symbol="k",
        grid=(1, 3, 5, 7, 9, 13, 17, 25, 35, 51),
        help="How many of the nearest rows have a say. More gives a smoother fit.",
    )
    weights: Weighting = param(
        "uniform",
        grid=("uniform", "distance"),
        help="Whether the neighbours have equal say, or nearer ones have more.",
    )
    metric: Metric = param(
        "euclidean",
        help="Distance as a straight line, a sum of gaps, or an angle (which suits text).",
    )

    def fit(self, data: Dataset) -> Neighbors:
        return self._model(require_finite(as_dense(data.X)), data)

    def _model(self, X: Floats, data: Dataset) -> Neighbors:
        settings = self.n_neighbors, self.weights, self.metric
        return Neighbors(X, data.y, data.weights, data.n_classes, *settings)

    @classmethod
    def sweep(cls, candidates: Sequence[Self], train: Dataset, X: Floats) -> Iterable[NDArray[Any]]:
        """One search for each metric: the k nearest are the first k of any longer list."""
        rows = require_finite(as_dense(train.X))
        models = [candidate._model(rows, train) for candidate in candidates]
        outputs: dict[Neighbors, list[Floats]] = {model: [] for model in models}
        for metric in {model.metric for model in models}:
            alike = [model for model in models if model.metric == metric]
            for found in alike[0].search(X, max(model.k for model in alike)):
                for model in alike:
                    outputs[model].append(model.vote(*found))
        return [np.concatenate(outputs[model]) for model in models]

    def leave_one_out(self, data: Dataset) -> NDArray[Any] | None:
        """Find one neighbour more than needed, and strike out the row itself."""
        if data.n_rows < 2:
            return None
        model = self.fit(data)
        k = min(model.k, data.n_rows - 1)
        outputs, done = [], 0
        for distances, rows in model.search(model.X, k + 1):
            others = rows != done + np.arange(len(rows))[:, None]
            # Earlier copies of a row can crowd it out of its own list.
            others[others.all(axis=1), -1] = False
            outputs.append(model.vote(*(a[others].reshape(-1, k) for a in (distances, rows))))
            done += len(rows)
        return np.concatenate(outputs)

    def grid(self, data: Dataset) -> Mapping[str, Sequence[Value]]:
        grid = dict(super().grid(data))
        most = max(data.n_rows // 2, 1)
        grid["n_neighbors"] = [k for k in grid["n_neighbors"] if isinstance(k, int) and k <= most]
        return grid

    def practical_rows(self) -> int | None:
        return 100_000
