"""What was done to a PDF's page after it was set: fields filled in, and words struck out."""

import ctypes
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np
import pypdfium2.raw as raw

from rag.extraction.blocks import Box, Word, printable

Place = Callable[[float, float, float, float], Box]

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD = 1 << 13
_USUAL_SIZE = 11.0
_LETTER_WIDTH = 0.45  # of the type's size


def as_marked(words: list[Word], rules: list[Box], page: Any, place: Place) -> list[Word]:
    """The page's words without those that are struck out, and with those that were typed into it."""
    size = median(word.size for word in words) if words else _USUAL_SIZE
    strokes = list(rules)
    typed: list[Word] = []
    for annotation in _annotations(page):
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            strokes += [_midline(place(*area)) for area in _areas(annotation)]
        elif text := printable(_typed(annotation, page.formenv)).strip():
            typed += _set_in(place(*_rectangle(annotation)), text, size)
    if typed:  # the blanks on which they were typed
        words = [replace(word, text=word.text.rstrip("_")) for word in words if word.text.strip("_")]
    return _unstruck(words, strokes) + typed


def _annotations(page: Any) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                yield annotation
            raw.FPDFPage_CloseAnnot(annotation)


def _rectangle(annotation: Any) -> tuple[float, float, float, float]:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return left, bottom, right, top


def _areas(annotation: Any) -> list[tuple[float, float, float, float]]:
    areas, quad = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        areas.append((min(xs), min(ys), max(xs), max(ys)))
    return areas or [_rectangle(annotation)]


def _midline(box: Box) -> Box:
    middle = (box.top + box.bottom) / 2
    return box._replace(top=middle, bottom=middle)


def _typed(annotation: Any, form: Any) -> str:
    subtype = raw.FPDFAnnot_GetSubtype(annotation)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != raw.FPDF_ANNOT_WIDGET or not form:
        return ""
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED:
        return "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if kind in _CHOSEN and (labels := _chosen(annotation, form)):
        return labels
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD
    is_text = kind in (raw.FPDF_FORMFIELD_TEXTFIELD, *_CHOSEN) and not is_secret
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation) if is_text else ""


def _chosen(annotation: Any, form: Any) -> str:
    """The chosen options as they are shown: their values may be codes."""
    options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
    chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)]
    return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index) for index in chosen)


def _string(function: Callable[..., int], *arguments: Any) -> str:
    length = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(length)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), length)
    return buffer.raw[:-2].decode("utf-16-le", "ignore")


def _set_in(box: Box, text: str, size: float) -> Iterator[Word]:
    """Place a field's words about where a viewer shows them, and never outside the field."""
    width, height = box.right - box.left, box.bottom - box.top
    if width <= 0 or height <= 0:
        return
    if height < 2.5 * size:
        lines, top = [" ".join(text.split())], box.top + (height - size) / 2
    else:
        letters = max(10, int(width / (_LETTER_WIDTH * size)))
        wrapper = textwrap.TextWrapper(letters, break_long_words=False, break_on_hyphens=False)
        lines, top = [line for paragraph in text.splitlines() for line in wrapper.wrap(paragraph)], box.top
        size = min(size, height / len(lines))
    for number, line in enumerate(lines):
        step, left = min(_LETTER_WIDTH * size, width / len(line)), box.left
        for word in line.split():
            yield Word(word, Box(left, top + number * size, left + step * len(word), top + (number + 1) * size))
            left += step * (len(word) + 1)


def _unstruck(words: list[Word], strokes: list[Box]) -> list[Word]:
    level = [stroke for stroke in strokes if stroke.right - stroke.left > stroke.bottom - stroke.top]
    if not words or not level:
        return words
    left, top, right, bottom = np.array([word.box for word in words]).T
    size, kept = bottom - top, list(words)
    for stroke in sorted(level):
        depth = ((stroke.top + stroke.bottom) / 2 - top) / size
        shared = np.minimum(right, stroke.right) - np.maximum(left, stroke.left)
        on_line = (depth > 0.35) & (depth < 0.7)
        crossed = np.flatnonzero(on_line & (shared > 0.3 * size))
        if not len(crossed):
            continue
        # A table's rule or a chart's line may cross words too, but it does not start and end with them.
        overhang = max(left[crossed].min() - stroke.left, stroke.right - right[crossed].max())
        if overhang < 0.6 * size[crossed].max() and shared[crossed].sum() > 0.5 * (stroke.right - stroke.left):
            for at in crossed:
                kept[at] = _outside(kept[at], stroke)
            for at in np.flatnonzero(on_line & (right > stroke.right + 0.3 * size) & (left < stroke.right + size)):
                before = kept[crossed[left[crossed].argmin()]].struck_before
                kept[at] = replace(kept[at], struck_before=before + kept[at].box.left - stroke.left)
    return [word for word in kept if word.text]


def _outside(word: Word, stroke: Box) -> Word:
    """What a stroke leaves of a word: a correction may follow the old figure with no space."""
    step = (word.box.right - word.box.left) / max(len(word.text), 1)
    places = ((char, word.box.left + (at + 0.5) * step) for at, char in enumerate(word.text))
    rest = [(char, middle) for char, middle in places if not stroke.left <= middle <= stroke.right]
    if not any(char.isalnum() for char, _ in rest):
        return replace(word, text="")
    box = word.box._replace(left=rest[0][1] - step / 2, right=rest[-1][1] + step / 2)
    return replace(word, text="".join(char for char, _ in rest), box=box)
