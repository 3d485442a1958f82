"""What the reports ask of the tools."""

from datetime import date, timedelta
from typing import Any

from domains.catalog import SUBJECTS, Agg
from domains.query import Filter, Measure, Order, Period, Query
from domains.query.production_days import by_the_clock, day_start
from mcp_router.plans import Route
from mcp_router.tools.queries import route_for

CHARTED_DAYS = 30

NPT = [Filter(field="npt", values=[True])]


def days_to(day: date, count: int = 1) -> Period:
    return Period.of_days(day - timedelta(days=count - 1), day)


def month_to(day: date) -> Period:
    return Period.of_days(day.replace(day=1), day)


def analysis(tool: str, period: Period, **params: Any) -> Route:
    return Route(tool=tool, params={"period": period.model_dump(mode="json", exclude_none=True), **params})


def measured(subject: str, names: list[str], period: Period | None, **more: Any) -> Route:
    return route_for(Query(subject=subject, measures=[Measure(name=name) for name in names], period=period, **more))


def listed(subject: str, **more: Any) -> Route:
    return route_for(Query(subject=subject, **more))


def ranked(subject: str, name: str, period: Period, by: str, **more: Any) -> Route:
    return measured(subject, [name], period, group_by=[by], order=Order(by=name, descending=True), **more)


def jobs_during(period: Period) -> Route:
    """Those that began earlier too."""
    unended = Filter(field="end_date", op="missing")
    lasting = Filter(field="end_date", op="gte", values=[str(period.first_day)], alternatives=[unended])
    return analysis("rig_jobs", Period(end=period.end), filters=[lasting.model_dump(exclude_defaults=True)])


def deferments_during(day: date) -> Route:
    """Those that began earlier too: they still hold the day's production down."""
    period = days_to(day)
    start = by_the_clock(period, day_start()).start
    assert start
    unended = Filter(field="end_time", op="missing")
    lasting = Filter(field="end_time", op="gt", values=[start.isoformat()], alternatives=[unended])
    return listed("deferments", period=Period(end=period.end), filters=[lasting])


def late_orders() -> Route:
    late = Filter(field="late", values=[True])
    return listed("purchase_orders", filters=[late], order=Order(by="days_overdue", descending=True))


def urgent_work() -> Route:
    urgent = Filter(field="priority", op="lte", values=[1])
    return listed("work_orders", filters=[Filter(field="backlog", values=[True]), urgent], order=Order(by="due_date"))


def last_day_of(product: str, day: date) -> Route:
    """The last day up to this one with some of the product: an injector's rows may go on long after."""
    flowing = Filter(field=product, op="gt", values=[0])
    last = Measure(name="date", agg=Agg.MAX)
    return route_for(
        Query(subject="production", measures=[last], filters=[flowing], period=Period(end=days_to(day).end))
    )


def gone_silent(subject: str, member: str, day: date, after_days: int) -> Route:
    """The wells or tags that have records in the days before and none on the day, each with its last."""
    heard = Query(subject=subject, measures=[Measure(name="count")], group_by=[member], period=days_to(day))
    silent = heard.but(
        measures=[Measure(name=SUBJECTS[subject].time, agg=Agg.MAX)],
        filters=[Filter(field=member, op="not_in", among=heard)],
        period=days_to(day - timedelta(days=1), after_days),
    )
    return route_for(silent)
