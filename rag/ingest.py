"""Taking a file in, and reading it."""

import hashlib
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path, PureWindowsPath
from typing import IO, Any, Literal, NamedTuple

from django.contrib.auth.models import Group
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from core import generations, jobs
from core.access import can, operator
from core.models import Job, User
from core.refusals import Forbidden, Refusal
from rag import audiences, chunking, deletion, embedding, extraction, lookalikes, revisions, tags
from rag.arrivals import Arrival, has_left_this_host
from rag.extraction.blocks import Page, Unreadable, printable
from rag.extraction.title import title_of
from rag.index import changes, keywords
from rag.models import READ_JOB, TITLE_LENGTH, Chunk, Document

_NAME_LENGTH = 255
_READING_SHARE = 0.5  # of a job's progress; embedding has the rest
_UNDERWAY = (Document.State.QUEUED, Document.State.READING)

Outcome = Literal["added", "replaced", "unchanged", "restored", "skipped"]


class Received(NamedTuple):
    document: Document
    outcome: Outcome
    notes: list[str]  # for the sender: they name only documents that the sender may see

    @property
    def changed(self) -> bool:
        return self.outcome in ("added", "replaced")


def add_document(
    name: str,
    file: IO[bytes] | File,
    user: User | None = None,
    *,
    groups: Iterable[Group] | None = None,
    queue: bool = False,
    title: str = "",
    doc_id: str = "",
) -> Document:
    """Add a file, or a new revision of the document with this `doc_id`. Raises `Refusal` with the reason if it cannot.

    With `queue`, a worker reads it, and a fault that only reading shows is left in the document's `failure`.
    """
    return receive(name, file, user, groups=groups, queue=queue, title=title, doc_id=doc_id).document


def receive(
    name: str,
    file: IO[bytes] | File,
    user: User | None = None,
    *,
    groups: Iterable[Group] | None = None,
    queue: bool = False,
    title: str = "",
    doc_id: str = "",
    path: str = "",
    replace: bool = False,
    has_left: Callable[[str], bool] = has_left_this_host,
) -> Received:
    """As `add_document`, and tells what became of the file.

    `groups` is empty for everyone, and None if nobody chose. `path` is where a command found the file. With `replace`,
    it is the next revision of the document that has its name.
    """
    name = plain_name(name)
    content = file if isinstance(file, File) else File(file)
    check_file(name, content.size)
    digest = hashlib.sha256()
    for part in content.chunks():
        digest.update(part)
    limit = None if groups is None else audiences.limit_to(groups)
    arrival = Arrival(name, digest.hexdigest(), user or operator(), limit, doc_id, path, replace, has_left)

    stored = default_storage.save(f"documents/{uuid.uuid4().hex}{extraction.suffix(name)}", content)
    try:
        with transaction.atomic():
            generations.bump(changes.DOCUMENTS)  # takes a lock: one file sent twice at once makes one document
            earlier = arrival.document()
            received = _revise(earlier, arrival, queue) if earlier else _add(arrival)
            document = received.document
            if title and (received.changed or doc_id):
                retitle(document, title)
            if received.changed:
                revisions.discard(document.incoming.name)
                deletion.dismiss_failures(document)
                job = _queue_reading(document, stored, user) if queue else None
                _rows(document).update(
                    incoming=stored, incoming_name=name, incoming_checksum=arrival.checksum, problem="", job=job
                )
    except BaseException:
        default_storage.delete(stored)
        raise
    if not received.changed:
        default_storage.delete(stored)
    elif not queue:
        job = jobs.run_now(READ_JOB, user, document=document.pk, file=stored)
        if unread := _rows(document).filter(incoming=stored).first():
            raise Refusal(unread.problem or job.message)
    document.refresh_from_db()
    return received


def plain_name(name: str) -> str:
    return printable(PureWindowsPath(name).name).strip()


def check_file(name: str, size: int) -> None:
    if len(name) > _NAME_LENGTH:
        raise Refusal(_("The file's name is longer than %(most)d characters.") % {"most": _NAME_LENGTH})
    try:
        extraction.check(name, size)
    except Unreadable as error:
        raise Refusal(str(error)) from error


def check_not_reading(document: Document) -> None:
    """A second upload would take the place of the first, which would never become a revision."""
    if document.state in _UNDERWAY:
        message = _("An earlier file for %(doc_id)s is still being read. Send this one when that is done.")
        raise Refusal(message % {"doc_id": document.doc_id})


