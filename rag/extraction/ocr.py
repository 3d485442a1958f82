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
    lines = list(zip(found.boxes, found.txts, strict=True)) if found.txts else []
    # A page is seldom scanned straight, and a tilt of one degree moves a row's end into the next row.
    slopes = [(box[1][1] - box[0][1]) / (box[1][0] - box[0][0]) for box, _ in lines if box[1][0] - box[0][0] > 200]
    slope = median(slopes) if slopes else 0
    usual_height = median(box[3][1] - box[0][1] for box, _ in lines) if lines else 0
    words = []
    for corners, text in lines:
        left, right = float(corners[:, 0].min()), float(corners[:, 0].max())
        middle = float(np.mean(corners[:, 1] - slope * (corners[:, 0] - picture.width / 2)))
        height = float(corners[3][1] - corners[0][1])
        half = 0.4 * (height if height > 1.6 * usual_height else usual_height)  # boxes vary more than type does
        step = (right - left) / max(len(text), 1)
        for word in re.finditer(r"\S+", text):
            words.append(
                Word(word[0], Box(left + word.start() * step, middle - half, left + word.end() * step, middle + half))
            )
    return Sheet(Page(number, width=picture.width, height=picture.height), words)


@functools.cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error"})
