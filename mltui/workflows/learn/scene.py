"""What the reader has done to a lesson's figure, and the figure that results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mltui.contract.params import Param, Value
from mltui.contract.views import View
from mltui.data.request import Request

Point = tuple[float, float]


@dataclass(frozen=True)
class Edit:
    """A point added `at` a place with the class `label`, or the one nearest `origin` moved there.

    Places are in the units of the axes of the scene's first view.
    """

    at: Point
    label: int = 0
    origin: Point | None = None


@dataclass(frozen=True)
class Play:
    """The whole state of a figure, so that any worker can draw it.

    `knobs` holds only those that the reader has turned. `step` is None for the finished model,
    and is clamped. `failing` starts from the lesson's way to fail, and `data` is the reader's own.
    """

    lesson: str
    knobs: tuple[tuple[str, Value], ...] = ()
    step: int | None = None
    edits: tuple[Edit, ...] = ()
    cursor: Point | None = None
    failing: bool = False
    data: Request | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    """One or two views, with the main one first, and all that surrounds them.

    `readout` pairs names with formatted numbers, such as the train and validation errors.
    `editable` says that the first view is a plot whose points can be added and moved, with the
    given `classes`. `settings` are those of the algorithm as it is drawn.
    """

    views: Sequence[View]
    knobs: Sequence[Param] = ()
    values: Mapping[str, Value] = field(default_factory=dict)
    readout: Sequence[tuple[str, str]] = ()
    caption: str = ""
    step: int = 0
    n_steps: int = 1
    editable: bool = False
    classes: Sequence[str] = ()
    can_fail: bool = False
    settings: Mapping[str, Value] = field(default_factory=dict)
    cursor: Point | None = None
    """Where the cursor is drawn: that of the `Play`, or else the lesson's own query point."""
