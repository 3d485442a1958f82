"""Turning a question's plan to the sources that it names, or that the last question named."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from asking import site
from asking.chosen.parameters import label_of
from asking.memory import Memory, OfSources
from asking.replies import Parsed
from asking.sources.reading import Question, Reading, may_be_about, say
from asking.tagging import tag
from asking.tokens import tokenize
from core import formats
from core.caller import Caller
from core.formats import Lang
from core.phrases import listed
from domains.catalog import SUBJECTS, Agg, Kind, Subject
from domains.query import Query
from domains.query.describe import understood
from domains.query.spec import COUNT
from domains.sources.margins import Margin
from mcp_router.plans import DOCUMENTS, Plan, Route
from mcp_router.registry import tools
from mcp_router.tools.queries import query_in, route_for
from mcp_router.tools.sources import COMPARE_SOURCES

Understand = Callable[[str, Memory, Lang | None], Parsed]

_ASK_NOTHING = ("filler", "and", "follow", "that", "amount", "list")


@dataclass
class SourcePlanner:
    """`understand` plans a question that says nothing of sources."""

    question: str
    caller: Caller
    before: Memory
    lang: Lang | None
    understand: Understand

    def plan(self) -> Parsed:
        sources, last = site.sources(), self.before.of_sources
        if len(sources) < 2 or not (last or may_be_about(sources, self.question)):
            return self.plain
        if self.plain.is_verified:
            return self.plain
        tagged = tag(self.question, self.caller, self.lang, self.before.lang)
        failed = []
        for reading in Question(tagged, sources).readings(last) if tagged.tokens else ():
            rest = self._rest(reading, tagged.lang)
            if rest and _is_of_records(rest) and self._means_the_source(reading, rest):
                return self._turned(rest, reading.asked)
            if rest and reading.asked and reading.is_sure:
                failed.append(self._failed(reading.asked, reading.rest, rest))
        return failed[0] if failed and not _is_of_documents(self.plain) else self._carried()

    @cached_property
    def plain(self) -> Parsed:
        return self.understand(self.question, self.before, self.lang)

    @cached_property
    def shared(self) -> list[Subject]:
        return site.shared_subjects(self.caller.user)

    def _means_the_source(self, reading: Reading, rest: Parsed) -> bool:
        """A doubtful name is a source's only where it fits nothing else, and sources share the records."""
        if reading.is_sure or (self.before.of_sources and self._asks_nothing(reading.rest, rest.lang)):
            return True
        subjects = [SUBJECTS[name] for name in rest.subjects]
        fits = [each in self.shared and (reading.is_of_figures or each.is_series) for each in subjects]
        if not (fits and all(fits)):
            return False
        can_apply = all(map(_takes_a_source, _of_records(rest)))
        if _is_of_records(plain := self.plain):  # the name may have a part in that plan, or be in a remark
            return can_apply and not plain.notes and _of_records(plain) == _of_records(rest)
        return can_apply or reading.is_of_figures

    def _carried(self) -> Parsed:
        """A follow-up keeps the last question's sources, unless it turns to records that they do not share."""
        parsed = self.plain
        if not (asked := self.before.of_sources) or parsed.outcome or not _is_of_records(parsed):
            return parsed
        alone = self.understand(self.question, Memory(lang=parsed.lang), self.lang)
        kept = {each.name for each in self.shared} | {frame.subject for frame in self.before.frames}
        has_moved_on = kept.isdisjoint(parsed.subjects) and not self.before.pending
        if has_moved_on or (alone.plan == parsed.plan and not alone.outcome):
            return parsed
        whole = _with_sources(parsed.question, asked, parsed.lang) if self.before.pending else self.question
        return replace(self._turned(parsed, asked), question=whole)

    def _asks_nothing(self, text: str, lang: Lang) -> bool:
        if not tokenize(text):
            return True
        tagged = tag(text, self.caller, lang)
        after_by = {each.end for each in tagged.tags if each.sense.kind == "by"}
        if any(t.sense.kind == "period" or (t.sense.kind == "field" and t.start in after_by) for t in tagged.tags):
            return False  # "May" and "well" are fillers too
        idle = {n for each in tagged.tags if each.sense.kind in _ASK_NOTHING for n in range(each.start, each.end)}
        return all(token.is_mark or n in idle for n, token in enumerate(tagged.tokens))

    def _rest(self, reading: Reading, lang: Lang) -> Parsed | None:
        before, compares = self.before, bool(reading.asked and reading.asked.compares)
        shared = self.shared
        # "Where do they disagree?" starts afresh after a question on records that only one of them keeps.
        is_afresh = compares and reading.asked and len(reading.asked.names) != 1
        if is_afresh and not any(frame.about in shared for frame in before.frames):
            before = Memory(lang=lang)
        is_empty = self._asks_nothing(reading.rest, lang)
        if is_empty and before.routes and not before.was_unanswered:
            subjects = list(dict.fromkeys(frame.subject for frame in before.frames))
            return Parsed(lang, Plan(routes=before.routes), subjects=subjects, memory=before.stored())
        if reading.only_follows or (is_empty and not compares):
            return None
        if is_empty and not shared:
            return Parsed(lang, Plan(routes=[Route(tool=COMPARE_SOURCES)]))
        if is_empty:
            return self.understand(say(lang, "all_time", subject=shared[0].label(lang)), Memory(), lang)
        rest = self.understand(reading.rest, before, lang)
        if not shared or self._names_records(reading.rest, rest, compares):
            return rest
        named = self.understand(f"{shared[0].label(lang)} {reading.rest}", Memory(), lang)
        return named if _is_of_records(named) and all(map(query_in, _of_records(named))) else rest

    def _names_records(self, text: str, rest: Parsed, compares: bool) -> bool:
        """If not, it is about those in which sources differ most. In a comparison, "wells" only says how to tell it."""
        tags = tag(text, self.caller, rest.lang).tags
        named = (SUBJECTS[t.sense.subject] for t in tags if t.sense.subject and t.sense.kind in ("hint", "flag"))
        queries = [query_in(route) for route in _of_records(rest)] if not rest.outcome else []
        is_planned = bool(queries) and all(query and (query.about in self.shared or not compares) for query in queries)
        return is_planned or any(not (compares and subject.lists) for subject in named)

    def _turned(self, rest: Parsed, asked: OfSources | None) -> Parsed:
        routes, lang = _of_records(rest), rest.lang
        memory = Memory.read(rest.memory).model_copy(update={"of_sources": asked, "lang": lang})
        is_chosen = any(frame.measures for frame in memory.frames)
        turned = [_to_sources(route, asked, is_chosen) for route in routes]
        if asked and None in turned:
            route = routes[turned.index(None)]
            what = understood(query, lang) if (query := query_in(route)) else label_of(route.tool or "", lang)
            message = _cannot(asked, what, lang)
            stored = Memory(lang=lang, was_unanswered=True, of_sources=asked).stored()
            return Parsed(lang, outcome="declined", message=message, memory=stored, question=self.question)
        rest.plan = Plan(routes=list({route.model_dump_json(): route for route in filter(None, turned)}.values()))
        rest.understood = "; ".join(_described(route, lang) for route in rest.plan.routes)
        rest.memory, rest.question, rest.message, rest.other_plans = memory.stored(), self.question, "", []
        rest.suggestions, rest.is_backed_by_documents = [], False
        return rest

    def _failed(self, asked: OfSources, text: str, rest: Parsed) -> Parsed:
        """What is offered in its place, and a name that is asked back, stay with the sources."""
        stopped = rest.otherwise or rest
        parsed = Parsed(
            rest.lang, outcome=stopped.outcome or "declined", message=stopped.message, confidence=stopped.confidence
        )
        parsed.message = parsed.message or _cannot(asked, text, rest.lang)
        parsed.suggestions = [_with_sources(each, asked, rest.lang) for each in stopped.suggestions]
        memory = Memory.read(stopped.memory).model_copy(update={"of_sources": asked, "was_unanswered": True})
        parsed.memory, parsed.question = memory.stored(), self.question
        return parsed


