"""Where each rig is, and how its job stands."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from core import formats
from core.caller import Caller
from core.formats import Lang
from core.phrases import sentence
from domains.analyses.common import local_day, only, scope_text
from domains.analyses.indicators import IndicatorParams
from domains.analyses.status.view import UNAVAILABLE
from domains.analyses.status.wording import a_few, amount, heading, say
from domains.catalog import Agg
from domains.query import Filter, Measure, Order, Period, Query, Table, records, run
from domains.query.links import admin_url
from domains.query.selection import iso

IDLE_AFTER = timedelta(days=3)  # with no report
MOST_RIGS = 50


class RigParams(IndicatorParams):
    subject = "drilling_events"


@dataclass(frozen=True)
class Report:
    """A rig's latest event."""

    rig: str
    well: str
    activity: str
    description: str
    time: datetime
    depth: float | None
    depth_unit: str
    admin_url: str  # of its events on that well


def rig_status(params: RigParams, caller: Caller) -> Table:
    """As things stood at the end of the period, if one is given."""
    lang, then = caller.lang, min(caller.now, (params.period and params.period.end) or caller.now)
    reports = last_reports(params.filters, Period(end=then), caller)
    rows, sentences, idle = [], [], []
    for report in reports:
        is_recent = then - report.time <= IDLE_AFTER
        job = _job(report, then, caller) if is_recent else {}
        rows.append(_row(report) | job)
        if is_recent:
            sentences += _at_work(report, job, caller)
        else:
            idle.append(_last_seen(report, lang))
    if idle:
        key = "others_idle" if sentences else "none_working"
        sentences.append(say(lang, key, n=IDLE_AFTER.days, rigs=a_few(idle, lang)))
    depth_unit = next((report.depth_unit for report in reports if report.depth is not None), "")
    columns = [
        *(heading(name, lang) for name in ("rig", "well_id", "activity")),
        heading("reported", lang, "time"),
        heading("depth", lang, "number", unit=depth_unit),
        *(heading(name, lang, "number") for name in ("days", "planned_days")),
        *(heading(name, lang, "number", unit="USD") for name in ("cost_usd", "afe_usd")),
    ]
    return Table(
        subject=params.subject,
        columns=[column for column in columns if any(row.get(column.name) is not None for row in rows)],
        rows=rows,
        row_count=len(rows),
        matched=len(rows),
        understood=scope_text(caller, say(lang, "rig_status"), *params.narrowing(caller), period=params.period),
        headline=" ".join(map(sentence, sentences)),
        method=say(lang, "method_rig_status", n=IDLE_AFTER.days),
        summary={"has_data": bool(rows), "subjects": ["drilling_jobs"] * any("job_id" in row for row in rows)},
    )


def last_reports(filters: list[Filter], period: Period, caller: Caller) -> list[Report]:
    """Each rig's last in the period, the newest first. Events that name no rig count as one rig's."""
    events = records(Query(subject="drilling_events", filters=filters, period=period), caller)
    rigs = events.order_by().values_list("rig", flat=True).distinct()[:MOST_RIGS]
    newest = [events.filter(rig=rig).select_related("rig", "well").latest("start_time") for rig in rigs]
    newest.sort(key=lambda event: event.start_time, reverse=True)
    named = [event for n, event in enumerate(newest) if event.rig or not n]
    depth = Measure(name="depth", agg=Agg.LATEST)
    reports = []
    for event in named:
        rig = event.rig.name if event.rig else ""
        its_own = [*only("well_id", [event.well.name]), *only("rig", [rig] if rig else [])]
        on_the_well = Query(subject="drilling_events", filters=its_own, period=Period(end=period.end))
        value, unit = None, ""
        if event.depth_m:
            table = run(on_the_well.but(measures=[depth]), caller)
            value, unit = table.rows[0][depth.column], table.column(depth.column).unit
            depth = depth.model_copy(update={"unit": unit})  # the same for every rig
        activity = " ".join(filter(None, [event.event_type, event.sub_cause and f"({event.sub_cause})"]))
        time, url = min(event.end_time or event.start_time, caller.now), admin_url(on_the_well, caller)
        reports.append(Report(rig, event.well.name, activity, event.description, time, value, unit, url))
    return reports


def whereabouts(report: Report, lang: Lang) -> str:
    depth = say(lang, "at_depth", depth=amount(report.depth, report.depth_unit, lang)) if report.depth else ""
    return say(lang, "rig_is_on", rig=report.rig or say(lang, "the_rig"), well=report.well, depth=depth)


def _job(report: Report, then: datetime, caller: Caller) -> dict[str, Any]:
    """The job that the report belongs to. Its days and cost are today's, so an earlier day gets none."""
    day, shown = timezone.localdate(report.time), ("job_id", "end_date", "days", "planned_days", "cost_usd", "afe_usd")
    begun = [*only("well_id", [report.well]), Filter(field="start_date", op="lte", values=[day.isoformat()])]
    with suppress(*UNAVAILABLE):
        query = Query(subject="drilling_jobs", filters=begun, order=Order(by="start_date", descending=True), limit=1)
        for job in run(query, caller).rows if then == caller.now else ():
            if not job.get("end_date") or local_day(job["end_date"]) >= day - timedelta(days=1):
                return {name: job.get(name) for name in shown}
    return {}


def _row(report: Report) -> dict[str, Any]:
    where = {"rig": report.rig or None, "well_id": report.well, "activity": report.activity}
    return where | {"reported": iso(report.time), "depth": report.depth, "admin_url": report.admin_url}


def _at_work(report: Report, job: dict[str, Any], caller: Caller) -> list[str]:
    lang = caller.lang
    doing = report.activity + (f", “{report.description}”" if report.description else "")
    told = [whereabouts(report, lang), say(lang, "last_report", time=formats.moment(report.time, lang), doing=doing)]
    facts = []
    if (taken := job.get("days")) is not None:
        planned = say(lang, "of_planned", n=job["planned_days"]) if job["planned_days"] else ""
        facts.append(say(lang, "n_days", n=taken) + planned)
    if (cost := job.get("cost_usd")) is not None:
        afe = say(lang, "of_afe", afe=formats.amount(job["afe_usd"], "USD", lang)) if job["afe_usd"] else ""
        facts.append(formats.amount(cost, "USD", lang) + afe)
    key = "job_ended" if job.get("end_date") and local_day(job["end_date"]) <= caller.today else "job_so_far"
    return told + ([say(lang, key, job=job["job_id"], facts="; ".join(facts))] if facts else [])


def _last_seen(report: Report, lang: Lang) -> str:
    rig, day = report.rig or say(lang, "the_rig"), formats.day(timezone.localdate(report.time), lang)
    return say(lang, "last_seen", rig=rig, day=day, well=report.well)
