"""Where a month or a year will end against the plan, and the rate that the plan still needs."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import accumulate
from typing import Any, Literal

from django.db.models import Max, Q, QuerySet
from pydantic import Field

from core import formats
from core.access import can
from core.caller import Caller
from core.refusals import NotRecorded, Refusal
from domains.analyses.common import only, scope_text
from domains.analyses.indicators import finished
from domains.analyses.performance.common import (
    OWNERS,
    Product,
    RateParams,
    Span,
    Stream,
    column,
    in_own_units,
    percent,
    say,
    table_of,
)
from domains.analyses.performance.decline import Unfit, fit_of, flowing_rates
from domains.analyses.runs import Volume
from domains.analyses.targets import daily_targets
from domains.models import Target
from domains.models.base import Grain, days_in_month
from domains.query import Chart, Period, Query, Table, records
from domains.query.describe import days_text
from domains.query.grains import counted_once, days_of

DAY = timedelta(days=1)
_RECENT_DAYS, _LEAST_RECENT_DAYS = 30, 14
_THREE_MONTHS = 92  # days: further ahead the rate declines, and older figures say nothing of the present
_MOST_YEARS_AHEAD = 5
_MOST_PARTS = 50  # wells or fields, each with an outlook of its own
_MOST_SCATTER = 0.5  # of the recent days, as a share of their average
ByDay = dict[date, float]


class OutlookParams(RateParams):
    period: Period | None = Field(None, description="By default the present month.")
    measures: list[Product] = Field([], max_length=4, description="By default oil and gas.")
    group_by: Literal["well_id", "field"] | None = None


@dataclass(frozen=True)
class Outlook:
    """One product of some wells, over a period that has not ended."""

    who: str
    stream: Stream
    span: Span
    made: ByDay  # up to `latest`, from the period's start or the recent days'
    latest: date
    plan: str = ""
    planned: ByDay | None = None
    lacks_wells: bool = False  # that produce, and for which the plan has no target
    ahead: ByDay | None = None  # the estimate for each day left
    basis: str = ""  # what that rests on, or why there is none

    @property
    def actual(self) -> float:
        return math.fsum(volume for day, volume in self.made.items() if self.span.first <= day <= self.span.last)

    @property
    def left(self) -> list[date]:
        return _days(Span(max(self.latest + DAY, self.span.first), self.span.last))

    @property
    def recent(self) -> list[float]:
        return [volume for day, volume in self.made.items() if (self.latest - day).days < _RECENT_DAYS]

    @property
    def estimate(self) -> float | None:
        return None if self.ahead is None else self.actual + math.fsum(self.ahead.values())

    @property
    def target(self) -> float | None:
        return math.fsum(self.planned.values()) if self.planned else None

    @property
    def required(self) -> float | None:
        return max(self.target - self.actual, 0) / len(self.left) if self.target and self.left else None


def production_outlook(params: OutlookParams, caller: Caller) -> Table:
    table, outlooks = _outlooks("outlook", params, caller)
    sentences = [text for each in outlooks for text in (_estimate_told(each), _required_told(each))]
    if outlooks and all(outlook.ahead is None for outlook in outlooks):
        raise NotRecorded(" ".join(filter(None, sentences)))
    return _finished(table, outlooks, sentences)


def required_rate(params: OutlookParams, caller: Caller) -> Table:
    table, outlooks = _outlooks("required_rate", params, caller)
    planned = [outlook for outlook in outlooks if outlook.target]
    if outlooks and not planned:
        raise NotRecorded(say(caller.lang, "no_plan", who=params.who(caller), when=_when(outlooks[0])))
    sentences = [_required_told(each, is_alone=True) or _estimate_told(each) for each in planned]
    return _finished(table, planned, sentences)


def _outlooks(name: str, params: OutlookParams, caller: Caller) -> tuple[Table, list[Outlook]]:
    span, rows = _span(params, caller.today), params.rows(caller).filter(date__lte=caller.today)
    if (latest := _latest(rows, caller)) is None:
        return table_of(name, params, params.query(period=span.period), caller), []
    _refuse_if_too_far(params, span, latest, caller)
    known = Span(min(span.first, latest - (_RECENT_DAYS - 1) * DAY), latest)
    table = table_of(name, params, params.query(period=Period.of_days(known.first, min(latest, span.last))), caller)
    table.understood = scope_text(caller, say(caller.lang, name), *params.narrowing(caller), period=span.period)
    outlooks = [outlook for part in _parts(params, rows, caller) for outlook in _of_wells(part, span, known, caller)]
    partial = dict.fromkeys(outlook.stream.label for outlook in outlooks if outlook.lacks_wells)
    table.notes = [say(caller.lang, "only_planned_wells", product=label) for label in partial]
    return table, outlooks


def _parts(params: OutlookParams, rows: QuerySet[Any], caller: Caller) -> list[OutlookParams]:
    if not (key := params.group_by):
        return [params]
    others = [condition for condition in params.filters if condition.field != key or condition.alternatives]
    names = sorted(filter(None, rows.values_list(OWNERS[key], flat=True).distinct()))
    if len(names) > _MOST_PARTS:
        raise Refusal(say(caller.lang, "too_many_outlooks", n=_MOST_PARTS))
    return [params.model_copy(update={"filters": [*others, *only(key, [name])]}) for name in names]


def _of_wells(params: OutlookParams, span: Span, known: Span, caller: Caller) -> Iterator[Outlook]:
    """One for each product and plan. A product that is not asked for is told beside the main one if it has a plan."""
    rows = params.rows(caller).filter(date__lte=caller.today)
    lately = rows.filter(date__gte=known.first.replace(day=1))
    main = params.main_stream(lately, caller.lang).product
    for product in sorted(params.products(), key=lambda product: product != main):
        stream = params.stream(product, rows, caller.lang)
        for plan, (covered, planned) in (_plans(params, stream, span, caller) or {"": (Q(), None)}).items():
            made = _made(rows.filter(covered), stream, known, span, caller)
            if made and (planned or params.measures or product == main):
                lacks_wells = bool(planned) and lately.filter(stream.flows).exclude(covered).exists()
                outlook = Outlook(params.who(caller), stream, span, made, known.last, plan, planned, lacks_wells)
                yield _estimated(outlook, rows.filter(covered))


def _refuse_if_too_far(params: OutlookParams, span: Span, latest: date, caller: Caller) -> None:
    lang = caller.lang
    if latest < span.last and (caller.today - latest).days > _THREE_MONTHS:
        raise NotRecorded(say(lang, "too_old", who=params.who(caller), day=formats.day(latest, lang)))
    if (span.last - latest).days > _MOST_YEARS_AHEAD * 366:
        raise NotRecorded(say(lang, "too_far", n=_MOST_YEARS_AHEAD))


def _span(params: OutlookParams, today: date) -> Span:
    """A period that only ends, as "by June" does, starts with its year, or with this month if it ends in that."""
    month = Span(today.replace(day=1), today.replace(day=days_in_month(today)))
    first, last = (params.period.first_day, params.period.last_day) if params.period else month
    last = last or date(max(first or today, today).year, 12, 31)
    return Span(
        first or (month.first if month.first <= last <= month.last else date(min(last, today).year, 1, 1)), last
    )


def _latest(rows: QuerySet[Any], caller: Caller) -> date | None:
    """The last day that the figures cover. A month's row covers nothing until its month is over."""
    ended = Q(grain=Grain.MONTH, date__lt=caller.today.replace(day=1))
    ends = rows.aggregate(day=Max("date", filter=Q(grain=Grain.DAY)), month=Max("date", filter=ended))
    return max(filter(None, [ends["day"], ends["month"] and days_of(ends["month"], Grain.MONTH)[-1]]), default=None)


