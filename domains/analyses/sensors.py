"""Sensor series: their trend, their anomalies, and how closely they move together."""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import combinations
from typing import Any, get_args

import numpy as np
from pydantic import Field

from core import formats
from core.access import visible
from core.caller import Caller
from core.formats import Lang, tidy
from core.phrases import listed, sentence
from core.refusals import Refusal
from domains.analyses import detection
from domains.analyses.common import Limit, column, duration_text, local_day, scope_text
from domains.analyses.detection import Anomaly, AnomalyKind, Series
from domains.analyses.drift import drifts, may_drift
from domains.analyses.series import MAX_HELD, History, readings_of, series_of, signals_named
from domains.catalog import Agg
from domains.models import Signal
from domains.phrases import say
from domains.query import Chart, Mark, Measure, Period, Query, Table, run
from domains.query.describe import period_text, when_text
from domains.query.selection import iso
from domains.query.spec import DEFAULT_ROWS, MAX_ROWS, Strict

MAX_POINTS = 1500  # drawn for each tag
CONTEXT = timedelta(days=3)  # what is usual is judged from around the period too
SLOW_CONTEXT = timedelta(days=45)  # a drift may have begun long before the period
NEIGHBOURS = 10
LAST_READINGS = 200  # they show how often a tag reported before it fell silent
NAMED_IN_HEADLINE = 4


class TrendParams(Strict):
    tags: list[str] = Field(min_length=1, max_length=12)
    period: Period | None = None
    unit: str | None = None


class AnomalyParams(Strict):
    tags: list[str] = Field([], description="By default, all.")
    period: Period | None = None
    kinds: list[AnomalyKind] = list(get_args(AnomalyKind))
    limit: Limit = DEFAULT_ROWS


class CorrelationParams(Strict):
    tags: list[str] = Field(
        [], max_length=50, description="With one tag, it against every other; with none, all pairs."
    )
    period: Period | None = None
    limit: Limit = DEFAULT_ROWS


class Trend(Table):
    points: list[dict[str, Any]] = Field([], description="The first tag's drawn points, as ts_utc and value.")


def sensor_trend(params: TrendParams, caller: Caller) -> Trend:
    """Statistics over every reading, the first readings as rows, and a chart that is thinned without losing spikes."""
    lang, query = caller.lang, readings_of(params.tags, params.period)
    measures = [Measure(name="value", agg=agg, unit=params.unit) for agg in (Agg.MEAN, Agg.MIN, Agg.MAX)]
    stats = run(query.but(measures=[*measures, Measure(name="count")], group_by=["tag_id"]), caller)
    listing = run(query.but(show=[Measure(name="value", unit=params.unit)], limit=MAX_POINTS), caller)
    table = Trend(**dict(listing) | {"notes": stats.notes, "method": say(lang, "method_trend")})
    table.summary["statistics"] = stats.rows
    if not listing.span:
        return table
    table.chart = Chart(kind="line", x="ts_utc", y=["value"], series="tag_id")
    if listing.row_count > MAX_POINTS:
        _thin(table.chart, query.but(measures=measures[1:]), listing.span, caller)
        table.rows = table.rows[:DEFAULT_ROWS]
    drawn = table.chart.points or table.rows
    table.points = [{"ts_utc": p["ts_utc"], "value": p["value"]} for p in drawn if p["tag_id"] == drawn[0]["tag_id"]]

    when = when_of(params.period, listing, lang)
    texts = []
    for row in stats.rows:
        unit = row.get("unit") or stats.column("mean_value").unit
        shown = {name: formats.amount(row[f"{name}_value"], unit, lang) for name in ("mean", "min", "max")}
        key = "trend_none" if not row["count"] else "trend_one" if row["count"] == 1 else "trend"
        texts.append(say(lang, key, tag=row["tag_id"], when=when, n=row["count"], **shown))
    table.headline = " ".join(map(sentence, texts or [say(lang, "trend_all_bad", n=listing.row_count)]))
    return table


def when_of(period: Period | None, table: Table, lang: Lang) -> str:
    """The period asked about or, with none, the days that the readings span."""
    if period is None and table.span:
        period = Period.of_days(*map(local_day, table.span))
    return period_text(period, lang, with_preposition=True) if period else ""


def _thin(chart: Chart, extremes: Query, span: tuple[str, str], caller: Caller) -> None:
    """Keep the lowest and the highest value of each slice of time."""
    first, last = map(datetime.fromisoformat, span)
    seconds = max(1, math.ceil((last - first).total_seconds() / (MAX_POINTS / 2)))
    name, width = ("second", 1) if seconds < 120 else ("minute", 60) if seconds < 7200 else ("hour", 3600)
    count = math.ceil(seconds / width)
    bucket, chart.step_seconds, chart.points = f"{count}{name}", count * width, []
    for row in run(extremes.but(group_by=["tag_id", bucket], limit=MAX_ROWS), caller).rows:
        start = datetime.fromisoformat(row[bucket])
        whose = {key: row[key] for key in ("tag_id", "unit") if key in row}
        middle = start + timedelta(seconds=count * width / 2)
        chart.points.append(whose | {"ts_utc": iso(start), "value": row["min_value"]})
        chart.points.append(whose | {"ts_utc": iso(middle), "value": row["max_value"]})


