"""Writing CSV and XLSX in which text stays text, and numbers read back as they were."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import IO, Any, NamedTuple

from django.utils.translation import get_language

from importing.cells import guarded

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # XML cannot hold these
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


class Page(NamedTuple):
    """A sheet to write. A time is written as its own clock shows it."""

    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]


def write_csv(page: Page, file: IO[bytes]) -> None:
    """In Indonesian, with semicolons and decimal commas, as Excel there expects."""
    mark, delimiter = ",;" if get_language() == "id" else ".,"

    def text_of(value: Any) -> Any:
        if isinstance(value, float | Decimal):
            digits = f"{value:.12g}" if isinstance(value, float) else f"{value:f}"
            return (digits + "0" if _LIKE_THOUSANDS.fullmatch(digits) else digits).replace(".", mark)
        if isinstance(value, datetime):
            return value.replace(tzinfo=None)
        return guarded(value) if isinstance(value, str) else value

    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(map(text_of, page.header))
    writer.writerows(map(text_of, row) for row in page.rows)
    text.detach()


def write_xlsx(pages: Iterable[Page], file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def cell_of(value: Any) -> Any:
        if isinstance(value, datetime):
            return value.replace(tzinfo=None)
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, guarded(_CONTROL.sub(" ", value), against_formulas=False))
        cell.data_type = "s"  # never a formula or an error, whatever it starts with
        return cell if value else None

    book = Workbook(write_only=True)
    for page in pages:
        sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]']", " ", _CONTROL.sub(" ", page.title))[:29])
        sheet.freeze_panes = "A2"
        header = [cell_of(text) for text in page.header]
        for number, cell in enumerate(header, 1):
            sheet.column_dimensions[get_column_letter(number)].width = max(20, len(page.header[number - 1]) + 2)
            if cell:
                cell.font = Font(bold=True)
        sheet.append(header)
        for row in page.rows:
            sheet.append([cell_of(value) for value in row])
    book.save(file)
