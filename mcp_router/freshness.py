"""Adding to a tool's result what the feeds behind it have failed to bring."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Model
from pydantic import BaseModel

from core.caller import Caller
from domains.catalog import subject_of
from domains.query import Period, Query
from importing.freshness import caveats
from mcp_router.notes import with_notes
from mcp_router.plans import DOCUMENTS

_DOCUMENT_TOOLS = ("rag_search_v2", "answer_with_docs")


def qualified(result: Any, tool: str, reads: Iterable[type[Model]], params: BaseModel, caller: Caller) -> Any:
    """The result, as JSON, with its feeds' caveats."""
    if isinstance(result, list):
        return with_notes(result, caveats(_kinds(reads), caller))
    if not isinstance(result, dict):
        return result
    kinds = {DOCUMENTS} if tool in _DOCUMENT_TOOLS else _kinds(reads)
    if "columns" not in result:
        return with_caveats(result, caveats(kinds, caller))
    inner = [query.subject for query in params.inner_queries()] if isinstance(params, Query) else []
    kinds |= {result.get("subject", ""), *result.get("summary", {}).get("subjects", ()), *inner} - {""}
    return with_caveats(result, caveats(kinds, caller, None if inner else _end(params, result.get("covers"))))


def with_caveats(result: dict[str, Any], found: list[str]) -> dict[str, Any]:
    """They join its `notes`, and stand apart too, so that an answer from several results can give each once."""
    return with_notes(result | {"feed_notes": found}, found) if found else result


def _kinds(reads: Iterable[type[Model]]) -> set[str]:
    return {subject.name for subject in map(subject_of, reads) if subject}


def _end(params: BaseModel, covers: list[str] | None) -> datetime | None:
    """Of all that it is about. None where that is open, or lies past the newest record, and so may be yet to come."""
    periods = [getattr(params, "period", None), *(params.compare_with if isinstance(params, Query) else ())]
    ends = [period.end for period in periods if isinstance(period, Period) and period.end]
    if len(ends) < len(periods) or not covers:
        return None
    return max(ends) if max(ends).date().isoformat() <= covers[1] else None
