"""A table turned into a question: which column to predict, from which, on which rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mltui.contract.arrays import Floats, Ints
from mltui.contract.dataset import TASKS, Task
from mltui.contract.errors import InputError, listed, unknown
from mltui.contract.findings import Finding
from mltui.contract.wording import counted, format_number
from mltui.data import limits
from mltui.data.encoders import MOST_LEVELS
from mltui.data.groups import fold_groups
from mltui.data.kinds import names
from mltui.data.kinds.labels import match_labels
from mltui.data.request import Request
from mltui.data.table import Column, Table

_MOST_GUESSED_CLASSES = 10


@dataclass(frozen=True, eq=False)
class Problem:
    """`table` holds only usable rows, and `file_rows` gives each one's position in the file.

    For classification, `y` holds codes into `classes`. Rows that share one of `groups` must share
    a fold. `positive` is a class code, when there are two classes or the user named one.
    """

    table: Table
    file_rows: Ints
    target: str
    task: Task
    y: NDArray[Any]
    classes: tuple[str, ...]
    positive: int | None
    features: tuple[str, ...]
    weights: Floats | None
    groups: Ints | None
    times: Floats | None
    request: Request
    findings: tuple[Finding, ...]

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def columns(self) -> list[Column]:
        return [self.table[name] for name in self.features]

    def unadjusted(self) -> Self:
        """For the plain guess, which is the score to beat whatever the model was given."""
        plain = replace(self.request, balance=False, threshold=None, log_target=False)
        return replace(self, request=plain)

    def take(self, rows: Ints) -> Self:
        def some(values: Any) -> Any:
            return None if values is None else values[rows]

        per_row = ("file_rows", "y", "weights", "groups", "times")
        taken = {name: some(getattr(self, name)) for name in per_row}
        return replace(self, table=self.table.take(rows), **taken)


def pose(table: Table, request: Request, tasks: tuple[str, ...] = TASKS) -> Problem:
    """The problem that a request sets, for an algorithm that can do `tasks`."""
    if request.target is None:
        last = table.columns[-1].name
        raise InputError(f"Name the column to predict with -t, such as the last one, '{last}'.")
    target = table[request.target].settled()
    file_rows, findings = _usable_rows(table, target, request)
    if len(file_rows) < table.n_rows:
        table = table.take(file_rows)
        target = table[target.name]
    task = _choose_task(target, request, tasks)
    y, classes = _classes(target) if task == "classification" else (_numbers(target, request), ())
    features, left_out = choose_features(table, target.name, request)
    if not features:
        raise InputError(f"No column is left to predict '{target.name}' from. {_why(left_out)}")
    findings += left_out
    findings += [finding for column in (*features, target) for finding in column.findings]

    groups, about_groups = fold_groups(table, target, request)
    used = {column.name: column.settled() for column in features}
    return Problem(
        table=replace(table, columns=tuple(used.get(c.name, c) for c in table.columns)),
        file_rows=file_rows,
        target=target.name,
        task=task,
        y=y,
        classes=classes,
        positive=_positive(y, classes, request),
        features=tuple(used),
        weights=table[request.weight].values if request.weight else None,
        groups=groups,
        times=table[request.time].values if request.time else None,
        request=request,
        findings=(*table.findings, *findings, *about_groups),
    )


def guess_task(target: Column) -> Task:
    if target.labels is not None or (target.distinct == 2 and len(target.values) > 3):
        return "classification"
    values = target.values[~target.absent]
    few = target.distinct <= min(_MOST_GUESSED_CLASSES, len(values) / 5)
    return "classification" if few and (values == np.floor(values)).all() else "regression"


def choose_features(
    table: Table, target: str | None, request: Request
) -> tuple[list[Column], list[Finding]]:
    """The columns to learn from, and a finding for those left out unasked."""
    dropped = table.named(request.drop)
    if request.features:
        named = table.named(request.features)
        if any(column.name == target for column in named):
            raise InputError(f"'{target}' is the target, so it cannot be a feature too.")
        return [_as_feature(column) for column in named if column not in dropped], []
    roles = [table[name] for name in (target, request.weight, request.group) if name]
    candidates = [column for column in table.columns if column not in (*dropped, *roles)]
    constant = [column for column in candidates if _is_constant(column)]
    ids = [column for column in candidates if _identifies(column) and column not in constant]
    features = [column for column in candidates if column not in (*constant, *ids)]
    if not features:
        features, ids = [_as_feature(column) for column in ids], []
    reasons = (
        ("identifier", ids, "an identifier tells rows apart but cannot predict", "leakage"),
        ("constant", constant, "a column that never varies tells nothing", "preprocessing"),
    )
    findings = []
    for code, columns, reason, lesson in reasons:
        if unused := tuple(column.name for column in columns):
            findings.append(Finding(code, f"Left out {listed(unused)}: {reason}.", unused, lesson))
    return features, findings


def _identifies(column: Column) -> bool:
    """A key counts as one if the values that would get a level are a tenth of its rows at most."""
    if column.kind != "category" or not names.is_key(column.name):
        return column.kind == "id"
    commonest = np.sort(np.bincount(column.values[~column.absent]))[-MOST_LEVELS:]
    return bool(commonest.sum() < 0.1 * np.count_nonzero(~column.absent))


def _is_constant(column: Column) -> bool:
    if column.labels is not None:  # A missing label is a level of its own.
        return bool((column.values == column.values[0]).all())
    return not np.fmin.reduce(column.values) < np.fmax.reduce(column.values)


def _as_feature(column: Column) -> Column:
    if column.kind != "id":
        return column
    return column.with_kind("number" if column.labels is None else "category")


def _why(left_out: list[Finding]) -> str:
    return " ".join(f.message for f in left_out) or "If there are more columns, set --sep."


def _usable_rows(table: Table, target: Column, request: Request) -> tuple[Ints, list[Finding]]:
    unusable = {f"no value of '{target.name}'": target.absent}
    for flag, name in (("--weight", request.weight), ("--time", request.time)):
        if name:
            column = table[name].settled()
            if column.labels is not None:
                raise InputError(f"{flag} needs numbers or dates, but '{name}' holds labels.")
            unusable[f"no value of '{column.name}'"] = column.absent
    if request.weight:
        weights = table[request.weight].values
        if (weights < 0).any():
            raise InputError(f"Weights cannot be negative, but some in '{request.weight}' are.")
        unusable["a weight of 0"] = weights == 0
    findings = [
        Finding("rows_set_aside", f"Set aside {counted(n, 'row')} with {why}.", (), "preprocessing")
        for why, rows in unusable.items()
        if (n := int(rows.sum()))
    ]
    usable = np.flatnonzero(~np.logical_or.reduce(list(unusable.values())))
    if len(usable) < 2:
        have = counted(len(usable), "row")
        why = "".join(f" {f.message}" for f in table.findings if f.code == "uncalculated_formulas")
        raise InputError(
            f"Learning needs at least 2 rows with a '{target.name}'; found {have}.{why}"
        )
    return usable, findings


def _choose_task(target: Column, request: Request, tasks: tuple[str, ...]) -> Task:
    guess = guess_task(target)
    wanted = request.task or (guess if guess in tasks else tasks[0])
    if wanted not in tasks:
        raise InputError(f"{request.model} does {listed(tasks)}, not {wanted}.")
    who = request.model or listed(request.models)
    because = "" if request.task else f"{who} can do only {wanted}, but "
    if wanted == "regression":
        if target.labels is not None or target.kind == "date":
            example = f"such as '{target.cell(0)[:30]}'"
            raise InputError(
                f"{because or 'Regression needs numbers, but '}'{target.name}' holds "
                f"{'dates' if target.kind == 'date' else 'labels'}, {example}."
            )
        return "regression"
    if guess == "regression" and not request.task and target.distinct > len(target.values) / 5:
        raise InputError(
            f"{because}'{target.name}' holds {target.distinct:,} different numbers. "
            "Choose a regression model."
        )
    return "classification"


def _classes(target: Column) -> tuple[Ints, tuple[str, ...]]:
    if target.distinct > max(len(target.values) / 2, 10):
        stray = " ".join(finding.message for finding in target.findings)
        raise InputError(
            stray
            or f"'{target.name}' has {target.distinct:,} different values in "
            f"{len(target.values):,} rows, too many to be classes. Choose another target."
        )
    limits.require_within(target.distinct, limits.CLASSES, "classes", "Merge the rare ones.")
    category = target.as_category()
    present = np.flatnonzero(np.bincount(category.values))
    classes = tuple((category.labels or ())[code] for code in present.tolist())
    if len(classes) < 2:
        raise InputError(
            f"'{target.name}' is always '{classes[0]}' where it is filled, so there is nothing to "
            "learn. If a blank stands for another class, write that in."
        )
    return np.searchsorted(present, category.values), classes


def _numbers(target: Column, request: Request) -> Floats:
    y: Floats = target.values
    if y.min() == y.max():
        raise InputError(
            f"'{target.name}' is always {format_number(y[0])}, so there is nothing to learn."
        )
    if request.log_target and (count := int((y <= 0).sum())):
        raise InputError(
            f"--log-target needs values above 0, but '{target.name}' is 0 or less in "
            f"{counted(count, 'row')}."
        )
    return y


def _positive(y: NDArray[Any], classes: tuple[str, ...], request: Request) -> int | None:
    if not classes:
        for flag in ("positive", "threshold", "balance"):
            if getattr(request, flag) is not getattr(Request, flag):
                raise InputError(f"--{flag} is for classes, but the target is a number.")
        return None
    if request.log_target:
        raise InputError("--log-target is for numbers, but the target holds classes.")
    if request.threshold is not None and len(classes) != 2:
        raise InputError(f"--threshold needs two classes, but there are {len(classes)}.")
    if request.positive is not None:
        code = int(match_labels([request.positive], classes)[0])
        if code < 0:
            raise unknown("class", request.positive, classes)
        return code
    # On a tie the later label wins, as yes, true and 1 are.
    return int(2 * y.sum() <= len(y)) if len(classes) == 2 else None
