"""From a query that measures records to one that lists them."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from domains.catalog import Field, Kind
from domains.query import Filter, Measure, Period, Query, Table
from domains.query.buckets import Bucket
from domains.query.spec import is_bucket

_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def listing_of(query: Query, table: Table) -> Query:
    """The same records, unaggregated, with the measured fields in the units of the answer."""
    if not query.measures and not query.compare_with:
        return query
    in_table = {name for row in table.rows for name, value in row.items() if value is not None}
    fields = {m.name: m.unit for m in query.measures if m.name in query.about.by_name and m.column in in_table}
    period, gaps = _spanning(query)
    return Query(
        subject=query.subject,
        filters=[*query.filters, *gaps],
        period=period,
        show=[Measure(name=name, unit=unit) for name, unit in fields.items()],
        all_quality=query.all_quality,
    )


def narrowed(listing: Query, group: dict[str, Any]) -> Query:
    """To the records of one group, given as its fields' values and the start of its time bucket."""
    filters, period = list(listing.filters), listing.period
    for name, value in group.items():
        if is_bucket(name):
            period = _overlap(period or Period(), *_edges(name, datetime.fromisoformat(value)))
        else:
            filters.append(Filter(field=name, op="missing") if value is None else Filter(field=name, values=[value]))
    return listing.but(filters=filters, period=period)


def _edges(bucket: str, start: datetime) -> tuple[datetime, datetime]:
    start = timezone.localtime(start) if start.tzinfo else timezone.make_aware(start)
    if seconds := Bucket(bucket).seconds:
        return start, start + timedelta(seconds=seconds)
    years, month = divmod(start.month - 1 + _MONTHS[bucket], 12)
    return start, start.replace(year=start.year + years, month=month + 1)


def _overlap(period: Period, start: datetime, end: datetime) -> Period:
    return Period(start=max(start, period.start or start), end=min(end, period.end or end), field=period.field)


def _spanning(query: Query) -> tuple[Period | None, list[Filter]]:
    """Compared periods as one, with filters that leave out what lies between them."""
    if not query.period or not query.compare_with:
        return query.period, []
    first, *later = sorted([query.period, *query.compare_with], key=lambda p: (p.start is not None, p.start or 0))
    field = query.about.by_name[query.period.field or query.about.time]
    gaps, end = [], first.end
    for period in later:
        if end and period.start and period.start > end:
            gaps.append(_edge(field, "lt", end, alternatives=[_edge(field, "gte", period.start)]))
        end = max(end, period.end) if end and period.end else None
    return Period(start=first.start, end=end, field=query.period.field), gaps


def _edge(field: Field, op: Any, moment: datetime, **more: Any) -> Filter:
    value = moment.date() if field.kind == Kind.DATE else moment
    return Filter(field=field.name, op=op, values=[value.isoformat()], **more)
