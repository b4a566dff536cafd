"""Finding the data that a request names, and keeping the last table at hand."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from mltui.catalog import catalog
from mltui.contract.environment import plugin_files
from mltui.contract.errors import InputError, unknown
from mltui.contract.lessons import Sample
from mltui.data.reader import read_table
from mltui.data.request import Piped, Request, shell_words
from mltui.data.table import Table


def locate(data: Any) -> Any:
    """A path for a file's or a sample's name; anything else as it is. A file wins over a sample."""
    if not isinstance(data, str | os.PathLike):
        return data
    if sample := sample_named(data):
        return Path(sample.path)
    path = Path(os.path.expanduser(data))
    if os.path.isdir(path):
        raise InputError(f"{data} is a folder. Name a file in it.")
    if not os.path.lexists(path):
        nearby = [*map(str, path.parent.glob("*"))] if os.path.isdir(path.parent) else []
        error = unknown("file or sample", str(data), [*catalog().samples, *nearby[:2000]])
        raise catalog().with_suspects(error, str(data))
    return path


def sample_named(data: Any) -> Sample | None:
    if not isinstance(data, str) or os.path.isfile(data):
        return None
    return catalog().samples.get(data.casefold())


def open_table(request: Request) -> Table:
    source = locate(request.data)
    if not isinstance(source, Path | Piped):
        return read_table(source, request, "data")
    return _read(source, request.only("reading"), fingerprint(request))


def fingerprint(request: Request) -> tuple[int, ...]:
    """Changes whenever one of the request's files does."""
    sources = (locate(data) for data in (request.data, request.test))
    states = [path.stat() for path in sources if isinstance(path, Path) and path.exists()]
    return tuple(number for state in states for number in (state.st_size, state.st_mtime_ns))


@lru_cache(maxsize=1)
def _read(source: Path | Piped, request: Request, _: object) -> Table:
    _read.cache_clear()  # Free the last table before the next takes its memory.
    name = "standard input" if isinstance(source, Piped) else Path(request.data).name
    return read_table(source, request, name)


def with_target(request: Request) -> Request:
    """A sample knows its own target."""
    sample = sample_named(request.data)
    return replace(request, target=sample.target) if sample and not request.target else request


def command_for(verb: str, request: Request) -> str:
    loose = [word for file in plugin_files() for word in ("--plugin", file)]
    return shell_words(["mltui", *loose, verb, *request.arguments()])
