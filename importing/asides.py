"""What a register that is kept by hand holds beside its records: signatures, headings and rows not yet filled in."""

import re
from collections.abc import Sequence

from domains.catalog import split_words
from importing.cells import ROW_NUMBERS, RUNNING_NUMBER
from importing.dates import is_day
from importing.fit import most
from importing.grid import Grid
from importing.headers import header_key
from importing.kinds import WORDS
from importing.sums import is_numbered

_CAPTIONS = frozenset(split_words(WORDS["signatures"]))
_SIGNATURE_ROWS = 8  # from a caption down to the name and the post
_SECTION = re.compile(r"(?:[A-Z]|[IVX]{2,4})\.?")
_STAFF_NUMBER = re.compile(r"(?:NIP|NIK|Nopek)\b", re.IGNORECASE)


class Asides:
    def __init__(self, grid: Grid, ids: Sequence[int]) -> None:
        """`ids` is the column of the records' IDs, if they have one."""
        firsts = [column for column in grid.columns if column.name][:1]
        counters = (column for column in firsts if header_key(column.name) in ROW_NUMBERS)
        self.counter = next((c.index for c in counters if most(grid.sample_of(c), RUNNING_NUMBER.fullmatch)), -1)
        self._ids = [index for index in ids if most(grid.sample_of(grid.columns[index]), is_numbered)]
        self._is_wide = len(grid.columns) > 2  # or else a record may well fill only one cell
        self._signed_until = 0

    def holds(self, filled: dict[int, str], line: int) -> bool:
        """Ask it of the rows in their order."""
        return self._is_of_signatures(list(filled.values()), line) or (self._is_wide and self._is_no_record(filled))

    def _is_of_signatures(self, texts: list[str], line: int) -> bool:
        captions = [text for text in texts if text.strip(" ,:;.").casefold() in _CAPTIONS]
        if not captions and len(texts) > 1 and line > self._signed_until:
            return False
        others = [text for text in texts if text not in captions and not _is_place_and_date(text)]
        if not others:
            self._signed_until = line + _SIGNATURE_ROWS if captions else self._signed_until
            return True
        if any(is_numbered(text) and not _STAFF_NUMBER.match(text) for text in others):
            self._signed_until = 0  # the next page's records
        return line <= self._signed_until

    def _is_no_record(self, filled: dict[int, str]) -> bool:
        if mark := filled.get(self.counter):
            return len(filled) == 1 or (len(filled) == 2 and bool(_SECTION.fullmatch(mark)))
        return list(filled) == self._ids and not is_numbered(filled[self._ids[0]])


def _is_place_and_date(text: str) -> bool:
    place, _comma, day = text.partition(", ")
    return " " in day and not is_numbered(place) and is_day(day) and not is_day(text)
