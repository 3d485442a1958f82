"""What the cells of an OpenDocument spreadsheet show."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import product
from typing import Any
from zipfile import ZipFile

from defusedxml import ElementTree
from django.utils.dateparse import parse_duration

from importing.workbooks.number_formats import CLOCK, PERCENT, meaning_of
from importing.workbooks.shown import MOST_DAYS, Shown, as_hours, check_size

BOOK = "content.xml"
_MOST_COLUMNS = 2**14

_OFFICE, _TABLE, _STYLE, _NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "style", "datastyle")
)
_LIBREOFFICE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|Err:\d+")
_DATE_MARKS = {"year": "yy", "day": "d", "hours": "h"}


def scan(archive: ZipFile) -> dict[str, Shown]:
    styles = _Styles()
    if "styles.xml" in archive.namelist():
        for element in ElementTree.fromstring(archive.read("styles.xml")).iterfind("{*}styles/*"):
            styles.see(element)
    found, sheet = {}, _Sheet(styles)
    with archive.open(BOOK) as content:
        for _event, element in ElementTree.iterparse(content):
            if element.tag == f"{_TABLE}table-row":
                sheet.see_row(element)
                element.clear()
            elif element.tag == f"{_TABLE}table-column":
                sheet.see_column(element)
            elif element.tag == f"{_TABLE}table":
                found[element.get(f"{_TABLE}name")], sheet = sheet.shown, _Sheet(styles)
            elif element.tag == f"{_TABLE}null-date" and (day := element.get(f"{_TABLE}date-value")):
                styles.day_zero = datetime.fromisoformat(day)
            elif element.tag == f"{_OFFICE}automatic-styles":
                for style in element:
                    styles.see(style)
    return found


class _Styles:
    def __init__(self) -> None:
        self.meanings: dict[str, str] = {}  # of data styles
        self.cells: dict[str, tuple[str, str]] = {}  # a cell style's data style and parent
        self.day_zero = datetime.fromisoformat("1899-12-30")

    def see(self, style: Any) -> None:
        name = style.get(f"{_STYLE}name")
        if style.tag.startswith(_NUMBER):
            is_percent = style.tag.endswith("}percentage-style")
            own = PERCENT if is_percent else meaning_of("".join(map(_as_code, style)))
            # An accounting format keeps its currency in other styles, one for each sign.
            by_sign = (self.meanings.get(case.get(f"{_STYLE}apply-style-name")) for case in style.iterfind("{*}map"))
            self.meanings[name] = own + _scale_of(style) * (not is_percent) or next(filter(None, by_sign), "")
        elif style.get(f"{_STYLE}family") == "table-cell":
            self.cells[name] = (style.get(f"{_STYLE}data-style-name", ""), style.get(f"{_STYLE}parent-style-name", ""))

    def meaning(self, name: str) -> str:
        for _ancestor in self.cells:
            data_style, name = self.cells.get(name, ("", ""))
            if data_style or not name:
                return self.meanings.get(data_style, "")
        return ""


def _scale_of(style: Any) -> str:
    """As Excel writes it: a comma for each thousand by which the style divides."""
    factors = (number.get(f"{_NUMBER}display-factor", "") for number in style.iterfind("{*}number"))
    thousands = re.fullmatch(r"1((?:000)+)(?:\.0*)?", next(factors, ""))
    return "," * (len(thousands[1]) // 3) if thousands else ""


def _as_code(part: Any) -> str:
    """A part of a data style, as Excel writes it."""
    name = part.tag.removeprefix(_NUMBER)
    if name == "currency-symbol":
        return f"[${part.text or ''}-{part.get(f'{_NUMBER}language', '')}-{part.get(f'{_NUMBER}country', '')}]"
    return f'"{part.text or ""}"' if name == "text" else _DATE_MARKS.get(name, " ")


class _Sheet:
    def __init__(self, styles: _Styles) -> None:
        self.styles, self.shown = styles, Shown()
        self.column_styles: list[str] = []
        self.height = self.width = 0

    def see_column(self, column: Any) -> None:
        count = min(_count(column, "columns-repeated"), _MOST_COLUMNS - len(self.column_styles))
        self.column_styles += [column.get(f"{_TABLE}default-cell-style-name", "")] * count

    def see_row(self, row: Any) -> None:
        rows = range(self.height, self.height + _count(row, "rows-repeated"))
        self.height = rows.stop
        for columns, cell in _cells(row):
            if (span := _count(cell, "rows-spanned")) > 1:
                self.shown.merges.append(((rows[0], columns[0]), (rows[0] + span - 1, columns[0])))
            if not (len(cell) or cell.get(f"{_OFFICE}value-type") or cell.get(f"{_TABLE}formula")):
                continue
            self.width = max(self.width, columns.stop)
            check_size(self.height, self.width)
            style = cell.get(f"{_TABLE}style-name") or row.get(f"{_TABLE}default-cell-style-name")
            for number, column in product(rows, columns):
                self._see_cell(number, column, cell, style or "".join(self.column_styles[column : column + 1]))

    def _see_cell(self, row: int, column: int, cell: Any, style: str) -> None:
        kind, is_formula = cell.get(f"{_OFFICE}value-type"), f"{_TABLE}formula" in cell.attrib
        paragraph = cell.find("{*}p")
        text = "" if paragraph is None else "".join(paragraph.itertext())
        if "error" in (kind, cell.get(_LIBREOFFICE_TYPE)) or (is_formula and _ERROR.fullmatch(text)):
            self.shown.error(row, column, text)
        elif is_formula and paragraph is None and not any(_is_value(name) for name in cell.attrib):
            self.shown.uncomputed(row, column)
        elif kind == "time":
            span = parse_duration(cell.get(f"{_OFFICE}time-value", ""))
            if span and span.days >= MOST_DAYS:
                self.shown.texts[row][column] = str(
                    self.styles.day_zero + timedelta(seconds=round(span.total_seconds()))
                )
            elif span and span.days:
                self.shown.texts[row][column] = as_hours(span)
        elif kind == "percentage":
            self.shown.formatted(row, column, PERCENT)
        elif kind is None and text:
            self.shown.texts[row][column] = text
        elif kind != "string":
            meaning = self.styles.meaning(style)
            if currency := cell.get(f"{_OFFICE}currency"):
                meaning = currency + meaning.removeprefix(meaning.rstrip(","))
            if meaning != CLOCK:
                self.shown.formatted(row, column, meaning)


def _is_value(attribute: str) -> bool:
    return attribute.startswith(_OFFICE) and attribute.endswith("value")


def _cells(row: Any) -> Iterator[tuple[range, Any]]:
    end = 0
    for cell in row:
        columns = range(end, end + _count(cell, "columns-repeated"))
        end = columns.stop
        yield columns, cell


def _count(element: Any, what: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{what}", 1)), 1)
