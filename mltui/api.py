"""The Python API. Flags become keywords: `--cv loo` is `cv="loo"`."""

import os
import re
import shutil
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltui.catalog import catalog
from mltui.contract.algorithm import Algorithm
from mltui.contract.errors import InputError
from mltui.contract.findings import Finding
from mltui.contract.results import Result
from mltui.contract.views import View
from mltui.data.request import Request
from mltui.evaluation.crossval import one_blas_thread
from mltui.store.models import Predictor, load_predictor
from mltui.workflows import (
    compare as comparing,
    describe as describing,
    train as reporting,
    tune as tuning,
)
from mltui.workflows.figures.gallery import Gallery
from mltui.workflows.scoring import Scoring, prediction_columns
from mltui.workflows.training import Training

PathLike = str | os.PathLike[str]


class SavedModel:
    """A model with its preprocessing. Data is a path, a dict of columns or a data frame."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self.features: list[str] = predictor.features
        self.target: str = predictor.pipeline.target.name
        self.classes: tuple[str, ...] = predictor.pipeline.target.classes
        self.findings: list[Finding] = []
        """What was odd about the rows last predicted, such as unseen categories."""

    def __repr__(self) -> str:
        return f"<SavedModel: {self._predictor.pipeline.algorithm} for {self.target}>"

    def predict(self, data: Any, **options: Any) -> NDArray[Any]:
        """A number or a label for each row. Labels such as 0 and 1, or True, are not text."""
        predicted = next(iter(self.predict_columns(data, **options).values()))
        if set(self.classes) == {"False", "True"}:
            return np.asarray(predicted == "True")
        are_whole = self.classes and all(
            re.fullmatch(r"0|-?[1-9]\d{0,17}", c) for c in self.classes
        )
        return predicted.astype(np.int64) if are_whole else predicted

    def predict_proba(self, data: Any, **options: Any) -> NDArray[np.float64]:
        """(rows, classes), in the order of `classes`."""
        outputs = self._outputs(data, options)
        if outputs.ndim != 2:
            raise InputError("This model gives no probabilities.")
        return outputs

    def predict_columns(self, data: Any, **options: Any) -> dict[str, NDArray[Any]]:
        """All the columns that `mltui predict` adds, intervals included."""
        return prediction_columns(self._predictor, self._outputs(data, options))

    def _outputs(self, data: Any, options: dict[str, Any]) -> NDArray[Any]:
        request, scoring = Request.from_keywords(data, options), Scoring(self._predictor)
        request = replace(request, every_row=True)
        with one_blas_thread(), scoring.over(request.data, request) as (_, batches):
            outputs = [batch.outputs for batch in batches]
        self.findings = scoring.findings
        for finding in self.findings:
            # The array then has fewer rows than the file, or may be wrong throughout.
            if finding.code in ("skipped_lines", "unlike_training"):
                warnings.warn(finding.message, stacklevel=3)
        return np.concatenate(outputs)


class Report:
    """What a command reports. Each key of its JSON is an attribute, and printing draws it.

    The report of a comparison or of a search saves, predicts with and draws its winner.
    """

    def __init__(self, result: Result, winner: Training | Request | None = None) -> None:
        self._result, self._winner = result, winner
        self.findings: Sequence[Finding] = result.findings
        self.command: str = result.command

    def to_json(self) -> dict[str, Any]:
        """What --json prints."""
        return dict(self._result.document)

    def __getitem__(self, key: str) -> Any:
        return self._result.document[key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._result.document:
            raise AttributeError(f"This report has no '{name}'.")
        return self[name]

    def __repr__(self) -> str:
        return f"<Report: {' · '.join(filter(None, [self._result.title, self._result.headline]))}>"

    def __str__(self) -> str:
        return self.plot()

    def plot(self, *names: str) -> str:
        """The report as text, with the figures that --plot would add."""
        from mltui.render.draw import Drawing
        from mltui.render.look import Look
        from mltui.render.page import draw_page

        result = self._result
        if names or result.kind == "train":
            result = replace(result, figures=Gallery(self._training).select(names))
        look = replace(Look.detect(), depth="none")
        return Drawing(draw_page(result, shutil.get_terminal_size().columns, look)).text

    def figure(self, name: str) -> View:
        """One figure as plain data."""
        return Gallery(self._training).figure(name)

    def save(self, path: PathLike) -> None:
        """Write the model, fitted to all rows, for `load_model` and `mltui predict`."""
        reporting.check_destinations(self._training.request, Path(path))
        with one_blas_thread():
            self._training.save(Path(path))

    def predict(self, data: Any, **options: Any) -> NDArray[Any]:
        return SavedModel(self._training.predictor).predict(data, **options)

    @cached_property
    def _training(self) -> Training:
        if self._winner is None:
            raise InputError("This report has no model.")
        with one_blas_thread():
            return Training.run(self._winner) if isinstance(self._winner, Request) else self._winner


def train(
    data: Any,
    target: str | None = None,
    model: str | None = None,
    *,
    save: PathLike | None = None,
    out_of_fold: PathLike | None = None,
    **options: Any,
) -> Report:
    """Validate one model. `params` is a dict of its settings."""
    request = Request.from_keywords(data, {"target": target, "model": model, **options})
    reporting.check_destinations(request, *(Path(p) if p else None for p in (save, out_of_fold)))
    with one_blas_thread():
        training = Training.run(request)
        report = Report(reporting.report(training, ["none"]), training)
    if out_of_fold:
        reporting.write_out_of_fold(training, Path(out_of_fold))
    if save:
        report.save(save)
    return report


def compare(
    data: Any, target: str | None = None, *, save: PathLike | None = None, **options: Any
) -> Report:
    """Rank every suitable model, or those in `models`, on the same folds."""
    options["models"] = options.pop("model", options.get("models"))
    request = Request.from_keywords(data, {"target": target, **options})
    result = comparing.compare(request, Path(save) if save else None)
    return Report(result, comparing.winning_request(request, result))


def tune(
    data: Any,
    target: str | None = None,
    model: str | None = None,
    *,
    save: PathLike | None = None,
    **options: Any,
) -> Report:
    """Search a `grid`, a dict of each setting's values, or the algorithm's own."""
    request = Request.from_keywords(data, {"target": target, "model": model, **options})
    with one_blas_thread():
        result = tuning.tune(request, Path(save) if save else None)
    return Report(result, tuning.winning_request(request, result))


def describe(data: Any, **options: Any) -> Report:
    """How a file is read, and what each column holds."""
    return Report(describing.describe(Request.from_keywords(data, options)))


def load_model(path: PathLike) -> SavedModel:
    return SavedModel(load_predictor(Path(path))[0])


def algorithm(name: str, **settings: Any) -> Algorithm:
    """An algorithm from the catalog, for bare arrays: `algorithm("ridge").fit(Dataset(X, y))`."""
    return catalog().algorithm(name).with_settings(settings)
