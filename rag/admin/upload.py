"""The page on which documents are uploaded."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core.admin.base import GatedAdmin
from core.refusals import Refusal
from rag import extraction, ingest
from rag.admin.forms import UploadForm
from rag.admin.offers import begin_table, may_make_tables, offer


class UploadPage(GatedAdmin):
    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
        if not form.is_valid():
            context = {"opts": self.opts, "title": _("Upload documents"), "form": form}
            return TemplateResponse(request, "admin/rag/upload.html", self.admin_site.each_context(request) | context)
        files, groups, namesake = (form.cleaned_data[name] for name in ("file", "groups", "namesake"))
        # Of two files with one name, nothing says which is the revision.
        names = Counter(ingest.plain_name(file.name) for file in files)
        queued = sum(
            self._take(request, file, groups, replace=namesake == "revise" and names[ingest.plain_name(file.name)] == 1)
            for file in files
        )
        if queued:
            text = ngettext("%d file is being read.", "%d files are being read.", queued)
            self.message_user(request, text % queued, messages.SUCCESS)
        return redirect("admin:rag_document_changelist")

    def _take(self, request: Any, file: Any, groups: Any, replace: bool) -> bool:
        """Say what became of a file, and tell whether it is to be read."""
        if extraction.suffix(file.name) in extraction.TABLES_ONLY and may_make_tables(request.user):
            text = _("%(name)s holds records, and is not stored as a document.") % {"name": file.name}
            address = begin_table(file, request.user)
            self.message_user(request, offer(text, address, _("Make a table of it")), messages.WARNING)
            return False
        try:
            received = ingest.receive(file.name, file, request.user, groups=groups, queue=True, replace=replace)
        except Refusal as refusal:
            self.message_user(request, f"{file.name}: {refusal}", messages.ERROR)
            return False
        document, outcome, notes = received
        names = {"name": file.name, "doc_id": document.doc_id}
        if outcome == "added":
            self.log_addition(request, document, [{"added": {}}])
        elif outcome == "replaced":
            self.log_change(request, document, [{"changed": {"fields": ["New revision"]}}])
            self.message_user(request, _("%(name)s will be the next revision of %(doc_id)s.") % names)
        else:
            self.message_user(request, _("%(name)s is already here, unchanged, as %(doc_id)s.") % names)
        if notes:
            self.message_user(request, f"{file.name}: {' '.join(notes)}", messages.WARNING)
        return received.changed
