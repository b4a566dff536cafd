"""Delimited text, plain or compressed."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from mltui.contract.errors import InputError
from mltui.contract.findings import Finding
from mltui.contract.progress import Progress, announce
from mltui.data import limits
from mltui.data.cells import RawTable
from mltui.data.formats.packed import unpacked
from mltui.data.formats.records import read_json
from mltui.data.formats.rows import split_rows
from mltui.data.layout import find_table
from mltui.data.request import Request

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_ENCODINGS = (*_UNICODE, "cp1252", "cp1251", "cp932", "gb18030", "cp949")
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "bar": "|"}
_JSON = re.compile(r'\ufeff?\s*(\{\s*["}]|\[\s*[\[{\]])')
_BLOCK = 1 << 16
_TEXT_BLOCK = 3_000_000


def read_text(path: Path, request: Request) -> RawTable:
    evidence = _telling_bytes(path)
    encoding = request.encoding or (_guess_encoding(evidence) if evidence else "utf-8")
    blocks = _blocks(path, encoding)
    start = next(blocks, "").removeprefix("\ufeff")
    head = list(islice(io.StringIO(start, newline=""), 60))
    if _JSON.match(start):
        return read_json(chain([start], blocks), request)

    declared = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None  # Excel's own hint.
    if declared:
        start = "\n" + start.removeprefix(head[0])
    separator = _SPELLED.get(request.sep or "", request.sep) or (declared and declared[1])
    separator = separator or _detect_separator(head)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--sep takes one character, tab or space, not '{separator}'.")
    table = find_table(split_rows(chain([start], blocks), separator), request)
    table.separator = separator
    table.notes.insert(0, f"text separated by {_SEPARATORS.get(separator, repr(separator))}")
    word = re.search(r"\w{0,9}[^\x00-\x7f]\w{0,9}", evidence.decode(encoding, "replace"))
    if word and not request.encoding and not encoding.lower().startswith("utf"):
        message = f"Read as {encoding}, as in '{word[0]}'. If that looks wrong, set --encoding."
        table.findings.append(Finding("encoding", message, (), "preprocessing"))
    return table


def _telling_bytes(path: Path) -> bytes:
    """What tells encodings apart: the cells beyond ASCII, or for UTF-16 the start of the file.

    Given a whole table, chardet is misled by all the ASCII, and memory would not be bounded.
    """
    evidence = b""
    with path.open("rb") as file, unpacked(file) as stream:
        while block := stream.read(4 * _BLOCK):
            if stream.tell() == len(block) and b"\0" in block:
                evidence = block[:_BLOCK]
            elif len(evidence) < _BLOCK and not block.isascii():
                cells = re.split(rb"[,;\t\r\n]", block + stream.readline(_BLOCK))
                evidence += b"".join(cell + b" " for cell in cells if not cell.isascii())
            limits.require_within(
                stream.tell(), limits.UNPACKED_BYTES, "bytes of text", "Use a sample of the rows."
            )
    return evidence


def _guess_encoding(evidence: bytes) -> str:
    import chardet

    guess = chardet.detect(
        evidence, max_bytes=len(evidence), prefer_superset=True, include_encodings=_ENCODINGS
    )
    return guess["encoding"] or "latin-1"


def _blocks(path: Path, encoding: str) -> Iterator[str]:
    """The text in pieces that end where a line does."""
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"There is no encoding '{encoding}'. Try utf-8 or cp1252.") from None
    size = path.stat().st_size
    decoder = codecs.getincrementaldecoder(encoding)()
    with path.open("rb") as file, unpacked(file) as stream:
        rest, is_json = "", None
        wanted = min(_BLOCK, _TEXT_BLOCK)  # The first block is split the slow way, so it is small.
        try:
            while content := stream.read(wanted):
                text, wanted = rest + decoder.decode(content), _TEXT_BLOCK
                if "\0" in text:
                    raise InputError("This is no table: it holds binary NULs. Save it as CSV.")
                is_json = _JSON.match(text) is not None if is_json is None else is_json
                # A last CR may be the first half of CR LF.
                end = len(text) if is_json else text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1
                rest = text[end:]
                if len(rest) > limits.LINE_CHARACTERS:
                    raise InputError(f"A line has over {limits.LINE_CHARACTERS:,} characters.")
                announce(Progress("Reading", file.tell(), size))
                yield from filter(None, [text[:end]])
            yield from filter(None, [rest + decoder.decode(b"", final=True)])
        except UnicodeError as error:
            start = getattr(error, "start", 0)
            near = getattr(error, "object", b"")[max(start - 30, 0) : start + 10]
            raise InputError(
                f"The text is not valid {encoding} at {near!r}. "
                "Mend that, or name another encoding with --encoding."
            ) from None


def _detect_separator(head: list[str]) -> str:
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
        import clevercsv  # Slow to import, and seldom needed.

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
