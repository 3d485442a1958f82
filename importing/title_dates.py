"""The day or month that a table's title, or its sheet's name, gives its rows."""

import re

from django.utils.translation import gettext as _

from core.phrases import first_of
from importing import advice
from importing.dates import dates_in, is_day, is_month, meanings_of
from importing.fit import most
from importing.grid import Grid
from importing.headers import header_key
from importing.kinds import WORDS
from importing.layout import DATE_PARTS, Layout, Source, is_day_number

_DAY_IN_NAME = re.compile(r"(?:tgl\.?|day)?\s*(?P<day>\d\d?)(?:[-\s]*(?P<month>[a-z]+))?", re.IGNORECASE)


def title_dates(grid: Grid) -> list[str]:
    return [*dates_in(grid.sheet.name), *(text for title in grid.titles for text in _own_dates(title))]


def _own_dates(title: str) -> list[str]:
    """The day that a table was printed is not the day that it is about."""
    return dates_in(re.split(WORDS["not_its_date"], title, flags=re.IGNORECASE)[0])


def is_dated_otherwise(layout: Layout, heading: str) -> bool:
    """Whether the table takes its date from a title, and this later heading gives another."""
    source = layout.first_record.get("date")
    if source is None or not any(isinstance(part, str) for part in source.parts):
        return False
    known = set().union(*map(meanings_of, title_dates(layout.grid)))
    return bool(known) and any(known.isdisjoint(meanings_of(text)) for text in _own_dates(heading))


def month_in_title(grid: Grid) -> str:
    months = [text for text in title_dates(grid) if is_month(text)]
    return months[0] if months and _agree(months) else ""


def complete_day_numbers(layout: Layout) -> None:
    """A column of days, 1 to 31, takes its month from the title."""
    grid, (column, *others) = layout.grid, layout.sources["date"].parts
    if others or isinstance(column, str) or header_key(column.name) not in DATE_PARTS["day"]:
        return
    if most(grid.sample_of(column), is_day_number) and (month := month_in_title(grid)):
        layout.sources["date"] = Source((column, month), is_guess=True)


def date_from_title(layout: Layout, is_one_of_many: bool) -> None:
    """Date a whole table by its titles and its sheet's name."""
    found = title_dates(layout.grid)
    days = [text for text in found if not is_month(text)]
    if not found:
        return
    if not _agree(days or found):
        message = _("The title and the sheet's name give several dates: %(dates)s.")
        layout.problems.append(advice.VALUE.after(message, dates=first_of(days or found), field="date"))
        return
    if not days and (column := _days_within(layout, found[0])):
        message = _("The title gives a month, but “%(column)s” holds days of it.")
        layout.problems.append(advice.COLUMN_OR_VALUE.after(message, column=column, field="date"))
        return
    # Of two spellings of one day, prefer one that cannot be read in another order.
    parts = [min(days or found, key=lambda text: len(meanings_of(text)))]
    named = None if days else _DAY_IN_NAME.fullmatch(layout.grid.sheet.name.strip())
    if named and named["month"]:
        parts = [f"{named['day']} {named['month']} {meanings_of(found[0]).pop().value.year}"]
    elif named and is_one_of_many:
        parts.insert(0, named["day"])
    layout.sources["date"] = Source(tuple(parts), is_guess=True)


def _days_within(layout: Layout, month: str) -> str:
    """A column that may be the rows' own dates, under a header that was not recognised."""
    months = {moment.value.date() for moment in meanings_of(month)}

    def is_within(cell: str) -> bool:
        return any(not m.is_month and m.value.date().replace(day=1) in months for m in meanings_of(cell))

    return next((column.name for column in layout.unused if most(layout.grid.sample_of(column), is_within)), "")


def is_of_months(layout: Layout) -> bool:
    """Whether its dates, or the one in its title, are months."""
    source = layout.first_record.get("date")
    if source is None:
        return False
    texts = [part if isinstance(part, str) else "".join(layout.grid.sample_of(part)[:1]) for part in source.parts]
    return is_month(" ".join(texts)) and not any(map(is_day, texts))


def _agree(dates: list[str]) -> bool:
    return not dates or bool(set.intersection(*map(meanings_of, dates)))
