"""A `query_<subject>` tool for every subject."""

from collections.abc import Collection
from functools import cache
from typing import Any

from pydantic import Field, create_model
from pydantic.json_schema import SkipJsonSchema

from domains import query as engine
from domains.catalog import Kind, Subject
from domains.limits import hidden_names
from domains.query import Query, Table
from mcp_router.plans import Route
from mcp_router.registry import Tool, for_each_subject

PREFIX = "query_"


def route_for(query: Query) -> Route:
    return Route(
        tool=PREFIX + query.subject, params=query.model_dump(mode="json", exclude_defaults=True, exclude={"subject"})
    )


def query_in(route: Route) -> Query | None:
    if not route.tool or not route.tool.startswith(PREFIX):
        return None
    return Query.model_validate(route.params | {"subject": route.tool.removeprefix(PREFIX)})


def _description(subject: Subject, hidden: Collection[str] = ()) -> str:
    def named(name: str) -> str:
        label = subject.label("en", name)
        return name if label.lower() == name.replace("_", " ") else f"{name} ({label})"

    def fields(*kinds: Kind) -> list[str]:
        return [named(field.name) for field in subject.fields if field.kind in kinds and field.name not in hidden]

    parts = {
        "Measures": ["count", *fields(Kind.NUMBER), *(named(n) for n in subject.ratio_by_name if n not in hidden)],
        "Filter or group by": fields(Kind.NAME, Kind.ID, Kind.CATEGORY),
        "Flags, filtered with [true] or [false]": fields(Kind.FLAG),
        "Text, filtered with contains": fields(Kind.TEXT),
        "Dates": fields(Kind.DATE, Kind.TIME),
        "A period applies to": [subject.time] if subject.time else [],
    }
    lines = [f"{title}: {', '.join(names)}." for title, names in parts.items() if names]
    return " ".join([subject.words["about"], "With no measures it lists the matching rows.", *lines])


@for_each_subject
@cache
def _query_tool(subject: Subject) -> Tool:
    fixed: Any = (SkipJsonSchema[str], Field(subject.name, pattern=f"^{subject.name}$"))
    params = create_model(f"{subject.model.__name__}Query", __base__=Query, subject=fixed)
    return Tool(
        PREFIX + subject.name,
        _description(subject),
        params,
        engine.run,
        Table,
        reads=(subject.model,),
        describe=lambda user: _description(subject, hidden_names(user, subject)),
    )
