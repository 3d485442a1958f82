"""The pages on which staff see and change the site's own tables, columns and formulas."""

from collections import Counter
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from core.access import can
from core.admin import stale
from core.admin.base import ReadOnlyAdmin
from core.admin.navigation import Menu, Section
from core.models import Job, User
from core.refusals import Refusal
from domains.admin.columns import caller_of, language
from domains.catalog import SUBJECTS
from domains.formulas.syntax import columns_in
from domains.models import DefinitionChange, OwnColumn, OwnFormula, OwnRow, OwnTable
from domains.models import own as limits
from domains.own.proposals import propose_formulas
from domains.own.tables import own_models
from importing.admin import definition_texts as texts
from importing.admin.definition_forms import ColumnForm, DefinitionForm, FormulaForm, TableForm
from importing.admin.formula_preview import preview
from importing.redefining import changing, starting
from importing.redefining.edits import AUDIENCE, Edit, values_of
from importing.redefining.planning import Plan

State = OwnTable.State
LISTED = (State.IN_USE, State.RETIRED)
SHOWN_CHANGES = 20
PARTS: dict[str, tuple[Any, type[DefinitionForm]]] = {
    "table": (OwnTable, TableForm),
    "column": (OwnColumn, ColumnForm),
    "formula": (OwnFormula, FormulaForm),
}
TITLES = {"table": _("Change the table"), "column": _("A new column"), "formula": _("A new formula")}


def _url(page: str, *args: Any) -> str:
    return reverse(f"admin:domains_owntable_{page}", args=args)


def _title_of(name: str) -> str:
    table = OwnTable.objects.filter(name=name).first()
    return capfirst(table.labels[language()] if table else SUBJECTS[name].label(language()))


