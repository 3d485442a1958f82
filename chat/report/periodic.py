"""The sections of a weekly or a monthly report. What the reader may not see, or has no records, is left out."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from django.utils.text import capfirst

from chat.pages.replies import Result
from chat.report import routes
from chat.report.draft import Draft, Part, Section
from chat.report.sections import MAIN_PRODUCTS, PRODUCTS, over_time
from chat.report.spans import DAY, bounds
from core import formats
from core.models import SiteSettings
from domains.analyses.activities import is_kind
from domains.analyses.status.wording import amount
from domains.catalog import Agg
from domains.keys import name_key
from domains.query import Column, Filter, Measure, Order, Period
from domains.query.describe import days_text
from domains.query.shaping import percent
from domains.query.spec import midnight
from mcp_router.plans import Route

LISTED = 5
CHARTED_WEEKS = 4
PREVENTIVE = ("prevent", "pm", "ppm")  # how the names of such work begin


def production(draft: Draft, status: Result | None) -> Section:
    section, span = Section(draft.say("production")), draft.span
    made = [row for row in status.table.rows if row["key"] in PRODUCTS] if status else []
    if not status or not made:
        return section
    products = [row["key"] for row in made if row["key"] in MAIN_PRODUCTS and row["value"]]
    section.parts.append(_by_product(draft, status, made))
    days = span.period if span.kind == "monthly" else routes.days_to(span.until, 7 * CHARTED_WEEKS)
    section.parts += _charts(draft, products, days, "day")
    section.parts += _by_field(draft, products)
    if span.kind == "monthly":
        start = (span.first.replace(year=span.first.year - 1) + timedelta(days=31)).replace(day=1)
        section.parts += _charts(draft, products, Period.of_days(start, span.until), "month")
    return section


def _by_product(draft: Draft, status: Result, made: list[dict[str, Any]]) -> Part:
    lines = {row["key"]: row for row in status.table.rows}
    year = draft.look_up("targets", routes.analysis("target_attainment", draft.span.year_to_date))
    to_date = year.table.rows[0] if year and len(year.table.rows) == 1 else {}
    rows = [
        {
            "product": row["figure"],
            "volume": row["value"],
            "unit": row["unit"],
            "rate": rate.get("value"),
            "rate_unit": rate.get("unit"),
            "change": rate.get("change"),
            "attainment": row["attainment"],
            "year_attainment": to_date.get(f"{row['key']}_attainment"),
            "admin_url": row["admin_url"],
        }
        for row in made
        for rate in [lines.get(f"mean_{row['key']}", {})]
    ]
    columns = [
        draft.column("product"),
        draft.column("volume", "number", unit_from="unit"),
        draft.column("unit"),
        draft.column("rate", "number", unit_from="rate_unit"),
        draft.column("rate_unit"),
        *(draft.column(name, "number", unit="%") for name in ("change", "attainment", "year_attainment")),
    ]
    return _composed("", status, columns, rows)


def _composed(heading: str, source: Result, columns: list[Column], rows: list[dict[str, Any]], *notes: str) -> Part:
    """A table of the report's own, which is told to have been computed as its source was."""
    empty = [column for column in columns if all(row.get(column.name) is None for row in rows)]
    filled = [column for column in columns if column not in empty]
    unused = {column.unit_from for column in empty} - {column.unit_from for column in filled}
    filled = [column for column in filled if column.name not in unused]
    changes = {"columns": filled, "rows": rows, "row_count": len(rows), "chart": None, "notes": list(notes)}
    result = replace(source, table=source.table.model_copy(update=changes | {"headline": ""}), has_files=False)
    return Part(heading, result, columns=[column.name for column in filled])


def _charts(draft: Draft, products: list[str], period: Period, by: str) -> list[Part]:
    parts = []
    for product, result in over_time(draft, products, period, by):
        if len({row[by] for row in result.table.rows}) > 2:
            heading = draft.say(f"by_{by}", product=draft.label("production", product))
            parts.append(Part(heading, result, is_half=by == "month" and len(products) > 1, is_annotated=False))
    return parts


