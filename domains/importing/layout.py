"""Where each field's values are in a table: in a column, in several, in an option or in the title."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from django.db.models import Q
from django.utils.translation import gettext as _

from domains.catalog import Kind, split_words
from domains.importing.dates import dates_in, is_clock, is_date, meanings_of
from domains.importing.grid import Column, Grid
from domains.importing.headers import Matcher, header_key, names_other_figure
from domains.importing.kinds import WORDS, ImportField, ImportKind
from domains.importing.options import Options
from domains.importing.report import listed

DATE_PARTS = {part: {header_key(w) for w in split_words(words)} for part, words in WORDS["date_parts"].items()}
_DAY_IN_NAME = re.compile(r"(?:tgl\.?|day)?\s*(?P<day>\d\d?)(?:[-\s]*(?P<month>[a-z]+))?", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """The columns and fixed texts that are joined or added to give one field."""

    parts: tuple[Column | str, ...]
    is_guess: bool = False
    unit_hints: tuple[str, ...] | None = None  # where to look for its unit, if not in the column's header

    def __str__(self) -> str:
        return " + ".join(f"“{part}”" if isinstance(part, str) else str(part) for part in self.parts)

    @property
    def columns(self) -> list[Column]:
        return [part for part in self.parts if isinstance(part, Column)]


Sources = dict[str, Source]


@dataclass
class Layout:
    grid: Grid
    sources: Sources = field(default_factory=dict)
    spreads: list[Sources] = field(default_factory=list)  # in a wide table, each makes its own record of a row
    units: Column | None = None  # in a table with one reading a row, the column that gives its unit
    problems: list[str] = field(default_factory=list)  # why it cannot be read as it stands
    replaces: Q | None = None  # the stored rows of which this table is the whole truth

    @property
    def records(self) -> list[Sources]:
        return [self.sources | spread for spread in self.spreads] or [self.sources]

    @property
    def used(self) -> list[Column]:
        found = {column for record in self.records for source in record.values() for column in source.columns}
        return sorted(found, key=lambda column: column.index)

    @property
    def unused(self) -> list[Column]:
        used = {*self.used, self.units}
        return [column for column in self.grid.columns if column.name and column not in used]


def match_columns(grid: Grid, kind: ImportKind, matcher: Matcher, options: Options) -> Layout:
    """Apply the options, then match the other fields by header."""
    layout = Layout(grid, {name: Source((text,)) for name, text in options.set.items()})
    for name, text in options.map.items():
        if text and name in kind.by_name and (columns := _mapped(layout, name, text)):
            layout.sources[name] = Source(tuple(columns))
    left_out = {c for name, text in options.map.items() if name not in kind.by_name for c in grid.named(name)}
    free = [column for column in layout.unused if column not in left_out]
    candidates: dict[str, list[tuple[int, Column]]] = {}
    for column in free:
        grouped = matcher.match(f"{column.group} {column.header}") if column.group else None
        found = grouped or matcher.match(column.name) or matcher.match(column.header)
        if found and _is_plausible(grid, column, kind, kind.by_name[found[0]]):
            candidates.setdefault(found[0], []).append((found[1], column))
    for target in kind.fields:
        if target.name in options.map or target.name in options.set:
            continue
        ranked = sorted(candidates.get(target.name, []), key=lambda candidate: candidate[0])
        parts: list[Column] = []
        if target.kind == Kind.TIME:
            parts = _date_and_time(grid, [column for _rank, column in ranked], free)
        elif target.name == "date" and kind.is_periodic:
            parts = _year_month_day(grid, free, [column for _rank, column in ranked])
        if ranked and not parts:
            parts = [ranked[0][1]]
            rivals = [column for rank, column in ranked[1:] if rank == ranked[0][0]]
            if target.kind == Kind.TEXT and not target.max_length:
                parts += rivals
            elif rivals:
                message = _("Several columns could be %(field)s: %(columns)s. Choose one with --map %(field)s=COLUMN.")
                names = listed(grid.reference(column) for column in parts + rivals)
                layout.problems.append(message % {"field": target.name, "columns": names})
        if parts:
            layout.sources[target.name] = Source(tuple(parts), is_guess=True)
    return layout


def _is_plausible(grid: Grid, column: Column, kind: ImportKind, target: ImportField) -> bool:
    """A header that only resembles a field's name must not be contradicted by its group or its cells."""
    if target.is_number and names_other_figure(f"{column.group} {column.header}", kind.headers_of(target)):
        return False
    cells = grid.sample_of(column)
    if header_key(column.name) == "id":  # row numbers start again in the next file, and would overwrite these rows
        return not _most(cells, str.isdecimal)
    is_optional = not (target.is_text or target.unit_column or target.default or target.name in kind.required)
    if is_optional and cells and header_key(column.name) != header_key(target.name):
        return _most(cells, lambda cell: any(map(str.isdigit, cell)))
    return True


