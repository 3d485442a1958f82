"""Why production moved: the change between two periods, by well, split into uptime and rate."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from django.db.models import F, Sum
from pydantic import Field, model_validator

from core import formats
from core.caller import Caller
from core.formats import Lang, tidy
from core.phrases import listed, sentence
from core.refusals import Forbidden
from domains.analyses.common import Limit, column, only, period_before
from domains.analyses.events import EventParams, well_events
from domains.analyses.runs import places
from domains.catalog import SUBJECTS, Agg
from domains.phrases import say
from domains.query import Chart, Measure, Period, Query, Table, records, run
from domains.query.describe import field_label, period_text
from domains.query.grains import count_days
from domains.query.links import admin_url
from domains.query.selection import Selection
from domains.query.showing import rounded, shown_in
from domains.query.spec import DEFAULT_ROWS, Strict
from domains.rollups import reading as rollups
from domains.units import find_unit

NAMED_IN_HEADLINE = 5


class ChangeParams(Strict):
    product: Literal["oil", "condensate", "gas", "water", "water_injection", "gas_injection", "boe"]
    period: Period
    baseline: Period | None = Field(None, description="By default the period of the same length just before.")
    wells: list[str] = []
    fields: list[str] = []
    unit: str | None = None
    towards: Literal["fall", "rise"] | None = Field(None, description="Put the wells that moved this way first.")
    lead_with_wells: bool = Field(False, description="Name the wells that moved that way before the total.")
    limit: Limit = DEFAULT_ROWS

    @model_validator(mode="after")
    def _is_bounded(self) -> "ChangeParams":
        if not (self.period.start and self.period.end):
            raise ValueError("period needs a start and an end")
        return self


@dataclass
class _Side:
    """One of the two periods, with each well's volume and hours on stream."""

    table: Table
    total: float | None
    days: float
    volumes: dict[str, float]
    hours: dict[str, float]

    def volume_a_day(self, well: str) -> float:
        return self.volumes.get(well, 0) / self.days

    def hours_a_day(self, well: str) -> float | None:
        return rounded(self.hours[well]) / self.days if well in self.hours else None


def explain_change(params: ChangeParams, caller: Caller) -> Table:
    lang, product = caller.lang, params.product
    baseline = params.baseline or period_before(params.period)
    after = _measure(params, params.period, params.unit, caller)
    volume = find_unit(after.table.column(product).unit)
    before = _measure(params, baseline, volume.symbol if volume else None, caller)
    label, names = field_label(SUBJECTS["production"], product, lang), [*params.wells, *params.fields]
    periods = say(lang, "versus").join(period_text(period, lang) for period in (baseline, params.period))
    table = after.table.model_copy(
        update={"rows": [], "row_count": 0, "chart": None, "method": say(lang, "method_change")}
    )
    table.understood = " · ".join([say(lang, "change_in", label=label), *names, periods])
    filters = only("well_id", params.wells) + only("field", params.fields)
    both = Query(
        subject="production",
        measures=[Measure(name=product)],
        filters=filters,
        period=baseline,
        compare_with=[params.period],
    )
    table.admin_url, table.matched = admin_url(both, caller), before.table.matched + after.table.matched
    table.notes = [
        f"{period_text(period, lang)}: {note}"
        for period, side in ((baseline, before), (params.period, after))
        for note in side.table.notes
    ]
    table.summary = {"has_data": before.total is not None and after.total is not None}
    if before.total is None or after.total is None or not volume:
        return table

    unit = str(volume.per_day())
    wells = sorted({*before.volumes, *after.volumes})
    changes = {well: tidy(after.volume_a_day(well) - before.volume_a_day(well)) for well in wells}
    was, now = tidy(before.total / before.days), tidy(after.total / after.days)
    wells.sort(key=changes.__getitem__, reverse=params.towards == "rise" if params.towards else now > was)
    parts = ("before", "after", "change", "from_uptime", "from_rate")
    table.columns = [column("well_id", lang), *(column(name, lang, "number", unit) for name in parts)]
    table.rows, table.row_count = [_contribution(well, before, after) for well in wells[: params.limit]], len(wells)
    table.chart = Chart(kind="waterfall", x="well_id", y=["change"])
    table.summary |= {"before": was, "after": now}
    table.summary |= {"before_label": period_text(baseline, lang), "after_label": period_text(params.period, lang)}

    def rate(value: float) -> str:
        return formats.amount(abs(value), unit, lang)

    def signed(value: float) -> str:
        return ("−" if value < 0 else "+") + rate(value)

    texts = [
        say(
            lang,
            "change_fell" if now < was else "change_rose" if now > was else "change_none",
            label=label,
            who=say(lang, "from_names", names=listed(names, lang)) if names else "",
            change=rate(now - was) + (f" ({formats.amount(abs(now / was - 1) * 100, '%', lang)})" if was else ""),
            was=rate(was),
            now=rate(now),
            baseline=period_text(baseline, lang, with_preposition=True),
            period=period_text(params.period, lang, with_preposition=True),
        )
    ]
    if before.days > 1 or after.days > 1:
        totals = {"before": before.total, "after": after.total, "change": abs(after.total - before.total)}
        shown = {name: formats.amount(rounded(value), volume.symbol, lang) for name, value in totals.items()}
        texts.append(
            say(lang, "in_volume", side=say(lang, "less" if after.total < before.total else "more_than"), **shown)
        )
    top = table.rows[0]
    if params.lead_with_wells and params.towards and len(wells) > 1:
        texts = [_movers({well: changes[well] for well in wells}, params.towards, label, unit, lang), texts[0]]
    if len(wells) > 1:
        against_the_total = params.towards and (params.towards == "rise") != (now > was)
        texts.append(
            say(
                lang,
                f"most_{params.towards}" if against_the_total else "largest_contributor",
                well=top["well_id"],
                change=signed(top["change"]),
            )
        )
    if not top["before"] and top["after"]:
        table.headline = " ".join(map(sentence, [*texts, say(lang, "came_on", well=top["well_id"])]))
        return table
    if top["from_uptime"] and top["from_rate"]:
        texts.append(say(lang, "uptime_and_rate", uptime=signed(top["from_uptime"]), rate=signed(top["from_rate"])))
    elif top["from_uptime"] is not None:
        texts.append(say(lang, "all_from_uptime" if top["from_uptime"] else "all_from_rate"))
    # A rise is often the end of an outage, whose records lie in the earlier period.
    is_earlier = baseline.start and params.period.start and baseline.start < params.period.start
    during = Period(start=baseline.start, end=params.period.end) if top["change"] > 0 and is_earlier else params.period
    texts = [sentence(text) for text in texts]
    with suppress(Forbidden):  # the change itself still stands
        events = well_events(EventParams(wells=[top["well_id"]], period=during), caller)
        texts.append(events.headline)
        table.summary["subjects"] = events.summary["subjects"]
    table.headline = " ".join(texts)
    return table


