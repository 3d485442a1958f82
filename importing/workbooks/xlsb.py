"""What the cells of an XLSB file show. Its records are those of [MS-XLSB]; no library gives their formats."""

from collections.abc import Iterator
from struct import pack, unpack, unpack_from
from zipfile import ZipFile

from xlrd import error_text_from_code

from importing.workbooks.number_formats import meanings
from importing.workbooks.shown import Shown, check_size
from importing.workbooks.xlsx import linked_parts

BOOK = "xl/workbook.bin"

_ROW, _PACKED, _FORMAT, _STYLE, _SHEET, _MERGE, _CELL_STYLES = 0, 2, 44, 47, 156, 176, 617
_FILLED, _ERRORS, _FLOATS = range(2, 12), (3, 11), (5, 9)
_SHORT_CELLS = range(13, 19)  # outside the specification, and calamine passes over them


def scan(archive: ZipFile) -> dict[str, Shown]:
    styles = _styles(archive.read("xl/styles.bin")) if "xl/styles.bin" in archive.namelist() else {}
    parts = linked_parts(archive, BOOK)
    found = {}
    for kind, body in _records(archive.read(BOOK)):
        if kind == _SHEET and unpack_from("<i", body, 8)[0] > 0:
            link, end = _string(body, 8)
            found[_string(body, end)[0]] = _scan_sheet(archive.read(parts[link]), styles)
    return found


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _varying_integer(data, at)
        size, at = _varying_integer(data, at)
        yield kind, data[at : at + size]
        at += size


def _varying_integer(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place in range(4):
        value |= (data[at + place] & 0x7F) << 7 * place
        if data[at + place] < 0x80:
            break
    return value, at + place + 1


def _string(body: bytes, at: int) -> tuple[str, int]:
    end = at + 4 + 2 * unpack_from("<I", body, at)[0]
    return body[at + 4 : end].decode("utf-16-le"), end


def _styles(data: bytes) -> dict[int, str]:
    defined: dict[int, str] = {}
    styles: list[int] = []
    for kind, body in _records(data):
        if kind == _FORMAT:
            defined[unpack_from("<H", body)[0]] = _string(body, 2)[0]
        elif kind == _CELL_STYLES:
            styles.clear()  # those before were named styles
        elif kind == _STYLE:
            styles.append(unpack_from("<H", body, 2)[0])
    return meanings(styles, defined)


def _scan_sheet(data: bytes, styles: dict[int, str]) -> Shown:
    shown = Shown()
    row = height = width = 0
    for kind, body in _records(data):
        if kind == _ROW:
            (row,) = unpack_from("<I", body)
        elif kind in _FILLED:
            column, style = unpack_from("<II", body)
            height, width = max(height, row), max(width, column)
            if kind in _ERRORS:
                shown.error(row, column, error_text_from_code.get(body[8], ""))
            elif meaning := styles.get(style & 0xFFFFFF):
                shown.formatted(row, column, meaning, _number(kind, body))
        elif kind == _MERGE:
            top, bottom, left, right = unpack_from("<4I", body)
            shown.merges.append(((top, left), (bottom, right)))
        elif kind in _SHORT_CELLS:
            raise ValueError("BrtShort")
    check_size(height + 1, width + 1)
    return shown


def _number(kind: int, body: bytes) -> float | None:
    if kind != _PACKED:
        return unpack_from("<d", body, 8)[0] if kind in _FLOATS else None
    (bits,) = unpack_from("<i", body, 8)
    value = bits >> 2 if bits & 2 else unpack("<d", pack("<ii", 0, bits & ~3))[0]
    return value / 100 if bits & 1 else value