def _frame(what: str, tags: list[str], period: Period | None, caller: Caller) -> Table:
    counted = run(readings_of(tags, period, measures=[Measure(name="count")]), caller)
    understood = scope_text(caller, say(caller.lang, what), *tags, period=period)
    method = say(caller.lang, f"method_{what}")
    return counted.model_copy(
        update={"rows": [], "row_count": 0, "understood": understood, "method": method, "notes": []}
    )


def find_anomalies(params: AnomalyParams, caller: Caller) -> Table:
    lang = caller.lang
    table = _frame("anomalies", params.tags, params.period, caller)
    table.rows = [_row(signal.name, signal.unit, found, lang) for signal, found in _search(params, caller)]
    table.rows.sort(key=lambda row: (row["start"], row["tag_id"]))
    table.columns = [
        *(column(name, lang) for name in ("tag_id", "anomaly")),
        *(column(name, lang, "time") for name in ("start", "end")),
        column("duration", lang, "number", say(lang, "minutes")),
        *(column(name, lang, "number").model_copy(update={"unit_from": "unit"}) for name in ("value", "usual")),
        column("unit", lang),
    ]
    table.summary["has_data"] = bool(table.rows) or table.summary["has_data"]
    table.headline = _anomalies_headline(table, params, lang)
    table.row_count, table.rows = len(table.rows), table.rows[: params.limit]
    if len(params.tags) == 1 and table.span:
        marks = [Mark(start=row["start"], end=row["end"], label=row["anomaly"]) for row in table.rows]
        table.chart = drawn_with_marks(params.tags[0], params.period, marks, caller)
    return table


def drawn_with_marks(tag: str, period: Period | None, marks: list[Mark], caller: Caller) -> Chart | None:
    trend = sensor_trend(TrendParams(tags=[tag], period=period), caller)
    if chart := trend.chart:
        shown_in = {"unit": trend.column("value").unit}
        chart.points, chart.marks = [point | shown_in for point in chart.points or trend.rows], marks
    return chart


def _search(params: AnomalyParams, caller: Caller) -> Iterator[tuple[Signal, Anomaly]]:
    period, history = params.period or Period(), History(caller)
    around, far_around = _widened(period, CONTEXT), _widened(period, SLOW_CONTEXT)
    earliest = period.start.timestamp() if period.start else -math.inf
    latest = period.end.timestamp() if period.end else math.inf
    spans = history.spans() if "stopped" in params.kinds else {}
    newest = max((last for _first, last in spans.values()), default=0)
    up_to_date = {tag for tag, (_first, last) in spans.items() if newest - last <= detection.STOPPED_SECONDS}
    extremes = history.extremes(params.tags, far_around) if "drift" in params.kinds else {}
    moving = {tag for tag, (low, high) in extremes.items() if may_drift(low, high)}
    for signal, (times, values, quality) in series_of(params.tags, around, caller):
        good = quality != 0
        is_enough = _is_enough_for_gaps(times, earliest, latest)
        all_times = times if is_enough else _with_neighbours(times, signal, around, history)
        found = _detect(all_times, times[good], values[good])
        if signal.pk in moving:
            found += _drifts(signal, far_around, found, history)
        if spans and signal.pk not in up_to_date:
            found += _stopped(signal, spans.values(), history)
        yield from ((signal, a) for a in found if a.kind in params.kinds and a.end > earliest and a.start < latest)


def _widened(period: Period, by: timedelta) -> Period:
    return Period(start=period.start and period.start - by, end=period.end and period.end + by)


def _stopped(signal: Signal, spans: Iterable[tuple[int, int]], history: History) -> list[Anomaly]:
    """Only tags that were reporting when it fell silent count: others may be of another recording."""
    if not len(newest := history.times_before(signal, None, LAST_READINGS)):
        return []
    return detection.stopped(newest, max((last for first, last in spans if first <= newest[-1]), default=0))


def _drifts(signal: Signal, period: Period, sudden: list[Anomaly], history: History) -> list[Anomaly]:
    """Those that were not found as a level shift already."""
    shifts = [each for each in sudden if each.kind == "shift"]
    return [
        drift
        for drift in drifts(*history.hourly_means(signal, period))
        if not any(drift.start < s.start and s.shares_with(drift) > (drift.end - drift.start) / 2 for s in shifts)
    ]


def _is_enough_for_gaps(times: Series, earliest: float, latest: float) -> bool:
    """Whether they reach both ends, at a step so regular that their neighbours could not move its median."""
    steps = np.sort(np.diff(times))
    middle, reach = len(steps) // 2, NEIGHBOURS + 1
    if middle <= reach or steps[middle - reach] != steps[middle + reach]:
        return False
    return bool(times[0] <= earliest and times[-1] + steps[middle] >= latest)


