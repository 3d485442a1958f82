"""A document's life: added, read, replaced, limited and removed. Nothing else writes documents or their chunks."""

import hashlib
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from django.contrib.auth.models import Group
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from core import generations, jobs
from core.access import can, visible
from core.models import Job, User
from core.refusals import Forbidden, Refusal
from domains.keys import NAME_LENGTH
from rag import chunking, embedding, extraction, language, tags
from rag.extraction.blocks import Page, Unreadable, printable
from rag.extraction.title import title_of
from rag.index import changes, keywords
from rag.models import TITLE_LENGTH, Chunk, Document, Tag

READ_JOB = "read_document"

_NAME_LENGTH = 255
_READING_SHARE = 0.5  # of a job's progress; embedding has the rest


class Received(NamedTuple):
    document: Document
    changed: bool


def add_document(
    name: str,
    file: IO[bytes] | File,
    user: User | None = None,
    *,
    groups: Iterable[Group] = (),
    queue: bool = False,
    title: str = "",
    doc_id: str = "",
) -> Document:
    """Add a file, or a new revision of the document of that name. Raises `Refusal` with the reason if it cannot be.

    With `queue`, a worker reads it, and a fault that only reading shows is left in the document's `failure`.
    """
    return receive(name, file, user, groups=groups, queue=queue, title=title, doc_id=doc_id).document


def receive(
    name: str,
    file: IO[bytes] | File,
    user: User | None = None,
    *,
    groups: Iterable[Group] = (),
    queue: bool = False,
    title: str = "",
    doc_id: str = "",
    path: str = "",
) -> Received:
    """As `add_document`, and tells whether the file was new or changed. `path` is where a command found it."""
    name = printable(PureWindowsPath(name).name).strip()
    content = file if isinstance(file, File) else File(file)
    check_file(name, content.size)
    digest = hashlib.sha256()
    for part in content.chunks():
        digest.update(part)
    checksum = digest.hexdigest()

    stored = default_storage.save(f"documents/{uuid.uuid4().hex}{extraction.suffix(name)}", content)
    try:
        with transaction.atomic():
            generations.bump(changes.DOCUMENTS)  # takes a lock: two uploads of one name make one document
            document = _earlier(name, checksum, doc_id, path) or Document(doc_id=doc_id, title=Path(name).stem)
            _check_rights(document, user)
            changed = not _holds(document, checksum)
            _describe(document, name, title, path, changed)
            if groups := list(groups):  # adding a file again never lifts a limit
                document.groups.set(groups)
            _discard(document.incoming.name, "" if changed else stored)
            job = jobs.enqueue(READ_JOB, user, document=document.pk, file=stored) if changed and queue else None
            _rows(document).update(incoming=stored if changed else "", problem="", job=job)
    except BaseException:
        default_storage.delete(stored)
        raise
    if changed and not queue:
        job = jobs.run_now(READ_JOB, user, document=document.pk, file=stored)
        if _rows(document).filter(incoming=stored).exists():
            raise Refusal(job.message)
    document.refresh_from_db()
    return Received(document, changed)


def check_file(name: str, size: int) -> None:
    if len(name) > _NAME_LENGTH:
        raise Refusal(_("The file's name is longer than %(most)d characters.") % {"most": _NAME_LENGTH})
    try:
        extraction.check(name, size)
    except Unreadable as error:
        raise Refusal(str(error)) from error


def _earlier(name: str, checksum: str, doc_id: str, path: str) -> Document | None:
    """The document that this file revises. Files of one name in two folders are two documents."""
    if doc_id:
        return Document.objects.filter(doc_id=doc_id).first()
    namesakes = list(Document.objects.filter(filename=name).order_by("pk"))
    matches = [document for document in namesakes if document.path == path]
    if not path:
        return next(iter(matches or namesakes[:1] * (len(namesakes) == 1)), None)
    moved = [document for document in namesakes if not document.path or not Path(document.path).exists()]
    same = [document for document in moved if document.checksum == checksum]
    return next(iter(matches or same or moved), None)


def _check_rights(document: Document, user: User | None) -> None:
    if user is None:
        return
    if not can(user, "change" if document.pk else "add", Document):
        raise Forbidden(_("You may not add or replace documents."))
    if document.pk and not visible(user, Document).filter(pk=document.pk).exists():
        raise Forbidden(_("You may not add a file of this name. Rename it."))


def _holds(document: Document, checksum: str) -> bool:
    """Tell whether reading this file again would give what is stored."""
    from rag.extraction import ocr

    return document.checksum == checksum and not (document.unread_pages and ocr.available())


def _describe(document: Document, name: str, title: str, path: str, changed: bool) -> None:
    document.filename = document.filename if document.revision and changed else name
    document.incoming_name, document.path = name, path or document.path
    if not document.doc_id:
        document.doc_id = uuid.uuid4().hex
        document.save()
        taken = Document.objects.filter(doc_id=f"DOC-{document.pk}").exists()  # by an imported document
        document.doc_id = f"DOC-{document.pk}-{document.doc_id[:4]}" if taken else f"DOC-{document.pk}"
    document.save()
    if title:
        retitle(document, title)


