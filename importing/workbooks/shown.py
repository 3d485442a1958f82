"""What a sheet shows of its cells, and calamine does not give. Each format's scanner fills this in."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta

from django.utils.translation import gettext as _

from importing.sheets import HEAD_ROWS, Unreadable
from importing.workbooks.number_formats import CLOCK, MONTH

MAX_CELLS = 30_000_000  # in the rectangle that a sheet spans, which is read into memory
MOST_DAYS = 1000  # under a clock's format, more than this is a date with its day hidden

Overlay = dict[int, dict[int, str]]  # row, column: text
Range = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell, each as row and column


class TooLarge(Exception):
    pass


@dataclass
class Shown:
    texts: Overlay = field(default_factory=lambda: defaultdict(dict))  # in place of what calamine reads
    labels: Overlay = field(default_factory=lambda: defaultdict(dict))  # "%", or a currency
    months: set[tuple[int, int]] = field(default_factory=set)  # in the head
    scales: dict[tuple[int, int], int] = field(default_factory=dict)  # in the head: what a format divides by
    merges: list[Range] = field(default_factory=list)

    def error(self, row: int, column: int, text: str) -> None:
        # Typed as text, #N/A means "missing".
        self.texts[row][column] = Unreadable("#N/A!" if text == "#N/A" else text or "#VALUE!")

    def uncomputed(self, row: int, column: int) -> None:
        self.error(row, column, _("a formula with no saved value"))

    def formatted(self, row: int, column: int, meaning: str, number: float | None = None) -> None:
        """Note what a number's format adds to it."""
        if meaning == CLOCK:
            if number is not None and abs(number) < MOST_DAYS and not 0 <= number < 1:
                self.texts[row][column] = as_hours(timedelta(days=number))  # 24 hours show as 0:00
        elif meaning == MONTH:
            if row < HEAD_ROWS:
                self.months.add((row, column))
        elif meaning:
            if label := meaning.rstrip(","):
                self.labels[row][column] = label
            if label != meaning and row < HEAD_ROWS:
                self.scales[row, column] = 1000 ** (len(meaning) - len(label))


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise TooLarge


def as_hours(span: timedelta) -> str:
    minutes, seconds = divmod(round(abs(span).total_seconds()), 60)
    return f"{'-' * (span.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
