from dataclasses import replace
from typing import Any, Literal, NotRequired

from pydantic import AliasChoices, Field
from typing_extensions import TypedDict

from core import llm, metrics
from core.caller import Caller
from core.formats import Lang
from core.rates import count_question
from core.refusals import Refusal
from core.validation import Params, Question
from mcp_router.llm import writer
from mcp_router.llm.claims import CITATION
from mcp_router.named.base import named_tool
from rag.answers import quote_answer
from rag.language import language_of
from rag.quotes import Hit, Quoted
from rag.search import ALPHA, MOST_HITS, search, search_notes

_NOT_CLEAR = {"en": "No passage clearly answers this.", "id": "Tidak ada bagian dokumen yang jelas menjawabnya."}
_NOT_FOUND = {"en": "Nothing on this was found in the documents.", "id": "Tidak ada yang ditemukan dalam dokumen."}


class SearchParams(Params):
    query: str = Field("", validation_alias=AliasChoices("query", "q"), description="English or Indonesian.")
    query_embedding: list[float] | None = Field(None, max_length=16_384, description="From the site's own encoder.")
    top_k: int = Field(10, ge=1, le=MOST_HITS)
    alpha: float = Field(ALPHA, ge=0, le=1, description="The weight of keywords, against that of meaning.")
    rerank: bool = Field(False, description="Slower, and better when question and document differ in language.")


class Found(TypedDict):
    query: str
    alpha: float
    count: int
    retrieved_chunks: list[Hit]
    notes: NotRequired[list[str]]


@named_tool()
def rag_search_v2(params: SearchParams, caller: Caller) -> Found:
    """Search reports, procedures and other documents by keyword and by meaning. Cite a passage as
    [<doc_id>#p<page_no>]. The best passages come back even when none answers the question."""
    if not params.query.strip() and not params.query_embedding:
        raise Refusal("query: give a query, or a query_embedding")
    options: dict[str, Any] = params.model_dump(include={"top_k", "alpha", "rerank"})
    hits = search(params.query, caller.user, embedding=params.query_embedding or None, **options)
    found = Found(query=params.query, alpha=params.alpha, count=len(hits), retrieved_chunks=hits)
    if notes := search_notes():
        found["notes"] = notes
    return found


class GivenPassage(Params):
    doc_id: str = Field(max_length=190)
    snippet: str = Field(max_length=20_000)
    title: str = Field("", max_length=500)
    url: str = Field("", max_length=2000)
    filename: str = Field("", max_length=255)
    page_no: int = Field(1, ge=0, le=10**6)
    score: float = 0


class AnswerParams(Params):
    question: Question = Field(validation_alias=AliasChoices("question", "query", "q"))
    top_k: int = Field(8, ge=1, le=50)
    retrieved_chunks: list[GivenPassage] = Field([], max_length=100, description="To use in place of searching.")
    lang: Lang | None = None


class CitedAnswer(TypedDict):
    outcome: Literal["answered", "declined"]
    answer: str
    citations: list[str]
    retrieved_chunks: list[Hit]
    warnings: NotRequired[list[str]]


@named_tool()
def answer_with_docs(params: AnswerParams, caller: Caller) -> CitedAnswer:
    """Answer a question from the documents alone, with citations, or decline where no passage clearly answers.
    The first retrieved chunks are then the closest."""
    count_question(caller.user)
    given = [Hit(**passage.model_dump()) for passage in params.retrieved_chunks]
    lang = params.lang or language_of(params.question)
    quoted = quote_answer(params.question, replace(caller, lang=lang), top_k=params.top_k, passages=given or None)
    answer = cited_answer(quoted, lang)
    if quoted.quotes and llm.is_configured():
        try:
            pieces = writer.write(params.question, answer["answer"], [quoted.model_dump()], lang, llm.Usage())
            answer["answer"] = "".join(pieces)
            answer["citations"] = list(dict.fromkeys(CITATION.findall(answer["answer"])))
        except llm.ModelFailure as failure:
            metrics.MODEL_FALLBACKS.labels("write").inc()
            answer["warnings"] = [str(failure)]
    return answer


def cited_answer(quoted: Quoted, lang: Lang) -> CitedAnswer:
    declined = _NOT_CLEAR if quoted.closest else _NOT_FOUND
    return CitedAnswer(
        outcome="answered" if quoted.quotes else "declined",
        answer="\n".join(f"{quote.text} [{quote.citation}]" for quote in quoted.quotes) or declined[lang],
        citations=list(dict.fromkeys(quote.citation for quote in quoted.quotes)),
        retrieved_chunks=quoted.retrieved_chunks,
    )
