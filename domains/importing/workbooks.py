"""Workbooks, as rows of text."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from defusedxml import ElementTree
from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from domains.importing import xlsx
from domains.importing.files import File
from domains.importing.report import ImportRefused
from domains.importing.sheets import Exact, Repeated, Row, Sheet


def workbook_sheets(file: File) -> list[Sheet]:
    with _reading_workbook(file):
        scanned = xlsx.scan(file) if zipfile.is_zipfile(file.path) else {}
        with file.path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)

    def sheet(name: str, is_hidden: bool) -> Sheet:
        loaded: list[Any] = []
        shown = scanned.get(name, xlsx.Shown())

        def rows() -> Iterator[Row]:
            if not loaded:
                with _reading_workbook(file):
                    loaded.append(book.get_sheet_by_name(name))
            return _workbook_rows(loaded[0], shown)

        return Sheet(file, rows, name, is_hidden=is_hidden, months=shown.months)

    tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    return [sheet(tab.name, tab.visible != SheetVisibleEnum.Visible) for tab in tabs]


@contextmanager
def _reading_workbook(file: File) -> Iterator[None]:
    try:
        yield
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, KeyError, ValueError) as error:
        message = _("%(file)s cannot be read as a workbook (%(error)s). Save it again as XLSX, with no password.")
        raise ImportRefused(message % {"file": file.name, "error": error}) from None


def _workbook_rows(sheet: Any, shown: xlsx.Shown) -> Iterator[Row]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges or []:
        merges.setdefault(top, []).append((left, bottom))
    carried: list[tuple[int, int, str]] = []
    for number, cells in enumerate(sheet.iter_rows()):
        row = margin + [cell if type(cell) is str else _as_text(cell) for cell in cells]
        for column, label in shown.labels.get(number, {}).items():
            if column < len(row) and type(row[column]) is Exact:
                row[column] = _labelled(row[column], label)
        carried = [merge for merge in carried if number <= merge[1]]
        for left, _bottom, text in carried:
            row[left] = text
        carried += [(left, bottom, Repeated(row[left])) for left, bottom in merges.get(number, ()) if left < len(row)]
        for column, text in shown.errors.get(number, {}).items():
            row += [""] * (column + 1 - len(row))
            row[column] = text
        yield row


def _labelled(digits: str, label: str) -> Exact:
    """A cell that shows 45% holds 0.45."""
    return Exact(f"{Decimal(digits).scaleb(2):f} %" if label == "%" else f"{digits} {label}")


def _as_text(cell: float | date | time | timedelta) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float | int):
        return Exact(repr(cell).removesuffix(".0"))
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell).total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.isoformat(" ") if isinstance(cell, datetime) else cell.isoformat()
