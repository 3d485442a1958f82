"""Workbooks, as rows of text. Calamine reads the values, and a scanner for each format adds what the cells show."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain, repeat
from typing import Any

from defusedxml import ElementTree
from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from xlrd import XLRDError
from xlrd.compdoc import CompDocError

from importing.files import File
from importing.report import ImportRefused
from importing.sheets import Exact, Repeated, Row, Sheet
from importing.workbooks import ods, xls, xlsb, xlsx
from importing.workbooks.number_formats import PERCENT
from importing.workbooks.shown import Shown, TooLarge, as_hours

MAX_WORKBOOK_BYTES = 2**30  # unpacked

_ZIPPED = {xlsx.BOOK: xlsx.scan, xlsb.BOOK: xlsb.scan, ods.BOOK: ods.scan}
_DAMAGE = (CalamineError, XLRDError, CompDocError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, struct.error)
# The readers meet a damaged record with whichever error it happens to cause.
_DAMAGED_RECORD = (LookupError, ValueError, ArithmeticError, AssertionError, EOFError, RuntimeError, OSError)


def workbook_sheets(file: File) -> list[Sheet]:
    with _reading_workbook(file):
        scanned = _scan(file)
        with file.path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)

    def sheet(name: str, is_hidden: bool) -> Sheet:
        loaded: list[Any] = []
        shown = scanned[name]

        def rows() -> Iterator[Row]:
            if not loaded:
                with _reading_workbook(file):
                    loaded.append(book.get_sheet_by_name(name))
            return _workbook_rows(loaded[0], shown)

        return Sheet(file, rows, name, is_hidden=is_hidden, months=shown.months, scales=shown.scales)

    tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    with _reading_workbook(file):
        return [sheet(tab.name, tab.visible != SheetVisibleEnum.Visible) for tab in tabs]


def _scan(file: File) -> dict[str, Shown]:
    with file.path.open("rb") as stream:
        if stream.read(2) != b"PK":
            return xls.scan(file.path)
    with zipfile.ZipFile(file.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise TooLarge
        for book, scan in _ZIPPED.items():
            if book in archive.namelist():
                return scan(archive)
    message = _("%(file)s is a ZIP archive or a document, not a workbook. If it holds tables, end its name with .zip.")
    raise ImportRefused(message % {"file": file.name})


@contextmanager
def _reading_workbook(file: File) -> Iterator[None]:
    try:
        yield
    except ImportRefused:
        raise
    except TooLarge:
        message = _("%(file)s is too large to read as a workbook. Delete stray cells, or save the sheet as CSV.")
        raise ImportRefused(message % {"file": file.name}) from None
    except (*_DAMAGE, *_DAMAGED_RECORD) as error:
        message = _("%(file)s cannot be read as a workbook (%(error)s). Save it again as XLSX, with no password.")
        raise ImportRefused(message % {"file": file.name, "error": error}) from None


def _workbook_rows(sheet: Any, shown: Shown) -> Iterator[Row]:
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _right) in shown.merges or sheet.merged_cell_ranges or []:
        merges.setdefault(top, []).append((left, bottom))
    # To calamine an error is empty, so its rows may stop short of one.
    height = max([sheet.end[0] if sheet.end else -1, *shown.texts]) + 1
    values = chain(sheet.iter_rows() if sheet.start else (), repeat(()))
    carried: list[tuple[int, int, str]] = []
    for number, cells in zip(range(height), values, strict=False):
        row = margin + [cell if type(cell) is str else _as_text(cell) for cell in cells]
        for column, label in shown.labels.get(number, {}).items():
            if column < len(row) and type(row[column]) is Exact:
                row[column] = _labelled(row[column], label)
        carried = [merge for merge in carried if number <= merge[1]]
        for column, text in chain(shown.texts.get(number, {}).items(), ((left, text) for left, _end, text in carried)):
            row += [""] * (column + 1 - len(row))
            row[column] = text
        carried += [(left, bottom, Repeated(row[left])) for left, bottom in merges.get(number, ()) if left < len(row)]
        yield row


def _labelled(digits: str, label: str) -> Exact:
    """A cell that shows 45% holds 0.45."""
    return Exact(f"{Decimal(digits).scaleb(2):f} %" if label == PERCENT else f"{digits} {label}")


def _as_text(cell: float | date | time | timedelta) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float | int):
        return Exact(repr(cell).removesuffix(".0"))
    if isinstance(cell, timedelta):
        return as_hours(cell)
    return cell.isoformat(" ") if isinstance(cell, datetime) else cell.isoformat()
