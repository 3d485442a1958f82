"""Days against depth: how a well's hole deepened, beside the wells drilled around it."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from django.utils import timezone

from core import formats
from core.caller import Caller
from core.refusals import NotRecorded
from domains.analyses.activities import Activity, histories, tell
from domains.analyses.common import scope_text
from domains.analyses.indicators import IndicatorParams, finished, heading, say, some_of
from domains.analyses.jobs import Job, events_of, find_jobs
from domains.analyses.rig_work import LengthUnit, length_unit
from domains.catalog import SUBJECTS
from domains.query import Chart, Filter, Query, Table, records, run
from domains.query.scope import Scope
from domains.units import Unit

OFFSETS = 3
MOST_CURVES = 10
_DAY = timedelta(days=1)
_DRILLED = Filter(field="drilling", values=[True])


class CurveParams(IndicatorParams):
    subject = "drilling_jobs"

    unit: LengthUnit | None = None


@dataclass
class Curve:
    job: Job
    field: str
    points: list[tuple[float, float]]  # days and metres
    calendar_days: float  # to its depth, with the time that has no reports

    @property
    def well(self) -> str:
        return str(self.job["well_id"])

    @property
    def depth(self) -> float:
        return self.points[-1][1]

    def days_to(self, depth: float) -> float | None:
        for (day, before), (next_day, after) in pairwise(self.points):
            if before < depth <= after:
                return round(day + (next_day - day) * (depth - before) / (after - before), 2)
        return None


def days_against_depth(params: CurveParams, caller: Caller) -> Table:
    lang, unit = caller.lang, length_unit(params.unit, caller)
    if not Scope(SUBJECTS["drilling_events"], caller).is_recorded("depth"):
        raise NotRecorded(tell(lang, "needs_depths"))
    table, jobs = find_jobs(params.model_copy(update={"filters": [*params.filters, _DRILLED]}), caller)
    asked = _curves(jobs[: MOST_CURVES if params.filters or params.period else 1], caller)
    curves = asked + _offsets(asked[0], caller) if len(asked) == 1 else asked
    if curves:
        table = run(events_of([curve.job for curve in curves]), caller).model_copy(update={"notes": table.notes})
    name = "days_against_depth"
    table.understood = scope_text(caller, say(lang, name), *params.narrowing(caller), period=params.period)
    table.method, table.chart, table.summary = say(lang, f"method_{name}"), None, {"has_data": bool(curves)}
    if not curves:
        return finished(table, [], [])
    if len(jobs) > MOST_CURVES and asked[1:]:
        table.notes.append(tell(lang, "latest_curves", n=MOST_CURVES))
    table.summary["picked"] = {"well_id": [curve.well for curve in asked]}
    table.chart = _chart(curves, unit, caller)
    columns = [
        heading("well_id", caller.lang),
        heading("start", caller.lang, "date"),
        heading("depth", caller.lang, "number", str(unit)),
    ]
    columns += [heading(name, caller.lang, "number") for name in ("days", "days_in_all")]
    rows = [
        {
            "well_id": curve.well,
            "start": curve.job["start_date"],
            "depth": formats.tidy(unit.from_stored(curve.depth)),
            "days": curve.days_to(curve.depth),
            "days_in_all": round(curve.points[-1][0], 2),
        }
        for curve in curves
    ]
    return finished(table, columns, rows, *_sentences(asked, curves[len(asked) :], unit, caller))


def _curves(jobs: list[Job], caller: Caller) -> list[Curve]:
    """Of those that have depths."""
    if not (jobs := [job for job in jobs if job.get("depth")]):
        return []
    events = records(Query(subject="drilling_events", filters=events_of(jobs).filters), caller)
    by_well, fields = histories(events, caller), dict(events.values_list("well__name", "well__field").distinct())
    curves = []
    for job in jobs:
        first, last = job["start_date"], job.get("end_date") or "9"
        own = [each for each in by_well[job["well_id"]] if first <= timezone.localdate(each.start).isoformat() <= last]
        curves.append(_curve(job, fields[job["well_id"]], own))
    return curves


def _curve(job: Job, field: str, activities: list[Activity]) -> Curve:
    """Only reported time counts, and only once: a rig that drills in batches leaves the well for months."""
    points, hole, days = [(0.0, 0.0)], 0.0, 0.0
    begun = reported_until = reached = activities[0].start
    for activity in activities:
        before, days = days, days + max(0, (activity.end - max(activity.start, reported_until)) / _DAY)
        reported_until = max(reported_until, activity.end)
        if activity.depth and activity.depth > hole:
            points += [(before, hole), (days, activity.depth)]
            hole, reached = activity.depth, activity.end
    return Curve(job, field, [*points, (days, hole)], (reached - begun) / _DAY)


def _offsets(curve: Curve, caller: Caller) -> list[Curve]:
    others = [_DRILLED, Filter(field="well_id", op="not_in", values=[curve.well])]
    of_field = [Filter(field="field", values=[curve.field])] if curve.field else []
    spud = date.fromisoformat(curve.job["start_date"])
    for filters in ([*others, *of_field], others)[: 1 + len(of_field)]:
        if jobs := [job for job in find_jobs(CurveParams(filters=filters), caller)[1] if job.get("depth")]:
            jobs.sort(key=lambda job: abs(date.fromisoformat(job["start_date"]) - spud))
            return _curves(jobs[:OFFSETS], caller)
    return []


def _chart(curves: list[Curve], unit: Unit, caller: Caller) -> Chart:
    wells = [curve.well for curve in curves]
    lines = [
        (f"{curve.well} {curve.job['start_date']}" if wells.count(curve.well) > 1 else curve.well, curve.points)
        for curve in curves
    ]
    if all(plan := tuple(curves[0].job.get(name) or 0 for name in ("planned_days", "planned_depth"))):
        lines.append((tell(caller.lang, "plan_of", well=wells[0]), [(plan[0], plan[1])]))
    points = [
        {"well_id": name, "days": round(days, 3), "depth": round(unit.from_stored(depth), 1)}
        for name, line in lines
        for days, depth in dict.fromkeys(line)
    ]
    return Chart(kind="depth", x="days", y=["depth"], series="well_id", points=points)


def _sentences(asked: list[Curve], offsets: list[Curve], unit: Unit, caller: Caller) -> list[str]:
    lang, texts = caller.lang, []

    def length(metres: float) -> str:
        return formats.amount(unit.from_stored(metres), str(unit), lang)

    def days(count: float | None) -> str:
        return say(lang, "n_days", n=round(count or 0, 2))

    for curve in asked:
        facts = {"well": curve.well, "depth": length(curve.depth), "days": days(curve.days_to(curve.depth))}
        text = tell(lang, "is_at" if curve.job["under_way"] else "reached", **facts)
        if curve.calendar_days > (curve.days_to(curve.depth) or 0) + 1:
            text += tell(lang, "in_calendar", days=days(curve.calendar_days))
        texts.append(text)
    first = asked[0]
    if (planned := first.job.get("planned_days")) and (depth := first.job.get("planned_depth")) and not asked[1:]:
        texts.append(tell(lang, "plan_is", depth=length(depth), days=days(planned)))
    others = [*asked[1:], *offsets]
    common = min(curve.depth for curve in (first, *others))
    if others and (own := first.days_to(common)) is not None:
        took = [
            tell(
                lang,
                "took_longer" if theirs >= own else "took_less",
                well=curve.well,
                days=days(theirs),
                gap=days(abs(theirs - own)),
            )
            for curve in others
            if (theirs := curve.days_to(common)) is not None
        ]
        texts.append(
            tell(lang, "to_depth", depth=length(common), well=first.well, days=days(own), others=some_of(took, caller))
        )
    return texts