def _movers(changes: dict[str, float], towards: str, label: str, unit: str, lang: Lang) -> str:
    moved = [well for well, change in changes.items() if (change < 0 if towards == "fall" else change > 0)]
    wells = [f"{well} ({formats.amount(abs(changes[well]), unit, lang)})" for well in moved[:NAMED_IN_HEADLINE]]
    text = say(lang, f"wells_that_{towards}", n=len(moved), label=label)
    return text + say(lang, "most_at", wells=listed(wells, lang)) if wells else text


def _measure(params: ChangeParams, period: Period, unit: str | None, caller: Caller) -> _Side:
    product, filters = params.product, only("well_id", params.wells) + only("field", params.fields)
    volume = find_unit(unit or "")
    total = Measure(name=product, unit=volume.symbol if volume else None)
    query = Query(subject="production", filters=filters, period=period)
    field = run(query.but(measures=[total, total.model_copy(update={"agg": Agg.MEAN})]), caller)
    volume_sum, mean = field.rows[0][product], field.rows[0][f"mean_{product}"]
    if mean:
        days = round(volume_sum / mean)
    else:  # shut in throughout
        days = count_days(records(query, caller).values_list("date", "grain").distinct(), period)
    return _Side(field, volume_sum, days, *_by_well(query, product, field.column(product).unit, caller))


def _by_well(query: Query, product: str, unit: str, caller: Caller) -> tuple[dict[str, float], dict[str, float]]:
    """The volumes, and the hours of the wells that have one. A table of thousands would take far longer to finish."""
    selection = Selection(query.but(measures=[Measure(name=product), Measure(name="hours_on")]), caller)
    scope = selection.scope
    parts = {"volume": Sum(scope[product]), "hours": Sum(scope["hours_on"])}
    groups = rollups.grouped(selection.rows, {"of_well": F("well_id")}, parts)
    shown = shown_in(scope, scope.subject.by_name[product], unit, (), rate=False)
    wells = places({group["of_well"] for group in groups})
    named = [(wells[group["of_well"]].name, group) for group in groups if group["volume"] is not None]
    volumes = {well: shown(group["volume"]) or 0 for well, group in named}
    return volumes, {well: group["hours"] for well, group in named if group["hours"] is not None}


def _contribution(well: str, before: _Side, after: _Side) -> dict[str, Any]:
    """Uptime's part is the change in hours at the earlier rate per hour; the rest is the rate's."""
    was, now = before.volume_a_day(well), after.volume_a_day(well)
    row = {"well_id": well, "before": tidy(was), "after": tidy(now), "change": tidy(now - was)}
    hours_before, hours_after = before.hours_a_day(well), after.hours_a_day(well)
    if hours_before is None or hours_after is None or not (hours_before or hours_after):
        return row | {"from_uptime": None, "from_rate": None}
    uptime = (hours_after - hours_before) * (was / hours_before if hours_before else now / hours_after)
    rate = 0 if math.isclose(now - was, uptime, abs_tol=1e-9 * max(abs(was), abs(now))) else now - was - uptime
    return row | {"from_uptime": tidy(uptime), "from_rate": tidy(rate)}
