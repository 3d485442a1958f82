"""Giving chunks their vectors. It follows publication, so that keyword search never waits for it."""

from collections.abc import Callable
from itertools import islice

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from rag import encoders
from rag.index import changes
from rag.models import Chunk
from rag.search import passage

Progress = Callable[[float], None]

_CHUNKS_A_BATCH = 64


def without_vectors() -> QuerySet[Chunk]:
    return Chunk.objects.filter(encoder="")


def from_other_encoders() -> QuerySet[Chunk]:
    return Chunk.objects.exclude(encoder__in=["", encoders.encoder_name()])


def embed(chunks: QuerySet[Chunk], progress: Progress = lambda fraction: None) -> int:
    """Store the current encoder's vectors for these chunks, if there is an encoder. Return how many."""
    pks = list(chunks.order_by("pk").values_list("pk", flat=True))
    encoder = encoders.encoder() if pks else None
    if encoder is None:
        return 0
    remaining, done = iter(pks), 0
    while some := list(islice(remaining, _CHUNKS_A_BATCH)):
        # Filtered again: meanwhile a chunk may have been deleted, or embedded by another worker.
        if batch := list(chunks.filter(pk__in=some).select_related("document").defer("vectors", "boxes")):
            encoded = encoder.encode_passages([passage(chunk) for chunk in batch])
            with transaction.atomic():
                changes.note({chunk.document_id for chunk in batch})
                for chunk, vectors in zip(batch, encoded, strict=True):
                    stored = vectors.astype(np.float16).tobytes()
                    Chunk.objects.filter(pk=chunk.pk).update(
                        encoder=encoder.name, width=vectors.shape[1], vectors=stored
                    )
        done += len(some)
        progress(done / len(pks))
    return done
