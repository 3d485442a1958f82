"""The log of changed documents. An index remembers its place in it, and so reads only what is new."""

from collections.abc import Iterable, Iterator
from itertools import islice

from django.db import transaction
from django.db.models import QuerySet

from core import generations
from rag.models import Change, Chunk

DOCUMENTS = "documents"
_KEPT = 200_000  # an index that is further behind starts afresh
_DOCUMENTS_A_QUERY = 500


def note(document_pks: Iterable[int]) -> None:
    """Call this in the transaction that changes these documents."""
    with transaction.atomic():
        # The bump locks a row until the commit, so that changes become visible in the order of their ids.
        generations.bump(DOCUMENTS)
        mark = generations.current(DOCUMENTS)
        Change.objects.bulk_create((Change(document_pk=pk, mark=mark) for pk in document_pks), batch_size=400)
        if newest := Change.objects.last():
            Change.objects.filter(pk__lt=newest.pk - _KEPT).delete()


def latest() -> str:
    return str(Change.objects.last() or "")


def since(place: str) -> list[int] | None:
    """The documents changed after this place, or None if the log does not know the place."""
    pk, _, mark = place.partition(":")
    if not pk.isdigit() or not Change.objects.filter(pk=pk, mark=mark).exists():
        return None
    return list(Change.objects.filter(pk__gt=pk).values_list("document_pk", flat=True).distinct())


def chunks_of(document_pks: list[int] | None) -> Iterator[QuerySet[Chunk]]:
    """The chunks of these documents, or of all, a bounded batch at a time."""
    chunks = Chunk.objects.order_by()
    remaining = iter(chunks.values_list("document", flat=True).distinct() if document_pks is None else document_pks)
    while batch := list(islice(remaining, _DOCUMENTS_A_QUERY)):
        yield chunks.filter(document__in=batch)
