"""The support vector machine: the widest margin between classes, or a tube around a target."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self, TypeAlias

from numpy.typing import NDArray

from mltui import (
    Algorithm,
    Dataset,
    Floats,
    Step,
    Value,
    counted,
    format_number,
    parallel,
    param,
    thread_limit,
)
from mltui_builtin.svm.dual import Solution
from mltui_builtin.svm.machines import MAX_DEGREE, SupportVectorModel
from mltui_builtin.svm.smo import WHOLE, Smo
from mltui_builtin.svm.training import Training
from mltui_builtin.svm.views import support_marks

Form: TypeAlias = tuple[bool, float | None, int, float]

# For regression, in standard deviations of the target.
_AUTO_C = 3.0
_AUTO_EPSILON = 0.1
_SINGLE_STEPS = 20
_STRIDE = 1.2


class SVM(Algorithm):
    """Find the boundary with the widest margin, or the flattest curve with most rows in a tube.

    With more than two classes, there is one machine for each pair of them.
    """

    name = "svm"
    title = "Support vector machine"
    tasks = ("regression", "classification")
    sklearn = "SVC, SVR"
    wants_scaled = True
    takes_sparse = True
    takes_weights = True
    thread_safe = True
    compiled = True
    cost = 6

    kernel: Literal["auto", "linear", "poly", "rbf"] = param(
        "auto",
        help="The boundary's shape: flat, polynomial, or any smooth one (rbf). "
        "auto is linear where there is text, and otherwise rbf.",
    )
    C: float | Literal["auto"] = param(
        "auto",
        above=0,
        high=1e15,
        log=True,
        symbol="C",
        grid=(0.1, 0.3, 1.0, 3.0, 10.0, 100.0),
        help="The cost of a row inside the margin; more fits the rows more closely. "
        "auto is 1, or for regression 3 standard deviations of the target.",
    )
    gamma: float | Literal["scale"] = param(
        "scale",
        above=0,
        high=1e15,
        log=True,
        symbol="γ",
        help="How quickly a row's influence fades with distance, for rbf and poly. "
        "scale is 1 / (columns × variance).",
    )
    degree: int = param(3, low=1, high=MAX_DEGREE, step=1, symbol="d", help="The degree of poly.")
    coef0: float = param(
        1.0,
        low=0,
        high=1000,
        step=0.5,
        symbol="r",
        help="The constant in poly's (γ·a·b + r)ᵈ. At 0, the lower powers drop out.",
    )
    epsilon: float | Literal["auto"] = param(
        "auto",
        low=0,
        high=1e15,
        log=True,
        symbol="ε",
        task="regression",
        help="Errors up to this size cost nothing. auto is 0.1 standard deviations of the target.",
    )
    max_iter: int = param(
        2_000_000, low=1, high=10**9, log=True, help="The most steps that the solver may take."
    )

    def fit(self, data: Dataset) -> SupportVectorModel:
        return self._fit_alike([self], data)[0]

    @classmethod
    def sweep(cls, candidates: Sequence[Self], train: Dataset, X: Floats) -> Iterable[NDArray[Any]]:
        """Candidates with the same kernel share its values."""
        outputs = {}
        forms = {candidate: candidate._form(train) for candidate in candidates}
        for form in set(forms.values()):
            alike = [candidate for candidate in forms if forms[candidate] == form]
            for candidate, model in zip(alike, cls._fit_alike(alike, train), strict=True):
                outputs[candidate] = model.outputs(X, train.task)
        return [outputs[candidate] for candidate in candidates]

    @classmethod
    def _fit_alike(cls, alike: Sequence[Self], data: Dataset) -> list[SupportVectorModel]:
        training = Training(data, *alike[0]._form(data))
        settings = [(*each._costs(training), each.max_iter) for each in alike]
        # Newton's small steps hold the GIL, so threads would only take turns at it.
        with thread_limit(None if training.uses_smo(0) or not training.dense else 1):
            solved = parallel(lambda m: training.solve(m, settings), range(len(training.rows)))
        return [each._model(training, [s[i] for s in solved]) for i, each in enumerate(alike)]

    def steps(self, data: Dataset) -> Iterator[Step]:
        """SMO, paused after every pair at first and then ever more seldom."""
        training = Training(data, *self._form(data))
        machines = range(len(training.rows))
        if data.n_rows > WHOLE or not all(map(training.uses_smo, machines)):
            model = self.fit(data)
            yield Step(model, _outcome(model, data), [support_marks(model.support)])
            return
        costs = self._costs(training)
        solvers = [Smo(training.problem(m, *costs), training.cache(m)) for m in machines]
        until = 1
        while True:
            model = self._model(training, [solver.run(until) for solver in solvers])
            marks = [support_marks(model.support)]
            if model.converged or until == self.max_iter:
                yield Step(model, _outcome(model, data), marks)
                return
            machine = next(m for m in machines if not solvers[m].converged)
            yield Step(model, _arithmetic(solvers[machine], training), marks)
            until = min(until + 1 if until < _SINGLE_STEPS else int(until * _STRIDE), self.max_iter)

    def grid(self, data: Dataset) -> Mapping[str, Sequence[Value]]:
        """C in the target's units, and γ around the value of "scale"."""
        training = Training(data, *replace(self, gamma="scale")._form(data))
        costs = (0.01, 0.1, 1, 10) if training.linear else (0.1, 0.3, 1, 3, 10, 100)
        grid = {"C": [_rounded(cost * training.unit) for cost in costs]}
        if not training.linear:
            grid["gamma"] = [_rounded(share * training.form[0]) for share in (0.1, 0.3, 1, 3)]
        return grid

    def practical_rows(self) -> int | None:
        return None if self.kernel == "linear" else 20_000

    def _form(self, data: Dataset) -> Form:
        """The arguments that `Training` takes to describe the kernel."""
        linear = self.kernel == "linear"
        if self.kernel == "auto":
            linear = any(feature.kind == "word" for feature in data.features)
        gamma = None if self.gamma == "scale" else self.gamma
        return linear, gamma, self.degree if self.kernel == "poly" else 0, self.coef0

    def _costs(self, training: Training) -> tuple[float, float]:
        """C and ε, in the solvers' units."""
        if training.data.n_classes:
            return 1.0 if self.C == "auto" else self.C, 0.0
        return (
            _AUTO_C if self.C == "auto" else self.C / training.unit,
            _AUTO_EPSILON if self.epsilon == "auto" else self.epsilon / training.unit,
        )

    def _model(self, training: Training, solutions: list[Solution]) -> SupportVectorModel:
        cost, epsilon = self._costs(training)
        used: dict[str, Value] = {"C": cost * training.unit}
        if self.kernel == "auto":
            used["kernel"] = "linear" if training.linear else "rbf"
        if not training.linear:
            used["gamma"] = training.form[0]
        if not training.data.n_classes:
            used["epsilon"] = epsilon * training.unit
        return training.model(solutions, epsilon, used)


def _rounded(value: float) -> float:
    return min(float(f"{value:.2g}"), 1e15)


def _arithmetic(solver: Smo, training: Training) -> str:
    *_, gap, curvature, step = solver.last
    wanted, taken = format_number(gap * training.unit, 3), format_number(step * training.unit, 3)
    move = f"{wanted} ÷ {format_number(curvature, 3)} (the kernel's curvature)"
    move += f" = {taken}" if step * curvature > gap * (1 - 1e-9) else f", cut to {taken} by C"
    return (
        f"Step {solver.moves:,}: two rows disagree by {wanted} on where the margin belongs. "
        f"Their pull on it changes by {move}."
    )


def _outcome(model: SupportVectorModel, data: Dataset) -> str:
    ending = "No pair of rows can improve the fit." if model.converged else "Stopped at max_iter."
    spare = data.n_rows - len(model.support)
    rest = f"; removing the other {spare:,} would not move it" * bool(spare)
    return f"{ending} It rests on {counted(len(model.support), 'support vector')}{rest}."
