"""The container of model files and runs: a zip of a header, a body, binary parts and a checksum."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mltui import __version__
from mltui.contract.errors import InputError, MltuiError
from mltui.data import limits
from mltui.store.atomic import replacing
from mltui.store.codec import Codec, ForeignModel

_HEADER, _BODY, _CHECKSUM = "header.json", "body.json", "sha256"


@dataclass(frozen=True)
class Format:
    """A kind of file, the version that is written today, and the classes that it may hold."""

    name: str
    version: int
    records: Iterable[type]

    def write(self, path: Path, header: Mapping[str, Any], body: object) -> None:
        codec = Codec(self.records)
        stamp = {"format": self.name, "format_version": self.version, "mltui": __version__}
        members = {
            _HEADER: json.dumps({**stamp, **header}, indent=1, allow_nan=False).encode(),
            _BODY: json.dumps(codec.encode(body), allow_nan=False).encode(),
            **codec.parts,
        }
        with (
            replacing(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for name, content in {**members, _CHECKSUM: checksum(members)}.items():
                archive.writestr(name, content)

    def read_header(self, path: Path) -> dict[str, Any]:
        with self.reading(path), zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.require_within(size, limits.UNPACKED_BYTES, f"bytes in {path}", "")
            if _HEADER not in archive.namelist():
                raise InputError(f"{path} is not an {self.name} file.")
            header: dict[str, Any] = json.loads(archive.read(_HEADER))
            if header["format"] != self.name:
                raise InputError(f"{path} is not an {self.name} file.")
            if header["format_version"] > self.version:
                raise InputError(
                    f"{path} was written by a newer mltui ({header['mltui']}). Upgrade to open it."
                )
            return header

    def read_body(self, path: Path) -> Any:
        """Call `read_header` first: it checks the format and the size."""
        with self.reading(path), zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
            if members.pop(_CHECKSUM) != checksum(members):
                raise ValueError("its checksum does not match")
            return Codec(self.records, members).decode(json.loads(members[_BODY]))

    def holds(self, path: Path) -> bool:
        """Whether the file is one of ours, even if damaged or newer."""
        with path.open("rb") as file:
            start = file.read(30 + len(_HEADER))
        return start.startswith(b"PK") and start.endswith(_HEADER.encode())

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except MltuiError as error:
            if str(path) in str(error) or isinstance(error.__cause__, ImportError):
                raise
            raise InputError(f"{path} is damaged or was altered: {error}") from None
        except ForeignModel as error:
            raise InputError(f"Cannot open {path}: {error}.") from None
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except (zipfile.BadZipFile, zlib.error, EOFError):
            cause = "is damaged or cut short" if self.holds(path) else f"is not an {self.name} file"
            raise InputError(f"{path} {cause}.") from None
        except Exception as error:  # A file can be wrong in any way at all.
            raise InputError(f"{path} is damaged or was altered: {error}.") from None


def checksum(members: Mapping[str, bytes]) -> bytes:
    digest = hashlib.sha256()
    for name, content in sorted(members.items()):
        digest.update(f"{name}:{len(content)}:".encode())
        digest.update(content)
    return digest.hexdigest().encode()
