"""What the rigs did, from their activities: the depth gained, and the jobs."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import mean
from typing import Any, Literal

from django.utils import timezone
from pydantic import Field

from core import formats
from core.caller import Caller
from domains.analyses.indicators import IndicatorParams, begun, finished, heading, say, some_of
from domains.catalog import Agg
from domains.query import Measure, Period, Query, Table, records, run
from domains.query.describe import period_text
from domains.query.selection import iso
from domains.query.spec import MAX_ROWS

BETWEEN_JOBS = timedelta(days=14)  # a well left alone for longer starts a new job


class ProgressParams(IndicatorParams):
    subject = "drilling_events"

    unit: str | None = None


class JobParams(IndicatorParams):
    subject = "drilling_events"

    latest: bool = Field(False, description="Only the latest job.")
    rank: Literal["highest", "lowest"] | None = Field(None, description="Order the jobs by their days.")


@dataclass
class Job:
    well: str
    start: datetime
    end: datetime
    rig: str
    cost: float = 0
    is_asked_for: bool = False

    @property
    def days(self) -> float:
        return round((self.end - self.start) / timedelta(days=1), 2)


def depth_drilled(params: ProgressParams, caller: Caller) -> Table:
    lang, period = caller.lang, params.period
    table = begun(params, "depth_drilled", period, caller)
    deepest = Measure(name="depth", agg=Agg.MAX, unit=params.unit)
    reached = run(params.query(measures=[deepest], group_by=["well_id"], period=period, limit=MAX_ROWS), caller)
    unit, before = reached.column(deepest.column).unit, {}
    if period and period.start:
        earlier = Query(subject=params.subject, group_by=["well_id"], measures=[deepest], limit=MAX_ROWS)
        earlier = earlier.but(period=Period(end=period.start), measures=[deepest.model_copy(update={"unit": unit})])
        before = {row["well_id"]: row[deepest.column] for row in run(earlier, caller).rows}
    rows = []
    for row in (row for row in reached.rows if row[deepest.column] is not None):
        start, end = before.get(row["well_id"]) or 0, row[deepest.column]
        rows.append({"well_id": row["well_id"], "drilled": formats.tidy(max(end - start, 0)), "from": start, "to": end})
    if not rows:
        return table

    def length(value: float) -> str:
        return formats.amount(value, unit, lang)

    when = period_text(period, lang, with_preposition=True) if period else say(lang, "in_all")
    wells = [say(lang, "from_to", well=r["well_id"], start=length(r["from"]), end=length(r["to"])) for r in rows]
    total = length(sum(row["drilled"] for row in rows))
    headline = say(lang, "drilled", total=total, where=params.where(caller), when=when, wells=some_of(wells, caller))
    columns = [heading("well_id", caller), *(heading(n, caller, "number", unit) for n in ("drilled", "from", "to"))]
    return finished(table, columns, rows, headline)


def rig_jobs(params: JobParams, caller: Caller) -> Table:
    """The jobs that have an event which passes the filters. A job belongs to the period in which it starts."""
    lang, period = caller.lang, params.period or Period()
    table = begun(params, "rig_jobs", params.period, caller)
    start, end = period.start, period.end or caller.now
    jobs = [job for job in _jobs(params, caller) if (start or job.start) <= job.start < end]
    jobs = sorted(jobs, key=lambda job: job.start, reverse=True)[: 1 if params.latest else None]
    if not jobs and (params.latest or not table.covers):
        return table
    if params.rank:
        jobs.sort(key=lambda job: job.days, reverse=params.rank == "highest")
    told = some_of([_told(job, caller) for job in jobs], caller)
    when = period_text(period, lang, with_preposition=True) if params.period else ""
    if params.latest:
        sentences = [say(lang, "latest_job", where=params.where(caller), job=told)]
    elif params.rank and jobs:
        facts = {"where": params.where(caller), "when": when, "job": _told(jobs[0], caller)}
        sentences = [say(lang, "longest_job" if params.rank == "highest" else "shortest_job", n=len(jobs), **facts)]
    else:
        sentences = [say(lang, "n_jobs", n=len(jobs), where=params.where(caller), when=when) + f": {told}" * bool(jobs)]
        sentences += [say(lang, "mean_days", n=round(mean(job.days for job in jobs), 2))] if jobs[1:] else []
    columns = [heading("well_id", caller), heading("start", caller, "time"), heading("end", caller, "time")]
    columns += [heading("days", caller, "number"), heading("rig", caller), heading("cost", caller, "number", "USD")]
    return finished(table, columns, list(map(_row, jobs)), *sentences)


def _jobs(params: JobParams, caller: Caller) -> list[Job]:
    passing = dict(records(params.query(), caller).values_list("pk", "well"))
    events = records(Query(subject=params.subject), caller).filter(well__in=set(passing.values()))
    in_order = events.order_by("well", "start_time")
    jobs: list[Job] = []
    for pk, well, start, end, rig, cost in in_order.values_list(
        "pk", "well__name", "start_time", "end_time", "rig__name", "cost_usd"
    ):
        if not jobs or jobs[-1].well != well or start - jobs[-1].end > BETWEEN_JOBS:
            jobs.append(Job(well, start, start, rig or ""))
        job = jobs[-1]
        job.end, job.cost = max(job.end, end or start), job.cost + float(cost or 0)
        job.is_asked_for |= pk in passing
    return [job for job in jobs if job.is_asked_for]


def _row(job: Job) -> dict[str, Any]:
    times = {"start": iso(job.start), "end": iso(job.end)}
    return {"well_id": job.well, **times, "days": job.days, "rig": job.rig or None, "cost": job.cost or None}


def _told(job: Job, caller: Caller) -> str:
    lang = caller.lang
    dates = " – ".join(formats.day(timezone.localdate(moment), lang) for moment in (job.start, job.end))
    cost = formats.amount(job.cost, "USD", lang) if job.cost else ""
    return f"{job.well} ({', '.join(filter(None, [say(lang, 'n_days', n=job.days), dates, job.rig, cost]))})"
