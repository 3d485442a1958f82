"""IP30: a new well's average rate over its first days with production."""

from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean
from typing import Any

from django.db.models import Min, QuerySet
from pydantic import Field

from core.caller import Caller
from core.refusals import NotRecorded
from domains.analyses.indicators import finished, some_of
from domains.analyses.on_stream import PRODUCED
from domains.analyses.performance.common import (
    RankedParams,
    Span,
    Stream,
    column,
    daily_rows,
    in_own_units,
    of_well,
    say,
    table_of,
)
from domains.query import Chart, Period, Query, Table, records
from domains.query.describe import days_text

_FROM_THE_START = timedelta(days=7)  # a well that produced this soon after the records begin may be older than they
_TO_COME_ON = timedelta(days=365)  # after its spud


class FirstRateParams(RankedParams):
    period: Period | None = Field(None, description="Only the wells that first produced in it.")
    days: int = Field(30, ge=1, le=366)


@dataclass(frozen=True)
class Start:
    well: str
    stream: Stream
    volumes: dict[date, float]

    @property
    def rate(self) -> float:
        return fmean(self.volumes.values())

    @property
    def span(self) -> Span:
        return Span(min(self.volumes), max(self.volumes))


def initial_production(params: FirstRateParams, caller: Caller) -> Table:
    lang, name = caller.lang, f"IP{params.days}"
    rows = params.rows(caller).filter(PRODUCED, date__lte=caller.today)
    days = daily_rows(rows, lang)
    new, older = _first_days(params, rows, days, caller)
    streams = params.streams_by("well__name", days.filter(well__name__in=new), lang)
    starts = [_start(well, stream, days, params.days) for well, stream in streams.items()]
    whole = [start for start in starts if len(start.volumes) == params.days]
    whole.sort(key=lambda start: (start.stream.product != "oil", -start.rate * params.sign))
    short = [_too_short(start, name) for start in starts if len(start.volumes) < params.days]
    earlier = say(lang, "began_earlier", name=name, wells=some_of(older, caller)) if older else ""
    if not whole and (short or earlier):
        raise NotRecorded(" ".join([*short, earlier]).strip())
    behind = [of_well("production", start.well, start.span) for start in whole]
    query = Query(subject="production", behind=behind) if whole else params.query(period=params.period)
    table = table_of("initial_production", params, query, caller, n=params.days)
    if not whole:
        return table
    is_named = any(condition.field == "well_id" and condition.op == "in" for condition in params.filters)
    columns = [column("well_id", lang), *in_own_units(lang, "rate"), *(column(n, lang, "date") for n in Span._fields)]
    table.chart = Chart(kind="bar", x="well_id", y=["rate"]) if whole[1:] else _by_day(whole[0])
    told = [_told(start) for start in whole[: params.top]]
    headline = say(lang, "first_rates", name=name, told=some_of(told, caller))
    return finished(table, columns, list(map(_row, whole)), headline, *short[:3], earlier * is_named)


def _first_days(
    params: FirstRateParams, rows: QuerySet[Any], days: QuerySet[Any], caller: Caller
) -> tuple[list[str], list[str]]:
    """The wells whose first days are recorded one by one, and those that produced before that."""
    begin = records(Query(subject="production"), caller).aggregate(first=Min("date"))["first"]
    first_days = dict(days.values_list("well__name").annotate(Min("date")))
    period, new, older = params.period or Period(), list[str](), list[str]()
    for well, spud, first in rows.values_list("well__name", "well__spud_date").annotate(Min("date")):
        day = first_days.get(well, date.max)
        was_there = first <= begin + _FROM_THE_START and (spud < begin - _TO_COME_ON if spud else len(first_days) > 1)
        if was_there or day.replace(day=1) > first:
            older += [] if params.period else [well]
        elif (period.first_day or day) <= day <= (period.last_day or day):
            new.append(well)
    return new, sorted(older)


def _start(well: str, stream: Stream, days: QuerySet[Any], count: int) -> Start:
    first = days.filter(well__name=well).order_by("date").values_list("date", stream.attr)[:count]
    return Start(well, stream, {day: volume or 0 for day, volume in first})


def _too_short(start: Start, name: str) -> str:
    return say(start.stream.lang, "too_new", name=name, well=start.well, n=len(start.volumes))


def _told(start: Start) -> str:
    stream = start.stream
    facts = {"rate": stream.rate(start.rate), "product": stream.label, "when": days_text(*start.span, stream.lang)}
    return say(stream.lang, "first_rate", well=start.well, **facts)


def _row(start: Start) -> dict[str, Any]:
    stream, dates = start.stream, {name: day.isoformat() for name, day in start.span._asdict().items()}
    return {
        "well_id": start.well,
        "product": stream.label,
        "rate": stream.shown(start.rate),
        "unit": stream.rate_unit,
    } | dates


def _by_day(start: Start) -> Chart:
    stream = start.stream
    points = [
        {"first": day.isoformat(), "rate": stream.shown(volume), "unit": stream.rate_unit}
        for day, volume in start.volumes.items()
    ]
    return Chart(kind="line", x="first", y=["rate"], points=points, step_seconds=86_400)