def _by_field(draft: Draft, products: list[str]) -> list[Part]:
    period = draft.span.period
    result = draft.look_up("targets", routes.analysis("target_attainment", period, group_by="field"))
    columns = [f"{product}_{part}" for product in products for part in ("actual", "target", "attainment")]
    if not result or not result.table.rows[1:]:
        result = draft.look_up("production", routes.measured("production", PRODUCTS, period, group_by=["field"]))
        columns = PRODUCTS
    if not result or not result.table.rows[1:]:
        return []
    plans = ["plan"] * (len({row.get("plan") for row in result.table.rows}) > 1)
    return [Part(draft.say("by_field"), result, columns=[*plans, "field", *columns])]


def outlook(draft: Draft) -> Section:
    """As it looked at the end of the period."""
    section, until = Section(draft.say("outlook")), draft.span.until
    first, last = (
        bounds("monthly", until) if draft.span.kind == "weekly" else (date(until.year, 1, 1), date(until.year, 12, 31))
    )
    if until == last or draft.first_days.get("production", date.max) > first:
        return section
    then = replace(draft.reader, now=midnight(until + DAY) - timedelta(seconds=1))
    result = draft.call(routes.analysis("production_outlook", Period.of_days(first, last)), then, section.title)
    if result and result.table.rows:
        rows = [
            row | {"product": capfirst(row["product"]), "attainment": percent(row["estimate"], row["target"])}
            for row in result.table.rows
        ]
        plans = ["plan"] * (len({row["plan"] for row in rows}) > 1)
        known = {column.name: column for column in result.table.columns}
        known["attainment"] = draft.column("attainment", "number", unit="%")
        names = [*plans, "product", "actual", "estimate", "target", "attainment", "unit", "required", "rate_unit"]
        columns = [known[name] for name in names]
        section.highlight = _attainment_ahead(draft, rows, days_text(first, last, draft.lang)) if not plans else ""
        heading = draft.say("estimate_for", when=days_text(first, last, draft.lang), day=draft.written(until))
        section.parts.append(_composed(heading, result, columns, rows, result.table.method, *result.table.notes))
    return section


def _attainment_ahead(draft: Draft, rows: list[dict[str, Any]], when: str) -> str:
    shares = [
        f"{row['product'].lower()} {formats.amount(round(row['attainment'], 1), '%', draft.lang)}"
        for row in rows
        if row["attainment"] is not None
    ]
    return draft.say("will_attain", when=when, shares=draft.listed(shares)) if shares else ""


def wells(draft: Draft, baseline: Period) -> Section:
    section, period = Section(draft.say("wells")), draft.span.period
    for product in MAIN_PRODUCTS:
        by_cause = routes.ranked("deferments", product, period, "cause")
        if (lost := draft.look_up("deferments", by_cause)) and any(row[product] for row in lost.table.rows):
            heading = draft.say("deferred_by_cause", product=draft.product(product))
            section.parts.append(Part(heading, lost, is_half=True, is_annotated=False))
    for product in MAIN_PRODUCTS:
        before = baseline.model_dump(mode="json", exclude_none=True)
        route = routes.analysis("explain_change", period, baseline=before, product=product, towards="fall")
        change = draft.look_up("production", route)
        if change and (count := sum(row["change"] < 0 for row in change.table.rows)):
            heading = draft.say("lost_rate", product=draft.product(product))
            columns, limit = ["well_id", "before", "after", "change"], min(count, LISTED)
            section.parts.append(Part(heading, change, columns=columns, limit=limit, is_half=True, is_annotated=False))
    untested = draft.look_up("well_tests", routes.analysis("wells_not_tested", routes.days_to(draft.day, 30)))
    if untested and untested.table.rows and draft.has_records_by("well_tests"):
        section.remarks.append(untested.table.headline)
    return section


