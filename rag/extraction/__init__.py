"""From a file's bytes to pages of text. A new format is one reader and one line in READERS."""

import logging
from collections.abc import Callable
from pathlib import PurePath
from typing import TYPE_CHECKING

from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from rag.extraction import limits
from rag.extraction.blocks import Page, Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

logger = logging.getLogger(__name__)

VERSION = 2  # raise it when files come out differently, and staff are offered to have them read again

# By name, so that a reader's libraries load only when a file needs them.
READERS = {
    ".pdf": "pdf.read",
    ".docx": "office.read_word",
    ".pptx": "office.read_slides",
    ".xlsx": "workbook.read",
    **dict.fromkeys([".html", ".htm"], "markup.read_html"),
    **dict.fromkeys([".md", ".markdown"], "markup.read_markdown"),
    ".txt": "markup.read_text",
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"], "pictures.read"),
}
TABLES_ONLY = (".csv", ".tsv", ".xls", ".xlsm", ".xlsb", ".ods")
_RENDERERS = {"pdf.read": "pdf.render", "pictures.read": "pictures.render"}


def suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def check(name: str, size: int) -> None:
    """Refuse at once what needs no reading to be refused."""
    if suffix(name) in TABLES_ONLY:
        raise Unreadable(_("This type of file is not supported as a document. Import it as records, or as a table."))
    if suffix(name) not in READERS:
        raise Unreadable(_("This type of file is not supported. Use one of: %(types)s.") % {"types": " ".join(READERS)})
    limits.check_bytes(size)


def extract(name: str, content: bytes, progress: Callable[[float], None] = lambda fraction: None) -> list[Page]:
    """Read a file, or raise `Unreadable`."""
    check(name, len(content))
    reader = import_string(f"{__name__}.{READERS[suffix(name)]}")
    try:
        pages: list[Page] = reader(content, progress)
    except Unreadable:
        raise
    except Exception as error:  # on damaged input, the formats' libraries raise errors of every kind
        logger.info("%s could not be read", name, exc_info=True)
        raise Unreadable(_("The file is damaged, or is not a %(type)s file.") % {"type": suffix(name)}) from error
    limits.check_characters(sum(len(word.text) for page in pages for block in page.blocks for word in block.words))
    if not any(page.blocks or page.needs_ocr for page in pages):
        raise Unreadable(_("The file holds no text."))
    return pages


def has_pictures(name: str) -> bool:
    """Tell whether the pages of such a file can be shown as they look."""
    return READERS.get(suffix(name)) in _RENDERERS


def render(name: str, content: bytes, page_no: int, long_side: int) -> "Image":
    return import_string(f"{__name__}.{_RENDERERS[READERS[suffix(name)]]}")(content, page_no, long_side)
