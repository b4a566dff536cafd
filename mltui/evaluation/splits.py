"""Dividing rows into those that train and those that judge."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mltui.contract.arrays import Ints
from mltui.contract.errors import InputError, listed
from mltui.contract.findings import Finding
from mltui.contract.wording import counted
from mltui.data.problem import Problem

FOLDS = 5
TEST_SIZE = 0.2
LESSONS = {
    "kfold": "kfold",
    "stratified": "stratified_kfold",
    "holdout": "holdout",
    "loo": "loocv",
    "group": "kfold",
    "time": "kfold",
    "none": "overfitting",
}


@dataclass(frozen=True, eq=False)
class Validation:
    """`fold` gives, for each row, the fold in which it is held out, or -1 if it never is."""

    scheme: str
    fold: Ints
    description: str
    findings: tuple[Finding, ...] = ()

    @property
    def n_folds(self) -> int:
        return int(self.fold.max()) + 1

    @property
    def held_out(self) -> Ints:
        return np.flatnonzero(self.fold >= 0)

    def split(self, fold: int) -> tuple[Ints, Ints]:
        """The training rows and the validation rows of one fold."""
        trains = self.fold < fold if self.scheme == "time" else self.fold != fold
        return np.flatnonzero(trains), np.flatnonzero(self.fold == fold)


def plan(problem: Problem) -> Validation:
    """The validation that the problem's request asks for."""
    request = problem.request
    scheme = _scheme(problem)
    if scheme == "none":
        return Validation(scheme, np.full(problem.n_rows, -1), "no validation")
    if scheme == "holdout":
        return hold_out(problem, request.test_size or TEST_SIZE)
    units = _units(problem)
    available = int(units.max()) + 1
    if scheme == "time" and problem.times is not None:
        available = len(np.unique(problem.times)) - 1
    if available < (1 if scheme == "time" else 2):
        what = "different times" if scheme == "time" else "groups of rows"
        raise InputError(f"Validation needs at least 2 {what}. Use --cv none to fit without it.")
    if scheme == "loo":
        return Validation(scheme, units, f"leave-one-out, {available:,} fits")
    wanted = request.folds or FOLDS
    folds = min(wanted, available)
    findings = []
    if folds < wanted:
        few = "groups" if request.group else "rows"
        message = f"There are too few {few} for {wanted} folds, so {folds} were used."
        findings.append(Finding("adjusted", message, (), "kfold"))
    if scheme == "time":
        fold = _by_time(problem, folds)
        description = f"{fold.max() + 1} folds in the order of {request.time}"
        description += f", whatever the {request.group}" * bool(request.group)
    elif request.group:
        fold = _balance_groups(units, folds, request.seed)
        description = f"{folds} folds, each {request.group} in one"
    else:
        fold = np.empty(available, dtype=np.int64)
        fold[_shuffled(problem, units, scheme == "stratified")] = np.arange(available) % folds
        fold = fold[units]
        description = f"{folds} {'stratified' if scheme == 'stratified' else 'shuffled'} folds"
    findings += _drift(problem) if scheme != "time" else []
    return Validation(scheme, fold, description, (*findings, *_tiny_classes(problem, folds)))


def hold_out(problem: Problem, share: float) -> Validation:
    """One split. It keeps groups whole and classes in proportion; in time, it takes the end."""
    if problem.times is not None:
        cut = np.quantile(problem.times, 1 - share, method="higher")
        held = problem.times >= cut
    else:
        units = _units(problem)
        order = _shuffled(problem, units, stratify=bool(problem.classes))
        count = min(max(round(share * len(order)), 1), len(order) - 1)
        evenly = ((np.arange(count) + 0.5) * len(order) / max(count, 1)).astype(np.int64)
        held = np.isin(units, order[evenly])
    if held.all() or not held.any():
        raise InputError("There are too few different rows, groups or times to hold any out.")
    description = f"{counted(int(held.sum()), 'row')} held out"
    return Validation("holdout", np.where(held, 0, -1), description, _tiny_classes(problem, 2))


