"""A document's revisions. One is served; the rest are kept, and their numbers are never used again.

Those functions that take a document run in the caller's transaction, which has noted the change.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from core.models import User
from core.refusals import Refusal
from domains.keys import NAME_LENGTH
from rag import describing, language, tags
from rag.index import changes
from rag.models import Chunk, Content, Document, KeptChunk, Revision, Tag, Text

TEXT_FIELDS = [field.name for field in Text._meta.fields]
_BATCH = 200


def locked(pk: int) -> Document:
    """Note a change to this document, deleted or not, and return it as it is once no one else is changing it."""
    changes.note([pk])
    if document := Document.with_deleted.filter(pk=pk).select_for_update().first():
        return document
    raise Refusal(_("The document has been erased."))


def content_of(revision: Content) -> dict[str, Any]:
    return {field.name: getattr(revision, field.name) for field in Content._meta.fields} | {"file": revision.file.name}


def chunks_of(revision: Document | Revision) -> list[Chunk]:
    """Unsaved copies of its passages."""
    return [Chunk(**text) for text in revision.chunks.values(*TEXT_FIELDS)]


def has_text(document: Document, chunks: list[Chunk]) -> bool:
    return list(document.chunks.values_list("page_no", "snippet")) == [(one.page_no, one.snippet) for one in chunks]


def keep(revision: Document | Revision, under: Document, after: int = 0) -> None:
    """Copy a revision to a document's kept ones, with its number raised by `after`."""
    kept = under.revisions.create(**content_of(revision) | {"revision": after + revision.revision})
    passages = (KeptChunk(revision=kept, **text) for text in revision.chunks.values(*TEXT_FIELDS))
    KeptChunk.objects.bulk_create(passages, batch_size=_BATCH)


def supersede(document: Document, chunks: list[Chunk], origin: str, user: User, /, **content: Any) -> None:
    """Keep the served revision, and serve these chunks and this content as the next."""
    if document.revision and not document.deleted_at:  # deleting it has kept it already
        keep(document, document)
    made = {"revision": document.revision + 1, "origin": origin, "revised_at": timezone.now()}
    for name, value in (content | made | {"revised_by": user.username}).items():
        setattr(document, name, value)
    serve(document, chunks)


def serve(document: Document, chunks: list[Chunk]) -> None:
    """Save a document with these chunks in place of its old ones."""
    if document.pk:
        document.chunks.all().delete()
    document.deleted_at, document.deleted_by, document.joined_to = None, "", None
    _tag_and_save(document, [chunk.snippet for chunk in chunks])
    for chunk in chunks:
        chunk.document = document
    Chunk.objects.bulk_create(chunks, batch_size=_BATCH)


@transaction.atomic
def restore(pk: int, number: int, user: User) -> None:
    """Serve an earlier revision again, as the next one."""
    document = locked(pk)
    earlier = _earlier(document, number)
    title = document.title if document.title_is_fixed else earlier.title
    supersede(document, chunks_of(earlier), Document.Origin.RESTORE, user, **content_of(earlier) | {"title": title})


@transaction.atomic
def erase(pk: int, number: int) -> None:
    """Destroy an earlier revision."""
    earlier = _earlier(locked(pk), number)
    discard(earlier.file.name)
    earlier.delete()


def _earlier(document: Document, number: int) -> Revision:
    earlier = document.revisions.filter(revision=number).first()
    if earlier is None or document.deleted_at:
        raise Refusal(_("Revision %(number)d is no longer there.") % {"number": number})
    return earlier


@transaction.atomic
def retag(pk: int) -> None:
    """Find a document's language, wells and dates again, from its stored chunks."""
    changes.note([pk])
    if document := Document.objects.filter(pk=pk).select_for_update().first():
        _tag_and_save(document, list(document.chunks.values_list("snippet", flat=True)))


def _tag_and_save(document: Document, snippets: list[str]) -> None:
    text = "\n".join([document.title, Path(document.filename).stem, *snippets])
    if document.pk:
        document.tags.all().delete()
    document.language, document.abbreviations = language.language_of(text), tags.abbreviations_in(text)
    document.kind = document.kind or describing.kind_of(document.title, document.filename, snippets)
    document.dated = document.dated or describing.date_of(document.title, document.filename, snippets)
    document.save()
    found = [(Tag.Kind.WELL, key, name) for key, name in tags.wells_in(text).items()][: tags.MOST_TAGS]
    found += [(Tag.Kind.DATE, str(day), str(day)) for day in tags.days_mentioned(text)]
    rows = (Tag(document=document, kind=kind, key=key, label=label[:NAME_LENGTH]) for kind, key, label in found)
    Tag.objects.bulk_create(rows, batch_size=_BATCH)


def discard(*stored: str | None) -> None:
    """After the commit, delete those of these stored files that nothing refers to any more."""

    def delete() -> None:
        for name in filter(None, stored):
            documents = Document.with_deleted.filter(Q(file=name) | Q(incoming=name))
            if not documents.exists() and not Revision.objects.filter(file=name).exists():
                with suppress(OSError):  # a file left behind is served to no one
                    default_storage.delete(name)

    transaction.on_commit(delete)
