"""Injury rates: cases for each million hours worked. Each person harmed is a case."""

from collections import Counter
from datetime import date, timedelta
from itertools import islice
from typing import Any, Literal

from pydantic import Field

from core import formats
from core.caller import Caller
from core.formats import tidy
from core.phrases import listed, sentence
from core.refusals import NotRecorded
from domains.analyses.common import column, local_day, log_begins, only, scope_text
from domains.catalog import SUBJECTS, Entity
from domains.models.base import days_in_month
from domains.phrases import say
from domains.query import Chart, Column, Filter, Measure, Period, Query, Table, run
from domains.query.describe import days_text, group_label, when_text
from domains.query.links import admin_url
from domains.query.scope import Scope
from domains.query.spec import MAX_ROWS, Strict

CASES = {"trir": "recordable", "ltif": "lost_time"}
PEOPLE = "recordable_people"
NAMED_IN_HEADLINE = 8
WINDOW = 12  # months
QUIET_START = timedelta(days=92)  # for which incidents may have been logged before the first

GROUPS = {Entity.LOCATION: "location"}  # what `group_by` calls each


class SafetyParams(Strict):
    rates: list[Literal["trir", "ltif"]] = Field(["trir", "ltif"], min_length=1)
    locations: list[str] = []
    except_locations: list[str] = []
    period: Period | None = None
    group_by: Literal["location", "month", "year"] | None = None
    rolling: bool = Field(False, description="Each month's rate over the 12 months that end with it.")
    lowest_first: bool = False
    per_hours: int = Field(1_000_000, ge=1, le=10**9, description="The base of the rates.")


def safety_rates(params: SafetyParams, caller: Caller) -> Table:
    return _rolling(params, caller) if params.rolling else _rates(params, caller)


def _month(day: date, later: int = 0) -> date:
    """The first day of its month, or of one so many months later."""
    year, month = divmod(day.year * 12 + day.month - 1 + later, 12)
    return date(year, month + 1, 1)


def year_to(last: date) -> Period:
    """The 12 months that end on this day."""
    following = last + timedelta(days=1)
    month = _month(following, -WINDOW)
    return Period.of_days(month.replace(day=min(following.day, days_in_month(month))), last)


def _rolling(params: SafetyParams, caller: Caller) -> Table:
    """The rate over the 12 months that end the period, or end today, and at the end of each month before."""
    lang, asked = caller.lang, params.period or Period()
    last = min(asked.last_day or caller.today, caller.today)
    month_end = _month(last + timedelta(days=1)) - timedelta(days=1)
    by_place = params.group_by if params.group_by == "location" else None

    def over(period: Period, group_by: str | None) -> Table:
        return _rates(params.model_copy(update={"period": period, "group_by": group_by}), caller)

    try:
        table = over(year_to(last), by_place)
    except NotRecorded:  # hours that are kept by the month cannot be cut
        table = over(year_to(last := month_end), by_place)
    table.understood = f"{say(lang, 'rolling')} · {table.understood}"
    table.method = f"{say(lang, 'method_rolling')} {table.method}"
    if not table.rows or by_place:
        return table
    first = min(_month(asked.first_day or last), _month(month_end, 1 - WINDOW))
    monthly = over(Period.of_days(_month(first, 1 - WINDOW), month_end), "month")
    by_month = {date.fromisoformat(row["month"]): row for row in monthly.rows if row["hours"]}
    ends = (end for end, row in by_month.items() if end >= first and row[params.rates[0]] is not None)
    windows = {end: [by_month.get(_month(end, -n)) for n in range(WINDOW)] for end in ends}
    if not (rows := [_added(end, own, params) for end, own in sorted(windows.items()) if all(own)]):
        table.notes.append(say(lang, "short_window"))
        return table
    table.columns, table.rows, table.row_count = monthly.columns, rows, len(rows)
    table.chart = monthly.chart if rows[1:] else None
    for rate in params.rates:
        each = (f"{when_text(row['month'], 'month', lang)} {formats.amount(row[rate], '', lang)}" for row in rows[::-1])
        told = "; ".join(islice(each, NAMED_IN_HEADLINE))
        table.headline += " " + sentence(say(lang, "rolling_by_month", rate=rate.upper(), months=told))
    return table


def _added(end: date, months: list[Any], params: SafetyParams) -> dict[str, Any]:
    row: dict[str, Any] = {"month": end.isoformat(), "hours": tidy(sum(month["hours"] for month in months))}
    for rate in params.rates:
        count = sum(month[f"{rate}_cases"] or 0 for month in months)
        row |= {f"{rate}_cases": count, rate: tidy(count * params.per_hours / row["hours"])}
    return row


