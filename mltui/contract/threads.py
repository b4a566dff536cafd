"""One budget of threads, shared by folds and by the algorithms inside them."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_budget = ContextVar("threads", default=_CORES)
# Threads start on demand, and the budget bounds how many are ever asked for.
_pool = ThreadPoolExecutor(max_workers=1024, thread_name_prefix="mltui")


def thread_count() -> int:
    """How many threads the calling code may keep busy."""
    return _budget.get()


@contextmanager
def thread_limit(threads: int | None) -> Iterator[None]:
    token = _budget.set(threads or thread_count())
    try:
        yield
    finally:
        _budget.reset(token)


def parallel(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """`[work(item) for item in items]` on threads. Nested calls share the caller's budget."""
    jobs = list(items)
    workers = min(thread_count(), len(jobs))
    if workers <= 1:
        return [work(job) for job in jobs]
    share = thread_count() // workers
    waiting = iter(list(enumerate(jobs)))
    done: dict[int, Outcome] = {}

    def drain() -> None:
        with thread_limit(share):
            try:
                for index, job in waiting:
                    done[index] = work(job)
            finally:
                list(waiting)  # After a failure, leave the other threads nothing to start.

    others = [_pool.submit(drain) for _ in range(workers - 1)]
    try:
        drain()
    finally:
        wait(others)
    for other in others:
        other.result()
    return [done[index] for index in range(len(jobs))]
