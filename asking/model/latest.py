"""A model's "latest" is held to the rule that it is never a row after now."""

from datetime import timedelta

from asking import site
from asking.tagging import Tagged
from core.caller import Caller
from domains.catalog import Agg, Kind, Role
from domains.query import Period, Query
from domains.query.spec import midnight
from mcp_router.plans import Route
from mcp_router.tools.queries import query_in, route_for


def not_after_now(route: Route, tagged: Tagged, caller: Caller) -> Route:
    query = query_in(route)
    if not (query and (name := _latest_of(query))) or any(tag.sense.kind == "upcoming" for tag in tagged.tags):
        return route
    field, period = query.about.by_name[name], query.period
    is_named = any(tag.sense.kind == "field" and tag.sense.field == name for tag in tagged.tags)
    if is_named and field.role in (Role.DUE_DATE, Role.END):  # "the latest ETA" is the furthest
        return route
    if period and (period.field or query.about.time) != name:
        return route
    future = (
        midnight(caller.today + timedelta(days=1)) if field.kind == Kind.DATE else caller.now + timedelta(seconds=1)
    )
    if period and ((period.end and period.end <= future) or (period.start and period.start >= future)):
        return route
    if not site.exists(Query(subject=query.subject, period=Period(start=future, field=name)), caller):
        return route
    return route_for(query.but(period=Period(start=period.start if period else None, end=future, field=name)))


def _latest_of(query: Query) -> str:
    """The date by which it takes the last rows, or of which it takes the greatest."""
    names = [measure.name for measure in query.measures if measure.agg == Agg.MAX]
    if query.order and query.order.descending and query.is_ranking and not query.measures:
        names.append(query.order.by)
    return next((name for name in names if name in query.about.by_name and query.about.by_name[name].is_time), "")