@admin.register(OwnTable)
class DefinitionsAdmin(ReadOnlyAdmin):
    """A table's definitions are seen only by those who may read its rows, and changed by those who may edit them."""

    menu = Menu(Section.OWN, "tune", 99, title=_("Tables and columns"))

    @property
    def models_without_pages(self) -> list[Any]:
        """A group's form must offer the rights to these too, or saving it would take them away."""
        return [OwnColumn, *(model for model in own_models() if model.definition.state == State.RETIRED)]

    def get_urls(self) -> list[Any]:
        views = {
            "changelist": ("", self.tables_view),
            "add": ("add/", self.tables_view),  # where a table is begun
            "change": ("<int:pk>/change/", self.by_id_view),
            "history": ("<int:pk>/history/", self.by_id_view),
            "table": ("of/<slug:name>/", self.table_view),
            "undo": ("of/<slug:name>/undo/<int:pk>/", self.undo_view),
            "new": ("of/<slug:name>/<slug:part>/new/", self.form_view),
            "edit": ("of/<slug:name>/<slug:part>/<int:pk>/", self.form_view),
            "retire": ("of/<slug:name>/<slug:part>/<int:pk>/retire/", self.retire_view),
            "restore": ("of/<slug:name>/<slug:part>/<int:pk>/restore/", self.restore_view),
        }
        wrap = self.admin_site.admin_view
        return [path(route, wrap(view), name=f"domains_owntable_{name}") for name, (route, view) in views.items()]

    def _page(self, request: HttpRequest, template: str, title: Any, **context: Any) -> TemplateResponse:
        context |= {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, f"admin/definitions/{template}.html", context)

    def _open(self, request: Any, name: str, changing_it: bool = False) -> None:
        exists = name in SUBJECTS.declared or OwnTable.objects.filter(name=name, state__in=LISTED).exists()
        if not (exists and changing.may_see(request.user, name)):
            raise Http404
        if changing_it and not changing.may_change(request.user, name):
            raise PermissionDenied

    def _definition(self, request: HttpRequest, name: str, part: str, pk: int | None) -> Any:
        self._open(request, name, changing_it=True)
        if part not in PARTS or (part == "table" and pk is None):
            raise Http404
        model = PARTS[part][0]
        owner = {"name" if part == "table" else "subject": name}
        return model() if pk is None else get_object_or_404(model, pk=pk, state__in=LISTED, **owner)

    def tables_view(self, request: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        rows = dict(OwnRow.objects.order_by().values_list("table").annotate(Count("pk")))
        columns, formulas = (
            Counter(model.objects.filter(state=State.IN_USE).values_list("subject", flat=True))
            for model in (OwnColumn, OwnFormula)
        )

        def line(name: str, title: str, **more: Any) -> dict[str, Any]:
            return {"name": name, "title": title, "columns": columns[name], "formulas": formulas[name], **more}

        own = [
            table for table in OwnTable.objects.filter(state__in=LISTED) if changing.may_see(request.user, table.name)
        ]
        shipped = [each for name, each in SUBJECTS.declared.items() if changing.may_see(request.user, name)]
        return self._page(
            request,
            "tables",
            _("Tables and columns"),
            own=[line(t.name, t.labels[language()], table=t, rows=rows.get(t.pk, 0)) for t in own],
            shipped=sorted(
                (line(s.name, s.label(language())) for s in shipped), key=lambda each: each["title"].casefold()
            ),
            may_add=can(request.user, "add", OwnTable),
            limits=limits,
        )

    def by_id_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        name = get_object_or_404(OwnTable, pk=pk).name
        self._open(request, name)
        return redirect(_url("table", name))

    def table_view(self, request: Any, name: str) -> HttpResponse:
        self._open(request, name)
        subject, table = SUBJECTS.get(name), OwnTable.objects.filter(name=name).first()
        columns = OwnColumn.objects.filter(subject=name, state__in=LISTED)
        formulas = OwnFormula.objects.filter(subject=name, state__in=LISTED)
        proposed = propose_formulas(subject) if subject else []
        latest = DefinitionChange.objects.filter(subject=name).first()
        job = Job.objects.filter(kind=starting.JOB, payload__subject=name).order_by("pk").last()
        is_overtaken = job and latest and job.finished_at and job.finished_at < latest.made_at
        return self._page(
            request,
            "table",
            _title_of(name),
            name=name,
            table=table,
            rows_url=subject and reverse(f"admin:domains_{subject.model._meta.model_name}_changelist"),
            audience=table and {key: texts.group_names(ids) for key, ids in values_of(table, AUDIENCE).items()},
            columns=[(column, texts.traits_of(column)) for column in columns],
            formulas=[texts.formula_line(each, subject) for each in formulas],
            proposed=[
                (each, texts.formula_text(each.text, subject))
                for each in proposed
                if each.name not in {f.name for f in formulas}
            ],
            history=texts.history_of(name, None if "all" in request.GET else SHOWN_CHANGES),
            has_older="all" not in request.GET
            and DefinitionChange.objects.filter(subject=name)[SHOWN_CHANGES:].exists(),
            job=None if is_overtaken else job,
            may_change=changing.may_change(request.user, name),
        )

    def form_view(self, request: Any, name: str, part: str, pk: int | None = None) -> HttpResponse:
        definition = self._definition(request, name, part, pk)
        if name not in SUBJECTS or definition.state == State.RETIRED:
            self.message_user(request, _("It is retired. Bring it back first."), messages.ERROR)
            return redirect(_url("table", name))
        subject = SUBJECTS[name]
        if part == "formula" and pk is None and (wanted := request.GET.get("proposed")):
            definition = next((each for each in propose_formulas(subject) if each.name == wanted), definition)
        form = PARTS[part][1](subject, definition, request.user, request.POST if request.method == "POST" else None)
        title = definition.labels[language()] if pk and part != "table" else TITLES[part]
        context: dict[str, Any] = {"form": form, "title": title, "button": _("Save")}
        if part == "formula":
            context["button"] = _("Preview")
            context["usable"] = [subject.label(language(), field.name) for field in subject.fields]
        return self._deciding(request, name, form.edits() if form.is_valid() else [], context)

    def retire_view(self, request: Any, name: str, part: str, pk: int) -> HttpResponse:
        try:
            edits = changing.retiring(name, self._definition(request, name, part, pk))
        except Refusal as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
            return redirect(_url("table", name))
        text = _("It leaves questions, tools, lists and imports. Its values are kept, and it can be brought back.")
        return self._asking(request, name, edits, {"title": _("Retire"), "text": text})

    def restore_view(self, request: Any, name: str, part: str, pk: int) -> HttpResponse:
        edits = changing.bringing_back(self._definition(request, name, part, pk))
        return self._asking(request, name, edits, {"title": _("Bring back")})

    def undo_view(self, request: Any, name: str, pk: int) -> HttpResponse:
        self._open(request, name, changing_it=True)
        done = get_object_or_404(DefinitionChange, subject=name, pk=pk)
        edits = [] if hasattr(done, "undone_by") else changing.undoing(done)
        return self._asking(request, name, edits, {"title": pgettext_lazy("a change", "Undo")}, undoes=pk)

    def _asking(
        self, request: Any, name: str, edits: list[Edit], context: dict[str, Any], undoes: int | None = None
    ) -> HttpResponse:
        if not any(edit.after for edit in edits):
            self.message_user(request, _("That has been done already."), messages.INFO)
            return redirect(_url("table", name))
        return self._deciding(
            request, name, edits, context | {"edits": texts.described(edits, SUBJECTS.get(name))}, undoes
        )

    def _deciding(
        self, request: Any, name: str, edits: list[Edit], context: dict[str, Any], undoes: int | None = None
    ) -> HttpResponse:
        """Show what the edits would do, and make them once the person has agreed to just that."""
        try:
            if edits:
                plan = Plan(name, edits)
                plan.check()
                is_plain = "form" in context and not plan.formers and not _rewritten(plan)
                context["agreed"] = stale.mark([plan.edits, plan.effects.mark])
                if request.method == "POST" and (is_plain or request.POST.get("agreed") == context["agreed"]):
                    return self._make(request, plan, undoes)
                context |= _foreseen(request, plan)
        except Refusal as refusal:
            context |= {"problem": str(refusal), "agreed": ""}
        title = f"{_title_of(name)} · {context.pop('title')}"
        return self._page(request, "change", title, name=name, **context)

    def _make(self, request: Any, plan: Plan, undoes: int | None) -> HttpResponse:
        name, agreed = plan.name, plan.effects.mark
        if plan.moves and starting.is_large(plan.model):
            starting.start(name, plan.edits, request.user, agreed, undoes)
        elif done := changing.change(name, plan.edits, request.user, agreed, undoes):
            link = format_html(
                '{} <a class="s-link" href="{}">{}</a>', _("Saved."), _url("undo", name, done.pk), _("Undo…")
            )
            self.message_user(request, link, messages.SUCCESS)
        reloaded = User.objects.get(pk=request.user.pk)  # they may have given the table away
        return redirect(_url("table", name) if changing.may_see(reloaded, name) else _url("changelist"))


def _rewritten(plan: Plan) -> OwnFormula | None:
    """The formula that would give other values than before."""
    pairs = zip(plan.edits, plan.edited, strict=True)
    return next(
        (each for edit, each in pairs if isinstance(each, OwnFormula) and edit.after.keys() & {"text", "unit"}), None
    )


def _foreseen(request: HttpRequest, plan: Plan) -> dict[str, Any]:
    if plan.subject and (formula := _rewritten(plan)) and formula.state == State.IN_USE:
        try:
            return {"preview": preview(formula, plan.subject, caller_of(request))}
        except DatabaseError as error:  # such as a figure past all range
            raise Refusal(_("The database cannot work it out: %(error)s") % {"error": error}) from None
    if not plan.formers:
        return {}
    names = {column.name for column in plan.formers.values()}
    users = [
        f for f in OwnFormula.objects.filter(subject=plan.name, state=State.IN_USE) if names & {*columns_in(f.text)}
    ]
    page = f"admin:domains_{plan.model._meta.model_name}_change"
    rows = plan.model.objects.in_bulk([pk for pk, *_rest in plan.effects.losses])
    return {
        "effects": plan.effects,
        "examples": list(plan.effects.examples.items()),
        "losses": [(reverse(page, args=[pk]), rows.get(pk), *rest) for pk, *rest in plan.effects.losses],
        "more": plan.effects.lost - len(plan.effects.losses),
        "users": [(each, texts.formula_text(each.text, plan.subject)) for each in users],
    }