def _cannot(asked: OfSources, what: str, lang: Lang) -> str:
    return say(lang, "cannot_compare" if asked.compares else "cannot_apply", what=what)


def _with_sources(question: str, asked: OfSources, lang: Lang) -> str:
    key = "compared" if asked.compares else "according_to"
    text = say(lang, key, question=question.rstrip("?"), sources=listed(asked.names, lang)).strip()
    return f"{text}, {_by_more_than(asked.more_than, lang)}" if asked.more_than else text


def _by_more_than(margin: Margin, lang: Lang) -> str:
    return say(lang, "by_more_than", margin=formats.amount(margin.value, margin.unit, lang))


def _of_records(parsed: Parsed) -> list[Route]:
    return [route for route in parsed.plan.routes if route.kind != "rag"]


def _is_of_documents(parsed: Parsed) -> bool:
    return DOCUMENTS in parsed.subjects and not parsed.otherwise


def _is_of_records(parsed: Parsed) -> bool:
    return not parsed.outcome and any(route.tool != "data_coverage" for route in _of_records(parsed))


def _to_sources(route: Route, asked: OfSources | None, names_its_measures: bool) -> Route | None:
    if asked is None:
        return route
    return _compared(route, asked, names_its_measures) if asked.compares else _given_by(route, asked)


