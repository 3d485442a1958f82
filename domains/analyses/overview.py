"""One well across all subjects, and what data there is at all."""

from datetime import timedelta
from typing import Any

from pydantic import Field

from core import formats
from core.access import can, visible
from core.caller import Caller
from core.phrases import listed, sentence
from core.refusals import Forbidden, NotRecorded
from domains.analyses.common import column, local_day, only, scope_text
from domains.catalog import SUBJECTS, Agg, Entity
from domains.limits import known_links
from domains.models import Incident, WorkOrder
from domains.phrases import say
from domains.query import Filter, Measure, Period, Query, Table, run
from domains.query.describe import period_text
from domains.query.selection import Selection, iso
from domains.query.spec import Strict

RECENT_DAYS = 30


class OverviewParams(Strict):
    well: str
    period: Period | None = Field(None, description=f"By default the well's last {RECENT_DAYS} days of production.")


class CoverageParams(Strict):
    pass


def well_overview(params: OverviewParams, caller: Caller) -> Table:
    lang, of_well = caller.lang, only("well_id", [params.well])
    register = run(Query(subject="wells", filters=of_well), caller)
    well = register.rows[0]
    period = params.period or _recent(of_well, caller)
    places = known_links(caller.user, Entity.LOCATION, Entity.WELL, [well["well_id"]])
    assets = known_links(caller.user, Entity.ASSET, Entity.WELL, [well["well_id"]])
    rates = [Measure(name=name, agg=Agg.MEAN) for name in SUBJECTS["production"].summary]

    def query(subject: str, filters: list[Filter], *measures: Measure | str, when: Period | None = period) -> Query:
        wanted = [Measure(name=m) if isinstance(m, str) else m for m in measures]
        return Query(subject=subject, filters=filters, measures=wanted, period=when)

    queries = [
        query("production", of_well, *rates, "water_cut", "uptime"),
        query("deferments", of_well, "count", "oil", "gas"),
        query("drilling_events", [*of_well, Filter(field="npt", values=[True])], "count", "hours", "cost_usd"),
    ]
    if places and can(caller.user, "view", Incident):
        queries.append(query("hsse_incidents", only("location", places), "count"))
    if assets and visible(caller.user, WorkOrder).filter(asset__name__in=assets).exists():
        backlog = [*only("asset_id", assets), Filter(field="backlog", values=[True])]
        queries.append(query("work_orders", backlog, "count", when=None))

    rows: list[dict[str, Any]] = []
    facts = [well[name] for name in ("type", "status", "field") if well.get(name)]
    named = well["well_id"] + (f" ({', '.join(facts)})" if facts else "")
    texts, notes = [say(lang, "overview_of", well=named, when=period_text(period, lang))], []
    subjects = []
    for each in queries:
        try:
            found = _figures(run(each, caller), each, caller)
        except (Forbidden, NotRecorded) as refusal:  # the other subjects still stand
            notes.append(str(refusal))
            continue
        rows += found
        if found:
            subjects.append(each.subject)
            figures = (f"{r['measure']} {formats.amount(r['value'], r['unit'], lang)}" for r in found)
            texts.append(f"{found[0]['record']}: {listed(figures, lang)}")
    value = column("value", lang, "number")
    value.unit_from = "unit"
    return Table(
        subject="wells",
        columns=[column("record", lang), column("measure", lang), value, column("unit", lang)],
        rows=rows,
        row_count=len(rows),
        matched=len(rows),
        understood=scope_text(caller, say(lang, "overview"), well["well_id"], period=period),
        headline=" ".join(map(sentence, texts if rows or notes else [*texts, say(lang, "nothing_recorded")])),
        method=say(lang, "method_overview"),
        notes=notes,
        summary={"has_data": True, "subjects": subjects},
    )


def _recent(of_well: list[Filter], caller: Caller) -> Period:
    last = caller.today
    for subject in ("production", "drilling_events"):
        if can(caller.user, "view", SUBJECTS[subject].model):
            selection = Selection(Query(subject=subject, filters=of_well), caller)
            if selection.covers and selection.rows.exists():
                last = min(last, local_day(iso(selection.covers[1])))
                break
    first = last - timedelta(days=RECENT_DAYS - 1)
    ends_a_month = (last + timedelta(days=1)).day == 1
    return Period.of_days(last.replace(day=1) if ends_a_month else first, last)


def _figures(table: Table, query: Query, caller: Caller) -> list[dict[str, Any]]:
    if not table.summary["has_data"]:
        return []
    flags = [query.about.label(caller.lang, f.field) for f in query.filters if f.values == [True]]
    record = query.about.label(caller.lang) + (f" ({flags[0]})" if flags else "")
    return [
        {
            "record": record,
            "measure": say(caller.lang, "count") if c.name == "count" else c.label,
            "value": value,
            "unit": c.unit,
        }
        for c in table.columns
        if c.type == "number"
        and (value := table.rows[0][c.name]) is not None
        and (value or c.name == "count" or query.about.is_series)
    ]


def data_coverage(params: CoverageParams, caller: Caller) -> Table:
    """The first and last record of each subject that the caller may read and that has any."""
    lang, rows = caller.lang, list[dict[str, Any]]()
    for subject in SUBJECTS.values():
        if visible(caller.user, subject.model).exists():
            first, last = Selection(Query(subject=subject.name), caller).covers or (None, None)
            days = {name: edge and iso(local_day(iso(edge))) for name, edge in (("first", first), ("last", last))}
            rows.append({"subject": subject.name, "record": subject.label(lang)} | days)
    return Table(
        subject="",
        columns=[column("record", lang), column("first", lang, "date"), column("last", lang, "date")],
        rows=rows,
        row_count=len(rows),
        matched=len(rows),
        understood=say(lang, "coverage"),
        headline=say(lang, "holds", subjects=listed((row["record"] for row in rows), lang)) if rows else "",
        summary={"has_data": bool(rows), "subjects": [row["subject"] for row in rows]},
    )
