"""Whether a row dated the first or last of a month is for that day or for the month. Spreadsheets write both alike."""

from collections.abc import Iterator
from datetime import date, timedelta

from django.utils.translation import gettext as _

from domains.catalog import split_words
from domains.models.base import Grain, days_in_month
from importing import advice
from importing.dates import dates_in, is_day, meanings_of
from importing.forms import Form
from importing.headers import words_of
from importing.kinds import WORDS, ImportKind
from importing.layout import Layout
from importing.report import ImportRefused
from importing.sums import figures_of

_LONGEST_DAY = 25  # hours
_SHORTEST_MONTH = 28  # days


def is_monthly(layout: Layout, kind: ImportKind, days: set[date], has_other_days: bool) -> bool:
    """`days` are all the file's dates. `has_other_days` tells that other files of the import hold ordinary days."""
    source = layout.first_record["date"]
    words = {word for column in source.columns for word in words_of(column.name)}
    if words & set(WORDS["month_headers"]) or (source.columns and layout.grid.shows_months(source.columns[0])):
        return True
    if not source.columns and "date" in layout.sources:
        return False  # a title or an option names the day
    if any(day + timedelta(days=1) in days for day in days):
        return False
    clues = set(_clues_in_columns(layout, days)) or set(_clues_in_titles(layout))
    if not clues and len(days) > 2 and len({day.month % 3 for day in days}) == 1:
        message = _("The dates are quarters or years apart, but a row must be for one day or one month. Is it?")
        raise ImportRefused(advice.GRAIN.after(message))
    if len(days) > 1 and Grain.DAY not in clues:
        return True
    if len(days) == 1 and not clues:
        (day,) = days
        is_plain_day = has_other_days or day.day != 1 or _is_of_one_name(layout, kind)
        clues = _stored_grains(kind, day) or ({Grain.DAY} if is_plain_day else set())
    if len(clues) == 1 and (len(days) == 1 or Grain.MONTH in clues):
        return Grain.MONTH in clues
    message = _("Each date is the first or last of its month, so a row may be for that day or for the whole month.")
    raise ImportRefused(advice.GRAIN.after(message))


def _is_of_one_name(layout: Layout, kind: ImportKind) -> bool:
    """One well's one row is an entry or a correction, rather than a month's return."""
    sources = [layout.sources.get(name) for name in kind.rules.get("either", [kind.name_field])]
    columns = [column for source in sources if source for column in source.columns]
    return len(layout.records) == 1 and all(len(set(layout.grid.sample_of(column))) == 1 for column in columns)


def holds_ordinary_days(layout: Layout) -> bool:
    parts = layout.first_record["date"].parts[:1]
    texts = [text for part in parts for text in ([part] if isinstance(part, str) else layout.grid.sample_of(part)[:20])]
    return any(
        (days := meanings_of(text)) and all(1 < day.value.day < _SHORTEST_MONTH for day in days) for text in texts
    )


def _clues_in_columns(layout: Layout, days: set[date]) -> Iterator[str]:
    grid = layout.grid
    hours = [column for record in layout.records if "hours_on" in record for column in record["hours_on"].columns]
    if longest := max((_largest(grid.sample_of(column)) for column in hours), default=0):
        yield Grain.MONTH if longest > _LONGEST_DAY else Grain.DAY
    ends = {day.replace(day=days_in_month(day)) for day in days if day.day == 1}
    for column in (*layout.unused, *(layout.sources["days_on"].columns if "days_on" in layout.sources else ())):
        cells = grid.sample_of(column)
        counts_days = not set(split_words(WORDS["day_counts"])).isdisjoint(words_of(column.name))
        if counts_days and _SHORTEST_MONTH <= _largest(cells) <= 31:
            yield Grain.MONTH
        if cells and ends and all(any(m.value.date() in ends for m in meanings_of(cell)) for cell in cells[:20]):
            yield Grain.MONTH  # the end of each row's period


def _largest(cells: list[str]) -> float:
    numbers = [number for mark in ".," for number in figures_of(cells, Form(mark, is_settled=False)) if number > 0]
    return max(numbers, default=0)


def _clues_in_titles(layout: Layout) -> Iterator[str]:
    sheet = layout.grid.sheet
    texts = [*layout.grid.titles, sheet.name, sheet.file.name.rpartition(".")[0]]
    words = {word for text in texts for word in words_of(text)}
    dates = [found for text in texts for found in dates_in(text)]
    says_months, says_days = (not words.isdisjoint(split_words(WORDS[f"{n}_words"])) for n in ("monthly", "daily"))
    if says_months:
        yield Grain.MONTH
    if says_days or (not says_months and len(dates) == 1 and is_day(dates[0])):
        yield Grain.DAY


def _stored_grains(kind: ImportKind, day: date) -> set[str]:
    """A site that loads a file each day has the day before, and one that loads a file each month has that month."""
    rows = kind.model.objects
    first = day.replace(day=1)
    months = [first, (first - timedelta(days=1)).replace(day=1)]
    near = (day - timedelta(days=3), day + timedelta(days=3))
    found = {
        Grain.DAY: rows.filter(grain=Grain.DAY, date__range=near).exists(),
        Grain.MONTH: day.day == 1 and rows.filter(grain=Grain.MONTH, date__in=months).exists(),
    }
    return {grain for grain, exists in found.items() if exists}
