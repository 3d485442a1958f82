"""The rows of a table that are records, in blocks of columns. Blank rows, totals and notes are not."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import compress, islice, product

from django.utils.translation import gettext as _

from domains.catalog import Kind, split_words
from domains.numerals import split_number
from importing.asides import Asides
from importing.cells import MISSING, TOTAL, TOTAL_WORDS
from importing.dates import dates_in, is_month
from importing.fit import most
from importing.grid import Column
from importing.headers import OTHER_FIGURES, header_key
from importing.kinds import WORDS, ImportKind
from importing.layout import Layout
from importing.marks import Marks
from importing.report import Findings, ImportRefused
from importing.sheets import Repeated, Row
from importing.sums import is_numbered, is_sum_label, names_a_place
from importing.title_dates import is_dated_otherwise

BLOCK_ROWS = 1000  # more would outlive the garbage collector's young generations, which costs a third of the time
BLOCK_CELLS = 500_000
_NOTE = re.compile(r"[*#`]|[^:]+:(?:\s|$)|(?:\S+\s+){4}|\D+,$|[-=_]{4,}$")
_LONGEST_HEADING = 6  # words
_EXTREMES = split_words(WORDS["extremes"])


@dataclass
class Block:
    lines: Sequence[int]
    columns: list[Sequence[str]]
    kept: list[bool] | None = None  # which of the columns' rows it has, if not all

    def cells(self, part: Column | str) -> Sequence[str]:
        if isinstance(part, str):
            return [part] * len(self.lines)
        return self.columns[part.index] if self.kept is None else list(compress(self.columns[part.index], self.kept))


@dataclass
class TotalRow:
    line: int
    label: str
    cells: Row


class Body:
    def __init__(
        self, layout: Layout, kind: ImportKind, subtotals: Set[int] = frozenset(), no_totals: Set[int] = frozenset()
    ) -> None:
        """The lines of `subtotals` and `no_totals` are so by their figures, whatever their labels."""
        self.layout, self.grid, self.subtotals, self.no_totals = layout, layout.grid, subtotals, no_totals
        self.totals: list[TotalRow] = []
        self.unlabelled: list[TotalRow] = []  # rows of figures alone, which are totals if they add up
        self.breaks: list[int] = []  # the lines that are no records, at which a total may start or end
        self.width = len(self.grid.columns)
        self.used = [column.index for column in layout.used]
        fields = {c.index: kind.by_name[name] for r in layout.records for name, s in r.items() for c in s.columns}
        self.words = [index for index in self.used if not fields[index].is_number]
        self.figures = [i for i in self.used if fields[i].is_number and (fields[i].adds or not fields[i].bounds)]
        self.prose = [index for index in self.used if fields[index].kind == Kind.TEXT]
        # A column of figures stays text for a remark or two, and a total still has a figure in it.
        textual = [i for i in self.words if fields[i].own and fields[i].kind in (Kind.CATEGORY, Kind.TEXT)]
        summed = [i for i in textual if fields[i].name not in kind.key and most(self._sample(i), split_number)]
        self.naming = [index for index in self.words if index not in summed]
        self.telling = [index for index in self.naming if not fields[index].holds_currencies]
        self.required = [index for index in self.words if fields[index].name in kind.required]
        self.dates = [index for index in self.words if fields[index].is_time]
        self.keys = [index for index in self.words if fields[index].name in kind.key and index not in self.prose]
        # Among wells "Total Field" is a total, but among tags and event types "Total Gas" is one of them.
        self.is_periodic = kind.is_periodic
        self.names = [index for index in self.keys if kind.is_periodic and fields[index].name != "plan"]
        self.other_rows = OTHER_FIGURES | set(split_words(kind.rules.get("other_rows", "")))
        self.wells = [index for index in self.names if index not in self.dates]
        self.ids = [column.index for source in [layout.sources.get("uwi")] if source for column in source.columns]
        self.own_names = [i for i in self.telling if fields[i].own and i not in self.dates]
        self.marks = Marks(layout, kind)
        self.has_made_ids = bool(kind.id_field) and not self.keys
        self.asides = Asides(self.grid, self.keys if kind.id_field else [])
        self.heading = ""  # the notes since the last record

    def _sample(self, index: int) -> list[str]:
        return self.grid.sample_of(self.grid.columns[index])

    def blocks(self, findings: Findings, table: int) -> Iterator[Block]:
        rows = islice(self.grid.sheet.rows(), self.grid.start, None)
        line = self.grid.start + 1
        while chunk := list(islice(rows, min(BLOCK_ROWS, BLOCK_CELLS // self.width + 1))):
            lines: Sequence[int] = range(line, line + len(chunk))
            line += len(chunk)
            for row, index in product(chunk, self.figures) if self.grid.sheet.name else ():
                if index < len(row) and type(row[index]) is Repeated:
                    row[index] = ""
            columns: list[Sequence[str]] = list(zip(*chunk, strict=False))
            is_regular = set(map(len, chunk)) == {self.width} and self.subtotals.isdisjoint(lines)
            if self.heading or not (is_regular and self._all_plain(columns) and self.marks.are_absent(columns)):
                kept = {n: row for n, row in zip(lines, chunk, strict=True) if self._keep(row, findings, table, n)}
                self.breaks += (n for n in lines if n not in kept)
                lines, columns = list(kept), list(zip(*kept.values(), strict=False))
            if lines:
                yield Block(lines, columns)

    def _all_plain(self, columns: list[Sequence[str]]) -> bool:
        """Rule out, a column at a time, everything that `_keep` looks for row by row."""
        for index in {0, *self.words}:
            text = "\n".join(columns[index]).lower()
            labels = (*TOTAL_WORDS, *(self.other_rows if index in self.names else ()))
            labels += tuple(_EXTREMES) if index in self.dates else ()
            if any(word in text for word in (*labels, self.grid.columns[index].name.lower())):
                return False
        return all(MISSING.isdisjoint(map(str.strip, columns[index])) for index in {*self.used[:2], *self.words[:1]})

    def _keep(self, row: Row, findings: Findings, table: int, line: int) -> bool:
        is_short = len(row) <= max(self.used, default=0)
        row += [""] * (self.width - len(row))
        filled = {index: text for index, cell in enumerate(row) if (text := cell.strip()).casefold() not in MISSING}
        if filled.keys().isdisjoint(self.used):
            return False
        if self._is_header(filled, line):
            return False
        if reason := self.marks.other_figure(filled):
            findings.warn(table, line, reason)
            return False
        if self.telling and not any(filled.get(index, "").strip("* ") for index in self.telling):
            self.unlabelled.append(TotalRow(line, "", row))  # SAP marks its totals with stars, or only with a colour
        if line not in self.no_totals and (label := self._total_label(filled)):
            self.totals.append(TotalRow(line, label, row))
            findings.warn(table, line, _("Left out as a total"))
        elif line in self.subtotals:
            findings.warn(table, line, _("Left out as the sum of the rows beside it"))
        elif self.asides.holds(filled, line) or self._is_note(filled):
            self.heading += " ".join(["", *filled.values()])
            findings.warn(table, line, _("Left out as a note"))
        elif max(filled) >= self.width:
            findings.reject(
                table, line, _("It has more cells than the header. Is a delimiter inside a value unquoted?")
            )
        elif self.naming and not self.required and filled.keys().isdisjoint(self.naming):
            findings.reject(table, line, _("It holds only figures. If it is a total, label or remove it."))
        elif self.heading and self._is_headed_by_another_date():
            raise _another_table(line)
        else:
            self.marks.check_record(line)
            if line in self.no_totals:
                findings.warn(table, line, _("Named like a total, but no sum"))
            if is_short:
                findings.warn(table, line, _("Shorter than the header, so the last cells are taken as blank"))
            self.heading = ""
            return True
        return False

    def _is_header(self, filled: dict[int, str], line: int) -> bool:
        """The same header again tops a printed page. Under another header or date, the rows below would be misread."""

        def repeats(index: int) -> bool:
            return header_key(filled.get(index, "")) == header_key(self.grid.columns[index].name)

        keys = self.required or self.words or self.used
        if filled.keys().isdisjoint(keys) or not all(map(repeats, keys)):
            return False
        above = [{i: cell for i, cell in enumerate(row) if cell} for row in self.grid.sheet.head[: self.grid.start]]
        if (filled in above or all(map(repeats, self.used))) and not is_dated_otherwise(self.layout, self.heading):
            return True
        if any(split_number(text) for index, text in filled.items() if index in self.figures and not repeats(index)):
            return False
        raise _another_table(line)

    def _is_headed_by_another_date(self) -> bool:
        """Not by a remark that mentions one, nor by a day of the month that the title gives."""
        source = self.layout.first_record.get("date")
        is_as_the_title = source and (not source.columns or any(map(is_month, dates_in(self.heading))))
        is_short = len(self.heading.split()) <= _LONGEST_HEADING and "*" not in self.heading
        return bool(is_as_the_title and is_short and is_dated_otherwise(self.layout, self.heading))

    def _total_label(self, filled: dict[int, str]) -> str:
        """A vendor may be called Total, so the label must stand for a key or a date, or the row must lack them."""
        has_id = self.ids and filled.keys() >= {*self.ids, *self.required}  # as a well called “Total Unit 1H” has
        for index, text in filled.items():
            if has_id and index in self.wells and is_numbered(text):
                continue
            if index in self.names and text.strip(" :*").casefold() in self.other_rows:
                return text
            if index in self.dates and text.strip(" :*.").casefold() in _EXTREMES:
                return text
            if TOTAL.search(text):
                is_bare = text.strip(" :*").casefold() in TOTAL_WORDS
                others = [other for other in self.naming if other != index]
                is_label = is_bare or (self.is_periodic and not re.fullmatch(r"\S+ \d+\w?", text))
                if index in self.dates or (index in self.keys and is_label) or (is_bare and not others):
                    return text
                if (others and filled.keys().isdisjoint(others)) or (is_bare and set(self.required) - filled.keys()):
                    return text
                if index == self.asides.counter or (is_bare and is_sum_label(text) and self._is_undated(filled)):
                    return text
        return ""

    def _is_undated(self, filled: dict[int, str]) -> bool:
        """In a table with no IDs, a record has its date or its running number."""
        return self.has_made_ids and bool(self.dates) and filled.keys().isdisjoint([*self.dates, self.asides.counter])

    def _is_note(self, filled: dict[int, str]) -> bool:
        read = [index for index in filled if index in self.used]
        if self.figures and read == self.wells[:1] and names_a_place(filled[read[0]]):
            return True  # a station's name above its wells
        index, text = next(iter(filled.items()))
        if not len(filled) == 1 < self.width or (index and index in self.prose):
            return False
        # Where rows hold figures, words alone are a heading or a signature, and no well that made nothing.
        is_heading = not re.search(r"\d", text) or (index not in self.dates and dates_in(text))
        return bool(_NOTE.match(text) or (self.is_periodic and is_heading))


def _another_table(line: int) -> ImportRefused:
    message = _("Another table starts in row %(line)d. Put each table on a sheet or in a file of its own.")
    return ImportRefused(message % {"line": line})
