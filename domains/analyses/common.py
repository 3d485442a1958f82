"""What the analyses share."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated, Any

from django.utils import timezone
from pydantic import Field

from core.caller import Caller
from core.formats import Lang
from core.phrases import Phrases
from domains.models.base import days_in_month
from domains.phrases import say
from domains.query import Column, Filter, Period, Query
from domains.query.describe import period_text
from domains.query.selection import Selection, iso
from domains.query.spec import MAX_ROWS

Limit = Annotated[int, Field(ge=1, le=MAX_ROWS, description="The most rows to return.")]


def only(field: str, values: Sequence[str], leave_out: Sequence[str] = ()) -> list[Filter]:
    """Filters for the members named, if any are."""
    kept = [Filter(field=field, values=list(values))] if values else []
    return kept + ([Filter(field=field, op="not_in", values=list(leave_out))] if leave_out else [])


@dataclass(frozen=True)
class Headings:
    """Makes columns, each labelled by these phrases' `column_NAME`."""

    say: Phrases

    def __call__(self, name: str, lang: Lang, type: Any = "text", unit: str = "", unit_from: str = "") -> Column:
        return Column(name=name, label=self.say(lang, f"column_{name}"), type=type, unit=unit, unit_from=unit_from)


column = Headings(say)


def scope_text(caller: Caller, what: str, *names: str, period: Period | None) -> str:
    return " · ".join(filter(None, [what, *names, period_text(period, caller.lang) if period else ""]))


def local_day(text: str) -> date:
    moment = datetime.fromisoformat(text)
    return timezone.localdate(moment) if moment.tzinfo else moment.date()


def log_begins(subject: str, caller: Caller, quiet: timedelta = timedelta()) -> tuple[date, date] | None:
    """The day of a log's first row, and the day from which having no row means that nothing happened.

    A log begins with its first row's year. One whose rows are rare may have been `quiet` for longer.
    """
    if not (covers := Selection(Query(subject=subject), caller).covers):
        return None
    first_row = local_day(iso(covers[0]))
    return first_row, min(first_row.replace(month=1), first_row - quiet).replace(day=1)


def period_before(period: Period) -> Period:
    """The period just before, of the same number of calendar months, or else of the same length."""
    first, last = period.first_day, period.last_day
    assert period.start and period.end and first and last
    if not period.is_whole_days:
        return period.model_copy(update={"start": period.start - (period.end - period.start), "end": period.start})
    start = first - (last - first) - timedelta(days=1)
    if first.day == 1 and last.day == days_in_month(last):
        year, month = divmod(2 * (first.year * 12 + first.month) - (last.year * 12 + last.month) - 2, 12)
        start = date(year, month + 1, 1)
    return Period.of_days(start, first - timedelta(days=1)).model_copy(update={"field": period.field})


def duration_text(seconds: float, lang: Lang) -> str:
    if seconds < 120:
        return say(lang, "n_seconds", n=round(seconds))
    minutes = say(lang, "n_minutes", n=round(seconds / 60))
    if seconds < 7200:
        return minutes
    if seconds < 2 * 86_400:
        return f"{say(lang, 'n_hours', n=round(seconds / 3600, 2))} ({minutes})"
    return say(lang, "n_days", n=round(seconds / 86_400, 1))
