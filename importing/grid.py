"""Finding the table in a sheet: its titles, its header, a row of groups above that and a row of units below."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from domains.numerals import split_number
from importing.cells import MISSING
from importing.dates import is_date
from importing.headers import Matcher, header_key, is_unit
from importing.sheets import Row, Sheet, column_index, column_letters

_DATE_FORMAT = re.compile(r"[dmyhs]{1,4}(?:[-/.: ][dmyhs]{1,4})+|date|time|text|utc|wita?|wib", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    group: str = ""
    unit: str = ""

    def __str__(self) -> str:
        return self.name or self.letters

    @property
    def letters(self) -> str:
        return column_letters(self.index)

    @property
    def header(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass
class Grid:
    sheet: Sheet
    titles: list[str]
    columns: list[Column]
    start: int  # how many rows stand above the data
    doubts: Sequence[str] = ()  # rows that were not taken for records, but might be

    @property
    def sample(self) -> list[Row]:
        width = len(self.columns)
        return [(row + [""] * width)[:width] for row in self.sheet.head[self.start :] if any(row)]

    def sample_of(self, column: Column) -> list[str]:
        cells = (row[column.index] for row in self.sheet.head[self.start :] if column.index < len(row))
        return [cell for cell in cells if cell.casefold() not in MISSING]

    def shows_months(self, column: Column) -> bool:
        """Whether the workbook formats this column's first date without its day."""
        rows = enumerate(self.sheet.head[self.start :], self.start)
        first = next((n for n, row in rows if is_date("".join(row[column.index : column.index + 1]))), None)
        return (first, column.index) in self.sheet.months

    def shown_in(self, column: Column) -> set[int]:
        """For the column's first figures, whether the workbook shows them in ones, thousands or millions."""
        rows = enumerate(self.sheet.head[self.start :], self.start)
        cells = ((n, "".join(row[column.index : column.index + 1])) for n, row in rows)
        return {self.sheet.scales.get((n, column.index), 1) for n, cell in cells if cell != "0" and split_number(cell)}

    def is_headed_by_month(self, column: Column) -> bool:
        return any((row, column.index) in self.sheet.months for row in range(self.start))

    def named(self, text: str) -> list[Column]:
        """The columns that a person may mean by this text: a header, a group and a header, or a letter as in $C."""
        if re.fullmatch(r"\$[A-Z]{1,3}", text):
            return self.columns[column_index(text[1:]) :][:1]
        for same in (str.strip, header_key):
            for spell in (lambda c: c.name, lambda c: c.header, lambda c: f"{c.group} {c.name}"):
                if same(text) and (found := [c for c in self.columns if c.name and same(spell(c)) == same(text)]):
                    return found
        return []

    def reference(self, column: Column) -> str:
        """The plainest text that names this column alone."""
        texts = (column.name, f"{column.group} {column.name}".strip())
        return next((text for text in texts if self.named(text) == [column]), f"${column.letters}")


def find_grid(sheet: Sheet, matcher: Matcher, wanted: Iterable[str]) -> Grid:
    """The header is the first of the rows that name the most fields and `wanted` columns."""
    head = sheet.head
    keys = {header_key(part) for text in wanted for part in (text, *text.split("+"))} - {""}

    def fit(number: int) -> tuple[int, bool]:
        cells = [cell for cell in head[number] if cell]
        named = {header_key(c) if header_key(c) in keys else matcher.field_of(c) for c in cells} - {""}
        # "Date: 1 Sep 2025" above the table names a field too, but holds a value or fills few cells.
        values = sum(split_number(cell) is not None or is_date(cell) for cell in cells)
        is_full = 2 * len(cells) > widest and values != 1 and not cells[0].endswith(":")
        return len(named) * (2 if is_full else 1) + is_full * (not values), is_full

    filled = [number for number, row in enumerate(head) if any(row)][:40]
    if not filled:
        return Grid(sheet, [], [], 0)
    widest = max(sum(map(bool, head[number])) for number in filled)
    at = max(filled, key=fit)
    names, above = head[at], head[at - 1] if at else []
    if has_two_rows := _is_group_row(names, below := head[at + 1] if at + 1 < len(head) else [], matcher):
        at, above, names = at + 1, names, below
    has_groups = _holds_groups(above, names) or (has_two_rows and sum(map(bool, above)) > 1)
    width = max(len(names), len(above) if has_groups else 0)
    names, above = ((row + [""] * width)[:width] for row in (names, above if has_groups else []))
    below = (head[at + 1] if at + 1 < len(head) else []) + [""] * width
    columns, group = [], ""
    for index, (name, over) in enumerate(zip(names, above, strict=True)):
        group = over or group
        if over and name in (over, ""):  # a cell merged over both rows
            name, group = over, ""
        columns.append(Column(index, " ".join(name.split()), group))
    if has_units := _is_unit_row(below[:width], columns, matcher):
        cells = ((column, " ".join(below[column.index].split())) for column in columns)
        columns = [c if cell in (c.name, *MISSING) else replace(c, unit=cell.strip("()[]")) for c, cell in cells]
    titles = [" ".join(filter(None, row)) for row in head[:at] if any(row)]
    if has_groups and sum(map(bool, above)) > 2:  # fewer may be a title as well
        titles.pop()
    start, doubts = at + 1 + has_units, _doubts(head[: at - has_groups], columns, at + 1)
    if any(map(_numbers_the_columns, head[start : start + 1])):
        start += 1
        doubts.append(_("Row %(line)d only numbers the columns, and is left out.") % {"line": start})
    return Grid(sheet, titles, columns, start, doubts)


