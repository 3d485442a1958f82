"""CSV and TSV files, as rows of text."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from importing.advice import Advice
from importing.files import WORKBOOKS, File
from importing.report import ImportRefused
from importing.sheets import HEAD_ROWS, Row, Sheet

DELIMITERS = "\t;|,"  # on a tie the earlier wins: commas also stand inside numbers and headers
_ENCODING = Advice(
    gettext_lazy("Save it as CSV UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16."),
    gettext_lazy("Save it as CSV UTF-8, or give its encoding, such as cp1252 or utf-16."),
)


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
    if file.suffix in WORKBOOKS:
        cause = _("%(file)s is no workbook. It may be a text export, often in UTF-16, but is not %(encoding)s text.")
    else:
        cause = _("%(file)s is not %(encoding)s text.")
    return ImportRefused(_ENCODING.after(cause, file=file.name, encoding=encoding.upper()))


def _regular_rows(lines: list[str], delimiter: str) -> int:
    """How many rows this delimiter cuts into the same number of cells."""
    try:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=int(delimiter == ",") - 1)


def _records(text: Iterable[str], delimiter: str, file: File) -> Iterator[Row]:
    """Forgive a stray quote that stays within its cell. Refuse one that swallows other cells or rows."""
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
                if reader.line_num > done + 1 and _holds_rows(row, delimiter):
                    message = _(
                        "%(file)s, line %(line)d: a quotation mark makes one cell of the rows down to line %(end)d. "
                        "Remove it or, if that is one cell, save the table as XLSX."
                    )
                    raise ImportRefused(message % {"file": file.name, "line": done + 1, "end": reader.line_num})
                done = reader.line_num
                yield row
            return
        except csv.Error:
            is_one_line = reader.line_num == done + 1 and len(line) <= csv.field_size_limit()
            if not is_one_line or _takes_cells(line, delimiter):
                message = _("%(file)s, line %(line)d: a quotation mark is not closed, or a cell is too long.")
                raise ImportRefused(message % {"file": file.name, "line": done + 1}) from None
            done += 1
            yield _cells(line, delimiter)


def _cells(line: str, delimiter: str) -> Row:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _takes_cells(line: str, delimiter: str) -> bool:
    """Whether a quote is still open at the end of the line, with the cells after it inside."""
    last = _cells(line.rstrip("\r\n") + "\n", delimiter)[-1]
    return last.endswith("\n") and delimiter in last


def _holds_rows(row: Row, delimiter: str) -> bool:
    """Whether the lines of a quoted cell are rows of the table, as when an inch mark closes a stray quote.

    Read without that quote, such lines have their dates, ids and figures in the same columns. Prose does not.
    """
    for index, cell in enumerate(row):
        lines = [line.split(delimiter) for line in re.split(r"\r\n?|\n", cell)]
        if len(lines) == 1:
            continue
        first, *others = [row[:index] + lines[0], *lines[1:-1], lines[-1] + row[index + 1 :]]
        for other in (other for other in others if len(other) > max(index, 1)):
            is_as_wide = len(other) == len(first) >= len(row)
            pairs = (pair for column, pair in enumerate(zip(first, other, strict=False)) if column != index)
            votes = [_shape(one) == _shape(two) for one, two in pairs if _shape(one) and two.strip()]
            if (is_as_wide and delimiter == "\t") or (sum(votes) + is_as_wide >= 2 and 2 * sum(votes) >= len(votes)):
                return True
    return False


def _shape(cell: str) -> str:
    """a-9 for both PO-7 and WO-1250, and nothing for words alone."""
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d[\d.,]*", "9", cell.strip())) if re.search(r"\d", cell) else ""
