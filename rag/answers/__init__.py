"""Answers from the documents: quotations where one is sure, else the closest passages, or nothing if none is near."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import date

from django.utils.translation import gettext as _

from core import llm, metrics
from core.caller import Caller
from rag import language, search
from rag.answers import model
from rag.answers.evidence import Scales, Stretch
from rag.answers.overview import main_points
from rag.answers.passages import Passage
from rag.answers.question import Question, read_question
from rag.answers.quoting import Chosen, convincing, quote, ranked_stretches, within_room
from rag.answers.retrieval import Library
from rag.answers.titles import named_documents
from rag.answers.titles import titles_in as titles_in
from rag.index.scope import Scope
from rag.models import Chunk
from rag.quotes import Hit, Quoted

_PLAINLY_RELATED = 0.7  # the share of a text's words that a passage must have, to be offered unasked
_OVERVIEW_CHUNKS = 400
_CLOSEST = 3
_RIVALS = 2  # shown beside a quotation
_BEYOND_RIVALS = 0.95  # the chance from which a quotation is shown alone
_USUAL_SCORE = 0.5  # of an answering passage in the search. A client's own may come with none
_FEW = 4  # passages from each list, in a search beside the main one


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
        quoted = _search_and_quote(read_question(rest, caller.lang), library, named, top_k, among_documents=False)
        if quoted.quotes or (doc_ids and quoted.retrieved_chunks):
            return quoted
    # A title's words may also be meant as plain words.
    asked, library = read_question(question, caller.lang), Library(caller.user, library.scope)
    among_documents = not named and library.has_several_documents()  # a title's words win its document a lead anyway
    return _search_and_quote(
        asked, library, set(library.scope.only or ()) if doc_ids else set(), top_k, among_documents
    )


def related_passage(text: str, caller: Caller, *, wells: Iterable[str] = (), dates: Iterable[date] = ()) -> Quoted:
    """One passage that plainly bears on a finding from the records, if there is one. It runs no reranker."""
    library = Library(caller.user, search.scope_for(caller.user, wells=wells or (), dates=dates or ()))
    asked = read_question(text[: search.MOST_QUERY_CHARACTERS], caller.lang)
    if library.scope.only == set() or not asked.concepts:
        return Quoted()
    scales = Scales(asked, library.rarity, reranked=False)
    found = scales.weigh(library.passages(asked, library.scope, each=_FEW))
    found = [passage for passage in found if passage.coverage >= _PLAINLY_RELATED][:1]
    quotes = [quote(best.passage, best.numbers) for best in ranked_stretches(found, scales)[:1]]
    return Quoted(retrieved_chunks=[passage.hit for passage in found], quotes=quotes)


def _without_titles(question: str, caller: Caller) -> tuple[set[int], str]:
    named: set[int] = set()
    for mention, documents in reversed(named_documents(question, caller.user)):
        named.update(document.pk for document in documents)
        question = f"{question[: mention.start]} {question[mention.end :]}"
    return named, question


def _search_and_quote(asked: Question, library: Library, named: set[int], top_k: int, among_documents: bool) -> Quoted:
    """`named` has the documents that the question points at, if it points at any."""
    scope = library.fitting(asked)
    scope = scope.narrowed(named) if named else scope
    if named and scope.only and asked.wants_overview:
        return _overview(library, scope, top_k)
    if not asked.concepts:
        return Quoted(notes=search.search_notes())
    scales, notes, usage = Scales(asked, library.rarity), search.search_notes(), llm.Usage()
    found, chosen = scales.weigh(library.passages(asked, scope)), None
    if llm.is_configured() and scope.only != set():
        try:
            found, chosen = _with_a_model(found, scales, library, scope, usage)
        except llm.ModelFailure:
            metrics.MODEL_FALLBACKS.labels("judge").inc()
            notes.append(_("The language model failed, so the passages were chosen without it."))
    if not found:  # nothing fits its names and dates, which may only be written in another way
        loosely, chosen = replace(asked, codes=[], periods=[]), {}
        scales = Scales(loosely, library.rarity)
        found = scales.weigh(library.passages(loosely, library.scope.narrowed(named) if named else library.scope, _FEW))
    ranked = [] if chosen else ranked_stretches(found, scales)
    chosen, chance = convincing(ranked, scales, among_documents) if chosen is None else (chosen, None)
    closest = _closest(ranked, scales, chosen) if (chance or 0) < _BEYOND_RIVALS else []
    quoted = _quoted(chosen, closest, found, top_k)
    return quoted.model_copy(update={"chance": chance, "notes": notes, "usage": asdict(usage)})


def _with_a_model(
    found: list[Passage], scales: Scales, library: Library, scope: Scope, usage: llm.Usage
) -> tuple[list[Passage], Chosen]:
    """Search in the model's words too, and let it choose. Names, periods and forms are still the asker's own."""
    asked, judged = scales.question, found[: model.PASSAGES_JUDGED]
    for query in model.rewritten(asked, usage):
        reworded = library.passages(asked, scope, _FEW, read_question(query, language.language_of(query)))
        judged += scales.weigh([passage for passage in reworded[:_FEW] if passage not in judged])
    choices = [Stretch(*choice) for choice in model.judged(asked, judged, usage)] if judged else []
    kind = asked.kind
    chosen = within_room([one for one in choices if not (kind and kind.required) or kind.is_in(one.text)], asked)
    return sorted(dict.fromkeys([*found, *judged]), key=lambda passage: -passage.score), chosen


def _closest(ranked: list[Stretch], scales: Scales, chosen: Chosen) -> list[Stretch]:
    """The best stretch of each of the best passages that are not quoted, if any is near."""
    if chosen:
        ranked = [one for one in ranked if one.passage not in chosen and scales.touches(one.passage, one.passage.text)]
    best = {stretch.passage: stretch for stretch in reversed(ranked)}
    closest = sorted(best.values(), key=lambda stretch: -stretch.weight)[: _RIVALS if chosen else _CLOSEST]
    if not closest:
        return []
    # A passage may have the whole question though no one stretch of it does, as a slide or a form has.
    is_found = not chosen and any(stretch.passage.hit.score >= _USUAL_SCORE for stretch in closest)
    return closest if is_found or closest[0].weight >= scales.near else []


def _overview(library: Library, scope: Scope, top_k: int) -> Quoted:
    """Of several documents with one title, the newest."""
    chunks = Chunk.objects.filter(document__in=scope.only or ()).exclude(document__in=scope.hidden)
    newest = chunks.order_by("-document").values_list("document", flat=True).first()
    pks = list(chunks.filter(document=newest).values_list("pk", flat=True)[:_OVERVIEW_CHUNKS])
    passages = library.read(search.load(pks, library.user))
    return _quoted(main_points(passages) if passages else {}, [], passages, top_k)


def _from_given(asked: Question, hits: Sequence[Hit], top_k: int) -> Quoted:
    passages = [
        Passage(
            hit.model_copy(update={"snippet": "\n".join(lines)}),
            lang=language.language_of(hit.snippet),
            found=min(max(hit.score, _USUAL_SCORE), 1),
        )
        for hit in hits
        if (lines := language.sentences(hit.snippet))
    ]
    scales = Scales(asked, lambda concept: 0.5)
    found = scales.weigh(passages)
    fitting = [one for one in found if all(code.terms & one.terms(one.in_context(one.text)) for code in asked.codes)]
    ranked = ranked_stretches(fitting, scales)
    chosen, _chance = convincing(ranked, scales, among_documents=False)
    return _quoted(chosen, _closest(ranked, scales, chosen), found, top_k)


def _quoted(chosen: Chosen, closest: list[Stretch], passages: list[Passage], top_k: int) -> Quoted:
    # The passages that are shown come first and are never cut off: every citation must lead to one.
    shown = chosen | {stretch.passage: stretch.numbers for stretch in closest}
    quotes = [quote(passage, numbers) for passage, numbers in shown.items()]
    hits = [passage.hit for passage in dict.fromkeys([*shown, *passages])][: max(top_k, len(shown))]
    nearest = [] if chosen else list(dict.fromkeys(one.title for one in quotes))
    return Quoted(retrieved_chunks=hits, quotes=quotes[: len(chosen)], closest=quotes[len(chosen) :], nearest=nearest)
