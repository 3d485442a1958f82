"""Tables with one column for each tag, well or month."""

import re
from collections import defaultdict

from django.utils.translation import gettext as _

from domains.catalog import split_words
from domains.importing.cells import TOTAL
from domains.importing.dates import is_date
from domains.importing.grid import Column, Grid
from domains.importing.headers import Matcher, header_key, is_unit, names_other_figure, words_of
from domains.importing.kinds import WORDS, ImportKind
from domains.importing.layout import DATE_PARTS, Layout, Source, Sources, is_day_number, month_in_title
from domains.importing.options import Options
from domains.names import find_ids

_TRAILING_BRACKETS = re.compile(r"(.+?)\s*[(\[]([^()\[\]]{1,15})[)\]]")
_UNIT_HEADERS = {header_key(text) for text in split_words(WORDS["unit_headers"])}
_ROW_NUMBERS = {"no", "nomor", "index", "row", "id", "unnamed0", "sourcetable", "sourcerow", "rejectedbecause"}.union(
    *DATE_PARTS.values()
)


def spread_columns(layout: Layout, kind: ImportKind, matcher: Matcher, options: Options) -> None:
    """If the table has no column of names, or none of dates, look for them across its header."""
    name, time = kind.name_field, kind.period[0]
    sources = layout.sources
    has_name = any(field in sources for field in kind.rules.get("either", [name]))
    left_out = {column for text in options.map if text not in kind.by_name for column in layout.grid.named(text)}
    free = [c for c in layout.unused if c not in left_out and header_key(c.name) not in _ROW_NUMBERS]
    if not kind.is_periodic:
        if has_name:
            layout.units = next((column for column in free if header_key(column.name) in _UNIT_HEADERS), None)
        if time in sources and not has_name and not any(field.name in sources for field in kind.measures):
            layout.spreads = _tags(free, kind, options)
            known = {header_key(text) for column in layout.grid.columns for text in (column.name, _tag(column)[0])}
            for text in (text for text in options.unit if header_key(text) not in known):
                layout.problems.append(_("--unit: there is no column “%(column)s”.") % {"column": text})
    elif time in sources and not has_name:
        _wells(layout, free, kind, matcher, options)
    elif has_name and time not in sources:
        dates = _dates([column for column in free if is_date(column.name)], layout.grid)
        if not dates and (month := month_in_title(layout.grid)):
            dates = {column: Source((column.name, month)) for column in free if is_day_number(column.name)}
        if dates and (measure := _measure_of_table(layout, list(dates), kind, matcher, options)):
            layout.spreads = [
                {time: date, measure: Source((column,), unit_hints=(column.unit, column.group))}
                for column, date in dates.items()
            ]


def _dates(columns: list[Column], grid: Grid) -> dict[Column, Source]:
    """A workbook keeps the header "Sep-25" as 2025-09-01."""
    months = [column.name[:7] for column in columns if grid.is_headed_by_month(column) and column.name[4:5] == "-"]
    texts = months if len(set(months)) == len(columns) else [column.name for column in columns]
    return {column: Source((text,)) for column, text in zip(columns, texts, strict=True)}


def _tag(column: Column) -> tuple[str, str]:
    """A tag's name and its unit."""
    match = _TRAILING_BRACKETS.fullmatch(column.name)
    return (match[1], match[2]) if match and not match[2].isdigit() else (column.name, column.unit)


def _tags(columns: list[Column], kind: ImportKind, options: Options) -> list[Sources]:
    names = [_tag(column)[0] for column in columns]
    spreads = []
    for column in columns:
        tag, unit = _tag(column)
        if names.count(tag) > 1:
            tag = f"{column.group} {column.name}".strip()
        keys = (header_key(column.name), header_key(tag))
        unit = next((given for text, given in options.unit.items() if header_key(text) in keys), unit)
        value = Source((column,), unit_hints=(unit,))
        spreads.append({kind.name_field: Source((options.tag_prefix + tag,)), kind.measures[0].name: value})
    return spreads


