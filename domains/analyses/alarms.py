"""The stretches of time in which a tag's readings were beyond its alarm limits."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from django.db.models import Count, Sum
from pydantic import Field, model_validator

from core import formats
from core.caller import Caller
from core.formats import Lang, tidy
from core.phrases import Phrases, listed, sentence
from core.refusals import NotRecorded
from domains.analyses.common import Limit, column, duration_text, scope_text
from domains.analyses.detection import GAP_STEPS, Series, usual_step
from domains.analyses.indicators import IndicatorParams
from domains.analyses.sensors import drawn_with_marks, when_of
from domains.analyses.series import readings_of, series_of, signals_named
from domains.models import Signal
from domains.query import Column, Mark, Measure, Period, Query, Table, records, run
from domains.query.describe import when_text
from domains.query.scope import Scope
from domains.query.selection import iso
from domains.query.showing import own_unit
from domains.query.spec import DEFAULT_ROWS, Strict
from domains.rollups import reading as rollups
from domains.units import find_unit

Side = Literal["high", "low"]
NAMED_IN_HEADLINE = 3
say = Phrases(Path(__file__).with_suffix(".toml"))
# "Bearing vibration; alarm 4.5, trip 7". A number that could be thousands, or that a range follows, is not taken.
_DESCRIBED = re.compile(
    r"\b(?:(high|low) )?alarm(?: at|:| =)? (-?\d+(?:\.\d\d?)?)(?: ?([^\s\d.,;)-][^\s,;)]*))?\s*(?:[,;)] |[.)]?$)", re.I
)


class AlarmParams(Strict):
    tags: list[str] = Field([], description="By default, all that have a limit.")
    period: Period | None = None
    sides: list[Side] = Field(["high", "low"], min_length=1)
    threshold: float | None = Field(None, description="In place of the tags' own limit, on the first of the sides.")
    unit: str | None = Field(None, description="The threshold's, if not the tag's own.")
    limit: Limit = DEFAULT_ROWS


def beyond_limits(params: AlarmParams, caller: Caller) -> Table:
    lang = caller.lang
    table = run(readings_of(params.tags, params.period, measures=[Measure(name="count")]), caller)
    table.understood = scope_text(caller, say(lang, "alarms"), *params.tags, period=params.period)
    table.method, table.rows, table.notes = say(lang, "method"), [], []
    limits = _limits(signals_named(params.tags, caller), params, table.notes, caller)
    for signal, (times, values, quality) in series_of(list(limits), params.period, caller):
        for side, limit in limits[signal.name].items():
            found = _intervals(times[quality != 0], values[quality != 0], side, limit)
            named = {
                "tag_id": signal.name,
                "side": side,
                "beyond": say(lang, side),
                "limit": limit,
                "unit": signal.unit,
            }
            table.rows += [named | interval for interval in found]
    table.rows.sort(key=lambda row: (datetime.fromisoformat(row["start"]), row["tag_id"]))
    table.columns = _columns(lang)
    table.headline = _headline(table, limits, params, caller)
    table.row_count, table.rows = len(table.rows), table.rows[: params.limit]
    if len(tags := {row["tag_id"] for row in table.rows} or set(limits)) == 1 and table.span:
        _draw(table, tags.pop(), limits, params.period, caller)
    return table


class LimitParams(IndicatorParams):
    subject = "readings"

    @model_validator(mode="after")
    def _chooses_tags(self) -> Self:
        for own in self.filters:
            is_idle = (own.field, own.op, own.values) == ("has_limit", "in", [True])
            if not is_idle and any(each.field != "tag_id" for each in (own, *own.alternatives)):
                raise ValueError("filters can only be on tag_id")
        return self


def alarm_limits(params: LimitParams, caller: Caller) -> Table:
    query = Query(subject="signals", filters=[each for each in params.filters if each.field == "tag_id"])
    table, signals = run(query, caller), records(query, caller).order_by("name")
    named = [str(tag) for each in query.filters if each.op == "in" for tag in each.values]
    limits = _limits(signals, AlarmParams(tags=named), table.notes, caller)
    table.headline = sentence(say(caller.lang, "limits_are", limits=_listed(limits, caller)))
    return table


def _listed(limits: dict[str, dict[Side, float]], caller: Caller) -> str:
    units = dict(signals_named(list(limits), caller).values_list("name", "unit"))
    told = [
        f"{tag} {say(caller.lang, side)} {formats.amount(limit, units[tag], caller.lang)}"
        for tag in list(limits)[:NAMED_IN_HEADLINE]
        for side, limit in limits[tag].items()
    ]
    rest = len(limits) - NAMED_IN_HEADLINE
    return "; ".join([*told, say(caller.lang, "more_tags", n=rest)] if rest > 0 else told)


def _limits(
    signals: Iterable[Signal], params: AlarmParams, notes: list[str], caller: Caller
) -> dict[str, dict[Side, float]]:
    """By tag, those of the sides asked about."""
    limits, lacking, lang = {}, [], caller.lang
    for signal in signals:
        given: dict[Side, float | None] = {"high": signal.high_limit, "low": signal.low_limit}
        own = {side: limit for side, limit in given.items() if limit is not None}
        if params.threshold is not None:
            own = {params.sides[0]: _in_its_unit(params.threshold, params.unit, signal, caller)}
        elif not own and (own := _described(signal, caller)):
            notes.append(say(lang, "described", tag=signal.name, text=signal.description))
        if asked := {side: limit for side, limit in own.items() if side in params.sides}:
            limits[signal.name] = asked
        else:
            lacking.append(signal.name)
    what = say(lang, params.sides[0]) if len(params.sides) == 1 else say(lang, "limit")
    if not limits:
        raise NotRecorded(say(lang, "none_set", what=what, tags=listed(params.tags, lang) or say(lang, "any_tag")))
    if lacking:
        notes.append(say(lang, "not_checked", n=len(lacking), what=what, tags=listed(lacking[:8], lang)))
    return limits


def _in_its_unit(value: float, unit: str | None, signal: Signal, caller: Caller) -> float:
    readings = readings_of([], None).about
    given = own_unit(Scope(readings, caller), readings.by_name["value"], signal.unit, unit)
    return tidy(value * given.factor + given.zero)


def _described(signal: Signal, caller: Caller) -> dict[Side, float]:
    """Historians often keep the limit in the tag's description. One with no side is on the far side of its mean."""
    limits: dict[Side, float] = {}
    for side, number, unit in _DESCRIBED.findall(signal.description):
        is_its_unit = unit in ("", signal.unit) or (find_unit(unit) and find_unit(unit) == find_unit(signal.unit))
        good = records(readings_of([signal.name], None), caller).exclude(quality=0)
        if is_its_unit and (so_far := rollups.aggregate(good, total=Sum("value"), n=Count("value")))["n"]:
            is_high = side.casefold() == "high" if side else float(number) > so_far["total"] / so_far["n"]
            limits["high" if is_high else "low"] = float(number)
    return limits


