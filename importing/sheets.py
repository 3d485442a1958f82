"""A sheet of a workbook, or a whole text file: rows of text."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from importing.files import File

HEAD_ROWS = 100  # the header is among these

Row = list[str]


class Exact(str):
    """A number that the workbook stores as one, so that its point is certainly a decimal point.

    The currency or per cent sign that its format shows follows it, after a space.
    """

    __slots__ = ()


class Repeated(str):
    """A cell that is merged with the one above. A date or a name belongs to each row, but a figure counts once."""

    __slots__ = ()


class Unreadable(str):
    """A cell whose formula failed, or was never computed. It is bad in any field, and never blank."""

    __slots__ = ()


@dataclass
class Sheet:
    file: File
    rows: Callable[[], Iterator[Row]]  # from row 1, each time it is called
    name: str = ""
    delimiter: str = ""
    is_hidden: bool = False
    months: Container[tuple[int, int]] = ()  # the row and column of each date in the head that shows no day
    scales: Mapping[tuple[int, int], int] = field(default_factory=dict)  # likewise, what a figure's format divides by

    def __str__(self) -> str:
        return f"{self.file.name} [{self.name}]" if self.name else self.file.name

    @cached_property
    def head(self) -> list[Row]:
        return [[cell.strip() for cell in row] for row in islice(self.rows(), HEAD_ROWS)]


def column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