def _add(arrival: Arrival) -> Received:
    if not can(arrival.sender, "add", Document):
        raise Forbidden(_("You may not add or replace documents."))
    limit, notes = arrival.first_limit()
    if namesakes := arrival.namesakes():
        note = _("It has the file name of %(documents)s, and is kept as a document of its own.")
        notes.append(note % {"documents": namesakes})
    document = Document.objects.create(
        doc_id=arrival.doc_id or uuid.uuid4().hex,
        title=Path(arrival.name).stem,
        filename=arrival.name,
        path=arrival.path,
        path_checksum=arrival.checksum if arrival.path else "",
    )
    if not arrival.doc_id:
        taken = Document.with_deleted.filter(doc_id=f"DOC-{document.pk}").exists()  # by an imported document
        document.doc_id = f"DOC-{document.pk}-{document.doc_id[:4]}" if taken else f"DOC-{document.pk}"
        document.save()
    document.groups.set(map(int, limit))
    return Received(document, "added", notes)


def _revise(document: Document, arrival: Arrival, queue: bool) -> Received:
    """Decide what a file does to the document that it belongs to."""
    unchanged: Outcome = "unchanged"
    if document.deleted_at and not document.deleted_by:
        document, unchanged = deletion.restore(document.pk, arrival.sender), "restored"  # its file is back
    is_new = not document.deleted_at and not _holds(document, arrival, queue)
    if arrival.path:
        renamed = document.path != arrival.path and document.checksum == arrival.checksum
        if renamed and document.filename != arrival.name:
            _rows(document).update(filename=arrival.name)
            revisions.retag(document.pk)
        Document.with_deleted.filter(pk=document.pk).update(path=arrival.path, path_checksum=arrival.checksum)
    if document.deleted_at:
        return Received(document, "skipped", [_("It is among the deleted documents, and can be restored there.")])
    if is_new and not can(arrival.sender, "change", Document):
        raise Forbidden(_("You may not add or replace documents."))
    if is_new and queue and not arrival.path:
        check_not_reading(document)
    notes = _compare_limits(document, arrival, is_new)
    return Received(document, unchanged if not is_new else "replaced" if document.revision else "added", notes)


def _holds(document: Document, arrival: Arrival, queue: bool) -> bool:
    """Tell whether reading this file would add nothing."""
    from rag.extraction import ocr

    if document.incoming and document.incoming_checksum == arrival.checksum:
        return queue and document.state in _UNDERWAY
    if document.checksum == arrival.checksum:
        # The folder's file, put back as it was, withdraws what came from there and has not been read.
        reverted = bool(arrival.path and document.incoming) and document.incoming_checksum == document.path_checksum
        return not reverted and not (document.unread_pages and ocr.available())
    return bool(arrival.path) and document.path_checksum == arrival.checksum


def _compare_limits(document: Document, arrival: Arrival, is_new: bool) -> list[str]:
    """A file never changes a limit, nor goes to people that its sender left out."""
    present = audiences.limit_of(document)
    if arrival.limit is None or arrival.limit == present:
        return []
    if arrival.path and not present:  # a command's --group names these very documents
        audiences.change([document], arrival.limit, arrival.sender)
        return [_("It is now limited to %(groups)s.") % {"groups": audiences.told(arrival.limit)}]
    note = _("%(doc_id)s keeps its audience: %(audience)s. Change that on its page in the admin.")
    note %= {"doc_id": document.doc_id, "audience": audiences.told(present)}
    if is_new and not audiences.is_within(present, arrival.limit):
        raise Refusal(_("Not stored, since groups that you left out would see it.") + f" {note}")
    return [note]


def _queue_reading(document: Document, file: str | None, user: User | None) -> Job:
    return jobs.enqueue(READ_JOB, user, document=document.pk, file=file, lang=translation.get_language())


