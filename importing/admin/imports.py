from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.decorators import display

from core import audit
from core.access import can
from core.admin.base import GatedAdmin
from core.admin.navigation import Menu, Section
from core.llm import is_configured
from core.models import Job, SiteSettings
from core.phrases import first_of
from core.refusals import Refusal
from domains.models import Import, ImportProfile, OwnTable
from domains.models.imports import NEW_TABLE
from importing import exports, uploads
from importing.admin.columns_form import ColumnsForm
from importing.admin.glance import Glance
from importing.admin.profiles import as_command_line, kind_label
from importing.admin.table_form import TableForm
from importing.admin.upload_form import UploadForm
from importing.guessing.drafting import with_suggestions
from importing.guessing.labels import label_for_file
from importing.kinds import all_kinds, find_kind, importable_by, kinds_for
from importing.options import NewTable, Options
from importing.report import Report
from importing.undo import may_undo, undo, why_not_undo


class KindFilter(admin.SimpleListFilter):
    title = _("kind")
    parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return sorted(((name, kind_label(name)) for name in kinds_for(request.user, "view")), key=lambda pair: pair[1])

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(kind=self.value()) if self.value() else queryset


def _count(name: str, label: Any) -> Any:
    return admin.display(description=label)(lambda page, row: row.report.get(name) if row.is_stored else None)


def _may_import(user: Any, source: Import) -> bool:
    return can(user, "add", OwnTable) if source.kind == NEW_TABLE else source.kind in importable_by(user)


def new_rows_of(kind: str, report: Report) -> dict[str, Any]:
    """A report's new rows and their titles, in the kind's order: MySQL sorts the keys of stored JSON."""
    fields = found.fields if (found := all_kinds().get(kind)) else ()
    titles = {field.name: field.title for field in fields if not field.is_made}
    titles |= {column.name: column.label for column in report.new_columns if column.header}
    titles = {name: title for name, title in titles.items() if any(name in row for row in report.new_rows)}
    return {"new_columns": titles.values(), "new_rows": [[row[name] for name in titles] for row in report.new_rows]}


def _rows_url(source: Import) -> str:
    kind = find_kind(source.kind)
    meta = kind.model._meta
    return reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist") + (
        "" if kind.store else f"?last_import={source.pk}"
    )


