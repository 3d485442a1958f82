"""The day, week or month that a report tells of."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, Self, get_args

from django.utils.translation import gettext as _

from core.refusals import Refusal
from domains.models.base import days_in_month
from domains.query import Period

Kind = Literal["daily", "weekly", "monthly"]
KINDS = get_args(Kind)
DAY = timedelta(days=1)
EARLIEST_DAY = date(1900, 1, 1)


def bounds(kind: Kind, day: date) -> tuple[date, date]:
    """Of the day, week or month that holds the day."""
    if kind == "weekly":
        return day - day.weekday() * DAY, day + (6 - day.weekday()) * DAY
    return (day.replace(day=1), day.replace(day=days_in_month(day))) if kind == "monthly" else (day, day)


@dataclass(frozen=True)
class Span:
    kind: Kind
    first: date
    last: date
    until: date  # the last day told of: in a week or month that has not ended, yesterday

    @classmethod
    def holding(cls, kind: Kind, day: date | None, today: date) -> Self:
        """With no day, the last that has ended."""
        day = day or bounds(kind, today)[0] - DAY
        if not EARLIEST_DAY <= day <= today:
            raise Refusal(_("A report is for a day from 1900 up to today."))
        first, last = bounds(kind, day)
        return cls(kind, first, last, max(first, min(last, today - DAY)))

    @property
    def period(self) -> Period:
        return Period.of_days(self.first, self.until)

    @property
    def year_to_date(self) -> Period:
        return Period.of_days(self.until.replace(month=1, day=1), self.until)

    @property
    def query(self) -> str:
        """Of its page's address."""
        return f"date={self.first}" + f"&kind={self.kind}" * (self.kind != "daily")
