"""A few hundred rows of a sample or of the reader's own data, for a figure to draw from."""

import os
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from mltui.catalog import catalog
from mltui.contract.errors import unknown
from mltui.data.encoders import Number
from mltui.data.problem import Problem, pose
from mltui.data.reader import read_table
from mltui.data.request import Piped, Request
from mltui.data.shapes import SHAPES
from mltui.data.table import Column, Reading, Table
from mltui.workflows.figures.framing import axis_columns, sample_of
from mltui.workflows.sources import fingerprint, open_table, with_target

_ROWS = 500
_TEXTS = 1_800


@dataclass(frozen=True, eq=False)
class Pool:
    problem: Problem

    @cached_property
    def numbers(self) -> list[str]:
        """The numeric columns, the most telling first."""
        return axis_columns(self.problem)

    def columns(self, most: int) -> tuple[str, ...]:
        """Numbers if there are any, since they can be drawn; or else a text, or else categories."""
        texts = [column.name for column in self.problem.columns if column.kind == "text"]
        return tuple(self.numbers[:most] or texts[:1] or self.problem.features[:12])


def sample_pool(name: str) -> Pool:
    samples = catalog().samples
    if name not in samples:
        raise unknown("shape or sample", name, [*SHAPES, *samples])
    return _sample_pool(name)


@lru_cache(maxsize=12)
def _sample_pool(name: str) -> Pool:
    # Not through `open_table`, which would drop the reader's own table to make room.
    sample = catalog().samples[name]
    request = Request(name, target=sample.target, task=sample.task)
    return _pool(pose(read_table(sample.path, request, name), request))


def own_pool(request: Request) -> Pool:
    request = replace(with_target(request).only("reading", "problem", "validation"), test=None)
    if isinstance(request.data, str | os.PathLike | Piped):
        return _file_pool(request, fingerprint(request))
    return _pool(pose(open_table(request), request))


@lru_cache(maxsize=1)
def _file_pool(request: Request, _: object) -> Pool:
    return _pool(pose(open_table(request), request))


def _pool(problem: Problem) -> Pool:
    is_text = all(column.kind == "text" for column in problem.columns)
    problem = problem.take(sample_of(problem.n_rows, _TEXTS if is_text else _ROWS))
    table = Table(problem.table.name, tuple(map(_plain, problem.columns)))
    bare = replace(problem, table=table, weights=None, groups=None, times=None)
    return Pool(replace(bare, request=Request(), findings=()))


def _plain(column: Column) -> Column:
    """A date as a year with its fraction, and only the labels that the sampled rows use."""
    if column.labels is None:
        values = Number.values(column, np.arange(len(column.values)))
        return Column(column.name, Reading("number"), values)
    used = np.unique(column.values[~column.absent])
    codes = np.where(column.absent, -1, np.searchsorted(used, column.values))
    return replace(column, values=codes, labels=[column.labels[code] for code in used.tolist()])
