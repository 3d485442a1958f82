"""From a plan's sources to the answer and its outcome."""

from dataclasses import dataclass, field, replace
from typing import Any

from asking import site
from asking.chosen.parameters import label_of, subjects_in
from asking.composing.figures import mixed_statuses, tell_figures
from asking.composing.groups import tell_groups
from asking.composing.passages import tell_nearest, tell_quotes
from asking.composing.rows import tell_rows
from asking.composing.suggestions import example_questions, next_questions
from asking.composing.telling import Telling, say, span_text
from asking.memory import remember
from asking.quoting import Demands
from asking.replies import Parsed
from core.caller import Caller
from core.phrases import sentence
from domains.query import Query, Table
from mcp_router.plans import Outcome, Source, Understanding
from mcp_router.tools.queries import query_in
from rag.quotes import Quoted

_OUTCOME_OF_REASON: dict[str | None, Outcome] = {"unknown_name": "clarify", "invalid": "clarify"}
_BEST_FIRST: tuple[Outcome, ...] = ("answered", "no_data", "clarify", "declined")


@dataclass
class Composed:
    outcome: Outcome
    text: str
    citations: list[str] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
    memory: dict[str, Any] = field(default_factory=dict)


def compose(understanding: Understanding, sources: list[Source], caller: Caller) -> Composed:
    composed = _composed(understanding, sources, caller)
    results = [source.data for source in sources if isinstance(source.data, dict)]
    for note in dict.fromkeys(note for result in results for note in result.get("feed_notes", ())):
        composed.text = f"{composed.text.replace(f' {note}', '')} {note}"  # once, whichever parts are told
    return composed


def _composed(understanding: Understanding, sources: list[Source], caller: Caller) -> Composed:
    if understanding.outcome:
        return Composed(
            understanding.outcome, understanding.message, [], understanding.suggestions, understanding.memory
        )
    parsed = understanding if isinstance(understanding, Parsed) else Parsed(understanding.lang)
    of_records = [_from_records(source, sources, caller) for source in sources if source.route.kind != "rag"]
    passages = [source for source in sources if source.route.kind == "rag"]
    passages = [_fitting(source, parsed.demands) for source in passages]
    quoted = [_from_documents(source, caller, alone=not of_records) for source in passages]

    if parsed.is_backed_by_documents:
        # The tables lack it. A passage stands in only if it states a figure.
        quotes = [quote["text"] for quote in (passages[0].data or {}).get("quotes", ())]
        states_it = any(c.isdigit() for quote in quotes for c in quote)
        parts = quoted if states_it and of_records[0].outcome != "answered" else of_records
    elif parsed.yields_to_documents:
        parts = [part for part in quoted if part.outcome == "answered"] or of_records
    elif (fallback := parsed.otherwise) and quoted[0].outcome != "answered":
        composed = compose(fallback, [], caller)
        nearest = tell_nearest(Quoted.model_validate(passages[0].data or {}), caller.lang)
        return replace(composed, text=" ".join([composed.text, *nearest]))
    else:
        parts = [part for part in (*of_records, *quoted) if part.text]

    is_only_quoted = bool(of_records) and all(part in quoted for part in parts)  # the notes are of the records' plan
    texts = [understanding.message, *(part.text for part in parts), *([] if is_only_quoted else understanding.notes)]
    if site.limits(caller.user):
        texts = _with_coverage_once(texts, sources, caller)
    memory = understanding.memory
    tables = [source for source in sources if isinstance(source.data, dict) and "columns" in source.data]
    for ranked in ([source for source in tables if query_in(source.route)] or tables)[:1]:
        memory = remember(memory, query_in(ranked.route), Table.model_validate(ranked.data))
    return Composed(
        outcome=next(
            (outcome for outcome in _BEST_FIRST if any(part.outcome == outcome for part in parts)), "declined"
        ),
        text=" ".join(filter(None, texts)) or say(caller.lang, "not_in_documents"),
        citations=list(dict.fromkeys(citation for part in parts for citation in part.citations)),
        suggestions=understanding.suggestions
        or (next((part.suggestions for part in parts), []) if len(of_records) == 1 and memory else []),
        memory=memory,
    )


def _with_coverage_once(texts: list[str], sources: list[Source], caller: Caller) -> list[str]:
    """Each table says that it covers only the user's fields, and the answer says it once, at its end."""
    is_searched = any(source.route.kind == "rag" for source in sources)
    subjects = subjects_in([source.route for source in sources if source.route.kind != "rag" and not source.error])
    if not (note := site.coverage(caller, subjects, with_documents=is_searched)):
        return texts
    return [*(text.replace(note, "").strip() for text in texts), note]


