"""Restoring and erasing a revision, and joining documents that are revisions of one."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core import jobs
from core.admin import history
from core.admin.base import GatedAdmin
from core.refusals import Refusal
from rag import deletion, revisions, upkeep
from rag.admin.asking import cancelling_to, with_lines
from rag.models import Document


class RevisionPages(GatedAdmin):
    def get_urls(self) -> list[Any]:
        revision, view = "<int:pk>/revisions/<int:number>", self.admin_site.admin_view
        return [
            path(f"{revision}/restore/", view(self.restore_view), name="rag_document_restore"),
            path(f"{revision}/erase/", view(self.erase_view), name="rag_document_erase"),
            *super().get_urls(),
        ]

    def restore_view(self, request: Any, pk: int, number: int) -> HttpResponse:
        document = self._with_revision(request, pk, number, self.has_change_permission(request))
        names = {"number": number, "document": document, "current": document.revision, "next": document.revision + 1}
        text = _(
            "Revision %(number)d of %(document)s will be served as revision %(next)d. Revision %(current)d is kept."
        )
        form = self.confirm(
            request, title=_("Restore a revision"), text=text % names, button=_("Restore"), about=document.revision
        )
        if isinstance(form, HttpResponse):
            return cancelling_to(page_of(document), form)
        revisions.restore(pk, number, request.user)
        jobs.enqueue(upkeep.PREPARE_JOB, request.user)
        self.log_change(request, document, history.change_message("Revision", str(document.revision), str(number)))
        self.message_user(request, _("Revision %(number)d is served again, as revision %(next)d.") % names)
        return redirect(page_of(document))

    def erase_view(self, request: Any, pk: int, number: int) -> HttpResponse:
        document = self._with_revision(request, pk, number, self.has_delete_permission(request))
        names = {"number": number, "document": document}
        text = _("The file and text of revision %(number)d of %(document)s will be destroyed. This cannot be undone.")
        form = self.confirm(
            request, title=_("Erase a revision"), text=text % names, button=_("Erase for good"), danger=True
        )
        if isinstance(form, HttpResponse):
            return cancelling_to(page_of(document), form)
        revisions.erase(pk, number)
        self.log_change(request, document, [{"deleted": {"name": "revision", "object": str(number)}}])
        self.message_user(request, _("Revision %(number)d is erased.") % names)
        return redirect(page_of(document))

    def _with_revision(self, request: HttpRequest, pk: int, number: int, is_allowed: bool) -> Document:
        if not is_allowed:
            raise PermissionDenied
        return get_object_or_404(self.get_queryset(request), pk=pk, revisions__revision=number)

    def has_join_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request) and self.has_delete_permission(request)

    @admin.action(permissions=["join"], description=gettext_lazy("Join the selected documents as revisions of one"))
    def join_selected(self, request: Any, queryset: QuerySet) -> HttpResponse | None:
        documents = list(queryset.order_by("pk"))
        if len(documents) < 2:
            self.message_user(request, _("Select at least two documents."), messages.WARNING)
            return None
        first, *later = documents
        text = _(
            "These become the next revisions of %(document)s, in this order, and only the last is searched. They move "
            "to the deleted documents, and restoring one there takes this back."
        )
        form = self.confirm(
            request,
            title=_("Join documents"),
            text=with_lines(text % {"document": first}, later),
            button=_("Join"),
            about=[(document.pk, document.revision) for document in documents],
        )
        if isinstance(form, HttpResponse):
            return form
        return redirect(page_of(first)) if self.join(request, first, later) else None

    def join(self, request: Any, first: Document, later: list[Document]) -> bool:
        try:
            with transaction.atomic():
                for document in later:
                    deletion.join(document.pk, first.pk, request.user)
                    self.log_change(request, first, [{"added": {"name": "revision", "object": document.doc_id}}])
        except Refusal as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
            return False
        jobs.enqueue(upkeep.PREPARE_JOB, request.user)
        return True


def page_of(document: Document) -> str:
    return reverse("admin:rag_document_change", args=[document.pk])