def drilling(draft: Draft) -> Section:
    section, period = Section(draft.say("drilling")), draft.span.period
    if not draft.has_records_by("drilling_events"):
        return section
    jobs = draft.look_up("drilling_events", routes.jobs_during(period), as_of_now=True)
    jobs = jobs or draft.look_up("drilling_events", routes.analysis("rig_jobs", period), as_of_now=True)  # derived ones
    if jobs and jobs.table.rows:
        columns = ["well_id", "type", "rig", "start_date", "end_date", "days", "planned_days", "cost_usd", "afe_usd"]
        section.parts.append(Part(draft.say("jobs"), jobs, columns=columns, limit=12))
        section.remarks += _depth_drilled(draft, jobs)
    by_cause = routes.ranked("drilling_events", "hours", period, "sub_cause", filters=routes.NPT)
    if (npt := draft.look_up("drilling_events", by_cause)) and npt.table.rows:
        section.parts.append(Part(draft.say("npt_by_cause"), npt))
    if not section.parts:
        section.remarks.append(_none_recorded(draft, "drilling_events", "no_rig_work"))
    return section


def _none_recorded(draft: Draft, subject: str, key: str) -> str:
    """It may only mean that the register stops early."""
    last = draft.last_days[subject]
    return draft.say(key) + f" {draft.say('last_record', day=draft.written(last))}" * (last < draft.span.first)


def _depth_drilled(draft: Draft, jobs: Result) -> list[str]:
    """A workover's depths are of a hole that was there already."""
    new = [job["well_id"] for job in jobs.table.rows if is_kind("drilling", job.get("type") or "")]
    route = routes.analysis("depth_drilled", draft.span.period, filters=[{"field": "well_id", "values": new}])
    if not new or not (drilled := draft.look_up("drilling_events", route)) or not drilled.table.rows:
        return []
    unit = drilled.table.column("drilled").unit
    wells = [
        draft.say("drilled", well=row["well_id"], **{n: amount(row[n], unit, draft.lang) for n in ("drilled", "to")})
        for row in drilled.table.rows
        if row["drilled"]
    ]
    return [" ".join(wells)] if wells else []


def safety(draft: Draft) -> Section:
    section, span = Section(draft.say("safety")), draft.span
    if not draft.has_records_by("hsse_incidents"):
        return section
    safe = draft.look_up("exposure_hours", routes.analysis("safe_hours", Period(end=span.period.end)))
    if safe and safe.table.rows and (row := safe.table.rows[0])["last_lti"] and row["safe_hours"]:
        day = draft.written(date.fromisoformat(row["last_lti"]))
        section.highlight = draft.say("safe_hours", n=round(row["safe_hours"]), day=day)
    section.parts += _injury_rates(draft)
    if found := draft.look_up("hsse_incidents", routes.listed("hsse_incidents", period=span.period)):
        columns = ["event_time", "location", "category", "severity", "description"]
        part = Part(draft.say("incidents"), found, columns=columns)
        section.parts += [part] if found.table.rows else []
        section.remarks += [] if found.table.rows else [_none_recorded(draft, "hsse_incidents", "no_incidents")]
    return section


def _injury_rates(draft: Draft) -> list[Part]:
    span, rows = draft.span, []
    for name, period in ((span.kind, span.period), ("year_to_date", span.year_to_date)):
        if (rates := draft.look_up("exposure_hours", routes.analysis("safety_rates", period))) and rates.table.rows:
            rows.append({"period": draft.say(f"row_{name}"), "admin_url": rates.table.admin_url} | rates.table.rows[0])
    if not rates or not rows:
        return []
    rolling = draft.look_up("exposure_hours", routes.analysis("safety_rates", span.period, rolling=True))
    has_a_year = (
        rolling and rolling.table.rows and rolling.table.rows[-1].get("month") == str(span.until.replace(day=1))
    )
    if rolling and has_a_year:
        rows.append({"period": draft.say("row_rolling"), "admin_url": rolling.table.admin_url} | rolling.table.rows[-1])
    counts = {name: draft.column(name, "number") for name in ("trir_cases", "ltif_cases")}
    columns = [draft.column("period"), *(counts.get(column.name, column) for column in rates.table.columns)]
    parts = [_composed(draft.say("injury_rates"), rates, columns, rows)]
    if rolling and rolling.has_chart and span.kind == "monthly":
        parts.append(Part(draft.say("rolling_rates"), rolling, is_annotated=False))
    return parts