def _takes_a_source(route: Route) -> bool:
    tool = tools().get(route.tool or "")
    return bool(tool and "source" in tool.params.model_fields)


def _given_by(route: Route, asked: OfSources) -> Route | None:
    if not (query := query_in(route)):
        given = route.params | {"source": asked.names[0]}
        return Route(tool=route.tool, params=given) if _takes_a_source(route) else None
    query = query.model_copy(deep=True)
    for each in (query, *query.inner_queries()):
        if each.subject == query.subject:
            each.source = asked.names[0]
    return route_for(query)


def _compared(route: Route, asked: OfSources, names_its_measures: bool) -> Route | None:
    """A limit on a figure would be taken for one on the difference, so it is refused, as what shapes a result is."""
    params: dict[str, Any] = {"sources": asked.names} if asked.names else {}
    params |= {"more_than": asked.more_than.model_dump()} if asked.more_than else {}
    if route.tool == COMPARE_SOURCES:
        return Route(tool=COMPARE_SOURCES, params=params)
    if not (query := query_in(route)) or not _can_be_compared(query):
        return None
    counted = [each.name for each in query.measures if each.agg == Agg.DISTINCT]
    measures = [
        each for each in query.measures or query.show if names_its_measures and each.name not in (COUNT, *counted)
    ]
    plain = Query(subject=query.subject).but(
        measures=measures, filters=query.filters, period=query.period, group_by=query.group_by or counted
    )
    return Route(tool=COMPARE_SOURCES, params=plain.model_dump(mode="json", exclude_defaults=True) | params)


def _can_be_compared(query: Query) -> bool:
    limits_a_figure = any(query.about.by_name[each.field].kind == Kind.NUMBER for each in query.filters)
    is_shaped = query.having or query.share or query.share_of_total or query.compare_with or query.is_ranking
    return not (limits_a_figure or is_shaped or query.rollup not in (None, Agg.COUNT))


def _described(route: Route, lang: Lang) -> str:
    if query := query_in(route):
        return understood(query, lang)
    parts = {name: route.params[name] for name in ("subject", "filters", "period") if name in route.params}
    rows = [understood(Query.model_validate(parts), lang)] if "subject" in parts else []
    if margin := route.params.get("more_than"):
        rows.append(_by_more_than(Margin(**margin), lang))
    names = filter(None, [*route.params.get("sources", ()), route.params.get("source")])
    return " · ".join([label_of(route.tool or "", lang), *names, *rows])