@jobs.handler(READ_JOB)
def read_document(job: Job) -> None:
    """Read a document's incoming file, and embed it. Each step finds out for itself whether it is still wanted."""
    waiting = Document.objects.filter(pk=job.payload["document"], incoming=job.payload["file"])
    if waiting.update(job=job):
        try:
            with default_storage.open(job.payload["file"]) as file:
                content = file.read()
            pages = extraction.extract(
                job.payload["file"], content, lambda done: jobs.report_progress(job, done * _READING_SHARE)
            )
        except Unreadable as error:
            waiting.update(problem=str(error))
            raise jobs.PermanentFailure(str(error)) from error
        _publish(waiting, pages, content)
    embedding.embed(
        embedding.without_vectors().filter(document=job.payload["document"]),
        lambda done: jobs.report_progress(job, _READING_SHARE + done * (1 - _READING_SHARE)),
    )
    keywords.current(changes.latest())  # so that no search has to wait for it


def _publish(waiting: QuerySet[Document], pages: list[Page], content: bytes) -> None:
    """Put the new revision in the old one's place, in one transaction."""
    chunks = chunking.chunks_of(pages)
    if (document := waiting.first()) is None:
        return
    with transaction.atomic():
        changes.note([document.pk])
        if (document := waiting.select_for_update().first()) is None:  # deleted, or revised again, meanwhile
            return
        _discard(document.file.name)
        document.file, document.incoming, document.problem = document.incoming.name, "", ""
        document.filename = document.incoming_name or document.filename
        document.checksum, document.size = hashlib.sha256(content).hexdigest(), len(content)
        document.page_count, document.unread_pages = len(pages), [page.number for page in pages if page.needs_ocr]
        document.title = document.title if document.title_is_fixed else title_of(pages, document.filename)
        document.revision += 1
        store_revision(document, chunks)


def store_revision(document: Document, chunks: list[Chunk]) -> None:
    """Save a document with these chunks in place of its old ones, within a transaction that notes the change."""
    if document.pk:
        document.chunks.all().delete()
    _tag_and_save(document, [chunk.snippet for chunk in chunks])
    for chunk in chunks:
        chunk.document = document
    Chunk.objects.bulk_create(chunks, batch_size=200)


@transaction.atomic
def retag(pk: int) -> None:
    """Find a document's language, wells and dates again, from its stored chunks."""
    changes.note([pk])
    if document := Document.objects.filter(pk=pk).select_for_update().first():
        _tag_and_save(document, document.chunks.values_list("snippet", flat=True))


def _tag_and_save(document: Document, snippets: Iterable[str]) -> None:
    text = "\n".join([document.title, Path(document.filename).stem, *snippets])
    if document.pk:
        document.tags.all().delete()
    document.language, document.abbreviations = language.language_of(text), tags.abbreviations_in(text)
    document.save()
    found = [(Tag.Kind.WELL, key, name) for key, name in tags.wells_in(text).items()][: tags.MOST_TAGS]
    found += [(Tag.Kind.DATE, str(day), str(day)) for day in tags.days_mentioned(text)]
    rows = (Tag(document=document, kind=kind, key=key, label=label[:NAME_LENGTH]) for kind, key, label in found)
    Tag.objects.bulk_create(rows, batch_size=200)


def retitle(document: Document, title: str) -> None:
    """Give a title that later revisions keep. Search reads the title with every chunk, so their vectors are redone."""
    title = " ".join(printable(title).split())[:TITLE_LENGTH]
    with transaction.atomic():
        if _rows(document).exclude(title=title).update(title=title) and document.revision:
            Chunk.objects.filter(document=document).update(encoder="", width=0, vectors=b"")
            changes.note([document.pk])
        _rows(document).update(title_is_fixed=True)
    document.title, document.title_is_fixed = title, True


def read_again(document: Document, user: User) -> bool:
    """Queue the file that failed, or else the served one: after installing OCR, say. False if there is no file."""
    with transaction.atomic():
        document = _rows(document).select_for_update().get()
        if not (document.incoming or document.file):
            return False
        stored = document.incoming.name
        if not stored:
            with document.file.open() as file:
                stored = default_storage.save(f"documents/{uuid.uuid4().hex}{extraction.suffix(file.name)}", file)
        job = jobs.enqueue(READ_JOB, user, document=document.pk, file=stored)
        _rows(document).update(incoming=stored, problem="", job=job)
    return True


def remove(documents: QuerySet[Document]) -> None:
    for pk in list(documents.values_list("pk", flat=True)):
        with transaction.atomic():
            changes.note([pk])
            if document := Document.objects.filter(pk=pk).select_for_update().first():
                _discard(document.file.name, document.incoming.name)
                document.delete()


def _discard(*stored: str | None) -> None:
    def delete() -> None:
        for name in filter(None, stored):
            with suppress(OSError):  # a file left behind is served to no one
                default_storage.delete(name)

    transaction.on_commit(delete)


def _rows(document: Document) -> QuerySet[Document]:
    return Document.objects.filter(pk=document.pk)