def _scheme(problem: Problem) -> str:
    request = problem.request
    usual = "stratified" if problem.classes else "kfold"
    scheme = request.cv or ("time" if request.time else "group" if request.group else usual)
    if scheme == "stratified" and not problem.classes:
        raise InputError("Only classes can be stratified. Use --cv kfold for a number.")
    for needs in ("group", "time"):
        if scheme == needs and not getattr(request, needs):
            raise InputError(f"--cv {needs} needs a column: name it with --{needs}.")
    return scheme


def _units(problem: Problem) -> Ints:
    """What is dealt into folds, numbered from 0: rows, or groups that must stay together."""
    if problem.groups is None:
        return np.arange(problem.n_rows)
    units: Ints = np.unique(problem.groups, return_inverse=True)[1]
    return units


def _shuffled(problem: Problem, units: Ints, stratify: bool) -> Ints:
    """The units in random order; if stratified, with those of one class next to each other."""
    order = np.random.default_rng(problem.request.seed).permutation(int(units.max()) + 1)
    if not stratify:
        return order
    # Classes go by first appearance, so that renaming them moves no row to another fold.
    first_row = np.zeros(len(problem.classes), dtype=np.int64)
    first_row[problem.y[::-1]] = np.arange(problem.n_rows)[::-1]
    stratum = np.empty(len(order), dtype=np.int16)
    stratum[units] = first_row.argsort().argsort()[problem.y]
    return order[np.argsort(stratum[order], kind="stable")]


def _balance_groups(units: Ints, folds: int, seed: int) -> Ints:
    """Each group, from the largest down, goes to the fold that has the fewest rows."""
    sizes = np.bincount(units)
    order = np.random.default_rng(seed).permutation(len(sizes))
    loads = [(0, fold) for fold in range(folds)]
    fold_of = np.empty(len(sizes), dtype=np.int64)
    for group in order[np.argsort(-sizes[order], kind="stable")].tolist():
        load, fold_of[group] = loads[0]
        heapq.heapreplace(loads, (load + int(sizes[group]), loads[0][1]))
    return fold_of[units]


def _by_time(problem: Problem, folds: int) -> Ints:
    """Equal blocks of time, of which the first only trains. Equal times stay together."""
    assert problem.times is not None
    earlier = np.searchsorted(np.sort(problem.times), problem.times)
    block = earlier * (folds + 1) // problem.n_rows
    if not block.any():
        block = earlier == earlier.max()
    fold: Ints = np.unique(block, return_inverse=True)[1] - 1
    return fold


def _drift(problem: Problem) -> Iterator[Finding]:
    """Shuffled folds let a model see the future, which matters if the target moves with time."""
    y = problem.y == np.bincount(problem.y).argmax() if problem.classes else problem.y
    for column in (column for column in problem.columns if column.kind == "date"):
        is_late = column.values > np.nanmedian(column.values)
        if 0 < is_late.sum() < len(y):
            change = abs(y[is_late].mean() - y[~is_late].mean())
            if change > y.std() * max(0.2, 6 / np.sqrt(len(y))):
                message = (
                    f"'{problem.target}' moves with '{column.name}', and the folds mix early and "
                    "late rows. For a score that holds for later dates, validate with --time."
                )
                yield Finding("mixed_dates", message, (column.name,), "kfold")


def _tiny_classes(problem: Problem, folds: int) -> tuple[Finding, ...]:
    if not problem.classes:
        return ()
    counts = np.bincount(problem.y, minlength=len(problem.classes))
    tiny = [
        f"'{label}' has {counted(int(count), 'row')}"
        for label, count in zip(problem.classes, counts, strict=True)
        if 0 < count < min(folds, FOLDS)
    ]
    message = (
        f"{listed(tiny)}: too few to be learned and judged. Find more rows or, if it is a slip, "
        f"set it aside with --missing '{problem.target}=LABEL'."
    )
    return (Finding("tiny_class", message, (problem.target,), "stratified_kfold"),) if tiny else ()
