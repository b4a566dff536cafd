"""Two models at once: one view of each on the same rows, or one task for each."""

from dataclasses import replace

import numpy as np

from mltui.catalog import catalog, title_of
from mltui.contract.errors import InputError
from mltui.contract.params import Param
from mltui.contract.views import Coefficients
from mltui.contract.wording import format_number
from mltui.data.problem import Problem
from mltui.workflows.learn.points import PROBABILITY, Sheet
from mltui.workflows.learn.rows import Rows, load_rows
from mltui.workflows.learn.scene import Scene
from mltui.workflows.learn.stage import Stage
from mltui.workflows.learn.training import Trained, error_name, error_text, train


def two_models(stage: Stage) -> Scene:
    """The header's `models` gives one setting of each, whose knob takes the model's name."""
    rows, algorithms = load_rows(stage, catalog().algorithm(stage.lesson.model).tasks), []
    for name, setting in stage.option("models").items():
        kind = catalog().algorithm(name)
        knob = next(replace(param, name=name) for param in kind.params() if param.name == setting)
        algorithms.append(kind(**{setting: stage.value(knob)}))
    trainings = [train(algorithm, rows) for algorithm in algorithms]
    views, settings = [], {}
    for training in trainings:
        algorithm, used = training.algorithm, training.steps[-1].model.settings_used()
        stage.resolve({algorithm.name: used.get(stage.option("models")[algorithm.name])})
        if view := training.own_view(-1, *stage.option("main")):
            views.append(
                replace(view, title=f"{title_of(type(algorithm))}: {view.title.lower()}", note="")
            )
        if algorithm.name == stage.lesson.model:
            settings = algorithm.settings
    rival = stage.option("against")
    first = f"valid {error_name(rows.task)}: {rival['label']}"
    named = {first: train(catalog().algorithm(rival["model"])(), rows)}
    named |= {training.algorithm.name: training for training in trainings}
    readout = [(name, error_text(training.outcomes()[1])) for name, training in named.items()]
    caption = " ".join([stage.option("caption", ""), *map(_kept, trainings)]).strip()
    return Scene(views, readout=readout, caption=caption, settings=settings)


def _kept(training: Trained) -> str:
    table = training.own_view(-1, "coefficients")
    if not isinstance(table, Coefficients):
        return ""
    slopes = [term.estimate for term in table.terms if term.term != "intercept"]
    width, title = len(training.prepared.data.features), title_of(type(training.algorithm))
    return f"{title} keeps {np.count_nonzero(slopes)} of {width} columns."


def two_tasks(stage: Stage) -> Scene:
    """One x, with a number to predict and then a class. Each of `families` names two models."""
    rows, families = load_rows(stage, ["regression"], plane=True), stage.option("families")
    about = "The kind of model that learns both."
    family = stage.value(Param("family", next(iter(families)), "choice", tuple(families), about))
    regressor, classifier = (catalog().algorithm(name)() for name in families[family])
    cut = float(f"{np.median(rows.valid.y):.2g}")
    sheet = Sheet(_as_classes(rows.train, cut), (rows.sheet.limits[0], PROBABILITY))
    if len(np.unique(sheet.problem.y)) < 2:
        raise InputError("The target hardly varies in these rows, so it gives no two classes.")
    classed = Rows(rows.source, sheet, _as_classes(rows.valid, cut))
    number, category = train(regressor, rows), train(classifier, classed)
    views = [
        replace(rows.sheet.fitted(number.pipeline()), title="Regression: how much?"),
        replace(sheet.fitted(category.pipeline()), title="Classification: which kind?"),
    ]
    named = {"valid RMSE": number, "valid error": category}
    readout = [(name, error_text(training.outcomes()[1])) for name, training in named.items()]
    caption = (
        f"The same {rows.train.features[0]} answers two questions: what is {rows.train.target}, "
        f"and is it above {format_number(cut)}? Both answers are judged on rows kept from training."
    )
    return rows.sheet.scene(views, readout=readout, caption=caption)


def _as_classes(problem: Problem, cut: float) -> Problem:
    y = (problem.y > cut).astype(np.int64)
    return replace(problem, task="classification", y=y, classes=("low", "high"), positive=1)
