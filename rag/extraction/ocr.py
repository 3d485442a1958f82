"""Reading scans, with the `ocr` extra."""

import functools
import importlib.util
import re
import threading
from statistics import median
from typing import Any

import numpy as np
from PIL.Image import Image

from rag.extraction.blocks import Box, Page, Word
from rag.extraction.layout import Sheet

LONG_SIDE = 1800  # pixels

_one_page_at_a_time = threading.Lock()


def available() -> bool:
    return importlib.util.find_spec("rapidocr") is not None


def read(picture: Image, number: int) -> Sheet:
    with _one_page_at_a_time:
        found = _engine()(picture)
    read_lines = zip(found.boxes, found.txts, found.scores, strict=True) if found.txts else ()
    lines = [(box, text) for box, text, score in read_lines if len(text) > 1 or score > 0.95]  # specks read as a letter
    # A page is seldom scanned straight, and a tilt of one degree moves a row's end into the next row.
    slopes = [(box[1][1] - box[0][1]) / (box[1][0] - box[0][0]) for box, _ in lines if box[1][0] - box[0][0] > 200]
    slope = median(slopes) if slopes else 0
    # One height for all lines: their boxes vary more than the type does.
    half = 0.4 * median(float(box[3][1] - box[0][1]) for box, _ in lines) if lines else 0
    words = []
    for corners, text in lines:
        left, right = float(corners[:, 0].min()), float(corners[:, 0].max())
        middle = float(np.mean(corners[:, 1] - slope * (corners[:, 0] - picture.width / 2)))
        step = (right - left) / max(len(text), 1)
        for word in re.finditer(r"\S+", text):
            words.append(
                Word(word[0], Box(left + word.start() * step, middle - half, left + word.end() * step, middle + half))
            )
    return Sheet(Page(number, width=picture.width, height=picture.height), words)


@functools.cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Left on, the classifier turns sound lines upside down.
    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})