def _days(span: Span) -> list[date]:
    return [span.first + n * DAY for n in range(span.days)]


def _made(rows: QuerySet[Any], stream: Stream, known: Span, asked: Span, caller: Caller) -> ByDay:
    """Each day's volume. A month's row is spread over its days, which holds only if all of them are asked about."""
    dated = rows.filter(date__range=(known.first.replace(day=1), known.last), **{f"{stream.attr}__isnull": False})
    volumes = [Volume(*row) for row in dated.values_list("well", "date", "grain", stream.attr).iterator()]
    made: ByDay = defaultdict(float)
    for _well, start, grain, volume in counted_once(
        volumes, lambda month: days_of(month, Grain.MONTH)[-1] > known.last
    ):
        days = days_of(start, grain)
        if 0 < sum(asked.first <= day <= asked.last for day in days) < len(days):
            raise NotRecorded(say(caller.lang, "needs_days"))
        for day in days if days[-1] <= known.last else ():
            made[day] += volume / len(days)
    return dict(sorted(made.items()))


def _plans(params: OutlookParams, stream: Stream, span: Span, caller: Caller) -> dict[str, tuple[Q, ByDay | None]]:
    """For each plan that covers the whole period: the wells that it has a target for, and each day's target."""
    product = stream.product
    if product not in ("oil", "gas") or not can(caller.user, "view", Target):
        return {}
    wells = dict(params.rows(caller).values_list("well", "well__field").distinct())
    producing = records(Query(subject="production"), caller).filter(stream.flows, date__gte=span.first - 366 * DAY)
    whole_fields = set(wells.values()) - set(
        producing.exclude(well__in=wells).values_list("well__field", flat=True).distinct()
    )
    targets = daily_targets(product, span.period, caller)
    plans, days = dict[str, tuple[Q, ByDay | None]](), _days(span)
    for plan in sorted({plan for plan, _owner in targets}):
        # A field's target stands for its wells' own, which would count the same barrels again.
        fields = {name for name in whole_fields if targets.get((plan, name), {}).keys() >= set(days)}
        own = [well for well, field in wells.items() if field not in fields and (plan, well) in targets]
        owners = [targets[plan, owner] for owner in (*fields, *own)]
        if all(any(day in owner for owner in owners) for day in days):
            planned = {day: sum(owner.get(day, 0) for owner in owners) for day in days}
            plans[plan] = Q(well__field__in=fields) | Q(well__in=own), planned
    return plans


