"""Answers from the documents: a few quoted sentences with their citations, or the finding that they do not say."""

from collections.abc import Iterable, Sequence
from datetime import date

from core.caller import Caller
from rag import language, search
from rag.answers.evidence import Passage, Scales
from rag.answers.overview import main_points
from rag.answers.question import Question, read_question
from rag.answers.quoting import quote, quotes_from, ranked_spans
from rag.answers.retrieval import Library
from rag.answers.titles import named_documents
from rag.answers.titles import titles_in as titles_in
from rag.index.scope import Scope
from rag.models import Chunk
from rag.quotes import Hit, Quote, Quoted

_PLAINLY_RELATED = 0.7  # the share of a text's words that a passage must have, to be offered unasked
_OVERVIEW_CHUNKS = 400
_NEAR = 0.25  # the share of a question's words that makes a document worth offering
_NEAREST = 3


def quote_answer(
    question: str,
    caller: Caller,
    *,
    doc_ids: Iterable[str] = (),
    top_k: int = 8,
    passages: Sequence[Hit] | None = None,
) -> Quoted:
    """Answer from the caller's documents, from those in `doc_ids` only, or from a client's own `passages`."""
    search.check_length(question)
    if passages is not None:
        return _from_given(read_question(question, caller.lang), passages, top_k)
    doc_ids = list(doc_ids or ())
    library = Library(caller.user, search.scope_for(caller.user, doc_ids=doc_ids))
    named, rest = _without_titles(question, caller)
    if named:
        quoted = _search_and_quote(read_question(rest, caller.lang), library, named, top_k)
        if quoted.quotes or (doc_ids and quoted.retrieved_chunks):
            return quoted
    # A title's words may also be meant as plain words.
    asked = read_question(question, caller.lang)
    return _search_and_quote(asked, library, set(library.scope.only or ()) if doc_ids else set(), top_k)


def related_passage(text: str, caller: Caller, *, wells: Iterable[str] = (), dates: Iterable[date] = ()) -> Quoted:
    """One passage that plainly bears on a finding from the records, if there is one. It runs no reranker."""
    library = Library(caller.user, search.scope_for(caller.user, wells=wells or (), dates=dates or ()))
    asked = read_question(text[: search.MOST_QUERY_CHARACTERS], caller.lang)
    if library.scope.only == set() or not asked.concepts:
        return Quoted()
    scales = Scales(asked, library.rarity, reranked=False)
    found = scales.weigh(library.passages(asked, library.scope, each=4))
    found = [passage for passage in found if passage.coverage >= _PLAINLY_RELATED][:1]
    quotes = [quote(passage, span) for passage, span in ranked_spans(found, scales)[:1]]
    return Quoted(retrieved_chunks=[passage.hit for passage in found], quotes=quotes)


def _without_titles(question: str, caller: Caller) -> tuple[set[int], str]:
    named: set[int] = set()
    for mention, documents in reversed(named_documents(question, caller.user)):
        named.update(document.pk for document in documents)
        question = f"{question[: mention.start]} {question[mention.end :]}"
    return named, question


def _search_and_quote(asked: Question, library: Library, named: set[int], top_k: int) -> Quoted:
    """`named` has the documents that the question points at, if it points at any."""
    scope = library.fitting(asked)
    scope = scope.narrowed(named) if named else scope
    if named and scope.only and asked.wants_overview:
        return _overview(library, scope, top_k)
    if not asked.concepts:
        return Quoted(notes=search.search_notes())
    scales = Scales(asked, library.rarity)
    found = scales.weigh(library.passages(asked, scope))
    near = found or Scales(asked, library.rarity, reranked=False).weigh(
        library.passages(asked, library.scope.narrowed(named) if named else library.scope, each=3)
    )
    return _quoted(quotes_from(found, scales), near, top_k, search.search_notes())


def _overview(library: Library, scope: Scope, top_k: int) -> Quoted:
    """Of several documents with one title, the newest."""
    chunks = Chunk.objects.filter(document__in=scope.only or ()).exclude(document__in=scope.hidden)
    newest = chunks.order_by("-document").values_list("document", flat=True).first()
    pks = list(chunks.filter(document=newest).values_list("pk", flat=True)[:_OVERVIEW_CHUNKS])
    passages = [library.passage(chunk, 1) for chunk in search.load(pks, library.user)]
    return _quoted(main_points(passages) if passages else [], passages, top_k, [])


def _from_given(asked: Question, hits: Sequence[Hit], top_k: int) -> Quoted:
    passages = [
        Passage(hit.model_copy(update={"snippet": "\n".join(lines)}), lang=language.language_of(hit.snippet))
        for hit in hits
        if (lines := language.sentences(hit.snippet))
    ]
    scales = Scales(asked, lambda concept: 0.5)
    found = scales.weigh(passages)
    fitting = [one for one in found if all(code.terms & one.terms(one.in_context(one.text)) for code in asked.codes)]
    return _quoted(quotes_from(fitting, scales), found, top_k, [])


def _quoted(quotes: list[Quote], passages: list[Passage], top_k: int, notes: list[str]) -> Quoted:
    # Quoted passages come first and are never cut off: every citation must lead to one.
    quoted = [passage for passage in passages if passage.quoted]
    hits = [passage.hit for passage in quoted + [passage for passage in passages if not passage.quoted]]
    near = [passage.hit.title for passage in passages if passage.coverage >= _NEAR]
    nearest = [] if quotes else list(dict.fromkeys(near))[:_NEAREST]
    return Quoted(retrieved_chunks=hits[: max(top_k, len(quoted))], quotes=quotes, nearest=nearest, notes=notes)
