"""Which producers are down, which are online, and which wells have not reported."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from pydantic import Field

from core import formats
from core.access import can
from core.caller import Caller
from core.phrases import listed
from core.refusals import NotRecorded
from domains.analyses.common import only
from domains.analyses.indicators import IndicatorParams, begun, finished, heading, say, some_of
from domains.keys import name_key
from domains.models import Deferment, Well
from domains.models.base import Grain
from domains.query import Period, Query, Table, records
from domains.query.describe import period_text
from domains.query.production_days import by_the_clock, day_start

EXPECTED_FOR = timedelta(days=30)  # after its last row, a well is still expected to report
SHUT_IN = {"shutin", "si", "suspended", "inactive", "abandoned", "ditutup", "tutup"}  # statuses in the register
PRODUCED = Q(oil_sm3__gt=0) | Q(gas_sm3__gt=0) | Q(condensate_sm3__gt=0)
INJECTED = Q(water_injection_sm3__gt=0) | Q(gas_injection_sm3__gt=0)
ON_STREAM = Q(hours_on__gt=0) | (Q(hours_on__isnull=True) & (PRODUCED | INJECTED))


class StreamParams(IndicatorParams):
    subject = "production"


class DownParams(StreamParams):
    days: float = Field(0, ge=0, le=100_000, description="Only the wells down for more than this many days.")


@dataclass
class Standing:
    """One well over the days asked about."""

    well: str
    status: str
    days: int  # that have a row
    days_on: int
    last_on: date | None
    last_produced: date | None

    @property
    def is_shut_in(self) -> bool:
        return name_key(self.status) in SHUT_IN and not self.days_on

    @property
    def is_down(self) -> bool:
        return self.days_on < self.days and not self.is_shut_in


def wells_down(params: DownParams, caller: Caller) -> Table:
    period, lang = _days(params, caller), caller.lang
    table, wells = begun(params, "wells_down", period, caller), _standings(params, period, caller)
    if not any(well.days for well in wells) and not any(well.is_shut_in for well in wells if len(wells) == 1):
        return table
    down = [well for well in wells if well.is_down or (well.is_shut_in and len(wells) == 1)]
    down.sort(key=lambda well: (well.days_on, well.last_on or date.min))  # the longest first
    causes = _causes([well.well for well in (wells if len(wells) == 1 else down)], period, caller)
    rows = [_row(well, period, causes.get(well.well)) for well in down]
    facts = {"where": params.where(caller), "when": period_text(period, lang, with_preposition=True)}
    if len(wells) == 1:
        told = _told(rows[0], period, caller) if down else ""
        headline = say(lang, "well_down" if down else "well_not_down", well=wells[0].well, facts=told, **facts)
        if causes and not down:
            headline += say(lang, "but_deferred", cause=causes[wells[0].well])
    else:
        rows = [row for row in rows if row["days_down"] > params.days]
        facts["when"] += say(lang, "for_over", days=say(lang, "n_days", n=params.days)) * bool(params.days)
        told = some_of([f"{row['well_id']} ({_told(row, period, caller)})" for row in rows], caller)
        headline = say(lang, "n_down", n=len(rows), **facts) + (f": {told}" if told else "")
    columns = [heading("well_id", caller.lang), heading("days_down", caller.lang, "number")]
    columns += [heading("last_on", caller.lang, "date"), heading("cause", caller.lang)]
    return finished(table, columns, rows, headline, *_set_apart(wells, caller))


def wells_online(params: StreamParams, caller: Caller) -> Table:
    period, lang = _days(params, caller), caller.lang
    table, wells = begun(params, "wells_online", period, caller), _standings(params, period, caller)
    if not any(well.days for well in wells):
        return table
    rows = [{"well_id": well.well, "days_on": well.days_on} for well in wells if well.days_on]
    facts = {"where": params.where(caller), "when": period_text(period, lang, with_preposition=True)}
    off = [well.well for well in wells if well.is_down and not well.days_on]
    return finished(
        table,
        [heading("well_id", caller.lang), heading("days_on", caller.lang, "number")],
        rows,
        say(lang, "n_online", n=len(rows), **facts),
        say(lang, "down_were", wells=some_of(off, caller)) if off else "",
        *_set_apart(wells, caller),
    )


def wells_not_reported(params: StreamParams, caller: Caller) -> Table:
    """On some day of the period, from each well's first row on."""
    period, lang = _days(params, caller), caller.lang
    assert period.first_day and period.last_day
    table = begun(params, "wells_not_reported", period, caller)
    reports = _daily_rows(params, period, caller)
    counts = dict(reports.filter(date__gte=period.first_day).values_list("well").annotate(Count("pk")))
    ends = _for_each_well(reports, first=_of_the_well(reports, "date"), last=_of_the_well(reports, "-date"))
    wells = [(name, *days, counts.get(pk, 0)) for pk, name, status, *days in ends if name_key(status) not in SHUT_IN]
    if not wells or period.first_day > caller.today:
        return table
    since = min(period.first_day, max(last for _well, _first, last, _count in wells)) - EXPECTED_FOR
    rows = [
        {"well_id": well, "days_missing": missing, "last_reported": str(last)}
        for well, first, last, count in wells
        if last >= since and (missing := (period.last_day - max(first, period.first_day)).days + 1 - count)
    ]
    gone = [well for well, _first, last, _count in wells if last < since]
    facts = {"where": params.where(caller), "when": period_text(period, lang, with_preposition=True)}
    told = some_of([_missing(row, period, caller) for row in rows], caller)
    key = "n_not_reported" if rows else "all_reported"
    table.summary["has_data"] = True
    return finished(
        table,
        [
            heading("well_id", caller.lang),
            heading("days_missing", caller.lang, "number"),
            heading("last_reported", caller.lang, "date"),
        ],
        rows,
        say(lang, key, n=len(rows), of=len(wells) - len(gone), wells=told, **facts),
        say(lang, "long_silent", n=EXPECTED_FOR.days, wells=some_of(gone, caller)) if gone else "",
    )


