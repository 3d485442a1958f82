"""How much hole the rigs made, and how fast."""

from collections import defaultdict
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field

from core import formats
from core.caller import Caller
from core.refusals import NotRecorded
from domains.analyses.activities import Activity, histories, tell
from domains.analyses.indicators import IndicatorParams, begun, finished, heading, say, some_of
from domains.catalog import SUBJECTS, Agg, Entity
from domains.query import Chart, Measure, Period, Query, Table, records, run
from domains.query.describe import period_text, when_text
from domains.query.scope import Scope
from domains.query.showing import display_unit
from domains.query.spec import MAX_ROWS
from domains.subjects.drilling import JOB_KINDS
from domains.units import Quantity, Unit, find_unit


def _a_length(unit: str) -> str:
    if not find_unit(unit, Quantity.LENGTH):
        raise ValueError("the unit must be one of length, such as m or ft")
    return unit


LengthUnit = Annotated[str, AfterValidator(_a_length)]


class ProgressParams(IndicatorParams):
    subject = "drilling_events"

    unit: LengthUnit | None = None


class DepthParams(ProgressParams):
    group_by: Literal["day"] | None = Field(None, description="Give each day's gain, and their average.")
    rank: Literal["highest"] | None = Field(None, description="Lead with the day that made the most.")


class PenetrationParams(ProgressParams):
    members: ClassVar = Entity.WELL

    rank: Literal["highest", "lowest"] | None = Field(None, description="Order the wells by their ROP.")


def length_unit(asked: str | None, caller: Caller) -> Unit:
    """The one asked for, or else that of the reports' depths."""
    arrived_in = Scope(SUBJECTS["drilling_events"], caller).all.values_list("depth_unit", flat=True).distinct()
    return display_unit(SUBJECTS["drilling_events"].by_name["depth"], asked, list(arrived_in))


def depth_drilled(params: DepthParams, caller: Caller) -> Table:
    lang, period = caller.lang, params.period
    table = begun(params, "depth_drilled", period, caller)
    deepest = Measure(name="depth", agg=Agg.MAX, unit=params.unit)
    reached = run(params.query(measures=[deepest], group_by=["well_id"], period=period, limit=MAX_ROWS), caller)
    unit, before = reached.column(deepest.column).unit, {}
    if period and period.start:
        earlier = Query(subject=params.subject, group_by=["well_id"], measures=[deepest], limit=MAX_ROWS)
        earlier = earlier.but(period=Period(end=period.start), measures=[deepest.model_copy(update={"unit": unit})])
        before = {row["well_id"]: row[deepest.column] for row in run(earlier, caller).rows}
    drilling = Scope(SUBJECTS["drilling_events"], caller).all.filter(event_type__iregex=JOB_KINDS["drilling"])
    drilled, rows = set(drilling.values_list("well__name", flat=True).distinct()), []
    for row in (row for row in reached.rows if row[deepest.column] is not None):
        if drilled and row["well_id"] not in drilled:
            continue  # a workover's tools go deep, and make no hole
        start, end = before.get(row["well_id"]) or 0, row[deepest.column]
        rows.append({"well_id": row["well_id"], "drilled": formats.tidy(max(end - start, 0)), "from": start, "to": end})
    if not rows:
        return table

    def length(value: float) -> str:
        return formats.amount(value, unit, lang)

    when = period_text(period, lang, with_preposition=True) if period else say(lang, "in_all")
    if params.group_by or params.rank:
        return _by_day(table, params, {row["well_id"]: row["from"] for row in rows}, unit, when, caller)
    wells = [tell(lang, "from_to", well=r["well_id"], start=length(r["from"]), end=length(r["to"])) for r in rows]
    total = length(sum(row["drilled"] for row in rows))
    headline = tell(lang, "drilled", total=total, where=params.where(caller), when=when, wells=some_of(wells, caller))
    columns = [
        heading("well_id", caller.lang),
        *(heading(n, caller.lang, "number", unit) for n in ("drilled", "from", "to")),
    ]
    return finished(table, columns, rows, headline)


