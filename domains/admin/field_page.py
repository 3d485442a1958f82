"""The list of fields, and a field's page. A field is a word on its wells, so these are pages of the wells' admin."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import path, reverse
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from core.access import can, visible
from core.admin.panels import Panels
from core.refusals import Refusal
from domains.admin.columns import caller_of, label
from domains.admin.latest import LATEST, latest
from domains.admin.places import field_url, page_of
from domains.admin.well_page import CHARTS, charts_of
from domains.analyses.common import only
from domains.analyses.status.summary import StandingParams, operations_status
from domains.analyses.status.view import View, days
from domains.analyses.status.wording import amount
from domains.catalog import SUBJECTS, Agg, Entity
from domains.limits import known_links
from domains.linking import MODELS, links
from domains.models import Well
from domains.query import Measure, Period
from domains.query.describe import period_text
from domains.query.spec import MAX_ROWS

PANELS = Panels()  # its functions take the request and the field's name
RECENT_DAYS = 30
_RATES = [*(Measure(name=name, agg=Agg.MEAN) for name in ("oil", "condensate", "gas")), Measure(name="water_cut")]


def urls() -> list[Any]:
    return [
        path("fields/", admin.site.admin_view(field_list), name="domains_field_changelist"),
        path("fields/page/", admin.site.admin_view(field_page), name="domains_field_page"),
    ]


def _page(request: HttpRequest, title: str, template: str, **context: Any) -> HttpResponse:
    return TemplateResponse(request, template, admin.site.each_context(request) | {"title": title} | context)


def _wells(request: HttpRequest) -> Any:
    if not can(request.user, "view", Well):
        raise PermissionDenied
    return visible(request.user, Well).exclude(field="")


def field_list(request: HttpRequest) -> HttpResponse:
    counts = _wells(request).values_list("field").annotate(Count("pk")).order_by("field")
    period, headers, rates = _recent_rates(View([], caller_of(request)), "field")
    rows = [
        (field_url(name), [name, ", ".join(links.get().areas_of(name))], [count, *rates.get(name, [""] * len(headers))])
        for name, count in counts
    ]
    words = [label(SUBJECTS["wells"], name) for name in ("field", "area")]
    table = {"period": period, "words": words, "figures": [capfirst(_("wells")), *headers], "rows": rows}
    return _page(request, _("Fields"), "admin/domains/field_list.html", **table)


def field_page(request: HttpRequest) -> HttpResponse:
    name = request.GET.get("name", "")  # in a path, a name such as ".." would lead elsewhere
    if not _wells(request).filter(field=name).exists():
        raise Http404(_("No well is in this field."))
    return _page(request, name, "admin/domains/field_page.html", panels=PANELS.render(request, name))


def _recent_rates(view: View, by: str) -> tuple[str, list[str], dict[str, list[str]]]:
    """The days that they are of, their headings, and each field's or well's."""
    if not view.latest:
        return "", [], {}
    first, last = days(view.latest)
    period = Period.of_days(first if first < last else last - timedelta(days=RECENT_DAYS - 1), last)
    if not (table := view.run("production", *_RATES, period=period, group_by=[by], limit=MAX_ROWS)):
        return "", [], {}
    columns = [c for c in table.columns if c.type == "number" and any(row[c.name] for row in table.rows)]
    rates = {
        row[by]: ["" if row[c.name] is None else amount(row[c.name], c.unit, view.lang) for c in columns]
        for row in table.rows
    }
    headers = [label(SUBJECTS["production"], column.name.removeprefix("mean_")) for column in columns]
    return period_text(period, view.lang), headers, rates


@PANELS.register("admin/domains/field_status.html", position=5)
def status(request: HttpRequest, name: str) -> dict[str, Any] | None:
    with suppress(Refusal):
        table = operations_status(StandingParams(filters=only("field", [name])), caller_of(request))
        if table.headline:
            return {"sentences": [*table.summary["sentences"], *table.notes]}
    return None


@PANELS.register(CHARTS, position=10)
def production_charts(request: HttpRequest, name: str) -> dict[str, Any] | None:
    return charts_of(request, only("field", [name]))


@PANELS.register("admin/domains/field_wells.html", position=15)
def wells(request: HttpRequest, name: str) -> dict[str, Any]:
    period, headers, rates = _recent_rates(View(only("field", [name]), caller_of(request)), "well_id")
    own = list(visible(request.user, Well).filter(field=name))
    rows = [
        (
            reverse("admin:domains_well_change", args=[well.pk]),
            [well.name, well.type, well.status],
            rates.get(well.name, [""] * len(headers)),
        )
        for well in own
    ]
    words = [label(SUBJECTS["wells"], column) for column in ("well_id", "type", "status")]
    statuses = Counter(well.status for well in own if well.status).most_common()
    return {"statuses": statuses, "period": period, "words": words, "figures": headers, "rows": rows}


def _held(request: HttpRequest, name: str, entity: Entity) -> list[str]:
    return known_links(request.user, entity, Entity.FIELD, [name]) if can(request.user, "view", MODELS[entity]) else []


@PANELS.register("admin/domains/field_places.html", position=18)
def places(request: HttpRequest, name: str) -> dict[str, Any] | None:
    kinds = [
        (
            MODELS[entity]._meta.verbose_name_plural,
            [(each, page_of(request, (entity, each))) for each in names[:50]],
            len(names),
        )
        for entity in (Entity.LOCATION, Entity.ASSET, Entity.RIG)
        if (names := _held(request, name, entity))
    ]
    return {"kinds": kinds} if kinds else None


@PANELS.register(LATEST, position=20)
def records_of_its_wells(request: HttpRequest, name: str) -> list[dict[str, Any] | None]:
    in_it = only("field", [name])
    return [
        latest(request, "deferments", in_it, "start_time", "well_id", "cause", "hours"),
        latest(request, "drilling_events", in_it, "start_time", "well_id", "event_type", "sub_cause", "hours"),
    ]


@PANELS.register(LATEST, position=22)
def records_of_its_places(request: HttpRequest, name: str) -> list[dict[str, Any] | None]:
    locations, assets = (
        known_links(request.user, each, Entity.FIELD, [name]) for each in (Entity.LOCATION, Entity.ASSET)
    )
    return [
        latest(
            request, "hsse_incidents", only("location", locations), "event_time", "location", "severity", "description"
        ),
        latest(request, "work_orders", only("asset_id", assets), "wo_id", "due_date", "status", "description"),
    ]