def _missing(row: dict[str, Any], period: Period, caller: Caller) -> str:
    last = say(caller.lang, "last_reported", day=formats.day(date.fromisoformat(row["last_reported"]), caller.lang))
    days = say(caller.lang, "n_days", n=row["days_missing"])
    return f"{row['well_id']} ({last if period.first_day == period.last_day else days})"


def _days(params: StreamParams, caller: Caller) -> Period:
    """The days asked about, up to the latest with data, which is also what "today" and no day at all mean."""
    rows = records(Query(subject=params.subject), caller).filter(date__lte=caller.today)
    latest = rows.filter(grain=Grain.DAY).order_by("-date").values_list("date", flat=True).first()
    if latest is None and rows.exists():
        raise NotRecorded(say(caller.lang, "needs_days"))
    latest, asked = latest or caller.today, params.period
    if asked is None or asked.first_day == asked.last_day == caller.today:
        return Period.of_days(latest, latest)
    first, last = asked.first_day or date(1900, 1, 1), asked.last_day or latest
    return Period.of_days(first, max(first, min(last, latest)) if first <= latest else max(first, last))


def _standings(params: StreamParams, period: Period, caller: Caller) -> list[Standing]:
    """Of the producers. A well that has never produced counts only where it, or its type, is asked for."""
    rows = _daily_rows(params, period, caller)
    inside = rows.filter(date__gte=period.first_day).values_list("well")
    counts = {pk: days for pk, *days in inside.annotate(days=Count("pk"), days_on=Count("pk", filter=ON_STREAM))}
    on, producing = (_of_the_well(rows.filter(condition), "-date") for condition in (ON_STREAM, PRODUCED))
    wells = [
        Standing(name, status, *counts.get(pk, (0, 0)), *lasts)
        for pk, name, status, *lasts in _for_each_well(rows, last_on=on, last_produced=producing)
    ]
    are_named = any(each.field in ("well_id", "well_type") and each.op == "in" for each in params.filters)
    return [well for well in wells if well.last_produced or are_named]


def _daily_rows(params: StreamParams, period: Period, caller: Caller) -> QuerySet[Any]:
    """Up to the period's end."""
    return records(params.query(), caller).filter(grain=Grain.DAY, date__lte=period.last_day)


def _of_the_well(rows: QuerySet[Any], order: str, column: str = "date") -> Subquery:
    """From one well's first or last row, which its index finds without reading its history."""
    return Subquery(rows.filter(well=OuterRef("pk")).order_by(order).values(column)[:1])


def _for_each_well(rows: QuerySet[Any], **figures: Subquery) -> QuerySet[Any]:
    """The id, name and status of each well that has any of these rows, and then the figures."""
    wells = Well.objects.filter(Exists(rows.filter(well=OuterRef("pk")))).order_by("name")
    status = _of_the_well(rows, "-date", "well__status")  # through the gate, which may hide it
    return wells.annotate(its_status=status, **figures).values_list("pk", "name", "its_status", *figures)


def _causes(wells: list[str], period: Period, caller: Caller) -> dict[str, str]:
    """Of each well's deferments that ran into the period, the latest first."""
    if not wells or not can(caller.user, "view", Deferment):
        return {}
    rows = records(Query(subject="deferments", filters=only("well_id", wells)), caller)
    period = by_the_clock(period, day_start())
    running = rows.filter(Q(end_time__isnull=True) | Q(end_time__gt=period.start), start_time__lt=period.end)
    causes = defaultdict(list)
    for well, cause in dict.fromkeys(running.order_by("-start_time").values_list("well__name", "cause")):
        if cause:
            causes[well].append(cause)
    return {well: listed(found, caller.lang) for well, found in causes.items()}


def _row(well: Standing, period: Period, cause: str | None) -> dict[str, Any]:
    """For one day, how long the well has been down; for several, on how many of them it was."""
    assert period.last_day
    is_a_day = period.first_day == period.last_day
    days = (period.last_day - well.last_on).days if is_a_day and well.last_on else well.days - well.days_on
    return {"well_id": well.well, "days_down": days, "last_on": well.last_on and str(well.last_on), "cause": cause}


def _told(row: dict[str, Any], period: Period, caller: Caller) -> str:
    facts = [say(caller.lang, "n_days", n=row["days_down"])]
    if row["last_on"] and period.first_day == period.last_day:
        facts.append(say(caller.lang, "last_on", day=formats.day(date.fromisoformat(row["last_on"]), caller.lang)))
    return ", ".join(filter(None, [*facts, row["cause"]]))


def _set_apart(wells: list[Standing], caller: Caller) -> list[str]:
    groups = {
        "shut_in": [well.well for well in wells if well.is_shut_in and len(wells) > 1],
        "no_row": [well.well for well in wells if not well.days and not well.is_shut_in],
    }
    return [say(caller.lang, key, wells=some_of(names, caller)) for key, names in groups.items() if names]
