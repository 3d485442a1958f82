"""Local days, weeks and months by offset arithmetic: MySQL needs no time zone tables, SQLite calls no Python."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from django.db.models import Case, IntegerField, When
from django.utils import timezone

from domains.catalog import Kind
from domains.query.scope import Scope
from domains.query.spec import Period, bucket_seconds
from domains.sql import DateOfEpoch, EpochSeconds, MonthNumber, Quotient, Remainder

HOUR, DAY = 3600, 86_400
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_ORIGIN = datetime(1799, 12, 30, tzinfo=UTC)  # a Monday before any date that a query may name
_CLOCK_CHANGES_KNOWN = timedelta(days=60 * 365)  # how far back, where a query has no period


@dataclass(frozen=True)
class Bucket:
    """Numbers each row's bucket in the database, and tells where a numbered bucket starts."""

    name: str

    @property
    def seconds(self) -> int | None:
        return bucket_seconds(self.name) or {"day": DAY, "week": 7 * DAY}.get(self.name)

    @property
    def column_type(self) -> Any:
        return "month" if self.name in _MONTHS else "time" if bucket_seconds(self.name) else "date"

    @property
    def _fits_an_hour(self) -> bool:
        """Such buckets run straight through a change of the clocks, so a repeated hour stays two hours."""
        return bool(self.seconds and HOUR % self.seconds == 0)

    def number(self, scope: Scope, field: str, first: datetime, last: datetime) -> Any:
        if scope.subject.by_name[field].kind == Kind.DATE:
            day = scope[field]
            local: Any = EpochSeconds(day)
        else:
            offset = _odd_seconds() if self._fits_an_hour else _offset(scope.path(field), first, last)
            local = EpochSeconds(scope[field]) + offset - (0 if bucket_seconds(self.name) else scope.day_start.seconds)
            day = DateOfEpoch(local)
        if self.seconds:
            return Quotient(local - int(_ORIGIN.timestamp()), self.seconds)
        return Quotient(MonthNumber(day), _MONTHS[self.name])

    def keeps_whole(self, kind: Kind, first: datetime, last: datetime) -> str:
        """What it never splits between these times: a "month" of dates, an "hour" of UTC, or nothing."""
        if kind == Kind.DATE:
            return "" if self.seconds else "month"
        if self._fits_an_hour:
            seconds = [_odd_seconds()]
        else:
            changes = _clock_changes(first, last)
            seconds = [int(change.timestamp()) for change in changes] + list(map(_offset_at, (first, *changes)))
        return "" if any(each % HOUR for each in (self.seconds or 0, *seconds)) else "hour"

    def number_at(self, moment: datetime) -> int:
        local = moment.astimezone(UTC) + timedelta(seconds=_odd_seconds() if self._fits_an_hour else _offset_at(moment))
        if self.seconds:
            return int((local - _ORIGIN).total_seconds()) // self.seconds
        return (local.year * 12 + local.month - 1) // _MONTHS[self.name]

    def start(self, number: int) -> date | datetime:
        if not self.seconds:
            year, month = divmod(number * _MONTHS[self.name], 12)
            return date(year, month + 1, 1)
        local = _ORIGIN + timedelta(seconds=number * self.seconds)
        if self._fits_an_hour:
            return local - timedelta(seconds=_odd_seconds())
        return timezone.make_aware(local.replace(tzinfo=None)) if self.column_type == "time" else local.date()


def seconds_into_the_day(scope: Scope, field: str, day_starts_at: int) -> Any:
    """How long after the site's clocks last showed this many seconds past midnight each row's time is."""
    period, now = scope.period or Period(), scope.caller.now
    first, last = period.start or now - _CLOCK_CHANGES_KNOWN, period.end or now + timedelta(days=366)
    local = EpochSeconds(scope[field]) + _offset(scope.path(field), first, last)
    return Remainder(local - int(_ORIGIN.timestamp()) - day_starts_at, DAY)


def local_date(path: str, first: datetime, last: datetime) -> Any:
    """The site's date at each row's time, which lies between these two."""
    return DateOfEpoch(EpochSeconds(path) + _offset(path, first, last))


def _odd_seconds() -> int:
    """How far the site's hours are from starting with UTC's: half an hour in India."""
    return _offset_at(timezone.now()) % HOUR


def _offset_at(moment: datetime) -> int:
    return int((timezone.localtime(moment).utcoffset() or timedelta()).total_seconds())


def _offset(path: str, first: datetime, last: datetime) -> Any:
    """The site's offset from UTC, with a case for each change of the clocks between these times."""
    changes = _clock_changes(first, last)
    *earlier, latest = map(_offset_at, (first, *changes))
    cases = [When(**{f"{path}__lt": change}, then=offset) for change, offset in zip(changes, earlier, strict=True)]
    return Case(*cases, default=latest, output_field=IntegerField()) if cases else latest


def _clock_changes(first: datetime, last: datetime) -> list[datetime]:
    changes, moment, week = [], first.astimezone(UTC).replace(microsecond=0), timedelta(days=7)
    while moment < last:
        before, after = moment, moment + week
        if _offset_at(before) != _offset_at(after):
            while (gap := int((after - before).total_seconds())) > 1:
                middle = before + timedelta(seconds=gap // 2)
                before, after = (middle, after) if _offset_at(middle) == _offset_at(before) else (before, middle)
            changes.append(after)
        moment = after
    return changes
