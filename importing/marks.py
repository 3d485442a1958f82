"""Columns that mark each row as a plan or an actual, in a table that holds both."""

from collections.abc import Sequence
from functools import lru_cache

from django.utils.translation import gettext as _

from domains.catalog import split_words
from importing.fit import most
from importing.grid import Column
from importing.headers import words_of
from importing.kinds import WORDS, ImportKind
from importing.layout import Layout
from importing.report import ImportRefused

_MARKS = {word: mark for mark, words in WORDS["marks"].items() for word in split_words(words)}
_FILLERS = frozenset(split_words(WORDS["whole"]))
_LONGEST_MARK = 40  # characters


class Marks:
    def __init__(self, layout: Layout, kind: ImportKind) -> None:
        self._own = kind.rules.get("mark", "")
        used = set(layout.used)
        columns = (column for column in layout.grid.columns if self._own and column not in layout.left_out)
        self._columns = [column for column in columns if self._is_one(column, used, layout, kind)]
        self._above: dict[Column, str] = {}  # another figure's mark, on the last row that had any

    def _is_one(self, column: Column, used: set[Column], layout: Layout, kind: ImportKind) -> bool:
        read_as = [kind.by_name[name] for name, source in layout.sources.items() if column in source.columns]
        is_remark = any(not field.own for field in read_as)
        if column in used and not read_as:
            return False
        if is_remark and ("grain" in layout.sources or any(field.name != "remarks" for field in read_as)):
            return False  # an export's remarks are only text
        cells = layout.grid.sample_of(column)
        marks = set(map(_mark_of, cells))
        if self._own in marks and marks - {self._own, ""}:
            return most(cells, _mark_of)
        # A shutdown may be "planned" too, and beside "Actual oil" a "Budget" says where the target is from.
        if is_remark or marks & {"", "planned"} or not (cells or column.name):
            return False
        headers = (f"{other.group} {other.name}" for other in used - {column})
        return not any(_MARKS.get(word) == self._own for header in headers for word in words_of(header))

    def are_absent(self, columns: list[Sequence[str]]) -> bool:
        cells = (cell for column in self._columns for cell in set(columns[column.index]))
        return not self._above and not any(map(self._is_another, cells))

    def other_figure(self, filled: dict[int, str]) -> str:
        """Why this row is left out, if it is. Ask it of the rows in their order."""
        for column in self._columns:
            if self._is_another(text := filled.get(column.index, "")):
                self._above[column] = text
                return _("Left out, as “%(column)s” says “%(text)s”") % {"column": column, "text": text}
            if text:
                self._above.pop(column, "")
        return ""

    def check_record(self, line: int) -> None:
        """A mark may be written only on the first of its rows, or only on the rows that are plans."""
        for column, text in self._above.items():
            message = _("In row %(line)d, “%(column)s” is blank below “%(text)s”. Write in each row what it is.")
            raise ImportRefused(message % {"line": line, "column": column, "text": text})

    def _is_another(self, text: str) -> bool:
        mark = _mark_of(text)
        return mark not in ("", self._own) and (mark, self._own) != ("planned", "plan")


@lru_cache(maxsize=1000)
def _mark_of(text: str) -> str:
    """“Budget 2025” and “Rencana produksi” are marks, but “Plan to pull the pump” is a remark."""
    if len(text) > _LONGEST_MARK:
        return ""
    words = (word for word in words_of(text.replace("&", "")) if not word.isdecimal() and word not in _FILLERS)
    marks = {_MARKS.get(word, "") for word in words}
    return marks.pop() if len(marks) == 1 else ""
