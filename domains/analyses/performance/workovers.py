"""What a workover gave: the well's average rate in the days before it, and in those after."""

from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean
from typing import Any

from django.db.models import QuerySet
from pydantic import Field

from core import formats
from core.caller import Caller
from core.refusals import Forbidden, NotRecorded
from domains.analyses.indicators import IndicatorParams, finished, some_of
from domains.analyses.jobs import find_jobs
from domains.analyses.performance.common import (
    RankedParams,
    Span,
    Stream,
    WellsParams,
    column,
    daily_rows,
    in_own_units,
    of_well,
    percent,
    say,
    table_of,
)
from domains.query import Chart, Filter, Period, Query, Table
from domains.query.describe import days_text, period_text
from domains.query.table import Mark

DAY = timedelta(days=1)
_LEAST_DAYS = 5  # with a row, on each side
_TOLD_IN_FULL = 3


class GainParams(RankedParams):
    period: Period | None = Field(None, description="Only the workovers that started in it.")
    days: int = Field(30, ge=1, le=366, description="On each side of the job, whose own days are left out.")
    latest: bool = Field(False, description="Only the latest workover.")


class _JobParams(IndicatorParams):
    subject = "drilling_jobs"


@dataclass(frozen=True)
class Workover:
    well: str
    span: Span
    is_over: bool


@dataclass(frozen=True)
class Gain:
    job: Workover
    stream: Stream
    volumes: dict[date, float]  # from the first day before it to the last day after

    @property
    def before(self) -> list[float]:
        return [volume for day, volume in self.volumes.items() if day < self.job.span.first]

    @property
    def after(self) -> list[float]:
        return [volume for day, volume in self.volumes.items() if day > self.job.span.last and self.job.is_over]

    @property
    def change(self) -> float:
        return fmean(self.after) - fmean(self.before)


def _workovers(params: WellsParams, period: Period | None, caller: Caller) -> tuple[list[Workover], list[str]]:
    """Those that have begun, newest first, and what is to be said of how they were found."""
    asked = _JobParams(filters=[*params.filters, Filter(field="workover", values=[True])], period=period)
    table, jobs = find_jobs(asked, caller)
    found = []
    for job in (job for job in jobs if (job.get("start_date") or "9") <= caller.today.isoformat()):
        first, last = (date.fromisoformat(job.get(end) or str(caller.today)) for end in ("start_date", "end_date"))
        found.append(Workover(job["well_id"], Span(first, last), not job["under_way"]))
    return found, table.notes


def count_workovers(params: WellsParams, span: Span, caller: Caller) -> int:
    """As far as the caller may know."""
    try:
        return len(_workovers(params, span.period, caller)[0])
    except (Forbidden, NotRecorded):
        return 0


def workover_gain(params: GainParams, caller: Caller) -> Table:
    lang, (jobs, notes) = caller.lang, _workovers(params, params.period, caller)
    if not jobs:
        when = f" {period_text(params.period, lang, with_preposition=True)}" if params.period else ""
        raise NotRecorded(say(lang, "no_workover", who=params.who(caller), when=when))
    rows = daily_rows(params.rows(caller).filter(well__name__in={job.well for job in jobs}), lang)
    streams = params.streams_by("well__name", rows, lang)
    jobs, least = jobs[: 1 if params.latest else None], min(_LEAST_DAYS, params.days)
    found = [_gain(job, streams[job.well], rows, params.days) for job in jobs if job.well in streams]
    gains = [gain for gain in found if min(len(gain.before), len(gain.after)) >= least]
    lacking = [_named(job, caller) for job in jobs if job not in {gain.job for gain in gains}]
    unjudged = say(lang, "not_judged", n=least, jobs=some_of(lacking, caller)) if lacking else ""
    if not gains:
        raise NotRecorded(unjudged)
    if params.rank:
        gains.sort(key=lambda gain: (gain.stream.product != "oil", -gain.change * params.sign))
    behind = [of_well("production", gain.job.well, Span(min(gain.volumes), max(gain.volumes))) for gain in gains]
    table = table_of("workover_gain", params, Query(subject="production", behind=behind), caller, n=params.days)
    table.summary |= {"subjects": ["drilling_jobs"], "picked": {"well_id": [gains[0].job.well]} if params.rank else {}}
    table.notes, table.chart = notes, _drawn(gains)
    columns = [column("well_id", lang), column("start", lang, "date"), column("end", lang, "date")]
    columns += in_own_units(lang, "before", "after", "change")
    return finished(table, columns, list(map(_row, gains)), *_told(gains, params, caller), unjudged)


