"""What feeds have brought, and the page on which a person decides about one delivery."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import path

from core import audit
from core.access import can
from core.admin.base import ReadOnlyAdmin
from core.refusals import Forbidden, Refusal
from importing.admin.feeds import preview_of, status_url
from importing.feeds import deciding
from importing.feeds.models import Delivery, Feed

DECISIONS = {"accept": deciding.accept, "skip": deciding.skip, "read_again": deciding.read_again}


@admin.register(Delivery)
class DeliveryAdmin(ReadOnlyAdmin):
    list_display = ["name", "feed", "state", "stored_as", "decided_by", "created_at"]
    list_filter = ["state"]
    search_fields = ["name"]
    actions = None

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return can(request.user, "view", Feed)

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).select_related("feed", "stored_as", "decided_by").defer("feed__position")

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(self.copy_view)
        return [path("<int:pk>/copy/", view, name="importing_delivery_copy"), *super().get_urls()]

    def copy_view(self, request: Any, pk: int) -> HttpResponseBase:
        """A file may hold other sheets and columns than its feed's kind, so it is for administrators."""
        delivery = get_object_or_404(self.get_queryset(request).exclude(copy=""), pk=pk)
        if not request.user.is_superuser:
            raise PermissionDenied
        audit.record(request.user, audit.Action.DOWNLOAD, f"feed {delivery.feed}", delivery=delivery.pk)
        return FileResponse(delivery.copy.open("rb"), as_attachment=True, filename=delivery.name.rpartition("/")[2])

    def change_view(self, request: Any, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not (delivery := self.get_object(request, object_id)):
            raise Http404
        if request.method == "POST":
            return self._decide(request, delivery)
        may_operate = deciding.may_operate(request.user, delivery.feed)
        context = {
            **self.admin_site.each_context(request),
            **{"opts": self.opts, "title": delivery.name, "original": delivery, "delivery": delivery},
            "preview": preview_of(delivery),
            "shown": deciding.mark_of(delivery),
            "can_accept": may_operate and deciding.can_accept(delivery),
            "can_skip": may_operate and deciding.can_skip(delivery),
            "can_read_again": may_operate and deciding.can_read_again(delivery),
        }
        return TemplateResponse(request, "admin/feeds/delivery.html", context)

    def _decide(self, request: Any, delivery: Delivery) -> HttpResponse:
        if not (decide := DECISIONS.get(request.POST.get("decision", ""))):
            raise PermissionDenied
        try:
            decide(delivery, request.user, request.POST.get("shown", ""))
        except Forbidden:
            raise PermissionDenied from None
        except Refusal as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
        return redirect(status_url(delivery.feed))