def _numbers_the_columns(row: Row) -> bool:
    """Official forms have a row of 1, 2, 3 under the header."""
    cells = [cell.strip("()[]-") for cell in row if cell]
    return len(cells) > 2 and cells == [str(number + 1) for number in range(len(cells))]


def _doubts(above: list[Row], columns: list[Column], header_line: int) -> list[str]:
    doubts = []
    if any(sum(map(bool, row)) > 2 and any(map(split_number, row)) for row in above):
        doubts.append(_("The figures above the header in row %(line)d are left out.") % {"line": header_line})
    if (units := [column.unit for column in columns if column.unit]) and not any(map(is_unit, units)):
        doubts.append(_("Row %(line)d is read as units, not as a record.") % {"line": header_line + 1})
    return doubts


def _holds_groups(above: Row, names: Row) -> bool:
    """A title starts at the table's left edge and stands alone. Groups do not."""
    left = next(index for index, name in enumerate(names) if name)
    return any(above[left + 1 :]) and not any(is_date(cell) or cell.endswith(":") for cell in above)


def _is_group_row(row: Row, below: Row, matcher: Matcher) -> bool:
    """Whether the row below is the lower half of the header: words only, with some under this row's gaps."""
    cells = [(index, cell) for index, cell in enumerate(below) if cell]
    left = next(index for index, cell in enumerate(row) if cell)
    return (
        bool(cells)
        and (below[left : left + 1] in ([""], [row[left]]))
        and any(index >= len(row) or not row[index] for index, _cell in cells)
        and not any(split_number(cell) or is_date(cell) for _index, cell in cells)
        and not all(is_unit(cell) and not matcher.match(cell) for index, cell in cells if index != left)
    )


def _is_unit_row(row: Row, columns: list[Column], matcher: Matcher) -> bool:
    """No cell holds a value, and either one is plainly a unit or the key's cells are empty."""
    pairs = [(" ".join(row[column.index].strip("()[] ").split()), column.name) for column in columns if column.name]
    fields = {c.name: matcher.field_of(c.name) or matcher.field_of(f"{c.group} {c.name}") for c in columns}
    if not any(row) or any(re.search(r"\d", cell) and not _is_bare_unit(cell) for cell, name in pairs if cell != name):
        return False
    if any(_is_bare_unit(cell) and matcher.is_measure(fields[name]) for cell, name in pairs):
        return True
    filled = [cell for cell, name in pairs if cell not in (name, *MISSING)]
    if pairs[0][0] not in filled and 2 * sum(map(_is_bare_unit, filled)) > len(filled):
        return True  # under wells, whose headers name no field
    over_figures = [cell for cell, name in pairs if matcher.is_measure(fields[name]) and cell in filled]
    if over_figures and all(cell in over_figures or _DATE_FORMAT.fullmatch(cell) for cell in filled):
        return True  # units that are not known, such as kg
    keys = [(cell, name) for cell, name in pairs if matcher.is_key(fields[name])]
    return bool(keys) and all(cell in (name, *MISSING) or _DATE_FORMAT.fullmatch(cell) for cell, name in keys)


def _is_bare_unit(cell: str) -> bool:
    """Such as "bbl", "1000 m3" or "kg/cm2", but not "12 bbl" or the well "L-1"."""
    rest = re.sub(r"^(?:1000|10\^?[369³⁶]|1e[369])|(?<=[mt])[23]", "", cell)
    return not re.search(r"\d", rest) and (is_unit(cell) or (rest != cell and bool(rest)))
