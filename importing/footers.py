"""Rows that hold a label and figures. Their blank cells may tell a total or a footer from a record."""

import re
from collections import deque
from dataclasses import dataclass

from domains.numerals import split_number
from importing.body import Block, Body, TotalRow
from importing.cells import MISSING, TOTAL
from importing.dates import is_date
from importing.fit import most
from importing.sheets import Row
from importing.sums import is_numbered, is_plain_total, is_sum_label, names_a_place, series_of

_MOST_ROWS = 10  # of a footer
_RATE = re.compile(r"\d ?%")
_ONLY_OF_SUMS = re.compile(r"\b(?:sub|grand|overall)", re.IGNORECASE)


@dataclass
class Labelled:
    row: TotalRow
    blanks: int  # of the cells that the records fill
    is_key: bool = False
    is_odd: bool = False  # words, among names that have numbers
    is_alone: bool = False  # with no date, number or other name beside its label

    @property
    def names_a_rate(self) -> bool:
        return bool(_RATE.search(self.row.label))


class Footers:
    def __init__(self, body: Body) -> None:
        self.body, self.grid = body, body.grid
        self._last: deque[tuple[int, Row]] = deque(maxlen=_MOST_ROWS)

    def see(self, block: Block) -> None:
        for at in range(len(block.lines))[-_MOST_ROWS:]:
            self._last.append((block.lines[at], [cells[at] for cells in block.columns]))

    def at_the_foot(self) -> list[Labelled]:
        """The last rows that were taken for records, as far up as they hold only a label and figures."""
        body, found = self.body, []
        for line, row in reversed(self._last) if not body.layout.is_of_rejects else ():
            filled, labels = _filled(row), self._labels(row)
            if len(labels) != 1 or filled.keys().isdisjoint(body.figures):
                break
            label, is_key = filled[index := labels[0]], index in body.keys or index == body.asides.counter
            names = [cells[index] for cells in self._records(line)]
            is_like_them = is_numbered(label) and (" " not in label or series_of(label) in map(series_of, names))
            if not names or is_date(label) or split_number(label) or (is_like_them and not _RATE.search(label)):
                break
            is_odd = is_key and most(names, is_numbered)
            found.append(Labelled(TotalRow(line, label, row), self._blanks(row, line), is_key, is_odd))
        return found[::-1]

    def named_like_totals(self) -> list[Labelled]:
        """The totals that may be records of an own table, as “Total dissolved solids” is."""
        found = []
        for row in self.body.totals:
            index = [cell.strip() for cell in row.cells].index(row.label)
            if index not in self.body.own_names or not is_sum_label(row.label) or _ONLY_OF_SUMS.search(row.label):
                continue
            if is_plain_total(row.label, self.grid) or names_a_place(TOTAL.sub("", row.label)):
                continue
            if not most(self.grid.sample_of(self.grid.columns[index]), is_numbered):
                is_alone = len(self._labels(row.cells)) == 1
                found.append(Labelled(row, self._blanks(row.cells, 0), is_alone=is_alone))
        return found

    def _labels(self, row: Row) -> list[int]:
        return [index for index in _filled(row) if index in self.body.telling or index == self.body.asides.counter]

    def _records(self, before: int) -> list[Row]:
        """Those of the first rows, or of the rows before a line."""
        width, others = self.body.width, set(self.body.breaks)
        rows = enumerate(self.grid.sheet.head[self.grid.start : before - 1 if before else None], self.grid.start + 1)
        return [(row + [""] * width)[:width] for line, row in rows if line not in others]

    def _blanks(self, row: Row, before: int) -> int:
        records = list(map(_filled, self._records(before)))
        blank = {*self.body.telling, self.body.asides.counter} - _filled(row).keys()
        return sum(2 * sum(index in record for record in records) > len(records) for index in blank)


def _filled(row: Row) -> dict[int, str]:
    return {index: text for index, cell in enumerate(row) if (text := cell.strip()).casefold() not in MISSING}
