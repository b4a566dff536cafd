"""Text that comes compressed."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path
from typing import IO, Any

from mltui.contract.errors import InputError, listed

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}
ZIP = b"PK\x03\x04"


def unpacked(file: IO[bytes]) -> IO[bytes]:
    magic = file.read(7)
    file.seek(0)
    if magic.startswith(ZIP):
        archive = zipfile.ZipFile(file)
        names = [n for n in archive.namelist() if not n.startswith("__MACOSX") and n[-1] != "/"]
        if "header.json" in names and "body.json" in names:
            raise InputError("This is a saved model or run, not a table. Predict opens models.")
        if len(names) != 1:
            raise InputError(f"This zip holds {listed(names) or 'nothing'}. Unpack the table.")
        try:
            return archive.open(names[0])
        except (RuntimeError, NotImplementedError):  # A password, or a method that Python lacks.
            raise InputError(f"{names[0]} cannot be taken from this zip. Unpack it.") from None
    return next(
        (unpack(file) for start, unpack in _OPENERS.items() if magic.startswith(start)), file
    )


def is_zipped_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())
