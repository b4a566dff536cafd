"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from mltui.contract.errors import InputError, MltuiError
from mltui.contract.progress import unfinished_files


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of `path` only once it is complete."""
    try:
        if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
            with path.open("wb") as file:
                yield file
            return
        final = path.resolve()
        partial = final.with_name(f".{final.name[:100]}.{secrets.token_hex(4)}.part")
        unfinished_files.add(partial)
        try:
            with partial.open("xb") as file:
                if final.exists():
                    shutil.copymode(final, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)
            unfinished_files.discard(partial)
    except OSError as error:
        raise MltuiError(f"Cannot write {path}: {error.strerror or error}.") from None


def require_writable(path: Path, inputs: Iterable[object]) -> None:
    """Refuse a bad destination before any work is spent, and never one that is also an input."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: permission denied.")
    for source in inputs:
        if isinstance(source, Path) and path.exists() and source.exists() and path.samefile(source):
            raise InputError(f"{path} is an input, and would be overwritten. Choose another name.")
