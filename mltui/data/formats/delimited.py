"""Delimited text, plain or gzipped."""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

from mltui.contract.errors import InputError
from mltui.contract.findings import Finding
from mltui.contract.progress import Progress, announce
from mltui.data import limits
from mltui.data.cells import RawTable
from mltui.data.formats.records import read_json
from mltui.data.layout import Line, find_table
from mltui.data.request import Request

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_ENCODINGS = (*_UNICODE, "cp1252", "cp1251", "cp932", "gb18030", "cp949")
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "bar": "|"}
_BLOCK = 1 << 16


def read_text(path: Path, request: Request) -> RawTable:
    evidence = _telling_bytes(path)
    encoding = request.encoding or _guess_encoding(evidence)
    lines = _lines(path, encoding)
    head = list(islice(lines, 60))
    start = "".join(head)[:_BLOCK]
    if "\0" in start:
        raise InputError("This is not a table: it holds binary data. Save it as CSV or xlsx.")
    if re.match(r'\s*(\{\s*["}]|\[\s*[\[{\]])', start):
        return read_json(chain(head, lines), request)

    declared = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None  # Excel's own hint.
    if declared:
        head[0] = "\n"
    separator = _SPELLED.get(request.sep or "", request.sep) or (declared and declared[1])
    separator = separator or _detect_separator(head)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--sep takes one character, tab or space, not '{separator}'.")
    table = find_table(_rows(chain(head, lines), separator), request)
    table.separator = separator
    table.notes.insert(0, f"text separated by {_SEPARATORS.get(separator, repr(separator))}")
    word = re.search(r"\w{0,9}[^\x00-\x7f]\w{0,9}", evidence.decode(encoding, "replace"))
    if word and not request.encoding and not encoding.lower().startswith("utf"):
        message = f"Read as {encoding}, as in '{word[0]}'. If that looks wrong, set --encoding."
        table.findings.append(Finding("encoding", message, (), "preprocessing"))
    return table


def _unpacked(file: IO[bytes]) -> IO[bytes]:
    is_gzip = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    return gzip.open(file) if is_gzip else file  # type: ignore[return-value]


def _telling_bytes(path: Path) -> bytes:
    """What tells encodings apart: the cells beyond ASCII, or for UTF-16 the start of the file.

    Given a whole table, chardet is misled by all the ASCII, and memory would not be bounded.
    """
    evidence = b""
    with path.open("rb") as file, _unpacked(file) as stream:
        while block := stream.read(_BLOCK) + stream.readline(_BLOCK):
            if stream.tell() == len(block) and b"\0" in block:
                evidence = block
            elif len(evidence) < _BLOCK and not block.isascii():
                cells = re.split(rb"[,;\t\r\n]", block)
                evidence += b"".join(cell + b" " for cell in cells if not cell.isascii())
            limits.require_within(
                stream.tell(), limits.UNPACKED_BYTES, "bytes of text", "Use a sample of the rows."
            )
    return evidence


def _guess_encoding(evidence: bytes) -> str:
    import chardet

    guess = chardet.detect(
        evidence, max_bytes=len(evidence) or 1, prefer_superset=True, include_encodings=_ENCODINGS
    )
    return guess["encoding"] or "latin-1"


def _lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"There is no encoding '{encoding}'. Try utf-8 or cp1252.") from None
    size = path.stat().st_size
    with path.open("rb") as file, io.TextIOWrapper(_unpacked(file), encoding, newline="") as text:
        lines = iter(partial(text.readline, limits.LINE_CHARACTERS + 1), "")
        try:
            for number, line in enumerate(lines, 1):
                if len(line) > limits.LINE_CHARACTERS and not line.lstrip().startswith(("[", "{")):
                    raise InputError(
                        f"Line {number} is over the limit of {limits.LINE_CHARACTERS:,} characters."
                    )
                if number % 20_000 == 0:
                    announce(Progress("Reading", file.tell(), size))
                yield line if number > 1 else line.removeprefix("\ufeff")
        except UnicodeError:
            raise InputError(
                f"The text is not valid {encoding}. Name its encoding with --encoding."
            ) from None


def _detect_separator(head: list[str]) -> str:
    import clevercsv

    # Titles come first and would mislead, so judge by the later lines.
    lines = [line[:2000].rstrip("\r\n") + "\n" for line in head if line.strip()]
    later = lines[len(lines) // 3 :]
    usual = [
        mark
        for mark in ",;\t|"
        if 2 * sum(mark in line for line in later) >= len(later)
        # Decimal commas are no separators if the names above them have none.
        and any(mark in line and (mark != "," or not _only_in_numbers(line)) for line in lines)
    ]
    if len(usual) > 1:
        sample = "".join(lines[:25])
        dialect = clevercsv.Detector().detect(sample, delimiters=usual)
        return str(dialect.delimiter) if dialect and dialect.delimiter else usual[-1]
    if usual:
        return usual[0]
    if lines and all("," in line for line in lines):
        return ","
    widths = Counter(len(re.findall(r'"[^"]*"|\S+', line)) for line in lines)
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    # Under a name of one word, cells like 20 kg or New York are one column, not two.
    if width > 1 and count >= 0.7 * len(lines) and (width > 2 or len(lines[0].split()) > 1):
        return " "
    return "\t" if all("\t" not in line for line in lines) else ","  # One column, kept whole.


def _only_in_numbers(line: str) -> bool:
    return not re.search(r"(?<!\d),|,(?!\d)", line)


def _rows(lines: Iterator[str], separator: str) -> Iterator[Line]:
    csv.field_size_limit(limits.CELL_CHARACTERS)
    in_runs = separator == " "
    if in_runs:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=in_runs, strict=True)
    number = 1
    try:
        for row in reader:
            yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a cell over the limit of {limits.CELL_CHARACTERS:,} characters, or "
        else:
            cause = ""
        raise InputError(
            f"Line {number} has {cause}a quote that is not closed at the end of its cell."
        ) from None
