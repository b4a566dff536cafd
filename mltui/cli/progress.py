"""Progress on standard error, which goes away when the work is done."""

from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.segment import SegmentLines
from rich.text import Text

from mltui.contract.progress import Compiling, Progress
from mltui.contract.results import Result
from mltui.render.draw import draw
from mltui.render.look import Look
from mltui.render.status import status_line


class ProgressDisplay:
    def __init__(self, look: Look) -> None:
        self.look, self.console = look, Console(stderr=True)
        self.progress, self.compiling = Progress("Starting"), False
        self.partial: Result | None = None
        self.live = Live(
            console=self.console,
            get_renderable=self.drawn,
            transient=True,
            refresh_per_second=5,
            redirect_stdout=False,
        )

    def __enter__(self) -> Self:
        self.live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.live.stop()

    def update(self, event: object) -> None:
        match event:
            case Progress():
                self.progress = event
            case Compiling():
                self.compiling = event.active
            case Result():
                self.partial = event

    def drawn(self) -> Group:
        views = self.partial.summary[:1] if self.partial else []
        lines = [line for v in views for line in draw(v, self.console.width, 20, self.look).lines]
        status: Text = status_line(self.progress, self.compiling, self.look)
        return Group(SegmentLines(lines[: self.console.height - 2], new_lines=True), status)
