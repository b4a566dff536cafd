"""Small things that the app remembers. Losing one costs nothing, so nothing here can fail."""

import sys
from contextlib import suppress

from mltui import __version__
from mltui.contract.environment import state_folder


def read_bookmark() -> str:
    """The lesson that was last open."""
    return _read("lesson")


def write_bookmark(lesson: str) -> None:
    _write("lesson", lesson)


def is_compiled() -> bool:
    return _read("compiled") == _this_install()


def mark_compiled() -> None:
    _write("compiled", _this_install())


def _this_install() -> str:
    return f"{__version__} {sys.prefix} {sys.version}"


def _read(name: str) -> str:
    with suppress(OSError, UnicodeError):
        return (state_folder() / name).read_text(encoding="utf-8")
    return ""


def _write(name: str, text: str) -> None:
    with suppress(OSError):
        state_folder().mkdir(parents=True, exist_ok=True)
        (state_folder() / name).write_text(text, encoding="utf-8")
