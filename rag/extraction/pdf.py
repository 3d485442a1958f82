"""PDF pages as words and ruled lines, and as pictures."""

import ctypes
import math
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from django.utils.translation import gettext as _
from PIL.Image import Image

from rag.extraction import limits, marks, ocr
from rag.extraction.blocks import Box, Page, Unreadable, Word, printable, raised, turned
from rag.extraction.layout import Sheet, lay_out

_pdfium = threading.RLock()  # the library allows one thread at a time, even on different files

_LINE_END_HYPHENS = "\x02\ufffe\xad"
_RULE_THICKNESS = 2.5
_MOST_PATHS = 20_000
_FEW_CHARACTERS = 80  # a scan may carry a stamp or a page number as text


def read(content: bytes, progress: Callable[[float], None]) -> list[Page]:
    sheets = []
    with _opened(content) as document:
        count = len(document)
        limits.check_pages(count)
        for index in range(count):
            with _pdfium, closing(document[index]) as page:
                sheet, scanned = _sheet(page, index + 1)
                picture = _picture(page, ocr.LONG_SIDE) if scanned and ocr.available() else None
            sheet.page.needs_ocr = scanned
            sheets.append(ocr.read(picture, index + 1) if picture else sheet)
            progress((index + 1) / count)
    return lay_out(sheets)


def render(content: bytes, page_no: int, long_side: int) -> Image:
    with _opened(content) as document, _pdfium, closing(document[page_no - 1]) as page:
        return _picture(page, long_side)


@contextmanager
def _opened(content: bytes) -> Iterator[Any]:
    try:
        with _pdfium:
            document = pdfium.PdfDocument(content)
            document.init_forms()
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(_("The file is encrypted. Add a copy that needs no password.")) from error
        raise
    try:
        yield document
    finally:
        with _pdfium:
            document.close()


def _picture(page: Any, long_side: int) -> Image:
    with closing(page.render(scale=long_side / max(page.get_size()))) as bitmap:
        return bitmap.to_pil().convert("RGB").copy()


