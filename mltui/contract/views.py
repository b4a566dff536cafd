"""Figures as plain data. A view says what to show; the host draws it at any size."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

if TYPE_CHECKING:
    from mltui.contract.arrays import Floats, Ints

Cell: TypeAlias = str | int | float | None
Span: TypeAlias = tuple[float, float]
Style: TypeAlias = Literal["points", "line", "guide", "marks", "cursor"]
Numbers: TypeAlias = "Floats | Ints | Sequence[float]"


@dataclass(frozen=True, eq=False)
class View:
    """`name` is one short word for its tab and for `--plot`; `note` is a line shown beneath."""

    title: str
    name: str = field(default="", kw_only=True)
    note: str = field(default="", kw_only=True)


@dataclass(frozen=True, eq=False)
class Text(View):
    """Plain text, such as an equation. Long lines wrap."""

    text: str


@dataclass(frozen=True, eq=False)
class Markdown(View):
    """A lesson's prose."""

    source: str


@dataclass(frozen=True, eq=False)
class Table(View):
    """Rows of cells. Numbers are rounded and aligned by the host; `highlight` lists row indices."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    highlight: Sequence[int] = ()

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError("each row of a Table needs one cell for each column")


@dataclass(frozen=True, eq=False)
class Bars(View):
    """Horizontal bars in the given order, so put the most important first.

    With `spreads`, each value is a point with that much either side, and zero need not be in view.
    """

    labels: Sequence[str]
    values: Numbers
    axis: str = ""
    spreads: Numbers | None = None

    def __post_init__(self) -> None:
        if len(self.labels) != len(self.values):
            raise ValueError("Bars need one value for each label")


@dataclass(frozen=True, eq=False)
class Series:
    """Part of a `Plot`. A series with no label stays out of the legend.

    Styles: `points`; `line`; `guide`, a quiet line for reference; `marks`, rings that single
    points out; `cursor`, a cross. NaN breaks a line, so one series can hold many segments.
    `color` is an index into the palette; by default each series takes the next one. `sizes`, for
    points, draws the heavier ones larger.
    """

    label: str
    x: Numbers
    y: Numbers
    style: Style = "line"
    color: int | None = None
    sizes: Numbers | None = None

    def __post_init__(self) -> None:
        if len(self.x) != len(self.y):
            raise ValueError("a Series needs one y for each x")
        if self.style not in get_args(Style):
            raise ValueError(f"a Series' style is one of {get_args(Style)}")
        if not isinstance(self.color, Integral | None):
            raise ValueError("a Series' color is a whole number: a place in the palette")


@dataclass(frozen=True, eq=False)
class Regions:
    """Class probabilities (rows, columns, classes) on an even grid over a plot's limits.

    Row 0 is the bottom. Where `margin` (rows, columns) is given, its -1 and +1 contours are drawn.
    """

    probabilities: Floats
    margin: Floats | None = None


@dataclass(frozen=True, eq=False)
class Plot(View):
    """Series on two axes, over an optional background that needs both limits to be given.

    `surface` is a grid like that of `Regions`, of values such as a loss, shaded from low to high.
    """

    x_label: str
    y_label: str
    series: Sequence[Series]
    x_limits: Span | None = None
    y_limits: Span | None = None
    log_x: bool = False
    log_y: bool = False
    regions: Regions | None = None
    surface: Floats | None = None


@dataclass(frozen=True, eq=False)
class Heatmap(View):
    """A shaded grid of `values` (rows, columns). NaN is an empty cell; `best` is (row, column)."""

    x_label: str
    y_label: str
    columns: Sequence[str]
    rows: Sequence[str]
    values: Floats
    best: tuple[int, int] | None = None
    lower_is_better: bool = False


@dataclass(frozen=True, eq=False)
class Confusion(View):
    """`counts[i][j]` rows of the class `labels[i]` were predicted to be `labels[j]`."""

    labels: Sequence[str]
    counts: Sequence[Sequence[int]]


@dataclass(frozen=True, eq=False)
class Rule:
    """A node of a `Tree`: its condition, what it concludes, and the class that colours it."""

    condition: str
    outcome: str = ""
    children: Sequence[Rule] = ()
    color: int | None = None


@dataclass(frozen=True, eq=False)
class Tree(View):
    """Nested rules. Keep it to what a person can read: about 60 nodes."""

    root: Rule


@dataclass(frozen=True)
class Term:
    """A coefficient in the user's units. Only an unpenalised fit has more than an estimate."""

    term: str
    estimate: float
    std_error: float | None = None
    statistic: float | None = None
    p_value: float | None = None
    lower: float | None = None
    upper: float | None = None


@dataclass(frozen=True, eq=False)
class Coefficients(View):
    """The terms of a model, and `statistics` of the whole fit such as `adjusted_r2`."""

    terms: Sequence[Term]
    statistics: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Influence(View):
    """What the assumption checks need from a least-squares fit. They draw it; it has no tab.

    `design` is (rows, terms) of full rank, without the intercept, and `terms` names its columns.
    `leverage` is the diagonal of the hat matrix, and `n_parameters` counts the intercept too.
    """

    design: Floats
    terms: Sequence[str]
    leverage: Floats
    n_parameters: int


@dataclass(frozen=True, eq=False)
class Marks(View):
    """Training rows to single out on the figure of the fit, such as support vectors.

    With `sizes`, one for each of `rows`, the heavier rows are drawn larger instead of ringed.
    """

    rows: Ints | Sequence[int]
    sizes: Floats | None = None


@dataclass(frozen=True, eq=False)
class Deferred(View):
    """A costly view, computed only when someone opens it. Give it the same `name`."""

    compute: Callable[[], View]