def _with_neighbours(times: Series, signal: Signal, period: Period, history: History) -> Series:
    """With the nearest beyond each edge: a gap may reach across it, and they show the usual step."""
    before = history.times_before(signal, period.start, NEIGHBOURS) if period.start else np.empty(0)
    after = history.times_from(signal, period.end, NEIGHBOURS) if period.end else np.empty(0)
    return np.concatenate([before, times, after])


def _detect(all_times: Any, times: Any, values: Any) -> list[Anomaly]:
    found = detection.gaps(all_times)
    if len(values):
        shifts = detection.shifts(times, values)
        # A well that is shut in reads 0 all along: that is one shift, not a frozen value too.
        shifted = {(shift.start, shift.value) for shift in shifts}
        still = [a for a in detection.frozen(times, values) if (a.start, a.value) not in shifted]
        found += [*shifts, *still, *detection.spikes(times, values)]
    return found


def _row(tag: str, unit: str, anomaly: Anomaly, lang: Lang) -> dict[str, Any]:
    start, end = (iso(datetime.fromtimestamp(edge, UTC)) for edge in (anomaly.start, anomaly.end))
    value, usual = (None if v is None else tidy(v) for v in (anomaly.value, anomaly.usual))
    minutes = tidy((anomaly.end - anomaly.start) / 60)
    named = {
        "tag_id": tag,
        "kind": anomaly.kind,
        "anomaly": say(lang, f"kind_{anomaly.kind}"),
        "start": start,
        "end": end,
    }
    return named | {"duration": minutes, "value": value, "usual": usual, "unit": unit}


def _anomalies_headline(table: Table, params: AnomalyParams, lang: Lang) -> str:
    when = when_of(params.period, table, lang)
    who = listed(params.tags, lang) or say(lang, "the_sensors")
    if not table.rows:
        kinds = listed((say(lang, f"kind_{kind}") for kind in params.kinds), lang, "or")
        return sentence(say(lang, "no_anomalies", who=who, kinds=kinds, when=when))
    largest = sorted(table.rows, key=lambda row: (row["kind"] == "frozen", -row["duration"]))[:NAMED_IN_HEADLINE]
    texts = [
        say(
            lang,
            f"found_{row['kind']}",
            tag=row["tag_id"],
            start=when_text(row["start"], "time", lang),
            length=duration_text(row["duration"] * 60, lang),
            value=formats.amount(row["value"], row["unit"], lang),
            usual=formats.amount(row["usual"], row["unit"], lang),
            moved=say(lang, "fell" if (row["value"] or 0) < (row["usual"] or 0) else "rose"),
        )
        for row in sorted(largest, key=lambda row: row["start"])
    ]
    lead = [say(lang, "anomalies_found", n=len(table.rows), who=who, when=when)] if len(table.rows) > 1 else []
    return " ".join(map(sentence, [*lead, *texts]))


def correlate_tags(params: CorrelationParams, caller: Caller) -> Table:
    """Pearson's r over the good readings that share a timestamp."""
    lang, lone = caller.lang, len(params.tags) == 1
    table = _frame("correlation", params.tags, params.period, caller)
    if len(params.tags) < 2 and visible(caller.user, Signal).count() > 50:
        raise Refusal(say(lang, "name_the_tags"))
    every = {tag.name: s for tag, s in series_of([] if lone else params.tags, params.period, caller, MAX_HELD)}
    series = {tag: (times[quality != 0], values[quality != 0]) for tag, (times, values, quality) in every.items()}
    wanted = set(signals_named(params.tags, caller).values_list("name", flat=True))
    if bad := sum(len(every[tag][0]) - len(series[tag][0]) for tag in every):
        table.notes.append(say(lang, "bad_quality", n=bad))
    for one, other in (pair for pair in combinations(series, 2) if wanted & set(pair)):
        _, ours, theirs = np.intersect1d(series[one][0], series[other][0], return_indices=True)
        a, b = series[one][1][ours], series[other][1][theirs]
        if len(a) > 2 and np.ptp(a) and np.ptp(b):
            table.rows.append({"tag_id": one, "other_tag": other, "r": tidy(np.corrcoef(a, b)[0, 1]), "pairs": len(a)})
    table.rows.sort(key=lambda row: -abs(row["r"]))
    table.row_count, table.rows = len(table.rows), table.rows[: params.limit]
    table.columns = [
        column("tag_id", lang),
        column("other_tag", lang),
        column("r", lang, "number"),
        column("pairs", lang, "number"),
    ]
    when = when_of(params.period, table, lang)
    texts = [
        say(
            lang,
            "correlated",
            one=row["tag_id"],
            other=row["other_tag"],
            r=formats.number(row["r"], lang, 4),
            n=row["pairs"],
            when=when,
            how=_strength(row["r"], lang),
        )
        for row in table.rows[:3]
    ]
    table.headline = " ".join(map(sentence, texts or [say(lang, "no_pairs")]))
    return table


def _strength(r: float, lang: Lang) -> str:
    if abs(r) < 0.3:
        return say(lang, "r_weak")
    return say(
        lang, "r_together" if r > 0 else "r_opposite", how=say(lang, "r_strong" if abs(r) >= 0.7 else "r_moderate")
    )
