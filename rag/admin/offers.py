"""What a document may better be: the next revision of another, or a table."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from unfold.widgets import UnfoldAdminRadioSelectWidget

from core.access import can
from core.models import SiteSettings, User
from domains.models import OwnTable
from domains.models.imports import NEW_TABLE
from importing import uploads
from importing.guessing.labels import label_for_file
from importing.options import NewTable, Options
from rag import extraction
from rag.admin.asking import cancelling_to
from rag.admin.revisions import RevisionPages, page_of
from rag.models import Document


class LookalikeForm(forms.Form):
    verdict = forms.ChoiceField(
        label=gettext_lazy("What is it?"),
        choices=[
            ("revision", gettext_lazy("The next revision: only this one is searched, and the other is kept")),
            ("apart", gettext_lazy("A document of its own: both are searched")),
        ],
        widget=UnfoldAdminRadioSelectWidget,
    )


class OfferPages(RevisionPages):
    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view
        return [
            path("<int:pk>/lookalike/", view(self.lookalike_view), name="rag_document_lookalike"),
            path("<int:pk>/table/", view(self.table_view), name="rag_document_table"),
            *super().get_urls(),
        ]

    def offers(self, document: Any) -> Iterator[str]:
        if document.lookalike:
            text = _("It looks like a new revision of %(document)s.") % {"document": _named(document.lookalike)}
            yield offer(text, reverse("admin:rag_document_lookalike", args=[document.pk]), _("Decide"))
        if document.kind == Document.Kind.RECORDS or _is_unread_workbook(document):
            text = _("As a table, its rows can be counted, added up and filtered. A document is only quoted.")
            yield offer(text, reverse("admin:rag_document_table", args=[document.pk]), _("Make a table of it"))

    def table_view(self, request: Any, pk: int) -> HttpResponse:
        document = get_object_or_404(self.get_queryset(request), pk=pk)
        file = document.incoming or document.file
        name = document.incoming_name if document.incoming else document.filename
        if not may_make_tables(request.user) or not file:
            self.message_user(request, _("You cannot make a table of this document here."), messages.ERROR)
            return redirect(page_of(document))
        text = _("Next, check the columns of %(name)s and choose who sees the table. The document stays as it is.")
        form = self.confirm(request, title=_("Make a table of it"), text=text % {"name": name}, button=_("Go on"))
        if isinstance(form, HttpResponse):
            return cancelling_to(page_of(document), form)
        with file.open() as content:
            return redirect(begin_table(File(content, name), request.user))

    def lookalike_view(self, request: Any, pk: int) -> HttpResponse:
        if not self.has_join_permission(request):
            raise PermissionDenied
        later = self.get_queryset(request).filter(pk=pk).first()
        if not (later and (earlier := later.lookalike)):
            self.message_user(request, _("That has been decided already."), messages.WARNING)
            return redirect("admin:rag_document_changelist")
        names = {"later": _named(later), "earlier": _named(earlier)}
        form = self.confirm(
            request,
            title=_("A new revision?"),
            text=_("%(later)s looks like a new revision of %(earlier)s.") % names,
            button=_("Save"),
            form=LookalikeForm,
            about=[(one.pk, one.revision) for one in (earlier, later)],
        )
        if isinstance(form, HttpResponse):
            return cancelling_to(page_of(later), form)
        if form.cleaned_data["verdict"] == "apart":
            Document.objects.filter(pk=pk).update(may_revise=None)
            return redirect(page_of(later))
        return redirect(page_of(earlier if self.join(request, earlier, [later]) else later))


def may_make_tables(user: User) -> bool:
    return can(user, "add", OwnTable) and not SiteSettings.current().is_demo


def begin_table(file: File, user: User) -> str:
    """Start an import that stores nothing until it is confirmed, and return the address of its first step."""
    options = Options(table=NewTable(label_en=label_for_file(file.name or ""))).stored()
    return reverse("admin:domains_import_columns", args=[uploads.begin(NEW_TABLE, [file], options, user).pk])


def _is_unread_workbook(document: Document) -> bool:
    """One that is too large for a document may well be a table."""
    return bool(document.problem) and extraction.suffix(document.incoming_name) == ".xlsx"


def _named(document: Document) -> str:
    return f"{document.filename or document.title} ({document.doc_id})"


def offer(text: str, address: str, label: str) -> str:
    return format_html('{} <a class="s-link underline" href="{}">{}</a>', text, address, label)
