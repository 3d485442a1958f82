"""The box that lists the latest records of a well, an asset, a rig or a location."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from core.access import visible
from core.refusals import Refusal
from domains.admin.calculated import with_calculated
from domains.admin.columns import caller_of, is_worked_out, label, text_of
from domains.catalog import SUBJECTS, Kind
from domains.limits import hidden_names
from domains.query import Filter, Query, records
from domains.query.links import admin_url
from domains.query.scope import Scope

SHOWN = 6
LATEST = "admin/domains/latest_rows.html"


def latest(request: HttpRequest, name: str, filters: list[Filter], *columns: str) -> dict[str, Any] | None:
    subject, caller = SUBJECTS[name], caller_of(request)
    if not filters or not visible(request.user, subject.model).exists():
        return None
    hidden = hidden_names(request.user, subject)
    query, fields = Query(subject=name, filters=filters), [subject.by_name[c] for c in columns if c not in hidden]
    try:
        matching = records(query, caller).order_by(*subject.model._meta.ordering or ())
    except Refusal:  # the column that would link them is hidden, or no row has it
        return None
    matching = with_calculated(matching, Scope(subject, caller), filter(is_worked_out, fields))
    named = [f.attr for f in fields if f.kind == Kind.NAME and f.attr != "name"]
    if not (rows := list((matching.select_related(*named) if named else matching)[:SHOWN])):
        return None
    fields = [f for f in fields if any(text_of(f, row) for row in rows)]
    page = f"admin:domains_{subject.model._meta.model_name}_change"
    return {
        "title": subject.label(caller.lang),
        "url": admin_url(query, caller),
        "headers": [label(subject, f.name) for f in fields],
        "rows": [(reverse(page, args=[row.pk]), [text_of(f, row) for f in fields]) for row in rows],
    }
