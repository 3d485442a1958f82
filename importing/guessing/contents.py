"""What the columns of a file hold, before anything is known of them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest

from django.utils.translation import gettext as _

from domains.catalog import Kind
from domains.models.own import MAX_COLUMNS, MAX_ROWS
from domains.numerals import split_number
from importing.body import Body
from importing.cells import MISSING, missing_words
from importing.dates import is_date
from importing.files import File
from importing.fit import most
from importing.grid import Column, Grid, find_grid
from importing.headers import Matcher, header_key
from importing.kinds import ImportField, ImportKind
from importing.layout import Layout, Source
from importing.options import Options
from importing.own_columns import spellings_of
from importing.report import Findings, ImportRefused
from importing.sheets import Row, Sheet, Unreadable
from importing.survey import naming_the_sheet
from importing.tables import sheets_to_try

SAMPLE_ROWS = 20_000
MOST_SHAPES = 2000  # a column with more is prose
_SHAPES = str.maketrans("023456789", "1" * 9)
_LEADING_ZERO = re.compile(r"(?m)^\+?0\d+$")


@dataclass
class Cells:
    """One column. Cells that differ only in their digits are of one type, so one of each shape speaks for all."""

    column: Column
    header: str
    reference: str = ""  # what names it alone in an option
    no_text: frozenset[str] = MISSING
    no_value: frozenset[str] = MISSING
    sample: list[str] = field(default_factory=list)  # of each of the first rows, with "" for a missing one
    shapes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)  # by shape
    blanks: int = 0
    longest: int = 0
    has_leading_zeros: bool = False

    def see(self, cells: Sequence[str]) -> None:
        read = ("" if type(cell) is Unreadable else cell.strip() for cell in cells)  # the import reports those
        texts = ["" if text.casefold() in self.no_text else text for text in read]
        self.sample += texts[: SAMPLE_ROWS - len(self.sample)]
        counts = Counter(texts)
        self.blanks += counts.pop("", 0)
        self.longest = max(self.longest, max(map(len, counts), default=0))
        self.has_leading_zeros |= bool(_LEADING_ZERO.search("\n".join(counts)))
        for text, count in counts.items():
            if text.casefold() not in self.no_value:
                shape = text.translate(_SHAPES)
                shape = shape if shape in self.shapes or len(self.shapes) < MOST_SHAPES else ""
                self.shapes[shape] += count
                self.examples.setdefault(shape, text)

    @cached_property
    def values(self) -> Counter[str]:
        return Counter(filter(None, self.sample))

    @property
    def is_empty(self) -> bool:
        return not self.longest

    def share(self, test: Callable[[str], object]) -> float:
        """Of the cells that hold a value."""
        fitting = sum(count for shape, count in self.shapes.items() if test(self.examples[shape]))
        return fitting / (self.shapes.total() or 1)

    def misfits(self, test: Callable[[str], object]) -> list[str]:
        return [text for text in self.examples.values() if not test(text)]


@dataclass
class Contents:
    """The chosen columns of some tables, without their totals and notes."""

    tables: list[tuple[Grid, list[Column]]]
    options: Options
    most_rows: int = MAX_ROWS
    columns: list[Cells] = field(default_factory=list)
    row_count: int = 0

    def __post_init__(self) -> None:
        no_text, no_value = (missing_words(self.options.null, is_text) for is_text in (True, False))
        found: dict[tuple[str, int], Cells] = {}
        for grid, columns in self.tables:
            for place, (column, header) in _by_place(grid, columns).items():
                found.setdefault(
                    place, Cells(column, header, f"${column.letters}" if place[1] > 1 else header, no_text, no_value)
                )
        if (count := sum(bool(cells.column.name) for cells in found.values())) > MAX_COLUMNS:
            message = _("A table has at most %(most)d columns of the site's own, and this would have %(count)d.")
            raise ImportRefused(message % {"most": MAX_COLUMNS, "count": count})
        self._places = {id(cells): place for place, cells in found.items()}
        self.columns = list(found.values())
        for block in self.blocks(self.columns):
            self.row_count += len(block[0])
            for cells, own in zip(self.columns, block, strict=True):
                cells.see(own)
            if self.row_count > self.most_rows:
                break
        self.columns = [cells for cells in self.columns if cells.column.name or not cells.is_empty]

    @property
    def titles(self) -> list[str]:
        return [title for grid, _columns in self.tables[:1] for title in (*grid.titles, grid.sheet.name)]

    def blocks(self, wanted: Sequence[Cells]) -> Iterator[list[Sequence[str]]]:
        """Every row, some at a time, as a list of cells for each wanted column."""
        for grid, columns in self.tables if wanted else ():
            by_place = _by_place(grid, columns)
            parts = [by_place.get(self._places[id(cells)], [""])[0] for cells in wanted]
            body = _body_of(grid, self.options)
            with naming_the_sheet(body.layout):
                for block in body.blocks(Findings([""]), 0):
                    yield [block.cells(part) for part in parts]


def _by_place(grid: Grid, columns: list[Column]) -> dict[tuple[str, int], tuple[Column, str]]:
    """Each column and its header, under what finds it in another sheet: two may have one header."""
    seen: Counter[str] = Counter()
    found = {}
    for column in columns:
        # A group that is one of two may be a title, which the next file words otherwise.
        header = spellings_of(column)[0 if needs_group(grid, column) else -1]
        seen[header.casefold()] += 1
        found[header.casefold(), seen[header.casefold()]] = column, header
    return found


def needs_group(grid: Grid, column: Column) -> bool:
    is_repeated = sum(other.name.casefold() == column.name.casefold() for other in grid.columns) > 1
    return bool(column.group) and (is_repeated or not any(column.group in title for title in grid.titles))


def is_figure(text: str) -> bool:
    return split_number(text) is not None


def _body_of(grid: Grid, options: Options) -> Body:
    """The importer's own way to tell records from totals and notes, with types that the first rows suggest."""
    fields = [ImportField(f"${column.letters}", _kind_of(grid, column)) for column in grid.columns]
    sources = {f"${column.letters}": Source((column,)) for column in grid.columns}
    first = next((field.name for field in fields if not field.is_number), fields[0].name)
    return Body(Layout(grid, sources, options), ImportKind("", "", None, tuple(fields), key=(first,)))


