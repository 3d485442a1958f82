"""What the cells of an XLS file show."""

import io
from collections.abc import Iterator
from pathlib import Path
from struct import unpack_from
from typing import Any

import xlrd

from importing.workbooks.number_formats import meanings
from importing.workbooks.shown import Shown

_FORMULA, _COMPUTED_BY = 0x0006, 0x01C1  # records of [MS-XLS], which xlrd does not report


def scan(path: Path) -> dict[str, Shown]:
    with xlrd.open_workbook(
        file_contents=path.read_bytes(), formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    ) as book:
        defined = {own.format_key: own.format_str for own in book.format_list}
        styles = meanings((style.format_key for style in book.xf_list), defined)
        is_stale = _was_never_computed(book)
        found = {}
        for name in book.sheet_names():
            found[name] = _scan_sheet(book.sheet_by_name(name), styles, is_stale)
            book.unload_sheet(name)
        return found


def _scan_sheet(sheet: Any, styles: dict[int, str], is_stale: bool) -> Shown:
    shown = Shown()
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                shown.error(row, column, xlrd.error_text_from_code.get(cell.value, ""))
            elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                shown.formatted(row, column, styles.get(cell.xf_index, ""), cell.value)
            elif is_stale and cell.ctype == xlrd.XL_CELL_TEXT and not cell.value:
                shown.uncomputed(row, column)
    return shown


def _was_never_computed(book: Any) -> bool:
    """XLS cannot leave a result out, so a program that cannot compute saves empty text for every formula."""
    has_formulas = False
    for kind, body in _records(book):
        if kind == _COMPUTED_BY or (kind == _FORMULA and (body[6], body[12:14]) != (3, b"\xff\xff")):
            return False
        has_formulas |= kind == _FORMULA
    return has_formulas


def _records(book: Any) -> Iterator[tuple[int, bytes]]:
    at = book.base
    while at + 4 <= book.base + book.stream_len:
        kind, size = unpack_from("<HH", book.mem, at)
        yield kind, book.mem[at + 4 : at + 4 + size]
        at += 4 + size
