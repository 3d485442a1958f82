"""Decline: an exponential fit to the rate while flowing."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np
from django.db.models import Case, F, FloatField, Max, Q, QuerySet, Sum, When
from pydantic import Field

from core import formats
from core.caller import Caller
from core.formats import Lang
from core.refusals import NotRecorded
from domains.analyses.indicators import finished, some_of
from domains.analyses.performance.common import (
    OWNERS,
    RankedParams,
    Span,
    Stream,
    column,
    in_own_units,
    percent,
    say,
    table_of,
)
from domains.analyses.performance.workovers import count_workovers
from domains.models.base import Grain, days_in_month
from domains.query import Chart, Column, Period, Table
from domains.query.describe import days_text
from domains.sql import DaysInMonth

YEAR = 365.25  # days
_WINDOW = timedelta(days=364)  # before its last day
_LEAST_DAYS = 90
_LEAST_POINTS = {Grain.DAY.value: 30, Grain.MONTH.value: 6}
_MOST_SCATTER = 0.5  # of the rates' logarithms about the fit: a typical day is then 65% above it or 40% below
_MOST_DOUBT = 0.15  # of the nominal decline a year, at 95%; or half of it, where that is more
Rates = dict[date, float]


class DeclineParams(RankedParams):
    period: Period | None = Field(None, description="By default the 12 months to the last flowing day.")
    group_by: Literal["well_id", "field"] | None = Field(None, description="A fit for each, the steepest first.")


class Unfit(Exception):
    """Why the rates give no decline, in the caller's words."""


@dataclass(frozen=True)
class Fit:
    rates: Rates
    grain: str
    slope: float  # of the rate's logarithm, a day
    level: float  # that logarithm on the last day
    r_squared: float

    @property
    def span(self) -> Span:
        last = max(self.rates)
        return Span(min(self.rates), last.replace(day=days_in_month(last)) if self.grain == Grain.MONTH else last)

    @property
    def decline(self) -> float:
        """Effective, in % a year."""
        return round(-100 * math.expm1(self.slope * YEAR), 2) + 0.0

    def at(self, day: date) -> float:
        return math.exp(self.level + self.slope * (day - max(self.rates)).days)


def fit_of(rates: Rates, grain: str, lang: Lang) -> Fit:
    last = max(rates)
    if len(rates) < _LEAST_POINTS[grain] or (last - min(rates)).days + 1 < _LEAST_DAYS:
        raise Unfit(say(lang, f"too_few_{grain}s", n=len(rates), least=_LEAST_POINTS[grain], over=_LEAST_DAYS))
    days, logs = np.array([(day - last).days for day in rates], float), np.log(list(rates.values()))
    slope, level = map(float, np.polyfit(days, logs, 1))
    unexplained, spread = float(np.sum((logs - level - slope * days) ** 2)), float(np.var(logs)) * len(logs)
    scatter = math.sqrt(unexplained / (len(logs) - 2))
    doubt = 2 * YEAR * scatter / math.sqrt(float(np.var(days)) * len(days))
    if scatter > _MOST_SCATTER or doubt > max(_MOST_DOUBT, abs(slope) * YEAR / 2):
        raise Unfit(say(lang, "too_noisy", scatter=percent(round(100 * scatter), lang)))
    return Fit(rates, grain, slope, level, round(1 - unexplained / spread, 2) if spread > 1e-12 else 1.0)


def flowing_rates(
    rows: QuerySet[Any], stream: Stream, period: Period | None = None, owner: str = ""
) -> dict[Any, tuple[Rates, str]]:
    """Each owner's rates while flowing, and their grain. A field's rate is the sum of its flowing wells'."""
    first, end = (period.first_day, period.last_day) if period else (None, None)
    flowing = rows.filter(stream.flows, Q(hours_on__gt=0) | Q(hours_on__isnull=True), date__lte=end or date.max)
    if not (last := flowing.aggregate(last=Max("date"))["last"]):
        return {}
    days = Case(
        When(hours_on__gt=0, then=F("hours_on") / 24.0),
        When(grain=Grain.MONTH, then=DaysInMonth("date") * 1.0),
        default=1.0,
        output_field=FloatField(),
    )
    # A well that stopped within the last 12 months has its own 12 before that.
    flowing = flowing.filter(date__gte=first or last - _WINDOW * (2 if owner else 1))
    found: dict[Any, dict[str, Rates]] = defaultdict(lambda: {grain: {} for grain in _LEAST_POINTS})
    dated = flowing.values_list(*filter(None, [owner]), "grain", "date").annotate(rate=Sum(F(stream.attr) / days))
    for *name, grain, day, rate in dated.order_by("date"):
        found[name[0] if name else ""][grain][day] = rate
    ends = {name: max(day for rates in by_grain.values() for day in rates) for name, by_grain in found.items()}
    return {
        name: _finest(by_grain, first or ends[name] - _WINDOW)
        for name, by_grain in found.items()
        if first or ends[name] >= last - _WINDOW
    }


def _finest(by_grain: dict[str, Rates], first: date) -> tuple[Rates, str]:
    """Days, unless they leave out months that have a row."""
    kept = {grain: {day: rate for day, rate in rates.items() if day >= first} for grain, rates in by_grain.items()}
    grain = max(kept, key=lambda grain: len({(day.year, day.month) for day in kept[grain]}))
    return kept[grain], grain


