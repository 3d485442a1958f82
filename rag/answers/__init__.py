"""Answers from the documents: a few quoted sentences with their citations, or the finding that they do not say."""

from collections.abc import Iterable, Sequence
from datetime import date

from core.caller import Caller
from rag import search
from rag.answers.titles import titles_in as titles_in
from rag.quotes import Hit, Quote, Quoted


def quote_answer(
    question: str, caller: Caller, *, doc_ids: Iterable[str] = (), top_k: int = 8, passages: Sequence[Hit] | None = None
) -> Quoted:
    hits = list(passages or search.search(question, caller.user, top_k=top_k, rerank=True, doc_ids=doc_ids or ()))
    return _best_of(hits, least=0 if doc_ids or passages else 0.1)


def related_passage(text: str, caller: Caller, *, wells: Iterable[str] = (), dates: Iterable[date] = ()) -> Quoted:
    return _best_of(search.search(text, caller.user, top_k=3, wells=wells, dates=dates), least=0.8)


def _best_of(hits: list[Hit], least: float) -> Quoted:
    quotes = [
        Quote(text=hit.snippet, citation=hit.citation, title=hit.title, url=hit.url)
        for hit in hits[:1]
        if hit.score >= least
    ]
    nearest = [] if quotes else list(dict.fromkeys(hit.title for hit in hits))[:3]
    return Quoted(retrieved_chunks=hits, quotes=quotes, nearest=nearest, notes=search.search_notes())
