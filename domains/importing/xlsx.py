"""What an XLSX file shows of a cell, and calamine does not give: an error, a per cent sign, a currency, a month."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field

from defusedxml import ElementTree
from django.utils.translation import gettext as _

from domains.importing.files import File
from domains.importing.headers import find_currency
from domains.importing.report import ImportRefused
from domains.importing.sheets import HEAD_ROWS, column_index

MAX_WORKBOOK_BYTES = 2**30  # unpacked
MAX_CELLS = 30_000_000  # in the rectangle that a sheet spans, which is read into memory

_CELL = re.compile(rb'<(?:\w+:)?c\b([^>]*?\br="([A-Z]+)(\d+)"[^>]*)(?<!/)>(.*?)</(?:\w+:)?c>', re.DOTALL)
_VALUE = re.compile(rb"<(?:\w+:)?(?:v|is)>([^<]+|<(?!/))")
_STYLE = re.compile(rb'\bs="(\d+)"')
_BUILT_IN = {"9": "0%", "10": "0.00%", "17": "mmm-yy"}  # the others that a file may leave undefined change no meaning
_MONTH = "month"

Overlay = dict[int, dict[int, str]]  # row, column: text


@dataclass
class Shown:
    errors: Overlay = field(default_factory=lambda: defaultdict(dict))  # uncomputed formulas too
    labels: Overlay = field(default_factory=lambda: defaultdict(dict))  # "%", or a currency
    months: set[tuple[int, int]] = field(default_factory=set)  # in the head


def scan(file: File) -> dict[str, Shown]:
    """Check a workbook's size, and look at each of its sheets."""
    with zipfile.ZipFile(file.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise _too_large(file)
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        styles = _styles(archive.read("xl/styles.xml")) if "xl/styles.xml" in archive.namelist() else {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "").removeprefix("/xl/") for link in links}
        found = {}
        for tab in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            link = next((value for name, value in tab.items() if name.endswith("}id")), None)
            found[tab.get("name")] = _scan_sheet(archive.read(f"xl/{targets[link]}"), styles, file)
        return found


def _styles(xml: bytes) -> dict[int, str]:
    root = ElementTree.fromstring(xml)
    codes = _BUILT_IN | {own.get("numFmtId"): own.get("formatCode", "") for own in root.iterfind("{*}numFmts/*")}
    meanings = (_meaning(codes.get(style.get("numFmtId"), "")) for style in root.iterfind("{*}cellXfs/*"))
    return {number: meaning for number, meaning in enumerate(meanings) if meaning}


def _meaning(code: str) -> str:
    """What a number format adds to a value, such as Rp in [$Rp-421]#,##0."""
    marks = re.sub(r'\[.*?]|".*?"|[\\_*].', "", code).lower()
    if "%" in marks:
        return "%"
    if "yy" in marks:
        return "" if "d" in marks else _MONTH
    literal = re.sub(r'\[\$([^-\]]*).*?]|\[.*?]|[_*].|["\\]', r"\1", code)
    return next(filter(find_currency, re.findall(r"[A-Za-z$€£]+", literal)), "")


def _scan_sheet(xml: bytes, styles: dict[int, str], file: File) -> Shown:
    shown = Shown()
    columns: dict[bytes, int] = {}
    height = b"0"
    for match in _CELL.finditer(xml):
        attributes, letters, height, content = match.groups()
        if letters not in columns:
            columns[letters] = column_index(letters.decode())
        if b't="e"' in attributes or (content.startswith(b"<f") and b't="str"' not in attributes):
            value = _VALUE.search(content)
            if not value or b't="e"' in attributes:
                text = value[1].decode() if value else _("a formula with no saved value")
                shown.errors[int(height) - 1][columns[letters]] = text
        if styles and (style := _STYLE.search(attributes)) and (meaning := styles.get(int(style[1]))):
            if meaning != _MONTH:
                shown.labels[int(height) - 1][columns[letters]] = meaning
            elif int(height) <= HEAD_ROWS:
                shown.months.add((int(height) - 1, columns[letters]))
    if int(height) * (max(columns.values(), default=0) + 1) > MAX_CELLS:
        raise _too_large(file)
    return shown


def _too_large(file: File) -> ImportRefused:
    message = _("%(file)s is too large to read as a workbook. Delete stray cells, or save the sheet as CSV.")
    return ImportRefused(message % {"file": file.name})
