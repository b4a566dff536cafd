"""Excel and OpenDocument workbooks."""

import re
import zipfile
from pathlib import Path

from mltui.contract.errors import InputError, listed
from mltui.contract.findings import Finding
from mltui.contract.params import spell
from mltui.data import limits
from mltui.data.cells import RawTable
from mltui.data.layout import find_table
from mltui.data.request import Request
from mltui.data.table import match_name

# A formula whose value is absent. A value of t="str" may rightly be empty.
_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(path: Path, request: Request) -> RawTable:
    from python_calamine import CalamineError, CalamineWorkbook

    findings = _inspect_archive(path) if zipfile.is_zipfile(path) else []
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if request.sheet:
            by_number = {str(number): name for number, name in enumerate(names, 1)}
            wanted = request.sheet if request.sheet in names else by_number.get(request.sheet)
            names = [match_name(wanted or request.sheet, names, "sheet")]
        # A cover or a page of notes often comes first; the data is on the fullest sheet.
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except CalamineError as error:
        raise InputError(f"This is not a workbook that can be read: {error}.") from None
    rows = ([_text(cell) for cell in row] for row in sheet.iter_rows()) if sheet.height else ()
    table = find_table(enumerate(rows, 1), request)
    table.notes.insert(0, f"workbook, sheet '{sheet.name}'")
    table.findings += findings
    if others := [name for name in names if name != sheet.name]:
        message = f"Read the fullest sheet, '{sheet.name}'. --sheet can choose {listed(others)}."
        table.findings.append(Finding("other_sheets", message, (), "preprocessing"))
    return table


def _inspect_archive(path: Path) -> list[Finding]:
    """Refuse a workbook that is too large, and say if a program saved it without calculating it."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.require_within(size, limits.IN_MEMORY_BYTES, "unpacked bytes", "Save it as CSV.")
        sheets = (archive.read(name) for name in archive.namelist() if "worksheets/sheet" in name)
        found = next(
            filter(None, (b"<f" in xml and _UNCALCULATED.search(xml) for xml in sheets)), None
        )
    if not found:
        return []
    message = (
        f"Formulas such as that in {found[1].decode()} were saved without their results, so they "
        "read as missing. Open the workbook in a spreadsheet, and save it again."
    )
    return [Finding("uncalculated_formulas", message, (), "preprocessing")]


def _text(cell: object) -> str:
    return spell(cell) if isinstance(cell, float | bool) else str(cell)
