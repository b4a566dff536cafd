"""What the host itself adds to the catalog, announced as any plugin would."""

from pathlib import Path

from mltui.contract.algorithm import Algorithm
from mltui.contract.hooks import hookimpl
from mltui.contract.lessons import Lesson, Sample
from mltui.data.samples import SAMPLES
from mltui.evaluation.baseline import Baseline


@hookimpl
def mltui_algorithms() -> list[type[Algorithm]]:
    return [Baseline]


@hookimpl
def mltui_samples() -> list[Sample]:
    return SAMPLES


@hookimpl
def mltui_lessons() -> list[Lesson]:
    return [Lesson.from_file(path) for path in (Path(__file__).parent / "lessons").glob("*.md")]
