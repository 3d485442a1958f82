"""Workbooks, as rows of text."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from typing import Any

from defusedxml import ElementTree
from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from domains.importing.files import File
from domains.importing.report import ImportRefused
from domains.importing.sheets import Exact, Row, Sheet, column_index

MAX_WORKBOOK_BYTES = 2**30  # unpacked
MAX_CELLS = 30_000_000  # in the rectangle that a sheet spans, which is read into memory


def workbook_sheets(file: File) -> list[Sheet]:
    with _reading_workbook(file):
        errors = _scan_xlsx(file) if zipfile.is_zipfile(file.path) else {}
        with file.path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)

    def sheet(name: str, is_hidden: bool) -> Sheet:
        loaded: list[Any] = []

        def rows() -> Iterator[Row]:
            if not loaded:
                with _reading_workbook(file):
                    loaded.append(book.get_sheet_by_name(name))
            return _workbook_rows(loaded[0], errors.get(name, {}))

        return Sheet(file, rows, name, is_hidden=is_hidden)

    tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    return [sheet(tab.name, tab.visible != SheetVisibleEnum.Visible) for tab in tabs]


@contextmanager
def _reading_workbook(file: File) -> Iterator[None]:
    try:
        yield
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, KeyError, ValueError) as error:
        message = _("%(file)s cannot be read as a workbook (%(error)s). Save it again as XLSX, with no password.")
        raise ImportRefused(message % {"file": file.name, "error": error}) from None


Overlay = dict[int, dict[int, str]]  # row, column: text

_CELL = re.compile(rb'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)(\d+)"([^>]*)(?<!/)>(.*?)</(?:\w+:)?c>', re.DOTALL)
_VALUE = re.compile(rb"<(?:\w+:)?(?:v|is)>([^<]+|<(?!/))")


def _scan_xlsx(file: File) -> dict[str, Overlay]:
    """Check a workbook's size, and find its errors and uncomputed formulas, which calamine gives as blanks."""
    with zipfile.ZipFile(file.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise _too_large(file)
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "").removeprefix("/xl/") for link in links}
        found: dict[str, Overlay] = {}
        for tab in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            link = next((value for name, value in tab.items() if name.endswith("}id")), None)
            found[tab.get("name")] = _unreadable_cells(archive.read(f"xl/{targets[link]}"), file)
        return found


def _unreadable_cells(xml: bytes, file: File) -> Overlay:
    found: Overlay = {}
    letters, height = set(), b"0"
    for match in _CELL.finditer(xml):
        column, height, attributes, content = match.groups()
        letters.add(column)
        if b't="e"' in attributes or (content.startswith(b"<f") and b't="str"' not in attributes):
            value = _VALUE.search(content)
            if not value or b't="e"' in attributes:
                text = value[1].decode() if value else _("a formula with no saved value")
                found.setdefault(int(height) - 1, {})[column_index(column.decode())] = text
    if int(height) * max((column_index(column.decode()) + 1 for column in letters), default=0) > MAX_CELLS:
        raise _too_large(file)
    return found


def _too_large(file: File) -> ImportRefused:
    message = _("%(file)s is too large to read as a workbook. Delete stray cells, or save the sheet as CSV.")
    return ImportRefused(message % {"file": file.name})


def _workbook_rows(sheet: Any, errors: Overlay) -> Iterator[Row]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges or []:
        merges.setdefault(top, []).append((left, bottom))
    carried: list[tuple[int, int, str]] = []
    for number, cells in enumerate(sheet.iter_rows()):
        row = margin + [cell if type(cell) is str else _as_text(cell) for cell in cells]
        # A date or name merged down over several rows belongs to each. A merged figure is counted once.
        carried = [merge for merge in carried if number <= merge[1]]
        carried += [(left, bottom, row[left]) for left, bottom in merges.get(number, ()) if left < len(row)]
        for left, _bottom, text in carried:
            row[left] = row[left] if type(text) is Exact else text
        for column, text in errors.get(number, {}).items():
            row += [""] * (column + 1 - len(row))
            row[column] = text
        yield row


def _as_text(cell: float | date | time | timedelta) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float | int):
        return Exact(repr(cell).removesuffix(".0"))
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell).total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.isoformat(" ") if isinstance(cell, datetime) else cell.isoformat()