def _estimated(outlook: Outlook, rows: QuerySet[Any]) -> Outlook:
    stream, lang, recent = outlook.stream, outlook.stream.lang, outlook.recent
    if not outlook.left:
        return replace(outlook, ahead={})
    if len(recent) < _LEAST_RECENT_DAYS:
        return replace(outlook, basis=say(lang, "too_few_recent", n=len(recent), least=_LEAST_RECENT_DAYS))
    rate, slope, basis = statistics.fmean(recent), 0.0, "at_the_average"
    if rate and (scatter := statistics.pstdev(recent) / rate) > _MOST_SCATTER:
        return replace(outlook, basis=say(lang, "too_uneven", scatter=percent(round(100 * scatter), lang)))
    facts = {"rate": stream.rate(rate), "n": len(outlook.left)}
    if rate and (outlook.span.last - outlook.latest).days > _THREE_MONTHS:
        try:
            fit = fit_of(*flowing_rates(rows, stream)[""], lang)
        except Unfit as reason:
            return replace(outlook, basis=say(lang, "needs_a_decline", reason=reason))
        slope, basis = min(fit.slope, 0), "along_the_decline" if fit.decline > 0 else "with_no_decline"
        facts["percent"] = percent(fit.decline, lang)
    middle = (_RECENT_DAYS - 1) / 2  # of the recent days, before the latest
    ahead = {day: rate * math.exp(slope * ((day - outlook.latest).days + middle)) for day in outlook.left}
    return replace(outlook, ahead=ahead, basis=say(lang, basis, **facts))


def _when(outlook: Outlook) -> str:
    return days_text(*outlook.span, outlook.stream.lang)


def _target_told(outlook: Outlook) -> str:
    return say(outlook.stream.lang, "the_target", plan=outlook.plan, volume=outlook.stream.volume(outlook.target or 0))