def _intervals(times: Series, values: Series, side: Side, limit: float) -> Iterator[dict[str, Any]]:
    """An interval ends at the first reading that is back within the limit, or where the readings break off."""
    beyond = np.flatnonzero(values > limit if side == "high" else values < limit)
    step = usual_step(times)
    breaks = (np.diff(beyond) > 1) | (np.diff(times[beyond]) > GAP_STEPS * step)
    for stretch in np.split(beyond, np.flatnonzero(breaks) + 1) if len(beyond) else ():
        start, last = times[stretch[0]], stretch[-1]
        is_followed = last + 1 < len(times) and times[last + 1] - times[last] <= GAP_STEPS * step
        end = times[last + 1] if is_followed else times[last] + step
        yield {
            "start": iso(datetime.fromtimestamp(start, UTC)),
            "end": iso(datetime.fromtimestamp(end, UTC)),
            "duration": tidy((end - start) / 60),
            "value": tidy(values[stretch].max() if side == "high" else values[stretch].min()),
            "readings": len(stretch),
            "is_last": bool(last + 1 == len(times)),
        }


def _columns(lang: Lang) -> list[Column]:
    return [
        column("tag_id", lang),
        Column(name="beyond", label=say(lang, "column_beyond")),
        *(column(name, lang, "time") for name in ("start", "end")),
        column("duration", lang, "number", say(lang, "minutes")),
        *(Column(name=n, label=say(lang, n), type="number", unit_from="unit") for n in ("value", "limit")),
        column("unit", lang),
        Column(name="readings", label=say(lang, "readings"), type="number"),
    ]


def _headline(table: Table, limits: dict[str, dict[Side, float]], params: AlarmParams, caller: Caller) -> str:
    lang, when = caller.lang, when_of(params.period, table, caller.lang)
    if not table.rows:
        return sentence(say(lang, "within", when=when, limits=_listed(limits, caller)))
    groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for row in table.rows:
        groups.setdefault((row["tag_id"], row["side"]), []).append(row)
    longest = sorted(groups.values(), key=lambda rows: -sum(row["duration"] for row in rows))
    texts = [text for rows in longest[:NAMED_IN_HEADLINE] for text in _told(rows, when, lang)]
    more = [say(lang, "others", n=len(longest) - NAMED_IN_HEADLINE)] * (len(longest) > NAMED_IN_HEADLINE)
    return " ".join(map(sentence, [*texts, *more]))


def _told(rows: list[dict[str, Any]], when: str, lang: Lang) -> Iterator[str]:
    """Of one tag and one limit."""
    last, side = rows[-1], rows[-1]["side"]
    peak = (max if side == "high" else min)(row["value"] for row in rows)
    facts = {name: formats.amount(v, last["unit"], lang) for name, v in (("limit", last["limit"]), ("peak", peak))}
    length = duration_text(60 * sum(row["duration"] for row in rows), lang)
    yield say(lang, f"beyond_{side}", n=len(rows), tag=last["tag_id"], when=when, length=length, **facts)
    first, latest = (when_text(row["start"], "time", lang) for row in (rows[0], last))
    yield say(lang, "began", start=first) if len(rows) == 1 else say(lang, "first_and_last", first=first, last=latest)
    yield say(lang, "still" if last["is_last"] else "back", n=sum(row["readings"] for row in rows))


def _draw(table: Table, tag: str, limits: dict[str, dict[Side, float]], period: Period | None, caller: Caller) -> None:
    marks = [Mark(start=row["start"], end=row["end"], label=row["beyond"]) for row in table.rows]
    table.chart = chart = drawn_with_marks(tag, period, marks, caller)
    if chart and chart.points:
        # The limit that was passed is drawn as a target is.
        limit = table.rows[-1]["limit"] if table.rows else next(iter(limits[tag].values()))
        chart.target, chart.series, chart.points = "limit", "", [point | {"limit": limit} for point in chart.points]
