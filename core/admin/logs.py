"""The audit log, and the edits that staff made by hand."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from core.access import can
from core.admin import history
from core.admin.base import ReadOnlyAdmin
from core.admin.navigation import Menu, Section
from core.limits import limits_of
from core.models import AuditEntry


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    menu = Menu(Section.SITE, "policy", 40)
    list_display = ["at", "username", "action", "short_target", "result", "credential", "address"]
    list_filter = ["action", "outcome", "user"]
    search_fields = ["username", "target", "credential", "detail", "=address", "=trace_id"]
    date_hierarchy = "at"
    fields = ["at", "username", "action", "target", "outcome", "credential", "address", "detail", "trace_id"]

    @display(description=_("outcome"), label={"done": "success", "refused": "warning", "failed": "danger"})
    def result(self, entry: AuditEntry) -> tuple[str, str] | None:
        return (entry.outcome, entry.get_outcome_display()) if entry.outcome else None

    @admin.display(description=_("what"))
    def short_target(self, entry: AuditEntry) -> str:
        return Truncator(entry.target).chars(120)


@admin.register(LogEntry)
class EditAdmin(ReadOnlyAdmin):
    """The one place that still shows a row after it has been deleted."""

    menu = Menu(Section.SITE, "history", 50, title=_("Edits by hand"))
    list_display = fields = ["action_time", "user", "kind", "row", "change"]
    list_display_links = None
    list_select_related = ["user", "content_type"]
    list_filter = ["action_flag", "user"]
    search_fields = ["object_repr", "user__username"]
    date_hierarchy = "action_time"

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        readable = [model for model in apps.get_models() if can(request.user, "view", model)]
        if not request.user.is_superuser:  # an entry names its row, which may have an audience of its own
            readable = [
                model for model in readable if not (hasattr(model, "rows_for") or limits_of(request.user).on(model))
            ]
        kinds = ContentType.objects.get_for_models(*readable).values()
        return super().get_queryset(request).filter(content_type__in=kinds)

    @admin.display(description=_("kind"))
    def kind(self, entry: LogEntry) -> str | None:
        return capfirst(entry.content_type.name) if entry.content_type else None

    @admin.display(description=_("row"))
    def row(self, entry: LogEntry) -> str:
        return entry.object_repr

    @admin.display(description=_("What changed"))
    def change(self, entry: Any) -> str:
        return history.described(entry, entry.reader)

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        if entry := super().get_object(request, object_id, from_field):
            entry.reader = request.user  # a field's method is not given the request
        return entry

    def list_context(self, request: HttpRequest, changelist: Any) -> dict[str, Any]:
        for entry in changelist.result_list:
            entry.reader = request.user
        return super().list_context(request, changelist)