def _estimate_told(outlook: Outlook) -> str:
    stream, lang, estimate, target = outlook.stream, outlook.stream.lang, outlook.estimate, outlook.target
    facts = {"who": outlook.who, "product": stream.label, "when": _when(outlook)}
    if estimate is None:
        return say(lang, "no_estimate", reason=outlook.basis, **facts)
    against = ""
    if target:
        share, gap = percent(round(100 * estimate / target, 2), lang), stream.volume(abs(estimate - target))
        against = say(
            lang, "short" if estimate < target else "over", share=share, target=_target_told(outlook), gap=gap
        )
    facts |= {"volume": stream.volume(estimate), "against": against}
    if not outlook.left:
        return say(lang, "period_is_over", **facts)
    so_far = say(lang, "so_far", volume=stream.volume(outlook.actual), day=formats.day(outlook.latest, lang))
    has_begun = outlook.span.first <= outlook.latest
    facts["daily"] = stream.rate(estimate / outlook.span.days)
    return say(lang, "estimate", so_far=so_far * has_begun, basis=outlook.basis, **facts)


def _required_told(outlook: Outlook, is_alone: bool = False) -> str:
    stream, lang = outlook.stream, outlook.stream.lang
    if outlook.required is None or outlook.target is None:
        return ""
    facts = {"target": _target_told(outlook), "rate": stream.rate(outlook.required), "n": len(outlook.left)}
    facts |= {
        "who": outlook.who,
        "product": stream.label,
        "when": _when(outlook),
        "made": stream.volume(outlook.actual),
    }
    if not outlook.required:
        return say(lang, "already_met", **facts)
    facts["rest"] = stream.volume(outlook.target - outlook.actual)
    recent = stream.rate(statistics.fmean(outlook.recent or [0]))
    key = "requires" if is_alone or outlook.ahead is None else "would_take"
    return say(lang, key, recent=recent, day=formats.day(outlook.latest, lang), **facts)


def _finished(table: Table, outlooks: list[Outlook], sentences: list[str]) -> Table:
    if not outlooks:
        return table
    lang = outlooks[0].stream.lang
    columns = [
        column("wells", lang),
        column("plan", lang),
        column("last", lang, "date"),
        *in_own_units(lang, "actual", "estimate", "target"),
    ]
    required = column("required", lang, "number").model_copy(update={"unit_from": "rate_unit"})
    columns += [column("days_left", lang, "number"), required, column("rate_unit", lang)]
    table.summary["subjects"] = ["targets"] if any(outlook.target for outlook in outlooks) else []
    first = outlooks[0]
    drawn = [each for each in outlooks if each.stream == first.stream and each.plan == first.plan]
    points, series = [point for each in drawn for point in _running_totals(each)], "wells" if drawn[1:] else ""
    table.chart = Chart(kind="line", x="last", y=["actual", "estimate"], target="target", series=series, points=points)
    return finished(table, columns, list(map(_row, outlooks)), *sentences)


def _row(outlook: Outlook) -> dict[str, Any]:
    stream = outlook.stream
    figures = {name: getattr(outlook, name) for name in ("actual", "estimate", "target", "required")}
    return {name: None if value is None else stream.shown(value) for name, value in figures.items()} | {
        "wells": outlook.who,
        "plan": outlook.plan or None,
        "last": outlook.span.last.isoformat(),
        "product": stream.label,
        "unit": stream.volume_unit,
        "days_left": len(outlook.left),
        "rate_unit": stream.rate_unit,
    }


def _running_totals(outlook: Outlook) -> list[dict[str, Any]]:
    """The estimate's line starts where the actual's ends."""
    days, shown, volumes = _days(outlook.span), outlook.stream.shown, outlook.made | (outlook.ahead or {})
    totals = accumulate(volumes.get(day, 0) for day in days)
    targets = accumulate((outlook.planned or {}).get(day, 0) for day in days)
    return [
        {
            "wells": outlook.who,
            "last": day.isoformat(),
            "actual": shown(total) if day <= outlook.latest else None,
            "estimate": shown(total) if day >= outlook.latest and outlook.ahead else None,
            "target": shown(target) if outlook.planned else None,
            "unit": outlook.stream.volume_unit,
        }
        for day, total, target in zip(days, totals, targets, strict=True)
    ]
