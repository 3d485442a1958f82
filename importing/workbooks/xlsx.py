"""What the cells of an XLSX file show."""

import posixpath
import re
from collections.abc import Iterator
from zipfile import ZipFile

from defusedxml import ElementTree

from importing.sheets import column_index
from importing.workbooks.number_formats import CLOCK, meanings
from importing.workbooks.shown import Shown, check_size

BOOK = "xl/workbook.xml"

# A pattern, since an XML parser takes several times as long over a large sheet.
_ROW_OR_CELL = re.compile(
    rb"<(?:\w+:)?(?:(row)|c)\b(?:[^>]*?\sr\s*=\s*[\"']([A-Z]*)(\d+))?[^>]*(?:(?<=/)>|>(?(1)|(.*?)</(?:\w+:)?c>))",
    re.DOTALL,
)
_STYLE = re.compile(rb"[^>]*\ss\s*=\s*[\"'](\d+)")
_ERROR_OR_TEXT = re.compile(rb"[^>]*\st\s*=\s*[\"'](e|str|inlineStr)[\"']")
_FORMULA = re.compile(rb"<(?:\w+:)?f\b")
_VALUE = re.compile(rb"<(?:\w+:)?(?:v|is)\b[^>]*>([^<]*)")


def scan(archive: ZipFile) -> dict[str, Shown]:
    book = ElementTree.fromstring(archive.read(BOOK))
    styles = _styles(archive.read("xl/styles.xml")) if "xl/styles.xml" in archive.namelist() else {}
    parts = linked_parts(archive, BOOK)
    is_stale = any(own.get("fullCalcOnLoad") in ("1", "true") for own in book.iterfind("{*}calcPr"))
    found = {}
    for tab in book.iterfind(".//{*}sheet"):
        link = next((value for name, value in tab.items() if name.endswith("}id")), "")
        found[tab.get("name")] = _scan_sheet(archive.read(parts[link]), styles, is_stale)
    return found


def linked_parts(archive: ZipFile, part: str) -> dict[str, str]:
    """The members of the archive that this one refers to, by the ids of its links."""
    folder, name = posixpath.split(part)
    links = ElementTree.fromstring(archive.read(f"{folder}/_rels/{name}.rels"))
    return {link.get("Id"): posixpath.join(folder, link.get("Target", "")).lstrip("/") for link in links}


def _styles(xml: bytes) -> dict[int, str]:
    root = ElementTree.fromstring(xml)
    defined = {int(own.get("numFmtId", 0)): own.get("formatCode", "") for own in root.iterfind("{*}numFmts/*")}
    return meanings((int(style.get("numFmtId", 0)) for style in root.iterfind("{*}cellXfs/*")), defined)


def _filled_cells(xml: bytes) -> Iterator[tuple[int, int, bytes]]:
    """A row or a cell that does not give its place follows the one before it."""
    columns: dict[bytes, int] = {}
    row = column = -1
    for match in _ROW_OR_CELL.finditer(xml):
        is_row, letters, number, content = match.groups()
        if is_row:
            row, column = int(number) - 1 if number else row + 1, -1
            continue
        if letters:
            if letters not in columns:
                columns[letters] = column_index(letters.decode())
            row, column = int(number) - 1, columns[letters]
        else:
            column += 1
        if content:
            yield row, column, match[0]


def _scan_sheet(xml: bytes, styles: dict[int, str], is_stale: bool) -> Shown:
    shown = Shown()
    height = width = 0
    zeros, has_results = [], False
    has_formulas = bool(_FORMULA.search(xml))
    has_errors = b'"e"' in xml or b"'e'" in xml
    for row, column, cell in _filled_cells(xml):
        if row > height:
            height = row
        if column > width:
            width = column
        if styles and (style := _STYLE.match(cell)) and (meaning := styles.get(int(style[1]))):
            shown.formatted(row, column, meaning, _number(cell) if meaning == CLOCK else None)
        kind = typed[1] if (has_errors or has_formulas) and (typed := _ERROR_OR_TEXT.match(cell)) else b""
        if kind == b"e":
            shown.error(row, column, (_value(cell) or b"").decode())
        elif has_formulas and _FORMULA.search(cell):
            value = _value(cell)
            if value is None or not (value or kind):
                shown.uncomputed(row, column)
            elif value == b"0":
                zeros.append((row, column))
            else:
                has_results = True
    check_size(height + 1, width + 1)
    # A program that cannot compute saves 0 for every formula, and asks the spreadsheet to compute them on opening.
    for row, column in zeros if is_stale and not has_results else ():
        shown.uncomputed(row, column)
    return shown


def _value(cell: bytes) -> bytes | None:
    return found[1].strip() if (found := _VALUE.search(cell)) else None


def _number(cell: bytes) -> float | None:
    if re.match(rb"[^>]*\st\s*=\s*[\"'][^n]", cell):
        return None
    return float(value) if (value := _value(cell)) else None
