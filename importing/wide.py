"""Tables with one column for each tag, well or month."""

from django.utils.translation import gettext as _

from domains.catalog import split_words
from importing.dates import is_date
from importing.grid import Column, Grid
from importing.headers import Matcher, header_key, split_unit
from importing.kinds import WORDS, ImportKind
from importing.layout import DATE_PARTS, Layout, Source, Sources, is_day_number
from importing.sums import is_sum_label
from importing.table_figures import measure_of_table
from importing.title_dates import month_in_title
from importing.well_columns import spread_wells

_UNIT_HEADERS = {header_key(text) for text in split_words(WORDS["unit_headers"])}
_ROW_NUMBERS = {"no", "nomor", "index", "row", "id", "unnamed0"}.union(*DATE_PARTS.values())


def spread_columns(layout: Layout, kind: ImportKind, matcher: Matcher) -> None:
    """If the table has no column of names, or none of dates, look for them across its header."""
    name, time = kind.name_field, kind.period[0]
    sources = layout.sources
    has_name = any(field in sources for field in kind.rules.get("either", [name]))
    free = [c for c in layout.unused if c not in layout.left_out and header_key(c.name) not in _ROW_NUMBERS]
    if not kind.is_periodic:
        if has_name:
            layout.units = next((column for column in free if header_key(column.name) in _UNIT_HEADERS), None)
        if time in sources and not has_name and not any(field.name in sources for field in kind.measures):
            _spread_tags(layout, free, kind)
    elif time in sources and not has_name:
        spread_wells(layout, free, kind, matcher)
    elif has_name and time not in sources:
        _spread_dates(layout, free, kind, matcher)


def _spread_dates(layout: Layout, free: list[Column], kind: ImportKind, matcher: Matcher) -> None:
    dates = _dates([column for column in free if is_date(column.name)], layout.grid)
    if not dates and (month := month_in_title(layout.grid)):
        dates = {column: Source((column.name, month)) for column in free if is_day_number(column.name)}
    if dates and (measure := measure_of_table(layout, list(dates), kind, matcher)):
        layout.spreads = [
            {kind.period[0]: date, measure: Source((column,), unit_hints=(column.unit, column.group))}
            for column, date in dates.items()
        ]
        units = {column.unit for column in dates} | {""}
        layout.totals = {c: measure for c in free if is_sum_label(c.name) and c.unit in units}


def _dates(columns: list[Column], grid: Grid) -> dict[Column, Source]:
    """A workbook keeps the header "Sep-25" as 2025-09-01."""
    months = [column.name[:7] for column in columns if grid.is_headed_by_month(column) and column.name[4:5] == "-"]
    texts = months if len(set(months)) == len(columns) else [column.name for column in columns]
    return {column: Source((text,)) for column, text in zip(columns, texts, strict=True)}


def _tag(column: Column) -> tuple[str, str]:
    """A tag's name and its unit."""
    name, unit = split_unit(column.name)
    return (name, unit) if name and unit and not unit.isdigit() else (column.name, column.unit)


def _spread_tags(layout: Layout, columns: list[Column], kind: ImportKind) -> None:
    options = layout.options
    names = [_tag(column)[0] for column in columns]
    spreads: list[Sources] = []
    for column in columns:
        tag, unit = _tag(column)
        if names.count(tag) > 1:
            tag = f"{column.group} {column.name}".strip()
        keys = (header_key(column.name), header_key(tag))
        unit = next((given for text, given in options.unit.items() if header_key(text) in keys), unit)
        value = Source((column,), unit_hints=(unit,))
        spreads.append({kind.name_field: Source((options.tag_prefix + tag,)), kind.measures[0].name: value})
    layout.spreads = spreads
    known = {header_key(text) for column in layout.grid.columns for text in (column.name, _tag(column)[0])}
    for text in (text for text in options.unit if header_key(text) not in known):
        layout.problems.append(_("A unit is given for “%(column)s”, but there is no such column.") % {"column": text})
