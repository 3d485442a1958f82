"""The hours worked since the last lost-time injury."""

from contextlib import suppress
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from typing import Any, ClassVar

from django.utils import timezone

from core import formats
from core.caller import Caller
from core.phrases import Phrases
from core.refusals import NotRecorded
from domains.analyses.common import local_day, only
from domains.analyses.indicators import IndicatorParams, begun, finished, heading, say, some_of
from domains.catalog import Entity
from domains.models.base import days_in_month
from domains.query import Chart, Column, Filter, Measure, Period, Query, Table, records, run
from domains.query.describe import days_text
from domains.query.scope import Scope
from domains.query.spec import MAX_ROWS, midnight

MOST_PLACES = 30  # that each get a count of their own
HOURS = [Measure(name="hours")]
tell = Phrases(Path(__file__).with_suffix(".toml"))


class SafeHoursParams(IndicatorParams):
    subject = "exposure_hours"
    members: ClassVar[Entity] = Entity.LOCATION


def safe_hours(params: SafeHoursParams, caller: Caller) -> Table:
    lang = caller.lang
    Scope(params.query().about, caller).require("hours", even_if_empty=True)
    day = _last_lti(params, caller)
    period, worked = _since(day, params, caller)
    table = begun(params, "safe_hours", period or params.period, caller)
    if not table.summary["has_data"] and not day:
        return table
    table.summary["has_data"] = True
    span = worked.span if worked else None
    hours = (worked.rows[0]["hours"] or 0) if worked and span else 0
    when = days_text(local_day(span[0]), local_day(span[1]), lang) if span else tell(lang, "none_since")
    if worked and span:
        table.notes, table.chart = worked.notes, _running_total(params, period, caller)
    places = _by_place(params, caller)
    total = {"location": tell(lang, "all"), "safe_hours": hours, "last_lti": day and str(day)}
    told = [f"{row['location']} {formats.number(row['safe_hours'], lang)}" for row in places]
    place = Column(name="location", label=params.query().about.label(lang, "location"))
    return finished(
        table,
        [
            *[place] * bool(places),
            heading("safe_hours", caller.lang, "number"),
            heading("last_lti", caller.lang, "date"),
        ],
        [total, *places] if places else [{name: total[name] for name in ("safe_hours", "last_lti")}],
        say(lang, "n_safe_hours", n=hours, where=params.where(caller), when=when),
        say(lang, "last_lti", day=formats.day(day, lang)) if day else say(lang, "no_lti"),
        tell(lang, "by_place", places=some_of(told, caller)) if places else "",
    )


def _last_lti(params: SafeHoursParams, caller: Caller) -> date | None:
    places = [condition for condition in params.filters if condition.field == "location"]
    lost_time = Query(subject="hsse_incidents", filters=[*places, Filter(field="lost_time", values=[True])])
    Scope(lost_time.about, caller).require("lost_time", even_if_empty=True)
    until = Period(end=(params.period and params.period.end) or caller.now)
    times = records(lost_time.but(period=until), caller).order_by("-event_time").values_list("event_time", flat=True)
    return timezone.localdate(last) if (last := times.first()) else None


def _since(day: date | None, params: SafeHoursParams, caller: Caller) -> tuple[Period | None, Table | None]:
    """The hours from the next day on or, where they are kept by the month, from the next month on."""
    asked = params.period or Period()

    def worked_after(last: date | None) -> tuple[Period | None, Table | None]:
        start = max(filter(None, [asked.start, last and midnight(last + timedelta(days=1))]), default=None)
        if start and asked.end and start >= asked.end:
            return None, None
        period = Period(start=start, end=asked.end) if start or asked.end else None
        return period, run(params.query(measures=HOURS, period=period), caller)

    with suppress(NotRecorded):
        return worked_after(day)
    period, worked = worked_after(day and day.replace(day=days_in_month(day)))
    if worked and day:
        worked.notes.append(tell(caller.lang, "month_left_out", month=formats.month(day, caller.lang)))
    return period, worked


def _by_place(params: SafeHoursParams, caller: Caller) -> list[dict[str, Any]]:
    """Each location counts from its own last LTI."""
    query = params.query(measures=HOURS, group_by=["location"], limit=MAX_ROWS)
    names, rows = [row["location"] for row in run(query, caller).rows], []
    for name in names if 1 < len(names) <= MOST_PLACES else ():
        own = params.model_copy(update={"filters": [*params.filters, *only("location", [name])]})
        day = _last_lti(own, caller)
        _period, worked = _since(day, own, caller)
        hours = worked.rows[0]["hours"] if worked and worked.span else 0
        rows.append({"location": name, "safe_hours": hours or 0, "last_lti": day and str(day)})
    return sorted(rows, key=lambda row: -row["safe_hours"])


def _running_total(params: SafeHoursParams, period: Period | None, caller: Caller) -> Chart | None:
    months = run(params.query(measures=HOURS, period=period, group_by=["month"], limit=MAX_ROWS), caller).rows
    totals = accumulate(row["hours"] or 0 for row in months)
    labels = (formats.month(date.fromisoformat(row["month"]), caller.lang) for row in months)
    points = [{"month": label, "safe_hours": total} for label, total in zip(labels, totals, strict=True)]
    return Chart(kind="bar", x="month", y=["safe_hours"], points=points) if points[1:] else None