def _gain(job: Workover, stream: Stream, rows: QuerySet[Any], days: int) -> Gain:
    around = rows.filter(well__name=job.well, date__range=(job.span.first - days * DAY, job.span.last + days * DAY))
    dated = around.filter(**{f"{stream.attr}__isnull": False}).order_by("date")
    return Gain(job, stream, dict(dated.values_list("date", stream.attr)))


def _named(job: Workover, caller: Caller) -> str:
    return f"{job.well} ({days_text(*job.span, caller.lang)})"


def _told(gains: list[Gain], params: GainParams, caller: Caller) -> list[str]:
    lang = caller.lang
    briefs = [f"{gain.job.well} {_signed(gain)} ({formats.day(gain.job.span.first, lang)})" for gain in gains]
    if params.rank and gains[1:]:
        ranking = say(lang, f"{params.rank}_gains", n=len(gains), told=some_of(briefs[: params.top], caller))
        return [ranking, _in_full(gains[0], caller)]
    if len(gains) <= _TOLD_IN_FULL:
        return [_in_full(gain, caller) for gain in gains]
    totals = {gain.stream: sum(each.change for each in gains if each.stream == gain.stream) for gain in gains}
    total = ", ".join(f"{'+' * (change > 0)}{s.rate(change)} ({s.label})" for s, change in totals.items())
    counts = {"n": sum(gain.change > 0 for gain in gains), "of": len(gains)}
    return [say(lang, "n_gained", where=params.where(caller), total=total, told=some_of(briefs, caller), **counts)]


def _signed(gain: Gain) -> str:
    return "+" * (gain.change > 0) + gain.stream.rate(gain.change)


def _in_full(gain: Gain, caller: Caller) -> str:
    lang, stream, before = caller.lang, gain.stream, fmean(gain.before)
    share = f" ({percent(round(100 * gain.change / before, 2), lang, signed=True)})" if before else ""
    facts = {"well": gain.job.well, "when": days_text(*gain.job.span, lang), "product": stream.label}
    facts |= {"before": stream.rate(before), "after": stream.rate(fmean(gain.after)), "change": _signed(gain) + share}
    told = say(lang, "gain", days_before=len(gain.before), days_after=len(gain.after), **facts)
    idle = gain.before.count(0)
    return f"{told} {say(lang, 'idle_before', n=idle)}" if idle else told


def _row(gain: Gain) -> dict[str, Any]:
    stream, (start, end) = gain.stream, gain.job.span
    rates = {"before": fmean(gain.before), "after": fmean(gain.after), "change": gain.change}
    names = {"well_id": gain.job.well, "start": str(start), "end": str(end), "product": stream.label}
    return names | {name: stream.shown(rate) for name, rate in rates.items()} | {"unit": stream.rate_unit}


def _drawn(gains: list[Gain]) -> Chart:
    """One well's rate around its first listed job, or each job's change."""
    if len({gain.job.well for gain in gains}) > 1:
        points = [_row(gain) | {"well_id": f"{gain.job.well} {gain.job.span.first}"} for gain in gains]
        return Chart(kind="bar", x="well_id", y=["change"], points=points)
    stream, (first, last) = gains[0].stream, gains[0].job.span
    points = [
        {"start": str(day), "before" if day <= last else "after": stream.shown(volume), "unit": stream.rate_unit}
        for day, volume in gains[0].volumes.items()
    ]
    marks = [Mark(start=str(first), end=str(last), label=say(stream.lang, "workover"))]
    return Chart(kind="line", x="start", y=["before", "after"], points=points, marks=marks, step_seconds=86_400)
