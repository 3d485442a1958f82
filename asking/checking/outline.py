"""A plan's parts in one shape, whether its routes are queries or analyses."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from core.formats import Lang
from domains.catalog import SUBJECTS, Field, Subject, split_words, subject_of
from domains.query import Filter, Period, Query
from mcp_router.plans import Route
from mcp_router.registry import tools
from mcp_router.tools.queries import query_in

_ANALYSES = tomllib.loads(Path(__file__).with_name("tools.toml").read_text(encoding="utf-8"))
SELECTS = _ANALYSES["selects"]
EXCEPT = "except_"


@dataclass(frozen=True)
class Condition:
    filter: Filter
    field: Field | None = None  # None where it is an analysis's parameter, or is on a group's figure
    subject: Subject | None = None
    entity: str | None = None

    @property
    def is_negated(self) -> bool:
        return self.filter.op.startswith("not_")

    @property
    def texts(self) -> set[str]:
        return {value for value in self.filter.values if isinstance(value, str)}


@dataclass(frozen=True)
class Analysis:
    tool: str
    params: dict[str, Any]

    def declared(self, key: str) -> list[str]:
        return split_words(_ANALYSES["tools"].get(self.tool, {}).get(key, ""))

    @property
    def subjects(self) -> list[Subject]:
        tool = tools().get(self.tool)
        read = filter(None, map(subject_of, tool.reads if tool else ()))
        return [*read, *(SUBJECTS[name] for name in self.declared("tells_of") if name in SUBJECTS)]

    @property
    def values(self) -> list[Any]:
        return [value for given in self.params.values() for value in _as_list(given)]

    def conditions(self) -> Iterator[Condition]:
        for name, given in self.params.items():
            if given and (entity := SELECTS.get(name.removeprefix(EXCEPT))):
                op: Any = "not_in" if name.startswith(EXCEPT) else "in"
                yield Condition(Filter(field=name, op=op, values=_as_list(given)), entity=entity)

        tool = tools().get(self.tool)
        if subject := SUBJECTS.get(getattr(tool.params, "subject", "") if tool else ""):
            yield from _conditions_on(subject, [Filter.model_validate(each) for each in self.params.get("filters", ())])

    def periods(self) -> list[Period]:
        return [Period.model_validate(v) for v in self.values if isinstance(v, dict) and {"start", "end"} & set(v)]


@dataclass
class Outline:
    results: list[Query] = field(default_factory=list)  # the queries whose results are the answer
    analyses: list[Analysis] = field(default_factory=list)

    @classmethod
    def of(cls, routes: list[Route]) -> "Outline":
        plan = cls()
        for route in routes:
            if query := query_in(route):
                plan.results.append(query)
            elif route.tool:
                plan.analyses.append(Analysis(route.tool, route.params))
        return plan

    @cached_property
    def queries(self) -> list[Query]:
        """With those that only feed a condition."""
        return [each for query in self.results for each in (query, *query.inner_queries())]

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        found = [*(query.about for query in self.queries), *(s for each in self.analyses for s in each.subjects)]
        return {subject.name: subject for subject in found}

    @cached_property
    def conditions(self) -> list[Condition]:
        found = [condition for analysis in self.analyses for condition in analysis.conditions()]
        for query in self.queries:
            found += [*_conditions_on(query.about, _filters_of(query)), *map(Condition, query.having)]
        return found

    @cached_property
    def texts(self) -> set[str]:
        """The names, categories and words that it selects or leaves out."""
        return {text for condition in self.conditions for text in condition.texts}

    @cached_property
    def periods(self) -> list[Period]:
        of_queries = [period for query in self.queries for period in (query.period, *query.compare_with) if period]
        of_queries = [period for period in of_queries if period.start or period.end]  # else it only names a date
        return [*of_queries, *(period for analysis in self.analyses for period in analysis.periods())]

    @cached_property
    def groups(self) -> set[str]:
        of_analyses = {analysis.params.get("group_by") or "" for analysis in self.analyses}
        return {name for query in self.queries for name in query.group_by} | of_analyses - {""}

    @property
    def looks_up_a_record(self) -> bool:
        """To "is PO-12 late?" the answer is that order, with all its fields."""
        listings = [query for query in self.results if not query.measures]
        return any((each.field,) == q.about.key and each.values for q in listings for each in q.filters)

    def is_grouped_by(self, bucket: str) -> bool:
        return any(group.endswith(bucket) for group in self.groups)

    def label(self, lang: Lang) -> str:
        return next((subject.label(lang) for subject in self.subjects.values()), "")


def measured_by(query: Query) -> list[Field]:
    """The fields whose figures or dates a query gives. A list of rows has them all."""
    if not query.measures:
        asked = {measure.name for measure in query.show}
        return [f for f in query.about.fields if not query.about.is_own or not f.compute or f.name in asked]
    names = [each.name for each in query.measures] + [term.name for each in query.measures for term in each.terms]
    return [query.about.by_name[name] for name in names if name in query.about.by_name]


def used_by(query: Query) -> set[str]:
    """The fields and ratios that shape a query's result, with those that they are made of."""
    subject = query.about
    names = {measure.name for measure in (*query.measures, *query.show)} | set(query.group_by)
    names |= {term.name for measure in query.measures for term in measure.terms}
    names |= {each.field for each in _flat(_filters_of(query))}
    names |= {period.field or subject.time for period in (query.period, *query.compare_with) if period}
    names |= {query.order.by} if query.order else set()
    for ratio in (ratio for ratio in subject.ratios if ratio.name in names):
        names |= {ratio.over, ratio.under, ratio.where, ratio.within}
    needs = [need for name in names if name in subject.by_name for need in subject.by_name[name].needs]
    return (names | {name for need in needs for name in need.split("|")}) - {""}


def overlap(one: Period, other: Period) -> bool:
    return not any(a.end and b.start and a.end <= b.start for a, b in ((one, other), (other, one)))


def _as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _flat(filters: list[Filter]) -> list[Filter]:
    return [each for condition in filters for each in (condition, *_flat(condition.alternatives))]


def _filters_of(query: Query) -> list[Filter]:
    of_terms = [each for measure in query.measures for term in measure.terms for each in term.where]
    return [*query.filters, *query.share, *of_terms]


def _conditions_on(subject: Subject, filters: list[Filter]) -> Iterator[Condition]:
    for each in _flat(filters):
        declared = subject.by_name[each.field]
        yield Condition(each, declared, subject, declared.entity)