@jobs.handler(READ_JOB)
def read_document(job: Job) -> None:
    """Read a document's incoming file, and embed it. Each step finds out for itself whether it is still wanted."""
    waiting = Document.objects.filter(pk=job.payload["document"], incoming=job.payload["file"])
    if waiting.update(job=job):
        try:
            with default_storage.open(job.payload["file"]) as file:
                content = file.read()
            with translation.override(job.payload.get("lang") or translation.get_language()):  # the sender's
                pages = extraction.extract(
                    job.payload["file"], content, lambda done: jobs.report_progress(job, done * _READING_SHARE)
                )
        except Unreadable as error:
            waiting.update(problem=str(error))
            raise jobs.PermanentFailure(f"{_named_for_staff(job.payload['document'])}: {error}") from error
        _publish(waiting, pages, content, job.created_by or operator())
    embedding.embed(
        embedding.without_vectors().filter(document=job.payload["document"]),
        lambda done: jobs.report_progress(job, _READING_SHARE + done * (1 - _READING_SHARE)),
    )
    keywords.current(changes.latest())  # so that no search has to wait for it


def _named_for_staff(pk: int) -> str:
    """Those who see the jobs may not see a limited document, nor its file's name."""
    document = Document.with_deleted.get(pk=pk)
    return document.doc_id if document.audiences.exists() else f"{document.incoming_name} ({document.doc_id})"


def _publish(waiting: QuerySet[Document], pages: list[Page], content: bytes, user: User) -> None:
    """Serve the new revision, and keep the old one, in one transaction."""
    wells = tags.wells_in("\n".join(block.text for page in pages for block in page.blocks))
    chunks, checksum = chunking.chunks_of(pages, wells), hashlib.sha256(content).hexdigest()
    if (document := waiting.first()) is None:
        return
    with transaction.atomic():
        changes.note([document.pk])
        if (document := waiting.select_for_update().first()) is None:  # deleted, or revised again, meanwhile
            return
        file, is_same_file = document.incoming.name, checksum == document.checksum
        document.incoming, document.incoming_checksum, document.problem = "", "", ""
        unread_pages = [page.number for page in pages if page.needs_ocr]
        is_first_reading = document.reader < extraction.VERSION
        reading = {"file": file, "unread_pages": unread_pages, "reader": extraction.VERSION}
        if is_same_file and revisions.has_text(document, chunks):
            _renew(document, chunks, reading)
        else:
            filename = document.incoming_name or document.filename
            revisions.supersede(
                document,
                chunks,
                Document.Origin.READ_AGAIN if is_same_file else Document.Origin.FILE,
                user,
                title=document.title if document.title_is_fixed else title_of(pages, filename),
                filename=filename,
                checksum=checksum,
                size=len(content),
                page_count=len(pages),
                dated=document.dated if is_same_file else None,
                **reading,
            )
        if is_first_reading:
            lookalikes.note(document)


def _renew(document: Document, chunks: list[Chunk], reading: dict[str, Any]) -> None:
    """The text is as it was and citations still hold, so it stays the same revision."""
    revisions.discard(document.file.name)
    for name, value in reading.items():
        setattr(document, name, value)
    if list(document.chunks.values_list("heading", flat=True)) == [chunk.heading for chunk in chunks]:
        document.save()
    else:
        revisions.serve(document, chunks)


def retitle(document: Document, title: str) -> None:
    """Give a title that later revisions keep. Search reads the title with every chunk, so their vectors are redone."""
    title = " ".join(printable(title).split())[:TITLE_LENGTH]
    with transaction.atomic():
        if _rows(document).exclude(title=title).update(title=title) and document.revision:
            Chunk.objects.filter(document=document).update(encoder="", width=0, vectors=b"")
            changes.note([document.pk])
        _rows(document).update(title_is_fixed=True)
    document.title, document.title_is_fixed = title, True


def read_by_earlier_releases(documents: QuerySet[Document]) -> QuerySet[Document]:
    """Not those whose text an import has changed since: reading their files would take that back."""
    imported = [Document.Origin.IMPORT, Document.Origin.UNDO]
    return documents.filter(reader__lt=extraction.VERSION, incoming="").exclude(file="").exclude(origin__in=imported)


def read_again(document: Document, user: User) -> Job | None:
    """Queue the file that failed, or else the served one: after installing OCR, say. None if there is no file."""
    with transaction.atomic():
        document = _rows(document).select_for_update().get()
        if not (document.incoming or document.file):
            return None
        if not document.incoming:
            document.incoming, document.incoming_name = document.file.name, document.filename
            document.incoming_checksum = document.checksum
        document.problem = ""
        document.job = _queue_reading(document, document.incoming.name, user)
        document.save()
        deletion.dismiss_failures(document)
    return document.job


def _rows(document: Document) -> QuerySet[Document]:
    return Document.objects.filter(pk=document.pk)
