"""Work done in worker processes on the app's behalf, so that the screen never waits."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mltui.contract.errors import MltuiError
from mltui.contract.progress import Compiling, Progress
from mltui.contract.results import Result
from mltui.jobs.worker import Cancelled, Worker

# Stopping may cost the worker its table, so an outdated job gets this long to finish by itself.
_PATIENCE_SECONDS = 1.0
_SHOWN_AFTER_SECONDS = 0.25


@dataclass(eq=False)
class Job:
    """A newer job with the same `purpose` supersedes this one.

    If it is about another `subject`, such as another model, it does not wait for compiling either.
    `failed` is given None if the user stopped the job.
    """

    purpose: str
    function: Callable[..., Any]
    arguments: tuple[object, ...]
    done: Callable[[Any], object]
    failed: Callable[[str | None], object]
    partial: Callable[[Result], object] | None = None
    subject: object = None
    stop: threading.Event = field(default_factory=threading.Event)
    started: float = 0.0


class Lane:
    """One worker, and the jobs that wait for it. Callbacks are run by `on_screen`."""

    def __init__(
        self, worker: Worker, on_screen: Callable[..., object], on_status: Callable[[], None]
    ) -> None:
        self._worker, self._on_screen, self._on_status = worker, on_screen, on_status
        self._waiting: dict[str, Job] = {}
        self._running: Job | None = None
        self._lock = threading.RLock()
        self._serving = self._closed = False
        self.progress: Progress | None = None
        self.compiling, self.compiled_at = False, 0.0

    @property
    def busy(self) -> bool:
        return self._serving

    def submit(self, job: Job) -> None:
        with self._lock:
            self._waiting[job.purpose] = job
            if not self._serving and not self._closed:
                self._serving = True
                threading.Thread(target=self._serve, daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            dropped, self._waiting = self._waiting, {}
            if self._running:
                self._running.stop.set()
        for job in dropped.values():
            self._on_screen(job.failed, None)

    def close(self) -> None:
        with self._lock:
            self._closed, self._waiting = True, {}
            self._worker.close()

    def _serve(self) -> None:
        while job := self._next():
            try:
                outcome = self._worker.call(
                    job.function, *job.arguments, on_event=self._on_event, stop=job.stop
                )
                self._on_screen(job.done, outcome)
            except Cancelled:
                if job.purpose not in self._waiting:
                    self._on_screen(job.failed, None)
            except Exception as error:  # Such as a plugin's result that cannot be unpickled.
                message = str(error) if isinstance(error, MltuiError) else repr(error)
                if job.purpose not in self._waiting:
                    self._on_screen(job.failed, message)
            self._show(None, False)

    def _next(self) -> Job | None:
        with self._lock:
            self._running = self._waiting.pop(next(iter(self._waiting))) if self._waiting else None
            self._serving = self._running is not None
            if self._running:
                self._running.started = time.monotonic()
                self._worker.start()
            return self._running

    def _on_event(self, event: object) -> None:
        job = self._running
        assert job is not None
        elapsed = time.monotonic() - job.started
        if isinstance(event, Result) and job.partial:
            self._on_screen(job.partial, event)
        elif isinstance(event, Compiling):
            self.compiled_at = time.monotonic()
            job.started = self.compiled_at - _SHOWN_AFTER_SECONDS
            self._show(self.progress or Progress("Working"), event.active)
        elif elapsed > _SHOWN_AFTER_SECONDS:
            latest = event if isinstance(event, Progress) else self.progress
            self._show(latest or Progress("Working"), self.compiling)
        newer = self._waiting.get(job.purpose)
        if newer and (
            newer.subject != job.subject if self.compiling else elapsed > _PATIENCE_SECONDS
        ):
            job.stop.set()

    def _show(self, progress: Progress | None, compiling: bool) -> None:
        if (progress, compiling) != (self.progress, self.compiling):
            self.progress, self.compiling = progress, compiling
            self._on_screen(self._on_status)
