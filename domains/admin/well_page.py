"""The boxes on a well's page. Each shows only what its reader may see."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db.models import Max, Min
from django.http import HttpRequest

from core.access import can, visible
from core.admin.panels import WELL_PANELS
from core.refusals import Refusal
from domains.admin.columns import caller_of
from domains.admin.latest import LATEST, latest
from domains.admin.places import field_url
from domains.analyses.common import only
from domains.catalog import SUBJECTS, Entity
from domains.limits import known_links
from domains.models import Production, PurchaseOrder, Well, WorkOrder
from domains.models.base import Grain
from domains.names import naming, short_name
from domains.query import Filter, Measure, Query, records, run

CHARTS = "admin/domains/well_charts.html"
LONGEST_DAILY_CHART = timedelta(days=731)


@WELL_PANELS.register("admin/domains/well_field.html", position=5)
def its_field(request: HttpRequest, well: Well) -> dict[str, Any] | None:
    return {"field": well.field, "url": field_url(well.field)} if well.field else None


@WELL_PANELS.register(CHARTS, position=10)
def production_charts(request: HttpRequest, well: Well) -> dict[str, Any] | None:
    return charts_of(request, only("well_id", [well.name]))


def charts_of(request: HttpRequest, filters: list[Filter]) -> dict[str, Any] | None:
    """One chart for the liquids and one for gas, since they share no unit."""
    if not visible(request.user, Production).exists():
        return None
    subject, rows = SUBJECTS["production"], records(Query(subject="production", filters=filters), caller_of(request))
    streams = [subject.by_name[name] for name in subject.summary]
    held = rows.aggregate(
        first=Min("date"), last=Max("date"), grain=Max("grain"), **{f.name: Max(f.attr) for f in streams}
    )
    if held["first"] is None:
        return None
    by_day = held["grain"] == Grain.DAY and held["last"] - held["first"] <= LONGEST_DAILY_CHART
    tables = []
    for quantity in dict.fromkeys(f.quantity for f in streams):
        if measures := [Measure(name=f.name) for f in streams if f.quantity == quantity and held[f.name]]:
            query = Query(
                subject=subject.name,
                measures=measures,
                filters=filters,
                group_by=["day" if by_day else "month"],
                limit=2000,
            )
            with suppress(Refusal):
                tables.append(run(query, caller_of(request)))
    return {"tables": [table.model_dump(mode="json") for table in tables if table.chart]}


@WELL_PANELS.register(LATEST, position=19)
def well_tests(request: HttpRequest, well: Well) -> dict[str, Any] | None:
    return latest(request, "well_tests", only("well_id", [well.name]), "test_date", "oil", "gas", "water")


@WELL_PANELS.register(LATEST, position=20)
def deferments(request: HttpRequest, well: Well) -> dict[str, Any] | None:
    return latest(request, "deferments", only("well_id", [well.name]), "start_time", "cause", "oil", "gas")


@WELL_PANELS.register(LATEST, position=21)
def drilling_jobs(request: HttpRequest, well: Well) -> dict[str, Any] | None:
    of_well = only("well_id", [well.name])
    return latest(request, "drilling_jobs", of_well, "job_id", "type", "start_date", "end_date", "afe_usd")


@WELL_PANELS.register(LATEST, position=21)
def drilling_events(request: HttpRequest, well: Well) -> dict[str, Any] | None:
    of_well = only("well_id", [well.name])
    return latest(request, "drilling_events", of_well, "start_time", "event_type", "sub_cause", "hours")


@WELL_PANELS.register(LATEST, position=22)
def incidents(request: HttpRequest, well: Well) -> dict[str, Any] | None:
    places = only("location", known_links(request.user, Entity.LOCATION, Entity.WELL, [well.name]))
    return latest(request, "hsse_incidents", places, "event_time", "location", "severity", "description")


def _assets(request: HttpRequest, well: Well) -> list[str]:
    return (
        known_links(request.user, Entity.ASSET, Entity.WELL, [well.name])
        if can(request.user, "view", WorkOrder)
        else []
    )


@WELL_PANELS.register(LATEST, position=23)
def work_orders(request: HttpRequest, well: Well) -> dict[str, Any] | None:
    assets = only("asset_id", _assets(request, well))
    return latest(request, "work_orders", assets, "wo_id", "due_date", "status", "description")


@WELL_PANELS.register(LATEST, position=24)
def purchase_orders(request: HttpRequest, well: Well) -> dict[str, Any] | None:
    """Those placed for the well's work orders, and those whose description names it."""
    candidates = dict(
        visible(request.user, PurchaseOrder)
        .filter(description__icontains=short_name(well.name))
        .values_list("po_number", "description")
    )
    mentions = set(naming(well.name, candidates.values()))
    either = only("po_number", sorted(number for number, text in candidates.items() if text in mentions))
    assets = _assets(request, well)
    if assets and visible(request.user, PurchaseOrder).exclude(wo_id="").exists():
        jobs = Query(
            subject="work_orders",
            filters=only("asset_id", assets),
            measures=[Measure(name="count")],
            group_by=["wo_id"],
        )
        either = [Filter(field="wo_id", among=jobs, as_written=True, alternatives=either)]
    return latest(request, "purchase_orders", either, "po_number", "vendor", "status", "amount")
