"""Hybrid search over the chunks that a user may see."""

import functools
import logging
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

import numpy as np
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from core.access import can, visible
from core.limits import limits_of
from core.models import User
from core.refusals import Refusal
from rag import encoders, language, tags, thesaurus
from rag.index import changes, keywords, vectors
from rag.index.scope import Scope
from rag.models import Audience, Chunk, Document, Tag
from rag.quotes import Hit

logger = logging.getLogger(__name__)

ALPHA = 0.6
MOST_HITS = 100
MOST_QUERY_CHARACTERS = 4000
_DEPTH = 100  # how many of each list's best are mixed
_RERANKED = 20
_OTHER_NAMES_WEIGHT = 0.4


def search(
    query: str,
    user: User,
    *,
    top_k: int = 10,
    alpha: float = ALPHA,
    rerank: bool = False,
    embedding: Sequence[float] | None = None,
    wells: Iterable[str] = (),
    dates: Iterable[date | str] = (),
    doc_ids: Iterable[str] = (),
) -> list[Hit]:
    """Rank by `alpha × keyword score + (1 − alpha) × cosine`, or else by the reranker."""
    check_length(query)
    scope = scope_for(user, wells=wells, dates=dates, doc_ids=doc_ids)
    vector = _given_vector(embedding) if embedding is not None else query_vector(query) if alpha < 1 else None
    by_keyword, by_vector = score_both(query, query_terms(query), vector, scope)
    scores = mix(by_keyword, by_vector, alpha)
    reranker = encoders.reranker() if rerank and query.strip() else None
    shortlist = (
        best(scores, max(top_k, _RERANKED)) + best(by_vector, _RERANKED // 2) if reranker else best(scores, top_k)
    )
    chunks = load(list(dict.fromkeys(shortlist)), user)
    if reranker:
        odds = reranker.score([(query, passage(chunk)) for chunk in chunks])
        scores = {chunk.pk: probability(value) for chunk, value in zip(chunks, odds, strict=True)}
        chunks = sorted(chunks, key=lambda chunk: -scores[chunk.pk])[:top_k]
    return [hit(chunk, scores[chunk.pk]) for chunk in chunks]


def search_notes() -> list[str]:
    """What keeps search from its best just now, to be shown with its results."""
    if not encoders.is_ready():
        return [_("Searched by keyword only: the search models are not on this server yet.")]
    name = encoders.encoder_name()
    if Chunk.objects.filter(encoder__lt=name).exists() or Chunk.objects.filter(encoder__gt=name).exists():
        return [_("Some documents were searched by keyword only: they still await their vectors.")]
    return []


def check_length(query: str) -> None:
    if len(query) > MOST_QUERY_CHARACTERS:
        raise Refusal(_("The query is longer than %(most)d characters.") % {"most": MOST_QUERY_CHARACTERS})


def scope_for(
    user: User, *, wells: Iterable[str] = (), dates: Iterable[date | str] = (), doc_ids: Iterable[str] = ()
) -> Scope:
    """The user's documents that are among `doc_ids` and mention one of the wells and one of the dates."""
    limits = [Q(doc_id__in=doc_ids)] if (doc_ids := list(doc_ids)) else []
    if wells := list(wells):
        limits.append(Q(tags__kind=Tag.Kind.WELL, tags__key__in=tags.well_keys(wells)))
    if days := [str(day)[:10] for day in dates]:
        limits.append(Q(tags__kind=Tag.Kind.DATE, tags__key__in=days))
    if limits or limits_of(user) or not can(user, "view", Document):
        documents = functools.reduce(QuerySet.filter, limits, visible(user, Document))
        return Scope(only=set(documents.values_list("pk", flat=True)))
    if not Audience.objects.exists():
        return Scope()
    # Limited documents are the few, so it is they that are listed.
    limited = Audience.objects.values_list("document", flat=True)
    return Scope(hidden=set(limited.exclude(document__in=visible(user, Document).filter(pk__in=limited))))


def query_terms(query: str) -> dict[str, float]:
    concepts = thesaurus.concepts_of(
        language.words(query), language.language_of(query), [thesaurus.shipped("thesaurus")]
    )
    return thesaurus.weighted_terms(concepts, _OTHER_NAMES_WEIGHT) | dict.fromkeys(language.identifiers(query), 1.0)


def query_vector(query: str) -> np.ndarray | None:
    encoder = encoders.encoder() if query.strip() else None
    try:
        return encoder.encode([query])[0] if encoder else None
    except encoders.Unavailable as error:
        logger.warning("Searching by keyword only: %s", error)
        return None


def _given_vector(embedding: Sequence[float]) -> np.ndarray:
    vector = np.array(embedding, np.float64)
    width = Chunk.objects.filter(encoder=encoders.encoder_name()).order_by().values_list("width", flat=True)[:1]
    if width and len(vector) != width[0]:
        message = _("query_embedding has %(given)d values, and this site's vectors have %(width)d.")
        raise Refusal(message % {"given": len(vector), "width": width[0]})
    if not 0 < (length := np.linalg.norm(vector)) < np.inf:
        raise Refusal(_("query_embedding must hold finite numbers, not all zero."))
    return (vector / length).astype(np.float32)


def score_both(
    query: str, terms: Mapping[str, float], vector: np.ndarray | None, scope: Scope
) -> tuple[dict[int, float], dict[int, float]]:
    """Keyword scores from 0 to 1, and cosines, for the best chunks by either."""
    place = changes.latest()
    index = keywords.current(place)
    bm25 = index.search(terms, scope, _DEPTH)
    # Over the best score alone, one stray word in the query's language would outrank the right text in the other.
    whole_query = index.full_score(language.stems(word) for word in set(language.words(query)) - language.STOP_WORDS)
    top = max([whole_query, *bm25.values()]) or 1
    by_keyword = {pk: score / top for pk, score in bm25.items()}
    if vector is None:
        return by_keyword, {}
    return by_keyword, vectors.current(place, len(vector)).search(vector, scope, _DEPTH, also=by_keyword)


def mix(by_keyword: dict[int, float], by_vector: dict[int, float], alpha: float) -> dict[int, float]:
    if not by_vector or alpha == 1:
        return by_keyword
    found = by_keyword.keys() | by_vector.keys()
    return {pk: alpha * by_keyword.get(pk, 0) + (1 - alpha) * by_vector.get(pk, 0) for pk in found}


def best(scores: Mapping[int, float], count: int) -> list[int]:
    return sorted(scores, key=lambda pk: (-scores[pk], pk))[:count]


def load(pks: list[int], user: User) -> list[Chunk]:
    """Fetch chunks through the gate, in this order. It is this that hides a deleted chunk at once."""
    rows = visible(user, Chunk).filter(pk__in=pks).select_related("document").order_by()
    found = {chunk.pk: chunk for chunk in rows.defer("vectors", "boxes")}
    return [found[pk] for pk in pks if pk in found]


def passage(chunk: Chunk) -> str:
    """A chunk as the models read it: under its title and heading."""
    title = chunk.document.title if chunk.document.title != chunk.document.doc_id else ""
    return ". ".join(filter(None, [title, chunk.heading, chunk.snippet.replace("\n", " ")]))


def probability(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))


def hit(chunk: Chunk, score: float, lines: Sequence[int] = ()) -> Hit:
    document = chunk.document
    place = {"page": chunk.page_no, "revision": document.revision, "passage": chunk.position}
    return Hit(
        doc_id=document.doc_id,
        title=document.title,
        url=document.viewer_url(**place, **({"lines": ",".join(map(str, lines))} if lines else {})),
        filename=document.filename,
        page_no=chunk.page_no,
        snippet=chunk.snippet,
        score=round(score, 6),
    )
