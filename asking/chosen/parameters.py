"""What a route's parameters name and date, whether it is a query or an analysis."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from asking.checking.outline import EXCEPT, SELECTS
from asking.tokens import say
from core.formats import Lang
from domains.catalog import SUBJECTS, Field, Subject, subject_of
from domains.query import Period
from mcp_router.plans import Route
from mcp_router.registry import tools
from mcp_router.tools.queries import PREFIX

Json = dict[str, Any]
Ends = tuple[datetime | None, datetime | None]


class Selection(NamedTuple):
    """Values of one field that a route selects or leaves out. They are at `holder[key]`, as a list or alone."""

    subject: Subject
    field: Field
    holder: Json
    key: str

    @property
    def values(self) -> list[Any]:
        held = self.holder[self.key]
        return held if isinstance(held, list) else [held]


def is_a_query(tool: str | None) -> bool:
    return (tool or "").startswith(PREFIX)


def subjects_read(name: str | None) -> list[Subject]:
    """The one that its filters apply to comes first. A list of wells or tags comes last."""
    if not (tool := tools().get(name or "")):
        return []
    own = SUBJECTS.get(tool.name.removeprefix(PREFIX) if is_a_query(name) else getattr(tool.params, "subject", ""))
    read = sorted(filter(None, map(subject_of, tool.reads)), key=lambda subject: bool(subject.lists))
    return list(dict.fromkeys(filter(None, (own, *read))))


def field_selected_by(tool: str | None, parameter: str) -> tuple[Subject, Field] | None:
    """For an analysis's parameter such as `wells`, the field whose values it takes."""
    wanted = SELECTS.get(parameter.removeprefix(EXCEPT))
    subjects = (*subjects_read(tool), *SUBJECTS.values())
    found = ((s, f) for s in subjects for f in s.fields if wanted in (f.entity, f.role))
    return next(found, None) if wanted else None


def label_of(tool: str, lang: Lang) -> str:
    if subject := SUBJECTS.get(tool.removeprefix(PREFIX)) if is_a_query(tool) else None:
        return subject.label(lang)
    return say(lang, f"tool_{tool}") if f"tool_{tool}" in say.entries else tool.replace("_", " ")


def _nodes(node: Any, subject: Subject | None) -> Iterator[tuple[Json, Subject | None]]:
    """Every object within some parameters, with the subject that it speaks of."""
    if isinstance(node, dict):
        subject = SUBJECTS.get(node.get("subject", ""), subject)
        yield node, subject
    for part in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _nodes(part, subject)


def nodes_in(routes: list[Route]) -> Iterator[tuple[Json, Subject | None]]:
    for route in routes:
        yield from _nodes(route.params, next(iter(subjects_read(route.tool)), None))


def subjects_in(routes: list[Route]) -> set[Subject]:
    """With those of inner queries."""
    inner = (subject for _node, subject in nodes_in(routes) if subject)
    return {*inner, *(subject for route in routes for subject in subjects_read(route.tool))}


def selections_in(routes: list[Route]) -> Iterator[Selection]:
    for route in routes:
        for name, value in route.params.items():
            if value and (selected := field_selected_by(route.tool, name)):
                yield Selection(*selected, route.params, name)
    for node, subject in nodes_in(routes):
        selects = node.get("values") and node.get("op", "in") in ("in", "not_in")
        if selects and subject and (field := subject.by_name.get(node.get("field", ""))):
            yield Selection(subject, field, node, "values")


def periods_in(routes: list[Route]) -> Iterator[tuple[Json, Subject | None]]:
    return ((node, subject) for node, subject in nodes_in(routes) if node.get("start") or node.get("end"))


def ends_of(period: Period | Json) -> Ends:
    if isinstance(period, dict):
        period = Period(start=period.get("start"), end=period.get("end"))
    return period.start, period.end


def dated(period: Json, ends: Ends) -> Json:
    """The same period, with these ends."""
    rest = {name: value for name, value in period.items() if name not in ("start", "end")}
    return rest | Period(start=ends[0], end=ends[1]).model_dump(mode="json", exclude_none=True)


def with_periods_moved(routes: list[Route], moves: Mapping[Ends, Ends]) -> list[Route]:
    routes = [route.model_copy(deep=True) for route in routes]
    for node, _subject in list(periods_in(routes)):
        if ends := moves.get(ends_of(node)):
            moved = dated(node, ends)
            node.clear()
            node.update(moved)
    return routes
