"""Excel workbooks. Each sheet is a page."""

import io
import re
from collections.abc import Callable, Iterator
from datetime import datetime, time
from typing import IO, Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.worksheet._reader import WorkSheetParser

from core.formats import tidy
from rag.extraction import limits
from rag.extraction.blocks import Block, Page, Word, words_of
from rag.extraction.office import package
from rag.extraction.tables import Cell, Row, Tables

# Only those that state their place, as the ones after them then do too.
_BLANK_CELL = re.compile(rb'<c r="[^<>]*(?:/>|></c>)')
_BLANK_ROW = re.compile(rb'<row r="[^<>]*(?:/>|></row>)')
_PIECE_BYTES = 2**20


def read(content: bytes, progress: Callable[[float], None]) -> list[Page]:
    workbook = openpyxl.load_workbook(package(content), read_only=True, data_only=True, rich_text=True)
    limits.check_pages(len(workbook.worksheets))
    pages, count = [], 0
    for number, sheet in enumerate(workbook.worksheets, 1):
        rows = _rows(sheet, count) if sheet.sheet_state == "visible" else {}
        count += sum(map(len, rows.values()))
        blocks = list(_blocks(rows))
        title = Block("heading", words_of(sheet.title) or [Word(str(number))])
        pages.append(Page(number, [title, *blocks] if blocks else []))
    return pages


def _rows(sheet: Any, count: int) -> dict[int, Row]:
    """The rows that hold something, by number. They are read as a stream, so a stray cell far away costs nothing."""
    book, rows = sheet.parent, {}
    with sheet._get_source() as whole, _without_blanks(whole) as source:
        # A streamed sheet's own rows tell neither of merged cells, nor of formats within a cell.
        parser = WorkSheetParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats, rich_text=True
        )
        for number, parsed in parser.parse():
            cells = [ReadOnlyCell(sheet, **cell) for cell in parsed if cell["value"] is not None]
            limits.check_cells(count := count + len(cells))
            limits.check_columns(len(cells))
            if cells:
                rows[number] = [
                    Cell([words_of(_text(cell), bool(cell.font.b))], cell.column, cell.column + 1) for cell in cells
                ]
    last_row = max(rows, default=0)
    for area in parser.merged_cells.mergeCell if parser.merged_cells else ():
        below = range(area.min_row + 1, min(area.max_row, last_row) + 1)
        limits.check_cells(count := count + len(below))
        if cell := next((cell for cell in rows.get(area.min_row, ()) if cell.left == area.min_col), None):
            cell.right = area.max_col + 1
            for number in filter(rows.__contains__, below):
                beside = [other for other in rows[number] if other.overlap(cell) <= 0]
                rows[number] = sorted([cell, *beside], key=lambda one: one.left)
    return rows


def _without_blanks(sheet: IO[bytes]) -> io.BytesIO:
    """Formatting whole columns can leave a million empty rows, over which an XML parser takes a minute."""
    kept = io.BytesIO()
    while piece := sheet.read(_PIECE_BYTES):  # a blank that two pieces share stays, and does no harm
        kept.write(_BLANK_ROW.sub(b"", _BLANK_CELL.sub(b"", piece)))
    kept.seek(0)
    return kept


def _blocks(rows: dict[int, Row]) -> Iterator[Block]:
    tables, table = Tables(), list[Row]()
    for number, row in rows.items():
        if number - 1 not in rows and len(table) > 1:
            yield from tables.blocks(table)
            table = []
            tables.may_continue = any(cell.is_figure for cell in row)  # a blank row may only part two groups of rows
        if len(row) > 1 or table:
            table.append(row)
        elif row[0].words:  # a title or a remark above a table
            yield Block("paragraph", row[0].words)
    yield from tables.blocks(table)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, CellRichText):
        return "".join(str(run) for run in value if not getattr(run, "font", cell.font).strike)
    if cell.font.strike:
        return ""
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "minutes")
    if isinstance(value, int | float) and not isinstance(value, bool):
        percent = "%" in cell.number_format
        return f"{tidy(value * 100 if percent else value):.15g}{'%' * percent}"
    return str(value)
