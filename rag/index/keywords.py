"""BM25, in one tantivy index for each host. It is a cache: whatever is lost is rebuilt from the database."""

import logging
import math
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tantivy
from django.conf import settings
from filelock import FileLock
from tantivy import Occur, Query

from rag import language
from rag.index import changes
from rag.index.scope import Scope

logger = logging.getLogger(__name__)

_MOST_DOCUMENTS = 60_000  # tantivy's limit on buckets is 65,000
_SHORT_CHUNK = 1.1
FORMAT = 4  # raise it when the schema or the terms change, and every host rebuilds

_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_integer_field("chunk", fast=True)
    .add_integer_field("document", indexed=True, fast=True)
    .add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    .build()
)


class KeywordIndex:
    """The index as it stood at one place in the log of changes."""

    def __init__(self, index: tantivy.Index, place: str) -> None:
        index.config_reader("manual")
        self._searcher = index.searcher()
        self.place = place

    def search(self, weights: Mapping[str, float], scope: Scope, limit: int) -> dict[int, float]:
        """Score the best chunks for these weighted terms."""
        terms = [
            _term(term) if weight == 1 else Query.boost_query(_term(term), weight) for term, weight in weights.items()
        ]
        hits = self._searcher.search(_within(_any(terms), scope), limit, count=False).hits
        chunks: list[Any] = self._searcher.fast_field_values("chunk", [address for _, address in hits])
        return {chunk: score for chunk, (score, _) in zip(chunks, hits, strict=True)}

    def holds(self, terms: Iterable[str], scope: Scope) -> bool:
        """Tell whether any chunk in the scope has one of these terms."""
        return bool(self.search(dict.fromkeys(terms, 1), scope, 1))

    def documents_with(self, terms: Iterable[str], scope: Scope, least_chunks: int = 1) -> set[int]:
        query = _within(_any([_term(term) for term in terms]), scope)
        by_document = {
            "found": {"terms": {"field": "document", "size": _MOST_DOCUMENTS, "min_doc_count": least_chunks}}
        }
        return {int(bucket["key"]) for bucket in self._searcher.aggregate(query, by_document)["found"]["buckets"]}

    def rarity(self, terms: Iterable[str]) -> float:
        """From near 0 for terms in every chunk, to 1 for terms in none."""
        return self._idf(terms) / self._idf([])

    def full_score(self, words: Iterable[Iterable[str]]) -> float:
        """About what a short chunk would score that had every word. Each word is given as its possible terms."""
        return _SHORT_CHUNK * sum(map(self._idf, words))

    def _idf(self, terms: Iterable[str]) -> float:
        holders = max((self._searcher.doc_freq("terms", term) for term in terms), default=0)
        return max(0.0, math.log((self._searcher.num_docs + 2) / (holders + 1)))


_held: KeywordIndex | None = None


def current(place: str) -> KeywordIndex:
    global _held
    if _held is None or _held.place != place:
        _held = _open(afresh=False)
    return _held


def rebuild() -> None:
    global _held
    _held = _open(afresh=True)


def _open(afresh: bool) -> KeywordIndex:
    folder = settings.SUMUR_HOME / "index" / f"keywords-{FORMAT}"
    folder.parent.mkdir(exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not afresh and (folder / "place").exists():
            try:
                return _catch_up(folder, (folder / "place").read_text())
            except (ValueError, OSError) as error:
                logger.warning("The keyword index is damaged, and is being rebuilt: %s", error)
        return _catch_up(folder, "")


def _catch_up(folder: Path, place: str) -> KeywordIndex:
    latest, changed = changes.latest(), changes.since(place)
    if changed is None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
    index = tantivy.Index(_SCHEMA, str(folder)) if changed is None else tantivy.Index.open(str(folder))
    if changed != []:
        writer = index.writer(heap_size=64_000_000, num_threads=1)
        if changed:
            writer.delete_documents_by_query(_documents(changed))
        for chunks in changes.chunks_of(changed):
            fields = ("title", "filename", "language", "abbreviations")
            rows = chunks.values_list("pk", "document", "heading", "snippet", *(f"document__{name}" for name in fields))
            for pk, document_pk, *texts in rows:
                entry = tantivy.Document()
                entry.add_integer("chunk", pk)
                entry.add_integer("document", document_pk)
                entry.add_text("terms", " ".join(_terms_of(*texts)))
                writer.add_document(entry)
        writer.commit()
        writer.wait_merging_threads()
        (folder / "place").write_text(latest)  # a crash before this line only makes the next process repeat the work
    return KeywordIndex(index, latest)


def _terms_of(heading: str, snippet: str, title: str, filename: str, lang: Any, spelt: dict[str, str]) -> list[str]:
    text = f"{heading}\n{snippet}"
    spelt_out = [spelt[word] for word in spelt.keys() & language.words(text)] if spelt else []
    return language.index_terms("\n".join([title, Path(filename).stem, text, *spelt_out]), lang or "en")


def _term(term: str) -> Query:
    return Query.term_query(_SCHEMA, "terms", term, index_option="freq")


def _any(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _documents(pks: Iterable[int]) -> Query:
    return Query.term_set_query(_SCHEMA, "document", list(pks))


def _within(query: Query, scope: Scope) -> Query:
    limits = [(Occur.MustNot, _documents(scope.hidden))] if scope.hidden else []
    if scope.only is not None:
        limits.append((Occur.Must, Query.const_score_query(_documents(scope.only), 0)))
    return Query.boolean_query([(Occur.Must, query), *limits]) if limits else query
