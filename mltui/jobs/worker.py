"""The parent's handle on a worker process."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Self, TypeVar

from mltui.contract.environment import is_debugging
from mltui.contract.errors import MltuiError, ModelError
from mltui.contract.progress import Compiling, announce

Outcome = TypeVar("Outcome")

_TICK_SECONDS = 0.05
_GRACE_SECONDS = 0.5
_CLEARING_SECONDS = 0.2


class Cancelled(BaseException):
    """The work was asked to stop. Not an Exception, so that no algorithm swallows it."""


class OverBudget(MltuiError):
    pass


class Worker:
    """A resident process that runs one call at a time, and is replaced if it dies.

    `preload` names modules to import while there is nothing to do.
    """

    def __init__(self, *preload: str, low_priority: bool = False) -> None:
        self._arguments = [*(["--nice"] if low_priority else []), *preload]
        self._process: subprocess.Popen[bytes] | None = None
        self._is_busy = False
        self._inbox: queue.Queue[tuple[str, Any]] = queue.Queue()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int | None:
        """The living process, if there is one. A new number means that its memory is gone."""
        process = self._process
        return process.pid if process and process.poll() is None else None

    def start(self) -> Self:
        if self.pid is None:
            self.close()
            # -P keeps the user's own files, such as a random.py, out of the import path.
            command = [sys.executable, "-P", "-m", "mltui.jobs.serve", *self._arguments]
            # Algorithms bring their own threads, and BLAS rounds differently on several.
            environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
            pipe, chatter = subprocess.PIPE, None if is_debugging() else subprocess.DEVNULL
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=chatter, env=environment
            )
            self._inbox = queue.Queue()
            ends = (self._process.stdout, self._inbox)
            threading.Thread(target=_receive, args=ends, daemon=True).start()
        return self

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            # A closed pipe lets it clear up. One that is stuck is not waited for.
            with suppress(OSError, subprocess.TimeoutExpired):
                process.stdin and process.stdin.close()
                process.wait(_CLEARING_SECONDS if self._is_busy else 0)
            process.kill()
            process.wait()
        self._is_busy = False

    def call(
        self,
        function: Callable[..., Outcome],
        *arguments: object,
        on_event: Callable[[object], None] = announce,
        stop: threading.Event | None = None,
        budget: float | None = None,
    ) -> Outcome:
        """Run a module-level function there, and return or raise what it does.

        `on_event` gets what the function announces, and None at every tick of waiting. Setting
        `stop` asks the work to end, and kills it if it does not. Compiling is not on the `budget`.
        """
        process, inbox = self.start()._process, self._inbox
        assert process is not None
        _send(process, pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL))
        self._is_busy = True
        spent, compiling, asked_at = 0.0, False, None
        try:
            while True:
                before = time.monotonic()
                try:
                    kind, content = inbox.get(timeout=_TICK_SECONDS)
                except queue.Empty:
                    kind, content = "event", None
                spent += 0 if compiling else time.monotonic() - before
                if kind != "event":
                    break
                content = content and pickle.loads(content)
                if isinstance(content, Compiling):
                    compiling = content.active
                on_event(content)
                if budget is not None and spent > budget:
                    raise OverBudget(f"stopped after {budget:g} s")
                if stop and stop.is_set() and asked_at is None:
                    asked_at = time.monotonic()
                    _send(process, None)
                if asked_at and time.monotonic() - asked_at > _GRACE_SECONDS:
                    raise Cancelled
        except BaseException:
            self.close()
            raise
        self._is_busy = False
        if kind == "died":
            raise ModelError(_cause_of_death(process.wait()))
        outcome: Outcome = pickle.loads(content)
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome


def _send(process: subprocess.Popen[bytes], call: bytes | None) -> None:
    """A call, or None to cancel one. If the process has died, its inbox says so."""
    assert process.stdin is not None
    with suppress(OSError, ValueError):
        pickle.dump(call, process.stdin, pickle.HIGHEST_PROTOCOL)
        process.stdin.flush()


def _receive(pipe: IO[bytes], inbox: queue.Queue[tuple[str, Any]]) -> None:
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(pipe))
    inbox.put(("died", None))


def _cause_of_death(status: int) -> str:
    if status == -getattr(signal, "SIGKILL", 9):
        return "The worker process was killed, perhaps for lack of memory. Try fewer rows."
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"The worker process crashed ({how}). If a plugin is to blame, use --disable-plugin."
