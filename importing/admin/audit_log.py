"""The audit log as a file. It is added to the log's page from here, where spreadsheets are written."""

import json
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core import audit
from core.admin.logs import AuditEntryAdmin
from core.models import AuditEntry
from importing.exports import download
from importing.writers import Page

_COLUMNS = ["username", "action", "target", "outcome", "credential", "address", "trace_id"]


@admin.action(permissions=["view"], description=_("Export the selected rows as CSV"))
def export_entries(page: Any, request: HttpRequest, entries: QuerySet[AuditEntry]) -> FileResponse:
    rows = (
        [timezone.localtime(at).isoformat(timespec="seconds"), *texts, json.dumps(detail, ensure_ascii=False)]
        for at, *texts, detail in entries.values_list("at", *_COLUMNS, "detail").iterator()
    )
    name = f"audit-log-{timezone.localdate()}.csv"
    response = download(Page(name, ["at", *_COLUMNS, "detail"], rows), name)
    audit.record(request.user, audit.Action.EXPORT, name, rows=entries.count())
    return response


AuditEntryAdmin.actions = [export_entries]
