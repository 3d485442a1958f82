"""Embeddings from an OpenAI-compatible server."""

from collections.abc import Iterator, Sequence

import numpy as np
from django.conf import settings

from core import tracing
from core.llm import ModelFailure, Usage, client, model_call

# OpenAI takes 8,192 tokens an input, and 2,048 inputs or 300,000 tokens a request. No token is shorter than a byte.
MAX_INPUT_BYTES = 8000
MAX_BATCH_BYTES = 280_000
_TOO_MANY = (400, 413, 422)


def is_configured() -> bool:
    return bool(settings.OPENAI_EMBED_MODEL)


def embed(texts: Sequence[str]) -> np.ndarray:
    """Return a float32 row of unit length for each text, or raise ModelFailure."""
    rows = [row for batch in _batches(texts) for row in _embed_or_halve(batch)]
    if len({len(row) for row in rows}) > 1:
        raise ModelFailure("The model's server sent vectors of different lengths.")
    vectors = np.array(rows, dtype=np.float32) if rows else np.empty((0, 0), dtype=np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        encoded = text.encode()[:MAX_INPUT_BYTES] or b" "  # an empty input is refused
        if len(batch) >= settings.OPENAI_EMBED_BATCH or size + len(encoded) > MAX_BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(encoded.decode(errors="ignore"))
        size += len(encoded)
    if batch:
        yield batch


def _embed_or_halve(batch: list[str]) -> list[list[float]]:
    """Servers differ in how many texts they take at once, and some take only ten."""
    try:
        return _embed_batch(batch)
    except ModelFailure as failure:
        if failure.status not in _TOO_MANY or len(batch) == 1:
            raise
    half = len(batch) // 2
    return [*_embed_or_halve(batch[:half]), *_embed_or_halve(batch[half:])]


def _embed_batch(batch: list[str]) -> list[list[float]]:
    if settings.OPENAI_EMBED_BASE_URL:  # another server never gets the chat server's key
        server = client(settings.OPENAI_EMBED_BASE_URL, settings.OPENAI_EMBED_API_KEY)
    else:
        server = client(settings.OPENAI_BASE_URL, settings.OPENAI_EMBED_API_KEY or settings.OPENAI_API_KEY)
    with model_call("embed", settings.OPENAI_EMBED_MODEL) as logged:
        reply = server.with_options(max_retries=2 if len(batch) > 1 else 0).embeddings.create(  # a query cannot wait
            model=settings.OPENAI_EMBED_MODEL,
            input=batch,
            encoding_format="float",
            timeout=settings.OPENAI_TIMEOUT_SECONDS,
            extra_headers=tracing.outgoing_headers(),
        )
        usage = Usage()
        usage.add("embed", reply.usage)
        logged.update(inputs=len(batch), prompt_tokens=usage.prompt_tokens)
        if len(reply.data) != len(batch):
            raise ModelFailure(f"The model's server sent {len(reply.data)} vectors for {len(batch)} texts.")
        return [item.embedding for item in sorted(reply.data, key=lambda item: item.index or 0)]