def _sheet(page: Any, number: int) -> tuple[Sheet, bool]:
    """Return the page's words and rules, turned so that most of its text is upright, and whether it is a scan."""
    with closing(page.get_textpage()) as text:
        count = text.count_chars()
        sampled = Counter(_direction(text, index) for index in range(0, count, 1 + count // 200))
        direction = sampled.most_common(1)[0][0] if sampled else -page.get_rotation() // 90
        turns = -(direction + page.get_rotation() // 90) % 4
        width, height = page.get_size()[:: -1 if turns % 2 else 1]
        x0, y0, x1, y1 = page.get_bbox()

        def place(left: float, bottom: float, right: float, top: float) -> Box:
            box = Box(
                (left - x0) / (x1 - x0), (y1 - top) / (y1 - y0), (right - x0) / (x1 - x0), (y1 - bottom) / (y1 - y0)
            )
            box = turned(box, -direction)
            return Box(box.left * width, box.top * height, box.right * width, box.bottom * height)

        words = _words(text, count, direction, place)
    objects = list(page.get_objects(filter=[raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE], max_depth=4))
    paths = [item for item in objects if item.type == raw.FPDF_PAGEOBJ_PATH]
    rules = [place(*rule) for path in paths for rule in _rules(path)] if len(paths) < _MOST_PATHS else []
    pictures = [place(*_on_page(item, *item.get_bounds())) for item in objects if item.type == raw.FPDF_PAGEOBJ_IMAGE]
    pictured = sum((box.right - box.left) * (box.bottom - box.top) for box in pictures) / (width * height)
    characters = sum(len(word.text) for word in words)
    scanned = (pictured > 0.7 and characters < _FEW_CHARACTERS) or (not words and (pictured > 0.05 or len(paths) > 200))
    words = marks.as_marked(words, rules, page, place)
    return Sheet(Page(number, width=width, height=height, quarter_turns=turns), words, rules), scanned


def _direction(text: Any, index: int) -> int:
    return round(raw.FPDFText_GetCharAngle(text, index) / (math.pi / 2)) % 4


def _words(text: Any, count: int, direction: int, place: marks.Place) -> list[Word]:
    """Gather characters into words. Text that runs another way, such as a margin's stamp, is left out."""
    words: dict[tuple[str, int, int], Word] = {}
    for letters, first, box in _runs(text.raw, count, upright=direction % 2 == 0):
        content = printable(letters if letters.isascii() else _unligated(letters))
        if content and _direction(text, first) == direction:
            where = place(*box)
            if where.bottom - where.top > 0.5:
                # Keyed by place: some writers embolden a word by printing it again.
                words[content, round(where.left / 2), round(where.top / 2)] = Word(
                    content, where, _is_bold(text, first)
                )
    return list(words.values())


def _runs(text: Any, count: int, upright: bool) -> Iterator[tuple[str, int, list[float]]]:
    """Yield each run of touching characters, with its first one's index and its [left, bottom, right, top]."""
    rect = raw.FS_RECTF()
    letters, first, box = "", 0, [0.0] * 4
    for index in range(count):
        char = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        if char.isspace() and raw.FPDFText_IsGenerated(text, index):
            continue  # the library's guesses split words that are set letter by letter
        raw.FPDFText_GetLooseCharBox(text, index, rect)
        left, bottom, right, top = rect.left, rect.bottom, rect.right, rect.top
        if upright:
            size, drift, gap = top - bottom, abs(bottom - box[1]), max(left - box[2], box[0] - right)
        else:
            size, drift, gap = right - left, abs(left - box[0]), max(bottom - box[3], box[1] - top)
        if upright and _follows_a_figure(letters) and raised(char) != char and _is_raised(rect, box):
            letters, box[2] = letters + raised(char), right
            continue
        if letters and (char.isspace() or gap > 0.13 * size or drift > 0.6 * size):
            yield letters, first, box
            letters = ""
        if char.isspace():
            continue
        if letters:
            box = [min(box[0], left), min(box[1], bottom), max(box[2], right), max(box[3], top)]
        else:
            first, box = index, [left, bottom, right, top]
        letters += "-" if char in _LINE_END_HYPHENS else char
    if letters:
        yield letters, first, box


def _follows_a_figure(letters: str) -> bool:
    return letters.rstrip("⁺⁻")[-1:].isdigit()


def _is_raised(rect: Any, box: list[float]) -> bool:
    """Whether a character is small, and sits high against the end of the run in `box`."""
    size = box[3] - box[1]
    touches = abs(rect.left - box[2]) < 0.15 * size
    return bool(touches and rect.top - rect.bottom < 0.85 * size and 0.15 * size < rect.bottom - box[1] < 0.7 * size)


def _unligated(letters: str) -> str:
    # Only ligatures: the same folding would turn m³ into m3 and 8½ into 81⁄2.
    return "".join(unicodedata.normalize("NFKC", char) if "\ufb00" <= char <= "\ufb06" else char for char in letters)


def _is_bold(text: Any, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
    return any(weight in name.value.lower() for weight in (b"bold", b"black", b"heavy", b"demi"))


def _rules(path: Any) -> Iterator[tuple[float, float, float, float]]:
    """The level and upright strokes of a path, and its thin filled bars, as (left, bottom, right, top)."""
    filled, stroked, x, y = ctypes.c_int(), ctypes.c_int(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    matrix = path.get_matrix()
    figures: list[list[tuple[float, float]]] = []
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_PATHS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not figures or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            figures.append([])
        figures[-1].append(matrix.on_point(x.value, y.value))
    for points in figures:
        for part in [points[at : at + 2] for at in range(len(points) - 1)] if stroked.value else [points]:
            xs, ys = zip(*part, strict=True)
            left, bottom, right, top = _on_page(path, min(xs), min(ys), max(xs), max(ys))
            if min(right - left, top - bottom) <= _RULE_THICKNESS < max(right - left, top - bottom):
                yield left, bottom, right, top


def _on_page(item: Any, *rect: float) -> Any:
    while item := item.container:
        rect = item.get_matrix().on_rect(*rect)
    return rect
