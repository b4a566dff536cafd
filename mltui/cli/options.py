"""Flags, made from the fields of `Request`, and the requests that they make."""

import atexit
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from mltui.cli import completion
from mltui.contract.errors import InputError
from mltui.contract.params import spell
from mltui.data.request import Piped, Request, flag_of, options

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(path_type=Path, readable=False)

data_argument = click.argument("data", shell_complete=completion.data)
save_option = click.option("--save", type=FILE, metavar="FILE", help="Write the model to a file.")


def look_options(command: Command) -> Command:
    light = click.option("--light", is_flag=True, help="Use colours for a light background.")
    return click.option("--ascii", is_flag=True, help="Draw with plain characters.")(light(command))


def request_options(*topics: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for entry, option in reversed(list(options())):
            if option.topic in topics:
                choices = "|".join(map(spell, option.valid.choices)) if option.valid else ""
                command = click.option(
                    *filter(None, [option.short, flag_of(entry, option)]),
                    entry.name,
                    is_flag=option.shape == "switch" or None,  # False would refuse -999.
                    multiple=option.shape not in ("one", "switch"),
                    metavar=option.metavar or choices or None,
                    help=option.help,
                    shell_complete=completion.for_option(entry.name, option),
                )(command)
        return command

    return decorate


def request_from(data: str, flags: dict[str, Any]) -> Request:
    if flags.get("test"):
        flags["test"] = _rereadable(flags["test"])
    return Request.from_keywords(_rereadable(data), flags)


def _rereadable(name: str) -> str | Piped:
    """Standard input and pipes can be read only once, and only by this process: keep a copy."""
    is_pipe = os.path.exists(name) and stat.S_ISFIFO(os.stat(name).st_mode)
    if name not in ("-", "/dev/stdin") and not is_pipe:
        return name
    if name == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("- reads standard input, but nothing is piped in. Name a file instead.")
    with (
        click.open_file("-" if name == "/dev/stdin" else name, "rb") as source,
        scratch_file().open("wb") as copy,
    ):
        shutil.copyfileobj(source, copy)
    return Piped(Path(copy.name))


@contextmanager
def destination(path: Path | None) -> Iterator[Path | None]:
    """A path that a worker can write. Ones like /dev/stdout mean something only to this process."""
    if path is not None and path.is_file() and os.path.samestat(path.stat(), os.fstat(0)):
        raise InputError(f"{path} is an input, and would be overwritten. Choose another name.")
    if path is None or path.parts[:2] != ("/", "dev") or path.parts[2:3] == ("shm",):
        yield path
        return
    yield (stand_in := scratch_file())
    with stand_in.open("rb") as written, path.open("ab") as device:
        shutil.copyfileobj(written, device)


def scratch_file() -> Path:
    """A private file that lasts until this process ends."""
    folder = tempfile.mkdtemp(prefix="mltui-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder) / "data"
