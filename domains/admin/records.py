"""What the pages of all subjects share. A page names its columns; the catalog supplies the rest."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.db import models, transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from unfold.widgets import UnfoldAdminExpandableTextareaWidget

from core import formats
from core.access import can
from core.admin import history
from core.limits import limits_of
from core.refusals import Forbidden
from core.steady import steady
from domains.admin.calculated import with_calculated
from domains.admin.columns import caller_of, column, column_name, is_measured, is_worked_out, language
from domains.admin.figures import FIGURE_FIELDS
from domains.admin.filters import ROWS, RecordList, filters_for
from domains.admin.forms import BulkEditForm, MultilineField, RecordForm
from domains.admin.journal import JournalledAdmin, summary
from domains.admin.long_lists import ListPaginator
from domains.admin.totals import totals
from domains.catalog import Entity, Field, Kind, Subject, subject_of
from domains.formulas.calculated import formula_of
from domains.journal.recording import Recording, take_turn
from domains.keys import name_key
from domains.limits import hidden_names
from domains.limits.writing import are_within, outside_message, require_within
from domains.models import ChangeSet, OwnColumn, Record
from domains.models.imports import can_import
from domains.own.fields import own_with
from domains.own.tables import referrers, title_for
from domains.query.scope import Scope

MAX_BULK_ROWS = 10_000  # each gets an entry in the history
EXPORTS: list[Any] = []  # actions that every list of records has


class SourcedAdmin(JournalledAdmin):
    """For rows that link to the import that last changed them, until someone edits them."""

    actions = ["delete_selected"]

    def response_action(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        if "confirmed" not in request.POST:
            return super().response_action(request, queryset)
        try:
            with transaction.atomic():
                take_turn()  # so that the rows stay as they were agreed to
                return super().response_action(request, queryset)
        except Forbidden as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
            return redirect(request.get_full_path())

    @admin.display(description=_("Source"))
    def source(self, row: Record) -> str:
        if row.last_import is None:
            url = reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_history", args=[row.pk])
            return format_html('<a class="s-link" href="{}">{}</a>', url, _("Entered or edited by hand"))
        url = reverse("admin:domains_import_change", args=[row.last_import_id])
        when = formats.moment(row.last_import.created_at, language())
        return format_html('<a class="s-link" href="{}">{}</a> · {}', url, row.last_import, when)

    @admin.display(description=_("Source"))
    def source_unnamed(self, row: Record) -> str:
        if row.last_import is None:
            return self.source(row)
        return _("Imported %(when)s") % {"when": formats.moment(row.last_import.created_at, language())}

    def source_for(self, request: HttpRequest) -> str:
        """A file's name may tell of other fields."""
        return "source_unnamed" if limits_of(request.user).on(self.model) else "source"

    def selection(self, request: HttpRequest, queryset: QuerySet, action: str, most: int = MAX_BULK_ROWS) -> list[Any]:
        """The selected rows, or none and a message if they are too many, or not all the user's to change."""
        rows = list(queryset[: most + 1])
        if len(rows) > most:
            text = _("Select at most %(most)s rows at a time.") % {"most": formats.number(most, language())}
        elif not are_within(request.user, action, self.model.objects.filter(pk__in=[row.pk for row in rows])):
            text = outside_message()
        else:
            return rows
        self.message_user(request, text, messages.ERROR)
        return []

    def values_of(self, rows: list[Any]) -> list[list[Any]]:
        return [[getattr(row, field.attname) for field in self.opts.fields if field.editable] for row in rows]

    def counted(self, rows: list[Any]) -> dict[str, str]:
        text = ngettext("%(count)s row", "%(count)s rows", len(rows))
        return {"rows": text % {"count": formats.number(len(rows), language())}}

    @admin.action(permissions=["delete"], description=_("Delete the selected rows"))
    def delete_selected(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        """Django's own lists every row, and posts each back as a form field."""
        if not (rows := self.selection(request, queryset, "delete")):
            return None
        if in_use := self.uses(request, rows):
            text = _("Nothing was deleted, since other records refer to these: %(uses)s.") % {"uses": ", ".join(in_use)}
            self.message_user(request, text, messages.ERROR)
            return None
        answer = self.confirm(
            request,
            title=_("Delete %(rows)s?") % self.counted(rows),
            text=_("This can be undone under Changes. To take back a whole file, undo its import instead."),
            button=_("Delete"),
            danger=True,
            about=self.values_of(rows),
        )
        if isinstance(answer, HttpResponse):
            return answer
        self.offer_undo(request, _("Deleted %(rows)s.") % self.counted(rows), self.delete_rows(request, rows))
        return None

    def uses(self, request: Any, rows: list[Any]) -> list[str]:
        """The kinds of record that refer to these rows, and so forbid deleting them."""
        return [
            title_for(request.user, model)
            for model, relation in referrers(self.model)
            if relation.on_delete is models.PROTECT
            and model._base_manager.filter(Q((f"{relation.field.name}__in", rows))).exists()
        ]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Names the kinds of record in the way, where Django would list each of a million readings."""
        if in_use := self.uses(request, list(objs)):
            return [], {}, set(), [capfirst(kind) for kind in in_use]
        return super().get_deleted_objects(objs, request)


class RecordAdmin(SourcedAdmin):
    columns: tuple[str, ...] = ()  # names of the subject's fields
    most_own_columns = 4  # in the list; a row's page has them all
    most_calculated = 4
    form = RecordForm
    paginator: Any = ListPaginator
    formfield_overrides = {
        models.TextField: {"form_class": MultilineField, "widget": UnfoldAdminExpandableTextareaWidget},
        **FIGURE_FIELDS,
    }
    change_list_template = "admin/domains/record_list.html"
    list_filter_submit = True
    actions: list[Any] = ["edit_selected", "delete_selected"]

    def __init__(self, model: type[Record], admin_site: admin.AdminSite) -> None:
        super().__init__(model, admin_site)
        subject = subject_of(model)
        assert subject is not None
        self.subject: Subject = subject
        for field in subject.fields:
            setattr(self, column_name(field), column(subject, field.name))
        stored = [f for f in subject.fields if f.is_stored]
        own = [f.name for f in stored if f.own][: self.most_own_columns]
        self.calculated = [f for f in subject.fields if formula_of(f)]
        own += [f.name for f in self.calculated][: self.most_calculated]
        self.list_display = [column_name(subject.by_name[name]) for name in (*self.columns, *own)]
        self.list_filter = filters_for(subject)
        self.list_select_related = self.autocomplete_fields = [
            f.attr for f in stored if f.kind == Kind.NAME and f.attr != "name"
        ]
        self.search_fields = [
            f"{f.attr}__name" if f.attr in self.autocomplete_fields else f.attr
            for f in stored
            if f.is_dimension or f.kind == Kind.TEXT
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = super().get_queryset(request)
        fields = [f for f in self.subject.fields if is_worked_out(f)]
        if not (fields and can(request.user, "view", self.model)):
            return rows
        return with_calculated(rows, Scope(self.subject, caller_of(request)), self._shown(request, fields))

    def _shown(self, request: HttpRequest, fields: Iterable[Field]) -> list[Field]:
        hidden = hidden_names(request.user, self.subject)
        return [field for field in fields if field.name not in hidden]

    def _as_shown(self, request: HttpRequest) -> Subject:
        shown = tuple(self._shown(request, self.subject.fields))
        return self.subject if shown == self.subject.fields else replace(self.subject, fields=shown)

    def _hidden_entries(self, request: HttpRequest) -> set[str]:
        """What a list and a form call the hidden columns."""
        fields = [
            self.subject.by_name[n] for n in hidden_names(request.user, self.subject) if n in self.subject.by_name
        ]
        stored = [name for f in fields if f.is_stored for name in (f.attr, f.unit_attr * is_measured(f))]
        return {*map(column_name, fields), *stored}

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        hidden = self._hidden_entries(request)
        return [name for name in super().get_list_display(request) if name not in hidden]

    def get_list_filter(self, request: HttpRequest) -> Any:
        hidden = hidden_names(request.user, self.subject)
        return filters_for(self.subject, hidden) if hidden else super().get_list_filter(request)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        for warning in form.warnings:
            self.message_user(request, warning, messages.WARNING)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        only_reads = request.POST.get("action") in (export.__name__ for export in EXPORTS)
        with steady() if only_reads else nullcontext():
            return super().changelist_view(request, extra_context)

    def get_paginator(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        paginator = super().get_paginator(request, *args, **kwargs)
        paginator.request = request
        return paginator

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> Any:
        return RecordList

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        """Also finds names by their aliases, and however they are punctuated."""
        found, _duplicates = super().get_search_results(request, queryset, search_term)
        if key := name_key(search_term):
            for field in (f for f in self.subject.fields if f.kind == Kind.NAME):
                named = self.subject.named_model(field.name).objects.filter(Q(key=key) | Q(aliases__key=key))
                found |= queryset.filter(Q((f"{'pk' if field.attr == 'name' else field.attr}__in", named.values("pk"))))
        return found, False

    def list_context(self, request: HttpRequest, changelist: Any) -> dict[str, Any]:
        may_import, may_define = can_import(request.user, self.model), can(request.user, "view", OwnColumn)
        return {
            **super().list_context(request, changelist),
            "import_url": f"{reverse('admin:domains_import_add')}?kind={self.subject.name}" if may_import else "",
            "definitions_url": reverse("admin:domains_owntable_table", args=[self.subject.name]) if may_define else "",
            "totals": totals(request, self._as_shown(request), changelist.queryset),
            "behind_answer": ROWS in request.GET,
        }

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        """A quantity shares a line with its unit; a reader sees the two as one figure."""
        reading = obj is not None and not self.has_change_permission(request, obj)
        figures = {f.attr: f for f in self.subject.fields if f.is_stored and f.kind == Kind.NUMBER}
        paired = {f.attr: f.unit_attr for f in figures.values() if is_measured(f) or (f.is_money and f.unit_attr)}
        lines: list[Any] = []
        hidden = self._hidden_entries(request)
        fixed = {field.attr for field in self.fixed_figures(request, obj)} if obj else set()
        for name in (name for name in self._editable_names() if name not in hidden | fixed):
            if reading and name in figures:
                lines.append(column_name(figures[name]))
            elif name not in paired.values():
                lines.append((name, paired[name]) if name in paired else name)
        return [*lines, *self.get_readonly_fields(request, obj)]

    def _editable_names(self) -> list[str]:
        """The key first, as people know a row by it."""
        key = [self.subject.by_name[name].attr for name in self.subject.key]
        names = [f.name for f in self.opts.fields if f.editable and not f.primary_key]
        return sorted(names, key=lambda name: key.index(name) if name in key else len(key))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj is None:
            return []
        figures = (*self.fixed_figures(request, obj), *self._shown(request, self.calculated))
        return [*map(column_name, figures), self.source_for(request)]

    def fixed_figures(self, request: HttpRequest, obj: Any) -> list[Field]:
        """The stored figures that follow from other rows, and so are shown but not edited."""
        return []

    def _get_base_actions(self) -> list[Any]:
        return [*map(self.get_action, EXPORTS), *super()._get_base_actions()]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request)
        return {
            name: action for name, action in actions.items() if name != "edit_selected" or self._bulk_fields(request)
        }

    def _bulk_fields(self, request: HttpRequest) -> list[Field]:
        fixed = (*self.subject.key, "currency", "unit")  # these say which row it is, or what its figures mean
        fields = [f for f in self._shown(request, self.subject.fields) if f.is_stored and f.name not in fixed]
        return [f for f in fields if f.kind == Kind.CATEGORY or f.entity in (Entity.ASSET, Entity.RIG)]

    @admin.action(permissions=["change"], description=_("Change a column of the selected rows"))
    def edit_selected(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        if not (rows := self.selection(request, queryset, "change")):
            return None
        answer = self.confirm(
            request,
            title=_("Change %(rows)s") % self.counted(rows),
            text=_("Each row's history keeps its old value, and this can be undone under Changes."),
            button=_("Change"),
            form=partial(BulkEditForm, subject=self.subject, fields=self._bulk_fields(request), user=request.user),
            about=self.values_of(rows),
        )
        if isinstance(answer, HttpResponse):
            return answer
        assert isinstance(answer, BulkEditForm)
        attr, value = answer.cleaned_data["field"], answer.cleaned_data["value"]
        stored, selected = self.opts.get_field(attr), self.model.objects.filter(pk__in=[row.pk for row in rows])
        recording = Recording(request.user, ChangeSet.Action.EDIT, self.model, summary(rows))
        rows = [row for row in rows if getattr(row, attr) != value]
        with recording.watching(selected.all, giving=[stored.attname]):
            _set(selected.filter(pk__in=[row.pk for row in rows]), stored, value)
        require_within(request.user, "change", selected)
        logged = [
            (row, [history.changed([(answer.title_of(attr), str(getattr(row, attr) or ""), str(value or ""))])])
            for row in rows
        ]
        self.log_rows(request, recording.change, logged)
        self.offer_undo(request, _("Changed %(rows)s.") % self.counted(rows), recording.change)
        return None


def _set(rows: QuerySet[Any], field: Any, value: Any) -> None:
    new = {field.name: value} if field.concrete else {"own": own_with(field, value)}
    rows.update(**new, last_import=None)
