"""The worker process itself: `python -m mltui.jobs.serve [--nice] [MODULE]...`."""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module
from typing import IO

from mltui.contract.errors import MltuiError
from mltui.contract.kernels import compile_watchers
from mltui.contract.progress import Compiling, Progress, listening, unfinished_files
from mltui.jobs.worker import Cancelled

_SECONDS_BETWEEN_PROGRESS = 0.1


class Server:
    def __init__(self, calls: IO[bytes], replies: IO[bytes]) -> None:
        self.calls, self.replies = calls, replies
        self.waiting: queue.Queue[bytes] = queue.Queue()
        self.cancelled = threading.Event()
        self.sending = threading.Lock()
        self.last_progress = 0.0

    def listen(self) -> None:
        """Take calls and cancellations. When the parent is gone, so is this process."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                if (call := pickle.load(self.calls)) is None:
                    self.cancelled.set()
                else:
                    self.cancelled.clear()
                    self.waiting.put(call)
        for path in list(unfinished_files):
            with suppress(OSError):
                path.unlink()
        os._exit(0)

    def serve(self) -> None:
        compile_watchers.append(lambda active: self.send("event", Compiling(active)))
        with listening(self.forward):
            while True:
                self.send("outcome", _outcome(self.waiting.get()))

    def forward(self, event: object) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        if isinstance(event, Progress):
            if time.monotonic() - self.last_progress < _SECONDS_BETWEEN_PROGRESS:
                return
            self.last_progress = time.monotonic()
        if event is not None:
            self.send("event", event)

    def send(self, kind: str, content: object) -> None:
        # Pickled twice, so that the parent's listening thread never has to import anything.
        try:
            packed = pickle.dumps(content, pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            packed = pickle.dumps(MltuiError(f"A result is not plain data: {error}"))
        with self.sending:
            pickle.dump((kind, packed), self.replies, pickle.HIGHEST_PROTOCOL)
            self.replies.flush()


def _outcome(call: bytes) -> object:
    try:
        function, arguments = pickle.loads(call)
        del call
        return function(*arguments)
    except (MltuiError, Cancelled) as error:
        if error.__cause__:  # Standard error leads nowhere, unless the user is debugging.
            traceback.print_exception(error.__cause__)
        return error.with_traceback(None)
    except MemoryError:
        return MltuiError("There is not enough memory for this. Try fewer rows or columns.")
    except (Exception, SystemExit) as error:
        failure = MltuiError(f"Internal error: {type(error).__name__}: {error}")
        failure.add_note(traceback.format_exc())
        return failure


def main(arguments: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    gc.set_threshold(100_000)  # Importing numba would otherwise set off hundreds of collections.
    server = Server(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    # Whatever a plugin prints or reads must not touch the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # Which is not buffered, so a kill loses nothing.
    threading.Thread(target=server.listen, daemon=True).start()
    for argument in arguments:
        os.nice(10) if argument == "--nice" else import_module(argument)
    server.serve()


if __name__ == "__main__":
    main(sys.argv[1:])