def _fitting(source: Source, demands: Demands) -> Source:
    """Without the quotations that merely share the question's words."""
    if source.error or source.route.params.get("related"):
        return source
    quoted = Quoted.model_validate(source.data)
    kept = demands.met_in(quoted)
    nearest = quoted.nearest or list(dict.fromkeys(quote.title for quote in quoted.quotes if not kept))
    return source.model_copy(
        update={"data": quoted.model_copy(update={"quotes": kept, "nearest": nearest}).model_dump()}
    )


def _failed(source: Source, caller: Caller) -> Composed:
    outcome = _OUTCOME_OF_REASON.get(source.reason, "declined")
    if source.reason in ("not_recorded", "unknown_name", "forbidden"):
        return Composed(outcome, source.error or "")
    is_a_search = source.route.kind == "rag"
    what = say(caller.lang, "documents") if is_a_search else label_of(source.route.tool or "", caller.lang)
    return Composed(outcome, say(caller.lang, "failed", what=what, error=source.error))


def _from_documents(source: Source, caller: Caller, alone: bool) -> Composed:
    is_related = source.route.params.get("related")
    if source.error:
        return Composed("declined", "") if is_related else _failed(source, caller)
    quoted, lang = Quoted.model_validate(source.data), caller.lang
    if quoted.quotes:
        text = " ".join([tell_quotes(quoted, lang, "related" if is_related else "quoted"), *quoted.notes])
        return Composed("declined" if is_related else "answered", text, [quote.citation for quote in quoted.quotes])
    if is_related:
        return Composed("declined", "")
    texts = [
        say(lang, ("not_in_documents" if quoted.nearest else "out_of_scope") if alone else "part_not_in_documents"),
        *tell_nearest(quoted, lang),
        *quoted.notes,
    ]
    return Composed("declined", " ".join(texts))


def _from_records(source: Source, sources: list[Source], caller: Caller) -> Composed:
    if source.error:
        return _failed(source, caller)
    if not isinstance(source.data, dict) or "columns" not in source.data:
        return Composed("answered", say(caller.lang, "see_source", tool=source.route.tool))
    table = Table.model_validate(source.data)
    if query := query_in(source.route):
        return _from_query(query, table, caller)
    if source.route.tool == "data_coverage":
        also = [say(caller.lang, "also_documents")] * site.has_documents(caller.user)
        text = " ".join([table.headline or say(caller.lang, "empty_site"), *also])
        return Composed("answered", text, suggestions=example_questions(caller))
    if source.route.tool == "well_events" and sources[0].route.tool == "explain_change":
        return Composed("declined", "")  # the change has named them; this is their table
    if table.headline:
        return Composed("answered", " ".join([table.headline, *table.notes]))
    return _no_data(say(caller.lang, "no_analysis", understood=table.understood), table, caller)


def _from_query(query: Query, table: Table, caller: Caller) -> Composed:
    telling = Telling(query, table, caller)
    figures = [
        column.name for column in table.columns if column.name in {m.column for m in query.measures} | {"groups"}
    ]
    has_figures = (
        any(row[name] is not None for row in table.rows for name in figures) if query.measures else bool(table.rows)
    )
    is_a_zero = query.having and query.group_by and table.matched
    if not table.summary["has_data"] or (table.matched and not has_figures and not is_a_zero):
        things = (
            telling.what(query.measures[0].column) if query.measures and query.about.is_series else telling.things()
        )
        return _no_data(telling.say("no_data", things=things), table, caller)
    if (not has_figures and not is_a_zero) or (query.share and not table.matched):
        return _no_data(telling.say("no_match", things=telling.things()), table, caller)
    tell = (
        tell_rows
        if not query.measures
        else tell_groups
        if query.group_by or query.compare_with or telling.splits
        else tell_figures
    )
    text = " ".join([*map(sentence, [*tell(telling), *mixed_statuses(telling)]), *table.notes])
    return Composed("answered", text, suggestions=next_questions(query, table, caller))


def _no_data(text: str, table: Table, caller: Caller) -> Composed:
    covers = [say(caller.lang, "covers", span=span_text(table.covers, caller))] if table.covers else []
    return Composed("no_data", " ".join([*map(sentence, [text, *covers]), *table.notes]))
