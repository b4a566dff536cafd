"""Which figures a training has, by name. None is computed until it is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from mltui.contract.errors import InputError, listed, unknown
from mltui.contract.params import Param
from mltui.contract.threads import thread_limit
from mltui.contract.views import Influence, Marks, Table, View
from mltui.contract.wording import format_number
from mltui.workflows.figures import classes, errors, reliability
from mltui.workflows.figures.fit import fit_plot, regions_plot
from mltui.workflows.figures.framing import axis_columns
from mltui.workflows.training import Training

_THRESHOLD = Param("The threshold", None, "float", low=0, high=1)


class Gallery:
    """A figure is asked for as `name`, or with a choice: `fit:age`, `regions:a,b`, `roc:0.3`."""

    def __init__(self, training: Training) -> None:
        self.training, self.problem = training, training.problem
        self.axes = axis_columns(self.problem)
        held_out = training.held_out
        self.rows = held_out.outcomes if held_out else training.fitted
        self.figures: dict[str, Callable[[str], View]] = {}
        if self.problem.classes:
            self._add_for_classes()
        else:
            self._add_for_numbers()
        self._add_for_any_model()

    def figure(self, wanted: str) -> View:
        name, _, choice = wanted.partition(":")
        name = name.strip().casefold().replace("-", "_")
        if name not in self.figures:
            raise unknown("figure", name, self.figures)
        with thread_limit(self.problem.request.jobs):
            return replace(self.figures[name](choice), name=name)

    def select(self, wanted: Sequence[str]) -> list[View]:
        """The figures for --plot, which also takes `all` and `none`."""
        if not wanted:
            own = [v.name for v in self.training.views if v.name in self.figures]
            wanted = [*own[:1], next(iter(self.figures)), *{"confusion"} & self.figures.keys()]
        names = self.figures if "all" in wanted else dict.fromkeys(wanted)
        return [self.figure(name) for name in names if name != "none"]

    def _add_for_numbers(self) -> None:
        fit = self.training.residuals
        if self.axes:
            self.figures["fit"] = self._fit
        self._add_judged(predicted=errors.predicted_plot, residuals=errors.residuals_plot)
        self._add_own()
        if fit:
            self._add("assumptions", self._assumptions)
        self._add_judged(qq=errors.qq_plot, scale=errors.scale_plot)
        if fit:
            # The assumptions are about the fit to all rows, on the scale that it was fitted on.
            own = replace(self.rows, actual=fit.fitted + fit.errors, predicted=fit.fitted)
            target = self.training.prepared.data.target
            self._add("residuals", errors.residuals_plot, own, target)
            self._add("qq", errors.qq_plot, own, target)
            self._add("scale", errors.scale_plot, own, target)
            self._add("leverage", errors.leverage_plot, fit, self.problem.file_rows)
            self._add("order", errors.order_plot, fit)
            if len(fit.influence.terms) > 1:
                self._add("vif", errors.vif_bars, fit)

    def _add_for_classes(self) -> None:
        if len(self.axes) > 1:
            self.figures["regions"] = self._regions
        self.figures["confusion"] = lambda _: self._judged(
            classes.confusion_matrix(self.rows, self.problem.classes)
        )
        curves = {"roc": classes.roc_plot}
        later: dict[str, Callable[..., View]] = {
            "precision_recall": classes.precision_recall_plot,
            "calibration": classes.calibration_plot,
        }
        for group in (curves, later):
            if self.rows.probabilities is not None:
                self.figures |= {name: partial(self._curve, plot) for name, plot in group.items()}
            self._add_own()
        if self.axes:
            self.figures["fit"] = self._fit

    def _add_for_any_model(self) -> None:
        training = self.training
        held_out, costly = training.held_out, (self.problem, training.algorithm, training.metric)
        if held_out and len(held_out.by_fold(training.metric)) > 1:
            self._add("folds", reliability.fold_bars, held_out, training.metric)
        if held_out:
            self._add("worst", reliability.worst_rows, self.problem, held_out)
        self._add("permutation", reliability.permutation_importance, *costly)
        self._add("learning", reliability.learning_curve, *costly)

    def _add_own(self) -> None:
        for view in self.training.views:
            if not isinstance(view, Marks | Influence) and view.name != "influence":
                self._add(view.name, self.training.resolved, view)

    def _add(self, name: str, build: Callable[..., View], *arguments: object) -> None:
        self.figures[name] = lambda _: build(*arguments)

    def _add_judged(self, **plots: Callable[..., View]) -> None:
        for name, plot in plots.items():
            self._add(name, lambda plot: self._judged(plot(self.rows, self.problem.target)), plot)

    def _judged(self, view: View) -> View:
        rows = "validation" if self.training.held_out else "training"
        return replace(view, title=f"{view.title}, on {rows} rows")

    def _curve(self, plot: Callable[..., View], choice: str) -> View:
        threshold = _THRESHOLD.parse(choice) if choice else self.problem.request.threshold
        return self._judged(
            plot(self.rows, self.problem.classes, 0.5 if threshold is None else threshold)
        )

    def _fit(self, choice: str) -> View:
        (x,) = self._chosen_axes(choice, 1)
        return fit_plot(self.training.pipeline, self.problem, x, self.training.views)

    def _regions(self, choice: str) -> View:
        x, y = self._chosen_axes(choice, 2)
        return regions_plot(self.training.pipeline, self.problem, x, y, self.training.views)

    def _chosen_axes(self, choice: str, count: int) -> list[str]:
        chosen = [column.name for column in self.problem.table.named([choice])] if choice else []
        for name in chosen:
            if name not in self.axes:
                raise InputError(f"'{name}' cannot be an axis. Choose from {listed(self.axes)}.")
        return list(dict.fromkeys([*chosen, *self.axes]))[:count]

    def _assumptions(self) -> View:
        rows = [
            [
                check.name.replace("_", " "),
                "–" if check.message.startswith("Not judged") else check.verdict,
                (
                    f"{check.test} {format_number(check.statistic, 3)}. "
                    if check.statistic is not None
                    else ""
                )
                + check.message
                + (f" See {check.figure}." if check.verdict != "ok" else ""),
            ]
            for check in self.training.assumptions
        ]
        return Table(
            "Assumptions of least squares", ("assumption", "verdict", "what was seen"), rows
        )
