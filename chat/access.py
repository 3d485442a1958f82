"""Who may see a saved reply. It repeats its sources, so it shows only while its reader may read them."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.urls import Resolver404, resolve

from asking.choices import may_be_offered
from asking.chosen.parameters import subjects_read
from asking.memory import Memory
from chat.limits import has_as_much
from chat.models import Turn
from core.access import can, visible
from core.limits import limits_of
from core.models import User
from domains.catalog import SUBJECTS, Subject
from mcp_router.executor import UnknownTool
from mcp_router.registry import tools_for
from rag.models import Document

Json = dict[str, Any]


def reply_for(reader: User, turn: Turn) -> Json | None:
    """The turn's reply as this reader may see it today, or None if they may not or it has none."""
    reply, is_own = turn.reply, turn.conversation.user_id == reader.pk
    if not reply or not _may_see_choices(reader, turn.memory, is_own):
        return None
    if limits_of(reader) and not has_as_much(reader, turn.limits, _subjects_of(reply)):
        return None
    sources = []
    for source in reply["sources"]:
        if isinstance(source.get("data"), dict) and "retrieved_chunks" in source["data"]:
            # A model may have taken its words from any passage, and the template only from those that it cites.
            found = _open_passages(reader, source["data"], needs_all=any(reply.get("usage", {}).values()))
            if found is None:
                return None
            sources.append(source | {"data": found})
        elif (is_own and _was_turned_away(source)) or _may_read_records(reader, source):
            sources.append(source)
        else:
            return None
    return dict(reply, sources=sources)


def _subjects_of(reply: Json) -> list[Subject]:
    """A reply with no source may offer names from any records."""
    names: set[str] = set()
    for source in reply["sources"]:
        route, data = source["route"], source.get("data")
        names.update(subject.name for subject in subjects_read(route.get("tool")))
        names.update(_inner_subjects(route.get("params")))
        names.update(data.get("summary", {}).get("subjects", ()) if isinstance(data, dict) else ())
    return [subject for subject in SUBJECTS.values() if subject.name in names or not reply["sources"]]


def _may_see_choices(reader: User, memory: Json, is_own: bool) -> bool:
    """A question asked back has no source, and yet offers names from the records."""
    pending = Memory.read(memory).pending
    verdicts = {may_be_offered(choice, reader) for choice in pending.choices} if pending else set()
    if None in verdicts and not is_own:
        verdicts.add(all(can(reader, "view", subject.model) for subject in SUBJECTS.values()))
    return False not in verdicts


def _was_turned_away(source: Json) -> bool:
    return source.get("reason") in ("forbidden", UnknownTool.reason)


def _may_read_records(reader: User, source: Json) -> bool:
    """A refused source counts too, since its error may offer names from its records."""
    route, data = source["route"], source.get("data")
    if route.get("kind") == "rag":  # a search that failed
        return True
    summary = data.get("summary", {}) if isinstance(data, dict) else {}
    subjects = {*summary.get("subjects", ()), *_inner_subjects(route.get("params"))}
    return route.get("tool") in tools_for(reader) and all(
        name in SUBJECTS and can(reader, "view", SUBJECTS[name].model) for name in subjects
    )


def _inner_subjects(params: Any) -> Iterator[str]:
    for key in ("among", "than", "of_event") if isinstance(params, dict) else ():
        if isinstance(params.get(key), dict):
            yield str(params[key].get("subject"))
    for part in params.values() if isinstance(params, dict) else params if isinstance(params, list) else ():
        yield from _inner_subjects(part)


def _open_passages(reader: User, found: Json, needs_all: bool) -> Json | None:
    """A search's result without the passages that are closed to the reader, or None if the answer rests on one."""
    hits, documents = found["retrieved_chunks"], visible(reader, Document)
    known = dict(documents.filter(doc_id__in={hit["doc_id"] for hit in hits}).values_list("doc_id", "pk"))
    kept = [hit for hit in hits if hit["doc_id"] in known and _document_at(hit["url"]) in (None, known[hit["doc_id"]])]
    quoted = {quote["citation"].rpartition("#p")[0] for quote in found.get("quotes", ())}
    closed = [hit for hit in hits if hit not in kept]
    nearest = set(found.get("nearest", ()))
    titles = {hit["title"] for hit in kept} | set(documents.filter(title__in=nearest).values_list("title", flat=True))
    if (closed and needs_all) or not quoted <= {hit["doc_id"] for hit in kept} or not nearest <= titles:
        return None
    closest = [near for near in found.get("closest", ()) if near["url"] in {hit["url"] for hit in kept}]
    return found | {"retrieved_chunks": kept} | ({"closest": closest} if "closest" in found else {})


def _document_at(url: str) -> int | None:
    """The row that a passage came from, since a deleted document's ID may pass to another."""
    try:
        return resolve(urlsplit(url).path).kwargs.get("pk")
    except Resolver404:
        return None
