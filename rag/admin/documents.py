"""The list of documents, and each one's page."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST
from unfold.decorators import display

from core import jobs
from core.access import visible
from core.admin.navigation import Menu, Section
from core.admin.panels import WELL_PANELS
from core.limits import limits_of
from core.models import Job
from domains.models import Well
from rag import audiences, deletion, embedding, encoders, ingest, tags, upkeep
from rag.admin.forms import DocumentForm
from rag.admin.limits import LimitPages
from rag.admin.offers import OfferPages
from rag.admin.upload import UploadPage
from rag.limits import beyond_editing
from rag.models import Document, Tag

_UNDERWAY = [Job.State.QUEUED, Job.State.RUNNING]
_LISTED = 12
_RECENT = timedelta(days=7)


class StateFilter(admin.SimpleListFilter):
    title, parameter_name = _("state"), "state"
    CHOICES = {
        "ready": (_("ready"), Q(incoming="")),
        "underway": (_("being read"), ~Q(incoming="") & Q(job__state__in=_UNDERWAY)),
        "failed": (_("failed"), ~Q(incoming="") & ~Q(job__state__in=_UNDERWAY)),
        "scans": (_("pages that need OCR"), Q(unread_pages__0__isnull=False)),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(value, label) for value, (label, _rows) in self.CHOICES.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(self.CHOICES[value][1]) if (value := self.value()) in self.CHOICES else queryset


@admin.register(Document)
class DocumentAdmin(UploadPage, LimitPages, OfferPages):
    menu = Menu(Section.DATA, "description", 5)
    change_list_template = "admin/rag/document_list.html"
    change_form_after_template = "admin/rag/document_past.html"
    form = DocumentForm
    list_display = [
        "title",
        "doc_id",
        "filename",
        "shown_state",
        "remark",
        "page_count",
        "seen_by",
        "revised_at",
        "link",
    ]
    list_select_related = ["job"]
    list_filter = [StateFilter, "kind", "language", ("audiences__group", admin.RelatedOnlyFieldListFilter)]
    search_fields = ["title", "doc_id", "filename"]
    readonly_fields = ["link", "doc_id", "filename", "revision", "plain_state", "remark", "page_count", "language"]
    readonly_fields += ["wells", "dates", "revised_at"]
    actions = ["limit_selected", "join_selected", "read_selected_again"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        earlier = Prefetch("may_revise", visible(request.user, Document), to_attr="lookalike")
        return super().get_queryset(request).prefetch_related("groups", earlier)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        editable = self.has_change_permission(request, obj)
        return [
            "title",
            "kind",
            "dated",
            *(["audience", "limited_to", "new_revision"] if editable else ["seen_by"]),
            *self.readonly_fields,
        ]

    def get_urls(self) -> list[Any]:
        views = {"reindex": self.reindex_view, "reread": self.reread_view}
        wrap = self.admin_site.admin_view
        own = [path(f"{name}/", wrap(require_POST(view)), name=f"rag_document_{name}") for name, view in views.items()]
        return own + super().get_urls()

    def list_context(self, request: Any, changelist: Any) -> dict[str, Any]:
        seen = visible(request.user, Document)
        sent = Document.objects.filter(job__created_by=request.user, job__created_at__gt=timezone.now() - _RECENT)
        unseen = list(sent.exclude(pk__in=seen).select_related("job").prefetch_related("groups")[:_LISTED])
        return {
            "unseen": unseen,
            "outdated": ingest.read_by_earlier_releases(seen).count(),
            "missing_models": encoders.missing(),
            "other_vectors": encoders.is_ready() and embedding.from_other_encoders().exists(),
            "reindexing": _reindexing().first(),
            "may_reindex": self.has_change_permission(request),
            "underway": any(row.job and row.job.state in _UNDERWAY for row in [*changelist.result_list, *unseen]),
        }

    @display(
        description=_("state"), label={"ready": "success", "failed": "danger", "reading": "info", "scan": "warning"}
    )
    def shown_state(self, document: Document) -> tuple[str, Any]:
        is_scan = document.state == Document.State.READY and document.is_unread
        return ("scan", _("needs OCR")) if is_scan else (document.state.value, document.state.label)

    @admin.display(description=_("state"))
    def plain_state(self, document: Document) -> str:
        return str(self.shown_state(document)[1])

    @admin.display(description=_("remark"))
    def remark(self, document: Document) -> str | None:
        job = document.job
        if job and job.state == Job.State.RUNNING:
            return format_html('<progress value="{}" max="100"></progress>', round(100 * job.progress))
        remarks = [(remark,) for remark in (self._fault(document), *self.offers(document)) if remark]
        return format_html_join(" ", "{}", remarks) or None

    def _fault(self, document: Document) -> str | None:
        if document.failure:
            kept = _("Revision %(number)d is still served.") % {"number": document.revision}
            return f"{document.failure} {kept}" if document.revision else document.failure
        pages = document.unread_pages
        text = ngettext("Page %s is a scan, and needs OCR.", "Pages %s are scans, and need OCR.", len(pages))
        return text % _some([str(page) for page in pages]) if pages else None

    @admin.display(description=_("limited to"))
    def seen_by(self, document: Document) -> str | None:
        return ", ".join(group.name for group in document.groups.all()) or None

    @admin.display(description=_("viewer"))
    def link(self, document: Document) -> str | None:
        address = document.get_absolute_url()
        return format_html('<a class="s-link" href="{}">{}</a>', address, _("Open")) if document.revision else None

    @admin.display(description=_("wells mentioned"))
    def wells(self, document: Document) -> str:
        return _some([tag.label for tag in document.tags.filter(kind=Tag.Kind.WELL)])

    @admin.display(description=_("dates mentioned"))
    def dates(self, document: Document) -> str:
        return _some([tag.label for tag in document.tags.filter(kind=Tag.Kind.DATE)])

    def save_model(self, request: Any, obj: Document, form: Any, change: bool) -> None:
        # Never the whole row: a worker may have published a revision since the form read it.
        if "title" in form.changed_data:
            ingest.retitle(obj, obj.title)
            jobs.enqueue(upkeep.PREPARE_JOB, request.user)
        details = {name: form.cleaned_data[name] for name in ("kind", "dated") if name in form.changed_data}
        Document.objects.filter(pk=obj.pk).update(**details)
        if file := form.cleaned_data["new_revision"]:
            ingest.receive(file.name, file, request.user, queue=True, doc_id=obj.doc_id)
        if "limited_to" in form.changed_data:
            audiences.change([obj], audiences.limit_to(form.cleaned_data["limited_to"]), request.user)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        document = context["original"]
        context["revisions"] = [document, *document.revisions.all()] if document.revision else []
        context["limit_changes"] = [
            (change, audiences.told(change.before), audiences.told(change.after))
            for change in document.audience_changes.all()
        ]
        context["namesakes"] = self.get_queryset(request).filter(filename=document.filename).exclude(pk=document.pk)
        context["namesakes"] = context["namesakes"].exclude(filename="")[:_LISTED]
        return super().render_change_form(request, context, *args, **kwargs)

    def view_only_rows(self, request: Any) -> QuerySet | None:
        return beyond_editing(request.user) if limits_of(request.user) else None

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """The documents alone: listing each of their chunks could fill a hundred screens."""
        return [str(document) for document in objs], {self.opts.verbose_name_plural: len(objs)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Document) -> None:
        self.delete_queryset(request, Document.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: Any, queryset: QuerySet) -> None:
        for pk in list(queryset.values_list("pk", flat=True)):
            deletion.delete(pk, request.user)
        text, link = _("Deleted documents are kept until someone erases them."), _("Restore or erase")
        address = reverse("admin:rag_deleteddocument_changelist")
        self.message_user(request, format_html('{} <a class="underline" href="{}">{}</a>', text, address, link))

    @admin.action(permissions=["change"], description=_("Read the selected documents again"))
    def read_selected_again(self, request: Any, queryset: QuerySet) -> None:
        queued = sum(bool(ingest.read_again(document, request.user)) for document in queryset)
        self.message_user(request, ngettext("%d file is being read.", "%d files are being read.", queued) % queued)

    def reread_view(self, request: Any) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        self.read_selected_again(request, ingest.read_by_earlier_releases(self.get_queryset(request)))
        return redirect("admin:rag_document_changelist")

    def reindex_view(self, request: Any) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        if not _reindexing().exists():
            jobs.enqueue(upkeep.REINDEX_JOB, request.user)
        return redirect("admin:rag_document_changelist")


def _reindexing() -> QuerySet[Job]:
    return Job.objects.filter(kind=upkeep.REINDEX_JOB, state__in=_UNDERWAY)


def _some(labels: list[str]) -> str:
    return ", ".join(labels[:_LISTED]) + (", …" if len(labels) > _LISTED else "")


@WELL_PANELS.register("admin/rag/well_documents.html", position=70)
def documents_on_well(request: HttpRequest, well: Well) -> dict[str, Any] | None:
    mentions = Tag.objects.filter(kind=Tag.Kind.WELL, key__in=tags.well_keys([well.name]))
    documents = visible(request.user, Document).filter(pk__in=mentions.values("document"))
    shown = list(documents[:_LISTED])
    return {"documents": shown, "more": documents.count() - len(shown)} if shown else None
