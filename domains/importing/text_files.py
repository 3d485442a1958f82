"""CSV and TSV files, as rows of text."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from django.utils.translation import gettext as _

from domains.importing.files import File
from domains.importing.report import ImportRefused
from domains.importing.sheets import HEAD_ROWS, Row, Sheet

DELIMITERS = "\t;|,"  # on a tie the earlier wins: commas also stand inside numbers and headers


def text_sheet(file: File, encoding: str) -> Sheet:
    @contextmanager
    def opened() -> Iterator[Iterable[str]]:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        try:
            with file.path.open(encoding=codec, newline="") as text:
                yield text
        except UnicodeError:
            raise _not_text(file, encoding) from None

    with opened() as text:
        sample = list(islice(text, HEAD_ROWS))
    if any("\0" in line for line in sample):
        raise _not_text(file, encoding)
    declared = re.fullmatch(r'"?sep=(.)"?\s*', "".join(sample[:1]))
    delimiter = declared[1] if declared else max(DELIMITERS, key=lambda mark: _regular_rows(sample, mark))

    def rows() -> Iterator[Row]:
        with opened() as text:
            yield from _records(text, delimiter, file)

    return Sheet(file, rows, delimiter=delimiter)


def _not_text(file: File, encoding: str) -> ImportRefused:
    message = _(
        "%(file)s is not %(encoding)s text. Save it as CSV UTF-8, "
        "or name its encoding with --encoding, such as cp1252 or utf-16."
    )
    return ImportRefused(message % {"file": file.name, "encoding": encoding.upper()})


def _regular_rows(lines: list[str], delimiter: str) -> int:
    """How many rows this delimiter cuts into the same number of cells."""
    try:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=int(delimiter == ",") - 1)


def _records(text: Iterable[str], delimiter: str, file: File) -> Iterator[Row]:
    """Forgive a stray quote within one line. One that is never closed would swallow the rows below it."""
    line = ""

    def lines() -> Iterator[str]:
        nonlocal line
        for line in text:  # noqa: UP028
            yield line

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    done = 0
    while True:
        try:
            for row in reader:
                done = reader.line_num
                yield row
            return
        except csv.Error:
            if reader.line_num > done + 1 or len(line) > csv.field_size_limit():
                message = _("%(file)s, line %(line)d: a quotation mark is not closed, or a cell is too long.")
                raise ImportRefused(message % {"file": file.name, "line": done + 1}) from None
            done += 1
            yield next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