def production_decline(params: DeclineParams, caller: Caller) -> Table:
    rows = params.rows(caller).filter(date__lte=caller.today)
    return _of_each(params, rows, caller) if params.group_by or params.rank else _of_all(params, rows, caller)


def _of_all(params: DeclineParams, rows: QuerySet[Any], caller: Caller) -> Table:
    lang = caller.lang
    stream = params.main_stream(rows, lang)
    facts = {"who": params.who(caller), "product": stream.label}
    if not (found := flowing_rates(rows, stream, params.period)):
        return table_of("decline", params, params.query(period=params.period), caller)
    try:
        fit = fit_of(*found[""], lang)
    except Unfit as reason:
        raise NotRecorded(say(lang, "no_decline", reason=reason, **facts)) from None
    table = table_of("decline", params, params.query(period=fit.span.period), caller)
    points = [
        {"date": day.isoformat(), stream.product: stream.shown(rate), "fit": stream.shown(fit.at(day))}
        for day, rate in fit.rates.items()
    ]
    table.summary |= {"decline": fit.decline, "product": stream.product, "r_squared": fit.r_squared}
    table.chart = Chart(kind="line", x="date", y=[stream.product], target="fit", points=points, is_a_fit=True)
    table.notes = _caveats(params, rows, stream, fit, caller)
    label = say(lang, "while_flowing", product=stream.label)
    columns = [
        column("date", lang, "month" if fit.grain == Grain.MONTH else "date"),
        Column(name=stream.product, label=label, type="number", unit=stream.rate_unit),
        column("fit", lang, "number", stream.rate_unit),
    ]
    ends = {"start": stream.rate(fit.at(fit.span.first)), "end": stream.rate(fit.at(max(fit.rates)))}
    return finished(
        table,
        columns,
        points[::-1],
        say(lang, "declines" if fit.decline >= 0 else "rises", percent=percent(abs(fit.decline), lang), **facts),
        say(lang, "fitted", when=days_text(*fit.span, lang), r2=formats.number(fit.r_squared, lang), **ends),
    )


def _caveats(params: DeclineParams, rows: QuerySet[Any], stream: Stream, fit: Fit, caller: Caller) -> list[str]:
    """What else moved the rate, or the fit would pass for the reservoir's own decline."""
    lang, span = caller.lang, fit.span
    fitted = rows.filter(stream.flows, date__range=span, grain=fit.grain)
    counts = {
        "fit_has_workovers": count_workovers(params, span, caller),
        "fit_lacks_hours": fitted.filter(hours_on=None).count(),
    }
    if (wells := fitted.values("well").distinct().count()) > 1:
        counts["fit_is_of_wells"] = wells
    return [say(lang, key, n=count) for key, count in counts.items() if count]


def _of_each(params: DeclineParams, rows: QuerySet[Any], caller: Caller) -> Table:
    lang, key = caller.lang, params.group_by or "well_id"
    owner = OWNERS[key]
    streams, fits, unfit = params.streams_by(owner, rows, lang), dict[str, Fit](), list[str]()
    for stream in set(streams.values()):
        for name, found in flowing_rates(rows, stream, params.period, owner).items():
            try:
                if name and streams[name] == stream:
                    fits[name] = fit_of(*found, lang)
            except Unfit:
                unfit.append(name)
    left_out = say(lang, "not_fitted", names=some_of(sorted(unfit), caller)) if unfit else ""
    if not fits and unfit:
        raise NotRecorded(left_out)
    spans = [fit.span for fit in fits.values()]
    period = Period.of_days(min(s.first for s in spans), max(s.last for s in spans)) if fits else params.period
    table = table_of("decline", params, params.query(period=period), caller)
    if not fits:
        return table
    names = sorted(fits, key=lambda name: (-fits[name].decline * params.sign, name))
    told = [f"{name} {percent(fits[name].decline, lang)} ({streams[name].label})" for name in names]
    table.summary["picked"] = {key: names[: params.top or 1]} if params.rank else {}
    table.chart = Chart(kind="bar", x=key, y=["decline"]) if names[1:] else None
    columns = [column(key, lang), column("decline", lang, "number", "%"), *in_own_units(lang, "fitted_rate")]
    columns += [column("first", lang, "date"), column("last", lang, "date"), column("r_squared", lang, "number")]
    return finished(
        table,
        columns,
        [{key: name} | _row(fits[name], streams[name]) for name in names],
        say(
            lang,
            f"{params.rank or 'highest'}_declines",
            where=params.where(caller),
            told=some_of(told[: params.top], caller),
        ),
        say(lang, "below_zero_rises") if any(fit.decline < 0 for fit in fits.values()) else "",
        left_out,
    )


def _row(fit: Fit, stream: Stream) -> dict[str, Any]:
    return {
        "decline": fit.decline,
        "product": stream.label,
        "fitted_rate": stream.shown(fit.at(max(fit.rates))),
        "unit": stream.rate_unit,
        "first": fit.span.first.isoformat(),
        "last": fit.span.last.isoformat(),
        "r_squared": fit.r_squared,
    }
