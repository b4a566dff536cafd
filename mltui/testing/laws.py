"""The law of each optional capability. Only those that are claimed are checked."""

import json
from collections.abc import Callable, Iterable

import numpy as np

from mltui.contract.algorithm import Algorithm
from mltui.contract.arrays import Floats
from mltui.contract.errors import InputError
from mltui.contract.findings import Finding
from mltui.contract.model import Step
from mltui.contract.results import as_json
from mltui.contract.views import Deferred, Marks, View
from mltui.render.draw import draw
from mltui.render.look import Look
from mltui.testing.subject import NEW_ROWS, ROWS, Subject, require, require_same

# Shared work may stop an iterative solver at a slightly different point.
_SOLVER_TOLERANCE = 1e-3


def steps(subject: Subject) -> None:
    frames = list(subject.algorithm.steps(subject.dataset()))
    require(frames and all(isinstance(f, Step) for f in frames), "steps must yield Step objects.")
    require(all(isinstance(frame.caption, str) for frame in frames), "A caption must be text.")
    advice = "The last step's model must predict as that of fit does. Let both run the same code."
    require_same(subject.outputs(frames[-1].model), subject.outputs(), advice)
    _require_drawable([*frames[0].views, *frames[-1].views], "A step's views")


def grid(subject: Subject) -> None:
    try:
        _candidates(subject, slice(None))
    except InputError as error:
        raise AssertionError(f"The grid holds a value that its setting refuses: {error}") from None


def _candidates(subject: Subject, some: slice) -> list[Algorithm]:
    algorithm = subject.algorithm
    return [algorithm] + [
        algorithm.with_settings(algorithm.settings | {name: value})
        for name, values in algorithm.grid(subject.dataset()).items()
        for value in values[some]
    ]


def sweep(subject: Subject) -> None:
    algorithm, data, candidates = (
        subject.algorithm,
        subject.dataset(),
        _candidates(subject, slice(2)),
    )
    swept = list(type(algorithm).sweep(candidates, data, subject.new_rows))
    require(len(swept) == len(candidates), "sweep must give one output for each candidate.")
    for candidate, outputs in zip(candidates, swept, strict=True):
        advice = f"sweep must equal a separate fit, in order, but differs for {candidate}."
        require_same(outputs, subject.outputs(candidate.fit(data)), advice, _SOLVER_TOLERANCE)


def leave_one_out(subject: Subject) -> None:
    data = subject.dataset()
    if (outputs := subject.algorithm.leave_one_out(data)) is None:
        return
    refits = []
    for row in range(ROWS):
        without = subject.dataset(np.delete(data.X, row, axis=0), np.delete(data.y, row))
        refits.append(subject.outputs(subject.algorithm.fit(without), data.X[row : row + 1])[0])
    advice = "leave_one_out must equal a refit without each row, or else return None."
    require_same(outputs, refits, advice, tolerance=1e-6)


def views(subject: Subject) -> None:
    data, model = subject.dataset(), subject.model
    _require_drawable(model.views(data), "views")
    _require_drawable(model.explain(subject.new_rows[:1], data), "explain")
    margin = model.margin(subject.new_rows)
    require(margin is None or np.shape(margin) == (NEW_ROWS,), "margin must be (rows,), or None.")


def findings(subject: Subject) -> None:
    found = subject.model.findings(subject.dataset())
    require(all(isinstance(f, Finding) for f in found), "findings must return Finding objects.")
    unknown = subject.model.settings_used().keys() - subject.algorithm.settings.keys()
    require(not unknown, f"settings_used may name only declared settings, not {unknown}.")


def weights(subject: Subject) -> None:
    y = subject.dataset().y
    uneven = np.where(y > y.min() if subject.n_classes else y > np.median(y), 1.0, 9.0)

    def are_heeded(X: Floats) -> bool:
        plain, weighted = (
            subject.algorithm.fit(subject.dataset(X, None, w)) for w in (None, uneven)
        )
        judged = np.vstack([X, subject.new_rows])
        return not np.allclose(subject.outputs(weighted, judged), subject.outputs(plain, judged))

    # Rows that look alike and disagree make even a model that memorises take sides.
    X = subject.dataset().X
    advice = "Weights change nothing. Use data.row_weights, or remove takes_weights."
    require(are_heeded(X) or are_heeded(np.where(X > 0.5, 1.0, 0.0)), advice)


def missing_values(subject: Subject) -> None:
    X, new_rows = subject.dataset().X, subject.new_rows
    X[::4, 0] = new_rows[::3, 0] = new_rows[::5, 1] = np.nan
    require(
        np.isfinite(subject.outputs(subject.algorithm.fit(subject.dataset(X)), new_rows)).all(),
        "NaN in X reached the predictions. Handle it, or remove takes_missing to have it filled.",
    )


def sparse_input(subject: Subject) -> None:
    from scipy.sparse import csr_array

    model = subject.algorithm.fit(subject.dataset(csr_array(subject.dataset().X)))
    advice = "A sparse X must give the predictions of the same X dense, or remove takes_sparse."
    require_same(
        subject.outputs(model, csr_array(subject.new_rows)), subject.outputs(model), advice
    )


def _require_drawable(given: Iterable[object], source: str) -> None:
    require(isinstance(given, Iterable), f"{source} must be a list, even of one view.")
    for view in given:
        view = view.compute() if isinstance(view, Deferred) else view
        require(isinstance(view, View), f"{source} must hold views, such as Table or Plot.")
        assert isinstance(view, View)
        if isinstance(view, Marks):
            require(np.isin(view.rows, np.arange(ROWS)).all(), "Marks must index training rows.")
        json.dumps(as_json(view), allow_nan=False)
        for width, height in ((20, 5), (120, 40)):
            draw(view, width, height, Look())


CHECKS = (steps, grid, sweep, leave_one_out, views, findings, weights, missing_values, sparse_input)


def claimed_by(algorithm: Algorithm) -> list[Callable[[Subject], None]]:
    own = {
        name
        for kind in type(algorithm).__mro__[:-1]
        if kind is not Algorithm
        for name in vars(kind)
    }
    claims = {
        **{law: law.__name__ in own for law in (steps, sweep, leave_one_out)},
        weights: algorithm.takes_weights,
        missing_values: algorithm.takes_missing,
        sparse_input: algorithm.takes_sparse,
    }
    return [law for law in CHECKS if claims.get(law, True)]