def _rates(params: SafetyParams, caller: Caller) -> Table:
    lang, key = caller.lang, params.group_by
    where = only("location", params.locations, params.except_locations)
    groups = ["month", *(["location"] if key == "location" else [])]
    worked = Query(subject="exposure_hours", measures=[Measure(name="hours")], group_by=groups, limit=MAX_ROWS)
    Scope(worked.about, caller).require("hours", even_if_empty=True)
    exposure = run(worked.but(filters=where, period=params.period), caller)
    names = list(params.locations)
    if params.except_locations:
        names.append(say(lang, "except", values=listed(params.except_locations, lang)))
    table = exposure.model_copy(update={"subject": "hsse_incidents", "rows": [], "row_count": 0, "chart": None})
    table.understood = scope_text(caller, ", ".join(map(str.upper, params.rates)), *names, period=params.period)
    table.summary = {"has_data": bool(exposure.span)}
    if not exposure.span:
        return table

    def member(row: dict[str, Any]) -> Any:
        return row["month"][:4] + "-01-01" if key == "year" else row.get(key or "")

    # Only cases from months whose hours are known count, or the rate would be too high.
    first, last = map(local_day, exposure.span)
    span = Period.of_days(first, last)
    known = {(row["month"], row.get("location")) for row in exposure.rows if row["hours"]}
    Scope(SUBJECTS["hsse_incidents"], caller).require("recordable", even_if_empty=True)
    since = _logged_since(table, first, caller)
    if last < since:
        table.summary["has_data"], table.span, table.covers, table.matched = False, None, None, 0
        return table
    logged = {member(row) for row in exposure.rows if date.fromisoformat(row["month"]) >= since}
    totals: dict[str, Counter[Any]] = {name: Counter() for name in ("hours", *params.rates)}
    for row in exposure.rows:
        totals["hours"][member(row)] += row["hours"] or 0
    behind = []
    for rate in params.rates:
        filters = [*where, Filter(field=CASES[rate], values=[True])]
        counted = Query(subject="hsse_incidents", measures=[Measure(name=PEOPLE)], filters=filters, period=span)
        cases = run(counted.but(group_by=groups, limit=MAX_ROWS), caller)
        left_out = 0
        for row in cases.rows:
            if (row["month"], row.get("location")) in known:
                totals[rate][member(row)] += row[PEOPLE]
            else:
                left_out += row[PEOPLE]
        if left_out:
            table.notes.append(say(lang, "cases_without_hours", n=left_out, rate=rate.upper()))
        table.notes += [note for note in cases.notes if note not in table.notes]
        behind.append(counted)
    table.admin_url = admin_url(Query(subject="hsse_incidents", behind=behind) if behind[1:] else behind[0], caller)

    table.columns = [column("hours", lang, "number")]
    for rate in params.rates:
        table.columns += [column(f"{rate}_cases", lang, "number"), Column(name=rate, label=rate.upper(), type="number")]
    for name, hours in totals["hours"].items():
        row = ({key: name} if key else {}) | {"hours": tidy(hours)}
        for rate in params.rates:
            count = totals[rate][name]
            row |= {f"{rate}_cases": count, rate: tidy(count * params.per_hours / hours) if hours else None}
            if name not in logged:
                row |= {f"{rate}_cases": None, rate: None}
        table.rows.append(row)
    if key:
        label = group_label(SUBJECTS["hsse_incidents"], key, lang)
        table.columns.insert(0, Column(name=key, label=label, type="text" if key == "location" else "month"))
        table.chart = Chart(kind="bar" if key == "location" else "line", x=key, y=list(params.rates))
    if key == "location":
        table.rows.sort(key=lambda row: row[params.rates[0]] or 0, reverse=not params.lowest_first)
        table.rows.sort(key=lambda row: row[params.rates[0]] is None)  # unknown is not the safest
    table.row_count = len(table.rows)
    table.method = say(lang, "method_safety", n=params.per_hours)
    table.headline = _headline(table, params, days_text(first, last, lang), caller)
    return table


def _logged_since(table: Table, first: date, caller: Caller) -> date:
    """The first month in which no incident may mean that none happened. The table owns up to hours before it."""
    if not (log := log_begins("hsse_incidents", caller, QUIET_START)):
        return date.min
    earliest, since = log
    if first < since:
        table.notes.append(say(caller.lang, "incidents_begin", day=formats.day(earliest, caller.lang)))
    return since


def _headline(table: Table, params: SafetyParams, when: str, caller: Caller) -> str:
    lang, key, parts = caller.lang, params.group_by, []
    for rate in params.rates:
        where = say(lang, "at", place=listed(params.locations, lang)) if params.locations and key != "location" else ""
        facts = {"rate": rate.upper(), "where": where, "when": when, "base": formats.number(params.per_hours, lang)}
        if key:
            rows = table.rows[:NAMED_IN_HEADLINE] if key == "location" else table.rows[-WINDOW:]
            names = [row[key] if key == "location" else when_text(row[key], "month", lang, key) for row in rows]
            members = (f"{name} {formats.amount(row[rate], '', lang)}" for name, row in zip(names, rows, strict=True))
            parts.append(say(lang, "rate_by", label=table.column(key).label, members="; ".join(members), **facts))
        else:
            (row,) = table.rows
            cases = say(lang, f"{rate}_cases", n=row[f"{rate}_cases"])
            value, hours = formats.amount(row[rate], "", lang), formats.number(row["hours"], lang)
            parts.append(say(lang, "rate_was", value=value, cases=cases, hours=hours, **facts))
    return " ".join(map(sentence, parts))
