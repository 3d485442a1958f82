"""The `doc_chunks` import kind: text that is already split into passages."""

from collections import defaultdict
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from core import generations, jobs
from core.models import User
from core.refusals import Forbidden, Refusal
from domains.catalog import Kind
from domains.keys import NAME_LENGTH
from domains.models import Import
from importing.kinds import ImportField, ImportKind
from importing.stores import Store
from rag import deletion, language, revisions, upkeep
from rag.extraction.blocks import printable
from rag.index import changes
from rag.models import TITLE_LENGTH, Chunk, Document, ImportedPart, readable_by

Row = dict[str, Any]
Parts = dict[str, list[str]]  # each page's snippets under its number, and the title and address under their names

_NAMED = 5


def write(rows: list[Row], user: User, source: Import | None) -> tuple[int, int]:
    """Each page in the file replaces that page of its document. Return how many rows were new and how many changed."""
    if source:
        generations.bump(changes.DOCUMENTS)  # its lock keeps what is read here from changing
    by_document: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_document[row["doc_id"]].append(row)
    created = updated = 0
    changed = []
    for doc_id, own in by_document.items():
        document = _document(doc_id, user)
        stored, given = _stored(document), _given(own)
        differing = {part: value for part, value in given.items() if stored.get(part, []) != value}
        new = sum(len(snippets) for page, snippets in _pages(differing).items() if str(page) not in stored)
        created += new
        updated += (len(own) if differing.keys() & {"title", "url"} else _count(differing)) - new
        if source is None:
            continue
        if differing:
            _store(document, stored, stored | given, Document.Origin.IMPORT, user)
            changed.append(document.pk)
        held = (
            ImportedPart(source=source, document=document, part=part, before=stored.get(part, []), after=value)
            for part, value in given.items()
        )
        if document.pk:
            ImportedPart.objects.bulk_create(held, batch_size=100)
    if changed:
        changes.note(changed)
    return created, updated


def why_not_undo(source: Import) -> str:
    if ImportedPart.objects.filter(source=source).exists():
        return ""
    return _("It kept no record of what it changed. Delete its rows instead.")


def undo(source: Import, user: User) -> list[str]:
    """Put back each part that nothing later holds. A document left with no pages is deleted."""
    parts = ImportedPart.objects.filter(source=source)
    documents = Document.with_deleted.filter(pk__in=parts.values("document")).order_by("pk")
    changes.note(documents.values_list("pk", flat=True))
    if documents.count() != documents.filter(readable_by(user)).count():
        raise Forbidden(_("It wrote to a document that is limited to groups that you are not in."))
    kept = [document.doc_id for document in documents if not _take_back(document, source, user)]
    parts.delete()
    jobs.enqueue(upkeep.PREPARE_JOB, user)
    note = ngettext(
        "Some of %(count)d document is kept, since a later import or edit also holds it: %(documents)s.",
        "Some of %(count)d documents is kept, since a later import or edit also holds it: %(documents)s.",
        len(kept),
    )
    named = ", ".join(kept[:_NAMED]) + (", …" if kept[_NAMED:] else "")
    return [note % {"count": len(kept), "documents": named}] if kept else []


def _take_back(document: Document, source: Import, user: User) -> bool:
    """Undo what the import did to this document, and tell whether all of it could be."""
    own = {part.part: part for part in document.imported_parts.filter(source=source)}
    later = document.imported_parts.filter(pk__gt=max(part.pk for part in own.values()))
    heirs = {part.part: part for part in later.reverse()}  # the first import to hold each part after this one
    stored = _stored(document)
    wanted, is_whole = dict(stored), True
    for name, part in own.items():
        if part.before == part.after:
            continue
        heir = heirs.get(name)
        if heir and heir.before == part.after:  # so that undoing that one too leads back to before both
            heir.before = part.before
            heir.save()
        if heir or document.filename or document.deleted_at or stored.get(name, []) != part.after:
            is_whole = False
        else:
            wanted[name] = part.before
    if wanted != stored and not _count(wanted):
        deletion.delete(document.pk, user)
    elif wanted != stored:
        _store(document, stored, wanted, Document.Origin.UNDO, user)
    return is_whole


def _document(doc_id: str, user: User) -> Document:
    document = Document.with_deleted.filter(doc_id=doc_id).first()
    if document is None:
        return Document(doc_id=doc_id, title=doc_id, title_is_fixed=True)
    if not Document.with_deleted.filter(readable_by(user), pk=document.pk).exists():
        raise Forbidden(_("You may not use the ID %(doc_id)s.") % {"doc_id": doc_id})
    if document.filename:
        raise Refusal(_("%(doc_id)s is the ID of an uploaded file. Use another.") % {"doc_id": doc_id})
    return document


def _stored(document: Document) -> Parts:
    """A deleted document starts afresh under its ID, with only its limit and its earlier revisions."""
    if not document.pk or document.deleted_at:
        return {"title": [document.doc_id], "url": [""]}
    parts = {"title": [document.title], "url": [document.source_url]}
    for page_no, snippet in document.chunks.values_list("page_no", "snippet"):
        parts.setdefault(str(page_no), []).append(snippet)
    return parts


def _given(rows: list[Row]) -> Parts:
    """The title and address come from the first row that has each."""
    parts: Parts = {}
    for row in rows:
        page = parts.setdefault(str(int(row["page_no"])), [])
        if snippet := "\n".join(language.sentences(printable(row["snippet"]))):
            page.append(snippet)
        if row.get("title"):
            parts.setdefault("title", [" ".join(row["title"].split())])
        if row.get("url"):
            parts.setdefault("url", [row["url"]])
    return parts


def _pages(parts: Parts) -> dict[int, list[str]]:
    return {int(part): snippets for part, snippets in parts.items() if part.isdecimal() and snippets}


def _count(parts: Parts) -> int:
    return sum(map(len, _pages(parts).values()))


def _store(document: Document, stored: Parts, wanted: Parts, origin: Document.Origin, user: User) -> None:
    pages, (title,), (url,) = _pages(wanted), wanted["title"], wanted["url"]
    passages = [(page_no, snippet) for page_no in sorted(pages) for snippet in pages[page_no]]
    chunks = [Chunk(position=at, page_no=page_no, snippet=snippet) for at, (page_no, snippet) in enumerate(passages)]
    if pages == _pages(stored):
        document.title, document.source_url = title, url
        revisions.serve(document, chunks)
    else:
        page_count = max(pages, default=1)
        revisions.supersede(document, chunks, origin, user, title=title, source_url=url, page_count=page_count)


DOC_CHUNKS = ImportKind(
    "doc_chunks",
    gettext_lazy("document passages"),
    model=Document,
    key=("doc_id", "page_no", "snippet"),
    required=("doc_id", "page_no", "snippet"),
    fields=(
        ImportField("doc_id", Kind.ID, max_length=NAME_LENGTH),
        ImportField("page_no", Kind.NUMBER, bounds=(1, 1_000_000)),
        ImportField("snippet", Kind.TEXT),
        ImportField("title", Kind.TEXT, max_length=TITLE_LENGTH),
        ImportField("url", Kind.TEXT, max_length=2000),
    ),
    store=Store(write=write, why_not_undo=why_not_undo, undo=undo, finish=upkeep.catch_up),
)
