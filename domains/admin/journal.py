"""Entering what staff do in the journal, and the pages on which they take it back."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, DELETION, LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import translation
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from core.admin import history
from core.admin.base import ReadOnlyAdmin
from core.admin.navigation import Menu, Section
from core.refusals import Refusal
from domains.admin.columns import stored_values
from domains.admin.limited import LimitedAdmin
from domains.journal.recording import Recording, take_turn
from domains.journal.undoing import may_undo, undo, why_not_undo
from domains.models import ChangeSet, Named

SHOWN_ROWS = 50

Logged = tuple[Any, list[Any]]  # a row, and the parts of its message in the history


def undo_url(change: ChangeSet) -> str:
    return reverse("admin:domains_changeset_change", args=[change.pk])


class JournalledAdmin(LimitedAdmin):
    """For rows whose every change can be undone."""

    def changeform_view(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        if request.method != "POST":
            return super().changeform_view(request, *args, **kwargs)
        with transaction.atomic():
            take_turn()
            return super().changeform_view(request, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        action = ChangeSet.Action.EDIT if change else ChangeSet.Action.ADD
        form.recording = Recording(request.user, action, self.model, obj)
        if not change or form.has_changed():
            with form.recording.watching(lambda: self.model.objects.filter(pk=obj.pk)):
                super().save_model(request, obj, form, change)

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        with form.recording.watching(lambda: formset.model.objects.filter(**{formset.fk.name: form.instance})):
            super().save_formset(request, form, formset, change)

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        parts = super().construct_change_message(request, form, formsets, add)
        if form.recording.is_empty:
            return parts
        return self._keep_shown(form.recording.change, [(form.instance, parts)])[0][1]

    def _keep_shown(self, change: ChangeSet, logged: Sequence[Logged]) -> list[Logged]:
        """Keep what the change's page shows, and return the messages with their way to that page."""
        shown = [(str(row), history.message(parts)) for row, parts in logged[:SHOWN_ROWS]]
        change.details |= {"shown": shown, "count": len(logged)}
        change.save()
        return [(row, [*parts, history.undo_link(undo_url(change))]) for row, parts in logged]

    def log_rows(self, request: HttpRequest, change: ChangeSet, logged: Sequence[Logged], flag: int = CHANGE) -> None:
        """Enter a change in its rows' history, and offer to undo it."""
        entries = (
            LogEntry(
                user_id=request.user.pk,
                content_type=get_content_type_for_model(row),
                object_id=row.pk,
                object_repr=str(row)[:200],
                action_flag=flag,
                change_message=history.message(parts),
            )
            for row, parts in self._keep_shown(change, logged)
        )
        LogEntry.objects.bulk_create(entries, batch_size=500)

    def offer_undo(self, request: HttpRequest, text: object, change: ChangeSet) -> None:
        link = format_html('{} <a class="s-link" href="{}">{}</a>', text, undo_url(change), _("Undo…"))
        self.message_user(request, link, messages.SUCCESS)

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        """`delete_rows` does, with their values."""

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_rows(request, [obj])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        self.delete_rows(request, list(queryset))

    @transaction.atomic
    def delete_rows(self, request: HttpRequest, rows: list[Any]) -> ChangeSet:
        recording = Recording(request.user, ChangeSet.Action.DELETE, self.model, summary(rows))
        with translation.override(None):
            logged = [(row, [history.changed([(*value, "") for value in stored_values(row)])]) for row in rows]
        with self._watching_all(recording, [row.pk for row in rows]) as doomed:
            doomed.delete()
        self.log_rows(request, recording.change, logged, DELETION)
        return recording.change

    @contextmanager
    def _watching_all(self, recording: Recording, ids: list[int]) -> Iterator[QuerySet]:
        rows = self.model.objects.filter(pk__in=ids)
        with ExitStack() as stack:
            stack.enter_context(recording.watching(rows.all))
            if issubclass(self.model, Named):
                stack.enter_context(recording.watching(self.model.alias_model().objects.filter(target__in=ids).all))
            yield rows


def summary(rows: list[Any]) -> str:
    return ", ".join(map(str, rows[:3])) + (f" +{len(rows) - 3}" if len(rows) > 3 else "")


@admin.register(ChangeSet)
class ChangeSetAdmin(ReadOnlyAdmin):
    """The rights to a kind of record decide who sees and undoes its changes."""

    menu = Menu(Section.DATA, "undo", 15)
    list_display = ["made_at", "made_by", "action", "kind", "summary", "undone_at"]
    list_display_links = ["made_at", "summary"]
    list_select_related = ["made_by"]
    list_filter = ["action"]
    search_fields = ["summary", "made_by__username"]
    date_hierarchy = "made_at"
    actions = None

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(ChangeSet.kinds_for(request.user))

    @admin.display(description=_("kind"), ordering="model")
    def kind(self, change: ChangeSet) -> str | None:
        return capfirst(change.row_model._meta.verbose_name_plural)

    def change_view(self, request: Any, object_id: str, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if (change := self.get_object(request, object_id)) is None:
            raise Http404
        if request.method == "POST":
            self._undo(request, change)
            return redirect(undo_url(change))
        shown, kind = change.details.get("shown", []), get_content_type_for_model(change.row_model)
        entry = partial(LogEntry, content_type=kind, action_flag=CHANGE, user_id=change.made_by_id)
        entries = [(row, entry(change_message=text)) for row, text in shown]
        context = {
            **self.admin_site.each_context(request),
            **{"opts": self.opts, "original": change, "change": change, "title": capfirst(str(change))},
            "kind": self.kind(change),
            "rows": [(row, history.described(entry, request.user)) for row, entry in entries],
            "more": change.details.get("count", 0) - len(shown),
            "why_not": why_not_undo(change) if may_undo(request.user, change) else _("You may not undo this change."),
        }
        return TemplateResponse(request, "admin/domains/change_set.html", context)

    def _undo(self, request: Any, change: ChangeSet) -> None:
        try:
            with transaction.atomic():
                said = " ".join(undo(change, request.user).sentences())
                self._log_undo(request, change)
        except Refusal as refusal:
            self.message_user(request, _("Nothing was undone. %(reason)s") % {"reason": refusal}, messages.ERROR)
        else:
            self.message_user(request, f"{_('The change is undone.')} {said}", messages.SUCCESS)

    def _log_undo(self, request: Any, change: ChangeSet) -> None:
        """In the history of each row whose history has the change."""
        link = history.message([history.undo_link(undo_url(change))])[1:-1]
        made = LogEntry.objects.filter(content_type=get_content_type_for_model(change.row_model))
        rows = made.filter(action_time__gte=change.made_at, change_message__contains=link)
        text = _("Undid %(change)s.") % {"change": change}
        entries = [
            LogEntry(user_id=request.user.pk, action_flag=CHANGE, change_message=text, **row)
            for row in rows.values("content_type_id", "object_id", "object_repr")
        ]
        LogEntry.objects.bulk_create(entries, batch_size=500)