@admin.register(Import)
class ImportAdmin(GatedAdmin):
    """The rights to a kind of record decide who sees, makes and undoes its imports."""

    menu = Menu(Section.DATA, "upload_file", 10)
    list_display = ["name", "records", "shown_state", "created", "updated", "rejected", "who", "created_at"]
    list_select_related = ["created_by"]
    list_filter = [KindFilter, "state", "given_by"]
    search_fields = ["files", "created_by__username"]
    date_hierarchy = "created_at"
    actions = None

    created = _count("created", _("new"))
    updated = _count("updated", _("changed"))
    rejected = _count("rejected", _("rejected"))

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(kinds_for(request.user, "view")) or can(request.user, "add", OwnTable)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(importable_by(request.user)) or can(request.user, "add", OwnTable)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description=_("files"))
    def name(self, source: Import) -> str:
        return f"#{source.pk} {first_of(source.files, 2)}"

    @admin.display(description=_("kind"), ordering="kind")
    def records(self, source: Import) -> str:
        return kind_label(source.kind)

    @display(description=_("state"), ordering="state", label={"done": "success", "draft": "warning", "undone": ""})
    def shown_state(self, source: Import) -> tuple[str, str]:
        return source.state, source.get_state_display()

    @admin.display(description=_("imported by"), ordering="created_by")
    def who(self, source: Import) -> str:
        if feed := source.report.get("feed"):
            return _("the feed %(feed)s") % {"feed": feed}
        return str(source.created_by or "manage.py")

    def get_urls(self) -> list[Any]:
        views: dict[str, tuple[str, Any]] = {
            "template": ("template/<slug:kind>.<slug:extension>", self.template_view),
            "new_table": ("new-table/", partial(self.add_view, extra_context={"kind": NEW_TABLE})),
            "columns": ("<int:pk>/columns/", self.columns_view),
            "progress": ("<int:pk>/progress/", self.progress_view),
            "act": ("<int:pk>/act/", require_POST(self.act_view)),
            "rejects": ("<int:pk>/rejects/", self.rejects_view),
            "file": ("<int:pk>/files/<int:number>/", self.file_view),
        }
        wrap = self.admin_site.admin_view
        own = [path(route, wrap(view), name=f"domains_import_{name}") for name, (route, view) in views.items()]
        return own + super().get_urls()

    def _source(self, request: HttpRequest, pk: Any, importing: bool = False) -> Import:
        source: Import = get_object_or_404(self.get_queryset(request), pk=pk if str(pk).isdecimal() else 0)
        if importing and not _may_import(request.user, source):
            raise PermissionDenied
        return source

    def _page(self, request: HttpRequest, name: str, title: Any, **context: Any) -> TemplateResponse:
        context |= {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, f"admin/imports/{name}.html", context)

    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        is_demo = SiteSettings.current().is_demo
        posted = (request.POST, request.FILES) if request.method == "POST" and not is_demo else ()
        form = UploadForm(request.user, *posted, initial=extra_context or {"kind": request.GET.get("kind")})
        if form.is_valid():
            data = form.cleaned_data
            options = data["profile"].options if data["profile"] else {}
            if data["kind"] == NEW_TABLE:
                options = Options(table=NewTable(label_en=label_for_file(data["tables"][0].name))).stored()
            options = options | ({"source": data["source"]} if data["source"] else {})
            source = uploads.begin(data["kind"], data["tables"], options, request.user)
            return redirect("admin:domains_import_columns", source.pk)
        kinds = sorted(form.kinds.values(), key=lambda kind: str(kind.label).casefold())
        return self._page(request, "upload", _("Import records"), form=form, kinds=kinds, is_demo=is_demo)

    def template_view(self, request: HttpRequest, kind: str, extension: str) -> HttpResponseBase:
        kinds = kinds_for(request.user, "view")
        if kind not in kinds or extension not in exports.MAX_ROWS:
            raise Http404
        return exports.template(kinds[kind], extension)

    def columns_view(self, request: Any, pk: int) -> HttpResponse:
        source = self._source(request, pk, importing=True)
        if source.state != Import.State.DRAFT or source.is_busy:
            return redirect("admin:domains_import_change", pk)
        posted = request.POST if request.method == "POST" else None
        if source.kind == NEW_TABLE:
            return self._table_view(request, source, posted)
        kind = find_kind(source.kind)
        glance = Glance.at(source, kind, request.user)
        form = ColumnsForm(kind, Options(**source.options), glance, request.user, posted)
        if not form.is_valid():
            context = {"source": source, "original": source, "form": form, "problems": glance.problems, "kind": kind}
            return self._page(request, "columns", _("Check the columns"), **context)
        options = form.chosen_options()
        if name := form.cleaned_data["save_profile"]:
            saved = {"options": options.for_profile()}
            ImportProfile.objects.update_or_create(kind=kind.name, name=name, defaults=saved)
            self.message_user(request, _("Saved the profile “%(name)s”.") % {"name": name}, messages.SUCCESS)
        return self._go_on(request, source, options)

    def _table_view(self, request: Any, source: Import, posted: Any) -> HttpResponse:
        form = TableForm(source, request.user, posted)
        if form.is_valid():
            return self._go_on(request, source, form.chosen_options())
        proposal = form.glance.proposal
        if proposal and not posted and form.options.suggested is None and is_configured():
            uploads.set_options(source, with_suggestions(form.options, "", proposal.contents))
            return redirect("admin:domains_import_columns", source.pk)
        problems = filter(None, [form.glance.problem])
        return self._page(
            request, "table", _("Make a table"), source=source, original=source, form=form, problems=problems
        )

    def _go_on(self, request: Any, source: Import, options: Options) -> HttpResponse:
        uploads.set_options(source, options)
        if "preview" not in request.POST:
            return redirect("admin:domains_import_columns", source.pk)
        uploads.start(source, request.user, dry_run=True)
        return redirect("admin:domains_import_change", source.pk)

    def change_view(self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None) -> Any:
        source = self._source(request, object_id)
        is_draft, job = source.state == Import.State.DRAFT, source.job
        if is_draft and not (job or source.report):
            return redirect("admin:domains_import_columns", source.pk)
        can_undo = source.is_stored and may_undo(request.user, source)
        report = Report(**source.report)
        return self._page(
            request,
            "import",
            _("Preview") if is_draft else _("Import %(source)s") % {"source": source},
            source=source,
            original=source,
            label=kind_label(source.kind),
            new_table=source.options.get("table"),
            report=report,
            **new_rows_of(source.kind, report),
            who=self.who(source),
            is_draft=is_draft,
            failure=job.message if is_draft and job and job.state == Job.State.FAILED else "",
            options=as_command_line(source.options),
            may_import=_may_import(request.user, source),
            owns_rejects=source.rejects and source.is_owned_by(request.user),
            owns_files=source.uploads and source.is_owned_by(request.user),
            can_undo=can_undo,
            why_not_undo=why_not_undo(source) if can_undo else "",
            rows_url=_rows_url(source) if source.is_stored else "",
        )

    def progress_view(self, request: HttpRequest, pk: int) -> JsonResponse:
        source = self._source(request, pk)
        return JsonResponse({"busy": source.is_busy, "progress": source.job.progress if source.job else 0})

    def act_view(self, request: Any, pk: int) -> HttpResponse:
        source = self._source(request, pk, importing=True)
        if "discard" in request.POST:
            uploads.discard(source)
            return redirect("admin:domains_import_changelist")
        if "undo" in request.POST:
            return self._undo(request, source)
        if "skip_bad" in request.POST:
            uploads.set_options(source, Options(**source.options | {"skip_bad": True}))
        if "keep" in request.POST:
            offered, ticked = Report(**source.report).keepable_columns, request.POST.getlist("column")
            kept = [name for name in offered if request.POST["keep"] == "all" or name in ticked]
            more = {"keep": [*source.options.get("keep", []), *kept], "suggested": None}
            uploads.set_options(source, Options(**source.options | more))
        agreed = request.POST.get("preview"), request.POST.getlist("formula")
        if not uploads.start(source, request.user, "confirm" not in request.POST, *agreed):
            text = _("Nothing was stored: the preview changed after you opened it. This is the new one.")
            self.message_user(request, text, messages.ERROR)
        return redirect("admin:domains_import_change", pk)

    def _undo(self, request: Any, source: Import) -> HttpResponse:
        if "confirmed" not in request.POST:
            title = _("Undo import %(source)s?") % {"source": source}
            return self._page(request, "undo", title, source=source, report=Report(**source.report))
        try:
            said = undo(source, request.user)
            self.message_user(request, " ".join([str(_("The import is undone.")), *said]), messages.SUCCESS)
        except Refusal as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
        return redirect("admin:domains_import_change", source.pk)

    def rejects_view(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        source = self._source(request, pk, importing=True)
        if not source.is_owned_by(request.user):  # its rows are the file's own, with every column
            raise Http404
        return self._download(request, source.rejects.name, f"rejects-{pk}.csv")

    def file_view(self, request: HttpRequest, pk: int, number: int) -> HttpResponseBase:
        source = self._source(request, pk)
        if not source.is_owned_by(request.user) or number >= len(source.uploads):
            raise Http404
        return self._download(request, source.uploads[number], source.files[number])

    def _download(self, request: Any, stored: str | None, name: str) -> HttpResponseBase:
        if not (stored and default_storage.exists(stored)):
            raise Http404
        audit.record(request.user, audit.Action.DOWNLOAD, name)
        return FileResponse(default_storage.open(stored), as_attachment=True, filename=name)
