from datetime import timedelta
from itertools import combinations
from typing import Literal, NotRequired

import numpy as np
from pydantic import AliasChoices, Field
from typing_extensions import TypedDict

from core.access import within_limits
from core.caller import Caller
from core.refusals import UnknownName
from core.validation import Name, Params, Time
from domains.limits import known_ids
from domains.models import Reading, Signal
from domains.query import Period
from domains.query.spec import MAX_ROWS
from mcp_router.named.base import between, in_utc, named_tool, one_of, select

MIN_POINTS = 3
PAIRS_GIVEN = 5


class TimeseriesParams(Params):
    tag_id: Name = Field(validation_alias=AliasChoices("tag_id", "tag"), description="A tag's id or full name.")
    start: Time | None = Field(None, validation_alias=AliasChoices("start", "start_date"), description="Included.")
    end: Time | None = Field(None, validation_alias=AliasChoices("end", "end_date"), description="Included too.")
    limit: int = Field(MAX_ROWS, ge=1, le=MAX_ROWS)
    order: Literal["asc", "desc"] = "asc"
    good_only: bool = Field(False, description="Leave out readings of quality 0.")


class Point(TypedDict):
    ts_utc: str
    value: float | None
    quality: int


class Timeseries(TypedDict):
    tag_id: str
    unit: str
    count: int
    points: list[Point]
    truncated: NotRequired[bool]


@named_tool(Reading)
def get_timeseries(params: TimeseriesParams, caller: Caller) -> Timeseries:
    """List one sensor tag's raw readings; `truncated` says that the limit left some out. A day can hold thousands,
    so for statistics or hourly values use query_readings."""
    signal = _signal_named(params.tag_id, caller)
    period = between(params.start, params.end)
    if period and period.end:
        period = Period(start=period.start, end=period.end + timedelta(microseconds=1))
    rows = select("readings", caller, [one_of("tag_id", signal.name), one_of("good", params.good_only or None)], period)
    rows = rows.order_by("ts_utc" if params.order == "asc" else "-ts_utc").values_list("ts_utc", "value", "quality")
    points = [Point(ts_utc=in_utc(at), value=value, quality=quality) for at, value, quality in rows[: params.limit + 1]]
    kept = points[: params.limit]
    series = Timeseries(tag_id=signal.name, unit=signal.unit, count=len(kept), points=kept)
    if len(points) > len(kept):
        series["truncated"] = True
    return series


def _signal_named(name: str, caller: Caller) -> Signal:
    known, tags = known_ids(caller.user, Signal, [name]), within_limits(caller.user, "view", Signal)
    signals = list(tags.filter(pk=known[name]) if known else tags.filter(long_name__iexact=name))
    if len(signals) > 1:
        raise UnknownName(f"tag_id: {name} is the name of several tags: {', '.join(map(str, signals[:10]))}")
    if not signals:
        raise UnknownName(f"tag_id: there is no tag named {name}")
    return signals[0]


class GivenPoint(Params):
    ts_utc: str = Field(max_length=64, description="Points of two series pair up where this text is the same.")
    value: float | None = Field(None, ge=-1e100, le=1e100)
    quality: int = Field(1, description="A point of quality 0 is left out.")


class Series(Params):
    name: Name
    points: list[GivenPoint] = Field(max_length=MAX_ROWS)


class SeriesParams(Params):
    series: list[Series] = Field(min_length=1, max_length=50)
    min_zscore: float = Field(2.5, gt=0)


class Findings(TypedDict):
    anomalies: list[str]
    top_correlations: list[str]


@named_tool()
def detect_anomalies_and_correlate(params: SeriesParams, caller: Caller) -> Findings:
    """Find outliers by z-score in series that you supply, and their five strongest Pearson correlations.
    For tags that Sumur holds use find_anomalies and correlate_tags."""
    usable = [
        (series.name, [(p.ts_utc, p.value) for p in series.points if p.value is not None and p.quality])
        for series in params.series
    ]
    anomalies = [line for name, points in usable for line in _outliers(name, points, params.min_zscore)]
    by_time = [(name, dict(points)) for name, points in usable]
    pairs = [(a, b, *found) for (a, x), (b, y) in combinations(by_time, 2) if (found := _correlation(x, y))]
    strongest = sorted(pairs, key=lambda pair: -abs(pair[2]))[:PAIRS_GIVEN]
    return Findings(anomalies=anomalies, top_correlations=[f"{a} vs {b} r={r:.6g} n={n}" for a, b, r, n in strongest])


def _varies(values: np.ndarray) -> bool:
    return len(values) >= MIN_POINTS and values.min() < values.max() and values.std() > 0


def _outliers(name: str, points: list[tuple[str, float]], min_zscore: float) -> list[str]:
    values = np.array([value for _, value in points])
    if not _varies(values):
        return []
    scores = (values - values.mean()) / values.std(ddof=1)
    return [
        f"{name}@{at} value={value:.12g} z={score:.6g}"
        for (at, value), score in zip(points, scores, strict=True)
        if abs(score) >= min_zscore
    ]


def _correlation(first: dict[str, float], second: dict[str, float]) -> tuple[float, int] | None:
    shared = [at for at in first if at in second]
    x, y = (np.array([series[at] for at in shared]) for series in (first, second))
    return (float(np.corrcoef(x, y)[0, 1]), len(shared)) if _varies(x) and _varies(y) else None