def _by_day(table: Table, params: DepthParams, depths: dict[str, float], unit: str, when: str, caller: Caller) -> Table:
    """`depths` are the wells' at the start of the period."""
    lang, deepest = caller.lang, Measure(name="depth", agg=Agg.MAX, unit=unit)
    daily = params.query(measures=[deepest], group_by=["day", "well_id"], period=params.period, limit=MAX_ROWS)
    made: dict[str, float] = defaultdict(float)
    for row in sorted((row for row in run(daily, caller).rows if row["day"]), key=lambda row: row["day"]):
        if (well := row["well_id"]) in depths and (depth := row[deepest.column]) is not None:
            made[row["day"]] += max(depth - depths[well], 0)
            depths[well] = max(depth, depths[well])
    best, total = max(made, key=made.__getitem__), sum(made.values())
    amounts = {"total": total, "mean": total / len(made), "most": made[best]}
    facts = {name: formats.amount(value, unit, lang) for name, value in amounts.items()}
    facts |= {"where": params.where(caller), "when": when, "day": when_text(best, "date", lang)}
    sentences = [tell(lang, "drilled_daily", n=len(made), **facts), tell(lang, "drilled_most", **facts)]
    table.chart = Chart(kind="bar", x="day", y=["drilled"])
    columns = [heading("day", lang, "date"), heading("drilled", lang, "number", unit)]
    rows = [{"day": day, "drilled": formats.tidy(gain)} for day, gain in made.items()]
    return finished(table, columns, rows, *sentences[:: -1 if params.rank else 1])


def rate_of_penetration(params: PenetrationParams, caller: Caller) -> Table:
    lang, period, unit = caller.lang, params.period, length_unit(params.unit, caller)
    scope = Scope(SUBJECTS["drilling_events"], caller)
    if not (scope.is_recorded("depth") and scope.is_recorded("hours")):
        raise NotRecorded(tell(lang, "needs_depths"))
    table = begun(params, "rate_of_penetration", period, caller)
    asked = records(params.query(period=period), caller)
    ids = set(asked.values_list("pk", flat=True))
    rows: list[dict[str, Any]] = []
    for well, activities in histories(asked, caller).items():
        drilling = [activity for activity in activities if activity.is_drilling and activity.pk in ids]
        if any(activity.made for activity in drilling):
            rows.append({"well_id": well} | _penetration(drilling, unit))
    if not rows:
        return table
    rows.sort(key=lambda row: row["rop"], reverse=params.rank != "lowest")
    speed = f"{unit}/h"

    def figures(drilled: float, hours: float) -> dict[str, str]:
        amounts = {"rop": (drilled / hours, speed), "drilled": (drilled, str(unit)), "hours": (hours, "")}
        return {name: formats.amount(*amount, lang) for name, amount in amounts.items()}

    when = period_text(period, lang, with_preposition=True) if period else ""
    facts = {"where": params.where(caller), "when": when}
    if params.rank:
        best = figures(rows[0]["drilled"], rows[0]["drilling_hours"])
        headline = tell(lang, f"{params.rank}_rop", well=rows[0]["well_id"], **facts, **best)
    else:
        headline = tell(
            lang, "rop", **facts, **figures(*(sum(r[n] for r in rows) for n in ("drilled", "drilling_hours")))
        )
    wells = [f"{row['well_id']} {formats.amount(row['rop'], speed, lang)}" for row in rows]
    table.chart = Chart(kind="bar", x="well_id", y=["rop"])
    if params.rank or not rows[1:]:
        table.summary["picked"] = {"well_id": [rows[0]["well_id"]]}
    units = {"rop": speed, "drilled": str(unit), "drilling_hours": ""}
    columns = [
        heading("well_id", caller.lang),
        *(heading(name, caller.lang, "number", unit) for name, unit in units.items()),
    ]
    sentences = [headline, tell(lang, "by_well", wells=some_of(wells, caller)) * bool(rows[1:])]
    is_compared = not params.rank and any(f.field == "well_id" and f.op == "in" for f in params.filters)
    return finished(table, columns, rows, *sentences[:: -1 if is_compared else 1])


def _penetration(drilling: list[Activity], unit: Unit) -> dict[str, Any]:
    timed = [activity for activity in drilling if activity.made or activity.hole == activity.hole_before]
    drilled, hours = unit.from_stored(sum(each.made for each in timed)), sum(each.hours for each in timed)
    figures = {"rop": drilled / hours, "drilled": drilled, "drilling_hours": hours}
    return {name: formats.tidy(value) for name, value in figures.items()}
