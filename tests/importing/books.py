"""One sheet, written in each format of workbook."""

import re
import zipfile
from dataclasses import dataclass
from datetime import date
from struct import pack

import xlwt
from openpyxl import Workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904

ERRORS = {"#DIV/0!": 0x07, "#N/A": 0x2A}
UNCOMPUTED = "=1+1"


@dataclass
class Styled:
    value: float | date
    code: str


RUPIAH, PERCENT, MONTH, DAY, CLOCK = '"Rp"#,##0', "0%", "mmm-yy", "yyyy-mm-dd", "h:mm"
MILLIONS = "#,##0.0,,"


def _cells(rows, in_1904):
    """Each cell's row, column, value and format. A date is its serial number."""
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            value, code = (cell.value, cell.code) if isinstance(cell, Styled) else (cell, "General")
            if isinstance(value, date):
                value = (value - (date(1904, 1, 1) if in_1904 else date(1899, 12, 30))).days
            if value is not None:
                yield row, column, value, code


def zipped(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    zipped(path, {name: change(part) if "worksheets/" in name else part for name, part in parts.items()})


def xlsx(path, rows, merged=(), in_1904=False):
    """`merged` holds a column, and the first and last of its rows."""
    book = Workbook()
    if in_1904:
        book.epoch = CALENDAR_MAC_1904
    for row, column, value, code in _cells(rows, in_1904):
        book.active.cell(row + 1, column + 1, value).number_format = code
    for column, top, bottom in merged:
        book.active.merge_cells(None, top + 1, column + 1, bottom + 1, column + 1)
    book.save(path)


def xlsx_without_places(path, rows, **options):
    xlsx(path, rows, **options)
    rewrite(path, lambda sheet: re.sub(rb' r="[A-Z]*\d+"', b"", sheet))


def xls(path, rows, merged=(), in_1904=False):
    book = xlwt.Workbook()
    book.dates_1904 = in_1904
    sheet = book.add_sheet("S")
    for row, column, value, code in _cells(rows, in_1904):
        if value in ERRORS:
            sheet.row(row).set_cell_error(column, ERRORS[value])
        else:
            cell = xlwt.Formula(value[1:]) if value == UNCOMPUTED else value
            sheet.write(row, column, cell, xlwt.easyxf(num_format_str=code))
    for column, top, bottom in merged:
        sheet.merge(top, bottom, column, column)
    book.save(str(path))


def _record(kind, body=b""):
    def varying(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varying(number >> 7)

    return varying(kind) + varying(len(body)) + body


def _wide(text):
    return pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb(path, rows, merged=(), in_1904=False):
    cells = list(_cells(rows, in_1904))
    codes = list(dict.fromkeys(["General", *(code for *_place, code in cells)]))
    styles = _record(615, pack("<I", len(codes)))
    styles += b"".join(_record(44, pack("<H", 164 + n) + _wide(code)) for n, code in enumerate(codes)) + _record(616)
    styles += _record(626, pack("<I", 1)) + _record(47, bytes(16)) + _record(627) + _record(617, pack("<I", len(codes)))
    styles += b"".join(_record(47, pack("<HH", 0, 164 + n) + bytes(12)) for n in range(len(codes))) + _record(618)
    sheet = _record(129) + _record(148, pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1)) + _record(145)
    for row, column, value, code in cells:
        sheet += _record(0, pack("<I", row) + bytes(13))
        start = pack("<II", column, codes.index(code))
        if value in ERRORS:
            sheet += _record(3, start + bytes([ERRORS[value]]))
        elif isinstance(value, str):
            sheet += _record(6, start + _wide(value))
        elif isinstance(value, int):
            sheet += _record(2, start + pack("<i", value << 2 | 2))
        else:
            sheet += _record(5, start + pack("<d", value))
    sheet += _record(146) + b"".join(_record(176, pack("<4I", top, end, at, at)) for at, top, end in merged)
    book = _record(131) + _record(153, pack("<II", in_1904, 0) + _wide("")) + _record(143)
    book += _record(156, pack("<II", 0, 1) + _wide("rId1") + _wide("S")) + _record(144) + _record(157, bytes(26))
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="rId1" Type="' + office + '/{}" Target="{}"/></Relationships>'
    parts = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": link.format("worksheet", "worksheets/sheet1.bin"),
        "xl/workbook.bin": book + _record(132),
        "xl/styles.bin": styles,
        "xl/worksheets/sheet1.bin": sheet + _record(130),
    }
    zipped(path, parts)


_ODS_STYLES = """
<number:number-style style:name="Plus"><number:text>Rp</number:text><number:number/></number:number-style>
<number:text-style style:name="Money"><style:map style:apply-style-name="Plus"/></number:text-style>
<number:date-style style:name="Month"><number:month/><number:year/></number:date-style>
<number:number-style style:name="Millions"><number:number number:display-factor="1000000"/></number:number-style>
<style:style style:name="millions" style:family="table-cell" style:data-style-name="Millions"/>
<style:style style:name="money" style:family="table-cell" style:data-style-name="Money"/>
<style:style style:name="bold" style:family="table-cell" style:parent-style-name="money"/>
<style:style style:name="month" style:family="table-cell" style:data-style-name="Month"/>"""


def _ods_cell(cell):
    if cell is None:
        return "", ""
    if cell == UNCOMPUTED:
        return f'table:formula="of:{cell}"', ""
    if isinstance(cell, str):
        formula = 'table:formula="of:=1/0" office:string-value="" ' * (cell in ERRORS)
        return formula + 'office:value-type="string"', f"<text:p>{cell}</text:p>"
    value, code = (cell.value, cell.code) if isinstance(cell, Styled) else (cell, "")
    if code == CLOCK:
        return f'office:value-type="time" office:time-value="PT{value * 24:02.0f}H00M00S"', ""
    name = {RUPIAH: "bold", MONTH: "month", MILLIONS: "millions"}.get(code)
    style = f'table:style-name="{name}" ' if name else ""
    if isinstance(value, date):
        return f'{style}office:value-type="date" office:date-value="{value}"', ""
    return f'{style}office:value-type="{"percentage" if code == PERCENT else "float"}" office:value="{value}"', ""


def ods(path, rows, merged=(), in_1904=False):
    spans = {(top, column): bottom - top + 1 for column, top, bottom in merged}
    table = ""
    for row, cells in enumerate(rows):
        table += "<table:table-row>"
        for column, (attributes, content) in enumerate(map(_ods_cell, cells)):
            span = f'table:number-rows-spanned="{spans.get((row, column), 1)}"'
            table += f"<table:table-cell {attributes} {span}>{content}</table:table-cell>"
        table += "</table:table-row>"
    ods_of(path, table)


def ods_of(path, table):
    spaces = {name: name for name in ("office", "table", "text", "style")} | {"number": "datastyle"}
    declared = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in spaces.items())
    content = (
        f"<office:document-content {declared}><office:automatic-styles>{_ODS_STYLES}</office:automatic-styles>"
        f'<office:body><office:spreadsheet><table:table table:name="S">{table}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    zipped(path, {"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})
