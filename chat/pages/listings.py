"""From a query that measures records to one that lists them."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from domains.query import Filter, Measure, Period, Query, Table
from domains.query.buckets import Bucket
from domains.query.spec import is_bucket

_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def listing_of(query: Query, table: Table) -> Query:
    """The records that the result rests on, with the measured fields in the units of the answer."""
    if not query.measures:
        return query
    in_table = {name for row in table.rows for name, value in row.items() if value is not None}
    fields = {m.name: m.unit for m in query.measures if m.name in query.about.by_name and m.column in in_table}
    shown = [Measure(name=name, unit=unit) for name, unit in fields.items()]
    # With no edges the period selects nothing itself: it names the date by which the records are ordered and narrowed.
    dated_by = Period(field=query.period.field) if query.period and query.period.field else None
    return Query(
        subject=query.subject, behind=[query], show=shown, period=dated_by, all_quality=True, source=query.source
    )


def narrowed(listing: Query, group: dict[str, Any]) -> Query:
    """To the records of one group, given as its fields' values and the start of its time bucket."""
    filters, period = list(listing.filters), listing.period
    for name, value in group.items():
        if is_bucket(name):
            period = _overlap(period or Period(), *_edges(name, datetime.fromisoformat(value)))
        elif value is None:
            filters.append(Filter(field=name, op="missing"))
        else:
            filters.append(Filter(field=name, values=[value], as_written=True))
    return listing.but(filters=filters, period=period)


def _edges(bucket: str, start: datetime) -> tuple[datetime, datetime]:
    start = timezone.localtime(start) if start.tzinfo else timezone.make_aware(start)
    if seconds := Bucket(bucket).seconds:
        return start, start + timedelta(seconds=seconds)
    years, month = divmod(start.month - 1 + _MONTHS[bucket], 12)
    return start, start.replace(year=start.year + years, month=month + 1)


def _overlap(period: Period, start: datetime, end: datetime) -> Period:
    return Period(start=max(start, period.start or start), end=min(end, period.end or end), field=period.field)
