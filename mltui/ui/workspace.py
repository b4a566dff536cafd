"""What the tabs share: the open data, the chosen model, the catalog and the workers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mltui.contract.params import Value
from mltui.contract.results import Result
from mltui.data.request import Request
from mltui.jobs.worker import Worker
from mltui.ui.lanes import Job, Lane

if TYPE_CHECKING:
    from mltui.workflows.listings import Declaration, Shelf


class Workspace:
    """Lessons, the open data, and long searches each have a lane, so none waits for another."""

    shelf: Shelf

    def __init__(
        self,
        first_worker: Worker,
        on_screen: Callable[..., object],
        on_status: Callable[[], None],
        on_change: Callable[[], None],
        complain: Callable[[str], None],
    ) -> None:
        self.learning = Lane(first_worker, on_screen, on_status)
        self.working = Lane(Worker(), on_screen, on_status)
        self.searching = Lane(Worker(), on_screen, on_status)
        self.compiling = Lane(Worker(low_priority=True), on_screen, on_status)
        self.lanes = (self.working, self.searching, self.learning, self.compiling)
        self._on_change, self._complain = on_change, complain
        self.request = Request()
        self.own_files: dict[object, Request] = {}
        """Files that were open earlier, each as it was set up."""
        self.description: Result | None = None
        self.trouble = ""
        """Why there is no description, unless it is on its way."""
        self._asked: Request | None = None
        self._described: Request | None = None
        self._fallback: Request | None = None
        self._settings: dict[str, dict[str, Value]] = {}

    def close(self) -> None:
        for lane in self.lanes:
            lane.close()

    @property
    def is_ready(self) -> bool:
        """Whether the description is that of the data as it is now set up."""
        return self.description is not None and self._described == self._data_request

    @property
    def facts(self) -> dict[str, Any]:
        return self.description.document if self.description else {}

    @property
    def models(self) -> list[Declaration]:
        return [d for d in self.shelf.algorithms.values() if self.facts.get("task") in d.tasks]

    @property
    def _data_request(self) -> Request:
        return replace(self.request.only("reading", "problem"), threshold=None, positive=None)

    def open(self, request: Request) -> None:
        if self.request.data and self.request.data not in self.shelf.samples:
            self.own_files[self.request.data] = self.request
        self.description = self._asked = self._fallback = None
        self.request = request
        if request.model:
            self._settings[request.model] = dict(request.params)
        self.change()

    def change(self, **options: Any) -> None:
        self.request = replace(self.request, **options)
        self._on_change()

    def try_change(self, **options: Any) -> None:
        """A change that is taken back if the data cannot be read with it."""
        self._fallback = self.request
        self.change(**options)

    def choose_model(self, name: str, settings: dict[str, Value] | None = None) -> None:
        """Each model keeps its own settings."""
        if settings is not None:
            self._settings[name] = settings
        self.change(model=name, params=tuple(self._settings.get(name, {}).items()))

    def describe(self) -> None:
        """Have the data read, unless it has been."""
        from mltui.workflows.describe import overview

        if (asked := self._data_request) == self._asked:
            return
        self._asked, self.trouble = asked, ""

        def arrived(description: Result) -> None:
            if asked == self._asked:
                self._adopt(description)

        def failed(message: str | None) -> None:
            if asked == self._asked and self._fallback and message:
                self.request, self._fallback = self._fallback, None
                self._on_change()
                self._complain(message)
            elif asked == self._asked:
                self.description, self.trouble = None, message or "Stopped. Press r to read again."
                self._on_change()

        self.working.submit(Job("describe", overview, (asked,), arrived, failed))

    def reread(self) -> None:
        self._asked = None
        self.change()

    def _adopt(self, description: Result) -> None:
        self.description, self._fallback = description, None
        self.request = replace(self.request, target=description.document["target"])
        self._asked = self._described = self._data_request
        suited = [model.name for model in self.models]
        if self.request.model in suited or not suited:
            self.change()
        else:  # A model with no settings, such as the baseline, has little to show.
            self.choose_model(next((m.name for m in self.models if m.params), suited[0]))