def _wells(layout: Layout, free: list[Column], kind: ImportKind, matcher: Matcher, options: Options) -> None:
    measures = {field.name for field in kind.measures}
    guessed = {name: source for name, source in layout.sources.items() if source.is_guess and name in measures}
    figures = [source for name, source in layout.sources.items() if name in measures]
    if any(not (column.group and source.is_guess) for source in figures for column in source.columns):
        return  # a plain Oil column: the table is about one well, or the column of wells was not recognised
    own = [text for field in kind.measures for text in kind.headers_of(field)]
    found: list[tuple[str, str, Column, str]] = []
    for column in sorted([*free, *(c for source in guessed.values() for c in source.columns)], key=lambda c: c.index):
        well, measure, hint = _split_header(column, matcher)
        if well and not TOTAL.search(well) and not names_other_figure(f"{column.group} {column.name}", own):
            found.append((well, measure, column, hint))
    # Beside wells that are known or numbered, a column such as "Water cut" is no well.
    known = find_ids(kind.by_name[kind.name_field].names, [well for well, *_rest in found])
    likely = [entry for entry in found if entry[0] in known or re.search(r"\d", entry[0])]
    has_words = any(not re.search(r"^\W*\d", " ".join(layout.grid.sample_of(column)) or "0") for column in free)
    if not known and len(likely) < 2 and (has_words or not (likely or measures & options.unit.keys())):
        return  # more likely a plain table whose headers were not recognised
    if len(measures) > 1:
        found = likely or found
    if any(measure for _well, measure, *_rest in found) and len(measures) > 1:
        found = [entry for entry in found if entry[1]]
    plain = [column for _well, measure, column, _hint in found if not measure]
    usual = _measure_of_table(layout, plain, kind, matcher, options) if plain else ""
    if not found or (plain and not usual):
        return
    spreads: dict[str, Sources] = defaultdict(dict)
    for well, measure, column, hint in found:
        if (measure := measure or usual) in spreads[well]:
            message = _("Several columns hold the %(field)s of %(name)s. Remove or rename one.")
            layout.problems.append(message % {"field": measure, "name": well})
        spreads[well] |= {kind.name_field: Source((well,)), measure: Source((column,), unit_hints=(hint,))}
    layout.spreads = list(spreads.values())
    layout.sources = {name: source for name, source in layout.sources.items() if name not in guessed}
    layout.problems = [text for text in layout.problems if not any(f"--map {name}=" in text for name in guessed)]


def _split_header(column: Column, matcher: Matcher) -> tuple[str, str, str]:
    """Return the well, the measure if the header names one, and the text that may hold the unit."""

    def measure_in(text: str) -> str:
        return name if matcher.is_measure(name := matcher.field_of(text)) else ""

    unit = f" ({column.unit})" if column.unit else ""
    for well, text in ((column.group, column.name), (column.name, column.group)):
        if well and text and (measure := measure_in(text + unit)):
            return well, measure, text + unit
    name = column.name
    if (match := _TRAILING_BRACKETS.fullmatch(name)) and is_unit(match[2]):
        name, unit = match[1], f" ({match[2]})"
    cuts = list(re.finditer(r"[\s_:]+(?:-\s+)?", name))
    splits = [(name[: cut.start()], name[cut.end() :]) for cut in cuts]
    for well, text in [*splits, *((right, left) for left, right in reversed(splits))]:
        if measure := measure_in(text + unit):
            return well, measure, text + unit
    return name, "", unit or column.group


def _measure_of_table(
    layout: Layout, columns: list[Column], kind: ImportKind, matcher: Matcher, options: Options
) -> str:
    """What a table's figures are, where no header says: by --unit, the sheet's name, the title, or their unit."""
    measures = [field.name for field in kind.measures]

    def named_in(text: str) -> set[str]:
        words, found = words_of(text), set()
        while words:
            runs = ((n, matcher.exactly(" ".join(words[:n]))) for n in (3, 2, 1))
            length, name = next(((n, name) for n, name in runs if name in measures), (1, ""))
            found.add(name)
            words = words[length:]
        return {name for name in found if name and kind.by_name[name].unit_column}

    texts = [layout.grid.sheet.name, " ".join(layout.grid.titles)]
    units = [word for text in [*texts, *(column.header for column in columns)] for word in words_of(text)]
    implied = {WORDS["implied"].get(word) for word in units} & set(measures)
    for found in (set(measures), *map(named_in, texts), set(options.unit) & set(measures), implied):
        if len(found) == 1:
            return str(next(iter(found)))
    message = _(
        "No column holds %(field)s. Name it with --map or --set. If the table has one column for each, "
        "say what its figures are, as in --unit oil=bbl."
    )
    layout.problems.append(message % {"field": kind.name_field if kind.period[0] in layout.sources else kind.period[0]})
    return ""