def _mapped(layout: Layout, name: str, text: str) -> list[Column]:
    grid = layout.grid
    pieces = [text] if any(c.name == text for c in grid.columns) else _split(grid, text) or [text]
    columns = []
    for piece in pieces:
        found = grid.named(piece.strip())
        if len(found) == 1:
            columns += found
        elif found:
            message = _("--map %(field)s: several columns are named “%(column)s”. Use one of: %(columns)s.")
            others = listed(grid.reference(column) for column in found)
            layout.problems.append(message % {"field": name, "column": piece, "columns": others})
        else:
            message = _("--map %(field)s: there is no column “%(column)s”. The columns are: %(columns)s.")
            others = listed((column.name for column in grid.columns if column.name), 40)
            layout.problems.append(message % {"field": name, "column": piece, "columns": others})
    return columns


def _split(grid: Grid, text: str) -> list[str]:
    """Cut A+B into the names of columns, any of which may hold a plus sign itself."""
    for plus in re.finditer(r"\+", text):
        first, rest = text[: plus.start()].strip(), text[plus.end() :].strip()
        if grid.named(first):
            return [first, *(_split(grid, rest) or [rest])]
    return []


def _most(cells: Iterable[str], test: Callable[[str], bool]) -> bool:
    results = [test(cell) for cell in list(cells)[:20]]
    return 2 * sum(results) > len(results)


def _date_and_time(grid: Grid, matched: list[Column], free: list[Column]) -> list[Column]:
    """Pair a column of times of day with its column of dates."""
    clocks = [column for column in matched if _most(grid.sample_of(column), is_clock)]
    if not clocks:
        return []
    plain = [column for column in free if header_key(column.name) in DATE_PARTS["day"]]
    dates = [c for c in [*matched, *plain] if c not in clocks and _most(grid.sample_of(c), is_date)]
    return [dates[0], clocks[0]] if dates else []


def _year_month_day(grid: Grid, free: list[Column], matched: list[Column]) -> list[Column]:
    if days := [column for column in matched if _most(grid.sample_of(column), _is_day)]:
        return days if len(days) == 1 else []
    year, month, day = (next((c for c in free if header_key(c.name) in DATE_PARTS[p]), None) for p in DATE_PARTS)
    day = day if day and _most(grid.sample_of(day), is_day_number) else None
    if month and _most(grid.sample_of(month), is_date):
        return [day, month] if day else []
    return [year, month, *filter(None, [day])] if year and month else []


def _is_day(text: str) -> bool:
    return any(not moment.is_month for moment in meanings_of(text))


def _is_month(text: str) -> bool:
    return any(moment.is_month for moment in meanings_of(text))


def is_day_number(text: str) -> bool:
    return text.isdecimal() and 1 <= int(text) <= 31


def _title_dates(grid: Grid) -> list[str]:
    return [*dates_in(grid.sheet.name), *(text for title in grid.titles for text in _own_dates(title))]


def _own_dates(title: str) -> list[str]:
    """The day that a table was printed is not the day that it is about."""
    return dates_in(re.split(WORDS["not_its_date"], title, flags=re.IGNORECASE)[0])


def is_dated_otherwise(layout: Layout, heading: str) -> bool:
    """Whether the table takes its date from a title, and this later heading gives another."""
    source = layout.records[0].get("date")
    if source is None or not any(isinstance(part, str) for part in source.parts):
        return False
    known = set().union(*map(meanings_of, _title_dates(layout.grid)))
    return bool(known) and any(known.isdisjoint(meanings_of(text)) for text in _own_dates(heading))


def month_in_title(grid: Grid) -> str:
    months = [text for text in _title_dates(grid) if _is_month(text)]
    return months[0] if months and _agree(months) else ""


def complete_day_numbers(layout: Layout) -> None:
    """A column of days, 1 to 31, takes its month from the title."""
    grid, (column, *others) = layout.grid, layout.sources["date"].parts
    if others or isinstance(column, str) or header_key(column.name) not in DATE_PARTS["day"]:
        return
    if _most(grid.sample_of(column), is_day_number) and (month := month_in_title(grid)):
        layout.sources["date"] = Source((column, month), is_guess=True)


def date_from_title(layout: Layout, is_one_of_many: bool) -> None:
    """Date a whole table by its titles and its sheet's name."""
    found = _title_dates(layout.grid)
    days = [text for text in found if not _is_month(text)]
    if not found:
        return
    if not _agree(days or found):
        message = _("The title and the sheet's name give several dates: %(dates)s. Choose with --set date=DATE.")
        layout.problems.append(message % {"dates": listed(days or found)})
        return
    # Of two spellings of one day, prefer one that cannot be read in another order.
    parts = [min(days or found, key=lambda text: len(meanings_of(text)))]
    named = None if days else _DAY_IN_NAME.fullmatch(layout.grid.sheet.name.strip())
    if named and named["month"]:
        parts = [f"{named['day']} {named['month']} {meanings_of(found[0]).pop().value.year}"]
    elif named and is_one_of_many:
        parts.insert(0, named["day"])
    layout.sources["date"] = Source(tuple(parts), is_guess=True)


def is_of_month(layout: Layout) -> bool:
    """Whether the whole table is dated by one month."""
    parts = layout.sources["date"].parts if "date" in layout.sources else ()
    return len(parts) == 1 and isinstance(parts[0], str) and _is_month(parts[0])


def _agree(dates: list[str]) -> bool:
    return not dates or bool(set.intersection(*map(meanings_of, dates)))
