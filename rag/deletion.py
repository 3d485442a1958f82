"""Deleting a document, or joining it to another; taking that back; and erasing it for good."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from core.access import visible
from core.models import Job, User
from core.refusals import Refusal
from rag import audiences, revisions
from rag.models import READ_JOB, Chunk, Document


@transaction.atomic
def delete(pk: int, user: User | None) -> None:
    """Stop serving a document. With no user, it is because its file has left its folder."""
    document = revisions.locked(pk)
    if document.deleted_at:
        return
    if document.revision:
        revisions.keep(document, document)
    document.chunks.all().delete()
    document.tags.all().delete()
    document.deleted_at, document.deleted_by = timezone.now(), user.username if user else ""
    document.problem = document.failure
    document.save()
    dismiss_failures(document)


def dismiss_failures(document: Document) -> None:
    """Its failed readings need no one's attention any more."""
    failed = Job.objects.filter(kind=READ_JOB, state=Job.State.FAILED, payload__document=document.pk)
    Job.objects.filter(pk__in=list(failed.values_list("pk", flat=True))).delete()


@transaction.atomic
def restore(pk: int, user: User) -> Document:
    """Serve a deleted document again, with the limit that it had. Its passages then await their vectors."""
    document = revisions.locked(pk)
    if not document.deleted_at:
        return document
    last = document.revisions.filter(revision=document.revision).first()
    chunks = revisions.chunks_of(last) if last else []
    if document.joined_to_id:
        _part(document, chunks, revisions.locked(document.joined_to_id), user)
    if not document.deleted_by:  # or the next pruning would delete it again
        document.path = ""
    revisions.serve(document, chunks)
    if last:
        last.delete()
    return document


@transaction.atomic
def erase(pk: int) -> None:
    """Destroy a deleted document, with all its revisions and files."""
    document = revisions.locked(pk)
    if document.deleted_at:
        files = document.revisions.values_list("file", flat=True)
        revisions.discard(document.file.name, document.incoming.name, *files)
        document.delete()


@transaction.atomic
def join(pk: int, earlier_pk: int, user: User) -> None:
    """Make a document's revisions the next ones of an earlier document, and delete it. Restoring it parts them."""
    later, earlier = revisions.locked(pk), revisions.locked(earlier_pk)
    if pk == earlier_pk or any(one.deleted_at or one.incoming or not one.revision for one in (later, earlier)):
        raise Refusal(_("Choose two documents that are ready."))
    if not audiences.is_within(audiences.limit_of(earlier), audiences.limit_of(later)):
        message = _("%(earlier)s is seen by groups that may not see %(later)s. Give them the same audience first.")
        raise Refusal(message % {"earlier": earlier.doc_id, "later": later.doc_id})
    after = earlier.revision
    revisions.keep(earlier, earlier)
    for revision in later.revisions.all():
        revisions.keep(revision, earlier, after)
    title = earlier.title if earlier.title_is_fixed else later.title
    made = {"revision": after + later.revision, "title": title, "revised_at": timezone.now()}
    for name, value in (revisions.content_of(later) | made).items():
        setattr(earlier, name, value)
    _swap_paths(later, earlier)
    revisions.serve(earlier, revisions.chunks_of(later))
    later.joined_to, later.joined_after, later.may_revise = earlier, after, None
    later.save()
    Document.objects.filter(may_revise=later).exclude(pk=earlier.pk).update(may_revise=earlier)
    delete(pk, user)


def _part(later: Document, chunks: list[Chunk], earlier: Document, user: User) -> None:
    """Give the earlier document its own content back, unless it has been revised since or is out of sight."""
    _swap_paths(later, earlier)
    earlier.save()
    is_as_joined = earlier.checksum == later.checksum and revisions.has_text(earlier, chunks)
    if is_as_joined and visible(user, Document).filter(pk=earlier.pk, revisions__revision=later.joined_after).exists():
        revisions.restore(earlier.pk, later.joined_after, user)
        # The copies go, or a limit set on the later document would not cover them.
        joined = Q(revision__range=(later.joined_after + 1, later.joined_after + later.revision))
        earlier.revisions.filter(joined | Q(revision=earlier.revision)).delete()


def _swap_paths(one: Document, other: Document) -> None:
    """So that a command follows the later file, and does not add the earlier one again."""
    one.path, other.path = other.path, one.path
    one.path_checksum, other.path_checksum = other.path_checksum, one.path_checksum
