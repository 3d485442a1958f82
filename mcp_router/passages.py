"""A plan's routes to the documents."""

from datetime import date

from pydantic import BaseModel, Field

from core.caller import Caller
from core.validation import MAX_QUESTION_LENGTH, validated
from mcp_router.plans import Route
from rag.answers import quote_answer, related_passage
from rag.quotes import Quoted


class Search(BaseModel):
    query: str = Field(min_length=1, max_length=MAX_QUESTION_LENGTH)
    top_k: int = 10
    doc_ids: list[str] | None = None
    related: bool = False
    wells: list[str] = []
    dates: list[date] = []


def quote_route(route: Route, caller: Caller) -> Quoted:
    search = validated(Search, {"query": route.query, **route.params})
    if search.related:
        return related_passage(search.query, caller, wells=search.wells, dates=search.dates)
    return quote_answer(search.query, caller, doc_ids=search.doc_ids or (), top_k=search.top_k)
