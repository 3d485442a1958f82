"""A sheet of a workbook, or a whole text file: rows of text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from domains.importing.files import File

HEAD_ROWS = 100  # the header is among these

Row = list[str]


class Exact(str):
    """A number that the workbook stores as one, so that its point is certainly a decimal point."""

    __slots__ = ()


@dataclass
class Sheet:
    file: File
    rows: Callable[[], Iterator[Row]]  # from row 1, each time it is called
    name: str = ""
    delimiter: str = ""
    is_hidden: bool = False

    def __str__(self) -> str:
        return f"{self.file.name} [{self.name}]" if self.name else self.file.name

    @cached_property
    def head(self) -> list[Row]:
        return [[cell.strip() for cell in row] for row in islice(self.rows(), HEAD_ROWS)]

    def number_format(self, row: int, column: int) -> str:
        """The codes of an XLSX cell's format, such as mmm-yy, which calamine does not give."""
        if self.file.suffix not in (".xlsx", ".xlsm"):
            return ""
        from openpyxl import load_workbook

        with self.file.path.open("rb") as stream:
            cell = load_workbook(stream, read_only=True)[self.name].cell(row + 1, column + 1)
            return re.sub(r'\[.*?]|".*?"', "", cell.number_format or "").lower()


def column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
