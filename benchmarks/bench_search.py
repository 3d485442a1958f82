"""Hybrid search by a signed-in engineer, and how soon a new document is found."""

import io
import time
from collections.abc import Callable, Iterator
from itertools import count, cycle

import numpy as np
import tantivy
from django.contrib.auth.models import Group
from rank_bm25 import BM25Okapi

from benchmarks import harness, passages
from benchmarks.harness import Row
from core import groups
from core.models import User
from rag import encoders
from rag.ingest import add_document
from rag.search import ALPHA, search

SIZE = 100_000
QUERIES = [passages.text(8) for _ in range(31)]

_serial = count()


def measure(size: int) -> Iterator[Row]:
    encoders.fetch()
    user = User.objects.create_user("engineer")
    user.groups.add(Group.objects.get(name=groups.ENGINEERS))

    def add_and_find() -> None:
        word = f"novel{next(_serial)}"
        text = f"{word} {passages.text(20)}.\f{passages.text(20)}."
        document = add_document(f"{word}.txt", io.BytesIO(text.encode()))
        assert search(word, user)[0].doc_id == document.doc_id

    texts, vectors = passages.store(size // 10)
    (among_a_tenth,) = harness.medians(add_and_find, rounds=20)
    more_texts, more_vectors = passages.store(size - size // 10)
    (among_all,) = harness.medians(add_and_find, rounds=20)
    texts, vectors = texts + more_texts, np.concatenate([vectors, more_vectors])

    searches = (lambda query: search(query, user), bare(texts, vectors), plain(texts, vectors))
    ours, bare_seconds, plain_seconds = harness.medians(*map(in_turn, searches), clock=time.process_time)
    yield Row("hybrid search", "rank-bm25 and NumPy", ours, plain_seconds, 1 / 15, note="CPU time")
    yield Row("hybrid search", "bare tantivy, query encoding and NumPy", ours, bare_seconds, 2, note="CPU time")
    yield Row("a new document becoming searchable", "among a tenth as many", among_all, among_a_tenth, 2)


def in_turn(ask: Callable[[str], object]) -> Callable[[], object]:
    queries = cycle(QUERIES)
    return lambda: ask(next(queries))


def cosines(vectors: np.ndarray, query: str) -> np.ndarray:
    encoder = encoders.encoder()
    assert encoder
    return np.vecdot(vectors, encoder.encode([query])[0])


def plain(texts: list[str], vectors: np.ndarray) -> Callable[[str], object]:
    bm25 = BM25Okapi([text.split() for text in texts])

    def ask(query: str) -> object:
        scores = bm25.get_scores(query.split())
        return np.argpartition(ALPHA * scores / scores.max() + (1 - ALPHA) * cosines(vectors, query), -10)[-10:]

    return ask


def bare(texts: list[str], vectors: np.ndarray) -> Callable[[str], object]:
    index = tantivy.Index(tantivy.SchemaBuilder().add_text_field("text", index_option="freq").build())
    with index.writer(num_threads=1) as writer:
        for text in texts:
            writer.add_document(tantivy.Document(text=text))
    index.reload()
    searcher = index.searcher()

    def ask(query: str) -> object:
        hits = searcher.search(index.parse_query(query, ["text"]), 100, count=False).hits
        return hits, np.argpartition(cosines(vectors, query), -100)[-100:]

    return ask
