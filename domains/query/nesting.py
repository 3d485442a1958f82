"""Queries inside queries: the members of an `among`, the figure of a `than`, and the records that `behind` keeps."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from django.db.models import Q, QuerySet

from core.caller import Caller
from core.refusals import NotRecorded, Refusal
from domains.catalog import Agg, Role
from domains.limits import known_links
from domains.phrases import say
from domains.query import describe
from domains.query.buckets import Bucket
from domains.query.conditions import any_of
from domains.query.grouping import Grouping
from domains.query.listing import ranked_ids
from domains.query.measuring import measure, picked
from domains.query.production_days import is_about_production
from domains.query.selection import Selection
from domains.query.spec import MAX_ROWS, Filter, Limit, Query, is_bucket, midnight


def resolved(query: Query, caller: Caller) -> Query:
    """Replace each `among` with the members that its own query gives, and give each `than` its figures."""

    days = {"production_days": is_about_production(query)}

    def resolve(condition: Filter) -> Filter:
        changes: dict[str, Any] = {"alternatives": [resolve(other) for other in condition.alternatives]}
        if condition.among:
            members = _members(condition.among.but(**days), caller)
            changes |= {"among": None, "values": _as_names_of(query, condition, members, caller)}
        condition = condition.model_copy(update=changes)
        return condition.with_limits(_limits(condition, condition.than, caller)) if condition.than else condition

    parts = {part: [resolve(f) for f in getattr(query, part)] for part in ("filters", "share", "having")}
    return query.but(**parts, **days)


def _limits(condition: Filter, inner: Query, caller: Caller) -> list[Limit]:
    """A comparison with each figure of the inner query: one in all, or one for each group or currency."""
    table = measure(selection_for(resolved(inner.but(limit=inner.limit or MAX_ROWS), caller), caller))
    name = "groups" if inner.rollup == Agg.COUNT else inner.measures[0].column
    # Where there is one currency it has no column, and yet the figure holds for that currency alone.
    own = {
        key: value
        for key, value in table.summary.get("shared", {}).items()
        if inner.about.role_of(key) == Role.CURRENCY
    }
    keys, limits = [*table.summary["splits"], *inner.result_keys], []
    for row in (row for row in table.rows if row.get(name) is not None):
        column = table.column(name)
        unit = row.get(column.unit_from, column.unit) or None
        limit = Filter(field=condition.field, op=condition.op, values=[row[name]], unit=unit)
        limits.append(Limit(own | {key: row[key] for key in keys}, limit))
    if not limits:
        raise NotRecorded(say(caller.lang, "nothing_to_compare", query=describe.understood(inner, caller.lang)))
    return limits


def _as_names_of(query: Query, condition: Filter, members: list[Any], caller: Caller) -> list[Any]:
    """Wells may be among the locations of incidents: they are then the wells that those locations are at."""
    assert condition.among
    wanted, given = query.about.entity_of(condition.field), condition.among.about.entity_of(condition.among.group_by[0])
    return known_links(caller.user, wanted, given, members) if wanted and given else members


def selection_for(query: Query, caller: Caller) -> Selection:
    """The selection of a query that has been resolved."""
    if not query.behind:
        return Selection(query, caller)
    parts = (rested_on(selection) for other in query.behind for selection in each_period(other, caller))
    return Selection(query, caller, any_of(Q(pk__in=part.values("pk")) for part in parts))


def each_period(query: Query, caller: Caller) -> Iterator[Selection]:
    query = resolved(query, caller)
    for period in (query.period, *query.compare_with):
        yield selection_for(query.but(period=period, compare_with=[]), caller)


def _members(query: Query, caller: Caller) -> list[Any]:
    """The values of the first group_by. A week, month, quarter or year gives each of its days."""
    name, found = query.group_by[0], list[Any]()
    # A quiet day has a row, with its 0, and yet is no day with incidents, unless the query picks it by that figure.
    picks = bool(query.having or query.is_ranking)
    for selection in each_period(query, caller):
        rows = picked(Grouping(selection), is_cut=bool(query.limit or query.offset))
        found += (row[name] for row, group in rows if row[name] is not None and (picks or group["matched"]))
    members = list(dict.fromkeys(found))
    if is_bucket(name):
        members = [day.isoformat() for start in members for day in _days(Bucket(name), date.fromisoformat(start))]
    if len(members) > MAX_ROWS:
        raise Refusal(say(caller.lang, "too_many_members", n=MAX_ROWS))
    return members


def _days(bucket: Bucket, first: date) -> Iterator[date]:
    following = bucket.start(bucket.number_at(midnight(first)) + 1)
    return map(date.fromordinal, range(first.toordinal(), following.toordinal()))


def rested_on(selection: Selection) -> QuerySet[Any]:
    """The records that a result rests on, after its conditions on groups and its ranking."""
    query, scope = selection.query, selection.scope
    if not query.measures:
        return selection.rows.filter(pk__in=ranked_ids(selection)) if query.is_ranking else selection.rows
    counts = Q()
    if scope.counted and all(measure.name in query.about.by_name for measure in query.measures):
        counts = any_of(scope.present(m.name) for m in query.measures)  # not a row that the other grain outranks
    if query.having or query.is_ranking:
        grouping = Grouping(selection)
        return grouping.rows_in([group for _row, group in picked(grouping, query.is_ranking)]).filter(counts)
    dated = scope.present(selection.time) if query.bucket else Q()
    return selection.rows.filter(counts, dated)
