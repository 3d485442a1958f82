"""The catalog and the documents, as MCP resources."""

import json
import re
from collections.abc import Collection
from itertools import groupby
from typing import Any
from urllib.parse import quote, unquote

from django.conf import settings
from mcp import types

from core import audit
from core.access import can, visible
from core.caller import Caller
from core.refusals import Refusal
from domains.catalog import SUBJECTS, Subject
from domains.keys import NAME_LENGTH
from domains.limits import hidden_names
from domains.units import unit_symbols
from mcp_router.tools.queries import PREFIX
from rag.models import Chunk, Document

CATALOG = "sumur://catalog"
DOCUMENTS = "sumur://documents/"
PAGE_SIZE = 200
MAX_CHARACTERS = 400_000
_DOCUMENT_URI = re.compile(rf"{DOCUMENTS}(?P<doc_id>[^/]+)(?:/pages/(?P<page>\d{{1,6}}))?")


def list_resources(caller: Caller, params: types.PaginatedRequestParams | None) -> types.ListResourcesResult:
    cursor = (params and params.cursor) or ""
    if cursor and not re.fullmatch(r"\d{1,18}", cursor, re.ASCII):
        raise Refusal("cursor: not one that this server gave")
    following = visible(caller.user, Document).filter(revision__gt=0, pk__gt=int(cursor or 0)).order_by("pk")
    documents = list(following.only("doc_id", "title")[:PAGE_SIZE])
    about = "The subjects that you may query, with their fields, units and ratios."
    catalog = types.Resource(uri=CATALOG, name="catalog", description=about, mime_type="application/json")
    listed = [
        types.Resource(uri=DOCUMENTS + quote(d.doc_id, safe=""), name=d.doc_id, title=d.title, mime_type="text/plain")
        for d in documents
    ]
    return types.ListResourcesResult(
        resources=listed if cursor else [catalog, *listed],
        next_cursor=str(documents[-1].pk) if len(documents) == PAGE_SIZE else None,
    )


def list_templates(caller: Caller, params: Any) -> types.ListResourceTemplatesResult:
    templates = {
        "document": (DOCUMENTS + "{doc_id}", "A document's text, page by page."),
        "page": (DOCUMENTS + "{doc_id}/pages/{page_no}", "One page: what the citation <doc_id>#p<page_no> points to."),
    }
    return types.ListResourceTemplatesResult(
        resource_templates=[
            types.ResourceTemplate(name=name, uri_template=template, description=about, mime_type="text/plain")
            for name, (template, about) in templates.items()
        ]
    )


def read_resource(caller: Caller, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    uri = str(params.uri)
    text, media_type = (_catalog(caller), "application/json") if uri == CATALOG else (_text(uri, caller), "text/plain")
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, text=text, mime_type=media_type)])


def _catalog(caller: Caller) -> str:
    subjects = {
        name: _described(s, hidden_names(caller.user, s))
        for name, s in SUBJECTS.items()
        if can(caller.user, "view", s.model)
    }
    return json.dumps({"time_zone": settings.TIME_ZONE, "today": caller.today.isoformat(), "subjects": subjects})


def _described(subject: Subject, hidden: Collection[str]) -> dict[str, Any]:
    def units(item: Any) -> dict[str, list[str]]:
        known = unit_symbols(item.quantity) if item.quantity else [item.unit] if item.unit else []
        return {"units": known} if known else {}

    return {
        "tool": PREFIX + subject.name,
        "about": subject.words["about"],
        "period_applies_to": subject.time or None,
        "fields": {
            f.name: {"kind": f.kind, "label": subject.label("en", f.name)} | units(f)
            for f in subject.fields
            if f.name not in hidden
        },
        "ratios": {
            r.name: {"label": subject.label("en", r.name)} | units(r) for r in subject.ratios if r.name not in hidden
        },
    }


def _text(uri: str, caller: Caller) -> str:
    """A hidden document and a missing one get the same answer."""
    parts = _DOCUMENT_URI.fullmatch(uri)
    doc_id, text = unquote(parts["doc_id"]) if parts else "", ""
    chunks = visible(caller.user, Chunk).filter(document__doc_id=doc_id)
    if parts and parts["page"]:
        chunks = chunks.filter(page_no=int(parts["page"]))
    with audit.recording(caller.user, audit.Action.DOWNLOAD, doc_id[:NAME_LENGTH], uri=uri[:2000], via="mcp"):
        if not parts or not chunks.exists():
            raise Refusal(f"Resource not found: {uri}")
    rows = chunks.order_by("page_no", "position").values_list("page_no", "snippet")
    for page, passages in groupby(rows, key=lambda row: row[0]):
        if len(text) > MAX_CHARACTERS:
            return text + f"[Cut here. Read on at {uri}/pages/{page}]"
        text += "\n".join([f"[{doc_id}#p{page}]", *(snippet for _, snippet in passages)]) + "\n\n"
    return text
