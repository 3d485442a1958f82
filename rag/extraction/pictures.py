"""Photographs and scans. Each frame of a TIFF is a page."""

import io
from collections.abc import Callable

from PIL import Image, ImageOps

from rag.extraction import limits, ocr
from rag.extraction.blocks import Page
from rag.extraction.layout import lay_out

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")


def read(content: bytes, progress: Callable[[float], None]) -> list[Page]:
    with Image.open(io.BytesIO(content), formats=_FORMATS) as file:
        count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
    limits.check_pages(count)
    sheets, unread = [], []
    for number in range(1, count + 1):
        picture = render(content, number, ocr.LONG_SIDE)
        if ocr.available():
            sheets.append(ocr.read(picture, number))
        else:
            unread.append(Page(number, needs_ocr=True))
        progress(number / count)
    return unread or lay_out(sheets)


def render(content: bytes, page_no: int, long_side: int) -> Image.Image:
    with Image.open(io.BytesIO(content), formats=_FORMATS) as file:
        file.seek(page_no - 1)
        limits.check_pixels(file.width * file.height)
        picture = ImageOps.exif_transpose(file).convert("RGBA")
    picture.thumbnail((long_side, long_side))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
