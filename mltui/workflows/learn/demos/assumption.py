"""Data that breaks one assumption of least squares, beside data that breaks none."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from mltui.checks.assumptions import Assumption, Residuals, check_assumptions
from mltui.contract.algorithm import Algorithm
from mltui.contract.errors import InputError
from mltui.contract.params import Param
from mltui.contract.views import Influence, Plot, Series
from mltui.contract.wording import format_number
from mltui.data.problem import Problem
from mltui.evaluation.pipeline import Prepared, blaming
from mltui.workflows.learn.rows import ROWS, SEED, load_rows, problem_of
from mltui.workflows.learn.scene import Scene
from mltui.workflows.learn.stage import Stage, first_named
from mltui.workflows.learn.training import opened

_NAMES = "linearity", "constant_variance", "normality", "independence", "collinearity"
_ASSUMPTION = Param("assumption", _NAMES[0], "choice", _NAMES, help="Which one to look at.")
_STRENGTH = Param("strength", 0.8, "float", low=0, high=1, step=0.1, help="How badly it is broken.")


@dataclass(frozen=True)
class _Diagnosis:
    check: Assumption
    plot: Plot


def assumption(stage: Stage) -> Scene:
    name, algorithm = stage.value(_ASSUMPTION), stage.algorithm("regression")
    if stage.play.data is None:
        count, seed = stage.value(replace(ROWS, low=30)), stage.value(SEED)
        problem, label = _made(name, stage.value(_STRENGTH), count, seed), "Broken"
    else:
        problem, label = load_rows(stage, ["regression"]).train, "Your data"
        problem = problem.take(np.argsort(problem.file_rows))
        count, seed = max(problem.n_rows, 30), 0
    both = {label: problem, "Healthy": _made(name, 0.0, count, seed)}
    found = {label: _diagnose(algorithm, rows, name, label) for label, rows in both.items()}
    check, healthy = found[label].check, found["Healthy"].check
    readout = [
        (check.test, f"{format_number(check.statistic, 3)} ({check.verdict})"),
        ("healthy", f"{format_number(healthy.statistic, 3)} ({healthy.verdict})"),
    ]
    plots = [diagnosis.plot for diagnosis in found.values()]
    return Scene(plots, readout=readout, caption=check.message, settings=algorithm.settings)


def _made(name: str, strength: float, count: int, seed: int) -> Problem:
    """y = 2·x1 + x2 + error, with one thing wrong."""
    random = np.random.default_rng(seed)
    (x1, x2), error = random.uniform(-2, 2, (2, count)), random.normal(size=count)
    if name == "linearity":
        error += strength * (2 * x1 + x2) ** 2 / 4
    elif name == "constant_variance":
        error *= np.exp(0.4 * strength * (2 * x1 + x2))
    elif name == "normality" and strength:
        error = np.expm1(strength * error) / strength
    elif name == "independence":
        for row in range(1, count):
            error[row] += 0.97 * strength**0.5 * error[row - 1]
    elif name == "collinearity":
        apart = 0.02**strength
        x2 = np.sqrt(1 - apart**2) * x1 + apart * x2
    return problem_of({"x1": x1, "x2": x2}, 2 * x1 + x2 + error, "y")


def _diagnose(algorithm: Algorithm, problem: Problem, name: str, label: str) -> _Diagnosis:
    prepared = Prepared.of(problem, algorithm)
    pipeline = prepared.fit(algorithm)
    with blaming(algorithm.name):
        found = first_named(pipeline.model.views(prepared.data), ["influence"])
        influence = opened(found) if found else None
    if not isinstance(influence, Influence):
        raise InputError(f"{algorithm.name} is not fitted by least squares.")
    fitted = pipeline.of_matrix(prepared.data.X)
    fit = Residuals(fitted, problem.y - fitted, influence, np.arange(float(problem.n_rows)))
    check = next(check for check in check_assumptions(fit) if check.name == name)
    plot = _plot(fit, name)
    return _Diagnosis(check, replace(plot, title=f"{label}: {plot.title}"))


def _plot(fit: Residuals, name: str) -> Plot:
    count, terms = len(fit.errors), fit.influence.terms
    if name == "collinearity" and len(terms) > 1:
        a, b = sorted(np.argsort(-fit.vif)[:2].tolist())
        points = Series("", fit.influence.design[:, a], fit.influence.design[:, b], "points")
        return Plot("one feature against another", terms[a], terms[b], [points])
    errors = fit.errors / (fit.errors.std() or 1.0)
    reach = max(4.0, 1.05 * float(np.abs(errors).max()))
    if name == "normality":
        x = np.array([NormalDist().inv_cdf((row + 0.5) / count) for row in range(count)])
        series = [Series("", x, x, "guide"), Series("", x, np.sort(errors), "points")]
        title, across = "sorted residuals (a Q-Q plot)", "where normal ones lie"
    else:
        is_in_order = name == "independence"
        x, across = (np.arange(1.0, count + 1), "row") if is_in_order else (fit.fitted, "predicted")
        series = [Series("", [x.min(), x.max()], [0, 0], "guide"), Series("", x, errors, "points")]
        title = "residuals in row order" if is_in_order else "residuals against predictions"
    return Plot(title, across, "residual, in SDs", series, y_limits=(-reach, reach))
