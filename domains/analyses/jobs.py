"""Finding jobs: those that are loaded, or else those that the drilling events show."""

import math
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from core import formats
from core.caller import Caller
from core.refusals import NotRecorded
from domains.analyses.activities import DerivedJob, derived_jobs, histories, is_kind, tell
from domains.analyses.common import only
from domains.analyses.indicators import IndicatorParams
from domains.catalog import SUBJECTS
from domains.meanings import Meanings
from domains.models import Meaning
from domains.query import Filter, Measure, Period, Query, Table, records, run
from domains.query.conditions import NOTHING
from domains.query.scope import Scope
from domains.query.spec import MAX_ROWS, midnight
from domains.subjects.drilling import JOB_KINDS
from domains.subjects.wells import OF_A_WELL

Job = dict[str, Any]  # as a row of query_drilling_jobs, with depths in metres
QUIET = timedelta(days=3)  # with no event for so long, a derived job is over
_OF_PLACES = {"rig", *(field.name for field in OF_A_WELL)}
_STATES = {"finished": False, "under_way": True}


def find_jobs(params: IndicatorParams, caller: Caller) -> tuple[Table, list[Job]]:
    """The jobs, newest first, and a table that has their link and their notes."""
    scope = Scope(SUBJECTS["drilling_jobs"], caller)
    wanted = [f for f in params.filters if f.field in (*_OF_PLACES, *JOB_KINDS)]
    is_loaded = scope.all.exists() and all(scope.is_recorded(f.field) for f in wanted)
    if not (is_loaded and records(params.query(filters=wanted), caller).exists()):
        table, jobs = _derived(params, caller)
        if jobs or not scope.all.exists():
            return table, jobs
    return _stored(params, scope)


def _stored(params: IndicatorParams, scope: Scope) -> tuple[Table, list[Job]]:
    shown = [Measure(name=name, unit="m") for name in ("depth", "planned_depth") if scope.is_recorded(name)]
    query = params.query(show=shown, period=params.period, limit=MAX_ROWS)
    today, first = scope.today.isoformat(), params.period and params.period.first_day
    is_named = any(condition.field in ("well_id", "job_id") for condition in params.filters)
    if not (first and first > scope.today) and scope.is_recorded("start_date"):
        begun = query.but(filters=[*query.filters, Filter(field="start_date", op="lte", values=[today])])
        if not is_named or records(begun, scope.caller).exists():  # a well still to be drilled has an AFE too
            query = begun
    table = run(query, scope.caller)
    for job in table.rows:
        job["under_way"] = (job.get("start_date") or "9") <= today < (job.get("end_date") or "9")
    return table, sorted(table.rows, key=lambda job: job.get("start_date") or "", reverse=True)


def _derived(params: IndicatorParams, caller: Caller) -> tuple[Table, list[Job]]:
    of_places = [condition for condition in params.filters if condition.field in _OF_PLACES]
    events = Query(subject="drilling_events", filters=of_places)
    scope, meanings = Scope(SUBJECTS["drilling_events"], caller), Meanings(Meaning.Scale.ACTIVITY)
    passing = records(events, caller) if scope.all.exists() else scope.select(NOTHING)
    ids = set(passing.values_list("pk", flat=True))
    found = [job for activities in histories(passing, caller).values() for job in derived_jobs(activities, meanings)]
    jobs = [_row(job, caller) for job in found if any(activity.pk in ids for activity in job.activities)]
    if not Scope(SUBJECTS["drilling_jobs"], caller).all.exists():
        _refuse_what_events_lack(params, scope)
    rules = [condition for condition in params.filters if condition not in of_places]
    jobs = [job for job in jobs if all(_passes(job, rule) for rule in rules) and _is_in(job, params.period)]
    jobs.sort(key=lambda job: job["start_date"], reverse=True)
    table = run(
        events_of(jobs) if jobs else events.but(measures=[Measure(name="count")], period=_usual(params)), caller
    )
    table.notes = [tell(caller.lang, "derived")]
    return table, jobs


def _usual(params: IndicatorParams) -> Period | None:
    return params.period and params.period.model_copy(update={"field": None})


def _refuse_what_events_lack(params: IndicatorParams, events: Scope) -> None:
    if any(condition.field not in (*_OF_PLACES, *JOB_KINDS, *_STATES) for condition in params.filters):
        raise NotRecorded(tell(events.lang, "needs_jobs"))
    if not events.select(~events["npt"]).exists():
        raise NotRecorded(tell(events.lang, "needs_activities"))


def _passes(job: Job, rule: Filter) -> bool:
    wanted = (rule.values == [True]) == (rule.op == "in")
    if rule.field in JOB_KINDS:
        return is_kind(rule.field, job["type"]) == wanted
    return rule.field in _STATES and (job["under_way"] == _STATES[rule.field]) == wanted


def _is_in(job: Job, period: Period | None) -> bool:
    if not period:
        return True
    day = job[period.field or "start_date"]
    return bool(day) and str(period.first_day or day) <= day <= str(period.last_day or day)


def _row(job: DerivedJob, caller: Caller) -> Job:
    activities = job.activities
    first, end = activities[0], max(activity.end for activity in activities)
    costs = [float(activity.cost) for activity in activities if activity.cost is not None]
    start_date, is_under_way = timezone.localdate(first.start).isoformat(), caller.now - end < QUIET
    return {
        "well_id": first.well,
        "type": job.type,
        "rig": next((activity.rig for activity in activities if activity.rig), None),
        "start_date": start_date,
        "end_date": None if is_under_way else timezone.localdate(end).isoformat(),
        "days": round(job.days, 2),
        "cost_usd": formats.tidy(math.fsum(costs)) if costs else None,
        "depth": max(activity.depth or 0 for activity in activities) or None,
        "under_way": is_under_way,
        "breaks": len(job.spells) - 1,
    }


def events_of(jobs: list[Job]) -> Query:
    """A count of the events on these jobs' wells, from the first one's start to the last one's end."""
    first, ends = date.fromisoformat(min(job["start_date"] for job in jobs)), [job.get("end_date") for job in jobs]
    last = date.fromisoformat(max(map(str, ends))) if all(ends) else None
    return Query(
        subject="drilling_events",
        filters=only("well_id", sorted({job["well_id"] for job in jobs})),
        period=Period.of_days(first, last) if last else Period(start=midnight(first)),
        measures=[Measure(name="count")],
    )
