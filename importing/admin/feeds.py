"""Feeds: administrators set them up, and those who may import their kind try, run and watch them."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import path, reverse
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from unfold.decorators import display

from core import audit
from core.access import visible
from core.admin.base import GatedAdmin, GatedList
from core.admin.navigation import Menu, Section
from importing import advice, freshness
from importing.admin.feed_form import FIELDS_OF, FeedForm, kind_labels
from importing.admin.imports import new_rows_of
from importing.feeds import deciding, memory, scheduling, setup
from importing.feeds.models import DOCUMENTS, Delivery, Feed, FeedRun
from importing.report import Report

SHOWN = 15  # deliveries and runs
STATE_COLORS = {"current": "success", "failing": "danger"} | dict.fromkeys(["waiting", "stalled", "late"], "warning")


def troubled_count(request: HttpRequest) -> int:
    return sum(_state_of(feed).is_trouble for feed in visible(request.user, Feed).defer("position"))


def _state_of(feed: Feed) -> freshness.State:
    return freshness.state_of(feed, timezone.now())[0]


def status_url(feed: Feed) -> str:
    return reverse("admin:importing_feed_status", args=[feed.pk])


class FeedList(GatedList):
    def url_for_result(self, result: Feed) -> str:
        return status_url(result)


@admin.register(Feed)
class FeedAdmin(GatedAdmin):
    menu = Menu(Section.DATA, "sync", 15, badge="importing.admin.feeds.troubled_count")
    form = FeedForm
    list_display = ["name", "records", "type", "state", "every_minutes", "last_run_at", "last_data_at"]
    list_filter = ["type", "is_active"]
    search_fields = ["name", "kind"]
    actions = None
    fieldsets = [
        (None, {"fields": ["name", "kind", "type", "address", "password", *sum(FIELDS_OF.values(), ())]}),
        (_("Importing"), {"fields": ["profile", "source", "most_changes"]}),
        (_("Schedule"), {"fields": ["every_minutes", "late_after_hours"]}),
    ]
    conditional_fields = (
        {name: f"type == '{feed_type}'" for feed_type, names in FIELDS_OF.items() for name in names}
        | dict.fromkeys(["profile", "source", "most_changes"], f"kind != '{DOCUMENTS}'")
        | {"audience": f"kind == '{DOCUMENTS}'", "host_key": "/^sftp:/i.test(address)"}
    )

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    @admin.display(description=_("kind"), ordering="kind")
    def records(self, feed: Feed) -> str:
        return kind_labels().get(feed.kind, feed.kind)

    @display(description=_("state"), label=STATE_COLORS)
    def state(self, feed: Feed) -> tuple[str, Any]:
        state = _state_of(feed)
        return state.value, state.label

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> Any:
        return FeedList

    @method_decorator(sensitive_post_parameters("address", "password"))
    def changeform_view(self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any) -> Any:
        if object_id and not self.has_change_permission(request):
            if request.method == "GET" and (feed := self.get_object(request, object_id)):
                return redirect(status_url(feed))  # the name in each page's heading links here
            raise PermissionDenied
        return super().changeform_view(request, object_id, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Feed, form: Any, change: bool) -> None:
        if not change:
            obj.is_active = False  # until it has been tried
        setup.save(obj, form.changed_columns)

    def response_post_save_add(self, request: HttpRequest, obj: Feed) -> Any:
        return redirect(status_url(obj))

    response_post_save_change = response_post_save_add

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Its runs and deliveries go with it, and are too many to list."""
        text = _("%(feed)s, and its memory of what it has read. Its imports and their rows stay.")
        return [text % {"feed": feed} for feed in objs], {self.opts.verbose_name_plural: len(objs)}, set(), []

    def _deletion_mark(self, request: HttpRequest, row: Any) -> str:
        return str(row.pk)  # each run changes the row

    def delete_model(self, request: HttpRequest, obj: Feed) -> None:
        setup.delete(obj)

    def get_urls(self) -> list[Any]:
        views = {"status": self.status_view, "progress": self.progress_view}
        own = [
            path(f"<int:pk>/{name}/", self.admin_site.admin_view(view), name=f"importing_feed_{name}")
            for name, view in views.items()
        ]
        return own + super().get_urls()

    def progress_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return JsonResponse({"busy": get_object_or_404(self.get_queryset(request), pk=pk).is_busy})

    def status_view(self, request: Any, pk: int) -> HttpResponse:
        feed = get_object_or_404(self.get_queryset(request), pk=pk)
        may_operate, trial = deciding.may_operate(request.user, feed), {}
        if request.method == "POST":
            if not may_operate:
                raise PermissionDenied
            if "try" not in request.POST:
                self._act(request, feed)
                return redirect(status_url(feed))
            trial = _trial(request, feed)
        deliveries = Delivery.objects.filter(feed=feed).select_related("stored_as")
        context = {
            **self.admin_site.each_context(request),
            **{"opts": self.opts, "title": feed.name, "original": feed, "feed": feed, **trial},
            "label": self.records(feed),
            **{"state": _state_of(feed).label, "may_operate": may_operate, "may_change": request.user.is_superuser},
            "unsettled": memory.open_deliveries(feed).order_by("pk")[: 10 * SHOWN],
            "deliveries": deliveries.exclude(state__in=Delivery.OPEN)[:SHOWN],
            "runs": FeedRun.objects.filter(feed=feed)[:SHOWN],
        }
        return TemplateResponse(request, "admin/feeds/status.html", context)

    @transaction.atomic
    def _act(self, request: Any, feed: Feed) -> None:
        if "start" in request.POST or "pause" in request.POST:
            feed.is_active = "start" in request.POST
            setup.save(feed, ["is_active"])
        if "pause" in request.POST:
            memory.interrupt(feed)
            self.message_user(request, _("It is paused, and runs only when someone asks."), messages.INFO)
        else:
            audit.record(request.user, audit.Action.FEED, f"feed {feed}", decision="run")
            scheduling.start(feed, request.user)


def _trial(request: HttpRequest, feed: Feed) -> dict[str, Any]:
    from importing.feeds.running import try_feed

    with audit.recording(request.user, audit.Action.FEED, f"feed {feed}", decision="try"), advice.on_a_page():
        trial = try_feed(feed)
    return {"trial": trial, "previews": list(map(preview_of, trial.deliveries))}


def preview_of(delivery: Delivery) -> dict[str, Any]:
    """What the import's own templates need to show a delivery that is not stored."""
    report = Report(**delivery.report)
    return {"delivery": delivery, "report": report, **new_rows_of(delivery.feed.kind, report)}