def pm_compliance(draft: Draft) -> Result | None:
    types = draft.look_up("work_orders", routes.measured("work_orders", ["count"], None, group_by=["type"]))
    names = [row["type"] for row in types.table.rows if row["type"]] if types else []
    if not (preventive := [name for name in names if name_key(name).startswith(PREVENTIVE)]):
        return None
    route = routes.analysis("work_compliance", draft.span.period, filters=[{"field": "type", "values": preventive}])
    result = draft.look_up("work_orders", route)
    return result if result and result.table.rows else None


def maintenance(draft: Draft, compliance: Result | None) -> Section:
    section = Section(draft.say("maintenance"))
    if compliance:
        row = compliance.table.rows[0]
        section.remarks.append(draft.say("pm_done", n=row["due"], done=formats.number(row["on_time"], draft.lang)))
    broken = draft.look_up("work_orders", routes.analysis("reliability", draft.span.period))
    if broken and broken.table.rows:
        columns = ["asset_id", "breakdowns", "downtime"]
        section.parts.append(Part(draft.say("breakdowns"), broken, columns=columns, limit=8, is_half=True))
    is_late, urgent_first = [Filter(field="overdue", values=[True])], Order(by="priority")
    overdue = routes.measured(
        "work_orders", ["count"], None, filters=is_late, group_by=["priority"], order=urgent_first
    )
    if (late := draft.look_up("work_orders", overdue, as_of_now=True)) and late.table.rows:
        heading = draft.say("overdue_work", day=draft.written(draft.reader.today))
        section.parts.append(Part(heading, late, columns=["priority", "count"], is_half=True))
    return section


def purchasing(draft: Draft) -> Section:
    section, subject = Section(draft.say("purchasing")), "purchase_orders"
    placed = {"period": draft.span.period.model_copy(update={"field": "order_date"})}
    standing = [Filter(field="cancelled", values=[False])]
    totals = draft.look_up(subject, routes.measured(subject, ["count", "amount"], filters=standing, **placed))
    if totals and totals.table.matched:
        section.remarks.append(_orders_placed(draft, totals))
        section.parts += _by_vendor(draft, filters=standing, **placed)
        if section.parts and totals.table.rows[1:]:
            total, currency = section.parts[0].result.table.summary["total"], SiteSettings.current().currency
            section.remarks[0] += " " + draft.say("in_all", total=formats.amount(round(total), currency, draft.lang))
    if (late := draft.look_up(subject, routes.late_orders(), as_of_now=True)) and late.table.rows:
        heading = draft.say("late_orders", day=draft.written(draft.reader.today))
        columns = ["po_number", "vendor", "eta", "days_overdue", "amount", "currency"]
        section.parts.append(Part(heading, late, columns=columns, limit=8))
    return section


def _orders_placed(draft: Draft, totals: Result) -> str:
    column = totals.table.column("amount")
    amounts = [
        formats.amount(r["amount"], r.get(column.unit_from) or column.unit, draft.lang) for r in totals.table.rows
    ]
    return draft.say("orders_placed", n=totals.table.matched, amounts=draft.listed(amounts))


def _by_vendor(draft: Draft, **selection: Any) -> list[Part]:
    """In the site's currency, where there are rates for the others."""
    amount = Measure(name="amount", agg=Agg.SUM, unit=SiteSettings.current().currency)
    order = Order(by=amount.column, descending=True)
    route = routes.listed("purchase_orders", measures=[amount], group_by=["vendor"], order=order, **selection)
    result = draft.look_up("purchase_orders", route)
    is_in_one = result and result.has_chart and not result.table.column(amount.column).unit_from
    return [Part(draft.say("by_vendor"), result)] if result and is_in_one else []


def open_items(draft: Draft) -> Section:
    section = Section(draft.say("open_items", day=draft.written(draft.reader.today)))
    result = draft.call(Route(tool="open_items"), draft.reader, section.title)
    if result and result.table.matched:
        rows = [row | {"record": capfirst(row["record"])} for row in result.table.rows if row["count"]]
        section.parts.append(_composed("", result, result.table.columns, rows))
    return section
