"""The most that one file may hold. Each check runs before the work that it bounds."""

import io
import zipfile

from django.utils.translation import gettext as _

from rag.extraction.blocks import Unreadable

MEGABYTE = 1024 * 1024
MOST_BYTES = 100 * MEGABYTE
MOST_UNPACKED_BYTES = 500 * MEGABYTE
MOST_PAGES = 2000
MOST_CHARACTERS = 10_000_000
MOST_CELLS = 500_000
MOST_COLUMNS = 1000
MOST_PIXELS = 80_000_000


def check_bytes(size: int) -> None:
    if not size:
        raise Unreadable(_("The file is empty."))
    if size > MOST_BYTES:
        raise Unreadable(_("The file is larger than %(most)d MB.") % {"most": MOST_BYTES // MEGABYTE})


def check_unpacked(content: bytes) -> None:
    # The sizes are as declared, and zipfile refuses to unpack more than is declared.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise Unreadable(
                _("The file unpacks to more than %(most)d MB.") % {"most": MOST_UNPACKED_BYTES // MEGABYTE}
            )


def check_pages(count: int) -> None:
    if count > MOST_PAGES:
        raise Unreadable(
            _("The file has %(count)d pages, and the limit is %(most)d.") % {"count": count, "most": MOST_PAGES}
        )


def check_characters(count: int) -> None:
    if count > MOST_CHARACTERS:
        raise Unreadable(_("The file holds more than %(most)d characters.") % {"most": MOST_CHARACTERS})


def check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise Unreadable(
            _("The file has more than %(most)d cells. Import it as records instead.") % {"most": MOST_CELLS}
        )


def check_columns(count: int) -> None:
    if count > MOST_COLUMNS:
        raise Unreadable(_("A sheet has more than %(most)d filled columns.") % {"most": MOST_COLUMNS})


def check_pixels(count: int) -> None:
    if count > MOST_PIXELS:
        raise Unreadable(_("The picture has more than %(most)d pixels.") % {"most": MOST_PIXELS})
