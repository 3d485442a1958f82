"""A period's key figures, each beside the period before and its target."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from core.formats import Lang, tidy
from domains.analyses.attainment import AttainmentParams, target_attainment
from domains.analyses.status.view import UNAVAILABLE, View, days, with_their_own_status
from domains.analyses.status.wording import heading, say
from domains.catalog import SUBJECTS, Agg, Role
from domains.query import Column, Measure, Period, Table
from domains.query.describe import days_text

PRODUCTS = ("oil", "gas", "condensate")
# Each figure's subject, measure and flag.
TOTALS = {
    "deferred_oil": ("deferments", "oil", ""),
    "deferred_gas": ("deferments", "gas", ""),
    "npt": ("drilling_events", "hours", "npt"),
    "incidents": ("hsse_incidents", "count", ""),
    "recordable": ("hsse_incidents", "count", "recordable"),
    "lost_time": ("hsse_incidents", "count", "lost_time"),
    "breakdowns": ("work_orders", "count", "broke_down"),
}


@dataclass(frozen=True)
class Attained:
    plan: str
    percent: float
    is_of_all: bool  # else the plan covers only some of the wells or days


@dataclass(frozen=True)
class Line:
    key: str
    label: str
    value: float
    unit: str
    admin_url: str
    before: float | None = None
    attained: tuple[Attained, ...] = ()

    @property
    def change(self) -> float | None:
        """In percent."""
        return tidy(100 * (self.value / self.before - 1)) if self.before else None


def scorecard(view: View, period: Period, baseline: Period) -> dict[str, Line]:
    lines = [*production(view, period, baseline), *_totals(view, period, baseline)]
    return {line.key: line for line in lines}


def production(view: View, period: Period, baseline: Period | None = None) -> Iterator[Line]:
    """Each product's volume and, over several days, its daily average: only that compares with another period."""
    products = view.products or PRODUCTS
    measures = [Measure(name=name, agg=agg) for name in products for agg in (None, Agg.MEAN)]
    if not (now := view.run("production", *measures, period=period)):
        return
    row, is_a_day = now.rows[0], period.first_day == period.last_day
    made = [name for name in products if row.get(name)] or [name for name in products if row.get(name) is not None]
    alike = [m.model_copy(update={"unit": now.column(m.column).unit}) for m in measures if m.name in made]
    then = view.run("production", *alike, period=baseline) if baseline and alike else None
    before, against = then.rows[0] if then else {}, attainment(view, period)
    for name in made:
        label, mean = SUBJECTS["production"].label(view.lang, name), f"mean_{name}"
        attained = tuple(_attained(against, name, row[name])) if against else ()
        earlier = before.get(name) if is_a_day else None
        yield Line(name, label, row[name], now.column(name).unit, now.admin_url, earlier, attained)
        if not is_a_day:
            label = say(view.lang, "daily_average", product=label)
            yield Line(mean, label, row[mean], now.column(mean).unit, now.admin_url, before.get(mean))


def attainment(view: View, period: Period, **more: Any) -> Table | None:
    with suppress(*UNAVAILABLE):
        if not all(view.names.values()):  # none of its wells has production, and no names would mean all
            return None
        table = target_attainment(AttainmentParams(period=period, **view.names, **more), view.caller)
        view.note_read("targets")
        return table
    return None


def _attained(against: Table, product: str, volume: float) -> Iterator[Attained]:
    for row in against.rows:
        if (percent := row.get(f"{product}_attainment")) is not None:
            yield Attained(row["plan"] or "", percent, math.isclose(row[f"{product}_actual"], volume, rel_tol=1e-6))


def _totals(view: View, period: Period, baseline: Period) -> Iterator[Line]:
    for key, (subject, name, flag) in TOTALS.items():
        if view.products and name not in view.products:
            continue
        dated = {"field": SUBJECTS[subject].words["fields"].get(flag, {}).get("dated")}
        now = view.run(subject, name, flag=flag, period=period.model_copy(update=dated))
        if not now or (value := now.rows[0].get(name)) is None:
            continue
        unit = now.column(name).unit
        alike = Measure(name=name, unit=unit if subject == "deferments" else None)
        then = view.run(subject, alike, flag=flag, period=baseline.model_copy(update=dated))
        yield Line(key, say(view.lang, key), value, unit, now.admin_url, then.rows[0].get(name) if then else None)


def overdue(view: View, due: Period | None = None) -> Iterator[Line]:
    """What is overdue today in each subject that can be, or only what of that fell due in a period."""
    for subject in with_their_own_status():
        if (flag := subject.name_of(Role.OVERDUE)) and (due_date := subject.name_of(Role.DUE_DATE)):
            period = due and due.model_copy(update={"field": due_date})
            table = view.run(subject.name, "count", flag=flag, period=period)
            if table and table.matched:
                label = say(view.lang, "newly_overdue" if due else "overdue_today", things=subject.label(view.lang))
                yield Line(subject.name, label, table.matched, "", table.admin_url)


def tabulated(lines: list[tuple[Period | None, Line]], lang: Lang) -> tuple[list[Column], list[dict[str, Any]]]:
    """Each row has a link to its own records. Columns that no row fills are left out."""
    rows = [
        {
            "key": line.key,
            "figure": line.label[:1].upper() + line.label[1:],
            "period": period and days_text(*days(period), lang),
            "value": line.value,
            "before": line.before,
            "change": line.change,
            "attainment": line.attained[0].percent if len(line.attained) == 1 and line.attained[0].is_of_all else None,
            "unit": line.unit,
            "admin_url": line.admin_url,
        }
        for period, line in lines
    ]
    columns = [
        heading("figure", lang),
        heading("period", lang),
        *(heading(name, lang, "number", unit_from="unit") for name in ("value", "before")),
        *(heading(name, lang, "number", unit="%") for name in ("change", "attainment")),
        heading("unit", lang),
    ]
    return [column for column in columns if any(row[column.name] is not None for row in rows)], rows
