"""A result's table as a spreadsheet: real numbers and dates, with units in the headings."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from django.utils.text import capfirst

from domains.query import Column, Table


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]


def sheet_of(table: Table, title: str) -> Sheet:
    header = [capfirst(f"{c.label} ({c.unit})" if c.unit else c.label) for c in table.columns]
    return Sheet(title, header, ([_typed(row.get(c.name), c) for c in table.columns] for row in table.rows))


def _typed(value: Any, column: Column) -> Any:
    if not value or column.type in ("text", "number"):
        return value
    return date.fromisoformat(value) if len(value) == 10 else datetime.fromisoformat(value)


def as_csv(sheet: Sheet) -> bytes:
    text = io.StringIO()
    for row in (sheet.header, *sheet.rows):
        csv.writer(text).writerow(f"'{v}" if isinstance(v, str) and v[:1] in tuple("=+-@\t\r") else v for v in row)
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(sheets: Iterable[Sheet]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book, file = Workbook(write_only=True), io.BytesIO()
    for sheet in sheets:
        page = book.create_sheet(re.sub(r"[\\/*?:\[\]]", " ", sheet.title)[:29])
        for row in (sheet.header, *sheet.rows):
            cells = [WriteOnlyCell(page, v.replace(tzinfo=None) if isinstance(v, datetime) else v) for v in row]
            for cell in cells:
                cell.data_type = "s" if cell.data_type == "f" else cell.data_type
            page.append(cells)
    book.save(file)
    return file.getvalue()
