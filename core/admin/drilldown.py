"""Links that narrow a list to a year, a month and a day.

Django's own ask the database for every distinct date, which calls Python for each row on SQLite and needs time zone
tables on MySQL. These follow from the first and the last date alone.
"""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

_PARTS = ("year", "month", "day")


@dataclass(frozen=True)
class DateLink:
    title: str
    url: str
    is_path: bool = False  # it leads to, or is, the period that is shown


def date_links(changelist: Any, first: date | None, last: date | None) -> list[DateLink]:
    field = changelist.date_hierarchy

    def link(title: object, *parts: int, is_path: bool = False) -> DateLink:
        params = {f"{field}__{name}": part for name, part in zip(_PARTS, parts, strict=False)}
        return DateLink(str(title), changelist.get_query_string(params, [f"{field}__{n}" for n in _PARTS]), is_path)

    year, month, day = (changelist.params.get(f"{field}__{name}", "") for name in _PARTS)
    links = []
    if year:
        links += [link(_("All dates"), is_path=True), link(year, int(year), is_path=True)]
    if year and month:
        links.append(link(_month_name(int(month)), int(year), int(month), is_path=True))
    if year and month and day:
        return [*links, link(day, int(year), int(month), int(day), is_path=True)]
    if first is None or last is None:
        return links

    first, last = (timezone.localdate(edge) if isinstance(edge, datetime) else edge for edge in (first, last))
    if year and month:
        return links + [link(n, first.year, first.month, n) for n in range(first.day, last.day + 1)]
    if year:
        return links + [link(_month_name(n), first.year, n) for n in range(first.month, last.month + 1)]
    return [link(n, n) for n in range(first.year, last.year + 1)]


def _month_name(month: int) -> str:
    return date_format(date(2000, month, 1), "F")
