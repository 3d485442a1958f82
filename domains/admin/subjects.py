"""One page for each subject."""

from typing import Any

from django.contrib import admin
from django.db import connection
from django.db.models import Max, Min, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.paginator import InfinitePaginator

from core.access import within_limits
from core.admin.navigation import Menu, Section
from core.admin.panels import WELL_PANELS
from domains import models
from domains.admin import field_page
from domains.admin.names import NamedAdmin
from domains.admin.places import PlacedAdmin
from domains.admin.records import RecordAdmin
from domains.journal.ledger import pages
from domains.query.conditions import any_of


@admin.register(models.Well)
class WellAdmin(NamedAdmin, RecordAdmin):
    menu = Menu(Section.OPERATIONS, "oil_barrel", 10)
    columns = ("well_id", "name", "field", "area", "type", "status", "spud_date", "total_depth")
    actions = ["merge_selected", *RecordAdmin.actions]
    panels = WELL_PANELS
    more_menus = (Menu(Section.OPERATIONS, "map", 5, title=_("Fields"), page="admin:domains_field_changelist"),)

    def get_urls(self) -> list[Any]:
        return [*field_page.urls(), *super().get_urls()]


@admin.register(models.Production)
class ProductionAdmin(RecordAdmin):
    menu = Menu(Section.OPERATIONS, "monitoring", 20)
    columns = ("date", "well_id", "oil", "condensate", "gas", "water", "water_injection", "gas_injection", "hours_on")
    date_hierarchy = "date"


@admin.register(models.WellTest)
class WellTestAdmin(RecordAdmin):
    menu = Menu(Section.OPERATIONS, "science", 25)
    columns = ("test_date", "well_id", "hours", "oil", "gas", "water", "choke", "wellhead_pressure", "status")
    date_hierarchy = "test_date"


@admin.register(models.Target)
class TargetAdmin(RecordAdmin):
    menu = Menu(Section.OPERATIONS, "flag", 30)
    columns = ("date", "well_id", "field", "plan", "oil", "gas")
    date_hierarchy = "date"


@admin.register(models.Deferment)
class DefermentAdmin(RecordAdmin):
    menu = Menu(Section.OPERATIONS, "trending_down", 40)
    columns = ("start_time", "well_id", "cause", "hours", "oil", "gas")
    date_hierarchy = "start_time"


@admin.register(models.DrillingJob)
class DrillingJobAdmin(RecordAdmin):
    menu = Menu(Section.OPERATIONS, "engineering", 49)
    columns = ("job_id", "well_id", "type", "rig", "start_date", "end_date", "planned_days", "afe_usd")
    date_hierarchy = "start_date"


@admin.register(models.DrillingEvent)
class DrillingEventAdmin(RecordAdmin):
    menu = Menu(Section.OPERATIONS, "precision_manufacturing", 50)
    columns = ("start_time", "well_id", "event_type", "sub_cause", "hours", "cost_usd", "rig", "description")
    date_hierarchy = "start_time"


@admin.register(models.Incident)
class IncidentAdmin(RecordAdmin):
    menu = Menu(Section.SAFETY, "health_and_safety", 10)
    columns = ("incident_id", "event_time", "category", "severity", "location", "status", "description")
    date_hierarchy = "event_time"


@admin.register(models.ExposureHours)
class ExposureHoursAdmin(RecordAdmin):
    menu = Menu(Section.SAFETY, "schedule", 20)
    columns = ("date", "location", "hours")
    date_hierarchy = "date"


@admin.register(models.WorkOrder)
class WorkOrderAdmin(RecordAdmin):
    menu = Menu(Section.SUPPLY, "build", 20)
    columns = ("wo_id", "asset_id", "area", "priority", "status", "due_date", "cost", "description")
    date_hierarchy = "due_date"
    ordering = ["-due_date", "-wo_id"]


@admin.register(models.Signal)
class SignalAdmin(PlacedAdmin, RecordAdmin):
    menu = Menu(Section.SENSORS, "sensors", 10)
    columns = ("tag_id", "tag_name", "asset_id", "unit", "low_limit", "high_limit", "description")
    actions = WellAdmin.actions


@admin.register(models.Reading)
class ReadingAdmin(RecordAdmin):
    """There may be millions: they are never counted, and are read only through their index, tag by tag."""

    menu = Menu(Section.SENSORS, "timeline", 20)
    columns = ("ts_utc", "tag_id", "value", "quality")
    date_hierarchy = "ts_utc"
    ordering = ["-signal_id", "-ts_utc"]
    sortable_by = ()
    paginator = InfinitePaginator

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        """Naming every tag lets a filter on time use the index. MySQL keeps its order only for short lists of ids."""
        tags = models.Signal.objects.values_list("pk", flat=True)
        lists = pages(tags) if connection.vendor == "mysql" else [tags]
        return super().get_queryset(request).filter(any_of(Q(signal__in=ids) for ids in lists))

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if not search_term:
            return queryset, False
        page = self.admin_site.get_model_admin(models.Signal)
        tags, _duplicates = page.get_search_results(
            request, within_limits(request.user, "view", models.Signal), search_term
        )
        return queryset.filter(signal__in=list(tags.values_list("pk", flat=True))), False

    def date_span(self, rows: QuerySet) -> tuple[Any, Any]:
        if connection.vendor == "mysql":  # which skips through the index for this, as SQLite does for subqueries
            ends = rows.order_by().values("signal").annotate(first=Min("ts_utc"), last=Max("ts_utc"))
            return min((tag["first"] for tag in ends), default=None), max((tag["last"] for tag in ends), default=None)
        times = rows.filter(signal=OuterRef("pk")).values("ts_utc")
        span = models.Signal.objects.aggregate(
            first=Min(Subquery(times.order_by("ts_utc")[:1])), last=Max(Subquery(times.order_by("-ts_utc")[:1]))
        )
        return span["first"], span["last"]