def _kind_of(grid: Grid, column: Column) -> Kind:
    sample = grid.sample_of(column)
    if most(sample, is_figure):
        return Kind.NUMBER if column.index or len(set(sample)) < len(sample) - 1 else Kind.ID
    return Kind.DATE if most(sample, is_date) else Kind.CATEGORY


def tables_in(file: File, options: Options) -> list[Grid]:
    """The sheets that are named, or else the largest, with those that have its headers."""
    sheets, candidates = sheets_to_try(file, options)
    grids = [_grid_of(sheet) for sheet in candidates]
    if options.sheet and sheets[0].name:
        return grids
    best = max(grids, key=lambda grid: sum(bool(cell) for row in grid.sample for cell in row))
    return [best, *(grid for grid in grids if grid is not best and _headers(grid) == _headers(best))]


def _headers(grid: Grid) -> set[str]:
    return {header_key(column.name) for column in grid.columns} - {""}


def _grid_of(sheet: Sheet) -> Grid:
    """Find the header by its looks, and then as any import would, now that its names are known."""
    at = _header_row(sheet.head)
    grid = find_grid(sheet, Matcher(ImportKind("", "", None, (), key=())), filter(None, sheet.head[at]))
    beneath = replace(grid, start=grid.start + 1)  # what may be a row of units
    fields = (ImportField(column.name, _kind_of(beneath, column)) for column in grid.columns if column.name)
    grid = find_grid(sheet, Matcher(ImportKind("", "", None, tuple(fields), key=())), filter(None, sheet.head[at]))
    headers = [spellings_of(column)[0] for column in grid.columns if column.name]
    if not _are_names(sheet.head, at) or 2 * len(set(headers)) <= len(headers):
        message = _(
            "%(sheet)s seems to have no header. It needs a row that names each column, above a row for each record."
        )
        raise ImportRefused(message % {"sheet": sheet})
    return grid


def _header_row(head: list[Row]) -> int:
    """The first row of names that is about as wide as the table. Titles and “Prepared by: …” are narrower."""
    rows = {number: cells for number, row in enumerate(head[:60]) if (cells := list(filter(None, row)))}
    widths = sorted(map(len, rows.values()))
    usual = widths[len(widths) * 3 // 4] if widths else 0
    for number, cells in rows.items():
        is_title = len(set(cells)) < min(usual, 2) or any(cell.endswith(":") for cell in cells[:-1])
        if not is_title and 3 * len(cells) >= 2 * usual and (len(cells) >= max(usual, 3) or _are_names(head, number)):
            return number
    return next(iter(rows), 0)


def _are_names(head: list[Row], number: int) -> bool:
    """Years, dates or 1, 2, 3 may head columns of something else. Any other figure makes the row a record."""
    row, below = head[number], next(filter(any, head[number + 1 :]), [])
    values = [
        (cell, under) for cell, under in zip_longest(row, below, fillvalue="") if is_figure(cell) or is_date(cell)
    ]
    if len(values) > 2 and [cell for cell, _under in values] == [str(n + 1) for n in range(len(values))]:
        return True
    return all(_is_period(cell) and not _is_period(under) for cell, under in values)


def _is_period(text: str) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d", text)) or (is_date(text) and not is_figure(text))
