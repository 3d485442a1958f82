"""Made-up documents whose words are as unevenly common as real ones."""

from itertools import product

import numpy as np

from rag import encoders
from rag.index import changes
from rag.models import Chunk, Document

WIDTH = 384
CHUNKS_A_DOCUMENT = 20

random = np.random.default_rng(8)
_SYLLABLES = [consonant + vowel for consonant in "bdgklmnprt" for vowel in "aiuo"]
WORDS = np.array(["".join(parts) for parts in product(_SYLLABLES, repeat=3)])
random.shuffle(WORDS)
# Zipf's law, less the thirty commonest words, which an index drops as stop words.
_CUMULATIVE = np.cumsum(1 / np.arange(30, 30 + len(WORDS)))


def text(words: int) -> str:
    return " ".join(WORDS[np.searchsorted(_CUMULATIVE, random.random(words) * _CUMULATIVE[-1])])


def store(chunks: int) -> tuple[list[str], np.ndarray]:
    """Store this many chunks. Their vectors are random, which costs a search the same as real ones."""
    texts = [text(60) for _ in range(chunks)]
    vectors = random.standard_normal((chunks, WIDTH), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    first = Document.objects.count()
    documents = Document.objects.bulk_create(
        Document(doc_id=f"MADE-{first + number}", title=text(3), revision=1, page_count=1, language="en")
        for number in range(-(-chunks // CHUNKS_A_DOCUMENT))
    )
    stored = {"page_no": 1, "encoder": encoders.encoder_name(), "width": WIDTH}
    rows = (
        Chunk(
            document=documents[at // CHUNKS_A_DOCUMENT], position=at, snippet=snippet, vectors=row.tobytes(), **stored
        )
        for at, (snippet, row) in enumerate(zip(texts, vectors.astype(np.float16), strict=True))
    )
    Chunk.objects.bulk_create(rows, batch_size=500)
    changes.note(document.pk for document in documents)
    return texts, vectors
